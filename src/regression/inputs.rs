//! What a recording was made from, and whether it still holds.
//!
//! The prompt decides: while it is the same, nothing that the model read has changed. The other
//! digests only tell whose change it was, the user's or ours.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Case;
use super::digest::digest;
use super::script::{Briefing, Reader, Script};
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
}

pub(super) enum Freshness {
    Fresh,
    /// Only this program has changed. With the notice.
    Older(String),
    /// With what the user has changed.
    Stale(String),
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

impl Inputs {
    pub fn new(script: &Script, briefing: &Briefing, model: &str) -> Self {
        let stage = script.job.stage;
        let paths = briefing.drawn_on.iter().map(ToString::to_string).chain(own_files());
        Self {
            model: model.to_owned(),
            window: briefing.reader.window.0,
            release: RELEASE.to_owned(),
            prompt: of_prompt(briefing),
            case: of_case(script.job.case),
            vault: stage.digest().to_owned(),
            files: paths.filter_map(|path| Some((path.clone(), stage.digest_of(&path)?))).collect(),
        }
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
            return Ok(Freshness::Stale("the case".to_owned()));
        }
        let is_same_vault = stage.digest() == self.vault;
        // In a vault that has not changed, it is our choice of notes that has.
        let newly_drawn = briefing.drawn_on.iter().filter(|_| !is_same_vault).map(ToString::to_string);
        let mut paths: Vec<String> = self.files.keys().cloned().chain(own_files()).chain(newly_drawn).collect();
        paths.sort();
        paths.dedup();
        paths.retain(|path| stage.digest_of(path).as_ref() != self.files.get(path));
        Ok(if !paths.is_empty() {
            Freshness::Stale(paths.join(", "))
        } else if !is_same_vault && self.release == RELEASE {
            Freshness::Stale("a note that bears on the scene".to_owned())
        } else {
            older("this one words the prompt differently, so record again when you can")
        })
    }
}
