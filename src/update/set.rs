//! Plans changes of value: a key of any note, the campaign's clock, and where the party is.

use anyhow::{Result, bail, ensure};

use super::key::{Key, slots};
use super::parsed::{Parsed, Subject};
use super::value::{Edit, Operation, is_same_item};
use super::{Action, Change, Planner, Step, listed};
use crate::campaign::{EntityId, Field, Kind, Status};
use crate::text::vocabulary::{NOWHERE, PLACEHOLDERS};
use crate::text::{fold_phrase, nearest};
use crate::vault::edit::{literal, split_list};
use crate::vault::{NotePath, plain_text};

const NEW_CAMPAIGN: &str = "---\ntype: campaign\n---\n";

/// Text as a user or a model gave it. Names in a location or among companions are looked up.
#[derive(Debug, Clone)]
pub enum Value {
    /// Split at its commas if the key holds a list. Empty text clears the key.
    Text(String),
    /// Items for a list, or an amount for a number.
    Add(Vec<String>),
    Remove(Vec<String>),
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
        let is_list = self.is_list || !matches!(operation, Operation::Replace { .. });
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

/// The number that a value starts with, and its unit or its maximum: `50 gp`, `12/20`.
fn amount(value: &str) -> Option<(i64, &str)> {
    let rest = value.strip_prefix('-').unwrap_or(value).trim_start_matches(|c: char| c.is_ascii_digit());
    let is_unit = rest.trim_start().starts_with('/') || rest.trim().chars().all(char::is_alphabetic);
    Some((value.strip_suffix(rest)?.parse().ok()?, rest)).filter(|_| is_unit)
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
            let is_current = note.entity(&subject)?.text(field) == entity.text(field);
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
        let number = old.first().and_then(|old| amount(old)).filter(|_| !is_list);
        let replace = |values: Vec<String>| {
            let was = Some(shown(old)).filter(|was| !old.is_empty() && *old != values && was.len() < 40);
            let detail = was.map_or(shown(&values), |was| format!("{was} → {}", shown(&values)));
            (format!("Set {whose}'s {key}"), detail, target.replace(values))
        };
        let (what, detail, step) = match value {
            Value::Text(text) if *is_list => replace(all(&split_list(text))?),
            Value::Text(text) if literal(text).is_empty() => replace(Vec::new()),
            Value::Text(text) => {
                let is_counted =
                    matches!(key.field, Some(Field::Hp | Field::Gold)) && text.trim().parse::<i64>().is_ok();
                let unit = number.filter(|_| is_counted).map_or("", |(_, unit)| unit);
                replace(vec![self.written(target, text)? + unit])
            }
            Value::Add(items) | Value::Remove(items) if number.is_some() || (!is_list && key.field.is_some()) => {
                let sign = if matches!(value, Value::Add(_)) { 1 } else { -1 };
                let sum = |(start, unit): (i64, &str)| {
                    let add =
                        |sum: i64, item: &String| sum.checked_add(item.trim().parse::<i64>().ok()?.checked_mul(sign)?);
                    Some(format!("{}{unit}", items.iter().try_fold(start, add)?))
                };
                ensure!(!old.is_empty(), "{whose} has no `{key}` key or label to add to or take from; give it in full");
                let Some(total) = number.and_then(sum) else {
                    bail!("only lists and whole numbers can be added to or taken from; give {whose}'s {key} in full");
                };
                replace(vec![total])
            }
            Value::Add(items) => {
                let items = all(items)?;
                (format!("Add to {whose}'s {key}"), shown(&items), target.step(Operation::Add(items)))
            }
            Value::Remove(items) => {
                let items = items.iter().map(|item| self.held(target, whose, item)).collect::<Result<Vec<_>>>()?;
                (format!("Remove from {whose}'s {key}"), shown(&items), target.step(Operation::Remove(items)))
            }
        };
        let is_open = target.owner.is_none_or(|id| !self.campaign[id].is_hidden());
        self.plan(what, is_open.then_some(detail), first.into_iter().chain([step]).collect())
    }

    /// An item as it goes in the note: as it stands there already, as a reference, or as plain text.
    fn written(&self, target: &Target, item: &str) -> Result<String> {
        let phrase = fold_phrase(item);
        let is_name = !NOWHERE.has(&phrase) && !PLACEHOLDERS.has(&phrase);
        if let Some((owner, field, kinds)) = target.refers_to().filter(|_| is_name) {
            let id = self.campaign.lookup(item, kinds)?;
            ensure!(id != owner, "{} cannot be their own {}", self.campaign[id].name, target.key);
            return Ok(self.reference(id, owner, field, &target.old));
        }
        let item = literal(item);
        Ok(target.old.iter().find(|old| target.is_list && is_same_item(old, &item)).cloned().unwrap_or(item))
    }

    /// The item of a list that the user means.
    fn held(&self, target: &Target, whose: &str, item: &str) -> Result<String> {
        let written = self.written(target, item).unwrap_or_else(|_| literal(item));
        let items = if target.is_list { target.old.clone() } else { split_list(&target.old.join(", ")) };
        if let Some(found) = items.iter().find(|old| is_same_item(old, &written)) {
            return Ok(found.clone());
        }
        let key = &target.key;
        let may_be_shown = |old: &&str| key.field.is_some() && !crate::vault::visibility::holds_secret(old);
        match nearest(item, items.iter().map(String::as_str).filter(may_be_shown)) {
            Some(near) => bail!("`{item}` is not in {whose}'s {key}; did you mean `{near}`?"),
            None => bail!("`{item}` is not in {whose}'s {key}"),
        }
    }
}
