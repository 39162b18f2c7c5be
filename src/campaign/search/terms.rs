//! The terms by which texts are indexed and looked for.

use std::collections::BTreeSet;

use crate::text::vocabulary::{IDEAS, PLACE_KINDS, TRADES};
use crate::text::{FastMap, content_stems, fold, is_ordinary, stem, words};

const LONGEST_QUERY: usize = 200;
/// A word that only means the same counts for less than the word itself.
const SYNONYM_WEIGHT: f32 = 0.45;

/// Stems to look for, each with its weight.
#[derive(Debug, Default)]
pub struct Query(Vec<(String, f32)>);

impl Query {
    pub fn exact(text: &str) -> Self {
        let stems: BTreeSet<String> = content_stems(text).take(LONGEST_QUERY).collect();
        Self(stems.into_iter().map(|stem| (stem, 1.0)).collect())
    }

    /// Also finds other words for the same thing, since players describe rather than quote.
    pub fn loose(text: &str) -> Self {
        let mut query = Self::exact(text);
        let ideas: BTreeSet<String> = ideas_in(text).take(LONGEST_QUERY).collect();
        query.0.extend(ideas.into_iter().map(|idea| (idea, SYNONYM_WEIGHT)));
        query
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = (&str, f32)> {
        self.0.iter().map(|(term, weight)| (term.as_str(), *weight))
    }
}

/// One term for each family of words with a meaning in common.
fn ideas_in(text: &str) -> impl Iterator<Item = String> + '_ {
    words(text).map(|span| fold(&text[span])).flat_map(|word| {
        let word = word.trim_end_matches("'s");
        let groups = [&IDEAS, &TRADES, &PLACE_KINDS].into_iter().flat_map(|list| list.groups_of_form(word));
        groups.map(|group| format!("~{group}")).collect::<Vec<_>>()
    })
}

/// "Lamplighter" and "bellringer" are also found by their halves.
fn halves(word: &str) -> Option<[String; 2]> {
    let split = (4..word.len().saturating_sub(3))
        .filter(|_| word.is_ascii() && word.len() < 20)
        .find(|at| is_ordinary(&word[..*at]) && is_ordinary(&word[*at..]))?;
    Some([stem(&word[..split]), stem(&word[split..])])
}

/// Remembers the terms of each word, since most words come again.
#[derive(Default)]
pub(super) struct Terms(FastMap<Box<str>, (Box<str>, u32)>);

impl Terms {
    /// The terms of some texts, each followed by a space, and how many they are.
    pub fn of<'a>(&mut self, texts: impl Iterator<Item = &'a str>) -> (String, u32) {
        let (mut all, mut count) = (String::with_capacity(512), 0);
        for word in texts.flat_map(|text| words(text).map(|span| &text[span])) {
            let (terms, more) = match self.0.get(word) {
                Some(known) => known,
                None => self.0.entry(word.into()).or_insert(of_word(word)),
            };
            all.push_str(terms);
            count += more;
        }
        (all, count)
    }
}

fn of_word(word: &str) -> (Box<str>, u32) {
    let compound = (word.len() >= 8).then(|| halves(&fold(word))).flatten();
    let terms = content_stems(word).chain(ideas_in(word)).chain(compound.into_iter().flatten());
    let (text, count) = terms.fold((String::new(), 0), |(text, count), term| (text + &term + " ", count + 1));
    (text.into(), count)
}
