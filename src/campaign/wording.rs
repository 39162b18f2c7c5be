//! The open words of a note, kept to answer "do the notes say this anywhere?".

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use crate::text::vocabulary::{ENGLISH_MARKERS, REAL_PLACES};
use crate::text::{FastSet, hash, is_ordinary, push_folded, words};
use crate::vault::cache::{Bytes, Digest, Lazy};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Wording {
    /// Folded words, each with a space on both sides, and `|` between texts.
    text: Lazy<String>,
    /// A Bloom filter of those words, so that a search for a phrase passes over most notes.
    filter: Bytes,
    /// The folded words that are written as names.
    pub names: Lazy<Vec<Digest>>,
    /// Those of them that are places in our own world.
    pub real_places: Vec<String>,
}

/// Gathers a note's wording.
#[derive(Default)]
pub(super) struct Words {
    text: String,
    names: FastSet<Digest>,
    real_places: Vec<String>,
}

impl Words {
    pub(super) fn add(&mut self, text: &str) {
        self.add_words(text, false, true);
    }

    /// Adds text whose first word is a name even if it is an ordinary word.
    pub(super) fn add_name(&mut self, text: &str) {
        self.add_words(text, true, true);
    }

    /// Adds only the names, for notes that are no evidence of anything else.
    pub(super) fn add_names(&mut self, text: &str) {
        self.add_words(text, true, false);
    }

    fn add_words(&mut self, text: &str, opens_with_name: bool, keeps_all: bool) {
        let (mut previous_end, mut in_name) = (0, false);
        for span in words(text) {
            let gap = std::mem::replace(&mut previous_end, span.end)..span.start;
            let written = &text[span];
            let is_capital =
                !written.bytes().all(|byte| byte.is_ascii_lowercase()) && written.contains(char::is_uppercase);
            let follows_name = std::mem::replace(&mut in_name, is_capital);
            if !keeps_all && !is_capital && !follows_name {
                continue;
            }
            self.text.push(' ');
            let start = self.text.len();
            push_folded(&mut self.text, written);
            self.text.truncate(self.text.strip_suffix("'s").map_or(self.text.len(), str::len));
            let word = &self.text[start..];
            let opens = || if gap.start == 0 { !opens_with_name } else { text[gap].contains(['.', '!', '?']) };
            // Most sentences open with one of a few words, which need no look in the dictionary.
            let is_name = is_capital && (follows_name || !opens() || !(ENGLISH_MARKERS.has(word) || is_ordinary(word)));
            if is_name && self.names.insert(Digest::of(word)) && REAL_PLACES.has(word) {
                self.real_places.push(word.to_owned());
            }
        }
        self.text.push_str(" |");
    }
}

impl From<Words> for Wording {
    fn from(Words { text, names, real_places }: Words) -> Self {
        // About a byte for each word.
        let mut blocks = vec![0_u64; text.len() / 48 + 1];
        for probe in text.as_bytes().split(|byte| *byte == b' ').map(Probe::new) {
            let at = probe.block(blocks.len());
            blocks[at] |= probe.bits;
        }
        let filter: Vec<u8> = blocks.into_iter().flat_map(u64::to_le_bytes).collect();
        let names: Vec<Digest> = names.into_iter().collect();
        Self { text: text.into(), filter: filter.into(), names: names.into(), real_places }
    }
}

impl From<&Wording> for Words {
    fn from(wording: &Wording) -> Self {
        let names = wording.names.iter().copied().collect();
        Self { text: wording.text().to_owned(), names, real_places: wording.real_places.clone() }
    }
}

impl Wording {
    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn has(&self, phrase: &Phrase) -> bool {
        let (blocks, _) = self.filter.as_chunks::<8>();
        let passes = |probe: &Probe| {
            blocks
                .get(probe.block(blocks.len()))
                .is_some_and(|block| u64::from_le_bytes(*block) & probe.bits == probe.bits)
        };
        phrase.probes.iter().all(passes) && self.text.peek(|text| phrase.padded.find(text.as_bytes()).is_some())
    }
}

/// Folded words, made ready to be looked for in many notes.
pub(super) struct Phrase {
    padded: Finder<'static>,
    probes: Vec<Probe>,
}

impl Phrase {
    pub(super) fn new(phrase: &str) -> Self {
        Self {
            padded: Finder::new(&format!(" {phrase} ")).into_owned(),
            probes: phrase.split(' ').map(|word| Probe::new(word.as_bytes())).collect(),
        }
    }
}

/// Where a word stands in a filter.
struct Probe {
    hash: u64,
    bits: u64,
}

impl Probe {
    fn new(word: &[u8]) -> Self {
        let hash = hash(word);
        Self {
            hash: hash & u64::from(u32::MAX),
            bits: [32, 38, 44, 50].into_iter().fold(0, |bits, at| bits | 1 << (hash >> at & 63)),
        }
    }

    fn block(&self, blocks: usize) -> usize {
        ((self.hash * blocks as u64) >> 32) as usize
    }
}

/// Whether a sample of stored text reads as English. Too little to tell counts as English.
pub(super) fn is_english<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let is_word = |word: &&str| word.starts_with(char::is_alphabetic);
    let sample: Vec<&str> = texts.flat_map(|text| text.split(' ').filter(is_word).take(60)).take(3000).collect();
    let share = |test: fn(&str) -> bool| sample.iter().filter(|word| test(word)).count() * 100 / sample.len();
    sample.len() < 15 || share(|word| ENGLISH_MARKERS.has(word)) >= 5 || share(is_ordinary) >= 55
}
