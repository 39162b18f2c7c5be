//! Chooses what the scene itself puts in a block, and ranks it.

use super::piece::{Content, Piece, Section, Why};
use crate::campaign::{Campaign, EntityId, Field, Kind, PassageId, Status};
use crate::story::{Standing, Turn};

/// What must be there for the block to be of any use.
pub(super) const ESSENTIAL: usize = 0;
/// What the message asks for, and what keeps a person in character.
pub(super) const NEEDED: usize = 10;
pub(super) const USEFUL: usize = 20;
pub(super) const BACKGROUND: usize = 40;

/// No note gives more than this, so that a long one cannot crowd out the rest.
const MOST_PASSAGES: usize = 14;
const MOST_EVENTS: usize = 8;
const MOST_THREADS: usize = 10;
/// Past this many, those present are a crowd and get less room each.
const SMALL_CAST: usize = 5;

pub(super) struct Selection<'a> {
    pub turn: &'a Turn<'a>,
    pub pieces: Vec<Piece>,
}

/// How much a topic helps a narrator play a person: lower is more.
fn worth(topic: Option<Field>) -> usize {
    match topic {
        Some(Field::NarrativeState) => 0,
        Some(Field::Role) => 1,
        Some(Field::Species | Field::Voice | Field::Personality) => 2,
        Some(Field::RecentContext | Field::Relationship | Field::Conditions) => 4,
        Some(Field::Description) | None => 6,
        Some(Field::Appearance | Field::Secret) => 12,
        Some(Field::Inventory | Field::Connections) => 20,
        _ => 28,
    }
}

