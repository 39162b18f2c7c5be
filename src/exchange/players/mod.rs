//! The vault as its players may see it: `files → notes less what their marks cover → links made safe → a folder`.
//!
//! A file is copied only for a reason. Whatever cannot be shown to be safe is left out.

mod cut;
mod destination;
mod links;
mod names;
mod source;
mod spans;
mod spoken;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use walkdir::WalkDir;

pub use destination::Destination;

use crate::campaign::Campaign;
use crate::vault::{Decoded, NotePath, is_passed_over, stale_copies};
use links::Links;
use source::Sorter;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// For people, who may have what was played but nothing that looks private.
    Players,
    /// For a narrator, which may have what any prompt may, and imported entries that are disabled.
    Lorebook,
}

/// Why a file is not in the copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    #[strum(to_string = "secret")]
    Secret,
    #[strum(to_string = "named or flagged as private")]
    Private,
    #[strum(to_string = "in a scenario that has not begun")]
    NotBegun,
    #[strum(to_string = "with a secret that could not be cut out")]
    Unverified,
    #[strum(to_string = "unreadable, or a symbolic link")]
    Unreadable,
    #[strum(to_string = "stale copies left by a sync or a merge")]
    StaleCopy,
    #[strum(to_string = "excluded by canon.yaml")]
    Excluded,
    #[strum(to_string = "session prep")]
    Prep,
    #[strum(to_string = "marked `canon: false`")]
    NotCanon,
    #[strum(to_string = "templates, compendiums, prompts and the like")]
    Reference,
    #[strum(to_string = "pictures and sounds that no copied text uses")]
    Unused,
    #[strum(to_string = "settings, suites, canvases, PDFs and other files that are not notes")]
    OtherFile,
    #[strum(to_string = "dot files and folders")]
    Hidden,
}

impl Reason {
    /// Whether the file's very name may tell the players something.
    fn hides_name(self) -> bool {
        !matches!(self, Self::Reference | Self::Unverified | Self::Unused)
    }
}

pub struct LeftOut {
    pub path: NotePath,
    pub reason: Reason,
    /// The name and aliases of what it describes.
    names: Vec<String>,
}

pub struct Kept {
    pub path: NotePath,
    pub text: String,
    original: Decoded,
    /// The padded words of each passage that was cut.
    withheld: BTreeSet<String>,
    /// The padded words of every passage, where any was cut. Markup may hide them in the source.
    passages: String,
}

impl Kept {
    pub fn is_whole(&self) -> bool {
        self.text == self.original.text
    }
}

pub struct Handout {
    root: PathBuf,
    pub notes: Vec<Kept>,
    pub attachments: BTreeSet<NotePath>,
    pub left_out: Vec<LeftOut>,
}

enum Sorted {
    Note(Kept),
    /// It is copied if a copied note uses it.
    Media(NotePath),
    Out(LeftOut),
}

impl Sorted {
    fn out(path: NotePath, reason: Reason) -> Self {
        Self::Out(LeftOut { path, reason, names: Vec::new() })
    }
}

impl Handout {
    /// `campaign` is the game master's.
    pub fn plan(root: &Path, campaign: &Campaign, purpose: Purpose) -> Self {
        let ahead: HashSet<&NotePath> =
            campaign.ids().filter(|id| campaign.is_ahead(*id)).map(|id| &campaign[id].path).collect();
        let sorter = Sorter { root, campaign, ahead, purpose };
        let (mut files, mut left_out) = files(root);
        let stale = stale_copies(root, &files);
        files.retain(|path| !stale.contains_key(path));
        left_out.extend(stale.into_keys().map(|path| LeftOut { path, reason: Reason::StaleCopy, names: Vec::new() }));
        let (mut notes, mut media) = (Vec::new(), Vec::new());
        for sorted in files.into_par_iter().map(|path| sorter.sort(path)).collect::<Vec<_>>() {
            match sorted {
                Sorted::Note(note) => notes.push(note),
                Sorted::Media(path) => media.push(path),
                Sorted::Out(file) => left_out.push(file),
            }
        }
        let links = Links::new(&notes, &media, &left_out, &campaign.settings);
        // Rewriting a link may itself make a secret of a heading, so the check comes last.
        let finish = |note: &Kept| {
            let (text, used) = links.made_safe(note);
            (sorter.holds_no_secret(note, &text)).then_some((text, used))
        };
        let finished: Vec<_> = notes.par_iter().map(finish).collect();
        let mut handout = Self { root: root.to_owned(), notes: Vec::new(), attachments: BTreeSet::new(), left_out };
        for (note, finished) in notes.into_iter().zip(finished) {
            match finished {
                Some((text, used)) => {
                    handout.attachments.extend(used);
                    handout.notes.push(Kept { text, ..note });
                }
                None => handout.leave_out(note.path, Reason::Unverified),
            }
        }
        media.retain(|path| !handout.attachments.contains(path));
        media.into_iter().for_each(|path| handout.leave_out(path, Reason::Unused));
        handout.left_out.sort_by(|a, b| (a.reason, &a.path).cmp(&(b.reason, &b.path)));
        handout
    }

    fn leave_out(&mut self, path: NotePath, reason: Reason) {
        self.left_out.push(LeftOut { path, reason, names: Vec::new() });
    }
}

/// Every plain file, and what was passed over. A dot folder counts as one.
fn files(root: &Path) -> (Vec<NotePath>, Vec<LeftOut>) {
    let (mut files, mut passed) = (Vec::new(), Vec::new());
    let name = |path: &Path| NotePath::below(root, path);
    let mut pass = |path: &Path, reason| passed.push(LeftOut { path: name(path), reason, names: Vec::new() });
    let mut entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) if is_passed_over(entry.file_name()) => {
                pass(entry.path(), Reason::Hidden);
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            }
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if entry.file_type().is_file() && entry.path().to_str().is_some() => {
                files.push(name(entry.path()))
            }
            Ok(entry) => pass(entry.path(), Reason::Unreadable),
            Err(error) => pass(error.path().unwrap_or(root), Reason::Unreadable),
        }
    }
    (files, passed)
}
