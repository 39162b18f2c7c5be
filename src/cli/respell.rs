//! `canon respell`

use anyhow::Result;

use super::options::Global;
use super::{Exit, change};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon respell Marlenna Marlena
  canon respell --dry-run Seagait Seagate")]
pub struct Args {
    /// The word as it is misspelt
    wrong: String,
    /// The word as it should be
    right: String,
    #[command(flatten)]
    options: change::Options,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    args.options.run(global, |_, planner| planner.respell(&args.wrong, &args.right))
}
