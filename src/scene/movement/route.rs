//! Whether a sentence sends the player somewhere now, rather than asking, planning or reporting.

use super::patterns::*;
use super::skeleton::skeleton;
use crate::campaign::Campaign;
use crate::reading::{Mention, Reading};
use crate::text::{Clitic, Sentence};

/// Whether the words before a verb make it something that the player does now.
fn is_own_move(lead: &str, is_speech: bool, carries_us: bool) -> bool {
    let auxiliaries = AUXILIARIES.find(lead).map_or(lead.len(), |found| found.start);
    // In "I climb the stone steps and enter", what looks like "go and" is a noun.
    if lead.ends_with("_GO_AND_")
        && lead.contains("the_")
        && !FIRST_PERSON.is_in(&lead[..auxiliaries])
        && !CLAUSE_START.is_in(&lead[..auxiliaries])
    {
        return is_own_move(&format!("{}x_AND_", &lead[..lead.len() - "GO_AND_".len()]), is_speech, carries_us);
    }
    let subject = &lead[..auxiliaries];
    let clause = subject.rsplit_once(";_").or(subject.rsplit_once("but_")).map_or(subject, |(_, clause)| clause);
    let is_put_off = clause.contains("LATER_") || (clause.contains("WHEN_") && FUTURE.is_in(lead));
    if let Some(found) = FIRST_PERSON.find(clause) {
        let before = &clause[..found.start];
        // "I tell her goodbye, and we go" is a move; "I tell her we go" is only said.
        let is_new_clause = CLAUSE_START.is_in(AUXILIARIES.find(before).map_or(before, |found| &before[..found.start]));
        // "I walk until I reach the gate" stands or falls with the walking.
        if let Some(main) = before.strip_suffix("UNTIL_") {
            return !is_put_off
                && !DOUBT.is_in(main)
                && !FUTURE.is_in(main)
                && (main.contains("GO_") || main.contains("TAKE_") || main.contains("NOT_WAY_"));
        }
        let is_governed = before.contains("IF_")
            || (!is_new_clause
                && (DOUBT.is_in(before)
                    || before.contains("NOT_")
                    || before.ends_with("WHEN_")
                    || before.ends_with("before_")
                    || before.ends_with("because_")
                    || before.ends_with("am_")));
        let is_supposed =
            before.starts_with("MIGHT_") || before.ends_with("SAY_,_") && !is_speech && !clause.contains("let_us");
        return !is_governed && !is_put_off && !is_supposed;
    }
    // "Ann drives us to the mill."
    if carries_us && clause == "PERSON_" && !is_speech && !FUTURE.is_in(lead) {
        return true;
    }
    if !CLAUSE_START.is_in(clause) || is_put_off || clause.contains("IF_") {
        return false;
    }
    // With no subject of its own, the verb shares the last one, or is the player's order.
    let mut rest = clause;
    let mut last = None;
    while let Some(found) = SUBJECT.find(rest) {
        last = Some((&rest[found.clone()], &rest[found.end..]));
        rest = &rest[found.end - 1..];
    }
    match last {
        Some((subject, since)) if ["SELF", "we", "us", "PC", "time"].iter().any(|own| subject.contains(own)) => {
            let is_errand = since.contains("SAY_")
                && (since.contains("TO_GO") || since.contains("PERSON_TO_") || since.ends_with(",_") && is_speech);
            !is_errand && !since.contains("MIGHT_") && !since.starts_with("NOT_") && !since.starts_with("went_")
        }
        Some(_) => carries_us,
        None => carries_us || !is_speech,
    }
}

