//! `canon show`

use anyhow::Result;
use serde_json::json;

use super::options::{Format, Global, Secrets};
use super::output::{self, BOLD, DIM};
use super::{Exit, list};
use crate::campaign::{Campaign, EntityId, Fact, Field, Kind, Origin, PassageId};

#[derive(clap::Args)]
pub struct Args {
    /// A name, alias, file name or link
    #[arg(required = true)]
    name: Vec<String>,
    #[command(flatten)]
    secrets: Secrets,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let campaign = global.campaign(&args.secrets)?;
    let id = campaign.lookup(&args.name.join(" "), &[])?;
    let entity = &campaign[id];
    let facts = facts(&campaign, id);
    let passages: Vec<PassageId> = campaign.passages(id).collect();
    let withheld = campaign.secrets_of(id).filter(|secret| !passages.contains(secret)).count();
    if global.format == Format::Json {
        let mut answer = list::to_json(entity);
        answer["kind_origin"] = json!(entity.kind_origin);
        answer["facts"] = json!(facts);
        answer["passages"] = passages.iter().map(|id| json!({ "label": campaign[*id].label, "text": campaign[*id].text, "line": campaign[*id].line, "secret": campaign.is_unrevealed(*id) })).collect();
        answer["secrets_withheld"] = withheld.into();
        output::json(&answer)?;
        return Ok(Exit::Clean);
    }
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
    let rows: Vec<[String; 3]> = facts
        .iter()
        .map(|fact| [format!("line {}, {}", fact.line, fact.origin), fact.field.to_string(), fact.text()])
        .collect();
    lines.extend((!rows.is_empty()).then(|| format!("\n{}", output::table(&rows))));
    let shown = |id: &PassageId| {
        [
            format!("line {}", campaign[*id].line),
            format!("{}{}", if campaign.is_unrevealed(*id) { "(secret) " } else { "" }, campaign[*id].labelled()),
        ]
    };
    lines.extend(
        (!passages.is_empty()).then(|| format!("\n{}", output::table(&passages.iter().map(shown).collect::<Vec<_>>()))),
    );
    lines.extend(
        (withheld > 0).then(|| format!("\n{} withheld; --secrets shows all.", output::count(withheld, "secret"))),
    );
    output::print(lines.join("\n"))?;
    Ok(Exit::Clean)
}

/// The stated facts, then those that the checker has drawn from prose or folders.
fn facts(campaign: &Campaign, id: EntityId) -> Vec<Fact> {
    let entity = &campaign[id];
    let is_short = |fact: &&Fact| {
        !matches!(fact.field, Field::Type | Field::Tags | Field::Aliases | Field::Name)
            && (!fact.field.is_prose() || fact.field == Field::Species)
    };
    let mut facts: Vec<Fact> = entity.facts.iter().filter(is_short).cloned().collect();
    let traits = campaign.traits(id);
    let mut add = |field: Field, value: String, line: usize, origin: Origin| {
        if entity.facts.iter().all(|fact| fact.field != field || field.is_prose() && field != Field::Species) {
            facts.push(Fact::new(field, value, line, origin));
        }
    };
    if let Some(found) = campaign.whereabouts(id).filter(|found| found.origin >= Origin::Folder) {
        add(
            if entity.kind == Kind::Location { Field::Parent } else { Field::Location },
            campaign[found.place].name.clone(),
            found.line,
            found.origin,
        );
    }
    traits.genders.iter().for_each(|gender| add(Field::Pronouns, gender.value.to_string(), gender.line, Origin::Prose));
    traits
        .species
        .iter()
        .take(1)
        .for_each(|species| add(Field::Species, species.value.to_owned(), species.line, Origin::Prose));
    for look in traits.looks.iter().filter(|look| !look.value.feature.ends_with("growth")) {
        add(
            Field::Appearance,
            format!("{}: {}", look.value.feature, look.value.values.join(" or ")),
            look.line,
            Origin::Prose,
        );
    }
    for tie in &traits.ties {
        let told = format!(
            "{} is {}'s {}",
            campaign[tie.value.person].name,
            campaign[tie.value.of].name,
            crate::campaign::kin::describe(tie.value.relation)
        );
        add(Field::Connections, told, tie.line, Origin::Prose);
    }
    facts
}
