//! Full-text search over the passages that the audience may see.

mod ranking;
mod segment;
mod store;
mod terms;

use ranking::{Address, Ranking};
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
    passages: Ranking<PassageId>,
    entities: Ranking<EntityId>,
    /// By note, and place in the note.
    memories: Ranking<(usize, usize)>,
}

fn has_text(note: &Note) -> bool {
    !note.entities.is_empty() || !note.memories.is_empty()
}

impl Campaign {
    fn build_index(&self) -> Index {
        let segments = self.store.covering(&self.notes().filter(|note| has_text(note)).collect::<Vec<_>>());
        let mut starts = FastMap::default();
        for (segment, held) in segments.iter().enumerate() {
            starts
                .extend(held.notes.iter().map(|&(digest, document)| (digest, Address { segment, document })));
        }
        let mut index = Index {
            passages: Ranking::new(&segments),
            entities: Ranking::new(&segments),
            memories: Ranking::new(&segments),
        };
        let mut ids = self.every_id();
        for (at, note) in self.notes().enumerate() {
            let own = ids.by_ref().take(note.entities.len());
            let Some(&Address { segment, mut document }) = starts.get(&note.digest) else {
                own.for_each(drop);
                continue;
            };
            for id in own {
                let address = |after: usize| Address { segment, document: document + after };
                if self.shows(id) {
                    self.passages(id).for_each(|passage| index.passages.add(passage, [address(1 + passage.index)]));
                    let passages = self.passages(id).map(|passage| address(1 + passage.index));
                    index.entities.add(id, passages.chain([address(0)]));
                }
                document += 1 + self[id].header.passages;
            }
            for memory in 0..note.memories.len() {
                index.memories.add((at, memory), [Address { segment, document: document + memory }]);
            }
        }
        index
    }

    fn search_index(&self) -> &Index {
        self.index.get_or_init(|| self.build_index())
    }

    /// The summaries of play that match, best first.
    pub fn recall(&self, query: &Query, limit: usize) -> Vec<(&NotePath, &Memory)> {
        let has_any = self.notes().any(|note| !note.memories.is_empty());
        let found = has_any.then(|| self.search_index().memories.search(query, limit));
        let memory = |((at, index), _): ((usize, usize), f32)| (&self.notes[at].path, &self.notes[at].memories[index]);
        found.into_iter().flatten().map(memory).collect()
    }

    pub fn search(&self, query: &Query, limit: usize) -> Hits {
        if query.is_empty() {
            return Hits::default();
        }
        let index = self.search_index();
        Hits { passages: index.passages.search(query, limit), entities: index.entities.search(query, limit) }
    }
}
