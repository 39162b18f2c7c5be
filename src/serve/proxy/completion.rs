//! A reply as OpenAI's clients read it, whole or in chunks.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::narrate::Narration;

pub struct Completion {
    id: String,
    created: u64,
    model: String,
    includes_usage: bool,
}

impl Completion {
    pub fn new(model: &str, includes_usage: bool) -> Self {
        let created = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let id = format!("chatcmpl-{:032x}", fastrand::u128(..));
        Self { id, created, model: model.to_owned(), includes_usage }
    }

    pub fn whole(&self, narration: &Narration) -> Value {
        let message = json!({ "role": "assistant", "content": narration.reply.text, "refusal": null });
        let choice =
            json!({ "index": 0, "message": message, "logprobs": null, "finish_reason": finish_reason(narration) });
        let mut whole = self.object("chat.completion", json!([choice]));
        whole["usage"] = usage(narration);
        whole["canon"] = narration.report.clone();
        whole
    }

    pub fn opening(&self) -> Value {
        self.chunk(json!({ "role": "assistant", "content": "" }), None)
    }

    pub fn text(&self, text: &str) -> Value {
        self.chunk(json!({ "content": text }), None)
    }

    pub fn closing(&self, narration: &Narration) -> Vec<Value> {
        let mut last = self.chunk(json!({}), Some(finish_reason(narration)));
        last["canon"] = narration.report.clone();
        let count = self.includes_usage.then(|| {
            let mut count = self.object("chat.completion.chunk", json!([]));
            count["usage"] = usage(narration);
            count
        });
        [last].into_iter().chain(count).collect()
    }

    fn chunk(&self, delta: Value, finish_reason: Option<&str>) -> Value {
        let choice = json!({ "index": 0, "delta": delta, "logprobs": null, "finish_reason": finish_reason });
        let mut chunk = self.object("chat.completion.chunk", json!([choice]));
        if self.includes_usage {
            chunk["usage"] = Value::Null;
        }
        chunk
    }

    fn object(&self, kind: &str, choices: Value) -> Value {
        json!({ "id": self.id, "object": kind, "created": self.created, "model": self.model, "choices": choices })
    }
}

fn finish_reason(narration: &Narration) -> &'static str {
    if narration.reply.is_cut_off { "length" } else { "stop" }
}

/// Of every draft. Null if the model gave no count.
fn usage(narration: &Narration) -> Value {
    narration.usage.map_or(Value::Null, |usage| {
        json!({
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input.saturating_add(usage.output),
            "prompt_tokens_details": { "cached_tokens": usage.cached },
        })
    })
}
