//! Finds what a message calls for: names and triggers first, then links, then search.

use std::collections::HashMap;

use super::Level;
use super::piece::{Content, Section, Why};
use super::select::{BACKGROUND, ESSENTIAL, NEEDED, Selection, linked_from};
use crate::campaign::{Aspect, Campaign, Certainty, EntityId, Kind, PassageId, Query};
use crate::reading::{By, Mention, profile};
use crate::story::Turn;
use crate::text::vocabulary::{PERSON_NOUNS, QUESTION_WORDS, TRADES};
use crate::text::{Prose, stem};
use crate::vault::cache::Digest;

const MOST_NAMED: usize = 8;
const MOST_HITS: usize = 10;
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
    add_recent(selection, level);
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

fn triggered<'c>(campaign: &'c Campaign, text: &'c Prose) -> impl Iterator<Item = EntityId> + 'c {
    campaign.summons().iter().filter(|it| it.is_triggered_by(text)).map(|it| it.id)
}

/// The notes whose conditions the message and the last reply do not meet.
pub(super) fn barred(turn: &Turn) -> Vec<EntityId> {
    let mut conditional = turn.campaign.summons().iter().filter(|it| it.is_conditional()).peekable();
    let last = turn.state.past.own().last().filter(|_| conditional.peek().is_some());
    let (message, reply) = (turn.message.prose(), Prose::read(last.map_or("", |it| &it.reply)));
    // The same turn always rolls the same, so that a prompt can be made again.
    let roll = |id: EntityId| (Digest::of((message.text, reply.text, turn.campaign[id].path.as_str())).0 % 100) as u8;
    conditional.filter(|it| it.is_barred(&[message, &reply], roll(it.id))).map(|it| it.id).collect()
}

/// What the last few turns spoke of, on either side. A follow-up question seldom names its subject.
fn add_recent(selection: &mut Selection, level: Level) {
    const TURNS: usize = 3;
    /// How much less each turn's notes are worth than those of the turn after.
    const FADING: usize = 9;
    let (turn, mut added) = (selection.turn, Vec::new());
    let campaign = turn.campaign;
    // A light block follows others that the model still has, so it adds only what the narrator has just brought up.
    let (turns, most) = if level == Level::Light { (1, 2) } else { (TURNS, MOST_NAMED / 2) };
    let first = if is_question(turn) { ESSENTIAL + 5 } else { NEEDED + 4 };
    for (age, episode) in turn.state.past.own().iter().rev().take(turns).enumerate() {
        for text in [&episode.reply, &episode.message].into_iter().take(if level == Level::Light { 1 } else { 2 }) {
            let prose = Prose::read(text);
            let names = campaign.find_names(&prose).into_iter().rev().filter(|it| it.certainty == Certainty::Sure);
            for id in triggered(campaign, &prose).chain(names.filter(|it| it.ids.len() == 1).flat_map(|it| it.ids)) {
                let is_wanted = campaign.shows(id)
                    && !campaign.is_guest(id)
                    && selection.section_of(id) == Section::References
                    && !episode.was_seen_by(&campaign[id].name)
                    && episode.place.as_ref() != Some(&campaign[id].name);
                if is_wanted && added.len() < most && !added.contains(&id) {
                    selection.add_entity(id, first + age * FADING + added.len(), 4 - age, Why::Recent);
                    added.push(id);
                }
            }
        }
    }
}

fn called_for(turn: &Turn) -> Vec<(EntityId, Why)> {
    let campaign = turn.campaign;
    let named = turn
        .message
        .named()
        .into_iter()
        .chain(turn.candidates.iter().copied())
        .filter(|id| campaign.shows(*id))
        .map(|id| (id, Why::Named));
    named.chain(triggered(campaign, turn.message.prose()).map(|id| (id, Why::Triggered))).take(MOST_NAMED).collect()
}

