use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::{Certainty, EntityId, Field, Kind};
use crate::check::{Evidence, Level, Review};
use crate::reading::{By, Claim, Force, Says};
use crate::syntax::Tag;

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "sets the scene in a canon place where the party is not",
    explanation: "A reply that tells of the journey moves the party, and is no fault. The scene may be described by its own name, by any place that contains it, and, after a move, by the place just left. Other places may be talked about, remembered, pointed at or seen in the distance. The rule is silent when the scene has no known place.",
    example: Example {
        earlier: "",
        message: "I step outside.",
        fires: "You push through the morning crowds of Salinmoor.",
        passes: "The smell of smoke makes you think of Salinmoor.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn, telling } = review;
    let Some(here) = telling.scene().place.filter(|_| telling.state_at(0).is_sure_of_place) else { return Vec::new() };
    let (origin, named) = (telling.left.as_ref().and_then(|left| left.place), turn.message.named());
    let setting = campaign.setting().and_then(|name| campaign.lookup(&name, &[Kind::Location]).ok());
    let is_around = |place: EntityId| {
        Some(place) == setting
            || [Some(here), origin].into_iter().flatten().any(|own| own == place || campaign.contains(place, own))
    };
    let last_named =
        reply.mentions.iter().rfind(|it| it.is_named() && it.ids.contains(&here)).map(|it| it.tokens.start);
    let fault = |claim: &Claim| {
        let (Some(place), Says::Here { passes }) = (claim.about.filter(|place| !is_around(*place)), &claim.says) else {
            return None;
        };
        let is_history = campaign.is_history(place);
        // A town's scene may show any of its parts, so long as the party is not put inside one.
        let is_part = campaign.contains(here, place) && !is_history;
        let is_allowed = is_part && (!campaign.is_wide(here) || campaign.is_wide(place) || named.contains(&place));
        let is_too_weak = claim.force == Force::Implied && (is_part || claim.by != By::Name(Certainty::Sure));
        // On the way somewhere, the party may pass through anywhere that still stands.
        let is_on_route = origin.is_some()
            && !is_history
            && (*passes || campaign.is_wide(place) || last_named > Some(claim.tokens.start));
        // "At the mill, Ann waits for you" tells of somewhere else, and of someone who is not here.
        let sentence = reply.prose().sentence_at(claim.tokens.start);
        let is_afar = |it: &Claim| {
            matches!(it.says, Says::Does(_)) && it.about.is_some_and(|id| !telling.state_at(0).is_here(id))
        };
        let own = || {
            reply
                .claims()
                .iter()
                .filter(|it| sentence.contains(&it.tokens.start) && it.tokens.start >= claim.tokens.end)
        };
        let is_cutaway = reply.syntax.tag(sentence.start) == Tag::Preposition && own().any(is_afar);
        if is_allowed || is_too_weak || is_on_route || is_cutaway {
            return None;
        }
        let (name, own) = (review.name(place), review.name(here));
        let (message, evidence) = match is_history {
            true => {
                (format!("{name} is only history; the scene is {own}"), Evidence::field(campaign, place, Field::Status))
            }
            false => {
                let moved = review.cite(turn.state.moved.as_ref()).filter(|_| telling.left.is_none());
                (format!("the scene is {own}, not {name}"), moved.or(review.note_on(here))?)
            }
        };
        // Where the notes do not say what lies in what, this may be the town around the scene.
        let is_guess =
            !is_history && campaign.place_of(here).is_none() && !campaign.is_wide(here) && campaign.is_wide(place);
        Some((place, Fault { is_guess, ..Fault::new(claim.tokens.clone(), message, Some(evidence)) }))
    };
    first_of_each(reply.claims().iter().filter_map(fault))
}
