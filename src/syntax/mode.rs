//! Whether a clause states something, or only denies, asks, supposes or recalls it.

use super::clause::{Clause, Link, Mode};
use super::phrase::Role;
use super::word::{Form, Tag, Tense};
use super::{ClauseId, Syntax};
use crate::text::vocabulary::{DENIALS, MODE_CUES, MODE_OPENERS, MODE_VERBS, PERCEPTION_VERBS, SPEECH_VERBS};
use crate::text::{Clitic, List, Span};

impl Syntax<'_> {
    /// Present unless most narrated verbs are past. Speech tags weigh double, as they are never about another time.
    pub(super) fn narration_tense(&self) -> Tense {
        let is_told = |it: &&Clause| {
            self.prose.tokens[it.verb].is_narration()
                && it.link == Link::Main
                && !it.subjects.is_empty()
                && self.tag(it.verbs.start) != Tag::Modal
        };
        let vote = |clause: &Clause| {
            let weight = if SPEECH_VERBS.has(self.lemma(clause.verb)) { 2 } else { 1 };
            clause.tense.map_or(0, |tense| if tense == Tense::Past { -2 * weight } else { 3 * weight })
        };
        if self.clauses.iter().filter(is_told).map(vote).sum::<i64>() < 0 { Tense::Past } else { Tense::Present }
    }

    /// The mode that the first entry of a list within some tokens gives.
    fn cued(&self, list: &List, tokens: Span) -> Option<Mode> {
        let cue = |at: usize| list.starts_exactly(&self.prose.tokens[at..tokens.end])?.1.first()?.parse().ok();
        tokens.clone().filter(|at| self.tag(*at) != Tag::Name).find_map(cue)
    }

    /// Of a stretch that has no verb.
    pub(super) fn mode_of_words(&self, stretch: &Span) -> Mode {
        self.asked(stretch)
            .or(self.cued(&MODE_CUES, stretch.clone()))
            .or(self.cued(&MODE_OPENERS, stretch.clone()))
            .unwrap_or(Mode::Stated)
    }

    fn asked(&self, stretch: &Span) -> Option<Mode> {
        stretch.clone().rev().take(2).any(|at| self.key(at) == "?").then_some(Mode::Asked)
    }

    /// Those before it already have theirs.
    pub(super) fn mode_of(&self, id: ClauseId) -> Mode {
        let clause = &self[id];
        let (stretch, lead) = (self.stretch_at(clause.verb), clause.verbs.start);
        let parent = clause.parent.map(|it| &self[it]);
        let by_parent = parent.and_then(|parent| {
            let by_verb = MODE_VERBS.group(self.lemma(parent.verb)).and_then(|group| group.parse().ok());
            let is_within = clause.link == Link::Complement
                || clause.link == Link::Relative
                    && parent.objects.len() < 2
                    && self.tag(clause.tokens.start) != Tag::Relative
                || self.key(clause.tokens.start + 1) == "that" && clause.link != Link::Main;
            let is_under = matches!(clause.link, Link::Participial | Link::Complement | Link::Relative)
                || clause.link == Link::Joined && parent.link != Link::Main;
            let is_bound =
                clause.link == Link::Main && parent.link == Link::Complement && self.key(clause.tokens.start) == "and";
            by_verb
                .filter(|_| {
                    is_within
                        || clause.link == Link::Participial && self.key(clause.tokens.start.wrapping_sub(1)) != ","
                })
                .or(Some(parent.mode)
                    .filter(|mode| (is_under || is_bound) && !matches!(mode, Mode::Stated | Mode::Negated)))
        });
        let by_verbs = match self.tag(lead) {
            _ if self.prose.tokens[lead].clitic == Clitic::Will => Some(Mode::Planned),
            _ if self.prose.tokens[lead].clitic == Clitic::Would
                && self.tag(clause.verb) != Tag::Verb(Form::Infinitive) =>
            {
                Some(Mode::Remembered)
            }
            _ if self.prose.tokens[lead].clitic == Clitic::Would => Some(Mode::Supposed),
            Tag::Modal if self.key(lead).starts_with('c') && PERCEPTION_VERBS.has(self.lemma(clause.verb)) => None,
            Tag::Modal => self.cued(&MODE_OPENERS, lead..lead + 1).or(Some(Mode::Supposed)),
            Tag::Verb(Form::Infinitive) => Some(Mode::Planned),
            Tag::Verb(Form::Past)
                if clause.is_perfect || self.tense == Tense::Present || !self.prose.tokens[lead].is_narration() =>
            {
                Some(Mode::Remembered)
            }
            _ => None,
        };
        let opening = clause.tokens.start
            ..clause.subjects.first().map_or(lead, |it| self.start_of(*it)).clamp(clause.tokens.start, lead);
        let adverbs = (opening.end..lead)
            .filter(|at| self.tag(*at) == Tag::Adverb)
            .find_map(|at| self.cued(&MODE_OPENERS, at..at + 1));
        // "Perhaps" and "if" open a clause. Before a comma, "like" only opens a phrase.
        let opening =
            opening.clone().rfind(|at| self.key(*at) == ",").map_or(opening.start, |comma| comma + 1)..opening.end;
        let is_denied = (opening.end..clause.verbs.end + 1)
            .filter(|at| clause.tokens.contains(at))
            .any(|at| DENIALS.has(self.key(at)) && (at <= clause.verb || self.tag(at) == Tag::Not));
        let is_denied = is_denied || clause.objects.first().is_some_and(|it| DENIALS.has(self.key(self.start_of(*it))));
        self.asked(&stretch)
            .or(self.cued(&MODE_OPENERS, opening))
            .or(adverbs)
            .or(by_parent.filter(|mode| !mode.is_factual()))
            .or(by_verbs.filter(|mode| !mode.is_factual()))
            .or(is_denied.then_some(Mode::Negated))
            .or(self.cued(&MODE_CUES, stretch.start..clause.tokens.end))
            .or(by_parent)
            .or(by_verbs)
            .unwrap_or(Mode::Stated)
    }

    /// Of the clause that a token is in, unless its phrase is only a likeness: "as bald as an egg".
    pub fn mode_at(&self, at: usize) -> Mode {
        let whole = self.phrase_id_at(at).map(|it| &self[self.whole(it)]);
        match whole.map(|it| it.role) {
            Some(Role::After(word))
                if self.cued(&MODE_OPENERS, word..word + 1) == Some(Mode::Compared)
                    || self.key(word) == "as" && self.prose.key_before(word, 2) == "as" =>
            {
                Mode::Compared
            }
            _ => self.clause_at(at).map_or_else(|| self.mode_of_words(&self.stretch_at(at)), |clause| clause.mode),
        }
    }
}
