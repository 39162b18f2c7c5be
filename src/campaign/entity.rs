//! What a note says about one person, place or thing.

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use crate::text::fold_phrase;
use crate::text::vocabulary::{KIND_WORDS, STATUSES};
use crate::vault::NotePath;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantNames, Serialize)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Campaign,
    Pc,
    Npc,
    Location,
    Faction,
    Item,
    Lore,
    Thread,
    /// One part of an adventure.
    Scenario,
    Session,
    Timeline,
    /// Canon of no particular kind.
    Note,
}

impl Kind {
    pub const PEOPLE: &[Self] = &[Self::Pc, Self::Npc];

    /// The kind that a word such as "NPCs" or "places" names.
    pub fn named(word: &str) -> Option<Self> {
        let word = fold_phrase(word);
        KIND_WORDS.group(&word).unwrap_or(&word).parse().ok()
    }

    pub fn is_person(self) -> bool {
        Self::PEOPLE.contains(&self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, EnumString, VariantNames, Serialize)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Type,
    Tags,
    Name,
    Aliases,
    Triggers,
    Status,
    Disposition,
    Location,
    Parent,
    Kind,
    Pronouns,
    Gender,
    NeverSays,
    KnownTo,
    Player,
    Hp,
    MaxHp,
    Gold,
    Companions,
    Setting,
    Era,
    Day,
    Time,
    Priority,
    Resolved,
    Goal,
    Order,
    /// The scenario before which a note is withheld.
    WaitsFor,
    Class,
    Species,
    Age,
    NarrativeState,
    Conditions,
    Inventory,
    Role,
    Description,
    Appearance,
    Personality,
    Voice,
    Relationship,
    RecentContext,
    Connections,
    Hooks,
    History,
    Secret,
    /// Stat blocks and other matter for the table, not the story.
    Mechanics,
}

impl Field {
    /// Whether the value is worth telling a narrator as it stands.
    pub fn is_prose(self) -> bool {
        use Field::*;
        matches!(
            self,
            Species
                | Age
                | NarrativeState
                | Conditions
                | Inventory
                | Role
                | Description
                | Appearance
                | Personality
                | Voice
                | Relationship
                | RecentContext
                | Connections
                | Hooks
                | History
                | Secret
        )
    }
}

/// Where a fact or a kind was found, from the surest source to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, Serialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Origin {
    Settings,
    Key,
    Plugin,
    Label,
    Tag,
    Heading,
    FileName,
    Folder,
    Prose,
    Neighbours,
}

