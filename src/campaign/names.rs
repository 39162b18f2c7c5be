//! Finds the campaign's names in prose: whole, in part, in lower case and inflected.

use std::collections::HashMap;

use super::{Campaign, Entity, EntityId, Field, Kind};
use crate::text::vocabulary::{
    CASE_ENDINGS, DETERMINERS, FUNCTION_WORDS, NAME_PARTICLES, NATURE_VERBS, PERSON_TAKERS, PLACE_KINDS, TITLES,
};
use crate::text::{Clitic, Prose, Shape, Span, Token, finite_verb, fold, fold_phrase, is_adverb, is_ordinary, words};

const LONGEST_NAME: usize = 10;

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

#[derive(Default)]
struct Bearers {
    whole: Vec<EntityId>,
    part: Vec<EntityId>,
}

#[derive(Default)]
pub(super) struct Names {
    bearers: HashMap<String, Bearers>,
    /// For each first word, the most words that a name starting so has.
    longest: HashMap<String, usize>,
    /// Each capitalised word of a name: folded, then as written and with its first bearer.
    spellings: HashMap<String, (String, EntityId)>,
}

/// Drops apostrophes and Cyrillic case endings, so that all forms of a word meet.
fn word_key(folded: &str) -> String {
    let mut key = folded.replace('\'', "");
    if !key.is_ascii() {
        let starts = key.char_indices().map(|(at, _)| at).skip(3);
        let ending = starts.filter(|at| key.len() - at <= 6).find(|at| CASE_ENDINGS.has(&key[*at..]));
        key.truncate(ending.unwrap_or(key.len()));
    }
    key
}

fn name_words(name: &str) -> Vec<String> {
    let phrase = fold_phrase(name);
    phrase.strip_prefix("the ").unwrap_or(&phrase).split(' ').map(word_key).collect()
}

