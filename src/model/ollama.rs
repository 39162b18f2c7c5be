//! Ollama's native chat API. Its OpenAI one cannot set the window, and cuts a long prompt silently.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::draft::Draft;
use super::request::without_nulls;
use super::stop::Stop;
use super::target::Target;
use super::{Error, Request, Usage};

pub(super) fn body(target: &Target, request: &Request, max_tokens: usize) -> Value {
    let mut options = request.sampling.to_json(target.temperature);
    options["repeat_penalty"] = options["repetition_penalty"].take();
    options["logit_bias"] = Value::Null;
    options["num_ctx"] = target.window.into();
    options["num_predict"] = max_tokens.into();
    without_nulls(json!({
        "model": target.model,
        "messages": request.chat("system"),
        "stream": true,
        "format": request.schema,
        "options": without_nulls(options),
        // These two make an overflow an error, where it would drop the top of the system prompt.
        "truncate": false,
        "shift": false,
    }))
}

pub(super) fn read(event: &Value, draft: &mut Draft) -> Result<ControlFlow<()>, Error> {
    if event["message"]["thinking"].as_str().is_some_and(|text| !text.is_empty()) {
        draft.reason();
    }
    draft.write(event["message"]["content"].as_str().unwrap_or_default())?;
    if event["done"] != true {
        return Ok(ControlFlow::Continue(()));
    }
    draft.stop = Some(event["done_reason"].as_str().filter(|it| !it.is_empty()).map_or(Ok(Stop::Finished), Stop::of)?);
    let input = event["prompt_eval_count"].as_u64().unwrap_or(0);
    draft.usage = event["eval_count"].as_u64().map(|output| Usage { input, output, cached: 0 });
    Ok(ControlFlow::Break(()))
}
