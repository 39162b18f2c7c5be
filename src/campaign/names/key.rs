//! A name, or part of one, as a number.

use serde::{Deserialize, Serialize};

use crate::vault::cache::Digest;

/// What some words are to an entity.
#[derive(Debug, Clone, Copy)]
pub(super) enum Role {
    Whole,
    Part,
    /// The first words of a longer name or part.
    Opening,
    /// A capitalised word of a name.
    Spelling,
    /// The name of its note's file.
    File,
}

/// Some words in a role. It is a number, so that a table of them is quick to load and to sort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(Digest);

impl Key {
    pub(super) fn new(words: Digest, role: Role) -> Self {
        Self(Digest(words.0 << 3 | role as u64))
    }

    /// Keeps the order of keys.
    pub(super) fn bucket(self, buckets: usize) -> usize {
        (((self.0.0 >> 32) * buckets as u64) >> 32) as usize
    }

    pub(super) fn is(self, role: Role) -> bool {
        self.0.0 & 7 == role as u64
    }
}
