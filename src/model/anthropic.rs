//! Anthropic's Messages API.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::draft::{Draft, Stop};
use super::request::without_nulls;
use super::server::Server;
use super::{Error, Message, Request, Role, schema};

pub(super) fn body(server: &Server, request: &Request, max_tokens: usize) -> Value {
    let mut turns = request.turns();
    // The first turn must be the user's.
    if turns.first().is_none_or(|turn| turn.role != Role::User) {
        turns.insert(0, Message::user("Begin."));
    }
    // It refuses to go on from words that end in a space.
    if let Some(prefill) = turns.last_mut().filter(|last| last.role == Role::Assistant) {
        prefill.text.truncate(prefill.text.trim_end().len());
    }
    // One mark keeps the system prompt cached across a compaction; the other moves on with the history.
    let blocks = |text: &str, is_marked: bool| {
        let mark = is_marked.then(|| json!({ "type": "ephemeral" }));
        json!([without_nulls(json!({ "type": "text", "text": text, "cache_control": mark }))])
    };
    // A lone message with no system prompt is a question that will not be built on, and caching costs extra.
    let is_conversation = !request.system.is_empty();
    let message = |(at, turn): (usize, &Message)| json!({ "role": turn.role, "content": blocks(&turn.text, is_conversation && at + 1 == turns.len()) });
    let format = |shape| json!({ "format": { "type": "json_schema", "schema": schema::plain(shape) } });
    // Newer models refuse all sampling, so only a person's own choice is sent.
    let chosen = Some(&request.sampling).filter(|sampling| sampling.is_chosen);
    let temperature = server.temperature.or(chosen.and_then(|chosen| chosen.temperature));
    without_nulls(json!({
        "model": server.model,
        "max_tokens": max_tokens,
        "stream": true,
        "system": is_conversation.then(|| blocks(&request.system, true)),
        "messages": turns.iter().enumerate().map(message).collect::<Value>(),
        "temperature": temperature,
        // Some models take only one of the two.
        "top_p": chosen.and_then(|chosen| chosen.top_p).filter(|_| temperature.is_none()),
        "top_k": chosen.and_then(|chosen| chosen.top_k).filter(|top_k| *top_k > 0),
        "stop_sequences": (!request.sampling.stop.is_empty()).then_some(&request.sampling.stop),
        "output_config": request.schema.as_ref().map(format),
    }))
}

pub(super) fn read(event: &Value, draft: &mut Draft) -> Result<ControlFlow<()>, Error> {
    match event["type"].as_str().unwrap_or_default() {
        "message_start" => count(&event["message"]["usage"], draft),
        "content_block_start" => write(&event["content_block"], draft)?,
        "content_block_delta" => write(&event["delta"], draft)?,
        "message_delta" => {
            count(&event["usage"], draft);
            draft.stop = event["delta"]["stop_reason"].as_str().map(stop).or(draft.stop);
        }
        "message_stop" => {
            draft.stop.get_or_insert(Stop::Finished);
            return Ok(ControlFlow::Break(()));
        }
        // From a server that does not stream.
        "message" => {
            event["content"].as_array().into_iter().flatten().try_for_each(|block| write(block, draft))?;
            count(&event["usage"], draft);
            draft.stop = Some(stop(event["stop_reason"].as_str().unwrap_or_default()));
        }
        _ => {}
    }
    Ok(ControlFlow::Continue(()))
}

fn write(block: &Value, draft: &mut Draft) -> Result<(), Error> {
    match block["type"].as_str().unwrap_or_default() {
        "text" | "text_delta" => draft.write(block["text"].as_str().unwrap_or_default())?,
        "thinking" | "thinking_delta" | "redacted_thinking" => draft.reason(),
        _ => {}
    }
    Ok(())
}

fn stop(reason: &str) -> Stop {
    match reason {
        "max_tokens" | "model_context_window_exceeded" | "pause_turn" => Stop::CutOff,
        "refusal" => Stop::Refused,
        _ => Stop::Finished,
    }
}

/// Counts are running totals, and a later event may repeat only some of them.
fn count(counts: &Value, draft: &mut Draft) {
    if !counts.is_object() {
        return;
    }
    let tokens = |field: &str| counts[field].as_u64().unwrap_or(0);
    let cached = tokens("cache_read_input_tokens");
    let input = tokens("input_tokens").saturating_add(tokens("cache_creation_input_tokens")).saturating_add(cached);
    let usage = draft.usage.get_or_insert_default();
    // Some servers open with an estimate, so a later count replaces it.
    if input > 0 {
        let unrepeated = if counts["cache_read_input_tokens"].is_null() { usage.cached } else { 0 };
        (usage.input, usage.cached) = (input.saturating_add(unrepeated), cached.max(unrepeated));
    }
    usage.output = usage.output.max(tokens("output_tokens"));
}
