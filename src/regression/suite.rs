//! Reads suite files. Anything not understood is an error, so that no case passes by a typo.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::case::Case;
use super::step::Reply;
use crate::vault::yaml::{Node, Yaml};
use crate::vault::{self, Decoded, Problem};

const SUITE_KEYS: &[&str] = &["vault", "pinned", "defaults", "cases"];

#[derive(Debug)]
pub struct Suite {
    pub path: PathBuf,
    pub vault: Option<PathBuf>,
    /// Its recordings replay in the state that they were made in.
    pub is_pinned: bool,
    pub cases: Vec<Case>,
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
        if vault::is_note(path) {
            return Err(Problem::new(
                &shown,
                None,
                "this is a note, and a suite is a .yaml file; `canon audit` checks a session note",
            ));
        }
        let file = vault::read(path).map_err(|error| Problem::new(&shown, None, format!("cannot be read: {error}")))?;
        if file.is_damaged {
            return Err(Problem::new(&shown, None, Decoded::DAMAGE));
        }
        Self::parse(path, &file.text)
    }

    pub(super) fn parse(path: &Path, text: &str) -> Result<Self, Problem> {
        let shown = path.display().to_string();
        let value = Yaml::of_file(&shown, text)?;
        let root = Node::root(&value, &shown);
        let mut suite = Self { path: path.to_owned(), vault: None, is_pinned: true, cases: Vec::new() };
        let (mut defaults, mut cases) = (Case::default(), Vec::new());
        if value.is_list() {
            cases = root.items();
        } else if ["name", "message", "reply"].iter().any(|key| value.get(key).is_some())
            && value.get("cases").is_none()
        {
            return Err(
                root.problem("a suite is a list of cases; put `- ` before the case, and indent its other lines")
            );
        } else {
            for node in root.entries(SUITE_KEYS)? {
                match node.key.as_str() {
                    "vault" => suite.vault = Some(suite.folder().join(node.text()?.replace('\\', "/"))),
                    "pinned" => suite.is_pinned = node.flag()?,
                    "defaults" => defaults = Case::defaults(&node)?,
                    _ => cases = node.items(),
                }
            }
        }
        if cases.is_empty() {
            return Err(root.problem("this suite has no cases; add one, or delete the file"));
        }
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for (index, node) in cases.iter().enumerate() {
            let mut case = Case::read(node, index + 1, &defaults)?;
            let count = namesakes.entry(case.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            case.key = if *count == 1 { case.name.clone() } else { format!("{} #{count}", case.name) };
            suite.cases.push(case);
        }
        Ok(suite)
    }

    pub fn reply_files(&self) -> impl Iterator<Item = PathBuf> {
        self.cases.iter().flat_map(|case| &case.steps).filter_map(|step| match &step.reply {
            Some(Reply::File(path)) => Some(self.folder().join(path)),
            _ => None,
        })
    }

    /// The path as reports give it.
    pub fn shown(&self) -> String {
        self.path.display().to_string().replace('\\', "/")
    }

    pub(super) fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, has_line};

    const SUITE: &str = r#"vault: ..
defaults: { tags: [a], min_pass: 80% }
cases:
  - name: Émile
    at: [[Cobb Mill]]
    state:
      Ann: { hp: 3, revealed: [2], hidden: all }
    reply: Rain.
    must_contain: [rain, "book*"]
    must_not_contain_pattern: ['s(un|now)']
    expect_findings: [dead-npc]
  - turns:
      - { message: I go, moves_to: null, max_words: 90 }
      - { reply_file: a.txt, rubric: Calm, min_score: 3 }
"#;

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn a_suite_has_cases_or_is_refused_at_a_line(text in damaged(SUITE)) {
            match Suite::parse(Path::new("s.yaml"), &text) {
                Ok(suite) => {
                    prop_assert!(!suite.cases.is_empty());
                    prop_assert!(suite.cases.iter().all(|case| has_line(&text, case.line) && !case.steps.is_empty()));
                }
                Err(problem) => {
                    prop_assert_ne!(&text, SUITE, "{}", problem);
                    prop_assert!(problem.line.is_none_or(|line| has_line(&text, line)), "{problem}");
                }
            }
        }
    }
}
