//! Runs cases on replies that are to hand: supplied, recorded or stored, in that order.

use anyhow::{Result, ensure};

use super::ask::{Caller, Event, Events};
use super::basis::Difference;
use super::grade::Author;
use super::inputs::Freshness;
use super::recording::{self, Entry, Recordings, Said, Take};
use super::script::Script;
use super::verdict::Remark;
use super::{Job, Report, Source, Verdict, pool};
use crate::model::Model;

pub struct Replay<'a> {
    pub context_only: bool,
    /// One reply for every turn of every case.
    pub reply: Option<&'a str>,
    /// Scores the rubrics that have no score.
    pub judge: Option<&'a Model>,
    pub threads: Option<usize>,
    pub events: Events<'a>,
}

impl<'a> Replay<'a> {
    pub fn new(events: Events<'a>) -> Self {
        Self { context_only: false, reply: None, judge: None, threads: None, events }
    }

    pub fn run(&self, jobs: &[Job]) -> Result<Report> {
        let recordings = Recordings::load(if self.context_only || self.reply.is_some() { &[] } else { jobs })?;
        let caller = Caller::new(self.events);
        (self.events)(Event::Planned(jobs.len()));
        let verdicts = pool::map(self.threads.unwrap_or_else(pool::cores), jobs, |job| {
            let kept = recordings.of(*job);
            let basis = kept.filter(|_| job.case.tests_reply()).and_then(|entry| entry.inputs.as_ref()?.pinned(*job));
            let verdict = Verdict::of(*job, |verdict| self.judge(&Script::new(*job, basis)?, kept, &caller, verdict));
            (self.events)(Event::Sampled(&job.case.name));
            verdict
        });
        Ok(Report::new(verdicts, caller.usage()))
    }

    pub(super) fn judge(
        &self,
        script: &Script,
        kept: Option<&Entry>,
        caller: &Caller,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let job = script.job;
        let kept = kept.filter(|_| job.case.tests_reply());
        let recorded = kept.and_then(|entry| Some((entry.inputs.as_ref()?, &entry.samples)));
        verdict.fail(script.grade_scenes(recorded.map(|(inputs, _)| inputs.reader()))?);
        let (source, mut takes) = match (self.reply, recorded) {
            _ if self.context_only => return Ok(()),
            (Some(reply), _) => (
                Source::Supplied,
                vec![vec![Said { reply: Some(reply.to_owned()), score: None }; job.case.steps.len()]],
            ),
            (None, Some((inputs, takes))) => {
                verdict.model = Some(inputs.model.clone());
                verdict.fail(script.grade_example()?);
                match inputs.freshness(script)? {
                    Freshness::Fresh => {}
                    Freshness::Older(notice) => verdict.notices.push(notice),
                    Freshness::Stale(what, differences) => {
                        let lead = format!("changed since the recording: {what}; record again with --record");
                        let lines = [lead].into_iter().chain(differences.iter().flat_map(Difference::lines));
                        (verdict.source, verdict.is_stale) = (Some(Source::Recorded), true);
                        verdict.fail([Remark::new("stale", lines.collect::<Vec<_>>().join("\n"))]);
                        return Ok(());
                    }
                }
                let is_whole =
                    |take: &Take| take.len() == job.case.steps.len() && take.iter().all(|said| said.reply.is_some());
                ensure!(
                    !takes.is_empty() && takes.iter().all(is_whole),
                    "its recording lacks a reply; record it again"
                );
                (Source::Recorded, takes.clone())
            }
            (None, None) if !job.case.tests_reply() => return Ok(()),
            (None, None) => (Source::Stored, vec![script.stored(kept.and_then(|entry| entry.samples.first()))?]),
        };
        let mut trouble = None;
        if let Some(judge) = self.judge.filter(|_| job.case.steps.iter().any(|step| step.rubric.is_some())) {
            trouble = takes.iter_mut().try_for_each(|take| caller.score(script, take, judge)).err();
            if source != Source::Supplied {
                let mut entry = Entry { inputs: recorded.map(|(inputs, _)| inputs.clone()), samples: takes.clone() };
                // The suite has its own replies already.
                entry
                    .samples
                    .iter_mut()
                    .flatten()
                    .for_each(|said| _ = said.reply.take_if(|_| source == Source::Stored));
                recording::save(job, entry)?;
            }
        }
        let author = if source == Source::Stored { Author::Case } else { Author::Other };
        let trouble = trouble.map(|error| error.to_string());
        verdict.weigh(job, source, takes.iter().map(|take| script.grade(take, author, trouble.clone())).collect());
        Ok(())
    }
}
