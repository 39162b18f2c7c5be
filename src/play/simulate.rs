//! A whole table with nobody at it, and how well it played.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::consult::Call;
use super::transcript::Record;
use super::{Event, Events, Played, Session};
use crate::check::Level;
use crate::context::Template;
use crate::model::shape;
use crate::text::{Prose, clip};

/// Said when the lead's stand-in has no line that can be used.
const SILENCE: &str = "I wait and watch.";
const LABELS: Call = Call {
    name: "labels",
    doing: "Labelling the turn",
    template: Template::Labels,
    answer_tokens: 40,
    temperature: 0.0,
};

#[derive(Deserialize)]
struct Labels {
    collaborates: bool,
    progresses: bool,
}

/// Shares from 0 to 1. One that nothing was measured for is `None`.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Measures {
    /// Turns whose first draft broke no rule.
    pub compliance: Option<f64>,
    /// Model-labelled.
    pub progress: Option<f64>,
    /// Model-labelled.
    pub collaboration: Option<f64>,
    /// Of the narrator's words, those in quoted speech.
    pub dialogue: Option<f64>,
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The mean of the middle half. A value that straddles a quartile counts in part.
fn interquartile_mean(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let count = values.len() as f64;
    let weight = |at: f64| ((at + 1.0).min(count * 0.75) - at.max(count * 0.25)).max(0.0);
    (!values.is_empty())
        .then(|| values.iter().zip(0_u32..).map(|(value, at)| value * weight(at.into())).sum::<f64>() / (count / 2.0))
}

impl Measures {
    pub fn over(runs: &[Self]) -> Self {
        let of = |measure: fn(&Self) -> Option<f64>| interquartile_mean(runs.iter().filter_map(measure).collect());
        Self {
            compliance: of(|run| run.compliance),
            progress: of(|run| run.progress),
            collaboration: of(|run| run.collaboration),
            dialogue: of(|run| run.dialogue),
        }
    }
}

impl Session {
    /// Plays `turns` turns with a stand-in for the lead too.
    pub fn simulate(&mut self, turns: usize, events: Events) -> Result<Measures> {
        let (mut played, mut labels): (Vec<Played>, Vec<Labels>) = (Vec::new(), Vec::new());
        for _ in 0..turns {
            let lead = *self.scene().pcs.first().context("there is no player character to stand in for")?;
            // The transcript keeps the links in a player's message, and this one is a model's.
            let line = self.voice(lead, None, events)?.map_or(SILENCE.to_owned(), |line| line.replace(['[', ']'], ""));
            events(Event::Aside { who: &self.campaign[lead].name, text: &line });
            played.push(self.say(&line, false, events)?);
            labels.extend(self.label(&line, events));
            self.after_turn(events);
        }
        let share = |holds: bool| f64::from(u8::from(holds));
        let is_clean = |turn: &Played| {
            turn.told.first_draft_errors == 0
                && turn.told.reply.findings.iter().all(|finding| finding.level != Level::Error)
        };
        Ok(Measures {
            compliance: mean(played.iter().map(|turn| share(is_clean(turn)))),
            progress: mean(labels.iter().map(|label| share(label.progresses))),
            collaboration: mean(labels.iter().map(|label| share(label.collaborates))),
            dialogue: mean(played.iter().map(|turn| Prose::read(&turn.told.reply.text).share_of_speech())),
        })
    }

    fn label(&mut self, line: &str, events: Events) -> Option<Labels> {
        let (turn, before) = self.transcript.entries.split_last()?;
        let others = before
            .iter()
            .rev()
            .take_while(|entry| entry.record.is_prelude())
            .filter(|entry| matches!(entry.record, Record::StandIn { .. }));
        let lines: Vec<&str> = [line].into_iter().chain(others.map(|entry| entry.text.as_str())).collect();
        let values = json!({ "goal": self.goal(), "lines": lines, "reply": clip(&turn.text, 900) });
        let schema =
            shape::object(json!({ "collaborates": { "type": "boolean" }, "progresses": { "type": "boolean" } }));
        self.consult(LABELS, &values, schema, |_, labels| Ok(labels), events)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interquartile_mean_ignores_outliers() {
        assert_eq!(interquartile_mean(vec![100.0, 2.0, 4.0, -50.0]), Some(3.0));
        assert_eq!(interquartile_mean(vec![0.0, 1.0, 2.0, 7.0, 90.0]), Some(3.2));
        assert_eq!((interquartile_mean(vec![7.0]), interquartile_mean(Vec::new())), (Some(7.0), None));
    }
}
