//! What the notes say anywhere outside the unrevealed secrets.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError};

use rayon::prelude::*;

use super::tables::Table;
use super::wording::{self, Phrase, Wording, Words};
use super::{Campaign, Note, PassageId, Standing};
use crate::text::{FastSet, fold_phrase, words};
use crate::vault::cache::Digest;
use crate::vault::visibility::Visibility;

impl Campaign {
    /// Whether a folded word is written as a name.
    pub fn has_name_word(&self, word: &str) -> bool {
        let gather = || {
            let capitals = self.revealed_texts().flat_map(|text| words(text).map(|span| &text[span]));
            let revealed = capitals
                .filter(|word| word.starts_with(char::is_uppercase))
                .map(|name| Digest::of(fold_phrase(name).trim_end_matches("'s")));
            let mut all: FastSet<Digest> = revealed.collect();
            self.notes().for_each(|note| note.wording.names.peek(|names| all.extend(names)));
            let mut all = Vec::from_iter(all);
            all.sort_unstable();
            all
        };
        let all = self.name_words.get_or_init(|| self.tables.get_or(Table::NameWords, gather));
        all.binary_search(&Digest::of(word)).is_ok()
    }

    fn revealed_texts(&self) -> impl Iterator<Item = &str> {
        let is_revealed = |id: &PassageId| self.visibility_of(*id) == Visibility::Open && self[*id].secrecy.hides();
        let revealed = self.every_id().flat_map(|id| self.marked(id)).filter(is_revealed);
        let passages = revealed.map(|id| self[id].text.as_str());
        passages.chain(self.ids().filter(|id| self[*id].is_hidden()).map(|id| self[id].name.as_str()))
    }

    /// Whether a folded phrase is written, in any case.
    pub fn says(&self, phrase: &str) -> bool {
        const MANY: usize = 2000;
        let gather = || {
            let mut words = Words::default();
            self.revealed_texts().for_each(|text| words.add(text));
            Wording::from(words)
        };
        let sought = || self.sought.lock().unwrap_or_else(PoisonError::into_inner);
        let known = sought().get(&Digest::of(phrase)).copied();
        known.unwrap_or_else(|| {
            let wanted = Phrase::new(phrase);
            let has = |note: &Arc<Note>| note.wording.has(&wanted);
            // A thread of the pool that waits takes other work, which may need the very profile that it is making.
            let is_in_notes = match rayon::current_thread_index() {
                None if self.notes.len() > MANY => self.notes.par_iter().with_min_len(MANY).any(has),
                _ => self.notes.iter().any(has),
            };
            let is_said = is_in_notes || self.revealed.get_or_init(gather).has(&wanted);
            sought().insert(Digest::of(phrase), is_said);
            is_said
        })
    }

    pub fn is_english(&self) -> bool {
        *self.is_english.get_or_init(|| match &self.settings.language {
            Some(language) => matches!(language.split(' ').next(), Some("en" | "english")),
            None => {
                let canon: Vec<&Note> = self.notes().filter(|note| note.standing == Standing::Canon).collect();
                wording::is_english(canon.iter().step_by(canon.len() / 50 + 1).map(|note| note.wording.text()))
            }
        })
    }

    /// Whether the story is set in our own world, so that its places are no inventions.
    pub fn is_on_earth(&self) -> bool {
        let canon = || self.notes().filter(|note| note.standing == Standing::Canon);
        let real: HashSet<&String> = canon().flat_map(|note| &note.wording.real_places).collect();
        // Without an era to go by, a Florence or a Georgia may well be a person.
        real.len() >= if self.era().is_some() { 1 } else { 3 }
    }
}
