//! Noun phrases: their heads, owners and the phrases that rename them.

use super::lexicon::Sort;
use super::word::Tag;
use super::{ClauseId, PhraseId, Syntax};
use crate::text::Span;

/// What a phrase does in its sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Subject,
    /// Also what follows "is".
    Object,
    /// It follows this preposition.
    After(usize),
    /// It owns this phrase.
    Owner(PhraseId),
    /// It renames this phrase, as in "Ann, the cook".
    Gloss(PhraseId),
    Loose,
}

#[derive(Debug, Clone)]
pub struct Phrase {
    /// With its determiner and modifiers, but not its owner.
    pub tokens: Span,
    pub head: usize,
    pub role: Role,
    pub owner: Option<PhraseId>,
    /// The phrase that it follows with "of".
    pub part: Option<PhraseId>,
    pub(super) clause: Option<ClauseId>,
}

impl Syntax<'_> {
    pub(super) fn find_phrases(&mut self, stretch: &Span) {
        let (first, mut at) = (self.phrases.len(), stretch.start);
        while at < stretch.end {
            let Some(head) = self.head_from(at, stretch) else {
                at += 1;
                continue;
            };
            let id = PhraseId(self.phrases.len());
            let previous = id.0.checked_sub(1).filter(|it| *it >= first).map(PhraseId);
            let is_owner = |it: &PhraseId| {
                let head = self[*it].head;
                (self.words[head].is_owner || self.tag(head) == Tag::Possessive)
                    && (head + 1..at).all(|gap| self.key(gap) == "'")
            };
            let owner = previous.filter(is_owner);
            let mut phrase = Phrase { tokens: at..head + 1, head, role: Role::Loose, owner, part: None, clause: None };
            if let Some(owner) = owner {
                // The owned phrase takes over the place in the sentence.
                phrase.role = std::mem::replace(&mut self.phrases[owner.0].role, Role::Owner(id));
                phrase.part = self.phrases[owner.0].part.take();
            } else if at > stretch.start && self.tag(at - 1) == Tag::Preposition {
                phrase.role = Role::After(at - 1);
                phrase.part = previous.filter(|it| self.key(at - 1) == "of" && self[*it].head + 2 == at);
            }
            self.phrase_of[at..=head].fill(Some(id));
            self.phrases.push(phrase);
            at = head + 1;
        }
        for id in (first + 1..self.phrases.len()).map(PhraseId) {
            if let Some(host) = self.renamed_by(id, first, stretch) {
                self.phrases[id.0].role = Role::Gloss(host);
            }
        }
    }

    /// The head of the phrase that starts here, if one does.
    fn head_from(&self, start: usize, stretch: &Span) -> Option<usize> {
        match self.tag(start) {
            Tag::Pronoun | Tag::Possessive => return Some(start),
            Tag::Determiner | Tag::Number | Tag::Adjective | Tag::Noun | Tag::Name => {}
            _ => return None,
        }
        let mut head = None;
        for at in (start..stretch.end).take(14) {
            let before = (at > start).then(|| self.tag(at - 1));
            let goes_on = match self.tag(at) {
                Tag::Determiner => at == start,
                // "The cook Ann" is two phrases.
                Tag::Name => {
                    before != Some(Tag::Noun)
                        || at == start + 1
                            && self.prose.tokens[start].is_capitalised()
                            && self.words[start].sort == Sort::Person
                }
                Tag::Noun => true,
                Tag::Adjective => {
                    head.is_none()
                        || self.prose.tokens[at].joined
                        || before == Some(Tag::Name) && self.tag(at + 1) == Tag::Noun
                }
                Tag::Number => head.is_none(),
                Tag::Adverb => head.is_none() && self.tag(at + 1) == Tag::Adjective,
                Tag::Mark if self.key(at) == "." => self.tag(at + 1) == Tag::Name && at + 1 < stretch.end,
                Tag::Mark | Tag::Conjunction => {
                    head.is_none()
                        && before == Some(Tag::Adjective)
                        && self.tag(at + 1) == Tag::Adjective
                        && self.prose.tokens[at].is(&[",", "and"])
                }
                _ => false,
            };
            if !goes_on {
                break;
            }
            head = if self.tag(at).is_noun() { Some(at) } else { head.filter(|_| self.tag(at) != Tag::Adjective) };
            if self.words[at].is_owner || self.words[at].has_verb {
                break;
            }
        }
        head.or((self.tag(start) == Tag::Number).then_some(start))
    }

    /// The phrase that this one renames. One of the two is a name.
    fn renamed_by(&self, id: PhraseId, first: usize, stretch: &Span) -> Option<PhraseId> {
        let (phrase, start) = (&self[id], self.start_of(id));
        let mut before = (first..id.0).rev().map(PhraseId).find(|it| self[*it].head < start)?;
        let gap = self[before].head + 1..start;
        let is_name = |it: PhraseId| self.tag(self[it].head) == Tag::Name;
        let is_person = |it: PhraseId| {
            self.tag(self[it].head) == Tag::Noun
                && matches!(self.words[self[it].head].sort, Sort::Person | Sort::Doer | Sort::Animal)
        };
        // "The keeper of the gate, Ann".
        while let Some(whole) = self[before].part.filter(|_| is_name(id) && !is_person(before)) {
            before = whole;
        }
        if phrase.role != Role::Loose || is_name(id) == is_name(before) || self.tag(phrase.head) == Tag::Pronoun {
            return None;
        }
        let (next, goes_on) = (phrase.head + 1, |at: usize| at < stretch.end && self.tag(at).is_finite());
        let is_gloss = match gap.len() {
            0 if is_name(id) => self.words[self[before].head].sort == Sort::Person,
            0 => {
                self.key(start) == "the"
                    && is_person(id)
                    && !matches!(self[before].role, Role::After(_) if goes_on(next))
            }
            1 if self.prose.tokens[gap.start].is(&[",", "—", "("]) => {
                let is_listed = self.key(next) == "and" && !is_person(id)
                    || self.key(next) == ","
                        && self.key(next + 1) == "and"
                        && self.phrase_of.get(next + 2).is_some_and(Option::is_some);
                let is_fronted = matches!(self[before].role, Role::After(_))
                    && !(stretch.start..start).any(|at| self.tag(at).is_finite());
                let has_article =
                    matches!(self.tag(start), Tag::Determiner | Tag::Possessive) || phrase.owner.is_some();
                // In "you need a guide, Tom" he is only spoken to.
                let is_fit = if is_name(id) {
                    is_person(before) && (self.prose.tokens[start].is_narration() || self[before].owner.is_some())
                } else {
                    is_person(id)
                        || has_article
                            && self.words[phrase.head].sort != Sort::Body
                            && self.tag(start) != Tag::Possessive
                };
                is_fit && !is_listed && !is_fronted && !goes_on(next)
            }
            _ => false,
        };
        is_gloss.then_some(before)
    }

    /// The first token of a phrase, counting its owners.
    pub fn start_of(&self, id: PhraseId) -> usize {
        std::iter::successors(Some(id), |it| self[*it].owner).last().map_or(0, |first| self[first].tokens.start)
    }
}
