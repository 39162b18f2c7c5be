//! Taking back the end of a session: in the transcript, the notes and the attractors together.

use anyhow::{Context, Result, ensure};

use super::Session;
use super::transcript::{Receipt, Record};
use crate::text::clip;
use crate::update::{self, Reversal};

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
        ensure!(
            !matches!(entry.record, Record::End),
            "the session has been recapped; `canon undo` takes back what that wrote"
        );
        let what = entry
            .turn()
            .map_or(entry.text.clone(), |record| format!("turn {}, \"{}\"", record.turn, clip(&entry.message, 60)));
        let notices = self.take_back(self.first_prelude(last))?;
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

    /// Removes the entries from `position` on. Says what of their changes may be left in the notes.
    fn take_back(&mut self, position: usize) -> Result<Vec<String>> {
        let lost = &self.transcript.entries[position..];
        let loses_summary = lost.iter().any(|entry| matches!(entry.record, Record::Summary { .. }));
        let receipts: Vec<&Receipt> = lost.iter().rev().filter_map(|entry| entry.record.receipt()).collect();
        let journal = update::entries(self.root())?;
        let known: Vec<_> =
            receipts.iter().filter_map(|receipt| journal.iter().find(|entry| receipt.is_for(entry))).collect();
        // One may have been taken back from outside, or by a run that was killed half-way.
        let standing = || known.iter().filter(|entry| !entry.is_undone);
        standing().try_for_each(|entry| update::preview_undo(self.root(), Some(entry.id)).map(drop))?;
        let undone = standing().map(|entry| update::undo(self.root(), Some(entry.id))).collect::<Result<Vec<_>>>()?;
        let mut notices: Vec<String> = undone.iter().filter_map(Reversal::notice).collect();
        if known.len() < receipts.len() {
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
