//! What a session changes in the vault, and taking it back.

use anyhow::{Context, Result};

use super::dice::{Dice, Roll};
use super::state::SceneRecord;
use super::transcript::{Receipt, Record};
use super::{Event, Events, Session};
use crate::campaign::{Audience, Campaign, EntityId};
use crate::scene::{Overrides, Scene};

use crate::update::{self, Change, EntryId, Planner};

impl Session {
    pub fn root(&self) -> &std::path::Path {
        self.library.root()
    }

    /// The campaign with its hidden notes, for naming one of them.
    pub fn whole_campaign(&self) -> Campaign {
        self.library.campaign(Audience::GameMaster)
    }

    /// Makes a change and notes it in the transcript, from where the narrator hears of it.
    /// `None` if the notes already say it.
    pub fn amend(&mut self, change: &Change) -> Result<Option<EntryId>> {
        self.drop_rulings()?;
        let Some(receipt) = self.apply(change)? else { return Ok(None) };
        let id = receipt.id;
        let recorded = self.transcript.add(&Record::Change { change: receipt }, "Canon", &change.summary);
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
        self.restore_overrides(self.transcript.entries.len());
        error
    }

    /// Goes back to the scene that held before the entry at `position`.
    pub(super) fn restore_overrides(&mut self, position: usize) {
        while let Some((_, overrides)) = self.earlier_overrides.pop_if(|(at, _)| *at >= position) {
            self.overrides = overrides;
        }
    }

    pub(super) fn apply(&self, change: &Change) -> Result<Option<Receipt>> {
        Ok(update::apply(self.root(), change)?.map(|id| Receipt { id, summary: change.summary.clone() }))
    }

    /// Plans taking the party to `place`, with `companions` or else with those whom it has.
    pub fn plan_move(&self, place: EntityId, companions: Option<Vec<EntityId>>) -> Result<Change> {
        let scene = self.scene()?;
        let stored =
            Scene::start(&self.campaign, &Overrides { pc: self.overrides.pc.clone(), ..Overrides::default() })?;
        let companions = Some(companions.unwrap_or(scene.companions)).filter(|wanted| *wanted != stored.companions);
        Planner::new(self.root(), &self.campaign).go(place, &scene.pcs, companions.as_deref())
    }

    /// Makes a planned move. From then on the vault says where the party is.
    pub fn travel(&mut self, change: &Change) -> Result<Option<EntryId>> {
        let id = self.amend(change)?;
        self.hold_at(None, self.transcript.entries.len().saturating_sub(id.is_some().into()));
        Ok(id)
    }

    /// Where the vault cannot take the move, it lasts for this run.
    pub(super) fn store_move(&mut self, to: &SceneRecord, events: Events) -> Option<Receipt> {
        let scene = to.scene(&self.campaign);
        let change =
            scene.place.context("its note is gone").and_then(|place| self.plan_move(place, Some(scene.companions)));
        let stored = change.and_then(|change| self.apply(&change));
        self.hold_at(stored.is_err().then_some(to), self.transcript.entries.len());
        // The next turn reads the vault again, and reports what is wrong with it.
        let _ = self.reload(false);
        stored
            .inspect_err(|error| events(Event::Notice(&format!("the move was not saved in the notes: {error:#}"))))
            .ok()
            .flatten()
    }

    /// Sets the scene that outranks the vault's, until the entry at `position` is taken back.
    fn hold_at(&mut self, scene: Option<&SceneRecord>, position: usize) {
        self.earlier_overrides.push((position, self.overrides.clone()));
        self.overrides.at = scene.and_then(|scene| scene.at.clone());
        self.overrides.with = scene.map(|scene| scene.companions.clone());
    }

    pub fn roll(&mut self, dice: &Dice) -> Result<Roll> {
        self.drop_rulings()?;
        let roll = dice.roll(&mut self.random);
        self.transcript.add(&Record::Roll, "Dice", &format!("The player rolled {roll}"))?;
        Ok(roll)
    }
}
