//! The optional parts of a turn, and the order in which they run around the narrator.

use anyhow::{Result, bail};

use super::Verdict;
use super::prompt::Steering;
use super::{Events, Session};
use crate::check::Level;
use crate::scene::Scene;
use crate::scene::SceneRecord;
use crate::story::Turn;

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
