//! What goes to a model, and what comes back.

use std::fmt;

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    pub role: Role,
    pub text: String,
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self { role: Role::User, text: text.into() }
    }

    pub fn assistant(text: impl Into<String>) -> Self {
        Self { role: Role::Assistant, text: text.into() }
    }
}

/// Wishes: a server that refuses one is asked again without it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sampling {
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub top_k: Option<i64>,
    pub min_p: Option<f64>,
    pub frequency_penalty: Option<f64>,
    pub presence_penalty: Option<f64>,
    pub repetition_penalty: Option<f64>,
    pub logit_bias: Option<Map<String, Value>>,
    pub seed: Option<u64>,
    pub stop: Vec<String>,
    /// A person chose these, so they are tried even where they are likely to be refused.
    pub is_chosen: bool,
}

impl Sampling {
    /// As most protocols name them, with null for what is not set.
    pub(super) fn to_json(&self, users_temperature: Option<f64>) -> Value {
        let stop = (!self.stop.is_empty()).then_some(&self.stop);
        json!({
            "temperature": users_temperature.or(self.temperature),
            "top_p": self.top_p,
            "top_k": self.top_k,
            "min_p": self.min_p,
            "frequency_penalty": self.frequency_penalty,
            "presence_penalty": self.presence_penalty,
            "repetition_penalty": self.repetition_penalty,
            "logit_bias": self.logit_bias,
            "seed": self.seed,
            "stop": stop,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// May be empty.
    pub system: String,
    pub messages: Vec<Message>,
    /// How many of the last messages the next request will not repeat. Caching those would cost extra for nothing.
    pub passing: usize,
    /// For the reply alone. A model that turns out to reason is given more.
    pub max_tokens: usize,
    /// A JSON Schema for the reply, with an object at the top.
    pub schema: Option<Value>,
    pub sampling: Sampling,
}

impl Request {
    /// One question, with no system prompt or history.
    pub fn single(prompt: String, max_tokens: usize, schema: Option<Value>, temperature: f64) -> Self {
        let sampling = Sampling { temperature: Some(temperature), ..Sampling::default() };
        Self { system: String::new(), messages: vec![Message::user(prompt)], passing: 0, max_tokens, schema, sampling }
    }

    /// The start of the reply, when the request ends with the model's own words for it to go on from.
    pub fn prefill(&self) -> Option<&str> {
        self.messages.last().filter(|last| last.role == Role::Assistant).map(|last| last.text.as_str())
    }

    /// With messages that are for this call alone.
    #[must_use]
    pub fn followed_by<const N: usize>(&self, messages: [Message; N]) -> Self {
        Self { messages: [&self.messages[..], &messages].concat(), passing: self.passing + N, ..self.clone() }
    }

    pub(super) fn turns(&self) -> Vec<Message> {
        joined(&self.messages)
    }

    /// The index of the last of the `turns` that the next request will repeat whole.
    pub(super) fn last_repeated_turn(&self) -> Option<usize> {
        let repeated = joined(self.messages.get(..self.messages.len().saturating_sub(self.passing))?);
        self.turns().iter().zip(&repeated).take_while(|(now, next)| now == next).count().checked_sub(1)
    }

    /// A list of `{role, content}`, led by the system prompt.
    pub(super) fn chat(&self, system_role: &str) -> Value {
        let system = (!self.system.is_empty()).then(|| json!({ "role": system_role, "content": self.system }));
        let turns = self.turns().into_iter().map(|turn| json!({ "role": turn.role, "content": turn.text }));
        system.into_iter().chain(turns).collect()
    }
}

/// Neighbours of one role are joined, since many models need the roles to alternate.
fn joined(messages: &[Message]) -> Vec<Message> {
    let mut turns: Vec<Message> = Vec::new();
    for message in messages.iter().filter(|message| !message.text.trim().is_empty()) {
        match turns.last_mut() {
            Some(last) if last.role == message.role => last.text.extend(["\n\n", &message.text]),
            _ => turns.push(message.clone()),
        }
    }
    turns
}

/// An object without its null values, since servers tell "absent" from "null".
pub(super) fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress<'a> {
    /// More of the reply.
    Text(&'a str),
    /// The model is reasoning. It may come many times.
    Thinking,
    /// All the `Text` so far is void: erase it. Either the stream broke and is asked for again, or
    /// a closing tag with no opening one has shown it to be reasoning. A `Model` that has seen
    /// such a tag holds the text of later replies back until it comes.
    Retracted,
    Retrying {
        reason: &'a str,
        wait: Duration,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    pub usage: Option<Usage>,
    /// It ran into the limit on tokens.
    pub is_cut_off: bool,
}

/// Tokens, as the server counted them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    /// The part of `input` that came from the provider's cache.
    pub cached: u64,
}

impl Usage {
    /// Of two calls, either of which may not have been counted.
    pub fn sum(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|a, b| Self {
            input: a.input.saturating_add(b.input),
            output: a.output.saturating_add(b.output),
            cached: a.cached.saturating_add(b.cached),
        })
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.cached {
            0 => write!(f, "{} tokens in, {} out", self.input, self.output),
            cached => write!(f, "{} tokens in ({cached} cached), {} out", self.input, self.output),
        }
    }
}