impl Selection<'_> {
    pub fn add(&mut self, content: Content, rank: usize, why: Why) {
        self.pieces.push(Piece { content, rank, why });
    }

    /// Where an entity's passages stand in the block.
    pub fn section_of(&self, id: EntityId) -> Section {
        let (campaign, scene) = (self.turn.campaign, &self.turn.scene);
        match campaign[id].kind {
            Kind::Campaign => Section::Premise,
            Kind::Scenario if campaign[id].stage().is_some() => Section::Scenario,
            Kind::Pc if scene.pcs.contains(&id) => Section::Pcs,
            Kind::Npc if scene.present.contains(&id) => Section::Present,
            Kind::Location if scene.place == Some(id) => Section::Place,
            Kind::Thread if campaign[id].status() != Status::Resolved => Section::Threads,
            _ => Section::References,
        }
    }

    pub fn add_passage(&mut self, id: PassageId, rank: usize, why: Why) {
        self.add_under(self.turn.campaign.subject_of(id.entity), id, rank, why);
    }

    fn add_under(&mut self, host: EntityId, id: PassageId, rank: usize, why: Why) {
        let is_moment = self.turn.moments.iter().any(|moment| moment.hook == id);
        let section = if is_moment { Section::Moments } else { self.section_of(host) };
        let content = if host == id.entity { Content::Passage(section, id) } else { Content::Lent(section, host, id) };
        self.add(content, rank, why);
    }

    /// Adds an entity's best passages. Each further one on a topic is worth less than the last.
    pub fn add_entity(&mut self, id: EntityId, rank: usize, most: usize, why: Why) {
        let campaign = self.turn.campaign;
        let mut seen: Vec<Option<Field>> = Vec::new();
        let is_told = |passage: &PassageId| {
            !campaign[*passage].is_done && (campaign[*passage].text.contains(' ') || campaign[*passage].label.is_some())
        };
        let further = campaign.annexes(id).flat_map(|note| campaign.passages(note));
        let further = further.filter(|it| campaign[*it].topic.is_some() || campaign[*it].label.is_none());
        let ranked = campaign.passages(id).chain(campaign.embedded(id)).chain(further).filter(is_told).take(300).map(
            |passage| {
                let topic = campaign[passage].topic;
                // A list of links says who belongs here, not what the place is like.
                if let [link] = &campaign[passage].links[..]
                    && link.ends_with(&campaign[passage].text)
                {
                    return (worth(Some(Field::Connections)), passage);
                }
                let repeats = seen.iter().filter(|other| **other == topic).count();
                seen.push(topic);
                let worth = match topic {
                    Some(Field::Description) if !campaign[id].kind.is_person() => 0,
                    // "Difficulty: Medium" tells less than a sentence does.
                    None if campaign[passage].label.is_some() && campaign[passage].text.split(' ').count() < 6 => 16,
                    None | Some(Field::Description) if seen.len() == 1 || !campaign[id].kind.is_person() => 1,
                    _ => worth(topic),
                };
                (worth + repeats * 7, passage)
            },
        );
        let mut ranked: Vec<(usize, PassageId)> = ranked.collect();
        ranked.sort();
        for (worth, passage) in ranked.into_iter().take(most.min(MOST_PASSAGES)) {
            self.add_under(campaign.subject_of(id), passage, rank + worth, why);
        }
    }

    pub fn add_scene(&mut self) {
        let Turn { campaign, scene, .. } = self.turn;
        for (index, id) in scene.pcs.iter().take(12).enumerate() {
            self.add(Content::Name(Section::Pcs, *id), if index < SMALL_CAST { ESSENTIAL } else { USEFUL }, Why::Pc);
            for passage in
                campaign.passages(*id).filter(|passage| campaign[*passage].topic == Some(Field::NarrativeState)).take(1)
            {
                self.add_passage(passage, ESSENTIAL + 2, Why::Pc);
            }
            self.add_entity(*id, USEFUL + 6 + index * 3, if scene.pcs.len() > 2 { 2 } else { 6 }, Why::Pc);
        }
        if let Some(place) = scene.place {
            self.add(Content::Name(Section::Place, place), ESSENTIAL, Why::Place);
            self.add_entity(place, NEEDED - 4, MOST_PASSAGES, Why::Place);
            campaign
                .place_of(place)
                .into_iter()
                .for_each(|outer| self.add_entity(outer, BACKGROUND, 1, Why::Container));
        }
        let named = self.turn.message.named();
        let mut present = scene.present.clone();
        present.sort_by_key(|id| (!named.contains(id), !scene.companions.contains(id)));
        for (index, id) in present.iter().take(40).enumerate() {
            let crowding = index.saturating_sub(SMALL_CAST - 1);
            self.add(Content::Name(Section::Present, *id), ESSENTIAL + 1 + crowding * 2, Why::Present);
            self.add_entity(*id, NEEDED + crowding * 4, if crowding > 0 { 2 } else { MOST_PASSAGES }, Why::Present);
        }
        let unsure = self.turn.state.standings().filter(|it| it.1 == Standing::Unsure && self.turn.left.is_none());
        unsure.take(SMALL_CAST).for_each(|(id, ..)| self.add_entity(id, NEEDED + 6, 3, Why::Present));
        self.add(Content::Guidance, NEEDED + 5, Why::Place);
    }

    pub fn add_constants(&mut self) {
        const MOST_PASSAGES: usize = 200;
        let campaign = self.turn.campaign;
        for id in campaign.summons().iter().filter(|it| it.is_constant).map(|it| it.id) {
            self.add(Content::Name(self.section_of(id), id), ESSENTIAL + 2, Why::Always);
            let all = campaign.passages(id).chain(campaign.embedded(id));
            for passage in all.filter(|it| !campaign[*it].is_done).take(MOST_PASSAGES) {
                self.add_under(id, passage, ESSENTIAL + 3, Why::Always);
            }
        }
    }

    pub fn add_scenario(&mut self) {
        let campaign = self.turn.campaign;
        let Some(id) = campaign.current_scenario() else { return };
        self.add(Content::Name(Section::Scenario, id), ESSENTIAL + 1, Why::Scenario);
        for (index, passage) in campaign.passages(id).take(MOST_PASSAGES).enumerate() {
            self.add_passage(passage, NEEDED - 4 + index * 2, Why::Scenario);
        }
        for (index, linked) in linked_from(campaign, id).take(SMALL_CAST).enumerate() {
            self.add_entity(linked, USEFUL + index * 2, 3, Why::Linked);
        }
    }

    pub fn add_story(&mut self) {
        let campaign = self.turn.campaign;
        for (index, moment) in self.turn.moments.iter().enumerate() {
            self.add_passage(moment.hook, NEEDED - 2 + index * 4, Why::Moment);
        }
        for (index, id) in campaign.open_threads().into_iter().take(MOST_THREADS).enumerate() {
            let (rank, why) = if campaign[id].status() == Status::Urgent {
                (NEEDED + 3, Why::Urgent)
            } else {
                (USEFUL + 6, Why::Thread)
            };
            self.add(Content::Name(Section::Threads, id), rank + index, why);
            self.add_entity(id, rank + 6 + index, 1, why);
        }
        for (age, id) in campaign.events().iter().copied().rev().take(MOST_EVENTS).enumerate() {
            self.add(Content::Passage(Section::Events, id), NEEDED + 8 + age * 3, Why::Event);
        }
        let premise = campaign.overview().into_iter().flat_map(|id| campaign.passages(id).take(12));
        let is_premise = |id: &PassageId| {
            campaign[*id].label.is_none()
                || campaign[*id].topic == Some(Field::Description) && campaign[*id].text.contains('.')
        };
        for (index, id) in premise.filter(is_premise).take(6).enumerate() {
            self.add_passage(id, USEFUL + 8 + index * 5, Why::Premise);
        }
    }

    pub fn add_history(&mut self) {
        const MOST_NAMES: usize = 8;
        let campaign = self.turn.campaign;
        let lost = campaign
            .of_kind(Kind::Location)
            .filter(|id| campaign.is_history(*id) && Some(*id) != self.turn.scene.place)
            .take(MOST_NAMES);
        let dead = campaign.of_kind(Kind::Npc).filter(|id| campaign[*id].status() == Status::Dead).take(MOST_NAMES);
        for (index, id) in lost.chain(dead).enumerate() {
            self.add(Content::Name(Section::History, id), NEEDED + 4 + index * 2, Why::History);
        }
    }
}

pub(super) fn linked_from(campaign: &Campaign, id: EntityId) -> impl Iterator<Item = EntityId> + '_ {
    let links = campaign.passages(id).take(12).flat_map(|passage| &campaign[passage].links);
    links
        .filter_map(move |link| campaign.follow(link, &campaign[id].path))
        .filter(|linked| campaign[*linked].kind <= Kind::Lore)
}
