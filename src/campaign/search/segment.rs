//! The index of some notes. It holds every text of theirs, secret or not, and is never changed.
//!
//! A note's documents are, in order: for each entity its names and then its passages; then the
//! note's memories.

use serde::{Deserialize, Serialize};

use super::terms::{Term, Terms};
use crate::campaign::progress::Tick;
use crate::campaign::{Field, Note};
use crate::text::FastMap;
use crate::vault::cache::{Bytes, Digest, Lazy};

/// A search reads one page of terms for each of its own.
const TERMS_IN_PAGE: usize = 64;

/// Each use of a term, as the number of documents since its last use. Small numbers are stored in a byte.
type Gaps = Vec<u32>;
/// Terms in order, each with its `Gaps` still encoded, since a search wants only one of them.
type Page = Vec<(Term, Bytes)>;

#[derive(Serialize, Deserialize)]
pub(super) struct Segment {
    /// Each note, with its first document.
    pub notes: Vec<(Digest, usize)>,
    /// The number of terms in each document.
    pub lengths: Vec<u32>,
    /// In order, each with its first term.
    pages: Vec<(Term, Lazy<Page>)>,
}

impl Segment {
    pub fn build<'a>(notes: impl Iterator<Item = &'a Note>, terms: &mut Terms, tick: &Tick) -> Self {
        let (mut starts, mut lengths) = (Vec::new(), Vec::new());
        let mut uses: FastMap<Term, (u32, Gaps)> = FastMap::default();
        for note in notes {
            starts.push((note.digest, lengths.len()));
            let mut add = |texts: &mut dyn Iterator<Item = &str>| {
                let (document, mut length) = (lengths.len() as u32, 0);
                for text in texts {
                    terms.visit(text, |term| {
                        let (last, gaps) = uses.entry(term).or_default();
                        gaps.push(document - std::mem::replace(last, document));
                        length += 1;
                    });
                }
                lengths.push(length);
            };
            for entity in &note.entities {
                let names = entity.aliases.iter().chain([&entity.name]).map(String::as_str);
                add(&mut names.chain(entity.list(Field::Kind)).chain(entity.list(Field::Class)));
                for passage in entity.passages.iter() {
                    add(&mut passage.label.iter().chain([&passage.text]).map(String::as_str));
                }
            }
            note.memories.iter().for_each(|memory| add(&mut [memory.text.as_str()].into_iter()));
            tick();
        }
        let encoded = |gaps: Gaps| postcard::to_stdvec(&gaps).unwrap_or_default().into();
        let mut uses: Page = uses.into_iter().map(|(term, (_, gaps))| (term, encoded(gaps))).collect();
        uses.sort_unstable_by_key(|(term, _)| *term);
        let mut uses = uses.into_iter();
        let next_page = || {
            let page: Page = uses.by_ref().take(TERMS_IN_PAGE).collect();
            Some((page.first()?.0, page.into()))
        };
        Self { notes: starts, lengths, pages: std::iter::from_fn(next_page).collect() }
    }

    /// The documents that have a term, each as often as it has it.
    pub fn documents(&self, term: Term) -> impl Iterator<Item = usize> {
        let page = self.pages[..self.pages.partition_point(|(first, _)| *first <= term)].last();
        let gaps = |page: &Page| postcard::from_bytes::<Gaps>(&page.iter().find(|it| it.0 == term)?.1).ok();
        let gaps = page.and_then(|(_, page)| page.peek(gaps));
        gaps.into_iter().flatten().scan(0, |document, gap| {
            *document += gap as usize;
            Some(*document)
        })
    }
}
