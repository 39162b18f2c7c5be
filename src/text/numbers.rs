//! Numbers, in digits or in words.

use super::vocabulary::{DAY_WORDS, NUMBER_SCALES, NUMBER_VALUES};
use super::{Span, Token, fold, words};

fn value(word: &str) -> Option<u32> {
    NUMBER_VALUES.group(word).unwrap_or(word).parse().ok()
}

/// The number that some tokens start with, and how many of them it takes: "sixty-two", "1,200", "five hundred".
pub fn number_at(tokens: &[Token]) -> Option<(usize, u32)> {
    let key = |at: usize| tokens.get(at).map_or("", |token| token.key.as_str());
    let touches = |at: usize| tokens.get(at).is_some_and(|it| it.span.start == tokens[at - 1].span.end);
    let (mut length, mut number) = (1, value(key(0))?);
    if key(1) == "," && key(2).len() == 3 && touches(1) && touches(2) {
        return Some((3, number.checked_mul(1000)?.checked_add(key(2).parse().ok()?)?));
    }
    let small = |at: usize, below: u32| NUMBER_VALUES.group(key(at))?.parse().ok().filter(|it: &u32| *it < below);
    if let Some(scale) = NUMBER_SCALES.group(key(1)).and_then(|scale| scale.parse().ok()) {
        let at = 2 + usize::from(key(2) == "and");
        (length, number) = (2, number.checked_mul(scale)?);
        if let Some(rest) = small(at, 100) {
            (length, number) = (at + 1, number.checked_add(rest)?);
        }
    }
    match small(length, 10).filter(|_| number % 100 >= 20 && number % 10 == 0) {
        Some(units) => Some((length + 1, number.checked_add(units)?)),
        None => Some((length, number)),
    }
}

/// The bytes of "Day 4" or "day four" in a title, and the number.
pub fn day_in(title: &str) -> Option<(Span, u32)> {
    words(title).zip(words(title).skip(1)).find_map(|(word, number)| {
        let day = value(&fold(title.get(number.clone())?))?;
        DAY_WORDS.has_form(&fold(title.get(word.clone())?)).then_some((word.start..number.end, day))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Prose;

    #[test]
    fn reads_digits_and_words() {
        let read = |text| number_at(&Prose::read(text).tokens).map(|(_, number)| number);
        let texts = ["12 gold", "1,200", "3, 400", "sixty-two", "two hundred and forty-one", "ten three", "many"];
        assert_eq!(texts.map(read), [Some(12), Some(1200), Some(3), Some(62), Some(241), Some(10), None]);
        assert_eq!(day_in("Night (Day Four)"), Some((7..15, 4)));
    }
}
