//! The kinds, fields and statuses into which notes are read.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::text::fold_phrase;
use crate::text::vocabulary::{KIND_WORDS, STATUSES};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantNames, Serialize, Deserialize,
)]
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

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantNames, Serialize, Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Type,
    Tags,
    Name,
    Aliases,
    Triggers,
    /// A trigger counts only beside one of these, beside all of them, beside none, or unless all are there.
    TriggersWith,
    TriggersWithAll,
    TriggersWithout,
    TriggersWithoutAll,
    /// The percentage of turns on which a note that is called for comes.
    TriggerChance,
    /// The note is in every full context.
    Always,
    Status,
    Disposition,
    Location,
    Parent,
    Kind,
    Pronouns,
    Gender,
    NeverSays,
    KnownTo,
    /// Who knows of a hidden note, though not all that it says.
    IntroducedTo,
    Player,
    Hp,
    MaxHp,
    Gold,
    Level,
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
    Owner,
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

const _: () = assert!(Field::VARIANTS.len() <= u64::BITS as usize);

impl Field {
    pub(super) fn bit(self) -> u64 {
        1 << self as u32
    }

    /// Whether it lists words or `/patterns/` to look for.
    pub fn is_trigger_list(self) -> bool {
        use Field::*;
        matches!(self, Triggers | TriggersWith | TriggersWithAll | TriggersWithout | TriggersWithoutAll)
    }

    /// Whether play moves it, so that a change to it is the story going on and not a correction.
    pub fn is_state(self) -> bool {
        use Field::*;
        matches!(
            self,
            Status
                | Disposition
                | Location
                | Hp
                | MaxHp
                | Gold
                | Level
                | Companions
                | Day
                | Time
                | Priority
                | Resolved
                | NarrativeState
                | Conditions
                | Inventory
                | RecentContext
        )
    }

    /// Whether the value is worth telling a narrator as it stands.
    pub fn is_prose(self) -> bool {
        use Field::*;
        matches!(
            self,
            Species
                | Owner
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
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
    Links,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Active,
    Dead,
    Missing,
    /// Of a place: only lore, or destroyed.
    Historical,
    /// Of a player character: no longer played.
    Retired,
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

/// Which side of a person a note keeps to. The least is the likeliest to speak for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Facet {
    Sheet,
    Story,
    /// Art prompts and plans for levelling, which are nothing to a narrator.
    Aside,
    /// Loot and funds.
    Goods,
}

/// Who will see what is drawn from the campaign.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::EnumIter)]
pub enum Audience {
    /// A narrator whose prompt passes through the player's hands. It lacks the notes listed under `narrator`.
    Player,
    /// A model, or a tool that feeds one.
    Narrator,
    GameMaster,
}
