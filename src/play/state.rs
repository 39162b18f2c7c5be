//! Who was dead and what the party knew at a turn, by the notes of the time.

use std::collections::BTreeMap;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use crate::campaign::{Campaign, Secret, Status};
use crate::text::fold_phrase;

const ACTIVE: &str = "active";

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
                state.status.insert(campaign.reference(id), status.to_string());
            }
            let known = entity.secrets().into_iter().filter(|secret| campaign.is_known_to_party(&secret.known_to));
            state.revealed.extend(known.map(|secret| (secret_key(&campaign.reference(id), &secret), true)));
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
