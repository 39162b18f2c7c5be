//! Finds and adds values in a note's body: after a label, in an infobox, or under a heading.

use super::{Item, Line, Lines, Shape, Slot, end_of_words};
use crate::text::{Span, fold_phrase};
use crate::vault::{Block, Form};

/// A slot for each label and heading among `blocks` whose folded name is wanted.
pub fn label_slots(lines: &Lines, blocks: &[Block], is_wanted: impl Fn(&str) -> bool) -> Vec<Slot> {
    let shown: Vec<&Block> = blocks.iter().filter(|block| block.form != Form::Hidden).collect();
    let slot = |(index, block): (usize, &&Block)| {
        let name = match block.form {
            Form::Heading(_) => &block.text,
            Form::Text => block.label.as_ref()?,
            _ => return None,
        };
        let name = Some(fold_phrase(name)).filter(|name| is_wanted(name))?;
        let (line, below) = (lines.get(block.line)?, shown.get(index + 1..)?);
        let beside = below.first().filter(|next| next.line == block.line).and_then(|next| next.label.as_deref());
        let (shape, span, items) = match block.form {
            Form::Heading(level) => under_heading(lines, &line, level, below)?,
            _ => match after_label(lines, &line, block, beside) {
                Some(found) if !found.2.is_empty() => found,
                empty => bullets(lines, &line).filter(|_| block.text.is_empty()).or(empty)?,
            },
        };
        let last = lines.at(span.end.saturating_sub(1))?.number.max(line.number);
        Some(Slot { name, lines: line.number..last + 1, span, shape, items })
    };
    shown.iter().enumerate().filter_map(slot).collect()
}

/// The slot of a word in a line, such as the status in `## The Flood (URGENT)`.
pub fn mark_slot(line: &Line, word: &str) -> Option<Slot> {
    let start = line.start + line.text.to_ascii_lowercase().rfind(&word.to_ascii_lowercase())?;
    let span = start..start + word.len();
    let items = vec![Item { value: word.to_owned(), span: span.clone(), whole: span.clone() }];
    Some(Slot { name: String::new(), lines: line.number..line.number + 1, span, shape: Shape::Mark, items })
}

type Found = (Shape, Span, Vec<Item>);

fn words(text: &str, shape: Shape, span: Span) -> Option<Found> {
    let value = text.get(span.clone())?.split_whitespace().collect::<Vec<_>>().join(" ").replace("\\|", "|");
    // A query or an input shows a value that is kept elsewhere.
    if value.starts_with('`') || value.contains("INPUT[") || value.contains("VIEW[") {
        return None;
    }
    let item = (!value.is_empty()).then(|| Item { value, span: span.clone(), whole: span.clone() });
    Some((shape, span, item.into_iter().collect()))
}

/// Where a label starts in a line, and where the marks that close it end.
fn label_span(line: &Line, label: &str) -> Option<Span> {
    line.text.match_indices(label).find_map(|(at, _)| {
        let closed = line.text.get(at + label.len()..)?.trim_start_matches(['*', '_']);
        let divided = closed.trim_start().strip_prefix([':', '|', '-', '–', '—']);
        let mut rest = divided.or(closed.trim().is_empty().then_some(closed))?.trim_start_matches([':', '*', '_']);
        if is_row(line) && closed.trim_start().starts_with(':') {
            rest = rest.trim_start().strip_prefix('|').unwrap_or(rest);
        }
        Some(at..line.text.len() - rest.len())
    })
}

fn is_row(line: &Line) -> bool {
    let text = line.text.trim_start_matches([' ', '>']);
    text.starts_with('|') || text.split_once(" | ").is_some_and(|(first, _)| !first.contains(':'))
}

fn after_label(lines: &Lines, line: &Line, block: &Block, beside: Option<&str>) -> Option<Found> {
    let label = label_span(line, block.label.as_deref()?)?;
    let from = line.start + label.end;
    let last = end_of_words(lines.text, from, &block.text).and_then(|end| lines.at(end.saturating_sub(1)))?;
    let rest = lines.text.get(from..last.end())?;
    let is_bracketed = line.text.get(..label.start)?.ends_with(['[', '(']);
    let mut value = rest.get(..value_length(rest, is_bracketed))?;
    if let Some(next) = beside.and_then(|next| label_span(&Line { text: value, ..*line }, next)) {
        value = value.get(..next.start)?.trim_end_matches(['*', '_', '[', '(']);
        value = value.trim_end_matches([' ', ',', ';', '·', '•', '-', '–', '—', '/']);
    }
    let value = value.trim_end().trim_end_matches('\\').trim_end();
    let start = from + value.len() - value.trim_start().len();
    let has_room = value.is_empty() && rest.starts_with(' ') && rest.trim().is_empty();
    let span = if has_room { from + 1..from + 1 } else { start..from + value.len() };
    words(lines.text, if is_row(line) { Shape::Cell } else { Shape::Words }, span)
}

