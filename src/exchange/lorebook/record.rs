//! What an imported note keeps for export: one line of JSON in a comment, which no reader or prompt sees.

use std::io;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, Serializer};

use super::Object;
use super::entry::Entry;

const OPEN: &str = "<!-- canon-import ";
const CLOSE: &str = " -->";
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
        /// The book's first entry carries these.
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

pub fn is_imported(note: &str) -> bool {
    note.lines().any(Record::is_on)
}

impl Record {
    pub fn new(book: &str, character: Option<&str>, source: Source) -> Self {
        Self { version: VERSION, book: book.to_owned(), character: character.map(str::to_owned), source }
    }

    pub fn is_on(line: &str) -> bool {
        line.starts_with(OPEN)
    }

    pub fn find(note: &str) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: usize,
        }
        let Some(line) = note.lines().find_map(|line| line.strip_prefix(OPEN)) else { return Ok(None) };
        let json = line.trim_end().trim_end_matches(CLOSE);
        let damaged = |_| anyhow!("its `canon-import` comment is damaged; restore or delete that line");
        let Versioned { version } = serde_json::from_str(json).map_err(damaged)?;
        ensure!(version <= VERSION, "its `canon-import` comment is from a later release; upgrade canon");
        serde_json::from_str(json).map(Some).map_err(damaged)
    }

    pub fn line(&self) -> String {
        let mut json = Vec::new();
        // Neither a vector nor these types can fail to be written.
        let _ = self.serialize(&mut Serializer::with_formatter(&mut json, Inert));
        format!("{OPEN}{}{CLOSE}", String::from_utf8_lossy(&json))
    }
}

/// Writes strings so that they cannot close the comment, and no plugin finds code, a link or a field in them.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        let mut previous = ' ';
        for c in fragment.chars() {
            if "<>%`#[|~\u{2028}\u{2029}".contains(c) || c.is_control() || (c == previous && ":{".contains(c)) {
                write!(writer, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(writer, "{c}")?;
            }
            previous = c;
        }
        Ok(())
    }
}
