//! The rules, a file each. A rule's own text is its documentation.

mod absent_npc;
mod anachronism;
mod dead_npc;
mod ignored_condition;
mod invented_detail;
mod misspelled_name;
mod off_voice;
mod offscreen_moment;
mod player_agency;
mod prompt_leak;
pub(super) mod secret_leak;
mod unknown_name;
mod wrong_fact;
mod wrong_place;

use super::{Evidence, Level, Review};
use crate::text::{Span, fold_phrase};
use crate::vault::yaml;

/// In order of precedence: where two claim the same words, the earlier one reports.
pub static RULES: &[Rule] = &[
    prompt_leak::RULE,
    secret_leak::RULE,
    dead_npc::RULE,
    absent_npc::RULE,
    wrong_place::RULE,
    anachronism::RULE,
    misspelled_name::RULE,
    unknown_name::RULE,
    wrong_fact::RULE,
    off_voice::RULE,
    offscreen_moment::RULE,
    invented_detail::RULE,
    player_agency::RULE,
    ignored_condition::RULE,
];

pub struct Rule {
    pub name: &'static str,
    pub level: Level,
    pub needs_english: bool,
    /// Completes "Fires when the reply ...".
    pub summary: &'static str,
    pub explanation: &'static str,
    pub example: Example,
    pub(super) find: fn(&Review) -> Vec<Fault>,
}

/// Set in the template campaign, against which a test runs it.
pub struct Example {
    pub message: &'static str,
    pub fires: &'static str,
    pub passes: &'static str,
}

impl Rule {
    pub fn named(typed: &str) -> Result<&'static Self, String> {
        let names: Vec<&str> = RULES.iter().map(|rule| rule.name).collect();
        RULES
            .iter()
            .find(|rule| fold_phrase(rule.name) == fold_phrase(typed))
            .ok_or_else(|| yaml::unknown("rule", &typed.replace('_', "-"), &names))
    }
}

/// What a rule reports, before it is given a level and a position.
pub(super) struct Fault {
    pub tokens: Span,
    pub message: String,
    pub evidence: Option<Evidence>,
    pub fix: Option<String>,
    /// The notes only suggest the fact, so this is at most a warning.
    pub is_guess: bool,
    /// It concerns a whole sentence, in which other faults may still stand.
    pub is_broad: bool,
}

impl Fault {
    fn new(tokens: Span, message: String, evidence: Option<Evidence>) -> Self {
        Self { tokens, message, evidence, fix: None, is_guess: false, is_broad: false }
    }
}

/// Keeps the first of the things that share a key, since a fault repeated is one fault.
fn first_of_each<K: std::hash::Hash + Eq>(faults: impl Iterator<Item = (K, Fault)>) -> Vec<Fault> {
    let mut seen = std::collections::HashSet::new();
    faults.filter_map(|(key, fault)| seen.insert(key).then_some(fault)).collect()
}
