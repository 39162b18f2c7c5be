use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::{EntityId, Field, Kind, Origin, Status};
use crate::check::{Evidence, Level, Review};
use crate::reading::{Claim, Deed, Force, Frame, Says};
use crate::text::vocabulary::SUMMONS;

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "has someone who is elsewhere speak or act here, without arriving",
    explanation: "Anyone may be talked about, call from afar, be sent for or walk in. The rule is silent when the scene or the person has no known place. It only warns when the person's place is a guess or is the whole town around the scene, and when the act could be a habit of theirs.",
    example: Example {
        message: "I look around.",
        fires: "Elara turns a page and frowns at you.",
        passes: "The door opens and Elara walks in, frowning.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn } = review;
    let Some(here) = turn.scene.place else { return Vec::new() };
    let is_calling = turn.message.has_medium(Frame::Remote);
    let mut excused = turn.scene.present.clone();
    if is_calling || SUMMONS.occurs(&turn.message.prose().tokens) {
        excused.extend(turn.message.named());
    }
    // Those left behind may say goodbye, until the reply reaches the new place.
    let arrival = review.arrival().map_or(usize::MAX, |at| reply.prose().sentence_at(at).end);
    let is_leaving = |id, claim: &Claim| {
        claim.tokens.start < arrival && turn.left.as_ref().is_some_and(|left| left.present.contains(&id))
    };
    let mut faults = Vec::new();
    for claim in reply.claims() {
        let (Some(id), &Says::Does(deed)) = (claim.about, &claim.says) else { continue };
        if campaign[id].kind != Kind::Npc || excused.contains(&id) {
            continue;
        }
        if deed == Deed::Arrives && claim.mode.is_factual()
            || claim.frame == Frame::Remote
            || is_calling && deed == Deed::Speaks(None)
        {
            excused.push(id);
        } else if claim.by.is_name() && claim.is_in_scene() && !is_leaving(id, claim) {
            faults.extend(fault(review, claim, id, here).map(|fault| (id, fault)));
        }
    }
    first_of_each(faults.into_iter())
}

fn fault(review: &Review, claim: &Claim, id: EntityId, here: EntityId) -> Option<Fault> {
    let Review { campaign, reply, .. } = review;
    let (name, tokens) = (review.name(id), claim.tokens.clone());
    if campaign[id].status() == Status::Missing {
        let evidence = Evidence::field(campaign, id, Field::Status);
        return Some(Fault::new(tokens, format!("{name} is missing, but is here without being found"), Some(evidence)));
    }
    let home = campaign.whereabouts(id).filter(|_| campaign[id].status() == Status::Active)?;
    // "At the mill, Ann is hard at work" says where she is, and is right.
    let mut beside = reply.mentions_in(reply.prose().sentence_at(tokens.start)).iter();
    if home.place != here && beside.any(|it| reply.is_narrated(it) && it.ids.contains(&home.place) && it.is_named()) {
        return None;
    }
    let message = format!("{name} is at {}, not {}, and does not arrive", review.name(home.place), review.name(here));
    let is_guess = claim.force == Force::Implied
        || home.origin >= Origin::Folder
        || campaign.contains(home.place, here) && campaign.is_wide(home.place);
    Some(Fault { is_guess, ..Fault::new(tokens, message, Some(Evidence::at(campaign, id, home.line))) })
}