#[derive(Debug, Clone, Serialize)]
pub struct Fact {
    pub field: Field,
    pub values: Vec<String>,
    #[serde(skip)]
    pub links: Vec<String>,
    pub line: usize,
    pub origin: Origin,
    /// A home or a region, which stands for a location only when none is given.
    #[serde(skip)]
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
            [only] => only
                .split([',', ';'])
                .map(|item| item.trim().trim_matches(['"', '“', '”']))
                .filter(|item| !item.is_empty())
                .collect(),
            many => many.iter().map(String::as_str).collect(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Secrecy {
    Open,
    /// With the folded names of those who have learned it.
    Secret(Vec<String>),
}

/// A few sentences of clean prose: the unit that is searched, selected and cited.
#[derive(Debug, Clone)]
pub struct Passage {
    pub text: String,
    /// The key, label or heading that it stands under.
    pub label: Option<String>,
    pub topic: Option<Field>,
    pub line: usize,
    pub secrecy: Secrecy,
    pub is_done: bool,
    pub links: Vec<String>,
    /// It goes on from the passage before, which was cut for length.
    pub(super) is_sequel: bool,
}

/// A secret as its note has it, however long: the unit that is revealed.
#[derive(Debug, Clone)]
pub struct Secret {
    pub text: String,
    pub line: usize,
    /// Folded names.
    pub known_to: Vec<String>,
}

impl Passage {
    pub fn labelled(&self) -> String {
        match &self.label {
            Some(label) => format!("{label}: {}", self.text),
            None => self.text.clone(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Active,
    Dead,
    Missing,
    /// Of a place: only lore, or destroyed.
    Historical,
    Resolved,
    Urgent,
}

impl Status {
    /// What free text such as "Deceased (killed by wolves)" comes to. Its first clause decides.
    pub fn read(text: &str) -> Option<Self> {
        let clause = text.split(['(', ',', ';', '.']).find(|part| !part.trim().is_empty())?;
        let phrase = fold_phrase(clause);
        // "Wants the duke dead" is about someone else.
        let opening: Vec<&str> = phrase.split(' ').take(3).collect();
        STATUSES.within(&opening.join(" ")).first()?.parse().ok()
    }
}

#[derive(Debug, Clone)]
pub struct Entity {
    pub name: String,
    pub aliases: Vec<String>,
    pub kind: Kind,
    /// What gave the kind, when anything did.
    pub kind_origin: Option<Origin>,
    pub path: NotePath,
    pub line: usize,
    /// The whole note is for the game master.
    pub is_secret: bool,
    /// Surest first.
    pub facts: Vec<Fact>,
    /// Includes secrets. Outside this module, go through `Campaign::passages`.
    pub(super) passages: Vec<Passage>,
}

impl Entity {
    pub fn fact(&self, field: Field) -> Option<&Fact> {
        self.facts.iter().find(|fact| fact.field == field)
    }

    pub fn text(&self, field: Field) -> Option<String> {
        self.fact(field).map(Fact::text)
    }

    pub fn list(&self, field: Field) -> impl Iterator<Item = &str> {
        self.facts.iter().filter(move |fact| fact.field == field).flat_map(Fact::list)
    }

    /// Every secret, revealed or not, in the note's order.
    pub fn secrets(&self) -> Vec<Secret> {
        let whole = |parts: &[Passage]| match parts.first()? {
            Passage { secrecy: Secrecy::Secret(known_to), line, .. } => {
                let texts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
                Some(Secret { text: texts.join(" "), line: *line, known_to: known_to.clone() })
            }
            _ => None,
        };
        self.passages.chunk_by(|_, next| next.is_sequel).filter_map(whole).collect()
    }

    /// The passages that never were secret.
    pub fn open_texts(&self) -> impl Iterator<Item = &str> {
        self.passages.iter().filter(|passage| passage.secrecy == Secrecy::Open).map(|passage| passage.text.as_str())
    }

    /// The fact that gives the status. A death marked anywhere outweighs a stale "active".
    pub fn status_fact(&self) -> Option<&Fact> {
        let marks_end = |fact: &&Fact| {
            let is_mark = matches!(fact.origin, Origin::Tag | Origin::FileName | Origin::Folder);
            fact.field == Field::Status
                && is_mark
                && Status::read(&fact.text()).is_some_and(|status| status != Status::Urgent)
        };
        self.facts.iter().find(marks_end).or(self.fact(Field::Status))
    }

    pub fn status(&self) -> Status {
        let status = self.status_fact().and_then(|fact| Status::read(&fact.text()));
        match (self.kind, status) {
            (Kind::Location, Some(Status::Dead | Status::Historical)) => Status::Historical,
            (Kind::Npc | Kind::Pc, Some(Status::Dead | Status::Historical)) => Status::Dead,
            (Kind::Npc | Kind::Pc, Some(Status::Missing)) => Status::Missing,
            (Kind::Thread, Some(Status::Resolved)) => Status::Resolved,
            (Kind::Thread, _) if self.is_urgent() => Status::Urgent,
            _ => Status::Active,
        }
    }

    /// The status in the note's own word, where it has one.
    pub fn status_text(&self) -> String {
        self.status_fact().map_or("active".to_owned(), Fact::text)
    }

    fn is_urgent(&self) -> bool {
        let mut marks = self.facts.iter().filter(|fact| matches!(fact.field, Field::Status | Field::Priority));
        marks.any(|fact| Status::read(&fact.text()) == Some(Status::Urgent))
    }
}
