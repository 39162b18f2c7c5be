//! Weighs an ordinary word as a noun, verb, adjective and adverb.

use super::{After, Need, Tagger, plain};
use crate::syntax::word::{Ending, Form, Tag, Word};
use crate::text::vocabulary::{PARTICLES, SPEECH_VERBS};
use crate::text::{Clitic, Shape};

const NEVER: i32 = -99;

impl Tagger<'_> {
    pub(super) fn open_word(&self, at: usize, noun: Word) -> Word {
        let options = &self.options[at];
        if let Some(verb) = self.speech_tag(at) {
            return verb;
        }
        let (is_before_verb, leads_noun) =
            (self.need != Need::No && self.is_surely_verb(at + 1, options), self.is_nominal(at + 1));
        let leads_noun =
            leads_noun && !is_before_verb && (!self.is_named(at + 1) || options.adjective >= options.noun.noun)
                || self.after == After::Modifier
                    && self.tokens.get(at + 1).is_some_and(|it| it.is(&[",", "and"]))
                    && self.options.get(at + 2).is_some_and(|it| it.closed.is_none() && it.adjective > 5);
        let weigh = |weight: u8, bonus: i32| if weight == 0 { NEVER } else { i32::from(weight) + bonus };
        let is_owner = self.tokens[at].clitic == Clitic::S;
        let as_noun = weigh(
            options.noun.noun,
            i32::from(is_owner) * 20
                + i32::from(is_before_verb) * 3
                + i32::from(self.after == After::Modifier && !leads_noun) * 4,
        );
        let as_adjective = weigh(
            options.adjective,
            if leads_noun && self.after != After::Noun || self.after == After::Be { 3 } else { -1 },
        );
        let as_adverb = weigh(
            options.adverb,
            match self.after {
                After::Modifier => -6,
                After::Verb | After::Noun if !leads_noun => 3,
                _ => 0,
            },
        );
        let others = [(as_adverb, Tag::Adverb), (as_adjective, Tag::Adjective), (as_noun, Tag::Noun)];
        let others = others.map(|(weight, tag)| (weight, Word { tag, ..noun }));
        let verbs = options.verbs.iter().map(|(ending, entry)| {
            let (bonus, tag) = self.as_verb(at, *ending, leads_noun);
            (
                i32::from(entry.verb) + bonus - i32::from(is_before_verb && tag.is_finite()) * 8,
                Word { lemma: entry.word, ..plain(tag) },
            )
        });
        verbs.chain(others).max_by_key(|(weight, _)| *weight).map_or(noun, |(_, word)| word)
    }

    /// After a quotation "whispered Hugh" is a verb and its subject, though "whispered words" is not.
    fn speech_tag(&self, at: usize) -> Option<Word> {
        let verb = self.options[at].verb(Ending::Ed).filter(|_| at == 0 && self.tokens[at].shape == Shape::Lower)?;
        SPEECH_VERBS.has(verb.word).then_some(Word { lemma: verb.word, ..plain(Tag::Verb(Form::Past)) })
    }

    /// What its place adds to a word's weight as a verb, and what it would be there.
    fn as_verb(&self, at: usize, ending: Ending, leads_noun: bool) -> (i32, Tag) {
        use {After as A, Ending as E};
        let follows = match self.closed(at + 1) {
            _ if self.starts_object(at + 1) => 4,
            "" if self.tokens.get(at + 1).is_some_and(|it| PARTICLES.has(&it.key)) && self.starts_object(at + 2) => 4,
            _ if self.tokens.get(at + 1).is_some_and(|next| next.key == "of") => -3,
            "preposition" | "adverb" | "to" => 1,
            _ => 0,
        };
        let finite = if ending == E::Ed { Form::Past } else { Form::Present };
        let (bonus, form) = match (self.after, ending) {
            (A::Modifier | A::Preposition, E::Ed | E::En | E::Ing) if leads_noun => return (1, Tag::Adjective),
            (A::Modifier, E::Ing) => return (-2, Tag::Noun),
            (A::Preposition, E::Ing) => (follows - 1, Form::Gerund),
            (A::Modifier | A::Preposition, E::None) => return (-20, Tag::Noun),
            // The adjective before it was a noun: "the stout nods".
            (A::Modifier | A::Preposition, _) => (follows - 14, finite),
            (A::To | A::Modal, E::None) => (10, Form::Infinitive),
            (A::Be, E::Ing) => (8, Form::Gerund),
            (A::Be | A::Have, E::Ed | E::En) => (4, Form::Participle),
            (A::Start | A::Verb, E::Ed | E::En | E::Ing)
                if leads_noun && follows == 0 && self.options[at].adjective > 0 =>
            {
                return (0, Tag::Adjective);
            }
            (_, E::Ing) => (follows, Form::Gerund),
            (_, E::En) => (0, Form::Participle),
            (A::Subject, _) => (12 + i32::from(ending == E::Ed), finite),
            (A::Noun, _) => {
                let subject = self.words.iter().rfind(|word| !word.tag.is_filler()).copied().unwrap_or_default();
                let is_many = subject.is_plural && subject.tag != Tag::Name
                    || self.words.iter().rev().take(4).any(|it| it.tag == Tag::Conjunction) && subject.tag == Tag::Name;
                // In "the smell of apples fills" the verb agrees with an earlier noun.
                let is_far =
                    self.words.iter().rev().take(5).any(|word| word.tag == Tag::Preposition) && self.need == Need::Sure;
                let agrees =
                    ending == E::Ed || (ending == E::None) == is_many || subject.tag == Tag::Name && ending == E::S;
                let bonus = self.need as i32 + follows + 3 * i32::from(subject.tag != Tag::Noun)
                    - if agrees {
                        0
                    } else if is_far {
                        6
                    } else {
                        11
                    };
                let is_passive = self.need == Need::No
                    || self.need == Need::Maybe && self.tokens.get(at + 1).is_some_and(|next| next.key == "by");
                // In "she waits, her eyes fixed on you" nothing is past.
                let is_aside = self.need == Need::Maybe
                    && self.last_verb == Some(E::S)
                    && matches!(self.tokens.get(at.saturating_sub(4)..at), Some(lead) if lead.iter().any(|it| it.key == ","))
                    && self.words.iter().rev().take(3).any(|it| it.tag == Tag::Possessive);
                if ending == E::Ed && (is_passive || is_aside) && follows < 4 && subject.tag == Tag::Noun {
                    (0, Form::Participle)
                } else {
                    (bonus, finite)
                }
            }
            (A::Joint, _) if self.is_waiting && ending != E::None || self.last_verb == Some(ending) => {
                (follows + 3 + 2 * i32::from(self.is_waiting), finite)
            }
            (A::Start | A::Joint, E::None) => (follows - 3, Form::Infinitive),
            (A::Joint, E::Ed) => (0, Form::Participle),
            (A::Start, _) => (follows - 3, finite),
            (_, E::Ed) => (-1, Form::Participle),
            _ => (follows - 9, if ending == E::None { Form::Infinitive } else { finite }),
        };
        (bonus, Tag::Verb(form))
    }
}
