//! Text that Obsidian hides from a reader. The markdown parser would show it as prose.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{aside, footnote};
use crate::text::Span;
use crate::text::vocabulary::SECRET_MARKS;

static OPENING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)%%|<!--|<%|\|\|[a-z]|<(details|div|span|section|p|aside)\b([^>]{0,200})>(?:\s*<summary[^>]*>(.{0,120}?)</summary>)?"#).ok()
});

/// A comment, a spoiler, a hidden element, Templater's code or an aside.
pub struct Stretch {
    pub whole: Span,
    /// What stands between its marks, if that is a secret.
    pub secret: Option<Span>,
}

/// Like [`comments`], with the game master's asides and the footnote marks that hang on any secret stretch.
pub fn set_aside(text: &str) -> (String, Vec<Stretch>) {
    let (mut shown, mut found) = comments(text);
    found.extend(aside::liftable(&shown));
    found.sort_by_key(|stretch| stretch.whole.start);
    let mut stretches: Vec<Stretch> = Vec::new();
    for stretch in found {
        // A comment within an aside is part of it.
        if stretches.last().is_some_and(|last| stretch.whole.start < last.whole.end) {
            continue;
        }
        let is_reference = |mark: &Span| !text.get(mark.end..).is_some_and(|after| after.starts_with(':'));
        let marks = footnote::marks_at(text, stretch.whole.end).take_while(is_reference);
        let marks: Vec<Span> = marks.filter(|_| stretch.secret.is_some()).collect();
        stretches.push(stretch);
        for whole in marks {
            let is_inline = text.get(whole.clone()).is_some_and(|mark| mark.starts_with('^'));
            stretches.push(Stretch { secret: is_inline.then_some(whole.start + 2..whole.end - 1), whole });
        }
    }
    for Stretch { whole, .. } in &stretches {
        if let Some(written) = shown.get(whole.clone()) {
            shown.replace_range(whole.clone(), &blanked(written).collect::<String>());
        }
    }
    (shown, stretches)
}

/// `text` with each hidden stretch blanked, so offsets and lines stay; and those stretches. One
/// that is never closed runs to the end.
pub fn comments(text: &str) -> (String, Vec<Stretch>) {
    let (mut shown, mut stretches) = (String::with_capacity(text.len()), Vec::new());
    let mut from = 0;
    while let Some(found) = OPENING.as_ref().and_then(|opening| opening.captures_at(text.as_bytes(), from)) {
        let whole = found.get_match().range();
        let part = |group| found.get(group).and_then(|part| text.get(part.range())).unwrap_or_default();
        let (start, closer, is_secret) = match part(0).get(..2).unwrap_or_default() {
            "%%" => (whole.end, "%%".to_owned(), true),
            "<!" => (whole.end, "-->".to_owned(), false),
            "<%" => (whole.end, "%>".to_owned(), false),
            "||" => (whole.start + 2, "||".to_owned(), true),
            _ => (whole.end, format!("</{}>", part(1)), true),
        };
        from = start;
        let marks = crate::text::fold_phrase(&format!("{} {}", part(2), part(3)));
        let is_plain_tag = !part(1).is_empty() && SECRET_MARKS.within(&marks).is_empty();
        let rest = &text[start..];
        let near = &rest[..rest.floor_char_boundary(2000)];
        let is_stray = matches!(closer.as_str(), "||" | "%>")
            && near.find(&closer).is_none_or(|at| closer == "||" && near[..at].contains(['\n', '|']));
        let is_escaped = part(0).starts_with('<') && closer != "%>" && text[..whole.start].ends_with('\\');
        if is_plain_tag || is_stray || is_escaped {
            continue;
        }
        let end = start + closing(rest, &closer, part(1));
        from = (end + closer.len()).min(text.len());
        shown.push_str(&text[shown.len()..whole.start]);
        shown.extend(blanked(&text[whole.start..from]));
        stretches.push(Stretch { whole: whole.start..from, secret: is_secret.then_some(start..end) });
    }
    shown.push_str(&text[shown.len()..]);
    (shown, stretches)
}

/// Stands in for each hidden byte. It is a control character, so cleaning drops it.
pub(super) const BLANK: char = '\u{1}';

/// Not spaces: four of those would turn the rest of the line into a code block.
fn blanked(text: &str) -> impl Iterator<Item = char> {
    text.bytes().map(|byte| if byte == b'\n' { '\n' } else { BLANK })
}

/// Where the stretch ends, passing over any elements of the same kind nested in it.
fn closing(rest: &str, closer: &str, tag: &str) -> usize {
    let opener = format!("<{tag}");
    let (mut depth, mut from) = (1, 0);
    for (at, _) in rest.match_indices(closer) {
        if !tag.is_empty() {
            depth += rest[from..at].matches(&opener).count();
        }
        depth -= 1;
        if depth == 0 {
            return at;
        }
        from = at;
    }
    rest.len()
}

/// `text` with its comments turned to spaces, so that offsets into it still hold.
pub fn without_comments(text: &str) -> String {
    comments(text).0.replace(BLANK, " ")
}
