//! Everything learned from one note. It depends on that note and the settings alone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::classify::{classify, collection_kind, kind_of_opening, label_of};
use super::extract::Extract;
use super::marks::marks;
use super::memory::{self, Memory};
use super::outline::{self, Placed};
use super::standing::Standing;
use super::title::Title;
use super::wording::{Wording, Words};
use super::{Entity, Fact, Field, Kind, Origin, Secrecy, Status, collection, scenario, secrets};
use crate::text::vocabulary::FIELDS;
use crate::text::{Span, clip, fold_phrase};
use crate::vault::cache::Digest;
use crate::vault::{Body, Form, Frontmatter, NotePath, Problem, Settings, plain_text};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Note {
    /// Of all that it was read from.
    pub(super) digest: Digest,
    pub path: NotePath,
    pub standing: Standing,
    pub entities: Vec<Arc<Entity>>,
    pub problems: Vec<Problem>,
    pub(super) wording: Wording,
    pub(super) memories: Vec<Memory>,
}

impl Note {
    pub(super) fn unread(path: NotePath, reason: String) -> Self {
        let problems = vec![Problem::new(&path, None, reason)];
        Self {
            digest: Digest::of((&path, &problems[0].message)),
            path,
            standing: Standing::NotCanon,
            entities: Vec::new(),
            problems,
            wording: Words::default().into(),
            memories: Vec::new(),
        }
    }

    pub(super) fn digest(path: &NotePath, text: &str, settings: &Settings) -> Digest {
        Digest::of((path, text, &settings.source))
    }

    pub fn read(path: NotePath, text: &str, settings: &Settings) -> Self {
        let digest = Self::digest(&path, text, settings);
        let text = &crate::vault::with_line_feeds(text);
        let front = Frontmatter::read(text);
        let assigned =
            settings.kinds.iter().find(|(_, globs)| globs.is_match(&path)).map(|(kind, _)| kind.name.as_str());
        let standing = match (Standing::of(&path, &front.entries), assigned) {
            (Standing::NotCanon, _) => Standing::NotCanon,
            (_, Some(name)) => name.parse().unwrap_or(Standing::Canon),
            (guessed, None) => guessed,
        };
        let is_played = standing == Standing::NotCanon
            && !settings.is_secret(&path)
            && !secrets::hides_note(&path, &front.entries, false);
        let memories = if is_played { memory::read(text, &front) } else { Vec::new() };
        let (mut entities, mut problems, mut words) = (Vec::new(), Vec::new(), Words::default());
        if standing == Standing::Canon {
            problems.extend(front.faults.iter().map(|(line, fault)| Problem::new(&path, Some(*line), fault)));
            (entities, words) = read_canon(&path, text, &front, assigned.and_then(|name| name.parse().ok()), settings);
        } else if standing.lends_words() {
            words.add_names(path.stem());
            words.add_names(text);
        }
        Self { digest, path, standing, entities, problems, wording: words.into(), memories }
    }
}

fn read_canon(
    path: &NotePath,
    text: &str,
    front: &Frontmatter,
    assigned: Option<Kind>,
    settings: &Settings,
) -> (Vec<Arc<Entity>>, Words) {
    let body = Body::read(text, front.end);
    let mut keyed = Extract::default();
    front.entries.iter().for_each(|entry| keyed.add_entry(entry, Origin::Key, settings));
    let mut plugin = Frontmatter::default();
    body.plugin_data.iter().for_each(|(line, data)| plugin.add(data, *line));
    plugin.entries.iter().for_each(|entry| keyed.add_entry(entry, Origin::Plugin, settings));

    let heading =
        body.blocks.iter().find(|block| !block.text.is_empty()).filter(|block| block.form == Form::Heading(1));
    let named = keyed.facts.iter().find(|fact| fact.field == Field::Name).map(Fact::text);
    let title = Title::of_note(path, named.as_deref(), heading.map(|block| block.text.as_str()));
    let line = heading.map_or(1, |block| block.line);
    let depth = usize::from(
        heading.is_some_and(|block| fold_phrase(&block.text) != fold_phrase(&title.name))
            && body.blocks.iter().filter(|block| block.form == Form::Heading(1)).count() == 1,
    );
    let blocks = outline::place(body.blocks, &title.name, settings);
    let with_blocks = |whole_trail: bool, skipped: &[Span]| {
        let mut extract = Extract { facts: keyed.facts.clone(), passages: keyed.passages.clone() };
        let mut parts = skipped.iter().peekable();
        for (at, block) in blocks.iter().enumerate() {
            while parts.next_if(|part| part.end <= at).is_some() {}
            if !parts.peek().is_some_and(|part| part.contains(&at)) {
                extract.add_block(block, depth, whole_trail, settings);
            }
        }
        extract
    };

    let mut extract = with_blocks(false, &[]);
    let mut kind = assigned.map(|kind| (kind, Origin::Settings)).or_else(|| classify(path, &extract.facts));
    if kind.is_none() {
        let opening = extract.passages.iter().find(|passage| {
            passage.secrecy == Secrecy::Open && passage.line > front.entries.last().map_or(0, |entry| entry.line)
        });
        kind = opening.and_then(|passage| kind_of_opening(&title.name, &passage.text));
    }
    if matches!(kind, Some((Kind::Scenario, _))) {
        scenario::read_keys(&mut extract, &front.entries);
    }
    let is_entity = kind.is_some_and(|(kind, _)| kind < Kind::Lore || kind == Kind::Scenario);
    let is_secret = settings.is_secret(path) || secrets::hides_note(path, &front.entries, is_entity);
    let holds = collection_kind(path).filter(|held| assigned.is_none_or(|kind| kind == *held));
    let mut members = Vec::new();
    if let Some(held) = holds {
        let parts = collection::split(&blocks, held);
        members.extend(parts.iter().filter_map(|part| member(path, &blocks[part.clone()], held, is_secret, settings)));
        (extract, kind) = (with_blocks(false, &parts), None);
    } else if matches!(kind, Some((Kind::Timeline, _))) {
        extract = with_blocks(true, &[]);
    }
    let entity = entity(path, title, line, kind, extract, is_secret);
    let entities: Vec<_> = std::iter::once(entity).chain(members).map(Arc::new).collect();
    let words = open_words(&entities, front, &blocks, is_secret);
    (entities, words)
}

