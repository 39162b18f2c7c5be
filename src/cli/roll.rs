//! `canon roll`

use anyhow::Result;

use super::options::{Format, Global};
use super::{Exit, output};
use crate::play::dice::Dice;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon roll 2d6+1
  canon roll d20+5 advantage
  canon roll 4d6kh3 --seed 7      Keep the highest three, with the same result each time")]
pub struct Args {
    /// Dice and numbers to add up, then `advantage` or `disadvantage` if either applies
    #[arg(default_value = "d20", allow_negative_numbers = true)]
    dice: Vec<String>,
    /// Roll the same way every time
    #[arg(long, value_name = "NUMBER")]
    seed: Option<u64>,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let mut random = args.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let roll = args.dice.join(" ").parse::<Dice>()?.roll(&mut random);
    if global.format == Format::Json {
        output::json(&roll)?
    } else {
        output::print(roll)?
    };
    Ok(Exit::Clean)
}
