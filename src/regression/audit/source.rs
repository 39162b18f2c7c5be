//! Finds transcripts, and reads one into its turns.

use std::path::{Path, PathBuf};

use crate::check::Finding;
use crate::play::attractors::Board;
use crate::play::transcript::{self, Entry, Exchange, Record, TurnRecord, entries, exchanges};
use crate::text::{Position, Span, fold_phrase, natural_order};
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
    pub(super) lines: Vec<Line>,
    entries: Vec<Entry>,
}

/// What the player said, and the reply.
pub(super) struct Line {
    pub number: usize,
    /// `None` for one that was typed by hand.
    pub record: Option<TurnRecord>,
    /// Where its record starts in the note, or else its reply.
    pub start: Position,
    pub message: String,
    pub reply: String,
    /// The reply's bytes in the note, where it may be escaped.
    pub bytes: Span,
}

impl Source {
    pub fn read(path: NotePath, file: String, note: &str) -> Result<Self, Problem> {
        let entries = entries(&file, note)?;
        // Each entry, and what a person has typed before it.
        let mut parts: Vec<(usize, usize, Option<&Entry>)> = Vec::new();
        let typed_from = |parts: &[(usize, usize, _)]| parts.last().map_or(0, |(_, end, _)| *end);
        for entry in &entries {
            parts.extend([(typed_from(&parts), entry.start, None), (entry.start, entry.end, Some(entry))]);
        }
        parts.push((typed_from(&parts), note.len(), None));
        let shown = transcript::without_marked(note, &entries);
        let (mut text, mut lines, mut position) = (String::new(), Vec::<Line>::new(), Position::START);
        for (start, end, entry) in parts {
            let mut record = entry.and_then(Entry::turn).cloned();
            let part = shown.get(start..end).unwrap_or_default();
            // A turn whose words were deleted still says what changed.
            let found = match entry {
                Some(entry) if record.is_some() => {
                    let reply = entry.reply.start - start..entry.reply.end - start;
                    vec![Exchange { message: vault::escaped(&entry.message), reply }]
                }
                _ => exchanges(part),
            };
            let part = transcript::without_callouts(part);
            for Exchange { message, reply: bytes } in found {
                let record = record.take();
                let read = |text: &str| if record.is_some() { vault::unescaped(text) } else { text.to_owned() };
                let written = part.get(bytes.clone()).unwrap_or_default();
                let bytes = start + bytes.end - written.trim_start().len()..start + bytes.end;
                position = position.advance(note, if record.is_some() { start } else { bytes.start });
                let next = lines.last().map_or(1, |last| last.number.saturating_add(1));
                lines.push(Line {
                    number: record.as_ref().map_or(next, |record| record.turn),
                    start: position,
                    message: read(&message),
                    reply: read(written.trim()).replace('\r', ""),
                    bytes,
                    record,
                });
            }
            text.push_str(&part);
        }
        Ok(Self { path, file, text, lines, entries })
    }

    /// The attractors after each turn that moved them.
    pub(super) fn boards(&self) -> Vec<(usize, &Board)> {
        let mut turn = 0;
        let boards = self.entries.iter().filter_map(|entry| {
            turn = entry.turn().map_or(turn, |record| record.turn);
            if let Record::Charges { now, .. } = &entry.record { Some((turn, now)) } else { None }
        });
        boards.collect()
    }

    /// Whether someone was made canon after this turn, and so had no place to be absent from.
    pub(super) fn accepts_later(&self, line: &Line, name: &str) -> bool {
        let words = format!("Accept {name} as ");
        let mut later = self.entries.iter().filter(|entry| entry.start > line.bytes.start);
        later.any(|entry| matches!(entry.record, Record::Change { .. }) && entry.text.starts_with(&words))
    }

    /// Turns a finding's place in a reply into its place in the note.
    pub(super) fn place(&self, line: &Line, finding: &mut Finding) {
        // Reading a reply only drops characters, so the rest are met in the same order.
        let mut written = self.text.get(line.bytes.clone()).unwrap_or_default().char_indices();
        let mut span: Option<Span> = None;
        for (at, c) in line.reply.char_indices().take_while(|(at, _)| *at < finding.end) {
            let found = written.find(|(_, own)| *own == c).map(|(own, _)| line.bytes.start + own);
            if let Some(found) = found.filter(|_| at >= finding.start) {
                span = Some(span.map_or(found, |span| span.start)..found + c.len_utf8());
            }
        }
        let span = span.unwrap_or(line.bytes.start..line.bytes.start);
        let Position { line, column, .. } = line.start.advance(&self.text, span.start);
        (finding.start, finding.end, finding.line, finding.column) = (span.start, span.end, line, column);
    }
}

impl Line {
    pub fn is_out_of_character(&self) -> bool {
        match &self.record {
            Some(record) => record.ooc,
            None => fold_phrase(&self.message).split(' ').next() == Some("ooc"),
        }
    }
}
