//! What a word, once tagged, leaves room for after it.

use super::{After, Need, Tagger};
use crate::syntax::word::{Ending, Form, Tag, Word};
use crate::text::Clitic;
use crate::text::vocabulary::{CLOSED_WORDS, MODE_VERBS};

impl Tagger<'_> {
    pub(super) fn advance(&mut self, at: usize, word: Word) {
        let token = &self.tokens[at];
        let has_subject = self.need == Need::Sure && matches!(self.after, After::Noun | After::Subject);
        if word.tag.is_finite() || word.has_verb {
            self.is_waiting &= self.after != After::Joint;
            self.last_verb = Some(match word.tag {
                Tag::Verb(Form::Past) => Ending::Ed,
                _ if token.key.ends_with('s') || token.clitic == Clitic::S => Ending::S,
                _ => Ending::None,
            });
            self.need = Need::No;
        }
        let is_opening = matches!(self.after, After::Start | After::Joint)
            || self.after == After::Preposition && self.need != Need::No;
        self.after = match word.tag {
            _ if word.is_owner => After::Modifier,
            _ if word.has_verb => match token.clitic {
                Clitic::Will | Clitic::Would => After::Modal,
                Clitic::Have => After::Have,
                _ => After::Be,
            },
            Tag::Pronoun
                if self.closed(at) == "subject"
                    || is_opening && self.closed(at) != "object" && self.after != After::Preposition =>
            {
                self.need = Need::Sure;
                After::Subject
            }
            Tag::Pronoun
                if token.key == "you"
                    && self.after != After::Verb
                    && self
                        .options
                        .get(at + 1)
                        .is_some_and(|it| it.closed.is_none() && it.verb(Ending::None).is_some()) =>
            {
                After::Subject
            }
            Tag::Noun | Tag::Name | Tag::Pronoun => After::Noun,
            Tag::Adjective
                if matches!(self.after, After::Be | After::Verb | After::Noun) && !self.is_nominal(at + 1) =>
            {
                After::Verb
            }
            Tag::Number if !self.is_nominal(at + 1) => After::Noun,
            Tag::Determiner | Tag::Possessive | Tag::Adjective | Tag::Number => After::Modifier,
            Tag::Adverb | Tag::Not => self.after,
            Tag::Verb(_) if word.lemma == "be" => After::Be,
            Tag::Verb(_) if word.lemma == "have" => After::Have,
            Tag::Verb(_) if word.lemma == "do" => After::Modal,
            Tag::Verb(_) => {
                if self.need == Need::No && MODE_VERBS.has(word.lemma) {
                    self.need = Need::Maybe;
                }
                After::Verb
            }
            Tag::Modal => After::Modal,
            Tag::To => After::To,
            Tag::Preposition if CLOSED_WORDS.groups(&token.key).contains(&"subordinator") => {
                self.need = if self.need == Need::No { Need::Maybe } else { self.need };
                After::Preposition
            }
            Tag::Preposition => After::Preposition,
            Tag::Relative | Tag::Subordinator => {
                self.is_waiting |= has_subject;
                self.need = Need::Sure;
                if word.tag == Tag::Relative && !token.is(&["whose", "what"]) { After::Subject } else { After::Start }
            }
            Tag::Mark if token.is(&[".", "'", "\""]) => self.after,
            Tag::Mark if token.is(&[";", ":"]) => {
                (self.need, self.is_waiting) = (Need::Sure, false);
                After::Start
            }
            Tag::Conjunction | Tag::Mark if self.after == After::Modifier && self.is_nominal(at + 1) => After::Modifier,
            Tag::Conjunction | Tag::Mark => {
                self.is_waiting |= has_subject && word.tag == Tag::Mark;
                self.need = if self.need == Need::No { Need::Maybe } else { self.need };
                After::Joint
            }
        };
        self.words.push(word);
    }
}
