//! Whether a message moves the party.
//!
//! Each sentence is reduced to a skeleton such as `let us all GO over to`, in which verbs of
//! motion, places and people stand as classes. Regexes then read the skeleton.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Scene;
use crate::campaign::{Campaign, Certainty, EntityId, Kind, Status};
use crate::reading::{By, Mention, Reading};
use crate::text::vocabulary::{FIXTURES, FUNCTION_WORDS, MOVE_WORDS, PLACE_KINDS};
use crate::text::{Clitic, Sentence, Span, Tense, finite_verb, is_adverb};

pub(super) enum Destination {
    Place { place: EntityId, takes_everyone: bool, takes: Vec<EntityId> },
    Ambiguous(Vec<EntityId>),
}

/// Compiled on first use. A test shows that each one compiles.
struct Pattern(LazyLock<Option<Regex>>);

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $source:expr;)*) => {
        $($(#[$doc])* static $name: Pattern = Pattern(LazyLock::new(|| RegexBuilder::new($source).unicode(false).ignore_whitespace(true).build().ok()));)*
        #[cfg(test)]
        static ALL: &[&Pattern] = &[$(&$name),*];
    };
}

impl Pattern {
    fn find(&self, skeleton: &str) -> Option<Span> {
        self.0.as_ref()?.find(skeleton.as_bytes()).map(|found| found.range())
    }

    fn is_in(&self, skeleton: &str) -> bool {
        self.find(skeleton).is_some()
    }
}

// Every word of a skeleton is followed by one `_`.
patterns! {
    /// What may stand between "to" and a name: "the old", "the edge of", "Ann's".
    APPROACH = r"(?:(?:the|my|our|a)_(?:[a-z]+_){1,2}(?:of|at)_)?(?:(?:the|my|our|that)_(?:[a-z]+_){0,2}?|OWNER_)?$";
    TO_PLACE = r"^(?:
          (?:GO|TAKE|BEOFF)_(?:[A-Za-z0-9']+_){0,10}?(?:TO|INTO)_
        | (?:GO|BEOFF)_(?:WAY_|ADV_){0,3}(?:for_|in_|WAY_)
        | (?:TAKE|[a-z]+)_(?:[A-Za-z]+_){0,6}?all_the_way_(?:WAY_|TO_|INTO_){1,3}
        | [a-z]{3,}_(?:(?:it_|my_steps_|our_steps_)(?:WAY_)*|(?:WAY_)+)(?:TO|INTO)_
        | VISIT_(?:WAY_|TO_|at_|in_){0,2}
        | GATHER_(?:[a-z]+_|WAY_|PERSON_){0,2}?(?:at|in|outside)_
        | GO_(?:WAY_)*AND_(?:[a-z]+_|GO_|TAKE_){1,3}at_
        )$";
    TO_PERSON = r"^(?:
          (?:GO|BEOFF)_(?:WAY_|ADV_){0,3}(?:TO_|AND_)?(?:SEE|VISIT)_(?:WITH_|TO_|(?:this|it)_TO_)?
        | (?:GO_|TAKE_(?:[a-z]+_){1,3})(?:WAY_|ADV_){0,3}TO_
        | VISIT_(?:TO_)?
        )$";
    SKIP_TO = r"(?:^|^MIGHT_we_|let_us_|we_|,_)SKIP_(?:(?:WHEN_)?(?:SELF|we|me|us)_(?:GO|GATHER)_(?:WAY_)*(?:TO|INTO|at|in)_|:_)?$";
    TO_THERE = r"^(?:GO|BEOFF)_(?:WAY_|ADV_){0,3}(?:there_|[.!]_$|$)";
    VERBLESS = r"(?:^|,_|AND_)(?:(?:ok|okay|right|alright|all|well|fine|ADV|AND|,)_)*(?:
          (?:WAY_(?:[a-z]+_){0,2}?)?(?:WAY_)*(?:we_GO_)?(?:TO|INTO)_
        | (?:next|first)_WAY_(?:is_|,_|:_)?
        | (?:driver|cabbie|pilot)_,_
        )$";
    VERBLESS_TAIL = r"^(?:$|[.!,]_|AND_|ADV_|we_GO_|SELF_GO_|it_is_|please_|WITH_|for_|before_|TO_)";
    /// What makes an order of a bare name: "The docks it is", "Docks, now".
    ORDER_TAIL = r"^(?:it_is_|,_here_(?:we|SELF)_GO_|(?:[,.]_)?(?:please|pls|next)_(?:[.!,]_|$)|[,.]_ADV_(?:[.!]_)?$)";
    /// The words between a subject and its verb that still mean "now".
    AUXILIARIES = r"(?:(?:am|are|is|will|shall|all|both|ADV|GO_TO|gonna|GO|GO_AND|want_TO|wanna|would_like_TO|(?:start|begin|decide|try|proceed|choose|keep)s?(?:_TO)?|do)_)*$";
    FIRST_PERSON = r"(?:SELF|we|let_us|time_(?:for_us_)?TO|PC|(?:SELF|me)_AND_(?:PERSON|[a-z]+)|the_(?:party|group|crew)|of_us)_$";
    CLAUSE_START = r"(?:^|[,;:]_|AND_|^(?:(?:ok|okay|right|alright|well|fine)_)+)$";
    SUBJECT = r"(?:^|_)(?:SELF|we|us|PC|time|he|she|they|you|someone|who)_|(?:^|[,;]_)PERSON_";
    DOUBT = r"IF_|SAY_|MIGHT_";
    FUTURE = r"will_|GO_TO_|gonna_|want_|let_us_";
    /// Words that are no part of a route: "I go pale and point to the tower".
    OFF_ROUTE = r"(?:AND|TO|SAY|IF|SEE|NOT|MIGHT|IDEA|STILL|UNTIL)_";
    UNSURE_TAIL = r"^(?:[^,;]*?_)?LATER_|^or_|^in_my_|but_(?:ADV|NOT_yet)_SELF|but_NOT_yet|^,?_?IF_(?:[^a]|a[^n])|^WHEN_|^,_LATER_[.!]?_?$";
    EVERYONE = r"(?:us|we)_(?:(?:am|are|will|ADV)_)*all_|all_of_us_|everyone_|everybody_|together_|whole_(?:party|group|crew)_";
}

