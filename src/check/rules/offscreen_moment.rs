use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::Moment;
use crate::check::{Evidence, Level, Review};
use crate::reading::{Claim, Deed, Says};
use crate::text::Sentence;
use crate::text::vocabulary::OFFSCREEN_CUES;

pub(super) const RULE: Definition = Definition {
    level: Level::Warning,
    needs_english: true,
    summary: "plays a pending moment out of the player's sight",
    explanation: "A story hook is due when both of its people are in the scene. The rule fires when one of them is only heard from another room, and the two are never shown together afterwards.",
    example: Example {
        earlier: "",
        message: "Let's all go to the Gilded Quill.",
        fires: "Gareth runs ahead. From upstairs you hear him call out to Jorah.",
        passes: "Gareth stops in the doorway. Jorah looks up, and Gareth takes his hands.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn, .. } = review;
    let prose = reply.prose();
    let fault = |moment: &Moment| {
        let pair = [moment.hook.entity, moment.other];
        let is_heard = |sentence: &&Sentence| {
            let cues: Vec<&str> = OFFSCREEN_CUES.found_in(&prose.narration(sentence.tokens.clone())).collect();
            cues.contains(&"heard")
                && cues.contains(&"away")
                && reply
                    .mentions_in(sentence.tokens.clone())
                    .iter()
                    .any(|mention| mention.id().is_some_and(|id| pair.contains(&id)))
        };
        let heard = prose.sentences.iter().find(is_heard)?.tokens.clone();
        let is_seen = |id| {
            let shows = |it: &Claim| {
                it.about == Some(id)
                    && it.tokens.start >= heard.end
                    && matches!(it.says, Says::Does(Deed::Acts | Deed::Lingers))
            };
            reply.claims().iter().any(shows)
        };
        let message =
            format!("the moment between {} and {} happens out of sight", review.name(pair[0]), review.name(pair[1]));
        let evidence = Evidence::at(campaign, pair[0], campaign[moment.hook].line);
        (!pair.into_iter().all(is_seen))
            .then(|| (heard.start, Fault { is_broad: true, ..Fault::new(heard, message, Some(evidence)) }))
    };
    first_of_each(turn.moments.iter().filter_map(fault))
}
