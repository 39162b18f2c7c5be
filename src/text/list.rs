//! A word list kept in a section of a data file.
//!
//! A section starts with `[name]`. Entries are separated by spaces, and `_` joins the words of a
//! phrase. A line that starts with `group:` puts its entries in that group.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::FastMap;
use super::fold::{fold_phrase, push_folded, words};
use super::forms::bases;
use super::token::Token;

pub struct List {
    file: &'static str,
    section: &'static str,
    is_wanted: fn(&str) -> bool,
    rows: OnceLock<Vec<(&'static str, &'static str)>>,
    shapes: OnceLock<Shapes>,
    entries: OnceLock<Entries>,
}

/// By folded word or phrase. The keys are our own, so a fast hash is safe.
type Entries = FastMap<String, Entry>;

#[derive(Default)]
struct Entry {
    /// Empty for a word that only starts phrases.
    groups: Vec<&'static str>,
    /// The most words that a phrase starting with this word has.
    longest: usize,
}

/// The lengths of the words with each first and last letter. It turns most words away without folding or hashing them.
struct Shapes(Box<[u32; 1024]>);

impl Shapes {
    fn of<'w>(words: impl Iterator<Item = &'w String>) -> Self {
        let mut lengths = Box::new([0; 1024]);
        words.filter_map(|word| Self::place(word)).for_each(|(at, bit)| lengths[at] |= bit);
        Self(lengths)
    }

    /// The five low bits of a letter are the same in either case.
    fn place(word: &str) -> Option<(usize, u32)> {
        let (first, last) = word.as_bytes().first().zip(word.as_bytes().last())?;
        Some((usize::from(first & 31) << 5 | usize::from(last & 31), 1 << (word.len() % 32)))
    }

    fn may_have(&self, word: &str) -> bool {
        Self::place(word).is_some_and(|(at, bit)| self.0[at] & bit != 0) || !word.is_ascii()
    }
}

impl List {
    pub(super) const fn new(file: &'static str, section: &'static str) -> Self {
        Self::of_groups(file, section, |_| true)
    }

    const fn of_groups(file: &'static str, section: &'static str, is_wanted: fn(&str) -> bool) -> Self {
        Self { file, section, is_wanted, rows: OnceLock::new(), shapes: OnceLock::new(), entries: OnceLock::new() }
    }

    /// A list of some of its groups.
    pub const fn only(&self, is_wanted: fn(&str) -> bool) -> Self {
        Self::of_groups(self.file, self.section, is_wanted)
    }

    /// Each entry as written, with its group, in the file's order.
    pub fn rows(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.rows.get_or_init(|| self.read().collect()).iter().copied()
    }

    fn read(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let header = format!("[{}]", self.section);
        self.file
            .lines()
            .skip_while(move |line| *line != header)
            .skip(1)
            .take_while(|line| !line.starts_with('['))
            .filter(|line| !line.starts_with('#'))
            .flat_map(|line| {
                let (group, entries) = line.split_once(": ").unwrap_or(("", line));
                entries.split_whitespace().map(move |entry| (group, entry))
            })
            .filter(|(group, _)| (self.is_wanted)(group))
    }

    fn entries(&self) -> &Entries {
        self.entries.get_or_init(|| {
            let mut entries = Entries::default();
            for (group, entry) in self.rows() {
                let phrase = fold_phrase(entry);
                if let Some((first, rest)) = phrase.split_once(' ') {
                    let longest = &mut entries.entry(first.to_owned()).or_default().longest;
                    *longest = (*longest).max(rest.split(' ').count() + 1);
                }
                entries.entry(phrase).or_default().groups.push(group);
            }
            entries
        })
    }

    /// The groups of exactly this folded word or phrase.
    pub fn groups(&self, phrase: &str) -> &[&'static str] {
        self.entries().get(phrase).map_or(&[], |entry| &entry.groups)
    }

