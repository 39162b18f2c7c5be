//! How a vault files and opens its notes of one kind, learned from those that it has.

use std::collections::BTreeMap;

use super::key::slots;
use super::parsed::{Parsed, Subject};
use crate::campaign::{Entity, Field, Kind, Origin, Status, split_prefix};
use crate::text::{fold_phrase, words};

/// In bytes, and far enough below every system's limit to leave room for folders.
const LONGEST_STEM: usize = 80;

/// The value that occurs most often, and of equals the least.
pub(super) fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    by_frequency(values).into_iter().next()
}

pub(super) fn by_frequency<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    let mut counts: Vec<(T, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.into_iter().map(|(value, _)| value).collect()
}

/// A file's name for `name`, with the prefix, case and word divider that most of `peers` have.
pub(super) fn stem_like(name: &str, kind: Kind, peers: &[&Entity]) -> String {
    let split = |peer: &&Entity| {
        let stem = peer.path.stem();
        let rest = split_prefix(stem).map_or(stem, |(_, rest)| rest);
        (stem.strip_suffix(rest).filter(|_| peer.kind == kind).unwrap_or_default().to_owned(), rest.to_owned())
    };
    let (prefixes, stems): (Vec<String>, Vec<String>) = peers.iter().map(split).unzip();
    let is_lower = commonest(stems.iter().map(|stem| !stem.contains(char::is_uppercase))).unwrap_or(true);
    let divider =
        commonest(stems.iter().filter_map(|stem| [" ", "_", "-"].into_iter().find(|mark| stem.contains(mark))));
    let stem = match divider.unwrap_or(if is_lower { "-" } else { " " }) {
        " " => name.to_owned(),
        divider => {
            let words = words(name).filter_map(|span| name.get(span)).map(|word| word.replace(['\'', '’'], ""));
            words.collect::<Vec<_>>().join(divider)
        }
    };
    let prefix = commonest(prefixes.into_iter()).unwrap_or_default();
    safe_stem(&(prefix + &if is_lower { stem.to_lowercase() } else { stem }))
}

/// A file's name that Windows, macOS and Linux all take, and that a wikilink can hold.
pub(super) fn safe_stem(stem: &str) -> String {
    let stem = stem.replace(|c: char| !c.is_alphanumeric() && !" _-'’,.&()".contains(c), " ");
    let stem = stem.split_whitespace().collect::<Vec<_>>().join(" ");
    let stem = stem.get(..stem.floor_char_boundary(LONGEST_STEM)).unwrap_or_default().trim_matches(['.', ' ']);
    let device = fold_phrase(stem.split('.').next().unwrap_or_default());
    let port = device.strip_suffix(char::is_numeric);
    let is_reserved = matches!(device.as_str(), "con" | "prn" | "aux" | "nul") || matches!(port, Some("com" | "lpt"));
    if is_reserved { format!("_{stem}") } else { stem.to_owned() }
}

/// The note's frontmatter lines for a field, keeping only what holds for any new one of its kind.
pub(super) fn shared_key(peer: &Parsed, field: Field, kind: Kind) -> Option<Vec<String>> {
    let slot_in =
        |note: &Parsed| slots(note, &Subject::Whole, &field.into()).ok()?.into_iter().find(|slot| slot.is_key());
    let holds = |value: &String| match field {
        Field::Status => {
            Status::read(value) == Some(Status::Active) && !value.contains(' ') && fold_phrase(value) != "undead"
        }
        _ => Kind::named(value.rsplit('/').next().unwrap_or(value)) == Some(kind),
    };
    let slot = slot_in(peer)?;
    let text = slot.fill(peer.lines.text, &[slot.values(true).into_iter().find(holds)?], false)?;
    let trimmed = peer.with(&text);
    let lines = trimmed.lines.within(slot_in(&trimmed)?.lines);
    // A comment is about that note, and a nested key makes no sense alone.
    let is_portable = lines.first()?.indent() == 0 && !lines.iter().any(|line| line.text.contains("# "));
    is_portable.then(|| lines.iter().map(|line| line.text.to_owned()).collect())
}

/// The `#npc` in the note's body that gives it its kind.
pub(super) fn shared_tag(peer: &Entity) -> Option<String> {
    let mut tags = peer.facts.iter().filter(|fact| fact.field == Field::Tags && fact.origin == Origin::Tag);
    tags.find(|tag| Kind::named(&tag.text()) == Some(peer.kind)).map(|tag| format!("#{}", tag.text()))
}
