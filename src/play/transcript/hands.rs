//! Tells the lines that `play` wrote from those that a person has added or changed since.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use crate::vault::visibility::{Carrier, Cue, Mark, Marks, blanked};

/// A short hash of each line of an entry, as it was written.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Written(String);

pub(super) fn hash(line: &str) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(line.trim().as_bytes());
    format!("{:06x}", hasher.finish() >> 40)
}

impl Written {
    pub fn of(text: &str) -> Self {
        Self(text.lines().filter(|line| !line.trim().is_empty()).map(hash).collect::<Vec<_>>().join(" "))
    }

    /// `text` with spaces for these lines.
    pub fn blank(&self, text: &str) -> String {
        let own: std::collections::HashSet<&str> = self.0.split(' ').collect();
        let line = |line: &str| {
            if own.contains(hash(line).as_str()) {
                blanked(line, std::iter::once(0..line.len()), b' ')
            } else {
                line.to_owned()
            }
        };
        text.split_inclusive('\n').map(line).collect()
    }
}

/// `text` with spaces for what a game master has marked in it. What was `written` is story, however it is worded.
pub(super) fn without_marked(text: &str, written: Option<&Written>) -> String {
    let marks = Marks::of_text(&written.map_or_else(|| text.to_owned(), |written| written.blank(text))).parts;
    // Where it is not known who wrote a line, only what a narrator would not write counts as a mark.
    let is_theirs = |mark: &Mark| {
        use Carrier::*;
        let is_plain = matches!(mark.ground.carrier, Label | Row | Column | Aside | Sentence | Footnote);
        !matches!(mark.ground.cue, Cue::Hook | Cue::Prep) && (written.is_some() || !is_plain)
    };
    blanked(text, marks.into_iter().filter(is_theirs).map(|mark| mark.span), b' ')
}

/// The other part of [`without_marked`], where it is not known who wrote a line.
pub(super) fn only_marked(text: &str) -> String {
    let shown = without_marked(text, None);
    let lines = text.split_inclusive('\n').zip(shown.split_inclusive('\n'));
    lines.map(|(line, shown)| if line == shown { "\n" } else { line }).collect()
}
