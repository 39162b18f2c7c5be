//! Runs cases on replies that a model writes now.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};

use super::ask::{Caller, Event, Events};
use super::grade::Author;
use super::inputs::{Freshness, Inputs};
use super::recording::{self, Entry, Recordings};
use super::script::{Reader, Script};
use super::verdict::Sample;
use super::{Job, Replay, Report, Source, Verdict, pool};
use crate::model::Model;
use crate::play::prompt::SMALLEST_WINDOW;

pub struct Live<'a> {
    pub narrator: &'a Model,
    pub judge: &'a Model,
    pub repeat: usize,
    pub threads: usize,
    pub records: bool,
    /// A case whose recording is fresh, whole and of this model is replayed.
    pub only_missing: bool,
    pub events: Events<'a>,
}

/// A case that the model is to be asked for.
struct Order<'a> {
    script: Script<'a>,
    reader: Reader,
    /// What has been recorded in this run.
    entry: Option<Mutex<Entry>>,
}

enum Plan<'a> {
    Ask(Box<Order<'a>>),
    Replay(Box<Script<'a>>),
}

impl Order<'_> {
    /// The first turn for which the earlier ones leave too little of the window.
    fn crowded_turn(&self, sample: &Sample) -> Option<usize> {
        let replies: Vec<String> = sample.turns.iter().map(|turn| turn.reply.clone()).collect();
        let holds =
            |earlier| self.script.request(self.reader, earlier).is_ok_and(|request| self.reader.window.holds(&request));
        (2..=replies.len()).find(|turn| !replies.get(..turn - 1).is_some_and(holds))
    }
}

impl Live<'_> {
    pub fn run(&self, jobs: &[Job]) -> Result<Report> {
        ensure!(
            self.narrator.window() >= SMALLEST_WINDOW,
            "a narrator needs a window of at least {SMALLEST_WINDOW} tokens; raise --window"
        );
        // A recording that cannot be added to is better found before the model is paid.
        let recordings = Recordings::load(if self.records { jobs } else { &[] })?;
        let plans = pool::map(pool::cores(), jobs, |job| self.plan(*job, recordings.of(*job)));
        // A case's samples are asked for together, so that a server can reuse the prompt it has read.
        let orders =
            plans.iter().flatten().filter_map(|plan| if let Plan::Ask(order) = plan { Some(order) } else { None });
        let queue: Vec<&Order> = orders.flat_map(|order| std::iter::repeat_n(&**order, self.repeat)).collect();
        (self.events)(Event::Planned(queue.len()));
        let caller = Caller::new(self.events);
        let mut samples = pool::map(self.threads, &queue, |order| self.sample(order, &caller)).into_iter();
        let replay = Replay { judge: Some(self.judge), ..Replay::new(self.events) };
        let conclude = |(job, plan): (&Job, Result<Plan>)| {
            Verdict::of(*job, |verdict| match plan? {
                Plan::Replay(script) => replay.judge(&script, recordings.of(*job), &caller, verdict),
                Plan::Ask(order) => {
                    verdict.model = Some(self.narrator.name().to_owned());
                    verdict.weigh(*job, Source::Live, samples.by_ref().take(self.repeat).collect());
                    let crowded = verdict.samples.iter().filter_map(|sample| order.crowded_turn(sample)).min();
                    verdict.notices.extend(crowded.map(|turn| {
                        format!(
                            "play would shorten the history before turn {turn}, and a suite does not; raise --window"
                        )
                    }));
                    verdict.fail(order.script.grade_scenes(Some(order.reader))?);
                    verdict.fail(order.script.grade_example()?);
                    Ok(())
                }
            })
        };
        let verdicts = jobs.iter().zip(plans).map(conclude).collect();
        Ok(Report::new(verdicts, caller.usage()))
    }

    fn plan<'a>(&self, job: Job<'a>, kept: Option<&Entry>) -> Result<Plan<'a>> {
        let (script, model) = (Script::new(job, None)?, self.narrator.name());
        if !job.case.tests_reply() {
            return Ok(Plan::Replay(Box::new(script)));
        }
        let usable = kept.filter(|entry| self.only_missing && entry.samples.len() >= self.repeat);
        if let Some(inputs) = usable.and_then(|entry| entry.inputs.as_ref()).filter(|inputs| inputs.model == model) {
            let as_recorded = Script::new(job, inputs.pinned(job))?;
            if matches!(inputs.freshness(&as_recorded)?, Freshness::Fresh) {
                return Ok(Plan::Replay(Box::new(as_recorded)));
            }
        }
        let briefing = script.briefing(Reader::of(self.narrator))?;
        let blank = || Entry { inputs: Some(Inputs::new(&script, &briefing, model)), samples: Vec::new() };
        let entry = self.records.then(blank).map(Mutex::new);
        Ok(Plan::Ask(Box::new(Order { script, reader: briefing.reader, entry })))
    }

    fn sample(&self, order: &Order, caller: &Caller) -> Sample {
        let Order { script, entry, .. } = order;
        let mut take = Vec::new();
        let mut ask = || {
            take = caller.narrate(script, self.narrator)?;
            // The replies are worth keeping even if the judge fails.
            let scored = caller.score(script, &mut take, self.judge);
            if let Some(entry) = entry {
                let mut entry = entry.lock().unwrap_or_else(PoisonError::into_inner);
                if let Some(basis) = entry.inputs.as_mut().and_then(|inputs| inputs.basis.as_mut()) {
                    take.iter().flat_map(|said| &said.reply).for_each(|it| basis.pin_those_in(script.campaign(), it));
                }
                entry.samples.push(take.clone());
                recording::save(script.job, entry.clone())?;
            }
            scored
        };
        let trouble = ask().err().map(|error| error.to_string());
        (self.events)(Event::Sampled(&script.job.case.name));
        script.grade(&take, Author::Other, trouble)
    }
}
