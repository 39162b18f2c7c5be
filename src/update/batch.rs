//! Adds many new notes as one change, linked to each other and to those that the vault has.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::accept::plain_name;
use super::key::{Key, slots};
use super::parsed::{Parsed, Subject};
use super::value::{Edit, Operation};
use super::{Action, Change, Planner, Step};
use crate::campaign::{Audience, Campaign, Entity, EntityId, Field, Kind, Note, Origin, field_of};
use crate::text::fold;
use crate::text::vocabulary::NOT_CANON_MARKS;
use crate::vault::edit::{Lines, literal, opening_a_line};
use crate::vault::visibility::is_secret_title;
use crate::vault::{Frontmatter, NotePath};

/// All of its text is someone else's, and is written so that it stays text.
#[derive(Debug)]
pub struct NewNote {
    pub name: String,
    pub kind: Kind,
    pub values: Vec<(&'static str, String)>,
    /// Keys whose value is the name of another note.
    pub references: Vec<(&'static str, String)>,
    pub body: Vec<Part>,
}

impl NewNote {
    fn may_link(&self) -> bool {
        let is_prose = |part: &Part| matches!(part, Part::Text(_) | Part::Quote(_) | Part::Item(_));
        !self.references.is_empty() || self.body.iter().any(is_prose)
    }
}

#[derive(Debug, Clone)]
pub enum Part {
    Heading(String),
    Text(String),
    Quote(String),
    Item(String),
    /// Lines that their maker has made safe.
    Markdown(String),
    /// A line of frontmatter, likewise.
    Yaml(String),
}

#[derive(Debug, Serialize)]
pub struct Filed {
    pub name: String,
    pub kind: Kind,
    #[serde(flatten)]
    pub fate: Fate,
}

#[derive(Debug, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Fate {
    New {
        path: NotePath,
    },
    /// The vault has this name already, and its note stays as it is.
    Kept {
        path: NotePath,
    },
    LeftOut {
        why: String,
    },
}

impl Fate {
    fn left_out(error: anyhow::Error) -> Self {
        Self::LeftOut { why: format!("{error:#}") }
    }
}

impl Planner<'_> {
    /// Says what becomes of each note, in their order. It needs the game master's campaign, where every name shows.
    pub fn add_notes(&self, summary: String, notes: &[NewNote]) -> Result<(Change, Vec<Filed>)> {
        let (campaign, settings) = (self.campaign, &self.campaign.settings);
        let mut opened: Vec<(&NewNote, NotePath, String)> = Vec::new();
        let (mut filed, mut taken) = (Vec::new(), HashSet::new());
        for note in notes {
            let fate = match (self.rival_of(note), self.opening(note)) {
                (Some(known), _) => Fate::Kept { path: campaign[known].path.clone() },
                (_, Err(error)) => Fate::left_out(error),
                (_, Ok((path, _))) if !taken.insert(fold(path.as_str())) => {
                    Fate::LeftOut { why: format!("another new note is filed as {path}") }
                }
                (_, Ok((path, text))) => {
                    opened.push((note, path.clone(), text));
                    Fate::New { path }
                }
            };
            filed.push(Filed { name: note.name.clone(), kind: note.kind, fate });
        }
        // Links are worked out in the vault as it will be.
        let added = opened.iter().map(|(_, path, text)| Note::read(path.clone(), text, settings));
        let all = campaign.notes().cloned().chain(added).map(Arc::new).collect();
        let future = Campaign::new(all, Arc::clone(settings), Audience::GameMaster);
        let planner = Planner::new(self.root, &future).showing(self.audience);
        let has_links = notes.iter().any(NewNote::may_link);
        let mut targets: Vec<Target> =
            notes.iter().filter(|_| has_links).filter_map(|note| planner.target_for(note)).collect();
        targets.sort_by_key(|target| std::cmp::Reverse(target.name.len()));
        let step = |(note, path, text): (&NewNote, NotePath, String)| {
            let text = planner.filled(note, &path, text, &targets).with_context(|| format!("{path} cannot be made"))?;
            Ok(Step { path, action: Action::Create(text) })
        };
        Ok((self.plan(summary, None, opened.into_iter().map(step).collect::<Result<_>>()?)?, filed))
    }

