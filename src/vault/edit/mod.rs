//! Changes one value in a note's text, in the form that it already has, and no other byte.
//!
//! The parsers keep lines but no offsets, so values are found again in the text. That is a guess,
//! and whoever saves the result must first parse it again.

mod escape;
mod keys;
mod labels;
mod lines;
mod literal;
mod typed;

pub use escape::{escaped, inert, unescaped};
pub use keys::{add_key, key_slots};
pub use labels::{add_label, label_slots, mark_slot};
pub use lines::{Line, Lines, end_of_words, splice};
pub use literal::{literal, opening_a_line};
pub use typed::{as_typed, escaped_as_typed, split_tags};

use crate::text::Span;

/// Where a note keeps the value of a key, label or heading.
#[derive(Debug, Clone)]
pub struct Slot {
    /// Folded words, as in [`super::Entry::key`].
    pub name: String,
    /// The numbers of its lines, the name's included.
    pub lines: Span,
    span: Span,
    shape: Shape,
    items: Vec<Item>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// `key: value`
    Scalar,
    /// `key: [a, b]`
    Flow,
    /// `key:` over `- a` lines.
    Sequence,
    /// YAML that is more than text: a mapping, an anchor, a tag.
    Opaque,
    /// Words in the body.
    Words,
    /// Words in a table.
    Cell,
    /// A word in a heading: `(URGENT)`.
    Mark,
    /// A list in the body, or the room for one under a heading.
    Bullets,
}

#[derive(Debug, Clone)]
struct Item {
    value: String,
    span: Span,
    /// For an item on lines of its own, those lines.
    whole: Span,
}

impl Slot {
    pub fn is_key(&self) -> bool {
        matches!(self.shape, Shape::Scalar | Shape::Flow | Shape::Sequence | Shape::Opaque)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.shape, Shape::Flow | Shape::Sequence | Shape::Bullets)
    }

    /// The values with their markup. `as_list` splits a lone string at its commas.
    pub fn values(&self, as_list: bool) -> Vec<String> {
        let values = self.items.iter().map(|item| item.value.as_str()).filter(|value| !value.is_empty());
        if as_list && !self.is_list() {
            values.flat_map(split_list).collect()
        } else {
            values.map(Into::into).collect()
        }
    }

    /// `text` with `values` in this slot, unless it cannot hold text.
    pub fn fill(&self, text: &str, values: &[String], as_list: bool) -> Option<String> {
        let old = text.get(self.span.clone())?;
        let joined = values.join(if old.contains("; ") && !old.contains(", ") { "; " } else { ", " });
        let after_gap = |value: String| {
            let has_gap =
                text.get(..self.span.start).is_some_and(|before| before.ends_with([' ', '\t', '\n', '(', '[']));
            if has_gap || !self.items.is_empty() || value.is_empty() { value } else { format!(" {value}") }
        };
        let is_plural =
            as_list && values.len() > 1 && (joined.contains("[[") || values.iter().any(|v| v.contains(',')));
        let new = match self.shape {
            Shape::Opaque => return None,
            Shape::Sequence | Shape::Bullets => return self.fill_lines(text, values, as_list),
            Shape::Flow => self.flow(text, values)?,
            Shape::Scalar if values.is_empty() => {
                let key_end = text.get(..self.span.start)?.trim_end().len();
                return splice(text, key_end..self.span.end, "");
            }
            Shape::Scalar if is_plural || (as_list && self.values(false).is_empty()) => {
                after_gap(keys::flow(values, old))
            }
            Shape::Scalar => after_gap(keys::scalar(&joined, old, false)),
            Shape::Words if text.get(..self.span.start)?.ends_with('\n') => opening_a_line(&joined),
            Shape::Words => after_gap(joined),
            Shape::Cell => after_gap(joined.replace("\\|", "|").replace('|', "\\|")),
            Shape::Mark if old.contains(char::is_lowercase) => joined,
            Shape::Mark => joined.to_uppercase(),
        };
        splice(text, self.span.clone(), &new)
    }

    fn flow(&self, text: &str, values: &[String]) -> Option<String> {
        let (Some(first), Some(last), false) = (self.items.first(), self.items.last(), values.is_empty()) else {
            return Some(keys::flow(values, ""));
        };
        let model = text.get(last.span.clone())?;
        let written = values.iter().map(|value| match self.items.iter().find(|item| item.value == *value) {
            Some(kept) => text.get(kept.span.clone()).map(str::to_owned),
            None => Some(keys::scalar(value, model, true)),
        });
        let gap = self.items.get(1).map_or(Some(", "), |second| text.get(first.span.end..second.span.start))?;
        let items = written.collect::<Option<Vec<_>>>()?.join(gap);
        Some([text.get(self.span.start..first.span.start)?, &items, text.get(last.span.end..self.span.end)?].concat())
    }

    /// Items that stay keep their lines, and new ones take the place of those that go.
    fn fill_lines(&self, text: &str, values: &[String], as_list: bool) -> Option<String> {
        let written = |value: &str, model: &str| match self.shape {
            Shape::Sequence => keys::scalar(value, model, false),
            _ => opening_a_line(value),
        };
        let mut unplaced: Vec<&String> = values.iter().collect();
        let mut going = Vec::new();
        for item in &self.items {
            match unplaced.iter().position(|value| **value == item.value) {
                Some(at) => drop(unplaced.remove(at)),
                None => going.push(item),
            }
        }
        let mut new = unplaced.into_iter();
        let mut edits: Vec<(Span, String)> = Vec::new();
        for item in going {
            // What is nested under an item is about that item alone.
            let is_bare = text.get(item.span.end..item.whole.end)?.trim().is_empty() || self.is_key();
            edits.push(match is_bare.then(|| new.next()).flatten() {
                Some(value) => {
                    let gap = if text.get(..item.span.start)?.ends_with(' ') { "" } else { " " };
                    (item.span.clone(), format!("{gap}{}", written(value, text.get(item.span.clone())?)))
                }
                None => (item.whole.clone(), String::new()),
            });
        }
        let (lead, model) = match self.items.last() {
            Some(last) => (text.get(last.whole.start..last.span.start)?.trim_end(), text.get(last.span.clone())?),
            None => (if as_list { "-" } else { "" }, ""),
        };
        let gap = if lead.is_empty() { "" } else { " " };
        let added: Vec<String> = new.map(|value| format!("{lead}{gap}{}", written(value, model))).collect();
        let grown = Lines::of(text).insert(self.lines.end, &added)?;
        edits.into_iter().rev().try_fold(grown, |text, (span, new)| splice(&text, span, &new))
    }
}

/// Splits at commas and semicolons, but not those in a link or an aside.
pub fn split_list(text: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let is_divider = |c: char| {
        match c {
            '[' | '(' => depth += 1,
            ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && matches!(c, ',' | ';')
    };
    text.split(is_divider).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