/// Whether the sentence sends the player to this mention.
pub(super) fn leads_to(campaign: &Campaign, message: &Reading, mention: &Mention, is_place: bool) -> bool {
    let prose = message.prose();
    let sentence = prose.sentence_at(mention.tokens.start);
    let before = skeleton(campaign, message, sentence.start..message.phrase_start(mention));
    let after = skeleton(campaign, message, mention.tokens.end..sentence.end);
    let at_place = before.strip_suffix("the_").unwrap_or(&before);
    let before = if at_place.ends_with("_at_") && !at_place.contains("INTO_") {
        at_place
    } else {
        &before[..APPROACH.find(&before).map_or(before.len(), |found| found.start)]
    };
    // "Cut to the docks" is a move however politely it is asked.
    if is_place && SKIP_TO.is_in(before) {
        return true;
    }
    let is_asked = after.ends_with("?_") && !before.contains("let_us_") && !after.contains(",_ok");
    if is_asked || UNSURE_TAIL.is_in(&after) {
        return false;
    }
    let is_speech = !prose.tokens[mention.tokens.start].is_narration();
    // The shortest reading of the route, so that the verb is the one nearest the name.
    let starts = before.match_indices('_').map(|(at, _)| at + 1).rev().take(12).chain([0]);
    let mut routes = starts.filter(|start| {
        let route = &before[*start..];
        let inner = route.split_once('_').map_or("", |(_, rest)| rest);
        let inner = LAST_LEG.find(inner).map_or(inner, |leg| &inner[..leg.start]);
        let is_route =
            |pattern: &Pattern| pattern.is_in(route) && !route.starts_with("went_") && !route.starts_with("did_");
        let owns_place = prose.tokens[mention.tokens.end - 1].clitic == Clitic::S;
        ((is_place || owns_place)
            && is_route(&TO_PLACE)
            && (!OFF_ROUTE.is_in(inner)
                || (route.ends_with("_at_") || route.ends_with("_in_"))
                    && !DOUBT.is_in(inner)
                    && !inner.contains("STILL_")))
            || (!is_place && is_route(&TO_PERSON))
            || (route == "pay_" && after.starts_with("a_VISIT"))
    });
    if routes.any(|start| {
        is_own_move(&before[..start], is_speech, before[start..].contains("_me_") || before[start..].contains("_us_"))
    }) {
        return true;
    }
    let is_bare =
        |lead: &str| !DOUBT.is_in(lead) && !lead.contains("NOT_") && !lead.contains("LATER_") && !SUBJECT.is_in(lead);
    let is_verbless =
        VERBLESS.find(before).is_some_and(|found| is_bare(&before[..found.start])) && VERBLESS_TAIL.is_in(&after);
    let rest = skeleton(campaign, message, mention.tokens.end..prose.tokens.len().min(mention.tokens.end + 8));
    let is_order =
        CLAUSE_START.is_in(before) && is_bare(before) && (ORDER_TAIL.is_in(&rest) || ends_fragments(message, mention));
    ((is_place || before.ends_with("WAY_TO_")) && is_verbless)
        || (is_place && is_order)
        || goes_there(campaign, message, mention)
}

/// "Coat on. Out the door. The docks.": a bare name that closes a run of fragments.
fn ends_fragments(message: &Reading, mention: &Mention) -> bool {
    let prose = message.prose();
    let is_fragment = |sentence: &Sentence| sentence.tokens.len() <= 4 && prose.key(sentence.tokens.end - 1) == ".";
    let is_last = prose.tokens[mention.tokens.end..].iter().all(|token| token.key == ".");
    is_last && prose.sentences.len() >= 3 && prose.sentences.iter().rev().take(3).all(is_fragment)
}

/// "I need to see Ann. I go straight there."
fn goes_there(campaign: &Campaign, message: &Reading, mention: &Mention) -> bool {
    let prose = message.prose();
    let later =
        mention.tokens.end..prose.sentence_at(prose.sentence_at(mention.tokens.start).end).end.min(prose.tokens.len());
    if message.mentions_in(later.clone()).iter().any(Mention::is_named) {
        return false;
    }
    let own = skeleton(campaign, message, prose.sentence_at(mention.tokens.start).start..mention.tokens.start);
    let after = skeleton(campaign, message, later);
    let starts = after.match_indices('_').map(|(at, _)| at + 1);
    let mut verbs = starts.filter(|start| {
        TO_THERE.is_in(&after[*start..]) && (after[*start..].contains("there_") || after[..*start].contains("where_"))
    });
    verbs.any(|start| {
        let lead = after[..start].rsplit(['.', '!', '?']).next().unwrap_or_default().trim_start_matches('_');
        !own.contains("IF_")
            && !after[start..].contains("LATER_")
            && !after.ends_with("?_")
            && is_own_move(lead, true, false)
    })
}
