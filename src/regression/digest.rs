//! Short fingerprints, which tell that a text has changed without telling the text.

use std::hash::Hasher;

/// The same on every platform and in every release. Line endings do not count, since Git changes them.
pub(super) fn digest(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut hasher = fnv::FnvHasher::default();
    for part in parts {
        part.as_ref().split('\r').for_each(|piece| hasher.write(piece.as_bytes()));
        hasher.write(&[0]);
    }
    format!("{:016x}", hasher.finish())
}
