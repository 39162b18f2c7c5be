//! `canon export`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::Exit;
use super::options::{self, Format, Global};
use super::output::{self, count};
use crate::campaign::{Audience, Campaign};
use crate::exchange::lorebook::Export;
use crate::exchange::players::{Destination, Handout, LeftOut, Purpose, Reason};
use crate::vault;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").args(["lorebook", "players"]).required(true))]
#[command(after_help = "\
Examples:
  canon export --players ../handout
  canon export --lorebook ../world.json
  canon export --lorebook --book Fenland > fenland.json     Only what one import brought in")]
pub struct Args {
    /// Write SillyTavern World Info to FILE, or to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    lorebook: Option<PathBuf>,
    /// Write a copy of the vault for the players, in a new or empty folder
    #[arg(long, value_name = "DIR")]
    players: Option<PathBuf>,
    /// Put only the entries of this imported book or card in the lorebook
    #[arg(long, value_name = "NAME", conflicts_with = "players")]
    book: Option<String>,
    /// Put unrevealed secrets in the lorebook too
    #[arg(long, conflicts_with = "players")]
    secrets: bool,
    /// Replace the lorebook's file if it exists
    #[arg(long, conflicts_with = "players")]
    force: bool,
    /// Name each file that the players' copy leaves out, secret ones too
    #[arg(long, conflicts_with = "lorebook")]
    list: bool,
    /// Report on the players' copy without writing it
    #[arg(long, short = 'n', conflicts_with = "lorebook")]
    dry_run: bool,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let campaign = options::open(&root, &[])?.campaign(Audience::GameMaster);
    match &args.players {
        Some(folder) => players(args, global, &root, &campaign, folder)?,
        None => lorebook(args, global, &root, &campaign)?,
    }
    Ok(Exit::Clean)
}

fn lorebook(args: &Args, global: &Global, root: &Path, campaign: &Campaign) -> Result<()> {
    let file = args.lorebook.as_deref().filter(|file| *file != "-");
    if let Some(file) = file {
        let shown = file.display();
        ensure!(!crate::vault::is_note(file), "{shown} would be taken for a note; give a name that ends in .json");
        ensure!(
            args.force || file.symlink_metadata().is_err(),
            "{shown} exists; give another name, or --force to replace it"
        );
    }
    let audience = if args.secrets { Audience::GameMaster } else { Audience::Narrator };
    let export = Export::new(root, campaign, audience, args.book.as_deref())?;
    warn_of_unverified(&export.left_out);
    if export.censored > 0 {
        output::note(format_args!(
            "secrets were cut from {}; --secrets keeps them",
            count(export.censored, "imported note")
        ));
    }
    if export.shortened > 0 {
        output::note(format_args!(
            "only the first 2,000 tokens or so of {} were taken",
            count(export.shortened, "long note")
        ));
    }
    let Some(file) = file else { return output::encoded(&export.json).map(drop) };
    vault::write_atomically(file, (export.json + "\n").as_bytes())
        .with_context(|| format!("{} cannot be written", file.display()))?;
    if global.format == Format::Json {
        return output::json(&json!({ "file": file.to_string_lossy(), "entries": export.entries })).map(drop);
    }
    let entries = if export.entries == 1 { "entry" } else { "entries" };
    output::print(format_args!("Wrote {} {entries} to {}.", export.entries, output::plain(file.display()))).map(drop)
}

fn players(args: &Args, global: &Global, root: &Path, campaign: &Campaign, folder: &Path) -> Result<()> {
    let destination = Destination::new(folder, root)?;
    let handout = Handout::plan(root, campaign, Purpose::Players);
    warn_of_unverified(&handout.left_out);
    ensure!(!handout.notes.is_empty(), "the vault has no note that the players may see; give another with --vault");
    if !args.dry_run {
        destination.write(&handout)?;
    }
    let groups =
        || handout.left_out.chunk_by(|a, b| a.reason == b.reason).filter_map(|all| Some((all.first()?.reason, all)));
    let edited = handout.notes.iter().filter(|note| !note.is_whole()).count();
    if global.format == Format::Json {
        let group = |(reason, files): (Reason, &[LeftOut])| {
            let paths = args.list.then(|| files.iter().map(|file| &file.path).collect::<Vec<_>>());
            json!({ "reason": reason, "count": files.len(), "paths": paths })
        };
        let report = json!({
            "folder": folder.to_string_lossy(), "dry_run": args.dry_run, "notes": handout.notes.len(), "edited": edited,
            "attachments": handout.attachments.len(), "left_out": groups().map(group).collect::<Vec<_>>(),
        });
        return output::json(&report).map(drop);
    }
    let mut lines = vec![format!(
        "{} {} and {} to {}, with text cut from {edited}.",
        if args.dry_run { "Would write" } else { "Wrote" },
        count(handout.notes.len(), "note"),
        count(handout.attachments.len(), "attachment"),
        folder.display(),
    )];
    if !handout.left_out.is_empty() {
        lines.push(if args.list { "Left out:" } else { "Left out (--list names them):" }.to_owned());
    }
    for (reason, files) in groups() {
        lines.push(format!("{:6}  {reason}", files.len()));
        lines.extend(files.iter().filter(|_| args.list).map(|file| format!("          {}", file.path)));
    }
    lines.push("A spoiler that nothing marks is copied; `canon doctor` lists what looks like one.".to_owned());
    output::show(output::plain(lines.join("\n"))).map(drop)
}

fn warn_of_unverified(left_out: &[LeftOut]) {
    for LeftOut { path, .. } in left_out.iter().filter(|file| file.reason == Reason::Unverified) {
        output::warning(format_args!(
            "{path} was left out, as a secret in it could not be cut; move that under `## Secrets`"
        ));
    }
}
