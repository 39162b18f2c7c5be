//! Checks each turn of one session.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use serde::Serialize;
use strum::IntoEnumIterator;

use super::marks::{Judged, Marker};
use super::source::{Line, Source};
use super::{Point, baseline, past};
use crate::campaign::{Audience, Campaign, PassageId};
use crate::check::Rule;
use crate::check::{Checker, Evidence, Finding, Level};
use crate::judge::{self, Judge};
use crate::model::{Progress, Usage};
use crate::play::state::{SceneRecord, State};
use crate::regression::report::Mark;
use crate::scene::{Scene, Turn};
use crate::text::{Span, padded};

pub struct Auditor<'a> {
    /// As the table knows it today.
    pub campaign: &'a Campaign,
    pub checker: &'a Checker,
    /// Where a note that has no records begins.
    pub start: Scene,
    pub judge: Option<Judge<'a>>,
    pub audience: Audience,
}

/// What an audit has to tell while it works.
pub enum Event<'a> {
    Judging {
        turn: usize,
    },
    Progress(Progress<'a>),
    /// The judge gave no usable answer, so something stays unassessed.
    Unjudged {
        turn: usize,
        why: &'a judge::Error,
    },
}

pub struct Session {
    pub source: Source,
    pub turns: Vec<Audited>,
    /// Turns that are out of character, or have no reply.
    pub skipped: usize,
    pub usage: Option<Usage>,
}

#[derive(Debug, Serialize)]
pub struct Audited {
    pub turn: usize,
    pub line: usize,
    pub scene: SceneRecord,
    #[serde(rename = "compliant")]
    pub is_compliant: bool,
    pub scores: BTreeMap<Point, u8>,
    pub findings: Vec<Noted>,
    #[serde(skip)]
    pub marks: BTreeMap<Point, Mark>,
    #[serde(skip)]
    pub message: String,
    /// `None` when it gives a secret away.
    #[serde(skip)]
    pub reply: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Noted {
    /// Its offsets count in the transcript.
    #[serde(flatten)]
    pub finding: Finding,
    pub fingerprint: String,
    #[serde(rename = "new")]
    pub is_new: bool,
    #[serde(rename = "location_error")]
    pub is_location_error: bool,
    /// Its bytes in the reply.
    #[serde(skip)]
    pub span: Span,
    /// Its words are those of a leak.
    #[serde(skip)]
    pub spoils: bool,
}

/// What earlier turns leave to later ones.
#[derive(Default)]
struct Memory {
    /// All that has been said, folded.
    said: String,
    moments: HashSet<PassageId>,
}

impl Auditor<'_> {
    pub fn session(&self, source: Source, events: &mut dyn FnMut(Event)) -> Result<Session> {
        let (mut turns, mut usage, mut memory) = (Vec::new(), None, Memory::default());
        let (mut scene, mut state, mut then) = (self.start.clone(), State::default(), None);
        for line in &source.lines {
            if let Some(record) =
                line.record.as_ref().filter(|record| then.is_none() || record.news != State::default())
            {
                state = state.after(&record.news);
                then = Some(past::campaign_at(self.campaign, &state));
            }
            if line.is_out_of_character() {
                continue;
            }
            let campaign = then.as_ref().unwrap_or(self.campaign);
            let turn = match &line.record {
                Some(record) => record.scene.turn(campaign, record.left.as_ref(), &line.message),
                None => Turn::new(campaign, &scene, &line.message),
            };
            memory.said.push_str(&padded(&line.message));
            if !line.reply.is_empty() {
                let reply = turn.read_reply(&line.reply);
                let due = memory.moments.len();
                memory.moments.extend(turn.moments.iter().map(|moment| moment.hook));
                let has_new_moment = memory.moments.len() > due;
                let marker = Marker {
                    turn: &turn,
                    reply: &reply,
                    checker: self.checker,
                    is_first: turns.is_empty(),
                    has_new_moment,
                };
                // As in play, a name is invented once, and is the table's from then on.
                let found =
                    self.checker.check(&turn, &line.reply).into_iter().filter(|it| !it.is_name_in(&memory.said));
                let mut findings =
                    found.filter_map(|found| past::absence(found, &turn, &reply, line, &source)).collect();
                let judged = self
                    .judged(&marker, line, &mut findings, &mut usage, events)
                    .with_context(|| format!("turn {} of {} could not be judged", line.number, source.file))?;
                turns.push(self.audited(&marker, line, &source, &findings, judged));
                memory.said.push_str(&padded(&line.reply));
            }
            scene = turn.scene;
        }
        Ok(Session { skipped: source.lines.len() - turns.len(), source, turns, usage })
    }

