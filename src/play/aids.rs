//! The optional parts of a turn, and the order in which they run around the narrator.

use anyhow::{Result, bail, ensure};

use super::feats::Verdict;
use super::prompt::Steering;
use super::stand_in::Temper;
use super::{Events, Session};
use crate::campaign::{Campaign, Kind};
use crate::check::Level;
use crate::model::Model;
use crate::scene::SceneRecord;
use crate::scene::{Overrides, Scene};
use crate::story::Turn;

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

impl Session {
    /// What is settled before the narrator hears the message.
    pub(super) fn before_turn(&mut self, message: &str, events: Events) -> Result<Verdict> {
        let is_opening = Turn::apart(&self.campaign, Scene::default(), message).is_opening();
        let verdict = if self.aids.feats && !is_opening { self.referee(message, events)? } else { Verdict::GoesAhead };
        if verdict == Verdict::GoesAhead && self.aids.keeper {
            self.keep_secrets(message, events)?;
        }
        if verdict != Verdict::IsQuestion && !is_opening {
            self.hear_stand_ins(message, events)?;
        }
        Ok(verdict)
    }

    pub(super) fn steer(&mut self, scene: &SceneRecord, message: &str, events: Events) -> Result<Steering> {
        Ok(Steering {
            mandates: if self.aids.charges { self.mandates()? } else { Vec::new() },
            directions: if self.aids.director { self.direct(scene, message, events)? } else { Vec::new() },
        })
    }

    /// What follows once the player has the reply. None of it can lose the turn.
    pub fn after_turn(&mut self, events: Events) {
        if self.aids.charges {
            self.charge(events);
        }
        if self.aids.feats {
            let changes = self.count_cost(events);
            self.proposed.extend(changes);
        }
        self.judge_scenario(events);
    }

    /// Holds words that a model wrote for another prompt to the rules, in no particular scene.
    pub(super) fn vet(&self, text: &str) -> Result<()> {
        let error =
            self.review_apart(Scene::default(), "", text).into_iter().find(|finding| finding.level == Level::Error);
        error.map_or(Ok(()), |finding| bail!("{}", finding.harmless_message()))
    }
}
