use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::{Aspect, EntityId, Field, Kind, Known, Trait};
use crate::check::{Evidence, Level, Review};
use crate::reading::{Claim, Force, Says, profile};
use crate::story::{Fact, Telling};
use crate::text::stem;
use crate::text::vocabulary::LONG_LIVED;

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "contradicts a stated trade, class, title, age, species, pronoun, bodily trait, kinship, owner or kind of place",
    explanation: "Facts come from a note's keys, labels and prose. The rule fires only when the notes state one thing and the reply another; what the notes leave open, a reply may fill in, and later ones are held to that. Tending a bar counts as a claim to be its keeper.",
    example: Example {
        earlier: "",
        message: "I go to the Gilded Quill.",
        fires: "Elara stands behind the bar, pouring ale.",
        passes: "Elara stands behind the counter, sorting books.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let campaign = review.campaign;
    let fault = |claim: &Claim| {
        let (Some(about), Says::Is(claimed), true) = (claim.about, &claim.says, claim.mode.is_factual()) else {
            return None;
        };
        // A tie may be written in either party's note, and an owner in that of anyone at the place.
        let mut notes = vec![about];
        match claimed {
            Trait::Kin(_, other) => notes.push(*other),
            Trait::Owns(place) => {
                notes.extend([*place].into_iter().chain(campaign.located_at(*place, Kind::Npc).take(20)))
            }
            _ => {}
        }
        let known =
            notes.into_iter().flat_map(|note| profile(campaign, note).facts.iter().map(move |known| (note, known)));
        let verdicts: Vec<_> =
            known.filter_map(|(note, known)| Some((known.allows(about, claimed)?, note, known))).collect();
        let &(_, note, known) = verdicts
            .first()
            .filter(|_| verdicts.iter().all(|(allows, ..)| !allows) && !is_excused(review, claim, about, claimed))?;
        let (matter, message) = describe(review, about, claimed, known);
        Some((
            (about, matter),
            Fault::new(claim.tokens.clone(), message, Some(Evidence::at(campaign, note, known.line))),
        ))
    };
    first_of_each(review.reply.claims().iter().filter_map(|claim| fault(claim).or_else(|| against_play(review, claim))))
}

/// The same, for what the notes leave open and an earlier reply has settled.
fn against_play(review: &Review, claim: &Claim) -> Option<((EntityId, String), Fault)> {
    let (Some(about), Says::Is(what), Force::Stated) = (claim.about, &claim.says, claim.force) else { return None };
    let claimed = Some(Fact::all_of(what)).filter(|_| claim.mode.is_factual())?;
    let mut known = review.turn.state.facts(about).iter();
    let (settled, cite) = known.find(|(fact, _)| claimed.iter().any(|it| fact.contradicts(it)))?;
    let message = format!("an earlier turn settled otherwise of {} ({settled})", review.name(about));
    Some(((about, settled.matter.clone()), Fault::new(claim.tokens.clone(), message, review.cite(cite.as_ref()))))
}

fn is_excused(review: &Review, claim: &Claim, about: EntityId, claimed: &Trait) -> bool {
    let (own, prose) = (profile(review.campaign, about), review.reply.prose());
    let is_in_note = own.stems.contains(&stem(prose.key(claim.tokens.end - 1)));
    // Until the party arrives, "the bar" may be the one that they are leaving.
    let is_left_behind = || {
        let Telling { left, arrival, .. } = review.telling;
        claim.force == Force::Implied
            && left.is_some()
            && (prose.sentence_at(claim.tokens.start).end..usize::MAX).contains(arrival)
    };
    match claimed {
        // Another note may give them a second title.
        Trait::Is(Aspect::Title, _)
            if review.campaign.says(&format!("{} {}", prose.key(claim.tokens.start), prose.key(claim.tokens.end))) =>
        {
            true
        }
        Trait::Is(aspect, _) if review.is_granted(&prose.phrase(&claim.tokens)) => *aspect != Aspect::Title,
        Trait::Is(Aspect::Species, _) => false,
        // A note that uses the word at all may mean it of them.
        Trait::Is(Aspect::Kind, _) => {
            claim.force == Force::Implied && is_in_note && claim.tokens.len() == 1 || is_left_behind()
        }
        Trait::Is(..) => is_in_note && (claim.force == Force::Stated || claim.tokens.len() == 1) || is_left_behind(),
        // An elf of two hundred may well be young.
        Trait::Age(years) => {
            years.end() - years.start() > 9 && (is_in_note || own.values(Aspect::Species).any(|it| LONG_LIVED.has(it)))
        }
        Trait::Pronoun(_) | Trait::Looks(_) | Trait::Kin(..) | Trait::Owns(_) | Trait::HasKin(..) => false,
    }
}

/// What is wrong, by which repeats are told, and the message.
fn describe(review: &Review, about: EntityId, claimed: &Trait, known: &Known) -> (String, String) {
    let name = review.name(about);
    match (claimed, &known.what) {
        (Trait::Is(Aspect::Kind, _), _) => ("kind".to_owned(), format!("the notes make {name} another kind of place")),
        (Trait::Is(aspect, _), _) => (aspect.to_string(), format!("the notes give {name} another {aspect}")),
        (Trait::Age(_), _) => ("age".to_owned(), format!("the notes give {name} another age")),
        (Trait::Looks(look), _) => {
            let feature = look.feature.trim_end_matches(" growth");
            (feature.to_owned(), format!("the notes describe {name}'s {feature} differently"))
        }
        (Trait::Kin(_, of), _) => {
            let relation = known.relative_of(*of).map(|(_, relation)| relation.to_string()).unwrap_or_default();
            (review.name(*of).to_owned(), format!("{name} is {}'s {relation}", review.name(*of)))
        }
        (Trait::HasKin(relative, has), _) => {
            let kind = relative.kinds().join(" or ");
            (kind.clone(), format!("the notes give {name} {} {kind}", if *has { "no" } else { "a" }))
        }
        (Trait::Owns(place), _) => {
            (review.name(*place).to_owned(), format!("{} is {}'s", review.name(*place), review.name(known.about)))
        }
        (Trait::Pronoun(_), own) => {
            let read = if let Trait::Pronoun(gender) = own { format!("\"{gender}\"") } else { String::new() };
            (
                "pronoun".to_owned(),
                format!("{name} goes by {}", review.campaign[about].text(Field::Pronouns).unwrap_or(read)),
            )
        }
    }
}