    pub fn group(&self, phrase: &str) -> Option<&'static str> {
        self.groups(phrase).first().copied()
    }

    pub fn has(&self, phrase: &str) -> bool {
        !self.groups(phrase).is_empty()
    }

    /// The groups of a word in any inflection: `ran` and `running` find `run`.
    pub fn groups_of_form(&self, word: &str) -> &[&'static str] {
        match self.groups(word) {
            [] => bases(word).map(|base| self.groups(&base)).find(|g| !g.is_empty()).unwrap_or(&[]),
            groups => groups,
        }
    }

    pub fn has_form(&self, word: &str) -> bool {
        !self.groups_of_form(word).is_empty()
    }

    /// The groups of every entry that stands as whole words in a folded phrase.
    pub fn within(&self, phrase: &str) -> Vec<&'static str> {
        let words: Vec<&str> = phrase.split(' ').collect();
        self.divide(&words).flat_map(|(_, groups)| groups).copied().collect()
    }

    /// Folded words as the longest entries that they make, each with its groups. Any other word has none.
    pub fn divide<'w>(&self, mut words: &'w [&'w str]) -> impl Iterator<Item = (&'w [&'w str], &[&'static str])> {
        std::iter::from_fn(move || {
            let entry = self.entries().get(*words.first()?);
            let most = entry.map_or(0, |entry| entry.longest).min(words.len());
            let mut longer = (2..=most).rev().map(|n| (n, self.groups(&words[..n].join(" "))));
            let alone = (1, entry.map_or(&[][..], |entry| &entry.groups));
            let (length, groups) = longer.find(|(_, groups)| !groups.is_empty()).unwrap_or(alone);
            Some((words.split_off(..length)?, groups))
        })
    }

    /// Whether any entry stands as whole words in a text.
    pub fn is_in(&self, text: &str) -> bool {
        self.any_in(text, |_| true)
    }

    /// The same, for the entries of some groups.
    pub fn any_in(&self, text: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut phrase = String::new();
        let wanted = |groups: &[&str]| groups.iter().any(|group| is_wanted(group));
        let shapes = self.shapes.get_or_init(|| Shapes::of(self.entries().keys()));
        words(text).filter(|word| shapes.may_have(&text[word.clone()])).any(|first| {
            phrase.clear();
            push_folded(&mut phrase, &text[first.clone()]);
            let Some(entry) = self.entries().get(&phrase) else { return false };
            let rest = &text[first.end..];
            wanted(&entry.groups)
                || words(rest).take(entry.longest.saturating_sub(1)).any(|next| {
                    phrase.push(' ');
                    push_folded(&mut phrase, &rest[next]);
                    wanted(self.groups(&phrase))
                })
        })
    }

    /// The longest entry that `tokens` starts with, as its length and groups. Its words may be
    /// inflected: `pulls pints` finds `pull_pint`.
    pub fn starts(&self, tokens: &[Token]) -> Option<(usize, &[&'static str])> {
        let first = tokens.first().filter(|token| token.is_word())?;
        let mut alone: &[&str] = &[];
        for head in std::iter::once(Cow::from(&first.key)).chain(bases(&first.key)) {
            let Some(entry) = self.entries().get(head.as_ref()) else { continue };
            for length in (2..=entry.longest.min(tokens.len())).rev() {
                let groups = self.groups_of_form(&joined(&head, &tokens[1..length]));
                if !groups.is_empty() {
                    return Some((length, groups));
                }
            }
            alone = if alone.is_empty() { &entry.groups } else { alone };
        }
        (!alone.is_empty()).then_some((1, alone))
    }

    /// Like [`List::starts`], for entries exactly as they are listed.
    pub fn starts_exactly(&self, tokens: &[Token]) -> Option<(usize, &[&'static str])> {
        let first = tokens.first()?;
        let entry = self.entries().get(&first.key)?;
        let longer = (2..=entry.longest.min(tokens.len()))
            .rev()
            .map(|length| (length, self.groups(&joined(&first.key, &tokens[1..length]))));
        longer.chain([(1, entry.groups.as_slice())]).find(|(_, groups)| !groups.is_empty())
    }

    /// The groups of every entry, in any inflection, that occurs in `tokens`.
    pub fn found_in<'a>(&'a self, tokens: &'a [Token]) -> impl Iterator<Item = &'static str> + 'a {
        (0..tokens.len()).filter_map(|at| self.starts(&tokens[at..])).flat_map(|(_, groups)| groups).copied()
    }

    /// Whether any entry, in any inflection, occurs in `tokens`.
    pub fn occurs(&self, tokens: &[Token]) -> bool {
        (0..tokens.len()).any(|at| self.starts(&tokens[at..]).is_some())
    }

    /// Whether any entry occurs in `tokens` exactly as it is listed.
    pub fn occurs_exactly(&self, tokens: &[Token]) -> bool {
        (0..tokens.len()).any(|at| self.starts_exactly(&tokens[at..]).is_some())
    }
}

fn joined(head: &str, rest: &[Token]) -> String {
    let mut phrase = String::with_capacity(48);
    phrase.extend([head].into_iter().chain(rest.iter().flat_map(|token| [" ", &token.key])));
    phrase
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Prose;

    static LIST: List = List::new("[a]\nx\n[b]\n# note\nbar: pull_pint tap\nrun\n[c]\ny", "b");

    #[test]
    fn reads_one_section_with_groups_and_phrases() {
        assert_eq!(LIST.group("tap"), Some("bar"));
        assert!(!LIST.has("x") && !LIST.has("y") && !LIST.has("note"));
        assert!(LIST.has_form("ran") && LIST.has_form("running"));
        assert_eq!(LIST.starts(&Prose::read("pulling pints").tokens), Some((2, &["bar"][..])));
        assert!(LIST.is_in("We pull, Pull pint") && LIST.is_in("a tap") && !LIST.is_in("pull a pint, pull"));
        assert_eq!(LIST.within("we pull pint glasses"), ["bar"]);
    }
}
