//! The options that add to a turn, for `play` and `simulate`.

use crate::play::Aids;

#[derive(clap::Args)]
#[command(next_help_heading = "Aids (each call is one more request a turn)")]
pub struct AidArgs {
    /// Let ignored threads and hooks gain charge until the narrator must bring them in (no call)
    #[arg(long)]
    charges: bool,
    /// --charges, and a call that names tensions and tracks drift
    #[arg(long)]
    attractors: bool,
    /// --charges, and a call that gives the narrator three directions
    #[arg(long)]
    director: bool,
    /// A call that is sent secrets, and decides when one has been earned
    #[arg(long)]
    keeper: bool,
    /// A call that spots feats, for which dice are rolled
    #[arg(long)]
    feats: bool,
    /// Roll the same dice every time
    #[arg(long, value_name = "NUMBER")]
    seed: Option<u64>,
}

impl AidArgs {
    pub fn aids(&self) -> Aids {
        let Self { charges, attractors, director, keeper, feats, seed } = *self;
        Aids {
            charges: charges || attractors || director,
            attractors,
            director,
            keeper,
            feats,
            seed,
            ..Aids::default()
        }
    }
}
