//! Where the story meets the notes. An edit to a note outranks the story from that turn on.

use std::sync::Arc;

use super::sheet::Item;
use super::{Change, Cite, Standing, State};
use crate::campaign::{Campaign, EntityId, Field, Kind, Status};
use crate::reading::Tally;
use crate::scene::{Overrides, Scene};
use crate::text::{Prose, number_at};

/// Whom the day, the time and the list of player characters are noted under.
pub const CAMPAIGN: &str = "campaign";
const SHEET: [Field; 5] = [Field::Hp, Field::Gold, Field::Level, Field::Inventory, Field::Conditions];

/// Each value that the story draws from the notes and has not seen yet, or with `only_new`, has never seen any of.
pub(super) fn changes(campaign: &Campaign, state: &State, opening: &Overrides, only_new: bool) -> Vec<Change> {
    let names = |ids: &[EntityId]| ids.iter().map(|id| campaign.reference(*id)).collect::<Vec<_>>();
    let mut all: Vec<(String, Field, Vec<String>)> = Vec::new();
    for field in [Field::Day, Field::Time] {
        all.push((CAMPAIGN.to_owned(), field, Vec::from_iter(campaign.fact(field))));
    }
    let stored =
        Scene::start(campaign, &Overrides { pc: opening.pc.clone(), ..Overrides::default() }).unwrap_or_default();
    all.push((CAMPAIGN.to_owned(), Field::Location, names(stored.place.as_slice())));
    all.push((CAMPAIGN.to_owned(), Field::Companions, names(&stored.companions)));
    all.push((CAMPAIGN.to_owned(), Field::Player, names(&stored.pcs)));
    for (id, field) in state.scene.pcs.iter().take(12).flat_map(|id| SHEET.map(|field| (*id, field))) {
        let (who, entity) = (campaign.reference(id), &campaign[id]);
        if entity.has(field) || state.noted.contains_key(&(who.clone(), field)) {
            all.push((who, field, entity.list(field).map(str::to_owned).collect()));
        }
    }
    let touched = state.scene.present.iter().take(40).chain(state.people.keys());
    for &id in touched.filter(|id| !campaign.is_guest(**id)) {
        let values = [campaign[id].status().to_string()].into_iter().chain(names(campaign.place_of(id).as_slice()));
        all.push((campaign.reference(id), Field::Status, values.collect()));
    }
    if let Some(place) = state.scene.place {
        let residents: Vec<EntityId> = campaign.located_at(place, Kind::Npc).take(40).collect();
        all.push((campaign.reference(place), Field::Connections, names(&residents)));
    }
    let is_news = |(who, field, values): &(String, Field, Vec<String>)| {
        state.noted.get(&(who.clone(), *field)).is_none_or(|known| !only_new && known != values)
            && (!only_new || matches!(field, Field::Status | Field::Connections))
    };
    all.into_iter().filter(is_news).map(|(who, field, values)| Change::Noted { who, field, values }).collect()
}

impl State {
    pub(super) fn note(&mut self, campaign: &Campaign, who: &str, field: Field, values: &[String]) {
        let before = Arc::make_mut(&mut self.noted).insert((who.to_owned(), field), values.to_vec());
        match (before, field) {
            (Some(before), Field::Connections) => {
                let come = values
                    .iter()
                    .filter(|name| !before.contains(name))
                    .filter_map(|it| campaign.find(it, &[Kind::Npc]));
                come.for_each(|id| self.return_to_notes(campaign, id));
            }
            (Some(_), Field::Status) => {
                campaign.find(who, Kind::PEOPLE).into_iter().for_each(|id| self.return_to_notes(campaign, id))
            }
            // The scene was staged from these, or in spite of them.
            (None, Field::Connections | Field::Status | Field::Location | Field::Companions | Field::Player) => {}
            _ => self.overrule(campaign, who, field, values, None),
        }
    }

    fn return_to_notes(&mut self, campaign: &Campaign, id: EntityId) {
        let is_active = campaign[id].status() == Status::Active;
        if is_active && campaign.place_of(id).is_some_and(|place| Some(place) == self.scene.place) {
            Arc::make_mut(&mut self.people).remove(&id);
            self.bring(campaign, id);
        } else if !(is_active && self.scene.companions.contains(&id)) {
            self.remove(id, None, None);
        }
    }

    pub(super) fn overrule(
        &mut self,
        campaign: &Campaign,
        who: &str,
        field: Field,
        values: &[String],
        cite: Option<Cite>,
    ) {
        let people = || values.iter().filter_map(|name| campaign.find(name, Kind::PEOPLE));
        let (first, person) = (values.first().cloned(), campaign.find(who, Kind::PEOPLE));
        match (field, person) {
            (Field::Day, _) => (self.clock.day, self.timed) = (first, cite),
            (Field::Time, _) => {
                self.clock.set_time(first);
                self.timed = cite;
            }
            (Field::Location, _) => {
                let place = first.as_ref().and_then(|name| campaign.find(name, &[Kind::Location]));
                if place != self.scene.place || place.is_none() {
                    self.relocate(place, &self.scene.companions.clone(), cite);
                    let residents = place.map(|place| self.residents(campaign, place)).unwrap_or_default();
                    residents.into_iter().for_each(|id| self.bring(campaign, id));
                    self.spot = first.filter(|_| place.is_none());
                }
            }
            (Field::Companions, _) => {
                let dropped =
                    std::mem::take(&mut self.scene.companions).into_iter().filter(|id| !people().any(|it| it == *id));
                for id in dropped.collect::<Vec<_>>() {
                    if campaign.is_guest(id) {
                        self.scene.companions.push(id)
                    } else {
                        self.return_to_notes(campaign, id)
                    }
                }
                people().for_each(|id| self.apply(campaign, &Change::Joins { who: campaign.reference(id) }, None));
            }
            (Field::Player, _) => self.scene.pcs = people().collect(),
            // The dead can be put right only by saying that they are not.
            (Field::Status, Some(id)) if matches!(self.standing(id), Some((Standing::Dead, _))) => {
                self.remove(id, None, None);
                self.bring(campaign, id);
            }
            (Field::Inventory, Some(id)) => {
                let item = |text: &String| Item { text: text.clone(), is_lost: false, cite: cite.clone() };
                self.sheet_mut(id).items = values.iter().map(item).collect();
            }
            (Field::Conditions, Some(id)) => self.sheet_mut(id).conditions = values.to_vec(),
            (_, Some(id)) if let Ok(tally) = field.to_string().parse::<Tally>() => {
                let number = number_at(&Prose::read(&values.join(",")).tokens).map(|(_, number)| number.into());
                self.sheet_mut(id).numbers.insert(tally, (number, cite));
            }
            _ => {}
        }
    }
}
