//! Checks each turn of one session.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;
use strum::IntoEnumIterator;

use super::checklist::{Judged, Marker};
use super::{Point, past};
use crate::campaign::{Audience, Campaign, PassageId};
use crate::check::Rule;
use crate::check::{Checker, Evidence, Finding, Level};
use crate::judge::{self, Judge};
use crate::model::{Progress, Usage};
use crate::play::source::{Placed, Source};
use crate::play::state::State;
use crate::regression::baseline;
use crate::regression::report::Mark;
use crate::scene::Overrides;
use crate::scene::SceneRecord;
use crate::story::{self, FollowedReply, Story, Turn};
use crate::text::Span;

pub struct Auditor<'a> {
    /// As the table knows it today.
    pub campaign: &'a Arc<Campaign>,
    pub checker: &'a Checker,
    /// Where a note that has no records begins.
    pub start: Overrides,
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
    /// At the end of the reply.
    pub after: SceneRecord,
    pub events: Vec<Happening>,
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

/// An event, and the words that tell of it.
#[derive(Debug, Serialize)]
pub struct Happening {
    pub kind: &'static str,
    pub about: Option<String>,
    pub summary: String,
    pub text: String,
    /// In the file. They are equal where only the player's message tells of it.
    pub start: usize,
    pub end: usize,
}

/// What earlier turns leave to later ones, besides the story.
#[derive(Default)]
struct Memory {
    moments: HashSet<PassageId>,
    /// The turns that gave a secret away, whose words are not cited.
    leaky: HashSet<usize>,
    usage: Option<Usage>,
    has_begun: bool,
}

