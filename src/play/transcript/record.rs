//! What a transcript keeps for programs: one line of JSON in a comment, which readers never see.

use serde::{Deserialize, Serialize};

use super::hands::Written;
use crate::play::attractors::Board;
use crate::play::prompt::Steering;
use crate::play::state::State;
use crate::scene::SceneRecord;
use crate::story::{Change, Event};
use crate::update::{self, EntryId};
use crate::vault::Stash;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attempt {
    pub message: String,
    pub at: Option<String>,
    pub skill: String,
    pub succeeded: bool,
}

const STASH: Stash = Stash("<!-- canon ");

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "lowercase")]
pub enum Record {
    Turn(Box<TurnRecord>),
    /// Stands for the turns up to and including `through`.
    Summary {
        through: usize,
    },
    /// A change to canon made between turns.
    Change {
        change: Receipt,
        /// What it means for the story, where that had gone its own way.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        story: Vec<Change>,
    },
    Roll,
    /// A person's word on how the story stands.
    Correction {
        changes: Vec<Change>,
    },
    /// Stands for a record that cannot be read, and has no turn below it.
    #[serde(skip)]
    Damaged,
    /// The keeper's or the referee's word on the turn that follows.
    Ruling {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        change: Option<Receipt>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        feat: Option<Attempt>,
    },
    /// A stand-in's line for the turn that follows.
    #[serde(rename = "stand-in")]
    StandIn {
        pc: String,
    },
    /// The attractors after the turn before this, and before it too if they were edited or are new.
    Charges {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        was: Option<Board>,
        now: Board,
    },
    /// The session has been recapped, and is not resumed.
    End {
        /// What the recap wrote. Once that is undone, the session is open again.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        change: Option<Receipt>,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TurnRecord {
    /// From 1.
    pub turn: usize,
    #[serde(flatten)]
    pub scene: SceneRecord,
    /// The scene before the message moved the party.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left: Option<SceneRecord>,
    /// What has changed since the turn before; on the first, since everyone was alive and nothing known.
    #[serde(flatten)]
    pub news: State,
    /// The journal's entry for the move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Receipt>,
    /// Kept so that asking again needs no second direction.
    #[serde(flatten)]
    pub steering: Steering,
    /// Talk about the game, which is no part of the story.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ooc: bool,
    /// What people had changed in the notes since the turn before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Change>,
    /// Version 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub told: Option<Outcome>,
}

/// What a reply changed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    /// A hash of the reply, by which an edit is noticed.
    of: String,
    pub(super) events: Vec<Event>,
}

impl Outcome {
    pub fn new(reply: &str, events: Vec<Event>) -> Self {
        Self { of: super::hands::hash(reply), events }
    }

    /// Whether this is still the reply that its events were read from.
    pub(super) fn is_of(&self, reply: &str) -> bool {
        super::hands::hash(reply) == self.of
    }
}

/// An entry of the journal. A copy of the vault with no journal uses the same numbers again, so
/// the number alone is no proof.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub id: EntryId,
    pub summary: String,
}

impl Receipt {
    pub fn is_for(&self, entry: &update::Entry) -> bool {
        entry.id == self.id && entry.summary == self.summary
    }
}

impl Record {
    /// Whether it belongs to the turn after it, and goes when that does.
    pub fn is_prelude(&self) -> bool {
        matches!(self, Self::Ruling { .. } | Self::StandIn { .. })
    }

    /// Whether it only follows from the turn before it.
    pub fn is_aftermath(&self) -> bool {
        matches!(self, Self::Summary { .. } | Self::Charges { .. })
    }

    /// Whether it is a recap that still stands.
    pub fn ends(&self, journal: &[update::Entry]) -> bool {
        let is_undone = |receipt: &Receipt| journal.iter().any(|it| receipt.is_for(it) && it.is_undone);
        matches!(self, Self::End { change } if !change.as_ref().is_some_and(is_undone))
    }

    /// The journal's entry for what it changed in the notes.
    pub fn receipt(&self) -> Option<&Receipt> {
        match self {
            Self::Turn(turn) => turn.change.as_ref(),
            Self::Change { change, .. } => Some(change),
            Self::Ruling { change, .. } | Self::End { change } => change.as_ref(),
            _ => None,
        }
    }

    pub(super) fn is_on(line: &str) -> bool {
        STASH.is_on(line)
    }

    pub(super) fn read(line: &str) -> serde_json::Result<Self> {
        STASH.read(line)
    }

    /// What a record says of the lines below it.
    pub(super) fn written(line: &str) -> Option<Written> {
        #[derive(Deserialize)]
        struct Only {
            lines: Written,
        }
        STASH.read(line).ok().map(|Only { lines }| lines)
    }

    pub(super) fn line(&self, lines: &Written) -> String {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            record: &'a Record,
            lines: &'a Written,
        }
        STASH.line(&Whole { record: self, lines })
    }

    /// The type of the callout that shows it.
    pub(super) fn callout(&self) -> &'static str {
        match self {
            Self::Turn(_) => "info",
            Self::Summary { .. } => "summary",
            Self::Change { .. } | Self::Correction { .. } | Self::Damaged | Self::End { .. } => "success",
            Self::Roll | Self::Ruling { .. } | Self::Charges { .. } => "example",
            Self::StandIn { .. } => "quote",
        }
    }
}