fn skeleton(campaign: &Campaign, message: &Reading, span: Span) -> String {
    let prose = &message.prose;
    // A player who writes their character in the third person may tell the present in the past tense.
    let is_story = message
        .mentions_in(prose.sentence_at(span.start))
        .first()
        .is_some_and(|first| first.is_named() && class_of(campaign, first) == "PC");
    let mut words: Vec<&str> = Vec::new();
    let mut at = span.start;
    while at < span.end {
        let token = &prose.tokens[at];
        let named = message.mention_at(at).filter(|mention| mention.is_named() || mention.by == By::OtherName);
        let classed = MOVE_WORDS
            .starts(&prose.tokens[at..span.end])
            .filter(|(_, classes)| prose.key_before(at, 1) != "the" || classes.contains(&"IDEA"));
        let (length, word) = match (named, classed) {
            (Some(mention), None | Some((1, _))) => (mention.tokens.end - at, class_of(campaign, mention)),
            // What has happened already moves nobody now.
            (_, Some((length, [class @ ("GO" | "TAKE" | "VISIT" | "GATHER"), ..])))
                if finite_verb(&token.key) == Some(Tense::Past)
                    && !is_story
                    && !MOVE_WORDS.has(&prose.phrase(&(at..at + length)))
                    && !MOVE_WORDS.has(&token.key) =>
            {
                (length, if *class == "GO" { "went" } else { "did" })
            }
            (_, Some((length, [class, ..]))) => (length, *class),
            _ if token.key == "lets" || token.key == "let" && token.clitic == Clitic::S => (1, "let_us"),
            _ if token.key == "teh" => (1, "the"),
            _ if token.key == "im" => (1, "SELF_am"),
            _ if !is_story
                && finite_verb(&token.key) == Some(Tense::Past)
                && !FUNCTION_WORDS.has(&token.key)
                && words.last().is_some_and(|last| matches!(*last, "SELF" | "we")) =>
            {
                (1, "went")
            }
            _ if is_adverb(&token.key) => (1, "ADV"),
            _ if token.is(&["\"", "'", "(", ")"]) => (1, ""),
            _ if token.is(&["—", "…"]) => (1, ","),
            _ if !token.key.is_ascii() => (1, "x"),
            _ => (1, token.key.as_str()),
        };
        let is_owner = word == "PERSON" && prose.tokens[at + length - 1].clitic == Clitic::S && at + length == span.end;
        let word = if is_owner { "OWNER" } else { word };
        let clitic = match prose.tokens[at + length - 1].clitic {
            Clitic::Be => "am",
            Clitic::Will => "will",
            Clitic::Would => "would",
            Clitic::Have => "have",
            Clitic::S if word == "it" => "is",
            Clitic::S | Clitic::None => "",
        };
        words.extend([word, clitic].into_iter().filter(|word| !word.is_empty()));
        at += length;
    }
    let joined: String = words.iter().flat_map(|word| [*word, "_"]).collect();
    ["am_", "are_"].iter().fold(joined, |text, be| {
        text.replace(&format!("{be}WAY_TO_"), "BEOFF_TO_").replace(&format!("{be}WAY_for_"), "BEOFF_for_")
    })
}

