//! Reads and replaces the notes that a change touches, never leaving the vault.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::vault::{Decoded, NotePath, Problem, file};

/// Writers take turns, so one name serves, and what a kill leaves behind can be found.
const DRAFT: &str = ".canon-draft";

/// `path` under `root`, provided that no step of it is a link or leads upward.
pub(super) fn locate(root: &Path, path: &str) -> Result<PathBuf, Problem> {
    let mut found = root.to_owned();
    for step in Path::new(path).components() {
        found.push(step);
        if !matches!(step, Component::Normal(_)) || found.is_symlink() {
            let message = "this path goes through a link or out of the vault; put the real file or folder there";
            return Err(Problem::new(path, None, message));
        }
    }
    Ok(found)
}

/// A journal comes with the vault and is data like the rest, so it may name only notes and the vault's settings.
fn locate_note(root: &Path, path: &NotePath) -> Result<PathBuf, Problem> {
    let name = Path::new(path.as_str());
    let is_ours = crate::vault::is_note(name) || name == crate::vault::SETTINGS_FILE;
    if !is_ours || name.iter().any(|step| step.to_string_lossy().starts_with('.')) {
        return Err(Problem::new(path, None, "this is not a note in the vault, so it is left alone"));
    }
    locate(root, path.as_str())
}

fn read(file: &Path, path: &NotePath) -> Result<Option<Decoded>, Problem> {
    match file::read(file) {
        Ok(note) if note.is_damaged => Err(Problem::new(path, None, format!("not changed: it {}", Decoded::DAMAGE))),
        Ok(note) => Ok(Some(note)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Problem::new(path, None, format!("cannot be read: {error}"))),
    }
}

/// The text of a note that can be written back byte for byte, or `None` if there is no such file.
pub fn read_note(root: &Path, path: &NotePath) -> Result<Option<String>, Problem> {
    Ok(read(&locate_note(root, path)?, path)?.map(|note| note.text))
}

/// Puts `new` in place of `old`, unless the note holds something else by now.
pub(super) fn replace(root: &Path, path: &NotePath, old: &Option<String>, new: &Option<String>) -> Result<(), Problem> {
    let file = locate_note(root, path)?;
    let failed = |error: io::Error| Problem::new(path, None, format!("cannot be written: {}", file::with_mend(error)));
    let unchanged = || match read(&file, path)? {
        now if now.as_ref().map(|note| &note.text) == old.as_ref() => Ok(now),
        _ => Err(Problem::new(path, None, "it was edited just now, so nothing was changed; try again")),
    };
    let current = unchanged()?;
    if fs::metadata(&file).is_ok_and(|file| file.permissions().readonly()) {
        return Err(Problem::new(path, None, "it is read-only, so nothing was changed; make it writable"));
    }
    let Some(new) = new else { return fs::remove_file(&file).map_err(failed) };
    let bytes = current.as_ref().map_or_else(|| new.clone().into_bytes(), |note| note.encode(new));
    let draft = draft(&file, &bytes, false).map_err(failed)?;
    // Editors take no lock, and saving the draft is the slow part.
    unchanged()?;
    let saved = if current.is_some() {
        file::replace(draft, &file)
    } else {
        draft.persist_noclobber(&file).map(drop).map_err(Into::into)
    };
    saved.map_err(failed)?;
    sync_folder(&file);
    Ok(())
}

pub(super) fn draft(file: &Path, bytes: &[u8], is_private: bool) -> io::Result<NamedTempFile> {
    let _ = fs::remove_file(file.with_file_name(DRAFT));
    file::draft(file, bytes, tempfile::Builder::new().prefix(DRAFT).rand_bytes(0), is_private)
}

/// Makes a rename outlast a power cut, on the systems that let a folder be opened.
pub(super) fn sync_folder(file: &Path) {
    if let Some(Ok(folder)) = file.parent().map(File::open) {
        let _ = folder.sync_all();
    }
}

pub(super) fn remove_draft(root: &Path, path: &NotePath) {
    if let Ok(file) = locate_note(root, path) {
        let _ = fs::remove_file(file.with_file_name(DRAFT));
    }
}

/// The folders above a note that do not exist yet, innermost first.
pub(super) fn missing_folders(root: &Path, path: &NotePath) -> Vec<String> {
    let above = path.as_str().rmatch_indices('/').filter_map(|(slash, _)| path.as_str().get(..slash));
    above.filter(|folder| !root.join(folder).exists()).map(str::to_owned).collect()
}

pub(super) fn remove_empty(root: &Path, folders: &[String]) {
    for folder in folders.iter().filter(|folder| !folder.is_empty()).filter_map(|folder| locate(root, folder).ok()) {
        // It fails, as it should, when the folder holds anything.
        let _ = fs::remove_dir(folder);
    }
}
