//! The notes of a vault, kept current by re-reading only what has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::note::Note;
use super::{Audience, Campaign};
use crate::vault::{self, Decoded, NotePath, Problem, Settings, Stamp};

struct Shelved {
    stamp: Stamp,
    /// Kept while the stamp is too recent to trust, to tell a real change from none.
    recent_text: Option<String>,
    note: Arc<Note>,
}

pub struct Library {
    root: PathBuf,
    /// Files that are no evidence of canon, such as the one being checked.
    ignored: Vec<NotePath>,
    settings: Arc<Settings>,
    notes: BTreeMap<NotePath, Shelved>,
    unreadable: Vec<Problem>,
}

impl Library {
    pub fn open(root: &Path, ignored: &[&Path]) -> Result<Self, Problem> {
        if !root.is_dir() {
            return Err(Problem::new(
                root.display(),
                None,
                "no vault here; give a folder of notes with --vault, or make one with `canon init DIR`",
            ));
        }
        let ignored = ignored.iter().filter_map(|file| vault::relative_path(root, file)).collect();
        let mut library = Self {
            root: root.to_owned(),
            ignored,
            settings: Arc::default(),
            notes: BTreeMap::new(),
            unreadable: Vec::new(),
        };
        library.refresh()?;
        Ok(library)
    }

    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Compares with the disk, and returns the paths that changed.
    pub fn refresh(&mut self) -> Result<Vec<NotePath>, Problem> {
        let settings = Settings::load(&self.root)?;
        super::settings::validate(&settings)?;
        let mut changed = Vec::new();
        let is_reset = settings.source != self.settings.source;
        if is_reset {
            self.settings = Arc::new(settings);
            self.notes.clear();
            changed.push(NotePath::new(vault::SETTINGS_FILE));
        }
        let (files, unreadable) = vault::walk(&self.root);
        self.unreadable = unreadable;
        let mut old = std::mem::take(&mut self.notes);
        let wanted = files.into_iter().filter(|(path, _)| self.settings.admits(path) && !self.ignored.contains(path));
        let jobs: Vec<_> = wanted.map(|(path, stamp)| (old.remove(&path), path, stamp)).collect();
        let read: Vec<_> =
            jobs.into_par_iter().map(|(known, path, stamp)| shelve(known, path, stamp, &self.settings)).collect();
        for (shelved, is_new) in read {
            if is_new && !is_reset {
                changed.push(shelved.note.path.clone());
            }
            self.notes.insert(shelved.note.path.clone(), shelved);
        }
        changed.extend(old.into_keys());
        Ok(changed)
    }

    pub fn campaign(&self, audience: Audience) -> Campaign {
        let notes = self.notes.values().map(|shelved| Arc::clone(&shelved.note)).collect();
        Campaign::new(notes, Arc::clone(&self.settings), audience)
    }

    /// The files that could not be read whole.
    pub fn problems(&self) -> Vec<Problem> {
        self.unreadable.iter().chain(self.notes.values().flat_map(|shelved| &shelved.note.problems)).cloned().collect()
    }
}

/// The note as it now stands, and whether that is news.
fn shelve(known: Option<Shelved>, path: NotePath, stamp: Stamp, settings: &Settings) -> (Shelved, bool) {
    let known = match known {
        Some(known) if known.stamp == stamp && known.recent_text.is_none() => return (known, false),
        other => other,
    };
    let is_settled = stamp.is_settled();
    let file = match vault::read(&stamp.file) {
        Ok(file) => file,
        Err(error) => {
            return (
                Shelved { stamp, recent_text: None, note: Arc::new(Note::unread(path, format!("skipped: {error}"))) },
                true,
            );
        }
    };
    let same = known.filter(|known| known.recent_text.as_ref() == Some(&file.text)).map(|known| known.note);
    let is_new = same.is_none();
    let note = same.unwrap_or_else(|| {
        // With NULs in it, no key or heading can be trusted to have been seen, so none of it is used.
        if file.text.contains('\0') {
            return Arc::new(Note::unread(
                path,
                "skipped: it is not valid UTF-8, or is UTF-16 with no byte-order mark; save it as UTF-8".to_owned(),
            ));
        }
        let mut note = Note::read(path, &file.text, settings);
        if file.is_damaged {
            note.problems.push(Problem::new(&note.path, None, Decoded::DAMAGE));
        }
        Arc::new(note)
    });
    (Shelved { stamp, recent_text: (!is_settled).then_some(file.text), note }, is_new)
}
