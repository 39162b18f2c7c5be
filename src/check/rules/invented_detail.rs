use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::{EntityId, Field, Kind};
use crate::check::{Evidence, Level, Review};
use crate::reading::{Claim, Says, Tally, profile};
use crate::scene::SceneKind;
use crate::text::vocabulary::{GEAR, INJURIES};
use crate::text::{List, stem};

pub(super) const RULE: Definition = Definition {
    level: Level::Warning,
    needs_english: true,
    summary: "gives someone an injury or a possession that the notes do not",
    explanation: "An injury counts when the person's notes mention none and the scene is no fight. A possession counts when it is a weapon or other gear, and is missing from a player character's `inventory`.",
    example: Example {
        earlier: "",
        message: "I look around.",
        fires: "Gareth cradles his bandaged hand.",
        passes: "Gareth cradles a mug of tea.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn, .. } = review;
    let has_any = |id: EntityId, list: &List, groups: &[&str]| {
        list.rows().any(|(group, word)| groups.contains(&group) && profile(campaign, id).stems.contains(&stem(word)))
    };
    let fault = |claim: &Claim| {
        let (id, word) = (claim.about.filter(|_| claim.is_in_scene())?, reply.prose().key(claim.tokens.start));
        let (thing, message, evidence) = match claim.says {
            _ if campaign.is_guest(id) => return None,
            Says::Hurt
                if turn.state.sheet(id).and_then(|it| it.numbers.get(&Tally::Hp)).is_some_and(|it| it.1.is_some()) =>
            {
                return None;
            }
            Says::Hurt if turn.kind != SceneKind::Combat && !has_any(id, &INJURIES, &["noun", "adjective"]) => (
                None,
                format!("the notes give {} no injury", review.name(id)),
                Evidence::at(campaign, id, campaign[id].line),
            ),
            Says::Has(groups)
                if campaign[id].kind == Kind::Pc
                    && campaign[id].has(Field::Inventory)
                    && !has_any(id, &GEAR, groups) =>
            {
                (
                    groups.first(),
                    format!("{}'s inventory has no {word}", review.name(id)),
                    Evidence::field(campaign, id, Field::Inventory),
                )
            }
            _ => return None,
        };
        // What play has spoken of already, it may speak of again.
        (!review.is_granted(word) && !turn.state.said.has(word))
            .then(|| ((id, thing), Fault::new(claim.tokens.clone(), message, Some(evidence))))
    };
    first_of_each(reply.claims().iter().filter_map(fault))
}
