//! The patterns by which `canon.yaml` picks notes.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use unicode_normalization::UnicodeNormalization;

use super::NotePath;

#[derive(Debug, Clone, Default)]
pub struct Globs(GlobSet);

/// Macs store accents apart from their letters, and globs ignore only the case of ASCII.
pub(super) fn comparable(path: &str) -> String {
    if path.is_ascii() { path.to_ascii_lowercase() } else { path.nfc().flat_map(char::to_lowercase).collect() }
}

impl Globs {
    /// A pattern also matches everything in a folder that it names.
    pub(super) fn new(patterns: impl Iterator<Item = String>) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns.map(|pattern| comparable(&pattern)) {
            for pattern in [format!("{pattern}/**"), pattern] {
                set.add(GlobBuilder::new(&pattern).build()?);
            }
        }
        set.build().map(Self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_match(&self, path: &NotePath) -> bool {
        !self.is_empty() && self.0.is_match(comparable(path.as_str()))
    }
}
