//! `canon rules`

use anyhow::Result;
use serde_json::json;

use super::options::{Format, Global};
use super::{Exit, output};
use crate::check::Checker;
use crate::check::rules::{RULES, Rule};
use crate::vault::Settings;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon rules
  canon rules dead-npc      What it catches, with a reply that fires it and one that passes")]
pub struct Args {
    /// The rule to explain; without one, all are listed
    #[arg(value_parser = Rule::named)]
    rule: Option<&'static Rule>,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let checker = Checker::new(&Settings::load(&global.root(None)?)?)?;
    let level = |rule: &Rule| checker.level(rule).map_or("off".to_owned(), |level| level.to_string());
    match (global.format, args.rule) {
        (Format::Json, chosen) => {
            let describe = |rule: &Rule| {
                let example = json!({ "message": rule.example.message, "fires": rule.example.fires, "passes": rule.example.passes });
                json!({ "name": rule.name, "level": level(rule), "needs_english": rule.needs_english, "summary": rule.summary, "explanation": rule.explanation, "example": example })
            };
            output::json(
                &json!({ "rules": RULES.iter().filter(|rule| chosen.is_none_or(|chosen| chosen.name == rule.name)).map(describe).collect::<Vec<_>>() }),
            )?
        }
        (_, Some(rule)) => output::show(page(rule, &level(rule)))?,
        (_, None) => {
            let rows: Vec<[String; 3]> =
                RULES.iter().map(|rule| [rule.name.to_owned(), level(rule), rule.summary.to_owned()]).collect();
            output::show(format_args!("{}\n\n`canon rules RULE` explains one, with an example.", output::table(&rows)))?
        }
    };
    Ok(Exit::Clean)
}

/// Markdown, so that `docs/rules.md` can be these same pages.
fn page(rule: &Rule, level: &str) -> String {
    let Rule { name, summary, explanation, example, .. } = rule;
    let language = if rule.needs_english { "English only" } else { "any language" };
    format!(
        "## {name}\n\nFires when the reply {summary} ({level}; {language}).\n\n{explanation}\n\n    Player: {}\n    Fires:  {}\n    Passes: {}",
        example.message, example.fires, example.passes
    )
}
