//! Finds the marks of footnotes: references such as `[^1]`, and inline notes such as `^[Or so he says.]`.

use crate::text::Span;

/// In bytes. It bounds the search for a bracket that is never closed.
const LONGEST: usize = 2000;

/// The mark that starts at `at`.
fn mark_at(text: &str, at: usize) -> Option<Span> {
    let rest = text.get(at..text.floor_char_boundary(at + LONGEST))?;
    let is_reference = rest.starts_with("[^");
    if !is_reference && !rest.starts_with("^[") {
        return None;
    }
    let mut depth = 0_usize;
    let (end, _) = rest.bytes().enumerate().find(|(_, byte)| {
        depth = (depth + usize::from(*byte == b'[')).saturating_sub(usize::from(*byte == b']'));
        *byte == b']' && depth == 0
    })?;
    Some(at..at + end + 1)
}

/// The marks that follow one another from `at`.
pub(super) fn marks_at(text: &str, at: usize) -> impl Iterator<Item = Span> {
    std::iter::successors(mark_at(text, at), |mark| mark_at(text, mark.end))
}

/// Every mark in a text, in order.
pub fn marks(text: &str) -> impl Iterator<Item = Span> {
    text.match_indices('^').filter_map(|(at, _)| mark_at(text, at.saturating_sub(1)).or_else(|| mark_at(text, at)))
}

/// Whether a line ends in the middle of an inline note.
pub(super) fn is_unfinished(line: &str) -> bool {
    let near = line.get(line.floor_char_boundary(line.len().saturating_sub(LONGEST))..).unwrap_or_default();
    near.rfind('^')
        .is_some_and(|at| near.get(at..).is_some_and(|it| it.starts_with("^[")) && mark_at(near, at).is_none())
}
