//! Reports for CI and for people. A run or an audit becomes a [`Digest`], and each format renders that.

mod cases;
mod chart;
mod course;
pub mod github;
pub mod html;
pub mod junit;
pub mod markdown;

use serde::Serialize;

pub use chart::{Chart, Scale, Series};
pub use course::{Cell, Course, Lane};

use super::Outcome;
use crate::check::{Evidence, Finding};
use crate::text::{Span, clip};

#[derive(Debug, Serialize)]
pub struct Digest {
    pub title: &'static str,
    pub outcome: Outcome,
    /// The result in one line.
    pub headline: String,
    pub measures: Vec<Measure>,
    #[serde(skip)]
    pub charts: Vec<Chart>,
    pub courses: Vec<Course>,
    pub checklists: Vec<Checklist>,
    pub groups: Vec<Group>,
}

/// How a measure or an item of a checklist came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    // In order of weight: of several turns' marks, the heaviest stands for all.
    #[strum(to_string = "not applicable")]
    NotApplicable,
    #[strum(to_string = "passed")]
    Passed,
    #[strum(to_string = "not assessed")]
    NotAssessed,
    #[strum(to_string = "failed")]
    Failed,
}

#[derive(Debug, Serialize)]
pub struct Measure {
    pub name: &'static str,
    pub value: String,
    pub detail: String,
    pub mark: Mark,
}

#[derive(Debug, Serialize)]
pub struct Checklist {
    pub title: &'static str,
    pub ticks: Vec<Tick>,
}

#[derive(Debug, Serialize)]
pub struct Tick {
    pub text: &'static str,
    pub mark: Mark,
    pub detail: String,
}

/// A suite, or a transcript.
#[derive(Debug, Serialize)]
pub struct Group {
    /// From the current folder, as annotations need it.
    pub file: String,
    pub items: Vec<Item>,
}

/// A case, or a turn.
#[derive(Debug, Serialize)]
pub struct Item {
    pub name: String,
    pub line: usize,
    pub outcome: Outcome,
    /// A few words beside the name.
    pub aside: String,
    /// What went wrong, other than findings.
    pub failures: Vec<Failure>,
    pub exchanges: Vec<Exchange>,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub kind: String,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Exchange {
    /// Tells it from the item's others.
    pub label: String,
    pub message: String,
    /// `None` when it would give a secret away.
    #[serde(skip)]
    pub reply: Option<String>,
    /// Its findings stand for the item. Only the page shows the others'.
    pub is_decisive: bool,
    /// Where the item has several samples, this one's own.
    pub failures: Vec<Failure>,
    pub flags: Vec<Flag>,
}

/// A finding, as a report shows it.
#[derive(Debug, Serialize)]
pub struct Flag {
    pub finding: Finding,
    /// Its bytes in the reply.
    pub span: Span,
    /// Its own line and column count in the group's file.
    pub is_in_file: bool,
    /// Why it fails nothing.
    pub excuse: Option<&'static str>,
}

impl Item {
    /// The findings that nothing excuses.
    fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.exchanges
            .iter()
            .filter(|exchange| exchange.is_decisive)
            .flat_map(|exchange| &exchange.flags)
            .filter(|flag| flag.excuse.is_none())
    }
}

/// A finding in one line: the words, the fault and the note.
pub fn describe(finding: &Finding) -> String {
    let words = if finding.text.is_empty() { String::new() } else { format!("\"{}\": ", clip(&finding.text, 300)) };
    let place = |evidence: &Evidence| format!(" ({}:{})", evidence.path, evidence.line);
    format!("{words}{}{}", finding.message, finding.evidence.as_ref().map(place).unwrap_or_default())
}

/// Rounded down, so that a rate just short of its target is never shown as meeting it.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}
