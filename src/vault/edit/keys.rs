//! Finds and writes values in frontmatter.

use super::{Item, Lines, Shape, Slot};
use crate::text::fold_phrase;
use crate::vault::Frontmatter;
use crate::vault::yaml::{self, Pair, Style, Value, Yaml};

/// A slot for every key, nested ones included.
pub fn key_slots(lines: &Lines, front: &Frontmatter) -> Vec<Slot> {
    let mut slots = Vec::new();
    add_slots(lines, "", &front.pairs, &mut slots);
    slots
}

fn add_slots(lines: &Lines, parents: &str, pairs: &[Pair], slots: &mut Vec<Slot>) {
    let number = |offset| lines.at(offset).map_or(0, |line| line.number);
    for pair in pairs {
        let (name, whole) = (format!("{parents} {}", pair.name()), pair.span());
        let opaque = Slot {
            name: fold_phrase(&name),
            lines: number(whole.start)..number(whole.end.saturating_sub(1)) + 1,
            span: whole.start..whole.start,
            shape: Shape::Opaque,
            items: Vec::new(),
        };
        slots.push(with_value(lines, &pair.value, opaque.clone()).unwrap_or(opaque));
        if pair.value.style == Style::Plain {
            add_slots(lines, &name, pair.value.pairs(), slots);
        }
    }
}

/// The slot with its value, if that is text or a plain list.
fn with_value(lines: &Lines, yaml: &Yaml, slot: Slot) -> Option<Slot> {
    let span = yaml.span.clone();
    let (shape, span, items) = match (&yaml.value, yaml.style) {
        (Value::Null, Style::Plain) if span.is_empty() => {
            let line = lines.at(span.start.saturating_sub(1))?;
            let start = span.start + usize::from(lines.text.get(span.start..)?.starts_with(':'));
            let is_bare = lines.text.get(start..line.end())?.trim().is_empty();
            (Shape::Scalar, start..if is_bare { line.end() } else { start }, Vec::new())
        }
        _ if let Some(only) = item(yaml).filter(|_| yaml.style != Style::Plain || !yaml.is_list()) => {
            (Shape::Scalar, span, vec![only])
        }
        (Value::List(items), Style::Flow) => (Shape::Flow, span, items.iter().map(item).collect::<Option<_>>()?),
        (Value::List(items), Style::Plain) => {
            let with_lines = |yaml: &Yaml| {
                let (first, last) =
                    (lines.at(yaml.span.start.saturating_sub(1))?, lines.at(yaml.span.end.saturating_sub(1))?);
                first.bullet().and(Some(Item { whole: first.start..last.next, ..item(yaml)? }))
            };
            let items: Vec<Item> = items.iter().map(with_lines).collect::<Option<_>>()?;
            (Shape::Sequence, items.first()?.whole.start..span.end, items)
        }
        _ => return None,
    };
    Some(Slot { shape, span, items, ..slot })
}

fn item(yaml: &Yaml) -> Option<Item> {
    let value = yaml.text().or(yaml.is_null().then(String::new)).filter(|_| yaml.style != Style::Decorated)?;
    Some(Item { value: value.trim_end().to_owned(), span: yaml.span.clone(), whole: yaml.span.clone() })
}

/// Whether text without quotes reads back as itself. Other readers would turn `007` into 7.
fn stands_bare(value: &str) -> bool {
    let line = format!("k: {value}");
    let is_retyped = value.parse::<f64>().is_ok_and(|number| number.to_string() != value);
    let read = yaml::parse(&line, 0..line.len(), 1).ok().and_then(|keys| item(keys.get("k")?));
    !is_retyped && read.is_some_and(|item| item.value == value)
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
        first if first != Some('"') && may_be_bare && stands_bare(value) => value.to_owned(),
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
    match front.end.checked_sub(1).and_then(|last| lines.at(last)) {
        Some(closing) => lines.insert(closing.number, &[key]),
        None => lines.insert(1, &["---".to_owned(), key, "---".to_owned()]),
    }
}
