//! Reads a reply's claims in order, and turns those that tell of a change into events.
//!
//! A change needs telling. A reply that narrates the journey, the entrance or the night's sleep
//! changes the story. One that only assumes another place, person or hour changes nothing, and is
//! left for the rules to find.

mod company;
mod cues;
mod facts;
#[cfg(test)]
mod fit;
mod goods;
mod journey;
mod people;
mod sightings;
mod time;

use super::{Change, Event, State, Turn};
use crate::campaign::{Campaign, EntityId};
use crate::reading::{Claim, Reading};
use crate::scene::Scene;
use crate::text::Span;

use journey::{Outcome, Scales};
pub use people::Absence;
use sightings::Sightings;

/// A reply, and how things stand at each point of it.
pub struct FollowedReply<'a> {
    pub reading: Reading<'a>,
    pub events: Vec<Event>,
    /// The scene that the party went from.
    pub left: Option<Scene>,
    /// The token by which it has got where it was going.
    pub arrival: usize,
    /// Time is told to go by, so any hour may follow.
    pub(super) passes_time: bool,
    /// The claims that show someone here who is elsewhere, and whose coming is not told.
    pub strays: Vec<Claim>,
    /// The claim that takes another hour for granted, with the time that it is.
    pub mistimed: Option<(Claim, String)>,
    /// The state from each token on. The first holds from the start.
    stages: Vec<(usize, State)>,
}

/// What the parts of this module share while they read.
struct Follower<'t, 'a> {
    campaign: &'t Campaign,
    turn: &'t Turn<'t>,
    reply: &'t Reading<'a>,
    seen: &'t Sightings,
    state: State,
    events: Vec<Event>,
    stages: Vec<(usize, State)>,
}

impl<'t, 'a> Follower<'t, 'a> {
    fn new(turn: &'t Turn, reply: &'t Reading<'a>, seen: &'t Sightings) -> Self {
        let (campaign, state) = (turn.campaign, turn.state.clone());
        Self { campaign, turn, reply, seen, events: Vec::new(), stages: vec![(0, state.clone())], state }
    }

    fn name(&self, id: EntityId) -> String {
        self.campaign.reference(id)
    }

    /// Makes a change that `tokens` tell of, and that holds from the token `from`.
    fn tell(&mut self, change: Change, tokens: &Span, from: usize) {
        /// More than any reply has. It keeps a huge text from costing a copy of the state for each sentence.
        const MOST_EVENTS: usize = 200;
        if self.events.len() < MOST_EVENTS {
            self.state.apply(self.campaign, &change, None);
            let words = if tokens.is_empty() { 0..0 } else { self.reply.prose().bytes(tokens) };
            self.events.push(Event { change, words });
            self.stages.push((from.max(self.stages.last().map_or(0, |it| it.0)), self.state.clone()));
        }
    }

    /// The same, from the end of a claim, and in the words of its sentence.
    fn tell_after(&mut self, change: Change, claim: &Claim) {
        self.tell(change, &self.words_of(&claim.tokens), claim.tokens.end);
    }

    fn words_of(&self, tokens: &Span) -> Span {
        const LONGEST: usize = 40;
        let (syntax, last) = (&self.reply.syntax, tokens.end.saturating_sub(1));
        let whole = syntax.stretch_at(tokens.start).start..syntax.stretch_at(last).end;
        if whole.len() <= LONGEST { whole } else { tokens.clone() }
    }
}

impl<'a> Turn<'a> {
    pub fn tell<'r>(&self, reply: &'r str) -> FollowedReply<'r>
    where
        'a: 'r,
    {
        let mut reading = self.read_reply(reply, &self.scene);
        let mut seen = Sightings::new(self.campaign, &reading);
        let Outcome { trip, is_sure, rival } = Scales::new(self, &reading, &seen).outcome();
        let is_sure = is_sure && (trip.is_some() || self.left.is_some() || self.state.guessed_from.is_none());
        // "The keeper" means someone else once the party is there.
        if let Some(place) = trip.as_ref().and_then(|it| it.to).filter(|place| Some(*place) != self.scene.place) {
            let present = [self.state.residents(self.campaign, place), self.state.scene.present.clone()].concat();
            reading = self.read_reply(reply, &Scene { place: Some(place), present, ..self.scene.clone() });
            seen = Sightings::new(self.campaign, &reading);
        }
        let mut follower = Follower::new(self, &reading, &seen);
        trip.iter().for_each(|trip| follower.travel(trip));
        if (is_sure, rival) != (follower.state.is_sure_of_place, follower.state.rival) {
            follower.tell(Change::Weighs { is_sure, rival: rival.map(|id| follower.name(id)) }, &(0..0), 0);
        }
        let passes_time = follower.pass_time(trip.is_some());
        let arrival = trip.as_ref().map_or(0, |trip| trip.arrival);
        let strays = follower.follow_people(arrival);
        follower.follow_exits(arrival);
        let mistimed = follower.follow_time(passes_time);
        follower.follow_goods();
        follower.follow_facts();
        follower.doubt_deaths();
        let Follower { events, stages, .. } = follower;
        FollowedReply {
            events,
            left: trip.map(|_| self.state.scene.clone()),
            arrival,
            passes_time,
            strays,
            mistimed,
            stages,
            reading,
        }
    }
}

impl FollowedReply<'_> {
    pub fn state_at(&self, token: usize) -> &State {
        let next = self.stages.partition_point(|(from, _)| *from <= token);
        &self.stages[next.saturating_sub(1)].1
    }

    /// The scene that the reply is set in, after any journey and before anyone comes or goes.
    pub fn scene(&self) -> &Scene {
        &self.stages[usize::from(self.left.is_some()).min(self.stages.len() - 1)].1.scene
    }

    pub(super) fn after(&self) -> &State {
        self.state_at(usize::MAX)
    }
}
