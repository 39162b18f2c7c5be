//! Reads statements about how someone looks. Notes and replies share this one reading.

use crate::text::vocabulary::{BODY_FEATURES, BODY_MARKS, COLOURS, FUNCTION_WORDS, LIMB_MARKS, LIMBS};
use crate::text::{Clitic, Prose, Span, Token};

#[derive(Debug, Clone)]
pub struct Look {
    /// Such as "hair", "eyes", "height" or "marked hand".
    pub feature: String,
    /// The values that the words allow: "chestnut" is brown or red.
    pub values: Vec<&'static str>,
    pub tokens: Span,
}

impl Look {
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.feature != other.feature || self.values.iter().any(|value| other.values.contains(value))
    }
}

pub fn find(prose: &Prose) -> Vec<Look> {
    let mut found = Vec::new();
    let mut marked_to = 0;
    for (at, token) in prose.tokens.iter().enumerate() {
        if let Some(feature) = BODY_FEATURES.group(&token.key) {
            found.extend(colouring(prose, at, feature));
            if matches!(feature, "hair" | "beard") && !prose.key_before(at, 1).starts_with("no") {
                found.push(Look { feature: format!("{feature} growth"), values: vec!["some"], tokens: at..at + 1 });
            }
        }
        if let Some((length, groups)) = BODY_MARKS.starts_exactly(&prose.tokens[at..]).filter(|_| at >= marked_to) {
            marked_to = at + length;
            let split = groups.iter().filter_map(|group| group.split_once('='));
            found.extend(split.map(|(feature, value)| Look {
                feature: feature.replace('_', " "),
                values: vec![value],
                tokens: at..at + length,
            }));
        }
        if let Some(side) = marked_side(prose, at) {
            // What is gone on one side leaves one.
            let count = match side.feature.as_str() {
                "lost arm" => Some("hands"),
                "lost eye" => Some("eye count"),
                _ => None,
            };
            found.extend(count.map(|feature| Look {
                feature: feature.to_owned(),
                values: vec!["one"],
                tokens: side.tokens.clone(),
            }));
            found.push(side);
        }
    }
    found
}

fn hues(token: &Token) -> &'static [&'static str] {
    COLOURS.groups(&token.key)
}

/// "Long grey braids", "grey-eyed", "her eyes are grey", "a beard of grey".
fn colouring(prose: &Prose, at: usize, feature: &str) -> Option<Look> {
    let sentence = prose.sentence_at(at);
    let is_modifier = |i: &usize| {
        let token = &prose.tokens[*i];
        let between_colours = token.is(&["and", ","]) && *i > sentence.start && !hues(&prose.tokens[*i - 1]).is_empty();
        between_colours
            || (token.is_word()
                && token.clitic == Clitic::None
                && !FUNCTION_WORDS.has(&token.key)
                && !BODY_FEATURES.has(&token.key))
    };
    let before = (sentence.start.max(at.saturating_sub(4))..at).rev().take_while(is_modifier);
    let mut colours: Vec<usize> = before.filter(|i| !hues(&prose.tokens[*i]).is_empty()).collect();
    // In "red-rimmed eyes" and "a silver hair pin" the colour is of something else.
    colours.retain(|i| {
        *i + 1 == at
            || !prose.tokens[*i + 1].joined
            || !hues(&prose.tokens[*i + 1]).is_empty()
            || prose.key(*i + 1).starts_with("colo")
            || prose.key(*i + 1) == "and"
    });
    if colours.is_empty() && matches!(prose.key(at + 1), "is" | "are" | "was" | "were" | "," | "as") {
        let after = (at + 2..sentence.end).take(3).take_while(|i| prose.key(*i) == "a" || is_modifier(i));
        let stands_alone = |i: &usize| {
            prose
                .tokens
                .get(*i + 1)
                .is_none_or(|next| !next.is_word() || FUNCTION_WORDS.has(&next.key) || !hues(next).is_empty())
        };
        colours = after.filter(|i| !hues(&prose.tokens[*i]).is_empty() && stands_alone(i)).collect();
    }
    // "Dark" and "pale" say little beside a real colour.
    if colours.iter().any(|i| !prose.tokens[*i].is(&["dark", "pale"])) {
        colours.retain(|i| !prose.tokens[*i].is(&["dark", "pale"]));
    }
    let values: Vec<&'static str> = colours.iter().flat_map(|i| hues(&prose.tokens[*i])).copied().collect();
    let tokens = (*colours.iter().min()?).min(at)..(*colours.iter().max()?).max(at) + 1;
    Some(Look { feature: feature.to_owned(), values, tokens })
}

/// "A steel left hand", "deaf in his left ear": which side bears the mark.
fn marked_side(prose: &Prose, at: usize) -> Option<Look> {
    let side = ["left", "right"].into_iter().find(|side| prose.key(at) == *side)?;
    let limb = (at + 1..at + 3).find_map(|i| Some((i, LIMBS.group(prose.key(i))?)))?;
    let sentence = prose.sentence_at(at);
    let in_clause = |i: &usize| !prose.tokens[*i].is(&[",", ";", "and", "while", "but"]);
    let near = (sentence.start..at)
        .rev()
        .take(5)
        .take_while(in_clause)
        .chain((at + 1..sentence.end).take(5).take_while(in_clause));
    let (marked, mark) = near.into_iter().find_map(|i| Some((i, *LIMB_MARKS.groups_of_form(prose.key(i)).first()?)))?;
    Some(Look {
        feature: format!("{mark} {}", limb.1),
        values: vec![side],
        tokens: at.min(marked)..limb.0.max(marked) + 1,
    })
}
