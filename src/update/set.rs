//! Plans changes of value: a key of any note, the campaign's clock, and where the party is.

use anyhow::{Result, bail, ensure};

use super::amount::Amount;
use super::key::{Key, slots};
use super::parsed::{Parsed, Subject};
use super::value::{Edit, Operation, is_same_item};
use super::{Action, Change, Planner, Step, listed};
use crate::campaign::{EntityId, Field, Kind, Status, UNNAMED};
use crate::text::vocabulary::{ERAS, NOWHERE, PLACEHOLDERS, STATUSES};
use crate::text::{Stack, fold_phrase, nearest};
use crate::vault::edit::{literal, split_list};
use crate::vault::{NotePath, plain_text};

const NEW_CAMPAIGN: &str = "---\ntype: campaign\n---\n";

/// Text as a user or a model gave it. Names in a location or among companions are looked up.
#[derive(Debug, Clone)]
pub enum Value {
    /// Split at its commas if the key holds a list. Empty text clears the key.
    Text(String),
    /// Items for a list, or amounts for a number.
    Adjust { added: Vec<String>, removed: Vec<String> },
}

impl Value {
    pub fn with(added: Vec<String>) -> Self {
        Self::Adjust { added, removed: Vec::new() }
    }

    pub fn without(removed: Vec<String>) -> Self {
        Self::Adjust { added: Vec::new(), removed }
    }
}

/// A key as it stands in its note.
struct Target {
    owner: Option<EntityId>,
    path: NotePath,
    subject: Subject,
    key: Key,
    is_list: bool,
    old: Vec<String>,
}

impl Target {
    fn step(&self, operation: Operation) -> Step {
        let is_list = self.is_list || matches!(operation, Operation::Add(_) | Operation::Remove(_));
        let edit = Edit { subject: self.subject.clone(), key: self.key.clone(), is_list, operation };
        Step { path: self.path.clone(), action: Action::Set(edit) }
    }

    fn replace(&self, values: Vec<String>) -> Step {
        self.step(Operation::Replace { was: self.old.clone(), values })
    }

    fn refers_to(&self) -> Option<(EntityId, Field, &'static [Kind])> {
        match (self.owner?, self.key.field?) {
            (owner, field @ (Field::Location | Field::Parent)) => Some((owner, field, &[Kind::Location])),
            (owner, field @ Field::Companions) => Some((owner, field, Kind::PEOPLE)),
            _ => None,
        }
    }
}

fn total(numbers: &[String]) -> Option<i64> {
    numbers.iter().try_fold(0_i64, |sum, number| sum.checked_add(number.trim().parse().ok()?))
}

fn shown(values: &[String]) -> String {
    let shown = |value: &String| if value.contains("[[") { plain_text(value) } else { value.clone() };
    if values.is_empty() { "nothing".to_owned() } else { values.iter().map(shown).collect::<Vec<_>>().join(", ") }
}

