//! The parts of a note that the reader skips or flattens: tables, code and HTML.

use pulldown_cmark::{Event, Parser, Tag};

use super::note::Original;
use crate::campaign::{holds_secret, is_secret_title};
use crate::text::Span;
use crate::text::vocabulary::SECRET_MARKS;
use crate::vault::edit::{Line, Lines};
use crate::vault::{Block, Form, MARKDOWN, Margin, yaml};

#[derive(Default)]
pub(super) struct Layout {
    /// An empty block for the start of each outermost part, by which to ask what it stands under.
    pub probes: Vec<Block>,
    /// The numbers of each one's lines.
    pub tables: Vec<Span>,
    pub code: Vec<Span>,
}

impl Layout {
    pub fn read(lines: &Lines) -> Self {
        let (mut layout, mut depth) = (Self::default(), 0_usize);
        let number = |offset| lines.at(offset).map_or(0, |line| line.number);
        for (event, span) in Parser::new_ext(lines.text, MARKDOWN).into_offset_iter() {
            let own = number(span.start)..number(span.end.saturating_sub(1)) + 1;
            if depth == 0 {
                let depth = usize::from(matches!(event, Event::Start(Tag::List(_))));
                let quoted = usize::from(matches!(event, Event::Start(Tag::BlockQuote(_))));
                layout.probes.push(Block {
                    form: Form::Text,
                    label: None,
                    text: "-".to_owned(),
                    line: own.start,
                    depth,
                    quoted,
                    margin: Margin { depth, quoted, has_bullet: depth > 0 },
                    footnote: None,
                    links: Vec::new(),
                    tags: Vec::new(),
                });
            }
            depth += usize::from(matches!(event, Event::Start(_)));
            match event {
                Event::Start(Tag::Table(_)) => layout.tables.push(own),
                Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => layout.code.push(own),
                Event::End(_) => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        layout
    }

    /// Whether a line is in a table, in code or in HTML.
    pub fn holds(&self, line: usize) -> bool {
        let is_in = |parts: &Vec<Span>| {
            parts.get(parts.partition_point(|part| part.end <= line)).is_some_and(|part| part.contains(&line))
        };
        is_in(&self.tables) || is_in(&self.code)
    }
}

/// The bytes of some lines, with their endings.
pub(super) fn bytes(lines: &[Line]) -> Span {
    lines.first().map_or(0, |line| line.start)..lines.last().map_or(0, |line| line.next)
}

/// Whether code or HTML has a secret: ` ```ad-secret `, `title: GM notes`, `secret: ...`, `<h2>Secrets</h2>`.
pub(super) fn is_secret_code(lines: &[Line]) -> bool {
    let marks = |line: &Line| {
        let text = line.text.trim_start_matches([' ', '\t', '>']);
        let title = match text.split_once(':') {
            Some(("title", title)) => title,
            Some((key, value)) if yaml::flag(value).is_some() => return holds_secret(key),
            Some((key, _)) => key,
            None if text.starts_with(['`', '~', '#', '<']) => text,
            None => "",
        };
        holds_secret(text) || (title.split_whitespace().count() <= 4 && is_secret_title(title))
    };
    lines.iter().any(marks)
}

/// Each cell of a row, with the bar before it.
fn cells(row: &Line) -> Vec<Span> {
    let inside = row.text.trim_start_matches([' ', '\t', '>']);
    let start = row.end() - inside.len();
    let inside = inside.trim_end();
    let is_bar = |at: &usize| *at > 0 && !inside.get(..*at).is_some_and(|before| before.ends_with('\\'));
    let bars = inside.match_indices('|').map(|(at, _)| at).filter(is_bar);
    let mut edges: Vec<usize> = [0].into_iter().chain(bars).collect();
    edges.extend((edges.last() != Some(&inside.len().saturating_sub(1))).then_some(inside.len()));
    edges.iter().zip(edges.iter().skip(1)).map(|(from, to)| start + from..start + to).collect()
}

/// A table's columns of secrets, and its rows that say "secretly". `above` is the note's lines before `text`.
pub(super) fn table_cuts(note: &Original, text: &str, rows: &[Line], above: usize) -> Vec<Span> {
    let Some(head) = rows.first() else { return Vec::new() };
    let words = |cell: &Span| text.get(cell.clone()).unwrap_or_default().trim_start_matches('|').trim();
    let is_untold = |cell: &Span, row: &Line| !words(cell).is_empty() && !note.is_told(words(cell), above + row.number);
    let columns = cells(head);
    let is_marked = |at: &usize| columns.get(*at).is_some_and(|it| SECRET_MARKS.is_in(words(it)));
    let secret: Vec<usize> = (0..columns.len()).filter(is_marked).collect();
    // The other columns are about whatever the first one holds.
    if !note.is_all_told() && (secret.first() == Some(&0) || holds_secret(head.text)) {
        return vec![bytes(rows)];
    }
    let body = rows.get(2..).unwrap_or_default();
    let mut cuts = Vec::new();
    for row in body {
        let own = cells(row);
        // A stray bar moves a secret out of its column.
        let is_askew = !secret.is_empty() && own.len() > columns.len() && !note.is_all_told();
        let tells =
            |(at, cell): (usize, &Span)| !secret.contains(&at) && holds_secret(words(cell)) && is_untold(cell, row);
        cuts.extend((is_askew || own.iter().enumerate().any(tells)).then_some(row.start..row.next));
    }
    for at in secret {
        let column = |rows: &[Line]| -> Vec<(Span, bool)> {
            let cell = |row: &Line| cells(row).get(at).map(|cell| (cell.clone(), is_untold(cell, row)));
            rows.iter().filter_map(cell).collect()
        };
        let below = column(body);
        if below.iter().any(|(cell, is_untold)| !is_untold && !words(cell).is_empty()) {
            cuts.extend(
                below.into_iter().filter(|(_, is_untold)| *is_untold).map(|(cell, _)| cell.start + 1..cell.end),
            );
        } else {
            cuts.extend(column(rows).into_iter().map(|(cell, _)| cell));
        }
    }
    cuts
}