/// A value ends with its cell or its brackets, and before a comment, a tag or a block's id.
fn value_length(rest: &str, is_bracketed: bool) -> usize {
    let mut depth = 0_usize;
    let mut is_end = |at: usize, c: char| {
        let (before, after) = rest.split_at_checked(at).unwrap_or_default();
        let is_tag = after.starts_with(" #") && super::typed::is_only_tags(after);
        match c {
            '[' | '(' => depth += 1,
            ']' | ')' if depth == 0 => return is_bracketed,
            ']' | ')' => depth -= 1,
            '|' => return depth == 0 && !before.ends_with('\\'),
            _ => {}
        }
        ["%%", "<!--", "<br", " ^"].iter().any(|mark| after.starts_with(mark)) || (is_tag && !before.trim().is_empty())
    };
    rest.char_indices().find(|(at, c)| is_end(*at, *c)).map_or(rest.len(), |(at, _)| at)
}

fn under_heading(lines: &Lines, heading: &Line, level: u8, below: &[&Block]) -> Option<Found> {
    let is_inside = |block: &&&Block| !matches!(block.form, Form::Heading(next) if next <= level);
    let inside: Vec<&&Block> = below.iter().take_while(is_inside).collect();
    bullets(lines, heading).or_else(|| match inside[..] {
        [] if heading.text.starts_with('#') => Some((Shape::Bullets, heading.end()..heading.end(), Vec::new())),
        [only] if only.form == Form::Text && only.label.is_none() && only.quoted == 0 => {
            let start = lines.get(only.line)?.start;
            let last = lines.at(end_of_words(lines.text, start, &only.text)?.saturating_sub(1))?;
            let rest = lines.text.get(start..last.end())?;
            words(lines.text, Shape::Words, start..start + rest.get(..value_length(rest, false))?.trim_end().len())
        }
        _ => None,
    })
}

/// The list that comes straight after a line, and is nested in it if that is an item too.
fn bullets(lines: &Lines, opener: &Line) -> Option<Found> {
    let below = lines.within(opener.number + 1..lines.end());
    let below = below.get(below.iter().position(|line| !line.is_blank() && !line.text.starts_with("<!--"))?..)?;
    let first = below.first().filter(|first| opener.bullet().is_none() || first.indent() > opener.indent())?;
    let groups = below.chunk_by(|_, next| next.is_blank() || next.indent() > first.indent());
    let item = |group: &[Line]| {
        let line = group.first().filter(|line| line.indent() == first.indent())?;
        let rest = line.text.strip_prefix(line.bullet()?)?;
        let value = rest.get(..value_length(rest, false))?.trim_end();
        let start = line.end() - rest.len();
        let last = group.iter().rfind(|line| !line.is_blank())?;
        Some(Item { value: value.to_owned(), span: start..start + value.len(), whole: line.start..last.next })
    };
    let items: Vec<Item> = groups.map_while(item).collect();
    Some((Shape::Bullets, first.start..items.last()?.whole.end, items))
}

/// The text with an empty label before line `before`, written like the label of `model`.
pub fn add_label(lines: &Lines, name: &str, model: Option<&Block>, before: usize) -> Option<String> {
    let like = |block: &Block| {
        let (line, label) = (lines.get(block.line)?, block.label.as_deref()?);
        let span = label_span(&line, label)?;
        let lead = line.text.get(..span.start).filter(|lead| !lead.contains(char::is_alphanumeric))?;
        let close = line.text.get(span.start + label.len()..span.end).filter(|_| !lead.contains(['[', '(']))?;
        let name = if label.starts_with(char::is_lowercase) { name.to_lowercase() } else { name.to_owned() };
        (!is_row(&line)).then(|| format!("{lead}{name}{close}"))
    };
    lines.insert(before, &[model.map_or_else(|| Some(format!("**{name}:**")), like)?])
}
