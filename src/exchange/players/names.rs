//! The names of withheld files that the copy's own prose does not use.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use crate::text::bare_name;

/// A name as it is compared.
pub(super) fn key(name: &str) -> String {
    bare_name(name).replace('\'', "")
}

/// Those of `names` that stand in none of `texts`.
pub(super) fn unspoken(names: HashSet<String>, texts: impl ParallelIterator<Item = String>) -> HashSet<String> {
    let mut by_first_word: HashMap<&str, Vec<Vec<&str>>> = HashMap::new();
    for words in names.iter().map(|name| name.split(' ').collect::<Vec<_>>()) {
        by_first_word.entry(words.first().copied().unwrap_or_default()).or_default().push(words);
    }
    let spoken_in = |text: String| {
        let phrase = key(&text);
        let words: Vec<&str> = phrase.split(' ').collect();
        let mut spoken = HashSet::new();
        for (at, word) in words.iter().enumerate() {
            let here = words.get(at..).unwrap_or_default();
            let found = by_first_word.get(word).into_iter().flatten().filter(|name| here.starts_with(name));
            spoken.extend(found.map(|name| name.join(" ")));
        }
        spoken
    };
    let spoken: HashSet<String> = texts.flat_map_iter(spoken_in).collect();
    &names - &spoken
}
