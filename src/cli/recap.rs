//! `canon recap`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;

use super::model::ModelArgs;
use super::options::{self, Format, Global, SceneArgs};
use super::play::console::Console;
use super::play::screen::Screen;
use super::{Exit, output};
use crate::campaign::{Audience, Campaign};
use crate::context::Prompts;
use crate::model::Model;
use crate::play::recap::{Material, Recap, Recapper};
use crate::play::transcript::{Receipt, Record, Transcript};
use crate::scene::Overrides;
use crate::story::Story;
use crate::update::{self, Change, Planner};
use crate::vault::{self, NotePath, journal};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon recap                                What the last transcript changed
  canon recap --model ollama:llama3.2        With threads, hooks and a summary too
  canon recap sessions/day-4.md --dry-run")]
pub struct Args {
    /// A transcript, a chat log or any session note [default: the latest transcript]
    note: Option<PathBuf>,
    /// Accept every proposal
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
    /// Show the proposals, and make none of them
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Ask no model, even if one is set
    #[arg(long)]
    no_model: bool,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let is_log = |note: &&PathBuf| note.extension().is_some_and(|it| it == "json" || it == "jsonl");
    let (path, text, file) = if let Some(log) = args.note.as_ref().filter(is_log) {
        (NotePath::new(vault::from_here(log)), options::read_reply(log)?.text, log.clone())
    } else {
        let path = match &args.note {
            Some(note) => super::play::note_path(&root, note)?,
            None => Transcript::last_path(&root)
                .context("there is no transcript yet; give a session note, as in `canon recap sessions/day-4.md`")?,
        };
        let file = root.join(path.as_str());
        (
            path.clone(),
            vault::read_within(&file, &[&root]).with_context(|| format!("{path} cannot be read"))?.text,
            file,
        )
    };
    let campaign = options::open(&root, &[&file])?.campaign(Audience::Narrator);
    let material = Material::read(&path, &text, &campaign.settings, &update::entries(&root)?)?;
    let model = if args.no_model { None } else { args.model.open()? };
    let mut screen = Screen::new(global.format, !model.as_ref().is_some_and(Model::is_manual));
    let recap = propose(&root, &campaign, &args.scene.checked(&campaign)?, model.as_ref(), &material, &mut screen)?;
    let planner = Planner::new(&root, &campaign);
    let applied = match (args.yes, args.dry_run) {
        _ if global.format == Format::Json => {
            let all: Vec<Change> = recap.changes.iter().filter(|_| args.yes).map(|it| it.0.clone()).collect();
            let written = write(&root, &planner, &recap, &all)?;
            let id = written.change.as_ref().map(|it| it.id);
            let proposals = recap.changes.iter().map(|(change, cite)| {
                let (turn, text) = cite.as_ref().map(|cite| (cite.turn, &cite.words)).unzip();
                json!({ "summary": change.summary, "notes": change.diff.notes, "id": id, "turn": turn, "text": text })
            });
            output::json(
                &json!({ "proposals": proposals.collect::<Vec<_>>(), "dropped": recap.dropped, "usage": recap.usage }),
            )?;
            written
        }
        (true, _) => decide(&root, &planner, &recap, &mut screen, || Choice::Accept)?,
        (_, true) => decide(&root, &planner, &recap, &mut screen, || Choice::Decline)?,
        _ => review(&root, &planner, &recap, &mut Console::open()?, &mut screen)?,
    };
    recap.usage.inspect(|usage| screen.hint(&usage.to_string()));
    // A transcript that is being played ends there, and not here.
    if applied.change.is_some()
        && vault::is_note(path.as_str())
        && let Ok(mut transcript) = Transcript::open(&root, path)
        && !transcript.entries.is_empty()
        && let Ok(_lock) = journal::lock_for_play(&root)
    {
        applied.end(&mut transcript)?;
    }
    screen.close()?;
    Ok(Exit::Clean)
}

pub fn propose(
    root: &Path,
    campaign: &Arc<Campaign>,
    opening: &Overrides,
    model: Option<&Model>,
    material: &Material,
    screen: &mut Screen,
) -> Result<Recap> {
    let planner = Planner::new(root, campaign);
    let story = Story::of(campaign, opening, &material.conversation)?;
    let recap = match (Recap::of(&story, &planner), model) {
        (recap, Some(model)) => {
            let recapper = Recapper { story: &story, planner: &planner, model, prompts: &Prompts::load(root)? };
            recapper.propose(material, recap, &mut |event| screen.event(event))
        }
        (recap, None) => Ok(recap),
    };
    screen.settle();
    let mut recap = recap?;
    recap.title.clone_from(&material.title);
    const MOST: usize = 4;
    recap.dropped.iter().take(MOST).for_each(|why| output::note(format_args!("left out {why}")));
    if recap.dropped.len() > MOST {
        output::note(format_args!("and {} more that the session does not bear out", recap.dropped.len() - MOST));
    }
    Ok(recap)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Accept,
    Decline,
    Stop,
}

/// Asks about each proposal. Returns those that were written.
pub fn review(
    root: &Path,
    planner: &Planner,
    recap: &Recap,
    console: &mut Console,
    screen: &mut Screen,
) -> Result<Written> {
    let mut takes_all = false;
    decide(root, planner, recap, screen, || {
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

/// What was accepted of a recap.
#[derive(Default)]
pub struct Written {
    change: Option<Receipt>,
    summaries: Vec<String>,
}

impl Written {
    pub fn end(self, transcript: &mut Transcript) -> Result<()> {
        transcript.add(&Record::End { change: self.change }, "Recapped", &self.summaries.join("\n"))
    }
}

/// Makes the changes as one entry of the journal.
fn write(root: &Path, planner: &Planner, recap: &Recap, changes: &[Change]) -> Result<Written> {
    if changes.is_empty() {
        return Ok(Written::default());
    }
    let mut whole = planner.join(changes.to_vec())?;
    whole.summary = format!("{}: {}", recap.title, whole.summary);
    let change = update::apply(root, &whole)?.map(|id| Receipt { id, summary: whole.summary });
    Ok(Written { change, summaries: changes.iter().map(|it| it.summary.clone()).collect() })
}

fn decide(
    root: &Path,
    planner: &Planner,
    recap: &Recap,
    screen: &mut Screen,
    mut choose: impl FnMut() -> Choice,
) -> Result<Written> {
    let mut accepted = Vec::new();
    for (number, (change, cite)) in (1..).zip(&recap.changes) {
        screen.proposal(number, recap.changes.len(), change, cite.as_ref());
        match choose() {
            Choice::Stop => break,
            Choice::Decline => {}
            Choice::Accept => accepted.push(change.clone()),
        }
    }
    // One whose note was edited in the meantime must not cost the rest.
    let mut failure = None;
    accepted.retain(|change| planner.join(vec![change.clone()]).map_err(|error| failure = Some(error)).is_ok());
    let written = write(root, planner, recap, &accepted)?;
    let outcome = match (accepted.len(), recap.changes.len()) {
        (_, 0) => "There is no change to propose.".to_owned(),
        (0, _) => "Nothing was changed.".to_owned(),
        (made, all) => format!("Wrote {made} of {}; `canon undo` takes them all back.", output::count(all, "change")),
    };
    screen.done("recap", &outcome);
    failure.map_or(Ok(written), Err)
}
