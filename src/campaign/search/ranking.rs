//! Scores groups of documents by BM25.
//!
//! The statistics count only the documents that are in a group. So a score owes nothing to a
//! secret that is withheld, to an old version of a note, or to how the index came to be divided.

use std::sync::Arc;

use tantivy::fieldnorm::FieldNormReader;
use tantivy::query::Bm25Weight;

use super::segment::Segment;
use super::terms::Query;

/// A document's place among the segments.
#[derive(Debug, Clone, Copy)]
pub(super) struct Address {
    pub segment: usize,
    pub document: usize,
}

pub(super) struct Ranking<Id> {
    /// Each segment, with the group of each of its documents, counted from 1.
    segments: Vec<(Arc<Segment>, Vec<u32>)>,
    /// The number of terms in each group.
    lengths: Vec<u32>,
    /// Each run of groups that were added together, by its first.
    runs: Vec<(usize, Id)>,
    terms: u64,
}

/// A group, by the run that it was added in and its place there.
pub(super) struct Hit<Id> {
    pub run: Id,
    pub place: usize,
    pub score: f32,
}

impl<Id: Copy> Ranking<Id> {
    pub fn new(segments: &[Arc<Segment>]) -> Self {
        let ungrouped = |segment: &Arc<Segment>| (Arc::clone(segment), vec![0; segment.contents.lengths.len()]);
        Self { segments: segments.iter().map(ungrouped).collect(), lengths: Vec::new(), runs: Vec::new(), terms: 0 }
    }

    /// Starts a run. Of groups with equal scores, the one added first comes first.
    pub fn begin(&mut self, id: Id) {
        self.runs.push((self.lengths.len(), id));
    }

    /// Adds a group of some documents, which are counted from `first`.
    pub fn add(&mut self, first: Address, documents: impl IntoIterator<Item = usize>) {
        let (segment, groups) = &mut self.segments[first.segment];
        let mut length = 0_u32;
        for document in documents.into_iter().map(|after| first.document + after) {
            if let Some((group, own)) = groups.get_mut(document).zip(segment.contents.lengths.get(document)) {
                (*group, length) = (self.lengths.len() as u32 + 1, length.saturating_add(*own));
            }
        }
        self.terms += u64::from(length);
        self.lengths.push(length);
    }

    /// Best first.
    pub fn search(&self, query: &Query, limit: usize) -> Vec<Hit<Id>> {
        let total = self.lengths.len();
        let (mut scores, mut counts) = (vec![0.0_f32; total], vec![0_u32; total]);
        for (term, boost) in query.terms() {
            let mut holders = Vec::new();
            for (segment, groups) in &self.segments {
                segment.visit(term, |document, count| {
                    if let Some(group) = groups.get(document).and_then(|group| (*group as usize).checked_sub(1)) {
                        holders.extend((counts[group] == 0).then_some(group));
                        counts[group] += count;
                    }
                });
            }
            let average = self.terms as f32 / total as f32;
            let weight =
                Bm25Weight::for_one_term_without_explain(holders.len() as u64, total as u64, average).boost_by(boost);
            for group in holders {
                let length = FieldNormReader::fieldnorm_to_id(self.lengths[group]);
                scores[group] += weight.score(length, std::mem::take(&mut counts[group]));
            }
        }
        let mut found: Vec<(usize, f32)> = scores.into_iter().enumerate().filter(|(_, score)| *score > 0.0).collect();
        let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if limit < found.len() {
            found.select_nth_unstable_by(limit, order);
            found.truncate(limit);
        }
        found.sort_unstable_by(order);
        let hit = |(group, score): (usize, f32)| {
            let (first, run) = *self.runs[..self.runs.partition_point(|(first, _)| *first <= group)].last()?;
            Some(Hit { run, place: group - first, score })
        };
        found.into_iter().filter_map(hit).collect()
    }
}
