//! Cues in tags, and in keys or columns that are set to yes or no.

use super::cue::{Also, Words};
use super::mark::Cue;
use crate::text::fold_phrase;
use crate::text::vocabulary::{ANSWERS, FLAG_KEYS};
use crate::vault::yaml;

/// The cue of a tag, or of any level of a nested one: `#secret/plot`, `#status/gm-only`.
pub(super) fn tag_cue(tag: &str) -> Option<Cue> {
    let levels: Vec<Words> = tag.split('/').map(Words::of_title).collect();
    let is_past = levels.len() > 1 && levels.iter().any(|level| level.has("told") && !level.has("not"));
    levels
        .iter()
        .filter_map(|level| level.bare_cue(&[Also::Faint]))
        .max()
        .filter(|cue| *cue >= Cue::Private && !is_past)
}

/// What `secret: true` says, and `revealed: false`.
pub(super) fn flagged(name: &str, flag: bool) -> Option<Cue> {
    let said = Words::of_title(&if flag { name.to_owned() } else { format!("not {name}") });
    let is_denied_cue = !flag && Words::of_title(name).cue(&[]).is_some();
    // `pc: false` says who someone is, and `players: false` who may read.
    let is_role = Words::of_title(name).only() == Some("players") && !name.ends_with(['s', 'S']);
    said.bare_cue(&[]).filter(|cue| *cue >= Cue::Private && !is_denied_cue && !is_role)
}

/// What a key says of those beside it: `secret: true`, `visibility: gm`, `tags: [secret/plot]`.
pub(super) fn flag_cue(key: &str, values: &[String]) -> Option<Cue> {
    match (values, FLAG_KEYS.group(&fold_phrase(key))) {
        ([value], Some("published")) => (yaml::flag(value) == Some(false)).then_some(Cue::Narrator),
        ([value], Some("known")) => (answer(value) == Some(false)).then_some(Cue::Secret),
        ([value], _) if let Some(flag) = answer(value) => flagged(key, flag),
        (_, Some("level")) => {
            let is_tags = key.to_lowercase().starts_with(['t', 'c']) && key.ends_with('s');
            let words = values.iter().flat_map(|value| value.split(|c| c == ',' || is_tags && c == ' '));
            words.filter_map(tag_cue).max()
        }
        _ => None,
    }
}

/// Yes or no, as a key or a cell says it.
pub(super) fn answer(text: &str) -> Option<bool> {
    let text = text.trim_end_matches('\u{fe0f}').to_lowercase();
    ANSWERS.rows().find(|(_, word)| word.replace('_', " ") == text).map(|(group, _)| group == "yes")
}
