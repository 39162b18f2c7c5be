//! Reduces words to a skeleton such as `let_us_all_GO_WAY_TO_`, in which verbs of motion, places
//! and people stand as classes.

use crate::campaign::{Campaign, Kind};
use crate::reading::{By, Mention, Reading};
use crate::syntax::{Tense, finite_verb, is_adverb};
use crate::text::vocabulary::{DAY_WORDS, FUNCTION_WORDS, MOVE_WORDS, TIMES_OF_DAY};
use crate::text::{Clitic, Span};

pub(super) fn skeleton(campaign: &Campaign, message: &Reading, span: Span) -> String {
    let prose = message.prose();
    // A player who writes their character in the third person may tell the present in the past tense.
    let is_story = message
        .mentions_in(prose.sentence_at(span.start))
        .first()
        .is_some_and(|first| first.is_named() && class_of(campaign, first) == "PC");
    // After the place, "the next morning" puts the move off. Before it, the player is skipping ahead.
    let follows_place = prose.sentence_at(span.start).start < span.start;
    let is_next_time = |at: usize| {
        let unit = prose.key(at + 2);
        at + 2 < span.end
            && prose.key(at) == "the"
            && matches!(prose.key(at + 1), "next" | "following")
            && (DAY_WORDS.has(unit) || TIMES_OF_DAY.has(unit) || matches!(unit, "week" | "month" | "year"))
    };
    let mut words: Vec<&str> = Vec::new();
    let mut at = span.start;
    while at < span.end {
        let token = &prose.tokens[at];
        let named = message.mention_at(at).filter(|mention| mention.is_named() || mention.by == By::OtherName);
        let classed = MOVE_WORDS.starts(&prose.tokens[at..span.end]).filter(|(_, classes)| {
            !matches!(prose.key_before(at, 1), "the" | "my" | "our") || classes.contains(&"IDEA")
        });
        let (length, word) = match (named, classed) {
            (Some(mention), None | Some((1, _))) => (mention.tokens.end - at, class_of(campaign, mention)),
            _ if follows_place && is_next_time(at) => (3, "LATER"),
            // What has happened already moves nobody now.
            (_, Some((length, [class @ ("GO" | "TAKE" | "VISIT" | "GATHER"), ..])))
                if finite_verb(&token.key) == Some(Tense::Past)
                    && !is_story
                    && !MOVE_WORDS.has(&prose.phrase(&(at..at + length)))
                    && !MOVE_WORDS.has(&token.key) =>
            {
                (length, if *class == "GO" { "went" } else { "did" })
            }
            // A ship that is a place is entered by boarding it.
            _ if token.key == "board" && at + 1 == span.end && prose.key_before(at, 1) != "the" => (1, "VISIT"),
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
