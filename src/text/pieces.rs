//! Cuts a paragraph into pieces of whole sentences, without the cost of reading it as `Prose`.

use super::byte_set::ByteSet;
use super::fold::{fold, words};
use super::vocabulary::ABBREVIATIONS;

const STOPS: ByteSet = ByteSet::of(".!?…。！");
const WIDE_STOPS: [char; 3] = ['。', '！', '？'];

/// Each is under `usual` bytes, unless one sentence is longer. A sentence over `most` is cut between words.
pub fn pieces(text: &str, usual: usize, most: usize) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let near = &rest[..rest.floor_char_boundary(most)];
        let unsettled = if rest.len() > usual { near } else { "" };
        let mut starts = sentence_starts(unsettled).chain((near.len() == rest.len()).then_some(rest.len()));
        let between_words = || near.rfind(' ').filter(|at| *at > 0).unwrap_or(rest.ceil_char_boundary(most.max(1)));
        let first = starts.next().unwrap_or_else(between_words);
        let (piece, after) = rest.split_at(starts.take_while(|at| *at <= usual + 1).last().unwrap_or(first));
        rest = after.trim_start();
        (!piece.is_empty()).then(|| piece.trim_end())
    })
}

/// Of each sentence but the first.
fn sentence_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let stop = from + STOPS.find(&text[from..])?;
            let (before, marks) = text.split_at(stop);
            from = text.ceil_char_boundary(stop + 1);
            if !marks.starts_with(['.', '!', '?', '…']) && !marks.starts_with(WIDE_STOPS) {
                continue;
            }
            let after = marks.trim_start_matches(|c: char| !c.is_alphanumeric() && !c.is_whitespace() && c != '「');
            let (marks, next) = (&marks[..marks.len() - after.len()], after.trim_start());
            from = text.len() - next.len();
            let is_apart = next.len() < after.len() || marks.starts_with(WIDE_STOPS);
            // As in `"Who?" asks Ann`, and `Well... perhaps`.
            let goes_on = marks.ends_with(',') || marks.len() > 1 && next.starts_with(char::is_lowercase);
            let is_short_form = || marks == "." && ends_in_short_form(before);
            if is_apart && !next.is_empty() && !goes_on && !is_short_form() {
                return Some(from);
            }
        }
    })
}

fn ends_in_short_form(text: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or_default();
    words(last).last().filter(|span| span.end == last.len()).is_some_and(|span| is_short_form(&last[span]))
}

/// Whether a full stop after this word ends no sentence: "Mrs", or the "J" of "J. Orr".
pub(super) fn is_short_form(word: &str) -> bool {
    matches!(word.as_bytes(), [b'A'..=b'H' | b'J'..=b'Z']) || ABBREVIATIONS.has(&fold(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Prose;

    #[test]
    fn cuts_where_prose_ends_a_sentence() {
        for text in [
            "Mrs. Vane waits. “Who?” asks J. Orr. It rains! so do I. Then it stops.",
            "He paid 3.50 at x.com. \"Go.\" She went (twice.) Well... perhaps… Not so.",
            "雨です。彼は来ます！ Done.",
        ] {
            let sentences: Vec<&str> = Prose::read(text).sentence_texts().collect();
            assert_eq!(pieces(text, 0, 100).collect::<Vec<_>>(), sentences);
        }
    }

    #[test]
    fn gathers_short_sentences_and_loses_nothing_of_a_long_one() {
        let cut = |text, most| pieces(text, 10, most).collect::<Vec<_>>();
        assert_eq!(cut("Go. Run. Hide here now. Up.", 99), ["Go. Run.", "Hide here now.", "Up."]);
        assert_eq!(cut("one two three four five", 14), ["one two three", "four five"]);
        assert_eq!(cut("éééééé", 5).concat(), "éééééé");
    }
}
