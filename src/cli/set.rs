//! `canon set`

use anyhow::{Result, ensure};

use super::options::Global;
use super::{Exit, change};
use crate::campaign::{Field, Kind, field_of};
use crate::update::{Key, Value};

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  canon set Gareth status missing
  canon set Jake inventory --add rope --remove \"ash staff\"
  canon set Jake gold --remove 12
  canon set Jake conditions \"\"
  canon set day 6
  canon set campaign time night"
)]
pub struct Args {
    /// Whose note: a name, or `campaign`, which may be left out before `day` and `time`
    name: String,
    /// The key or label, in any spelling that is understood
    key: Option<String>,
    /// The new value. Commas divide a list, and "" clears it
    value: Vec<String>,
    /// Put an item in a list, or add to a number
    #[arg(long, value_name = "ITEM")]
    add: Vec<String>,
    /// Take an item out of a list, or subtract from a number
    #[arg(long, value_name = "ITEM")]
    remove: Vec<String>,
    #[command(flatten)]
    options: change::Options,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    args.options.run(global, |campaign, planner| {
        let is_clock = matches!(field_of(&args.name, &campaign.settings), Some(Field::Day | Field::Time));
        let mut words = is_clock.then_some(&args.name).into_iter().chain(&args.key).chain(&args.value);
        let key = words.next();
        let text: Vec<&str> = words.map(String::as_str).collect();
        let is_adjusted = !args.add.is_empty() || !args.remove.is_empty();
        ensure!(
            key.is_some() && is_adjusted == text.is_empty(),
            "give a name, a key, and either a value or --add and --remove; \
             for the campaign itself, the name is `campaign`"
        );
        let value = match is_adjusted {
            true => Value::Adjust { added: args.add.clone(), removed: args.remove.clone() },
            false => Value::Text(text.join(" ")),
        };
        let key = Key::named(key.map_or("", String::as_str), &campaign.settings)?;
        if is_clock || Kind::named(&args.name) == Some(Kind::Campaign) {
            planner.set_campaign(key, &value)
        } else {
            planner.set(campaign.lookup(&args.name, &[])?, key, &value)
        }
    })
}
