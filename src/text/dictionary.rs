//! Whether a word is ordinary English.

use std::cmp::Ordering;

use super::vocabulary::GENRE_WORDS;

/// SCOWL size 60, sorted bytewise; see `data/english.LICENSE`.
const ENGLISH: &str = include_str!("data/english.txt");

/// Searched in place, because filling a set would cost more than a whole run.
pub(super) fn is_listed(word: &str) -> bool {
    let mut rest = ENGLISH.as_bytes();
    while !rest.is_empty() {
        let middle = rest.len() / 2;
        let newline = |byte: &u8| *byte == b'\n';
        let start = rest[..middle].iter().rposition(newline).map_or(0, |at| at + 1);
        let end = rest[middle..].iter().position(newline).map_or(rest.len(), |at| middle + at);
        match rest[start..end].trim_ascii_end().cmp(word.as_bytes()) {
            Ordering::Equal => return true,
            Ordering::Less => rest = rest.get(end + 1..).unwrap_or_default(),
            Ordering::Greater => rest = &rest[..start],
        }
    }
    false
}

/// Whether a folded word is in the dictionary or is common at a game table.
pub fn is_ordinary(word: &str) -> bool {
    is_listed(word) || GENRE_WORDS.has_form(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_listed_word_and_no_name() {
        assert!(ENGLISH.lines().all(is_listed));
        assert!(is_ordinary("halflings"));
        assert!(!is_ordinary("marcus") && !is_ordinary("") && !is_ordinary("zzzz"));
    }
}
