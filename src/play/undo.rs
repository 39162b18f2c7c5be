//! Taking back the end of a session: in the transcript, the notes and the attractors together.

use anyhow::{Context, Result, ensure};

use super::Session;
use super::transcript::{Receipt, Record};
use crate::text::clip;
use crate::update::{self, EntryId, Reversal};

impl Session {
    /// Takes back the last turn, roll or change, and says which.
    pub fn undo(&mut self) -> Result<String> {
        self.refresh()?;
        let entries = &self.transcript.entries;
        let last = entries
            .iter()
            .rposition(|entry| !entry.record.is_aftermath())
            .context("nothing has happened in this session yet")?;
        let entry = &entries[last];
        ensure!(!self.transcript.has_ended(), "the session has been recapped; `canon undo` takes back what that wrote");
        let what = entry
            .turn()
            .map_or(entry.text.clone(), |record| format!("turn {}, \"{}\"", record.turn, clip(&entry.message, 60)));
        let notices = self.take_back(self.first_prelude(last))?;
        Ok([what].into_iter().chain(notices).collect::<Vec<_>>().join(". But "))
    }

    /// Goes on from the end of a turn in a new transcript, with the notes as they were then. The old one stays whole.
    pub fn branch(&mut self, turn: usize) -> Result<String> {
        self.refresh()?;
        let entries = &self.transcript.entries;
        let at = entries.iter().position(|entry| entry.turn().is_some_and(|record| record.turn == turn));
        let at = at.with_context(|| format!("there is no turn {turn}; the last is {}", self.transcript.last_turn()))?;
        let position = at + 1 + entries[at + 1..].iter().take_while(|entry| entry.record.is_aftermath()).count();
        // Nothing is copied unless the notes can be taken back.
        self.standing_changes(position)?;
        let copy = self.transcript.copy()?;
        let old = std::mem::replace(&mut self.transcript, copy);
        let notices = self.take_back(position)?;
        let what = format!("{} goes on from turn {turn}, and {} is as it was", self.transcript.path, old.path);
        Ok([what].into_iter().chain(notices).collect::<Vec<_>>().join(". But "))
    }

    /// Rulings on a message that was never answered must not bear on the next one.
    pub(super) fn drop_rulings(&mut self) -> Result<()> {
        let end = self.transcript.entries.len();
        let first = self.first_prelude(end);
        if first < end { self.take_back(first).map(drop) } else { Ok(()) }
    }

    fn first_prelude(&self, before: usize) -> usize {
        before - self.transcript.entries[..before].iter().rev().take_while(|entry| entry.record.is_prelude()).count()
    }

    /// The journal's entries for what was changed from `position` on, latest first, and whether it has them all.
    /// It fails if any cannot be taken back.
    fn standing_changes(&self, position: usize) -> Result<(Vec<EntryId>, bool)> {
        let lost = &self.transcript.entries[position..];
        let receipts: Vec<&Receipt> = lost.iter().rev().filter_map(|entry| entry.record.receipt()).collect();
        let journal = update::entries(self.root())?;
        let known: Vec<_> =
            receipts.iter().filter_map(|receipt| journal.iter().find(|entry| receipt.is_for(entry))).collect();
        // One may have been taken back from outside, or by a run that was killed half-way.
        let standing: Vec<EntryId> = known.iter().filter(|entry| !entry.is_undone).map(|entry| entry.id).collect();
        // Across turns, each change is made over the one before, so only the latest can be tried in advance.
        let is_one_step = lost.iter().filter(|it| !it.record.is_prelude() && !it.record.is_aftermath()).count() <= 1;
        let mut tried = standing.iter().take(if is_one_step { usize::MAX } else { 1 });
        tried.try_for_each(|id| update::preview_undo(self.root(), Some(*id)).map(drop))?;
        Ok((standing, known.len() == receipts.len()))
    }

    /// Removes the entries from `position` on. Says what of their changes may be left in the notes.
    fn take_back(&mut self, position: usize) -> Result<Vec<String>> {
        let lost = &self.transcript.entries[position..];
        let loses_summary = lost.iter().any(|entry| matches!(entry.record, Record::Summary { .. }));
        let (standing, is_whole) = self.standing_changes(position)?;
        let undone = standing.into_iter().map(|id| update::undo(self.root(), Some(id))).collect::<Result<Vec<_>>>()?;
        let mut notices: Vec<String> = undone.iter().filter_map(Reversal::notice).collect();
        if !is_whole {
            notices.push("the journal has no record of its change, so the notes are as they were".to_owned());
        }
        self.rewind_board(position)?;
        self.transcript.save(Some(position), "")?;
        self.proposed.clear();
        let last_turn = self.transcript.last_turn();
        self.history.rewind(last_turn);
        if loses_summary {
            self.history.compact();
        }
        self.grounded.take_if(|(_, turn)| *turn > last_turn || loses_summary);
        self.reload(loses_summary)?;
        Ok(notices)
    }
}
