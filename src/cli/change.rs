//! What the commands that change canon share: plan, show, and apply unless it is a dry run.

use anyhow::Result;

use super::Exit;
use super::options::{self, Format, Global, Secrets};
use super::output::{self, BOLD, DIM, GREEN, RED};
use crate::campaign::{Campaign, Library};
use crate::update::{self, Author, Change, Diff, EntryId, Planner, Sign};

#[derive(clap::Args)]
pub struct Options {
    /// Show the change without making it
    #[arg(long, short = 'n')]
    pub dry_run: bool,
    #[command(flatten)]
    pub secrets: Secrets,
}

impl Options {
    pub fn run(&self, global: &Global, plan: impl Fn(&Campaign, Planner) -> Result<Change>) -> Result<Exit> {
        let audience = self.secrets.audience();
        self.make(global, |library| {
            let campaign = library.campaign(audience);
            plan(&campaign, Planner::new(library.root(), &campaign).showing(audience).in_words_of(Author::User))
        })
    }

    pub fn make(&self, global: &Global, plan: impl Fn(&Library) -> Result<Change>) -> Result<Exit> {
        let root = global.root(None)?;
        let mut library = options::open(&root, &[])?;
        let (change, entry) = if self.dry_run {
            (plan(&library)?, None)
        } else {
            update::make(&root, || {
                library.refresh()?;
                plan(&library)
            })?
        };
        change.doubts.iter().for_each(output::warning);
        let outcome = match entry {
            Some(id) => format!("Saved as change {id}; `canon undo` takes it back."),
            None => "The notes already say so; nothing was changed.".to_owned(),
        };
        self.report(global, &change.summary, &change.diff, entry, &outcome)
    }

    pub fn report(
        &self,
        global: &Global,
        summary: &str,
        diff: &Diff,
        id: Option<EntryId>,
        outcome: &str,
    ) -> Result<Exit> {
        let outcome = if self.dry_run && !diff.notes.is_empty() { "Dry run: nothing was changed." } else { outcome };
        let lines = [output::paint(BOLD, summary), painted(diff), output::paint(DIM, outcome)];
        let told = match global.format {
            Format::Json => output::json(&diff.report(summary, id, self.dry_run)),
            _ => output::print(lines.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")),
        };
        // Told only of a failure, anyone would make the change again.
        let is_made = id.is_some() && !self.dry_run;
        told.map_err(|error| if is_made { error.context("the notes were changed") } else { error })?;
        Ok(Exit::Clean)
    }
}

pub fn painted(diff: &Diff) -> String {
    let paint = |(sign, text)| match sign {
        None => format!("  {}", output::plain(text)),
        Some(Sign::Removed) => format!("    {}", output::paint(RED, text)),
        Some(Sign::Added) => format!("    {}", output::paint(GREEN, text)),
    };
    diff.lines().into_iter().map(paint).collect::<Vec<_>>().join("\n")
}
