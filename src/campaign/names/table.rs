//! Who bears each name.

use rayon::prelude::*;

use super::key::{Key, Role};
use super::keys::{name_words, word_key};
use crate::campaign::{Entity, EntityId};
use crate::text::vocabulary::FUNCTION_WORDS;
use crate::text::{Clitic, Shape, Token, fold_phrase};
use crate::vault::cache::Digest;

const BUCKETS: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Bearers<'a> {
    pub whole: &'a [EntityId],
    pub part: &'a [EntityId],
}

/// Sorted keys, and the bearer of each.
#[derive(Default)]
pub struct Names {
    keys: Vec<Key>,
    ids: Vec<EntityId>,
    /// Where the keys with each value of their top bits start, which spares most of a binary search.
    starts: Vec<usize>,
    /// Those who bear a name only if nobody here does.
    pub backstage: Option<Box<Self>>,
}

impl Names {
    pub fn new<'a>(entities: impl Iterator<Item = (EntityId, &'a Entity)>) -> Self {
        let (mut rows, mut previous) = (Vec::new(), None);
        for (id, entity) in entities {
            // A file's name stands for the first entity in it.
            let is_first = previous.replace(&entity.path) != Some(&entity.path);
            rows.extend(entity.header.keys.iter().filter(|key| is_first || !key.is(Role::File)).map(|key| (*key, id)));
        }
        rows.par_sort_unstable();
        let (keys, ids): (Vec<Key>, _) = rows.into_iter().unzip();
        let starts = (0..=BUCKETS).map(|bucket| keys.partition_point(|key| key.bucket(BUCKETS) < bucket)).collect();
        Self { keys, ids, starts, backstage: None }
    }

    fn in_role(&self, words: Digest, role: Role) -> &[EntityId] {
        let key = Key::new(words, role);
        let Some(&[start, end, ..]) = self.starts.get(key.bucket(BUCKETS)..) else { return &[] };
        let near = &self.keys[start..end];
        let own =
            start + near.partition_point(|other| *other < key)..start + near.partition_point(|other| *other <= key);
        self.backstage.as_ref().filter(|_| own.is_empty()).map_or(&self.ids[own], |names| names.in_role(words, role))
    }

    fn bearers(&self, words: Digest) -> Option<Bearers<'_>> {
        let (whole, part) = (self.in_role(words, Role::Whole), self.in_role(words, Role::Part));
        (whole.len() + part.len() > 0).then_some(Bearers { whole, part })
    }

    /// Those who bear exactly this name, and those who bear it as part of theirs.
    pub fn get(&self, name: &str) -> (&[EntityId], &[EntityId]) {
        self.bearers(Digest::of(name_words(name).join(" "))).map_or((&[], &[]), |found| (found.whole, found.part))
    }

    /// The first entity of each note with this file name.
    pub fn files(&self, stem: &str) -> &[EntityId] {
        self.in_role(Digest::of(fold_phrase(stem)), Role::File)
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        let key = Digest::of(word_key(word));
        !self.in_role(Digest::of(word), Role::Spelling).is_empty()
            || !self.in_role(key, Role::Opening).is_empty()
            || self.bearers(key).is_some()
    }

    /// The longest name that `tokens` starts with.
    pub(super) fn at(&self, tokens: &[Token]) -> Option<(usize, Bearers<'_>)> {
        tokens.first().filter(|first| first.is_word())?;
        let (mut phrase, mut best) = (String::new(), None);
        let is_inner = |(_, token): &(usize, &Token)| token.is_word() || token.is(&[".", "\"", "'", "&", ","]);
        for (at, token) in tokens.iter().enumerate().take_while(is_inner).filter(|(_, token)| token.is_word()) {
            phrase.push_str(&word_key(&token.key));
            let mut words = Digest::of(&phrase);
            let mut found = self.bearers(words);
            if token.clitic == Clitic::S && !token.key.ends_with('s') {
                phrase.push('s');
                words = Digest::of(&phrase);
                // "Orr's" may be a shop, but in "Orr's eyes" it is the man.
                let owns =
                    tokens.get(at + 1).is_some_and(|next| next.shape == Shape::Lower && !FUNCTION_WORDS.has(&next.key));
                found = if owns { found.or(self.bearers(words)) } else { self.bearers(words).or(found) };
            }
            best = found.map(|found| (at + 1, found)).or(best);
            if self.in_role(words, Role::Opening).is_empty() {
                break;
            }
            phrase.push(' ');
        }
        best
    }
}
