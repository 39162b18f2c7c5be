//! The changes to the notes that a story's events come to. No model is asked.

use anyhow::Result;

use crate::campaign::{Campaign, EntityId, Field, Kind};
use crate::play::acceptance;
use crate::story::{Cite, Item, Standing, State, Story};
use crate::text::Stack;
use crate::update::{Change, Clock, Key, Planner, Value};

/// What it is about, the change, and the turn that supports it.
pub(super) type Told<'s> = (String, Result<Change>, Option<&'s Cite>);

struct Reader<'s> {
    /// With the story's guests, who are in none of the planner's notes.
    campaign: &'s Campaign,
    story: &'s Story,
    state: &'s State,
    planner: &'s Planner<'s>,
    found: Vec<Told<'s>>,
}

pub(super) fn changes<'s>(story: &'s Story, planner: &'s Planner) -> Vec<Told<'s>> {
    let mut reader = Reader { campaign: story.campaign(), story, state: story.state(), planner, found: Vec::new() };
    reader.place_and_time();
    reader.people();
    reader.state.scene.pcs.iter().for_each(|id| reader.sheet(*id));
    reader.found
}

impl<'s> Reader<'s> {
    fn set(&mut self, id: EntityId, field: Field, value: &Value, cite: Option<&'s Cite>) {
        self.found.push((format!("{}'s {field}", self.campaign[id].name), self.planner.set(id, field, value), cite));
    }

    fn place_and_time(&mut self) {
        let Self { campaign, state, planner, .. } = *self;
        let scene = &state.scene;
        if let (Some(place), Some(cite)) = (scene.place, state.moved.as_ref().or(state.joined.as_ref())) {
            let companions: Vec<EntityId> =
                scene.companions.iter().copied().filter(|id| !campaign.is_guest(*id)).collect();
            let is_listed =
                !companions.is_empty() || scene.pcs.first().is_some_and(|lead| campaign[*lead].has(Field::Companions));
            self.found.push((
                "the move".to_owned(),
                planner.go(place, &scene.pcs, is_listed.then_some(&companions)),
                Some(cite),
            ));
        }
        let time = state.clock.time.clone().filter(|_| !state.clock.has_moved_on);
        let changed =
            [(Field::Day, state.clock.day.clone()), (Field::Time, time)].into_iter().filter_map(|(field, value)| {
                let value =
                    value.filter(|value| !campaign.fact(field).is_some_and(|old| old.eq_ignore_ascii_case(value)))?;
                Some(planner.set_campaign(field, &Value::Text(value)))
            });
        let changed: Result<Vec<Change>> = changed.collect();
        if state.timed.is_some() && !changed.as_ref().is_ok_and(Vec::is_empty) {
            self.found.push(("the clock".to_owned(), changed.and_then(|all| planner.join(all)), state.timed.as_ref()));
        }
    }

    fn people(&mut self) {
        let Self { campaign, state, planner, .. } = *self;
        for (id, standing, cite) in state.standings().filter(|it| !campaign.is_guest(it.0)) {
            match standing {
                Standing::Dead => {
                    let name = &campaign[id].name;
                    let both = planner.set(id, Field::Status, &Value::Text("dead".to_owned())).and_then(|status| {
                        let logged =
                            (!status.is_empty()).then(|| planner.log(&format!("{name} dies."), &Clock::default()));
                        planner.join([status].into_iter().chain(logged.and_then(Result::ok)).collect())
                    });
                    self.found.push((format!("{name}'s status"), both, cite));
                }
                Standing::Away(Some(place)) if campaign.place_of(id) != Some(place) && cite.is_some() => {
                    self.set(id, Field::Location, &Value::Text(campaign.reference(place)), cite);
                }
                _ => {}
            }
        }
        for id in campaign.ids().filter(|id| campaign[*id].kind.is_person()) {
            let (name, facts) = (&campaign[id].name, state.facts(id));
            if let Some(cite) = state.introduction(id).filter(|_| campaign.is_guest(id)) {
                self.found.push((name.clone(), acceptance::plan(self.story, planner, name, Kind::Npc, ""), Some(cite)));
                continue;
            }
            for (fact, cite) in facts.iter().filter(|(fact, _)| fact.is_key() && !campaign.is_guest(id)) {
                let change = Key::named(&fact.matter, &campaign.settings)
                    .and_then(|key| planner.set(id, key, &Value::Text(fact.values.concat())));
                self.found.push((format!("{name}'s {}", fact.matter), change, cite.as_ref()));
            }
        }
    }

    fn sheet(&mut self, id: EntityId) {
        let (entity, Some(sheet)) = (&self.campaign[id], self.state.sheet(id)) else { return };
        for (tally, (value, cite)) in sheet.numbers.iter().filter(|(tally, _)| entity.has(tally.field())) {
            if let (Some(value), Some(cite)) = (value, cite) {
                self.set(id, tally.field(), &Value::Text(value.to_string()), Some(cite));
            }
        }
        for Item { text, is_lost, cite } in sheet.items.iter().filter(|item| item.cite.is_some()) {
            let stack = Stack::read(text);
            let noted = entity.list(Field::Inventory).map(Stack::read).find(|it| it.name() == stack.name());
            let (had, has) = (noted.as_ref().map_or(0, Stack::count), if *is_lost { 0 } else { stack.count() });
            let value = match noted {
                _ if had == has => continue,
                Some(noted) if has < had => Value::without(vec![noted.with_count(had - has)]),
                _ => Value::with(vec![stack.with_count(has - had)]),
            };
            self.set(id, Field::Inventory, &value, cite.as_ref());
        }
        let noted: Vec<&str> = entity.list(Field::Conditions).collect();
        if sheet.conditions != noted && sheet.afflicted.is_some() {
            self.set(id, Field::Conditions, &Value::Text(sheet.conditions.join(", ")), sheet.afflicted.as_ref());
        }
    }
}