/// Passages by how well they answer the message, best first. One counts for more when the rest
/// of its note fits the message too, which is how someone who is only described is found.
fn scores(turn: &Turn, wanted: &[(EntityId, Why)]) -> Vec<(PassageId, f32)> {
    let campaign = turn.campaign;
    let message = &turn.message;
    if turn.is_opening() || (turn.moved_to().is_some() && !is_question(turn)) {
        return Vec::new();
    }
    // Those here are in the block already; searching for them finds only passing mentions.
    let is_here = |id: &EntityId| turn.scene.place == Some(*id) || turn.scene.present.contains(id);
    let is_skipped = |mention: &Mention| {
        let is_plain_word =
            mention.by == By::Name(Certainty::Faint) && mention.ids.iter().all(|id| campaign[*id].kind.is_person());
        is_plain_word || !is_question(turn) && mention.ids.iter().any(is_here)
    };
    let words: Vec<&str> = (0..message.prose().tokens.len())
        .filter(|at| !message.mention_at(*at).is_some_and(is_skipped))
        .map(|at| message.prose().key(at))
        .collect();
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

/// A question is about the notes; an action is mostly about the scene.
pub(super) fn is_question(turn: &Turn) -> bool {
    QUESTION_WORDS.occurs(&turn.message.prose().tokens) || turn.message.prose().text.contains('?')
}

fn add_hits(selection: &mut Selection, scores: &[(PassageId, f32)]) {
    let turn = selection.turn;
    let campaign = turn.campaign;
    let (rank, most) = if is_question(turn) { (ESSENTIAL + 4, MOST_HITS) } else { (NEEDED, MOST_HITS / 2) };
    let best = scores.first().map_or(0.0, |(_, score)| *score);
    for (index, (passage, _)) in scores.iter().take(most).take_while(|(_, score)| *score >= best * 0.3).enumerate() {
        if campaign.events().contains(passage) {
            selection.add(Content::Passage(Section::Events, *passage), rank + index, Why::Found);
        } else {
            selection.add_passage(*passage, rank + index, Why::Found);
        }
    }
    if !is_question(turn) {
        return;
    }
    // The answer is often in other words than the question, but in the note of whom it describes.
    let mut subjects: Vec<EntityId> = Vec::new();
    let by_event = scores
        .iter()
        .take(2)
        .filter(|(passage, _)| campaign[passage.entity].kind > Kind::Lore)
        .flat_map(|(passage, _)| campaign.find_names(&Prose::read(&campaign[*passage].text)))
        .filter(|found| found.certainty == Certainty::Sure)
        .flat_map(|found| found.ids);
    let by_hit = scores.iter().take(4).map(|(passage, _)| passage.entity);
    for id in described(turn)
        .into_iter()
        .chain(by_event)
        .chain(by_hit)
        .filter(|id| campaign[*id].kind <= Kind::Item && !turn.scene.pcs.contains(id))
    {
        if subjects.len() < 3 && !subjects.contains(&id) {
            subjects.push(id);
        }
    }
    for (index, id) in subjects.into_iter().enumerate() {
        for passage in campaign.passages(id).take(8) {
            selection.add_passage(passage, ESSENTIAL + 6 + index * 3, Why::Described);
        }
    }
}

/// The people whose trade or kind the message names: "the ferryman", "that elf".
fn described(turn: &Turn) -> Vec<EntityId> {
    const MOST_CANDIDATES: usize = 20;
    let campaign = turn.campaign;
    let message = &turn.message;
    let nouns: Vec<&str> = message
        .mentions
        .iter()
        .filter(|mention| mention.by == By::Description)
        .map(|mention| message.prose().key(mention.tokens.end - 1))
        .filter(|noun| !PERSON_NOUNS.has(noun))
        .collect();
    if nouns.is_empty() {
        return Vec::new();
    }
    let fits = |id: &EntityId| {
        let traits = profile(campaign, *id);
        let is_one =
            |noun: &&str| traits.epithets.contains(&stem(noun)) || traits.is(Aspect::Trade, TRADES.groups(noun));
        campaign[*id].kind == Kind::Npc && nouns.iter().any(is_one)
    };
    let likely = campaign.search(&Query::loose(message.prose().text), MOST_CANDIDATES).entities;
    likely.into_iter().map(|(id, _)| id).filter(fits).take(2).collect()
}
