//! `canon search`

use anyhow::Result;
use serde_json::json;

use super::Exit;
use super::options::{Format, Global, Secrets};
use super::output::{self, BOLD, DIM};
use crate::campaign::{PassageId, Query};

#[derive(clap::Args)]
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
    // A note seldom repeats its own name, so the one that is named leads with its opening.
    let named = campaign.lookup(&words, &[]).ok().and_then(|id| {
        campaign
            .passages(id)
            .min_by_key(|passage| campaign[*passage].topic.is_some_and(|topic| topic != crate::campaign::Field::Role))
    });
    let found = campaign
        .search(&Query::exact(&words), args.limit)
        .passages
        .into_iter()
        .map(|(id, _)| id)
        .filter(|id| Some(*id) != named);
    let hits: Vec<PassageId> = named.into_iter().chain(found).take(args.limit).collect();
    if global.format == Format::Json {
        let hit = |id: &PassageId| json!({ "name": campaign[id.entity].name, "path": campaign[id.entity].path, "line": campaign[*id].line, "text": campaign[*id].labelled() });
        output::json(&json!({ "results": hits.iter().map(hit).collect::<Vec<_>>() }))?;
    } else if hits.is_empty() {
        output::note(format_args!("nothing matches `{words}`"));
    } else {
        let hit = |id: &PassageId| {
            let (entity, passage) = (&campaign[id.entity], &campaign[*id]);
            format!(
                "{}  {}\n  {}",
                output::paint(BOLD, &entity.name),
                output::paint(DIM, format_args!("{}:{}", entity.path, passage.line)),
                output::plain(passage.labelled())
            )
        };
        output::print(hits.iter().map(hit).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(Exit::Clean)
}
