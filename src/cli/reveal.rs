//! `canon reveal`

use anyhow::Result;

use super::options::{self, Format, Global};
use super::output::{self, DIM};
use super::{Exit, change};
use crate::campaign::{Audience, Kind};
use crate::lookup::{self, ListedSecret, SecretList};
use crate::update::{Planner, Which};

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
    /// All the secrets that the note holds now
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
        return list(&lookup::secrets(&campaign, id, audience), global);
    };
    let planner = Planner::new(&root, &campaign).showing(audience);
    args.options.make(global, &planner.reveal_to(id, which, &args.to, |name| Ok(find(name, Kind::PEOPLE)?))?)
}

fn list(list: &SecretList, global: &Global) -> Result<Exit> {
    let SecretList { name, path, secrets } = list;
    if global.format == Format::Json {
        output::json(list)?;
    } else if secrets.is_empty() {
        output::show(output::plain(format_args!("{name} has no secrets.")))?;
    } else {
        let row = |ListedSecret { number, line, known_to, text, .. }: &ListedSecret| {
            let state = match known_to.as_slice() {
                [] => "unrevealed".to_owned(),
                names => format!("known to {}", names.join(", ")),
            };
            [number.to_string(), format!("{path}:{line}"), state, text.clone().unwrap_or_default()]
        };
        let peek = if secrets.iter().any(|secret| secret.text.is_none()) { "; --secrets shows their text" } else { "" };
        let hint = output::paint(DIM, format_args!("Nothing was changed. Give a number or --all to reveal{peek}."));
        output::show(format_args!("{}\n{hint}", output::table(&secrets.iter().map(row).collect::<Vec<_>>())))?;
    }
    Ok(Exit::Clean)
}
