//! What the turns add up to. This is the audit's JSON.

use serde::Serialize;
use strum::IntoEnumIterator;

use super::checklist::GOOD_SCORE;
use super::{Audited, Point, Session};
use crate::check::Level;
use crate::model::Usage;
use crate::play::source::Source;
use crate::regression::report::Mark;
use crate::vault::NotePath;

pub(super) const TARGET: f64 = 0.95;

#[derive(Serialize)]
pub struct Measures<'a> {
    /// The judge's name.
    pub judge: Option<&'a str>,
    pub usage: Option<Usage>,
    pub compliance: Compliance,
    pub skipped: usize,
    /// Of the findings that no baseline holds.
    pub errors: usize,
    pub warnings: usize,
    pub baselined: usize,
    pub location_errors: usize,
    /// `None` stands for not assessed, here and in the scores.
    pub invented_mechanics: Option<usize>,
    pub relationship_accuracy: Option<Score>,
    pub emotional_delivery: Option<Score>,
    pub checklists: Checklists<'a>,
    pub sessions: Vec<Summary<'a>>,
}

#[derive(Serialize)]
pub struct Compliance {
    pub turns: usize,
    pub compliant: usize,
    pub rate: Option<f64>,
    pub target: f64,
    pub met: bool,
}

#[derive(Serialize)]
pub struct Score {
    pub mean: f64,
    pub target: u8,
    /// How many were scored.
    pub turns: usize,
}

#[derive(Serialize)]
pub struct Checklists<'a> {
    pub canon: Vec<Tally<'a>>,
    pub emotional: Vec<Tally<'a>>,
}

/// How an item of a checklist came out.
#[derive(Serialize)]
pub struct Tally<'a> {
    pub item: Point,
    pub result: Mark,
    /// How many turns it applies to, and how many of those were assessed.
    pub applicable: usize,
    pub assessed: usize,
    /// Those in which it failed.
    pub turns: Vec<TurnOf<'a>>,
}

#[derive(Serialize)]
pub struct TurnOf<'a> {
    pub path: &'a NotePath,
    pub turn: usize,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    pub path: &'a NotePath,
    pub file: &'a str,
    pub compliance: Compliance,
    pub skipped: usize,
    pub turns: &'a [Audited],
    #[serde(skip)]
    pub source: &'a Source,
}

impl Compliance {
    fn of<'a>(turns: impl Iterator<Item = &'a Audited> + Clone) -> Self {
        let (compliant, turns) = (turns.clone().filter(|turn| turn.is_compliant).count(), turns.count());
        let rate = (turns > 0).then(|| compliant as f64 / turns as f64);
        Self { turns, compliant, rate, target: TARGET, met: rate.is_some_and(|rate| rate >= TARGET) }
    }
}

impl Score {
    /// Each turn counts once, however many of its points were scored.
    fn of<'a>(turns: impl Iterator<Item = &'a Audited>, counts: fn(Point) -> bool) -> Option<Self> {
        let mean = |all: &[f64]| (!all.is_empty()).then(|| all.iter().sum::<f64>() / all.len() as f64);
        let of_turn = |turn: &Audited| {
            let scores = turn.scores.iter().filter(|(point, _)| counts(**point));
            mean(&scores.map(|(_, score)| f64::from(*score)).collect::<Vec<_>>())
        };
        let means: Vec<f64> = turns.filter_map(of_turn).collect();
        Some(Self { mean: mean(&means)?, target: GOOD_SCORE, turns: means.len() })
    }
}

impl<'a> Tally<'a> {
    fn of(item: Point, sessions: &'a [Session]) -> Self {
        let mut total = Self { item, result: Mark::NotApplicable, applicable: 0, assessed: 0, turns: Vec::new() };
        for Session { source, turns, .. } in sessions {
            for (turn, &mark) in turns.iter().filter_map(|each| Some((each.turn, each.marks.get(&item)?))) {
                total.result = total.result.max(mark);
                total.applicable += usize::from(mark != Mark::NotApplicable);
                total.assessed += usize::from(matches!(mark, Mark::Passed | Mark::Failed));
                total.turns.extend((mark == Mark::Failed).then_some(TurnOf { path: &source.path, turn }));
            }
        }
        total
    }
}

impl<'a> Measures<'a> {
    pub fn new(sessions: &'a [Session], judge: Option<&'a str>) -> Self {
        let turns = || sessions.iter().flat_map(|session| &session.turns);
        let findings = || turns().flat_map(|turn| &turn.findings);
        let new = |level| findings().filter(|noted| noted.is_new && noted.finding.level == level).count();
        let (emotional, canon): (Vec<_>, Vec<_>) =
            Point::iter().map(|point| Tally::of(point, sessions)).partition(|each| each.item.is_emotional());
        let is_reviewed = canon.iter().any(|each| each.item == Point::Mechanics && each.assessed > 0);
        let mechanics = findings().filter(|noted| Some(noted.finding.rule) == Point::Mechanics.rule());
        let summary = |session: &'a Session| Summary {
            path: &session.source.path,
            file: &session.source.file,
            compliance: Compliance::of(session.turns.iter()),
            skipped: session.skipped,
            turns: &session.turns,
            source: &session.source,
        };
        Self {
            judge,
            usage: sessions.iter().fold(None, |sum, session| Usage::sum(sum, session.usage)),
            compliance: Compliance::of(turns()),
            skipped: sessions.iter().map(|session| session.skipped).sum(),
            errors: new(Level::Error),
            warnings: new(Level::Warning),
            baselined: findings().filter(|noted| !noted.is_new).count(),
            location_errors: findings().filter(|noted| noted.is_location_error).count(),
            invented_mechanics: is_reviewed.then(|| mechanics.count()),
            relationship_accuracy: Score::of(turns(), |point| point == Point::Relationships),
            emotional_delivery: Score::of(turns(), Point::is_emotional),
            checklists: Checklists { canon, emotional },
            sessions: sessions.iter().map(summary).collect(),
        }
    }
}
