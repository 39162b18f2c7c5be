//! Full-text search over the passages that the audience may see.

use std::collections::BTreeSet;

use rayon::prelude::*;
use tantivy::collector::TopDocs;
use tantivy::directory::RamDirectory;
use tantivy::query::{BooleanQuery, BoostQuery, Occur, TermQuery};
use tantivy::schema::{Field as IndexField, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{DocAddress, ReloadPolicy, Searcher, TantivyDocument, Term};

use super::memory::Memory;
use super::{Campaign, EntityId, Field, PassageId};
use crate::text::vocabulary::{IDEAS, PLACE_KINDS, TRADES};
use crate::text::{content_stems, fold, is_ordinary, stem, words};
use crate::vault::NotePath;

const LONGEST_QUERY: usize = 200;
/// A word that only means the same counts for less than the word itself.
const SYNONYM_WEIGHT: f32 = 0.45;

/// Stems to look for, each with its weight.
#[derive(Debug, Default)]
pub struct Query(Vec<(String, f32)>);

impl Query {
    pub fn exact(text: &str) -> Self {
        let stems: BTreeSet<String> = content_stems(text).take(LONGEST_QUERY).collect();
        Self(stems.into_iter().map(|stem| (stem, 1.0)).collect())
    }

    /// Also finds other words for the same thing, since players describe rather than quote.
    pub fn loose(text: &str) -> Self {
        let mut query = Self::exact(text);
        let ideas: BTreeSet<String> = ideas_in(text).take(LONGEST_QUERY).collect();
        query.0.extend(ideas.into_iter().map(|idea| (idea, SYNONYM_WEIGHT)));
        query
    }
}

/// One term for each family of words with a meaning in common.
fn ideas_in(text: &str) -> impl Iterator<Item = String> + '_ {
    words(text).map(|span| fold(&text[span])).flat_map(|word| {
        let word = word.trim_end_matches("'s");
        let groups = [&IDEAS, &TRADES, &PLACE_KINDS].into_iter().flat_map(|list| list.groups_of_form(word));
        groups.map(|group| format!("~{group}")).collect::<Vec<_>>()
    })
}

/// "Lamplighter" and "bellringer" are also found by their halves.
fn halves(word: &str) -> Option<[String; 2]> {
    let split = (4..word.len().saturating_sub(3))
        .filter(|_| word.is_ascii() && word.len() < 20)
        .find(|at| is_ordinary(&word[..*at]) && is_ordinary(&word[*at..]))?;
    Some([stem(&word[..split]), stem(&word[split..])])
}

fn terms(text: &str) -> String {
    let compounds = words(text).filter(|span| span.len() >= 8).filter_map(|span| halves(&fold(&text[span]))).flatten();
    content_stems(text).chain(ideas_in(text)).chain(compounds).collect::<Vec<_>>().join(" ")
}

/// Best first, with scores.
#[derive(Debug, Default)]
pub struct Hits {
    pub passages: Vec<(PassageId, f32)>,
    /// Entities scored on all that is said of them, so a description spread over a note counts.
    pub entities: Vec<(EntityId, f32)>,
}

pub(super) struct Index {
    passages: Shelf<PassageId>,
    entities: Shelf<EntityId>,
}

/// One segment, written in order, so that a document's number is its place in `ids`.
pub(super) struct Shelf<Id> {
    searcher: Searcher,
    field: IndexField,
    ids: Vec<Id>,
}

impl<Id: Copy> Shelf<Id> {
    fn new(documents: Vec<(Id, String)>) -> tantivy::Result<Self> {
        let mut schema = Schema::builder();
        let indexing =
            TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::WithFreqs);
        let field = schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
        // The budget only sizes a table at the start, and a large one takes milliseconds to clear.
        let mut writer = tantivy::Index::builder()
            .schema(schema.build())
            .single_segment_index_writer(RamDirectory::create(), 500_000)?;
        let mut ids = Vec::with_capacity(documents.len());
        for (id, terms) in documents {
            let mut document = TantivyDocument::new();
            document.add_text(field, terms);
            writer.add_document(document)?;
            ids.push(id);
        }
        let reader: tantivy::IndexReader =
            writer.finalize()?.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { searcher: reader.searcher(), field, ids })
    }

    fn search(&self, query: &Query, limit: usize) -> Vec<(Id, f32)> {
        let clauses = query.0.iter().map(|(stem, weight)| {
            let term = TermQuery::new(Term::from_field_text(self.field, stem), IndexRecordOption::WithFreqs);
            (Occur::Should, Box::new(BoostQuery::new(Box::new(term), *weight)) as Box<dyn tantivy::query::Query>)
        });
        let top = TopDocs::with_limit(limit.min(self.ids.len()).max(1)).order_by_score();
        let found: Vec<(f32, DocAddress)> =
            self.searcher.search(&BooleanQuery::new(clauses.collect()), &top).unwrap_or_default();
        found
            .into_iter()
            .filter_map(|(score, address)| Some((*self.ids.get(address.doc_id as usize)?, score)))
            .collect()
    }
}

impl Campaign {
    fn build_index(&self) -> tantivy::Result<Index> {
        let read = |id: EntityId| {
            let entity = &self[id];
            let passages: Vec<(PassageId, String)> =
                self.passages(id).map(|passage| (passage, terms(&self[passage].labelled()))).collect();
            let names = entity
                .aliases
                .iter()
                .map(String::as_str)
                .chain([entity.name.as_str()])
                .chain(entity.list(Field::Kind))
                .chain(entity.list(Field::Class));
            let whole: Vec<String> = names.map(terms).chain(passages.iter().map(|(_, terms)| terms.clone())).collect();
            (passages, (id, whole.join(" ")))
        };
        let (passages, entities): (Vec<_>, Vec<_>) = self.ids().collect::<Vec<_>>().into_par_iter().map(read).unzip();
        let (passages, entities) =
            rayon::join(|| Shelf::new(passages.into_iter().flatten().collect()), || Shelf::new(entities));
        Ok(Index { passages: passages?, entities: entities? })
    }

    /// The index lives in memory, so building it has no outside cause to fail for.
    fn search_index(&self) -> Option<&Index> {
        self.index.get_or_init(|| self.build_index().ok()).as_ref()
    }

    /// The summaries of play that match, best first.
    pub fn recall(&self, query: &Query, limit: usize) -> Vec<(&NotePath, &Memory)> {
        let shelve = || {
            let notes = self.notes.iter().enumerate();
            let all = notes.flat_map(|(at, note)| {
                note.memories.iter().enumerate().map(move |(index, memory)| ([at, index], terms(&memory.text)))
            });
            Some(all.collect::<Vec<_>>()).filter(|all| !all.is_empty()).and_then(|all| Shelf::new(all).ok())
        };
        let found = self.memories.get_or_init(shelve).iter().flat_map(|shelf| shelf.search(query, limit));
        found.map(|([at, index], _)| (&self.notes[at].path, &self.notes[at].memories[index])).take(limit).collect()
    }

    pub fn search(&self, query: &Query, limit: usize) -> Hits {
        if query.0.is_empty() {
            return Hits::default();
        }
        self.search_index().map_or_else(Hits::default, |index| Hits {
            passages: index.passages.search(query, limit),
            entities: index.entities.search(query, limit),
        })
    }
}
