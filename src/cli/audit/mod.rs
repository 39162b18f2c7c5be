//! `canon audit`

mod text;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::baseline::{self, BaselineArgs};
use super::model::{self, ModelArgs};
use super::options::{self, Format, Global, SceneArgs, Secrets};
use super::reports::Reports;
use super::{Exit, output};
use crate::campaign::Audience;
use crate::context::Prompts;
use crate::judge::Judge;
use crate::model::Model;
use crate::play::source::{Source, transcripts_in};
use crate::regression::Outcome;
use crate::regression::audit::{Auditor, Event, Measures, Session, baseline_of, excuse};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon audit
  canon audit sessions/play-1.md --strict
  canon audit --write-baseline known.json     Accept today's findings
  canon audit --baseline known.json           Then fail only on new ones")]
pub struct Args {
    /// Transcripts, folders of them, chat logs, or session notes of `> ` quotes and replies [default: the vault's transcripts]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Also ask a model about mechanics, relationships and feeling; it is sent secrets only with --secrets
    #[arg(long)]
    judge: bool,
    #[command(flatten)]
    baseline: BaselineArgs,
    /// Pass, and say so, if the vault has no transcript
    #[arg(long, conflicts_with = "transcripts")]
    if_any: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    secrets: Secrets,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    if args.if_any && root.is_dir() && transcripts_in(&root).is_empty() {
        output::note("no note has `type: transcript`, so nothing was audited");
        return Ok(Exit::Clean);
    }
    args.reports.spare_notes(&[&root])?;
    let known = args.baseline.read(&root)?;
    let model = args.judge.then(|| args.model.require()).transpose()?;
    let mut sessions = sessions(args, &root, model.as_ref())?;
    if let Some(known) = args.baseline.write(|| baseline_of(&sessions))?.or(known) {
        baseline::note_unused(excuse(&known, &mut sessions));
    }
    let measures = Measures::new(&sessions, model.as_ref().map(Model::name));
    if let (Some(judge), Some(usage)) = (measures.judge, measures.usage) {
        output::note(format_args!("judged by {judge}: {usage}"));
    }
    let digest = measures.digest(args.strict);
    args.reports.write(&digest, &[&root])?;
    match global.format {
        Format::Json => output::json(&measures)?,
        Format::Github => output::annotate(&digest)?,
        Format::Text => output::show(text::render(&sessions, &digest))?,
    };
    Ok(if digest.outcome == Outcome::Passed { Exit::Clean } else { Exit::Findings })
}

fn sessions(args: &Args, root: &Path, model: Option<&Model>) -> Result<Vec<Session>> {
    let listed = |path: &PathBuf| if path.is_dir() { transcripts_in(path) } else { vec![path.clone()] };
    let mut files: Vec<PathBuf> = match args.transcripts.as_slice() {
        [] => transcripts_in(root),
        given => given.iter().flat_map(listed).collect(),
    };
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    // What is audited is no evidence for itself.
    let files: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    let campaign = options::open(root, &files)?.campaign(Audience::Narrator);
    ensure!(!files.is_empty(), "no note has `type: transcript`; play a session first, or give a session note's path");
    let sources: Vec<Source> = files.iter().map(|file| options::read_session(file, root)).collect::<Result<_>>()?;
    let (prompts, audience) = (model.map(|_| Prompts::load(root)).transpose()?, args.secrets.audience());
    let auditor = Auditor {
        campaign: &campaign,
        checker: &super::check::checker(&campaign)?,
        start: args.scene.checked(&campaign)?,
        judge: model.zip(prompts.as_ref()).map(|(model, prompts)| Judge { model, prompts, audience }),
        audience,
    };
    let session = |source: Source| {
        let file = source.file.clone();
        let session = auditor.session(source, &mut |event| tell(&file, &event))?;
        if session.turns.is_empty() {
            output::warning(format_args!("{file} has no turn to audit"));
        }
        Ok(session)
    };
    let sessions: Vec<Session> = sources.into_iter().map(session).collect::<Result<_>>()?;
    ensure!(
        sessions.iter().any(|session| !session.turns.is_empty()),
        "nothing was audited; a turn is the player's words as a `> ` quote, with the reply below it"
    );
    Ok(sessions)
}

fn tell(file: &str, event: &Event) {
    match event {
        Event::Judging { turn } => output::note(format_args!("judging turn {turn} of {file}")),
        Event::Progress(progress) => model::tell_of_retries(*progress),
        Event::Unjudged { turn, why } => {
            output::warning(format_args!("turn {turn} of {file} is not fully assessed: {why}"))
        }
    }
}
