//! Where the party is, who is there, and what the player's message does to that.

mod kind;
mod movement;

pub use kind::SceneKind;

use crate::campaign::{Campaign, EntityId, Field, Kind, Moment, Status};
use crate::reading::{Cast, Reading};
use crate::text::fold_phrase;
use crate::text::vocabulary::{DISPOSITIONS, OPENING_MESSAGES};
use movement::Destination;

/// What a user may override for one call.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub pc: Option<String>,
    pub at: Option<String>,
    pub with: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub place: Option<EntityId>,
    /// The lead first.
    pub pcs: Vec<EntityId>,
    pub companions: Vec<EntityId>,
    /// The NPCs here, companions included.
    pub present: Vec<EntityId>,
}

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
        let lead = chosen.or(pcs.first().copied());
        let stored = lead.and_then(|lead| campaign.place_of(lead));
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
            None => lead.is_some_and(|lead| campaign[lead].path.folder() == campaign[*id].path.folder()),
        };
        pcs.retain(|id| Some(*id) != lead && (is_with_lead(id) || companions.contains(id)));
        Ok(Self::at(campaign, place, lead.into_iter().chain(pcs).collect(), companions))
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

    fn cast(&self) -> Cast {
        Cast { lead: self.pcs.first().copied(), place: self.place, present: self.people(), ..Cast::default() }
    }
}

/// A player's message and the scene that it leads to.
pub struct Turn<'a> {
    pub campaign: &'a Campaign,
    pub message: Reading<'a>,
    pub scene: Scene,
    /// The scene left behind, if the message moved the party.
    pub left: Option<Scene>,
    /// The places that the message might have meant, when it moved nobody for that reason.
    pub candidates: Vec<EntityId>,
    pub moments: Vec<Moment>,
    pub kind: SceneKind,
}

impl<'a> Turn<'a> {
    pub fn new(campaign: &'a Campaign, start: &Scene, message: &'a str) -> Self {
        let message = Reading::of_message(campaign, message, start.cast());
        let (mut scene, mut left, mut candidates) = (start.clone(), None, Vec::new());
        match movement::detect(campaign, start, &message) {
            Some(Destination::Place { place, takes_everyone, takes }) => {
                let is_ally = |id: &EntityId| {
                    campaign[*id]
                        .text(Field::Disposition)
                        .is_some_and(|text| DISPOSITIONS.within(&fold_phrase(&text)).first() == Some(&"ally"))
                };
                let joining = start.present.iter().filter(|id| takes.contains(id) || (takes_everyone && is_ally(id)));
                let companions = start.companions.iter().chain(joining).copied().collect();
                left = Some(std::mem::replace(
                    &mut scene,
                    Scene::at(campaign, Some(place), start.pcs.clone(), companions),
                ));
            }
            Some(Destination::Ambiguous(places)) => candidates = places,
            None => {}
        }
        Self { candidates, ..Self::of(campaign, message, scene, left) }
    }

    /// A turn whose scene is known already, wherever its message might lead.
    pub fn settled(campaign: &'a Campaign, scene: Scene, left: Option<Scene>, message: &'a str) -> Self {
        let message = Reading::of_message(campaign, message, left.as_ref().unwrap_or(&scene).cast());
        Self::of(campaign, message, scene, left)
    }

    fn of(campaign: &'a Campaign, message: Reading<'a>, scene: Scene, left: Option<Scene>) -> Self {
        let moments = campaign.moments_among(&scene.people());
        let kind = SceneKind::of(&message, &scene, &moments);
        Self { campaign, message, scene, left, candidates: Vec::new(), moments, kind }
    }

    /// Why nobody moved, when the destination could have been several places.
    pub fn ambiguity(&self) -> Option<String> {
        let names: Vec<&str> = self.candidates.iter().take(8).map(|id| self.campaign[*id].name.as_str()).collect();
        (!names.is_empty()).then(|| format!("nobody moved: the destination could be {}", names.join(" or ")))
    }

    /// Whether the message only starts or resumes the session.
    pub fn is_opening(&self) -> bool {
        let prose = self.message.prose();
        OPENING_MESSAGES.has(&prose.phrase(&(0..prose.tokens.len())))
    }

    pub fn moved_to(&self) -> Option<EntityId> {
        self.left.as_ref().and(self.scene.place)
    }

    pub fn read_reply<'r>(&self, reply: &'r str) -> Reading<'r>
    where
        'a: 'r,
    {
        let cast = Cast { named: self.message.named(), spoken_of: self.message.genders(), ..self.scene.cast() };
        Reading::of_reply(self.campaign, reply, cast)
    }
}
