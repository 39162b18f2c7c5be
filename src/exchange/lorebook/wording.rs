//! An entry's words as a note has them, and the way back.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::campaign::capitalised;
use crate::text::{Trigger, printable};
use crate::vault::{escaped, unescaped};

/// In bytes. It leaves room for a number, within what a file's name may take.
const LONGEST_NAME: usize = 60;

static SPEAKER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)\{\{(char|user)\}\}|<(bot|char|user)>").ok());

/// SillyTavern sends a model neither `{{// this}}` nor `{{//}}this{{///}}`.
static COMMENT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?s)\{\{//\}\}.*?\{\{///\}\}|\{\{//.*?\}\}").ok());

fn uncommented(content: &str) -> Cow<'_, str> {
    COMMENT.as_ref().map_or(content.into(), |comment| comment.replace_all(content, ""))
}

/// Words with no markup, on one line.
fn plain(text: &str, marks: &str) -> String {
    let is_kept =
        |c: char| c.is_alphanumeric() || marks.contains(c) || unicode_normalization::char::is_combining_mark(c);
    text.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A title as the name of a note. It is empty if the title has no words.
pub(super) fn name(title: &str) -> String {
    let name = plain(title, "'’-.&").replace(" - ", " ");
    let cut = name.get(..name.floor_char_boundary(LONGEST_NAME)).unwrap_or_default();
    let cut = cut.rsplit_once(' ').filter(|_| cut.len() < name.len()).map_or(cut, |(words, _)| words);
    capitalised(cut.trim_matches(|c: char| c.is_ascii_punctuation() || c == ' ' || c == '’'))
}

/// The plain words of a key. Of a regular expression, those are its plain alternatives.
pub(super) fn triggers(key: &str) -> Vec<String> {
    let words = match Trigger::pattern(key) {
        Some((pattern, _)) => {
            let pattern = pattern.replace("\\b", "").replace("s?", "");
            let pattern = pattern.trim_start_matches("(?:").trim_matches(['(', ')', '^', '$']);
            let is_plain = |words: &&str| words.chars().all(|c| c.is_alphanumeric() || " '-".contains(c));
            pattern.split('|').filter(is_plain).map(str::to_owned).collect()
        }
        None if key.contains("{{") => Vec::new(),
        None => vec![plain(key, "'’-.&*")],
    };
    words.into_iter().filter(|words| words.contains(char::is_alphanumeric)).collect()
}

/// Turns content into a note's text for one character.
#[derive(Clone, Copy)]
pub(super) struct Wording<'a>(pub Option<&'a str>);

/// A V3 decorator tells SillyTavern where to put the entry, and is no part of it.
fn is_decorator(line: &&str) -> bool {
    line.starts_with("@@")
}

impl Wording<'_> {
    /// Text with names in place of `{{char}}` and `{{user}}`.
    pub fn named(self, text: &str) -> String {
        let speaker = |found: &Captures| {
            let whole = found.get_match();
            let is_user = whole.as_str().to_lowercase().contains("user");
            let name = if is_user { "the player" } else { self.0.unwrap_or("the character") };
            let before = text.get(..whole.start()).unwrap_or_default().trim_end_matches(' ');
            if before.is_empty() || before.ends_with(['.', '!', '?']) { capitalised(name) } else { name.to_owned() }
        };
        SPEAKER.as_ref().map_or(text.to_owned(), |pattern| pattern.replace_all(text, speaker).into_owned())
    }

    fn line(self, line: &str) -> String {
        // In a note, a line in brackets is a placeholder, and is not read.
        let inside = line.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let line = inside.filter(|inside| !inside.contains(['[', ']'])).unwrap_or(line);
        escaped(printable(&self.named(line)).trim_end())
    }

    pub fn text(self, content: &str) -> String {
        let lines: Vec<String> =
            uncommented(content).lines().filter(|line| !is_decorator(line)).map(|line| self.line(line)).collect();
        lines.join("\n").trim_matches('\n').to_owned()
    }

    /// The content for a note's text. Each line that has not been edited is restored exactly.
    pub fn content(self, original: &str, text: &str) -> String {
        let worded =
            |text: &str| text.lines().map(str::trim_end).filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n");
        if worded(text) == worded(&self.text(original)) {
            return original.to_owned();
        }
        let sources: HashMap<String, &str> =
            original.lines().map(|line| (self.line(&uncommented(line)), line)).collect();
        let restored = |line: &str| match sources.get(line.trim_end()).filter(|_| !line.trim().is_empty()) {
            Some(source) => (*source).to_owned(),
            None => unescaped(line),
        };
        let decorators = original.lines().filter(is_decorator).map(str::to_owned);
        let body = text.trim().lines().map(restored).collect::<Vec<_>>().join("\n");
        let comments = COMMENT.iter().flat_map(|comment| comment.find_iter(original)).map(|it| it.as_str().to_owned());
        let lost: Vec<String> = comments.filter(|comment| !body.contains(comment)).collect();
        decorators.chain(lost).chain([body]).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_gives_its_plain_alternatives() {
        assert_eq!(triggers(r"/\b(?:eels?|weir pool|a.c)\b/i"), ["eel", "weir pool"]);
        assert_eq!(triggers("either/or"), ["either or"]);
    }
}
