//! `canon list`

use anyhow::Result;
use strum::VariantNames;

use super::options::{Format, Global, Secrets};
use super::{Exit, output};
use crate::answer::lookup;
use crate::campaign::{Campaign, Kind};
use crate::text::clip;
use crate::vault::yaml;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon list
  canon list --kind npc --format json")]
pub struct Args {
    /// Only this kind: pc, npc, location, faction, item, lore, thread, scenario, session, timeline, campaign or note
    #[arg(long, value_parser = kind)]
    kind: Option<Kind>,
    #[command(flatten)]
    secrets: Secrets,
}

fn kind(typed: &str) -> Result<Kind, String> {
    Kind::named(typed).ok_or_else(|| yaml::unknown("kind", typed, Kind::VARIANTS))
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let campaign = global.campaign(&args.secrets)?;
    let entities = lookup::list(&campaign, args.kind);
    if global.format == Format::Json {
        output::json(&lookup::listing(&entities, 0, entities.len()))?;
    } else if entities.is_empty() {
        output::note("nothing to list; `canon doctor` shows how the notes were read");
    } else {
        let rows: Vec<[String; 4]> = entities
            .iter()
            .map(|entity| {
                [entity.kind.to_string(), entity.name.clone(), clip(&entity.status_text(), 16), entity.path.to_string()]
            })
            .collect();
        output::show(output::table(&rows))?;
    }
    note_withheld(&campaign);
    Ok(Exit::Clean)
}

pub fn note_withheld(campaign: &Campaign) {
    if campaign.withheld() > 0 {
        output::note(format_args!(
            "{} for the game master alone; --secrets includes them",
            output::count(campaign.withheld(), "more note")
        ));
    }
}
