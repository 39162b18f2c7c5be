//! A module as a flat list of paragraphs, whichever kind of file it came in.

use super::layout;
use super::paragraph::{Form, Paragraph, PrintedLine};
use crate::text::printable;
use crate::vault::visibility::{Carrier, Visibility, is_only_a_cue};
use crate::vault::{self, Page};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Page,
    Line,
}

pub struct Source {
    pub(super) paragraphs: Vec<Paragraph>,
    pub(super) unit: Unit,
}

impl Source {
    pub fn of_pages(pages: Vec<Vec<PrintedLine>>) -> Self {
        Self { paragraphs: layout::paragraphs(pages), unit: Unit::Page }
    }

    /// Text with no markdown heading is plain text, whatever its file is called.
    pub fn of_text(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let is_heading = |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        if text.lines().any(is_heading) { Self::of_markdown(&text) } else { Self::of_plain_text(&text) }
    }

    fn of_markdown(text: &str) -> Self {
        let mut paragraphs = Vec::new();
        for block in Page::of_text(text).blocks {
            // The outline deals with a heading's section, and may find that its title is a name.
            let is_secret =
                block.ground.is_some_and(|it| it.visibility == Visibility::Secret && it.carrier > Carrier::Heading);
            let text = match &block.label {
                Some(label) if !(is_secret && is_only_a_cue(label)) => {
                    format!("{label}: {}", block.text).trim_end().to_owned()
                }
                _ => block.text,
            };
            let form = match block.form {
                vault::Form::Callout => continue,
                _ if is_secret => Form::Secret,
                vault::Form::Heading(level) => Form::Heading(level.into()),
                _ if block.depth > 0 => Form::Item,
                _ if block.quoted > 0 => Form::ReadAloud,
                _ => Form::Text,
            };
            paragraphs.extend((!text.is_empty()).then_some(Paragraph { text, form, at: [block.line; 2] }));
        }
        Self { paragraphs, unit: Unit::Line }
    }

    /// It is laid out as if in a typewriter's type. Form feeds, as in text saved from a PDF, divide pages.
    fn of_plain_text(text: &str) -> Self {
        let unit = if text.trim_end().contains('\u{c}') { Unit::Page } else { Unit::Line };
        let page = |(page, text): (usize, &str)| {
            let mut lines: Vec<PrintedLine> = Vec::new();
            for (row, written) in (1_u32..).zip(text.lines()) {
                let text = printable(&written.split_whitespace().collect::<Vec<_>>().join(" "));
                let (y, left) = (f64::from(row), (written.len() - written.trim_start().len()) as f64);
                if text.contains(char::is_alphanumeric) {
                    let at = if unit == Unit::Page { page } else { row as usize };
                    lines.push(PrintedLine { at, size: 1.0, left, right: written.chars().count() as f64, y, text });
                } else if let Some(above) = lines.last_mut().filter(|above| text.len() > 2 && above.y + 1.0 == y) {
                    // An underline makes a heading, as larger type does.
                    above.size = if text.starts_with('=') {
                        3.0
                    } else if text.starts_with('-') {
                        2.0
                    } else {
                        1.0
                    };
                }
            }
            lines
        };
        Self { paragraphs: layout::paragraphs((1..).zip(text.split('\u{c}')).map(page).collect()), unit }
    }
}
