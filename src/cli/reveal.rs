//! `canon reveal`

use anyhow::Result;

use super::options::{self, Format, Global};
use super::output::{self, DIM};
use super::{Exit, change};
use crate::answer::lookup::{self, ListedSecret, SecretList};
use crate::campaign::{Audience, Campaign, Kind, Library};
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
    let audience = args.options.secrets.audience();
    // A hidden note can be named, but a near miss must not suggest it.
    let find = |library: &Library, whole: &Campaign, name: &str, kinds: &[Kind]| {
        whole.lookup(name, kinds).map_err(|error| library.campaign(audience).lookup(name, kinds).err().unwrap_or(error))
    };
    let Some(which) = args.number.map(Which::Number).or(args.all.then_some(Which::All)) else {
        let library = options::open(&global.root(None)?, &[])?;
        let whole = library.campaign(Audience::GameMaster);
        return list(&lookup::secrets(&whole, find(&library, &whole, &args.name, &[])?, audience), global);
    };
    args.options.make(global, |library| {
        let whole = library.campaign(Audience::GameMaster);
        let id = find(library, &whole, &args.name, &[])?;
        let planner = Planner::new(library.root(), &whole).showing(audience);
        planner.reveal_to(id, which, &args.to, |name| Ok(find(library, &whole, name, Kind::PEOPLE)?))
    })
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
