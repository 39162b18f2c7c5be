//! What a session changes in the vault, and taking it back.

use anyhow::{Context, Result};

use super::dice::{Dice, Roll};
use super::state::SceneRecord;
use super::transcript::Record;
use super::{Event, Events, Session};
use crate::campaign::{Audience, Campaign, EntityId};
use crate::scene::{Overrides, Scene};
use crate::text::clip;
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
        let id = update::apply(self.root(), change)?;
        if let Some(id) = id {
            self.transcript.add(&Record::Change { id }, "Canon", &change.summary)?;
            self.reload(false)?;
        }
        Ok(id)
    }

    /// Plans taking the party to `place`, with `companions` or else with those whom it has.
    pub fn plan_move(&self, place: EntityId, companions: Option<Vec<EntityId>>) -> Result<Change> {
        let scene = self.scene()?;
        let stored =
            Scene::start(&self.campaign, &Overrides { pc: self.overrides.pc.clone(), ..Overrides::default() })?;
        let companions = Some(companions.unwrap_or(scene.companions)).filter(|wanted| *wanted != stored.companions);
        Planner::new(self.root(), &self.campaign).go(place, &scene.pcs, companions.as_deref())
    }

    /// From now on the vault says where the party is.
    pub fn follow_vault(&mut self) {
        (self.overrides.at, self.overrides.with) = (None, None);
    }

    /// Where the vault cannot take the move, it lasts for this run.
    pub(super) fn store_move(&mut self, to: &SceneRecord, events: Events) -> Option<EntryId> {
        let scene = to.scene(&self.campaign);
        let change =
            scene.place.context("its note is gone").and_then(|place| self.plan_move(place, Some(scene.companions)));
        match change.and_then(|change| update::apply(self.root(), &change)) {
            Ok(id) => {
                self.follow_vault();
                // The next turn reads the vault again, and reports what is wrong with it.
                let _ = self.reload(false);
                id
            }
            Err(error) => {
                events(Event::Notice(&format!("the move was not saved in the notes: {error:#}")));
                self.hold_at(to);
                None
            }
        }
    }

    fn hold_at(&mut self, scene: &SceneRecord) {
        (self.overrides.at, self.overrides.with) = (scene.at.clone(), Some(scene.companions.clone()));
    }

    pub fn roll(&mut self, dice: &Dice) -> Result<Roll> {
        let roll = dice.roll(&mut self.random);
        self.transcript.add(&Record::Roll, "Dice", &format!("The player rolled {roll}"))?;
        Ok(roll)
    }

    /// Takes back the last turn, roll or change, and says which.
    pub fn undo(&mut self) -> Result<String> {
        self.refresh()?;
        let entries = &self.transcript.entries;
        let last =
            entries.iter().rposition(|entry| !entry.record.is_aftermath() && !matches!(entry.record, Record::End));
        let last = last.context("nothing has happened in this session yet")?;
        let position = last - entries[..last].iter().rev().take_while(|entry| entry.record.is_prelude()).count();
        let (entry, lost) = (entries[last].clone(), &entries[position..]);
        let loses_summary = lost.iter().any(|entry| matches!(entry.record, Record::Summary { .. }));
        let what = entry
            .turn()
            .map_or(entry.text.clone(), |record| format!("turn {}, \"{}\"", record.turn, clip(&entry.message, 60)));
        for id in lost.iter().rev().filter_map(|entry| entry.record.change()) {
            // It may have been taken back from outside, or by a run that was killed half-way.
            if update::entries(self.root())?.iter().any(|known| known.id == id && !known.is_undone) {
                update::undo(self.root(), Some(id))?;
            }
        }
        self.rewind_board(position)?;
        self.transcript.save(Some(position), "")?;
        self.proposed.clear();
        let last_turn = self.transcript.last_turn();
        self.history.rewind(last_turn);
        if loses_summary {
            self.history.compact();
        }
        self.grounded.take_if(|(_, turn)| *turn > last_turn || loses_summary);
        self.reload(loses_summary)?;
        if let Some(left) = entry.turn().and_then(|record| record.left.as_ref())
            && SceneRecord::of(&self.campaign, &self.scene()?).at != left.at
        {
            self.hold_at(left);
        }
        Ok(what)
    }
}
