//! The aids that a game is played with.

use anyhow::{Result, bail, ensure};

use super::stand_in::Temper;
use crate::campaign::{Campaign, Kind};
use crate::model::Model;
use crate::scene::{Overrides, Scene};

#[derive(Debug, Clone, Default)]
pub struct Aids {
    /// Charges on the vault's threads and hooks, which need no call.
    pub charges: bool,
    /// A background call that also names tensions.
    pub attractors: bool,
    pub director: bool,
    pub keeper: bool,
    pub feats: bool,
    /// The narrator is not asked what its reply changed.
    pub without_ledger: bool,
    pub stand_ins: Vec<String>,
    pub temper: Temper,
    /// For the dice.
    pub seed: Option<u64>,
}

impl Aids {
    /// Checks the aids against the table. With no lead chosen, it is the first who has a player.
    pub(super) fn seat(&self, campaign: &Campaign, model: &Model, overrides: &mut Overrides) -> Result<()> {
        ensure!(
            !(self.keeper && model.is_manual()),
            "--keeper sends secrets to the model, and under `manual` you would read them"
        );
        let absent: Vec<_> =
            self.stand_ins.iter().map(|name| campaign.lookup(name, &[Kind::Pc])).collect::<Result<_, _>>()?;
        let pcs = Scene::start(campaign, overrides)?.pcs;
        if let Some(lead) = pcs.first().filter(|lead| absent.contains(lead)) {
            let Some(played) = pcs.iter().find(|pc| !absent.contains(pc)).filter(|_| overrides.pc.is_none()) else {
                bail!(
                    "{} is the character that you play; stand in for another, or use `canon simulate`",
                    campaign[*lead].name
                );
            };
            overrides.pc = Some(campaign.reference(*played));
        }
        Ok(())
    }
}
