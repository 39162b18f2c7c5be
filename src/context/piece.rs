//! One thing that might go in a block, and why.

use std::collections::BTreeMap;

use super::Reason;
use crate::campaign::{EntityId, Kind, PassageId, Status};
use crate::story::Turn;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Section {
    Premise,
    Scenario,
    Pcs,
    Place,
    Present,
    Moments,
    Threads,
    Events,
    References,
    History,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Content {
    /// An entity's name line alone.
    Name(Section, EntityId),
    Passage(Section, PassageId),
    /// One from a note that an entity embeds, or from a further note on them.
    Lent(Section, EntityId, PassageId),
    Guidance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(super) enum Why {
    #[strum(to_string = "player character")]
    Pc,
    #[strum(to_string = "the scene's place")]
    Place,
    #[strum(to_string = "present")]
    Present,
    #[strum(to_string = "the current scenario")]
    Scenario,
    #[strum(to_string = "pending moment")]
    Moment,
    #[strum(to_string = "always in the context")]
    Always,
    #[strum(to_string = "named in the message")]
    Named,
    #[strum(to_string = "triggered by the message")]
    Triggered,
    #[strum(to_string = "named in the last few turns")]
    Recent,
    #[strum(to_string = "urgent thread")]
    Urgent,
    #[strum(to_string = "open thread")]
    Thread,
    #[strum(to_string = "recent events")]
    Event,
    #[strum(to_string = "described in the message")]
    Described,
    #[strum(to_string = "matches the message")]
    Found,
    #[strum(to_string = "linked from the scene or from something named")]
    Linked,
    #[strum(to_string = "contains the scene")]
    Container,
    #[strum(to_string = "the campaign's premise")]
    Premise,
    #[strum(to_string = "marked as history or dead")]
    History,
}

#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub content: Content,
    /// Lower is kept first.
    pub rank: usize,
    pub why: Why,
}

impl Piece {
    pub fn entity(&self) -> Option<EntityId> {
        self.source().map(|(id, _)| id)
    }

    pub fn source(&self) -> Option<(EntityId, Option<PassageId>)> {
        match self.content {
            Content::Name(_, id) => Some((id, None)),
            Content::Passage(_, id) | Content::Lent(.., id) => Some((id.entity, Some(id))),
            Content::Guidance => None,
        }
    }
}

/// Why each note is in the block, and what was left out of it.
pub(super) fn explain(turn: &Turn, pieces: &[Piece], kept: &[&Piece]) -> (Vec<Reason>, Vec<Reason>) {
    let campaign = turn.campaign;
    let tally = |pieces: &mut dyn Iterator<Item = &Piece>| {
        let mut counts: BTreeMap<EntityId, (Why, usize)> = BTreeMap::new();
        for (id, why) in pieces.filter_map(|piece| Some((piece.entity()?, piece.why))) {
            let (best, count) = counts.entry(id).or_insert((why, 0));
            (*best, *count) = (why.min(*best), *count + 1);
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, (why, _))| *why);
        counts
    };
    let reason = |id: EntityId, why: String| {
        let is_one_of_many = campaign[id].kind_origin == Some(crate::campaign::Origin::Heading);
        Reason {
            path: campaign[id].path.clone(),
            why: if is_one_of_many { format!("{}: {why}", campaign[id].name) } else { why },
        }
    };
    let used = tally(&mut kept.iter().copied());
    let included = used.iter().map(|(id, (why, _))| reason(*id, why.to_string())).collect();
    let cut = tally(&mut pieces.iter().filter(|piece| !kept.iter().any(|kept| kept.content == piece.content)));
    let over_budget = cut.into_iter().map(|(id, (why, count))| {
        reason(id, format!("over budget: {count} {} ({why})", if count == 1 { "piece" } else { "pieces" }))
    });
    let secret = used
        .iter()
        .filter(|(id, _)| campaign.secrets_of(*id).any(|secret| campaign.passages(*id).all(|shown| shown != secret)))
        .map(|(id, _)| reason(*id, "secrets withheld".to_owned()));
    let residents = turn.scene.place.into_iter().flat_map(|place| campaign.located_at(place, Kind::Npc));
    let gone = residents.filter_map(|id| match campaign[id].status() {
        Status::Dead => Some(reason(id, "not present: dead".to_owned())),
        Status::Missing => Some(reason(id, "not present: missing".to_owned())),
        _ => None,
    });
    (included, over_budget.chain(secret).chain(gone).collect())
}
