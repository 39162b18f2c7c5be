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
    ("outlet_name", "outletName"),
    ("match_persona_description", "matchPersonaDescription"),
    ("match_character_description", "matchCharacterDescription"),
    ("match_character_personality", "matchCharacterPersonality"),
    ("match_character_depth_prompt", "matchCharacterDepthPrompt"),
    ("match_scenario", "matchScenario"),
    ("match_creator_notes", "matchCreatorNotes"),
    ("triggers", "triggers"),
    ("ignore_budget", "ignoreBudget"),
];
/// The flags that have other text than the chat searched for keys.
pub(super) const SCANNED: &[&str] = &[
    "matchPersonaDescription",
    "matchCharacterDescription",
    "matchCharacterPersonality",
    "matchCharacterDepthPrompt",
    "matchScenario",
    "matchCreatorNotes",
];
const RENAMED: &[(&str, &str)] = &[("keys", "key"), ("secondary_keys", "keysecondary"), ("insertion_order", "order")];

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

    /// An entry of World Info, or the one at `index` in a card's book.
    pub fn read(value: Value, index: u64) -> Result<Self> {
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
        Ok(if is_of_card { Self::of_card(fields, index) } else { Self(fields) })
    }

    /// As SillyTavern's `convertCharacterBook` does it, which heeds neither `use_regex` nor the card's `case_sensitive`.
    fn of_card(mut fields: Object, index: u64) -> Self {
        let comment = fields.get("comment").and_then(Value::as_str).unwrap_or_default();
        let mut entry = Self::new(comment, &[], "");
        let defaults = json!({
            "selective": false, "addMemo": !comment.is_empty(), "displayIndex": index, "role": 0, "sticky": null,
            "cooldown": null, "delay": null, "outletName": "", "triggers": [], "ignoreBudget": false, "extensions": {},
        });
        entry.0.extend(defaults.as_object().cloned().unwrap_or_default());
        EXTENSIONS.iter().filter(|(_, ours)| SCANNED.contains(ours)).for_each(|(_, ours)| entry.set(ours, false));
        for (theirs, ours) in RENAMED {
            entry.0.extend(fields.remove(*theirs).filter(|it| !it.is_null()).map(|value| ((*ours).to_owned(), value)));
        }
        entry.set("disable", fields.remove("enabled") == Some(Value::Bool(false)));
        entry.set("position", u64::from(fields.remove("position").is_none_or(|it| it != "before_char")));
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

    pub fn get(&self, field: &str) -> &Value {
        self.0.get(field).unwrap_or(&Value::Null)
    }

    pub fn keys(&self) -> Vec<String> {
        self.list("key")
    }

    pub fn list(&self, field: &str) -> Vec<String> {
        match self.get(field) {
            Value::Array(keys) => keys.iter().map(|key| key.as_str().map_or(key.to_string(), str::to_owned)).collect(),
            _ => self.text(field).split(',').map(str::trim).filter(|key| !key.is_empty()).map(str::to_owned).collect(),
        }
    }

    fn has_decorator(&self, decorator: &str) -> bool {
        self.content().lines().any(|line| line.trim() == decorator)
    }

    pub fn is_constant(&self) -> bool {
        self.get("constant") == true || self.has_decorator("@@activate")
    }

    pub fn is_disabled(&self) -> bool {
        self.get("disable") == true
            || self.get("enabled") == false
            || (self.has_decorator("@@dont_activate") && !self.has_decorator("@@activate"))
    }
}
