//! Anthropic's Messages API.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::draft::Draft;
use super::request::without_nulls;
use super::stop::Stop;
use super::target::Target;
use super::{Error, Message, Request, Role, schema};

/// Other providers go up to 2, and so do chat clients' sliders.
const HOTTEST: f64 = 1.0;

pub(super) fn blocks(text: &str, is_marked: bool) -> Value {
    let mark = is_marked.then(|| json!({ "type": "ephemeral" }));
    json!([without_nulls(json!({ "type": "text", "text": text, "cache_control": mark }))])
}

pub(super) fn body(target: &Target, request: &Request, max_tokens: usize) -> Value {
    let mut turns = request.turns();
    let mut marked = request.last_repeated_turn();
    // The first turn must be the user's.
    if turns.first().is_none_or(|turn| turn.role != Role::User) {
        turns.insert(0, Message::user("Begin."));
        marked = marked.map(|at| at + 1);
    }
    // A lone message with no system prompt is a question that will not be built on, and caching costs extra.
    let is_conversation = !request.system.is_empty();
    // One mark keeps the system prompt cached across a compaction; the other moves on with the history.
    let message = |(at, turn): (usize, &Message)| json!({ "role": turn.role, "content": blocks(&turn.text, is_conversation && marked == Some(at)) });
    let stops: Vec<&String> = request.sampling.stop.iter().filter(|stop| !stop.trim().is_empty()).collect();
    let format = |shape| json!({ "format": { "type": "json_schema", "schema": schema::plain(shape) } });
    // Newer models refuse all sampling, so only a person's own choice is sent.
    let chosen = Some(&request.sampling).filter(|sampling| sampling.is_chosen);
    let temperature = target.temperature.or(chosen.and_then(|chosen| chosen.temperature)).map(|it| it.min(HOTTEST));
    without_nulls(json!({
        "model": target.model,
        "max_tokens": max_tokens,
        "stream": true,
        "system": is_conversation.then(|| blocks(&request.system, true)),
        "messages": turns.iter().enumerate().map(message).collect::<Value>(),
        "temperature": temperature,
        // Some models take only one of the two.
        "top_p": chosen.and_then(|chosen| chosen.top_p).filter(|_| temperature.is_none()),
        "top_k": chosen.and_then(|chosen| chosen.top_k).filter(|top_k| *top_k > 0),
        "stop_sequences": (!stops.is_empty()).then_some(stops),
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
            draft.stop = event["delta"]["stop_reason"].as_str().map(Stop::of).transpose()?.or(draft.stop);
        }
        "message_stop" => {
            draft.stop.get_or_insert(Stop::Finished);
            return Ok(ControlFlow::Break(()));
        }
        // From a server that does not stream.
        "message" => {
            event["content"].as_array().into_iter().flatten().try_for_each(|block| write(block, draft))?;
            count(&event["usage"], draft);
            draft.stop = Some(event["stop_reason"].as_str().map_or(Ok(Stop::Finished), Stop::of)?);
        }
        _ => {}
    }
    Ok(ControlFlow::Continue(()))
}

/// Mistral sends parts of the same shape.
pub(super) fn write(block: &Value, draft: &mut Draft) -> Result<(), Error> {
    match block["type"].as_str().unwrap_or_default() {
        "text" | "text_delta" => draft.write(block["text"].as_str().unwrap_or_default())?,
        "thinking" | "thinking_delta" | "redacted_thinking" => draft.reason(),
        _ => {}
    }
    Ok(())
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
