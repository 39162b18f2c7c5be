//! Spells a name one way throughout the notes.

use anyhow::{Result, ensure};

use super::{Action, Change, Planner, Step};
use crate::campaign::Standing;
use crate::text::{count, fold, words};

#[derive(Debug, Clone)]
pub(super) struct Respelling {
    wrong: String,
    right: String,
}

impl Respelling {
    /// A word of a file's name or an address is left, so that no link to it breaks.
    pub(super) fn run(&self, text: &str) -> String {
        let (mut mended, mut from) = (String::with_capacity(text.len()), 0);
        for span in words(text) {
            let word = &text[span.clone()];
            let word = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
            if word == self.wrong && !is_in_a_path(text, span.start) {
                mended.extend([&text[from..span.start], &self.right]);
                from = span.start + word.len();
            }
        }
        mended + &text[from..]
    }
}

fn is_in_a_path(text: &str, at: usize) -> bool {
    const REACH: usize = 300;
    let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    let (line, after) =
        (before.rsplit('\n').next().unwrap_or_default(), &text[at..text.ceil_char_boundary(at + REACH)]);
    let is_open = |open: &str, close: &str| line.rsplit_once(open).is_some_and(|(_, rest)| !rest.contains(close));
    let target = after.split(['|', ']', '#', '"', '\n']).next().unwrap_or_default().trim_end();
    is_open("](", ")") || is_open("://", " ") || crate::vault::link::is_attachment(target)
}

impl Planner<'_> {
    pub fn respell(&self, wrong: &str, right: &str) -> Result<Change> {
        let campaign = self.campaign;
        let is_word = |word: &str| words(word).next() == Some(0..word.len());
        ensure!(is_word(wrong) && is_word(right), "give one word as it is misspelt, and then as it should be");
        let is_titled = |stem: &str| words(stem).any(|span| fold(&stem[span]) == fold(wrong));
        if let Some(note) = campaign.notes().find(|note| is_titled(note.path.stem())) {
            anyhow::bail!("{} is named so, and links to it would break; rename it in Obsidian first", note.path);
        }
        let respelling = Respelling { wrong: wrong.to_owned(), right: right.to_owned() };
        let notes = campaign.notes().filter(|note| matches!(note.standing, Standing::Canon | Standing::Prep));
        let using = notes.filter(|note| {
            self.text_of(&note.path).is_ok_and(|text| text.contains(wrong) && respelling.run(&text) != text)
        });
        let step = |note: &crate::campaign::Note| Step {
            path: note.path.clone(),
            action: Action::Respell(respelling.clone()),
        };
        let steps: Vec<Step> = using.map(step).collect();
        ensure!(!steps.is_empty(), "no note has `{wrong}`, with those capitals");
        self.plan(format!("Spell {wrong} as {right} in {}", count(steps.len(), "note")), None, steps)
    }
}
