//! `canon.yaml`: the vault's own settings, all optional.

use std::path::Path;

use walkdir::WalkDir;

use super::globs::{Globs, Pattern, comparable, tidy_path};
use super::obsidian::Obsidian;
use super::yaml::{Node, Yaml};
use super::{NotePath, Problem, is_passed_over, read_within};
use crate::text::fold_phrase;

pub const FILE: &str = "canon.yaml";
const VERSION: usize = 1;
const KEYS: &[&str] = &[
    "version",
    "campaign",
    "include",
    "exclude",
    "secret",
    "narrator",
    "kinds",
    "keys",
    "rules",
    "allow",
    "budget",
    "invention",
    "lead",
    "place",
    "language",
    "setting",
    "era",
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

/// When a narrator may name someone or somewhere that the notes lack.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString, strum::VariantNames, serde::Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Invention {
    None,
    #[default]
    Asked,
    Free,
}

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// All that they were made from, by which a change is noticed.
    pub source: String,
    /// The folder of the one campaign to read; its sibling folders are left out.
    pub campaign: Option<Named>,
    include: Option<Globs>,
    exclude: Globs,
    secret: Globs,
    narrator: Globs,
    /// Those of a vault that this one is a folder of, with the way down from there.
    outer: Option<(Box<Self>, String)>,
    pub kinds: Vec<(Named, Globs)>,
    /// Each field with the folded spellings that the vault has for it.
    pub keys: Vec<(Named, Vec<String>)>,
    /// Each rule with its level.
    pub rules: Vec<(Named, String)>,
    pub allow: Vec<String>,
    pub budget: Option<usize>,
    pub invention: Invention,
    pub lead: Option<Named>,
    /// Where the party is, until a player character has a `location`.
    pub place: Option<Named>,
    pub obsidian: Obsidian,
    /// The folders with a rulebook's name that use has shown to be the campaign's own. They are no part of `source`.
    pub own_folders: Vec<String>,
    pub language: Option<String>,
    pub setting: Option<String>,
    pub era: Option<Named>,
}

impl Settings {
    pub fn load(root: &Path) -> Result<Self, Problem> {
        Self::load_own(root)?.in_vault(root)
    }

    /// As they would be if the vault's own file held `text`.
    pub fn load_as(root: &Path, text: &str) -> Result<Self, Problem> {
        Self::anchored(root, text)?.in_vault(root)
    }

    fn in_vault(self, root: &Path) -> Result<Self, Problem> {
        let mut settings = self;
        settings.obsidian = Obsidian::load(root);
        settings.source.push_str(&format!("{:?}", settings.obsidian));
        // What a vault withholds stays withheld when one of its folders is opened alone.
        let real = root.canonicalize().unwrap_or_default();
        if let Some(above) = real.ancestors().skip(1).find(|folder| folder.join(FILE).is_file()) {
            let outer = Self::load_own(above)
                .map_err(|problem| Problem { path: above.join(FILE).display().to_string(), ..problem })?;
            settings.keys.extend(outer.keys.iter().filter(|(field, _)| field.name == "secret").cloned());
            settings.source.push_str(&outer.source);
            settings.outer = Some((Box::new(outer), NotePath::below(above, &real).to_string()));
        }
        Ok(settings)
    }

    fn load_own(root: &Path) -> Result<Self, Problem> {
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
        Self::anchored(root, &file.text)
    }

