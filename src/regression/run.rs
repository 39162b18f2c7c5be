//! Runs cases against a campaign.

use std::path::Path;

use serde::Serialize;

use super::suite::{Case, Move, Reply, Suite};
use crate::campaign::{Campaign, Kind};
use crate::check::{Checker, Finding, Level};
use crate::context::{self, Block, Budget, Prompts};
use crate::scene::{Scene, Turn};
use crate::text::Prose;
use crate::vault::{self, Decoded, Problem};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    /// The case could not be run.
    Error,
}

#[derive(Debug, Clone, Serialize)]
pub struct Remark {
    pub assertion: String,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub suite: String,
    pub name: String,
    pub line: usize,
    pub outcome: Outcome,
    pub failures: Vec<Remark>,
    /// Which term satisfied each `must_contain`.
    pub matched: Vec<Remark>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub reply: String,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub cases: Vec<Verdict>,
}

impl Report {
    pub fn new(cases: Vec<Verdict>) -> Self {
        let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
        Self { passed: count(Outcome::Passed), failed: count(Outcome::Failed), errors: count(Outcome::Error), cases }
    }
}

pub struct Run<'a> {
    pub root: &'a Path,
    pub campaign: &'a Campaign,
    pub checker: &'a Checker,
    pub prompts: &'a Prompts,
    pub context_only: bool,
    /// One reply for every case, in place of their own.
    pub reply: Option<&'a str>,
}

impl Verdict {
    fn fail(&mut self, assertion: &str, message: String) {
        self.outcome = Outcome::Failed;
        self.failures.push(Remark { assertion: assertion.to_owned(), message });
    }
}

impl Run<'_> {
    pub fn case(&self, suite: &Suite, case: &Case) -> Verdict {
        let path = suite.path.display().to_string().replace('\\', "/");
        let mut verdict = Verdict {
            suite: path,
            name: case.name.clone(),
            line: case.line,
            outcome: Outcome::Passed,
            failures: Vec::new(),
            matched: Vec::new(),
            findings: Vec::new(),
            reply: String::new(),
        };
        if let Err(cause) = self.judge(suite, case, &mut verdict) {
            verdict.fail("error", Problem::new(&verdict.suite, Some(case.line), cause.to_string()).to_string());
            verdict.outcome = Outcome::Error;
        }
        verdict
    }

    fn judge(&self, suite: &Suite, case: &Case, verdict: &mut Verdict) -> anyhow::Result<()> {
        let turn = Turn::new(self.campaign, &Scene::start(self.campaign, &case.scene)?, &case.message);
        if let Some(expected) = &case.moves_to {
            let wanted = match expected {
                Move::To(name) => Some(self.campaign.lookup(name, &[Kind::Location])?),
                Move::Nowhere => None,
            };
            let [wanted_name, got] = [wanted, turn.moved_to()]
                .map(|place| place.map_or("no move".to_owned(), |id| format!("a move to {}", self.campaign[id].name)));
            if wanted != turn.moved_to() {
                verdict.fail("moves_to", format!("expected {wanted_name}, but got {got}"));
            }
        }
        if case.assertions.iter().any(|assertion| assertion.is_on_context()) {
            let block = Block::build(&turn, context::Level::Full, Budget::new(None, self.campaign), self.prompts)?;
            self.assert(case, &block.text, true, verdict);
        }
        if !self.context_only
            && let Some(reply) = self.reply_for(suite, case)?
        {
            anyhow::ensure!(!reply.trim().is_empty(), "the reply is empty; give it some text");
            self.assert(case, &reply, false, verdict);
            if case.runs_rules {
                self.apply_rules(case, &turn, &reply, verdict);
            }
            verdict.reply = reply;
        }
        Ok(())
    }

    fn reply_for(&self, suite: &Suite, case: &Case) -> anyhow::Result<Option<String>> {
        match (self.reply, &case.reply) {
            (Some(reply), _) => Ok(Some(reply.to_owned())),
            (None, Some(Reply::Inline(reply))) => Ok(Some(reply.clone())),
            (None, Some(Reply::File(path))) => {
                let file = vault::read_within(&suite.folder().join(path), &[suite.folder(), self.root]);
                let file =
                    file.map_err(|error| anyhow::anyhow!("`reply_file` {} cannot be read: {error}", path.display()))?;
                anyhow::ensure!(!file.is_damaged, "{} {}", path.display(), Decoded::DAMAGE);
                Ok(Some(file.text))
            }
            (None, None) if case.needs_reply() => anyhow::bail!(
                "this case has no reply to test; add `reply` or `reply_file`, or pass --reply FILE or --context-only"
            ),
            (None, None) => Ok(None),
        }
    }

    fn assert(&self, case: &Case, text: &str, on_context: bool, verdict: &mut Verdict) {
        let prose = Prose::read(text);
        for assertion in case.assertions.iter().filter(|assertion| assertion.is_on_context() == on_context) {
            let key = &assertion.key;
            // What a case expects of its own known-bad reply says nothing of another.
            match (assertion.judge(&prose), self.reply.is_none() && case.expect_failures.contains(key)) {
                (Ok(matched), false) => {
                    verdict.matched.extend(matched.map(|message| Remark { assertion: key.clone(), message }))
                }
                (Ok(_), true) => {
                    verdict.fail("expect_failures", format!("`{key}` passed, but this reply is meant to fail it"))
                }
                (Err(failures), false) => failures.into_iter().for_each(|message| verdict.fail(key, message)),
                (Err(_), true) => {}
            }
        }
    }

    fn apply_rules(&self, case: &Case, turn: &Turn, reply: &str, verdict: &mut Verdict) {
        let findings = self.checker.check(turn, reply);
        let expected = if self.reply.is_none() { case.expect_findings.as_slice() } else { &[] };
        for rule in expected.iter().filter(|rule| findings.iter().all(|finding| finding.rule != **rule)) {
            verdict.fail("expect_findings", format!("{rule} did not fire"));
        }
        for finding in
            findings.iter().filter(|finding| finding.level == Level::Error && !expected.contains(&finding.rule))
        {
            let message = format!(
                "{} at line {}, column {}: \"{}\": {}",
                finding.rule, finding.line, finding.column, finding.text, finding.message
            );
            verdict.fail(if expected.is_empty() { "canon" } else { "expect_findings" }, message);
        }
        verdict.findings = findings;
    }
}
