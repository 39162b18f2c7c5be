//! The file that a link's target names, as Obsidian finds it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::{NotePath, without_note_extension};
use crate::text::fold;

/// The target of a markdown link, which is escaped as a URL is.
pub fn decoded(url: &str) -> Cow<'_, str> {
    percent_decode_str(url).decode_utf8_lossy()
}

/// A path as links compare it: folded, and for a note without its extension.
pub fn key(path: &str) -> String {
    fold(without_note_extension(path))
}

/// A link's target without its heading. Every path that it is asked about is a [`key`].
pub struct Wanted {
    written: String,
    /// Where it leads from the folder of the note that holds it.
    relative: String,
}

impl Wanted {
    pub fn new(target: &str, from: Option<&NotePath>) -> Self {
        let (written, folder) = (key(target), fold(from.map_or("", NotePath::folder)));
        let mut steps: Vec<&str> = folder.split('/').filter(|step| !step.is_empty()).collect();
        for step in written.split('/').filter(|step| *step != ".") {
            if step == ".." { steps.truncate(steps.len().saturating_sub(1)) } else { steps.push(step) }
        }
        Self { relative: steps.join("/"), written }
    }

    pub fn name(&self) -> &str {
        self.written.rsplit('/').next().unwrap_or_default()
    }

    fn tail(&self) -> &str {
        self.written.trim_start_matches(['.', '/'])
    }

    pub fn has_folder(&self) -> bool {
        self.tail().contains('/')
    }

    /// Whether `path` ends in the same steps.
    pub fn fits(&self, path: &str) -> bool {
        path.strip_suffix(self.tail()).is_some_and(|above| above.is_empty() || above.ends_with('/'))
    }

    /// The least wins: an exact path, then one from the linking note's folder, then the shortest.
    pub fn rank(&self, path: &str) -> impl Ord + use<> {
        (self.written.starts_with('.') || path != self.tail(), path != self.relative, path.len())
    }
}

/// Whether a link leads to a picture, a sound or some other file that is no note.
pub fn is_attachment(target: &str) -> bool {
    let is_extension =
        |ending: &str| (2..=10).contains(&ending.len()) && ending.chars().all(|c| c.is_ascii_alphanumeric());
    !super::is_note(target) && target.rsplit_once('.').is_some_and(|(_, ending)| is_extension(ending))
}

/// A link to a note, or the bare words where its name cannot stand in one.
pub fn wikilink(target: &str, words: &str) -> String {
    let is_linkable = |text: &str| {
        !text.contains(['[', ']', '|', '#', '^', '\n', '`']) && !text.contains("<%") && !text.contains("%%")
    };
    match (is_linkable(target), is_linkable(words)) {
        (false, _) => super::edit::literal(words),
        (true, true) if target != words => format!("[[{target}|{words}]]"),
        (true, _) => format!("[[{target}]]"),
    }
}
