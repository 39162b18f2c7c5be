//! The index of some notes. It holds every text of theirs, secret or not, and is never changed.
//!
//! A note's documents are, in order: for each entity its names and then its passages; then the
//! note's memories.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tantivy::directory::{Directory, RamDirectory};
use tantivy::schema::{Field as IndexField, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, InvertedIndexReader, SegmentReader, TantivyDocument, Term};

use super::terms::Terms;
use crate::campaign::progress::Tick;
use crate::campaign::{Field, Note};
use crate::vault::cache::{Bytes, Digest};

const TERMS: IndexField = IndexField::from_field_id(0);

#[derive(Serialize, Deserialize)]
pub(super) struct Contents {
    /// Each note, with its first document.
    pub notes: Vec<(Digest, usize)>,
    /// The number of terms in each document.
    pub lengths: Vec<u32>,
    files: Vec<(PathBuf, Bytes)>,
}

pub(super) struct Segment {
    pub contents: Contents,
    postings: Arc<InvertedIndexReader>,
}

impl Segment {
    pub fn build<'a>(notes: impl Iterator<Item = &'a Note>, terms: &mut Terms, tick: &Tick) -> tantivy::Result<Self> {
        let mut schema = Schema::builder();
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqs)
            .set_fieldnorms(false);
        schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
        let directory = RamDirectory::create();
        // The budget only sizes a table at the start, and a large one takes milliseconds to clear.
        let mut writer =
            Index::builder().schema(schema.build()).single_segment_index_writer(directory.clone(), 500_000)?;
        let mut contents = Contents { notes: Vec::new(), lengths: Vec::new(), files: Vec::new() };
        for note in notes {
            contents.notes.push((note.digest, contents.lengths.len()));
            let mut add = |texts: &mut dyn Iterator<Item = &str>| {
                let (text, length) = terms.of(texts);
                contents.lengths.push(length);
                let mut document = TantivyDocument::with_capacity(text.len() + 8);
                document.add_text(TERMS, text);
                writer.add_document(document)
            };
            for entity in &note.entities {
                let names = entity.aliases.iter().chain([&entity.name]).map(String::as_str);
                add(&mut names.chain(entity.list(Field::Kind)).chain(entity.list(Field::Class)))?;
                for passage in entity.passages.iter() {
                    add(&mut passage.label.iter().chain([&passage.text]).map(String::as_str))?;
                }
            }
            note.memories.iter().try_for_each(|memory| add(&mut [memory.text.as_str()].into_iter()))?;
            tick();
        }
        let index = writer.finalize()?;

        let read = |name: PathBuf| directory.atomic_read(&name).ok().map(|bytes| (name, bytes.into()));
        contents.files = index.directory().list_managed_files().into_iter().filter_map(read).collect();
        Self::reading(&index, contents)
    }

    pub fn open(mut contents: Contents) -> tantivy::Result<Self> {
        let directory = RamDirectory::create();
        contents.files.drain(..).try_for_each(|(name, bytes)| directory.atomic_write(&name, &bytes))?;
        Self::reading(&Index::open(directory)?, contents)
    }

    fn reading(index: &Index, contents: Contents) -> tantivy::Result<Self> {
        let postings = match index.searchable_segments()?.first() {
            Some(only) => SegmentReader::open(only)?.inverted_index(TERMS)?,
            None => Arc::new(InvertedIndexReader::empty(IndexRecordOption::WithFreqs)),
        };
        Ok(Self { contents, postings })
    }

    /// Visits each document that has a term, with how often it has it.
    pub fn visit(&self, term: &str, mut visit: impl FnMut(usize, u32)) {
        let term = Term::from_field_text(TERMS, term);
        let Ok(Some(mut block)) = self.postings.read_block_postings(&term, IndexRecordOption::WithFreqs) else {
            return;
        };
        while !block.docs().is_empty() {
            block.docs().iter().zip(block.freqs()).for_each(|(document, count)| visit(*document as usize, *count));
            block.advance();
        }
    }
}
