//! Carriers within a paragraph: a sentence that is worded as a secret, and a label in mid-line.

use super::cover::Cover;
use super::cue::{Also, PADLOCKS, Words};
use super::enclosures::{EMPHASIS, words_after};
use super::flags::flag_cue;
use super::known;
use super::mark::{Carrier, Cue, Mark, Visibility, blanked};
use super::scopes::Scopes;
use crate::text::{Prose, Span};
use crate::vault::footnote;
use crate::vault::layout::{Role, Row};

/// In bytes.
const LONGEST_LABEL: usize = 48;

/// The marks in each paragraph that is not secret already, and in the lists that go on about them.
pub(super) fn in_paragraphs(shown: &str, scopes: Scopes, cover: &Cover) -> (Vec<Mark>, Vec<Mark>) {
    let rows = scopes.rows;
    let is_open = |row: &Row| {
        row.role == Role::Prose && cover.at(row.span.start).is_none_or(|it| it.visibility < Visibility::Secret)
    };
    let flat = blanked(shown, rows.iter().map(|row| row.span.start..row.words.start), b' ');
    let (mut worded, mut listed, mut at) = (Vec::new(), Vec::new(), 0);
    for paragraph in rows.chunk_by(|a, b| is_open(a) && is_open(b) && !b.has_bullet && b.quoted <= a.quoted) {
        at += paragraph.len();
        let Some((first, last)) = paragraph.first().filter(|it| is_open(it)).zip(paragraph.last()) else { continue };
        let found = marks(&flat, first.words.start..last.words.end);
        if let Some(mark) = found.last().filter(|mark| first.has_bullet || mark.span.end >= last.words.end) {
            let end = scopes.item_end(at - paragraph.len());
            let next = scopes.until(at - 1, |_, _| true);
            // After a full stop and a gap, a list is about something else.
            let is_apart = next > at && scopes.line(at - 1).ends_with('.') && !first.has_bullet;
            let has_list = next < end && !is_apart;
            listed.extend(has_list.then(|| Mark::lines(mark.ground.cue, mark.ground.carrier, scopes.bytes(at..end))));
        }
        worded.extend(found);
    }
    (worded, listed)
}

/// The marks in one paragraph or value, in order. `text` has spaces for its margins and for what is marked already.
pub(super) fn marks(text: &str, within: Span) -> Vec<Mark> {
    let paragraph = text.get(within.clone()).unwrap_or_default().trim_end();
    if (paragraph.is_ascii() || !paragraph.contains(PADLOCKS)) && !Words::of_prose(paragraph).may_mark_a_sentence() {
        return Vec::new();
    }
    let (mut marks, mut from) = (Vec::new(), 0);
    while let Some(rest) = paragraph.get(from..).filter(|rest| !rest.is_empty()) {
        let labelled = rest.match_indices(':').find_map(|(colon, _)| labelled(rest, colon));
        let open = &rest[..labelled.as_ref().map_or(rest.len(), |(span, ..)| span.start)];
        let worded = secret_sentences(open).into_iter().map(|span| balanced(open, span));
        marks.extend(
            worded.map(|span| {
                Mark::inline(Cue::Secret, Carrier::Sentence, span.clone(), span).moved(within.start + from)
            }),
        );
        let Some((span, words, cue)) = labelled else { break };
        marks.push(Mark::inline(cue, Carrier::Label, span.clone(), words).moved(within.start + from));
        from += span.end;
    }
    marks
}

/// A cue before this colon, at the start of a sentence, clause or bold label: all that it takes, and its words.
fn labelled(text: &str, colon: usize) -> Option<(Span, Span, Cue)> {
    let from = text.floor_char_boundary(colon.saturating_sub(LONGEST_LABEL));
    let near = text[from..colon].trim_end_matches(EMPHASIS);
    let bold = near.rsplit_once("**").map(|(_, label)| label);
    let after_stop = near.rsplit_once(['.', '!', '?', ';', ':', '–', '—', ')', ']', '|', '\n']).map(|(_, label)| label);
    let starts = [bold, after_stop, near.rsplit_once(" - ").map(|(_, label)| label), (from == 0).then_some(near)];
    let label = starts.into_iter().flatten().min_by_key(|label| label.len())?;
    let is_spaced = text[colon..].trim_start_matches(':').trim_start_matches(EMPHASIS).starts_with(char::is_whitespace);
    let words = Words::of_title(label);
    let cue = if Some(label) == bold { words.cue(&[Also::Loose]) } else { words.bare_cue(&[]) };
    let cue = cue.filter(|cue| *cue >= Cue::Private && is_spaced && !label.contains(['(', '[']))?;
    // What closes the sentence before it stays.
    let label =
        label.split_once(' ').filter(|(marks, _)| !marks.contains(char::is_alphanumeric)).map_or(label, |it| it.1);
    let before = text[..from + near.len() - label.len()].trim_end_matches(|c| Some(label) == bold && c == '*');
    let start = before.trim_end_matches([' ', ';', ',', '|', '·', '-', '–', '—']).len();
    // After a field, it ends with its line.
    let end = if Some(label) == bold && start > 0 {
        text[colon..].find('\n').map_or(text.len(), |end| colon + end)
    } else {
        text.len()
    };
    let end = text[..end].trim_end().len();
    Some((start..end, words_after(text, colon + 1).min(end)..end, cue))
}

