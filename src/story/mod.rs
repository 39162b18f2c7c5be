//! What has happened since the notes: a conversation, folded turn by turn into a story.
//!
//! Every command that follows a conversation calls [`Story::advance`], so none can disagree. A
//! swipe, an edit or an undo is another fold of another list.

mod chat_log;
mod clock;
mod conversation;
mod event;
mod follow;
pub mod ledger;
mod memo;
mod notes;
mod past;
mod said;
mod sheet;
mod state;
#[cfg(test)]
mod tests;
mod turn;

use std::sync::Arc;

use anyhow::Result;

pub use chat_log::{ChatMessage, Speaker, read_chat_log};
pub use clock::Clock;
pub use conversation::{Conversation, Exchange, Kept, is_out_of_character, without_speaker};
pub use event::{Change, Event, Fact, whereabouts};
pub use follow::{Absence, FollowedReply};
pub use memo::Memo;
pub use notes::CAMPAIGN;
pub use past::{Episode, Past};
pub use sheet::Item;
pub use state::{Cite, Standing, State};
pub use turn::Turn;

use crate::campaign::{Campaign, EntityId, Guest, Kind};
use crate::scene::{Overrides, Scene, SceneRecord};
use crate::vault::NotePath;

/// Sees a turn and what its reply tells, before either has changed the story.
pub type Onlooker<'a> = &'a mut dyn FnMut(&Turn, &FollowedReply);

/// Each one rebuilds the tables of names, so a conversation may bring only so many.
const MOST_GUESTS: usize = 300;

#[derive(Clone)]
pub struct Story {
    notes: Arc<Campaign>,
    /// The notes, and after them the people whom play has introduced.
    campaign: Arc<Campaign>,
    guests: Vec<Guest>,
    opening: Overrides,
    state: State,
    /// Each turn so far with what it changed, from which the story can be told again over other notes.
    chapters: Vec<Arc<(Exchange, Kept)>>,
}

impl Story {
    /// Before any turn. `source` is the file that its turns are cited from.
    pub fn new(notes: &Arc<Campaign>, opening: &Overrides, source: NotePath) -> Result<Self> {
        let mut state = State::new(Scene::start(notes, opening)?, source);
        state.guessed_from = Scene::guess(notes, state.scene.pcs.first().copied(), opening).map(|it| it.session);
        state.is_sure_of_place = state.guessed_from.is_none();
        let (campaign, opening) = (Arc::clone(notes), opening.clone());
        Ok(Self { notes: Arc::clone(notes), campaign, guests: Vec::new(), opening, state, chapters: Vec::new() })
    }

    /// After a conversation, and ready for its next message.
    pub fn of(notes: &Arc<Campaign>, opening: &Overrides, conversation: &Conversation) -> Result<Self> {
        let mut story = Self::new(notes, opening, conversation.source.clone())?;
        story.follow(&conversation.turns);
        story.catch_up();
        Ok(story)
    }

