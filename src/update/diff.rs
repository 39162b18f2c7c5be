//! The lines that a change takes out and puts in, without those that would tell a secret.

use serde::Serialize;
use serde_json::{Value, json};
use similar::{Algorithm, ChangeTag, TextDiff};

use super::Planner;
use super::parsed::Parsed;
use crate::campaign::{Audience, Secret, Stage};
use crate::text::{fold_phrase, printable};
use crate::vault::journal::{EntryId, Write};
use crate::vault::{Form, NotePath};

#[derive(Debug, Clone)]
pub struct Diff {
    pub notes: Vec<NoteDiff>,
    pub(super) has_secret: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct NoteDiff {
    pub path: NotePath,
    pub created: bool,
    pub deleted: bool,
    pub lines: Vec<DiffLine>,
}

#[derive(Debug, Clone, Serialize)]
pub struct DiffLine {
    pub sign: Sign,
    pub line: usize,
    /// `None` when the line holds an unrevealed secret.
    pub text: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Sign {
    #[serde(rename = "-")]
    Removed,
    #[serde(rename = "+")]
    Added,
}

impl Diff {
    /// The JSON that tells of a change. It has no `id` if nothing was saved.
    pub fn report(&self, summary: &str, id: Option<EntryId>, is_dry_run: bool) -> Value {
        json!({ "summary": summary, "id": id, "dry_run": is_dry_run, "notes": self.notes })
    }

    /// Lines to print. One without a sign names the note that those below it are in.
    pub fn lines(&self) -> Vec<(Option<Sign>, String)> {
        let mut lines = Vec::new();
        for note in &self.notes {
            let place = match note.lines.first() {
                _ if note.created => " (new)".to_owned(),
                _ if note.deleted => " (deleted)".to_owned(),
                first => first.map(|first| format!(":{}", first.line)).unwrap_or_default(),
            };
            lines.push((None, printable(&format!("{}{place}", note.path))));
            for DiffLine { sign, text, .. } in &note.lines {
                let mark = if *sign == Sign::Added { '+' } else { '-' };
                let text = text.as_deref().unwrap_or("(a line with a secret)");
                lines.push((Some(*sign), printable(format!("{mark} {text}").trim_end())));
            }
        }
        lines
    }
}

impl Planner<'_> {
    pub fn diff(&self, writes: &[Write]) -> Diff {
        let mut diff = Diff { notes: Vec::new(), has_secret: false };
        for Write { path, before, after } in writes {
            let [old, new] = [before, after].map(|text| text.as_deref().unwrap_or_default());
            let [old_note, new_note] = [old, new].map(|text| Parsed::new(path, text, &self.campaign.settings));
            // What the change itself reveals may be shown on both sides of it.
            let is_told = |secret: &&Secret| self.campaign.is_known_to_party(&secret.known_to);
            let told: Vec<String> =
                new_note.secrets().iter().filter(is_told).map(|told| fold_phrase(&told.text)).collect();
            let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
            let compared = TextDiff::configure().algorithm(Algorithm::Patience).diff_slices(&old, &new);
            let mut lines = Vec::new();
            for change in compared.iter_all_changes() {
                let (sign, index, note) = match change.tag() {
                    ChangeTag::Equal => continue,
                    ChangeTag::Delete => (Sign::Removed, change.old_index(), &old_note),
                    ChangeTag::Insert => (Sign::Added, change.new_index(), &new_note),
                };
                let (line, text) = (index.unwrap_or_default() + 1, change.value());
                let is_secret = text.contains(char::is_alphanumeric) && self.tells(note, line, &told);
                diff.has_secret |= is_secret;
                let is_shown = !is_secret || self.audience == Audience::GameMaster;
                lines.push(DiffLine { sign, line, text: is_shown.then(|| text.to_owned()) });
            }
            diff.notes.push(NoteDiff {
                path: path.clone(),
                created: before.is_none(),
                deleted: after.is_none(),
                lines,
            });
        }
        diff
    }

    /// Whether a line is part of a key or block that holds a secret other than those `told`.
    fn tells(&self, note: &Parsed, line: usize, told: &[String]) -> bool {
        // An imported note's record repeats all of its text.
        let is_untold = |secret: &Secret| !told.contains(&fold_phrase(&secret.text));
        if note.lines.get(line).is_some_and(|it| it.text.starts_with("<!--")) && note.secrets().iter().any(is_untold) {
            return true;
        }
        let starts_apart = |own: usize| note.lines.get(own.saturating_sub(1)).is_none_or(|above| above.is_blank());
        // A comment may stand in the middle of a paragraph that goes on after it.
        let blocks = note.blocks.iter().filter(|block| block.form != Form::Hidden || starts_apart(block.line));
        let starts = note.front.entries.iter().map(|entry| entry.line).chain(blocks.map(|block| block.line));
        let start = starts.filter(|start| *start <= line).max().unwrap_or(1);
        let is_status = note.front.entries.iter().any(|entry| entry.line == start && entry.key == "status");
        if !is_status && note.note.entities.first().is_some_and(|entity| entity.stage() == Some(Stage::Upcoming)) {
            return true;
        }
        let mut here = note.secrets();
        here.retain(|secret| (start..=line).contains(&secret.line));
        if !here.is_empty() {
            return here.iter().any(is_untold);
        }
        let is_bookkeeping = note.front.entries.iter().any(|entry| entry.line == start && entry.key == "known to");
        let owner = note.note.entities.iter().rfind(|entity| entity.line <= line).or(note.note.entities.first());
        !is_bookkeeping && owner.is_some_and(|entity| entity.is_secret && !self.campaign.is_disclosed(entity))
    }
}
