//! The day, and the span within which the time must lie.

use serde::{Deserialize, Serialize};

use crate::reading::Hours;

const HOUR: u32 = 60;
const DAY: u32 = 24 * HOUR;
/// The small hours belong to the day before.
const DAY_ENDS: u32 = 28 * HOUR;
/// How far a reply may put the time back, or on, without telling of it.
const SLACK_BEHIND: u32 = 2 * HOUR;
const SLACK_AHEAD: u32 = 3 * HOUR;
/// What any turn may take.
const TURN: u32 = 10;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Clock {
    /// As the notes or the narrator gave it. Only a number is counted on.
    pub day: Option<String>,
    /// The last words that gave the time.
    pub time: Option<String>,
    /// Time has gone by since those words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_moved_on: bool,
    /// The earliest and latest that it can be, in minutes from the day's midnight.
    span: Option<(u32, u32)>,
}

impl Clock {
    /// "Day 4, dusk".
    pub fn describe(&self) -> Option<String> {
        let day =
            self.day.as_ref().map(|day| if day.parse::<u32>().is_ok() { format!("Day {day}") } else { day.clone() });
        let time = self
            .time
            .as_ref()
            .map(|time| if self.has_moved_on { format!("some time after {time}") } else { time.clone() });
        let parts: Vec<String> = day.into_iter().chain(time).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    pub(super) fn set_time(&mut self, time: Option<String>) {
        self.span = time.as_deref().and_then(Hours::within).map(|hours| (hours.from, hours.to));
        (self.time, self.has_moved_on) = (time, false);
    }

    pub(super) fn tick(&mut self) {
        self.span = self.span.map(|(from, to)| (from, to.saturating_add(TURN)));
    }

    /// At least `least` minutes go by, and at most `most`.
    pub(super) fn pass(&mut self, least: u32, most: u32) {
        self.has_moved_on |= least >= SLACK_AHEAD || most >= 2 * SLACK_AHEAD;
        let Some((from, to)) = self.span else { return self.add_days(least / DAY) };
        let (from, to) = (from.saturating_add(least), to.saturating_add(most));
        let days = from.saturating_add(DAY).saturating_sub(DAY_ENDS) / DAY;
        self.span = Some((from - days * DAY, to - days * DAY));
        self.add_days(days);
    }

    fn add_days(&mut self, days: u32) {
        if let Some(day) = self.day.as_ref().and_then(|day| day.parse::<u32>().ok()) {
            self.day = Some(day.saturating_add(days).to_string());
        }
    }

    /// How many midnights lie before the next such time. `None` if it is the night that is just ending.
    fn days_until(&self, hours: Hours) -> Option<u32> {
        let earliest = self.span.map_or(0, |(from, _)| from.saturating_sub(SLACK_BEHIND));
        match self.span {
            Some(_) if hours.to >= earliest + DAY => None,
            _ => Some(u32::from(hours.to < earliest)),
        }
    }

    /// Whether it could be this time, with none told to have passed.
    pub fn allows(&self, hours: Hours) -> bool {
        let is_near =
            |((_, latest), days): ((u32, u32), u32)| hours.from + days * DAY <= latest.saturating_add(SLACK_AHEAD);
        self.span.zip(self.days_until(hours)).is_none_or(is_near)
    }

    /// Moves on to the next such time. Whoever `has_slept` and wakes in a morning is in another day.
    pub(super) fn reach(&mut self, hours: Hours, words: &str, has_slept: bool) {
        let is_morning = hours.to <= DAY / 2;
        let days = self.days_until(hours).unwrap_or(0).max(u32::from(has_slept && is_morning));
        self.add_days(days);
        (self.span, self.time, self.has_moved_on) = (Some((hours.from, hours.to)), Some(words.to_lowercase()), false);
    }

    /// Whether it is evening or later.
    pub(super) fn is_late(&self) -> bool {
        self.span.is_some_and(|(from, _)| from >= 17 * HOUR)
    }

    pub(super) fn doubt(&mut self) {
        self.span = self.span.map(|(from, to)| (from, to.saturating_add(DAY)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(time: &str) -> Clock {
        let mut clock = Clock { day: Some("3".to_owned()), ..Clock::default() };
        clock.set_time(Some(time.to_owned()));
        clock
    }

    #[test]
    fn allows_only_what_is_near() {
        let allows = |now, said| at(now).allows(Hours::within(said).unwrap());
        assert!(
            allows("morning", "noon")
                && allows("midnight", "dawn")
                && allows("dawn", "moonlight")
                && allows("tea", "noon")
        );
        assert!(!allows("morning", "twilight") && !allows("dusk", "midday") && !allows("02:50", "afternoon"));
    }

    #[test]
    fn a_long_wait_leaves_the_hour_open() {
        let after = |least, most| {
            let mut clock = at("noon");
            clock.pass(least, most);
            clock.describe().unwrap()
        };
        assert_eq!(after(HOUR, 2 * HOUR), "Day 3, noon");
        assert_eq!([after(4 * HOUR, 4 * HOUR), after(0, 8 * HOUR)], ["Day 3, some time after noon"; 2]);
        assert_eq!(["afternoon", "evening", "midnight"].map(|time| at(time).is_late()), [false, true, true]);
    }

    #[test]
    fn days_are_counted() {
        let reached = |now, said, has_slept| {
            let mut clock = at(now);
            clock.reach(Hours::within(said).unwrap(), said, has_slept);
            clock.describe().unwrap()
        };
        assert_eq!(reached("evening", "midnight", false), "Day 3, midnight");
        assert_eq!(reached("evening", "dawn", false), "Day 4, dawn");
        assert_eq!(reached("morning", "morning", true), "Day 4, morning");
        let mut clock = at("noon");
        clock.pass(2 * DAY, 2 * DAY);
        assert_eq!(clock.describe().unwrap(), "Day 5, some time after noon");
    }
}
