//! Chooses each word's part of speech, from left to right, by what stands on either side of it.

use super::lexicon::Entry;
use super::word::{Ending, Form, Options, Tag, Word};
use crate::text::vocabulary::{ADVERBS, AUXILIARY_FORMS, CLOSED_WORDS, MODE_VERBS};
use crate::text::{Clitic, Shape, Token};

/// What the words so far leave room for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum After {
    Start,
    /// A determiner, owner or adjective, so a noun is due.
    Modifier,
    Preposition,
    To,
    Modal,
    Be,
    Have,
    /// A pronoun or relative that can only be followed by its verb.
    Subject,
    Noun,
    Verb,
    /// A comma or a conjunction.
    Joint,
}

/// Whether the clause still lacks its verb, as what that adds to a word's weight as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Need {
    No = -5,
    Maybe = 1,
    Sure = 5,
}

const NEVER: i32 = -99;

struct Tagger<'a> {
    tokens: &'a [Token],
    options: Vec<Options>,
    words: Vec<Word>,
    after: After,
    need: Need,
    /// A subject is waiting for its verb behind an aside.
    is_waiting: bool,
    last_verb: Option<Ending>,
}

/// `tokens` are one voice's part of a sentence, and `is_name` says which are known for names.
pub(super) fn tag(tokens: &[Token], is_name: &[bool]) -> Vec<Word> {
    let options = tokens.iter().map(|token| Options::of(&token.key)).collect();
    let mut tagger = Tagger {
        tokens,
        options,
        words: Vec::new(),
        after: After::Start,
        need: Need::Sure,
        is_waiting: false,
        last_verb: None,
    };
    for (at, is_name) in is_name.iter().enumerate().take(tokens.len()) {
        let word = tagger.choose(at, *is_name);
        let word = tagger.with_clitic(at, word);
        tagger.advance(at, word);
    }
    tagger.words
}

fn plain(tag: Tag) -> Word {
    Word { tag, ..Word::default() }
}

