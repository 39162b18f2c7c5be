//! What a session changes in the vault, and taking it back.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::dice::{Dice, Roll};
use super::transcript::{Receipt, Record};
use super::{Event, Events, Session};
use crate::campaign::{Audience, Campaign, EntityId, Field};
use crate::scene::SceneRecord;
use crate::scene::{Overrides, Scene};
use crate::story::{self, CAMPAIGN};
use crate::update::{self, Change, EntryId, Planner};

impl Session {
    pub fn root(&self) -> &std::path::Path {
        self.library.root()
    }

    /// The campaign with its hidden notes, for naming one of them.
    pub fn whole_campaign(&self) -> Arc<Campaign> {
        self.library.campaign(Audience::GameMaster)
    }

    /// Makes a change and notes it in the transcript, from where the narrator hears of it.
    /// `None` if the notes already say it.
    pub fn amend(&mut self, change: &Change) -> Result<Option<EntryId>> {
        self.amend_with(change, Vec::new())
    }

    /// The same, and gives the story these values of the campaign's, even if the notes had them already.
    pub fn amend_with(&mut self, change: &Change, values: Vec<(Field, Vec<String>)>) -> Result<Option<EntryId>> {
        self.drop_rulings()?;
        let corrects = |(field, values)| story::Change::Corrects { who: CAMPAIGN.to_owned(), field, values };
        let corrections: Vec<_> = values.into_iter().map(corrects).collect();
        let Some(receipt) = self.apply(change)? else {
            let mut corrected = self.story.clone();
            corrected.correct(&corrections);
            let (now, then) = (self.story.state(), corrected.state());
            let differs = now.scene != then.scene || now.clock.describe() != then.clock.describe();
            return if differs { self.correct(corrections).map(|_| None) } else { Ok(None) };
        };
        let (id, story) = (
            receipt.id,
            if corrections.is_empty() { corrections } else { [self.before.clone(), corrections].concat() },
        );
        let recorded = self.transcript.add(&Record::Change { change: receipt, story }, "Canon", &change.summary);
        recorded.map_err(|error| self.unrecorded(Some(id), error))?;
        self.reload(false)?;
        Ok(Some(id))
    }

    /// Takes back a change that the transcript could not record, since `/undo` would never find it.
    pub(super) fn unrecorded(&mut self, change: Option<EntryId>, error: anyhow::Error) -> anyhow::Error {
        let Some(id) = change else { return error };
        if update::undo(self.root(), Some(id)).is_err() {
            return error.context(format!(
                "the notes have change {id}, which `canon undo` takes back, but the transcript does not"
            ));
        }
        error
    }

    pub(super) fn apply(&self, change: &Change) -> Result<Option<Receipt>> {
        Ok(update::apply(self.root(), change)?.map(|id| Receipt { id, summary: change.summary.clone() }))
    }

    /// Plans taking the party to `place`, with `companions` or else with those whom it has.
    pub fn plan_move(&self, place: EntityId, companions: Option<Vec<EntityId>>) -> Result<Change> {
        let scene = self.scene();
        let stored =
            Scene::start(&self.campaign, &Overrides { pc: self.overrides.pc.clone(), ..Overrides::default() })?;
        let companions = Some(companions.unwrap_or(scene.companions)).filter(|wanted| *wanted != stored.companions);
        Planner::new(self.root(), &self.campaign).go(place, &scene.pcs, companions.as_deref())
    }

    /// Writes the player's move, if the reply has them get there. It replaces the `earlier` one of the same turn.
    pub(super) fn store_move(
        &mut self,
        to: Option<&SceneRecord>,
        earlier: Option<Receipt>,
        events: Events,
    ) -> Option<Receipt> {
        let plan = |session: &Self| {
            let scene = to.map(|to| to.scene(&session.campaign))?;
            Some(
                scene
                    .place
                    .context("its note is gone")
                    .and_then(|place| session.plan_move(place, Some(scene.companions))),
            )
        };
        if let Some(earlier) = earlier {
            let is_ours =
                update::entries(self.root()).is_ok_and(|all| all.iter().any(|it| earlier.is_for(it) && !it.is_undone));
            let stands = plan(self).is_some_and(|change| change.is_ok_and(|change| change.is_empty()));
            if stands || !is_ours || update::undo(self.root(), Some(earlier.id)).is_err() {
                return Some(earlier);
            }
            let _ = self.reload(false);
        }
        let stored = plan(self)?.and_then(|change| self.apply(&change));
        // The next turn reads the vault again, and reports what is wrong with it.
        let _ = self.reload(false);
        stored
            .inspect_err(|error| events(Event::Notice(&format!("the move was not saved in the notes: {error:#}"))))
            .ok()
            .flatten()
    }

    pub fn roll(&mut self, dice: &Dice) -> Result<Roll> {
        self.drop_rulings()?;
        let roll = dice.roll(&mut self.random);
        self.transcript.add(&Record::Roll, "Dice", &format!("The player rolled {roll}"))?;
        Ok(roll)
    }
}
