//! `canon recap`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::model::ModelArgs;
use super::options::{self, Format, Global};
use super::play::console::Console;
use super::play::screen::Screen;
use super::{Exit, output};
use crate::campaign::{Audience, Campaign};
use crate::context::Prompts;
use crate::model::Model;
use crate::play::recap::{Recap, Recapper, Source};
use crate::play::transcript::{Record, Transcript};
use crate::update::{self, Planner};
use crate::vault::{self, journal};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon recap --model ollama:llama3.2
  canon recap sessions/day-4.md --dry-run")]
pub struct Args {
    /// A transcript or any session note [default: the latest transcript]
    note: Option<PathBuf>,
    /// Accept every proposal
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
    /// Show the proposals, and make none of them
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let path = match &args.note {
        Some(note) => super::play::note_path(&root, note)?,
        None => Transcript::last_path(&root)
            .context("there is no transcript yet; give a session note, as in `canon recap sessions/day-4.md`")?,
    };
    let file = root.join(path.as_str());
    let text = vault::read_within(&file, &[&root]).with_context(|| format!("{path} cannot be read"))?.text;
    let campaign = options::open(&root, &[&file])?.campaign(Audience::Narrator);
    let source = Source::read(&path, &text, &campaign.settings)?;
    let model = args.model.require()?;
    let mut screen = Screen::new(global.format, !model.is_manual());
    let recap = propose(&root, &campaign, &model, &source, &mut screen)?;
    if global.format == Format::Json {
        let propose = |change: &update::Change| {
            let id = if args.yes { update::apply(&root, change)? } else { None };
            anyhow::Ok(json!({ "summary": change.summary, "notes": change.diff.notes, "id": id }))
        };
        let proposals: Vec<_> = recap.changes.iter().map(propose).collect::<Result<_>>()?;
        output::json(&json!({ "proposals": proposals, "dropped": recap.dropped, "usage": recap.usage }))?;
    }
    let Decided { applied, has_failed } = match (args.yes, args.dry_run) {
        (true, _) if global.format == Format::Json => {
            Decided { applied: recap.changes.iter().map(|change| change.summary.clone()).collect(), has_failed: false }
        }
        _ if global.format == Format::Json => Decided::default(),
        (true, _) => decide(&root, &recap, &mut screen, || Choice::Accept),
        (_, true) => decide(&root, &recap, &mut screen, || Choice::Decline),
        _ => review(&root, &recap, &mut Console::open()?, &mut screen),
    };
    recap.usage.inspect(|usage| screen.hint(&usage.to_string()));
    // A transcript that is being played ends there, and not here.
    if !applied.is_empty()
        && let Ok(mut transcript) = Transcript::open(&root, path)
        && !transcript.entries.is_empty()
        && let Ok(_lock) = journal::lock_for_play(&root)
    {
        transcript.add(&Record::End, "Recapped", &applied.join("\n"))?;
    }
    screen.close()?;
    Ok(if has_failed { Exit::CouldNotRun } else { Exit::Clean })
}

pub fn propose(root: &Path, campaign: &Campaign, model: &Model, source: &Source, screen: &mut Screen) -> Result<Recap> {
    let recapper = Recapper { campaign, planner: Planner::new(root, campaign), model, prompts: &Prompts::load(root)? };
    let recap = recapper.propose(source, &mut |event| screen.event(event));
    screen.settle();
    recap.inspect(|recap| {
        const MOST: usize = 4;
        recap.dropped.iter().take(MOST).for_each(|why| output::note(format_args!("left out {why}")));
        if recap.dropped.len() > MOST {
            output::note(format_args!("and {} more that the session does not bear out", recap.dropped.len() - MOST));
        }
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Accept,
    Decline,
    Stop,
}

#[derive(Default)]
pub struct Decided {
    /// The summaries of the changes that were made.
    pub applied: Vec<String>,
    /// One that was accepted could not be written.
    has_failed: bool,
}

/// Asks about each proposal.
pub fn review(root: &Path, recap: &Recap, console: &mut Console, screen: &mut Screen) -> Decided {
    let mut takes_all = false;
    decide(root, recap, screen, || {
        while !takes_all {
            match console
                .answer("Write this? [y]es, [n]o, [a]ll, [q]uit: ")
                .map(|answer| answer.to_lowercase())
                .as_deref()
            {
                Some("y" | "yes") => break,
                Some("a" | "all") => takes_all = true,
                Some("n" | "no") => return Choice::Decline,
                Some("q" | "quit") | None => return Choice::Stop,
                Some(_) => output::note("answer y, n, a or q"),
            }
        }
        Choice::Accept
    })
}

fn decide(root: &Path, recap: &Recap, screen: &mut Screen, mut choose: impl FnMut() -> Choice) -> Decided {
    let (mut applied, mut has_failed) = (Vec::new(), false);
    for (number, change) in (1..).zip(&recap.changes) {
        screen.proposal(number, recap.changes.len(), change);
        match choose() {
            Choice::Stop => break,
            Choice::Decline => {}
            Choice::Accept => match update::apply(root, change) {
                Ok(id) => applied.extend(id.map(|_| change.summary.clone())),
                Err(error) => {
                    screen.error(&error);
                    has_failed = true;
                }
            },
        }
    }
    let outcome = match (applied.len(), recap.changes.len()) {
        (_, 0) => "The model proposes no change.".to_owned(),
        (0, _) => "Nothing was changed.".to_owned(),
        (made, all) => {
            format!("Wrote {made} of {}; `canon undo` takes them back one by one.", output::count(all, "change"))
        }
    };
    screen.done("recap", &outcome);
    Decided { applied, has_failed }
}
