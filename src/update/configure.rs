//! Adds settings to `canon.yaml`, and leaves those that it has as they are.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Action, Change, Planner, Step, rehearse};
use crate::vault::yaml::Yaml;
use crate::vault::{self, NotePath, SETTINGS_FILE, journal};

const FIRST: &str = "# Canonkeep's settings for this vault. `canon setup` adds to them.\nversion: 1\n";

/// The file as it is, and as it is to be.
#[derive(Debug, Clone)]
pub struct Configuration {
    was: Option<String>,
    text: String,
}

impl Configuration {
    pub fn read(root: &Path) -> Result<Self> {
        let was = journal::read_note(root, &NotePath::new(SETTINGS_FILE))?;
        Ok(Self { text: was.clone().filter(|text| !text.trim().is_empty()).unwrap_or(FIRST.to_owned()), was })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has(&self, key: &str) -> bool {
        Yaml::of_file(SETTINGS_FILE, &self.text)
            .is_ok_and(|it| it.pairs().iter().any(|pair| pair.name() == key && !pair.value.is_null()))
    }

    /// With a value for a key, or for a key within a key.
    pub fn with(&self, key: &[&str], value: &str) -> Result<Self> {
        let is_plain =
            value.starts_with(char::is_alphabetic) && value.chars().all(|c| c.is_alphanumeric() || " /-_".contains(c));
        let value = if is_plain && vault::yaml::flag(value).is_none() {
            value.to_owned()
        } else {
            serde_json::to_string(value)?
        };
        let mut lines: Vec<String> = self.text.lines().map(str::to_owned).collect();
        let bare = |key: &str| {
            lines
                .iter()
                .position(|line| line.split('#').next().unwrap_or_default().trim_end().strip_suffix(':') == Some(key))
        };
        match (key, key.first().and_then(|first| bare(first))) {
            ([_, inner], Some(at)) => {
                let below =
                    lines[at + 1..].iter().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
                let indent = below.map_or(0, |line| line.len() - line.trim_start().len());
                lines.insert(at + 1, format!("{}{inner}: {value}", " ".repeat(if indent > 0 { indent } else { 2 })));
            }
            ([only], Some(at)) if !self.has(only) => lines[at] = lines[at].replacen(':', &format!(": {value}"), 1),
            _ => {
                ensure!(
                    !key.first().is_some_and(|first| self.has(first)),
                    "canon.yaml has `{}` already; add this to it by hand",
                    key.join(": ")
                );
                lines.push(format!("{}: {value}", key.join(":\n  ")));
            }
        }
        let text = (lines.join("\n") + "\n").replace('\n', vault::line_ending(&self.text));
        Ok(Self { text, ..self.clone() })
    }

    pub(super) fn run(&self, now: Option<&str>) -> Result<String> {
        ensure!(now == self.was.as_deref(), "it has been edited meanwhile; run this again");
        Ok(self.text.clone())
    }
}

impl Planner<'_> {
    pub fn configure(&self, configuration: &Configuration) -> Result<Change> {
        let steps = vec![Step { path: NotePath::new(SETTINGS_FILE), action: Action::Configure(configuration.clone()) }];
        let settings = std::sync::Arc::clone(&self.campaign.settings);
        let diff = self.diff(&rehearse(self.root, &steps, &settings)?);
        Ok(Change { summary: "Set up canon.yaml".to_owned(), diff, doubts: Vec::new(), steps, settings })
    }
}
