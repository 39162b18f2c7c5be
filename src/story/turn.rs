//! A player's message, and the scene that it would lead to. The reply says whether it does.

use super::{Standing, State};
use crate::campaign::{Campaign, Certainty, EntityId, Field, Kind, Moment};
use crate::reading::{Cast, Frame, Reading, Says, prepare_profiles};
use crate::scene::{self, Destination, Scene, SceneKind};
use crate::text::vocabulary::{DISPOSITIONS, OPENING_MESSAGES, PARTY_CUES, PLACE_KINDS, SUMMONS};
use crate::text::{Prose, Stack, fold_phrase};
use crate::vault::{Invention, NotePath};

pub struct Turn<'a> {
    pub campaign: &'a Campaign,
    /// How things stood before the message.
    pub state: State,
    pub message: Reading<'a>,
    pub scene: Scene,
    /// The scene left behind, if the message moved the party.
    pub left: Option<Scene>,
    /// The places that the message might have meant, when it moved nobody for that reason.
    pub candidates: Vec<EntityId>,
    pub moments: Vec<Moment>,
    pub kind: SceneKind,
}

/// Who and what a text may speak of in a scene without naming them.
pub(super) fn cast(state: &State, scene: &Scene) -> Cast {
    let items = scene.pcs.iter().filter_map(|id| state.sheet(*id)).flat_map(|sheet| &sheet.items);
    let things = items.take(200).flat_map(|item| Stack::read(&item.text).nouns()).collect();
    // Those who may be here, or lie here dead, can be meant as well as any.
    let near = state.standings().filter(|(id, standing, cite)| {
        !scene.present.contains(id)
            && (*standing == Standing::Unsure
                || *standing == Standing::Dead && cite.map(|it| it.turn) >= state.moved.as_ref().map(|it| it.turn))
    });
    let present = scene.people().into_iter().chain(near.map(|it| it.0)).collect();
    let met = state.standings().map(|it| it.0).collect();
    let is_guess = state.guessed_from.is_some() && scene.place == state.scene.place && state.past.own().is_empty();
    Cast { is_guess, lead: scene.pcs.first().copied(), place: scene.place, present, met, things, ..Cast::default() }
}

/// The places that the last reply named, but for the one that it was set in.
pub(super) fn places_just_named(campaign: &Campaign, state: &State) -> Vec<EntityId> {
    let found = campaign.find_names(&Prose::read(state.said.last_reply()));
    let ids = found.into_iter().filter(|it| it.certainty > Certainty::Faint).flat_map(|it| it.ids);
    let is_elsewhere =
        |id: &EntityId| state.scene.place.is_none_or(|here| here != *id && !campaign.contains(*id, here));
    let mut places: Vec<EntityId> = ids
        .filter(|id| campaign[*id].kind == Kind::Location && !campaign.is_only_lore(*id) && is_elsewhere(id))
        .collect();
    places.sort();
    places.dedup();
    places
}

impl<'a> Turn<'a> {
    pub(super) fn new(campaign: &'a Campaign, state: State, message: &'a str) -> Self {
        let start = &state.scene;
        let message = Reading::of_message(campaign, message, cast(&state, start));
        let (mut to, mut candidates) = (None, Vec::new());
        let home = |id| state.home(campaign, id);
        // After "a pawn shop?", "there" is that shop, whatever else the last reply named.
        let tokens = &message.prose().tokens;
        let has_own_place = (0..tokens.len()).any(|at| {
            message.syntax.tag(at).is_noun()
                && PLACE_KINDS.has_form(&tokens[at].key)
                && message.mention_at(at).is_none_or(|it| it.ids.is_empty())
        });
        let there = || if has_own_place { Vec::new() } else { places_just_named(campaign, &state) };
        match scene::destination(campaign, start, &message, &home, there) {
            Some(Destination::Place { place, takes_everyone, takes }) => {
                let is_ally = |id: &EntityId| {
                    campaign[*id]
                        .text(Field::Disposition)
                        .is_some_and(|text| DISPOSITIONS.within(&fold_phrase(&text)).first() == Some(&"ally"))
                };
                let joins = |id: &EntityId| {
                    !start.companions.contains(id) && (takes.contains(id) || takes_everyone && is_ally(id))
                };
                let is_alone = PARTY_CUES.found_in(&message.prose().tokens).any(|it| it == "unaccompanied");
                let is_left = |id: &EntityId| {
                    is_alone || message.claims().iter().any(|it| it.about == Some(*id) && it.says == Says::Parts)
                };
                let all = start.companions.iter().chain(start.present.iter().filter(|id| joins(id)));
                let companions: Vec<EntityId> = all.copied().filter(|id| !is_left(id)).collect();
                let present = [state.residents(campaign, place), companions.clone()].concat();
                to = Some(Scene { place: Some(place), pcs: start.pcs.clone(), companions, present });
            }
            Some(Destination::Ambiguous(places)) => candidates = places,
            None => {}
        }
        Self { candidates, ..Self::of(campaign, state, message, to) }
    }

    /// One whose message is known to lead `to` a scene or to none, whatever it says.
    pub(super) fn settled(campaign: &'a Campaign, state: State, to: Option<Scene>, message: &'a str) -> Self {
        let message = Reading::of_message(campaign, message, cast(&state, &state.scene));
        Self::of(campaign, state, message, to)
    }

    /// One that belongs to no story, for checking words that are no reply.
    pub fn apart(campaign: &'a Campaign, scene: Scene, message: &'a str) -> Self {
        Self::settled(campaign, State::new(scene, NotePath::new("")), None, message)
    }

    fn of(campaign: &'a Campaign, state: State, message: Reading<'a>, to: Option<Scene>) -> Self {
        let (left, scene) = (to.as_ref().map(|_| state.scene.clone()), to.unwrap_or_else(|| state.scene.clone()));
        let moments = campaign.moments_among(&scene.people());
        let kind = SceneKind::of(&message, &scene, &moments);
        Self { campaign, state, message, scene, left, candidates: Vec::new(), moments, kind }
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

    /// Where the player means to go, if any one place is meant.
    pub(super) fn heading(&self) -> Option<EntityId> {
        let is_goal = |id: &EntityId| self.campaign[*id].kind == Kind::Location && Some(*id) != self.state.scene.place;
        let just_named =
            || if let [only] = places_just_named(self.campaign, &self.state)[..] { Some(only) } else { None };
        self.moved_to().or(self.message.named().into_iter().rfind(is_goal)).or(self.state.bound_for).or_else(just_named)
    }

    /// Whether the narrator may name someone or somewhere new.
    pub fn invites_invention(&self) -> bool {
        match self.campaign.settings.invention {
            Invention::None => false,
            Invention::Asked => self.message.asks_for_a_name(),
            Invention::Free => true,
        }
    }

    /// Whether the player is speaking to someone over a distance.
    pub fn is_calling(&self) -> bool {
        self.message.has_medium(Frame::Remote)
    }

    /// Those whom the player has sent for, or is waiting for.
    pub fn summoned(&self) -> Vec<EntityId> {
        if SUMMONS.occurs(&self.message.prose().tokens) { self.message.named() } else { Vec::new() }
    }

    pub fn read_reply<'r>(&self, reply: &'r str, scene: &Scene) -> Reading<'r>
    where
        'a: 'r,
    {
        let cast = Cast { named: self.message.named(), spoken_of: self.message.genders(), ..cast(&self.state, scene) };
        prepare_profiles(self.campaign, reply, &scene.present);
        Reading::of_reply(self.campaign, reply, cast)
    }
}
