//! The director: a separate call that says where to press, and writes no prose.

use anyhow::ensure;
use serde::Deserialize;
use serde_json::json;

use super::consult::Call;
use super::{Events, Session};
use crate::context::Template;
use crate::model::shape;
use crate::scene::SceneRecord;
use crate::text::{Prose, clip, is_phrase};

const DIRECTIONS: usize = 3;
const LONGEST: usize = 240;
const DIRECTOR: Call = Call {
    name: "director",
    doing: "The director is thinking",
    template: Template::Director,
    answer_tokens: 200,
    temperature: 0.7,
};

#[derive(Deserialize)]
struct Answer {
    directions: Vec<String>,
}

impl Session {
    /// It is not shown the history, whose tone is what it is there to break.
    pub(super) fn direct(&mut self, scene: &SceneRecord, message: &str, events: Events) -> anyhow::Result<Vec<String>> {
        let last = self.transcript.turns().next_back().map(|entry| clip(&entry.text, 600));
        let values = json!({ "scene": scene.describe(), "board": self.board()?.0, "last": last, "message": message });
        let schema = shape::object(json!({ "directions": shape::list(shape::text(140), DIRECTIONS, DIRECTIONS) }));
        let validate = |session: &Self, Answer { directions }: Answer| {
            ensure!(
                directions.len() == DIRECTIONS && directions.iter().all(|text| is_phrase(text)),
                "it does not hold three directions"
            );
            let is_prose =
                |text: &String| text.len() > LONGEST || Prose::read(text).quotes.iter().any(|quote| quote.len() > 5);
            ensure!(!directions.iter().any(is_prose), "it is prose, not directions");
            session.vet(&directions.join("\n\n"))?;
            Ok(directions)
        };
        Ok(self.consult(DIRECTOR, &values, schema, validate, events).unwrap_or_default())
    }
}
