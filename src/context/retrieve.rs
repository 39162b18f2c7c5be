//! Finds what a message calls for: names and triggers first, then links, then search.

use std::collections::HashMap;

use super::Level;
use super::piece::{Content, Section, Why};
use super::select::{BACKGROUND, ESSENTIAL, NEEDED, Selection, USEFUL};
use crate::campaign::{Campaign, EntityId, Field, Kind, PassageId, Query};
use crate::scene::Turn;
use crate::text::Term;

const MOST_NAMED: usize = 8;
const MOST_HITS: usize = 8;
const SEARCH_DEPTH: usize = 300;

pub(super) fn add(selection: &mut Selection, level: Level) {
    let turn = selection.turn;
    let campaign = turn.campaign;
    let mut wanted = called_for(turn);
    if level == Level::Light {
        wanted.retain(|(id, _)| selection.section_of(*id) == Section::References);
    }
    let scores = if level == Level::Full || !wanted.is_empty() { scores(turn, &wanted) } else { Vec::new() };
    for (index, (id, why)) in wanted.iter().enumerate() {
        selection.add(Content::Name(selection.section_of(*id), *id), ESSENTIAL + 3 + index, *why);
        selection.add_entity(*id, NEEDED + index * 2, 8, *why);
        for (place, (passage, _)) in scores.iter().filter(|(passage, _)| passage.entity == *id).take(3).enumerate() {
            selection.add_passage(*passage, ESSENTIAL + 4 + index + place * 3, *why);
        }
    }
    if level == Level::Light {
        return;
    }
    add_hits(selection, &scores);
    let sources = wanted.iter().map(|(id, _)| *id).chain(turn.scene.place);
    let linked: Vec<EntityId> = sources
        .flat_map(|id| linked_from(campaign, id).take(4))
        .filter(|id| selection.section_of(*id) == Section::References)
        .collect();
    for (index, id) in linked.into_iter().enumerate() {
        selection.add_entity(id, BACKGROUND + index, 1, Why::Linked);
    }
}

fn called_for(turn: &Turn) -> Vec<(EntityId, Why)> {
    let campaign = turn.campaign;
    let is_triggered = |id: &EntityId| {
        campaign[*id]
            .list(Field::Triggers)
            .filter_map(Term::new)
            .any(|term| term.find(&turn.message.prose).next().is_some())
    };
    let named = turn.message.named().into_iter().chain(turn.candidates.iter().copied()).map(|id| (id, Why::Named));
    named.chain(campaign.ids().filter(is_triggered).map(|id| (id, Why::Triggered))).take(MOST_NAMED).collect()
}

fn linked_from(campaign: &Campaign, id: EntityId) -> impl Iterator<Item = EntityId> + '_ {
    let links = campaign.passages(id).take(12).flat_map(|passage| &campaign[passage].links);
    links
        .filter_map(move |link| campaign.follow(link, &campaign[id].path))
        .filter(|linked| campaign[*linked].kind <= Kind::Lore)
}

/// Passages by how well they answer the message, best first. One counts for more when the rest
/// of its note fits the message too, which is how someone who is only described is found.
fn scores(turn: &Turn, wanted: &[(EntityId, Why)]) -> Vec<(PassageId, f32)> {
    let campaign = turn.campaign;
    let message = &turn.message;
    if turn.is_opening() {
        return Vec::new();
    }
    // Where the party is going is in the block already; searching for it finds only passing mentions.
    let is_route = |at: &usize| {
        turn.moved_to().is_some_and(|place| message.mention_at(*at).is_some_and(|mention| mention.ids.contains(&place)))
    };
    let words: Vec<&str> =
        (0..message.prose.tokens.len()).filter(|at| !is_route(at)).map(|at| message.prose.key(at)).collect();
    let hits = campaign.search(&Query::loose(&words.join(" ")), SEARCH_DEPTH);
    let mut scores: HashMap<PassageId, f32> = hits.passages.into_iter().collect();
    let best = hits.entities.first().map_or(0.0, |(_, score)| *score);
    for (id, _) in
        hits.entities.iter().take(3).filter(|(id, score)| *score >= best * 0.6 && campaign[*id].kind <= Kind::Thread)
    {
        campaign.passages(*id).take(10).for_each(|passage| _ = scores.entry(passage).or_default());
    }
    let whole: HashMap<EntityId, f32> = hits.entities.into_iter().collect();
    let weigh = |(passage, score): (PassageId, f32)| {
        let is_wanted = wanted.iter().any(|(id, _)| *id == passage.entity);
        let around = if campaign[passage.entity].kind <= Kind::Thread {
            whole.get(&passage.entity).copied().unwrap_or(0.0)
        } else {
            score * 0.6
        };
        (passage, (score + around * 0.7) * if is_wanted { 1.3 } else { 1.0 })
    };
    let mut scores: Vec<(PassageId, f32)> = scores.into_iter().map(weigh).collect();
    scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    scores
}

fn add_hits(selection: &mut Selection, scores: &[(PassageId, f32)]) {
    let turn = selection.turn;
    let prose = &turn.message.prose;
    // A question is about the notes; an action is mostly about the scene.
    let is_question = prose.tokens.iter().any(|token| {
        token.is(&["?", "ask", "who", "what", "which", "how", "where", "when", "why", "remind", "recall", "remember"])
    });
    let (rank, most) = match (turn.moved_to(), is_question) {
        (_, true) => (ESSENTIAL + 4, MOST_HITS + 4),
        (None, false) => (NEEDED - 2, MOST_HITS),
        (Some(_), false) => (USEFUL + 10, 3),
    };
    let events = turn.campaign.events();
    let best = scores.first().map_or(0.0, |(_, score)| *score);
    for (index, (passage, _)) in scores.iter().take(most).take_while(|(_, score)| *score >= best * 0.3).enumerate() {
        if events.contains(passage) {
            selection.add(Content::Passage(Section::Events, *passage), rank + index, Why::Found);
        } else {
            selection.add_passage(*passage, rank + index, Why::Found);
        }
    }
}