    pub fn campaign(&self) -> &Campaign {
        &self.campaign
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The turn that a message would begin.
    pub fn begin<'a>(&'a self, message: &'a str) -> Turn<'a> {
        Turn::new(&self.campaign, self.state.clone(), message)
    }

    /// One in which the message takes nobody anywhere.
    pub fn stay<'a>(&'a self, message: &'a str) -> Turn<'a> {
        Turn::settled(&self.campaign, self.state.clone(), None, message)
    }

    /// The turn of an exchange, as it was when it was played if that was kept.
    pub fn turn<'a>(&'a self, exchange: &'a Exchange) -> Turn<'a> {
        match &exchange.kept {
            Some(Kept { leads_to, .. }) => {
                let to = leads_to.as_ref().map(|scene| scene.scene(&self.campaign));
                Turn::settled(&self.campaign, self.state.clone(), to, &exchange.message)
            }
            None if exchange.is_aside => self.stay(&exchange.message),
            None => self.begin(&exchange.message),
        }
    }

    /// Takes note of words that are no turn, such as a character card, so that their names are no inventions.
    pub fn hear(&mut self, text: &str) {
        self.state.said.hear(text);
    }

    /// Gives it the turns of the sessions before.
    pub fn remember(&mut self, earlier: &Arc<Vec<Arc<Episode>>>) {
        self.state.past.earlier = Arc::clone(earlier);
    }

    /// Takes in what people have changed in the notes since the last turn, and returns that.
    pub fn catch_up(&mut self) -> Vec<Change> {
        let changes = notes::changes(&self.campaign, &self.state, &self.opening, false);
        self.correct(&changes);
        changes
    }

    /// Makes changes that no reply told of.
    pub fn correct(&mut self, changes: &[Change]) {
        let (turn, line) = self.chapters.last().map_or((0, 1), |it| (it.0.number, it.0.line));
        for change in changes {
            let cite = change.summary().map(|words| Cite { turn, line, words });
            self.state.apply(&self.campaign, change, cite);
        }
    }

    /// Sets the stage as it was when a turn began.
    pub fn enter(&mut self, kept: &Kept) {
        self.correct(&kept.before);
        kept.opens_in.iter().for_each(|scene| self.state.stage(scene.scene(&self.campaign)));
    }

    pub fn follow(&mut self, turns: &[Exchange]) {
        let kept = turns.iter().filter_map(|it| it.kept.as_ref()?.events.as_ref());
        self.welcome(kept.flatten());
        for exchange in turns {
            self.advance(exchange, None);
        }
    }

    /// Plays one turn, and returns what it changed. `look` sees it before anything has.
    pub fn advance(&mut self, exchange: &Exchange, look: Option<Onlooker>) -> Kept {
        let mut kept = exchange.kept.clone().unwrap_or_default();
        match &exchange.kept {
            Some(kept) => self.enter(kept),
            None => kept.before = self.catch_up(),
        }
        if exchange.is_aside {
            kept.events = Some(Vec::new());
        }
        if kept.events.is_none() || look.is_some() {
            let turn = self.turn(exchange);
            let telling = turn.tell(&exchange.reply);
            look.into_iter().for_each(|look| look(&turn, &telling));
            kept.leads_to = turn.left.is_some().then(|| SceneRecord::of(&self.campaign, &turn.scene));
            if kept.events.is_none() {
                let (told, newcomers) = (telling.events.clone(), telling.newcomers(&self.campaign));
                let mut listed = ledger::newcomers(&exchange.ledger, &self.campaign, telling.reading.prose());
                let is_in = |one: &Event, other: &Event| {
                    one.change
                        .about()
                        .zip(other.change.about())
                        .is_some_and(|(one, other)| one.contains(other) || other.contains(one))
                };
                listed.retain(|it| !newcomers.iter().any(|own| is_in(it, own)));
                let newcomers = [newcomers, listed].concat();
                drop((telling, turn));
                kept.events = Some(self.settle(exchange, told, newcomers));
            }
        }
        self.record(exchange, &mut kept);
        self.chapters.push(Arc::new((exchange.clone(), kept.clone())));
        kept
    }

    /// A reply's events, counting what it says of those whom it introduces, and its ledger.
    fn settle(&mut self, exchange: &Exchange, told: Vec<Event>, newcomers: Vec<Event>) -> Vec<Event> {
        self.welcome(&newcomers);
        if newcomers.is_empty() && exchange.ledger.is_empty() {
            return told;
        }
        let turn = self.turn(exchange);
        let events = ledger::events(&exchange.ledger, &turn, &turn.tell(&exchange.reply));
        [newcomers, events].concat()
    }

    fn record(&mut self, exchange: &Exchange, kept: &mut Kept) {
        let events = kept.events.get_or_insert_default();
        self.welcome(events.iter());
        let mut witnesses = self.state.scene.present.clone();
        for event in events.iter() {
            self.state.apply(&self.campaign, &event.change, Some(Cite::of(exchange, event)));
            // Those who are left behind see nothing of the new place.
            witnesses.retain(|_| !matches!(event.change, Change::Moves { .. }));
            witnesses.extend(&self.state.scene.present);
        }
        witnesses.sort();
        witnesses.dedup();
        if !exchange.is_aside && !exchange.reply.is_empty() {
            let (state, name) = (&mut self.state, |id: EntityId| self.campaign[id].name.clone());
            let mut episode = Episode::new(&state.source, exchange, witnesses.into_iter().map(name).collect());
            (episode.when, episode.place) =
                (state.clock.describe(), state.scene.place.map(name).or(state.spot.clone()));
            Arc::make_mut(&mut state.past.own).push(Arc::new(episode));
        }
        // An edit to the note on someone who has just come in is then known for one.
        if exchange.kept.as_ref().is_none_or(|it| it.events.is_none()) {
            let first_seen = notes::changes(&self.campaign, &self.state, &self.opening, true);
            self.correct(&first_seen);
            events.extend(first_seen.into_iter().map(Event::untold));
        }
        self.state.end_turn(exchange);
    }

    fn welcome<'e>(&mut self, events: impl IntoIterator<Item = &'e Event>) {
        let count = self.guests.len();
        for event in events {
            if let Change::Introduces { who, pronoun } = &event.change
                && self.guests.len() < MOST_GUESTS
                && self.guests.iter().all(|guest| guest.name != *who)
                && self.notes.find(who, Kind::PEOPLE).is_none()
            {
                self.guests.push(Guest { name: who.clone(), pronoun: pronoun.clone() });
            }
        }
        if self.guests.len() > count {
            self.campaign = Arc::new(self.notes.with_guests(&self.guests));
        }
    }

    /// The same story over other notes. No reply is read again.
    pub fn over(&self, notes: &Arc<Campaign>) -> Result<Self> {
        let mut story = Self::new(notes, &self.opening, self.state.source.as_ref().clone())?;
        story.welcome(self.chapters.iter().flat_map(|it| it.1.events.iter().flatten()));
        for (exchange, kept) in self.chapters.iter().map(Arc::as_ref) {
            story.enter(kept);
            for event in kept.events.iter().flatten() {
                story.state.apply(&story.campaign, &event.change, Some(Cite::of(exchange, event)));
            }
            story.state.clock.tick();
        }
        story.state.past = self.state.past.clone();
        (story.state.said, story.chapters) = (self.state.said.clone(), self.chapters.clone());
        Ok(story)
    }
}
