//! What is to be set, and where a note keeps it.

use std::fmt;

use anyhow::{Result, ensure};

use super::parsed::{Parsed, Subject};
use crate::campaign::{Field, Origin, field_of};
use crate::text::fold_phrase;
use crate::text::vocabulary::HOME_KEYS;
use crate::vault::edit::{self, Slot};
use crate::vault::{Settings, plain_text};

/// What to set: a field under any of its spellings, or a key of the user's own.
#[derive(Debug, Clone)]
pub struct Key {
    pub(super) field: Option<Field>,
    /// How it is written in a note that lacks it.
    pub(super) spelling: String,
}

impl From<Field> for Key {
    fn from(field: Field) -> Self {
        Self { field: Some(field), spelling: field.to_string() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}

impl Key {
    pub fn named(typed: &str, settings: &Settings) -> Result<Self> {
        use Field::*;
        let typed = typed.trim();
        let is_word = |c: char| c.is_alphanumeric() || " _-.".contains(c);
        ensure!(
            typed.starts_with(char::is_alphabetic) && typed.chars().all(is_word) && typed.split(' ').count() <= 4,
            "`{typed}` cannot be a key; use a word or two, such as `status` or `max_hp`"
        );
        let field = field_of(typed, settings);
        ensure!(field != Some(Secret), "a secret is written in the note itself; `canon reveal` says who knows it");
        // `fears` and `quirks` both tell of personality, but neither is the other by another name.
        let is_topic = |field: &Field| {
            matches!(field, Description | Appearance | Personality | Voice | Connections | Hooks | History | Mechanics)
        };
        let field = field.filter(|field| !is_topic(field) && !HOME_KEYS.has(&fold_phrase(typed)));
        Ok(Self { field, spelling: typed.to_owned() })
    }

    pub(super) fn is_list(&self) -> bool {
        use Field::*;
        self.field.is_some_and(Field::is_trigger_list)
            || matches!(
                self.field,
                Some(Tags | Aliases | NeverSays | KnownTo | IntroducedTo | Companions | Conditions | Inventory)
            )
    }

    /// Someone's home is where they are until they move, but a move does not change their home.
    fn answers_to(&self, name: &str, settings: &Settings) -> bool {
        name == fold_phrase(&self.spelling)
            || (self.field.is_some() && field_of(name, settings) == self.field && !HOME_KEYS.has(name))
    }
}

/// The places where a note keeps a key, the one that readers believe first.
pub(super) fn slots(note: &Parsed, subject: &Subject, key: &Key) -> Result<Vec<Slot>> {
    let entity = note.entity(subject)?;
    let is_wanted = |name: &str| key.answers_to(name, note.settings);
    let mut slots = match subject {
        Subject::Whole => edit::key_slots(&note.lines, &note.front),
        Subject::Section(_) => Vec::new(),
    };
    slots.retain(|slot| is_wanted(&slot.name));
    // Prose under a heading, or a label among the secrets, is not the value.
    let is_value = |slot: &Slot| {
        let is_fact = entity.facts.iter().any(|fact| Some(fact.field) == key.field && slot.lines.contains(&fact.line));
        let values = slot.values(false);
        let fits = key.is_list() || key.field.is_none() || values.len() <= 1;
        fits && (is_fact || key.field.is_none() || values.iter().all(|value| plain_text(value).is_empty()))
    };
    slots.extend(edit::label_slots(&note.lines, note.blocks_of(subject)?, is_wanted).into_iter().filter(is_value));
    if let (Subject::Section(_), Some(Field::Status)) = (subject, key.field) {
        let mark = entity.facts.iter().find(|fact| fact.field == Field::Status && fact.origin == Origin::FileName);
        slots.splice(0..0, mark.and_then(|fact| edit::mark_slot(&note.lines.get(fact.line)?, &fact.text())));
    }
    // `title` and `profession` are both roles, and the one that the user names is the one meant.
    let is_named = |slot: &Slot| key.field == Some(Field::Role) && slot.name == fold_phrase(&key.spelling);
    slots.sort_by_key(|slot| (!is_named(slot), slot.values(false).is_empty()));
    Ok(slots)
}
