//! Changes to canon. A [`Planner`] works one out and shows it; [`apply`] makes it; [`undo`] takes it back.
//! Where nobody is asked between the plan and the write, [`make`] does both as one step.
//!
//! A change keeps what it means to do, and is worked out again on the notes as they are when it is
//! applied. So changes planned together can be applied in any order, and an edit made meanwhile
//! is kept or, if it touched the same value, refused.

mod accept;
mod amount;
mod batch;
mod configure;
mod diff;
mod house_style;
mod key;
mod log;
mod parsed;
mod progress;
mod reference;
mod request;
mod respell;
mod reveal;
mod set;
mod sheet;
#[cfg(test)]
mod tests;
mod timeline;
mod value;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};

pub use crate::vault::journal::{Entry, EntryId, Reversal, entries, preview_undo, undo};
pub use accept::{Account, Sourced};
pub use batch::{Fate, Filed, NewNote, Part};
pub use configure::Configuration;
pub use diff::{Diff, Sign};
pub use key::Key;
pub use log::Clock;
pub use progress::summary_path;
pub use request::{Undone, take_back};
pub use reveal::{Listener, Which};
pub use set::Value;

use crate::campaign::{Audience, Campaign};
use crate::vault::journal::{self, Journal, Write};
use crate::vault::{NotePath, Settings, edit};
use parsed::Parsed;

/// Plans changes against one state of a vault. It reads notes, and writes nothing.
pub struct Planner<'a> {
    root: &'a Path,
    campaign: &'a Campaign,
    audience: Audience,
    author: Author,
    taken: OnceLock<accept::Taken>,
}

/// Whose words a change writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// The user, who means the links and tags that they type.
    User,
    /// A model or an imported file, which may supply only words.
    Other,
}

#[derive(Debug, Clone)]
pub struct Change {
    /// One line, with no secret in it.
    pub summary: String,
    pub diff: Diff,
    /// What is allowed but may be a slip.
    pub doubts: Vec<String>,
    steps: Vec<Step>,
    settings: Arc<Settings>,
}

impl Change {
    /// Whether the notes already say it.
    pub fn is_empty(&self) -> bool {
        self.diff.notes.is_empty()
    }
}

#[derive(Debug, Clone)]
struct Step {
    path: NotePath,
    action: Action,
}

#[derive(Debug, Clone)]
enum Action {
    /// Makes a note, which must be new.
    Create(String),
    /// Makes a note if there is none.
    Ensure(String),
    Configure(Configuration),
    Set(value::Edit),
    Section(accept::Section),
    Respell(respell::Respelling),
    Reveal(reveal::Edit),
    Log(timeline::Event),
    Tick(progress::Tick),
}

impl Step {
    fn run(&self, text: Option<&str>, settings: &Settings) -> Result<String> {
        let note = || {
            let text = text.context("the note has been moved or deleted")?;
            anyhow::Ok(Parsed::new(&self.path, text, settings))
        };
        match &self.action {
            Action::Create(_) if text.is_some() => Err(anyhow!("a note of this name already exists")),
            Action::Create(new) | Action::Ensure(new) => Ok(text.unwrap_or(new).to_owned()),
            Action::Configure(configuration) => configuration.run(text),
            Action::Set(edit) => edit.run(&note()?),
            Action::Section(section) => section.run(&note()?),
            Action::Respell(respelling) => Ok(respelling.run(note()?.lines.text)),
            Action::Reveal(edit) => edit.run(&note()?),
            Action::Log(event) => event.run(&note()?),
            Action::Tick(tick) => tick.run(&note()?),
        }
    }
}

/// What the steps do to the notes as they now are.
fn rehearse(root: &Path, steps: &[Step], settings: &Settings) -> Result<Vec<Write>> {
    let mut writes: Vec<Write> = Vec::new();
    let mut places = HashMap::new();
    for step in steps {
        let at = *places.entry(&step.path).or_insert(writes.len());
        if at == writes.len() {
            let before = journal::read_note(root, &step.path)?;
            writes.push(Write { path: step.path.clone(), after: before.clone(), before });
        }
        if let Some(write) = writes.get_mut(at) {
            let after = step.run(write.after.as_deref(), settings);
            write.after = Some(after.with_context(|| format!("{} was not changed", step.path))?);
        }
    }
    writes.retain(|write| write.before != write.after);
    Ok(writes)
}