/// What stands in each pair of brackets that is no link, callout or footnote, with the byte at which it opens.
pub(super) fn bracketed(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices(['(', '[', '{']).filter_map(|(at, _)| {
        let near = &text[at + 1..text.floor_char_boundary(at + 1 + LONGEST_LABEL * 2)];
        let (inside, after) = near.split_once([')', ']', '}'])?;
        let is_link = after.starts_with([']', '(']) || text[..at].ends_with(['[', ']']);
        (!is_link && !inside.starts_with(['!', '^', '[', '\\'])).then_some((at, inside))
    })
}

/// Whether a sentence has a bare mark beside its words: `(DM only)`, `[visibility:: gm]`, a padlock.
fn is_flagged(sentence: &str) -> bool {
    let is_mark = |(_, inside): (usize, &str)| {
        let field =
            inside.split_once(':').and_then(|(key, value)| flag_cue(key, &[value.trim_matches([':', ' ']).to_owned()]));
        let words = Words::of_title(inside);
        field.or_else(|| words.bare_cue(&[])) >= Some(Cue::Private) || words.are_about_another()
    };
    bracketed(sentence).any(is_mark) || sentence.contains(PADLOCKS)
}

/// Whether it only says that what stands beside it is secret.
fn points_elsewhere(sentence: &str) -> bool {
    let sentence = known::split(sentence).map_or(sentence, |(rest, _)| rest);
    let words = Words::of_title(sentence);
    words.point_elsewhere() || words.others() == 0 && is_flagged(sentence)
}

/// Each comes with the space after it, and with its `(known to: ...)` and whatever points at it.
fn secret_sentences(text: &str) -> Vec<Span> {
    // A footnote goes with the sentence before it, however many it holds itself. So does a list of who knows.
    let lists = bracketed(text).filter(|(_, inside)| inside.to_lowercase().starts_with("known to"));
    let said = blanked(text, footnote::marks(text).chain(lists.map(|(at, inside)| at..at + inside.len() + 2)), b' ');
    let prose = Prose::read(&said);
    let bytes: Vec<Span> = prose.sentences.iter().map(|sentence| prose.bytes(&sentence.tokens)).collect();
    let mut starts = vec![text.len() - text.trim_start().len()];
    for (sentence, next) in bytes.iter().zip(bytes.iter().skip(1)) {
        // Markup after the space, such as a link's target, belongs to the next sentence.
        let between = said.get(sentence.end..next.start).unwrap_or_default();
        starts.push(next.start - between.trim_start_matches(|c: char| !c.is_whitespace()).trim_start().len());
    }
    let mut found: Vec<Span> = Vec::new();
    let (mut previous, mut runs_on) = (starts[0], false);
    for (start, end) in starts.iter().copied().zip(starts.iter().copied().skip(1).chain([text.trim_end().len()])) {
        let Some(sentence) = text.get(start..end) else { continue };
        let opens_with_mark =
            bracketed(sentence).next().is_some_and(|(at, inside)| at == 0 && is_flagged(&sentence[..inside.len() + 2]));
        let words = Words::of_prose(said.get(start..end).unwrap_or(sentence));
        let points = points_elsewhere(sentence) || words.are_about_another() && !is_flagged(sentence);
        let joins = found.last().is_some_and(|last| last.end == start) && runs_on && !sentence.contains(':');
        if joins || points || is_flagged(sentence) || words.tell_secret() {
            let looks_ahead =
                points && (start == starts[0] || words.has("below") || sentence.trim_end().ends_with(':'));
            let start = if (points || opens_with_mark) && !looks_ahead { previous } else { start };
            let end = if looks_ahead { text.trim_end().len() } else { end };
            match found.last_mut().filter(|last| joins || start < last.end) {
                Some(last) => last.end = last.end.max(end),
                None => found.push(start..end),
            }
        }
        // A line that stops short of a full stop may have been wrapped.
        runs_on = sentence.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == ',');
        previous = start;
    }
    found
}

/// `span` without an emphasis mark that pairs with one outside it.
fn balanced(text: &str, span: Span) -> Span {
    let sentence = &text[span.clone()];
    let is_odd = |mark: &&str| sentence.split(|c| !mark.contains(c)).filter(|run| run == mark).count() % 2 == 1;
    match ["***", "**", "*", "==", "_"].into_iter().find(is_odd) {
        Some(mark) if sentence.starts_with(mark) && span.end < text.len() => span.start + mark.len()..span.end,
        Some(mark) if sentence.trim_end().ends_with(mark) && text[..span.start].contains(mark) => {
            text[..span.start].trim_end().len()..span.start + sentence.trim_end().len() - mark.len()
        }
        _ => span,
    }
}
