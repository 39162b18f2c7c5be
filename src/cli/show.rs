//! `canon show`

use anyhow::Result;

use super::Exit;
use super::options::{Format, Global, Secrets};
use super::output::{self, BOLD, DIM};
use crate::answer::lookup::Profile;
use crate::campaign::PassageId;
use crate::text::clip;
use crate::vault::visibility::Visibility;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon show Elara
  canon show the gilded quill
  canon show npcs/ysolde-varn --secrets")]
pub struct Args {
    /// A name, alias, file name or link
    #[arg(required = true)]
    name: Vec<String>,
    #[command(flatten)]
    secrets: Secrets,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let campaign = global.campaign(&args.secrets)?;
    let profile = Profile::of(&campaign, &args.name.join(" "))?;
    if global.format == Format::Json {
        output::json(&profile.to_json())?;
        return Ok(Exit::Clean);
    }
    let Profile { entity, facts, passages, withheld, appearances, ties, annexes, knowers, .. } = profile;
    let by = entity.kind_origin.map(|origin| format!(", by {origin}")).unwrap_or_default();
    let mut lines = vec![format!(
        "{} ({}{by})  {}",
        output::paint(BOLD, &entity.name),
        entity.kind,
        output::paint(DIM, &entity.path)
    )];
    if !entity.aliases.is_empty() {
        lines.push(output::plain(format_args!("also called {}", entity.aliases.join(", "))));
    }
    lines.extend(annexes.iter().map(|path| output::plain(format_args!("also in {path}"))));
    let rows: Vec<[String; 3]> = facts
        .iter()
        .map(|fact| [format!("line {}, {}", fact.line, fact.origin), fact.field.to_string(), fact.text()])
        .collect();
    lines.extend((!rows.is_empty()).then(|| format!("\n{}", output::table(&rows))));
    let shown = |id: &PassageId| {
        [
            format!("line {}", campaign[*id].line),
            match campaign.visibility_of(*id) {
                Visibility::Open | Visibility::Narrator => campaign[*id].labelled(),
                hidden => format!("({hidden}) {}", campaign[*id].labelled()),
            },
        ]
    };
    lines.extend(
        (!passages.is_empty()).then(|| format!("\n{}", output::table(&passages.iter().map(shown).collect::<Vec<_>>()))),
    );
    let seen = appearances.into_iter().flat_map(|both| ["first appears", "last appears"].into_iter().zip(both)).map(
        |(title, id)| {
            let (session, passage) = (campaign.session_name(id.entity), &campaign[id]);
            [title.to_owned(), format!("{session}, line {}: {}", passage.line, clip(&passage.text, 160))]
        },
    );
    let tied = ties.iter().map(|tie| {
        let label = tie.label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
        ["tied to".to_owned(), format!("{}{label}", campaign[tie.other].name)]
    });
    let known =
        knowers.iter().map(|(number, names)| [format!("secret {number}"), format!("known to {}", names.join(", "))]);
    let rows: Vec<[String; 2]> = seen.chain(tied).chain(known).collect();
    lines.extend((!rows.is_empty()).then(|| format!("\n{}", output::table(&rows))));
    lines.extend(
        (withheld > 0).then(|| format!("\n{} withheld; --secrets shows all.", output::count(withheld, "secret"))),
    );
    output::show(lines.join("\n"))?;
    Ok(Exit::Clean)
}
