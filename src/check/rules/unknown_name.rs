use std::collections::HashSet;

use super::{Definition, Example, Fault};
use crate::check::{Level, Review};
use crate::reading::ProperName;
use crate::text::vocabulary::{
    CAPITALISED_WORDS, DEMONYM_ENDINGS, FUNCTION_WORDS, NAME_ENDINGS, PLACE_KINDS, REAL_PLACES, TITLES,
};
use crate::text::{Shape, Token, fold_phrase, is_earthly, is_ordinary};

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: true,
    summary: "names a person, place, faction or item found in neither the vault nor the player's words",
    explanation: "A name counts as known if any canon note, compendium or prep note has it, even only in its prose. Names made of ordinary words are caught. Spells, skills, titles, headings, shouting and nicknames are not names. To keep an invention, give it a note, or list it under `allow` in `canon.yaml`. With `invention: free` there, the rule is silent.",
    example: Example {
        earlier: "",
        message: "Where can I buy rope?",
        fires: "\"Try the Rusty Anchor,\" says Marlena.",
        passes: "\"Try a chandler by the water,\" says Marlena.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    if review.campaign.settings.invention == crate::vault::Invention::Free {
        return Vec::new();
    }
    let prose = review.reply.prose();
    let mut reported = HashSet::new();
    let mut faults = Vec::new();
    for name in review.reply.proper_names.iter() {
        // "Orr" after "Jan Orr" is the same invention.
        let mut words = words(review, name).map(|token| token.key.as_str());
        // A name is invented once, and is the table's from then on.
        let is_used = || review.turn.state.said.has(&prose.phrase(&name.tokens));
        if !words.all(|word| reported.contains(word)) && !is_known(review, name) && !is_used() {
            reported.extend(self::words(review, name).map(|token| token.key.as_str()));
            faults.push(Fault::new(
                name.tokens.clone(),
                format!("no note mentions {}", prose.slice(&name.tokens)),
                None,
            ));
        }
    }
    faults
}

pub(super) fn words<'a>(review: &'a Review, name: &ProperName) -> impl Iterator<Item = &'a Token> + use<'a> {
    review.reply.prose().tokens[name.tokens.clone()]
        .iter()
        .filter(|token| token.is_word() && token.shape != Shape::Lower)
}

/// Whether the notes or the player have the word as a name, in this form or a near one.
pub(super) fn is_known_word(review: &Review, word: &str) -> bool {
    let campaign = review.campaign;
    let is_name = |word: &str| campaign.has_name_word(word) || review.is_granted(word);
    let is_derived = || {
        let mut roots =
            DEMONYM_ENDINGS.rows().filter_map(|(_, ending)| word.strip_suffix(ending)).filter(|root| root.len() >= 4);
        // "Orsani" drops the end of Orsanel, as "Roman" does that of Rome.
        roots.any(|root| {
            NAME_ENDINGS
                .rows()
                .map(|(_, end)| end)
                .chain([""])
                .any(|end| (end.len() > 1 || !is_ordinary(root)) && is_name(&format!("{root}{end}")))
        })
    };
    is_name(word)
        || is_name(&format!("{word}s"))
        || word.strip_suffix('s').is_some_and(is_name)
        || is_derived()
        || (!is_ordinary(word) && campaign.says(word))
}

/// "Kes" for Kestrin, "Marly" for Marlena. One letter short is a slip, not a nickname.
fn is_short_form(review: &Review, word: &str, is_address: bool) -> bool {
    let root = word
        .strip_suffix("ie")
        .or(word.strip_suffix(['y', 'e']))
        .or(word.strip_suffix('s'))
        .filter(|root| root.len() >= 3)
        .unwrap_or(word);
    let root = match root.as_bytes() {
        [.., a, b] if a == b && a.is_ascii() && root.len() > 3 && root != word => &root[..root.len() - 1],
        _ => root,
    };
    let mut people = review
        .turn
        .scene
        .people()
        .into_iter()
        .chain(review.reply.mentions.iter().take(200).filter_map(|mention| review.reply.person(mention)));
    people.any(|id| {
        fold_phrase(review.name(id)).split(' ').any(|part| {
            (part.len() > root.len() + 1 || (root != word && is_address))
                && (part.starts_with(root) || part.ends_with(word))
        })
    })
}

pub(super) fn is_known(review: &Review, name: &ProperName) -> bool {
    let Review { campaign, reply, .. } = review;
    let phrase = reply.prose().phrase(&name.tokens);
    let words: Vec<&Token> = words(review, name).collect();
    let is_covered =
        |at: usize| reply.mention_at(at).is_some_and(|mention| !mention.ids.is_empty() && mention.is_named());
    if name.tokens.clone().all(|at| is_covered(at) || !reply.prose().tokens[at].is_word()) || review.is_granted(&phrase)
    {
        return true;
    }
    // "Esther" is a book, but not when she pours the tea.
    let is_someone = || reply.mention_at(name.tokens.start).is_some_and(|it| reply.is_someone(name, it));
    if (REAL_PLACES.has(&phrase) || is_earthly(&phrase) && !is_someone()) && campaign.is_on_earth() {
        return true;
    }
    if let [word] = words[..] {
        let is_thing = name.has_article && !name.has_title;
        return is_known_word(review, &word.key)
            || (!name.has_title
                && (!is_ordinary(&word.key) || name.is_address)
                && is_short_form(review, &word.key, name.is_address))
            || (is_thing && campaign.says(&word.key));
    }
    let is_plain =
        |word: &str| is_ordinary(word) || CAPITALISED_WORDS.has(word) || TITLES.has(word) || word.chars().count() == 1;
    let is_real = |word: &str| REAL_PLACES.has(word) && campaign.is_on_earth();
    if !words.iter().all(|word| is_plain(&word.key) || is_known_word(review, &word.key) || is_real(&word.key)) {
        return false;
    }
    if campaign.says(&phrase) || campaign.says(phrase.trim_end_matches('s')) || campaign.says(&format!("{phrase}s")) {
        return true;
    }
    // A known name with ordinary words about it is a description of it: "Ashby Docks".
    let has_anchor = name.tokens.clone().any(is_covered) || words.iter().any(|word| !is_plain(&word.key));
    let is_filler = |at: usize| {
        let token = &reply.prose().tokens[at];
        is_covered(at)
            || name.is_among_terms
            || reply.syntax.word(at).is_quality && at == name.tokens.start && !name.has_article
            || !token.is_word()
            || !is_plain(&token.key)
            || FUNCTION_WORDS.has(&token.key)
            || TITLES.has(&token.key)
            || CAPITALISED_WORDS.has(&token.key)
            || PLACE_KINDS.has_form(&token.key)
            || campaign.has_name_word(&token.key)
            || campaign.says(&token.key)
    };
    has_anchor && name.tokens.clone().all(is_filler)
}
