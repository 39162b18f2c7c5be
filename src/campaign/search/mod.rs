//! Full-text search over the passages that the audience may see.

mod ranking;
mod segment;
mod store;
mod terms;

use ranking::{Address, Hit, Ranking};
pub(super) use store::Store;
pub use terms::Query;

use super::memory::Memory;
use super::{Campaign, EntityId, Note, PassageId};
use crate::text::FastMap;
use crate::vault::NotePath;

/// Best first, with scores.
#[derive(Debug, Default)]
pub struct Hits {
    pub passages: Vec<(PassageId, f32)>,
    /// Entities scored on all that is said of them, so a description spread over a note counts.
    pub entities: Vec<(EntityId, f32)>,
}

pub(super) struct Index {
    /// A run for each row of open passages, by its first.
    passages: Ranking<PassageId>,
    entities: Ranking<EntityId>,
    /// A run for each note.
    memories: Ranking<usize>,
}

fn has_text(note: &Note) -> bool {
    !note.entities.is_empty() || !note.memories.is_empty()
}

impl Campaign {
    fn build_index(&self) -> tantivy::Result<Index> {
        let segments = self.store.covering(&self.notes().filter(|note| has_text(note)).collect::<Vec<_>>())?;
        let mut starts = FastMap::default();
        for (segment, held) in segments.iter().enumerate() {
            starts
                .extend(held.contents.notes.iter().map(|&(digest, document)| (digest, Address { segment, document })));
        }
        let mut index = Index {
            passages: Ranking::new(&segments),
            entities: Ranking::new(&segments),
            memories: Ranking::new(&segments),
        };
        let (mut ids, mut open) = (self.every_id(), Vec::new());
        for (at, note) in self.notes().enumerate() {
            let own = ids.by_ref().take(note.entities.len());
            let Some(mut first) = starts.get(&note.digest).copied() else {
                own.for_each(drop);
                continue;
            };
            for id in own {
                if self.shows(id) {
                    open.clear();
                    open.extend(self.passages(id).map(|passage| passage.index));
                    for row in open.chunk_by(|before, after| before + 1 == *after) {
                        index.passages.begin(PassageId { entity: id, index: row[0] });
                        row.iter().for_each(|passage| index.passages.add(first, [1 + passage]));
                    }
                    index.entities.begin(id);
                    index.entities.add(first, open.iter().map(|passage| 1 + passage).chain([0]));
                }
                first.document += 1 + self[id].header.passages;
            }
            if !note.memories.is_empty() {
                index.memories.begin(at);
                (0..note.memories.len()).for_each(|memory| index.memories.add(first, [memory]));
            }
        }
        Ok(index)
    }

    /// The index is built in memory, so that has no outside cause to fail for.
    fn search_index(&self) -> Option<&Index> {
        self.index.get_or_init(|| self.build_index().ok()).as_ref()
    }

    /// The summaries of play that match, best first.
    pub fn recall(&self, query: &Query, limit: usize) -> Vec<(&NotePath, &Memory)> {
        let has_any = self.notes().any(|note| !note.memories.is_empty());
        let found = has_any.then(|| self.search_index()).flatten().map(|index| index.memories.search(query, limit));
        let memory = |hit: Hit<usize>| (&self.notes[hit.run].path, &self.notes[hit.run].memories[hit.place]);
        found.into_iter().flatten().map(memory).collect()
    }

    pub fn search(&self, query: &Query, limit: usize) -> Hits {
        if query.is_empty() {
            return Hits::default();
        }
        let Some(index) = self.search_index() else { return Hits::default() };
        let (passages, entities) =
            rayon::join(|| index.passages.search(query, limit), || index.entities.search(query, limit));
        let passage = |hit: Hit<PassageId>| (PassageId { index: hit.run.index + hit.place, ..hit.run }, hit.score);
        Hits {
            passages: passages.into_iter().map(passage).collect(),
            entities: entities.into_iter().map(|hit| (hit.run, hit.score)).collect(),
        }
    }
}
