//! The notes as they were last read, and their copy in the cache.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Standing;
use super::note::Note;
use super::progress::Progress;
use super::search::Store;
use super::tables::Tables;
use crate::vault::cache::{Cache, Digest};
use crate::vault::{Copies, LARGEST_FILE, Version};

const CACHED: &str = "notes";
/// A smaller vault is read in a few milliseconds, and is not worth a cache.
const FEWEST_CACHED_BYTES: u64 = 64 << 10;
/// An edit costs the writing and indexing of one part, and every run the opening of all.
const BYTES_IN_PART: u64 = 256 << 10;
/// Each stays open while its notes are in use.
const MOST_PARTS: u64 = 32;
/// What opening a file costs, in the bytes that could be parsed meanwhile.
const OPENING: u64 = 200;

#[derive(Serialize, Deserialize)]
pub(super) struct Shelved {
    pub version: Version,
    /// Whether a later change to the file must also change its version.
    pub is_settled: bool,
    pub note: Arc<Note>,
}

#[derive(Default)]
pub(super) struct Shelf {
    /// Of the settings that the notes were read with.
    pub settings: Digest,
    /// In the order of their paths.
    pub notes: Vec<Shelved>,
}

impl Shelf {
    /// Whatever the cache has that was read with these settings.
    pub fn load(cache: &Cache, settings: Digest) -> Self {
        let parts =
            cache.keys(CACHED).into_par_iter().filter_map(|key| cache.load::<(Digest, Vec<Shelved>)>(CACHED, key));
        let mut notes: Vec<Shelved> =
            parts.filter(|(own, _)| *own == settings).flat_map_iter(|(_, notes)| notes).collect();
        notes.par_sort_unstable_by(|a, b| a.note.path.cmp(&b.note.path));
        // Two runs at once may each have saved a part. Either will do, as each note has its version.
        notes.dedup_by(|a, b| a.note.path == b.note.path);
        Self { settings, notes }
    }

    /// The folders with a rulebook's name that these notes were read as the campaign's own in.
    pub fn own_folders(&self) -> Vec<String> {
        let own = self.notes.iter().filter(|it| it.note.standing == Standing::Canon);
        let folders: BTreeSet<&String> = own.filter_map(|it| Some(&it.note.doubt.as_ref()?.folder)).collect();
        folders.into_iter().cloned().collect()
    }

    /// Of all that the notes say.
    pub fn state(&self) -> Digest {
        Digest::of(self.notes.iter().map(|shelved| shelved.note.digest).collect::<Vec<_>>())
    }

    /// Leaves nothing in the cache but what these notes say, and gives the successor of `index` for them.
    pub fn publish(&self, cache: Option<&Cache>, index: &Store, listing: Digest, progress: Progress) -> Store {
        let size: u64 = self.notes.iter().map(|shelved| shelved.version.length.min(LARGEST_FILE) + OPENING).sum();
        let count = (size / BYTES_IN_PART).min(MOST_PARTS).next_power_of_two();
        let mut parts: Vec<Vec<&Shelved>> = vec![Vec::new(); count as usize];
        for shelved in &self.notes {
            parts[(Digest::of(&shelved.note.path).0 % count) as usize].push(shelved);
        }
        let used = cache.filter(|_| size >= FEWEST_CACHED_BYTES);
        let groups = parts.iter().map(|part| part.iter().map(|shelved| Arc::clone(&shelved.note)).collect());
        let index = index.next(groups.collect(), used.cloned(), progress);
        match used {
            Some(cache) => self.save(cache, &parts, &index.keys(), listing),
            None => cache.into_iter().for_each(Cache::clear),
        }
        index
    }

    fn save(&self, cache: &Cache, parts: &[Vec<&Shelved>], index: &HashSet<Digest>, listing: Digest) {
        let state = |shelved: &&Shelved| (shelved.version, shelved.is_settled, shelved.note.digest);
        let key = |part: &Vec<&Shelved>| Digest::of((self.settings, part.iter().map(state).collect::<Vec<_>>()));
        let keys: Vec<Digest> = parts.iter().map(key).collect();
        cache.keep_only(&[
            (CACHED, &keys.iter().copied().collect()),
            (Store::CACHED, index),
            (Copies::CACHED, &HashSet::from([listing])),
            (Tables::CACHED, &Tables::keys(self.state())),
        ]);
        let saved = cache.keys(CACHED);
        let unsaved = keys.par_iter().zip(parts).filter(|(key, _)| !saved.contains(key));
        unsaved.for_each(|(key, part)| cache.save(CACHED, *key, &(self.settings, part)));
    }
}
