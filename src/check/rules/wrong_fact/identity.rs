//! A person given the wrong species or trade.

use super::{Conflict, is_asserted};
use crate::campaign::{EntityId, Sourced};
use crate::check::Review;
use crate::reading::{By, Mention, Role};
use crate::text::vocabulary::{FUNCTION_WORDS, PREPOSITIONS, SPECIES, TRADES};
use crate::text::{Clitic, List, Span, Tense, finite_verb, stem};

pub(super) fn conflicts(review: &Review) -> Vec<Conflict> {
    let reply = review.reply;
    let mut found = Vec::new();
    for at in (0..reply.prose.tokens.len()).filter(|at| !reply.prose.tokens[*at].joined) {
        for (aspect, list) in [("species", &SPECIES), ("trade", &TRADES)] {
            let Some((length, groups)) = list.starts_exactly(&reply.prose.tokens[at..]) else { continue };
            let noun = at..at + length;
            let is_name = reply.mention_at(at).is_some_and(|mention| mention.is_named() || mention.by == By::OtherName);
            let is_modifier = reply.prose.after(noun.end).first().is_some_and(|next| next.joined);
            let subject = stated_of(review, &noun).or_else(|| referred_to(review, &noun, list));
            let Some(id) = subject.filter(|_| !is_name && !is_modifier && is_asserted(review, at)) else { continue };
            let traits = review.campaign.traits(id);
            let known = if aspect == "species" { &traits.species } else { &traits.trades };
            let is_mentioned = aspect == "trade" && traits.stems.contains(&stem(reply.prose.key(noun.end - 1)));
            if let Some(first) = known
                .first()
                .filter(|_| !is_mentioned && !agrees(known, groups) && !review.is_granted(&reply.prose.phrase(&noun)))
            {
                let message = format!("the notes give {} another {aspect}", review.name(id));
                found.push(Conflict { about: id, aspect: aspect.to_owned(), tokens: noun, message, line: first.line });
            }
        }
    }
    found
}