    fn anchored(root: &Path, text: &str) -> Result<Self, Problem> {
        let mut settings = Self::parse(text)?;
        // A secret's pattern matches at any depth. The others do only if they would match nothing at the root.
        let entries = std::fs::read_dir(root).into_iter().flatten().flatten();
        let names: Vec<String> = entries.map(|entry| comparable(&entry.file_name().to_string_lossy())).collect();
        let Self { include, exclude, narrator, kinds, source, .. } = &mut settings;
        for globs in include.iter_mut().chain([exclude, narrator]).chain(kinds.iter_mut().map(|(_, globs)| globs)) {
            source.push_str(&format!("{:?}", globs.anchor(&names)));
        }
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
        let value = Yaml::of_file(FILE, text)?;
        let mut settings = Self { source: text.to_owned(), ..Self::default() };
        for node in Node::root(&value, FILE).entries(KEYS)? {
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
            "include" => self.include = Some(Globs::read(node)?).filter(|set| !set.patterns().is_empty()),
            "exclude" => self.exclude = Globs::read(node)?,
            "secret" => self.secret = Globs::read(node)?,
            "narrator" => self.narrator = Globs::read(node)?,
            "allow" => self.allow = node.texts()?.iter().flat_map(|words| words.split(',')).map(fold_phrase).collect(),
            "budget" => self.budget = Some(node.number()?),
            "invention" => {
                let word = fold_phrase(&node.text()?);
                let known = <Invention as strum::VariantNames>::VARIANTS;
                self.invention =
                    word.parse().map_err(|_| node.problem(super::yaml::unknown("invention", &word, known)))?;
            }
            "lead" => self.lead = Some(named(node.text()?, node)),
            "place" => self.place = Some(named(node.text()?, node)),
            "language" => self.language = Some(fold_phrase(&node.text()?)),
            "setting" => self.setting = Some(node.text()?),
            "era" => self.era = Some(named(fold_phrase(&node.text()?), node)),
            "kinds" | "keys" | "rules" => {
                for (_, inner) in node.pairs()? {
                    let name = named(inner.key.clone(), &inner);
                    match node.key.as_str() {
                        "kinds" => self.kinds.push((name, Globs::read(&inner)?)),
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
        // Whoever opens an excluded folder means to read it.
        let is_out =
            self.in_outer(path, |outer, folder, path| outer.exclude.is_match(path) && !outer.exclude.is_match(folder));
        !is_out && !self.exclude.is_match(path) && (in_campaign || is_included.unwrap_or(!in_other_campaign))
    }

    fn in_outer(&self, path: &NotePath, test: impl Fn(&Self, &NotePath, &NotePath) -> bool) -> bool {
        self.outer.as_ref().is_some_and(|(outer, folder)| {
            test(outer, &NotePath::new(folder), &NotePath::new(format!("{folder}/{path}")))
        })
    }

    pub fn is_secret(&self, path: &NotePath) -> bool {
        self.secret.is_match(path) || self.in_outer(path, |outer, _, path| outer.secret.is_match(path))
    }

    pub fn is_narrators(&self, path: &NotePath) -> bool {
        self.narrator.is_match(path)
    }

    /// A warning for each pattern that matches none of the vault's notes, and nothing else in it.
    pub fn idle_patterns<'p>(&self, root: &Path, notes: impl Iterator<Item = &'p NotePath> + Clone) -> Vec<Problem> {
        let named = [("exclude", &self.exclude), ("secret", &self.secret), ("narrator", &self.narrator)].into_iter();
        let named = named
            .chain(self.include.iter().map(|it| ("include", it)))
            .chain(self.kinds.iter().map(|(_, it)| ("kinds", it)));
        let mut idle: Vec<_> =
            named.flat_map(|(key, globs)| globs.patterns().iter().map(move |it| (key, it))).collect();
        idle.retain(|(_, pattern)| !notes.clone().any(|note| pattern.is_match(note.as_str())));
        let mut files = WalkDir::new(root)
            .min_depth(1)
            .into_iter()
            .filter_entry(|it| it.depth() == 1 || !is_passed_over(it.file_name()))
            .flatten();
        while !idle.is_empty()
            && let Some(file) = files.next()
        {
            idle.retain(|(_, pattern)| !pattern.is_match(NotePath::below(root, file.path()).as_str()));
        }
        let warning = |(key, pattern): (&str, &Pattern)| {
            let message =
                format!("`{}` under `{key}` matches nothing in the vault; mend or remove it", pattern.written);
            Problem::new(FILE, Some(pattern.line), message)
        };
        idle.into_iter().map(warning).collect()
    }
}
