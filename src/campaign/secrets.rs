//! Recognises the ways in which game masters mark a secret.

use super::classify::label_of;
use crate::text::vocabulary::{SECRET_FLAGS, SECRET_FOLDERS, SECRET_MARKS, SECRET_SENTENCES};
use crate::text::{Prose, fold_phrase};
use crate::vault::{Entry, NotePath, yaml};

/// Whether a heading, label, key, tag or callout marks what stands under it as secret.
pub fn is_marked(title: &str) -> bool {
    SECRET_MARKS.within(&fold_phrase(title)).contains(&"secret")
}

/// Whether the whole note is for the game master alone.
pub(super) fn hides_note(path: &NotePath, entries: &[Entry], is_entity: bool) -> bool {
    let is_hidden = |name: &str| SECRET_FOLDERS.has(&label_of(name));
    // "The Hidden Door" is an inn, but `world_secrets` is what it says.
    let by_name = is_hidden(path.stem())
        || SECRET_FOLDERS
            .within(&label_of(path.stem()))
            .first()
            .is_some_and(|_| !is_entity || path.stem().contains(['(', '-', '_', '.']));
    by_name || path.folders().any(is_hidden) || entries.iter().any(flags_note)
}

fn flags_note(entry: &Entry) -> bool {
    let flag = entry.values.first().and_then(|value| yaml::flag(value));
    match SECRET_FLAGS.group(&entry.key) {
        Some("level") => entry.values.iter().any(|value| is_marked(value)),
        Some("shown") => flag == Some(false),
        Some("tags") => {
            entry.values.iter().flat_map(|tags| tags.split([',', ' '])).any(|tag| SECRET_FOLDERS.has(&fold_phrase(tag)))
        }
        _ => flag == Some(true) && is_marked(&entry.key),
    }
}

/// Whether text says "secretly" or the like.
pub fn holds_secret(text: &str) -> bool {
    SECRET_SENTENCES.is_in(text)
}

/// Splits text into its open sentences and those that say "secretly" or the like.
pub(super) fn split_sentences(text: &str) -> (String, Vec<String>) {
    if !holds_secret(text) {
        return (text.to_owned(), Vec::new());
    }
    let (mut open, mut secret) = (Vec::new(), Vec::<String>::new());
    let mut follows_secret = false;
    for sentence in Prose::read(text).sentence_texts() {
        match secret.last_mut() {
            Some(last) if follows_secret && fold_phrase(sentence).starts_with("known to") => {
                last.extend([" ", sentence])
            }
            _ if holds_secret(sentence) => secret.push(sentence.to_owned()),
            _ => open.push(sentence),
        }
        follows_secret = holds_secret(sentence);
    }
    (open.join(" "), secret)
}

/// Takes a closing `(known to: ...)` off a secret.
pub(super) fn split_known_to(text: &str) -> Option<(&str, Vec<String>)> {
    let (secret, aside) = text.trim_end_matches(['.', ' ']).strip_suffix(')')?.rsplit_once('(')?;
    let (label, names) = aside.split_once(':')?;
    let names = names.split([',', '&']).flat_map(|name| name.split(" and ")).map(fold_phrase);
    (fold_phrase(label) == "known to").then(|| (secret.trim_end(), names.collect()))
}
