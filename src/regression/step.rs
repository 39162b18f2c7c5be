//! One turn of a case: what the player types, and what must follow.

use std::path::PathBuf;

use super::assertion::Assertion;
use crate::check::Rule;
use crate::judge::rubric::SCALE;
use crate::text::fold_phrase;
use crate::vault::Problem;
use crate::vault::yaml::Node;

const KEYS: &[&str] = &[
    "message",
    "reply",
    "reply_file",
    "moves_to",
    "canon",
    "expect_findings",
    "expect_failures",
    "min_words",
    "max_words",
    "rubric",
    "min_score",
];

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
pub(super) struct Step {
    pub message: String,
    pub reply: Option<Reply>,
    pub assertions: Vec<Assertion>,
    pub moves_to: Option<Move>,
    pub runs_rules: bool,
    pub expect_findings: Vec<Rule>,
    /// Assertions that a known-bad reply must fail.
    pub expect_failures: Vec<String>,
    pub min_words: Option<usize>,
    pub max_words: Option<usize>,
    pub rubric: Option<String>,
    pub min_score: u8,
}

impl Default for Step {
    fn default() -> Self {
        Self {
            message: "start session".to_owned(),
            reply: None,
            assertions: Vec::new(),
            moves_to: None,
            runs_rules: true,
            expect_findings: Vec::new(),
            expect_failures: Vec::new(),
            min_words: None,
            max_words: None,
            rubric: None,
            min_score: 4,
        }
    }
}

/// The items of a list, or of text with commas.
pub(super) fn listed(node: &Node) -> Result<Vec<String>, Problem> {
    Ok(node.texts()?.iter().flat_map(|text| text.split(',')).map(|item| item.trim().to_owned()).collect())
}

impl Step {
    pub fn keys() -> Vec<&'static str> {
        [KEYS, Assertion::KEYS].concat()
    }

    /// This turn with those of `entries` that concern a turn laid over it.
    pub fn with(mut self, entries: &[Node]) -> Result<Self, Problem> {
        if let Some(second) = entries.iter().filter(|node| node.key.starts_with("reply")).nth(1) {
            return Err(second.problem("a case takes `reply` or `reply_file`, not both; keep one"));
        }
        let (inherits_minimum, inherits_rubric) = (self.min_words.is_some(), self.rubric.is_some());
        for node in entries {
            let text = || (!node.value.is_null()).then(|| node.text()).transpose();
            match node.key.as_str() {
                "message" => self.message = node.text()?,
                "reply" => self.reply = Some(Reply::Inline(text()?.unwrap_or_default())),
                "reply_file" => self.reply = Some(Reply::File(node.text()?.replace('\\', "/").into())),
                "moves_to" => self.moves_to = Some(text()?.map_or(Move::Nowhere, Move::To)),
                "canon" => self.runs_rules = node.flag()?,
                "expect_findings" => {
                    let rule = |name: &String| Rule::named(name).map_err(|message| node.problem(message));
                    self.expect_findings = listed(node)?.iter().map(rule).collect::<Result<_, Problem>>()?
                }
                "expect_failures" => {
                    self.expect_failures = listed(node)?.iter().map(|key| fold_phrase(key).replace(' ', "_")).collect()
                }
                "min_words" if node.number()? == 0 && !inherits_minimum => {
                    return Err(node.problem("`min_words: 0` could never fail; raise it or remove it"));
                }
                "min_score" if node.number()? == 1 && !inherits_rubric => {
                    return Err(node.problem("`min_score: 1` could never fail, as scores run from 1 to 5; raise it"));
                }
                "min_words" => self.min_words = Some(node.number()?).filter(|least| *least > 0),
                "max_words" => self.max_words = Some(node.number()?),
                "rubric" => {
                    let rubric = text()?.filter(|text| !text.trim().is_empty());
                    self.rubric = Some(rubric.ok_or_else(|| node.problem("`rubric` is empty; say what to look for"))?)
                }
                "min_score" => {
                    let score = u8::try_from(node.number()?).ok().filter(|score| SCALE.contains(score));
                    self.min_score = score.ok_or_else(|| node.problem("`min_score` takes a number from 1 to 5"))?
                }
                key if Assertion::KEYS.contains(&key) => {
                    self.assertions.retain(|assertion| assertion.key != key);
                    self.assertions.push(Assertion::parse(node)?);
                }
                _ => {}
            }
        }
        Ok(self)
    }

    pub fn validated(self, node: &Node) -> Result<Self, Problem> {
        if let Some(key) = self.expect_failures.iter().find(|key| !self.keys_on_reply().any(|own| own == *key)) {
            return Err(node.problem(format!(
                "`expect_failures` names `{key}`, which is not one of this case's assertions on the reply"
            )));
        }
        if !self.runs_rules && !self.expect_findings.is_empty() {
            return Err(
                node.problem("`expect_findings` needs the rules that `canon: false` turns off; keep one of the two")
            );
        }
        if self.reply.is_none() && self.is_known_bad() {
            return Err(node.problem(
                "`expect_findings` and `expect_failures` test only a stored reply; add `reply` or `reply_file`",
            ));
        }
        if self.min_words.zip(self.max_words).is_some_and(|(least, most)| least > most) {
            return Err(node.problem("`min_words` is over `max_words`, so no reply could pass; change one"));
        }
        Ok(self)
    }

    pub fn is_known_bad(&self) -> bool {
        !self.expect_findings.is_empty() || !self.expect_failures.is_empty()
    }

    fn keys_on_reply(&self) -> impl Iterator<Item = &str> {
        let matchers = self.assertions.iter().filter(|each| !each.is_on_context()).map(|each| each.key.as_str());
        let others = [
            self.min_words.and(Some("min_words")),
            self.max_words.and(Some("max_words")),
            self.rubric.as_ref().and(Some("rubric")),
        ];
        matchers.chain(others.into_iter().flatten())
    }

    pub fn asserts_anything(&self) -> bool {
        self.runs_rules || self.tests_context() || self.keys_on_reply().next().is_some()
    }

    pub fn tests_context(&self) -> bool {
        self.moves_to.is_some() || self.assertions.iter().any(Assertion::is_on_context)
    }

    pub fn needs_reply(&self) -> bool {
        (self.runs_rules && !self.tests_context())
            || !self.expect_findings.is_empty()
            || self.keys_on_reply().next().is_some()
    }
}
