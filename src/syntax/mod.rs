//! Reads English once: `words → parts of speech → noun phrases → clauses → their modes`.
//!
//! It knows nothing of campaigns. It is a shallow parser, made for narration, and never fails:
//! words that it cannot place are left in no phrase or clause.

mod clause;
mod lexicon;
mod mode;
mod pattern;
mod phrase;
mod tagger;
#[cfg(test)]
mod tests;
mod word;

use std::ops::Index;

pub use clause::{Clause, Link, Mode};
pub use lexicon::{Meaning, Sort};
pub use pattern::Pattern;
pub(crate) use pattern::patterns;
pub use phrase::{Phrase, Role};
pub use word::{Form, Tag, Tense, Word, finite_verb, is_adverb, is_person_noun};

use crate::text::{Prose, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PhraseId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClauseId(usize);

pub struct Syntax<'t> {
    pub prose: Prose<'t>,
    pub clauses: Vec<Clause>,
    /// The tense in which the scene itself is told.
    pub tense: Tense,
    /// Each voice's part of each sentence. Speech and the narration around it are parsed apart.
    pub stretches: Vec<Span>,
    phrases: Vec<Phrase>,
    // These have an item for each token.
    words: Vec<Word>,
    phrase_of: Vec<Option<PhraseId>>,
    clause_of: Vec<Option<ClauseId>>,
}

impl Index<PhraseId> for Syntax<'_> {
    type Output = Phrase;

    fn index(&self, id: PhraseId) -> &Phrase {
        &self.phrases[id.0]
    }
}

impl Index<ClauseId> for Syntax<'_> {
    type Output = Clause;

    fn index(&self, id: ClauseId) -> &Clause {
        &self.clauses[id.0]
    }
}

impl<'t> Syntax<'t> {
    pub fn read(text: &'t str) -> Self {
        Self::new(Prose::read(text), [])
    }

    /// `names` are the tokens that are known to be names, whatever else their words may mean.
    pub fn new(prose: Prose<'t>, names: impl IntoIterator<Item = Span>) -> Self {
        let count = prose.tokens.len();
        let mut is_name = vec![false; count];
        names.into_iter().for_each(|name| is_name.get_mut(name).unwrap_or_default().fill(true));
        let (mut stretches, mut words) = (Vec::new(), Vec::with_capacity(count));
        for tokens in prose.tokens.chunk_by(|a, b| (a.sentence, a.quote) == (b.sentence, b.quote)) {
            let stretch = words.len()..words.len() + tokens.len();
            words.extend(tagger::tag(tokens, &is_name[stretch.clone()]));
            stretches.push(stretch);
        }
        let (phrase_of, clause_of) = (vec![None; count], vec![None; count]);
        let (clauses, phrases, tense) = (Vec::new(), Vec::new(), Tense::Present);
        let mut syntax =
            Self { prose, clauses, tense, stretches: stretches.clone(), phrases, words, phrase_of, clause_of };
        for stretch in &stretches {
            syntax.find_phrases(stretch);
            syntax.find_clauses(stretch);
        }
        syntax.tense = syntax.narration_tense();
        for id in (0..syntax.clauses.len()).map(ClauseId) {
            syntax.clauses[id.0].mode = syntax.mode_of(id);
        }
        syntax
    }

    /// Past either end, this and the next three give an empty mark.
    pub fn word(&self, at: usize) -> Word {
        self.words.get(at).copied().unwrap_or_default()
    }

    pub fn tag(&self, at: usize) -> Tag {
        self.word(at).tag
    }

    pub fn key(&self, at: usize) -> &str {
        self.prose.key(at)
    }

    /// The word as a dictionary has it. The `'s` of "she's" is "be".
    pub fn lemma(&self, at: usize) -> &str {
        match self.word(at) {
            Word { has_verb: true, .. } => "be",
            Word { lemma: "", .. } => self.key(at),
            word => word.lemma,
        }
    }

    pub fn phrase_ids(&self) -> impl Iterator<Item = PhraseId> + use<> {
        (0..self.phrases.len()).map(PhraseId)
    }

    pub fn phrase_id_at(&self, at: usize) -> Option<PhraseId> {
        *self.phrase_of.get(at)?
    }

    /// The phrase whose head a token is.
    pub fn headed_by(&self, at: usize) -> Option<PhraseId> {
        self.phrase_id_at(at).filter(|id| self[*id].head == at)
    }

    /// The phrase that has a place in the clause: "the streets of Ashby" for "Ashby", "Ann" for "the cook".
    pub fn whole(&self, id: PhraseId) -> PhraseId {
        let outer = |it: &PhraseId| match self[*it].role {
            Role::Owner(other) | Role::Gloss(other) => Some(other),
            _ => self[*it].part,
        };
        std::iter::successors(Some(id), outer).take(8).last().unwrap_or(id)
    }

    /// The clause that a token's phrase serves, or else that it stands in.
    pub fn clause_at(&self, at: usize) -> Option<&Clause> {
        let served = self.phrase_id_at(at).and_then(|id| self[self.whole(id)].clause);
        served.or(*self.clause_of.get(at)?).map(|id| &self[id])
    }

    pub fn stretch_at(&self, at: usize) -> Span {
        self.stretches.get(self.stretches.partition_point(|it| it.end <= at)).cloned().unwrap_or(at..at)
    }

    /// The phrases that some tokens hold the heads of.
    pub fn phrases_in(&self, tokens: Span) -> impl DoubleEndedIterator<Item = PhraseId> + '_ {
        tokens.filter_map(|at| self.headed_by(at))
    }

    /// The preposition before a phrase, or "".
    pub fn preposition(&self, id: PhraseId) -> &str {
        if let Role::After(at) = self[id].role { self.key(at) } else { "" }
    }
}