    fn judged(
        &self,
        marker: &Marker,
        line: &Line,
        findings: &mut Vec<Finding>,
        usage: &mut Option<Usage>,
        events: &mut dyn FnMut(Event),
    ) -> Result<Judged, judge::Error> {
        let mut judged = Judged::default();
        let Some(judge) = &self.judge else { return Ok(judged) };
        events(Event::Judging { turn: line.number });
        let review = judge.review(marker.turn, &line.reply, findings, &mut |news| events(Event::Progress(news)));
        if let Some(opinion) = usable(review, line, events)? {
            judged.is_reviewed = true;
            *usage = Usage::sum(*usage, opinion.usage);
            findings.extend(opinion.findings);
            findings.sort_by_key(|finding| finding.start);
        }
        for point in Point::iter().filter(|point| marker.applies(*point)) {
            let Some(rubric) = point.rubric() else { continue };
            let grade = judge.grade(marker.turn, &line.reply, rubric, &mut |news| events(Event::Progress(news)));
            if let Some(grade) = usable(grade, line, events)? {
                *usage = Usage::sum(*usage, grade.usage);
                judged.scores.insert(point, grade.score);
            }
        }
        Ok(judged)
    }

    fn audited(&self, marker: &Marker, line: &Line, source: &Source, findings: &[Finding], judged: Judged) -> Audited {
        let leaks = || findings.iter().filter(|finding| matches!(finding.rule, Rule::SecretLeak | Rule::JudgeSecret));
        let is_concealed = self.audience == Audience::Narrator;
        let noted = |found: &Finding| {
            let spoils = leaks().any(|leak| leak.start < found.end && found.start < leak.end);
            let mut finding = found.clone();
            if !is_concealed {
                finding.evidence.iter_mut().for_each(Evidence::disclose);
            } else if spoils {
                // To point at the words would confirm them.
                (finding.start, finding.end, finding.text, finding.fix) = (0, 0, String::new(), None);
                finding.message = "this reply gives away an unrevealed secret; --secrets shows where".to_owned();
                finding.evidence.take_if(|evidence| evidence.text.is_some());
            }
            let span = finding.start..finding.end;
            source.place(line, &mut finding);
            let fingerprint = baseline::fingerprint(found, marker.reply.prose());
            Noted {
                finding,
                fingerprint,
                is_new: true,
                is_location_error: marker.is_location_error(found),
                span,
                spoils,
            }
        };
        let breaks_canon =
            |finding: &Finding| finding.level == Level::Error || Some(finding.rule) == Point::Mechanics.rule();
        Audited {
            turn: line.number,
            line: line.start.line,
            scene: SceneRecord::of(marker.turn.campaign, &marker.turn.scene),
            is_compliant: !findings.iter().any(breaks_canon),
            marks: marker.marks(findings, &judged),
            scores: judged.scores,
            findings: findings.iter().map(noted).collect(),
            message: line.message.clone(),
            reply: (!is_concealed || leaks().next().is_none()).then(|| line.reply.clone()),
        }
    }
}

/// An outage ends the audit. One bad answer among hundreds does not.
fn usable<T>(
    answer: Result<T, judge::Error>,
    line: &Line,
    events: &mut dyn FnMut(Event),
) -> Result<Option<T>, judge::Error> {
    match answer {
        Err(why @ (judge::Error::Malformed { .. } | judge::Error::TooLong(_))) => {
            events(Event::Unjudged { turn: line.number, why: &why });
            Ok(None)
        }
        other => other.map(Some),
    }
}
