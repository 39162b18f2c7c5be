//! The findings that a team has seen already, so that only new ones fail.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::digest::digest;
use crate::text::fold_phrase;
use crate::vault::{NotePath, Problem};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: Vec<Known>,
}

#[derive(Serialize, Deserialize)]
pub struct Known {
    pub path: NotePath,
    pub rule: String,
    pub fingerprint: String,
    /// Only for whoever reads the diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// Of a finding's rule and words. Lines may shift, so they are no part of it.
pub fn fingerprint<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    digest(parts.into_iter().map(fold_phrase))
}

impl Baseline {
    pub fn new(findings: impl IntoIterator<Item = Known>) -> Self {
        Self { version: VERSION, findings: findings.into_iter().collect() }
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

    pub fn excuses(&self) -> Excuses<'_> {
        let mut left: HashMap<_, Vec<&Known>> = HashMap::new();
        self.findings.iter().for_each(|it| left.entry((it.path.clone(), it.fingerprint.clone())).or_default().push(it));
        Excuses(left)
    }
}

/// A baseline's entries, each of which excuses one finding.
pub struct Excuses<'a>(HashMap<(NotePath, String), Vec<&'a Known>>);

impl Excuses<'_> {
    pub fn take(&mut self, path: &NotePath, fingerprint: &str) -> bool {
        self.0.get_mut(&(path.clone(), fingerprint.to_owned())).and_then(Vec::pop).is_some()
    }

    pub fn unused(&self) -> impl Iterator<Item = &Known> {
        self.0.values().flatten().copied()
    }
}
