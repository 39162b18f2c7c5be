//! Everything learned from one note. It depends on that note and the settings alone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::classify::{classify, collection_kind, kind_of_name, kind_of_opening, label_of, session_by_keys};
use super::extract::Extract;
use super::implied::implied_facts;
use super::memory::{self, Memory};
use super::outline::{self, Placed};
use super::schema::Facet;
use super::standing::{self, Doubt, Standing};
use super::title::Title;
use super::wording::{Wording, Words};
use super::{
    Entity, Fact, Field, Kind, Origin, Passage, Status, annexes, collection, embeds, nicknames, plugins, scenario,
};
use crate::text::vocabulary::FIELDS;
use crate::text::{Position, Span, clip, fold_phrase};
use crate::vault::cache::{Digest, Lazy};
use crate::vault::visibility::{Genre, Ground, Rules, Visibility};
use crate::vault::{Block, Form, Frontmatter, Keyed, NotePath, Page, Problem, Settings, plain_text};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Note {
    /// Of all that it was read from.
    pub(super) digest: Digest,
    pub path: NotePath,
    pub standing: Standing,
    pub entities: Vec<Arc<Entity>>,
    pub problems: Vec<Problem>,
    /// Each heading or label that looks like a mark and is none, with its line.
    pub(super) doubts: Lazy<Vec<(usize, String)>>,
    pub(super) doubt: Option<Doubt>,
    /// Of a template, each of its sentences.
    pub(super) stock: Vec<Digest>,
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
            doubts: Lazy::default(),
            doubt: None,
            stock: Vec::new(),
            wording: Words::default().into(),
            memories: Vec::new(),
        }
    }

    /// Whoever may read them.
    pub fn passages(&self) -> impl Iterator<Item = &Passage> {
        self.entities.iter().flat_map(|entity| entity.passages.iter())
    }

    pub(super) fn digest(path: &NotePath, text: &str, settings: &Settings) -> Digest {
        let is_own = settings.own_folders.iter().any(|folder| path.as_str().starts_with(folder));
        Digest::of((path, text, &settings.source, is_own))
    }

    pub fn read(path: NotePath, text: &str, settings: &Settings) -> Self {
        Self::read_file(path, text, false, settings)
    }

    /// `is_damaged` says that some of the file's bytes could not be decoded.
    pub(super) fn read_file(path: NotePath, text: &str, is_damaged: bool, settings: &Settings) -> Self {
        let digest = Self::digest(&path, text, settings);
        if crate::vault::is_canvas(path.as_str()) {
            return Self { digest, ..Self::of_canvas(path, text, settings) };
        }
        let text = &crate::vault::with_line_feeds(text);
        let front = Frontmatter::read(text);
        let standing = Standing::of_note(&path, text, &front, settings);
        let may_doubt = matches!(standing, Standing::Canon | Standing::Compendium)
            && !settings.obsidian.is_excluded(&path)
            && settings.kinds.iter().all(|(_, globs)| !globs.is_match(&path));
        let doubt = may_doubt.then(|| standing::doubt(&path, &front.entries)).flatten();
        if standing == Standing::Canon {
            return Self {
                digest,
                doubt,
                ..Self::of_page(path.clone(), text, &page(&path, text, front, is_damaged, settings), settings)
            };
        }
        let (mut words, mut memories, mut stock) = (Words::default(), Vec::new(), Vec::new());
        if standing.lends_words() {
            words.add_names(path.stem());
            words.add_names(text);
        } else if standing == Standing::Template {
            let blocks = Page::of_text(text).blocks;
            stock.extend(blocks.iter().filter(|it| it.text.split(' ').count() > 2).map(|it| Digest::of(&it.text)));
        } else if standing == Standing::NotCanon && front.is_transcript() {
            let page = page(&path, text, front, is_damaged, settings);
            memories
                .extend(memory::read(text, &page).into_iter().filter(|_| !page.marks.whole.is_some_and(Ground::hides)));
        }
        let (entities, problems, doubts) = Default::default();
        Self { digest, path, standing, entities, problems, doubts, doubt, stock, wording: words.into(), memories }
    }

    /// A canvas is a plan as often as a record, so it lends only the names that its cards do not keep secret.
    fn of_canvas(path: NotePath, json: &str, settings: &Settings) -> Self {
        let is_secret = |ground: Option<Ground>| ground.is_some_and(|it| it.visibility == Visibility::Secret);
        let mut words = Words::default();
        if !is_secret(crate::vault::visibility::of_path(&path, false, settings)) {
            for card in crate::vault::canvas_texts(json).iter().map(|text| Page::of_text(text)) {
                let open = card.blocks.iter().filter(|block| !is_secret(block.ground.max(card.marks.whole)));
                open.flat_map(|block| block.label.iter().chain([&block.text])).for_each(|text| words.add_names(text));
            }
        }
        Self {
            standing: Standing::Canvas,
            problems: Vec::new(),
            wording: words.into(),
            ..Self::unread(path, String::new())
        }
    }

    /// A note as canon, whatever its standing, and the page that it is read from. Its lines must end in `\n`.
    pub fn with_page(path: &NotePath, text: &str, settings: &Settings) -> (Self, Page) {
        let page = page(path, text, Frontmatter::read(text), false, settings);
        (
            Self { digest: Self::digest(path, text, settings), ..Self::of_page(path.clone(), text, &page, settings) },
            page,
        )
    }

    fn of_page(path: NotePath, text: &str, page: &Page, settings: &Settings) -> Self {
        let problems = page.front.faults.iter().map(|(line, fault)| Problem::new(&path, Some(*line), fault)).collect();
        let mut position = Position::START;
        let doubt = |(at, title): &(usize, String)| {
            position = position.advance(text, *at);
            (position.line, title.clone())
        };
        let doubts = page.marks.doubts.iter().map(doubt).collect::<Vec<_>>().into();
        let (entities, words) = read_canon(&path, text, page, settings);
        let (digest, memories, doubt, stock) = Default::default();
        Self {
            digest,
            path,
            standing: Standing::Canon,
            entities,
            problems,
            doubts,
            doubt,
            stock,
            wording: words.into(),
            memories,
        }
    }
}

