//! Moves an adventure on, when a call finds that the current scenario's goal is met or the player says so.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::consult::Call;
use super::transcript::{Entry, Record};
use super::{Event, Events, Session};
use crate::campaign::{Field, Kind, Stage};
use crate::context::{BYTES_PER_TOKEN, Template};
use crate::model::shape;
use crate::text::{clip, content_stems};
use crate::update::{Planner, Value};

const EVERY: usize = 5;
/// One is often just the name of the place.
const FEWEST_SHARED_WORDS: usize = 2;
/// Opens the summary of each advance, by which the transcript shows where a scenario began.
const MARK: &str = "Scenario: ";
const GOAL: Call = Call {
    name: "goal",
    doing: "Checking the scenario's goal",
    template: Template::Goal,
    answer_tokens: 40,
    temperature: 0.0,
};

#[derive(Deserialize)]
struct Answer {
    met: bool,
    #[serde(default)]
    turn: usize,
}

impl Session {
    /// Ends the current scenario and begins the next, as one change. Says what it did.
    pub fn next_scenario(&mut self) -> Result<String> {
        let whole = self.whole_campaign();
        let (ended, begun) = (whole.current_scenario(), whole.first_scenario(Stage::Upcoming));
        ended.or(begun).context("no scenario is current or upcoming; `canon import` makes them from an adventure")?;
        let planner = Planner::new(self.root(), &whole);
        let set =
            |(id, stage): (Option<_>, Stage)| Some(planner.set(id?, Field::Status, &Value::Text(stage.to_string())));
        let changes = [(ended, Stage::Done), (begun, Stage::Current)].into_iter().filter_map(set);
        let mut change = planner.join(changes.collect::<Result<_>>()?)?;
        let place = begun
            .and_then(|id| whole.lookup(&whole[id].text(Field::Location)?, &[Kind::Location]).ok())
            .map(|place| format!(", at {}", whole[place].name));
        let opening = begun.map(|id| format!("{} begins{}.", whole[id].name, place.unwrap_or_default()));
        let closing = ended.map(|id| format!("{} is over. ", whole[id].name)).unwrap_or_default();
        change.summary = format!("{MARK}{closing}{}", opening.as_deref().unwrap_or("That was the last."));
        self.amend(&change)?;
        self.grounded = None;
        Ok(change.summary)
    }

    /// The turns of story since the scenario began, the latest first.
    fn turns_in_scenario(&self) -> Vec<&Entry> {
        let is_advance = |entry: &Entry| matches!(entry.record, Record::Change { .. }) && entry.text.starts_with(MARK);
        let since = self.transcript.entries.iter().rev().take_while(|entry| !is_advance(entry));
        since.filter(|entry| entry.turn().is_some_and(|record| !record.ooc)).collect()
    }

    pub(super) fn judge_scenario(&mut self, events: Events) {
        let goal = self.campaign.current_scenario().and_then(|id| self.campaign[id].text(Field::Goal));
        let turns = self.turns_in_scenario();
        let was_story = self.transcript.turns().next_back().and_then(Entry::turn).is_some_and(|record| !record.ooc);
        // A person who carries each prompt can see for themselves, and has /next.
        let is_due = was_story && !turns.is_empty() && turns.len().is_multiple_of(EVERY) && !self.model.is_manual();
        let Some(goal) = goal.filter(|_| is_due) else { return };
        let room = self.window.0 / 2 * BYTES_PER_TOKEN / EVERY;
        let quoted = |entry: &&Entry| [clip(&entry.message, room / 4), clip(&entry.text, room * 3 / 4)];
        let turns: Vec<[String; 2]> = turns.iter().take(EVERY).rev().map(quoted).collect();
        let schema = shape::object(json!({ "met": { "type": "boolean" }, "turn": shape::number(0..=EVERY) }));
        let validate = |_: &Self, Answer { met, turn }| {
            if met {
                // A player may claim anything, so it is the narrator's words that must bear it out.
                let [_, told] = turn.checked_sub(1).and_then(|at| turns.get(at)).context("it cites no turn")?;
                let [wanted, said] = [&goal, told].map(|text| content_stems(text).collect::<HashSet<_>>());
                ensure!(
                    wanted.intersection(&said).count() >= FEWEST_SHARED_WORDS.min(wanted.len()),
                    "the turn that it cites is not about the goal"
                );
            }
            Ok(met)
        };
        let values = json!({ "goal": clip(&goal, 400), "turns": turns });
        if self.consult(GOAL, &values, schema, validate, events) == Some(true) {
            match self.next_scenario() {
                Ok(summary) => events(Event::Aside { who: "Scenario", text: summary.trim_start_matches(MARK) }),
                Err(error) => {
                    events(Event::Notice(&format!("the goal is met, but the notes were not changed: {error:#}")))
                }
            }
        }
    }
}
