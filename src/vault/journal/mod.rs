//! Every write to canon, recorded in the vault's `.canon/` so that it can be taken back.
//!
//! A change goes in three steps, each atomic: its record is saved as pending, its notes are
//! replaced one by one, and the record is filed. The next writer settles what a kill leaves:
//! it finishes a change that reached any note, and forgets one that reached none.

mod moved;
mod notes;
mod reverse;
mod store;

use std::fmt;
use std::fs::File;
use std::num::ParseIntError;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use notes::read_note;
use store::{Record, Store};

use super::{NotePath, Problem};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EntryId(u32);

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for EntryId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

/// One note's decoded text on each side of a change. `None` is no file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Write {
    pub path: NotePath,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A change as the journal lists it.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    pub id: EntryId,
    pub summary: String,
    pub paths: Vec<NotePath>,
    #[serde(rename = "undone")]
    pub is_undone: bool,
}

/// The writes that take a change back.
#[derive(Debug, Clone)]
pub struct Reversal {
    pub id: EntryId,
    pub summary: String,
    pub writes: Vec<Write>,
    /// New notes that are no longer where the change put them.
    pub missing: Vec<NotePath>,
}

impl Reversal {
    /// What the user must know besides that it is done.
    pub fn notice(&self) -> Option<String> {
        let (first, others) = self.missing.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        Some(format!("{first}{more} could not be found; a note that was renamed or moved is still in the vault"))
    }
}

/// The right to write in a vault. Other processes wait for it until it is dropped.
pub struct Journal<'a> {
    root: &'a Path,
    store: Store,
    _lock: File,
}

impl<'a> Journal<'a> {
    pub fn lock(root: &'a Path) -> Result<Self, Problem> {
        let store = Store::at(root)?;
        let journal = Self { root, _lock: store.lock()?, store };
        if let Some(record) = journal.store.pending()? {
            journal.settle(record)?;
        }
        Ok(journal)
    }

    /// Makes all of the writes or none.
    pub fn commit(&self, summary: &str, writes: Vec<Write>) -> Result<EntryId, Problem> {
        let folders = writes.iter().flat_map(|write| notes::missing_folders(self.root, &write.path)).collect();
        let record = Record::new(self.store.next_id()?, summary, writes, folders);
        self.carry_out(&record)?;
        Ok(record.id)
    }

    fn carry_out(&self, record: &Record) -> Result<(), Problem> {
        self.store.begin(record)?;
        for (done, write) in record.writes.iter().enumerate() {
            if let Err(problem) = notes::replace(self.root, &write.path, &write.before, &write.after) {
                // Should this fail too, the record stays pending for the next writer.
                let mut written = record.writes.iter().take(done).rev();
                if written.all(|write| notes::replace(self.root, &write.path, &write.after, &write.before).is_ok()) {
                    notes::remove_empty(self.root, &record.folders);
                    self.store.abandon()?;
                }
                return Err(problem);
            }
        }
        self.finish(record)
    }

    fn finish(&self, record: &Record) -> Result<(), Problem> {
        notes::remove_empty(self.root, &record.folders);
        self.store.file(record)
    }

    fn settle(&self, mut record: Record) -> Result<(), Problem> {
        record.writes.iter().for_each(|write| notes::remove_draft(self.root, &write.path));
        let has_landed = |write: &Write| {
            read_note(self.root, &write.path).is_ok_and(|now| now != write.before && reverse::of(write, now).is_ok())
        };
        if !record.writes.iter().any(has_landed) {
            notes::remove_empty(self.root, &record.folders);
            return self.store.abandon();
        }
        // A note that someone has edited since is theirs, and drops out of the change.
        record.writes.retain(|write| {
            has_landed(write) || notes::replace(self.root, &write.path, &write.before, &write.after).is_ok()
        });
        self.store.begin(&record)?;
        self.finish(&record)
    }
}

/// Takes back a change, by default the latest that still stands.
pub fn undo(root: &Path, id: Option<EntryId>) -> anyhow::Result<Reversal> {
    let store = Store::at(root)?;
    anyhow::ensure!(store.exists(), store::NOTHING_TO_UNDO);
    let journal = Journal::lock(root)?;
    let (record, reversal) = reversed(root, &store, store.standing(id)?)?;
    journal.carry_out(&record)?;
    Ok(reversal)
}

/// What [`undo`] would do. It writes nothing.
pub fn preview_undo(root: &Path, id: Option<EntryId>) -> anyhow::Result<Reversal> {
    let store = Store::at(root)?;
    let record = match store.pending()? {
        Some(_) => return Err(store::unsettled().into()),
        None => store.standing(id)?,
    };
    Ok(reversed(root, &store, record)?.1)
}

fn reversed(root: &Path, store: &Store, record: Record) -> Result<(Record, Reversal), Problem> {
    let (mut writes, mut gone) = (Vec::new(), Vec::new());
    for write in &record.writes {
        let now = read_note(root, &write.path)?;
        gone.extend((write.before.is_none() && now.is_none()).then_some(write));
        writes.push(reverse::of(write, now)?);
    }
    if let Some(write) = moved::find(root, &gone, &record.writes, store.made_at(record.id)) {
        let message = "the note has been renamed or moved since that change, so nothing was undone; \
                       move it back, or delete it by hand";
        return Err(Problem::new(&write.path, None, message));
    }
    writes.retain(|write| write.before != write.after);
    let missing = gone.iter().map(|write| write.path.clone()).collect();
    let reversal = Reversal { id: record.id, summary: record.summary.clone(), writes: writes.clone(), missing };
    Ok((Record { writes, is_undo: true, ..record }, reversal))
}

/// The right to play in a vault, for as long as the file is held. Two games would move one party.
pub fn lock_for_play(root: &Path) -> Result<File, Problem> {
    let lock = Store::at(root)?.lock_file("play.lock")?;
    match lock.try_lock() {
        Err(std::fs::TryLockError::WouldBlock) => {
            Err(Problem::new(root.display(), None, "another `canon play` is running here; quit that one first"))
        }
        // A drive that has no locks is still a place to play.
        Ok(()) | Err(std::fs::TryLockError::Error(_)) => Ok(lock),
    }
}

/// Whether anyone has begun to write in this vault.
pub fn exists(root: &Path) -> bool {
    Store::at(root).is_ok_and(|store| store.exists())
}

/// Adds text that is about to be deleted to `.canon/taken-back.md`.
pub fn keep_text(root: &Path, text: &str) -> Result<(), Problem> {
    Store::at(root)?.append("taken-back.md", text)
}

/// Whether a change that stands wrote to one note after another was last saved.
pub fn has_written_since(root: &Path, note: &NotePath, other: &NotePath) -> bool {
    let saved = root.join(other.as_str()).metadata().and_then(|file| file.modified()).ok();
    let Ok(store) = Store::at(root) else { return false };
    let entries = store.entries().unwrap_or_default();
    entries.iter().find(|it| !it.is_undone && it.paths.contains(note)).is_some_and(|it| store.made_at(it.id) >= saved)
}

/// The changes on record, newest first.
pub fn entries(root: &Path) -> Result<Vec<Entry>, Problem> {
    Store::at(root)?.entries()
}
