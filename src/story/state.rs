//! How things stand, and what each kind of change does to that.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::said::Said;
use super::sheet::Sheet;
use super::{Change, Clock, Event, Exchange, Fact, Past};
use crate::campaign::{Campaign, EntityId, Field, Kind, Status};
use crate::scene::Scene;
use crate::text::clip;
use crate::vault::NotePath;

/// The turn and the words that set a value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cite {
    pub turn: usize,
    pub line: usize,
    pub words: String,
}

impl Cite {
    pub fn of(exchange: &Exchange, event: &Event) -> Self {
        let words =
            exchange.reply.get(event.words.clone()).filter(|words| !words.is_empty()).unwrap_or(&exchange.message);
        Self { turn: exchange.number, line: exchange.line, words: clip(words.replace(['*', '\n'], "").trim(), 160) }
    }
}

/// What the story holds of someone who is not in the scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Dead,
    /// They were left at this place, or went off to who knows where.
    Away(Option<EntityId>),
    /// They may or may not be here.
    Unsure,
}

/// Cheap to clone, since a reply is checked against it at every step.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    pub scene: Scene,
    /// What the narrator calls a place that has no note.
    pub spot: Option<String>,
    /// Unless it is, no rule speaks of the place or of who belongs there.
    pub is_sure_of_place: bool,
    /// The session that the scene is only a guess from, until the party moves.
    pub guessed_from: Option<EntityId>,
    /// Another place that the last reply pointed to. If the next does too, a move was missed.
    pub(super) rival: Option<EntityId>,
    pub bound_for: Option<EntityId>,
    pub came_from: Option<EntityId>,
    /// The latest move, if there has been one.
    pub moved: Option<Cite>,
    /// The latest change to who travels with the party.
    pub joined: Option<Cite>,
    pub clock: Clock,
    pub timed: Option<Cite>,
    pub said: Said,
    pub past: Past,
    pub source: Arc<NotePath>,
    pub(super) people: Arc<BTreeMap<EntityId, (Standing, Option<Cite>)>>,
    pub(super) sheets: Arc<BTreeMap<EntityId, Sheet>>,
    facts: Arc<BTreeMap<EntityId, Vec<CitedFact>>>,
    introductions: Arc<BTreeMap<EntityId, Cite>>,
    /// What the notes said when the story last looked.
    pub(super) noted: Arc<BTreeMap<(String, Field), Vec<String>>>,
}

type CitedFact = (Fact, Option<Cite>);

impl State {
    pub(super) fn new(scene: Scene, source: NotePath) -> Self {
        let (spot, moved, joined, clock, timed, said) = Default::default();
        let (people, sheets, facts, introductions, noted) = Default::default();
        Self {
            scene,
            spot,
            is_sure_of_place: true,
            guessed_from: None,
            rival: None,
            came_from: None,
            bound_for: None,
            moved,
            joined,
            clock,
            timed,
            said,
            past: Past::default(),
            source: Arc::new(source),
            people,
            sheets,
            facts,
            introductions,
            noted,
        }
    }

    pub fn standing(&self, id: EntityId) -> Option<(Standing, Option<&Cite>)> {
        self.people.get(&id).map(|(standing, cite)| (*standing, cite.as_ref()))
    }

    pub fn standings(&self) -> impl Iterator<Item = (EntityId, Standing, Option<&Cite>)> {
        self.people.iter().map(|(id, (standing, cite))| (*id, *standing, cite.as_ref()))
    }

    pub fn is_dead(&self, campaign: &Campaign, id: EntityId) -> bool {
        campaign[id].status() == Status::Dead || matches!(self.standing(id), Some((Standing::Dead, _)))
    }

    pub fn is_here(&self, id: EntityId) -> bool {
        self.scene.present.contains(&id) || self.scene.pcs.contains(&id)
    }

    pub fn sheet(&self, id: EntityId) -> Option<&Sheet> {
        self.sheets.get(&id)
    }

