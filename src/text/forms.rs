//! English inflection, worked out from endings and the dictionary.

use std::borrow::Cow;

use frostem::{Algorithm, Stemmer};

use super::dictionary::is_listed;
use super::fold::{fold, words};
use super::vocabulary::{ADVERBS, FUNCTION_WORDS, IRREGULAR_OTHER, IRREGULAR_PAST};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    Present,
    Past,
}

/// The words that this one may be an inflection of.
pub(super) fn bases(word: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let root = |ending| word.strip_suffix(ending).filter(|root: &&str| root.len() >= 2);
    let verb = root("ed").or(root("ing"));
    let undoubled = verb.filter(|root| matches!(root.as_bytes(), [.., a, b] if a == b && a.is_ascii()));
    let found = [
        IRREGULAR_PAST.group(word).map(Cow::from),
        IRREGULAR_OTHER.group(word).map(Cow::from),
        root("ies").or(root("ied")).map(|root| [root, "y"].concat().into()),
        root("s").filter(|root| !root.ends_with('s')).map(Cow::from),
        root("es").filter(|root| root.ends_with(['s', 'x', 'z', 'h', 'o'])).map(Cow::from),
        verb.map(|root| [root, "e"].concat().into()),
        verb.map(Cow::from),
        undoubled.map(|root| root[..root.len() - 1].into()),
    ];
    found.into_iter().flatten()
}

fn is_verb(base: &str) -> bool {
    let doubled = base.chars().last().map(|last| format!("{base}{last}ing"));
    is_listed(base)
        && (is_listed(&format!("{base}ing"))
            || base.strip_suffix('e').is_some_and(|root| is_listed(&format!("{root}ing")))
            || base.strip_suffix("ie").is_some_and(|root| is_listed(&format!("{root}ying")))
            || doubled.is_some_and(|form| is_listed(&form)))
}

/// The tense of a word that can follow "she" as its verb.
pub fn finite_verb(word: &str) -> Option<Tense> {
    match word {
        "is" | "has" | "does" => Some(Tense::Present),
        _ if IRREGULAR_PAST.has(word) => Some(Tense::Past),
        "saith" | "hath" | "doth" => Some(Tense::Present),
        _ if !is_listed(word) => {
            let root = word.strip_suffix("eth")?;
            (is_verb(root) || is_verb(&format!("{root}e"))).then_some(Tense::Present)
        }
        _ if FUNCTION_WORDS.has(word) => None,
        _ if word.ends_with("ed") => bases(word).any(|base| is_verb(&base)).then_some(Tense::Past),
        _ if word.ends_with('s') => bases(word).any(|base| is_verb(&base)).then_some(Tense::Present),
        _ => None,
    }
}

pub fn is_participle(word: &str) -> bool {
    word.ends_with("ing") && !FUNCTION_WORDS.has(word) && bases(word).any(|base| is_verb(&base))
}

/// Only a quality has a noun in "-ness".
pub fn is_adjective(word: &str) -> bool {
    let root = word.strip_suffix('y').map_or(word.to_owned(), |root| format!("{root}i"));
    is_listed(&format!("{root}ness")) || (word.len() > 5 && word.strip_suffix('y').is_some_and(is_verb))
}

pub fn is_adverb(word: &str) -> bool {
    ADVERBS.has(word) || (word.len() > 4 && word.ends_with("ly") && is_listed(word) && !is_verb(word))
}

/// The stem of a folded word, shared by its irregular forms.
pub fn stem(word: &str) -> String {
    let word = word.strip_suffix("'s").unwrap_or(word);
    let base = IRREGULAR_PAST.group(word).or(IRREGULAR_OTHER.group(word)).unwrap_or(word);
    Stemmer::new(Algorithm::English).stem(base).into_owned()
}

/// The stems of the words that carry a text's meaning.
pub fn content_stems(text: &str) -> impl Iterator<Item = String> + '_ {
    words(text)
        .map(|span| fold(&text[span]))
        .filter(|word| word.len() < 40 && !FUNCTION_WORDS.has(word.strip_suffix("'s").unwrap_or(word)))
        .map(|word| stem(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_verbs_and_their_tense() {
        assert_eq!(finite_verb("nods"), Some(Tense::Present));
        assert_eq!(finite_verb("hurried"), Some(Tense::Past));
        assert_eq!(finite_verb("spoke"), Some(Tense::Past));
        assert_eq!(finite_verb("lanterns"), None);
        assert_eq!(finite_verb("his"), None);
        assert_eq!(stem("sold"), stem("selling"));
    }
}
