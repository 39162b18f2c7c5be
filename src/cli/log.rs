//! `canon log`

use anyhow::Result;

use super::options::Global;
use super::{Exit, change};
use crate::update::Clock;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon log \"Jake buys a mask from Pim.\"
  canon log --day 4 --time night \"The horse goes lame.\"")]
pub struct Args {
    /// What happened
    #[arg(required = true)]
    event: Vec<String>,
    /// The day [default: the campaign's]
    #[arg(long)]
    day: Option<String>,
    /// The time of day [default: the campaign's]
    #[arg(long)]
    time: Option<String>,
    #[command(flatten)]
    options: change::Options,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let clock = Clock { day: args.day.clone(), time: args.time.clone() };
    args.options.run(global, |_, planner| planner.log(&args.event.join(" "), &clock))
}
