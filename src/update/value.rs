//! Writes one value in a note, and proves that it reads back and that nothing else has changed.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::amount::Amount;
use super::key::{Key, slots};
use super::parsed::{Parsed, Subject};
use crate::campaign::{Entity, Field, Origin, capitalised};
use crate::text::vocabulary::PLACEHOLDERS;
use crate::text::{Stack, fold_phrase};
use crate::vault::edit::{self, Slot, split_list, split_tags};
use crate::vault::visibility::holds_secret;
use crate::vault::{Block, Form, plain_text};

#[derive(Debug, Clone)]
pub(super) enum Operation {
    /// `was` is what the planner saw; anything else there now is someone's edit.
    Replace {
        was: Vec<String>,
        values: Vec<String>,
    },
    Add(Vec<String>),
    Remove(Vec<String>),
    /// Adds to whatever number is there by then.
    Shift(i64),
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

impl Edit {
    pub fn run(&self, note: &Parsed) -> Result<String> {
        let found = slots(note, &self.subject, &self.key)?;
        if matches!(self.subject, Subject::Whole) && found.first().is_none_or(Slot::is_key) {
            note.require_sound_frontmatter()?;
        }
        let old = found.first().map(|slot| slot.values(self.is_list)).unwrap_or_default();
        let values = self.values(&old, note.entity(&self.subject)?)?;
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

    fn values(&self, old: &[String], owner: &Entity) -> Result<Vec<String>> {
        let mut values = old.to_vec();
        match &self.operation {
            Operation::Replace { was, values } if old == was || old == values => return Ok(values.clone()),
            Operation::Replace { .. } => {
                bail!("its `{}` was edited in the meantime; look at it and try again", self.key)
            }
            Operation::Shift(by) => {
                let amount = old.first().and_then(|old| Amount::read(old));
                let amount = amount.with_context(|| format!("its `{}` is no longer a whole number", self.key))?;
                return Ok(vec![amount.shifted(*by, self.key.field, owner)?.to_string()]);
            }
            Operation::Add(items) => {
                for item in items {
                    if values.iter().any(|value| is_same_item(value, item)) && !self.is_stack(item) {
                        continue;
                    }
                    if let Some(at) = self.stack_of(&values, item) {
                        let stack = Stack::read(&values[at]);
                        values[at] = stack.with_count(stack.count().saturating_add(Stack::read(item).count()));
                    } else {
                        values.retain(|value| !is_placeholder(value));
                        values.push(item.clone());
                    }
                }
            }
            Operation::Remove(items) => {
                for item in items {
                    if let Some(at) = values.iter().position(|value| value == item) {
                        values.remove(at);
                    } else if let Some(at) = self.stack_of(&values, item) {
                        let (stack, taken) = (Stack::read(&values[at]), Stack::read(item).count());
                        ensure!(taken <= stack.count(), "it has only {}", values[at]);
                        let rest =
                            Some(stack.count() - taken).filter(|rest| *rest > 0).map(|rest| stack.with_count(rest));
                        values.splice(at..=at, rest);
                    }
                }
            }
        }
        Ok(values)
    }

    fn is_stack(&self, item: &str) -> bool {
        self.key.field == Some(Field::Inventory) && Stack::read(item).is_counted()
    }

    /// The entry that an item is some of, where either has a count.
    fn stack_of(&self, values: &[String], item: &str) -> Option<usize> {
        let is_it = |value: &String| {
            (self.is_stack(value) || self.is_stack(item)) && Stack::read(value).name() == Stack::read(item).name()
        };
        values.iter().position(is_it)
    }

    fn fill(&self, note: &Parsed, slot: &Slot, values: &[String]) -> Result<String> {
        let (key, line) = (&self.key, slot.lines.start);
        // In the body, the tags after a value stay when it is replaced.
        let beside = note.lines.get(line).filter(|_| !slot.is_key()).map_or("", |line| split_tags(line.text).1);
        let with_new_tags = |value: &String| {
            let (words, tags) = split_tags(value);
            let new = tags.split(' ').skip(1).filter(|tag| !beside.split_whitespace().any(|old| old == *tag));
            [words].into_iter().chain(new).collect::<Vec<_>>().join(" ")
        };
        let values: Vec<String> = values.iter().map(with_new_tags).collect();
        let text = slot.fill(note.lines.text, &values, self.is_list);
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
        let keys = [edit::add_key(&note.lines, &note.front, &key)];
        let has_keyed_facts = entity.facts.iter().any(|fact| fact.origin == Origin::Key && fact.field != Field::Tags);
        let labels = labels
            .into_iter()
            .filter(|_| !has_keyed_facts && !matches!(self.key.field, Some(Field::KnownTo | Field::IntroducedTo)));
        Ok(labels.chain(keys).flatten().collect())
    }

    /// `text`, if it differs from the note by these values alone.
    fn prove(&self, note: &Parsed, old: Option<&Slot>, text: String, values: &[String]) -> Result<String> {
        let (after, key) = (note.with(&text), &self.key);
        let unread = || format!("that value would not read back as `{key}`; reword it, or edit the note by hand");
        ensure!(note.stands_like(&after) && after.note.entities.len() == note.note.entities.len(), unread());
        let items = |values: &[String]| {
            let mut items: Vec<String> = values
                .iter()
                .flat_map(|value| split_list(&split_tags(value).0.replace('\\', "").to_lowercase()))
                .collect();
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
        let was = note.entity(&self.subject)?;
        ensure!(
            key.field.is_some_and(|field| matches!(field, Field::Status | Field::Tags | Field::Type))
                || !values.iter().any(|value| value.contains('#'))
                || (was.kind, was.status()) == (entity.kind, entity.status()),
            "a tag in that value would change the note's kind or status; leave out its `#`, or set `tags`"
        );
        let kept = after.secrets();
        ensure!(
            entity.is_hidden() || note.secrets().iter().all(|secret| kept.iter().any(|new| new.text == secret.text)),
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
