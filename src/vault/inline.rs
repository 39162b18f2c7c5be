//! Turns one line of a note into clean prose and labelled values.

use crate::text::vocabulary::{FIELDS, PLACEHOLDERS};
use crate::text::{ByteSet, fold_phrase, printable};

/// Where the markdown parser saw emphasis start and end; cleaning drops both.
pub(super) const EMPHASIS_START: char = '\u{2}';
pub(super) const EMPHASIS_END: char = '\u{3}';

/// Stands in for each byte that a mark has lifted. Four spaces would turn the rest of the line into code.
pub(super) const BLANK: u8 = 1;

/// In bytes. Anything longer is data.
const LONGEST_WORD: usize = 200;
/// Text with none of these has no markup left in it.
const MARKUP: ByteSet = ByteSet::of("=*[]{#^:\n\t");

pub(super) struct Part {
    pub label: Option<String>,
    pub text: String,
}

/// The words that a reader sees in a frontmatter value.
pub fn plain_text(value: &str) -> String {
    let mut text = String::new();
    let mut rest = value;
    while let Some((before, after)) = rest.split_once("[[")
        && let Some((link, after)) = after.split_once("]]")
    {
        match before.strip_suffix('!') {
            Some(before) => text.push_str(before),
            None => text.extend([before, link.split_once('|').map_or(link_name(link), |(_, shown)| shown)]),
        }
        rest = after;
    }
    clean(&(text + rest).replace("**", ""))
}

/// The name in a link's target, without its folders, heading or extension.
pub fn link_name(target: &str) -> &str {
    let (path, heading) = target.split_once('#').unwrap_or((target, ""));
    let name = path.rsplit('/').next().unwrap_or(path);
    if name.is_empty() { heading } else { super::without_note_extension(name) }
}

/// `<h2>Secrets</h2>` is "Secrets".
pub(super) fn without_html(text: &str) -> String {
    let pieces =
        text.split('<').enumerate().map(|(at, it)| it.split_once('>').filter(|_| at > 0).map_or(it, |it| it.1));
    pieces.collect::<Vec<_>>().join(" ")
}

pub(super) fn is_tag(word: &str) -> bool {
    word.strip_prefix('#')
        .is_some_and(|tag| tag.starts_with(|c: char| c.is_alphabetic() || c == '_' || c >= '\u{1f300}'))
}

fn is_block_id(word: &str) -> bool {
    word.starts_with('^') && !word.starts_with("^[")
}

