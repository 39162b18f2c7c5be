use super::{Definition, Example, Fault, first_of_each};
use crate::check::{Evidence, Level, Review};
use crate::reading::{Claim, Fate, Says};
use crate::text::Stack;

pub(super) const RULE: Definition = Definition {
    level: Level::Warning,
    needs_english: true,
    summary: "gives a player character the wrong gold, hit points, level or count of something",
    explanation: "Numbers start from the character's note, and follow the sums that play states. A turn that tells of paying or of harm with no sum leaves that number unknown until a reply gives it, and the rule is silent meanwhile.",
    example: Example {
        earlier: "Gold: 40",
        message: "I count what I have.",
        fires: "You have 25 gold left.",
        passes: "You have 40 gold left.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn, telling } = review;
    let fault = |claim: &Claim| {
        let words = reply.prose().slice(&claim.tokens);
        let (id, what, number, cite, field) = match claim.says {
            Says::Counts(tally, _) => {
                let (id, number) = (claim.about?, telling.true_number(turn, claim)?);
                (id, tally.to_string(), number, turn.state.sheet(id)?.numbers.get(&tally)?.1.as_ref(), tally.field())
            }
            Says::Thing(Fate::Counted, Some(said)) => {
                let (id, item) = turn.state.holder(words)?;
                let (stack, now) = (Stack::read(&item.text), telling.state_at(usize::MAX).holder(words)?.1);
                let count = |it: &crate::story::Item| if it.is_lost { 0 } else { Stack::read(&it.text).count() };
                (stack.is_counted() && count(item) != said && count(now) != said).then_some(())?;
                (id, words.to_owned(), count(now).into(), item.cite.as_ref(), crate::campaign::Field::Inventory)
            }
            _ => return None,
        };
        let evidence = review.cite(cite).or_else(|| Some(Evidence::field(campaign, id, field)));
        let message = format!("the count of {}'s {what} is {number}", review.name(id));
        Some(((id, what), Fault::new(claim.tokens.clone(), message, evidence)))
    };
    first_of_each(reply.claims().iter().filter_map(fault))
}
