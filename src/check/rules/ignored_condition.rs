use std::collections::HashSet;

use super::{Definition, Example, Fault};
use crate::campaign::Field;
use crate::check::{Evidence, Level, Review};
use crate::text::vocabulary::CONDITIONS;
use crate::text::{Prose, Token};

pub(super) const RULE: Definition = Definition {
    level: Level::Warning,
    needs_english: true,
    summary: "opens a session with no sign of the lead character's stated condition",
    explanation: "It applies when the message starts or resumes the session, and the lead's `narrative_state` or `conditions` says that they are tired, hurt, ill, afraid, hungry or cold. Any word for that condition satisfies it.",
    example: Example {
        earlier: "",
        message: "start session",
        fires: "Sunlight fills the room, and a fine day lies ahead.",
        passes: "Sunlight stings your tired eyes.",
    },
    find,
};

fn conditions(tokens: &[Token]) -> HashSet<&'static str> {
    CONDITIONS.found_in(tokens).collect()
}

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn, .. } = review;
    let (Some(&lead), Some(first), true) = (turn.scene.pcs.first(), reply.prose().sentences.first(), turn.is_opening())
    else {
        return Vec::new();
    };
    let stated = [Field::NarrativeState, Field::Conditions]
        .into_iter()
        .filter_map(|field| Some((field, conditions(&Prose::read(&campaign[lead].text(field)?).tokens))));
    let stated: Vec<_> = stated.filter(|(_, found)| !found.is_empty()).collect();
    let shown = conditions(&reply.prose().tokens);
    let ignored = stated.first().filter(|_| stated.iter().all(|(_, found)| found.is_disjoint(&shown)));
    let fault = |(field, _): &(Field, _)| {
        Fault::new(
            first.tokens.clone(),
            format!("nothing in this opening shows the state that {} is in", review.name(lead)),
            Some(Evidence::field(campaign, lead, *field)),
        )
    };
    ignored.map(|found| Fault { is_broad: true, ..fault(found) }).into_iter().collect()
}
