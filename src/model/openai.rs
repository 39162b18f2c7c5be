//! Chat completions, as OpenAI, OpenRouter and most local servers speak them.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::draft::{Draft, Stop};
use super::endpoint::Provider;
use super::request::without_nulls;
use super::server::Server;
use super::{Error, Request, Usage, schema};

/// Some of OpenRouter's providers refuse a lower limit.
const FEWEST_TOKENS: usize = 16;

pub(super) fn body(server: &Server, request: &Request, max_tokens: usize) -> Value {
    let is_router = server.endpoint.provider == Provider::OpenRouter;
    let is_openai = server.endpoint.is_hosted && !is_router;
    let is_before_o1 = ["gpt-3", "gpt-4"].iter().any(|family| server.model.contains(family));
    let mut body = request.sampling.to_json(server.temperature);
    body["model"] = server.model.as_str().into();
    body["messages"] = request.chat(if is_openai && !is_before_o1 { "developer" } else { "system" });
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

pub(super) fn read(event: &Value, draft: &mut Draft) -> Result<ControlFlow<()>, Error> {
    let (choice, usage) = (&event["choices"][0], &event["usage"]);
    let is_whole = choice["delta"].is_null() && choice["message"].is_object();
    let message = &choice[if is_whole { "message" } else { "delta" }];
    let text = |field: &str| message[field].as_str().unwrap_or_default();
    let hidden_reasoning = usage["completion_tokens_details"]["reasoning_tokens"].as_u64().unwrap_or(0);
    if !text("reasoning").is_empty() || !text("reasoning_content").is_empty() || hidden_reasoning > 0 {
        draft.reason();
    }
    draft.write(text("content"))?;
    draft.refusal.push_str(text("refusal"));
    if let Some(input) = usage["prompt_tokens"].as_u64() {
        let output = usage["completion_tokens"].as_u64().unwrap_or(0);
        let cached = usage["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or(0);
        draft.usage = Some(Usage { input, output, cached });
    }
    draft.stop = match choice["finish_reason"].as_str().unwrap_or_default() {
        "" if !is_whole => draft.stop,
        "error" => return Err(Error::passing("the provider failed in the middle of the reply")),
        "length" => Some(Stop::CutOff),
        "content_filter" => Some(Stop::Refused),
        _ => Some(Stop::Finished),
    };
    Ok(ControlFlow::Continue(()))
}
