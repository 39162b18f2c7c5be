//! What a request for a chat completion asks for.

use std::num::NonZeroUsize;

use serde_json::{Map, Value};

use super::Failure;
use super::conversation::Chat;
use super::fields::Fields;
use crate::model::Sampling;
use crate::scene::Overrides;
use crate::story::{ChatMessage, Speaker};

const NO_TOOLS: &str = "a reply here is story, checked against the notes; turn function calling off";

pub struct Order {
    pub conversation: Chat,
    pub sampling: Sampling,
    pub max_tokens: Option<usize>,
    pub overrides: Overrides,
    pub is_streamed: bool,
    /// Whether a stream ends with a count of tokens.
    pub includes_usage: bool,
}

impl Order {
    pub fn read(mut fields: Fields) -> Result<Self, Failure> {
        refuse_the_impossible(&mut fields)?;
        let messages: Vec<Value> = fields.require("messages")?;
        let lines = messages.iter().enumerate().map(|(at, message)| line(at, message)).collect::<Result<_, _>>()?;
        let limit: Option<NonZeroUsize> = fields.take("max_completion_tokens")?.or(fields.take("max_tokens")?);
        Ok(Self {
            conversation: Chat::new(lines).ok_or_else(|| Failure::invalid("messages", "holds no text"))?,
            sampling: sampling(&mut fields)?,
            max_tokens: limit.map(NonZeroUsize::get),
            overrides: fields.take::<Fields>("canon")?.unwrap_or_default().overrides()?,
            is_streamed: fields.flag("stream")?,
            includes_usage: fields.take::<Fields>("stream_options")?.unwrap_or_default().flag("include_usage")?,
        })
    }
}

/// To ignore one of these would give the client something other than it counts on.
fn refuse_the_impossible(fields: &mut Fields) -> Result<(), Failure> {
    for (tools, choice) in [("tools", "tool_choice"), ("functions", "function_call")] {
        let are_offered = fields.take::<Vec<Value>>(tools)?.is_some_and(|tools| !tools.is_empty());
        if are_offered && fields.take::<Value>(choice)?.is_none_or(|choice| choice != "none") {
            return Err(Failure::unsupported(tools, NO_TOOLS));
        }
    }
    if fields.take::<u64>("n")?.is_some_and(|n| n != 1) {
        return Err(Failure::unsupported(
            "n",
            "there is one reply to a request; leave it at 1, and ask again for another",
        ));
    }
    if fields.take::<Value>("logprobs")?.is_some_and(|wanted| wanted != false && wanted != 0) {
        return Err(Failure::unsupported(
            "logprobs",
            "the guard may change a reply's tokens; turn token probabilities off",
        ));
    }
    if fields.take::<Value>("response_format")?.is_some_and(|format| format["type"] != "text") {
        return Err(Failure::unsupported(
            "response_format",
            "the guard reads and cuts prose; ask the model itself for JSON",
        ));
    }
    Ok(())
}

fn sampling(fields: &mut Fields) -> Result<Sampling, Failure> {
    Ok(Sampling {
        temperature: fields.take("temperature")?,
        top_p: fields.take("top_p")?,
        top_k: fields.take("top_k")?,
        min_p: fields.take("min_p")?,
        frequency_penalty: fields.take("frequency_penalty")?,
        presence_penalty: fields.take("presence_penalty")?,
        repetition_penalty: fields.take("repetition_penalty")?,
        logit_bias: fields.take::<Map<_, _>>("logit_bias")?.filter(|biases| !biases.is_empty()),
        // Clients write -1 for "any".
        seed: fields.take::<serde_json::Number>("seed")?.and_then(|seed| seed.as_u64()),
        stop: fields.strings("stop")?.into_iter().flatten().filter(|stop| !stop.is_empty()).collect(),
        is_chosen: true,
    })
}

fn line(at: usize, message: &Value) -> Result<ChatMessage, Failure> {
    let key = |key: &str| format!("messages[{at}].{key}");
    let speaker = match message["role"].as_str() {
        Some("system" | "developer") => Speaker::System,
        Some("user") => Speaker::Player,
        Some("assistant") => Speaker::Narrator,
        Some("tool" | "function") => return Err(Failure::unsupported(&key("role"), NO_TOOLS)),
        _ => return Err(Failure::invalid(&key("role"), "must be system, developer, user or assistant")),
    };
    let text = match &message["content"] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            let texts = parts.iter().map(|part| part["text"].as_str().or(part["refusal"].as_str()).or(part.as_str()));
            let not_text = || {
                Failure::unsupported(&key("content"), "it has a part that is not text; send no images, audio or files")
            };
            texts.collect::<Option<Vec<_>>>().ok_or_else(not_text)?.join("\n")
        }
        _ => return Err(Failure::invalid(&key("content"), "must be a string or a list of parts")),
    };
    Ok(ChatMessage { speaker, text })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, text_with};

    const REQUEST: &str = r#"{"messages": [{"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "I go to the Ford."}]}],
        "stream": true, "max_tokens": 100000000, "temperature": 0.70000000, "stop": ["END"], "canon": {"at": "Ford"}}"#;

    fn texts(chat: &Chat) -> impl Iterator<Item = &str> {
        let played = chat.history.iter().filter(|line| line.speaker != Speaker::System).map(|line| line.text.as_str());
        chat.asides().chain(played).chain([chat.message.as_str()])
    }

    fn sorted<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let mut texts: Vec<&str> = texts.map(str::trim).filter(|text| !text.is_empty()).collect();
        texts.sort_unstable();
        texts
    }

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn a_conversation_keeps_each_text_once(lines in prop::collection::vec((0..3_usize, text_with("OOC¦continue")), 0..6)) {
            let message = |(role, text): &(usize, String)| {
                let role = ["system", "user", "assistant"][*role];
                serde_json::json!({ "role": role, "content": text })
            };
            let body = serde_json::json!({ "messages": lines.iter().map(message).collect::<Value>() });
            let conversation = Order::read(serde_json::from_value(body).unwrap()).ok().map(|order| order.conversation);
            let given = sorted(lines.iter().map(|(_, text)| text.as_str()));
            prop_assert_eq!(sorted(conversation.iter().flat_map(texts)), given);
        }

        #[test]
        fn a_damaged_request_is_refused_or_holds_some_text(body in damaged(REQUEST)) {
            match serde_json::from_str(&body).ok().and_then(|fields| Order::read(fields).ok()) {
                Some(order) => prop_assert!(!sorted(texts(&order.conversation)).is_empty()),
                None => prop_assert_ne!(body, REQUEST),
            }
        }
    }
}
