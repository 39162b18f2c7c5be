//! `canon test`

mod add;
mod compare;
mod live;
mod select;
mod terminal;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

pub use terminal::render;

use super::Exit;
use super::options::{self, Format, Global};
use super::output;
use super::reports::Reports;
use crate::campaign::Audience;
use crate::context::Prompts;
use crate::regression::failed::Marks;
use crate::regression::{Grounding, Job, Outcome, Replay, Report, Stage, Suite};
use live::{Bar, LiveArgs};
use select::{Filters, Selection};

#[derive(clap::Args, Default)]
#[command(after_help = "\
Examples:
  canon test                                    Test stored and recorded replies, offline
  canon test --record --repeat 5                Ask the model, and keep what it says
  canon test --compare bare full --repeat 4     Measure what the context is worth
  canon test --add-from sessions/play-1.md --turn 7")]
pub struct Args {
    /// Suite files, or folders of them [default: regression/]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Test this reply in every selected case; `-` reads standard input
    #[arg(long, value_name = "FILE", conflicts_with = "asks")]
    reply: Option<PathBuf>,
    /// Pass the run if this share of samples passes, such as 0.95, and fail it if not
    #[arg(long, value_name = "SHARE", value_parser = share, conflicts_with_all = ["compare", "context_only"])]
    min_compliance: Option<f64>,
    /// Pass, and say so, if the vault has no regression/ folder
    #[arg(long, conflicts_with_all = ["paths", "add_from"])]
    if_any: bool,
    /// List the selected cases, and run none
    #[arg(long, conflicts_with = "Reports")]
    list: bool,
    /// Add a turn of this session note to the suite at PATH [default: regression/from-play.yaml]
    #[arg(long, value_name = "NOTE", requires = "turn", conflicts_with_all = ["asks", "score", "reply", "list", "Reports"])]
    add_from: Option<PathBuf>,
    /// Which turn to add, from 1
    #[arg(long, value_name = "N", requires = "add_from")]
    turn: Option<usize>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    reports: Reports,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a share from 0 to 1, such as 0.95")
}

/// The vault's own `regression/`, or else the one in the current folder.
pub fn default_folder(global: &Global) -> Result<PathBuf> {
    let (here, root) = (PathBuf::from("regression"), global.root(None)?);
    let own = root.join(&here);
    refuse_way_out(&root, &own)?;
    Ok(if own.is_dir() && own.canonicalize().ok() != here.canonicalize().ok() { own } else { here })
}

/// Suites outside the vault are read and written only where the command names them.
fn refuse_way_out(root: &Path, path: &Path) -> Result<()> {
    anyhow::ensure!(
        !root.is_dir() || crate::vault::relative_path(root, path).is_some(),
        "{} leads outside the vault by a link; name its target in the command, or copy it in",
        path.display()
    );
    Ok(())
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    if let Some((note, turn)) = args.add_from.as_deref().zip(args.turn) {
        return add::run(note, turn, &args.paths, global);
    }
    if args.if_any && global.root(None)?.is_dir() && !default_folder(global)?.exists() {
        output::note("there is no regression/ folder, so nothing was tested");
        return Ok(Exit::Clean);
    }
    let suites = args.suites(global)?;
    let selection = args.filters.select(&suites, global)?;
    if args.list {
        return list(&selection, global);
    }
    if let [first, second] = args.live.compare.as_slice() {
        return compare::run([first, second], &args.live, &suites, selection, global);
    }
    if args.live.ignores_model() {
        output::note("--model is asked only with --live, --record, --score or --compare; this run is offline");
    }
    let roots: Vec<&Path> = selection.keys().map(PathBuf::as_path).collect();
    args.reports.spare_notes(&roots)?;
    let report = args.report(&suites, &selection)?;
    if let Err(error) = remember(&selection, &report, !args.filters.context_only && args.reply.is_none()) {
        output::warning(format_args!("the cache cannot be written, so --failed will not know of this run: {error}"));
    }
    if report.min_compliance.is_some() && report.compliance.is_none() {
        output::warning("no reply was tested or a case did not run, so --min-compliance does not apply");
    }
    report.usage.into_iter().for_each(output::note);
    let digest = report.digest();
    args.reports.write(&digest, &roots)?;
    match global.format {
        Format::Json => output::json(&report)?,
        Format::Github => output::annotate(&digest)?,
        Format::Text => output::show(render(&report, true))?,
    };
    Ok(match report.outcome() {
        Outcome::Passed => Exit::Clean,
        Outcome::Failed => Exit::Findings,
        Outcome::Error => Exit::CouldNotRun,
    })
}

