//! Holds a call to the schema that the model was shown, with errors that name the argument and the mend.
//!
//! It knows the few keywords that `catalogue.yaml` uses.

use anyhow::{Context, Result, bail, ensure};
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::text::clip;
use crate::vault::yaml;

/// The arguments, with the schema's defaults filled in.
pub fn checked(schema: &JsonObject, mut arguments: JsonObject) -> Result<Value> {
    let properties = schema.get("properties").and_then(Value::as_object).context("the tool has no schema")?;
    let required = strings(schema.get("required"));
    let names: Vec<&str> = properties.keys().map(String::as_str).collect();
    if let Some(stray) = arguments.keys().find(|name| !properties.contains_key(*name)) {
        bail!(yaml::unknown("argument", &clip(stray, 60), &names));
    }
    // Models write null or "" for an argument that they mean to leave out.
    arguments.retain(|_, value| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()));
    for (name, property) in properties {
        match (arguments.get_mut(name), property.get("default")) {
            (Some(value), _) => {
                // To JSON Schema 500.0 is an integer, and some clients have no other kind of number.
                if let Some(whole) = value.as_f64().filter(|it| it.fract() == 0.0 && *it >= 0.0) {
                    *value = (whole as u64).into();
                }
                check(name, property, value)?;
            }
            (None, Some(default)) => _ = arguments.insert(name.clone(), default.clone()),
            (None, None) => ensure!(
                !required.contains(&name.as_str()),
                "`{name}` is missing or empty. {}",
                property["description"].as_str().unwrap_or_default()
            ),
        }
    }
    Ok(arguments.into())
}

fn strings(list: Option<&Value>) -> Vec<&str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
}

fn check(name: &str, property: &Value, value: &Value) -> Result<()> {
    let most = |keyword: &str| property[keyword].as_u64().unwrap_or(u32::MAX.into());
    match property["type"].as_str() {
        Some("string") => {
            let text = value.as_str().with_context(|| format!("`{name}` must be a string"))?;
            let longest = most("maxLength");
            ensure!(text.chars().count() as u64 <= longest, "`{name}` is over {longest} characters; send less");
            let choices = strings(property.get("enum"));
            ensure!(choices.is_empty() || choices.contains(&text), "`{name}` must be one of: {}", choices.join(", "));
        }
        Some("integer") => {
            let (least, most) = (property["minimum"].as_u64().unwrap_or(0), most("maximum"));
            let fits = value.as_u64().is_some_and(|number| (least..=most).contains(&number));
            ensure!(fits, "`{name}` must be a whole number from {least} to {most}, without quotes");
        }
        Some("array") => {
            let items = value.as_array().with_context(|| format!("`{name}` must be a list, such as [\"Ann\"]"))?;
            ensure!(items.len() as u64 <= most("maxItems"), "`{name}` has over {} items", most("maxItems"));
            items.iter().try_for_each(|item| check(&format!("{name}[]"), &property["items"], item))?;
        }
        _ => ensure!(value.is_boolean(), "`{name}` must be true or false, without quotes"),
    }
    Ok(())
}
