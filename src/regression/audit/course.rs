//! Lays a session's story out for the audit's page.

use super::measures::Summary;
use super::{Audited, Noted};
use crate::regression::report::{Cell, Course, Lane};
use crate::text::clip;

const MOST_TURNS: usize = 200;
const MOST_PEOPLE: usize = 24;

pub(super) fn course(session: &Summary) -> Course {
    let turns = &session.turns[session.turns.len().saturating_sub(MOST_TURNS)..];
    let mut names: Vec<&String> = Vec::new();
    for name in turns.iter().flat_map(|turn| turn.scene.present.iter().chain(&turn.after.present)) {
        names.extend(Some(name).filter(|name| !names.contains(name) && names.len() < MOST_PEOPLE));
    }
    let lane = |name: &&String| {
        let cell = |turn: &Audited| {
            let own = || turn.events.iter().filter(|it| it.about.as_ref() == Some(*name));
            Cell {
                is_here: turn.after.present.contains(name),
                dies: own().any(|it| it.kind == "dies"),
                events: own().map(|it| it.summary.clone()).collect(),
            }
        };
        Lane { name: clip(name, 40), cells: turns.iter().map(cell).collect() }
    };
    let others = |turn: &Audited| {
        let events = turn
            .events
            .iter()
            .filter(|it| it.kind != "moves" && it.about.as_ref().is_none_or(|about| !names.contains(&about)));
        events.map(|it| it.summary.clone()).collect()
    };
    let found = |Noted { finding, .. }: &Noted| (finding.level, format!("{}: {}", finding.rule, finding.message));
    let stays = turns.chunk_by(|a, b| a.after.at == b.after.at);
    Course {
        title: format!("The story of {}", session.path.stem()),
        turns: turns.iter().map(|turn| turn.turn).collect(),
        places: stays.map(|stay| (stay[0].after.at.clone().unwrap_or_default(), stay.len())).collect(),
        people: names.iter().map(lane).collect(),
        events: turns.iter().map(others).collect(),
        findings: turns.iter().map(|turn| turn.findings.iter().map(found).collect()).collect(),
    }
}