fn class_of(campaign: &Campaign, mention: &Mention) -> &'static str {
    match mention.ids.first().map(|id| campaign[*id].kind) {
        Some(Kind::Location) => "PLACE",
        Some(Kind::Pc) => "PC",
        Some(Kind::Npc) | None => "PERSON",
        Some(_) => "thing",
    }
}

/// Whether the words before a verb make it something that the player does now.
fn is_own_move(lead: &str, is_speech: bool, carries_us: bool) -> bool {
    let auxiliaries = AUXILIARIES.find(lead).map_or(lead.len(), |found| found.start);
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
                && (main.contains("GO_") || main.contains("NOT_WAY_"));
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
fn leads_to(campaign: &Campaign, message: &Reading, mention: &Mention, is_place: bool) -> bool {
    let prose = &message.prose;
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
        let inner = route.split_once('_').map_or("", |(_, rest)| rest).trim_end_matches("TO_");
        let is_route =
            |pattern: &Pattern| pattern.is_in(route) && !route.starts_with("went_") && !route.starts_with("did_");
        let owns_place = prose.tokens[mention.tokens.end - 1].clitic == Clitic::S;
        ((is_place || owns_place)
            && is_route(&TO_PLACE)
            && (!OFF_ROUTE.is_in(inner) || route.ends_with("_at_") && !DOUBT.is_in(inner) && !inner.contains("STILL_")))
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
    let prose = &message.prose;
    let is_fragment = |sentence: &Sentence| sentence.tokens.len() <= 4 && prose.key(sentence.tokens.end - 1) == ".";
    let is_last = prose.tokens[mention.tokens.end..].iter().all(|token| token.key == ".");
    is_last && prose.sentences.len() >= 3 && prose.sentences.iter().rev().take(3).all(is_fragment)
}

/// "I need to see Ann. I go straight there."
fn goes_there(campaign: &Campaign, message: &Reading, mention: &Mention) -> bool {
    let prose = &message.prose;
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

/// The places that a mention may mean as a destination.
fn places_of(campaign: &Campaign, scene: &Scene, message: &Reading, mention: &Mention) -> Vec<EntityId> {
    let prose = &message.prose;
    let places =
        mention.ids.iter().copied().filter(|id| campaign[*id].kind == Kind::Location && !campaign.is_only_lore(*id));
    let places: Vec<EntityId> = places.collect();
    if mention.by != By::Name(Certainty::Sure) {
        // "The end of the pier" is not the End, and "the bar" of this inn is not another one.
        let is_part = prose.key(mention.tokens.end) == "of" && !mention.is_whole_name
            || prose.key(mention.tokens.end) == "of" && mention.tokens.len() == 1;
        let word = prose.phrase(&mention.tokens);
        let kinds = PLACE_KINDS.groups(&word);
        let is_here = scene
            .place
            .is_some_and(|here| campaign.traits(here).place_kinds.iter().any(|kind| kinds.contains(&kind.value)));
        let is_vague = mention.by == By::Name(Certainty::Faint)
            && (is_here
                || mention.tokens.len() == 1
                    && kinds.is_empty()
                    && prose.key_before(mention.tokens.start, 1) == "the"
                    && !prose.tokens[mention.tokens.start].is_capitalised()
                    && FIXTURES.has(&word));
        if is_part || is_vague {
            return Vec::new();
        }
    }
    if !places.is_empty() || !mention.is_named() {
        return places;
    }
    let is_away = |id: &EntityId| campaign[*id].kind == Kind::Npc && campaign[*id].status() == Status::Active;
    let is_here = mention.ids.iter().any(|id| scene.present.contains(id));
    let mut homes: Vec<EntityId> = mention
        .ids
        .iter()
        .copied()
        .filter(|id| !is_here && is_away(id))
        .filter_map(|id| campaign.place_of(id))
        .collect();
    homes.dedup();
    homes
}

pub(super) fn detect(campaign: &Campaign, scene: &Scene, message: &Reading) -> Option<Destination> {
    let is_place = |mention: &Mention| mention.ids.iter().any(|id| campaign[*id].kind == Kind::Location);
    let goals = message.mentions.iter().rev().take(100).filter(|mention| matches!(mention.by, By::Name(_))).filter_map(
        |mention| {
            let places = places_of(campaign, scene, message, mention);
            (!places.is_empty() && leads_to(campaign, message, mention, is_place(mention))).then_some((mention, places))
        },
    );
    // The last place named wins, and any place outweighs going to see a person.
    let (mention, places) = goals.min_by_key(|(mention, _)| (!is_place(mention), !mention.is_named()))?;
    if places.iter().any(|place| Some(*place) == scene.place) {
        return None;
    }
    let [place] = places[..] else { return Some(Destination::Ambiguous(places)) };
    let sentence = message.prose.sentence_at(mention.tokens.start);
    let is_brought = |other: &&Mention| {
        let start = message.phrase_start(other);
        let before = message.prose.key_before(start, 1);
        let joins_me = message
            .prose
            .after(other.tokens.end)
            .iter()
            .take(5)
            .take_while(|token| token.is(&["and", "i", ","]) || token.is_capitalised())
            .any(|token| token.key == "i")
            && before != "to"
            && message.prose.key(other.tokens.end) != "."
            && (before.is_empty() || matches!(before, "," | "and" | "then" | "so"));
        joins_me
            || before == "with"
            || MOVE_WORDS.groups_of_form(before).contains(&"TAKE")
            || (before == "and" && start > 1 && message.mention_at(start - 2).is_some())
    };
    let takes = message.mentions_in(sentence.clone()).iter().filter(is_brought).filter_map(Mention::id).collect();
    Some(Destination::Place { place, takes_everyone: EVERYONE.is_in(&skeleton(campaign, message, sentence)), takes })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_pattern_compiles() {
        for (index, pattern) in super::ALL.iter().enumerate() {
            assert!(pattern.0.is_some(), "pattern {index}");
        }
    }
}
