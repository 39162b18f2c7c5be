//! The forms by which one entity can be named. They depend on that entity alone, and are cached with it.

use super::key::{Key, Role};
use crate::campaign::{Entity, Field, Kind};
use crate::text::vocabulary::{CASE_ENDINGS, FUNCTION_WORDS, NAME_PARTICLES, PLACE_KINDS, TITLES};
use crate::text::{fold, fold_phrase, is_ordinary, words};
use crate::vault::cache::Digest;

const LONGEST_NAME: usize = 10;

/// Drops apostrophes and Cyrillic case endings, so that all forms of a word meet.
pub(super) fn word_key(folded: &str) -> String {
    let mut key = folded.replace('\'', "");
    if !key.is_ascii() {
        let starts = key.char_indices().map(|(at, _)| at).skip(3);
        let ending = starts.filter(|at| key.len() - at <= 6).find(|at| CASE_ENDINGS.has(&key[*at..]));
        key.truncate(ending.unwrap_or(key.len()));
    }
    key
}

pub(super) fn name_words(name: &str) -> Vec<String> {
    crate::text::bare_name(name).split(' ').map(word_key).collect()
}

fn names(entity: &Entity) -> impl Iterator<Item = (usize, &String, Vec<String>)> {
    let is_nameless = matches!(entity.kind, Kind::Timeline | Kind::Campaign);
    let all = std::iter::once(&entity.name).chain(&entity.aliases).filter(move |_| !is_nameless).enumerate();
    all.map(|(index, name)| (index, name, name_words(name)))
        .filter(|(_, _, keys)| keys.len() <= LONGEST_NAME && keys.iter().any(|key| !key.is_empty()))
}

/// The capitalised words of an entity's names, as written.
pub(super) fn spellings(entity: &Entity) -> impl Iterator<Item = &str> {
    let is_spelt = |name: &&String| {
        entity.kind != Kind::Campaign && entity.kind <= Kind::Lore && words(name).count() <= LONGEST_NAME
    };
    let names = std::iter::once(&entity.name).chain(&entity.aliases).filter(is_spelt);
    names
        .flat_map(|name| words(name).map(|span| name[span].trim_end_matches("'s").trim_end_matches("’s")))
        .filter(|word| word.starts_with(char::is_uppercase))
}

pub fn keys_of(entity: &Entity) -> Vec<Key> {
    let mut found = Keys(vec![Key::new(Digest::of(fold_phrase(entity.path.stem())), Role::File)]);
    found.0.extend(spellings(entity).map(|word| Key::new(Digest::of(fold(word)), Role::Spelling)));
    for (index, name, keys) in names(entity) {
        found.add(&keys, true);
        if entity.kind.is_person() {
            found.add_person_parts(&keys, index == 0 && !name.starts_with("The "));
        } else if index == 0 && entity.kind <= Kind::Lore {
            found.add_thing_parts(&keys, entity.kind == Kind::Location);
        }
    }
    if entity.kind == Kind::Location {
        entity.list(Field::Kind).for_each(|kind| found.add(&name_words(kind), false));
    }
    found.0.sort_unstable();
    found.0.dedup();
    found.0
}

struct Keys(Vec<Key>);

impl Keys {
    fn add(&mut self, keys: &[String], is_whole: bool) {
        let last = if is_whole { Role::Whole } else { Role::Part };
        for length in 1..=keys.len().min(LONGEST_NAME) {
            let role = if length < keys.len() { Role::Opening } else { last };
            self.0.push(Key::new(Digest::of(keys[..length].join(" ")), role));
        }
    }

    fn add_person_parts(&mut self, keys: &[String], is_main: bool) {
        let titles = keys.iter().take_while(|key| TITLES.has(key)).count().min(keys.len() - 1);
        let bare = &keys[titles..];
        // In "Ann of the Marsh" and "Ann the Bold", only what comes first is her name.
        let own = &bare[..bare.iter().position(|key| key == "of" || key == "the").unwrap_or(bare.len())];
        if titles > 0 {
            self.add(bare, bare.len() > 1 || !is_ordinary(&bare[0]));
        }
        for (at, key) in own.iter().enumerate() {
            let is_distinct = key.is_ascii() && !is_ordinary(key) || !key.is_ascii() && key.chars().count() > 1;
            if key.len() > 1
                && !NAME_PARTICLES.has(key)
                && !TITLES.has(key)
                && !FUNCTION_WORDS.has(key)
                && (is_main || is_distinct)
            {
                self.add(std::slice::from_ref(key), false);
                self.add(&own[at..], false);
                self.add(&own[..=at], false);
                keys[..titles].iter().for_each(|title| self.add(&[title.clone(), key.clone()], false));
            }
        }
    }

    fn add_thing_parts(&mut self, keys: &[String], is_place: bool) {
        let is_edge = |key: &String| key.len() > 2 && !FUNCTION_WORDS.has(key) && !TITLES.has(key);
        let of = keys.iter().position(|key| key == "of");
        let head = of.unwrap_or(keys.len()).saturating_sub(1);
        for start in 0..keys.len() {
            for end in start + 1..=keys.len() {
                let part = &keys[start..end];
                let is_telling = part.iter().any(|key| !is_ordinary(key))
                    || (is_place && (part.len() > 1 || start == head || keys.len() == 2));
                if part.len() < keys.len() && is_edge(&keys[start]) && is_edge(&keys[end - 1]) && is_telling {
                    self.add(part, false);
                }
            }
        }
        let Some((last, owner)) = keys.split_last().filter(|(_, owner)| is_place && !owner.is_empty()) else { return };
        // "Temple of Ann" is also "Ann's temple", and "Ashby Castle" is "Castle Ashby".
        if let Some(of) = of {
            let mut owner: Vec<String> = keys[of + 1..].iter().filter(|key| *key != "the").cloned().collect();
            self.add(&[&owner, &keys[..of]].concat(), false);
            owner.last_mut().into_iter().for_each(|key| key.push('s'));
            self.add(&[&owner, &keys[..of]].concat(), false);
        } else if PLACE_KINDS.has(last) {
            let mut owner = owner.to_vec();
            self.add(&[std::slice::from_ref(last), &owner].concat(), false);
            owner
                .last_mut()
                .into_iter()
                .for_each(|key| key.truncate(key.strip_suffix('s').map_or(key.len(), str::len)));
            for joint in [&["of"][..], &["of", "the"]] {
                let joint: Vec<String> = joint.iter().map(|word| (*word).to_owned()).collect();
                self.add(&[std::slice::from_ref(last), &joint, &owner].concat(), false);
            }
        }
    }
}