impl Names {
    pub(super) fn new<'a>(entities: impl Iterator<Item = (EntityId, &'a Entity)>) -> Self {
        let mut names = Self::default();
        for (id, entity) in entities.filter(|(_, entity)| !matches!(entity.kind, Kind::Timeline | Kind::Campaign)) {
            for (index, name) in std::iter::once(&entity.name).chain(&entity.aliases).enumerate() {
                let keys = name_words(name);
                if keys.len() > LONGEST_NAME || keys.concat().is_empty() {
                    continue;
                }
                names.add(&keys, id, true);
                if entity.kind > Kind::Lore {
                    continue;
                }
                let written = words(name).map(|span| name[span].trim_end_matches("'s").trim_end_matches("’s"));
                for word in written.filter(|word| word.starts_with(char::is_uppercase)) {
                    names.spellings.entry(fold(word)).or_insert_with(|| (word.to_owned(), id));
                }
                if entity.kind.is_person() {
                    names.add_person_parts(&keys, id, index == 0 && !name.starts_with("The "));
                } else if index == 0 {
                    names.add_thing_parts(&keys, id, entity.kind == Kind::Location);
                }
            }
            if entity.kind == Kind::Location {
                entity.list(Field::Kind).for_each(|kind| names.add(&name_words(kind), id, false));
            }
        }
        names
    }

    fn add(&mut self, keys: &[String], id: EntityId, is_whole: bool) {
        let Some(first) = keys.first() else { return };
        let longest = self.longest.entry(first.clone()).or_default();
        *longest = keys.len().max(*longest);
        let bearers = self.bearers.entry(keys.join(" ")).or_default();
        let ids = if is_whole { &mut bearers.whole } else { &mut bearers.part };
        if ids.last() != Some(&id) {
            ids.push(id);
        }
    }

    fn add_person_parts(&mut self, keys: &[String], id: EntityId, is_main: bool) {
        let titles = keys.iter().take_while(|key| TITLES.has(key)).count().min(keys.len() - 1);
        let bare = &keys[titles..];
        // In "Ann of the Marsh" and "Ann the Bold", only what comes first is her name.
        let own = &bare[..bare.iter().position(|key| key == "of" || key == "the").unwrap_or(bare.len())];
        if titles > 0 {
            self.add(bare, id, bare.len() > 1 || !is_ordinary(&bare[0]));
        }
        for (at, key) in own.iter().enumerate() {
            let is_distinct = key.is_ascii() && !is_ordinary(key) || !key.is_ascii() && key.chars().count() > 1;
            if key.len() > 1
                && !NAME_PARTICLES.has(key)
                && !TITLES.has(key)
                && !FUNCTION_WORDS.has(key)
                && (is_main || is_distinct)
            {
                self.add(std::slice::from_ref(key), id, false);
                self.add(&own[at..], id, false);
                self.add(&own[..=at], id, false);
                keys[..titles].iter().for_each(|title| self.add(&[title.clone(), key.clone()], id, false));
            }
        }
    }

    fn add_thing_parts(&mut self, keys: &[String], id: EntityId, is_place: bool) {
        let is_edge = |key: &String| key.len() > 2 && !FUNCTION_WORDS.has(key) && !TITLES.has(key);
        let of = keys.iter().position(|key| key == "of");
        let head = of.unwrap_or(keys.len()).saturating_sub(1);
        for start in 0..keys.len() {
            for end in start + 1..=keys.len() {
                let part = &keys[start..end];
                let is_telling = part.iter().any(|key| !is_ordinary(key))
                    || (is_place && (part.len() > 1 || start == head || keys.len() == 2));
                if part.len() < keys.len() && is_edge(&keys[start]) && is_edge(&keys[end - 1]) && is_telling {
                    self.add(part, id, false);
                }
            }
        }
        let Some((last, owner)) = keys.split_last().filter(|(_, owner)| is_place && !owner.is_empty()) else { return };
        // "Temple of Ann" is also "Ann's temple", and "Ashby Castle" is "Castle Ashby".
        if let Some(of) = of {
            let mut owner: Vec<String> = keys[of + 1..].iter().filter(|key| *key != "the").cloned().collect();
            self.add(&[&owner, &keys[..of]].concat(), id, false);
            owner.last_mut().into_iter().for_each(|key| key.push('s'));
            self.add(&[&owner, &keys[..of]].concat(), id, false);
        } else if PLACE_KINDS.has(last) {
            let mut owner = owner.to_vec();
            self.add(&[std::slice::from_ref(last), &owner].concat(), id, false);
            owner
                .last_mut()
                .into_iter()
                .for_each(|key| key.truncate(key.strip_suffix('s').map_or(key.len(), str::len)));
            for joint in [&["of"][..], &["of", "the"]] {
                let joint: Vec<String> = joint.iter().map(|word| (*word).to_owned()).collect();
                self.add(&[std::slice::from_ref(last), &joint, &owner].concat(), id, false);
            }
        }
    }

    /// Those who bear exactly this name, and those who bear it as part of theirs.
    pub(super) fn get(&self, name: &str) -> (&[EntityId], &[EntityId]) {
        self.bearers.get(&name_words(name).join(" ")).map_or((&[], &[]), |found| (&found.whole, &found.part))
    }

    /// The longest name that `tokens` starts with.
    fn at(&self, tokens: &[Token]) -> Option<(usize, &Bearers)> {
        let with_ending = |token: &Token| {
            word_key(&token.key) + if token.clitic == Clitic::S && !token.key.ends_with('s') { "s" } else { "" }
        };
        let first = tokens.first()?;
        let most =
            [word_key(&first.key), with_ending(first)].iter().filter_map(|key| self.longest.get(key)).max().copied()?;
        let (mut phrase, mut best) = (String::new(), None);
        let is_inner_mark = |token: &Token| token.is(&[".", "\"", "'", "&", ","]);
        for (at, token) in tokens
            .iter()
            .enumerate()
            .take_while(|(_, token)| token.is_word() || is_inner_mark(token))
            .filter(|(_, token)| token.is_word())
            .take(most)
        {
            let bare = self.bearers.get(&format!("{phrase}{}", word_key(&token.key)));
            phrase.push_str(&with_ending(token));
            // "Orr's" may be a shop, but in "Orr's eyes" it is the man.
            let owns =
                tokens.get(at + 1).is_some_and(|next| next.shape == Shape::Lower && !FUNCTION_WORDS.has(&next.key));
            let whole = self.bearers.get(&phrase);
            best = if owns { bare.or(whole) } else { whole.or(bare) }.map(|found| (at + 1, found)).or(best);
            phrase.push(' ');
        }
        best
    }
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
                let all = if is_whole { &bearers.whole } else { &bearers.part };
                let owners: Vec<EntityId> = all.iter().filter(is_owner).copied().collect();
                let ids = if owners.is_empty() { all.clone() } else { owners };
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
        let near = self.names.spellings.iter().filter(|(known, _)| {
            known.len().abs_diff(word.len()) <= edits
                && known.len() > 2
                && (known.as_bytes().first() == word.as_bytes().first() || known.get(1..) == word.get(1..))
        });
        let mut near: Vec<_> = near
            .map(|(known, spelling)| (strsim::osa_distance(known, word), spelling))
            .filter(|(distance, _)| *distance <= edits)
            .collect();
        near.sort();
        match near.as_slice() {
            [(best, _), (second, _), ..] if best == second => None,
            [(_, (written, id)), ..] => Some((written, *id)),
            [] => None,
        }
    }

    /// Whether a folded word is part of some entity's name or alias.
    pub fn is_in_a_name(&self, word: &str) -> bool {
        self.names.spellings.contains_key(word) || self.names.longest.contains_key(&word_key(word))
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
        next.is(&[",", ":", "?", "!", "(", "and", "can", "will", "would", "could", "doesn't", "isn't", "didn't"])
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
