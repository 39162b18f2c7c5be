//! How things stood at a turn, in a form that outlives the campaign's ids.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use crate::campaign::{Campaign, EntityId, Kind, Secret, Status};
use crate::scene::{Scene, Turn};
use crate::text::fold_phrase;

const ACTIVE: &str = "active";

/// The name, or the path where the name could be another's.
pub fn reference(campaign: &Campaign, id: EntityId) -> String {
    let entity = &campaign[id];
    let is_unique = campaign.lookup(&entity.name, &[entity.kind]).is_ok_and(|found| found == id);
    if is_unique { entity.name.clone() } else { entity.path.to_string() }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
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
        let all = |ids: &[EntityId]| ids.iter().map(|id| reference(campaign, *id)).collect();
        let at = scene.place.map(|id| reference(campaign, id));
        Self { at, pcs: all(&scene.pcs), present: all(&scene.present), companions: all(&scene.companions) }
    }

    /// Whoever no longer has a note is left out.
    pub fn scene(&self, campaign: &Campaign) -> Scene {
        let all =
            |names: &[String], kind| names.iter().filter_map(|name| campaign.lookup(name, &[kind]).ok()).collect();
        Scene {
            place: self.at.as_ref().and_then(|name| campaign.lookup(name, &[Kind::Location]).ok()),
            pcs: all(&self.pcs, Kind::Pc),
            companions: all(&self.companions, Kind::Npc),
            present: all(&self.present, Kind::Npc),
        }
    }

    /// A turn in this scene, wherever the message would lead today.
    pub fn turn<'a>(&self, campaign: &'a Campaign, left: Option<&Self>, message: &'a str) -> Turn<'a> {
        Turn::settled(campaign, self.scene(campaign), left.map(|left| left.scene(campaign)), message)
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

/// Who is dead or gone and what the party knows; or the changes to that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub status: BTreeMap<String, String>,
    /// By [`secret_key`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub revealed: BTreeMap<String, bool>,
}

/// Names a secret without telling it, and survives the secrets around it being edited.
pub fn secret_key(owner: &str, secret: &Secret) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(fold_phrase(&secret.text).as_bytes());
    format!("{owner}#{:06x}", hasher.finish() >> 40)
}

impl State {
    pub fn of(campaign: &Campaign) -> Self {
        let mut state = Self::default();
        for id in campaign.ids() {
            let entity = &campaign[id];
            if let status @ (Status::Dead | Status::Missing | Status::Historical) = entity.status() {
                state.status.insert(reference(campaign, id), status.to_string());
            }
            let known = entity.secrets().into_iter().filter(|secret| campaign.is_known_to_party(&secret.known_to));
            state.revealed.extend(known.map(|secret| (secret_key(&reference(campaign, id), &secret), true)));
        }
        state
    }

    /// What turns `earlier` into this.
    pub fn since(&self, earlier: &Self) -> Self {
        fn changes<T: Clone + PartialEq>(
            now: &BTreeMap<String, T>,
            then: &BTreeMap<String, T>,
            usual: &T,
        ) -> BTreeMap<String, T> {
            let changed = now.keys().chain(then.keys()).filter(|key| now.get(*key) != then.get(*key));
            changed.map(|key| (key.clone(), now.get(key).unwrap_or(usual).clone())).collect()
        }
        Self {
            status: changes(&self.status, &earlier.status, &ACTIVE.to_owned()),
            revealed: changes(&self.revealed, &earlier.revealed, &false),
        }
    }

    #[must_use]
    pub fn after(mut self, news: &Self) -> Self {
        self.status.extend(news.status.clone());
        self.status.retain(|_, status| status != ACTIVE);
        self.revealed.extend(news.revealed.clone());
        self.revealed.retain(|_, is_revealed| *is_revealed);
        self
    }
}
