//! The rules, a file each. A rule's own text is its documentation.
//!
//! To add one, write a file with a [`Definition`] whose `find` compares the reply's claims with the
//! campaign, as `dead_npc.rs` does, and give it a variant of [`Rule`]. A test runs its example.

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
mod repeated_reply;
mod secret_leak;
mod unknown_name;
mod wrong_fact;
mod wrong_item;
mod wrong_number;
mod wrong_place;
mod wrong_time;

use strum::IntoEnumIterator;

use super::{Evidence, Level, Review, Rule};
use crate::text::{Span, fold_phrase};
use crate::vault::yaml;

pub struct Definition {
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
    /// The reply of the turn before, if it needs one.
    pub earlier: &'static str,
    pub message: &'static str,
    pub fires: &'static str,
    pub passes: &'static str,
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// `None` for those of the judge.
    pub fn definition(self) -> Option<&'static Definition> {
        Some(match self {
            Self::PromptLeak => &prompt_leak::RULE,
            Self::SecretLeak => &secret_leak::RULE,
            Self::DeadNpc => &dead_npc::RULE,
            Self::AbsentNpc => &absent_npc::RULE,
            Self::WrongPlace => &wrong_place::RULE,
            Self::Anachronism => &anachronism::RULE,
            Self::MisspelledName => &misspelled_name::RULE,
            Self::UnknownName => &unknown_name::RULE,
            Self::WrongFact => &wrong_fact::RULE,
            Self::WrongItem => &wrong_item::RULE,
            Self::WrongTime => &wrong_time::RULE,
            Self::WrongNumber => &wrong_number::RULE,
            Self::RepeatedReply => &repeated_reply::RULE,
            Self::OffVoice => &off_voice::RULE,
            Self::OffscreenMoment => &offscreen_moment::RULE,
            Self::InventedDetail => &invented_detail::RULE,
            Self::PlayerAgency => &player_agency::RULE,
            Self::IgnoredCondition => &ignored_condition::RULE,
            Self::JudgeMechanic | Self::JudgeRelationship | Self::JudgeContradiction | Self::JudgeSecret => {
                return None;
            }
        })
    }

    /// Those that need no model.
    pub fn defined() -> impl Iterator<Item = (Self, &'static Definition)> {
        Self::iter().filter_map(|rule| Some((rule, rule.definition()?)))
    }

    pub fn named(typed: &str) -> Result<Self, String> {
        let all = || Self::defined().map(|(rule, _)| rule);
        let unknown = || yaml::unknown("rule", &typed.replace('_', "-"), &all().map(Self::name).collect::<Vec<_>>());
        all().find(|rule| fold_phrase(rule.name()) == fold_phrase(typed)).ok_or_else(unknown)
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
    /// Later words with the same cause.
    pub repeats: Vec<Span>,
}

impl Fault {
    fn new(tokens: Span, message: String, evidence: Option<Evidence>) -> Self {
        Self { tokens, message, evidence, fix: None, is_guess: false, is_broad: false, repeats: Vec::new() }
    }
}

/// Keeps the first of the things that share a key, since a fault repeated is one fault.
fn first_of_each<K: std::hash::Hash + Eq>(faults: impl Iterator<Item = (K, Fault)>) -> Vec<Fault> {
    let mut seen = std::collections::HashSet::new();
    faults.filter_map(|(key, fault)| seen.insert(key).then_some(fault)).collect()
}
