use super::{Definition, Example, Fault};
use crate::campaign::Field;
use crate::check::{Evidence, Level, Review};
use crate::reading::Claim;

pub(super) const RULE: Definition = Definition {
    level: Level::Warning,
    needs_english: true,
    summary: "takes for granted a time of day that is hours from the story's",
    explanation: "The clock starts from the campaign's `time`, and follows play. A journey, a wait, a sleep or words such as \"by dusk\" may bring any hour. The rule is silent when the time is not known, or when so much has happened that it could be anything.",
    example: Example {
        earlier: "By midnight the room has emptied.",
        message: "I look around.",
        fires: "The noon sun slants through the shutters.",
        passes: "Moonlight slants through the shutters.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, turn, telling, .. } = review;
    let fault = |(claim, time): &(Claim, String)| {
        let noted = || campaign.overview().map(|id| Evidence::field(campaign, id, Field::Time));
        let evidence = review.cite(turn.state.timed.as_ref()).or_else(noted);
        Fault::new(claim.tokens.clone(), format!("it is {time}, and no time has passed"), evidence)
    };
    telling.mistimed.iter().map(fault).collect()
}
