//! The journal's files: `pending.json` while a change is made, then `N.json`, then `N.undone.json`.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write as _};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::{Entry, EntryId, Write, notes};
use crate::vault::{Problem, file};

const FOLDER: &str = ".canon";
pub(super) const NOTHING_TO_UNDO: &str = "there is no change to undo";
const PENDING: &str = "pending.json";
const VERSION: u32 = 1;
/// Records hold whole notes, so old ones are dropped.
const KEPT: usize = 500;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub version: u32,
    pub id: EntryId,
    pub summary: String,
    /// The writes take back change `id`.
    pub is_undo: bool,
    /// The folders that the change made, innermost first.
    pub folders: Vec<String>,
    pub writes: Vec<Write>,
}

impl Record {
    pub fn new(id: EntryId, summary: &str, writes: Vec<Write>, folders: Vec<String>) -> Self {
        Self { version: VERSION, id, summary: summary.to_owned(), is_undo: false, folders, writes }
    }
}

pub(super) struct Store(PathBuf);

fn problem(name: &str, message: impl Into<String>) -> Problem {
    Problem::new(format_args!("{FOLDER}/{name}"), None, message)
}

fn unwritable(name: &str) -> impl Fn(io::Error) -> Problem {
    move |error| problem(name, format!("the journal cannot be written: {}", file::with_mend(error)))
}

pub(super) fn unsettled() -> Problem {
    problem(PENDING, "a change is under way or was interrupted; the next command that writes will settle it")
}

fn file_name(id: EntryId, is_undone: bool) -> String {
    format!("{:06}{}.json", id.0, if is_undone { ".undone" } else { "" })
}

impl Store {
    pub fn at(root: &Path) -> Result<Self, Problem> {
        notes::locate(root, FOLDER).map(Self)
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    fn path(&self, name: &str) -> Result<PathBuf, Problem> {
        notes::locate(&self.0, name).map_err(|refusal| problem(name, refusal.message))
    }

    pub fn lock(&self) -> Result<File, Problem> {
        let lock = self.lock_file("lock")?;
        lock.lock().map_err(unwritable("lock"))?;
        Ok(lock)
    }

    pub fn lock_file(&self, name: &'static str) -> Result<File, Problem> {
        fs::create_dir_all(&self.0).map_err(unwritable(""))?;
        let lock = File::options().create(true).truncate(false).write(true).open(self.path(name)?);
        let lock = lock.map_err(unwritable(name))?;
        // Records hold secrets, and would be noise in a vault kept in git.
        let ignore = self.path(".gitignore")?;
        if !fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
            fs::write(ignore, "*\n").map_err(unwritable(".gitignore"))?;
        }
        Ok(lock)
    }

    pub fn append(&self, name: &'static str, text: &str) -> Result<(), Problem> {
        let mut file = self.lock_file(name)?;
        file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(text.as_bytes())).map_err(unwritable(name))
    }

    /// Each record's id and whether it is undone, oldest first.
    fn ids(&self) -> Result<Vec<(EntryId, bool)>, Problem> {
        let files = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(|error| problem("", format!("the journal cannot be read: {error}")))?,
        };
        let id = |name: String| {
            let id = name.split_once('.')?.0.parse().ok()?;
            [false, true]
                .into_iter()
                .find(|is_undone| file_name(id, *is_undone) == name)
                .map(|is_undone| (id, is_undone))
        };
        let mut ids: Vec<_> = files.flatten().filter_map(|file| id(file.file_name().into_string().ok()?)).collect();
        ids.sort();
        Ok(ids)
    }

    fn read(&self, name: &str) -> Result<Record, Problem> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let bytes = fs::read(self.path(name)?).map_err(|error| problem(name, format!("cannot be read: {error}")))?;
        // The parser's own message might quote a secret.
        let damaged = |_| problem(name, "this record is damaged; delete it to go on without it");
        if serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.version > VERSION {
            return Err(problem(name, "this journal was written by a later release; upgrade canon"));
        }
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    pub fn pending(&self) -> Result<Option<Record>, Problem> {
        self.path(PENDING)?.exists().then(|| self.read(PENDING)).transpose()
    }

    pub fn next_id(&self) -> Result<EntryId, Problem> {
        let Some((last, is_undone)) = self.ids()?.pop() else { return Ok(EntryId(1)) };
        // Read so that a later release's journal is never added to.
        let name = file_name(last, is_undone);
        self.read(&name)?;
        last.0.checked_add(1).map(EntryId).ok_or_else(|| problem(&name, "no number is left after this one; delete it"))
    }

    /// The record of a change that has not been undone: this one, or the latest.
    pub fn standing(&self, id: Option<EntryId>) -> anyhow::Result<Record> {
        let ids = self.ids()?;
        let id = id.or(ids.iter().rfind(|(_, is_undone)| !is_undone).map(|(id, _)| *id)).context(NOTHING_TO_UNDO)?;
        match ids.iter().find(|(known, _)| *known == id) {
            Some((_, false)) => Ok(Record { id, ..self.read(&file_name(id, false))? }),
            Some((_, true)) => bail!("change {id} has already been undone"),
            None => bail!("there is no change {id}; `canon undo --list` shows the numbers"),
        }
    }

    /// Just before the notes of a change that still stands were written.
    pub fn made_at(&self, id: EntryId) -> Option<SystemTime> {
        fs::metadata(self.path(&file_name(id, false)).ok()?).ok()?.modified().ok()
    }

    pub fn entries(&self) -> Result<Vec<Entry>, Problem> {
        let entry = |(id, is_undone)| {
            let Record { summary, writes, .. } = self.read(&file_name(id, is_undone))?;
            Ok(Entry { id, summary, paths: writes.into_iter().map(|write| write.path).collect(), is_undone })
        };
        self.ids()?.into_iter().rev().map(entry).collect()
    }

    pub fn begin(&self, record: &Record) -> Result<(), Problem> {
        let path = self.path(PENDING)?;
        let save = || {
            file::replace(notes::draft(&path, &serde_json::to_vec(record)?, true)?, &path)?;
            notes::sync_folder(&path);
            Ok(())
        };
        save().map_err(unwritable(PENDING))
    }

    pub fn abandon(&self) -> Result<(), Problem> {
        fs::remove_file(self.path(PENDING)?).map_err(unwritable(PENDING))
    }

    /// Records that the pending change is complete.
    pub fn file(&self, record: &Record) -> Result<(), Problem> {
        let name = file_name(record.id, false);
        let standing = self.path(&name)?;
        if record.is_undo {
            if standing.exists() {
                fs::rename(standing, self.path(&file_name(record.id, true))?).map_err(unwritable(&name))?;
            }
            return self.abandon();
        }
        fs::rename(self.path(PENDING)?, standing).map_err(unwritable(&name))?;
        for (id, is_undone) in self.ids()?.into_iter().rev().skip(KEPT) {
            // One that will not go costs only its room.
            let _ = fs::remove_file(self.0.join(file_name(id, is_undone)));
        }
        Ok(())
    }
}
