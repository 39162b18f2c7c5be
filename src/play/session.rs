//! The turn: read the vault, ground the model, guard its reply, and save what happened.

use std::fs::File;

use anyhow::{Context, Result, bail, ensure};

use super::feats::Verdict;
use super::history::{self, History};
use super::prompt::{self, Cue, SMALLEST_WINDOW, Steering, Window};
use super::state::{SceneRecord, State};
use super::transcript::{self, Entry, Record, Transcript, TurnRecord};
use super::{Aids, Event, Events, Guard, Purpose, Tally, Told, without_used_names};
use crate::campaign::{Audience, Campaign, Kind, Library};
use crate::check::{Checker, Finding};
use crate::context::{Block, Level, Prompts};
use crate::model::{self, Message, Model, Request, Usage};
use crate::scene::{Overrides, Scene, Turn};
use crate::text::fold_phrase;
use crate::update::Change;
use crate::vault::{NotePath, journal};

pub struct Session {
    pub campaign: Campaign,
    pub transcript: Transcript,
    pub model: Model,
    pub prompts: Prompts,
    /// For all of this run.
    pub usage: Option<Usage>,
    pub tally: Tally,
    /// Changes that wait for the player's word.
    pub proposed: Vec<Change>,
    pub aids: Aids,
    pub(super) random: fastrand::Rng,
    pub(super) library: Library,
    /// They hold until the vault stores a move.
    pub(super) overrides: Overrides,
    /// What they were before the entry at each position changed them.
    pub(super) earlier_overrides: Vec<(usize, Overrides)>,
    pub(super) window: Window,
    pub(super) history: History,
    /// The scene that the model last had in full, and on which turn.
    pub(super) grounded: Option<(SceneRecord, usize)>,
    guard: Guard,
    checker: Checker,
    _lock: File,
}

/// A finished turn.
#[derive(Debug)]
pub struct Played {
    pub record: TurnRecord,
    pub told: Told,
    pub block: Block,
}

/// What the player said, and the scene that it was said in.
struct Line {
    message: String,
    record: TurnRecord,
    /// How many entries of the transcript come before it.
    position: usize,
}

/// Under `manual` the player carries each prompt to the model.
fn audience(model: &Model) -> Audience {
    if model.is_manual() { Audience::Player } else { Audience::Narrator }
}

