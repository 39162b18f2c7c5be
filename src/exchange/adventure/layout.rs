//! Makes headings and paragraphs of the lines on a page, from a PDF or from plain text.

use std::collections::HashSet;

use super::forms::{ends_sentence, is_stat_line, is_title_case};
use super::furniture;
use super::outline::Heading;
use super::paragraph::{Form, Paragraph, PrintedLine};
use crate::text::{fold, is_ordinary};

const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{ad}'];
const BULLETS: [&str; 6] = ["•", "◦", "▪", "●", "- ", "* "];

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(1.0)
}

/// What is usual in this document's text.
struct Measure {
    size: f64,
    leading: f64,
    width: f64,
    /// Every word, folded, with the hyphens inside it.
    words: HashSet<String>,
}

impl Measure {
    fn is_large(&self, line: &PrintedLine) -> bool {
        line.size > self.size * 1.12
    }

    fn goes_on(&self, last: &PrintedLine, next: &PrintedLine) -> bool {
        let step = next.y - last.y;
        let is_unfinished = !ends_sentence(&last.text);
        let is_short = last.right - last.left < self.width * 0.7;
        if (last.size - next.size).abs() > 0.6 || BULLETS.iter().any(|bullet| next.text.starts_with(bullet)) {
            false
        } else if self.is_large(last) {
            step > 0.0 && step < last.size * 1.45
        } else if next.text.starts_with(char::is_lowercase) && is_unfinished {
            true
        } else if is_stat_line(&next.text) || (is_short && (is_stat_line(&last.text) || is_title_case(&last.text))) {
            false
        } else if step <= 0.0 {
            // A new column or page.
            is_unfinished
        } else {
            let is_indented = next.left > last.left + last.size * 0.6;
            step < self.leading * 1.2 && (is_unfinished || !(is_short || is_indented))
        }
    }

    /// Mends a word that the line's end broke, unless it has a hyphen of its own.
    fn join(&self, text: String, next: &str) -> String {
        let Some(before) = text.strip_suffix(HYPHENS).filter(|before| before.ends_with(char::is_alphabetic)) else {
            return text + " " + next;
        };
        let is_gap = |c: char| !c.is_alphabetic();
        let [head, tail] =
            [before.rsplit(is_gap).next(), next.split(is_gap).next()].map(|part| fold(part.unwrap_or("")));
        let whole = format!("{head}{tail}");
        let is_one_word =
            self.words.contains(&whole) || is_ordinary(&whole) || !is_ordinary(&head) || !is_ordinary(&tail);
        let keeps = text.ends_with('-') && !is_one_word
            || next.starts_with(char::is_uppercase)
            || self.words.contains(&format!("{head}-{tail}"));
        format!("{before}{}{next}", if keeps { "-" } else { "" })
    }
}

pub(super) fn paragraphs(pages: Vec<Vec<PrintedLine>>) -> Vec<Paragraph> {
    let size = median(pages.iter().flatten().flat_map(|line| line.text.split(' ').map(|_| line.size)));
    let lines = with_initials(furniture::strip(pages, size), size);
    let is_wrapped =
        |[last, next]: &&[PrintedLine; 2]| !ends_sentence(&last.text) && next.text.starts_with(char::is_lowercase);
    let wrapped = || lines.array_windows().filter(is_wrapped);
    let words = lines.iter().flat_map(|line| line.text.split(|c: char| !c.is_alphabetic() && c != '-'));
    let measure = Measure {
        size,
        leading: median(wrapped().map(|[last, next]| next.y - last.y).filter(|step| *step > 0.0)),
        width: median(wrapped().map(|[last, _]| last.right - last.left)),
        words: words.map(fold).collect(),
    };
    let mut sizes: Vec<f64> = lines.iter().filter(|line| measure.is_large(line)).map(|line| line.size).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    sizes.dedup();
    let paragraph = |lines: &[PrintedLine]| {
        let (first, last) = (lines.first()?, lines.last()?);
        let text = lines.iter().skip(1).fold(first.text.clone(), |text, line| measure.join(text, &line.text));
        let text = text.replace('\u{ad}', "");
        let item = BULLETS.iter().find_map(|bullet| text.strip_prefix(bullet));
        let is_brief = text.split(' ').count() <= 12 && !text.ends_with(['.', ',', ':', ';']) && !is_stat_line(&text);
        let form = match sizes.iter().position(|size| *size == first.size) {
            _ if item.is_some() => Form::Item,
            Some(rank) if is_brief => Form::Heading(rank + 1),
            // Bold type and plain text leave only the wording to go by.
            None if is_brief && lines.len() == 1 && first.size >= size && is_title_case(&text) => {
                let is_major = !text.contains(char::is_lowercase) || Heading::read(&text).is_major();
                Form::Heading(sizes.len() + if is_major { 1 } else { 2 })
            }
            _ => Form::Text,
        };
        Some(Paragraph { text: item.unwrap_or(&text).trim().to_owned(), form, at: [first.at, last.at] })
    };
    lines.chunk_by(|last, next| measure.goes_on(last, next)).filter_map(paragraph).collect()
}

/// Gives a dropped capital back to its word.
fn with_initials(lines: Vec<PrintedLine>, body_size: f64) -> Vec<PrintedLine> {
    let mut joined: Vec<PrintedLine> = Vec::new();
    for mut line in lines {
        let is_initial =
            |last: &mut PrintedLine| last.size > body_size * 1.5 && last.text.len() == 1 && is_title_case(&last.text);
        if let Some(initial) = joined.pop_if(is_initial) {
            line.text.insert_str(0, &initial.text);
        }
        joined.push(line);
    }
    joined
}