    /// What would become of the note if it were added alone.
    pub fn fate_of(&self, note: &NewNote) -> Fate {
        match self.rival_of(note) {
            Some(known) => Fate::Kept { path: self.campaign[known].path.clone() },
            None => self.opening(note).map_or_else(Fate::left_out, |(path, _)| Fate::New { path }),
        }
    }

    fn rival_of(&self, note: &NewNote) -> Option<EntityId> {
        self.namesake(&note.name, |kind| kind == note.kind || (note.kind < Kind::Lore && kind < Kind::Lore))
    }

    /// Where the note goes, and its first lines in the style of its peers.
    fn opening(&self, note: &NewNote) -> Result<(NotePath, String)> {
        let is_model = |peer: &&Entity| !peer.is_hidden() && peer.kind_origin != Some(Origin::Heading);
        let peers: Vec<&Entity> =
            self.campaign.of_kind(note.kind).map(|id| &self.campaign[id]).filter(is_model).collect();
        let home = format!("{}{}", note.kind, if note.kind == Kind::Lore { "" } else { "s" });
        let name = plain_name(&note.name)?;
        // A file called "The Secret of Ashby" would be hidden, and one called "Planning a Raid" no canon.
        let is_mark = |word: &&str| is_secret_title(word) || NOT_CANON_MARKS.is_in(word);
        let harmless = name.split(' ').filter(|word| !is_mark(word)).collect::<Vec<_>>().join(" ");
        let open_as = |name: &str| self.new_note(name, note.kind, "", &peers, &home);
        let (step, filed_as) = match open_as(&name) {
            Err(_) if harmless != name => (open_as(&plain_name(&harmless)?)?, &harmless),
            step => (step?, &name),
        };
        let Step { path, action: Action::Create(mut text) } = step else { bail!("it would not be a new note") };
        ensure!(self.root.join(path.as_str()).symlink_metadata().is_err(), "{path} already exists");
        if *filed_as != name {
            text = text.replace(&format!("# {filed_as}"), &format!("# {name}"));
            text = self.with_key(&path, &text, Field::Name.into(), name.clone())?;
        }
        Ok((path, text))
    }

    fn with_key(&self, path: &NotePath, text: &str, key: Key, value: String) -> Result<String> {
        let (parsed, is_list) = (Parsed::new(path, text, &self.campaign.settings), key.is_list());
        let was = slots(&parsed, &Subject::Whole, &key)?.first().map(|slot| slot.values(is_list));
        let operation = Operation::Replace { was: was.unwrap_or_default(), values: vec![value] };
        Edit { subject: Subject::Whole, key, is_list, operation }.run(&parsed)
    }

    fn target_for(&self, note: &NewNote) -> Option<Target> {
        let id = self.namesake(&note.name, |kind| kind == note.kind)?;
        Some(Target { id, name: note.name.clone(), link: self.link(id) })
    }

