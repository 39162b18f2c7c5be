//! What each English word can be, and what it means, from WordNet; see `data/lexicon.LICENSE`.
//!
//! `scripts/lexicon.py` writes the file. A line has a word; four digits for how often it is a noun,
//! verb, adjective and adverb, and a letter for its sort; three letters for each usual sense; the
//! same for senses that take those in; and for an irregular form, `n` or `v` and its base.

use crate::text::{Recall, bases, line_of};

const LEXICON: &str = include_str!("data/lexicon.txt");

/// What a noun stands for, in its usual sense.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sort {
    Person,
    /// A thing or a person, as a printer is.
    Doer,
    Animal,
    Body,
    Thing,
    Place,
    Group,
    Time,
    Abstract,
    #[default]
    Unknown,
}

/// Each weight runs from 0 for never to 9 for always.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry {
    pub word: &'static str,
    pub noun: u8,
    pub verb: u8,
    pub adjective: u8,
    pub adverb: u8,
    pub sort: Sort,
    pub senses: &'static str,
    pub wider: &'static str,
    pub plural_of: Option<&'static str>,
    pub past_of: Option<&'static str>,
}

impl Entry {
    pub fn of(word: &str) -> Option<Self> {
        thread_local!(static KNOWN: Recall<Option<Entry>> = Recall::default());
        KNOWN.with(|known| known.get_or(word, || Self::find(word)))
    }

    fn find(word: &str) -> Option<Self> {
        let mut fields = line_of(LEXICON, word)?.split(' ');
        let mut next = || fields.next().unwrap_or_default();
        let (word, uses, senses, wider, base) = (next(), next(), next(), next(), next());
        let &[noun, verb, adjective, adverb, sort] = uses.as_bytes() else { return None };
        let [noun, verb, adjective, adverb] = [noun, verb, adjective, adverb].map(|digit| digit.saturating_sub(b'0'));
        let sort = match sort {
            b'p' => Sort::Person,
            b'q' => Sort::Doer,
            b'a' => Sort::Animal,
            b'b' => Sort::Body,
            b't' => Sort::Thing,
            b'l' => Sort::Place,
            b'g' => Sort::Group,
            b'w' => Sort::Time,
            _ if noun > 0 => Sort::Abstract,
            _ => Sort::Unknown,
        };
        let (plural_of, past_of) = (base.strip_prefix('n'), base.strip_prefix('v'));
        Some(Self { word, noun, verb, adjective, adverb, sort, senses, wider, plural_of, past_of })
    }

    /// Those of the words that this one may be an inflection of.
    pub fn of_bases(word: &str) -> impl Iterator<Item = Self> + '_ {
        bases(word).filter_map(|base| Self::of(&base))
    }
}

/// A class of words that mean alike.
pub type Sense = &'static str;

/// The senses of a word, and those that take them in: "embezzle" is a way to steal.
#[derive(Debug, Clone, Default)]
pub struct Meaning {
    pub senses: Vec<Sense>,
    pub wider: Vec<Sense>,
}

impl Meaning {
    pub fn of(lemma: &str) -> Self {
        let codes = |all: &'static str| (0..all.len()).step_by(3).filter_map(|at| all.get(at..at + 3)).collect();
        Entry::of(lemma).map_or_else(Self::default, |it| Self { senses: codes(it.senses), wider: codes(it.wider) })
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.senses.iter().any(|sense| other.senses.contains(sense) || other.wider.contains(sense))
            || other.senses.iter().any(|sense| self.wider.contains(sense))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_found_and_read() {
        assert!(LEXICON.lines().filter_map(|line| line.split(' ').next()).all(|word| Entry::of(word).is_some()));
        assert_eq!(Entry::of("pawnbroker").map(|entry| entry.sort), Some(Sort::Person));
    }

    #[test]
    fn words_mean_alike() {
        let are_alike = |one, other| Meaning::of(one).is_like(&Meaning::of(other));
        assert!(are_alike("embezzle", "steal") && are_alike("hide", "lurk") && !are_alike("steal", "sing"));
    }
}
