//! Who comes along on a journey, who is found at its end, and who goes while the party stays.

use super::Follower;
use super::cues::{Cue, Cues};
use super::journey::Trip;
use crate::campaign::{EntityId, Kind};
use crate::reading::Says;
use crate::scene;
use crate::story::{Change, Standing};
use crate::text::Prose;
use crate::text::vocabulary::{PARTY_CUES, SEVERAL};

/// With odds closer than this, the story is unsure whether someone is still there.
const SURE: f32 = 1.0;
/// The same, for someone whom the party has brought along or met away from home.
const SURE_OF_PARTING: f32 = 2.5;

impl Follower<'_, '_> {
    pub(super) fn travel(&mut self, trip: &Trip) {
        let (campaign, state, seen, turn) = (self.campaign, &self.state, self.seen, self.turn);
        let residents = trip.to.map(|place| state.residents(campaign, place)).unwrap_or_default();
        let is_asked_for = trip.to.is_some() && turn.moved_to() == trip.to;
        // Where some are shown, the rest of those who belong there may be out.
        let is_seen = |id: &EntityId| !seen.of(*id).shown.is_empty() || !seen.of(*id).named.is_empty();
        let are_all_in = is_asked_for
            && !residents.iter().any(is_seen)
            && !seen.iter().any(|(id, it)| campaign[id].kind == Kind::Npc && !it.acts.is_empty());
        let (mut finds, mut near): (Vec<_>, Vec<_>) = residents.into_iter().partition(|id| is_seen(id) || are_all_in);
        // Those who have been moving about may turn up anywhere, and so may anyone at the end of a journey that the narrator chose.
        let named = turn.message.named();
        for (id, it) in seen
            .iter()
            .filter(|(id, _)| campaign[*id].kind == Kind::Npc && !state.is_here(*id) && !state.is_dead(campaign, *id))
        {
            let is_awaited = named.contains(&id)
                || it.arrives
                || matches!(state.standing(id), Some((Standing::Unsure | Standing::Away(None), _)))
                || campaign.is_guest(id);
            let may_turn_up = is_awaited
                || (!is_asked_for || state.moved.is_some())
                    && (it.shown.len() > 1 && (!is_asked_for || self.takes_part(id))
                        || state.home(campaign, id).is_none());
            // Someone whom the player set out to see need only be named there.
            let signs = if named.contains(&id) && it.acts.is_empty() { &it.shown } else { &it.acts };
            let is_there = signs.last().is_some_and(|at| *at >= trip.arrival.min(seen.end / 2)) && !it.is_remote;
            finds.extend(Some(id).filter(|id| may_turn_up && is_there && !finds.contains(id)));
        }
        let odds: Vec<(EntityId, f32)> =
            state.scene.present.iter().map(|id| (*id, self.odds_of_coming(*id, trip))).collect();
        let with: Vec<EntityId> = odds.iter().filter(|(_, odds)| *odds > 0.0).map(|(id, _)| *id).collect();
        // A host is left behind as a matter of course. Anyone else is only known to be if some words say so.
        let is_in_doubt =
            |id: EntityId, odds: f32| odds <= 0.0 && odds > if self.is_host(id) { -SURE } else { -SURE_OF_PARTING };
        near.extend(odds.iter().filter(|(id, odds)| is_in_doubt(*id, *odds)).map(|(id, _)| *id));
        let stays = |id: &EntityId| self.is_left_by_player(*id) || !seen.of(*id).parts.is_empty();
        let split: Vec<EntityId> = state.scene.pcs.iter().skip(1).copied().filter(stays).collect();
        let names = |ids: &[EntityId]| ids.iter().map(|id| self.name(*id)).collect();
        let (to, spot) = (trip.to.map(|id| self.name(id)), trip.spot.clone());
        let toward = turn.heading().filter(|_| trip.to.is_none()).map(|id| self.name(id));
        let change = Change::Moves { toward, to, spot, with: names(&with), finds: names(&finds), near: names(&near) };
        let words = if trip.tokens.is_empty() { 0..0 } else { self.words_of(&trip.tokens) };
        self.tell(change, &words, 0);
        split.into_iter().for_each(|id| self.tell(Change::Leaves { who: self.name(id) }, &words, 0));
    }

