//! Whether a message moves the party.
//!
//! Each sentence that names a place or a person is reduced to a skeleton, which regexes then read.

mod patterns;
mod route;
mod skeleton;

use patterns::{EVERYONE, GOES_THERE, HOLDS_BACK, SETS_OUT};
use route::leads_to;
use skeleton::skeleton;

use super::Scene;
use crate::campaign::{Campaign, Certainty, EntityId, Kind, Status};
use crate::reading::{By, Mention, Reading};
use crate::text::Token;
use crate::text::vocabulary::{FIXTURES, MOVE_WORDS, PLACE_KINDS};

/// Where someone is to be found.
type Home<'a> = &'a dyn Fn(EntityId) -> Option<EntityId>;

pub enum Destination {
    Place { place: EntityId, takes_everyone: bool, takes: Vec<EntityId> },
    Ambiguous(Vec<EntityId>),
}

/// The places that a mention may mean as a destination.
fn places_of(campaign: &Campaign, scene: &Scene, message: &Reading, mention: &Mention, home: Home) -> Vec<EntityId> {
    let prose = message.prose();
    let places =
        mention.ids.iter().copied().filter(|id| campaign[*id].kind == Kind::Location && !campaign.is_only_lore(*id));
    let places: Vec<EntityId> = places.collect();
    if mention.by != By::Name(Certainty::Sure) {
        // "The end of the pier" is not the End, and "the bar" of this inn is not another one.
        let is_part = prose.key(mention.tokens.end) == "of" && !mention.is_whole_name
            || prose.key(mention.tokens.end) == "of" && mention.tokens.len() == 1;
        let word = prose.phrase(&mention.tokens);
        let kinds = PLACE_KINDS.groups(&word);
        let is_here =
            scene.place.is_some_and(|here| campaign.kinds_of_place(here).iter().any(|(kind, _)| kinds.contains(kind)));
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
    let mut homes: Vec<EntityId> =
        mention.ids.iter().copied().filter(|id| !is_here && is_away(id)).filter_map(home).collect();
    homes.dedup();
    homes
}

/// Whether a message has the party go somewhere, named or not: "lead on", "back to the ship".
pub fn sets_out(campaign: &Campaign, message: &Reading) -> bool {
    skeletons(campaign, message).any(|it| SETS_OUT.is_in(&it) && !HOLDS_BACK.is_in(&it))
}

/// Whether some words have anything to do with going.
pub fn has_motion(tokens: &[Token]) -> bool {
    let is_verb = |class: &str| matches!(class, "GO" | "TAKE" | "VISIT" | "GATHER" | "INTO" | "SKIP");
    MOVE_WORDS.found_in(tokens).any(is_verb)
        || tokens.iter().take(4).any(|it| MOVE_WORDS.groups(&it.key).iter().any(|it| matches!(*it, "WAY" | "TO")))
}

fn skeletons<'m>(campaign: &'m Campaign, message: &'m Reading) -> impl Iterator<Item = String> + 'm {
    let sentences = message
        .prose()
        .sentences
        .iter()
        .rev()
        .take(20)
        .map(|it| &it.tokens)
        .filter(|it| has_motion(&message.prose().tokens[(*it).clone()]));
    sentences.map(|tokens| skeleton(campaign, message, tokens.start..tokens.end.min(tokens.start + 80)))
}

/// `just_named` gives the places that "there" could mean.
pub fn destination(
    campaign: &Campaign,
    scene: &Scene,
    message: &Reading,
    home: Home,
    just_named: impl FnOnce() -> Vec<EntityId>,
) -> Option<Destination> {
    named_destination(campaign, scene, message, home).or_else(|| {
        let says_there = message.prose().tokens.iter().any(|token| token.key == "there");
        let order = says_there
            .then(|| skeletons(campaign, message).find(|it| GOES_THERE.is_in(it) && !HOLDS_BACK.is_in(it)))??;
        let [place] = just_named()[..] else { return None };
        Some(Destination::Place { place, takes_everyone: EVERYONE.is_in(&order), takes: Vec::new() })
    })
}

fn named_destination(campaign: &Campaign, scene: &Scene, message: &Reading, home: Home) -> Option<Destination> {
    let is_place = |mention: &Mention| mention.ids.iter().any(|id| campaign[*id].kind == Kind::Location);
    let goals = message.mentions.iter().rev().take(100).filter(|mention| matches!(mention.by, By::Name(_))).filter_map(
        |mention| {
            let places = places_of(campaign, scene, message, mention, home);
            (!places.is_empty() && leads_to(campaign, message, mention, is_place(mention))).then_some((mention, places))
        },
    );
    // The last place named wins, and any place outweighs going to see a person.
    let (mention, places) = goals.min_by_key(|(mention, _)| (!is_place(mention), !mention.is_named()))?;
    if places.iter().any(|place| Some(*place) == scene.place) {
        return None;
    }
    let [place] = places[..] else { return Some(Destination::Ambiguous(places)) };
    let sentence = message.prose().sentence_at(mention.tokens.start);
    let is_brought = |other: &&Mention| {
        let start = message.phrase_start(other);
        let before = message.prose().key_before(start, 1);
        let joins_me = message
            .prose()
            .after(other.tokens.end)
            .iter()
            .take(5)
            .take_while(|token| token.is(&["and", "i", ","]) || token.is_capitalised())
            .any(|token| token.key == "i")
            && before != "to"
            && message.prose().key(other.tokens.end) != "."
            && (before.is_empty() || matches!(before, "," | "and" | "then" | "so"));
        joins_me
            || before == "with"
            || MOVE_WORDS.groups_of_form(before).contains(&"TAKE")
            || (before == "and" && start > 1 && message.mention_at(start - 2).is_some())
    };
    let takes = message.mentions_in(sentence.clone()).iter().filter(is_brought).filter_map(Mention::id).collect();
    Some(Destination::Place { place, takes_everyone: EVERYONE.is_in(&skeleton(campaign, message, sentence)), takes })
}
