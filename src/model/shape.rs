//! Builds the JSON Schema of an answer.
//!
//! Everything is bounded, since a small model held to a schema may otherwise never stop. Keys are
//! sent in alphabetical order, which is the order in which such a model fills them in.

use serde_json::{Value, json};

/// Closed, with every property required, as strict providers need.
pub fn object(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub fn list(items: Value, fewest: usize, most: usize) -> Value {
    json!({ "type": "array", "items": items, "minItems": fewest, "maxItems": most })
}

pub fn text(most: usize) -> Value {
    json!({ "type": "string", "maxLength": most })
}

/// Any short text, when there is nothing to choose from.
pub fn one_of(words: &[&str]) -> Value {
    if words.is_empty() { text(60) } else { json!({ "type": "string", "enum": words }) }
}

/// Listed out, since not every server enforces a minimum and a maximum.
pub fn number(range: std::ops::RangeInclusive<usize>) -> Value {
    json!({ "type": "integer", "enum": range.collect::<Vec<_>>() })
}