/// Makes a change as one entry of the journal. There is none if the notes already say it.
pub fn apply(root: &Path, change: &Change) -> Result<Option<EntryId>> {
    if change.is_empty() {
        return Ok(None);
    }
    commit(root, &Journal::lock(root)?, change)
}

/// Plans a change and makes it, with no other writer between the two. `plan` must read the vault afresh.
pub fn make(root: &Path, mut plan: impl FnMut() -> Result<Change>) -> Result<(Change, Option<EntryId>)> {
    // The lock is in the journal's folder, which a refusal must not leave behind.
    if !journal::exists(root) {
        let trial = plan();
        if !journal::exists(root) && !trial.as_ref().is_ok_and(|change| !change.is_empty()) {
            return Ok((trial?, None));
        }
    }
    let journal = Journal::lock(root)?;
    let change = plan()?;
    let id = commit(root, &journal, &change)?;
    Ok((change, id))
}

fn commit(root: &Path, journal: &Journal, change: &Change) -> Result<Option<EntryId>> {
    let writes = rehearse(root, &change.steps, &change.settings)?;
    Ok((!writes.is_empty()).then(|| journal.commit(&change.summary, writes)).transpose()?)
}

impl<'a> Planner<'a> {
    /// Its diffs withhold unrevealed secrets, whoever `campaign` was read for.
    pub fn new(root: &'a Path, campaign: &'a Campaign) -> Self {
        Self { root, campaign, audience: Audience::Narrator, author: Author::Other, taken: OnceLock::new() }
    }

    #[must_use]
    pub fn showing(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    #[must_use]
    pub fn campaign(&self) -> &'a Campaign {
        self.campaign
    }

    pub fn in_words_of(self, author: Author) -> Self {
        Self { author, ..self }
    }

    /// The author's text as one line that is safe in a note.
    fn line(&self, text: &str) -> String {
        match self.author {
            Author::User => edit::as_typed(text),
            Author::Other => edit::literal(text),
        }
    }

    /// One change, and so one entry to undo, that makes all of these in turn.
    pub fn join(&self, mut changes: Vec<Change>) -> Result<Change> {
        if changes.iter().any(|change| !change.is_empty()) {
            changes.retain(|change| !change.is_empty());
        }
        let summaries: Vec<&str> = changes.iter().map(|change| change.summary.as_str()).collect();
        let steps = changes.iter().flat_map(|change| change.steps.clone()).collect();
        let doubts = changes.iter().flat_map(|change| change.doubts.clone()).collect();
        Ok(Change { doubts, ..self.plan(summaries.join("; "), None, steps)? })
    }

    /// `detail` follows `what` in the summary, unless it may be secret.
    fn plan(&self, what: String, detail: Option<String>, steps: Vec<Step>) -> Result<Change> {
        let settings = &self.campaign.settings;
        for Step { path, .. } in &steps {
            ensure!(settings.admits(path), "{path} would be left out by canon.yaml; add it to `include` there");
        }
        let diff = self.diff(&rehearse(self.root, &steps, settings)?);
        let summary = match detail.filter(|detail| !diff.has_secret && !crate::vault::visibility::holds_secret(detail))
        {
            Some(detail) => format!("{what}: {}", crate::text::clip(&detail.replace('\n', " "), 100)),
            None => what,
        };
        Ok(Change { summary, diff, doubts: Vec::new(), steps, settings: Arc::clone(settings) })
    }

    fn text_of(&self, path: &NotePath) -> Result<String> {
        journal::read_note(self.root, path)?.with_context(|| format!("{path} has been moved or deleted"))
    }

    /// Where a new note or folder of the campaign's own goes.
    fn at_top(&self, name: &str) -> String {
        match &self.campaign.settings.campaign {
            Some(folder) => format!("{}/{name}", folder.name),
            None => name.to_owned(),
        }
    }
}

/// "Ann, Bo and Cy".
fn listed(names: &[&str]) -> String {
    match names {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}
