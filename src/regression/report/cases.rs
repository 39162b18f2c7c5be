//! A run of suites as a digest.

use super::{Digest, Exchange, Failure, Flag, Group, Item, Mark, Measure, percent};
use crate::check::{Finding, Level};
use crate::regression::rate::Rate;
use crate::regression::verdict::{self, Remark, Sample};
use crate::regression::{Outcome, Report, Source, Verdict};
use crate::text::count;
use crate::vault::from_here;

impl Report {
    pub fn digest(&self) -> Digest {
        let errors = if self.errors > 0 { format!(", {} could not run", self.errors) } else { String::new() };
        let group = |cases: &[Verdict]| {
            Some(Group { file: from_here(cases.first()?.suite.as_ref()), items: cases.iter().map(item).collect() })
        };
        Digest {
            title: "Canon tests",
            outcome: self.outcome(),
            headline: format!("{} passed, {} failed{errors}.", self.passed, self.failed),
            measures: self.sampled().into_iter().collect(),
            charts: Vec::new(),
            courses: Vec::new(),
            checklists: Vec::new(),
            groups: self.cases.chunk_by(|a, b| a.suite == b.suite).filter_map(group).collect(),
        }
    }

    /// The pass rate, where it says more than the count of cases.
    pub fn telling_rate(&self) -> Option<Rate> {
        let is_sampled = |case: &Verdict| matches!(case.source, Some(Source::Live | Source::Recorded));
        self.compliance.filter(|_| self.min_compliance.is_some() || self.cases.iter().any(is_sampled))
    }

    fn sampled(&self) -> Option<Measure> {
        let rate = self.telling_rate()?;
        let gate = self.min_compliance.map(|least| format!("; the minimum is {}", percent(least))).unwrap_or_default();
        let [low, high] = [rate.low, rate.high].map(percent);
        Some(Measure {
            name: "Samples passed",
            value: percent(rate.rate),
            detail: format!(
                "{} of {}; the 95% interval is {low} to {high}{gate}",
                rate.passed,
                count(rate.total, "sample")
            ),
            mark: if self.min_compliance.map_or(self.failed == 0, |least| rate.rate >= least) {
                Mark::Passed
            } else {
                Mark::Failed
            },
        })
    }
}

/// The failures that no finding shows.
fn failures(remarks: &[Remark]) -> Vec<Failure> {
    let own = remarks.iter().filter(|each| each.assertion != "canon" || each.message.starts_with("in the stored"));
    own.map(|each| Failure { kind: each.assertion.clone(), message: each.message.clone() }).collect()
}

fn item(case: &Verdict) -> Item {
    let source = match case.source {
        Some(Source::Live) => Some("live".to_owned()),
        Some(Source::Recorded) => Some("recorded".to_owned()),
        Some(Source::Stored | Source::Supplied) | None => None,
    };
    let passes = (case.samples.len() > 1).then(|| format!("{} of {} passed", case.passes(), case.samples.len()));
    let asides: Vec<String> =
        [source, case.model.clone(), passes].into_iter().flatten().chain(case.notices.clone()).collect();
    let exchanges = |(number, sample)| exchanges(case, number, sample);
    Item {
        name: case.name.clone(),
        line: case.line,
        outcome: case.outcome,
        aside: asides.join("; "),
        failures: failures(&case.failures),
        exchanges: (1..).zip(&case.samples).flat_map(exchanges).collect(),
    }
}

fn exchanges<'a>(case: &'a Verdict, number: usize, sample: &'a Sample) -> impl Iterator<Item = Exchange> + 'a {
    let is_decisive = case.outcome != Outcome::Passed && case.shown().is_some_and(|shown| std::ptr::eq(shown, sample));
    let went = match sample.outcome {
        Outcome::Passed => "passed",
        Outcome::Failed => "failed",
        Outcome::Error => "could not run",
    };
    sample.turns.iter().map(move |turn| {
        let label = [
            (case.samples.len() > 1).then(|| format!("Sample {number}, {went}")),
            (sample.turns.len() > 1).then(|| format!("Turn {}", turn.turn)),
            turn.score.as_ref().map(|score| format!("Scored {} of 5", score.value)),
        ];
        Exchange {
            label: label.into_iter().flatten().collect::<Vec<_>>().join(" · "),
            message: turn.message.clone(),
            reply: Some(turn.reply.clone()),
            is_decisive,
            failures: if is_decisive && case.samples.len() == 1 { Vec::new() } else { failures(&turn.failures) },
            flags: turn.findings.iter().map(|finding| flag(finding, turn)).collect(),
        }
    })
}

fn flag(finding: &Finding, turn: &verdict::Exchange) -> Flag {
    let is_blamed = turn.failures.iter().any(|each| each.message.starts_with(&format!("{} at ", finding.rule)));
    Flag {
        finding: finding.clone(),
        span: finding.start..finding.end,
        is_in_file: false,
        excuse: (finding.level == Level::Error && !is_blamed).then_some("expected"),
    }
}
