//! An audit in words, for every format but JSON.

use super::measures::{Score, TARGET, Tally, TurnOf};
use super::{Audited, Measures, Noted, Point};
use crate::check::Level;
use crate::regression::Outcome;
use crate::regression::report::{Checklist, Digest, Exchange, Flag, Group, Item, Mark, Measure, Tick, percent};
use crate::text::count;

impl Measures<'_> {
    /// `is_strict` makes warnings fail too.
    pub fn digest(&self, is_strict: bool) -> Digest {
        let lists = [("Canon checklist", &self.checklists.canon), ("Emotional checklist", &self.checklists.emotional)];
        let checklist =
            |(title, all): (_, &Vec<Tally>)| Checklist { title, ticks: all.iter().map(|it| self.tick(it)).collect() };
        let groups = self.sessions.iter().map(|session| Group {
            file: session.file.to_owned(),
            items: session.turns.iter().map(|turn| item(turn, is_strict)).collect(),
        });
        Digest {
            title: "Canon audit",
            outcome: if self.errors > 0 || (is_strict && self.warnings > 0) {
                Outcome::Failed
            } else {
                Outcome::Passed
            },
            headline: self.headline(),
            measures: self.measures(),
            charts: self.charts(),
            courses: self.latest().iter().map(super::course::course).collect(),
            checklists: lists.map(checklist).into(),
            groups: groups.collect(),
        }
    }

    fn headline(&self) -> String {
        let unless_none = |number: usize, text: String| if number == 0 { String::new() } else { text };
        format!(
            "{} in {}{}: {}, {}{}.",
            count(self.compliance.turns, "turn"),
            count(self.sessions.len(), "session"),
            unless_none(self.skipped, format!(" ({} skipped)", self.skipped)),
            count(self.errors, "error"),
            count(self.warnings, "warning"),
            unless_none(self.baselined, format!(", and {} more in the baseline", self.baselined)),
        )
    }

    fn measures(&self) -> Vec<Measure> {
        let measure = |name, value: String, detail: String, is_met| Measure {
            name,
            value,
            detail,
            mark: if is_met { Mark::Passed } else { Mark::Failed },
        };
        let unmeasured = |name, why: &str| {
            let mark = Mark::NotAssessed;
            Measure { name, value: mark.to_string(), detail: why.to_owned(), mark }
        };
        let why = if self.judge.is_some() { "the judge scored no turn for it" } else { "needs --judge" };
        let score = |name, score: &Option<Score>| match score {
            Some(Score { mean, target, turns }) => {
                let detail = format!("over {}; the target is {target}", count(*turns, "turn"));
                measure(
                    name,
                    format!("{:.1} of 5", (mean * 10.0 + 1e-9).floor() / 10.0),
                    detail,
                    *mean >= f64::from(*target),
                )
            }
            None => unmeasured(name, why),
        };
        let (all, mechanics) = (&self.compliance, "Invented mechanics");
        let reviewed =
            self.checklists.canon.iter().find(|each| each.item == Point::Mechanics).map_or(0, |it| it.assessed);
        let against = if all.met { "meets" } else { "misses" };
        vec![
            measure(
                "Canon compliance",
                all.rate.map(percent).unwrap_or_default(),
                format!("{} of {}; {against} the {} target", all.compliant, count(all.turns, "turn"), percent(TARGET)),
                all.met,
            ),
            measure(
                "Location errors",
                self.location_errors.to_string(),
                "the target is 0".to_owned(),
                self.location_errors == 0,
            ),
            self.invented_mechanics.map_or_else(
                || unmeasured(mechanics, why),
                |found| {
                    measure(mechanics, found.to_string(), format!("in {} judged", count(reviewed, "turn")), found == 0)
                },
            ),
            score("Relationship accuracy", &self.relationship_accuracy),
            score("Emotional delivery", &self.emotional_delivery),
        ]
    }

    fn tick(&self, tally: &Tally) -> Tick {
        let open = count(tally.applicable - tally.assessed, "turn");
        let detail = match (tally.result, tally.item) {
            (Mark::NotApplicable, item) => item.absence().to_owned(),
            (Mark::Passed, _) => format!("in {}", count(tally.assessed, "turn")),
            (Mark::Failed, _) => self.listed(&tally.turns),
            (_, Point::Places | Point::People) => format!("{open} with names that could not be checked or sorted"),
            _ if self.judge.is_some() => format!("the judge gave no usable answer for {open}"),
            _ => format!("needs --judge, for {open}"),
        };
        Tick { text: tally.item.text(), mark: tally.result, detail }
    }

    /// "play-1 turns 2, 5; play-3 turn 1".
    fn listed(&self, turns: &[TurnOf]) -> String {
        const MOST: usize = 12;
        let (shown, rest) = turns.split_at(turns.len().min(MOST));
        let session = |turns: &[TurnOf]| {
            let name = turns.first().filter(|_| self.sessions.len() > 1).map(|first| format!("{} ", first.path.stem()));
            let numbers: Vec<String> = turns.iter().map(|each| each.turn.to_string()).collect();
            format!(
                "{}turn{} {}",
                name.unwrap_or_default(),
                if turns.len() == 1 { "" } else { "s" },
                numbers.join(", ")
            )
        };
        let more = (!rest.is_empty()).then(|| format!("and {} more", rest.len()));
        shown.chunk_by(|a, b| a.path == b.path).map(session).chain(more).collect::<Vec<_>>().join("; ")
    }
}

fn item(turn: &Audited, is_strict: bool) -> Item {
    let fails = |noted: &Noted| noted.is_new && (is_strict || noted.finding.level == Level::Error);
    let flag = |noted: &Noted| Flag {
        finding: noted.finding.clone(),
        span: noted.span.clone(),
        is_in_file: true,
        excuse: (!noted.is_new).then_some("in the baseline"),
    };
    let scores: Vec<String> = turn.scores.iter().map(|(point, score)| format!("{point} {score}/5")).collect();
    Item {
        name: format!("Turn {}", turn.turn),
        line: turn.line,
        outcome: if turn.findings.iter().any(fails) { Outcome::Failed } else { Outcome::Passed },
        aside: turn.scene.describe(),
        failures: Vec::new(),
        exchanges: vec![Exchange {
            label: if scores.is_empty() { String::new() } else { format!("Judged: {}", scores.join(", ")) },
            message: turn.message.clone(),
            reply: turn.reply.clone(),
            is_decisive: true,
            failures: Vec::new(),
            flags: turn.findings.iter().map(flag).collect(),
        }],
    }
}
