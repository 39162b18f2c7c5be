//! `canon set`

use anyhow::{Result, ensure};

use super::options::Global;
use super::{Exit, change, output};
use crate::campaign::{Field, Kind, field_of};
use crate::text::nearest;
use crate::text::vocabulary::{ERAS, STATUSES};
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
        let values = [
            (!text.is_empty()).then(|| Value::Text(text.join(" "))),
            (!args.remove.is_empty()).then(|| Value::Remove(args.remove.clone())),
            (!args.add.is_empty()).then(|| Value::Add(args.add.clone())),
        ];
        let values: Vec<Value> = values.into_iter().flatten().collect();
        let is_complete = !values.is_empty() && (text.is_empty() || values.len() == 1);
        ensure!(
            is_complete && key.is_some(),
            "give a name, a key, and either a value or --add and --remove; \
             for the campaign itself, the name is `campaign`"
        );
        let field = key.and_then(|key| field_of(key, &campaign.settings));
        field.and_then(|field| doubt(field, &text.join(" "))).into_iter().for_each(output::warning);
        let key = Key::named(key.map_or("", String::as_str), &campaign.settings)?;
        let is_campaign = is_clock || Kind::named(&args.name) == Some(Kind::Campaign);
        let id = (!is_campaign).then(|| campaign.lookup(&args.name, &[])).transpose()?;
        let plan = |value| match id {
            Some(id) => planner.set(id, key.clone(), value),
            None => planner.set_campaign(key.clone(), value),
        };
        planner.join(values.iter().map(plan).collect::<Result<_>>()?)
    })
}

/// Any value is allowed, but a slip in one that has a meaning loses that meaning.
fn doubt(field: Field, value: &str) -> Option<String> {
    let known = match field {
        Field::Status => &STATUSES,
        Field::Era => &ERAS,
        _ => return None,
    };
    let near = nearest(value, known.rows().map(|(group, _)| group)).filter(|_| !known.is_in(value))?;
    Some(format!("`{value}` is kept as typed, but no rule knows it; did you mean `{near}`?"))
}
