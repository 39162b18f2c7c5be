//! Writes one value in a note, and proves that it reads back and that nothing else has changed.

use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::parsed::{Parsed, Subject};
use crate::campaign::{Field, Origin, capitalised, field_of, holds_secret};
use crate::text::fold_phrase;
use crate::text::vocabulary::{HOME_KEYS, PLACEHOLDERS};
use crate::vault::edit::{self, Slot, split_list};
use crate::vault::{Block, Form, Settings, plain_text};

/// What to set: a field under any of its spellings, or a key of the user's own.
#[derive(Debug, Clone)]
pub struct Key {
    pub(super) field: Option<Field>,
    /// How it is written in a note that lacks it.
    spelling: String,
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
        matches!(
            self.field,
            Some(Tags | Aliases | Triggers | NeverSays | KnownTo | Companions | Conditions | Inventory)
        )
    }

    /// Someone's home is where they are until they move, but a move does not change their home.
    fn answers_to(&self, name: &str, settings: &Settings) -> bool {
        name == fold_phrase(&self.spelling)
            || (self.field.is_some() && field_of(name, settings) == self.field && !HOME_KEYS.has(name))
    }
}

#[derive(Debug, Clone)]
pub(super) enum Operation {
    /// `was` is what the planner saw; anything else there now is someone's edit.
    Replace {
        was: Vec<String>,
        values: Vec<String>,
    },
    Add(Vec<String>),
    Remove(Vec<String>),
}

#[derive(Debug, Clone)]
pub(super) struct Edit {
    pub subject: Subject,
    pub key: Key,
    pub is_list: bool,
    pub operation: Operation,
}

pub(super) fn is_same_item(a: &str, b: &str) -> bool {
    let bare = |item: &str| fold_phrase(&plain_text(item));
    a == b || (!bare(a).is_empty() && bare(a) == bare(b))
}

