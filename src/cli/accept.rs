//! `canon accept`

use anyhow::Result;

use super::options::Global;
use super::{Exit, change};
use crate::campaign::Kind;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon accept Odo Brandt --as npc --at docks --about \"A ferryman who owes Jake a favour.\"
  canon accept The Drowned Bell --as location --at Seagate")]
pub struct Args {
    /// The new name
    #[arg(required = true)]
    name: Vec<String>,
    /// What it is: npc, pc, location, faction, item, lore or thread
    #[arg(long = "as", value_name = "KIND", value_parser = kind)]
    kind: Kind,
    /// A sentence or two for the note
    #[arg(long, value_name = "TEXT", alias = "description")]
    about: Option<String>,
    /// Where they are, or the place that holds it
    #[arg(long, value_name = "PLACE")]
    at: Option<String>,
    #[command(flatten)]
    options: change::Options,
}

fn kind(word: &str) -> Result<Kind, &'static str> {
    Kind::named(word).ok_or("use npc, pc, location, faction, item, lore or thread")
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let about = args.about.as_deref().unwrap_or_default();
    args.options.run(global, |_, planner| planner.accept_at(&args.name.join(" "), args.kind, about, args.at.as_deref()))
}
