//! Tells a new note that was renamed or moved from one that was deleted.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::Write;
use crate::vault::{self, Frontmatter, Stamp};

/// One of the `gone` notes that lives on under a path that the change did not write.
pub(super) fn find<'w>(root: &Path, gone: &[&'w Write], all: &[Write], since: Option<SystemTime>) -> Option<&'w Write> {
    if gone.is_empty() {
        return None;
    }
    // Moving a file keeps its time, so one that is older than the change is some other note.
    let is_recent = |stamp: &Stamp| fs::metadata(&stamp.file).and_then(|file| file.modified()).ok() >= since;
    let (files, _) = vault::walk(root);
    let others = files.iter().filter(|(path, stamp)| is_recent(stamp) && all.iter().all(|write| write.path != *path));
    others.filter_map(|(path, stamp)| Some((path, vault::read(&stamp.file).ok()?.text))).find_map(|(path, text)| {
        let opening = first_line(&text);
        let lives_on = |write: &&Write| {
            let made = write.after.as_deref().unwrap_or_default();
            write.path.stem() == path.stem() || made == text || (opening.is_some() && first_line(made) == opening)
        };
        gone.iter().copied().find(lives_on)
    })
}

/// Of the body, which is the title if there is one.
fn first_line(text: &str) -> Option<&str> {
    text.get(Frontmatter::read(text).end..)?.lines().map(str::trim).find(|line| !line.is_empty())
}
