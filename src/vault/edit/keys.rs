//! Finds and writes values in frontmatter.

use serde_yaml::Value;

use super::{Item, Line, Lines, Shape, Slot};
use crate::text::{Span, fold_phrase};
use crate::vault::{Frontmatter, yaml};

/// The numbers of the lines between the fences.
fn inside(lines: &Lines, front: &Frontmatter) -> Option<Span> {
    let closing = lines.at(front.end.checked_sub(1)?)?;
    let opening = lines.within(1..closing.number).iter().find(|line| !line.is_blank())?;
    Some(opening.number + 1..closing.number)
}

/// A slot for every key, nested ones included.
pub fn key_slots(lines: &Lines, front: &Frontmatter) -> Vec<Slot> {
    let mut slots = Vec::new();
    let mut parents: Vec<(usize, &str)> = Vec::new();
    let mut rest = inside(lines, front).map_or(&[][..], |numbers| lines.within(numbers));
    while let Some((line, below)) = rest.split_first() {
        rest = below;
        let Some(key) = key_of(line) else { continue };
        parents.retain(|(indent, _)| *indent < line.indent());
        let path: Vec<&str> = parents.iter().map(|(_, key)| *key).chain([key]).collect();
        let own = own_lines(line, below);
        let mut slot = Slot {
            name: fold_phrase(&path.join(" ")),
            lines: line.number..own.last().unwrap_or(line).number + 1,
            span: line.start..line.start,
            shape: Shape::Opaque,
            items: Vec::new(),
        };
        let after_colon = line.start + key.len() + 1;
        let is_bare = lines.text.get(after_colon..line.end()).is_none_or(is_aside);
        match own.iter().find(|line| !is_aside(line.text)) {
            Some(child) if is_bare && key_of(child).is_some() => parents.push((line.indent(), key)),
            _ => {
                rest = below.get(own.len()..).unwrap_or_default();
                if let Some(found) = read_value(lines.text, line, after_colon, own, is_bare) {
                    (slot.shape, slot.span, slot.items) = found;
                }
            }
        }
        slots.push(slot);
    }
    slots
}

/// A line's text up to the colon, if it starts a key.
fn key_of<'a>(line: &Line<'a>) -> Option<&'a str> {
    let key = line.text.split_once(": ").or(line.text.split_once(":\t")).map(|(key, _)| key);
    key.or(line.text.strip_suffix(':')).filter(|key| !key.trim_start().starts_with(['-', '#', '[', '{']))
}

fn is_aside(text: &str) -> bool {
    matches!(text.trim_start().chars().next(), None | Some('#'))
}

fn own_lines<'s, 'a>(key: &Line, below: &'s [Line<'a>]) -> &'s [Line<'a>] {
    let belongs = |line: &&Line| {
        let goes_on = line.indent() == key.indent() && line.text.trim_start().starts_with(['-', ']']);
        is_aside(line.text) || line.indent() > key.indent() || goes_on
    };
    let count = below.iter().take_while(belongs).count();
    let last = below.iter().take(count).rposition(|line| !is_aside(line.text));
    below.get(..last.map_or(0, |last| last + 1)).unwrap_or_default()
}

fn read_value(text: &str, key: &Line, from: usize, own: &[Line], is_bare: bool) -> Option<(Shape, Span, Vec<Item>)> {
    let limit = own.last().unwrap_or(key).end();
    let start = match own.iter().find(|line| !is_aside(line.text)) {
        None if is_bare => {
            let end = if text.get(from..limit)?.trim().is_empty() { limit } else { from };
            return Some((Shape::Scalar, from..end, Vec::new()));
        }
        Some(first) if is_bare && first.bullet().is_some() => {
            return Some((Shape::Sequence, first.start..limit, sequence(text, own, first.indent())?));
        }
        Some(first) if is_bare => first.start + first.indent(),
        _ => skip_space(text, from, limit),
    };
    match item(text, start..limit, false) {
        Some(only) => Some((Shape::Scalar, only.span.clone(), vec![only])),
        None if text.get(start..)?.starts_with('[') => {
            let mut items = Vec::new();
            let mut at = skip_space(text, start + 1, limit);
            while !text.get(at..limit)?.starts_with(']') {
                let next = item(text, at..limit, true).filter(|next| !next.span.is_empty())?;
                at = skip_space(text, next.span.end, limit);
                at = skip_space(text, at + usize::from(text.get(at..)?.starts_with(',')), limit);
                items.push(next);
            }
            Some((Shape::Flow, start..at + 1, items))
        }
        None => None,
    }
}

