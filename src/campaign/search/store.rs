//! Keeps segments from one campaign to the next and from one run to the next, so that only
//! changed notes are indexed again.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::segment::{Contents, Segment};
use crate::campaign::Note;
use crate::campaign::progress::{Progress, SILENT};
use crate::vault::cache::{self, Cache, Digest};

const CACHED_INDEX: &str = "index";
const LARGEST: usize = 5000;
/// Segments of fewer notes than this are made into one when there are too many of them.
const SMALL: usize = 100;
const MOST_SMALL: usize = 8;

#[derive(Clone)]
struct Held {
    segments: Vec<Arc<Segment>>,
    /// Notes indexed since the cache was written.
    unsaved: usize,
}

pub struct Store {
    cache: Option<Cache>,
    progress: Progress,
    held: Mutex<Option<Held>>,
}

impl Default for Store {
    fn default() -> Self {
        Self::new(None, SILENT)
    }
}

impl Store {
    pub fn new(cache: Option<Cache>, progress: Progress) -> Self {
        Self { cache, progress, held: Mutex::default() }
    }

    /// Segments that hold all of `notes`, and perhaps others that have since changed.
    pub(super) fn covering(&self, notes: &[&Note]) -> tantivy::Result<Vec<Arc<Segment>>> {
        let held = self.held.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let Held { mut segments, mut unsaved } = held.unwrap_or_else(|| self.load());
        let mut missing: FxHashSet<Digest> = notes.iter().map(|note| note.digest).collect();
        let is_small = |segment: &Segment| segment.contents.notes.len() < SMALL;
        let is_cluttered = segments.iter().filter(|segment| is_small(segment)).count() > MOST_SMALL;
        segments.retain(|segment| {
            let held = &segment.contents.notes;
            let current = held.iter().filter(|(digest, _)| missing.contains(digest)).count();
            let is_kept = current * 2 > held.len() && !(is_cluttered && is_small(segment));
            held.iter().filter(|_| is_kept).for_each(|(digest, _)| _ = missing.remove(digest));
            is_kept
        });

        let missing: Vec<&Note> = notes.iter().copied().filter(|note| missing.contains(&note.digest)).collect();
        let tick = (self.progress)("Indexing notes", missing.len());
        let share = missing.len().div_ceil(rayon::current_num_threads()).clamp(SMALL, LARGEST);
        let built = missing.par_chunks(share).map(|notes| Segment::build(notes, &tick).map(Arc::new));
        segments.extend(built.collect::<tantivy::Result<Vec<_>>>()?);
        unsaved += missing.len();
        if let Some(cache) = self.cache.as_ref().filter(|_| cache::is_worth_saving(unsaved as u64, notes.len() as u64))
        {
            cache.save(CACHED_INDEX, &segments.iter().map(|segment| &segment.contents).collect::<Vec<_>>());
            unsaved = 0;
        }
        *self.held.lock().unwrap_or_else(PoisonError::into_inner) = Some(Held { segments: segments.clone(), unsaved });
        Ok(segments)
    }

    fn load(&self) -> Held {
        let stored: Vec<Contents> = self.cache.as_ref().and_then(|cache| cache.load(CACHED_INDEX)).unwrap_or_default();
        let segments = stored.into_par_iter().filter_map(|contents| Segment::open(contents).ok().map(Arc::new));
        Held { segments: segments.collect(), unsaved: 0 }
    }
}
