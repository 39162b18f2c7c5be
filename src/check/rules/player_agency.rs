use super::{Definition, Example, Fault};
use crate::campaign::Kind;
use crate::check::{Level, Review};
use crate::reading::{Claim, Deed, Says};
use crate::text::{FastSet, Span, content_stems, stem};

pub(super) const RULE: Definition = Definition {
    level: Level::Warning,
    needs_english: true,
    summary: "speaks or decides for the player's character, or shows them as someone else",
    explanation: "The narrator may carry out what the player's message says, and may repeat its words. It may not write the character new lines, make their choices, or set the only player character beside \"you\".",
    example: Example {
        earlier: "",
        message: "I listen.",
        fires: "You decide to trust her. \"Count me in,\" you say.",
        passes: "She waits for your answer.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn, .. } = review;
    let (prose, message) = (reply.prose(), turn.message.prose());
    let told: FastSet<String> = content_stems(message.text).collect();
    let is_players_own = |tokens: &Span| {
        let stems: Vec<String> = content_stems(prose.slice(tokens)).collect();
        stems.iter().filter(|stem| told.contains(*stem)).count() * 2 >= stems.len().max(1)
    };
    let fault = |claim: &Claim| {
        let id = claim.about.filter(|id| campaign[*id].kind == Kind::Pc && claim.is_in_scene())?;
        let (name, verb) = (review.name(id), claim.tokens.end - 1);
        let message = match claim.says {
            Says::Does(Deed::Speaks(quote)) => {
                let words = quote.or_else(|| prose.after(claim.tokens.end).iter().find_map(|token| token.quote))?;
                // A player who reports what their character says leaves the wording to the narrator.
                let is_asked_for = told.contains(&stem(prose.key(verb))) && message.quotes.is_empty();
                (!is_players_own(&prose.quotes[words]) && !is_asked_for)
                    .then(|| format!("the narrator speaks for {name}"))
            }
            Says::Does(Deed::Decides) => {
                let is_own =
                    is_players_own(&(verb..verb + 1)) || is_players_own(&(verb + 1..prose.sentence_at(verb).end));
                (!is_own).then(|| format!("the narrator decides for {name}"))
            }
            Says::BesideYou if turn.scene.pcs.len() == 1 => {
                Some(format!("{name} is the player's own character, and no companion of theirs"))
            }
            _ => None,
        }?;
        Some(Fault::new(claim.tokens.clone(), message, None))
    };
    reply.claims().iter().filter_map(fault).collect()
}
