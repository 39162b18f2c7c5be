//! The vault as files: finding, decoding, parsing, watching and editing them.

mod aside;
pub mod cache;
pub mod edit;
mod file;
pub mod footnote;
mod frontmatter;
mod hidden;
mod inline;
pub mod journal;
mod markdown;
mod settings;
mod walk;
mod watch;
pub mod yaml;

use std::fmt;

pub use aside::{asides, is_marked, is_only_a_mark};
pub use file::{Decoded, LARGEST_FILE, read, read_stream, read_within, write_atomically, write_new};
pub use frontmatter::{Entry, Frontmatter};
pub use hidden::{Stretch, comments, set_aside, without_comments};
pub use inline::{escaped, inert, plain_text, unescaped};
pub use markdown::{Block, Body, Form, Margin, OPTIONS as MARKDOWN};
pub use settings::{FILE as SETTINGS_FILE, Settings};
pub use walk::{NotePath, Stamp, Version, find_root, relative_path, stamps, walk};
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
