//! `canon simulate`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use serde_json::json;

use super::model::ModelArgs;
use super::options::{self, Format, Global, SceneArgs};
use super::play::aids::AidArgs;
use super::{Exit, output};
use crate::campaign::{Audience, Library};
use crate::model::Cancel;
use crate::model::Usage;
use crate::play::transcript::Transcript;
use crate::play::{Aids, Event, Guard, Measures, Purpose, Session, Tally, Temper};
use crate::vault;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon simulate --turns 10 --runs 4 --out runs --model ollama:llama3.2
  canon simulate --players passive --director --model ollama:llama3.2
  canon audit runs/*.md")]
pub struct Args {
    /// Turns in each run
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    turns: u16,
    /// How many times to play from the start
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// How the stand-ins play
    #[arg(long, value_enum, default_value_t)]
    players: Temper,
    /// What to do about a reply that contradicts the notes
    #[arg(long, value_enum, default_value_t)]
    guard: Guard,
    /// A folder for the transcripts [default: a new temporary one]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    aids: AidArgs,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let campaign = options::open(&root, &[])?.campaign(Audience::Narrator);
    let pcs = crate::scene::Scene::start(&campaign, &args.scene.checked(&campaign)?)?.pcs;
    ensure!(!pcs.is_empty(), "there is no player character to stand in for; make one with `canon accept NAME --as pc`");
    let model = args.model.require()?;
    ensure!(!model.is_manual(), "a simulation makes many calls, so it needs a model other than `manual`");
    let aids = Aids {
        stand_ins: pcs[1..].iter().map(|id| campaign.reference(*id)).collect(),
        temper: args.players,
        ..args.aids.aids()
    };
    let out = args
        .out
        .clone()
        .map_or_else(|| tempfile::Builder::new().prefix("canon-runs-").tempdir().map(|folder| folder.keep()), Ok)?;
    let files: Vec<PathBuf> = (1..=args.runs).map(|run| out.join(format!("run-{run}.md"))).collect();
    if let Some(taken) = files.iter().find(|file| file.exists()) {
        anyhow::bail!("{} exists; give --out an empty folder", taken.display());
    }
    let bar = ProgressBar::new(u64::from(args.runs) * u64::from(args.turns));
    let (mut runs, mut calls, mut usage) = (Vec::new(), Tally::new(), None);
    for (file, run) in files.iter().zip(0..) {
        let copy = tempfile::tempdir()?;
        copy_vault(&root, copy.path()).context("the vault cannot be copied")?;
        let aids = Aids { seed: aids.seed.map(|seed| seed.wrapping_add(run)), ..aids.clone() };
        let (library, transcript) = (Library::open_once(copy.path())?, Transcript::latest(copy.path(), true)?);
        let mut session = Session::new(
            library,
            transcript,
            model.for_caller(Cancel::default()),
            args.guard,
            args.scene.overrides(),
            aids,
        )?;
        let measures = session.simulate(args.turns.into(), &mut |event| match event {
            Event::Asking(Purpose::Narrate) => bar.inc(1),
            Event::Notice(text) => bar.suspend(|| output::note(text)),
            _ => {}
        });
        // What was played before an outage is still worth reading.
        if session.transcript.last_turn() > 0 {
            vault::write_atomically(file, session.transcript.text().as_bytes())
                .with_context(|| format!("{} cannot be written", file.display()))?;
        }
        runs.push(measures.inspect_err(|_| bar.finish_and_clear())?);
        session.tally.into_iter().for_each(|(name, count)| calls.entry(name).or_default().add(count));
        usage = Usage::sum(usage, session.usage);
    }
    bar.finish_and_clear();
    let overall = Measures::over(&runs);
    if global.format == Format::Json {
        let model_labelled = ["progress", "collaboration"];
        output::json(
            &json!({ "interquartile_means": overall, "model_labelled": model_labelled, "runs": runs, "calls": calls, "transcripts": files, "usage": usage }),
        )?;
    } else {
        output::show(render(args, &overall, &calls, &out))?;
    }
    Ok(Exit::Clean)
}

/// Only what play reads: the notes, the prompts among them, and the settings.
fn copy_vault(from: &Path, to: &Path) -> std::io::Result<()> {
    let notes = vault::walk(from).0.into_iter().map(|(path, _)| path.to_string());
    for path in notes.chain(from.join(vault::SETTINGS_FILE).is_file().then(|| vault::SETTINGS_FILE.to_owned())) {
        to.join(&path).parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(to.join(&path), std::fs::read(from.join(&path))?)?;
    }
    Ok(())
}

fn render(args: &Args, overall: &Measures, calls: &Tally, out: &Path) -> String {
    let row = |name: &str, share: Option<f64>, what: &str| {
        [
            format!("  {name}"),
            share.map_or("not measured".to_owned(), |share| format!("{:.0}%", share * 100.0)),
            what.to_owned(),
        ]
    };
    let rows = [
        row("Narrative compliance", overall.compliance, "turns whose first draft broke no rule"),
        row("Progress", overall.progress, "turns that brought the goal nearer (model-labelled)"),
        row("Collaboration", overall.collaboration, "turns in which players worked with others (model-labelled)"),
        row("Dialogue", overall.dialogue, "of the narrator's words are speech"),
    ];
    let calls: Vec<String> =
        calls.iter().map(|(name, count)| format!("{name} {} of {}", count.accepted, count.asked)).collect();
    format!(
        "Interquartile means over {} of {}, with {} players\n{}\n\nAnswers accepted: {}.\nThe transcripts are in {}; `canon audit` reads them.",
        output::count(args.runs.into(), "run"),
        output::count(args.turns.into(), "turn"),
        args.players,
        output::table(&rows),
        calls.join(", "),
        out.display()
    )
}
