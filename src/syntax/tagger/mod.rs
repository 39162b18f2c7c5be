//! Chooses each word's part of speech, from left to right, by what stands on either side of it.

mod open;
mod state;

use super::lexicon::Entry;
use super::word::{Ending, Form, Options, Tag, Word};
use crate::text::vocabulary::{ADVERBS, AUXILIARY_FORMS, HOURS, PARTICLES, SEASONS, TIME_UNITS};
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

    /// "Last spring", at the end of its phrase.
    fn is_date(&self, at: usize) -> bool {
        let is_time = |it: &Token| TIME_UNITS.has(&it.key) || HOURS.has(&it.key) || SEASONS.has(&it.key);
        matches!(self.tokens.get(at..), Some([first, unit, rest @ ..])
            if first.is(&["last", "next"]) && is_time(unit) && rest.first().is_none_or(|it| !it.is_word()))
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
            verb.verb > options.noun.noun.max(options.adjective).max(options.adverb) + 1
                || self.starts_object(
                    at + 1 + usize::from(self.tokens.get(at + 1).is_some_and(|it| PARTICLES.has(&it.key))),
                )
        };
        matches!(options.closed, Some("modal" | "be" | "have" | "do"))
            // In "tips back his hat" the verb is the first word.
            || options.closed.is_none() && !PARTICLES.has(&self.tokens[at].key) && agreeing.or(options.verb(Ending::Ed)).is_some_and(is_likelier)
    }

    /// Whether a word stands between a subject pronoun and an object.
    fn wants_verb(&self, at: usize) -> bool {
        let is_after_you = at == 1 && self.tokens[0].key == "you";
        (self.after == After::Subject || is_after_you) && !self.tokens[at].joined && self.starts_object(at + 1)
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
            // "You unshutter the lamp": no dictionary has every verb.
            Shape::Lower if is_strange && self.wants_verb(at) => plain(Tag::Verb(Form::Present)),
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
                if leads_noun
                    && !self.is_named(at + 1)
                    && !(self.after == After::Verb && self.is_date(at + 1))
                    && self.options.get(at + 1).is_some_and(|next| next.adverb < 8 || next.noun.noun > 4) =>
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

    /// The token after `at` if that may be a participle, as in "Ann's already running", and otherwise `at`.
    fn skip_participle(&self, at: usize) -> usize {
        let is_participle =
            |it: &Options| [Ending::Ing, Ending::Ed, Ending::En].iter().any(|end| it.verb(*end).is_some());
        at + usize::from(self.options.get(at).is_some_and(is_participle))
    }

    fn with_clitic(&self, at: usize, word: Word) -> Word {
        let next = self.options.get(at + 1);
        // "Nobody's fool".
        let may_own = word.tag.is_noun()
            || self.tokens[at].key.ends_with("body") && next.is_some_and(|it| it.noun.noun > it.adjective);
        let is_verb = || {
            !may_own
                || matches!(self.closed(at + 1), "determiner" | "not" | "be" | "possessive")
                || self.closed(at + 1) == "adverb" && !self.is_nominal(self.skip_participle(at + 2))
                || next.is_some_and(|it| it.verb(Ending::En).is_some()) && self.starts_object(at + 2)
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
}