impl Tagger<'_> {
    fn closed(&self, at: usize) -> &str {
        self.options.get(at).and_then(|it| it.closed).unwrap_or_default()
    }

    fn is_named(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|it| it.shape == Shape::Title && !it.opens && it.key != "i")
    }

    fn is_nominal(&self, at: usize) -> bool {
        let modifies = |it: &Options| {
            it.closed.is_none() && it.verbs.iter().any(|(ending, _)| !matches!(ending, Ending::None | Ending::S))
        };
        self.is_named(at)
            || self.tokens.get(at + 1).is_some_and(|next| next.joined)
            || self.options.get(at).is_some_and(|it| {
                it.is_nominal() || modifies(it) && self.options.get(at + 1).is_some_and(Options::is_nominal)
            })
    }

    fn starts_object(&self, at: usize) -> bool {
        matches!(self.closed(at), "determiner" | "possessive" | "object" | "pronoun" | "her") || self.is_named(at)
    }

    /// Whether a word can hardly be anything but a finite verb, with `noun` before it.
    fn is_surely_verb(&self, at: usize, noun: &Options) -> bool {
        let Some(options) =
            self.options.get(at).filter(|_| self.tokens[at].shape == Shape::Lower && !self.tokens[at].joined)
        else {
            return false;
        };
        let agreeing = options.verb(if noun.is_plural { Ending::None } else { Ending::S });
        let is_likelier = |verb: Entry| {
            verb.verb > options.noun.noun.max(options.adjective).max(options.adverb) + 1 || self.starts_object(at + 1)
        };
        matches!(options.closed, Some("modal" | "be" | "have" | "do"))
            || options.closed.is_none() && agreeing.or(options.verb(Ending::Ed)).is_some_and(is_likelier)
    }

    /// "Just about", "at last".
    fn is_in_adverb(&self, at: usize) -> bool {
        let starts = |at: usize| ADVERBS.starts_exactly(&self.tokens[at..]).is_some_and(|(length, _)| length == 2);
        self.after != After::Modifier
            && !self.starts_object(at + 1)
            && (starts(at) || at.checked_sub(1).is_some_and(|it| starts(it) && self.words[it].tag == Tag::Adverb))
    }

    fn choose(&self, at: usize, is_name: bool) -> Word {
        let (token, options) = (&self.tokens[at], &self.options[at]);
        let noun = Word {
            tag: Tag::Noun,
            lemma: options.noun.word,
            sort: options.noun.sort,
            is_plural: options.is_plural,
            is_quality: options.adjective > options.noun.noun,
            ..Word::default()
        };
        let is_strange = options.noun.word.is_empty()
            && options.verbs.is_empty()
            && options.closed.is_none()
            && options.adverb + options.adjective == 0;
        match token.shape {
            _ if is_name => Word { tag: Tag::Name, ..noun },
            Shape::Mark => plain(Tag::Mark),
            Shape::Number => plain(Tag::Number),
            _ if self.is_in_adverb(at) => plain(Tag::Adverb),
            Shape::Title if self.is_named(at) && !matches!(self.closed(at), "determiner") || is_strange => {
                Word { tag: Tag::Name, ..noun }
            }
            _ if self.tokens.get(at + 1).is_some_and(|next| next.joined) => Word { tag: Tag::Adjective, ..noun },
            _ if token.joined => {
                let is_noun =
                    options.noun.noun > 0 && (!self.is_nominal(at + 1) || self.is_surely_verb(at + 1, options));
                Word { tag: if is_noun { Tag::Noun } else { Tag::Adjective }, ..noun }
            }
            _ => {
                options.closed.and_then(|group| self.closed_word(at, group)).unwrap_or_else(|| self.open_word(at, noun))
            }
        }
    }

    /// `None` where it is an ordinary word after all: "the past", "they like it".
    fn closed_word(&self, at: usize, group: &'static str) -> Option<Word> {
        let (options, key) = (&self.options[at], self.tokens[at].key.as_str());
        let follows_article =
            at.checked_sub(1).is_some_and(|it| matches!(self.closed(it), "determiner" | "possessive"));
        let leads_noun = self.is_nominal(at + 1) && self.tokens[at].clitic == Clitic::None
            || self.tokens.get(at + 1).is_some_and(|next| next.shape == Shape::Number)
            || self.closed(at + 1) == "number";
        let tag = match group {
            "preposition" | "modal" | "adverb" if follows_article && options.noun.noun + options.adjective > 0 => {
                return None;
            }
            "preposition" if key == "like" && matches!(self.after, After::Subject | After::Modal | After::To) => {
                return None;
            }
            "be" | "have" | "do" => {
                let form = match AUXILIARY_FORMS.group(key) {
                    Some("past") if self.after == After::Have => Form::Participle,
                    Some("past") => Form::Past,
                    Some("participle") => Form::Participle,
                    Some("gerund") => Form::Gerund,
                    _ if matches!(self.after, After::To | After::Modal) || key == "be" => Form::Infinitive,
                    _ => Form::Present,
                };
                return Some(Word { lemma: group, ..plain(Tag::Verb(form)) });
            }
            "subject" | "object" => Tag::Pronoun,
            "her"
                if leads_noun && self.options.get(at + 1).is_some_and(|next| next.adverb < 8 || next.noun.noun > 4) =>
            {
                Tag::Possessive
            }
            "her" => Tag::Pronoun,
            "that"
                if self.after == After::Noun
                    && (self.is_surely_verb(at + 1, options)
                        || self.options.get(at + 1).is_some_and(|it| !it.verbs.is_empty() && it.noun.noun < 8)) =>
            {
                Tag::Relative
            }
            "that"
                if matches!(self.after, After::Noun | After::Verb | After::Be)
                    && (self.starts_object(at + 1) || matches!(self.closed(at + 1), "subject" | "pointer")) =>
            {
                Tag::Subordinator
            }
            "that" | "pointer"
                if leads_noun && (self.after == After::Preposition || !self.is_surely_verb(at + 1, options)) =>
            {
                Tag::Determiner
            }
            "that" | "pointer" => Tag::Pronoun,
            "to" => {
                let next = self.options.get(at + 1).filter(|_| !self.is_named(at + 1));
                let is_verb = next.is_some_and(|it| {
                    it.verb(Ending::None)
                        .is_some_and(|verb| verb.verb + 1 >= it.noun.noun || self.starts_object(at + 2))
                });
                if is_verb && matches!(self.closed(at + 1), "" | "be" | "have" | "do") {
                    Tag::To
                } else {
                    Tag::Preposition
                }
            }
            other => other.parse().ok()?,
        };
        Some(plain(tag))
    }

    fn open_word(&self, at: usize, noun: Word) -> Word {
        let options = &self.options[at];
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

    /// What its place adds to a word's weight as a verb, and what it would be there.
    fn as_verb(&self, at: usize, ending: Ending, leads_noun: bool) -> (i32, Tag) {
        use {After as A, Ending as E};
        let follows = match self.closed(at + 1) {
            _ if self.starts_object(at + 1) => 4,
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
                if ending == E::Ed && is_passive && follows < 4 && subject.tag == Tag::Noun {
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

    fn with_clitic(&self, at: usize, word: Word) -> Word {
        let next = self.options.get(at + 1);
        let is_verb = || {
            !word.tag.is_noun()
                || matches!(self.closed(at + 1), "determiner" | "not" | "be" | "possessive")
                || self.closed(at + 1) == "adverb" && !self.is_nominal(at + 2)
                || next.is_some_and(|it| it.verb(Ending::Ing).is_some() && it.noun.noun < 8) && !self.is_nominal(at + 2)
        };
        match self.tokens[at].clitic {
            Clitic::None => word,
            Clitic::S if self.tokens.get(at + 1).is_some_and(|it| it.key == "'") || !is_verb() => {
                Word { is_owner: true, ..word }
            }
            _ => Word { has_verb: true, ..word },
        }
    }

    fn advance(&mut self, at: usize, word: Word) {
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
