//! Keeps keys out of whatever is shown or stored.

use strum::IntoEnumIterator;

use super::endpoint::Provider;

const HIDDEN: &str = "[key]";
/// Local servers are given keys such as "ollama", which a story may use as words.
const SHORTEST_REAL_KEY: usize = 16;
/// A server may echo a key in part.
const TELLING_RUN: usize = 12;

/// Has no `Debug`, so that it cannot be printed by mistake.
pub(super) struct Keys(Vec<String>);

impl Keys {
    /// Every provider's key, since a program inherits them all, and any `others`.
    pub fn new(others: impl IntoIterator<Item = String>) -> Self {
        Self(Provider::iter().filter_map(Provider::key).chain(others).filter(|key| key.len() >= 4).collect())
    }

    /// An error's text without any key, whole or in part.
    pub fn hide(&self, text: &str) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, key| text.replace(key, HIDDEN));
        let is_telling = |word: &str| {
            let runs = self.0.iter().flat_map(|key| (0..key.len()).filter_map(|at| key.get(at..at + TELLING_RUN)));
            word.len() >= TELLING_RUN && { runs }.any(|run| word.contains(run))
        };
        text.split(' ').map(|word| if is_telling(word) { HIDDEN } else { word }).collect::<Vec<_>>().join(" ")
    }

    pub fn hide_in_reply(&self, text: &mut String) {
        for key in self.0.iter().filter(|key| key.len() >= SHORTEST_REAL_KEY) {
            *text = text.replace(key, HIDDEN);
        }
    }
}