fn is_placeholder(value: &str) -> bool {
    matches!(value, "-" | "–" | "—") || PLACEHOLDERS.has(&fold_phrase(value))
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

impl Edit {
    pub fn run(&self, note: &Parsed) -> Result<String> {
        let found = slots(note, &self.subject, &self.key)?;
        if matches!(self.subject, Subject::Whole) && found.first().is_none_or(Slot::is_key) {
            note.require_sound_frontmatter()?;
        }
        let old = found.first().map(|slot| slot.values(self.is_list)).unwrap_or_default();
        let values = self.values(&old)?;
        if values == old {
            return Ok(note.lines.text.to_owned());
        }
        let in_place = |slot: &Slot| self.prove(note, Some(slot), self.fill(note, slot, &values)?, &values);
        if let Some(slot) = found.first().filter(|slot| slot.is_key() || !old.is_empty()) {
            let is_twin = |other: &&Slot| other.is_key() && other.name == slot.name;
            ensure!(found.iter().filter(is_twin).count() <= 1, "it has `{}` twice; keep one", self.key);
            return in_place(slot);
        }
        let no_place = || anyhow!("it has no place for `{}`; add it by hand", self.key);
        let additions = self.openings(note)?.into_iter().map(|opened| {
            let opened = note.with(&opened);
            let is_new = |slot: &Slot| slot.values(false).is_empty();
            let slot = slots(&opened, &self.subject, &self.key)?.into_iter().find(is_new).ok_or_else(no_place)?;
            self.prove(note, None, self.fill(&opened, &slot, &values)?, &values)
        });
        let mut refusal = no_place();
        for attempt in found.iter().map(in_place).chain(additions) {
            match attempt {
                Ok(text) => return Ok(text),
                Err(error) => refusal = error,
            }
        }
        Err(refusal)
    }

    fn values(&self, old: &[String]) -> Result<Vec<String>> {
        let mut values = old.to_vec();
        match &self.operation {
            Operation::Replace { was, values } if old == was || old == values => return Ok(values.clone()),
            Operation::Replace { .. } => {
                bail!("its `{}` was edited in the meantime; look at it and try again", self.key)
            }
            Operation::Add(items) => {
                for item in items {
                    if !values.iter().any(|value| is_same_item(value, item)) {
                        values.retain(|value| !is_placeholder(value));
                        values.push(item.clone());
                    }
                }
            }
            Operation::Remove(items) => {
                for item in items {
                    if let Some(at) = values.iter().position(|value| value == item) {
                        values.remove(at);
                    }
                }
            }
        }
        Ok(values)
    }

    fn fill(&self, note: &Parsed, slot: &Slot, values: &[String]) -> Result<String> {
        let (key, line) = (&self.key, slot.lines.start);
        let text = slot.fill(note.lines.text, values, self.is_list);
        text.with_context(|| format!("`{key}` on line {line} is more than text or a plain list; edit it by hand"))
    }

    /// The note with the key added and empty, in each place that might suit it, the best first.
    fn openings(&self, note: &Parsed) -> Result<Vec<String>> {
        let entity = note.entity(&self.subject)?;
        let is_field = |block: &&Block| {
            let is_fact = entity.facts.iter().any(|fact| fact.origin == Origin::Label && fact.line == block.line);
            block.form == Form::Text && block.label.is_some() && is_fact
        };
        let fields: Vec<&Block> = note.blocks_of(&self.subject)?.iter().filter(is_field).collect();
        let run_end = fields.chunk_by(|a, b| b.line <= a.line + 1).next().and_then(<[_]>::last).copied();
        let label = self.key.spelling.split(['_', ' ']).map(|word| match word.len() {
            ..=2 if word != "to" => word.to_uppercase(),
            _ => capitalised(word),
        });
        let label = label.collect::<Vec<_>>().join(" ");
        let beside = |model: Option<&Block>, line| edit::add_label(&note.lines, &label, model, line);
        let labels = [
            run_end.and_then(|last| beside(Some(last), last.line + 1)),
            fields.first().and_then(|first| beside(Some(first), first.line)),
        ];
        if let Subject::Section(_) = self.subject {
            let is_heading = note.lines.get(entity.line).is_some_and(|line| line.text.starts_with('#'));
            let lead = if is_heading { "" } else { "  " };
            let item = note.lines.insert(entity.line + 1, &[format!("{lead}- **{label}:**"), String::new()]);
            return Ok(labels.into_iter().chain([beside(None, entity.line + 1), item]).flatten().collect());
        }
        let keys = note.front.entries.iter().filter_map(|entry| note.lines.get(entry.line));
        let capitals = keys.filter(|line| line.text.starts_with(char::is_uppercase)).count();
        let key = if capitals * 2 > note.front.entries.len() {
            capitalised(&self.key.spelling)
        } else {
            self.key.to_string()
        };
        let rival = self.key.field.and_then(|field| entity.fact(field)).filter(|fact| fact.origin == Origin::Key);
        let keys = [edit::add_key(&note.lines, &note.front, &key, rival.map(|fact| fact.line))];
        let has_keyed_facts = entity.facts.iter().any(|fact| fact.origin == Origin::Key && fact.field != Field::Tags);
        let labels = labels.into_iter().filter(|_| !has_keyed_facts && self.key.field != Some(Field::KnownTo));
        Ok(labels.chain(keys).flatten().collect())
    }

    /// `text`, if it differs from the note by these values alone.
    fn prove(&self, note: &Parsed, old: Option<&Slot>, text: String, values: &[String]) -> Result<String> {
        let (after, key) = (note.with(&text), &self.key);
        let unread = || format!("that value would not read back as `{key}`; reword it, or edit the note by hand");
        ensure!(note.stands_like(&after) && after.note.entities.len() == note.note.entities.len(), unread());
        let items = |values: &[String]| {
            let mut items: Vec<String> =
                values.iter().flat_map(|value| split_list(&value.replace('\\', "").to_lowercase())).collect();
            items.sort();
            items
        };
        let found = slots(&after, &self.subject, key).with_context(unread)?;
        let is_ours = |slot: &&Slot| old.is_none_or(|old| old.lines.start == slot.lines.start);
        let new = found.iter().filter(is_ours).find(|slot| items(&slot.values(self.is_list)) == items(values));
        // An emptied label may no longer be found at all.
        let new = new.or(old.filter(|_| values.is_empty())).with_context(unread)?;
        let line = new.lines.start;
        ensure!(
            note.content(old) == after.content(Some(new)),
            "setting `{key}` on line {line} would change other things too; edit it by hand"
        );
        let entity = after.entity(&self.subject)?;
        let kept = after.secrets();
        ensure!(
            entity.is_secret || note.secrets().iter().all(|secret| kept.iter().any(|new| new.text == secret.text)),
            "`{key}` on line {line} holds a secret, which would be lost; edit it by hand"
        );
        let is_stated = values.iter().any(|value| !plain_text(value).is_empty() && !holds_secret(value));
        let Some(field) = key.field.filter(|_| is_stated) else { return Ok(text) };
        let entry = after.front.entries.iter().find(|entry| new.is_key() && entry.key == new.name);
        let is_there = |line: usize| new.lines.contains(&line) || entry.is_some_and(|entry| entry.line == line);
        let believed = match field {
            Field::Status => entity.status_fact(),
            _ if self.is_list || field.is_prose() => {
                entity.facts.iter().find(|fact| fact.field == field && is_there(fact.line))
            }
            _ => entity.fact(field),
        };
        match believed.with_context(unread)? {
            fact if is_there(fact.line) => Ok(text),
            fact => bail!("its {} says `{}`, which outweighs `{key}`; change that by hand", fact.origin, fact.text()),
        }
    }
}
