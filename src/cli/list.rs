//! `canon list`

use anyhow::Result;
use serde_json::{Value, json};
use strum::VariantNames;

use super::options::{Format, Global, Secrets};
use super::{Exit, output};
use crate::campaign::{Campaign, Entity, EntityId, Kind};
use crate::text::{clip, fold_phrase};
use crate::vault::yaml;

#[derive(clap::Args)]
pub struct Args {
    /// Only this kind: pc, npc, location, faction, item, lore, thread, session or note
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
    let is_wanted = |kind: Kind| {
        args.kind.map_or(!matches!(kind, Kind::Note | Kind::Timeline | Kind::Campaign), |wanted| wanted == kind)
    };
    let mut ids: Vec<EntityId> = campaign.ids().filter(|id| is_wanted(campaign[*id].kind)).collect();
    ids.sort_by_cached_key(|id| (campaign[*id].kind, fold_phrase(&campaign[*id].name)));
    let entities = ids.iter().map(|id| &campaign[*id]);
    if global.format == Format::Json {
        output::json(&json!({ "entities": entities.map(to_json).collect::<Vec<_>>() }))?;
    } else if ids.is_empty() {
        output::note("nothing to list; `canon doctor` shows how the notes were read");
    } else {
        let rows: Vec<[String; 4]> = entities
            .map(|entity| {
                [entity.kind.to_string(), entity.name.clone(), clip(&entity.status_text(), 16), entity.path.to_string()]
            })
            .collect();
        output::print(output::table(&rows))?;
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

pub fn to_json(entity: &Entity) -> Value {
    json!({ "name": entity.name, "kind": entity.kind, "path": entity.path, "line": entity.line, "aliases": entity.aliases, "status": entity.status_text() })
}
