//! Finds the vault and the notes in it.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fmt, io};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::Problem;

/// A note's path from the vault's root, with `/` on every system.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct NotePath(String);

impl NotePath {
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn without_extension(&self) -> &str {
        self.0.rsplit_once('.').map_or(&self.0, |(rest, _)| rest)
    }

    pub fn stem(&self) -> &str {
        self.without_extension().rsplit('/').next().unwrap_or_default()
    }

    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The names of the folders above the note, nearest first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.rsplit('/').skip(1)
    }
}

impl fmt::Display for NotePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Enough about a file to tell that it has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Version {
    pub length: u64,
    /// Since the epoch.
    modified: Option<Duration>,
    /// A tool can put the other time back, but not this one.
    changed: Option<Duration>,
}

impl Version {
    fn of(metadata: &Metadata) -> Self {
        let since_epoch = |time: io::Result<SystemTime>| time.ok()?.duration_since(UNIX_EPOCH).ok();
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            let (seconds, nanos) = (metadata.ctime().try_into().ok(), metadata.ctime_nsec().try_into().ok());
            seconds
                .zip(nanos)
                .map(|(seconds, nanos)| Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanos)))
        };
        #[cfg(not(unix))]
        let changed = since_epoch(metadata.created());
        Self { length: metadata.len(), modified: since_epoch(metadata.modified()), changed }
    }

    /// Two saves in one tick of the disk's clock get the same time, so a recent one proves nothing.
    pub fn is_settled(self) -> bool {
        let Some(time) = self.modified.max(self.changed) else { return false };
        let tick = if time.subsec_nanos() == 0 { Duration::from_secs(3) } else { Duration::from_millis(50) };
        UNIX_EPOCH.elapsed().is_ok_and(|now| now.saturating_sub(time) >= tick)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stamp {
    pub file: PathBuf,
    pub version: Version,
}

impl Stamp {
    fn of(entry: walkdir::DirEntry) -> Option<Self> {
        Some(Self { version: Version::of(&entry.metadata().ok()?), file: entry.into_path() })
    }
}

/// The nearest folder at or above `start` that looks like a vault, else `start`.
pub fn find_root(start: &Path) -> PathBuf {
    let is_vault = |folder: &&Path| {
        [super::SETTINGS_FILE, "campaign.md", ".obsidian"].iter().any(|mark| folder.join(mark).exists())
    };
    start.ancestors().find(is_vault).unwrap_or(start).to_owned()
}

/// Where `file` lies in the vault, if it does. The file itself need not exist yet.
pub fn relative_path(root: &Path, file: &Path) -> Option<NotePath> {
    let file = std::path::absolute(file).ok()?;
    let real = file.ancestors().find_map(|known| {
        let rest = file.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.join(rest))
    })?;
    Some(with_slashes(real.strip_prefix(root.canonicalize().ok()?).ok()?))
}

fn with_slashes(path: &Path) -> NotePath {
    NotePath(path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
}

pub(super) fn is_note(path: &Path) -> bool {
    path.extension().is_some_and(|e| e.eq_ignore_ascii_case("md") || e.eq_ignore_ascii_case("markdown"))
}

/// Every markdown file under `root`, in order. Symbolic links are never followed: a target inside the
/// vault is read under its own name, and no loop or way out remains.
pub fn walk(root: &Path) -> (Vec<(NotePath, Stamp)>, Vec<Problem>) {
    let (mut found, mut problems) = (Vec::new(), Vec::new());
    let name = |path: &Path| with_slashes(path.strip_prefix(root).unwrap_or(path));
    let entries = WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && name != "node_modules"
    });
    for entry in entries {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                problems.push(Problem::new(name(error.path().unwrap_or(root)), None, format!("skipped: {cause}")));
                continue;
            }
        };
        let path = entry.path();
        let is_note = is_note(path);
        if entry.path_is_symlink() {
            if (is_note || path.is_dir()) && (!path.exists() || relative_path(root, path).is_none()) {
                problems.push(Problem::new(
                    name(path),
                    None,
                    "skipped: this link does not lead to a file in the vault; copy its target in",
                ));
            }
        } else if is_note && entry.file_type().is_file() {
            found.push(entry);
        }
    }
    let stamped =
        found.into_par_iter().with_min_len(100).filter_map(|entry| Some((name(entry.path()), Stamp::of(entry)?)));
    let mut notes: Vec<(NotePath, Stamp)> = stamped.collect();
    notes.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.file.cmp(&b.1.file)));
    // Names that are not valid Unicode may read the same.
    notes.dedup_by(|a, b| a.0 == b.0);
    problems.sort();
    (notes, problems)
}

/// The stamp of every file under a folder, which need not exist.
pub fn stamps(folder: &Path) -> Vec<Stamp> {
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().flatten().filter(|entry| entry.file_type().is_file());
    entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')).filter_map(Stamp::of).collect()
}
