//! Plans an entry in the timeline.

use anyhow::{Result, ensure};

use super::timeline::Event;
use super::{Action, Change, Planner, Step};
use crate::campaign::{Field, Kind};
use crate::vault::NotePath;

const NEW_TIMELINE: &str = "# Timeline\n";

/// When something happened. What is left out is taken from the campaign's note.
#[derive(Debug, Clone, Default)]
pub struct Clock {
    pub day: Option<String>,
    pub time: Option<String>,
}

impl Planner<'_> {
    pub fn log(&self, event: &str, clock: &Clock) -> Result<Change> {
        let campaign = self.campaign;
        let text = self.line(event);
        ensure!(text.contains(char::is_alphanumeric), "the event is empty; say what happened");
        let today = campaign.fact(Field::Day);
        // The time of today says nothing about another day.
        let is_today = clock.day.is_none() || clock.day == today;
        let time = clock.time.clone().or_else(|| campaign.fact(Field::Time).filter(|_| is_today));
        let [day, time] = [clock.day.clone().or(today), time]
            .map(|part| part.as_deref().map(|part| self.line(part)).filter(|part| !part.is_empty()));
        let event = Event::new(text.clone(), day, time);
        let blank = || campaign.of_kind(Kind::Timeline).find(|id| campaign.passages(*id).next().is_none());
        let mut steps = Vec::new();
        let path = match campaign.timeline().or_else(blank) {
            Some(id) => campaign[id].path.clone(),
            None => {
                let path = NotePath::new(self.at_top("timeline.md"));
                steps.push(Step { path: path.clone(), action: Action::Ensure(NEW_TIMELINE.to_owned()) });
                path
            }
        };
        let what = event.when().map_or("Log".to_owned(), |when| format!("Log under {when}"));
        steps.push(Step { path, action: Action::Log(event) });
        self.plan(what, Some(text), steps)
    }
}
