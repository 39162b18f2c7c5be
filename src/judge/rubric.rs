//! A model's score for how well a reply meets a rubric.

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::json;

use super::{Error, FEWEST_NOTE_TOKENS, Judge};
use crate::context::{Block, Budget, Level, Template, tokens_in};
use crate::model::{Malformed, Progress, Request, Usage, shape};
use crate::story::Turn;

pub const SCALE: RangeInclusive<u8> = 1..=5;
const ANSWER_TOKENS: usize = 300;

pub struct Grade {
    pub score: u8,
    /// `None` if the model gave none that may be shown.
    pub reason: Option<String>,
    pub usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    reason: String,
    score: u8,
}

impl Judge<'_> {
    /// The model is shown the scene as the table knows it, and no secret.
    pub fn grade(
        &self,
        turn: &Turn,
        reply: &str,
        rubric: &str,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Grade, Error> {
        let (message, reply, rubric) = (turn.message.prose().text.trim(), reply.trim(), rubric.trim());
        let render = |context: &str| {
            let values = json!({ "context": context, "message": message, "reply": reply, "rubric": rubric });
            self.prompts.render(Template::Rubric, &values)
        };
        let room = self.model.window().saturating_sub(tokens_in(&render("")?) + ANSWER_TOKENS);
        if room < FEWEST_NOTE_TOKENS {
            return Err(Error::TooLong(self.model.window()));
        }
        let budget = Budget::new(Some(room.min(Budget::new(None, turn.campaign).tokens())), turn.campaign);
        let score = shape::number((*SCALE.start()).into()..=(*SCALE.end()).into());
        let schema = shape::object(json!({ "reason": shape::text(240), "score": score }));
        let request = Request::single(
            render(&Block::build(turn, Level::Full, budget, self.prompts)?.text)?,
            ANSWER_TOKENS,
            Some(schema),
            0.0,
        );
        let answer = self.model.ask_json::<Answer>(&request, progress)?;
        let malformed = |why| Error::Malformed { model: self.model.name().to_owned(), why, usage: answer.usage };
        let Answer { reason, score } = answer.value.map_err(malformed)?;
        if !SCALE.contains(&score) {
            return Err(malformed(Malformed::Shape(format!("{score} is not a score from 1 to 5"))));
        }
        Ok(Grade { score, reason: self.showable(turn, &reason)?, usage: answer.usage })
    }
}
