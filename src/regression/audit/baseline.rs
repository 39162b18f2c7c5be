//! The findings that a team has seen already, so that only new ones fail.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Session;
use crate::check::Finding;
use crate::regression::digest::digest;
use crate::text::{Prose, clip, fold_phrase};
use crate::vault::{NotePath, Problem};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: Vec<Known>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    path: NotePath,
    rule: String,
    fingerprint: String,
    /// Only for whoever reads the diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

/// Of the rule, the words and their sentence. Lines and turns may shift, and messages be reworded.
pub(super) fn fingerprint(finding: &Finding, reply: &Prose) -> String {
    let mut sentences = reply.sentences.iter().map(|sentence| reply.bytes(&sentence.tokens));
    let sentence = sentences.find(|bytes| finding.start < bytes.end).and_then(|bytes| reply.text.get(bytes));
    digest([finding.rule.name(), &finding.text, sentence.unwrap_or_default()].map(fold_phrase))
}

impl Baseline {
    pub fn of(sessions: &[Session]) -> Self {
        let known = sessions.iter().flat_map(|session| {
            session.turns.iter().flat_map(|turn| &turn.findings).map(|noted| Known {
                path: session.source.path.clone(),
                rule: noted.finding.rule.name().to_owned(),
                fingerprint: noted.fingerprint.clone(),
                text: (!noted.spoils).then(|| clip(&noted.finding.text, 80)),
            })
        });
        Self { version: VERSION, findings: known.collect() }
    }

    /// `name` is for errors.
    pub fn parse(name: &str, text: &str) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let problem = |error: serde_json::Error| {
            let message = format!("this is not a baseline ({error}); write one with --write-baseline");
            Problem::new(name, Some(error.line()), message)
        };
        if serde_json::from_str::<Versioned>(text).map_err(problem)?.version > VERSION {
            return Err(Problem::new(name, None, "this baseline is from a later release; upgrade canon"));
        }
        serde_json::from_str(text).map_err(problem)
    }

    /// Marks the findings that it holds, each entry excusing one. Returns how many of the entries for
    /// these sessions no longer occur, leaving out a judge's, which come and go.
    pub fn excuse(&self, sessions: &mut [Session]) -> usize {
        let mut gone = 0;
        for Session { source, turns, .. } in sessions {
            let mut own: HashMap<&str, Vec<&Known>> = HashMap::new();
            for known in self.findings.iter().filter(|known| known.path == source.path) {
                own.entry(&known.fingerprint).or_default().push(known);
            }
            for noted in turns.iter_mut().flat_map(|turn| &mut turn.findings) {
                noted.is_new &= own.get_mut(noted.fingerprint.as_str()).and_then(Vec::pop).is_none();
            }
            gone += own.values().flatten().filter(|known| !known.rule.starts_with("judge-")).count();
        }
        gone
    }
}
