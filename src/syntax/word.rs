//! A word's part of speech, and the parts that it could have had.

use super::lexicon::{Entry, Sort};
use crate::text::Recall;
use crate::text::vocabulary::{
    ADVERBS, AUXILIARY_FORMS, CLOSED_WORDS, IRREGULAR_OTHER, IRREGULAR_PAST, PERSON_ENDINGS, PERSON_NOUNS, SPECIES,
    TITLES, TRADES,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    Present,
    Past,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Infinitive,
    Present,
    Past,
    Participle,
    Gerund,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Tag {
    Noun,
    Name,
    Pronoun,
    /// "His", "my".
    Possessive,
    Determiner,
    Number,
    Adjective,
    Adverb,
    #[strum(disabled)]
    Verb(Form),
    Modal,
    Not,
    Preposition,
    /// Before an infinitive.
    To,
    Conjunction,
    Subordinator,
    Relative,
    #[default]
    Mark,
}

impl Tag {
    pub fn is_noun(self) -> bool {
        matches!(self, Self::Noun | Self::Name)
    }

    pub fn is_finite(self) -> bool {
        matches!(self, Self::Verb(Form::Present | Form::Past) | Self::Modal)
    }

    pub(super) fn is_filler(self) -> bool {
        matches!(self, Self::Adverb | Self::Not)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Word {
    pub tag: Tag,
    /// Empty for a word that the lexicon lacks.
    pub(super) lemma: &'static str,
    pub sort: Sort,
    pub is_plural: bool,
    /// Out of context, it is more often an adjective than a noun.
    pub is_quality: bool,
    /// Its `'s` says whose the next phrase is.
    pub is_owner: bool,
    /// A verb is joined to it, as in "she's" and "we'll".
    pub(super) has_verb: bool,
}

/// How a word would be a verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    None,
    S,
    Ed,
    En,
    Ing,
}

/// What a word could be, out of context.
#[derive(Debug, Clone, Default)]
pub(super) struct Options {
    /// Its group in `CLOSED_WORDS`.
    pub closed: Option<&'static str>,
    pub noun: Entry,
    pub is_plural: bool,
    pub verbs: Vec<(Ending, Entry)>,
    pub adjective: u8,
    pub adverb: u8,
}

impl Options {
    pub fn of(key: &str) -> Self {
        thread_local!(static KNOWN: Recall<Options> = Recall::default());
        KNOWN.with(|known| known.get_or(key, || Self::find(key)))
    }

    fn find(key: &str) -> Self {
        if !key.starts_with(char::is_alphabetic) {
            return Self::default();
        }
        let closed = CLOSED_WORDS.group(key);
        // A third of any text is words that can be nothing else.
        if matches!(closed, Some("determiner" | "possessive" | "subject" | "object" | "conjunction" | "to" | "her")) {
            return Self { closed, ..Self::default() };
        }
        let own = Entry::of(key).unwrap_or_default();
        let mut found = Self { closed, noun: own, adjective: own.adjective, adverb: own.adverb, ..Self::default() };
        let ending = match key {
            _ if IRREGULAR_PAST.has(key) => Ending::Ed,
            _ if key.ends_with("ing") => Ending::Ing,
            _ if key.ends_with('s') => Ending::S,
            _ if IRREGULAR_OTHER.has(key) || own.past_of.is_some() && key.ends_with('n') => Ending::En,
            _ => Ending::Ed,
        };
        let irregular = own.past_of.and_then(Entry::of);
        let base = Entry::of_bases(key).filter(|it| it.verb > 0).take(1).chain(irregular).next();
        found
            .verbs
            .extend(base.map(|base| (ending, base)).into_iter().chain((own.verb > 0).then_some((Ending::None, own))));
        let singular = Entry::of_bases(key).find(|it| it.noun > 0 && ending == Ending::S);
        if let Some(singular) = own.plural_of.and_then(Entry::of).or(singular) {
            (found.noun, found.is_plural) = (singular, true);
        }
        if found.noun.noun + found.adjective + found.adverb == 0 && found.verbs.is_empty() {
            found.guess(key);
        }
        if is_person_noun(key) || own.word.is_empty() && ends_as_person(key) {
            found.noun = Entry { sort: Sort::Person, noun: found.noun.noun.max(5), ..found.noun };
        }
        found
    }

    /// For a word that the lexicon lacks, by how it ends.
    fn guess(&mut self, key: &str) {
        let (likely, root) = (Entry { noun: 6, verb: 6, ..Entry::default() }, |ending| key.strip_suffix(ending));
        let is_compared = |root: &str| {
            [root.to_owned(), format!("{root}e")].iter().any(|it| Entry::of(it).is_some_and(|it| it.adjective > 5))
        };
        if root("er").or(root("est")).is_some_and(is_compared) {
            self.adjective = 9;
        } else if key.len() > 5 && key.ends_with("ly") {
            self.adverb = 9;
        } else if key.len() > 5 && key.ends_with("ed") {
            self.verbs.push((Ending::Ed, likely));
        } else if key.len() > 5 && key.ends_with("eth") {
            self.verbs.push((Ending::S, likely));
        } else {
            (self.noun, self.is_plural) = (likely, key.ends_with('s') && !key.ends_with("ss"));
        }
    }

    pub fn verb(&self, ending: Ending) -> Option<Entry> {
        self.verbs.iter().find(|(own, _)| *own == ending).map(|(_, entry)| *entry)
    }

    /// Whether it could go on a noun phrase.
    pub fn is_nominal(&self) -> bool {
        self.closed.is_none() && (self.noun.noun > 0 || self.adjective > 0)
    }
}

/// The tense of a word that could follow "she" as its verb, whatever its place.
pub fn finite_verb(word: &str) -> Option<Tense> {
    let options = Options::of(word);
    match (options.closed, AUXILIARY_FORMS.group(word)) {
        (Some("be" | "have" | "do"), Some("past")) => Some(Tense::Past),
        (Some("be" | "have" | "do"), None) => word.ends_with('s').then_some(Tense::Present),
        (None, _) => options.verb(Ending::Ed).map(|_| Tense::Past).or(options.verb(Ending::S).map(|_| Tense::Present)),
        _ => None,
    }
}

pub fn is_adverb(word: &str) -> bool {
    ADVERBS.has(word) || word.ends_with("ly") && Options::of(word).adverb > 5
}

/// Whether a word is on our own lists of people. The lexicon knows nothing of halflings.
pub fn is_person_noun(word: &str) -> bool {
    [&PERSON_NOUNS, &TRADES, &SPECIES].iter().any(|list| list.has(word))
        || TITLES.has(word)
            && Entry::of(word).is_none_or(|it| it.noun >= it.adjective && !matches!(it.sort, Sort::Thing | Sort::Body))
}

/// "Stationmistress", "lamplighter": a calling that no list has.
fn ends_as_person(word: &str) -> bool {
    let is_word = |root: &str| root.len() > 2 && Entry::of(root).is_some();
    let is_calling = |(first, last): (&str, &str)| {
        last.len() > 4 && is_word(first) && Entry::of(last).is_some_and(|it| it.sort == Sort::Person)
    };
    PERSON_ENDINGS.rows().any(|(_, ending)| word.strip_suffix(ending).is_some_and(is_word))
        || word.len() < 24
            && word.ends_with("er")
            && (3..word.len()).filter_map(|at| word.split_at_checked(at)).any(is_calling)
}
