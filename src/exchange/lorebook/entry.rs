//! One entry, as World Info has it. It stays JSON, so that fields of any release pass through.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Object;

/// Where a card's book keeps World Info's fields: in `extensions`, and under these names.
const EXTENSIONS: &[(&str, &str)] = &[
    ("position", "position"),
    ("exclude_recursion", "excludeRecursion"),
    ("prevent_recursion", "preventRecursion"),
    ("delay_until_recursion", "delayUntilRecursion"),
    ("display_index", "displayIndex"),
    ("probability", "probability"),
    ("useProbability", "useProbability"),
    ("depth", "depth"),
    ("selectiveLogic", "selectiveLogic"),
    ("group", "group"),
    ("group_override", "groupOverride"),
    ("group_weight", "groupWeight"),
    ("scan_depth", "scanDepth"),
    ("case_sensitive", "caseSensitive"),
    ("match_whole_words", "matchWholeWords"),
    ("use_group_scoring", "useGroupScoring"),
    ("automation_id", "automationId"),
    ("role", "role"),
    ("vectorized", "vectorized"),
    ("sticky", "sticky"),
    ("cooldown", "cooldown"),
    ("delay", "delay"),
];
const RENAMED: &[(&str, &str)] = &[
    ("keys", "key"),
    ("secondary_keys", "keysecondary"),
    ("insertion_order", "order"),
    ("case_sensitive", "caseSensitive"),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Entry(Object);

impl Entry {
    /// With SillyTavern's defaults for the rest.
    pub fn new(title: &str, keys: &[String], content: &str) -> Self {
        let fields = json!({
            "key": keys, "keysecondary": [], "comment": title, "content": content, "constant": false,
            "vectorized": false, "selective": true, "selectiveLogic": 0, "addMemo": true, "order": 100, "position": 0,
            "disable": false, "excludeRecursion": false, "preventRecursion": false, "delayUntilRecursion": false,
            "probability": 100, "useProbability": true, "depth": 4, "group": "", "groupOverride": false,
            "groupWeight": 100, "scanDepth": null, "caseSensitive": null, "matchWholeWords": null,
            "useGroupScoring": null, "automationId": "", "role": null, "sticky": 0, "cooldown": 0, "delay": 0,
        });
        Self(fields.as_object().cloned().unwrap_or_default())
    }

    /// An entry of World Info, or of a card's book.
    pub fn read(value: Value) -> Result<Self> {
        let Value::Object(fields) = value else { bail!("it is not an object") };
        ensure!(["content", "key", "keys"].iter().any(|name| fields.contains_key(*name)), "it has no keys or content");
        let is_word = |key: &Value| key.is_string() || key.is_number();
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            match name.as_str() {
                "content" => ensure!(value.is_string(), "`content` is not text"),
                "key" | "keys" => ensure!(
                    value.as_array().map_or(value.is_string(), |keys| keys.iter().all(is_word)),
                    "`{name}` is not a list of words"
                ),
                "disable" | "enabled" => ensure!(value.is_boolean(), "`{name}` is not true or false"),
                _ => {}
            }
        }
        let is_of_card =
            !fields.contains_key("key") && ["keys", "enabled"].iter().any(|name| fields.contains_key(*name));
        Ok(if is_of_card { Self::of_card(fields) } else { Self(fields) })
    }

    fn of_card(mut fields: Object) -> Self {
        let mut entry = Self::new(fields.get("name").and_then(Value::as_str).unwrap_or_default(), &[], "");
        entry.set("selective", false);
        for (theirs, ours) in RENAMED {
            entry.0.extend(fields.remove(*theirs).filter(|it| !it.is_null()).map(|value| ((*ours).to_owned(), value)));
        }
        entry.set("disable", fields.remove("enabled") == Some(Value::Bool(false)));
        if let Some(position) = fields.remove("position") {
            entry.set("position", position.as_u64().unwrap_or(u64::from(position == "after_char")));
        }
        let extension = |(theirs, ours): &(&str, &str)| {
            let value = fields.get("extensions")?.get(theirs).filter(|value| !value.is_null())?;
            Some(((*ours).to_owned(), value.clone()))
        };
        entry.0.extend(EXTENSIONS.iter().filter_map(extension));
        entry.0.extend(fields.get("id").filter(|id| id.is_u64()).map(|id| ("uid".to_owned(), id.clone())));
        fields.retain(|name, value| !value.is_null() || !entry.0.contains_key(name));
        entry.0.extend(fields);
        entry
    }

    pub fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.0.insert(field.to_owned(), value.into());
    }

    /// Some sites write a field under both of its names, and the two must not come to differ.
    pub fn set_both(&mut self, field: &str, value: impl Into<Value>, twin: &str, twins_value: impl Into<Value>) {
        self.set(field, value);
        if self.0.contains_key(twin) {
            self.set(twin, twins_value);
        }
    }

    fn text(&self, field: &str) -> &str {
        self.0.get(field).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn uid(&self) -> Option<u64> {
        self.0.get("uid")?.as_u64()
    }

    pub fn title(&self) -> &str {
        Some(self.text("comment")).filter(|title| !title.trim().is_empty()).unwrap_or(self.text("name"))
    }

    pub fn content(&self) -> &str {
        self.text("content")
    }

    pub fn keys(&self) -> Vec<String> {
        match self.0.get("key") {
            Some(Value::Array(keys)) => {
                keys.iter().map(|key| key.as_str().map_or(key.to_string(), str::to_owned)).collect()
            }
            _ => self.text("key").split(',').map(str::trim).filter(|key| !key.is_empty()).map(str::to_owned).collect(),
        }
    }

    pub fn is_disabled(&self) -> bool {
        let has = |decorator| self.content().lines().any(|line| line.trim() == decorator);
        self.0.get("disable") == Some(&Value::Bool(true))
            || self.0.get("enabled") == Some(&Value::Bool(false))
            || (has("@@dont_activate") && !has("@@activate"))
    }
}
