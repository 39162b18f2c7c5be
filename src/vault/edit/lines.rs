//! A note's lines with their offsets, and edits that keep its line endings.

use crate::text::Span;

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub start: usize,
    /// Without its ending.
    pub text: &'a str,
    /// Where the next line starts.
    pub next: usize,
}

impl<'a> Line<'a> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// The marker of the item that would follow this one.
    pub fn next_bullet(&self) -> Option<String> {
        let bullet = self.bullet()?;
        let digits = bullet.trim_matches(|c: char| !c.is_ascii_digit());
        let next = digits.parse::<u32>().map(|number| bullet.replace(digits, &number.saturating_add(1).to_string()));
        Some(next.unwrap_or_else(|_| bullet.to_owned()))
    }

    /// A list item's margin and marker, with the space after them.
    pub fn bullet(&self) -> Option<&'a str> {
        let rest = self.text.trim_start_matches([' ', '\t', '>']);
        let numbered = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let markers: &[char] = if numbered.len() < rest.len() { &['.', ')'] } else { &['-', '*', '+'] };
        let after =
            numbered.strip_prefix(markers).filter(|after| after.is_empty() || after.starts_with([' ', '\t']))?;
        self.text.strip_suffix(after.trim_start())
    }
}

pub struct Lines<'a> {
    pub text: &'a str,
    lines: Vec<Line<'a>>,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut next = 0;
        let line = |(index, whole): (usize, &'a str)| {
            let start = next;
            next += whole.len();
            Line { number: index + 1, start, text: whole.trim_end_matches(['\r', '\n']), next }
        };
        Self { text, lines: text.split_inclusive('\n').enumerate().map(line).collect() }
    }

    pub fn get(&self, number: usize) -> Option<Line<'a>> {
        self.lines.get(number.checked_sub(1)?).copied()
    }

    /// The lines with these numbers, as far as there are any.
    pub fn within(&self, numbers: Span) -> &[Line<'a>] {
        self.lines.get(numbers.start.saturating_sub(1)..numbers.end.min(self.end()).saturating_sub(1)).unwrap_or(&[])
    }

    /// The number after the last line's.
    pub fn end(&self) -> usize {
        self.lines.len() + 1
    }

    /// The line that holds a byte.
    pub fn at(&self, offset: usize) -> Option<Line<'a>> {
        self.get(self.lines.partition_point(|line| line.start <= offset))
    }

    pub fn ending(&self) -> &'static str {
        if self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    /// The text with `new` lines before line `number`, which may be the one after the last.
    pub fn insert(&self, number: usize, new: &[String]) -> Option<String> {
        let at = self.get(number).map_or(self.text.len(), |line| line.start);
        let is_unended = at > 0 && !self.text.get(..at)?.ends_with('\n');
        let ended =
            |line: &String| if is_unended { [self.ending(), line].concat() } else { [line, self.ending()].concat() };
        splice(self.text, at..at, &new.iter().map(ended).collect::<String>())
    }
}

pub fn splice(text: &str, span: Span, new: &str) -> Option<String> {
    Some([text.get(..span.start)?, new, text.get(span.end..)?].concat())
}

/// Where the words of `clean` text end in the markup that it was read from, searching from `start`.
pub fn end_of_words(text: &str, start: usize, clean: &str) -> Option<usize> {
    let is_gap = |c: char| !c.is_alphanumeric();
    let mut written = text.get(start..)?.split_inclusive(is_gap).scan(start, |at, piece| {
        let word = piece.trim_end_matches(is_gap);
        Some((std::mem::replace(at, *at + piece.len()) + word.len(), word))
    });
    let mut end = start;
    for wanted in clean.split(is_gap).filter(|word| !word.is_empty()) {
        // Markup may cut a word in two, as in `[[Mill]]s`.
        let mut missing = wanted;
        while !missing.is_empty() {
            let word;
            (end, word) = written.next()?;
            missing = missing.strip_prefix(word).or(wanted.strip_prefix(word)).unwrap_or(wanted);
        }
    }
    Some(end)
}
