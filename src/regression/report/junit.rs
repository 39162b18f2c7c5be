//! JUnit XML: a suite for each file, and a case for each item.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{Digest, Item, describe};
use crate::check::Level;
use crate::regression::Outcome;

pub fn render(digest: &Digest) -> Result<String, SerializeError> {
    let mut junit = Report::new("canon");
    for group in &digest.groups {
        let mut suite = TestSuite::new(xml(&group.file));
        suite.add_test_cases(group.items.iter().map(|item| case(&group.file, item)));
        junit.add_test_suite(suite);
    }
    junit.to_string()
}

/// The library drops control characters, but not these, which XML also forbids.
fn xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "")
}

fn case(file: &str, item: &Item) -> TestCase {
    let mut status = match item.outcome {
        Outcome::Passed => TestCaseStatus::success(),
        Outcome::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Outcome::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let failures = item.failures.iter().map(|failure| (failure.kind.as_str(), xml(&failure.message)));
    let mut flags: Vec<_> = item.flags().map(|flag| &flag.finding).collect();
    flags.sort_by_key(|finding| finding.level != Level::Error);
    let faults: Vec<_> =
        failures.chain(flags.iter().map(|finding| (finding.rule.name(), xml(&describe(finding))))).collect();
    if let Some((kind, message)) = faults.first() {
        let all: Vec<String> = faults.iter().map(|(kind, message)| format!("{kind}: {message}")).collect();
        status.set_type(*kind).set_message(message.as_str()).set_description(all.join("\n"));
    }
    let mut case = TestCase::new(xml(&item.name), status);
    case.set_classname(xml(file));
    case
}
