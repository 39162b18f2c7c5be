//! The lines that a change takes out and puts in, without those that would tell a secret.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};
use similar::{Algorithm, ChangeTag, TextDiff};

use super::Planner;
use super::parsed::Parsed;
use crate::campaign::{Audience, Secrecy, Secret, Stage};
use crate::text::{Span, fold_phrase, printable};
use crate::vault::journal::{EntryId, Write};
use crate::vault::visibility::{Cue, Mark, Visibility};
use crate::vault::{Entry, NotePath};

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
            let told: HashSet<String> =
                new_note.secrets().iter().filter(is_told).map(|told| fold_phrase(&told.text)).collect();
            let [old_withheld, new_withheld] = [&old_note, &new_note].map(|note| self.withheld_lines(note, &told));
            let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
            let compared = TextDiff::configure().algorithm(Algorithm::Patience).diff_slices(&old, &new);
            let mut lines = Vec::new();
            for change in compared.iter_all_changes() {
                let (sign, index, withheld) = match change.tag() {
                    ChangeTag::Equal => continue,
                    ChangeTag::Delete => (Sign::Removed, change.old_index(), &old_withheld),
                    ChangeTag::Insert => (Sign::Added, change.new_index(), &new_withheld),
                };
                let (line, text) = (index.unwrap_or_default() + 1, change.value());
                let is_secret = crate::vault::is_note(path.as_str())
                    && text.contains(char::is_alphanumeric)
                    && withheld.contains(&line);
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

    /// The numbers of the lines that hold something withheld, but for the secrets `told`.
    fn withheld_lines(&self, note: &Parsed, told: &HashSet<String>) -> HashSet<usize> {
        let number = |byte| note.lines.at(byte).map_or(0, |line| line.number);
        let lines = |span: &Span| number(span.start)..=number(span.end.saturating_sub(1));
        let is_withheld = |secrecy: &Secrecy| self.campaign.visibility(secrecy) > Visibility::Narrator;
        let (shown, untold): (Vec<_>, Vec<_>) =
            note.secrets().into_iter().partition(|it| told.contains(&fold_phrase(&it.text)));
        // An imported note's record, which no reader sees, repeats all of its text.
        let tells = |mark: &&Mark| {
            is_withheld(&Secrecy { ground: Some(mark.ground), ..Secrecy::default() })
                && (mark.ground.cue != Cue::Unseen || !untold.is_empty())
        };
        let mut found: HashSet<usize> =
            note.marks.parts.iter().filter(tells).flat_map(|mark| lines(&mark.span)).collect();
        if note
            .note
            .entities
            .first()
            .is_some_and(|it| it.is_hidden() && !self.campaign.is_disclosed(it) || it.stage() == Some(Stage::Upcoming))
        {
            let is_bookkeeping = |entry: &&Entry| ["status", "known to", "introduced to"].contains(&entry.key.as_str());
            let kept: Vec<usize> =
                note.front.entries.iter().filter(is_bookkeeping).flat_map(|entry| lines(&entry.span)).collect();
            found.extend((1..note.lines.end()).filter(|line| !kept.contains(line)));
        }
        shown.iter().flat_map(|secret| lines(&secret.span)).for_each(|line| _ = found.remove(&line));
        found.extend(untold.iter().flat_map(|secret| lines(&secret.span)));
        found
    }
}