fn assigned_kind(path: &NotePath, settings: &Settings) -> Option<Kind> {
    settings.kinds.iter().find(|(_, globs)| globs.is_match(path))?.0.name.parse().ok()
}

/// Marks are found before the body is read, so they go by the kind that the path and the keys give.
fn page(path: &NotePath, text: &str, front: Frontmatter, is_damaged: bool, settings: &Settings) -> Page {
    let fact = |entry: &crate::vault::Entry| {
        let field =
            outline::field_of(&entry.key, settings).filter(|field| matches!(field, Field::Type | Field::Tags))?;
        Some(Fact { values: entry.values.clone(), ..Fact::new(field, "", entry.line, Origin::Key) })
    };
    let facts: Vec<Fact> = front.entries.iter().filter_map(fact).collect();
    let guessed = || Some(classify(path, &facts)?.0).or_else(|| session_by_keys(path, &front.entries));
    let genre = match assigned_kind(path, settings).or_else(guessed) {
        Some(Kind::Session) => Genre::Session,
        Some(Kind::Timeline) => Genre::Timeline,
        Some(Kind::Scenario) => Genre::Scenario,
        Some(kind) if kind < Kind::Lore => Genre::Named,
        _ => Genre::Loose,
    };
    Page::read(text, front, &Rules { path, settings, genre, is_damaged })
}

fn read_canon(path: &NotePath, text: &str, page: &Page, settings: &Settings) -> (Vec<Arc<Entity>>, Words) {
    let (assigned, whole) = (assigned_kind(path, settings), page.marks.whole);
    let mut keyed = Extract::default();
    let is_stat_block = plugins::is_stat_block(&page.keys);
    let told = page.keys.iter().filter(|key| key.ground.is_some() || !plugins::is_furniture(key, is_stat_block));
    told.for_each(|key| keyed.add_key(key, settings));

    let is_title = |block: &&Block| block.form == Form::Heading(1) && !block.is_hidden();
    let heading = page.blocks.iter().find(|block| !block.text.is_empty()).filter(is_title);
    let named = keyed.facts.iter().find(|fact| fact.field == Field::Name).map(Fact::text);
    let title = Title::of_note(path, named.as_deref(), heading.map(|block| block.text.as_str()));
    let line = heading.map_or(1, |block| block.line);
    let depth = usize::from(
        heading.is_some_and(|block| fold_phrase(&block.text) != fold_phrase(&title.name))
            && page.blocks.iter().filter(|block| block.form == Form::Heading(1)).count() == 1,
    );
    let blocks = outline::place(page.blocks.clone(), &title.name, settings);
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
    let mut kind = (assigned.map(|kind| (kind, Origin::Settings)))
        .or_else(|| Some((plugins::kind(&page.keys)?, Origin::Plugin)))
        .or_else(|| classify(path, &extract.facts))
        .or_else(|| Some((session_by_keys(path, &page.front.entries)?, Origin::Key)));
    if kind.is_none() {
        let opening = extract.passages.iter().find(|passage| {
            !passage.secrecy.hides() && passage.line > page.front.entries.last().map_or(0, |entry| entry.line)
        });
        kind = opening
            .and_then(|passage| kind_of_opening(&title.name, &passage.text))
            .or_else(|| kind_of_name(&title.name));
    }
    if matches!(kind, Some((Kind::Scenario, _))) {
        scenario::read_keys(&mut extract, &page.keys);
    }
    let holds = collection_kind(path).filter(|held| assigned.is_none_or(|kind| kind == *held));
    let mut members = Vec::new();
    if let Some(held) = holds {
        let parts = collection::split(&blocks, held);
        members.extend(parts.iter().filter_map(|part| member(path, &blocks[part.clone()], held, whole, settings)));
        (extract, kind) = (with_blocks(false, &parts), None);
    } else if matches!(kind, Some((Kind::Timeline, _))) {
        extract = with_blocks(true, &[]);
    } else if matches!(kind, Some((Kind::Campaign, _))) {
        let parts = collection::threads_within(&blocks);
        members
            .extend(parts.iter().filter_map(|part| member(path, &blocks[part.clone()], Kind::Thread, whole, settings)));
        extract = with_blocks(false, &parts);
        extract.passages.retain(|passage| !plugins::is_greeting(&page.blocks, passage.line));
    }
    // What only its folder or its tags make a person may be the party's purse.
    kind.take_if(|(kind, by)| {
        kind.is_person() && *by >= Origin::Tag && annexes::is_nobody(&title.name, &extract.facts)
    });
    let mut entities: Vec<Entity> =
        [entity(path, title, line, kind, extract, whole)].into_iter().chain(members).collect();
    embeds::attach(&mut entities, text, page);
    let entities: Vec<_> = entities.into_iter().map(Arc::new).collect();
    let words = wording(&entities, page, &blocks);
    (entities, words)
}

