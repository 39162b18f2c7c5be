//! A scene in a form that outlives the campaign's ids.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::campaign::{Campaign, EntityId, Kind};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct SceneRecord {
    pub at: Option<String>,
    pub pcs: Vec<String>,
    pub present: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub companions: Vec<String>,
}

impl SceneRecord {
    pub fn of(campaign: &Campaign, scene: &Scene) -> Self {
        let all = |ids: &[EntityId]| ids.iter().map(|id| campaign.reference(*id)).collect();
        let at = scene.place.map(|id| campaign.reference(id));
        Self { at, pcs: all(&scene.pcs), present: all(&scene.present), companions: all(&scene.companions) }
    }

    /// Whoever no longer has a note is left out.
    pub fn scene(&self, campaign: &Campaign) -> Scene {
        let all = |names: &[String], kind| names.iter().filter_map(|name| campaign.find(name, &[kind])).collect();
        Scene {
            place: self.at.as_ref().and_then(|name| campaign.find(name, &[Kind::Location])),
            pcs: all(&self.pcs, Kind::Pc),
            companions: all(&self.companions, Kind::Npc),
            present: all(&self.present, Kind::Npc),
        }
    }

    /// Whether it has the same place and people, in any order.
    pub fn is_like(&self, other: &Self) -> bool {
        let people = |scene: &Self| scene.pcs.iter().chain(&scene.present).cloned().collect::<BTreeSet<_>>();
        self.at == other.at && people(self) == people(other)
    }

    /// "The Mill, with Ann and Bo".
    pub fn describe(&self) -> String {
        let place = self.at.as_deref().unwrap_or("No set place");
        if self.present.is_empty() { place.to_owned() } else { format!("{place}, with {}", self.present.join(", ")) }
    }
}
