//! A transcript's entries as the turns of a conversation.

use super::{Entry, Record, TurnRecord};
use crate::campaign::Field;
use crate::scene::SceneRecord;
use crate::story::{CAMPAIGN, Change, Exchange, Kept};
use crate::vault::Problem;

/// Takes the entries in order.
#[derive(Default)]
pub struct Teller<'e> {
    last: Option<&'e TurnRecord>,
}

impl TurnRecord {
    /// How the turn began. Its events are still to be found.
    pub fn opening(&self) -> Kept {
        let opens_in = Some(self.left.as_ref().unwrap_or(&self.scene).clone());
        let leads_to = self.left.as_ref().map(|_| self.scene.clone());
        Kept { before: self.before.clone(), opens_in, leads_to, events: None }
    }
}

impl Entry {
    /// What an edit or an accident has cost it.
    pub fn warning(&self, name: &str) -> Option<Problem> {
        let message = match &self.damage {
            Some(error) => format!("this record cannot be read ({error}), so what it kept is lost"),
            None if self.is_edited => {
                "this turn was edited, so what it changed is read again from its words".to_owned()
            }
            None => return None,
        };
        Some(Problem::new(name, Some(self.line), message))
    }
}

impl<'e> Teller<'e> {
    /// `None` for an entry that is nothing to the story.
    pub fn exchange(&mut self, entry: &'e Entry) -> Option<Exchange> {
        let (number, is_aside, kept) = match &entry.record {
            Record::Turn(record) if entry.damage.is_some() => (record.turn, false, Kept::default()),
            Record::Turn(record) => (record.turn, record.ooc, self.kept(record, entry.is_edited)),
            Record::Correction { changes } | Record::Change { story: changes, .. } if !changes.is_empty() => {
                (self.last.map_or(0, |it| it.turn), true, Kept { before: changes.clone(), ..Kept::default() })
            }
            _ => return None,
        };
        let reply = if entry.turn().is_some() { entry.text.clone() } else { String::new() };
        let message = entry.message.clone();
        Some(Exchange { number, line: entry.line, message, reply, ledger: Vec::new(), is_aside, kept: Some(kept) })
    }

    fn kept(&mut self, record: &'e TurnRecord, is_edited: bool) -> Kept {
        let (last, mut kept) = (self.last.replace(record), record.opening());
        match &record.told {
            Some(told) => kept.events = (!is_edited).then(|| told.events.clone()),
            // Version 1 kept the notes' scene and not the story's, so only a change in it is news.
            None => {
                kept.opens_in.take_if(|scene| last.is_some_and(|last| last.scene == *scene));
                kept.before.extend(kept.opens_in.as_ref().map(noted));
            }
        }
        kept
    }
}

fn noted(scene: &SceneRecord) -> Change {
    Change::Noted { who: CAMPAIGN.to_owned(), field: Field::Location, values: Vec::from_iter(scene.at.clone()) }
}
