//! Where each person is, and what contains each place.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::tables::Table;
use super::{Campaign, Certainty, EntityId, Field, Kind, Origin, Status};
use crate::text::vocabulary::{DWELLING_CUES, OTHER_PERSON_CUES, PAST_CUES, PLACE_KINDS};
use crate::text::{Prose, fold_phrase};

pub(super) type PlaceKinds = Box<[(&'static str, usize)]>;

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Whereabouts {
    pub place: EntityId,
    pub line: usize,
    pub origin: Origin,
}

impl Campaign {
    /// A person's location, or a place's parent.
    pub fn whereabouts(&self, id: EntityId) -> Option<Whereabouts> {
        let locate_all = || {
            let mut all: Vec<_> =
                self.every_id().collect::<Vec<_>>().into_par_iter().map(|id| self.locate(id)).collect();
            self.locate_by_links(&mut all);
            all
        };
        self.whereabouts.get_or_init(|| self.tables.get_or(Table::Whereabouts, locate_all))[id.0]
    }

    pub fn place_of(&self, id: EntityId) -> Option<EntityId> {
        self.whereabouts(id).map(|found| found.place)
    }

    fn locate(&self, id: EntityId) -> Option<Whereabouts> {
        let entity = &self[id];
        let fields = match entity.kind {
            Kind::Location => [Field::Parent, Field::Location],
            Kind::Npc | Kind::Pc => [Field::Location, Field::Parent],
            _ => return None,
        };
        let stated = fields
            .iter()
            .flat_map(|field| entity.header.placings.iter().filter(move |fact| fact.field == *field))
            .find_map(|fact| {
                let place = *self.referents(fact, id, &[Kind::Location]).first()?;
                Some(Whereabouts { place, line: fact.line, origin: fact.origin })
            });
        // A stated location that we do not know is still not the folder's.
        let may_guess = entity.kind == Kind::Location || !entity.has(Field::Location);
        let by_prose = || (entity.kind == Kind::Npc).then(|| self.locate_by_prose(id)).flatten();
        stated.or_else(|| may_guess.then(|| by_prose().or_else(|| self.locate_by_folder(id))).flatten())
    }

    /// Where hardly anyone's note says where they are, someone belongs to the one place that is linked with them.
    fn locate_by_links(&self, all: &mut [Option<Whereabouts>]) {
        const OPENING: usize = 4;
        const MOST_PASSAGES: usize = 60;
        let people: Vec<EntityId> = self.of_kind(Kind::Npc).filter(|id| !self.is_guest(*id)).collect();
        if people.iter().filter(|id| all[id.0].is_some()).count() * 5 > people.len() {
            return;
        }
        let linked = |from: EntityId, most: usize, kind: Kind| {
            let open = self.passages(from).filter(|id| !self[*id].secrecy.hides()).take(most);
            let targets = open.flat_map(|id| self[id].links.iter().map(move |link| (link, self[id].line)));
            let found = targets.filter_map(|(link, line)| Some((self.follow(link, &self[from].path)?, line)));
            found.filter(|(id, _)| self[*id].kind == kind && self.shows(*id)).collect::<Vec<_>>()
        };
        let places: Vec<EntityId> = self.of_kind(Kind::Location).collect();
        let listed = places.into_par_iter().flat_map_iter(|place| {
            linked(place, MOST_PASSAGES, Kind::Npc).into_iter().map(move |(person, _)| (person, place))
        });
        let listed: BTreeSet<(EntityId, EntityId)> = listed.collect();
        let guess = |person: EntityId| {
            let own = linked(person, OPENING, Kind::Location);
            let theirs = listed.range((person, EntityId(0))..=(person, EntityId(usize::MAX)));
            let theirs: BTreeSet<EntityId> = theirs.map(|(_, place)| *place).collect();
            let mine: BTreeSet<EntityId> = own.iter().map(|(place, _)| *place).collect();
            let place = *[&theirs & &mine, theirs, mine]
                .into_iter()
                .find(|it| !it.is_empty())
                .filter(|it| it.len() == 1)?
                .first()?;
            let line = own.iter().find(|it| it.0 == place).map_or(self[person].line, |it| it.1);
            Some((person, Whereabouts { place, line, origin: Origin::Links }))
        };
        let unplaced = people.into_par_iter().filter(|id| all[id.0].is_none() && !self[*id].has(Field::Location));
        for (person, found) in unplaced.filter_map(guess).collect::<Vec<_>>() {
            all[person.0] = Some(found);
        }
    }

    fn locate_by_folder(&self, id: EntityId) -> Option<Whereabouts> {
        let place = self[id].path.folders().find_map(|folder| {
            let namesakes = self.names.get(folder).0.iter().copied();
            let mut places: Vec<EntityId> =
                namesakes.filter(|other| *other != id && self[*other].kind == Kind::Location).collect();
            places.sort_by_key(|place| !self[id].path.as_str().starts_with(self[*place].path.folder()));
            places.first().copied()
        })?;
        Some(Whereabouts { place, line: 1, origin: Origin::Folder })
    }

    /// "Works at the Anchor" in a note's opening words, or "Cook at the Anchor" as its very first.
    fn locate_by_prose(&self, id: EntityId) -> Option<Whereabouts> {
        self.passages(id).take(4).enumerate().find_map(|(nth, passage)| {
            let prose = Prose::read(&self[passage].text);
            let place = self.find_names(&prose).into_iter().find_map(|found| {
                let lead = found.tokens.start - usize::from(prose.key_before(found.tokens.start, 1) == "the");
                let is_cued = (1..=2).filter_map(|n| Some((n, lead.checked_sub(n)?))).any(|(n, at)| {
                    DWELLING_CUES.starts_exactly(&prose.tokens[at..lead]).is_some_and(|(length, _)| length == n)
                });
                let before = &prose.tokens[..lead];
                let is_posted = nth == 0
                    && before.last().is_some_and(|it| it.key == "at" && it.sentence == 0)
                    && !PAST_CUES.occurs_exactly(before)
                    && !before.iter().any(|it| it.key.ends_with("ed") && !it.joined);
                let [place] = found.ids[..] else { return None };
                ((is_cued || is_posted) && found.certainty == Certainty::Sure && self[place].kind == Kind::Location)
                    .then_some(place)
            })?;
            Some(Whereabouts { place, line: self[passage].line, origin: Origin::Prose })
        })
    }

    /// The places that contain this one, nearest first. A cycle ends where it would repeat.
    pub fn containers(&self, place: EntityId) -> Vec<EntityId> {
        const DEEPEST: usize = 32;
        let mut chain = Vec::new();
        let mut next = self.place_of(place);
        while let Some(outer) = next.filter(|outer| *outer != place && !chain.contains(outer) && chain.len() < DEEPEST)
        {
            chain.push(outer);
            next = self.place_of(outer);
        }
        chain
    }

    pub fn contains(&self, outer: EntityId, inner: EntityId) -> bool {
        self.containers(inner).contains(&outer)
    }

    /// The entities of a kind that are directly at or in a place.
    pub fn located_at(&self, place: EntityId, kind: Kind) -> impl Iterator<Item = EntityId> + '_ {
        self.of_kind(kind).filter(move |id| self.place_of(*id) == Some(place))
    }

    /// The other places, those first that lie in or around this one or beside it.
    pub fn places_near(&self, place: Option<EntityId>) -> impl Iterator<Item = EntityId> + '_ {
        let outer = place.and_then(|place| self.place_of(place));
        let near =
            place.into_iter().chain(outer).flat_map(|it| [it].into_iter().chain(self.located_at(it, Kind::Location)));
        near.chain(self.of_kind(Kind::Location)).filter(|id| self.shows(*id) && !self.is_only_lore(*id))
    }

    /// The groups of `PLACE_KINDS` that a note's keys and opening words give it, each with its line.
    pub fn kinds_of_place(&self, id: EntityId) -> &[(&'static str, usize)] {
        self.place_kinds[id.0].get_or_init(|| self.read_kinds_of_place(id).into())
    }

    fn read_kinds_of_place(&self, id: EntityId) -> Vec<(&'static str, usize)> {
        let entity = &self[id];
        let within =
            |text: &str, line: usize| PLACE_KINDS.within(&fold_phrase(text)).into_iter().map(move |kind| (kind, line));
        let keys = entity
            .facts
            .iter()
            .filter(|fact| matches!(fact.field, Field::Kind | Field::Type) && fact.origin != Origin::Heading);
        let openings = self
            .passages(id)
            .map(|it| &self[it])
            .filter(|it| matches!(it.topic, None | Some(Field::Description | Field::Appearance)));
        let by_prose = openings.take(2).flat_map(|passage| {
            let prose = Prose::read(&passage.text);
            let others: Vec<_> = self
                .find_names(&prose)
                .into_iter()
                .filter(|it| it.certainty == Certainty::Sure && !it.ids.contains(&id))
                .collect();
            // The words that say what it is end where they turn to others.
            let first = prose
                .sentences
                .first()
                .map_or(0..0, |it| it.tokens.clone())
                .take_while(|at| OTHER_PERSON_CUES.starts_exactly(&prose.tokens[*at..]).is_none());
            let own: Vec<&str> = first
                .map(|at| if others.iter().any(|it| it.tokens.contains(&at)) { "x" } else { prose.key(at) })
                .collect();
            within(&own.join(" "), passage.line)
        });
        let stated = keys.flat_map(|fact| within(&fact.text(), fact.line)).chain(by_prose);
        if entity.kind.is_person() { Vec::new() } else { stated.collect() }
    }

    /// Whether a place is a town or region, where being in it says little about which room.
    pub fn is_wide(&self, place: EntityId) -> bool {
        match self.kinds_of_place(place).first().map(|(kind, _)| *kind) {
            Some(kind)
                if PLACE_KINDS.groups(kind).contains(&"settlement") || matches!(kind, "settlement" | "region") =>
            {
                true
            }
            _ => self.located_at(place, Kind::Location).count() >= 3,
        }
    }

    /// A ruin can still be visited; a place marked `historical` cannot.
    pub fn is_only_lore(&self, place: EntityId) -> bool {
        self[place]
            .status_fact()
            .is_some_and(|fact| fact.origin != Origin::Prose && fact.text().eq_ignore_ascii_case("historical"))
    }

    pub fn is_history(&self, place: EntityId) -> bool {
        self[place].status() == Status::Historical
    }
}
