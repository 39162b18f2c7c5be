//! How far an adventure has come, as its scenario notes say.

use std::collections::HashSet;

use super::extract::Extract;
use super::{Campaign, Entity, EntityId, Fact, Field, Kind, Origin, Status};
use crate::text::{fold_phrase, natural_order};
use crate::vault::visibility::Ground;
use crate::vault::{Keyed, plain_text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Upcoming,
    Current,
    Done,
}

/// `goal` and `order` are fields only here. In a person's note they are prose.
pub(super) fn read_keys(extract: &mut Extract, keys: &[Keyed]) {
    for Keyed { entry, .. } in keys.iter().filter(|key| !key.ground.is_some_and(Ground::hides)) {
        let Ok(field @ (Field::Goal | Field::Order)) = entry.key.parse() else { continue };
        let text = plain_text(&entry.values.join(" "));
        extract.passages.retain(|passage| passage.line != entry.line || passage.secrecy.hides());
        extract.facts.extend((!text.is_empty()).then(|| Fact::new(field, text, entry.line, Origin::Key)));
    }
}

impl Entity {
    /// A scenario with no status is an ordinary note. One whose status is misspelt stays withheld.
    pub fn stage(&self) -> Option<Stage> {
        let status = (self.kind == Kind::Scenario).then(|| self.text(Field::Status))??;
        Some(match Status::read(&status) {
            Some(Status::Resolved) => Stage::Done,
            Some(Status::Active) => Stage::Current,
            _ => match fold_phrase(&status).as_str() {
                "current" => Stage::Current,
                _ => Stage::Upcoming,
            },
        })
    }

    /// A scenario's place in the sequence. It may be a fraction, so that one can be slipped in.
    pub fn order(&self) -> Option<f64> {
        self.text(Field::Order)?.parse().ok().filter(|order: &f64| order.is_finite())
    }
}

impl Campaign {
    /// Of the scenarios at a stage that the audience may know of, the one that is played first.
    pub fn first_scenario(&self, stage: Stage) -> Option<EntityId> {
        let order = |id: &EntityId| self[*id].order().unwrap_or(f64::MAX);
        self.of_kind(Kind::Scenario).filter(|id| self[*id].stage() == Some(stage)).min_by(|a, b| {
            order(a).total_cmp(&order(b)).then_with(|| natural_order(self[*a].path.as_str(), self[*b].path.as_str()))
        })
    }

    pub fn current_scenario(&self) -> Option<EntityId> {
        self.first_scenario(Stage::Current)
    }

    /// Whether it is a later scenario, or waits for one.
    pub fn is_ahead(&self, id: EntityId) -> bool {
        self.ahead.contains(&id)
    }

    pub(super) fn find_ahead(&self) -> HashSet<EntityId> {
        let upcoming: Vec<EntityId> = self.every_id().filter(|id| self[*id].stage() == Some(Stage::Upcoming)).collect();
        let names: HashSet<String> =
            upcoming.iter().flat_map(|id| [&self[*id].name, self[*id].path.stem()].map(fold_phrase)).collect();
        let waits = |id: &EntityId| {
            self[*id].fact(Field::WaitsFor).is_some_and(|fact| {
                let mut written = fact.links.iter().chain(&fact.values).filter_map(|link| link.rsplit('/').next());
                written.any(|name| names.contains(&fold_phrase(name)))
            })
        };
        self.every_id().filter(waits).chain(upcoming.iter().copied()).collect()
    }
}
