use super::{Definition, Example, Fault, first_of_each};
use crate::check::{Level, Review};
use crate::reading::{Claim, Fate, Says};

pub(super) const RULE: Definition = Definition {
    level: Level::Warning,
    needs_english: true,
    summary: "has a player character use something that play has taken from them",
    explanation: "A thing is gone once a turn tells that it was lost, broken, spent or given away, and until one tells that it came back. It may still be missed or talked about. The rule needs the conversation, as `play`, `audit` and `--session` have it.",
    example: Example {
        earlier: "Your spellbook sinks into the harbour and is gone.",
        message: "I look around.",
        fires: "You open your spellbook.",
        passes: "You wish that you had your spellbook.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { reply, turn, .. } = review;
    let words = |claim: &Claim| reply.prose().slice(&claim.tokens);
    let regained: Vec<&str> = reply
        .claims()
        .iter()
        .filter(|it| matches!(it.says, Says::Thing(Fate::Gained, _)))
        .map(words)
        .take(50)
        .collect();
    let fault = |claim: &Claim| {
        let Says::Thing(Fate::Used, _) = claim.says else { return None };
        let (id, item) = turn.state.holder(words(claim)).filter(|(_, item)| item.is_lost)?;
        let message = format!("{} no longer has the {}", review.name(id), words(claim).replace('*', ""));
        let fault = Fault::new(claim.tokens.clone(), message, review.cite(item.cite.as_ref()));
        (!regained.iter().any(|words| item.is_called(words))).then(|| (item.text.clone(), fault))
    };
    first_of_each(reply.claims().iter().filter_map(fault))
}
