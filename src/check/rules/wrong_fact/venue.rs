//! A place, or its keeper, turned into another kind: the bookshop that serves ale.

use super::{Conflict, is_asserted};
use crate::campaign::{EntityId, Kind};
use crate::check::Review;
use crate::reading::Frame;
use crate::text::vocabulary::{DISTANCE_CUES, FUNCTION_WORDS, PLACE_KINDS, TRADE_SIGNS};
use crate::text::{Clitic, Span, finite_verb, fold_phrase, stem};

pub(super) fn conflicts(review: &Review) -> Vec<Conflict> {
    let prose = &review.reply.prose;
    let signs = (0..prose.tokens.len()).find_map(|at| by_sign(review, at));
    (0..prose.tokens.len()).filter_map(|at| by_name(review, at)).chain(signs).collect()
}

fn conflict(review: &Review, place: EntityId, kinds: &[&str], tokens: Span) -> Option<Conflict> {
    let known = &review.campaign.traits(place).place_kinds;
    let is_general = |kind: &str| matches!(kind, "building" | "part" | "settlement" | "region");
    let in_name = PLACE_KINDS.within(&fold_phrase(&format!(
        "{} {}",
        review.name(place),
        review.campaign[place].aliases.join(" ")
    )));
    let agrees = known.iter().map(|kind| &kind.value).chain(&in_name).any(|kind| kinds.contains(kind));
    let line = known
        .iter()
        .find(|kind| !is_general(kind.value))
        .filter(|_| !agrees && !kinds.iter().any(|kind| is_general(kind)))?
        .line;
    Some(Conflict {
        about: place,
        aspect: "kind".to_owned(),
        tokens,
        message: format!("the notes make {} another kind of place", review.name(place)),
        line,
    })
}

/// "The Quill, a tavern", "the Quill is a tavern", or "the tavern" for the scene itself.
fn by_name(review: &Review, at: usize) -> Option<Conflict> {
    let Review { campaign, reply, turn } = review;
    let prose = &reply.prose;
    let (length, kinds) = PLACE_KINDS.starts_exactly(&prose.tokens[at..])?;
    let sentence = prose.sentence_at(at);
    let is_modifier = |i: &usize| prose.tokens[*i].is_word() && !FUNCTION_WORDS.has(prose.key(*i));
    let article = (sentence.start..at)
        .rev()
        .take(4)
        .find(|i| !is_modifier(i))
        .filter(|i| prose.tokens[*i].is(&["a", "an", "the", "this", "that"]))?;
    let is_head = prose.after(at + length).first().is_none_or(|next| {
        !next.joined && (!next.is_word() || FUNCTION_WORDS.has(&next.key) || finite_verb(&next.key).is_some())
    });
    if !is_head || !is_asserted(review, at) || prose.tokens[at].is_capitalised() {
        return None;
    }
    let is_place = |id: &EntityId| campaign[*id].kind == Kind::Location;
    let stated = article
        .checked_sub(2)
        .filter(|i| sentence.contains(i) && matches!(prose.key(i + 1), "is" | "was" | "," | "—"))
        .and_then(|i| reply.mention_at(i));
    let stated = stated.filter(|mention| {
        mention.is_named()
            && prose.tokens[mention.tokens.end - 1].clitic == Clitic::None
            && (prose.key(article) != "the"
                || prose.key(article - 1) != ","
                || prose.tokens[article + 1].clitic == Clitic::S)
    });
    let is_this_room = || {
        let surrounds = matches!(prose.key_before(article, 1), "inside" | "fills" | "filled" | "around" | "")
            || prose.key(article) == "this";
        let is_elsewhere = reply.mention_at(at).is_some_and(|mention| mention.is_named())
            || DISTANCE_CUES.occurs(&prose.tokens[sentence.clone()]);
        surrounds
            && !is_elsewhere
            && prose.tokens[at].is_narration()
            && prose.tokens[article].is(&["the", "this"])
            && reply.frame_at(at) == Frame::Scene
    };
    let place = match stated {
        Some(mention) => mention.id().filter(is_place),
        None => turn.scene.place.filter(|here| is_this_room() && !campaign.is_wide(*here) && kinds.contains(&"tavern")),
    }?;
    let is_mentioned = campaign.traits(place).stems.contains(&stem(prose.key(at))) && stated.is_none();
    conflict(review, place, kinds, at..at + length).filter(|_| !is_mentioned && !review.is_granted(prose.key(at)))
}

/// Pulling pints makes a tavern of the place, and a barkeeper of whoever does it.
fn by_sign(review: &Review, at: usize) -> Option<Conflict> {
    let Review { campaign, reply, turn } = review;
    let prose = &reply.prose;
    let sentence = prose.sentence_at(at);
    let (length, groups) = TRADE_SIGNS.starts(&prose.tokens[at..sentence.end])?;
    let here = turn.scene.place.filter(|here| {
        !campaign.is_wide(*here) && prose.tokens[at].is_narration() && reply.frame_at(at) == Frame::Scene
    })?;
    let is_denied = prose.tokens[sentence.start..at]
        .iter()
        .any(|token| token.is(&["no", "not", "never", "nobody", "once", "old", "former"]));
    let at_origin = turn.left.as_ref().and_then(|left| left.place).is_some_and(|origin| {
        let is_before_arrival =
            reply.mentions_in(at..prose.tokens.len()).iter().any(|mention| mention.ids.contains(&here))
                && !reply.mentions_in(0..sentence.end).iter().any(|mention| {
                    mention.ids.contains(&here) || mention.id().is_some_and(|id| campaign.place_of(id) == Some(here))
                });
        is_before_arrival && campaign.traits(origin).place_kinds.iter().any(|kind| groups.contains(&kind.value))
    });
    // "The taproom of the Anchor" is the wrong place, not the wrong kind of place.
    let is_anothers = prose.key(at + length) == "of";
    let of_place =
        conflict(review, here, groups, at..at + length).filter(|_| !is_denied && !at_origin && !is_anothers)?;
    let keeper = reply
        .mentions_in(sentence)
        .iter()
        .filter_map(|mention| reply.person(mention))
        .find(|id| turn.scene.present.contains(id));
    let Some((id, trades)) =
        keeper.map(|id| (id, &campaign.traits(id).trades)).filter(|(_, trades)| !trades.is_empty())
    else {
        return Some(of_place);
    };
    let is_theirs = trades.iter().any(|trade| groups.contains(&trade.value));
    (!is_theirs).then(|| Conflict {
        about: id,
        aspect: "trade".to_owned(),
        message: format!("the notes give {} another trade", review.name(id)),
        line: trades[0].line,
        ..of_place
    })
}
