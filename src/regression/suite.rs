//! Reads suite files. Anything not understood is an error, so that no case passes by a typo.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::assertion::Assertion;
use crate::check::rules::Rule;
use crate::scene::Overrides;
use crate::text::fold_phrase;
use crate::vault::yaml::{self, Node};
use crate::vault::{self, Decoded, Problem};

const SUITE_KEYS: &[&str] = &["vault", "defaults", "cases"];
const CASE_KEYS: &[&str] = &[
    "name",
    "tags",
    "message",
    "at",
    "with",
    "pc",
    "reply",
    "reply_file",
    "moves_to",
    "canon",
    "expect_findings",
    "expect_failures",
];

#[derive(Debug)]
pub struct Suite {
    pub path: PathBuf,
    pub vault: Option<PathBuf>,
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone)]
pub(super) enum Reply {
    Inline(String),
    File(PathBuf),
}

#[derive(Debug, Clone)]
pub(super) enum Move {
    Nowhere,
    To(String),
}

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub tags: Vec<String>,
    pub(super) line: usize,
    pub(super) message: String,
    pub(super) scene: Overrides,
    pub(super) reply: Option<Reply>,
    pub(super) assertions: Vec<Assertion>,
    pub(super) moves_to: Option<Move>,
    pub(super) runs_rules: bool,
    pub(super) expect_findings: Vec<&'static str>,
    /// Assertions that a known-bad reply must fail.
    pub(super) expect_failures: Vec<String>,
}

impl Suite {
    /// The suites in some files and folders.
    pub fn load_all(paths: &[PathBuf]) -> Result<Vec<Self>, Problem> {
        let mut suites = Vec::new();
        for path in paths {
            if !path.exists() {
                return Err(Problem::new(
                    path.display(),
                    None,
                    "no suite here; give a YAML file or a folder of them, or see `canon init` for examples",
                ));
            }
            let entries = WalkDir::new(path)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'));
            for entry in entries {
                let entry =
                    entry.map_err(|error| Problem::new(path.display(), None, format!("cannot be read: {error}")))?;
                let is_yaml = entry
                    .path()
                    .extension()
                    .is_some_and(|e| e.eq_ignore_ascii_case("yaml") || e.eq_ignore_ascii_case("yml"));
                if entry.depth() == 0 && entry.path().is_file()
                    || (entry.file_type().is_file() && is_yaml && entry.file_name() != vault::SETTINGS_FILE)
                {
                    suites.push(Self::load(entry.path())?);
                }
            }
        }
        Ok(suites)
    }

    fn load(path: &Path) -> Result<Self, Problem> {
        let shown = path.display().to_string();
        let file = vault::read(path).map_err(|error| Problem::new(&shown, None, format!("cannot be read: {error}")))?;
        if file.is_damaged {
            return Err(Problem::new(&shown, None, Decoded::DAMAGE));
        }
        let value = yaml::parse(&file.text).map_err(|error| Problem::new(&shown, error.line, error.message))?;
        let lines: Vec<&str> = file.text.lines().collect();
        let root = Node::root(&value, &shown, &lines);
        let mut suite = Self { path: path.to_owned(), vault: None, cases: Vec::new() };
        let (mut defaults, mut cases) = (Case::default(), Vec::new());
        if value.is_sequence() {
            cases = root.items();
        } else {
            for node in root.entries(SUITE_KEYS)? {
                match node.key.as_str() {
                    "vault" => suite.vault = Some(suite.folder().join(node.text()?.replace('\\', "/"))),
                    "defaults" => defaults = defaults.with(&node)?,
                    _ => cases = node.items(),
                }
            }
        }
        if cases.is_empty() {
            return Err(root.problem("this suite has no cases; add one, or delete the file"));
        }
        for (index, node) in cases.iter().enumerate() {
            let unnamed = Case { name: format!("case {}", index + 1), line: node.line(), ..defaults.clone() };
            suite.cases.push(unnamed.with(node)?.validated(node)?);
        }
        Ok(suite)
    }

