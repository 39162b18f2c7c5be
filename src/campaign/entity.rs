//! What a note says about one person, place or thing.

use serde::{Deserialize, Serialize};

use super::names::Key;
use super::schema::Facet;
use super::{Field, Kind, Origin, Status};
use crate::text::{Span, Trigger, bare_name};
use crate::vault::cache::{Digest, Lazy};
use crate::vault::visibility::known::KnownTo;
use crate::vault::visibility::{self, Ground, Visibility};
use crate::vault::{NotePath, Settings, link_name};
use std::ops::Range;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Embeds {
    /// What an entity's open text embeds, as written.
    pub targets: Vec<String>,
    /// The lines that each heading and block id stands for. A note's first entity has them all.
    pub anchors: Vec<(Digest, Range<usize>)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fact {
    pub field: Field,
    pub values: Vec<String>,
    pub links: Vec<String>,
    pub line: usize,
    pub origin: Origin,
    /// A home or a region, which stands for a location only when none is given.
    pub is_fallback: bool,
}

impl Fact {
    pub fn new(field: Field, value: impl Into<String>, line: usize, origin: Origin) -> Self {
        Self { field, values: vec![value.into()], links: Vec::new(), line, origin, is_fallback: false }
    }

    pub fn text(&self) -> String {
        self.values.join(", ")
    }

    /// The values, with a lone comma-separated string taken as a list.
    pub fn list(&self) -> Vec<&str> {
        match self.values.as_slice() {
            [only] if !Trigger::is_pattern(only) => only
                .split([',', ';'])
                .map(|item| item.trim().trim_matches(['"', '“', '”']))
                .filter(|item| !item.is_empty())
                .collect(),
            many => many.iter().map(String::as_str).collect(),
        }
    }
}

/// What a note says of who may know a passage. `Campaign::visibility` says what that comes to today.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secrecy {
    pub ground: Option<Ground>,
    pub known_to: KnownTo,
}

impl Secrecy {
    pub fn hides(&self) -> bool {
        self.ground.is_some_and(Ground::hides)
    }
}

/// A few sentences of clean prose: the unit that is searched, selected and cited.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Passage {
    pub text: String,
    /// The key, label or heading that it stands under.
    pub label: Option<String>,
    pub topic: Option<Field>,
    pub line: usize,
    /// Its bytes in the note, or those of all that it was cut from.
    pub span: Span,
    pub secrecy: Secrecy,
    pub is_done: bool,
    pub(super) tense: Tense,
    /// It is the value of a key, and no part of the body.
    pub is_key: bool,
    pub links: Vec<String>,
    /// It goes on from the passage before, which was cut for length.
    pub(super) is_sequel: bool,
}

/// What a passage of a session's note is, going by its box and the headings above it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Tense {
    #[default]
    Told,
    Summed,
    /// It goes over the session before.
    Recalled,
    Planned,
}

/// A secret as its note has it, however long: the unit that is revealed.
#[derive(Debug, Clone)]
pub struct Secret {
    pub text: String,
    pub line: usize,
    pub span: Span,
    pub known_to: KnownTo,
}

