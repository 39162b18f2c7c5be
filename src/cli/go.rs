//! `canon go`

use anyhow::Result;

use super::options::Global;
use super::{Exit, change};
use crate::campaign::{EntityId, Kind};
use crate::scene::{Overrides, Scene};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon go the docks
  canon go Gilded Quill --with Gareth,Marlena
  canon go north gate --alone")]
pub struct Args {
    /// Where to: a name, alias, file name or link
    #[arg(required = true)]
    place: Vec<String>,
    /// Who comes along from now on, instead of the present companions
    #[arg(long, value_name = "NPC,...", value_delimiter = ',')]
    with: Option<Vec<String>>,
    /// Leave the companions behind
    #[arg(long, conflicts_with = "with")]
    alone: bool,
    /// The lead character [default: `lead` in canon.yaml, else the first by name]
    #[arg(long, value_name = "NAME")]
    pc: Option<String>,
    #[command(flatten)]
    options: change::Options,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    args.options.run(global, |campaign, planner| {
        let place = campaign.lookup(&args.place.join(" "), &[Kind::Location])?;
        let scene = Scene::start(campaign, &Overrides { pc: args.pc.clone(), ..Overrides::default() })?;
        let named = args.with.iter().flatten().filter(|name| !name.trim().is_empty());
        let companions: Vec<EntityId> =
            named.map(|name| campaign.lookup(name, Kind::PEOPLE)).collect::<Result<_, _>>()?;
        planner.go(place, &scene.pcs, (args.alone || args.with.is_some()).then_some(&companions))
    })
}
