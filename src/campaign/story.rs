//! Where the story stands: open threads, recent events and pending moments.

use super::{Campaign, Certainty, EntityId, Field, Kind, PassageId, Status};
use crate::text::vocabulary::{REUNION_WORDS, TIMES_OF_DAY};
use crate::text::{Prose, day_in, fold_phrase};

/// A story hook that waits for two people to be in one scene.
#[derive(Debug, Clone)]
pub struct Moment {
    pub hook: PassageId,
    pub other: EntityId,
    pub is_reunion: bool,
}

/// The number of the day or session in a label.
fn number_in(label: &str) -> Option<u32> {
    let session = || fold_phrase(label).split(' ').skip_while(|word| *word != "session").nth(1)?.parse().ok();
    day_in(label).map(|(_, day)| day).or_else(session)
}

/// A label that starts with a year, as `1492-03-05` does.
fn date_in(label: &str) -> Option<u32> {
    let parts: Vec<u32> = label.get(..10)?.split('-').filter_map(|part| part.parse().ok()).collect();
    let [year, month, day] = parts[..] else { return None };
    year.checked_mul(10_000)?.checked_add(month.checked_mul(100)?)?.checked_add(day)
}

impl Campaign {
    /// Unresolved threads, urgent ones first.
    pub fn open_threads(&self) -> Vec<EntityId> {
        let mut threads: Vec<EntityId> =
            self.of_kind(Kind::Thread).filter(|id| self[*id].status() != Status::Resolved).collect();
        threads.sort_by_key(|id| self[*id].status() != Status::Urgent);
        threads
    }

    /// What has happened, oldest first: the timeline, after the latest session notes while it is short.
    pub fn events(&self) -> &[PassageId] {
        self.events.get_or_init(|| {
            /// A timeline with fewer has only been begun.
            const FEWEST: usize = 8;
            let from_timeline = self.timeline_events();
            let earlier = (from_timeline.len() < FEWEST).then(|| self.session_events());
            earlier.into_iter().flatten().chain(from_timeline).collect()
        })
    }

    /// The note that tells what has happened so far.
    pub fn timeline(&self) -> Option<EntityId> {
        // A timeline filed with the lore tells of ages past, not of last night.
        let is_lore = |id: &EntityId| {
            self[*id].path.folders().any(|folder| matches!(fold_phrase(folder).as_str(), "lore" | "history" | "world"))
        };
        let timelines = self.of_kind(Kind::Timeline).filter(|id| !is_lore(id) && self.passages(*id).next().is_some());
        timelines.min_by_key(|id| self[*id].path.folders().count())
    }

    fn timeline_events(&self) -> Vec<PassageId> {
        let Some(timeline) = self.timeline() else {
            return Vec::new();
        };
        let mut latest = None;
        let mut events = Vec::new();
        for id in self.passages(timeline).filter(|id| self.has_happened(*id)) {
            let label = self[id].label.as_deref().unwrap_or(&self[id].text);
            let day = number_in(label).or(date_in(label)).or_else(|| label.split(',').next()?.trim().parse().ok());
            // "Late night" after "Night (Day 4)" belongs to the same day.
            let carries_on = self[id].label.is_none() || !TIMES_OF_DAY.within(&fold_phrase(label)).is_empty();
            latest = day.or(latest.filter(|_| carries_on));
            events.push((latest, id));
        }
        if events.iter().filter(|(day, _)| day.is_some()).count() * 3 >= events.len() {
            events.retain(|(day, _)| day.is_some());
            events.sort_by_key(|(day, _)| *day);
        }
        events.into_iter().map(|(_, id)| id).collect()
    }

    fn session_events(&self) -> Vec<PassageId> {
        let sessions = self.sessions();
        sessions[sessions.len().saturating_sub(2)..].iter().flat_map(|session| self.gist_of(*session)).collect()
    }

    /// The hooks of those in a scene that name someone else in it.
    pub fn moments_among(&self, people: &[EntityId]) -> Vec<Moment> {
        let hooks = people
            .iter()
            .flat_map(|id| self.passages(*id))
            .filter(|id| self[*id].topic == Some(Field::Hooks) && !self[*id].is_done);
        hooks
            .filter_map(|hook| {
                let text = self[hook].labelled();
                let prose = Prose::read(&text);
                let named = self
                    .find_names(&prose)
                    .into_iter()
                    .filter(|found| found.certainty == Certainty::Sure)
                    .flat_map(|found| found.ids);
                let linked = self[hook].links.iter().filter_map(|link| self.follow(link, &self[hook.entity].path));
                let other = named.chain(linked).find(|id| *id != hook.entity && people.contains(id))?;
                Some(Moment { hook, other, is_reunion: REUNION_WORDS.occurs(&prose.tokens) })
            })
            .collect()
    }
}
