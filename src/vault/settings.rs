//! `canon.yaml`: the vault's own settings, all optional.

use std::path::Path;

use super::globs::{Globs, comparable};
use super::yaml::{self, Node};
use super::{NotePath, Problem, read_within};
use crate::text::fold_phrase;

pub const FILE: &str = "canon.yaml";
const VERSION: usize = 1;
const KEYS: &[&str] = &[
    "version", "campaign", "include", "exclude", "secret", "kinds", "keys", "rules", "allow", "budget", "lead",
    "language", "setting", "era",
];

/// A name that a higher layer gives meaning to, with its line for when it has none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Named {
    pub name: String,
    pub line: usize,
}

impl Named {
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(FILE, Some(self.line), message)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The file as written, by which a change to it is noticed.
    pub source: String,
    /// The folder of the one campaign to read; its sibling folders are left out.
    pub campaign: Option<Named>,
    include: Option<Globs>,
    exclude: Globs,
    secret: Globs,
    pub kinds: Vec<(Named, Globs)>,
    /// Each field with the folded spellings that the vault has for it.
    pub keys: Vec<(Named, Vec<String>)>,
    /// Each rule with its level.
    pub rules: Vec<(Named, String)>,
    pub allow: Vec<String>,
    pub budget: Option<usize>,
    pub lead: Option<Named>,
    pub language: Option<String>,
    pub setting: Option<String>,
    pub era: Option<Named>,
}

impl Settings {
    pub fn load(root: &Path) -> Result<Self, Problem> {
        let path = root.join(FILE);
        // A link that leads nowhere is an error, or `secret:` would lapse unseen.
        if path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
            return Ok(Self::default());
        }
        let file = read_within(&path, &[root])
            .map_err(|error| Problem::new(FILE, None, format!("cannot be read: {error}")))?;
        if file.is_damaged {
            return Err(Problem::new(FILE, None, super::Decoded::DAMAGE));
        }
        let settings = Self::parse(&file.text)?;
        match &settings.campaign {
            Some(folder) if folder.name.contains("..") || !root.join(&folder.name).is_dir() => {
                Err(folder.problem(format!(
                    "`{}` is not a folder in the vault; give the campaign's path from the vault's root",
                    folder.name
                )))
            }
            _ => Ok(settings),
        }
    }

    pub fn parse(text: &str) -> Result<Self, Problem> {
        let value = yaml::parse(text).map_err(|error| Problem::new(FILE, error.line, error.message))?;
        let lines: Vec<&str> = text.lines().collect();
        let mut settings = Self { source: text.to_owned(), ..Self::default() };
        for node in Node::root(&value, FILE, &lines).entries(KEYS)? {
            if !node.value.is_null() {
                settings.set(&node)?;
            }
        }
        Ok(settings)
    }

    fn set(&mut self, node: &Node) -> Result<(), Problem> {
        let named = |name: String, node: &Node| Named { name, line: node.line() };
        match node.key.as_str() {
            "version" if node.number()? > VERSION => {
                return Err(node.problem("these settings are for a later release; upgrade canon"));
            }
            "campaign" => self.campaign = Some(named(tidy_path(&node.text()?), node)),
            "include" => self.include = Some(globs(node)?).filter(|set| !set.is_empty()),
            "exclude" => self.exclude = globs(node)?,
            "secret" => self.secret = globs(node)?,
            "allow" => self.allow = node.texts()?.iter().flat_map(|words| words.split(',')).map(fold_phrase).collect(),
            "budget" => self.budget = Some(node.number()?),
            "lead" => self.lead = Some(named(node.text()?, node)),
            "language" => self.language = Some(fold_phrase(&node.text()?)),
            "setting" => self.setting = Some(node.text()?),
            "era" => self.era = Some(named(fold_phrase(&node.text()?), node)),
            "kinds" | "keys" | "rules" => {
                for (_, inner) in node.pairs()? {
                    let name = named(inner.key.clone(), &inner);
                    match node.key.as_str() {
                        "kinds" => self.kinds.push((name, globs(&inner)?)),
                        "keys" => self.keys.push((name, inner.texts()?.iter().map(|key| fold_phrase(key)).collect())),
                        _ => self.rules.push((name, fold_phrase(&inner.text()?))),
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn admits(&self, path: &NotePath) -> bool {
        let in_other_campaign = self.campaign.as_ref().is_some_and(|chosen| {
            let (path, chosen) = (comparable(path.as_str()), comparable(&chosen.name));
            let shelf = chosen.rfind('/').map_or("", |slash| &chosen[..=slash]);
            path.strip_prefix(shelf).is_some_and(|rest| rest.contains('/')) && !path.starts_with(&format!("{chosen}/"))
        });
        let is_included = self.include.as_ref().map(|include| include.is_match(path));
        let in_campaign = self.campaign.is_some() && !in_other_campaign;
        !self.exclude.is_match(path) && (in_campaign || is_included.unwrap_or(!in_other_campaign))
    }

    pub fn is_secret(&self, path: &NotePath) -> bool {
        self.secret.is_match(path)
    }
}

fn tidy_path(path: &str) -> String {
    path.replace('\\', "/").trim_start_matches("./").trim_matches('/').to_owned()
}

fn globs(node: &Node) -> Result<Globs, Problem> {
    Globs::new(node.texts()?.iter().map(|pattern| tidy_path(pattern)))
        .map_err(|error| node.problem(format!("{error}; write a folder's name or a pattern such as `People/*.md`")))
}
