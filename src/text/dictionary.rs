//! Whether a word is ordinary English.

use std::cmp::Ordering;

use super::Recall;
use super::vocabulary::GENRE_WORDS;

/// SCOWL size 60, sorted bytewise; see `data/english.LICENSE`.
const ENGLISH: &str = include_str!("data/english.txt");
/// From WordNet, by `scripts/earth.py`.
const EARTH: &str = include_str!("data/earth.txt");

/// The line of a sorted file that starts with a word. It is searched in place, because filling a
/// map would cost more than a whole run.
pub fn line_of(mut file: &'static str, word: &str) -> Option<&'static str> {
    while !file.is_empty() {
        let (before, after) = file.as_bytes().split_at(file.len() / 2);
        let start = before.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        let end = after.iter().position(|byte| *byte == b'\n').map_or(file.len(), |at| before.len() + at);
        let line = file.get(start..end)?.trim_ascii_end();
        let first = line.bytes().position(|byte| byte == b' ').unwrap_or(line.len());
        match line.as_bytes()[..first].cmp(word.as_bytes()) {
            Ordering::Equal => return Some(line),
            Ordering::Less => file = file.get(end + 1..).unwrap_or_default(),
            Ordering::Greater => file = file.get(..start)?,
        }
    }
    None
}

/// Whether the real world has a place, people, language, faith or book of this folded name.
pub fn is_earthly(name: &str) -> bool {
    let name = name.replace(' ', "_");
    [Some(name.as_str()), name.strip_suffix('s')].into_iter().flatten().any(|it| line_of(EARTH, it).is_some())
}

fn is_listed(word: &str) -> bool {
    line_of(ENGLISH, word).is_some()
}

/// Whether a folded word is in the dictionary or is common at a game table.
pub fn is_ordinary(word: &str) -> bool {
    thread_local!(static KNOWN: Recall<bool> = Recall::default());
    KNOWN.with(|known| known.get_or(word, || is_listed(word) || GENRE_WORDS.has_form(word)))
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
