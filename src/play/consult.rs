//! An extra call to the model, for a structured answer. A bad answer is dropped and play goes on.

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Event, Events, Purpose, Session};
use crate::context::Template;
use crate::model::{Count, Progress, Request};

/// One kind of call. Each part of play declares its own.
#[derive(Debug, Clone, Copy)]
pub struct Call {
    /// As notices and the tally name it.
    pub name: &'static str,
    /// What the spinner says.
    pub doing: &'static str,
    pub template: Template,
    pub answer_tokens: usize,
    pub temperature: f64,
}

impl Session {
    /// `validate` turns an answer of the right shape into one that can be used, or says why it cannot.
    pub(super) fn consult<Answer: DeserializeOwned, Valid>(
        &mut self,
        call: Call,
        values: &Value,
        schema: Value,
        validate: impl FnOnce(&Self, Answer) -> Result<Valid>,
        events: Events,
    ) -> Option<Valid> {
        let outcome = self.answer(call, values, schema, events).and_then(|answer| validate(self, answer));
        self.tally.entry(call.name).or_default().add(Count { asked: 1, accepted: outcome.is_ok().into() });
        outcome.inspect_err(|why| events(Event::Notice(&format!("the {} answer was dropped: {why:#}", call.name)))).ok()
    }

    fn answer<Answer: DeserializeOwned>(
        &mut self,
        call: Call,
        values: &Value,
        schema: Value,
        events: Events,
    ) -> Result<Answer> {
        let request = Request::single(
            self.prompts.render(call.template, values)?,
            call.answer_tokens,
            Some(schema),
            call.temperature,
        );
        events(Event::Asking(Purpose::Consult(call.doing)));
        let answer = self.model.ask_json(&request, &mut |progress| {
            if !matches!(progress, Progress::Text(_) | Progress::Retracted) {
                events(Event::Progress(progress));
            }
        })?;
        self.spend(answer.usage);
        // The cause may quote the answer, which may quote a secret.
        answer.value.map_err(|_| anyhow::anyhow!("it was not the JSON that was asked for"))
    }
}
