//! Finds the campaign's names in prose: whole, in part, in lower case and inflected.

mod key;
mod keys;
mod table;

pub(super) use key::Key;
pub(super) use keys::keys_of;
pub(super) use table::Names;

use std::collections::BTreeMap;

use super::tables::Table;
use super::{Campaign, EntityId, Kind};
use crate::syntax::{finite_verb, is_adverb, is_person_noun};
use crate::text::vocabulary::{DETERMINERS, FUNCTION_WORDS, NAME_PARTICLES, NATURE_VERBS, PERSON_TAKERS};
use crate::text::{Clitic, Prose, Shape, Span, Token, fold, is_ordinary};

/// Each capitalised word of a name, folded, with its first bearer. Words of one length are run together, in order.
pub(super) type Spellings = BTreeMap<usize, (String, Vec<EntityId>)>;

/// How surely some words name an entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// An ordinary word that is also part of a name: "the temple".
    Faint,
    /// A whole name or alias written as ordinary words: "the gilded quill", "the inn".
    Plain,
    Sure,
}

#[derive(Debug, Clone)]
pub struct NameMatch {
    pub tokens: Span,
    /// More than one when the words fit several.
    pub ids: Vec<EntityId>,
    pub certainty: Certainty,
    pub is_whole: bool,
}

impl Campaign {
    /// Every name in `prose`, in order and without overlaps.
    pub fn find_names(&self, prose: &Prose) -> Vec<NameMatch> {
        let mut found = Vec::new();
        for sentence in &prose.sentences {
            let mut at = sentence.tokens.start;
            while at < sentence.tokens.end {
                let Some((length, bearers)) = self.names.at(&prose.tokens[at..sentence.tokens.end]) else {
                    at += 1;
                    continue;
                };
                // A thread or a stray note may borrow a name; people and places own it.
                let is_owner = |id: &&EntityId| self[**id].kind <= Kind::Lore;
                let is_whole = bearers.whole.iter().any(|id| is_owner(&id)) || bearers.part.is_empty();
                let all = if is_whole { bearers.whole } else { bearers.part };
                let owners: Vec<EntityId> = all.iter().filter(is_owner).copied().collect();
                let ids = if owners.is_empty() { all.to_vec() } else { owners };
                let tokens = at..at + length;
                let is_person = ids.iter().any(|id| self[*id].kind.is_person());
                found.push(NameMatch {
                    certainty: certainty(prose, &tokens, is_whole, is_person),
                    tokens,
                    ids,
                    is_whole,
                });
                at += length;
            }
        }
        found
    }

    /// The word of a name that `word` is within `edits` of, as written, with its bearer. Of
    /// several equally near, none.
    pub fn nearest_spelling(&self, word: &str, edits: usize) -> Option<(&str, EntityId)> {
        let gather = || {
            let each = self.ids().flat_map(|id| keys::spellings(&self[id]).map(move |word| (fold(word), id)));
            let (mut all, mut spellings) = (each.collect::<Vec<_>>(), Spellings::new());
            all.sort_unstable();
            all.dedup_by(|a, b| a.0 == b.0);
            for (word, id) in all {
                let (words, ids) = spellings.entry(word.len()).or_default();
                words.push_str(&word);
                ids.push(id);
            }
            spellings
        };
        let all = self.spellings.get_or_init(|| self.tables.get_or(Table::Spellings, gather));
        let lengths = all.iter().filter(|(length, _)| **length >= 3 && length.abs_diff(word.len()) <= edits);
        let alike = lengths.flat_map(|(length, (words, ids))| {
            ids.iter().enumerate().filter_map(move |(at, id)| Some((words.get(at * length..(at + 1) * length)?, id)))
        });
        // An edit brings one new letter at most, which is far quicker to count.
        let letters = |word: &str| word.chars().fold(0_u64, |bits, letter| bits | 1 << (letter as u32 % 64));
        let own = letters(word);
        let near = alike.filter(|(known, _)| {
            (known.as_bytes().first() == word.as_bytes().first() || known.get(1..) == word.get(1..))
                && (letters(known) & !own).count_ones() as usize <= edits
        });
        let mut near: Vec<_> = near.map(|(known, id)| (strsim::osa_distance(known, word), known, *id)).collect();
        near.retain(|(distance, ..)| *distance <= edits);
        near.sort_unstable();
        match near.as_slice() {
            [(best, ..), (second, ..), ..] if best == second => None,
            [(_, known, id), ..] => Some((keys::spellings(&self[*id]).find(|it| fold(it) == *known)?, *id)),
            [] => None,
        }
    }

