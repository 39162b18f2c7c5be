//! The calls of one run, to the narrator and to the judge.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};

use super::recording::{Mark, Said, Take};
use super::script::{Reader, Script};
use crate::campaign::Audience;
use crate::judge::Judge;
use crate::model::{Model, Progress, Usage};
use crate::story::ledger;

/// After this many failures in a row the server is taken to be down.
const PATIENCE: usize = 3;

/// What a run has to tell while it works.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// This many samples will be asked for.
    Planned(usize),
    /// A sample of the case of this name is in.
    Sampled(&'a str),
    Model(Progress<'a>),
}

pub type Events<'a> = &'a (dyn Fn(Event) + Sync);

pub(super) struct Caller<'a> {
    events: Events<'a>,
    failures: AtomicUsize,
    usage: Mutex<Option<Usage>>,
}

impl<'a> Caller<'a> {
    pub fn new(events: Events<'a>) -> Self {
        Self { events, failures: AtomicUsize::new(0), usage: Mutex::default() }
    }

    pub fn usage(self) -> Option<Usage> {
        self.usage.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn spend(&self, spent: Option<Usage>) {
        let mut usage = self.usage.lock().unwrap_or_else(PoisonError::into_inner);
        *usage = Usage::sum(*usage, spent);
    }

    /// The model's own replies: but for the ledger nothing is cut, and nothing is mended or asked for again.
    pub fn narrate(&self, script: &Script, model: &Model) -> Result<Take> {
        let mut replies = Vec::new();
        while replies.len() < script.job.case.steps.len() {
            ensure!(self.failures.load(Relaxed) < PATIENCE, "not asked, as the model failed {PATIENCE} times in a row");
            let asked = model.ask(&script.request(Reader::of(model), &replies)?, &mut |progress| {
                (self.events)(Event::Model(progress))
            });
            let reply =
                asked.inspect_err(|error| _ = self.failures.fetch_add(usize::from(!error.is_overflow()), Relaxed))?;
            self.failures.store(0, Relaxed);
            self.spend(reply.usage);
            replies.push(ledger::split(&reply.text).0);
        }
        Ok(replies.into_iter().map(|reply| Said { reply: Some(reply), score: None }).collect())
    }

    /// Scores each rubric that has no score for its reply. Those scored before a failure are kept.
    pub fn score(&self, script: &Script, take: &mut Take, model: &Model) -> Result<()> {
        let judge = Judge { model, prompts: &script.job.stage.prompts, audience: Audience::Narrator };
        for (beat, said) in script.beats(take.iter().map(|said| said.reply.as_deref())).iter().zip(take) {
            let (Some(rubric), Some(reply)) = (&beat.step.rubric, &said.reply) else { continue };
            let is_new = |of: &String| said.score.as_ref().is_none_or(|mark| mark.of != *of);
            let Some(of) = script.scored_text(beat.step, reply).filter(is_new) else { continue };
            let grade = judge
                .grade(&beat.turn(), reply, rubric, &mut |progress| (self.events)(Event::Model(progress)))
                .map_err(|error| anyhow::anyhow!("the rubric could not be scored: {error}"))?;
            self.spend(grade.usage);
            said.score = Some(Mark { value: grade.score, judge: model.name().to_owned(), of, reason: grade.reason });
        }
        Ok(())
    }
}