impl Passage {
    pub fn labelled(&self) -> String {
        match &self.label {
            Some(label) => format!("{label}: {}", self.text),
            None => self.text.clone(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entity {
    pub name: String,
    pub aliases: Vec<String>,
    pub kind: Kind,
    /// What gave the kind, when anything did.
    pub kind_origin: Option<Origin>,
    pub path: NotePath,
    pub line: usize,
    /// The mark that covers all of it.
    pub ground: Option<Ground>,
    /// Surest first.
    pub facts: Lazy<Vec<Fact>>,
    /// Includes secrets. Outside this module, go through `Campaign::passages`.
    pub(super) passages: Lazy<Vec<Passage>>,
    pub(super) header: Header,
    pub(super) facet: Option<Facet>,
    pub(super) embeds: Lazy<Embeds>,
}

/// What is asked of every entity in a vault, kept apart so that its facts and passages need not be decoded.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Header {
    /// A bit for each field that has a fact.
    pub fields: u64,
    pub status: Option<Status>,
    pub is_urgent: bool,
    pub passages: usize,
    /// Each marked passage, by its place among the passages.
    pub marked: Vec<(usize, Secrecy)>,
    /// The folded names of the notes that it links to.
    pub links: Box<[Digest]>,
    /// One of those links tells by itself that it leads to something hidden.
    pub has_telling_link: bool,
    pub keys: Vec<Key>,
    /// The facts that may say where it is, surest first.
    pub placings: Lazy<Vec<Fact>>,
}

pub(super) fn known_in<'f>(facts: impl Iterator<Item = &'f Fact>) -> KnownTo {
    KnownTo::read(&facts.map(Fact::text).collect::<Vec<_>>().join(", "))
}

/// All links into a hidden folder, or to a hidden heading of the same note, share a key.
pub(super) fn link_key(link: &str) -> Digest {
    let is_telling = match link.strip_prefix('#') {
        Some(heading) => visibility::is_secret_title(heading),
        None => {
            link.contains('/')
                && visibility::of_path(&NotePath::new(link), true, &Settings::default()).is_some_and(Ground::hides)
        }
    };
    if is_telling { Digest::default() } else { Digest::of(bare_name(link_name(link))) }
}

impl Entity {
    pub fn has(&self, field: Field) -> bool {
        self.header.fields & field.bit() != 0
    }

    fn facts_of(&self, field: Field) -> impl Iterator<Item = &Fact> {
        let facts: &[Fact] = if self.has(field) { &self.facts } else { &[] };
        facts.iter().filter(move |fact| fact.field == field)
    }

    pub fn fact(&self, field: Field) -> Option<&Fact> {
        self.facts_of(field).next()
    }

    pub fn text(&self, field: Field) -> Option<String> {
        self.fact(field).map(Fact::text)
    }

    pub fn list(&self, field: Field) -> impl Iterator<Item = &str> {
        self.facts_of(field).flat_map(Fact::list)
    }

    /// Whether all of it is kept from the narrator, unless the party has learned of it.
    pub fn is_hidden(&self) -> bool {
        self.ground.is_some_and(Ground::hides)
    }

    /// Who has learned all of its secrets that have no list of their own.
    pub fn known_to(&self) -> KnownTo {
        known_in(self.facts_of(Field::KnownTo))
    }

    /// All that can be revealed, whether or not it has been, in the note's order.
    pub fn secrets(&self) -> Vec<Secret> {
        let whole = |parts: &[Passage]| {
            let Passage { secrecy, line, span, .. } = parts.first().filter(|first| self.is_revealable(first))?;
            let texts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
            Some(Secret { text: texts.join(" "), line: *line, span: span.clone(), known_to: secrecy.known_to.clone() })
        };
        let passages: &[Passage] = if self.header.marked.is_empty() { &[] } else { &self.passages };
        passages.chunk_by(|_, next| next.is_sequel).filter_map(whole).collect()
    }

    pub(super) fn is_revealable(&self, passage: &Passage) -> bool {
        self.is_hidden() || passage.secrecy.ground.is_some_and(|ground| ground.visibility == Visibility::Secret)
    }

    /// The passages that never were kept from the narrator.
    pub fn open_texts(&self) -> impl Iterator<Item = &str> {
        self.passages.iter().filter(|passage| !passage.secrecy.hides()).map(|passage| passage.text.as_str())
    }

    /// The fact that gives the status. A death marked anywhere outweighs a stale "active".
    pub fn status_fact(&self) -> Option<&Fact> {
        let marks_end = |fact: &&Fact| {
            let is_mark = matches!(fact.origin, Origin::Tag | Origin::FileName | Origin::Folder);
            is_mark && Status::read(&fact.text()).is_some_and(|status| status != Status::Urgent)
        };
        self.facts_of(Field::Status).find(marks_end).or(self.fact(Field::Status))
    }

    pub fn status(&self) -> Status {
        match (self.kind, self.header.status) {
            (Kind::Location, Some(Status::Dead | Status::Historical)) => Status::Historical,
            (Kind::Npc | Kind::Pc, Some(Status::Dead | Status::Historical)) => Status::Dead,
            (Kind::Npc | Kind::Pc, Some(Status::Missing)) => Status::Missing,
            (Kind::Pc, Some(Status::Retired)) => Status::Retired,
            (Kind::Thread, Some(Status::Resolved | Status::Retired)) => Status::Resolved,
            (Kind::Thread, _) if self.header.is_urgent => Status::Urgent,
            _ => Status::Active,
        }
    }

    /// The status in the note's own word, where it has one.
    pub fn status_text(&self) -> String {
        self.status_fact().map_or("active".to_owned(), Fact::text)
    }
}
