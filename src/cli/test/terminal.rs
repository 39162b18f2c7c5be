//! Reports for a person at a terminal.

use crate::answer::Located;
use crate::check::Level;
use crate::cli::output::{self, BOLD, DIM, GREEN, RED, YELLOW};
use crate::regression::{Comparison, Outcome, Rate, Report, Source, Verdict};
use crate::text::clip;

pub fn render(report: &Report, shows_passes: bool) -> String {
    let mut lines = Vec::new();
    for cases in report.cases.chunk_by(|a, b| a.suite == b.suite) {
        let shown: Vec<String> =
            cases.iter().filter(|case| shows_passes || case.outcome != Outcome::Passed).map(render_case).collect();
        if !shown.is_empty() {
            lines.push(format!("{}\n{}\n", output::paint(BOLD, &cases[0].suite), shown.join("\n")));
        }
    }
    if let Some(rate) = report.telling_rate() {
        let gate = report
            .min_compliance
            .map(|least| format!("; {} the minimum of {least}", if rate.rate < least { "under" } else { "meets" }));
        lines.push(format!("Model replies passed (95% interval): {rate}{}", gate.unwrap_or_default()));
    }
    let errors = if report.errors > 0 { format!(", {} could not run", report.errors) } else { String::new() };
    lines.push(format!("{} passed, {} failed{errors}", report.passed, report.failed));
    lines.join("\n")
}

fn render_case(case: &Verdict) -> String {
    let mark = match case.outcome {
        Outcome::Passed => output::paint(GREEN, "ok   "),
        Outcome::Failed => output::paint(RED, "FAIL "),
        Outcome::Error => output::paint(YELLOW, "ERROR"),
    };
    let asides = asides(case).join("; ");
    let asides =
        if asides.is_empty() { asides } else { format!(" {}", output::paint(DIM, format_args!("({asides})"))) };
    let mut details: Vec<String> =
        case.notices.iter().map(|notice| output::paint(DIM, format_args!("note: {notice}"))).collect();
    let has_snippets = |assertion: &str, message: &str| assertion == "canon" && !message.starts_with("in the stored");
    for failure in case.failures.iter().filter(|failure| !has_snippets(&failure.assertion, &failure.message)) {
        let key = if failure.assertion == "error" { String::new() } else { format!("{}: ", failure.assertion) };
        details.push(output::plain(format_args!("{key}{}", failure.message)));
    }
    let turns = case.shown().filter(|_| case.outcome == Outcome::Failed).map_or(&[][..], |sample| &sample.turns);
    for turn in turns.iter().filter(|turn| !turn.failures.is_empty()) {
        let file = if turns.len() > 1 { format!("reply {}", turn.turn) } else { "reply".to_owned() };
        if turn.failures.iter().any(|failure| failure.assertion == "canon") {
            let errors = turn.findings.iter().filter(|finding| finding.level == Level::Error);
            details.extend(errors.map(|finding| Located { file: &file, finding }.render(&turn.reply)));
        } else if matches!(case.source, Some(Source::Live | Source::Recorded)) {
            let reply = turn.reply.split_whitespace().collect::<Vec<_>>().join(" ");
            details.push(output::paint(DIM, format_args!("{file}: {}", clip(&reply, 300))));
        }
    }
    let details: String =
        details.iter().flat_map(|text| text.lines()).map(|line| format!("\n        {line}")).collect();
    format!("  {mark} {}{asides}{details}", output::plain(&case.name))
}

fn asides(case: &Verdict) -> Vec<String> {
    let has_passed = case.outcome == Outcome::Passed;
    let terms: Vec<&str> = case.matched.iter().filter_map(|found| found.message.split(" matched ").next()).collect();
    let turns = case.shown().into_iter().flat_map(|sample| &sample.turns);
    let scores = turns.filter_map(|turn| Some(format!("scored {} of 5", turn.score.as_ref()?.value)));
    let asides = [
        (!has_passed).then(|| format!("line {}", case.line)),
        (case.source == Some(Source::Recorded)).then(|| "recorded".to_owned()),
        (case.samples.len() > 1).then(|| format!("{} of {}", case.passes(), case.samples.len())),
        (has_passed && !terms.is_empty()).then(|| format!("has {}", terms.join(", "))),
    ];
    asides.into_iter().flatten().chain(scores).collect()
}

pub fn comparison(comparison: &Comparison) -> String {
    let [first, second] = &comparison.sides;
    let tally = |case: &Verdict| match case.outcome {
        Outcome::Error => "could not run".to_owned(),
        _ => format!("{}/{}", case.passes(), case.samples.len()),
    };
    let rate = |rate: Option<Rate>| rate.map_or("not all ran".to_owned(), |rate| rate.to_string());
    let mut rows = vec![[String::new(), first.label.clone(), second.label.clone()]];
    let pairs = first.report.cases.iter().zip(&second.report.cases);
    rows.extend(pairs.map(|(one, other)| [clip(&one.name, 40), tally(one), tally(other)]));
    rows.push(Default::default());
    rows.push(["Passed (95% interval)".to_owned(), rate(first.report.compliance), rate(second.report.compliance)]);
    rows.push(["No canon error".to_owned(), rate(first.canon), rate(second.canon)]);
    let difference = comparison.difference.map(|difference| {
        let [rate, low, high] = [difference.rate, difference.low, difference.high].map(|share| share * 100.0);
        let reading = match (low > 0.0, high < 0.0) {
            (true, _) => format!("{} passes more often", second.label),
            (_, true) => format!("{} passes more often", first.label),
            _ => "these samples do not tell the two apart".to_owned(),
        };
        output::plain(format_args!("\n\nDifference: {rate:+.0} points ({low:+.0} to {high:+.0}); {reading}."))
    });
    output::table(&rows) + &difference.unwrap_or_default()
}
