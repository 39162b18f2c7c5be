//! `canon setup`

mod questions;
mod survey;
mod trial;

use anyhow::{Result, ensure};
use serde_json::json;

use super::options::{Format, Global};
use super::output::{self, BOLD, DIM};
use super::{Exit, change};
use crate::campaign::{Audience, Library};
use crate::update::{self, Configuration, Planner};
use questions::Interview;
use survey::Survey;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon setup
  canon setup --yes           Ask nothing, and take the likeliest answers
  canon setup --dry-run")]
pub struct Args {
    /// Ask nothing, and take the likeliest answers
    #[arg(long, short)]
    yes: bool,
    /// Show what would be written, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let (root, is_json) = (global.root(None)?, global.format == Format::Json);
    ensure!(args.yes || args.dry_run || !is_json, "JSON cannot be asked questions; add --yes or --dry-run");
    let library = Library::open(&root, &[], output::progress)?;
    ensure!(
        !library.is_empty(),
        "{} holds no notes; run this in your vault, or start one with `canon init DIR`",
        root.display()
    );
    let mut interview = Interview::new(library, Configuration::read(&root)?, !args.yes && !is_json);
    interview.choose_campaign()?;
    if interview.is_asking && interview.has_questions() {
        output::show(Survey::of(&interview.campaign)?.render() + "\n")?;
    }
    let has_answers = interview.ask_the_rest()?;
    let Interview { library, configuration, campaign, is_asking, .. } = &interview;
    let (survey, change) = (Survey::of(campaign)?, Planner::new(&root, campaign).configure(configuration)?);
    if !is_json {
        if has_answers || !(*is_asking && interview.has_questions()) {
            output::show(survey.render() + "\n")?;
        }
        if !change.is_empty() {
            output::print(change::painted(&change.diff))?;
        }
    }
    let is_wanted = !args.dry_run && !change.is_empty() && (args.yes || questions::confirm("Write canon.yaml?")?);
    let id = is_wanted.then(|| update::apply(&root, &change)).transpose()?.flatten();
    let trial = trial::Trial::of(library, &library.campaign(Audience::Narrator))?;
    if is_json {
        output::json(
            &json!({ "found": survey, "change": change.diff.report(&change.summary, id, args.dry_run), "trial": trial }),
        )?;
        return Ok(Exit::Clean);
    }
    let outcome = match id {
        Some(id) => format!("Saved as change {id}; `canon undo` takes it back."),
        None if change.is_empty() => "canon.yaml already says all of this; nothing was changed.".to_owned(),
        None => "Nothing was written.".to_owned(),
    };
    output::print(format_args!("{}\n\n{}", output::paint(DIM, outcome), trial.render()))?;
    let next = [
        ["  canon doctor", "where your notes contradict each other"],
        ["  canon brief", "one page for tonight"],
        ["  canon context --prompt --copy \"...\"", "a grounded prompt for any chat"],
        ["  canon check --paste", "what is wrong with its reply"],
    ];
    output::show(format_args!(
        "{}\n{}",
        output::paint(BOLD, "Next"),
        output::table(&next.map(|row| row.map(str::to_owned)))
    ))?;
    Ok(Exit::Clean)
}
