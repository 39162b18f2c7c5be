//! The vault as files: finding, decoding, parsing, watching and editing them.

mod block;
pub mod cache;
mod copies;
pub mod edit;
mod file;
mod footnote;
mod frontmatter;
mod globs;
mod inline;
pub mod journal;
mod layout;
pub mod link;
mod markdown;
mod obsidian;
mod page;
mod path;
mod settings;
mod stash;
pub mod visibility;
mod walk;
mod watch;
pub mod yaml;

use std::fmt;

pub use block::{Block, Form};
pub use copies::{Copies, Stale, has_merge_marks, stale_copies};
pub use edit::{escaped, unescaped};
pub use file::{
    Decoded, LARGEST_FILE, Reserved, line_ending, read, read_stream, read_within, rewrite, with_line_feeds,
    write_atomically, write_new,
};
pub use frontmatter::{Entry, Frontmatter};
pub use inline::{link_name, plain_text};
use markdown::OPTIONS as MARKDOWN;
pub use obsidian::{canvas_texts, is_canvas};
pub use page::{Keyed, Page};
pub use path::{NotePath, from_here, is_note, is_passed_over, relative_path, without_note_extension};
pub use settings::{FILE as SETTINGS_FILE, Invention, Settings};
pub use stash::Stash;
pub use visibility::without_comments;
pub use walk::{Stamp, Version, find_root, fingerprint, walk, walk_with_canvases};
pub use watch::Watcher;

/// Something wrong in a user's file, and where.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize, thiserror::Error)]
pub struct Problem {
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
}

impl Problem {
    pub fn new(path: impl fmt::Display, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { path: path.to_string(), line, message: message.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.path, self.message),
            None => write!(f, "{}: {}", self.path, self.message),
        }
    }
}
