//! Stand-in players, who know only their own sheet, the party's goal and what they were there for.

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::json;

use super::consult::Call;
use super::memory::quoted;
use super::transcript::{Entry, Record};
use super::{Event, Events, Session};
use crate::campaign::{EntityId, Field, Kind};
use crate::check::Level;
use crate::context::Template;
use crate::model::shape;
use crate::scene::SceneRecord;
use crate::text::{clip, fold_phrase, is_phrase};

const TURNS_SEEN: usize = 3;
const TRIES: usize = 3;
const STAND_IN: Call = Call {
    name: "stand-in",
    doing: "A stand-in is thinking",
    template: Template::StandIn,
    answer_tokens: 220,
    temperature: 0.8,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Temper {
    /// Works with the others toward the goal
    #[default]
    Cooperative,
    /// Waits, rests and takes no interest
    Passive,
    /// Pushes against the world's limits
    Disruptive,
}

/// The reasoning comes first, and is asked for only so that the line follows from it.
#[derive(Deserialize)]
struct Answer {
    line: String,
}

impl Session {
    /// What a character's note openly says, in brief.
    pub(super) fn sheet(&self, id: EntityId) -> String {
        let campaign = &self.campaign;
        let name = [Some(campaign[id].name.clone()), campaign[id].text(Field::Class)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ");
        let lines: Vec<String> = [name]
            .into_iter()
            .chain(campaign.passages(id).take(12).map(|passage| campaign[passage].labelled()))
            .collect();
        clip(&lines.join("\n"), 1000)
    }

    /// The campaign note's "Goal", or else the first open thread.
    pub fn goal(&self) -> Option<String> {
        let campaign = &self.campaign;
        let is_goal = |label: &String| fold_phrase(label).split(' ').any(|word| matches!(word, "goal" | "goals"));
        let stated = campaign
            .overview()
            .into_iter()
            .flat_map(|id| campaign.passages(id))
            .find(|id| campaign[*id].label.as_ref().is_some_and(is_goal));
        let thread =
            || {
                let id = *campaign.open_threads().first()?;
                Some(campaign.passages(id).next().map_or(campaign[id].name.clone(), |about| {
                    format!("{}: {}", campaign[id].name, campaign[about].text)
                }))
            };
        stated.map(|id| campaign[id].text.clone()).or_else(thread).map(|goal| clip(&goal, 400))
    }

    /// A line for `pc`, in answer to what another player has just said, if anything.
    pub(super) fn voice(&mut self, pc: EntityId, said: Option<&str>, events: Events) -> Result<Option<String>> {
        let (scene, name) = (self.scene(), self.campaign.reference(pc));
        let was_there =
            |entry: &&Entry| entry.turn().is_some_and(|record| !record.ooc && record.scene.pcs.contains(&name));
        let mut seen: Vec<String> = self
            .transcript
            .turns()
            .rev()
            .filter(was_there)
            .take(TURNS_SEEN)
            .map(|entry| clip(&quoted(entry), 900))
            .collect();
        seen.reverse();
        let place = SceneRecord::of(&self.campaign, &scene).describe();
        let mut values = json!({ "name": self.campaign[pc].name, "sheet": self.sheet(pc), "goal": self.goal(), "scene": place, "seen": seen, "said": said, "temper": self.aids.temper });
        let schema = shape::object(
            json!({ "circumstances": shape::text(120), "identity": shape::text(120), "line": shape::text(200) }),
        );
        for _ in 0..TRIES {
            let mut fault = None;
            let validate = |session: &Self, Answer { line }: Answer| {
                let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
                ensure!(is_phrase(&line) && line.len() <= 600, "it holds no line that a player would say");
                match session
                    .review_apart(scene.clone(), said.unwrap_or_default(), &line)
                    .into_iter()
                    .find(|finding| finding.level == Level::Error)
                {
                    Some(finding) => Err(anyhow!(fault.insert(finding.harmless_message().to_owned()).clone())),
                    None => Ok(line),
                }
            };
            match (self.consult(STAND_IN, &values, schema.clone(), validate, events), fault) {
                (None, Some(fault)) => values["fault"] = fault.into(),
                (line, _) => return Ok(line),
            }
        }
        Ok(None)
    }

    /// Lets each stand-in who is in the scene add their line to the player's.
    pub(super) fn hear_stand_ins(&mut self, message: &str, events: Events) -> Result<()> {
        for name in self.aids.stand_ins.clone() {
            let pc = self.campaign.lookup(&name, &[Kind::Pc])?;
            let pcs = self.scene().pcs;
            let said = pcs.first().map(|lead| format!("{}: {message}", self.campaign[*lead].name));
            if pcs.iter().skip(1).any(|here| *here == pc)
                && let Some(line) = self.voice(pc, said.as_deref(), events)?
            {
                let who = self.campaign[pc].name.clone();
                events(Event::Aside { who: &who, text: &line });
                self.transcript.add(
                    &Record::StandIn { pc: self.campaign.reference(pc) },
                    "A stand-in",
                    &format!("{who}'s player: {line}"),
                )?;
            }
        }
        Ok(())
    }
}
