//! `canon reveal`

use anyhow::Result;
use serde_json::json;

use super::options::{self, Format, Global};
use super::output::{self, DIM};
use super::{Exit, change};
use crate::campaign::{Audience, Campaign, EntityId, Kind, Secret};
use crate::text::fold_phrase;
use crate::text::vocabulary::PARTY_WORDS;
use crate::update::{Listener, Planner, Which};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon reveal Elara --secrets      List her secrets by number, with their text
  canon reveal Elara 2              The party learns the second
  canon reveal Ysolde --all --to Marlena,Pim")]
pub struct Args {
    /// Whose secrets
    name: String,
    /// Which one. With neither this nor --all, they are listed
    number: Option<usize>,
    /// All of the note's secrets, and any added to it later
    #[arg(long, conflicts_with = "number")]
    all: bool,
    /// Who learns it [default: the party]
    #[arg(long, value_name = "NPC,...", value_delimiter = ',')]
    to: Vec<String>,
    #[command(flatten)]
    options: change::Options,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let library = options::open(&root, &[])?;
    let campaign = library.campaign(Audience::GameMaster);
    let audience = args.options.secrets.audience();
    // A hidden note can be named, but a near miss must not suggest it.
    let find = |name: &str, kinds: &[Kind]| {
        campaign
            .lookup(name, kinds)
            .map_err(|error| library.campaign(audience).lookup(name, kinds).err().unwrap_or(error))
    };
    let id = find(&args.name, &[])?;
    let Some(which) = args.number.map(Which::Number).or(args.all.then_some(Which::All)) else {
        return list(&campaign, id, audience, global);
    };
    let (party, named): (Vec<_>, Vec<_>) = args.to.iter().partition(|name| PARTY_WORDS.has(&fold_phrase(name)));
    let people: Vec<EntityId> = named.iter().map(|name| find(name, Kind::PEOPLE)).collect::<Result<_, _>>()?;
    let to_party = (people.is_empty() || !party.is_empty()).then_some(Listener::Party);
    let listeners = to_party.into_iter().chain((!people.is_empty()).then_some(Listener::People(people)));
    let planner = Planner::new(&root, &campaign).showing(audience);
    let changes = listeners.map(|to| planner.reveal(id, which, &to)).collect::<Result<_>>()?;
    args.options.make(global, &planner.join(changes)?)
}

fn list(campaign: &Campaign, id: EntityId, audience: Audience, global: &Global) -> Result<Exit> {
    let entity = &campaign[id];
    let secrets = entity.secrets();
    let is_revealed = |secret: &Secret| campaign.is_known_to_party(&secret.known_to);
    let text = |secret: &Secret| (is_revealed(secret) || audience == Audience::GameMaster).then(|| secret.text.clone());
    let numbered = || (1_usize..).zip(&secrets);
    if global.format == Format::Json {
        let row = |(number, secret): (usize, &Secret)| json!({ "number": number, "line": secret.line, "revealed": is_revealed(secret), "known_to": secret.known_to, "text": text(secret) });
        output::json(
            &json!({ "name": entity.name, "path": entity.path, "secrets": numbered().map(row).collect::<Vec<_>>() }),
        )?;
    } else if secrets.is_empty() {
        output::print(output::plain(format_args!("{} has no secrets.", entity.name)))?;
    } else {
        let row = |(number, secret): (usize, &Secret)| {
            let state = match secret.known_to.as_slice() {
                [] => "unrevealed".to_owned(),
                names => format!("known to {}", names.join(", ")),
            };
            [number.to_string(), format!("{}:{}", entity.path, secret.line), state, text(secret).unwrap_or_default()]
        };
        let peek =
            if secrets.iter().any(|secret| text(secret).is_none()) { "; --secrets shows their text" } else { "" };
        let hint = output::paint(DIM, format_args!("Nothing was changed. Give a number or --all to reveal{peek}."));
        output::print(format_args!("{}\n{hint}", output::table(&numbered().map(row).collect::<Vec<_>>())))?;
    }
    Ok(Exit::Clean)
}
