//! A report as JUnit XML.

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{Outcome, Report, Verdict};

pub fn render(report: &Report) -> Result<String, SerializeError> {
    let mut junit = quick_junit::Report::new("canon");
    for cases in report.cases.chunk_by(|a, b| a.suite == b.suite) {
        let mut suite = TestSuite::new(cases[0].suite.as_str());
        suite.add_test_cases(cases.iter().map(case));
        junit.add_test_suite(suite);
    }
    junit.to_string()
}

fn case(verdict: &Verdict) -> TestCase {
    let mut status = match verdict.outcome {
        Outcome::Passed => TestCaseStatus::success(),
        Outcome::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Outcome::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if let Some(first) = verdict.failures.first() {
        let all: Vec<String> =
            verdict.failures.iter().map(|failure| format!("{}: {}", failure.assertion, failure.message)).collect();
        status.set_type(first.assertion.as_str()).set_message(first.message.as_str()).set_description(all.join("\n"));
    }
    let mut case = TestCase::new(verdict.name.as_str(), status);
    case.set_classname(verdict.suite.as_str());
    case
}
