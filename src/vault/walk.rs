//! Finds the vault and the notes in it.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rayon::iter::Either;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::cache::Digest;
use super::{NotePath, Problem, is_note, is_passed_over, relative_path};

/// Enough about a file to tell that it has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Version {
    pub length: u64,
    /// Since the epoch.
    modified: Option<Duration>,
    /// A time that no tool can put back. Only Unix gives one.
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
        let changed = None;
        Self { length: metadata.len(), modified: since_epoch(metadata.modified()), changed }
    }

    /// As on Windows.
    #[cfg(test)]
    pub fn without_change_time(self) -> Self {
        Self { changed: None, ..self }
    }

    /// Whether any later edit must alter the version. Two saves in one tick of the disk's clock get
    /// the same time, so a recent one proves nothing; nor does one that a tool can put back.
    pub fn is_settled(self) -> bool {
        let Some(time) = self.changed.and(self.modified.max(self.changed)) else { return false };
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
    fn of(file: PathBuf) -> io::Result<Self> {
        // Not from the folder's listing, which on Windows lags while a writer has the file open.
        Ok(Self { version: Version::of(&file.symlink_metadata()?), file })
    }
}

/// The nearest folder at or above `start` that looks like a vault, else `start`.
pub fn find_root(start: &Path) -> PathBuf {
    let is_vault = |folder: &&Path| {
        [super::SETTINGS_FILE, "campaign.md", ".obsidian"].iter().any(|mark| folder.join(mark).exists())
    };
    start.ancestors().find(is_vault).unwrap_or(start).to_owned()
}

/// Every markdown file under `root`, in order. Symbolic links are never followed: a target inside the
/// vault is read under its own name, and no loop or way out remains.
pub fn walk(root: &Path) -> (Vec<(NotePath, Stamp)>, Vec<Problem>) {
    walk_for(root, |path| is_note(path))
}

pub fn walk_with_canvases(root: &Path) -> (Vec<(NotePath, Stamp)>, Vec<Problem>) {
    walk_for(root, |path| is_note(path) || super::is_canvas(path))
}

fn walk_for(root: &Path, is_wanted: fn(&Path) -> bool) -> (Vec<(NotePath, Stamp)>, Vec<Problem>) {
    let (mut found, mut problems) = (Vec::new(), Vec::new());
    let name = |path: &Path| NotePath::below(root, path);
    let entries = WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !is_passed_over(entry.file_name()));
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
        let is_note = is_wanted(path);
        if entry.path_is_symlink() {
            if (is_note || path.is_dir()) && (!path.exists() || relative_path(root, path).is_none()) {
                problems.push(Problem::new(
                    name(path),
                    None,
                    "skipped: this link does not lead to a file in the vault; copy its target in",
                ));
            }
        } else if is_note && entry.file_type().is_file() {
            found.push(entry.into_path());
        }
    }
    let stamp = |file: PathBuf| {
        let path = name(&file);
        match Stamp::of(file) {
            Ok(stamp) => Some(Either::Left((path, stamp))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => Some(Either::Right(Problem::new(path, None, format!("skipped: {error}")))),
        }
    };
    let (mut notes, unstamped): (Vec<(NotePath, Stamp)>, Vec<Problem>) =
        found.into_par_iter().with_min_len(100).filter_map(stamp).collect();
    problems.extend(unstamped);
    notes.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.file.cmp(&b.1.file)));
    // Names that are not valid Unicode may read the same.
    notes.dedup_by(|a, b| a.0 == b.0);
    problems.sort();
    (notes, problems)
}

/// Of the name and contents of every file under a small folder, which need not exist.
pub fn fingerprint(folder: &Path) -> Digest {
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let files = entries.filter(|entry| !is_passed_over(entry.file_name()));
    let digest = |path: &Path| Digest::of((path, super::read(path).map(|file| file.text).ok()));
    Digest::of(files.map(|entry| digest(entry.path())).collect::<Vec<_>>())
}
