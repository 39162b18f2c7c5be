//! Keeps segments from one campaign to the next and from one run to the next, so that only
//! the parts of a vault that have changed are indexed again.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::segment::Segment;
use super::terms::Terms;
use crate::campaign::Note;
use crate::campaign::progress::{Progress, SILENT};
use crate::text::FastSet;
use crate::vault::cache::{Cache, Digest};

/// Some notes, which share a segment.
struct Part {
    key: Digest,
    notes: Vec<Arc<Note>>,
    segment: OnceLock<Arc<Segment>>,
}

/// For one state of a vault.
pub struct Store {
    cache: Option<Cache>,
    progress: Progress,
    parts: Vec<Arc<Part>>,
}

impl Default for Store {
    fn default() -> Self {
        Self { cache: None, progress: SILENT, parts: Vec::new() }
    }
}

impl Store {
    /// The kind of its files in the cache.
    pub const CACHED: &str = "index";

    /// The store for the vault's next state, whose notes come in these groups.
    pub fn next(&self, groups: Vec<Vec<Arc<Note>>>, cache: Option<Cache>, progress: Progress) -> Self {
        let part = |mut notes: Vec<Arc<Note>>| {
            notes.retain(|note| super::has_text(note));
            let key = Digest::of(notes.iter().map(|note| note.digest).collect::<Vec<_>>());
            let known = self.parts.iter().find(|part| part.key == key).cloned();
            (!notes.is_empty())
                .then(|| known.unwrap_or_else(|| Arc::new(Part { key, notes, segment: OnceLock::new() })))
        };
        Self { cache, progress, parts: groups.into_iter().filter_map(part).collect() }
    }

    pub fn keys(&self) -> HashSet<Digest> {
        self.parts.iter().map(|part| part.key).collect()
    }

    /// Segments that hold all of `notes`, and perhaps others.
    pub(super) fn covering(&self, notes: &[&Note]) -> tantivy::Result<Vec<Arc<Segment>>> {
        let unopened = self.parts.par_iter().filter(|part| part.segment.get().is_none());
        let missing: Vec<&Arc<Part>> = unopened.filter(|part| self.load(part).is_none()).collect();
        let tick = (self.progress)("Indexing notes", missing.iter().map(|part| part.notes.len()).sum());
        // One share for each thread, since most words come again in every part.
        let share = missing.len().div_ceil(rayon::current_num_threads()).max(1);
        missing.par_chunks(share).try_for_each(|parts| {
            let mut terms = Terms::default();
            for part in parts {
                let segment = Segment::build(part.notes.iter().map(Arc::as_ref), &mut terms, &tick)?;
                self.cache.iter().for_each(|cache| cache.save(Self::CACHED, part.key, &segment.contents));
                part.segment.get_or_init(|| Arc::new(segment));
            }
            tantivy::Result::Ok(())
        })?;
        let mut segments: Vec<Arc<Segment>> =
            self.parts.iter().filter_map(|part| part.segment.get().cloned()).collect();

        // A campaign may have notes that the vault does not, such as those that a case's `state` amends.
        let held: FastSet<Digest> = self.parts.iter().flat_map(|part| &part.notes).map(|note| note.digest).collect();
        let mut others = notes.iter().copied().filter(|note| !held.contains(&note.digest)).peekable();
        if others.peek().is_some() {
            segments.push(Arc::new(Segment::build(others, &mut Terms::default(), &tick)?));
        }
        Ok(segments)
    }

    fn load<'p>(&self, part: &'p Part) -> Option<&'p Arc<Segment>> {
        let segment = Segment::open(self.cache.as_ref()?.load(Self::CACHED, part.key)?).ok()?;
        Some(part.segment.get_or_init(|| Arc::new(segment)))
    }
}