fn agrees(known: &[Sourced<&'static str>], groups: &[&str]) -> bool {
    known.iter().any(|fact| groups.contains(&fact.value))
}

/// Whom the noun is said of: "Ann, the cook", "the cook Ann", "Ann is a cook", "her years as a cook".
fn stated_of(review: &Review, noun: &Span) -> Option<EntityId> {
    let reply = review.reply;
    let prose = &reply.prose;
    let sentence = prose.sentence_at(noun.start);
    let person_at = |at: usize| reply.mention_at(at).filter(|_| sentence.contains(&at));
    if prose.tokens[noun.end - 1].clitic != Clitic::None {
        return None;
    }
    let is_modifier = |at: &usize| {
        prose.tokens[*at].is_word()
            && !FUNCTION_WORDS.has(prose.key(*at))
            && (prose.tokens[*at].clitic == Clitic::S
                || person_at(*at).is_none_or(|mention| !mention.is_named() || !reply.is_person(mention)))
    };
    let first = (sentence.start..noun.start).rev().take(4).take_while(is_modifier).last().unwrap_or(noun.start);
    let has_article =
        matches!(prose.key_before(first, 1), "a" | "an" | "the" | "our") || prose.tokens[first].clitic == Clitic::S;
    let start = first - usize::from(matches!(prose.key_before(first, 1), "a" | "an" | "the" | "our"));
    let is_whole =
        |mention: &&Mention| mention.is_named() && prose.tokens[mention.tokens.end - 1].clitic == Clitic::None;
    let is_set_off = prose.key(noun.end) == ","
        && prose.key(start) == "the"
        && person_at(noun.end + 1).is_some_and(|name| prose.key(name.tokens.end) == ",");
    if let Some(name) = person_at(noun.end + usize::from(is_set_off)).filter(is_whole).filter(|name| {
        has_article && (is_set_off || finite_verb(prose.key(name.tokens.end)).is_none_or(|tense| tense == reply.tense))
    }) {
        return reply.person(name);
    }
    let link = start.checked_sub(1).filter(|link| sentence.contains(link) && has_article)?;
    let closes = prose.after(noun.end).first().is_none_or(|next| {
        !next.is_word() || TRADES.has(&next.key) || next.is(&["of", "who", "with", "at", "in", "from", "here"])
    });
    let subject = match prose.key(link) {
        // In "Ann, the cook, and Tom" there are three.
        "," | "—" | "(" => person_at(link.checked_sub(1)?).filter(is_whole).filter(|name| {
            closes
                && prose.key(noun.end + 1) != "and"
                && (reply.is_narrated(name) || prose.key(noun.end) == ",")
                && !(prose.key(noun.end) != "," && name.role == Role::TalkedAbout && prose.key(noun.end) == "and")
        }),
        "who" | "is" if prose.tokens[link].clitic == Clitic::S || prose.key_before(link, 1) == "who" => {
            let who = link - usize::from(prose.key(link) == "is");
            person_at(who.checked_sub(2)?).filter(|name| is_whole(name) && prose.key(who - 1) == ",")
        }
        "is" | "am" => person_at(link.checked_sub(1)?).filter(|mention| mention.by != By::Description),
        "was" => person_at(link.checked_sub(1)?).filter(|mention| mention.is_named() && reply.tense == Tense::Past),
        "as" if (1..=3).any(|back| {
            matches!(prose.key_before(link, back), "life" | "years" | "works" | "work" | "job" | "career" | "living")
        }) =>
        {
            reply.mentions_in(sentence.start..link).iter().rev().find(|mention| reply.is_person(mention))
        }
        _ if prose.key(start) == "the" && start + 1 == noun.start => {
            person_at(link).filter(is_whole).filter(|name| name.verb.is_some() || name.role != Role::TalkedAbout)
        }
        _ => person_at(link).filter(|mention| {
            matches!(prose.tokens[link].clitic, Clitic::Be | Clitic::S)
                && prose.tokens[first].clitic == Clitic::None
                && mention.by != By::Description
                && start < first
        }),
    };
    reply.person(subject?)
}

/// Whom "the dwarf" must stand for when no dwarf is here or has been brought in.
fn referred_to(review: &Review, noun: &Span, list: &List) -> Option<EntityId> {
    let Review { campaign, reply, turn } = review;
    let prose = &reply.prose;
    let mention = reply.mention_at(noun.start).or(reply.mention_at(noun.end)).filter(|mention| {
        mention.by == By::Description && mention.tokens.start < noun.start && reply.is_narrated(mention)
    })?;
    if prose.key(mention.tokens.start) != "the" || mention.id().is_some_and(|_| mention.tokens.end == noun.end) {
        return None;
    }
    // In "the halfling innkeeper" the trade has said who is meant.
    if mention.id().is_some() {
        return reply.person(mention);
    }
    let word = prose.phrase(noun);
    let groups = list.groups(&word);
    let is_species = std::ptr::eq(list, &SPECIES);
    let is_introduced = (0..mention.tokens.start)
        .rev()
        .take(600)
        .any(|at| list.groups_of_form(prose.key(at)).iter().any(|group| groups.contains(group)));
    let belongs_here = turn.scene.people().into_iter().chain(turn.scene.place).any(|id| {
        let traits = campaign.traits(id);
        agrees(if is_species { &traits.species } else { &traits.trades }, groups)
            || (Some(id) == turn.scene.place && traits.stems.contains(&stem(&word)))
    });
    // "The guard by the door" picks out someone new.
    let is_placed = prose
        .after(mention.tokens.end)
        .first()
        .is_some_and(|next| PREPOSITIONS.has(&next.key) || next.is(&["who", "you"]));
    if is_introduced || belongs_here || is_placed {
        return None;
    }
    let addressed = || turn.message.named().into_iter().find(|id| turn.scene.present.contains(id));
    let focus = reply.focus_at(mention.tokens.start);
    let id = focus.map_or_else(addressed, |focus| reply.person(focus)).filter(|id| turn.scene.present.contains(id))?;
    // Unnamed clerks and guards come and go, so a trade counts only when it carries on the same speech.
    let carries_on = mention.role == Role::Speaks
        && (addressed() == Some(id)
            || focus.is_some_and(|focus| prose.paragraph_at(focus.tokens.start).tokens.contains(&noun.start)));
    let is_active = mention.role != Role::TalkedAbout || prose.tokens[mention.tokens.end - 1].clitic == Clitic::S;
    // "The young potter" shares a word with the young dyer just shown.
    let is_alike = focus.is_some_and(|focus| prose.paragraph_at(focus.tokens.start).tokens.contains(&noun.start))
        && (mention.tokens.start + 1..noun.start).any(|at| campaign.traits(id).epithets.contains(&stem(prose.key(at))));
    (if is_species || is_alike { is_active } else { carries_on }).then_some(id)
}
