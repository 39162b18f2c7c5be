//! Reads a played session into its turns: a transcript, a session note or a chat log.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::attractors::Board;
use super::transcript::{self, Entry, Quoted, Record, Teller, TurnRecord, entries, exchanges};
use crate::check::Finding;
use crate::story::{self, Conversation, Exchange, Kept, ledger, read_chat_log};
use crate::text::{Position, Span, natural_order};
use crate::vault::{self, Frontmatter, NotePath, Problem};

/// The notes of `type: transcript` in a folder, in the order of their names.
pub fn transcripts_in(folder: &Path) -> Vec<PathBuf> {
    let (mut notes, _) = vault::walk(folder);
    let stale = vault::stale_copies(folder, notes.iter().map(|(path, _)| path));
    notes.retain(|(path, _)| !stale.contains_key(path));
    notes.retain(|(_, stamp)| vault::read(&stamp.file).is_ok_and(|file| Frontmatter::read(&file.text).is_transcript()));
    notes.sort_by(|(a, _), (b, _)| natural_order(a.as_str(), b.as_str()));
    notes.into_iter().map(|(_, stamp)| stamp.file).collect()
}

pub struct Source {
    /// From the vault's root, if it is in the vault.
    pub path: NotePath,
    /// From the current folder.
    pub file: String,
    /// The note with the game master's asides blanked, so that offsets hold and no excerpt shows one.
    pub text: String,
    pub turns: Vec<Placed>,
    entries: Vec<Entry>,
    is_json: bool,
}

/// A turn, and where it stands in its file.
pub struct Placed {
    pub exchange: Exchange,
    /// `None` for one that `play` did not write.
    pub record: Option<TurnRecord>,
    /// Where its record starts, or else its reply.
    pub start: Position,
    /// The reply's bytes, where it may be escaped.
    pub bytes: Span,
}