fn sequence(text: &str, own: &[Line], margin: usize) -> Option<Vec<Item>> {
    let groups = own.chunk_by(|_, next| next.is_blank() || next.indent() > margin);
    let item_of = |group: &[Line]| {
        let (first, last) = (group.first()?, group.iter().rfind(|line| !line.is_blank())?);
        let found = item(text, first.start + first.bullet()?.len()..last.end(), false)?;
        Some(Item { whole: first.start..last.next, ..found })
    };
    groups.filter(|group| group.first().is_some_and(|line| !is_aside(line.text))).map(item_of).collect()
}

fn skip_space(text: &str, from: usize, limit: usize) -> usize {
    limit - text.get(from..limit).unwrap_or_default().trim_start().len()
}

/// The scalar or unquoted link that `within` starts with.
fn item(text: &str, within: Span, in_flow: bool) -> Option<Item> {
    let rest = text.get(within.clone())?;
    let length = match rest.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let mut closings = rest.match_indices(quote).skip(1).map(|(at, _)| at + 1).take(64);
            closings.find(|end| {
                rest.split_at_checked(*end)
                    .is_some_and(|(raw, after)| !after.starts_with(quote) && decode(raw).is_some())
            })?
        }
        Some('[') => rest.starts_with("[[").then(|| rest.find("]]")).flatten()? + 2,
        Some('|' | '>') => rest.len(),
        Some('&' | '*' | '!' | '{' | '#') => return None,
        _ => {
            let stops = [rest.find(" #"), rest.find("\t#"), rest.find([',', ']']).filter(|_| in_flow)];
            rest.get(..stops.into_iter().flatten().min().unwrap_or(rest.len()))?.trim_end().len()
        }
    };
    let raw = rest.get(..length)?;
    // `[[[A]], [[B]]]` is a list of links, not one.
    let value = decode(raw).filter(|_| !raw.starts_with("[[["))?;
    let span = within.start..within.start + length;
    Some(Item { value, whole: span.clone(), span })
}

fn decode(raw: &str) -> Option<String> {
    match yaml::parse(&format!("k: {raw}")).ok()?.get("k")? {
        Value::Null => Some(String::new()),
        value => yaml::scalar(value).or_else(|| yaml::link(value)).map(|text| text.trim_end().to_owned()),
    }
}

/// `value` as YAML, written like `model` where that keeps its meaning.
pub(super) fn scalar(value: &str, model: &str, in_flow: bool) -> String {
    if let Some((header, body)) = model.split_once('\n').filter(|_| model.starts_with(['|', '>'])) {
        return format!("{header}\n{}{value}", body.strip_suffix(body.trim_start()).unwrap_or_default());
    }
    // Obsidian sees a link only in quotes, so one goes without them only where the note's did.
    let may_be_bare = match value.starts_with('[') {
        true => model.starts_with('['),
        false => !(in_flow && value.contains([',', '[', ']', '{', '}', ':', '?'])),
    };
    match model.chars().next() {
        Some('\'') => format!("'{}'", value.replace('\'', "''")),
        first if first != Some('"') && may_be_bare && decode(value).as_deref() == Some(value) => value.to_owned(),
        _ => serde_json::Value::from(value).to_string(),
    }
}

pub(super) fn flow(values: &[String], model: &str) -> String {
    let model = if model.starts_with(['"', '\'']) { model } else { "" };
    format!("[{}]", values.iter().map(|value| scalar(value, model, true)).collect::<Vec<_>>().join(", "))
}

/// The text with an empty `key:` after the others, in new frontmatter if there is none.
pub fn add_key(lines: &Lines, front: &Frontmatter, key: &str) -> Option<String> {
    let key = format!("{key}:");
    match inside(lines, front) {
        Some(numbers) => lines.insert(numbers.end, &[key]),
        None => lines.insert(1, &["---".to_owned(), key, "---".to_owned()]),
    }
}