/// `:FasCrown:`, which a plugin shows as a picture.
fn is_icon(word: &str) -> bool {
    let name = word.strip_prefix(':').and_then(|it| it.strip_suffix(':')).unwrap_or_default();
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

/// Drops markup left-overs, and gives "" for a placeholder.
pub(super) fn clean(raw: &str) -> String {
    let mut text = printable(raw);
    if MARKUP.is_in(&text) || !text.is_ascii() || text.contains("  ") || has_long_word(&text) {
        text = without_markup(text);
    }
    let rest = text.trim_start_matches([' ', '|', ':', '-', '–', '—', ',']);
    let is_negative = rest.starts_with(|c: char| c.is_ascii_digit())
        && text.strip_suffix(rest).is_some_and(|before| before.ends_with('-') && !before.ends_with("--"));
    let text = text[text.len() - rest.len() - usize::from(is_negative)..].trim_end_matches([' ', '|', '-', ',']);
    let is_prompt = text.starts_with('[') && text.find(']') == Some(text.len() - 1);
    let is_todo = text.starts_with("TODO") || text.starts_with("TBD");
    // A query whose fence was never closed.
    let is_todo = is_todo
        || ["LIST WITHOUT ID", "TABLE WITHOUT ID", "FROM \"", "SORT file."].iter().any(|it| text.starts_with(it));
    let is_empty = !text.contains(char::is_alphanumeric) || (text.len() < 40 && PLACEHOLDERS.has(&fold_phrase(text)));
    if is_prompt || is_todo || is_empty { String::new() } else { text.to_owned() }
}

fn has_long_word(text: &str) -> bool {
    text.as_bytes().chunks_exact(LONGEST_WORD / 2).any(|bytes| !bytes.contains(&b' '))
}

/// And with single spaces.
fn without_markup(mut text: String) -> String {
    for mark in ["==", "**", "[[", "]]"] {
        if text.contains(mark) {
            text = text.replace(mark, "");
        }
    }
    for (open, close) in [("{{", "}}"), ("INPUT[", "]"), ("VIEW[", "]")] {
        if !text.contains(open) {
            continue;
        }
        let mut pieces = text.split(open);
        let first = pieces.next().unwrap_or_default().to_owned();
        text = pieces.fold(first, |kept, piece| kept + piece.split_once(close).map_or("", |(_, after)| after));
    }
    let is_noise = |word: &&str| {
        is_tag(word) || is_block_id(word) || is_icon(word) || word.contains("://") || word.len() > LONGEST_WORD
    };
    text.split_whitespace().filter(|word| !is_noise(word)).collect::<Vec<_>>().join(" ")
}

/// Splits `**Race:** Elf **Age**: 90`, `Race: Elf` and `race:: Elf` into labels and values.
pub(super) fn parts(raw: &str) -> Vec<Part> {
    if raw.contains("TODO") && printable(raw).trim_start().starts_with("TODO") {
        return Vec::new();
    }
    if memchr::memchr2(b':', EMPHASIS_START as u8, raw.as_bytes()).is_none() {
        return Some(Part::new(None, raw)).into_iter().filter(|part| !part.text.is_empty()).collect();
    }
    let without_icons =
        raw.split(' ').any(is_icon).then(|| raw.split(' ').filter(|it| !is_icon(it)).collect::<Vec<_>>().join(" "));
    let raw = without_icons.as_deref().unwrap_or(raw);
    let mut found: Vec<(Option<&str>, String)> = vec![(None, String::new())];
    for (index, piece) in raw.split(EMPHASIS_START).enumerate() {
        let labelled = piece.split_once(EMPHASIS_END).filter(|_| index > 0).filter(|(label, rest)| {
            let leads_line =
                index == 1 && raw.starts_with(EMPHASIS_START) && rest.trim_start().starts_with(['-', '–', '—']);
            (leads_line || label.trim_end().ends_with(':') || rest.trim_start().starts_with(':')) && is_label(label, 6)
        });
        match (labelled, found.last_mut()) {
            (Some((label, rest)), _) => found.push((Some(label), rest.to_owned())),
            (None, Some((_, text))) => text.push_str(piece),
            (None, None) => {}
        }
    }
    let mut parts = Vec::new();
    for (label, text) in found {
        let (text, fields) = bracketed_fields(&text);
        let plain = text
            .split_once("::")
            .or(text.split_once(": "))
            .or(text.trim_end().strip_suffix(':').map(|label| (label, "")));
        let (label, text) = match plain {
            Some((name, value)) if label.is_none() && is_label(name, 3) => (Some(name), value),
            _ => (label, text.as_str()),
        };
        // `Race: Elf / Age: 90`
        let next_field = |piece: &str| piece.split_once(": ").is_some_and(|(name, _)| FIELDS.has(&fold_phrase(name)));
        let pieces: Vec<&str> =
            if label.is_some() { text.split(" / ").flat_map(|it| it.split(" | ")).collect() } else { Vec::new() };
        if pieces.len() > 1 && pieces[1..].iter().all(|it| next_field(it)) {
            parts.push(Part::new(label, pieces[0]));
            parts.extend(
                pieces[1..]
                    .iter()
                    .filter_map(|it| it.split_once(": "))
                    .map(|(name, value)| Part::new(Some(name), value)),
            );
        } else {
            parts.push(Part::new(label, text));
        }
        parts.extend(fields);
    }
    parts.retain(|part| part.label.is_some() || !part.text.is_empty());
    parts
}

impl Part {
    pub(super) fn new(label: Option<&str>, text: &str) -> Self {
        let label = label.map(|label| clean(label).trim_end_matches([':', ' ']).to_owned());
        Self { label: label.filter(|label| !label.is_empty()), text: clean(text) }
    }
}

fn is_label(text: &str, most_words: usize) -> bool {
    (1..=most_words).contains(&text.split_whitespace().count())
        && !text.contains(['.', ',', '"', '“', '['])
        && text.matches('(').count() == text.matches(')').count()
}

/// Takes Dataview's `[key:: value]` and `(key:: value)` out of a sentence.
fn bracketed_fields(text: &str) -> (String, Vec<Part>) {
    let (mut kept, mut fields, mut rest) = (String::new(), Vec::new(), text);
    while let Some((before, after)) = rest.split_once("::")
        && let Some((prose, key)) = before.rsplit_once(['[', '('])
        && let Some((value, after)) = after.split_once([']', ')'])
    {
        kept.push_str(prose);
        fields.push(Part::new(Some(key), value));
        rest = after;
    }
    (kept + rest, fields)
}
