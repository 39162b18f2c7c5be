use super::{Example, Fault, Rule};
use crate::campaign::Kind;
use crate::check::{Level, Review};
use crate::reading::{Frame, Mention, Role};
use crate::text::content_stems;
use crate::text::vocabulary::DECISION_VERBS;

pub const RULE: Rule = Rule {
    name: "player-agency",
    level: Level::Warning,
    needs_english: true,
    summary: "speaks or decides for the player's character",
    explanation: "The narrator may carry out what the player's message says, and may repeat its words. It may not write the character new lines or make their choices.",
    example: Example {
        message: "I listen.",
        fires: "You decide to trust her. \"Count me in,\" you say.",
        passes: "She waits for your answer.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn } = review;
    let prose = &reply.prose;
    let told: Vec<String> = content_stems(turn.message.prose.text).collect();
    let is_players_own = |text: &str| {
        let stems: Vec<String> = content_stems(text).collect();
        stems.iter().filter(|stem| told.contains(stem)).count() * 2 >= stems.len().max(1)
    };
    let fault = |mention: &Mention| {
        let id = reply.person(mention).filter(|id| {
            campaign[*id].kind == Kind::Pc
                && reply.is_narrated(mention)
                && reply.frame_at(mention.tokens.start) == Frame::Scene
        })?;
        let sentence = prose.sentence_at(mention.tokens.start);
        let does = if mention.role == Role::Speaks {
            let near = sentence.start.saturating_sub(1)..sentence.end + 1;
            let quote =
                near.into_iter().find(|at| reply.speaker_at(*at) == Some(id)).and_then(|at| prose.tokens[at].quote)?;
            (!is_players_own(prose.slice(&prose.quotes[quote]))).then_some("speaks")
        } else {
            let verb =
                mention.verb.filter(|verb| DECISION_VERBS.starts(&prose.tokens[*verb..sentence.end]).is_some())?;
            (!is_players_own(prose.slice(&(verb + 1..sentence.end))) && !is_players_own(prose.key(verb)))
                .then_some("decides")
        }?;
        Some(Fault::new(mention.claim.clone(), format!("the narrator {does} for {}", review.name(id)), None))
    };
    reply.mentions.iter().filter_map(fault).collect()
}
