//! What the model is shown of the session so far.
//!
//! It only grows between compactions, so that each prompt starts with the last one.

use std::collections::HashMap;

use super::prompt::Cue;
use super::transcript::{Entry, Record};
use crate::context::{Prompts, Template};
use crate::model::Message;
use crate::vault::Problem;

/// The turns that stay word for word after a summary has covered them.
const OVERLAP: usize = 2;
const MOST_SUMMARIES: usize = 4;

#[derive(Debug, Clone, Default)]
pub(super) struct History {
    /// The turns since the last compaction, as they were sent, context and all.
    sent: HashMap<usize, String>,
    /// Turns up to this one have been dropped for want of room.
    floor: usize,
    /// So have this many of the oldest summaries.
    dropped_summaries: usize,
}

pub(super) fn summarised_through(entries: &[Entry]) -> usize {
    let through = |entry: &Entry| if let Record::Summary { through } = entry.record { Some(through) } else { None };
    entries.iter().rev().find_map(through).unwrap_or(0)
}

/// The rolls, rulings and changes that follow the last turn of `entries`.
pub(super) fn news(entries: &[Entry]) -> Vec<String> {
    let since = entries.iter().rposition(|entry| entry.turn().is_some()).map_or(0, |at| at + 1);
    let is_news = |entry: &&Entry| {
        entry.record.is_prelude()
            || matches!(entry.record, Record::Roll | Record::Change { .. } | Record::Correction { .. })
    };
    entries[since..].iter().filter(is_news).map(|entry| entry.text.clone()).collect()
}

impl History {
    pub fn keep(&mut self, turn: usize, sent: String) {
        self.sent.insert(turn, sent);
    }

    /// Forgets the context blocks that old turns were sent with. False if there were none.
    pub fn compact(&mut self) -> bool {
        !std::mem::take(&mut self.sent).is_empty()
    }

    /// After an undo, turn numbers are used again.
    pub fn rewind(&mut self, last_turn: usize) {
        self.sent.retain(|turn, _| *turn <= last_turn);
        self.floor = self.floor.min(last_turn);
    }

    /// The first that the model is shown word for word.
    pub fn first_turn(&self, entries: &[Entry]) -> usize {
        summarised_through(entries).saturating_sub(OVERLAP).max(self.floor) + 1
    }

    /// The summaries that the model is shown, oldest first.
    pub fn summaries<'e>(&self, entries: &'e [Entry]) -> Vec<&'e str> {
        let all: Vec<&Entry> = entries.iter().filter(|entry| matches!(entry.record, Record::Summary { .. })).collect();
        let skipped = all.len().saturating_sub(MOST_SUMMARIES).max(self.dropped_summaries);
        all.into_iter().skip(skipped).map(|entry| entry.text.as_str()).collect()
    }

    /// Gives up something: old contexts, then the older half of the turns, then a summary.
    /// Halving leaves room for several turns before the next compaction. False when nothing is left.
    pub fn shrink(&mut self, entries: &[Entry]) -> bool {
        let (first, last) =
            (self.first_turn(entries), entries.iter().rev().find_map(Entry::turn).map_or(0, |record| record.turn));
        let summaries = self.summaries(entries).len();
        if !self.sent.is_empty() {
            self.compact();
        } else if first < last || (first == last && summaries == 0) {
            self.floor = first + (last - first).saturating_sub(1) / 2;
        } else if summaries > 0 {
            let all = entries.iter().filter(|entry| matches!(entry.record, Record::Summary { .. })).count();
            self.dropped_summaries = all - summaries + 1;
        } else {
            return false;
        }
        true
    }

    /// `previously` tells of the session before, and is given until this one has a summary or runs short of room.
    pub fn messages(
        &self,
        entries: &[Entry],
        previously: Option<&str>,
        prompts: &Prompts,
    ) -> Result<Vec<Message>, Problem> {
        let mut summaries = self.summaries(entries);
        summaries.extend(previously.filter(|_| self.first_turn(entries) == 1 && summarised_through(entries) == 0));
        let mut messages = Vec::new();
        if !summaries.is_empty() {
            messages.push(Message::user(
                prompts.render(Template::Earlier, &serde_json::json!({ "summaries": summaries }))?,
            ));
        }
        let first = self.first_turn(entries);
        for (at, entry) in entries.iter().enumerate() {
            let Some(record) = entry.turn().filter(|record| record.turn >= first) else { continue };
            let bare = || {
                Cue { message: entry.message.clone(), news: news(&entries[..at]), ooc: record.ooc, ..Cue::default() }
                    .render(prompts)
            };
            let said = self.sent.get(&record.turn).cloned().map_or_else(bare, Ok)?;
            messages.extend([Message::user(said), Message::assistant(&entry.text)]);
        }
        Ok(messages)
    }
}
