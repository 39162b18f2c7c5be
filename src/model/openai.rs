//! Chat completions, as OpenAI, OpenRouter and most local servers speak them.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::draft::Draft;
use super::endpoint::Provider;
use super::request::without_nulls;
use super::stop::Stop;
use super::target::Target;
use super::{Error, Request, Usage, anthropic, schema};

/// Some of OpenRouter's providers refuse a lower limit.
const FEWEST_TOKENS: usize = 16;

pub(super) fn body(target: &Target, request: &Request, max_tokens: usize) -> Value {
    let is_router = target.endpoint.provider == Provider::OpenRouter;
    let is_openai = target.endpoint.is_hosted && !is_router;
    let is_before_o1 = ["gpt-3", "gpt-4"].iter().any(|family| target.model.contains(family));
    let mut body = request.sampling.to_json(target.temperature);
    body["model"] = target.model.as_str().into();
    body["messages"] = request.chat(if is_openai && !is_before_o1 { "developer" } else { "system" });
    if is_router && target.is_claude() {
        mark_for_cache(&mut body["messages"], request);
    }
    body["stream"] = true.into();
    // OpenAI's newer models refuse the old name, and local servers ignore the new one.
    body[if is_openai || is_router { "max_completion_tokens" } else { "max_tokens" }] =
        max_tokens.max(if is_router { FEWEST_TOKENS } else { 1 }).into();
    if is_openai {
        // It refuses the options that only other servers know.
        ["top_k", "min_p", "repetition_penalty"].into_iter().for_each(|option| body[option] = Value::Null);
    }
    if is_router {
        // Otherwise it drops the middle of a prompt that is too long.
        body["plugins"] = json!([{ "id": "context-compression", "enabled": false }]);
    } else {
        body["stream_options"] = json!({ "include_usage": true });
    }
    if let Some(shape) = &request.schema {
        let format = json!({ "name": "answer", "schema": shape, "strict": schema::is_strict(shape) });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
    }
    without_nulls(body)
}

/// Asks for a cache as Claude's own API does, since it keeps none unasked.
fn mark_for_cache(messages: &mut Value, request: &Request) {
    let has_system = !request.system.is_empty();
    let marked = request.last_repeated_turn().map(|turn| turn + 1).into_iter().chain([0]).filter(|_| has_system);
    for at in marked {
        if let Some(content) = messages.get_mut(at).and_then(|message| message.get_mut("content")) {
            *content = anthropic::blocks(content.as_str().unwrap_or_default(), true);
        }
    }
}

pub(super) fn read(event: &Value, draft: &mut Draft) -> Result<ControlFlow<()>, Error> {
    let choice = &event["choices"][0];
    let is_whole = choice["delta"].is_null() && choice["message"].is_object();
    let message = &choice[if is_whole { "message" } else { "delta" }];
    let text = |field: &str| message[field].as_str().unwrap_or_default();
    if !text("reasoning").is_empty() || !text("reasoning_content").is_empty() {
        draft.reason();
    }
    match &message["content"] {
        Value::Array(parts) => parts.iter().try_for_each(|part| anthropic::write(part, draft))?,
        _ => draft.write(text("content"))?,
    }
    draft.refusal.push_str(text("refusal"));
    count(&event["usage"], draft);
    draft.stop = match choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
        Some(reason) => Some(Stop::of(reason)?),
        None if is_whole => Some(Stop::Finished),
        None => draft.stop,
    };
    Ok(ControlFlow::Continue(()))
}

fn count(usage: &Value, draft: &mut Draft) {
    let tokens = |pointer: &str| usage.pointer(pointer).and_then(Value::as_u64).unwrap_or(0);
    let (input, shown) = (tokens("/prompt_tokens"), tokens("/completion_tokens"));
    // Gemini's thinking shows only in the total.
    let output = tokens("/total_tokens").saturating_sub(input).max(shown);
    if output > shown || tokens("/completion_tokens_details/reasoning_tokens") > 0 {
        draft.reason();
    }
    if usage["prompt_tokens"].is_u64() {
        draft.usage = Some(Usage { input, output, cached: tokens("/prompt_tokens_details/cached_tokens") });
    }
}