impl Planner<'_> {
    pub fn set(&self, id: EntityId, key: impl Into<Key>, value: &Value) -> Result<Change> {
        let whose = if self.campaign[id].kind == Kind::Campaign { "the campaign" } else { &self.campaign[id].name };
        self.change(&self.target(id, key.into())?, whose, value, None)
    }

    /// Sets the day, the time or another key of the campaign's own note, making one if need be.
    pub fn set_campaign(&self, key: impl Into<Key>, value: &Value) -> Result<Change> {
        if let Some(id) = self.campaign.overview() {
            return self.set(id, key, value);
        }
        let (path, key) = (NotePath::new(self.at_top("campaign.md")), key.into());
        let first = Step { path: path.clone(), action: Action::Ensure(NEW_CAMPAIGN.to_owned()) };
        let target =
            Target { owner: None, path, subject: Subject::Whole, is_list: key.is_list(), key, old: Vec::new() };
        self.change(&target, "the campaign", value, Some(first))
    }

    /// Moves `travellers`, the lead first. `companions` also move, and become the lead's own;
    /// with `None`, those whom the lead has now come along.
    pub fn go(&self, place: EntityId, travellers: &[EntityId], companions: Option<&[EntityId]>) -> Result<Change> {
        let campaign = self.campaign;
        let Some(&lead) = travellers.first() else {
            bail!("there is no player character to move; make one with `canon accept NAME --as pc`");
        };
        let name = &campaign[place].name;
        ensure!(!campaign.is_only_lore(place), "{name} is marked `historical`; change its status to go there");
        let party = self.target(lead, Field::Companions.into())?;
        let mut following: Vec<EntityId> =
            party.old.iter().filter_map(|old| self.referent(old, lead, Kind::PEOPLE)).collect();
        following.retain(|id| campaign[*id].status() == Status::Active);
        let mut movers: Vec<EntityId> = Vec::new();
        let mut steps = Vec::new();
        for &id in travellers.iter().chain(companions.unwrap_or(&following)) {
            let person = &campaign[id];
            ensure!(person.status() == Status::Active, "{} is {}, and cannot come", person.name, person.status_text());
            if !movers.contains(&id) {
                movers.push(id);
                if campaign.place_of(id) != Some(place) {
                    let target = self.target(id, Field::Location.into())?;
                    steps.push(target.replace(vec![self.reference(place, id, Field::Location, &target.old)]));
                }
            }
        }
        if let Some(companions) = companions {
            let joined = movers.iter().filter(|id| **id != lead && companions.contains(id));
            steps.push(
                party.replace(joined.map(|id| self.reference(*id, lead, Field::Companions, &party.old)).collect()),
            );
        }
        let names: Vec<&str> = movers.iter().map(|id| campaign[*id].name.as_str()).collect();
        self.plan(format!("Move {} to {name}", listed(&names)), None, steps)
    }

    fn target(&self, id: EntityId, key: Key) -> Result<Target> {
        let entity = &self.campaign[id];
        let (text, subject) = (self.text_of(&entity.path)?, Subject::of(entity));
        let note = Parsed::new(&entity.path, &text, &self.campaign.settings);
        let slot = slots(&note, &subject, &key)?.into_iter().next();
        let is_list = key.is_list() || (key.field.is_none() && slot.as_ref().is_some_and(|slot| slot.is_list()));
        let old = slot.map(|slot| slot.values(is_list)).unwrap_or_default();
        // The change was decided on what the campaign said, which may be older than the note.
        if let Some(field) = key.field.filter(|_| !is_list) {
            let is_current = note.entity(&subject)?.text(field) == entity.text(field)
                || entity.text(field).is_some_and(|text| text.contains(UNNAMED));
            ensure!(is_current, "{}: its `{key}` was edited in the meantime; look at it and try again", entity.path);
        }
        Ok(Target { owner: Some(id), path: entity.path.clone(), subject, key, is_list, old })
    }

    fn change(&self, target: &Target, whose: &str, value: &Value, first: Option<Step>) -> Result<Change> {
        let Target { key, old, is_list, .. } = target;
        let all = |items: &[String]| {
            let items = items.iter().filter(|item| !literal(item).is_empty());
            items.map(|item| self.written(target, item)).collect::<Result<Vec<_>>>()
        };
        let amount = old.first().and_then(|old| Amount::read(old)).filter(|_| !is_list);
        let becomes = |values: &[String]| {
            let was = Some(shown(old)).filter(|was| !old.is_empty() && old != values && was.len() < 40);
            was.map_or(shown(values), |was| format!("{was} → {}", shown(values)))
        };
        let replace = |values: Vec<String>| (format!("Set {whose}'s {key}"), becomes(&values), target.replace(values));
        let mut doubts = Vec::new();
        let (what, detail, step) = match value {
            Value::Text(text) if *is_list => replace(all(&split_list(text))?),
            Value::Text(text) if literal(text).is_empty() => replace(Vec::new()),
            Value::Text(text) => {
                let is_counted =
                    matches!(key.field, Some(Field::Hp | Field::Gold)) && text.trim().parse::<i64>().is_ok();
                let written = self.written(target, text)? + amount.filter(|_| is_counted).map_or("", |old| old.unit);
                doubts.extend(self.doubt(target, &written));
                replace(vec![written])
            }
            Value::Adjust { added, removed } if amount.is_some() || (!is_list && key.field.is_some()) => {
                ensure!(!old.is_empty(), "{whose} has no `{key}` key or label to add to or take from; give it in full");
                let by = total(added).zip(total(removed)).and_then(|(added, removed)| added.checked_sub(removed));
                let Some((amount, by)) = amount.zip(by) else {
                    bail!("only lists and whole numbers can be added to or taken from; give {whose}'s {key} in full");
                };
                let sum = Amount { number: amount.number.saturating_add(by), ..amount };
                (format!("Set {whose}'s {key}"), becomes(&[sum.to_string()]), target.step(Operation::Shift(by)))
            }
            Value::Adjust { added, removed } if removed.is_empty() => {
                let items = all(added)?;
                (format!("Add to {whose}'s {key}"), shown(&items), target.step(Operation::Add(items)))
            }
            Value::Adjust { added, removed } if added.is_empty() => {
                let items = removed.iter().map(|item| self.held(target, whose, item)).collect::<Result<Vec<_>>>()?;
                (format!("Remove from {whose}'s {key}"), shown(&items), target.step(Operation::Remove(items)))
            }
            Value::Adjust { added, removed } => {
                let halves = [Value::without(removed.clone()), Value::with(added.clone())];
                let changes = halves.iter().map(|half| self.change(target, whose, half, first.clone()));
                return self.join(changes.collect::<Result<_>>()?);
            }
        };
        let is_open = target.owner.is_none_or(|id| !self.campaign[id].is_hidden());
        let steps = first.into_iter().chain([step]).collect();
        Ok(Change { doubts, ..self.plan(what, is_open.then_some(detail), steps)? })
    }

    /// Any value is allowed, but a slip in one that has a meaning loses that meaning.
    fn doubt(&self, target: &Target, value: &str) -> Option<String> {
        let known = match target.key.field? {
            Field::Status => &STATUSES,
            Field::Era => &ERAS,
            field => return Amount::read(value)?.doubt(field, &self.campaign[target.owner?]),
        };
        let near = nearest(value, known.rows().map(|(group, _)| group)).filter(|_| !known.is_in(value))?;
        Some(format!("`{value}` is kept as typed, but no rule knows it; did you mean `{near}`?"))
    }

    /// An item as it goes in the note: as it stands there already, as a reference, or as plain text.
    fn written(&self, target: &Target, item: &str) -> Result<String> {
        let phrase = fold_phrase(item);
        let is_name = !NOWHERE.has(&phrase) && !PLACEHOLDERS.has(&phrase);
        if let Some((owner, field, kinds)) = target.refers_to().filter(|_| is_name) {
            let id = self.campaign.lookup(item, kinds)?;
            ensure!(id != owner, "{} cannot be their own {}", self.campaign[id].name, target.key);
            let typed = self.line(item);
            let is_link = typed.starts_with("[[") && typed.ends_with("]]");
            let is_there = target.old.iter().any(|old| self.referent(old, owner, kinds) == Some(id));
            let is_kept = is_link && !is_there && self.referent(&typed, owner, kinds) == Some(id);
            return Ok(if is_kept { typed } else { self.reference(id, owner, field, &target.old) });
        }
        // Readers skip tags, so `status: #dead` would say nothing.
        let is_read = |line: &String| target.key.field.is_none() || !plain_text(line).is_empty();
        let item = Some(self.line(item)).filter(is_read).unwrap_or_else(|| literal(item));
        Ok(target.old.iter().find(|old| target.is_list && is_same_item(old, &item)).cloned().unwrap_or(item))
    }

    /// The item of a list that the user means.
    fn held(&self, target: &Target, whose: &str, item: &str) -> Result<String> {
        let written = self.written(target, item).unwrap_or_else(|_| literal(item));
        let items = if target.is_list { target.old.clone() } else { split_list(&target.old.join(", ")) };
        if let Some(found) = items.iter().find(|old| is_same_item(old, &written)) {
            return Ok(found.clone());
        }
        let wanted = Stack::read(&written);
        let is_stack = |old: &&String| Stack::read(old).is_counted() && Stack::read(old).name() == wanted.name();
        if let Some(stack) = items.iter().find(is_stack).filter(|_| target.key.field == Some(Field::Inventory)) {
            // "Torch" is one of them, and "torches" are all.
            return Ok(if written.ends_with('s') && !wanted.is_counted() { stack.clone() } else { written });
        }
        let key = &target.key;
        let may_be_shown = |old: &&str| key.field.is_some() && !crate::vault::visibility::holds_secret(old);
        match nearest(item, items.iter().map(String::as_str).filter(may_be_shown)) {
            Some(near) => bail!("`{item}` is not in {whose}'s {key}; did you mean `{near}`?"),
            None => bail!("`{item}` is not in {whose}'s {key}"),
        }
    }
}