fn open_words(entities: &[Arc<Entity>], front: &Frontmatter, blocks: &[Placed], is_secret: bool) -> Words {
    let mut words = Words::default();
    for entity in entities {
        let names = std::iter::once(&entity.name).chain(&entity.aliases);
        names.filter(|_| !entity.is_secret).for_each(|name| words.add_name(name));
        entity
            .passages
            .iter()
            .filter(|passage| passage.secrecy == Secrecy::Open)
            .for_each(|passage| words.add(&passage.text));
    }
    if is_secret {
        return words;
    }
    let open = |text: &str| secrets::split_sentences(text).0;
    let is_prose = |key: &str| FIELDS.group(key).and_then(|name| name.parse().ok()).is_some_and(Field::is_prose);
    let secret_lines: Vec<usize> = entities
        .iter()
        .take(1)
        .flat_map(|entity| entity.passages.iter())
        .filter(|passage| passage.secrecy != Secrecy::Open)
        .map(|passage| passage.line)
        .collect();
    for entry in front.entries.iter().filter(|entry| !secret_lines.contains(&entry.line) && !is_prose(&entry.key)) {
        entry.values.iter().for_each(|value| words.add_name(&open(&plain_text(value))));
    }
    for placed in blocks.iter().filter(|placed| !placed.is_secret) {
        placed.block.label.iter().for_each(|label| words.add(label));
        if placed.block.form != Form::Text || placed.topic.is_some_and(|topic| !topic.is_prose()) {
            words.add_name(&open(&placed.block.text));
        }
    }
    words
}

/// One entity of a note that holds several.
fn member(path: &NotePath, blocks: &[Placed], kind: Kind, is_secret: bool, settings: &Settings) -> Option<Entity> {
    let first = blocks.first()?;
    let is_heading = matches!(first.block.form, Form::Heading(_));
    let written = first.block.label.as_ref().unwrap_or(&first.block.text);
    let written = if kind == Kind::Thread { written } else { written.split(" - ").next().unwrap_or(written) };
    let (open, secret) = secrets::split_sentences(written);
    let mut title = Title::read(&clip(if open.is_empty() { written } else { &open }, 160));
    let group = first.trail.iter().rev().find(|heading| Status::read(&label_of(heading)).is_some());
    let ticked = (first.block.form == Form::Done).then(|| "resolved".to_owned());
    title.status = title.status.or(ticked).or(group
        .and_then(|heading| label_of(heading).split(' ').find(|word| Status::read(word).is_some()).map(str::to_owned)));
    let mut extract = Extract::default();
    let skipped = usize::from(first.block.label.is_none());
    blocks[skipped..]
        .iter()
        .for_each(|block| extract.add_block(block, first.trail.len() + usize::from(is_heading), false, settings));
    for passage in extract.passages.iter_mut().filter(|passage| passage.label == first.block.label) {
        passage.label = None;
    }
    let is_secret = is_secret || first.is_secret || (open.is_empty() && !secret.is_empty());
    Some(entity(path, title, first.block.line, Some((kind, Origin::Heading)), extract, is_secret))
}

fn entity(
    path: &NotePath,
    title: Title,
    line: usize,
    kind: Option<(Kind, Origin)>,
    mut extract: Extract,
    is_secret: bool,
) -> Entity {
    let (kind, kind_origin) = (kind.map_or(Kind::Note, |(kind, _)| kind), kind.map(|(_, origin)| origin));
    let marks = marks(path, kind, &extract);
    extract
        .facts
        .extend(title.status.map(|status| Fact::new(Field::Status, status.to_lowercase(), line, Origin::FileName)));
    extract.facts.extend(marks);
    extract.finish(is_secret);
    let Extract { facts, passages } = extract;
    let listed = facts.iter().filter(|fact| fact.field == Field::Aliases).flat_map(Fact::list).map(str::to_owned);
    let mut aliases: Vec<String> = Vec::new();
    for alias in listed.chain(title.aliases).take(100) {
        if alias != title.name && !alias.is_empty() && !aliases.contains(&alias) {
            aliases.push(alias);
        }
    }
    let mut entity = Entity {
        name: title.name,
        aliases,
        kind,
        kind_origin,
        path: path.clone(),
        line,
        is_secret,
        facts: Default::default(),
        passages: Default::default(),
        gist: Default::default(),
    };
    entity.fill(facts, passages);
    entity
}
