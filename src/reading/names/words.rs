//! What a word's spelling alone says of whether it could be a name.

use crate::text::vocabulary::{
    ABSTRACT_ENDINGS, AFFIXES, CAPITALISED_WORDS, INTERJECTIONS, NAME_HEADS, PLACE_KINDS, TITLES,
};
use crate::text::{Shape, Token, is_ordinary};

/// A noise, or an ordinary word that is merely missing from the dictionary.
pub(super) fn is_coined(word: &str) -> bool {
    let is_noise = INTERJECTIONS.has(word)
        || !word.contains(['a', 'e', 'i', 'o', 'u', 'y'])
        || word.as_bytes().windows(3).any(|w| w[0] == w[1] && w[1] == w[2]);
    is_noise || is_derived(word) || word.contains(|c: char| c.is_ascii_digit()) || word.ends_with("n't")
}

/// An ordinary word with an ordinary prefix or ending.
pub(super) fn is_derived(word: &str) -> bool {
    let is_root = |root: &str| root.len() >= 3 && ["", "e", "y"].iter().any(|end| is_ordinary(&format!("{root}{end}")));
    AFFIXES.rows().any(|(end, affix)| {
        if end == "prefix" { word.strip_prefix(affix) } else { word.strip_suffix(affix) }.is_some_and(is_root)
    })
}

/// "NPCs", "DoT": more capitals than small letters.
pub(super) fn is_abbreviation(written: &str) -> bool {
    let capitals = written.chars().filter(|c| c.is_uppercase()).count();
    capitals > 1 && capitals * 2 > written.chars().count()
}

/// The ways in which a word is two ordinary ones, each of at least `shortest` letters.
pub(super) fn halves(word: &str, shortest: usize) -> impl Iterator<Item = (&str, &str)> {
    let splits = (shortest..=word.len().saturating_sub(shortest)).filter(|_| (7..20).contains(&word.len()));
    splits.filter_map(|at| word.split_at_checked(at)).filter(|(first, last)| is_ordinary(first) && is_ordinary(last))
}

pub(in crate::reading) fn is_compound(word: &str) -> bool {
    halves(word, 3).next().is_some()
}

pub(super) fn is_common(token: &Token) -> bool {
    is_ordinary(&token.key)
        || [&CAPITALISED_WORDS, &TITLES, &INTERJECTIONS].iter().any(|list| list.has(&token.key))
        || token.key.strip_suffix('s').is_some_and(|one| one.len() > 4 && CAPITALISED_WORDS.has(one))
        || token.shape == Shape::Number
        || token.key.chars().count() == 1
}

/// "Progress", "Loitering", "Dazed": a quality or state, capitalised for effect.
pub(super) fn is_abstract(word: &Token) -> bool {
    word.key.len() > 5 && ABSTRACT_ENDINGS.rows().any(|(_, ending)| word.key.ends_with(ending))
}

/// A noun with which the names of places, groups and treasures end.
pub(super) fn is_head(word: &Token) -> bool {
    PLACE_KINDS.has_form(&word.key) || NAME_HEADS.has_form(&word.key)
}
