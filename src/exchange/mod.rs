//! What comes into a vault from other people's files, and what goes out to other people.

pub mod adventure;
pub mod card;
pub mod lorebook;
pub mod players;

use crate::vault::Stash;

/// Where a note that came from a lorebook keeps the entry as it was.
const IMPORTED: Stash = Stash("<!-- canon-import ");