/// All the words that the narrator may read, and the names in what is only withheld.
fn wording(entities: &[Arc<Entity>], page: &Page, blocks: &[Placed]) -> Words {
    let mut words = Words::default();
    let mut add = |ground: Option<Ground>, text: &str, is_name: bool| match ground.max(page.marks.whole) {
        Some(ground) if ground.visibility == Visibility::Secret => {}
        Some(ground) if ground.hides() && !is_name => words.add_names(text),
        _ if is_name => words.add_name(text),
        _ => words.add(text),
    };
    for entity in entities {
        std::iter::once(&entity.name).chain(&entity.aliases).for_each(|name| add(entity.ground, name, true));
        entity.passages.iter().for_each(|passage| add(passage.secrecy.ground, &passage.text, false));
    }
    let is_prose = |key: &str| FIELDS.group(key).and_then(|name| name.parse().ok()).is_some_and(Field::is_prose);
    for Keyed { entry, ground, .. } in page.keys.iter().filter(|key| !key.is_plugin && !is_prose(&key.entry.key)) {
        entry.values.iter().for_each(|value| add(*ground, &plain_text(value), true));
    }
    page.scraps.iter().for_each(|scrap| add(scrap.ground, &scrap.text, true));
    for Placed { block, topic, .. } in blocks {
        block.label.iter().for_each(|label| add(block.ground, label, false));
        if block.form != Form::Text || topic.is_some_and(|topic| !topic.is_prose()) {
            add(block.ground, &block.text, true);
        }
    }
    words
}

/// One entity of a note that holds several.
fn member(
    path: &NotePath,
    blocks: &[Placed],
    kind: Kind,
    whole: Option<Ground>,
    settings: &Settings,
) -> Option<Entity> {
    let first = blocks.first()?;
    let is_heading = matches!(first.block.form, Form::Heading(_));
    let written = first.block.label.as_ref().unwrap_or(&first.block.text);
    let written = if kind == Kind::Thread { written } else { written.split(" - ").next().unwrap_or(written) };
    let mut title = Title::read(&clip(written, 160));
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
    let ground = whole.max(first.block.ground.filter(|ground| ground.hides()));
    Some(entity(path, title, first.block.line, Some((kind, Origin::Heading)), extract, ground))
}

fn entity(
    path: &NotePath,
    title: Title,
    line: usize,
    kind: Option<(Kind, Origin)>,
    mut extract: Extract,
    ground: Option<Ground>,
) -> Entity {
    let (kind, kind_origin) = (kind.map_or(Kind::Note, |(kind, _)| kind), kind.map(|(_, origin)| origin));
    let marks = implied_facts(path, kind, &extract);
    extract
        .facts
        .extend(title.status.map(|status| Fact::new(Field::Status, status.to_lowercase(), line, Origin::FileName)));
    extract.facts.extend(marks);
    extract.finish(ground);
    let Extract { facts, passages } = extract;
    let listed = facts.iter().filter(|fact| fact.field == Field::Aliases).flat_map(Fact::list).map(str::to_owned);
    let mut aliases: Vec<String> = Vec::new();
    let told = if kind.is_person() { nicknames::in_opening(&title.name, &passages) } else { Vec::new() };
    for alias in listed.chain(title.aliases).chain(told).take(100) {
        if alias != title.name && !alias.is_empty() && !aliases.contains(&alias) {
            aliases.push(alias);
        }
    }
    // "The-Old-Mill", with the alias "The Old Mill".
    let respelt = aliases.iter().position(|alias| *alias == title.name.replace(['-', '_'], " "));
    let name = respelt.map_or(title.name, |at| aliases.remove(at));
    let facet = Facet::of_note(&name, path).filter(|_| kind.is_person() && kind_origin != Some(Origin::Heading));
    let is_whole_account =
        facet == Some(Facet::Sheet) || facet.is_some() && facts.iter().any(|it| it.field == Field::Class);
    let bare = Some(annexes::subject(&name)).filter(|it| is_whole_account && !it.is_empty());
    let mut entity = Entity {
        name: bare.unwrap_or(&name).to_owned(),
        facet,
        embeds: Lazy::default(),
        aliases,
        kind,
        kind_origin,
        path: path.clone(),
        line,
        ground,
        facts: Default::default(),
        passages: Default::default(),
        header: Default::default(),
    };
    entity.fill(facts, passages);
    entity
}
