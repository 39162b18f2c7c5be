//! The hash for all that lives no longer than one build. What is stored uses FNV, which never changes.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

/// Its order is the same on every run.
pub type FastMap<K, V> = HashMap<K, V, foldhash::fast::FixedState>;
pub type FastSet<T> = HashSet<T, foldhash::fast::FixedState>;

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
