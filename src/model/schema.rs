//! Fits a JSON Schema to the part of the standard that a provider takes.

use serde_json::Value;

const BOUNDS: &[&str] = &["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];

/// Whether OpenAI can enforce it: every object is closed, and requires all its properties.
pub(super) fn is_strict(schema: &Value) -> bool {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let is_required =
        |name: &String| schema["required"].as_array().is_some_and(|all| all.iter().any(|each| each == name));
    (schema["type"] != "object" || schema["additionalProperties"] == false)
        && { properties }.all(|(name, inner)| is_required(name) && is_strict(inner))
        && schema.get("items").is_none_or(is_strict)
        && schema["anyOf"].as_array().into_iter().flatten().all(is_strict)
}

/// As Anthropic wants it: with every object closed, and no bounds.
pub(super) fn plain(schema: &Value) -> Value {
    let Some(fields) = schema.as_object() else { return schema.clone() };
    let field = |(name, value): (&String, &Value)| {
        let value = match (name.as_str(), value) {
            ("properties", Value::Object(all)) => {
                all.iter().map(|(name, inner)| (name.clone(), plain(inner))).collect()
            }
            ("anyOf", Value::Array(all)) => all.iter().map(plain).collect(),
            ("items", inner) => plain(inner),
            _ => value.clone(),
        };
        (name.clone(), value)
    };
    let closed = (schema["type"] == "object").then(|| ("additionalProperties".to_owned(), false.into()));
    fields.iter().filter(|(name, _)| !BOUNDS.contains(&name.as_str())).map(field).chain(closed).collect()
}
