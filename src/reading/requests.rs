//! Whether a player asks for a person or a place that the notes lack.

use super::{By, Reading};
use crate::syntax::{PhraseId, Sort};
use crate::text::vocabulary::{ASKING_WORDS, PLACE_KINDS};

impl Reading<'_> {
    pub fn asks_for_a_name(&self) -> bool {
        let (syntax, prose) = (&self.syntax, self.prose());
        let cues: Vec<&str> = ASKING_WORDS.found_in(&prose.tokens).collect();
        // "Where is Ann?" has its answer in the notes, and "where can I buy rope, Ann?" has not.
        let is_of_known = syntax.clauses.iter().flat_map(|it| &it.subjects).any(|subject| {
            self.meant_by(*subject).is_some_and(|it| it.is_named() && it.id().is_some() && it.id() != self.cast.lead)
        });
        let is_unknown = |phrase: PhraseId| {
            let (head, meant) = (syntax[phrase].head, self.meant_by(phrase));
            let is_stranger = meant.is_some_and(|it| it.by == By::Description && it.ids.is_empty());
            let is_some_place = PLACE_KINDS.has_form(syntax.key(head)) || syntax.word(head).sort == Sort::Person;
            is_stranger || is_some_place && meant.is_none_or(|it| it.ids.is_empty())
        };
        cues.contains(&"name")
            || cues.contains(&"which") && !is_of_known
            || cues.contains(&"seek") && syntax.phrase_ids().any(is_unknown)
    }
}
