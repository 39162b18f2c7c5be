use super::{Definition, Example, Fault, first_of_each};
use crate::campaign::{Aspect, EntityId, Field, Kind, Known, Origin, Trait};
use crate::check::{Evidence, Level, Review};
use crate::reading::{Claim, Force, Says, profile};
use crate::story::{Fact, FollowedReply};
use crate::syntax::{Sort, Syntax};
use crate::text::stem;
use crate::text::vocabulary::{LONG_LIVED, PARTS_PLAYED, SECOND_NATURES};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "contradicts a stated trade, class, title, age, species, pronoun, bodily trait, kinship, owner, or the kind or whereabouts of a place",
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
        let mut notes: Vec<EntityId> = [about].into_iter().chain(campaign.annexes(about)).collect();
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
        if verdicts.is_empty() {
            return unlisted_trade(review, claim, about, claimed);
        }
        let &(_, note, known) = verdicts
            .first()
            .filter(|_| verdicts.iter().all(|(allows, ..)| !allows) && !is_excused(review, claim, about, claimed))?;
        let (matter, message) = describe(review, about, claimed, known);
        let fault = Fault::new(claim.tokens.clone(), message, Some(Evidence::at(campaign, note, known.line)));
        Some(((about, matter), fault))
    };
    first_of_each(
        review.reply.claims().iter().filter_map(|claim| {
            fault(claim).or_else(|| against_play(review, claim)).or_else(|| misplaced(review, claim))
        }),
    )
}

/// Someone whose note gives an occupation that is in no list, and who is said outright to have one that is.
fn unlisted_trade(
    review: &Review,
    claim: &Claim,
    about: EntityId,
    claimed: &Trait,
) -> Option<((EntityId, String), Fault)> {
    const MOST_WORDS: usize = 4;
    let Trait::Is(Aspect::Trade, trades) = claimed else { return None };
    let role = review.campaign[about].fact(Field::Role).filter(|it| it.text().split(' ').count() <= MOST_WORDS)?;
    // "Leader" and "informant" say what someone is to the plot, and leave their trade open.
    let written = role.text().to_lowercase();
    let words = Syntax::read(&written);
    let is_work = (0..words.prose.tokens.len())
        .any(|at| matches!(words.word(at).sort, Sort::Person | Sort::Doer) && !PARTS_PLAYED.has(words.key(at)));
    let is_plain =
        claim.force == Force::Stated && claim.by.is_name() && !trades.iter().any(|it| SECOND_NATURES.has(it));
    let (message, evidence) = (
        format!("the notes give {} another trade", review.name(about)),
        Evidence::at(review.campaign, about, role.line),
    );
    (is_work && is_plain && !is_excused(review, claim, about, claimed)).then(|| {
        (
            (about, Aspect::Trade.to_string()),
            Fault { is_guess: true, ..Fault::new(claim.tokens.clone(), message, Some(evidence)) },
        )
    })
}

/// A place that is put in one town, where the notes have it in another.
fn misplaced(review: &Review, claim: &Claim) -> Option<((EntityId, String), Fault)> {
    let (campaign, Some(place), &Says::LiesIn(claimed)) = (review.campaign, claim.about, &claim.says) else {
        return None;
    };
    let (home, chain) = (campaign.whereabouts(place).filter(|_| claim.mode.is_factual())?, campaign.containers(place));
    let is_town = |id: EntityId| campaign.kinds_of_place(id).first().is_some_and(|(kind, _)| *kind == "settlement");
    // The notes may not say that the one lies in the other, so only a place of the same rank is a rival.
    let is_rival = |own: &EntityId| {
        campaign.place_of(*own).is_some_and(|outer| campaign.place_of(claimed) == Some(outer))
            || is_town(*own) && is_town(claimed)
    };
    let is_related = claimed == place || chain.contains(&claimed) || campaign.contains(home.place, claimed);
    let is_noted = campaign.passages(place).take(12).any(|it| campaign.named_in(it).contains(&claimed));
    let message = format!("{} is in {}", review.name(place), review.name(home.place));
    let fault = Fault::new(claim.tokens.clone(), message, Some(Evidence::at(campaign, place, home.line)));
    (!is_related && !is_noted && chain.iter().any(is_rival) && campaign.shows(home.place))
        .then(|| ((place, "whereabouts".to_owned()), Fault { is_guess: home.origin > Origin::Folder, ..fault }))
}

/// The same, for what the notes leave open and an earlier reply has settled.
fn against_play(review: &Review, claim: &Claim) -> Option<((EntityId, String), Fault)> {
    let (Some(about), Says::Is(what)) = (claim.about, &claim.says) else { return None };
    let is_firm = claim.force == Force::Stated || matches!(what, Trait::Looks(_));
    let claimed = Some(Fact::all_of(what)).filter(|_| is_firm && claim.mode.is_factual())?;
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
        let FollowedReply { left, arrival, .. } = review.telling;
        claim.force == Force::Implied
            && left.is_some()
            && (prose.sentence_at(claim.tokens.start).end..usize::MAX).contains(arrival)
    };
    match claimed {
        // Another note may give them a second title.
        Trait::Is(Aspect::Title | Aspect::Trade | Aspect::Class, _)
            if prose.tokens[claim.tokens.start].is_capitalised()
                && review.campaign.says(&format!(
                    "{} {}",
                    prose.key(claim.tokens.start),
                    prose.key(claim.tokens.end)
                )) =>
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
        (Trait::Looks(look), _) if look.feature == "letters" => (look.feature.clone(), format!("{name} cannot read")),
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