impl Session {
    pub fn new(
        library: Library,
        transcript: Transcript,
        model: Model,
        guard: Guard,
        mut overrides: Overrides,
        aids: Aids,
    ) -> Result<Self> {
        ensure!(
            model.window() >= SMALLEST_WINDOW,
            "play needs a window of at least {SMALLEST_WINDOW} tokens; raise --window"
        );
        let campaign = library.campaign(audience(&model));
        aids.seat(&campaign, &model, &mut overrides)?;
        Ok(Self {
            _lock: journal::lock_for_play(library.root())?,
            checker: Checker::new(&campaign.settings)?,
            prompts: Prompts::load(library.root())?,
            window: Window(model.window()),
            usage: None,
            tally: Tally::new(),
            proposed: Vec::new(),
            random: aids.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed),
            earlier_overrides: Vec::new(),
            aids,
            history: History::default(),
            grounded: None,
            campaign,
            transcript,
            model,
            library,
            overrides,
            guard,
        })
    }

    pub fn scene(&self) -> Result<Scene> {
        Scene::start(&self.campaign, &self.overrides)
    }

    /// Takes in whatever has been edited since the last call.
    pub fn refresh(&mut self) -> Result<()> {
        self.transcript.reread()?;
        self.prompts = Prompts::load(self.library.root())?;
        self.reload(false)
    }

    /// The transcript's own growth changes nothing in the campaign, but for a new summary.
    pub(super) fn reload(&mut self, is_forced: bool) -> Result<()> {
        let mut changed = self.library.refresh()?;
        changed.retain(|path| *path != self.transcript.path);
        if is_forced || !changed.is_empty() {
            self.campaign = self.library.campaign(audience(&self.model));
            self.checker = Checker::new(&self.campaign.settings)?;
        }
        if changed.iter().any(|path| self.bears_on_scene(path)) {
            self.grounded = None;
        }
        Ok(())
    }

    fn bears_on_scene(&self, path: &NotePath) -> bool {
        let campaign = &self.campaign;
        let scene = self.grounded.as_ref().map(|(scene, _)| scene.scene(campaign)).unwrap_or_default();
        let always = [Kind::Campaign, Kind::Thread, Kind::Scenario, Kind::Timeline]
            .into_iter()
            .flat_map(|kind| campaign.of_kind(kind));
        scene.people().into_iter().chain(scene.place).chain(always).any(|id| campaign[id].path == *path)
    }

    pub fn say(&mut self, message: &str, ooc: bool, events: Events) -> Result<Played> {
        self.refresh()?;
        self.drop_rulings()?;
        // If this fails too, the next turn tries again and says why.
        self.play_turn(message, ooc, events).inspect_err(|_| _ = self.drop_rulings())
    }

    fn play_turn(&mut self, message: &str, ooc: bool, events: Events) -> Result<Played> {
        let verdict = if ooc { Verdict::IsQuestion } else { self.before_turn(message, events)? };
        let (campaign, start, ooc) = (&self.campaign, self.scene()?, verdict == Verdict::IsQuestion);
        let turn = if verdict == Verdict::GoesAhead {
            Turn::new(campaign, &start, message)
        } else {
            Turn::settled(campaign, start, None, message)
        };
        if let Some(place) = turn.moved_to() {
            events(Event::Moving(&campaign[place].name));
        } else if let Some(ambiguity) = turn.ambiguity() {
            events(Event::Notice(&ambiguity));
        }
        let before = self
            .transcript
            .entries
            .iter()
            .filter_map(Entry::turn)
            .fold(State::default(), |state, record| state.after(&record.news));
        let mut record = TurnRecord {
            turn: self.transcript.last_turn() + 1,
            scene: SceneRecord::of(campaign, &turn.scene),
            left: turn.left.as_ref().map(|left| SceneRecord::of(campaign, left)),
            news: State::of(campaign).since(&before),
            change: None,
            steering: Steering::default(),
            ooc,
        };
        if !ooc {
            record.steering = self.steer(&record.scene, message, events)?;
        }
        let mut line = Line { message: message.to_owned(), record, position: self.transcript.entries.len() };
        let (told, block, sent) = self.narrate(&mut line, true, events)?;
        // What was edited while the model wrote is news to it; our own write is not.
        let mut was_edited = false;
        if line.record.left.is_some() {
            self.grounded = Some((line.record.scene.clone(), line.record.turn));
            was_edited = self.reload(false).is_err() || self.grounded.is_none();
            line.record.change = self.store_move(&line.record.scene, events);
        }
        let moved = line.record.change.as_ref().map(|receipt| receipt.id);
        let played = self.finish(line, None, told, block, sent);
        self.grounded.take_if(|_| was_edited || played.is_err());
        played.map_err(|error| self.unrecorded(moved, error.context("this turn was not saved")))
    }

    /// Asks again for the last reply, which stays until there is another.
    pub fn retry(&mut self, events: Events) -> Result<Played> {
        self.refresh()?;
        let entries = &self.transcript.entries;
        let position =
            entries.iter().rposition(|entry| !entry.record.is_aftermath()).context("there is no reply yet")?;
        let Some(record) = entries[position].turn().cloned() else {
            bail!("something has happened since the last reply; /undo that first");
        };
        let mut line = Line { message: entries[position].message.clone(), record, position };
        self.grounded.take_if(|(_, turn)| *turn >= line.record.turn);
        let (told, block, sent) = self.narrate(&mut line, false, events)?;
        self.rewind_board(position)?;
        self.proposed.clear();
        self.finish(line, Some(position), told, block, sent)
    }

    /// Gets a reply, making room in the window as needed. Returns what was sent for this turn too.
    fn narrate(&mut self, line: &mut Line, mut may_summarise: bool, events: Events) -> Result<(Told, Block, String)> {
        loop {
            let (request, block, sent) = self.request(line)?;
            if !self.window.holds(&request) {
                if std::mem::take(&mut may_summarise) {
                    self.summarise_for_room(events);
                    line.position = self.transcript.entries.len();
                    continue;
                }
                if self.history.shrink(self.transcript.entries.get(..line.position).unwrap_or_default()) {
                    self.grounded = None;
                    continue;
                }
            }
            events(Event::Asking(Purpose::Narrate));
            let TurnRecord { scene, left, ooc, .. } = &line.record;
            let turn = scene.turn(&self.campaign, left.as_ref(), &line.message);
            // Out of character, only secrets matter.
            let review =
                |text: &str| self.review(&turn, text).into_iter().filter(|finding| !ooc || finding.is_leak()).collect();
            match self.guard.ask(&self.model, &self.prompts, &request, &review, events) {
                Ok(told) => return Ok((told, block, sent)),
                Err(error)
                    if error.downcast_ref().is_some_and(model::Error::is_overflow)
                        && self.window.0 > SMALLEST_WINDOW =>
                {
                    self.window = Window((self.window.0 / 2).max(SMALLEST_WINDOW));
                    events(Event::Notice(&format!(
                        "the model holds less than was thought; trying {} tokens",
                        self.window.0
                    )));
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn before(&self, line: &Line) -> &[Entry] {
        self.transcript.entries.get(..line.position).unwrap_or(&self.transcript.entries)
    }

    fn request(&self, line: &Line) -> Result<(Request, Block, String)> {
        let Self { campaign, prompts, window, .. } = self;
        let (record, entries) = (&line.record, self.before(line));
        let turn = record.scene.turn(campaign, record.left.as_ref(), &line.message);
        let is_grounded = self.grounded.as_ref().is_some_and(|(scene, _)| scene.is_like(&record.scene));
        let block =
            Block::build(&turn, if is_grounded { Level::Light } else { Level::Full }, window.block(campaign), prompts)?;
        let mut cue = Cue {
            news: history::news(entries),
            ooc: record.ooc,
            steering: record.steering.clone(),
            ..Cue::new(&turn, &block.text)
        };
        if block.level == Level::Full {
            cue = cue.for_model(&turn, &self.model);
        }
        let shown = self.history.summaries(entries).iter().map(|summary| fold_phrase(summary)).collect::<Vec<_>>();
        cue.memories.retain(|memory| !shown.contains(&fold_phrase(memory)));
        let sent = cue.render(prompts)?;
        let mut messages = self.history.messages(entries, prompts)?;
        messages.push(Message::user(&sent));
        Ok((prompt::request(campaign, prompts, *window, messages)?, block, sent))
    }

    /// The findings, but for names that have been used at this table already.
    pub(super) fn review(&self, turn: &Turn, text: &str) -> Vec<Finding> {
        let said = self.transcript.turns().flat_map(|entry| [entry.message.as_str(), &entry.text]);
        without_used_names(self.checker.check(turn, text), said)
    }

    fn finish(
        &mut self,
        line: Line,
        replaces: Option<usize>,
        told: Told,
        block: Block,
        sent: String,
    ) -> Result<Played> {
        let Line { message, record, .. } = &line;
        let previous = self.before(&line).iter().rev().find_map(Entry::turn);
        let title =
            previous.is_none_or(|previous| !previous.scene.is_like(&record.scene)).then(|| record.scene.describe());
        let written =
            transcript::written(&Record::Turn(Box::new(record.clone())), title.as_deref(), message, &told.reply.text);
        self.transcript.save(replaces, &written)?;
        self.history.keep(record.turn, sent);
        if block.level == Level::Full {
            self.grounded = Some((record.scene.clone(), record.turn));
        }
        self.spend(told.usage);
        Ok(Played { record: line.record, told, block })
    }

    pub fn spend(&mut self, usage: Option<Usage>) {
        self.usage = Usage::sum(self.usage, usage);
    }
}
