//! `canon rules`

use anyhow::Result;
use serde_json::json;

use super::options::{Format, Global};
use super::{Exit, output};
use crate::check::{Checker, Definition, Rule};
use crate::vault::Settings;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon rules
  canon rules dead-npc      What it catches, with a reply that fires it and one that passes")]
pub struct Args {
    /// The rule to explain; without one, all are listed
    #[arg(value_parser = Rule::named)]
    rule: Option<Rule>,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let checker = Checker::new(&Settings::load(&global.root(None)?)?)?;
    let level = |rule: Rule| checker.level(rule).map_or("off".to_owned(), |level| level.to_string());
    let mut chosen = Rule::defined().filter(|(rule, _)| args.rule.is_none_or(|chosen| chosen == *rule));
    match (global.format, args.rule) {
        (Format::Json, _) => {
            let describe = |(rule, it): (Rule, &Definition)| {
                let example = json!({ "earlier": it.example.earlier, "message": it.example.message, "fires": it.example.fires, "passes": it.example.passes });
                json!({ "name": rule, "level": level(rule), "needs_english": it.needs_english, "summary": it.summary, "explanation": it.explanation, "example": example })
            };
            output::json(&json!({ "rules": chosen.map(describe).collect::<Vec<_>>() }))?
        }
        (_, Some(_)) => output::show(chosen.next().map(|(rule, it)| page(rule, it, &level(rule))).unwrap_or_default())?,
        (_, None) => {
            let rows: Vec<[String; 3]> =
                chosen.map(|(rule, it)| [rule.to_string(), level(rule), it.summary.to_owned()]).collect();
            output::show(format_args!("{}\n\n`canon rules RULE` explains one, with an example.", output::table(&rows)))?
        }
    };
    Ok(Exit::Clean)
}

fn page(name: Rule, rule: &Definition, level: &str) -> String {
    let Definition { summary, explanation, example, .. } = rule;
    let language = if rule.needs_english { "English only" } else { "any language" };
    let earlier = if example.earlier.is_empty() { String::new() } else { format!("    Before: {}\n", example.earlier) };
    format!(
        "## {name}\n\nFires when the reply {summary} ({level}; {language}).\n\n{explanation}\n\n{earlier}    Player: {}\n    Fires:  {}\n    Passes: {}",
        example.message, example.fires, example.passes
    )
}