    pub fn facts(&self, id: EntityId) -> &[(Fact, Option<Cite>)] {
        self.facts.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn introduction(&self, id: EntityId) -> Option<&Cite> {
        self.introductions.get(&id)
    }

    /// Where someone is to be found: where they were left, or else where the notes have them.
    pub(super) fn home(&self, campaign: &Campaign, id: EntityId) -> Option<EntityId> {
        match self.standing(id) {
            Some((Standing::Away(place), _)) => place,
            Some((Standing::Dead, _)) => None,
            _ => campaign.place_of(id).filter(|_| campaign[id].status() == Status::Active),
        }
    }

    /// Those who would be found at a place.
    pub(super) fn residents(&self, campaign: &Campaign, place: EntityId) -> Vec<EntityId> {
        let mut all: Vec<EntityId> = campaign.located_at(place, Kind::Npc).chain(self.people.keys().copied()).collect();
        all.sort();
        all.dedup();
        all.retain(|id| {
            campaign[*id].kind == Kind::Npc && !self.is_here(*id) && self.home(campaign, *id) == Some(place)
        });
        all
    }

    pub(super) fn end_turn(&mut self, exchange: &Exchange) {
        self.clock.tick();
        self.said.add(exchange);
    }

    /// Makes the scene this one, with no word of how that came about.
    pub(super) fn stage(&mut self, scene: Scene) {
        if scene.place != self.scene.place {
            (self.spot, self.moved, self.guessed_from) = (None, None, None);
        }
        let is_stale = |id: &EntityId| self.people.contains_key(id);
        for id in scene.people().into_iter().filter(is_stale).collect::<Vec<_>>() {
            Arc::make_mut(&mut self.people).remove(&id);
        }
        self.scene = scene;
    }

    pub(super) fn bring(&mut self, campaign: &Campaign, id: EntityId) {
        if !self.is_here(id) && !self.is_dead(campaign, id) {
            if campaign[id].kind == Kind::Pc { &mut self.scene.pcs } else { &mut self.scene.present }.push(id);
            Arc::make_mut(&mut self.people).remove(&id);
        }
    }

    /// With no standing, the notes say where they are. The lead never leaves the scene, which is where they are.
    pub(super) fn remove(&mut self, id: EntityId, standing: Option<Standing>, cite: Option<Cite>) {
        let Scene { pcs, companions, present, .. } = &mut self.scene;
        let lead = pcs.first().copied();
        [pcs, companions, present].into_iter().for_each(|all| all.retain(|it| *it != id || Some(id) == lead));
        match standing {
            Some(standing) => Arc::make_mut(&mut self.people).insert(id, (standing, cite)),
            None => Arc::make_mut(&mut self.people).remove(&id),
        };
    }

    /// Takes the party to a place. Nobody else is there yet.
    pub(super) fn relocate(&mut self, place: Option<EntityId>, with: &[EntityId], cite: Option<Cite>) {
        Arc::make_mut(&mut self.people).retain(|_, (standing, _)| *standing != Standing::Unsure);
        for id in self.scene.present.clone().into_iter().filter(|id| !with.contains(id)) {
            self.remove(id, Some(Standing::Away(self.scene.place)), cite.clone());
        }
        (self.scene.companions, self.came_from) = (self.scene.present.clone(), self.scene.place.or(self.came_from));
        (self.scene.place, self.spot, self.moved) = (place, None, cite);
        (self.is_sure_of_place, self.rival, self.guessed_from) = (true, None, None);
    }

    pub(super) fn sheet_mut(&mut self, id: EntityId) -> &mut Sheet {
        Arc::make_mut(&mut self.sheets).entry(id).or_default()
    }

    /// A change to someone who no longer has a note changes nothing.
    pub(super) fn apply(&mut self, campaign: &Campaign, change: &Change, cite: Option<Cite>) {
        let person = |name: &String| campaign.find(name, Kind::PEOPLE);
        match change {
            Change::Moves { to, spot, with, finds, near, toward } => {
                let with: Vec<EntityId> = with.iter().filter_map(person).collect();
                self.relocate(to.as_ref().and_then(|to| campaign.find(to, &[Kind::Location])), &with, cite.clone());
                self.spot.clone_from(spot);
                self.bound_for = toward.as_ref().and_then(|it| campaign.find(it, &[Kind::Location]));
                finds.iter().filter_map(person).for_each(|id| self.bring(campaign, id));
                near.iter().filter_map(person).for_each(|id| self.remove(id, Some(Standing::Unsure), cite.clone()));
            }
            Change::Time { clock } => {
                let is_told = (&clock.day, &clock.time) != (&self.clock.day, &self.clock.time) || clock.has_moved_on;
                (self.clock, self.timed) = (clock.clone(), if is_told { cite } else { self.timed.take() });
            }
            Change::Weighs { is_sure, rival } => {
                (self.is_sure_of_place, self.rival) =
                    (*is_sure, rival.as_ref().and_then(|it| campaign.find(it, &[Kind::Location])));
            }
            Change::Noted { who, field, values } => self.note(campaign, who, *field, values),
            Change::Corrects { who, field, values } => self.overrule(campaign, who, *field, values, cite),
            _ => {
                if let Some(id) = change.about().and_then(|who| campaign.find(who, Kind::PEOPLE)) {
                    self.apply_to(campaign, id, change, cite);
                }
            }
        }
    }

    fn apply_to(&mut self, campaign: &Campaign, id: EntityId, change: &Change, cite: Option<Cite>) {
        match change {
            Change::Arrives { .. } => self.bring(campaign, id),
            Change::Leaves { .. } => self.remove(id, Some(Standing::Away(None)), cite),
            Change::Dies { .. } => self.remove(id, Some(Standing::Dead), cite),
            Change::Doubts { .. } => self.remove(id, Some(Standing::Unsure), cite),
            Change::Joins { .. } => {
                self.bring(campaign, id);
                let is_new = self.scene.present.contains(&id) && !self.scene.companions.contains(&id);
                self.scene.companions.extend(is_new.then_some(id));
                self.joined = cite;
            }
            Change::Parts { .. } => self.scene.companions.retain(|it| *it != id),
            Change::Introduces { .. } => Arc::make_mut(&mut self.introductions).extend(cite.map(|cite| (id, cite))),
            Change::Gains { item, count, .. } => self.sheet_mut(id).gain(item, *count, cite),
            Change::Loses { item, count, .. } => self.sheet_mut(id).lose(item, *count, cite),
            Change::Number { tally, value, .. } => {
                let sheet = self.sheet_mut(id);
                sheet.last_known.extend(sheet.number(*tally).map(|old| (*tally, old)));
                sheet.numbers.insert(*tally, (*value, cite));
            }
            Change::Condition { condition, holds, .. } => {
                let Sheet { conditions, afflicted, .. } = self.sheet_mut(id);
                *afflicted = cite;
                conditions.retain(|it| !it.eq_ignore_ascii_case(condition));
                conditions.extend(holds.then(|| condition.clone()));
            }
            Change::Settles { fact, .. } => {
                Arc::make_mut(&mut self.facts).entry(id).or_default().push((fact.clone(), cite))
            }
            Change::Moves { .. }
            | Change::Weighs { .. }
            | Change::Time { .. }
            | Change::Noted { .. }
            | Change::Corrects { .. } => {}
        }
    }
}
