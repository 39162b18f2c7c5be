//! Makes spellings comparable: case, accents and apostrophes are folded away.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Span;
use super::byte_set::ByteSet;

pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    word.nfkd()
        .filter(|c| !is_combining_mark(*c))
        .flat_map(char::to_lowercase)
        .map(|c| if is_apostrophe(c) { '\'' } else { c })
        .collect()
}

#[inline]
pub fn push_folded(text: &mut String, word: &str) {
    if word.is_ascii() {
        let start = text.len();
        text.push_str(word);
        text[start..].make_ascii_lowercase();
    } else {
        text.push_str(&fold(word));
    }
}

/// Folded words joined by single spaces, so `Current_Location` equals `current location`.
pub fn fold_phrase(text: &str) -> String {
    let mut phrase = String::with_capacity(text.len());
    for span in words(text) {
        if !phrase.is_empty() {
            phrase.push(' ');
        }
        push_folded(&mut phrase, &text[span]);
    }
    phrase
}

/// A name as names are compared: folded, and without "the".
pub fn bare_name(name: &str) -> String {
    let phrase = fold_phrase(name);
    phrase.strip_prefix("the ").map(str::to_owned).unwrap_or(phrase)
}

/// Folded words without their `'s`, each between spaces, so that one such text can be sought in another.
pub fn padded(text: &str) -> String {
    format!(" {} ", fold_phrase(text)).replace("'s ", " ")
}

pub(super) fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ')
}

/// Scripts without spaces: each character counts as a word, so names match as sequences.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{115f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{2fa1f}')
}

/// The rest of a Korean syllable or of a voiced kana, where a Mac has stored it in pieces.
fn ends_syllable(c: &char) -> bool {
    matches!(c, '\u{1160}'..='\u{11ff}' | '\u{3099}' | '\u{309a}')
}

/// The end of the word that starts at `start`, which is `start` itself when none does.
#[inline]
pub(super) fn word_end(text: &str, start: usize) -> usize {
    // Nearly every word is plain letters up to a space or a mark.
    let bytes = &text.as_bytes()[start..];
    let plain = bytes.iter().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(bytes.len());
    let end = start + plain;
    if bytes.get(plain).is_none_or(|next| next.is_ascii() && *next != b'\'') {
        return end;
    }
    end_of_any_word(text, start, end)
}

fn end_of_any_word(text: &str, start: usize, mut end: usize) -> usize {
    let mut chars = text[end..].chars().peekable();
    while let Some(c) = chars.next() {
        let inside = end > start;
        if stands_alone(c) {
            let syllable = std::iter::once(c).chain(chars.take_while(ends_syllable));
            return if inside { end } else { end + syllable.map(char::len_utf8).sum::<usize>() };
        }
        let joins = || is_apostrophe(c) || (!c.is_ascii() && is_combining_mark(c));
        let letter_follows = chars.peek().is_some_and(|next| next.is_alphabetic());
        if !(c.is_alphanumeric() || (inside && joins() && (letter_follows || !is_apostrophe(c)))) {
            break;
        }
        end += c.len_utf8();
    }
    end
}

/// The byte span of each word. Hyphens and underscores separate words; apostrophes do not.
pub fn words(text: &str) -> impl Iterator<Item = Span> + '_ {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at += text.as_bytes()[at..].iter().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
            let first = text[at..].chars().next()?;
            let span = at..word_end(text, at);
            at = span.end.max(at + first.len_utf8());
            if !span.is_empty() {
                return Some(span);
            }
        }
    })
}

/// Whether there are two words or more, and not just one or some punctuation.
pub fn is_phrase(text: &str) -> bool {
    words(text).nth(1).is_some()
}

/// The candidate that `wanted` most likely misspells, if any is close.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = fold_phrase(wanted);
    candidates
        .into_iter()
        .map(|candidate| {
            let folded = fold_phrase(candidate);
            let bare = folded.strip_prefix("the ").unwrap_or(&folded);
            let score = |name| strsim::normalized_damerau_levenshtein(&wanted, name);
            (score(&folded).max(score(bare)), candidate)
        })
        .filter(|(score, _)| *score > 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}

/// Orders `Session 9` before `Session 10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(text: &str) -> Vec<(usize, &[u8])> {
        text.as_bytes()
            .chunk_by(|x, y| x.is_ascii_digit() && y.is_ascii_digit())
            .map(|run| match run.first() {
                Some(first) if first.is_ascii_digit() => {
                    let digits = &run[run.iter().take_while(|d| **d == b'0').count()..];
                    (digits.len(), digits)
                }
                _ => (usize::MAX, run),
            })
            .collect()
    }
    parts(&a.to_lowercase()).cmp(&parts(&b.to_lowercase()))
}

/// At most `limit` bytes, cut at a space where possible and marked with an ellipsis.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let Some(room) = limit.checked_sub('…'.len_utf8()) else {
        return String::new();
    };
    let kept = &text[..text.floor_char_boundary(room)];
    let cut = kept.rfind(' ').filter(|space| *space > room / 2);
    format!("{}…", kept[..cut.unwrap_or(kept.len())].trim_end())
}

/// "1 turn", "2 turns".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Drops control characters, so that users' text cannot drive a terminal.
pub fn printable(text: &str) -> String {
    const CONTROLS: ByteSet = ByteSet::of("\x7f\u{80}").with_all_below(b' ');
    if !CONTROLS.is_in(text) {
        return text.to_owned();
    }
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_case_accents_and_apostrophes() {
        assert_eq!(fold_phrase("ZÉLIE’s half-Elf_kin"), "zelie's half elf kin");
        assert_eq!(fold_phrase("Ze\u{301}lie"), "zelie");
        assert_eq!(fold_phrase("李明 said"), "李 明 said");
        for name in ["홍길동", "ゴンザ"] {
            assert_eq!(fold_phrase(&name.nfd().collect::<String>()), fold_phrase(name));
        }
    }

    #[test]
    fn numbers_sort_by_value() {
        assert!(natural_order("Session 9", "session 10").is_lt());
        assert!(natural_order("S010", "S9").is_gt());
    }

    #[test]
    fn clip_keeps_to_its_limit_between_characters() {
        for limit in 0..20 {
            assert!(clip("éééé éééé éééé", limit).len() <= limit);
        }
        assert_eq!(clip("one two three four", 14), "one two…");
    }
}
