//! The game master's remarks within open text: `(GM note: ...)`, `[DM only: ...]`, `Secret: ...`.

use pulldown_cmark::{Event, Parser, Tag};

use super::footnote;
use super::hidden::Stretch;
use super::markdown::OPTIONS;
use crate::text::vocabulary::{COLLECTION_WORDS, SECRET_FILLERS, SECRET_MARKS};
use crate::text::{Span, fold_phrase};

/// In bytes.
const LONGEST_LABEL: usize = 48;
const MOST_WORDS: usize = 6;
/// How far past its first paragraph an aside's closing bracket is looked for.
const REACH: usize = 2000;
const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('（', '）')];
const EMPHASIS: [char; 3] = ['*', '_', '='];

/// Whether a heading, label, key, tag or callout marks what stands under it as secret.
pub fn is_marked(title: &str) -> bool {
    SECRET_MARKS.is_in(title) && SECRET_MARKS.within(&fold_phrase(title)).contains(&"secret")
}

/// Whether a title says "this is secret" and no more: "Private", "GM Notes".
pub fn is_only_a_mark(title: &str) -> bool {
    let is_filler = |word: &str| [&SECRET_MARKS, &SECRET_FILLERS, &COLLECTION_WORDS].iter().any(|list| list.has(word));
    let is_bare = |phrase: String| SECRET_MARKS.has(&phrase) || phrase.split(' ').all(is_filler);
    is_marked(title) && is_bare(fold_phrase(title))
}

/// The asides of one paragraph or value, in order. One without brackets runs to the end.
pub fn asides(text: &str) -> Vec<Stretch> {
    let mut found = bracketed(text);
    for aside in &mut found {
        aside.whole.end = footnote::marks_at(text, aside.whole.end).last().map_or(aside.whole.end, |mark| mark.end);
    }
    let is_outside = |colon: &usize| {
        let next = found.get(found.partition_point(|aside| aside.whole.end <= *colon));
        next.is_none_or(|aside| *colon < aside.whole.start)
    };
    let mut colons = text.match_indices(':').map(|(at, _)| at).filter(is_outside);
    if let Some(last) = colons.find_map(|colon| unbracketed(text, colon)) {
        found.retain(|aside| aside.whole.start < last.whole.start);
        found.push(last);
    }
    found
}

/// The bracketed asides that can be lifted out of markdown without changing what the rest of it means.
pub(super) fn liftable(text: &str) -> Vec<Stretch> {
    let mut found = bracketed(text);
    if found.is_empty() {
        return found;
    }
    // In a title, an aside marks all that stands under it. Code is no prose.
    let (mut fixed, mut tables) = (Vec::<Span>::new(), Vec::<Span>::new());
    for (event, span) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        let written = text.get(span.clone()).unwrap_or_default();
        match event {
            _ if fixed.last().is_some_and(|last| span.start < last.end) => {}
            Event::Start(Tag::Heading { .. } | Tag::TableHead | Tag::CodeBlock(_)) | Event::Code(_) => fixed.push(span),
            Event::Start(Tag::Table(_)) => tables.push(span),
            Event::Start(Tag::Paragraph) if written.starts_with("[!") => {
                fixed.push(span.start..span.start + written.find('\n').unwrap_or(written.len()))
            }
            _ => {}
        }
    }
    found.retain(|Stretch { whole, .. }| {
        let is_in = |parts: &[Span]| {
            parts.get(parts.partition_point(|part| part.end <= whole.start)).is_some_and(|it| it.contains(&whole.start))
        };
        let (own, after) = (text.get(whole.clone()).unwrap_or_default(), text.get(whole.end..).unwrap_or_default());
        let ends_label = after.trim_start_matches(EMPHASIS).starts_with(':');
        let is_banner = own.starts_with("**[") && !own.contains(':') && super::inline::marker(own).is_some();
        let stands_alone = text.get(..whole.start).is_some_and(|it| it.is_empty() || it.ends_with('\n'));
        let crosses_cells = is_in(&tables) && own.replace("\\|", "").contains('|');
        !(is_in(&fixed) || ends_label || crosses_cells || (is_banner && stands_alone))
    });
    found
}

fn bracketed(text: &str) -> Vec<Stretch> {
    let mut labelled = Vec::new();
    for (open, close) in BRACKETS {
        labelled
            .extend(text.match_indices(open).filter_map(|(at, _)| Some((at, label_end(text, at, open)?, open, close))));
    }
    labelled.sort_unstable();
    let (mut found, mut from) = (Vec::new(), 0);
    for (at, start, open, close) in labelled {
        let Some(rest) = text.get(start..).filter(|_| at >= from) else { continue };
        let inside = rest.get(..closing(rest, open, close)).unwrap_or(rest);
        let end = start
            + inside.len()
            + rest.get(inside.len()..).filter(|it| it.starts_with(close)).map_or(0, |_| close.len_utf8());
        let after = text.get(end..).unwrap_or_default();
        let is_link = open == '[' && ["(http", "(.", "(/"].iter().any(|target| after.starts_with(target));
        if !is_link {
            let whole = with_its_markup(text, from, at..end);
            from = whole.end;
            found.push(Stretch { whole, secret: Some(start..start + inside.trim_end_matches('\\').len()) });
        } else {
            from = end;
        }
    }
    found
}

