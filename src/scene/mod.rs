//! Where the party is, who is there, and what the player's message does to that.

mod kind;
mod last;
mod movement;
mod record;

pub use kind::SceneKind;
pub use last::{elsewhere, last_scene};
pub use movement::{Destination, destination, has_motion, sets_out};
pub use record::SceneRecord;

use crate::campaign::{Campaign, Entity, EntityId, Field, Kind, LastScene, Status, kind_of_folders};
use crate::text::fold_phrase;
use crate::vault::NotePath;

/// What a user may override for one call.
#[derive(Debug, Clone, Default, Hash)]
pub struct Overrides {
    pub pc: Option<String>,
    pub at: Option<String>,
    pub with: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scene {
    pub place: Option<EntityId>,
    /// The lead first.
    pub pcs: Vec<EntityId>,
    pub companions: Vec<EntityId>,
    /// The NPCs here, companions included.
    pub present: Vec<EntityId>,
}

const LARGEST_PARTY: usize = 8;

impl Scene {
    pub fn start(campaign: &Campaign, overrides: &Overrides) -> anyhow::Result<Self> {
        let chosen = match (&overrides.pc, &campaign.settings.lead) {
            (Some(name), _) => Some(campaign.lookup(name, &[Kind::Pc])?),
            (None, Some(lead)) => {
                Some(campaign.lookup(&lead.name, &[Kind::Pc]).map_err(|error| lead.problem(error.to_string()))?)
            }
            (None, None) => None,
        };
        let mut pcs: Vec<EntityId> =
            campaign.of_kind(Kind::Pc).filter(|id| campaign[*id].status() == Status::Active).collect();
        // Of two notes on one character, the fuller speaks for them.
        pcs.sort_by_cached_key(|id| (fold_phrase(&campaign[*id].name), std::cmp::Reverse(campaign[*id].facts.len())));
        pcs.dedup_by_key(|id| fold_phrase(&campaign[*id].name));
        // So many are the heroes of several campaigns, and the sessions tell whose this is.
        if pcs.len() > LARGEST_PARTY
            && let Some(last) = last_scene(campaign).filter(|it| !it.party.is_empty())
        {
            pcs.retain(|id| last.party.contains(id));
        }
        let lead = chosen.or(pcs.first().copied());
        let set = campaign.settings.place.as_ref().map(|place| {
            campaign.lookup(&place.name, &[Kind::Location]).map_err(|error| place.problem(error.to_string()))
        });
        let guess = Self::guess(campaign, lead, overrides);
        let stored =
            lead.and_then(|lead| campaign.place_of(lead)).or(set.transpose()?).or(guess.and_then(|it| it.place));
        let place =
            overrides.at.as_deref().map(|name| campaign.lookup(name, &[Kind::Location])).transpose()?.or(stored);
        let companions = match (&overrides.with, lead) {
            (Some(names), _) => names
                .iter()
                .filter(|name| !name.trim().is_empty())
                .map(|name| campaign.lookup(name, Kind::PEOPLE))
                .collect::<Result<_, _>>()?,
            (None, Some(lead)) => {
                let listed = campaign[lead].facts.iter().filter(|fact| fact.field == Field::Companions);
                listed.flat_map(|fact| campaign.referents(fact, lead, Kind::PEOPLE)).collect()
            }
            (None, None) => Vec::new(),
        };
        // Where notes give no location, the party is the lead's folder: a vault may hold several.
        let is_with_lead = |id: &EntityId| match campaign.place_of(*id) {
            Some(own) => Some(own) == stored || Some(own) == place,
            None => lead.is_some_and(|lead| party_folder(&campaign[lead]) == party_folder(&campaign[*id])),
        };
        pcs.retain(|id| Some(*id) != lead && (is_with_lead(id) || companions.contains(id)));
        let mut scene = Self::at(campaign, place, lead.into_iter().chain(pcs).collect(), companions);
        let met: Vec<_> = guess.iter().flat_map(|it| &it.people).filter(|id| !scene.present.contains(id)).collect();
        scene.present.extend(met);
        Ok(scene)
    }

    /// What the opening scene is taken from, when neither the user nor the lead's note gives a place.
    pub fn guess<'c>(campaign: &'c Campaign, lead: Option<EntityId>, overrides: &Overrides) -> Option<&'c LastScene> {
        let is_given = overrides.at.is_some()
            || campaign.settings.place.is_some()
            || lead.is_some_and(|lead| campaign.place_of(lead).is_some() || campaign[lead].has(Field::Location));
        (!is_given).then(|| last_scene(campaign)).flatten().filter(|it| it.place.is_some() || !it.people.is_empty())
    }

    pub fn at(campaign: &Campaign, place: Option<EntityId>, pcs: Vec<EntityId>, mut companions: Vec<EntityId>) -> Self {
        let can_be_here = |id: &EntityId| campaign[*id].kind == Kind::Npc && campaign[*id].status() == Status::Active;
        let mut seen = std::collections::HashSet::new();
        companions.retain(|id| can_be_here(id) && seen.insert(*id));
        let residents = place.into_iter().flat_map(|place| campaign.located_at(place, Kind::Npc));
        let present = residents
            .filter(|id| can_be_here(id) && !companions.contains(id))
            .chain(companions.iter().copied())
            .collect();
        Self { place, pcs, companions, present }
    }

    pub fn people(&self) -> Vec<EntityId> {
        [self.pcs.as_slice(), &self.present].concat()
    }
}

/// The nearest folder that is named for people, since each may have one of their own below it.
fn party_folder(pc: &Entity) -> &str {
    let folder = pc.path.folder();
    let ends = [folder.len()].into_iter().chain(folder.rmatch_indices('/').map(|(slash, _)| slash)).take(2);
    let is_for_people = |path: &&str| {
        let name = path.rsplit('/').next().unwrap_or_default();
        kind_of_folders(&NotePath::new(format!("{name}/"))).is_some_and(Kind::is_person)
    };
    ends.map(|end| &folder[..end]).filter(is_for_people).last().unwrap_or(folder)
}
