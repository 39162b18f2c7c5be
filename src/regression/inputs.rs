//! What a recording was made from, and whether it still holds.
//!
//! While the prompt is the same, nothing that the model read has changed. When it differs, the basis tells whether
//! that matters, and the other digests tell whose change it was, the user's or ours.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::basis::{Basis, Difference};
use super::digest::digest;
use super::script::{Briefing, Reader, Script};
use super::{Case, Job};
use crate::context::Template;
use crate::play::prompt::Window;
use crate::vault::{Problem, SETTINGS_FILE};

const RELEASE: &str = env!("CARGO_PKG_VERSION");
const TEMPLATES: [Template; 5] =
    [Template::Narrator, Template::Turn, Template::Full, Template::Light, Template::Reference];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Inputs {
    pub model: String,
    window: usize,
    release: String,
    prompt: String,
    case: String,
    vault: String,
    /// The notes drawn on, the settings and the user's own templates, by path.
    files: BTreeMap<String, String>,
    /// The first release kept none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}

pub(super) enum Freshness {
    Fresh,
    /// Only this program has changed. With the notice.
    Older(String),
    /// With what the user has changed, and how.
    Stale(String, Vec<Difference>),
}

fn of_prompt(briefing: &Briefing) -> String {
    digest(std::iter::once(&briefing.blank.system).chain(&briefing.cues))
}

/// Assertions are left out: the model never sees them.
fn of_case(case: &Case) -> String {
    let messages: Vec<&str> = case.steps.iter().map(|step| step.message.as_str()).collect();
    let state: Vec<_> = case.state.iter().map(|pin| (&pin.subject, &pin.key, &pin.values)).collect();
    digest([json!([messages, case.scene.at, case.scene.with, case.scene.pc, state]).to_string()])
}

fn own_files() -> impl Iterator<Item = String> {
    TEMPLATES.into_iter().map(Template::path).chain([SETTINGS_FILE.to_owned()])
}

fn paths(script: &Script, briefing: &Briefing) -> impl Iterator<Item = String> {
    briefing.drawn.keys().map(|id| script.campaign()[*id].path.to_string())
}

impl Inputs {
    pub fn new(script: &Script, briefing: &Briefing, model: &str) -> Self {
        let stage = script.job.stage;
        let paths = paths(script, briefing).chain(own_files());
        Self {
            model: model.to_owned(),
            window: briefing.reader.window.0,
            release: RELEASE.to_owned(),
            prompt: of_prompt(briefing),
            case: of_case(script.job.case),
            vault: stage.digest().to_owned(),
            files: paths.filter_map(|path| Some((path.clone(), stage.digest_of(&path)?))).collect(),
            basis: Some(Basis::new(script.campaign(), briefing.scenes.clone(), &briefing.drawn)),
        }
    }

    /// The state to replay in, unless the suite wants today's.
    pub fn pinned(&self, job: Job) -> Option<&Basis> {
        self.basis.as_ref().filter(|_| job.suite.is_pinned)
    }

    pub fn reader(&self) -> Reader {
        Reader { window: Window(self.window), is_manual: self.model == "manual" }
    }

    pub fn freshness(&self, script: &Script) -> Result<Freshness, Problem> {
        let (stage, briefing) = (script.job.stage, script.briefing(self.reader())?);
        let older = |how: &str| Freshness::Older(format!("recorded by canon {}; {how}", self.release));
        if of_prompt(&briefing) == self.prompt {
            return Ok(if self.release == RELEASE { Freshness::Fresh } else { older("the prompt is the same") });
        }
        if of_case(script.job.case) != self.case {
            return Ok(Freshness::Stale("the case".to_owned(), Vec::new()));
        }
        let (campaign, is_same_vault) = (script.campaign(), stage.digest() == self.vault);
        let is_changed = |path: &String| stage.digest_of(path).as_ref() != self.files.get(path);
        let mut changed: BTreeSet<String> = own_files().filter(is_changed).collect();
        let differences = self.basis.iter().flat_map(|it| it.differences(campaign, stage.whole(), &briefing.drawn));
        let pinned = self.pinned(script.job).filter(|_| !is_same_vault);
        if let Some(basis) = pinned {
            changed.extend(basis.undermined(campaign, stage.whole()).into_iter().map(str::to_owned));
        } else {
            // In a vault that has not changed, it is our choice of notes that has.
            let newly_drawn = paths(script, &briefing).filter(|_| !is_same_vault);
            changed.extend(self.files.keys().cloned().chain(newly_drawn).filter(is_changed));
        }
        Ok(if !changed.is_empty() {
            let differences = differences.filter(|it| changed.contains(&it.path)).collect();
            Freshness::Stale(Vec::from_iter(changed).join(", "), differences)
        } else if is_same_vault || self.release != RELEASE {
            older("this one words the prompt differently, so record again when you can")
        } else if pinned.is_some() {
            Freshness::Fresh
        } else {
            Freshness::Stale("a note that bears on the scene".to_owned(), differences.collect())
        })
    }
}
