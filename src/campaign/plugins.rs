//! What plugins write in a note for their own use: Iron Vault, RPG Manager and Fantasy Statblocks.

use super::{Field, Kind};
use crate::text::fold_phrase;
use crate::text::vocabulary::{BOOKKEEPING, FIELDS, FURNITURE_KEYS, PLUGIN_KINDS};
use crate::vault::{Block, Keyed, yaml};

/// The kind that a plugin has given the note.
pub(super) fn kind(keys: &[Keyed]) -> Option<Kind> {
    let kind_of = |Keyed { entry, is_plugin, .. }: &Keyed| {
        let [value] = entry.values.as_slice() else { return None };
        let origin = if *is_plugin { "block " } else { "" };
        PLUGIN_KINDS.group(&format!("{origin}{} {}", entry.key, fold_phrase(value)))?.parse().ok()
    };
    // A track that is a fight or a friendship is no thread.
    keys.iter().filter(|key| key.entry.values.iter().all(|it| it.len() < 20)).filter_map(kind_of).max()
}

pub(super) fn is_stat_block(keys: &[Keyed]) -> bool {
    keys.iter().any(|key| key.entry.key == "statblock" && yaml::flag(&key.entry.values.concat()) != Some(false))
}

/// Whether a key is about a picture, the page's layout or the rules, and not about the story.
pub(super) fn is_furniture(Keyed { entry, is_plugin, .. }: &Keyed, is_stat_block: bool) -> bool {
    let key = if *is_plugin { entry.key.strip_prefix("data ").unwrap_or(&entry.key) } else { &entry.key };
    let outermost = key.split(' ').next().unwrap_or_default();
    match FIELDS.group(key).map(str::parse) {
        // There it says that the note has been written.
        Some(Ok(Field::Resolved)) => *is_plugin,
        Some(_) => is_stat_block && key == "traits",
        None if FURNITURE_KEYS.is_in(key) => true,
        None if is_stat_block => {
            outermost == "traits" || !FIELDS.has(outermost) || FIELDS.group(outermost) == Some("mechanics")
        }
        None => FIELDS.within(key).first() == Some(&"mechanics") && !BOOKKEEPING.is_in(key) && key.ends_with("desc"),
    }
}

/// Whether a line is the paragraph with which Iron Vault fills a new campaign's note.
pub(super) fn is_greeting(blocks: &[Block], line: usize) -> bool {
    blocks.first().is_some_and(|first| first.line == line && first.text.contains("campaign index file"))
}