    pub fn reply_files(&self) -> impl Iterator<Item = PathBuf> {
        self.cases.iter().filter_map(|case| match &case.reply {
            Some(Reply::File(path)) => Some(self.folder().join(path)),
            _ => None,
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }
}

impl Default for Case {
    fn default() -> Self {
        Self {
            name: String::new(),
            tags: Vec::new(),
            line: 1,
            message: "start session".to_owned(),
            scene: Overrides::default(),
            reply: None,
            assertions: Vec::new(),
            moves_to: None,
            runs_rules: true,
            expect_findings: Vec::new(),
            expect_failures: Vec::new(),
        }
    }
}

impl Case {
    /// This case with the keys of a mapping laid over it. Tags add up; all else replaces.
    fn with(mut self, mapping: &Node) -> Result<Self, Problem> {
        let entries = mapping.entries(&[CASE_KEYS, Assertion::KEYS].concat())?;
        if let [_, second] = entries.iter().filter(|node| node.key.starts_with("reply")).collect::<Vec<_>>()[..] {
            return Err(second.problem("a case takes `reply` or `reply_file`, not both; keep one"));
        }
        let listed = |node: &Node| {
            Ok::<_, Problem>(
                node.texts()?
                    .iter()
                    .flat_map(|text| text.split(','))
                    .map(|item| item.trim().to_owned())
                    .collect::<Vec<_>>(),
            )
        };
        for node in &entries {
            match node.key.as_str() {
                "name" => self.name = node.text()?,
                "tags" => self.tags.extend(listed(node)?),
                "message" => self.message = node.text()?,
                "at" => self.scene.at = Some(node.text()?),
                "pc" => self.scene.pc = Some(node.text()?),
                "with" => self.scene.with = Some(listed(node)?),
                "reply" => {
                    self.reply = Some(Reply::Inline(if node.value.is_null() { String::new() } else { node.text()? }))
                }
                "reply_file" => self.reply = Some(Reply::File(node.text()?.replace('\\', "/").into())),
                "moves_to" => {
                    self.moves_to = Some(if node.value.is_null() { Move::Nowhere } else { Move::To(node.text()?) })
                }
                "canon" => self.runs_rules = node.flag()?,
                "expect_findings" => {
                    self.expect_findings = listed(node)?
                        .iter()
                        .map(|name| Ok(Rule::named(name).map_err(|message| node.problem(message))?.name))
                        .collect::<Result<_, Problem>>()?
                }
                "expect_failures" => {
                    self.expect_failures = listed(node)?.iter().map(|key| fold_phrase(key).replace(' ', "_")).collect()
                }
                _ => {
                    self.assertions.retain(|assertion| assertion.key != node.key);
                    self.assertions.push(Assertion::parse(node)?);
                }
            }
        }
        Ok(self)
    }

    fn validated(self, node: &Node) -> Result<Self, Problem> {
        let on_reply = |key: &&String| {
            self.assertions.iter().any(|assertion| assertion.key == **key && !assertion.is_on_context())
        };
        if let Some(key) = self.expect_failures.iter().find(|key| !on_reply(key)) {
            return Err(node.problem(format!(
                "`expect_failures` names `{key}`, which is not one of this case's assertions on the reply"
            )));
        }
        if !self.runs_rules && !self.expect_findings.is_empty() {
            return Err(
                node.problem("`expect_findings` needs the rules that `canon: false` turns off; keep one of the two")
            );
        }
        if !self.runs_rules && self.assertions.is_empty() && self.moves_to.is_none() {
            return Err(node.problem("this case asserts nothing; add an assertion, or remove `canon: false`"));
        }
        Ok(self)
    }

    /// Whether anything is left to test once the reply is set aside.
    pub fn tests_context(&self) -> bool {
        self.moves_to.is_some() || self.assertions.iter().any(Assertion::is_on_context)
    }

    pub(super) fn needs_reply(&self) -> bool {
        !self.tests_context()
            || !self.expect_findings.is_empty()
            || self.assertions.iter().any(|assertion| !assertion.is_on_context())
    }
}