pub fn report(args: &Args, global: &Global) -> Result<Report> {
    let suites = args.suites(global)?;
    args.report(&suites, &args.filters.select(&suites, global)?)
}

impl Args {
    fn suites(&self, global: &Global) -> Result<Vec<Suite>> {
        Ok(Suite::load_all(&if self.paths.is_empty() { vec![default_folder(global)?] } else { self.paths.clone() })?)
    }

    /// With a verdict for each selected case, in their order.
    fn report(&self, suites: &[Suite], selection: &Selection) -> Result<Report> {
        let reply = self.reply.as_deref().map(options::read_reply).transpose()?;
        let replies: Vec<PathBuf> = suites.iter().flat_map(Suite::reply_files).chain(self.reply.clone()).collect();
        let stages = stages(selection, &replies, None, Grounding::Full)?;
        let jobs = jobs(selection, &stages);
        let report = if self.live.asks_narrator() {
            let narrator = self.live.model.require()?;
            self.live.ask(&jobs, &narrator, self.live.judge(Some(&narrator))?.as_ref().unwrap_or(&narrator))?
        } else {
            let judge = self.live.scorer()?;
            let bar = Bar::new(judge.as_ref().is_some_and(|judge| !judge.is_manual()));
            let replay = Replay {
                context_only: self.filters.context_only,
                reply: reply.as_ref().map(|file| file.text.as_str()),
                judge: judge.as_ref(),
                threads: judge.as_ref().map_or(self.live.jobs(), |judge| Some(self.live.calls(&[judge]))),
                events: &|event| bar.show(event),
            };
            replay.run(&jobs)?
        };
        Ok(Report { min_compliance: self.min_compliance, ..report })
    }
}

/// A reply kept in the vault is no evidence for itself, so `replies` are left unread.
fn stage(root: &Path, replies: &[PathBuf], prompts: Option<&Path>, grounding: Grounding) -> Result<Stage> {
    let library = options::open(root, &replies.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
    let campaign = library.campaign(Audience::Narrator);
    let checker = super::check::checker(&campaign)?;
    let prompts = prompts.map_or_else(|| Prompts::load(root), |folder| Prompts::from_folder(folder, folder))?;
    Ok(Stage::new(library, campaign, checker, prompts, grounding))
}

fn stages(
    selection: &Selection,
    replies: &[PathBuf],
    prompts: Option<&Path>,
    grounding: Grounding,
) -> Result<Vec<Stage>> {
    let each = selection.iter().map(|(root, cases)| match (stage(root, replies, prompts, grounding), cases.first()) {
        (Err(error), Some((suite, _))) if !root.is_dir() => Err(error.context(format!("for {}", suite.shown()))),
        (stage, _) => stage,
    });
    each.collect()
}

fn jobs<'a>(selection: &'a Selection, stages: &'a [Stage]) -> Vec<Job<'a>> {
    let by_vault = selection.values().zip(stages);
    by_vault.flat_map(|(cases, stage)| cases.iter().map(move |(suite, case)| Job { stage, suite, case })).collect()
}

/// A pass clears a case's failure only if the whole case ran.
fn remember(selection: &Selection, report: &Report, is_whole: bool) -> std::io::Result<()> {
    let mut outcomes = report.cases.iter().map(|verdict| verdict.outcome);
    for cases in selection.values().flat_map(|cases| cases.chunk_by(|a, b| a.0.path == b.0.path)) {
        let Some(marks) = cases.first().map(|(suite, _)| Marks::of(suite)) else { continue };
        for ((_, case), outcome) in cases.iter().zip(&mut outcomes) {
            if is_whole || outcome != Outcome::Passed {
                marks.set(case, outcome != Outcome::Passed)?;
            }
        }
    }
    Ok(())
}

fn list(selection: &Selection, global: &Global) -> Result<Exit> {
    let cases = selection.values().flatten();
    if global.format == Format::Json {
        let rows = cases.map(
            |(suite, case)| json!({ "suite": suite.shown(), "name": case.name, "line": case.line, "tags": case.tags }),
        );
        output::json(&json!({ "cases": rows.collect::<Vec<_>>() }))?;
    } else {
        let rows = cases
            .map(|(suite, case)| [format!("{}:{}", suite.shown(), case.line), case.name.clone(), case.tags.join(", ")]);
        output::show(output::table(&rows.collect::<Vec<_>>()))?;
    }
    Ok(Exit::Clean)
}
