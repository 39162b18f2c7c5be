//! Recognises the ways in which game masters mark a secret.

use super::classify::label_of;
use crate::text::vocabulary::{SECRET_FLAGS, SECRET_FOLDERS, SECRET_SENTENCES};
use crate::text::{Prose, Span, fold_phrase};
pub use crate::vault::is_marked;
use crate::vault::{Entry, NotePath, Stretch, asides, footnote, yaml};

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

/// Whether text says "secretly" or the like, or has a bare mark such as `(DM only)`.
fn is_flagged(text: &str) -> bool {
    let bracketed = text.split(['(', '[']).skip(1).filter_map(|rest| rest.split_once([')', ']']));
    // `[[Secrets]]` and `[secrets](...)` are links, `[!secret]` is a callout and `[^secret]` a footnote.
    let mut marks = bracketed
        .filter(|(mark, after)| mark.len() < 20 && !mark.contains(['!', '^']) && !after.starts_with([']', '(']));
    SECRET_SENTENCES.is_in(text) || marks.any(|(mark, _)| SECRET_FOLDERS.has(&fold_phrase(mark)))
}

/// Whether a sentence only says that the one before it is secret: "The players don't know this yet."
fn points_back(sentence: &str) -> bool {
    let sentence = split_known_to(sentence).map(|(rest, _)| rest).filter(|rest| !rest.is_empty()).unwrap_or(sentence);
    let phrase = fold_phrase(sentence);
    let mut last = phrase.rsplit(' ').skip_while(|word| matches!(*word, "yet" | "now" | "for" | "far" | "so"));
    phrase.starts_with("known to")
        || SECRET_FOLDERS.has(&phrase) && is_flagged(sentence)
        || SECRET_SENTENCES.is_in(sentence)
            && phrase.split(' ').count() <= 10
            && matches!(last.next(), Some("this" | "that" | "it" | "know" | "unaware" | "players"))
            && !phrase.contains("secretly")
}

/// Whether text is flagged as secret in some part, or holds an aside for the game master.
pub fn holds_secret(text: &str) -> bool {
    is_flagged(text) || !asides(text).is_empty()
}

/// The asides and "secretly" sentences of one paragraph or value, in order. It may still have its markup.
pub fn secret_parts(text: &str) -> Vec<Stretch> {
    let mut parts = asides(text);
    if !is_flagged(text) {
        return parts;
    }
    let said = spaced_out(text, parts.iter().map(|aside| aside.whole.clone()));
    // A footnote goes with the sentence before it, however many it holds itself.
    let sentences = sentences(&spaced_out(&said, footnote::marks(&said)), text.trim_end().len());
    let is_secret = |span: &Span| said.get(span.clone()).is_some_and(is_flagged);
    parts.extend(sentences.into_iter().filter(is_secret).map(|whole| Stretch { secret: Some(whole.clone()), whole }));
    parts.sort_by_key(|part| (part.whole.start, std::cmp::Reverse(part.whole.end)));
    parts.dedup_by(|inner, outer| inner.whole.end <= outer.whole.end);
    parts
}

fn spaced_out(text: &str, spans: impl Iterator<Item = Span>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    spans.for_each(|span| bytes.get_mut(span).unwrap_or_default().fill(b' '));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Each comes with the space after it, and with its `(known to: ...)` or any other that points back at it.
fn sentences(text: &str, end: usize) -> Vec<Span> {
    let prose = Prose::read(text);
    let bytes: Vec<Span> = prose.sentences.iter().map(|sentence| prose.bytes(&sentence.tokens)).collect();
    let mut starts = vec![text.len() - text.trim_start().len()];
    for (sentence, next) in bytes.iter().zip(bytes.iter().skip(1)) {
        // Markup after the space, such as a link's target, belongs to the next sentence.
        let between = text.get(sentence.end..next.start).unwrap_or_default();
        let opening = between.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
        let is_mark = points_back(text.get(next.clone()).unwrap_or_default());
        starts.extend((!is_mark).then_some(next.start - opening.len()));
    }
    starts.iter().zip(starts.iter().skip(1).chain([&end])).map(|(start, end)| *start..*end).collect()
}

/// Splits text into what is open and its secrets.
pub(super) fn split_sentences(text: &str) -> (String, Vec<String>) {
    let parts = secret_parts(text);
    if parts.is_empty() {
        return (text.to_owned(), Vec::new());
    }
    let (mut open, mut from) = (String::new(), 0);
    for Stretch { whole, .. } in &parts {
        open.push_str(text.get(from..whole.start).unwrap_or_default());
        from = whole.end;
    }
    open.push_str(text.get(from..).unwrap_or_default());
    let secrets = parts.into_iter().filter_map(|part| Some(text.get(part.secret?)?.trim().to_owned()));
    (open.split_whitespace().collect::<Vec<_>>().join(" "), secrets.collect())
}

/// Takes a closing `(known to: ...)` off a secret.
pub(super) fn split_known_to(text: &str) -> Option<(&str, Vec<String>)> {
    let (secret, aside) = text.trim_end_matches(['.', ' ']).strip_suffix(')')?.rsplit_once('(')?;
    let (label, names) = aside.split_once(':')?;
    let names = names.split([',', '&']).flat_map(|name| name.split(" and ")).map(fold_phrase);
    (fold_phrase(label) == "known to").then(|| (secret.trim_end(), names.collect()))
}
