//! The patterns by which `canon.yaml` picks notes, read as their writers mean them.

use globset::{Glob, GlobSet, GlobSetBuilder};
use unicode_normalization::UnicodeNormalization;

use super::yaml::Node;
use super::{NotePath, Problem};

#[derive(Debug, Clone, Default)]
pub struct Globs(Vec<Pattern>);

#[derive(Debug, Clone)]
pub(super) struct Pattern {
    pub written: String,
    pub line: usize,
    /// What it matches from the vault's root, and from any folder.
    at_root: GlobSet,
    anywhere: GlobSet,
    floats: bool,
}

/// Macs store accents apart from their letters, and globs ignore only the case of ASCII.
pub(super) fn comparable(path: &str) -> String {
    if path.is_ascii() { path.to_ascii_lowercase() } else { path.nfc().flat_map(char::to_lowercase).collect() }
}

pub(super) fn tidy_path(path: &str) -> String {
    path.trim().replace('\\', "/").trim_start_matches("./").trim_matches('/').to_owned()
}

impl Pattern {
    /// `whole` is the text that it is one of a list in, which may itself be a name with a comma.
    fn new(written: &str, whole: &str, line: usize) -> Result<Self, globset::Error> {
        let linked = written.strip_prefix("[[").and_then(|link| link.strip_suffix("]]")).unwrap_or(written);
        let (own, whole) = (comparable(&tidy_path(linked)), comparable(&tidy_path(whole)));
        // `Plots [old]` is a folder's name before it is a class of letters.
        let forms = [globset::escape(&own), globset::escape(&whole), own];
        let set = |start: &str| {
            let mut set = GlobSetBuilder::new();
            for (form, end) in forms.iter().flat_map(|form| ["", "/**", ".md", ".markdown"].map(|end| (form, end))) {
                set.add(Glob::new(&format!("{start}{form}{end}"))?);
            }
            set.build()
        };
        Ok(Self { written: written.to_owned(), line, at_root: set("")?, anywhere: set("**/")?, floats: true })
    }

    pub fn is_match(&self, path: &str) -> bool {
        if self.floats { &self.anywhere } else { &self.at_root }.is_match(comparable(path))
    }
}

impl Globs {
    /// A pattern matches a note with or without its extension, or everything in a folder, at any depth.
    pub(super) fn read(node: &Node) -> Result<Self, Problem> {
        let items = if node.value.text().is_some() { vec![node.clone()] } else { node.items() };
        let mut patterns = Vec::new();
        for item in items {
            let text = item.text()?;
            for written in text.split(|c| c == ',' && !text.contains('{')).map(str::trim).filter(|it| !it.is_empty()) {
                patterns.push(Pattern::new(written, &text, item.line()).map_err(|error| {
                    item.problem(format!(
                        "`{written}`: {}; write a folder's name or a pattern such as `People/*.md`",
                        error.kind()
                    ))
                })?);
            }
        }
        Ok(Self(patterns))
    }

    /// Holds to the root each pattern that starts with one of the names there. Says which they are.
    pub(super) fn anchor(&mut self, names: &[String]) -> Vec<bool> {
        for pattern in &mut self.0 {
            let first = comparable(tidy_path(&pattern.written).split('/').next().unwrap_or_default());
            pattern.floats = !names.iter().any(|name| *name == first || super::without_note_extension(name) == first);
        }
        self.0.iter().map(|pattern| pattern.floats).collect()
    }

    pub(super) fn patterns(&self) -> &[Pattern] {
        &self.0
    }

    pub fn is_match(&self, path: &NotePath) -> bool {
        self.0.iter().any(|pattern| pattern.is_match(path.as_str()))
    }
}
