//! The campaign as it would be if some notes said otherwise. Nothing is written.

use std::sync::Arc;

use serde_json::json;

use super::extract::Extract;
use super::tables::Tables;
use super::wording::Words;
use super::{Campaign, Entity, EntityId, Fact, Field, Note, Origin};
use crate::text::vocabulary::PARTY_WORDS;
use crate::vault::cache::Digest;
use crate::vault::visibility::Visibility;
use crate::vault::{NotePath, Page, Settings};

const PARTY: &str = "party";
/// The folder that guests' notes seem to be in. No file system lets a real one have this name on every platform.
const GUESTS: &str = "<play>";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Amendment {
    /// Replaces all that the note says of a field, in keys or in prose. No values clears it.
    Field(Field, Vec<String>),
    /// Whether the party knows the secret at this index of [`Entity::secrets`].
    Secret { index: usize, is_revealed: bool },
}

/// Someone whom play has introduced, and who has no note.
#[derive(Debug, Clone)]
pub struct Guest {
    pub name: String,
    pub pronoun: Option<String>,
}

impl Guest {
    fn note(&self, number: usize) -> Note {
        let pronouns = self.pronoun.as_ref().map(|it| format!("pronouns: {}\n", json!(it))).unwrap_or_default();
        let text = format!("---\ntype: npc\nname: {}\n{pronouns}---\n", json!(self.name));
        Note::read(NotePath::new(format!("{GUESTS}/{number}.md")), &text, &Settings::default())
    }
}

impl Campaign {
    /// This campaign as if each guest had a bare note. Every id means what it did.
    pub fn with_guests(&self, guests: &[Guest]) -> Self {
        let guests = (1..).zip(guests).map(|(number, guest)| Arc::new(guest.note(number)));
        let notes = self.notes.iter().cloned().chain(guests).collect();
        Self::with_index(notes, Arc::clone(&self.settings), self.audience, Arc::clone(&self.store), Tables::default())
    }

    pub fn is_guest(&self, id: EntityId) -> bool {
        self[id].path.folder() == GUESTS
    }

    /// This campaign with some entities amended. Every id means what it did, for either audience,
    /// so a note that is hidden from the table can be named through the game master's campaign.
    pub fn overlaid(&self, amendments: &[(EntityId, Amendment)]) -> Self {
        let mut next = 0;
        let amended = |note: &Arc<Note>| {
            let ids = next..next + note.entities.len();
            next = ids.end;
            let mut own: Vec<_> = amendments.iter().filter(|(id, _)| ids.contains(&id.0)).collect();
            if own.is_empty() {
                return Arc::clone(note);
            }
            // A new field may add or drop a secret sentence, and so shift the indexes.
            own.sort_by_key(|(_, amendment)| matches!(amendment, Amendment::Field(..)));
            let mut note = Note::clone(note);
            let mut words = Words::from(&note.wording);
            for (id, amendment) in own {
                let Some(entity) = note.entities.get_mut(id.0 - ids.start).map(Arc::make_mut) else { continue };
                note.digest = Digest::of((note.digest, id.0 - ids.start, amendment));
                match amendment {
                    Amendment::Field(field, values) => {
                        self.replace(entity, *field, values);
                        let said = entity.facts.iter().filter(|fact| fact.field == *field && !entity.is_hidden());
                        said.for_each(|fact| words.add_name(&fact.text()));
                    }
                    Amendment::Secret { index, is_revealed } => self.tell(entity, *index, *is_revealed),
                }
            }
            note.wording = words.into();
            Arc::new(note)
        };
        Self::with_index(
            self.notes.iter().map(amended).collect(),
            Arc::clone(&self.settings),
            self.audience,
            Arc::clone(&self.store),
            Tables::default(),
        )
    }

    fn replace(&self, entity: &mut Entity, field: Field, values: &[String]) {
        let line = entity.fact(field).map_or(entity.line, |fact| fact.line);
        let mut new = Extract::default();
        let note = format!("---\n{field}: {}\n---\n", serde_json::json!(values));
        for mut key in Page::of_text(&note).keys {
            key.entry.line = line;
            new.add_key(&key, &self.settings);
        }
        new.finish(entity.ground);
        new.facts.extend(entity.facts.iter().filter(|fact| fact.field != field).cloned());
        let mut passages = entity.passages.to_vec();
        let at = passages.iter().position(|passage| passage.topic == Some(field)).unwrap_or(0);
        passages.retain(|passage| passage.topic != Some(field));
        passages.splice(at..at, new.passages);
        entity.fill(new.facts, passages);
    }

    /// Whoever else knows the secret still does.
    fn tell(&self, entity: &mut Entity, index: usize, is_revealed: bool) {
        let (mut facts, mut passages) = (entity.facts.to_vec(), entity.passages.to_vec());
        let wholes = passages.chunk_by_mut(|_, next| next.is_sequel);
        let mut secrets = wholes.filter(|parts| parts.first().is_some_and(|part| entity.is_revealable(part)));
        for known in secrets.nth(index).into_iter().flatten().map(|part| &mut part.secrecy.known_to) {
            known.names.retain(|name| !PARTY_WORDS.has(name) && !self.pcs.iter().any(|pc| self.is_called(*pc, name)));
            known.names.extend(is_revealed.then(|| PARTY.to_owned()));
            known.except.clear();
        }
        // A hidden note comes into view with the last of its secrets, and goes with the first.
        facts.retain(|fact| !matches!(fact.field, Field::KnownTo | Field::IntroducedTo));
        if passages.iter().all(|passage| self.visibility(&passage.secrecy) == Visibility::Open) {
            facts.push(Fact::new(Field::IntroducedTo, PARTY, entity.line, Origin::Key));
        }
        entity.fill(facts, passages);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::campaign::Status;

    const ANN: &str = "---\ntype: npc\nstatus: dead\nnarrative_state: Worn out.\n---\n# Ann\n\n## Secrets\n\
        - She sank the ferry. (known to: party)\n- She keeps a wolf.\n";

    fn told(amendments: &[Amendment]) -> (Status, Vec<String>) {
        let campaign = Campaign::of(&[("bo.md", "# Bo\n"), ("npcs/ann.md", ANN)]);
        let ann = campaign.lookup("Ann", &[]).unwrap();
        let then = campaign.overlaid(&amendments.iter().map(|each| (ann, each.clone())).collect::<Vec<_>>());
        (then[ann].status(), then.passages(ann).map(|id| then[id].text.clone()).collect())
    }

    #[test]
    fn facts_and_their_prose_are_replaced_together() {
        let set = |field, value: &str| Amendment::Field(field, vec![value.to_owned()]);
        let (status, texts) = told(&[set(Field::Status, "active"), set(Field::NarrativeState, "Rested.")]);
        assert_eq!(status, Status::Active);
        assert_eq!(texts, ["Rested.", "She sank the ferry."]);
    }

    #[test]
    fn secrets_are_revealed_and_hidden_again() {
        let tell = |index, is_revealed| Amendment::Secret { index, is_revealed };
        assert_eq!(told(&[tell(0, false), tell(1, true)]).1, ["Worn out.", "She keeps a wolf."]);
    }
}
