use super::{Example, Fault, Rule, first_of_each};
use crate::campaign::{Field, Origin, Status};
use crate::check::{Evidence, Level, Review};
use crate::reading::{Mention, Role};
use crate::text::Clitic;
use crate::text::vocabulary::{CORPSE_VERBS, DEATH_CUES, MEDIA};

pub const RULE: Rule = Rule {
    name: "dead-npc",
    level: Level::Error,
    needs_english: true,
    summary: "has a dead person speak or act as if alive",
    explanation: "The dead may be remembered, quoted, pictured or dreamt of, may lie where they fell, and may appear as ghosts or answer a spell. Death is read from `status`, a tag, the file name or a folder. Where only the note's prose suggests it, the finding is a warning.",
    example: Example {
        message: "I look around.",
        fires: "Bram Hallick waves you over to his table.",
        passes: "Bram Hallick used to sit at that table.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn } = review;
    let prose = &reply.prose;
    let is_summoned = (0..turn.message.prose.tokens.len()).any(|at| {
        DEATH_CUES.starts(&turn.message.prose.tokens[at..]).is_some_and(|(_, groups)| groups.contains(&"spirit"))
    });
    // Someone looking at a portrait or reading a letter is told what its subject does in it.
    let message = &turn.message.prose.tokens;
    let is_depicted = (0..message.len())
        .any(|at| MEDIA.starts(&message[at..]).is_some_and(|(_, groups)| groups.contains(&"pictured")));
    let fault = |mention: &Mention| {
        let id = reply.person(mention).filter(|id| {
            mention.is_named() && mention.role != Role::TalkedAbout && campaign[*id].status() == Status::Dead
        })?;
        let narration = prose.narration(prose.sentence_at(mention.tokens.start));
        let is_part = prose.tokens[mention.tokens.end - 1].clitic == Clitic::S;
        let lies_still = mention.role != Role::Speaks
            && (is_part
                || mention.verb.is_some_and(|verb| {
                    CORPSE_VERBS.starts(&prose.tokens[verb..]).is_some()
                        && !matches!(prose.key(verb + 1), "his" | "her" | "their")
                }));
        if is_summoned
            || (is_depicted
                && (turn.message.named().contains(&id) || mention.tokens.start < 4 && mention.role == Role::Acts))
            || lies_still
            || DEATH_CUES.occurs(&narration)
        {
            return None;
        }
        let does = if mention.role == Role::Speaks { "speaks" } else { "acts" };
        let fault = Fault::new(
            mention.claim.clone(),
            format!("{} is dead, but {does} here", review.name(id)),
            Some(Evidence::field(campaign, id, Field::Status)),
        );
        Some((
            id,
            Fault { is_guess: campaign[id].status_fact().is_some_and(|fact| fact.origin == Origin::Prose), ..fault },
        ))
    };
    first_of_each(reply.mentions.iter().filter_map(fault))
}
