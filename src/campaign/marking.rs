//! The reader's own verdicts on what is secret, for code that works on a note's bytes.

use super::{outline, secrets};
use crate::vault::{Block, Entry, NotePath, Settings};

/// Each block of the note called `name`, and whether it stands under a mark of secrecy.
pub fn secret_blocks(blocks: Vec<Block>, name: &str, settings: &Settings) -> impl Iterator<Item = (Block, bool)> {
    outline::place(blocks, name, settings).into_iter().map(|placed| (placed.block, placed.is_secret))
}

/// Whether a file that is not read as canon is for the game master alone, by its path or its keys.
pub fn is_secret_file(path: &NotePath, entries: &[Entry], settings: &Settings) -> bool {
    settings.is_secret(path) || secrets::hides_note(path, entries, false)
}

/// The folded names in a closing `(known to: ...)`.
pub fn known_to(text: &str) -> Option<Vec<String>> {
    secrets::split_known_to(text).map(|(_, names)| names)
}
