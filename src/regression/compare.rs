//! Two runs of the same cases, side by side.

use serde::Serialize;

use super::rate::Difference;
use super::verdict::Sample;
use super::{Rate, Report, Verdict};

#[derive(Debug, Serialize)]
pub struct Side {
    pub label: String,
    /// The share of samples in which no rule found an error, whatever the other assertions say.
    pub canon: Option<Rate>,
    #[serde(flatten)]
    pub report: Report,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub sides: [Side; 2],
    /// The second side's pass rate less the first's, if every case ran on both.
    pub difference: Option<Difference>,
}

impl Comparison {
    pub fn new(runs: [(String, Report); 2]) -> Self {
        let [first, second] = runs.map(|(label, report)| {
            let canon = Rate::of(report.cases.iter().flat_map(Verdict::trials).map(Sample::is_canon))
                .filter(|_| report.compliance.is_some());
            Side { label, canon, report }
        });
        let difference =
            second.report.compliance.zip(first.report.compliance).map(|(after, before)| after.less(before));
        Self { sides: [first, second], difference }
    }
}
