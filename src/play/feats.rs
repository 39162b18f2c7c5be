//! Feats: the model says what is hard and how hard, and the dice say how it goes.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::Verdict;
use super::consult::Call;
use super::dice::Dice;
use super::transcript::Attempt;
use super::transcript::{Entry, Record};
use super::{Event, Events, Session};
use crate::campaign::{EntityId, Field};
use crate::context::Template;
use crate::model::shape;
use crate::scene::SceneRecord;
use crate::text::{Prose, Shape, clip, content_stems, fold_phrase};
use crate::update::{Change, Planner, Value};
use crate::vault::journal;

/// Added to the target for each earlier failure at the same thing.
const PER_FAILURE: i64 = 2;
const REFEREE: Call = Call {
    name: "referee",
    doing: "The referee is looking",
    template: Template::Referee,
    answer_tokens: 80,
    temperature: 0.2,
};
const OUTCOME: Call = Call {
    name: "outcome",
    doing: "Counting the cost",
    template: Template::Outcome,
    answer_tokens: 140,
    temperature: 0.2,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Intent {
    Speech,
    Action,
    Move,
    Question,
    Feat,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Difficulty {
    Easy,
    Medium,
    Hard,
    VeryHard,
    Impossible,
}

impl Difficulty {
    fn target(self) -> Option<i64> {
        match self {
            Self::Easy => Some(10),
            Self::Medium => Some(15),
            Self::Hard => Some(20),
            Self::VeryHard => Some(25),
            Self::Impossible => None,
        }
    }
}

#[derive(Deserialize)]
struct Ruling {
    intent: Intent,
    #[serde(default)]
    skill: String,
    toughness: Option<Difficulty>,
}

impl Attempt {
    /// A success at something else does not wipe the slate, so a trivial feat buys nothing.
    fn repeats(&self, earlier: &Self) -> bool {
        let (own, theirs): (Vec<String>, Vec<String>) =
            (content_stems(&self.message).collect(), content_stems(&earlier.message).collect());
        let shared = own.iter().filter(|stem| theirs.contains(stem)).count();
        let is_again = own.len() <= 2 && fold_phrase(&self.message).split(' ').any(|word| word == "again");
        self.at == earlier.at
            && (shared >= 2 || ((shared > 0 || is_again) && fold_phrase(&self.skill) == fold_phrase(&earlier.skill)))
    }
}

fn attempt_of(entry: &Entry) -> Option<&Attempt> {
    if let Record::Ruling { feat, .. } = &entry.record { feat.as_ref() } else { None }
}

/// The signed number after a skill's name anywhere on a sheet: "Stealth +4", "stealth: -1".
fn bonus(sheet: &str, skill: &str) -> i64 {
    let prose = Prose::read(sheet);
    let found = crate::text::Term::new(skill)
        .into_iter()
        .flat_map(|term| term.find(&prose).collect::<Vec<_>>())
        .find_map(|name| {
            let number = prose
                .tokens
                .iter()
                .skip(name.end)
                .take(6)
                .take_while(|token| token.key.len() <= 3)
                .find(|token| token.shape == Shape::Number)?;
            let before = &sheet[prose.bytes(&name).end..number.span.start];
            let sign =
                before.chars().next_back().filter(|sign| matches!(sign, '+' | '-' | '−') && !before.contains('\n'))?;
            number.key.parse::<i64>().ok().map(|size| if sign == '+' { size } else { -size })
        });
    found.unwrap_or(0)
}

#[derive(Deserialize)]
struct Outcome {
    gained: Vec<String>,
    injuries: Vec<String>,
    lost: Vec<String>,
}

impl Session {
    pub(super) fn referee(&mut self, message: &str, events: Events) -> Result<Verdict> {
        let scene = self.scene();
        let (lead, place) = (scene.pcs.first().copied(), SceneRecord::of(&self.campaign, &scene));
        let last = self.transcript.turns().next_back().map(|entry| clip(&entry.text, 600));
        let values = json!({ "sheet": lead.map(|id| self.sheet(id)), "scene": place.describe(), "last": last, "message": message });
        let schema = shape::object(json!({
            "intent": shape::one_of(&["speech", "action", "move", "question", "feat"]),
            "skill": shape::text(24),
            "toughness": shape::one_of(&["easy", "medium", "hard", "very_hard", "impossible"]),
        }));
        let validate = |_: &Self, ruling: Ruling| {
            let is_whole =
                ruling.toughness.is_some() && ruling.skill.contains(char::is_alphabetic) && ruling.skill.len() <= 40;
            ensure!(ruling.intent != Intent::Feat || is_whole, "it gives the feat no skill or no difficulty");
            Ok(ruling)
        };
        match self.consult(REFEREE, &values, schema, validate, events) {
            Some(Ruling { intent: Intent::Feat, skill, toughness: Some(difficulty) }) => {
                let attempt = Attempt {
                    message: clip(message, 200),
                    at: place.at,
                    // Small models copy the bonus from the sheet along with the name.
                    skill: skill.trim_matches(|c: char| !c.is_alphabetic()).to_owned(),
                    succeeded: false,
                };
                self.resolve(attempt, difficulty, lead, events)
            }
            // A wrong guess here would stop the story, so the words must ask something too.
            Some(Ruling { intent: Intent::Question, .. }) if message.contains('?') => Ok(Verdict::IsQuestion),
            _ => Ok(Verdict::GoesAhead),
        }
    }

    fn resolve(
        &mut self,
        mut attempt: Attempt,
        difficulty: Difficulty,
        lead: Option<EntityId>,
        events: Events,
    ) -> Result<Verdict> {
        let earlier =
            self.transcript.entries.iter().rev().filter_map(attempt_of).filter(|earlier| attempt.repeats(earlier));
        let failures = earlier.take_while(|earlier| !earlier.succeeded).count() as i64;
        let sheet = lead
            .map(|id| journal::read_note(self.root(), &self.campaign[id].path))
            .transpose()?
            .flatten()
            .unwrap_or_default();
        let skill = &attempt.skill;
        let text = match difficulty.target().map(|target| target + failures * PER_FAILURE) {
            None => format!("{skill}: this cannot be done. The attempt fails."),
            Some(target) => {
                let roll = format!("d20{:+}", bonus(&sheet, skill)).parse::<Dice>()?.roll(&mut self.random);
                attempt.succeeded = roll.total >= target;
                let result = match (attempt.succeeded, failures) {
                    (true, _) => "succeeds",
                    (false, 0) => "fails",
                    (false, 1) => "fails again, and that costs something: time, a possession or someone's goodwill",
                    (false, _) => "fails yet again, and that costs dearly: an injury, or the chance itself",
                };
                format!("{skill}, needing {target}: rolled {roll}. The attempt {result}.")
            }
        };
        events(Event::Aside { who: "Feat", text: &text });
        let verdict = if attempt.succeeded { Verdict::GoesAhead } else { Verdict::Fails };
        self.transcript.add(&Record::Ruling { change: None, feat: Some(attempt) }, "A feat", &text)?;
        Ok(verdict)
    }

    /// After a feat, what the reply says that it cost or won. Nothing is written until the player agrees.
    pub(super) fn count_cost(&mut self, events: Events) -> Vec<Change> {
        let entries = &self.transcript.entries;
        let Some(at) = entries.iter().rposition(|entry| entry.turn().is_some()) else { return Vec::new() };
        let was_feat = entries[..at]
            .iter()
            .rev()
            .take_while(|entry| entry.record.is_prelude())
            .any(|entry| attempt_of(entry).is_some());
        let lead = self.scene().pcs.first().copied();
        let Some(lead) = lead.filter(|_| was_feat) else { return Vec::new() };
        let (reply, pc) = (entries[at].text.clone(), &self.campaign[lead]);
        let values = json!({ "name": pc.name, "inventory": pc.text(Field::Inventory), "reply": clip(&reply, 2400) });
        let few = || shape::list(shape::text(40), 0, 2);
        let schema = shape::object(json!({ "gained": few(), "injuries": few(), "lost": few() }));
        let validate = |session: &Self, outcome: Outcome| {
            let told: Vec<String> = content_stems(&reply).collect();
            let planner = Planner::new(session.root(), &session.campaign);
            let named = |items: Vec<String>| {
                items
                    .into_iter()
                    .filter(|item| item.len() <= 60 && content_stems(item).any(|stem| told.contains(&stem)))
            };
            let injuries = named(outcome.injuries).map(|item| (Field::Conditions, Value::with(vec![item])));
            let gained = named(outcome.gained).map(|item| (Field::Inventory, Value::with(vec![item])));
            let lost = named(outcome.lost).map(|item| (Field::Inventory, Value::without(vec![item])));
            // What the sheet never had cannot be lost, and the rest may still stand.
            let changes =
                injuries.chain(gained).chain(lost).filter_map(|(field, value)| planner.set(lead, field, &value).ok());
            Ok(changes.filter(|change| !change.is_empty()).collect())
        };
        self.consult(OUTCOME, &values, schema, validate, events).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_bonus_however_the_sheet_lays_it_out() {
        for (sheet, wanted) in [
            ("Skills: Stealth +4, Arcana +6", 4),
            ("| **Stealth** (Dex) | -1 |", -1),
            ("stealth: +2", 2),
            ("Stealth\n- 3 ropes", 0),
            ("Stealth 60", 0),
        ] {
            assert_eq!(bonus(sheet, "stealth"), wanted, "{sheet}");
        }
    }
}
