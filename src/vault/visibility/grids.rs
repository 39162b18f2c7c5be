//! Carriers in tables and fenced code.

use super::cue::{Also, Words};
use super::flags::{answer, flagged};
use super::inline::holds_secret;
use super::is_only_a_cue;
use super::label::Label;
use super::mark::{Carrier, Cue, Mark};
use super::rules::Rules;
use crate::text::Span;
use crate::vault::layout::Row;
use crate::vault::yaml;

fn bytes(rows: &[Row]) -> Span {
    rows.first().map_or(0, |row| row.span.start)..rows.last().map_or(0, |row| row.span.end)
}

/// A column under a cue, and a row that a cue labels, flags or words.
pub(super) fn table(text: &str, rows: &[Row], rules: &Rules) -> Vec<Mark> {
    let Some((head, body)) = rows.first().zip(rows.get(2..)) else { return Vec::new() };
    let inside = |cell: &Span| text[cell.clone()].trim_start_matches('|').trim();
    let names: Vec<&str> = head.cells(text).iter().map(inside).collect();
    let cues: Vec<Option<Cue>> =
        names.iter().map(|name| rules.title_cue(name).filter(|cue| *cue >= Cue::Private)).collect();
    let is_flags = |at: usize| {
        body.iter().all(|row| {
            row.cells(text).get(at).is_none_or(|cell| answer(inside(cell)).is_some() || inside(cell).is_empty())
        })
    };
    let columns: Vec<(usize, Cue)> =
        cues.iter().enumerate().filter_map(|(at, cue)| Some((at, (*cue)?))).filter(|(at, _)| !is_flags(*at)).collect();
    // The other columns are about whatever the first one holds.
    if let Some((0, cue)) = columns.first() {
        return vec![Mark::lines(*cue, Carrier::Row, bytes(rows))];
    }
    let mut marks = Vec::new();
    for (number, row) in rows.iter().enumerate() {
        let cells = row.cells(text);
        let cue = |(at, cell): (usize, &Span)| {
            let (words, name) = (inside(cell), names.get(at).copied().unwrap_or_default());
            match answer(words) {
                _ if columns.iter().any(|(column, _)| *column == at) => None,
                Some(flag) => flagged(name, flag),
                None if Words::of_prose(words).tell_secret() || words.contains(':') && holds_secret(words) => {
                    Some(Cue::Secret)
                }
                None if number == 0 => None,
                None if at == 0 && words.split(' ').count() <= 4 => {
                    rules.title_cue(words).or_else(|| rules.day(&format!("{name} {words}")))
                }
                None => Words::of_title(words)
                    .bare_cue(&[])
                    .filter(|cue| *cue > Cue::Private)
                    .or(holds_secret(words).then_some(Cue::Secret)),
            }
        };
        // A stray bar moves a secret out of its column.
        let askew = columns.first().filter(|_| cells.len() > names.len()).map(|(_, cue)| *cue);
        match cells.iter().enumerate().filter_map(cue).max().max(askew) {
            Some(cue) if number == 0 => return vec![Mark::lines(cue, Carrier::Row, bytes(rows))],
            Some(cue) => marks.push(Mark::lines(cue, Carrier::Row, row.span.clone())),
            None => {}
        }
        for (cell, cue) in columns.iter().filter_map(|(at, cue)| Some((cells.get(*at)?, *cue))) {
            let words = if number < 2 { cell.end..cell.end } else { cell.start + 1..cell.end };
            marks.push(Mark::inline(cue, Carrier::Column, cell.clone(), words));
        }
    }
    marks
}

/// A fence whose language or title is a cue is a secret. Other code that holds one is only withheld, being no prose.
pub(super) fn fence(text: &str, rows: &[Row], rules: &Rules) -> Vec<Mark> {
    let words = |row: &Row| &text[row.words.clone()];
    let [first, inside @ .., last] = rows else { return Vec::new() };
    let language = words(first).trim_start_matches(['`', '~']);
    let title = inside.iter().take(4).find_map(|row| words(row).strip_prefix("title:"));
    let by_language =
        language.split(['-', ' ']).filter_map(|part| Words::of_title(part).bare_cue(&[Also::Faint])).max();
    if let Some(cue) = by_language.max(title.and_then(|it| rules.title_cue(it))).filter(|cue| *cue >= Cue::Private) {
        let start = inside
            .iter()
            .find(|row| !words(row).strip_prefix("title:").is_some_and(is_only_a_cue))
            .unwrap_or(last)
            .span
            .start;
        return vec![Mark::inline(cue, Carrier::Code, first.words.start..last.words.end, start..last.span.start)];
    }
    let (comments, shown): (Vec<&Row>, Vec<&Row>) = inside
        .iter()
        .partition(|row| language == "mermaid" && words(row).starts_with("%%") && !words(row).starts_with("%%{"));
    let has_cue = |row: &&Row| {
        let line = words(row);
        let is_flag = line.split_once(':').is_some_and(|(_, value)| yaml::flag(value).is_some());
        let titled = Label::of(line).map(|label| label.title).filter(|_| !is_flag);
        let words = Words::of_title(line);
        titled.and_then(|title| rules.title_cue(title)).or(words.bare_cue(&[])) >= Some(Cue::Private)
            || Words::of_prose(line).tell_secret()
    };
    let whole = shown.iter().any(has_cue).then(|| Mark::lines(Cue::Prep, Carrier::Code, bytes(rows)));
    whole
        .into_iter()
        .chain(comments.iter().map(|row| Mark::lines(Cue::Unseen, Carrier::Comment, row.span.clone())))
        .collect()
}
