//! An account of what the marks withhold and why, and of where they may have failed.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Campaign, EntityId, Origin, PassageId};
use crate::text::padded;
use crate::text::vocabulary::FUNCTION_WORDS;
use crate::vault::visibility::{Carrier, Ground, Visibility};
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
            why: ground.map_or("in a scenario that has not begun".to_owned(), |it| {
                format!("{}, by its {}", it.cue, it.carrier)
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

/// Each open passage that has a telling run of a secret's words.
pub(super) fn repeats(campaign: &Campaign) -> Vec<Problem> {
    const RUN: usize = 6;
    const SHORTEST: usize = 4;
    let is_telling = |run: &&[&str]| {
        run.iter().filter(|word| !FUNCTION_WORDS.has(word) && !campaign.is_in_a_name(word)).count() * 2 >= run.len()
    };
    let mut runs: FxHashMap<String, PassageId> = FxHashMap::default();
    for (id, words) in campaign.worded_secrets().iter().filter(|(_, words)| words.len() >= SHORTEST) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        runs.extend(words.windows(RUN.min(words.len())).filter(is_telling).map(|run| (run.join(" "), *id)));
    }
    let is_open = |id: &PassageId| !runs.is_empty() && campaign.visibility_of(*id) <= Visibility::Narrator;
    let mut first: FxHashMap<(EntityId, PassageId), Problem> = FxHashMap::default();
    for id in campaign.ids().flat_map(|id| campaign.passages(id)).filter(is_open) {
        let text = padded(&campaign[id].text);
        let words: Vec<&str> = text.split_whitespace().collect();
        let Some(secret) =
            (SHORTEST..=RUN).flat_map(|length| words.windows(length)).find_map(|run| runs.get(&run.join(" ")))
        else {
            continue;
        };
        if let Entry::Vacant(place) = first.entry((id.entity, *secret)) {
            let (path, line) = (&campaign[secret.entity].path, campaign[*secret].line);
            let message = format!("this repeats the secret at {path}:{line}; mark it too, or reveal that one");
            place.insert(Problem::new(&campaign[id.entity].path, Some(campaign[id].line), message));
        }
    }
    let mut found: Vec<Problem> = first.into_values().collect();
    found.sort();
    found
}
