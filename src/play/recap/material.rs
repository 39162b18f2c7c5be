//! The story in a session note, without its secrets.

use anyhow::{Result, ensure};
use std::hash::Hasher;

use crate::campaign::Note;
use crate::context::tokens_in;
use crate::play::memory::{quoted, quoted_words};
use crate::play::source::Source;
use crate::play::transcript::{self, Entry, Record};
use crate::story::{Conversation, Exchange};
use crate::text::Prose;
use crate::update;
use crate::vault::{self, NotePath, Settings};

pub struct Material {
    /// What the journal calls its recap.
    pub title: String,
    passages: Vec<String>,
    pub conversation: Conversation,
    /// It is a transcript or a chat log, and so no part of canon itself.
    is_played: bool,
}

/// By which some turns are known again, wherever their file has gone. A note with none is known by its text.
fn mark(turns: &[Exchange], text: &str) -> String {
    let words: String = turns.iter().flat_map(|it| [it.message.as_str(), &it.reply]).collect();
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(if turns.is_empty() { text } else { &words }.as_bytes());
    format!("({} turns, {:08x})", turns.len(), hasher.finish() >> 32)
}

fn title(path: &NotePath, turns: &[Exchange], text: &str) -> String {
    format!("Recap {} {}", path.as_str().rsplit(['/', '\\']).next().unwrap_or_default(), mark(turns, text))
}

/// How many of the first turns are in the notes already. To count them again would spend the same gold twice.
fn recapped(turns: &[Exchange], text: &str, journal: &[update::Entry]) -> Option<usize> {
    let covered = |entry: &update::Entry| {
        let (before, _) = entry.summary.strip_prefix("Recap ")?.split_once(" turns, ")?;
        let count: usize = before.rsplit_once('(')?.1.parse().ok()?;
        entry.summary.contains(&mark(turns.get(..count)?, text)).then_some(count)
    };
    journal.iter().filter(|it| !it.is_undone).filter_map(covered).max()
}

impl Material {
    /// Only what follows its last recap, which a transcript records and the `journal` knows of anything else.
    pub fn read(path: &NotePath, text: &str, settings: &Settings, journal: &[update::Entry]) -> Result<Self> {
        let source = Source::read(path.clone(), path.to_string(), text)?;
        let mut conversation = source.conversation();
        let entries = if source.is_chat_log() { Vec::new() } else { transcript::entries(path.as_str(), text)? };
        let (title, done) = (title(path, &conversation.turns, text), recapped(&conversation.turns, text, journal));
        if let Some(done) = done.filter(|_| entries.is_empty()) {
            ensure!(done < conversation.turns.len(), "{path} has been recapped already; `canon undo` takes that back");
            conversation.turns.drain(..done);
        }
        let passages: Vec<String> = if source.is_chat_log() {
            conversation.turns.iter().filter(|it| !it.is_aside).map(|it| quoted_words(&it.message, &it.reply)).collect()
        } else if entries.is_empty() {
            // Read as canon whatever its frontmatter says, so that its secrets are found.
            let (note, _) = Note::with_page(path, &vault::with_line_feeds(text), settings);
            note.entities.iter().flat_map(|entity| entity.open_texts()).map(str::to_owned).collect()
        } else {
            let has_written = |entry: &Entry| entry.record.ends(journal) && !entry.text.is_empty();
            let fresh = entries.rsplit(has_written).next().unwrap_or_default();
            ensure!(!fresh.is_empty(), "{path} has been recapped already; `canon undo` takes that back");
            let told = fresh.iter().filter_map(|entry| match &entry.record {
                Record::Turn(record) if !record.ooc => Some(quoted(entry)),
                Record::Roll | Record::StandIn { .. } => Some(entry.text.clone()),
                _ => None,
            });
            told.collect::<Vec<_>>()
        };
        ensure!(!passages.is_empty(), "{path} has nothing to recap: it is empty, or all of it is secret");
        // In notes that a person wrote up, each passage is a turn of the telling.
        if conversation.turns.iter().all(|turn| turn.reply.is_empty()) && entries.is_empty() {
            conversation.turns = (1..).zip(&passages).map(|(number, text)| Exchange::new(number, "", text)).collect();
        }
        Ok(Self { title, passages, conversation, is_played: source.is_chat_log() || !entries.is_empty() })
    }

    pub(super) fn played_in(&self) -> Option<&NotePath> {
        self.is_played.then_some(&self.conversation.source)
    }

    pub(super) fn whole(&self) -> String {
        self.passages.join("\n\n")
    }

    /// The story in order, in parts of about `tokens` at most.
    pub(super) fn parts(&self, tokens: usize) -> Vec<String> {
        let mut parts: Vec<String> = Vec::new();
        let mut add = |text: &str, joint: &str| match parts.last_mut() {
            Some(last) if tokens_in(last) + tokens_in(text) < tokens => last.extend([joint, text]),
            _ => parts.push(text.to_owned()),
        };
        for passage in &self.passages {
            if tokens_in(passage) < tokens {
                add(passage, "\n\n");
            } else {
                Prose::read(passage).sentence_texts().for_each(|sentence| add(sentence, " "));
            }
        }
        parts
    }
}
