//! The marks in text that has no lines of its own, such as a key's value or a table's cell.

use super::mark::{Mark, Visibility, spaced};
use super::{enclosures, sentences};

/// The marks in one value or paragraph. Within a secret, a sentence is no further secret.
pub(super) fn inline_marks(text: &str, with_sentences: bool) -> Vec<Mark> {
    let mut marks = enclosures::hidden(text, 0..text.len(), &[]);
    marks.extend(enclosures::asides(&spaced(text, &marks), 0..text.len(), &[]));
    if with_sentences {
        marks.extend(sentences::marks(&spaced(text, &marks), 0..text.len()));
    }
    marks
}

/// Whether some part of a value or paragraph is marked or worded as a secret.
pub fn holds_secret(text: &str) -> bool {
    inline_marks(text, true).iter().any(|mark| mark.ground.visibility == Visibility::Secret)
}
