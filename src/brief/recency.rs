//! Who and what has been in the latest sessions, and how lately.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::campaign::{Campaign, EntityId, Kind, PassageId};

/// Older sessions are not read, so that a brief costs the same in a campaign's tenth year.
const MOST_SESSIONS: usize = 20;
const MOST_PASSAGES: usize = 200;
/// What has been in none of so many sessions has gone quiet.
const QUIET_AFTER: usize = 3;
const LATELY: usize = 2;

struct Seen {
    /// Places among the campaign's sessions, in order.
    sessions: Vec<usize>,
    latest: PassageId,
    mentions: usize,
}

pub(super) struct Recency<'c> {
    campaign: &'c Campaign,
    seen: BTreeMap<EntityId, Seen>,
}

impl<'c> Recency<'c> {
    pub fn of(campaign: &'c Campaign) -> Self {
        let sessions = campaign.sessions();
        let latest = sessions.par_iter().enumerate().skip(sessions.len().saturating_sub(MOST_SESSIONS));
        let named = latest.flat_map_iter(|(at, session)| {
            let told = campaign.played(*session).take(MOST_PASSAGES);
            told.flat_map(move |passage| campaign.named_in(passage).into_iter().map(move |id| (id, at, passage)))
        });
        let mut seen = BTreeMap::new();
        for (id, at, passage) in named.collect::<Vec<_>>() {
            let own = seen.entry(id).or_insert(Seen { sessions: Vec::new(), latest: passage, mentions: 0 });
            own.sessions.extend((own.sessions.last() != Some(&at)).then_some(at));
            // A sentence says more of a meeting than a name in a list does.
            if own.latest.entity != passage.entity
                || campaign[passage].text.split(' ').count() > 4 && !campaign[passage].is_key
            {
                own.latest = passage;
            }
            own.mentions += 1;
        }
        Self { campaign, seen }
    }

    pub fn latest(&self, id: EntityId) -> Option<PassageId> {
        Some(self.seen.get(&id)?.latest)
    }

    /// The place among the sessions of the first that was read and has it.
    pub fn first(&self, id: EntityId) -> Option<usize> {
        self.seen.get(&id)?.sessions.first().copied()
    }

    /// The least is whoever was there last, and most.
    pub fn rank(&self, id: EntityId) -> impl Ord + use<> {
        Reverse(self.seen.get(&id).map(|it| (it.sessions.last().copied(), it.mentions)))
    }

    fn sessions_since(&self, seen: &Seen) -> usize {
        self.campaign.sessions().len() - 1 - seen.sessions.last().copied().unwrap_or_default()
    }

    pub fn lately(&self) -> impl Iterator<Item = EntityId> + '_ {
        self.seen.iter().filter(|(_, seen)| self.sessions_since(seen) < LATELY).map(|(id, _)| *id)
    }

    /// Threads, and then the people who mattered most, each with their last session and how long ago that was.
    pub fn quiet(&self) -> impl Iterator<Item = (EntityId, EntityId, usize)> + '_ {
        let is_thread = |id: EntityId| self.campaign[id].kind == Kind::Thread;
        let mattered = |(id, seen): &(&EntityId, &Seen)| seen.sessions.len() > 1 || is_thread(**id);
        let mut quiet: Vec<_> =
            self.seen.iter().filter(mattered).filter(|(_, it)| self.sessions_since(it) >= QUIET_AFTER).collect();
        quiet.sort_by_key(|(id, seen)| (!is_thread(**id), Reverse((seen.sessions.len(), seen.mentions))));
        quiet.into_iter().map(|(id, seen)| (*id, seen.latest.entity, self.sessions_since(seen)))
    }
}
