//! The options of a run that asks a model, and its progress bar.

use anyhow::Result;
use clap::{ArgGroup, value_parser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::model::{self, ModelArgs};
use crate::cli::output;
use crate::model::{Model, Progress};
use crate::regression::{Event, Job, Live, Report};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Asking a model", group = ArgGroup::new("asks").multiple(true))]
pub struct LiveArgs {
    /// Ask the model for each reply, with the prompt that `play` would send
    #[arg(long, group = "asks")]
    live: bool,
    /// Ask the model, and keep its replies beside the suite for later runs
    #[arg(long, group = "asks")]
    record: bool,
    /// Record only the cases that have no fresh recording
    #[arg(long, requires = "record")]
    missing: bool,
    /// Run under two models, two folders of prompts, or `bare` and `full` context
    #[arg(long, group = "asks", num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, conflicts_with_all = ["record", "Reports"])]
    pub compare: Vec<String>,
    /// Ask this many times for each case [default: 1]
    #[arg(long, value_name = "N", requires = "asks", value_parser = value_parser!(u16).range(1..))]
    repeat: Option<u16>,
    /// How many to run at once [default: 1 with a model, else one for each core]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Score the rubrics of stored and recorded replies that have no score, and keep the scores
    #[arg(long, conflicts_with = "asks")]
    score: bool,
    /// The model that scores rubrics [default: the one that --model gives]
    #[arg(long, value_name = "KIND:NAME")]
    judge_model: Option<String>,
    /// The judge's server, if it is not the narrator's
    #[arg(long, value_name = "URL", requires = "judge_model")]
    judge_base_url: Option<String>,
    #[command(flatten)]
    pub model: ModelArgs,
}

impl LiveArgs {
    pub fn asks_narrator(&self) -> bool {
        self.live || self.record
    }

    pub fn ignores_model(&self) -> bool {
        self.model.is_given() && !self.asks_narrator() && !self.score
    }

    pub fn jobs(&self) -> Option<usize> {
        self.jobs.map(usize::from)
    }

    /// How many calls may be open at once. A person answers one at a time.
    pub fn calls(&self, models: &[&Model]) -> usize {
        self.jobs().filter(|_| !models.iter().any(|model| model.is_manual())).unwrap_or(1)
    }

    /// The judge, if one is named.
    pub fn judge(&self, narrator: Option<&Model>) -> Result<Option<Model>> {
        let open = |name| self.model.require_other(name, self.judge_base_url.as_deref(), narrator);
        self.judge_model.as_deref().map(open).transpose()
    }

    /// The judge of a run that asks no narrator.
    pub fn scorer(&self) -> Result<Option<Model>> {
        let open = || self.judge(self.model.open()?.as_ref())?.map_or_else(|| self.model.require(), Ok);
        self.score.then(open).transpose()
    }

    pub fn ask(&self, jobs: &[Job], narrator: &Model, judge: &Model) -> Result<Report> {
        let bar = Bar::new(!narrator.is_manual() && !judge.is_manual());
        let live = Live {
            narrator,
            judge,
            repeat: self.repeat.map_or(1, usize::from),
            threads: self.calls(&[narrator, judge]),
            records: self.record,
            only_missing: self.missing,
            events: &|event| bar.show(event),
        };
        live.run(jobs)
    }
}

/// Drawn on standard error, and only if that is a terminal.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(is_wanted: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}");
        let bar = if is_wanted { ProgressBar::no_length() } else { ProgressBar::hidden() };
        Self(
            bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Planned(samples) => self.0.set_length(samples as u64),
            Event::Sampled(name) => {
                self.0.inc(1);
                self.0.set_message(output::plain(name.replace('\n', " ")));
            }
            Event::Model(progress @ Progress::Retrying { .. }) => self.0.suspend(|| model::tell_of_retries(progress)),
            Event::Model(_) => {}
        }
    }
}
