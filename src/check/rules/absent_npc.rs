use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::Field;
use crate::check::{Evidence, Level, Review};
use crate::reading::{Claim, Force};
use crate::story::{Absence, Standing};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "has someone who is elsewhere speak or act here, without arriving",
    explanation: "Someone is elsewhere if their note says so, or if play has had them leave or stay behind. Anyone may be talked about, call from afar, be sent for or walk in. The rule is silent when the scene or the person has no known place. It only warns when the person's place is a guess or lies around the scene, when the act could be a habit of theirs, and when they have such a part in a long reply that their coming may have been missed.",
    example: Example {
        earlier: "",
        message: "I look around.",
        fires: "Elara turns a page and frowns at you.",
        passes: "The door opens and Elara walks in, frowning.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    first_of_each(review.telling.strays.iter().filter_map(|claim| Some((claim.about, fault(review, claim)?))))
}

fn fault(review: &Review, claim: &Claim) -> Option<Fault> {
    let (campaign, id, state) = (review.campaign, claim.about?, review.telling.state_at(claim.tokens.start));
    let name = review.name(id);
    let elsewhere = |home| {
        let here = state.scene.place.map_or("here", |id| review.name(id));
        format!("{name} is at {}, not {here}, and does not arrive", review.name(home))
    };
    // A spot with no note may be part of the place where they were left.
    let is_adrift = state.scene.place.is_none() && state.spot.is_some();
    let (message, evidence, is_guess) = match (state.absence(campaign, id)?, state.standing(id)) {
        (Absence::Missing, _) => (
            format!("{name} is missing, but is here without being found"),
            Some(Evidence::field(campaign, id, Field::Status)),
            false,
        ),
        (Absence::Noted(home, is_guess), _) => {
            (elsewhere(home.place), Some(Evidence::at(campaign, id, home.line)), is_guess)
        }
        (Absence::Told(cite), Some((Standing::Away(Some(place)), _))) => {
            let home = campaign.whereabouts(id).filter(|home| home.place == place);
            (elsewhere(place), review.cite(cite).or(home.map(|home| Evidence::at(campaign, id, home.line))), is_adrift)
        }
        (Absence::Told(cite), _) => {
            (format!("{name} is no longer with the party, and does not arrive"), review.cite(cite), false)
        }
    };
    Some(Fault {
        is_guess: is_guess || claim.force == Force::Implied,
        ..Fault::new(claim.tokens.clone(), message, evidence)
    })
}
