//! `canon search`

use anyhow::Result;

use super::Exit;
use super::options::{Format, Global, Secrets};
use super::output::{self, BOLD, DIM};
use crate::answer::lookup::{self, Hit};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon search stolen token
  canon search prophecy --secrets --limit 3")]
pub struct Args {
    /// Words to look for, in any form: "rode" finds "riding"
    #[arg(required = true)]
    words: Vec<String>,
    /// The most passages to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    secrets: Secrets,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let campaign = global.campaign(&args.secrets)?;
    let words = args.words.join(" ");
    let found = lookup::search(&campaign, &words, args.limit);
    if global.format == Format::Json {
        output::json(&found)?;
    } else if found.results.is_empty() {
        output::note(format_args!("nothing matches `{words}`"));
    } else {
        let show = |Hit { name, path, line, text, .. }: &Hit| {
            format!(
                "{}  {}\n  {}",
                output::paint(BOLD, name),
                output::paint(DIM, format_args!("{path}:{line}")),
                output::plain(text)
            )
        };
        output::show(found.results.iter().map(show).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(Exit::Clean)
}
