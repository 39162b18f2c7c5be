//! What an imported note keeps for export: one line of JSON in a comment, which no reader or prompt sees.

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::Object;
use super::entry::Entry;
use crate::exchange::IMPORTED;

const VERSION: usize = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    version: usize,
    pub book: String,
    /// Whom `{{char}}` stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub character: Option<String>,
    #[serde(flatten)]
    pub source: Source,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "lowercase")]
pub(super) enum Source {
    Card {
        card: Object,
    },
    Entry {
        slot: String,
        entry: Entry,
        /// The first note made from the book carries these.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cover: Option<Cover>,
    },
}

/// A book's own fields.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Cover {
    pub fields: Object,
    pub entries: usize,
}

impl Record {
    pub fn new(book: &str, character: Option<&str>, source: Source) -> Self {
        Self { version: VERSION, book: book.to_owned(), character: character.map(str::to_owned), source }
    }

    pub fn is_on(line: &str) -> bool {
        IMPORTED.is_on(line)
    }

    pub fn find(note: &str) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: usize,
        }
        let Some(line) = note.lines().find(|line| Self::is_on(line)) else { return Ok(None) };
        let damaged = |_| anyhow!("its `canon-import` comment is damaged; restore or delete that line");
        let Versioned { version } = IMPORTED.read(line).map_err(damaged)?;
        ensure!(version <= VERSION, "its `canon-import` comment is from a later release; upgrade canon");
        IMPORTED.read(line).map(Some).map_err(damaged)
    }

    pub fn line(&self) -> String {
        IMPORTED.line(self)
    }
}
