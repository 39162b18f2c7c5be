//! `canon search`

use anyhow::Result;
use serde_json::json;

use super::Exit;
use super::options::{Format, Global, Secrets};
use super::output::{self, BOLD, DIM};
use crate::campaign::{Field, Query};
use crate::vault::NotePath;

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

#[derive(serde::Serialize)]
struct Hit<'a> {
    name: &'a str,
    path: &'a NotePath,
    line: usize,
    text: String,
    canon: bool,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let campaign = global.campaign(&args.secrets)?;
    let words = args.words.join(" ");
    // A note seldom repeats its own name, so the one that is named leads with its opening.
    let named = campaign.lookup(&words, &[]).ok().and_then(|id| {
        campaign.passages(id).min_by_key(|passage| campaign[*passage].topic.is_some_and(|topic| topic != Field::Role))
    });
    let found = campaign
        .search(&Query::exact(&words), args.limit)
        .passages
        .into_iter()
        .map(|(id, _)| id)
        .filter(|id| Some(*id) != named);
    let from_notes = named.into_iter().chain(found).map(|id| {
        let (entity, passage) = (&campaign[id.entity], &campaign[id]);
        Hit { name: &entity.name, path: &entity.path, line: passage.line, text: passage.labelled(), canon: true }
    });
    let recalled = campaign.recall(&Query::exact(&words), args.limit);
    let from_play = recalled.iter().map(|(path, memory)| Hit {
        name: "From play, not canon",
        path,
        line: memory.line,
        text: memory.text.clone(),
        canon: false,
    });
    // Canon comes first, but leaves room for a few of these.
    let room = args.limit - recalled.len().min(args.limit / 3);
    let hits: Vec<Hit> = from_notes.take(room).chain(from_play).take(args.limit).collect();
    if global.format == Format::Json {
        output::json(&json!({ "results": hits }))?;
    } else if hits.is_empty() {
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
        output::print(hits.iter().map(show).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(Exit::Clean)
}