impl Auditor<'_> {
    pub fn session(&self, source: Source, events: &mut dyn FnMut(Event)) -> Result<Session> {
        let (mut turns, mut memory, mut state) = (Vec::new(), Memory::default(), None);
        let mut story = Story::new(self.campaign, &self.start, source.path.clone())?;
        for line in &source.turns {
            if let Some(record) =
                line.record.as_ref().filter(|record| state.is_none() || record.news != State::default())
            {
                let then = state.take().unwrap_or_else(State::default).after(&record.news);
                let then = state.insert(then);
                story = story.over(&Arc::new(past::campaign_at(self.campaign, then)))?;
            }
            if line.exchange.is_aside || line.exchange.reply.is_empty() {
                story.advance(&line.exchange, None);
                continue;
            }
            let mut audited = None;
            let mut look = |turn: &Turn, telling: &FollowedReply| {
                audited = Some(self.turn(turn, telling, line, &source, &mut memory, events))
            };
            let kept = story.advance(&line.exchange, Some(&mut look));
            let Some(mut audited) = audited.transpose()? else { continue };
            audited.after = SceneRecord::of(story.campaign(), &story.state().scene);
            let happening = |event: &story::Event| {
                let words = if audited.reply.is_some() { event.words.clone() } else { 0..0 };
                let (text, (span, _)) =
                    (line.exchange.reply.get(words.clone())?.to_owned(), source.place(line, &words));
                let (kind, about) = (event.change.kind(), event.change.about().map(str::to_owned));
                let is_telling = audited.reply.is_none()
                    && matches!(event.change, story::Change::Introduces { .. } | story::Change::Settles { .. });
                Some(Happening {
                    kind,
                    about,
                    summary: event.summary().filter(|_| !is_telling)?,
                    text,
                    start: span.start,
                    end: span.end,
                })
            };
            audited.events = kept.events.iter().flatten().filter_map(happening).collect();
            turns.push(audited);
        }
        let played = source
            .turns
            .iter()
            .filter(|it| it.record.is_some() || !it.exchange.message.is_empty() || !it.exchange.reply.is_empty());
        Ok(Session { skipped: played.count() - turns.len(), source, turns, usage: memory.usage })
    }

    fn turn(
        &self,
        turn: &Turn,
        telling: &FollowedReply,
        line: &Placed,
        source: &Source,
        memory: &mut Memory,
        events: &mut dyn FnMut(Event),
    ) -> Result<Audited> {
        let (reply, number, due) = (&telling.reading, line.exchange.number, memory.moments.len());
        memory.moments.extend(turn.moments.iter().map(|moment| moment.hook));
        let (has_new_moment, is_first) = (memory.moments.len() > due, !std::mem::replace(&mut memory.has_begun, true));
        let marker = Marker { turn, reply, checker: self.checker, is_first, has_new_moment };
        let found = self.checker.review(turn, telling).into_iter();
        let mut findings: Vec<Finding> =
            found.filter_map(|found| past::absence(found, turn, reply, line, source)).collect();
        let judged = self
            .judged(&marker, line, &mut findings, &mut memory.usage, events)
            .with_context(|| format!("turn {number} of {} could not be judged", source.file))?;
        for cited in findings.iter_mut().filter_map(|finding| finding.evidence.as_mut()) {
            cited.text.take_if(|_| cited.turn.is_some_and(|turn| memory.leaky.contains(&turn)));
        }
        let audited = self.audited(&marker, line, source, &findings, judged);
        memory.leaky.extend(audited.reply.is_none().then_some(number));
        Ok(audited)
    }

    fn judged(
        &self,
        marker: &Marker,
        line: &Placed,
        findings: &mut Vec<Finding>,
        usage: &mut Option<Usage>,
        events: &mut dyn FnMut(Event),
    ) -> Result<Judged, judge::Error> {
        let mut judged = Judged::default();
        let Some(judge) = &self.judge else { return Ok(judged) };
        events(Event::Judging { turn: line.exchange.number });
        let review =
            judge.review(marker.turn, &line.exchange.reply, findings, &mut |news| events(Event::Progress(news)));
        if let Some(opinion) = usable(review, line, events)? {
            judged.is_reviewed = true;
            *usage = Usage::sum(*usage, opinion.usage);
            findings.extend(opinion.findings);
            findings.sort_by_key(|finding| finding.start);
        }
        for point in Point::iter().filter(|point| marker.applies(*point)) {
            let Some(rubric) = point.rubric() else { continue };
            let grade =
                judge.grade(marker.turn, &line.exchange.reply, rubric, &mut |news| events(Event::Progress(news)));
            if let Some(grade) = usable(grade, line, events)? {
                *usage = Usage::sum(*usage, grade.usage);
                judged.scores.insert(point, grade.score);
            }
        }
        Ok(judged)
    }

    fn audited(
        &self,
        marker: &Marker,
        line: &Placed,
        source: &Source,
        findings: &[Finding],
        judged: Judged,
    ) -> Audited {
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
            source.locate(line, &mut finding);
            let fingerprint = fingerprint(found, marker.reply.prose());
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
            turn: line.exchange.number,
            line: line.start.line,
            scene: SceneRecord::of(marker.turn.campaign, &marker.turn.scene),
            after: SceneRecord::default(),
            events: Vec::new(),
            is_compliant: !findings.iter().any(breaks_canon),
            marks: marker.marks(findings, &judged),
            scores: judged.scores,
            findings: findings.iter().map(noted).collect(),
            message: line.exchange.message.clone(),
            reply: (!is_concealed || leaks().next().is_none()).then(|| line.exchange.reply.clone()),
        }
    }
}

/// An outage ends the audit. One bad answer among hundreds does not.
fn usable<T>(
    answer: Result<T, judge::Error>,
    line: &Placed,
    events: &mut dyn FnMut(Event),
) -> Result<Option<T>, judge::Error> {
    match answer {
        Err(why @ (judge::Error::Malformed { .. } | judge::Error::TooLong(_))) => {
            events(Event::Unjudged { turn: line.exchange.number, why: &why });
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Of the rule, the words and their sentence. Turns may shift, and messages be reworded.
fn fingerprint(finding: &Finding, reply: &crate::text::Prose) -> String {
    let mut sentences = reply.sentences.iter().map(|sentence| reply.bytes(&sentence.tokens));
    let sentence = sentences.find(|bytes| finding.start < bytes.end).and_then(|bytes| reply.text.get(bytes));
    baseline::fingerprint([finding.rule.name(), &finding.text, sentence.unwrap_or_default()])
}
