//! Recognises a model's words that were saved in the vault. Taken for canon, they would excuse their own faults.

use super::Kind;
use super::classify::{classify, label_of};
use crate::text::fold_phrase;
use crate::text::vocabulary::{SAVED_NAMES, TABLE_VOICES};
use crate::vault::{Frontmatter, NotePath};

/// How the built-in block and prompt open.
const OUR_OPENINGS: [&str; 2] = ["# Session context", "You are the game master's voice"];

pub(super) fn is_models(path: &NotePath, text: &str, front: &Frontmatter) -> bool {
    let body = text.get(front.end..).unwrap_or_default().trim_start();
    let kind = || classify(path, &[]).map(|(kind, _)| kind);
    let is_untyped = front.entries.iter().all(|entry| entry.key != "type");
    OUR_OPENINGS.iter().any(|opening| body.starts_with(opening))
        || is_play(body) && (kind() == Some(Kind::Session) || kind().is_none() && (is_untyped || front.is_transcript()))
        || front.entries.is_empty() && kind().is_none() && is_reply(path, body)
}

fn voice(word: &str) -> Option<&'static str> {
    TABLE_VOICES.group(word.split('\'').next()?)
}

fn says_you(text: &str) -> bool {
    fold_phrase(text).split(' ').any(|word| voice(word) == Some("listener"))
}

/// A player's quoted line opens it, and more follow or the answer speaks to them. An epigraph does neither.
fn is_play(body: &str) -> bool {
    let is_players = |line: &&str| {
        let words = line.strip_prefix('>').map(str::trim_start).filter(|words| words.starts_with(char::is_alphabetic));
        words.is_some_and(|words| fold_phrase(words).split(' ').next().and_then(voice) == Some("speaker"))
    };
    let mut lines = body.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    lines.next().as_ref().is_some_and(is_players)
        && lines.any(|line| is_players(&line) || !line.starts_with('>') && says_you(line))
}

/// Bare prose, with none of a note's links, tags or headings, that is named as a model's output or tells "you" a scene.
fn is_reply(path: &NotePath, body: &str) -> bool {
    let is_named = |name: &str| label_of(name).split(' ').any(|word| SAVED_NAMES.has_form(word));
    let is_bare =
        !body.contains("[[") && !body.lines().any(|line| line.starts_with(['#', '|']) || line.starts_with("- "));
    let label = label_of(path.stem());
    let is_about_its_name = || !label.is_empty() && fold_phrase(body).contains(&label);
    let is_only_named = label.split(' ').all(|word| SAVED_NAMES.has_form(word));
    is_only_named && !body.contains("[[")
        || is_bare
            && (is_named(path.stem())
                || path.folders().any(is_named)
                || path.folder().is_empty() && says_you(body) && !is_about_its_name())
}
