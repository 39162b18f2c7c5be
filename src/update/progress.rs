//! Recording that the story has moved on: a hook that was played, and a session's summary.

use anyhow::{Context, Result};

use super::parsed::Parsed;
use super::{Action, Change, Planner, Step};
use crate::campaign::PassageId;
use crate::vault::{self, NotePath};

/// Ticks the item of a list that reads so.
#[derive(Debug, Clone)]
pub(super) struct Tick {
    line: String,
}

/// Where the summary of a transcript or a chat log is kept.
pub fn summary_path(source: &NotePath) -> NotePath {
    let folder = if vault::is_note(source.as_str()) { source.folder() } else { "sessions" };
    let name = source.as_str().rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    NotePath::new(format!("{folder}/{stem}-recap.md").trim_start_matches('/'))
}

impl Planner<'_> {
    pub fn tick(&self, hook: PassageId) -> Result<Change> {
        let (entity, passage) = (&self.campaign[hook.entity], &self.campaign[hook]);
        let text = self.text_of(&entity.path)?;
        let line = text.lines().nth(passage.line.saturating_sub(1)).context("its note has changed")?.to_owned();
        let step = Step { path: entity.path.clone(), action: Action::Tick(Tick { line }) };
        self.plan(format!("Tick off a hook of {}'s", entity.name), Some(passage.text.clone()), vec![step])
    }

    pub fn summarise(&self, source: &NotePath, summary: &str) -> Result<Change> {
        let link = vault::is_note(source.as_str()).then(|| format!("\n## Played in\n\n[[{}]]\n", source.stem()));
        let text =
            format!("---\ntype: session\n---\n## Summary\n\n{}\n{}", self.as_prose(summary), link.unwrap_or_default());
        let step = Step { path: summary_path(source), action: Action::Create(text) };
        self.plan("Keep a summary of the session".to_owned(), None, vec![step])
    }
}

impl Tick {
    pub fn run(&self, note: &Parsed) -> Result<String> {
        let (text, item) = (note.lines.text, self.line.trim_start());
        let mut starts = text.match_indices(&self.line).map(|(at, _)| at);
        let start = starts.find(|at| *at == 0 || text[..*at].ends_with('\n')).context("the hook was edited")?;
        let words = ["- ", "* ", "+ "].iter().find_map(|bullet| item.strip_prefix(bullet));
        let words = words.filter(|_| start >= note.front.end).context("only an item of a list can be ticked")?;
        let end = start + self.line.len();
        Ok(format!("{}[x] {}{}", &text[..end - words.len()], words.strip_prefix("[ ] ").unwrap_or(words), &text[end..]))
    }
}