    fn filled(&self, note: &NewNote, path: &NotePath, mut text: String, targets: &[Target]) -> Result<String> {
        let settings = &self.campaign.settings;
        let reference = |(key, name): &(&str, String)| {
            let target = targets.iter().find(|target| target.name == *name)?;
            let is_place = self.campaign[target.id].kind == Kind::Location;
            let written = if is_place { self.first_reference(target.id) } else { target.link.clone() };
            Some(Key::named(key, settings).map(|key| (key, written)))
        };
        let values = note.values.iter().map(|(key, value)| anyhow::Ok((Key::named(key, settings)?, literal(value))));
        for entry in note.references.iter().filter_map(reference).chain(values) {
            let (key, value) = entry?;
            text = self.with_key(path, &text, key, value)?;
        }
        let mut unlinked: Vec<&Target> = targets.iter().filter(|target| target.name != note.name).collect();
        let mut body = String::new();
        let mut was_item = false;
        for part in &note.body {
            let line = match part {
                // Under "Status" or "Location", a short line would set that field.
                Part::Heading(title) if field_of(title, settings).is_some_and(is_value) => continue,
                Part::Heading(title) => format!("## {}", opening_a_line(&literal(title))),
                Part::Text(text) => linked(&self.paragraph(text), &mut unlinked),
                Part::Quote(text) => format!("> {}", linked(&self.paragraph(text), &mut unlinked)),
                Part::Item(text) => format!("- {}", linked(&self.paragraph(text), &mut unlinked)),
                Part::Markdown(lines) => lines.clone(),
                Part::Yaml(line) => {
                    text = with_yaml(&text, line).context("its frontmatter cannot take another key")?;
                    continue;
                }
            };
            let is_item = matches!(part, Part::Item(_));
            body.extend([if is_item && was_item { "" } else { "\n" }, &line, "\n"]);
            was_item = is_item;
        }
        let ending = Parsed::new(path, &text, settings).lines.ending().to_owned();
        Ok(text + &body.replace('\n', &ending))
    }

    /// "Voice: gruff" may stand as it is, but nothing may set a value or reveal a secret.
    fn paragraph(&self, text: &str) -> String {
        let label = text.split_once(": ").and_then(|(label, _)| field_of(label, &self.campaign.settings));
        let text =
            if label.is_some_and(Field::is_prose) { opening_a_line(&literal(text)) } else { self.as_prose(text) };
        match text.rsplit_once('(') {
            Some((before, aside))
                if field_of(aside.split(':').next().unwrap_or_default(), &self.campaign.settings)
                    == Some(Field::KnownTo) =>
            {
                format!("{before}({}", aside.replace(':', ""))
            }
            _ => text,
        }
    }
}

/// `text` with a line added at the end of its frontmatter.
fn with_yaml(text: &str, line: &str) -> Option<String> {
    let lines = Lines::of(text);
    let fence = lines.at(Frontmatter::read(text).end.checked_sub(1)?)?;
    lines.insert(fence.number, &[line.to_owned()])
}

fn is_value(field: Field) -> bool {
    !field.is_prose() && field != Field::Mechanics
}

struct Target {
    id: EntityId,
    name: String,
    link: String,
}

/// Links the first mention of each name that the note has not linked yet.
fn linked(text: &str, unlinked: &mut Vec<&Target>) -> String {
    let mut found: Vec<(usize, &str, &Target)> = Vec::new();
    unlinked.retain(|target| {
        let name = target.name.strip_prefix("The ").unwrap_or(&target.name);
        let stands_alone = |(at, _): &(usize, &str)| {
            let (before, after) =
                (text.get(..*at).unwrap_or_default(), text.get(at + name.len()..).unwrap_or_default());
            (before.is_empty() || before.ends_with([' ', '"', '“']))
                && !after.starts_with(|c: char| c.is_alphanumeric() || "([:".contains(c))
                && found.iter().all(|(other, words, _)| at + name.len() <= *other || other + words.len() <= *at)
        };
        let first = text.match_indices(name).find(stands_alone);
        found.extend(first.map(|(at, words)| (at, words, *target)));
        first.is_none()
    });
    found.sort_by_key(|(at, ..)| std::cmp::Reverse(*at));
    let mut text = text.to_owned();
    for (at, words, target) in found {
        let Some(file) = target.link.strip_prefix("[[").and_then(|link| link.split(['|', ']']).next()) else {
            continue;
        };
        let link = if file == words { format!("[[{file}]]") } else { format!("[[{file}|{words}]]") };
        text.replace_range(at..at + words.len(), &link);
    }
    text
}
