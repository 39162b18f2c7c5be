//! What `watch` reports: text to read, or one JSON object to a line.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::answer::Located;
use crate::campaign::health::Diagnosis;
use crate::check::Finding;
use crate::cli::options::Format;
use crate::cli::output::{self, BOLD, DIM, YELLOW};
use crate::cli::test;
use crate::regression::Report;
use crate::vault::NotePath;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    Ready {
        notes: usize,
    },
    Changed {
        paths: Vec<NotePath>,
    },
    Problem(Diagnosis),
    Context {
        turn: usize,
        message: String,
        #[serde(skip)]
        heading: String,
        #[serde(flatten)]
        block: Value,
    },
    Finding {
        turn: usize,
        #[serde(flatten)]
        finding: Value,
        #[serde(skip)]
        rendered: String,
    },
    Test(Report),
}

impl Event {
    pub fn finding(turn: usize, file: &str, finding: &Finding, note: &str) -> Self {
        let located = Located { file, finding };
        Self::Finding { turn, finding: json!(located), rendered: located.render(note) }
    }

    /// Says whether anyone is still reading.
    pub fn report(&self, format: Format) -> Result<bool> {
        if format == Format::Json {
            return output::json(self);
        }
        output::print(match self {
            Self::Ready { notes } => {
                output::aside(format_args!("Watching {}. Ctrl-C stops.", output::count(*notes, "note")));
                return Ok(true);
            }
            Self::Changed { paths } => {
                let more = if paths.len() > 3 { format!(" and {} more", paths.len() - 3) } else { String::new() };
                output::paint(
                    DIM,
                    format_args!(
                        "changed: {}{more}",
                        paths.iter().take(3).map(NotePath::as_str).collect::<Vec<_>>().join(", ")
                    ),
                )
            }
            Self::Problem(found) => format!("{} {}", output::paint(YELLOW, "problem:"), output::plain(&found.problem)),
            Self::Context { turn, heading, block, .. } => {
                let joint = if heading.is_empty() { "" } else { ": " };
                format!(
                    "\n{}\n{}\n",
                    output::paint(BOLD, format_args!("── Turn {turn}{joint}{heading}")),
                    output::plain(block["text"].as_str().unwrap_or_default())
                )
            }
            Self::Finding { rendered, .. } => rendered.clone(),
            Self::Test(report) => test::render(report, false),
        })
    }
}