    /// Whether a folded word is part of some entity's name or alias.
    pub fn is_in_a_name(&self, word: &str) -> bool {
        self.names.has_word(word)
    }
}

fn certainty(prose: &Prose, span: &Span, is_whole: bool, is_person: bool) -> Certainty {
    let tokens = &prose.tokens[span.clone()];
    let content = || tokens.iter().filter(|token| token.is_word() && !NAME_PARTICLES.has(&token.key));
    let is_written_as_name = content().all(|token| token.shape != Shape::Lower)
        && content().any(|token| token.shape == Shape::Title && !token.opens || token.shape == Shape::Caseless);
    if is_written_as_name || content().any(|token| token.shape != Shape::Number && !is_ordinary(&token.key)) {
        return Certainty::Sure;
    }
    let before = prose.key_before(span.start, 1);
    let after = prose.after(span.end);
    let next = after.iter().find(|token| !is_adverb(&token.key));
    let ends_phrase =
        next.is_none_or(|next| !next.is_word() || FUNCTION_WORDS.has(&next.key) || finite_verb(&next.key).is_some());
    // In "the red door" the word only describes something else.
    let is_noun =
        before == "the" && (!is_person || ends_phrase || tokens.iter().any(|token| token.clitic == Clitic::S));
    let otherwise = if is_whole && (tokens.len() > 1 || is_noun) { Certainty::Plain } else { Certainty::Faint };
    let [only] = tokens else { return if content().all(Token::is_capitalised) { Certainty::Sure } else { otherwise } };
    // "Red nods" is a person; "Red light" and "paint it red" are not.
    let does_something = next.is_some_and(|next| {
        let takes_verb = after
            .get(1)
            .is_some_and(|third| next.key.ends_with('s') && is_adverb(&next.key) && finite_verb(&third.key).is_some());
        // "Hob the miller".
        let is_glossed = next.key == "the"
            && after.get(1).is_some_and(|it| is_person_noun(&it.key))
            && after.get(2).is_some_and(|it| finite_verb(&it.key).is_some());
        is_glossed
            || next.is(&[",", ":", "?", "!", "(", "and", "can", "will", "would", "could", "doesn't", "isn't", "didn't"])
            || (finite_verb(&next.key).is_some() && !NATURE_VERBS.has_form(&next.key) && !takes_verb)
    });
    match only.shape {
        _ if !is_person || DETERMINERS.has(before) => otherwise,
        Shape::Title | Shape::Upper if does_something || only.clitic != Clitic::None => Certainty::Sure,
        _ if PERSON_TAKERS.has_form(before)
            && (ends_phrase || only.clitic == Clitic::S || before.starts_with("do")) =>
        {
            Certainty::Plain
        }
        _ => Certainty::Faint,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(text: &str) -> Vec<String> {
        let campaign = Campaign::of(&[
            ("npcs/Red.md", ""),
            ("npcs/Captain Émile Roux.md", ""),
            ("npcs/Оксана.md", ""),
            ("npcs/李明.md", ""),
            ("places/Temple of Ishar.md", ""),
        ]);
        let found = campaign.find_names(&Prose::read(text));
        found
            .iter()
            .filter(|found| found.certainty > Certainty::Faint)
            .map(|found| campaign[found.ids[0]].name.clone())
            .collect()
    }

    #[test]
    fn a_colour_does_not_summon_a_person() {
        assert!(named("Red light spills over the red door. I paint it red.").is_empty());
        for text in ["Red nods.", "I wave to Red.", "i ask red about it"] {
            assert_eq!(named(text), ["Red"], "{text}");
        }
    }

    #[test]
    fn matches_parts_possessives_and_other_scripts() {
        assert_eq!(named("emile's hat and Captain Roux"), ["Captain Émile Roux", "Captain Émile Roux"]);
        assert_eq!(named("Я йду до Оксани"), ["Оксана"]);
        assert_eq!(named("我去找李明吧"), ["李明"]);
        assert_eq!(named("at Ishar's temple"), ["Temple of Ishar"]);
    }
}
