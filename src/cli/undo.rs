//! `canon undo`

use anyhow::Result;
use serde_json::json;

use super::options::{self, Format, Global};
use super::{Exit, change, output};
use crate::update::{self, Entry, EntryId, Planner, Undone};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon undo                Take back the latest change
  canon undo --list
  canon undo 7 --dry-run    See what taking back an earlier one would do")]
pub struct Args {
    /// The change to take back [default: the latest]
    #[arg(value_name = "NUMBER")]
    id: Option<EntryId>,
    /// List the changes on record, newest first
    #[arg(long, conflicts_with = "id")]
    list: bool,
    #[command(flatten)]
    options: change::Options,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let audience = args.options.secrets.audience();
    let campaign = options::open(&root, &[])?.campaign(audience);
    if args.list {
        return list(&update::entries(&root)?, global);
    }
    let planner = Planner::new(&root, &campaign).showing(audience);
    let Undone { id, summary, diff, notice } = update::take_back(&planner, args.id, args.options.dry_run)?;
    notice.iter().for_each(output::warning);
    let outcome = match (diff.notes.is_empty(), notice) {
        (true, None) => "The notes were already back as they had been.",
        (true, Some(_)) => "No note was changed.",
        (false, None) => "Undone.",
        (false, Some(_)) => "The rest was undone.",
    };
    args.options.report(global, &summary, &diff, Some(id), outcome)
}

fn list(entries: &[Entry], global: &Global) -> Result<Exit> {
    let row = |entry: &Entry| {
        [entry.id.to_string(), format!("{}{}", if entry.is_undone { "(undone) " } else { "" }, entry.summary)]
    };
    match global.format {
        Format::Json => output::json(&json!({ "changes": entries }))?,
        _ if entries.is_empty() => output::show("No changes are on record.")?,
        _ => output::show(output::table(&entries.iter().map(row).collect::<Vec<_>>()))?,
    };
    Ok(Exit::Clean)
}