impl Source {
    pub fn read(path: NotePath, file: String, text: &str) -> Result<Self, Problem> {
        let is_json = Path::new(&file)
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("json") || it.eq_ignore_ascii_case("jsonl"))
            || text.trim_start().starts_with("{\"")
            || text.trim_start().starts_with("[{");
        if is_json {
            Self::of_chat_log(path, file, text)
        } else {
            Self::of_note(path, file, &crate::vault::with_line_feeds(text))
        }
    }

    fn of_chat_log(path: NotePath, file: String, text: &str) -> Result<Self, Problem> {
        static STRING: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*""#).ok());
        let (mut position, mut turns) = (Position::START, Vec::new());
        for mut exchange in story::ChatMessage::exchanges(&read_chat_log(&file, text)?) {
            // A reply that came in parts is found by its first.
            let opens = |it: &regex::Match| {
                serde_json::from_str::<String>(it.as_str()).is_ok_and(|it| {
                    it.len() > 8 && exchange.reply.starts_with(it.trim()) || it.trim() == exchange.reply
                })
            };
            let from = turns.last().map_or(0, |last: &Placed| last.bytes.end);
            let found = STRING
                .iter()
                .filter(|_| !exchange.reply.is_empty())
                .flat_map(|string| string.find_iter(&text[from..]))
                .find(opens);
            let bytes = found.map_or(from..from, |it| from + it.start()..from + it.end());
            position = position.advance(text, bytes.start);
            (exchange.line, (exchange.reply, exchange.ledger)) = (position.line, ledger::split(&exchange.reply));
            turns.push(Placed { exchange, record: None, start: position, bytes });
        }
        Ok(Self { path, file, text: text.to_owned(), turns, entries: Vec::new(), is_json: true })
    }

    fn of_note(path: NotePath, file: String, note: &str) -> Result<Self, Problem> {
        let entries = entries(&file, note)?;
        // Each entry, and what a person has typed before it.
        let mut parts: Vec<(usize, usize, Option<&Entry>)> = Vec::new();
        let typed_from = |parts: &[(usize, usize, _)]| parts.last().map_or(0, |(_, end, _)| *end);
        for entry in &entries {
            parts.extend([(typed_from(&parts), entry.start, None), (entry.start, entry.end, Some(entry))]);
        }
        parts.push((typed_from(&parts), note.len(), None));
        let (shown, mut teller) = (transcript::without_marked(note, &entries), Teller::default());
        let (mut text, mut turns, mut position) = (String::new(), Vec::<Placed>::new(), Position::START);
        for (start, end, entry) in parts {
            let typed = shown.get(start..end).unwrap_or_default();
            let part = transcript::without_callouts(typed);
            if let Some((entry, exchange)) = entry.and_then(|entry| Some((entry, teller.exchange(entry)?))) {
                position = position.advance(note, start);
                let record = entry.turn().filter(|_| entry.damage.is_none()).cloned();
                turns.push(Placed { exchange, record, start: position, bytes: entry.reply.clone() });
            }
            for Quoted { message, reply: bytes } in
                entry.and_then(Entry::turn).map_or_else(|| exchanges(typed), |_| Vec::new())
            {
                let written = part.get(bytes.clone()).unwrap_or_default();
                let bytes = start + bytes.end - written.trim_start().len()..start + bytes.end;
                position = position.advance(note, bytes.start);
                let number = turns.last().map_or(1, |last| last.exchange.number.saturating_add(1));
                // `play` never reads what a person types between its entries, so that is no part of its story.
                let kept = (!entries.is_empty()).then(|| Kept { events: Some(Vec::new()), ..Kept::default() });
                let (reply, ledger) = ledger::split(&written.trim().replace('\r', ""));
                let exchange =
                    Exchange { line: position.line, kept, ledger, ..Exchange::new(number, &message, &reply) };
                turns.push(Placed { exchange, record: None, start: position, bytes });
            }
            text.push_str(&part);
        }
        Ok(Self { path, file, text, turns, entries, is_json: false })
    }

    pub fn conversation(&self) -> Conversation {
        Conversation { source: self.path.clone(), turns: self.turns.iter().map(|it| it.exchange.clone()).collect() }
    }

    pub fn is_chat_log(&self) -> bool {
        self.is_json
    }

    /// What edits or accidents have cost it.
    pub fn warnings(&self) -> impl Iterator<Item = Problem> + '_ {
        self.entries.iter().filter_map(|entry| entry.warning(&self.file))
    }

    /// The attractors after each turn that moved them.
    pub fn boards(&self) -> Vec<(usize, &Board)> {
        let mut turn = 0;
        let boards = self.entries.iter().filter_map(|entry| {
            turn = entry.turn().map_or(turn, |record| record.turn);
            if let Record::Charges { now, .. } = &entry.record { Some((turn, now)) } else { None }
        });
        boards.collect()
    }

    /// Whether someone was made canon after this turn, and so had no place to be absent from.
    pub fn accepts_later(&self, line: &Placed, name: &str) -> bool {
        let words = format!("Accept {name} as ");
        let mut later = self.entries.iter().filter(|entry| entry.start > line.bytes.start);
        later.any(|entry| matches!(entry.record, Record::Change { .. }) && entry.text.starts_with(&words))
    }

    /// Turns some bytes of a reply into those of the file, and gives where they start.
    pub fn place(&self, turn: &Placed, bytes: &Span) -> (Span, Position) {
        // Reading a reply only drops characters, so the rest are met in the same order.
        let written = self.text.get(turn.bytes.clone()).unwrap_or_default();
        let mut written = characters(written, self.is_json).into_iter();
        let mut span: Option<Span> = None;
        for (at, c) in turn.exchange.reply.char_indices().take_while(|(at, _)| *at < bytes.end) {
            if let Some((own, _)) = written.find(|(_, own)| *own == c).filter(|_| at >= bytes.start) {
                span = Some(span.map_or(turn.bytes.start + own.start, |span| span.start)..turn.bytes.start + own.end);
            }
        }
        let span = span.unwrap_or(turn.bytes.start..turn.bytes.start);
        (span.clone(), turn.start.advance(&self.text, span.start))
    }

    /// The same for a finding, in place.
    pub fn locate(&self, turn: &Placed, finding: &mut Finding) {
        let (span, Position { line, column, .. }) = self.place(turn, &(finding.start..finding.end));
        (finding.start, finding.end, finding.line, finding.column) = (span.start, span.end, line, column);
    }
}

/// Each character of a text with its bytes. In a JSON string, an escape is one character.
fn characters(text: &str, is_json: bool) -> Vec<(Span, char)> {
    let (mut found, mut at) = (Vec::new(), usize::from(is_json));
    while let Some(c) = text.get(at..).and_then(|rest| rest.chars().next()) {
        let escape =
            |length: usize| Some((length, serde_json::from_str(&format!("\"{}\"", text.get(at..at + length)?)).ok()?));
        let (length, c) =
            [2, 6, 12].into_iter().filter(|_| is_json && c == '\\').find_map(escape).unwrap_or((c.len_utf8(), c));
        found.push((at..at + length, c));
        at += length;
    }
    found
}
