//! The words of earlier turns, kept so that a name is invented once and a reply is not given twice.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Cite, Exchange};
use crate::text::{FastSet, clip, fold, hash, words};

const RECENT_REPLIES: usize = 20;
/// Replies are compared by their runs of this many words.
const RUN: usize = 4;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Said {
    /// Each word, and each two side by side.
    words: Arc<FastSet<u64>>,
    recent: VecDeque<Arc<Reply>>,
}

#[derive(Debug, PartialEq)]
struct Reply {
    text: String,
    runs: FastSet<u64>,
    cite: Cite,
}

fn hashes(text: &str) -> Vec<u64> {
    words(text).map(|word| hash(fold(&text[word]).trim_end_matches("'s"))).collect()
}

fn runs(words: &[u64], length: usize) -> impl Iterator<Item = u64> + '_ {
    words.windows(length).map(hash)
}

impl Said {
    pub(super) fn hear(&mut self, text: &str) {
        let words = hashes(text);
        Arc::make_mut(&mut self.words).extend(runs(&words, 1).chain(runs(&words, 2)));
    }

    pub(super) fn add(&mut self, exchange: &Exchange) {
        self.hear(&exchange.message);
        self.hear(&exchange.reply);
        if !exchange.is_aside && !exchange.reply.is_empty() {
            let cite = Cite { turn: exchange.number, line: exchange.line, words: clip(&exchange.reply, 80) };
            let runs = runs(&hashes(&exchange.reply), RUN).collect();
            self.recent.truncate(RECENT_REPLIES - 1);
            self.recent.push_front(Arc::new(Reply { text: exchange.reply.clone(), runs, cite }));
        }
    }

    pub fn has(&self, name: &str) -> bool {
        let words = hashes(name);
        !words.is_empty() && runs(&words, words.len().min(2)).all(|run| self.words.contains(&run))
    }

    pub(super) fn last_reply(&self) -> &str {
        self.recent.front().map_or("", |reply| &reply.text)
    }

    /// The recent reply that holds most of this one, with the share that it holds and of how many runs.
    pub fn likest(&self, reply: &str) -> Option<(&Cite, f64, usize)> {
        self.recent.front()?;
        let own: FastSet<u64> = runs(&hashes(reply), RUN).collect();
        let shared = self.recent.iter().rev().map(|it| (&it.cite, it.runs.intersection(&own).count()));
        shared
            .max_by_key(|(_, count)| *count)
            .map(|(cite, count)| (cite, count as f64 / own.len().max(1) as f64, own.len()))
    }
}