    /// Whether they belong here. A companion's note says so too, once `play` has stored a move, but that is no tie.
    fn is_host(&self, id: EntityId) -> bool {
        let scene = &self.state.scene;
        scene.place.is_some() && self.campaign.place_of(id) == scene.place && !scene.companions.contains(&id)
    }

    fn is_left_by_player(&self, id: EntityId) -> bool {
        self.turn.message.claims().iter().any(|it| it.about == Some(id) && it.says == Says::Parts)
    }

    fn is_taken_by_player(&self, id: EntityId) -> bool {
        let mut claims = self.turn.message.claims().iter();
        claims.any(|it| it.about == Some(id) && matches!(it.says, Says::Joins | Says::Travels(_)))
    }

    fn odds_of_coming(&self, id: EntityId, trip: &Trip) -> f32 {
        let (it, turn) = (self.seen.of(id), self.turn);
        // Where the player chose the place and the company, only the reply's own words change that.
        if turn.moved_to().is_some()
            && turn.moved_to() == trip.to
            && it.parts.is_empty()
            && it.leaves.is_empty()
            && !self.is_left_by_player(id)
        {
            let is_told = self.reply.claims().iter().any(|it| matches!(it.says, Says::Travels(_)));
            match turn.scene.companions.contains(&id) || it.joins || self.is_taken_by_player(id) {
                true if it.shown.is_empty()
                    && self
                        .seen
                        .iter()
                        .any(|(other, it)| turn.scene.companions.contains(&other) && !it.shown.is_empty()) => {}
                true => return f32::MAX,
                false if !is_told && turn.state.said.last_reply().is_empty() => return f32::MIN,
                false => {}
            }
        }
        self.coming(id, trip).score()
    }

    pub(super) fn coming(&self, id: EntityId, trip: &Trip) -> Cues {
        let (it, turn, end) = (self.seen.of(id), self.turn, self.seen.end);
        let says = |group: &str| PARTY_CUES.found_in(&turn.message.prose().tokens).any(|it| it == group);
        let (is_companion, arrival) =
            (turn.state.scene.companions.contains(&id), trip.arrival.min(end / 2).max(end / 4));
        let (last, named) = (it.shown.last().copied(), turn.message.named());
        let legs = || self.reply.claims().iter().filter(|it| matches!(it.says, Says::Travels(_))).take(20);
        let others = || turn.state.scene.present.iter().copied().filter(|other| *other != id);
        let is_last = |tokens: &[usize]| {
            tokens
                .last()
                .is_some_and(|at| it.acts.last().is_none_or(|act| *act < self.reply.prose().sentence_at(*at).end))
        };
        Cues::of([
            (Cue::Comes, true),
            (Cue::IsCompanion, is_companion),
            (Cue::IsTaken, self.is_taken_by_player(id) || !is_companion && turn.scene.companions.contains(&id)),
            (Cue::PlayerNames, turn.message.named().contains(&id)),
            (Cue::PlayerLeavesThem, self.is_left_by_player(id)),
            (Cue::PlayerGoesAlone, says("alone")),
            (Cue::PlayerSaysWe, says("together")),
            (Cue::StaysBehind, is_last(&it.parts)),
            (Cue::GoesOwnWay, is_last(&it.leaves)),
            (Cue::JoinsOrLeads, it.joins),
            (Cue::ShownOnlyAtFirst, last.is_some_and(|at| at < end / 5)),
            (Cue::ShownOnTheWay, it.shown.iter().any(|at| (end / 5..arrival).contains(at))),
            (
                Cue::ShownTravelling,
                it.named.iter().any(|at| legs().any(|leg| self.reply.syntax.stretch_at(leg.tokens.start).contains(at)))
                    && it.parts.is_empty(),
            ),
            (Cue::ActsThere, it.acts.last().is_some_and(|at| *at >= arrival)),
            (Cue::AppearsThere, last.is_some_and(|at| at >= arrival)),
            (Cue::ShownLast, last.is_some_and(|at| at * 3 >= end * 2)),
            (Cue::NotShown, last.is_none()),
            (Cue::BelongsWhereLeft, self.is_host(id)),
            (Cue::HeardFromAfar, it.is_remote),
            (
                Cue::OthersShownInstead,
                last.is_none() && others().any(|other| self.seen.is_late(&self.seen.of(other).shown)),
            ),
            (
                Cue::PlayerNamesOthers,
                !named.contains(&id) && others().any(|other| named.contains(&other) && !self.is_left_by_player(other)),
            ),
            (
                Cue::PartyIsSeveral,
                turn.state.scene.present.len() == 1 && SEVERAL.occurs_exactly(&self.reply.prose().narration(0..end)),
            ),
        ])
    }

