//! A thread that a session resolves, and that is still open.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{conflict, quote, quote_line};
use crate::campaign::health::{Ailment, Diagnosis};
use crate::campaign::{Campaign, EntityId, Kind, PassageId, Status};
use crate::reading::Reading;
use crate::syntax::Mode;
use crate::text::vocabulary::RESOLUTIONS;

/// The word that ends a thread stands within so many tokens of its name.
const REACH: usize = 4;

pub(super) fn find(campaign: &Campaign) -> Vec<Diagnosis> {
    let played = campaign.sessions().par_iter().flat_map_iter(|session| campaign.played(*session));
    let may_tell = |id: &PassageId| campaign[*id].is_done || RESOLUTIONS.is_in(&campaign[*id].labelled());
    let ended: BTreeMap<EntityId, PassageId> = played
        .filter(may_tell)
        .flat_map_iter(|id| ended_in(campaign, id).into_iter().map(move |it| (it, id)))
        .collect();
    let conflict_of = |(id, passage): (EntityId, PassageId)| {
        let (thread, when) = (&campaign[id], campaign.session_name(passage.entity));
        // One that comes up again after that was not over.
        let mut later = campaign.passages_naming(id).rev().take_while(|it| it.entity != passage.entity);
        if later.any(|it| campaign.named_in(it).contains(&id)) {
            return None;
        }
        let line = thread.status_fact().map_or(thread.line, |fact| fact.line);
        let quotes = vec![quote(campaign, passage, &thread.name), quote_line(campaign, id, line)];
        let message = format!("{} is resolved in {when}, and still open", thread.name);
        Some(conflict(
            Ailment::ResolvedButOpen,
            message,
            quotes,
            &["set", &campaign.reference(id), "status", "resolved"],
        ))
    };
    ended.into_iter().filter_map(conflict_of).collect()
}

fn ended_in(campaign: &Campaign, id: PassageId) -> Vec<EntityId> {
    let (passage, reading) = (&campaign[id], Reading::of_passage(campaign, id));
    let prose = reading.prose();
    let is_ending = |group: &str| group == "ends";
    let is_listed = passage
        .label
        .as_deref()
        .is_some_and(|it| RESOLUTIONS.any_in(it, is_ending) && !RESOLUTIONS.any_in(it, |it| it == "partly"));
    let is_open = |id: &EntityId| campaign[*id].kind == Kind::Thread && campaign[*id].status() != Status::Resolved;
    let ended = reading.mentions.iter().filter(|it| it.is_named()).filter_map(|mention| {
        let (thread, own) = (mention.id().filter(is_open)?, &mention.tokens);
        let sentence = prose.sentence_at(own.start);
        let mut near = (sentence.start.max(own.start.saturating_sub(REACH))..sentence.end.min(own.end + REACH))
            .filter(|at| !own.contains(at));
        let ends = |at: usize| {
            RESOLUTIONS.starts_exactly(&prose.tokens[at..]).is_some_and(|(_, groups)| groups.contains(&"ends"))
                && matches!(reading.syntax.mode_at(at), Mode::Stated | Mode::Remembered)
        };
        let is_partly = sentence
            .clone()
            .filter(|at| !own.contains(at))
            .any(|at| RESOLUTIONS.group(prose.key(at)) == Some("partly"));
        let is_ticked =
            (is_listed || passage.is_done) && own.start <= 1 && (is_listed || prose.tokens.len() <= own.end + 1);
        (!is_partly && (is_ticked || near.any(ends))).then_some(thread)
    });
    ended.collect()
}
