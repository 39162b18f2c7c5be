//! Keeps an answer small enough for a model's window, however large the vault.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::context::BYTES_PER_TOKEN;
use crate::text::clip;

const MOST_BYTES: usize = 40_000;
/// The largest context block. It is fitted by its budget and never cut here, so it leaves room for the rest.
pub const MOST_BLOCK_TOKENS: usize = MOST_BYTES * 3 / 5 / BYTES_PER_TOKEN;
const LONGEST_TEXT: usize = 2000;

/// `answer`, with the ends of its longest lists cut off if it is too large. `truncated` then counts what each lost.
pub fn fit(mut answer: Value) -> Value {
    let mut lost = BTreeMap::new();
    let mut most_items = 1024;
    while answer.to_string().len() > MOST_BYTES && most_items > 0 {
        let parts = answer.as_object_mut().into_iter().flatten();
        for (key, part) in parts.filter(|(key, _)| !matches!(key.as_str(), "text" | "truncated")) {
            shorten(key, part, most_items, &mut lost);
        }
        answer["truncated"] = json!(lost);
        most_items = most_items * 3 / 4;
    }
    answer
}

fn shorten(key: &str, value: &mut Value, most_items: usize, lost: &mut BTreeMap<String, usize>) {
    match value {
        Value::String(text) if text.len() > LONGEST_TEXT => *text = clip(text, LONGEST_TEXT),
        Value::Object(parts) => parts.iter_mut().for_each(|(key, part)| shorten(key, part, most_items, lost)),
        Value::Array(items) => {
            if items.len() > most_items {
                *lost.entry(key.to_owned()).or_default() += items.len() - most_items;
                items.truncate(most_items);
            }
            items.iter_mut().for_each(|item| shorten(key, item, most_items, lost));
        }
        _ => {}
    }
}