    pub(super) fn going(&self, id: EntityId) -> Cues {
        let (it, turn, prose) = (self.seen.of(id), self.turn, self.reply.prose());
        let is_last = |tokens: &[usize]| {
            tokens.last().is_some_and(|at| it.acts.last().is_none_or(|act| *act < prose.sentence_at(*at).end))
        };
        let after = it.shown.last().map(|at| *at..prose.paragraph_at(*at).tokens.end + 12);
        let empties = |claim: &crate::reading::Claim| {
            claim.says == Says::Empties && after.as_ref().is_some_and(|after| after.contains(&claim.tokens.start))
        };
        let is_long = self.reply.claims().iter().any(|it| matches!(it.says, Says::Sleeps | Says::Elapses(120..)));
        let is_named = turn.message.named().contains(&id);
        Cues::of([
            (Cue::Goes, true),
            (Cue::ToldToLeave, !it.leaves.is_empty()),
            (Cue::LastSeenMoving, is_last(&it.stirs)),
            (
                Cue::PlayerSendsThem,
                is_named
                    && (scene::has_motion(&turn.message.prose().tokens)
                        || PARTY_CUES.found_in(&turn.message.prose().tokens).any(|it| it == "sends")),
            ),
            (Cue::SaysTheyWillGo, it.is_off),
            (Cue::RoomEmpties, self.reply.claims().iter().any(empties)),
            (Cue::Unmentioned, it.shown.is_empty()),
            (Cue::UnmentionedAfterHours, is_long && !self.seen.is_late(&it.shown)),
            (Cue::TravelsWithParty, self.state.scene.companions.contains(&id)),
            (Cue::BelongsHere, self.is_host(id)),
            (Cue::HasLastWord, it.acts.last().is_some_and(|at| *at * 5 >= self.seen.end * 4) && !is_last(&it.leaves)),
            (Cue::FadesEarly, !it.stirs.is_empty() && !self.seen.is_late(&it.shown)),
        ])
    }

    /// Of those who are here once the party has arrived, at the token `arrival`.
    pub(super) fn follow_exits(&mut self, arrival: usize) {
        for id in self.state.scene.people().into_iter().skip(1) {
            let (it, odds) = (self.seen.of(id), self.going(id).score());
            let at = it.leaves.last().or(it.stirs.last()).or(it.shown.last()).copied();
            // Someone who is wrongly kept stays so, while one who is wrongly doubted is back with their next word.
            let is_hinted = odds > -SURE && (!it.leaves.is_empty() || !it.stirs.is_empty());
            let is_last = |at: usize| {
                it.shown
                    .last()
                    .is_none_or(|last| self.reply.syntax.clause_at(*last).is_none_or(|it| it.tokens.start <= at))
            };
            let who = self.name(id);
            let change = match at.filter(|at| *at >= arrival) {
                Some(at) if !it.leaves.is_empty() && odds > if is_last(at) { -SURE } else { SURE / 2.0 } => {
                    Change::Leaves { who }
                }
                _ if self.campaign[id].kind == Kind::Pc => continue,
                Some(_) if odds > 2.0 * SURE => Change::Leaves { who },
                Some(_) if odds > 0.0 || is_hinted => Change::Doubts { who },
                None if self.has_faded(id) => Change::Doubts { who },
                _ => continue,
            };
            self.tell(change, &at.map_or(0..0, |at| self.words_of(&(at..at + 1))), usize::MAX);
        }
    }

    /// Whether two replies in a row of some length have not told of a visitor, whose going may have been missed.
    fn has_faded(&self, id: EntityId) -> bool {
        let (campaign, state) = (self.campaign, &self.state);
        let is_named = self.reply.mentions.iter().chain(&self.turn.message.mentions).any(|it| it.ids.contains(&id));
        if self.is_host(id) || is_named || self.reply.prose().tokens.len() < 80 || state.said.last_reply().len() < 400 {
            return false;
        }
        !campaign.find_names(&Prose::read(state.said.last_reply())).iter().any(|it| it.ids.contains(&id))
    }
}
