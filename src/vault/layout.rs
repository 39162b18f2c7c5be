//! A note's body as the lines that its writer sees, each with its bytes, margin and role.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::MARKDOWN;
use super::edit::{Line, Lines};
use crate::text::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Blank,
    Prose,
    Heading(u8),
    /// A row of dashes, stars or the like.
    Rule,
    Code,
    Table,
}

#[derive(Debug, Clone)]
pub struct Row {
    /// With its ending.
    pub span: Span,
    /// Past its margin, bullet, box and the hashes of a heading.
    pub words: Span,
    pub role: Role,
    /// How many quotes it is written in, and how far it is indented within them.
    pub quoted: usize,
    pub indent: usize,
    pub has_bullet: bool,
}

/// What only a parser can find.
#[derive(Debug, Default)]
pub struct Regions {
    /// Code in backticks, and fenced code that is closed.
    pub code: Vec<Span>,
    /// Each closed fence.
    pub fences: Vec<Span>,
    pub tables: Vec<Span>,
    /// The headings that are underlined, with their levels.
    underlined: Vec<(Span, u8)>,
}

impl Regions {
    /// Of `note` from byte `start`.
    pub fn find(note: &str, start: usize) -> Self {
        let mut found = Self::default();
        let body = note.get(start..).unwrap_or_default();
        if memchr::memchr3(b'`', b'~', b'|', body.as_bytes()).is_none()
            && !body.contains("\n-")
            && !body.contains("\n=")
        {
            return found;
        }
        for (event, span) in Parser::new_ext(body, MARKDOWN).into_offset_iter() {
            let (written, span) = (body.get(span.clone()).unwrap_or_default(), start + span.start..start + span.end);
            match event {
                Event::Code(_) if !written.contains('\n') => found.code.push(span),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
                    if written.contains('\n') && written.trim_end().ends_with(['`', '~']) =>
                {
                    found.code.push(span.clone());
                    found.fences.push(span);
                }
                Event::Start(Tag::Table(_)) => found.tables.push(span),
                Event::Start(Tag::Heading { level, .. }) if written.trim_end().lines().count() == 2 => {
                    found.underlined.push((span, level as u8));
                }
                _ => {}
            }
        }
        found
    }
}

/// The one of some spans, which are in order, that holds a byte.
pub fn span_at(spans: &[Span], at: usize) -> Option<&Span> {
    spans.get(spans.partition_point(|span| span.end <= at)).filter(|span| span.start <= at)
}

/// The rows of `note` from byte `start`.
pub fn rows(note: &str, start: usize, regions: &Regions) -> Vec<Row> {
    let lines = Lines::of(note);
    let lines = lines.within(1..lines.end()).iter().filter(|line| line.start >= start);
    let mut underlined = regions.underlined.iter().peekable();
    let row = |line: &Line| {
        let mut row = Row::of(line);
        let last = line.end().saturating_sub(1).max(line.start);
        while underlined.next_if(|(span, _)| span.start < line.start).is_some() {}
        if span_at(&regions.fences, line.end() - line.text.trim_start_matches([' ', '\t', '>']).len()).is_some() {
            row.role = Role::Code;
        } else if span_at(&regions.tables, last).is_some() && line.text.contains('|') {
            row.role = Role::Table;
        } else if let Some((_, level)) = underlined.peek().filter(|(span, _)| span.start < line.next) {
            row.role = if row.role == Role::Prose { Role::Heading(*level) } else { row.role };
        }
        row
    };
    lines.map(row).collect()
}

impl Row {
    fn of(line: &Line) -> Self {
        let is_margin = |c: char| c.is_whitespace() || c == '>' || c == '\u{feff}';
        let mut rest = line.text.trim_start_matches(is_margin);
        let margin = line.text.strip_suffix(rest).unwrap_or_default();
        let is_rule = rest.len() >= 3 && rest.chars().all(|c| "-*_= ".contains(c));
        let bullet = Line { text: rest, ..*line }.bullet().filter(|_| !is_rule);
        rest = rest.strip_prefix(bullet.unwrap_or_default()).unwrap_or(rest);
        let inner = rest.trim_start_matches(is_margin);
        let quoted = margin.matches('>').count() + rest.strip_suffix(inner).unwrap_or_default().matches('>').count();
        rest = ["[ ] ", "[x] ", "[X] "].into_iter().find_map(|tick| inner.strip_prefix(tick)).unwrap_or(inner);
        let title = rest.trim_start_matches('#');
        let hashes = rest.len() - title.len();
        let html = rest.strip_prefix("<h").and_then(|tag| tag.chars().next()?.to_digit(7));
        let role = match html {
            _ if is_rule => Role::Rule,
            _ if rest.trim().is_empty() => Role::Blank,
            Some(level) => Role::Heading(level as u8),
            // Only one hash makes a tag, so with more the space has been forgotten.
            None if (2..=6).contains(&hashes) || hashes == 1 && title.starts_with(char::is_whitespace) => {
                rest = title.trim_start();
                Role::Heading(hashes as u8)
            }
            None => Role::Prose,
        };
        let start = line.end() - rest.len();
        Self {
            span: line.start..line.next,
            words: start..start + rest.trim_end().len(),
            role,
            quoted,
            indent: Self::indent_of(line.text),
            has_bullet: bullet.is_some(),
        }
    }

    /// How far a line is indented within any quotes.
    pub fn indent_of(line: &str) -> usize {
        let margin = line.split(|c| !matches!(c, ' ' | '\t' | '>')).next().unwrap_or_default();
        let indent = margin.rsplit_once('>').map_or(margin, |(_, after)| after.strip_prefix(' ').unwrap_or(after));
        indent.len() + 3 * indent.matches('\t').count()
    }

    /// Whether it is nested in `opener`, or is an item of a list that follows it.
    pub fn is_under(&self, opener: &Self) -> bool {
        let is_listed = self.has_bullet && !opener.has_bullet && self.indent >= opener.indent;
        self.quoted > opener.quoted || self.quoted == opener.quoted && (self.indent > opener.indent || is_listed)
    }

    /// Each cell of a table's row, with the bar before it.
    pub fn cells(&self, note: &str) -> Vec<Span> {
        let text = note.get(self.words.clone()).unwrap_or_default();
        let is_bar = |at: &usize| *at > 0 && !text[..*at].ends_with('\\');
        let mut edges: Vec<usize> =
            [0].into_iter().chain(text.match_indices('|').map(|(at, _)| at).filter(is_bar)).collect();
        edges.extend((edges.last() != Some(&text.len().saturating_sub(1))).then_some(text.len()));
        edges
            .iter()
            .zip(edges.iter().skip(1))
            .map(|(from, to)| self.words.start + from..self.words.start + to)
            .collect()
    }
}
