//! What Obsidian's own settings keep apart from the notes: template folders and excluded files.

use std::path::Path;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::NotePath;
use super::globs::{comparable, tidy_path};

/// Each file that names a folder of templates, with its key for that.
const TEMPLATE_KEYS: [(&str, &str); 2] =
    [("templates.json", "folder"), ("plugins/templater-obsidian/data.json", "templates_folder")];

#[derive(Debug, Clone, Default)]
pub struct Obsidian {
    /// Each with a slash at its end.
    templates: Vec<String>,
    /// What excluded paths start with.
    prefixes: Vec<String>,
    patterns: Vec<Regex>,
}

impl Obsidian {
    /// Obsidian itself passes over a file of settings that it cannot read.
    pub(super) fn load(root: &Path) -> Self {
        let value = |file: &str, key: &str| {
            let file = format!(".obsidian/{file}");
            let path = root.join(&file);
            // Through a link, it could be any file.
            super::relative_path(root, &path).filter(|real| real.as_str() == file)?;
            Some(serde_json::from_str::<Value>(&super::read(&path).ok()?.text).ok()?.get_mut(key)?.take())
        };
        let mut found = Self::default();
        if !root.join(".obsidian").is_dir() {
            return found;
        }
        let folders = TEMPLATE_KEYS.iter().filter_map(|(file, key)| Some(tidy_path(value(file, key)?.as_str()?)));
        found.templates.extend(folders.filter(|it| !it.is_empty()).map(|it| comparable(&it) + "/"));
        let filters = value("app.json", "userIgnoreFilters").unwrap_or_default();
        for filter in filters.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::trim) {
            match filter.strip_prefix('/').and_then(|it| it.strip_suffix('/')).filter(|it| !it.is_empty()) {
                Some(pattern) => found.patterns.extend(RegexBuilder::new(pattern).case_insensitive(true).build()),
                None => found.prefixes.extend((!filter.is_empty()).then(|| comparable(filter))),
            }
        }
        found
    }

    pub fn is_template(&self, path: &NotePath) -> bool {
        self.templates.iter().any(|folder| comparable(path.as_str()).starts_with(folder))
    }

    pub fn is_excluded(&self, path: &NotePath) -> bool {
        self.prefixes.iter().any(|start| comparable(path.as_str()).starts_with(start))
            || self.patterns.iter().any(|pattern| pattern.is_match(path.as_str()))
    }
}

pub fn is_canvas(path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|end| end.eq_ignore_ascii_case("canvas"))
}

/// The markdown of a canvas's cards, and the labels of its groups and arrows.
pub fn canvas_texts(json: &str) -> Vec<String> {
    let canvas: Value = serde_json::from_str(json).unwrap_or_default();
    let parts = ["nodes", "edges"].into_iter().filter_map(|key| canvas.get(key)?.as_array()).flatten();
    parts.filter_map(|part| part.get("text").or(part.get("label"))?.as_str()).map(str::to_owned).collect()
}
