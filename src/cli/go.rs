//! `canon go`

use anyhow::Result;

use super::options::Global;
use super::{Exit, change};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon go the docks
  canon go Gilded Quill --with Gareth,Marlena
  canon go north gate --alone")]
pub struct Args {
    /// Where to: a name, alias, file name or link
    #[arg(required = true)]
    place: Vec<String>,
    /// Who comes along from now on, instead of the present companions
    #[arg(long, value_name = "NPC,...", value_delimiter = ',')]
    with: Option<Vec<String>>,
    /// Leave the companions behind
    #[arg(long, conflicts_with = "with")]
    alone: bool,
    /// The lead character [default: `lead` in canon.yaml, else the first by name]
    #[arg(long, value_name = "NAME")]
    pc: Option<String>,
    #[command(flatten)]
    options: change::Options,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let with = if args.alone { Some([].as_slice()) } else { args.with.as_deref() };
    args.options.run(global, |_, planner| planner.go_to(&args.place.join(" "), with, args.pc.as_deref()))
}
