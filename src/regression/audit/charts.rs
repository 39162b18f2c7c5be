//! What an audit's page plots.

use super::Measures;
use super::measures::{Summary, TARGET};
use crate::regression::report::{Chart, Scale, Series};
use crate::text::{Prose, clip};

/// Only the latest sessions are plotted turn by turn, or the page would be all charts.
const MOST_SESSIONS: usize = 3;
const MOST_ATTRACTORS: usize = 8;

impl Measures<'_> {
    pub(super) fn latest(&self) -> &[Summary<'_>] {
        &self.sessions[self.sessions.len().saturating_sub(MOST_SESSIONS)..]
    }

    pub(super) fn charts(&self) -> Vec<Chart> {
        let compliance = Chart {
            title: "Compliance by session".to_owned(),
            labels: self.sessions.iter().map(|session| session.path.stem().to_owned()).collect(),
            series: vec![Series {
                name: "Compliant turns".to_owned(),
                values: self.sessions.iter().map(|session| session.compliance.rate).collect(),
            }],
            target: Some(TARGET),
            scale: Scale::Share,
        };
        let latest = self.latest();
        [compliance].into_iter().chain(latest.iter().flat_map(charges)).chain(dialogue(latest)).collect()
    }
}

fn charges(session: &Summary) -> Option<Chart> {
    let boards = session.source.boards();
    let mut names: Vec<&str> = Vec::new();
    for attractor in boards.iter().flat_map(|(_, board)| &board.attractors) {
        names.extend((!names.contains(&attractor.name.as_str())).then_some(attractor.name.as_str()));
    }
    let series = |name: &str| Series {
        name: clip(name, 40),
        values: boards
            .iter()
            .map(|(_, board)| {
                board.attractors.iter().find(|each| each.name == name).map(|each| f64::from(each.charge) / 10.0)
            })
            .collect(),
    };
    (!names.is_empty()).then(|| Chart {
        title: format!("Charges by turn, {}", session.path.stem()),
        labels: boards.iter().map(|(turn, _)| turn.to_string()).collect(),
        series: names.into_iter().take(MOST_ATTRACTORS).map(series).collect(),
        target: None,
        scale: Scale::OutOfTen,
    })
}

fn dialogue(sessions: &[Summary]) -> Option<Chart> {
    let last = sessions.iter().flat_map(|session| session.turns).map(|turn| turn.turn).max()?;
    // Turn numbers come from a note, and may be anything.
    let numbers = last.saturating_sub(199).max(1)..=last;
    let series = |session: &Summary| {
        let share = |number| {
            Some(Prose::read(session.turns.iter().find(|turn| turn.turn == number)?.reply.as_ref()?).share_of_speech())
        };
        Series { name: session.path.stem().to_owned(), values: numbers.clone().map(share).collect() }
    };
    Some(Chart {
        title: "Share of dialogue by turn".to_owned(),
        labels: numbers.clone().map(|number| number.to_string()).collect(),
        series: sessions.iter().map(series).collect(),
        target: None,
        scale: Scale::Share,
    })
}
