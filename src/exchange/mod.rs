//! What comes into a vault from other people's files, and what goes out to other people.

pub mod adventure;
pub mod lorebook;
pub mod players;
