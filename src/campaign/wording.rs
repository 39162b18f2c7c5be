//! The open words of a note, kept to answer "do the notes say this anywhere?".

use std::collections::BTreeSet;

use crate::text::vocabulary::ENGLISH_MARKERS;
use crate::text::{fold, is_ordinary, words};

#[derive(Debug, Clone, Default)]
pub(super) struct Wording {
    /// Folded words, each with a space on both sides, and `|` between texts.
    pub text: String,
    /// The folded words that are written as names.
    pub names: BTreeSet<String>,
}

/// A word as it is stored: folded, and without a possessive ending.
fn stored(word: &str) -> String {
    let mut word = fold(word);
    word.truncate(word.strip_suffix("'s").map_or(word.len(), str::len));
    word
}

impl Wording {
    pub(super) fn add(&mut self, text: &str) {
        self.add_words(text, false, true);
    }

    /// Adds text whose first word is a name even if it is an ordinary word.
    pub(super) fn add_name(&mut self, text: &str) {
        self.add_words(text, true, true);
    }

    /// Adds only the names, for notes that are no evidence of anything else.
    pub(super) fn add_names(&mut self, text: &str) {
        self.add_words(text, true, false);
    }

    fn add_words(&mut self, text: &str, opens_with_name: bool, keeps_all: bool) {
        let (mut previous_end, mut in_name) = (0, false);
        for span in words(text) {
            let gap = &text[previous_end..span.start];
            let opens = if previous_end == 0 { !opens_with_name } else { gap.contains(['.', '!', '?']) };
            previous_end = span.end;
            let is_capital = text[span.clone()].contains(char::is_uppercase);
            let follows_name = std::mem::replace(&mut in_name, is_capital);
            if !keeps_all && !is_capital && !follows_name {
                continue;
            }
            let word = stored(&text[span]);
            self.text.extend([" ", &word]);
            if is_capital && !self.names.contains(&word) && (!opens || follows_name || !is_ordinary(&word)) {
                self.names.insert(word);
            }
        }
        self.text.push_str(" |");
    }
}

/// Whether a sample of stored text reads as English. Too little to tell counts as English.
pub(super) fn is_english<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let is_word = |word: &&str| word.starts_with(char::is_alphabetic);
    let sample: Vec<&str> = texts.flat_map(|text| text.split(' ').filter(is_word).take(60)).take(3000).collect();
    let share = |test: fn(&str) -> bool| sample.iter().filter(|word| test(word)).count() * 100 / sample.len();
    sample.len() < 15 || share(|word| ENGLISH_MARKERS.has(word)) >= 5 || share(is_ordinary) >= 55
}
