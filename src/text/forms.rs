//! English inflection, worked out from endings and the dictionary.

use std::borrow::Cow;

use frostem::{Algorithm, Stemmer};

use super::Recall;
use super::fold::{fold, words};
use super::vocabulary::{FUNCTION_WORDS, IRREGULAR_OTHER, IRREGULAR_PAST};

/// The words that this one may be an inflection of.
pub fn bases(word: &str) -> impl Iterator<Item = Cow<'_, str>> {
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

/// The stem of a folded word, shared by its irregular forms.
pub fn stem(word: &str) -> String {
    let word = word.strip_suffix("'s").unwrap_or(word);
    let base = IRREGULAR_PAST.group(word).or(IRREGULAR_OTHER.group(word)).unwrap_or(word);
    thread_local!(static KNOWN: Recall<String> = Recall::default());
    KNOWN.with(|known| known.get_or(base, || Stemmer::new(Algorithm::English).stem(base).into_owned()))
}

/// The words that carry a text's meaning, folded.
pub fn content_words(text: &str) -> impl Iterator<Item = String> + '_ {
    words(text)
        .map(|span| fold(&text[span]))
        .filter(|word| word.len() < 40 && !FUNCTION_WORDS.has(word.strip_suffix("'s").unwrap_or(word)))
}

pub fn content_stems(text: &str) -> impl Iterator<Item = String> + '_ {
    content_words(text).map(|word| stem(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_irregular_form_shares_its_stem() {
        assert_eq!(stem("sold"), stem("selling"));
    }
}
