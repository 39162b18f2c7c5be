//! Tables that take a pass over every note, kept in the cache for as long as no note changes.

use std::collections::HashSet;

use serde::Serialize;
use serde::de::DeserializeOwned;
use strum::IntoEnumIterator;

use super::Audience;
use crate::vault::cache::{Cache, Digest};

#[derive(Clone, Copy, Hash, strum::EnumIter)]
pub(super) enum Table {
    Whereabouts,
    NameWords,
    Spellings,
    Secrets,
    Unnamed,
}

/// By default nothing is kept, as for a campaign that is not just what the files say.
#[derive(Default)]
pub(super) struct Tables(Option<(Cache, Digest, Audience)>);

impl Tables {
    /// The kind of its files in the cache.
    pub const CACHED: &str = "table";

    pub fn new(cache: Cache, state: Digest, audience: Audience) -> Self {
        Self(Some((cache, state, audience)))
    }

    /// All that may be kept for one state of the notes.
    pub fn keys(state: Digest) -> HashSet<Digest> {
        Table::iter()
            .flat_map(|table| Audience::iter().map(move |audience| Digest::of((state, audience, table))))
            .collect()
    }

    pub fn get_or<T: Serialize + DeserializeOwned>(&self, table: Table, work_out: impl FnOnce() -> T) -> T {
        let Some((cache, state, audience)) = &self.0 else { return work_out() };
        let key = Digest::of((state, audience, table));
        cache.load(Self::CACHED, key).unwrap_or_else(|| {
            let value = work_out();
            cache.save(Self::CACHED, key, &value);
            value
        })
    }
}
