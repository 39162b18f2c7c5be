//! An account of what the marks withhold and why, and of where they may have failed.

use serde::Serialize;

use super::{Campaign, Origin, PassageId};
use crate::text::vocabulary::FUNCTION_WORDS;
use crate::text::{FastMap, padded};
use crate::vault::visibility::{Carrier, Cue, Ground, Visibility};
use crate::vault::{NotePath, Problem};

/// A note, or a run of its passages, that some may not read.
#[derive(Serialize)]
pub struct Withheld<'a> {
    pub path: &'a NotePath,
    /// `None` for all of the note.
    pub line: Option<usize>,
    pub visibility: Visibility,
    pub carrier: Option<Carrier>,
    pub why: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// In the order of the notes. `with_text` is for the game master's eyes.
pub fn account(campaign: &Campaign, with_text: bool) -> Vec<Withheld<'_>> {
    let mut found = Vec::new();
    for id in campaign.every_id() {
        let entity = &campaign[id];
        let row = |line, ground: Option<Ground>, passages: &[PassageId]| Withheld {
            path: &entity.path,
            line,
            visibility: ground.map_or(Visibility::Withheld, |ground| ground.visibility),
            carrier: ground.map(|ground| ground.carrier),
            why: ground.map_or("in a scenario that has not begun".to_owned(), |it| match it.cue {
                Cue::Secret => format!("by its {}", it.carrier),
                cue => format!("{cue}, by its {}", it.carrier),
            }),
            text: with_text
                .then(|| passages.iter().map(|id| campaign[*id].text.as_str()).collect::<Vec<_>>().join(" ")),
        };
        let whole = entity.ground.filter(|_| !campaign.is_disclosed(entity));
        let is_own = |id: &PassageId| whole.is_none() || campaign[*id].secrecy.ground != whole;
        let (own, rest): (Vec<_>, Vec<_>) =
            campaign.marked(id).filter(|id| campaign.visibility_of(*id) > Visibility::Open).partition(is_own);
        if whole.is_some() || campaign.is_ahead(id) {
            found.push(row((entity.kind_origin == Some(Origin::Heading)).then_some(entity.line), whole, &rest));
        }
        for run in
            own.chunk_by(|a, b| a.index + 1 == b.index && campaign[*a].secrecy.ground == campaign[*b].secrecy.ground)
        {
            found.push(row(Some(campaign[run[0]].line), campaign[run[0]].secrecy.ground, run));
        }
    }
    found
}

/// Each heading or label of open text that looks like a mark and was not taken as one.
pub(super) fn doubts(campaign: &Campaign) -> Vec<Problem> {
    let is_open = |note: &&super::Note| note.entities.first().is_some_and(|entity| !entity.is_hidden());
    let doubts = campaign.notes().filter(is_open).flat_map(|note| note.doubts.iter().map(move |doubt| (note, doubt)));
    let problem = |(note, (line, title)): (&super::Note, &(usize, String))| {
        Problem::new(
            &note.path,
            Some(*line),
            format!("`{title}` is read as open; if it is a secret, add `(secret)` to it"),
        )
    };
    doubts.map(problem).collect()
}

/// Each open passage that has half of a secret's wording, or a long stretch of it.
pub(super) fn repeats(campaign: &Campaign) -> Vec<Problem> {
    /// In words.
    const RUN: usize = 4;
    const ENOUGH_RUNS: usize = 10;
    let is_telling = |run: &&[&str]| run.iter().any(|word| !FUNCTION_WORDS.has(word) && !campaign.is_in_a_name(word));
    let secrets = campaign.worded_secrets().iter().map(|(id, words)| (*id, Vec::from_iter(words.split_whitespace())));
    let secrets: Vec<_> = secrets.collect();
    // Each run of words, with a secret that has it and how many runs that secret has.
    let mut runs: FastMap<&[&str], (PassageId, usize)> = FastMap::default();
    for (id, words) in secrets.iter().filter(|(_, words)| words.len() > RUN) {
        let own: Vec<&[&str]> = words.windows(RUN).filter(is_telling).collect();
        runs.extend(own.iter().map(|run| (*run, (*id, own.len()))));
    }
    let repeat = |id: PassageId| {
        let text = padded(&campaign[id].text);
        let words: Vec<&str> = text.split_whitespace().collect();
        let mut shared: Vec<&(PassageId, usize)> = words.windows(RUN).filter_map(|run| runs.get(run)).collect();
        shared.sort();
        let is_enough = |same: &&[&(PassageId, usize)]| {
            same.len() > 1 && (same.len() * 2 >= same[0].1 || same.len() >= ENOUGH_RUNS)
        };
        let (secret, _) = shared.chunk_by(|a, b| a == b).find(is_enough)?[0];
        let (path, line) = (&campaign[secret.entity].path, campaign[*secret].line);
        let message = format!("this repeats the secret at {path}:{line}; mark it too, or reveal that one");
        Some(Problem::new(&campaign[id.entity].path, Some(campaign[id].line), message))
    };
    let open = campaign.ids().filter(|_| !runs.is_empty()).flat_map(|id| campaign.passages(id));
    let mut found: Vec<Problem> =
        open.filter(|id| campaign.visibility_of(*id) <= Visibility::Narrator).filter_map(repeat).collect();
    found.dedup();
    found
}
