//! What a run found: all that any report needs.

use serde::Serialize;

use super::case::MinPass;
use super::{Job, Rate};
use crate::check::{Finding, Level};
use crate::model::Usage;
use crate::vault::Problem;

/// From best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    #[default]
    Passed,
    Failed,
    /// The case could not be run.
    Error,
}

/// Where a case's replies came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Stored,
    /// By `--reply`.
    Supplied,
    Recorded,
    Live,
}

#[derive(Debug, Clone, Serialize)]
pub struct Remark {
    pub assertion: String,
    pub message: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Score {
    pub value: u8,
    pub judge: String,
    /// Only in the run that asked the judge.
    pub reason: Option<String>,
}

/// A message and its reply.
#[derive(Debug, Default, Serialize)]
pub struct Exchange {
    /// From 1.
    pub turn: usize,
    pub message: String,
    pub reply: String,
    pub failures: Vec<Remark>,
    pub matched: Vec<Remark>,
    /// Their offsets count in `reply`.
    pub findings: Vec<Finding>,
    pub score: Option<Score>,
}

/// One run through a case's turns.
#[derive(Debug, Default, Serialize)]
pub struct Sample {
    pub outcome: Outcome,
    /// Why it could not be finished.
    pub error: Option<String>,
    pub turns: Vec<Exchange>,
}

#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    pub suite: String,
    pub name: String,
    pub line: usize,
    pub outcome: Outcome,
    /// Those of the case as a whole, and those of the sample that `shown` gives.
    pub failures: Vec<Remark>,
    /// Which term satisfied each `must_contain`.
    pub matched: Vec<Remark>,
    pub findings: Vec<Finding>,
    pub notices: Vec<String>,
    pub source: Option<Source>,
    pub model: Option<String>,
    pub samples: Vec<Sample>,
    /// It has failed in a way that no share of good replies makes up for.
    #[serde(skip)]
    is_broken: bool,
    /// Its recording was not replayed.
    #[serde(skip)]
    pub(super) is_stale: bool,
    /// Its samples are bad on purpose.
    #[serde(skip)]
    is_example: bool,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    /// The share of samples that passed, if every case ran.
    pub compliance: Option<Rate>,
    pub min_compliance: Option<f64>,
    pub usage: Option<Usage>,
    pub cases: Vec<Verdict>,
}

impl Remark {
    pub(super) fn new(assertion: &str, message: impl Into<String>) -> Self {
        Self { assertion: assertion.to_owned(), message: message.into() }
    }

    /// Says which turn it is about, in a case that has several.
    pub(super) fn in_turn(&self, turn: usize, job: Job) -> Self {
        let prefix = if job.case.steps.len() > 1 { format!("turn {turn}: ") } else { String::new() };
        Self::new(&self.assertion, prefix + &self.message)
    }
}

impl Sample {
    pub(super) fn failures(&self, job: Job) -> Vec<Remark> {
        self.turns.iter().flat_map(|each| each.failures.iter().map(|remark| remark.in_turn(each.turn, job))).collect()
    }

    /// Whether no rule found an error.
    pub(super) fn is_canon(&self) -> bool {
        self.turns.iter().flat_map(|turn| &turn.findings).all(|finding| finding.level != Level::Error)
    }
}

impl Verdict {
    /// Passed, unless `judge` says otherwise or cannot finish.
    pub(super) fn of(job: Job, judge: impl FnOnce(&mut Self) -> anyhow::Result<()>) -> Self {
        let mut verdict =
            Self { suite: job.suite.shown(), name: job.case.name.clone(), line: job.case.line, ..Self::default() };
        if let Err(cause) = judge(&mut verdict) {
            match cause.downcast_ref::<Problem>().filter(|problem| problem.path.replace('\\', "/") == verdict.suite) {
                Some(problem) => verdict.err(problem.line, &problem.message),
                None => verdict.err(None, &cause.to_string()),
            }
        }
        verdict
    }

    fn err(&mut self, line: Option<usize>, cause: &str) {
        self.fail([Remark::new("error", Problem::new(&self.suite, line.or(Some(self.line)), cause).to_string())]);
        self.outcome = Outcome::Error;
    }

    pub(super) fn fail(&mut self, failures: impl IntoIterator<Item = Remark>) {
        for failure in failures {
            (self.outcome, self.is_broken) = (self.outcome.max(Outcome::Failed), true);
            self.failures.push(failure);
        }
    }

    /// Takes in the samples, of which all or `min_pass` must pass.
    pub(super) fn weigh(&mut self, job: Job, source: Source, samples: Vec<Sample>) {
        let (total, min_pass) = (samples.len(), job.case.min_pass);
        (self.source, self.samples) = (Some(source), samples);
        self.is_example = source == Source::Stored && job.case.is_known_bad();
        let (passed, needed) = (self.passes(), min_pass.map_or(total, |least| least.of(total)));
        if let Some(MinPass::Count(count)) = min_pass
            && count > total
            && matches!(source, Source::Live | Source::Recorded)
        {
            self.notices.push(format!("`min_pass` is {count}, but there are fewer samples; raise --repeat"));
        }
        if let Some(cause) = self.samples.iter().find_map(|sample| sample.error.clone()) {
            self.err(None, &cause);
        } else if passed < needed {
            self.outcome = self.outcome.max(Outcome::Failed);
            self.is_broken |= self.is_example || min_pass.is_some();
            self.failures.extend(self.shown().map(|sample| sample.failures(job)).unwrap_or_default());
            if total > 1 {
                self.failures.push(Remark::new("min_pass", format!("{passed} of {total} passed, and {needed} must")));
            }
        }
        let turns = || self.shown().into_iter().flat_map(|sample| &sample.turns);
        (self.matched, self.findings) = (
            turns().flat_map(|turn| turn.matched.clone()).collect(),
            turns().flat_map(|turn| turn.findings.clone()).collect(),
        );
    }

    pub fn passes(&self) -> usize {
        self.samples.iter().filter(|sample| sample.outcome == Outcome::Passed).count()
    }

    /// The first sample that went as the case did.
    pub fn shown(&self) -> Option<&Sample> {
        self.samples.iter().find(|sample| sample.outcome == self.outcome).or(self.samples.first())
    }

    /// The samples that say something of the narrator.
    pub(super) fn trials(&self) -> impl Iterator<Item = &Sample> {
        self.samples.iter().filter(|sample| !self.is_example && sample.outcome != Outcome::Error)
    }
}

impl Report {
    pub fn new(cases: Vec<Verdict>, usage: Option<Usage>) -> Self {
        let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
        let have_all_run = cases.iter().all(|case| !case.is_stale && case.outcome != Outcome::Error);
        let trials = cases.iter().filter(|_| have_all_run).flat_map(Verdict::trials);
        Self {
            passed: count(Outcome::Passed),
            failed: count(Outcome::Failed),
            errors: count(Outcome::Error),
            compliance: Rate::of(trials.map(|each| each.outcome == Outcome::Passed)),
            min_compliance: None,
            usage,
            cases,
        }
    }

    /// Of the run as a whole.
    pub fn outcome(&self) -> Outcome {
        let has_failed = match self.min_compliance.zip(self.compliance) {
            Some((least, found)) => found.rate < least || self.cases.iter().any(|case| case.is_broken),
            None => self.failed > 0,
        };
        match (self.errors, has_failed) {
            (0, false) => Outcome::Passed,
            (0, true) => Outcome::Failed,
            _ => Outcome::Error,
        }
    }
}
