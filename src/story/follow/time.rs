//! Moves the clock.

use super::Follower;
use crate::reading::{Claim, Hours, Leg, Says};
use crate::story::Change;
use crate::text::vocabulary::WAITING_WORDS;

const HOUR: u32 = 60;
/// The most that a journey, or a wait, takes where nothing says how long.
const JOURNEY: u32 = HOUR;
const WAIT: u32 = 3 * HOUR;
const SLEEP: u32 = 12 * HOUR;
const MORNING: Hours = Hours { from: 6 * HOUR, to: 11 * HOUR };

impl Follower<'_, '_> {
    fn has_slept(&self) -> bool {
        self.reply.claims().iter().any(|claim| claim.says == Says::Sleeps)
    }

    /// Lets the time go by that the turn tells of, and says whether it is enough to bring any hour.
    pub(super) fn pass_time(&mut self, has_travelled: bool) -> bool {
        let claims = self.reply.claims();
        let lapses = claims
            .iter()
            .filter_map(|it| if let Says::Elapses(minutes) = it.says { Some((minutes, it)) } else { None });
        let longest = lapses.max_by_key(|(minutes, _)| *minutes);
        let is_reached = claims.iter().any(|it| {
            matches!(it.says, Says::Time { is_reached: true, .. }) && !self.reply.is_in_status_line(it.tokens.start)
        });
        let asked: Vec<&str> = WAITING_WORDS.found_in(&self.turn.message.prose().tokens).collect();
        let (sleeps, waits) = (self.has_slept() || asked.contains(&"long"), self.has_slept() || !asked.is_empty());
        let is_far = has_travelled && claims.iter().any(|it| it.says == Says::Travels(Leg::Journey));
        let told = longest.map_or(0, |(minutes, _)| minutes);
        let most = told
            .saturating_add(told / 2)
            .max(if sleeps {
                SLEEP
            } else if waits {
                WAIT
            } else {
                0
            })
            .max(if is_far { JOURNEY } else { 0 });
        let mut clock = self.state.clock.clone();
        // Where the reply names the hour that is reached, only whole days need counting.
        clock.pass(if is_reached && told < 24 * HOUR { 0 } else { told }, most);
        clock.has_moved_on = self.state.clock.has_moved_on || told >= WAIT || self.has_slept();
        if clock != self.state.clock {
            self.tell(Change::Time { clock }, &longest.map_or(0..0, |(_, claim)| self.words_of(&claim.tokens)), 0);
        }
        waits || is_far || has_travelled && self.turn.left.is_some() || is_reached || told >= WAIT
    }

    /// Returns the first claim that takes another hour for granted, with the time that it is.
    pub(super) fn follow_time(&mut self, passes_time: bool) -> Option<(Claim, String)> {
        let mut mistimed = None;
        let (prose, mut clock, mut has_slept) = (self.reply.prose(), self.state.clock.clone(), self.has_slept());
        let mut words = None;
        for claim in self.reply.claims() {
            match claim.says {
                Says::Time { hours, .. }
                    if passes_time || clock.allows(hours) || self.reply.is_in_status_line(claim.tokens.start) =>
                {
                    clock.reach(hours, &prose.slice(&claim.tokens).replace('*', ""), has_slept);
                    has_slept &= hours.from > MORNING.to;
                    words = Some(claim);
                }
                // It is reported once, in case it is the story that is behind.
                Says::Time { .. } => {
                    mistimed = mistimed.or(clock.time.clone().map(|time| (claim.clone(), time)));
                    clock.doubt();
                }
                _ => {}
            }
        }
        let sleep = self.reply.claims().iter().find(|claim| claim.says == Says::Sleeps);
        if words.is_none() && sleep.is_some() && self.turn.state.clock.is_late() {
            clock.reach(MORNING, "morning", true);
            words = sleep;
        }
        if let Some(day) =
            self.reply.claims().iter().rev().find_map(|it| if let Says::Day(day) = it.says { Some(day) } else { None })
        {
            clock.day = Some(day.to_string());
        }
        if clock != self.state.clock {
            let is_news = clock.describe() != self.turn.state.clock.describe();
            let tokens = words.filter(|_| is_news).map_or(0..0, |claim| self.words_of(&claim.tokens));
            self.tell(Change::Time { clock }, &tokens, usize::MAX);
        }
        mistimed
    }
}
