mod appearance;
mod identity;
mod pronouns;
mod venue;

use super::{Example, Fault, Rule, first_of_each};
use crate::campaign::{EntityId, kin};
use crate::check::{Evidence, Level, Review};
use crate::reading::Frame;
use crate::text::Span;

pub const RULE: Rule = Rule {
    name: "wrong-fact",
    level: Level::Error,
    needs_english: true,
    summary: "contradicts a stated trade, species, pronoun, colouring or other bodily trait, kinship or kind of place",
    explanation: "Facts come from a note's keys, labels and prose. The rule fires only when the notes state one thing and the reply another; what the notes leave open, the reply may fill in. Tending a bar counts as a claim to be its keeper.",
    example: Example {
        message: "I go to the Gilded Quill.",
        fires: "Elara stands behind the bar, pouring ale.",
        passes: "Elara stands behind the counter, sorting books.",
    },
    find,
};

/// Words of the reply at odds with a line of an entity's note.
struct Conflict {
    about: EntityId,
    /// What is wrong, by which repeats are told.
    aspect: String,
    tokens: Span,
    message: String,
    line: usize,
}

fn find(review: &Review) -> Vec<Fault> {
    let conflicts = [identity::conflicts, venue::conflicts, appearance::conflicts, pronouns::conflicts, kinship]
        .into_iter()
        .flat_map(|find| find(review));
    first_of_each(conflicts.map(|conflict| {
        let evidence = Evidence::at(review.campaign, conflict.about, conflict.line);
        ((conflict.about, conflict.aspect), Fault::new(conflict.tokens, conflict.message, Some(evidence)))
    }))
}

/// A wish, simile or question states no fact. A memory still does.
fn is_asserted(review: &Review, at: usize) -> bool {
    review.reply.frame_at(at) != Frame::Unreal
}

fn kinship(review: &Review) -> Vec<Conflict> {
    let Review { campaign, reply, turn } = review;
    let who = |at: usize| match reply.prose.key(at) {
        "my" => Some((reply.speaker_at(at)?, at..at + 1)),
        "your" => turn
            .scene
            .pcs
            .first()
            .filter(|_| reply.prose.tokens[at].is_narration() || turn.scene.present.len() <= 1)
            .map(|lead| (*lead, at..at + 1)),
        _ => reply.mention_at(at).and_then(|mention| Some((reply.person(mention)?, mention.tokens.clone()))),
    };
    let conflict = |claim: kin::Tie| {
        let known: Vec<_> = [claim.person, claim.of]
            .into_iter()
            .flat_map(|id| campaign.traits(id).ties.iter().map(move |tie| (id, tie)))
            .filter_map(|(id, tie)| Some((id, tie.line, tie.value.between(claim.person, claim.of)?)))
            .collect();
        let (about, line, relation) =
            *known.first().filter(|_| known.iter().all(|(.., relation)| *relation != claim.relation))?;
        let message =
            format!("{} is {}'s {}", review.name(claim.person), review.name(claim.of), kin::describe(relation));
        Some(Conflict {
            about,
            aspect: format!("kin {:?}", claim.person.max(claim.of)),
            tokens: claim.tokens,
            message,
            line,
        })
    };
    kin::find(&reply.prose, None, who).into_iter().filter_map(conflict).collect()
}