/// Where the aside's own words start, if the bracket at `at` opens with a mark of secrecy.
fn label_end(text: &str, at: usize, open: char) -> Option<usize> {
    let start = at + open.len_utf8();
    let near = text.get(start..text.floor_char_boundary(start + LONGEST_LABEL))?;
    let is_stop = |(at, c): &(usize, char)| {
        matches!(c, ':' | '：' | '–' | '—' | '(' | ')' | '[' | ']' | '|' | '.')
            || (*c == '-' && near.get(..*at).is_some_and(|before| before.ends_with(' ')))
    };
    let (length, divider) = near.char_indices().find(is_stop).filter(|(_, c)| !"()[]|.".contains(*c))?;
    let (label, end) = (near.get(..length)?, start + length + divider.len_utf8());
    // Wikilinks, callouts and Dataview's fields have their own rules.
    if text.get(..at)?.ends_with('[') || label.starts_with(['!', '^']) || text.get(end..)?.starts_with([':', '/']) {
        return None;
    }
    // "(GM decides: ...)" is a label, but "(a secret door: north)" is prose.
    let is_title =
        divider == ':' && label.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with(char::is_uppercase);
    let is_mark = if is_title { is_marked(label) } else { is_only_a_mark(label) };
    (is_mark && label.split_whitespace().count() <= MOST_WORDS).then(|| words_after(text, end))
}

/// Past the marks that close a label, and the space after them.
fn words_after(text: &str, label_end: usize) -> usize {
    let rest = text.get(label_end..).unwrap_or_default();
    let closed = Some(rest.trim_start_matches(EMPHASIS)).filter(|it| it.starts_with(char::is_whitespace));
    text.len() - closed.unwrap_or(rest).trim_start_matches(' ').len()
}

/// Where the bracket closes, or else where its paragraph ends.
fn closing(rest: &str, open: char, close: char) -> usize {
    let (mut depth, mut closed, mut gap) = (1_usize, None, None);
    for (at, c) in rest.char_indices() {
        if closed.is_some() && (c == open || c == '\n') || gap.is_some_and(|gap| at > gap + REACH) {
            break;
        } else if c == open {
            depth += 1;
        } else if c == close {
            // In "(GM note: a) this, b) that)", the last one closes it.
            depth = depth.saturating_sub(1);
            closed = (depth == 0).then_some(at);
        } else if c == '\n' {
            let next = rest.get(at + 1..).unwrap_or_default().trim_start_matches([' ', '\t', '\r', '>']);
            let is_heading = next.starts_with('#') && next.trim_start_matches('#').starts_with(' ');
            if is_heading || next.is_empty() || next.starts_with('\n') {
                gap = gap.or(Some(at));
            }
            if is_heading {
                break;
            }
        }
    }
    closed.or(gap).unwrap_or(rest.len())
}

/// `span` with what would be stranded without it: its emphasis, and the space before a stop.
fn with_its_markup(text: &str, from: usize, span: Span) -> Span {
    let (before, mut after) =
        (text.get(from..span.start).unwrap_or_default(), text.get(span.end..).unwrap_or_default());
    let mut before = before.strip_suffix(['^', '\\']).unwrap_or(before);
    while let Some(pair) = EMPHASIS.iter().find_map(|mark| before.strip_suffix(*mark).zip(after.strip_prefix(*mark))) {
        (before, after) = pair;
    }
    let follows_words = before.chars().rev().take(LONGEST_LABEL).take_while(|c| *c != '\n').any(char::is_alphabetic);
    if follows_words && after.starts_with(['.', ',', ';', '!', '?']) {
        before = before.trim_end_matches(' ');
    }
    from + before.len()..text.len() - after.len()
}

/// A mark of secrecy before this colon, at the start of a sentence or clause.
fn unbracketed(text: &str, colon: usize) -> Option<Stretch> {
    let from = text.floor_char_boundary(colon.saturating_sub(LONGEST_LABEL));
    let near = text.get(from..colon)?;
    let after_stop = near.rsplit_once(['.', '!', '?', ';', ':', '–', '—', ')', ']']).map(|(_, label)| label);
    let label = after_stop.or((from == 0).then_some(near));
    let label = near.rsplit_once(" - ").map(|(_, label)| label).into_iter().chain(label).min_by_key(|it| it.len())?;
    let is_spaced = text.get(colon + 1..)?.trim_start_matches(EMPHASIS).chars().next().is_none_or(char::is_whitespace);
    if !is_spaced || label.contains(['(', '[']) || !is_only_a_mark(label) {
        return None;
    }
    // What closes the sentence before it stays.
    let label =
        label.split_once(' ').filter(|(marks, _)| !marks.contains(char::is_alphanumeric)).map_or(label, |it| it.1);
    let start = text.get(..colon - label.len())?.trim_end_matches([' ', ';', '-', '–', '—']).len();
    let end = text.trim_end().len();
    let start = if text.get(..start)?.is_empty() { colon - label.trim_start().len() } else { start };
    Some(Stretch { whole: start..end, secret: Some(words_after(text, colon + 1).min(end)..end) })
}
