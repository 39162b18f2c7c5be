//! Who knows what. Someone knows of a turn if they were there, which covers all that they were told in it.

use std::sync::Arc;

use crate::campaign::EntityId;
use crate::story::{Episode, Standing, Turn};
use crate::text::{clip, count};

/// In a crowd, only the first few are worth a line each.
const MOST_PEOPLE: usize = 4;
/// The turns that a narrator still has in mind, and might let anyone speak of.
const RECENT_TURNS: usize = 8;

/// For each person here: when they were last met, and what they have missed.
pub(super) fn lines(turn: &Turn) -> Vec<String> {
    let mut present = turn.scene.present.clone();
    let named = turn.message.named();
    present.sort_by_key(|id| !named.contains(id));
    present.into_iter().take(MOST_PEOPLE).filter_map(|id| line(turn, id)).collect()
}

fn line(turn: &Turn, id: EntityId) -> Option<String> {
    let (name, past) = (turn.campaign[id].name.as_str(), &turn.state.past);
    let is_seen = |it: &&Arc<Episode>| it.was_seen_by(name);
    let together = past.own().iter().rev().take_while(is_seen).count();
    // After a turn or two together, the narrator has had all this.
    if together > 2 {
        return None;
    }
    let (mut parts, before) = (Vec::new(), past.all().rev().skip(together));
    if let Some(last) = before.clone().find(is_seen).filter(|_| together <= 1) {
        let said: Vec<String> = last.naming(name).map(|it| last.words(&it.bytes)).take(2).collect();
        let asked = clip(&last.message, 100);
        let line = format!(
            "last met in {}, when the player said \"{asked}\" {}",
            past.label(last),
            clip(&said.join(" "), 260)
        );
        parts.push(line.trim_end().to_owned());
    }
    let missed = past.own().iter().rev().skip(together).take(RECENT_TURNS).take_while(|it| !is_seen(it)).count();
    if missed > 0 {
        let until = if together == 0 { "this meeting" } else { "joining this scene" };
        parts.push(format!("did not see the {} before {until}, and knows only what is told", count(missed, "turn")));
    }
    parts.extend(unheard_deaths(turn, name).map(|dead| format!("has not been told that {dead} is dead")));
    (!parts.is_empty()).then(|| format!("{name} {}.", parts.join("; and ").trim_end_matches('.')))
}

/// Those who died out of someone's sight, and have not been spoken of in it since.
fn unheard_deaths<'t>(turn: &'t Turn, name: &'t str) -> impl Iterator<Item = &'t str> {
    let deaths = turn.state.standings().filter(|it| it.1 == Standing::Dead);
    deaths.filter_map(move |(id, _, cite)| {
        let (dead, since) = (turn.campaign[id].name.as_str(), cite?.turn);
        let mut seen = turn.state.past.own().iter().filter(|it| it.number >= since && it.was_seen_by(name));
        // Whoever has been where it happened has seen what was left.
        let place = turn.state.past.own().iter().find(|it| it.number == since)?.place.as_ref();
        let is_told = turn.message.named().contains(&id)
            || seen.any(|it| it.place.as_ref() == place || it.naming(dead).next().is_some());
        (!is_told).then_some(dead)
    })
}
