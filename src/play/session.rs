//! The turn: read the vault, ground the model, guard its reply, and save what happened.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::Verdict;
use super::earlier::Earlier;
use super::history::{self, History};
use super::prompt::{self, Cue, SMALLEST_WINDOW, Steering, Window};
use super::state::State;
use super::transcript::{self, Entry, Outcome, Record, Teller, Transcript, TurnRecord};
use super::{Aids, Draft, Event, Events, Guard, Guarded, Purpose, Stubborn, Tally, allow_names};
use crate::campaign::{Audience, Campaign, EntityId, Field, Kind, Library};
use crate::check::{Checker, Finding};
use crate::context::{Block, Level, Prompts, recall};
use crate::model::{self, Message, Model, Request, Usage};
use crate::scene::SceneRecord;
use crate::scene::{Overrides, Scene};
use crate::story::{self, CAMPAIGN, Episode, Exchange, Memo, Story};
use crate::text::fold_phrase;
use crate::update::Change;
use crate::vault::{NotePath, journal};

pub struct Session {
    pub campaign: Arc<Campaign>,
    /// As it stands for the next message.
    pub story: Story,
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
    /// Where a new game starts.
    pub overrides: Overrides,
    /// How many entries the transcript had when this run began.
    resumed_at: usize,
    memo: Memo,
    /// What the story has taken in since the last entry, and the next must record.
    pub(super) before: Vec<story::Change>,
    /// The warnings about the transcript that have been given.
    warned: Vec<String>,
    pub(super) window: Window,
    pub(super) history: History,
    /// The scene that the model last had in full, and on which turn.
    pub(super) grounded: Option<(SceneRecord, usize)>,
    pub earlier: Earlier,
    guard: Guard,
    stubborn: Stubborn,
    checker: Checker,
    _lock: File,
}

/// A finished turn.
#[derive(Debug)]
pub struct Played {
    pub record: TurnRecord,
    pub told: Guarded,
    pub block: Block,
    /// What the narrator was reminded of.
    pub memories: Vec<String>,
    pub events: Vec<story::Event>,
}

/// What the narrator is given beside a message.
struct Brief {
    block: Block,
    memories: Vec<String>,
    /// All of it, as it is sent.
    text: String,
}

/// What the player said, and the scene that it was said in.
struct PlayerTurn {
    message: String,
    record: TurnRecord,
    /// How many entries of the transcript come before it.
    position: usize,
}

impl PlayerTurn {
    fn exchange(&self) -> Exchange {
        let Self { message, record, .. } = self;
        Exchange { is_aside: record.ooc, kept: Some(record.opening()), ..Exchange::new(record.turn, message, "") }
    }
}

fn noted(campaign: &Campaign, scene: &Scene) -> Scene {
    let noted = |ids: &[EntityId]| ids.iter().copied().filter(|id| !campaign.is_guest(*id)).collect();
    Scene { present: noted(&scene.present), companions: noted(&scene.companions), ..scene.clone() }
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
        let mut session = Self {
            _lock: journal::lock_for_play(library.root())?,
            checker: Checker::new(&campaign.settings)?,
            prompts: Prompts::load(library.root())?,
            window: Window(model.window()),
            usage: None,
            tally: Tally::new(),
            proposed: Vec::new(),
            random: aids.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed),
            story: Story::new(&campaign, &overrides, transcript.path.clone())?,
            resumed_at: transcript.entries.len(),
            memo: Memo::default(),
            before: Vec::new(),
            warned: Vec::new(),
            aids,
            history: History::default(),
            grounded: None,
            earlier: Earlier::read(library.root(), &campaign, &transcript),
            stubborn: Stubborn::default(),
            campaign,
            transcript,
            model,
            library,
            overrides,
            guard,
        };
        session.retell()?;
        Ok(session)
    }

    /// The scene, without those who have no note.
    pub fn scene(&self) -> Scene {
        noted(self.story.campaign(), &self.story.state().scene)
    }

    /// The story after the entries before `position`.
    fn story_at(&self, position: usize) -> Result<Story> {
        let mut story = self.memo.follow(&self.campaign, &self.overrides, &self.transcript.conversation(position))?;
        story.remember(&self.earlier.episodes);
        Ok(story)
    }

    /// Brings the story up to date with the transcript and the notes.
    pub(super) fn retell(&mut self) -> Result<()> {
        self.story = self.story_at(self.transcript.entries.len())?;
        self.before = self.story.catch_up();
        // In a game that is resumed, the scene that was asked for is a correction.
        let is_news = |entry: &Entry| Teller::default().exchange(entry).is_some();
        if self.resumed_at > 0 && !self.transcript.entries.iter().skip(self.resumed_at).any(is_news) {
            let Overrides { at, with, .. } = self.overrides.clone();
            let asked = [(Field::Companions, with), (Field::Location, at.map(|at| vec![at]))];
            let corrects = |(field, values): (Field, Option<_>)| {
                Some(story::Change::Corrects { who: CAMPAIGN.to_owned(), field, values: values? })
            };
            let changes: Vec<_> = asked.into_iter().filter_map(corrects).collect();
            self.story.correct(&changes);
            self.before.extend(changes);
        }
        Ok(())
    }

    /// What edits or accidents have cost the transcript, each told once.
    pub fn warnings(&mut self) -> Vec<String> {
        let all = self.transcript.entries.iter().filter_map(|entry| entry.warning(self.transcript.path.as_str()));
        self.unwarned(all.map(|it| it.to_string()).chain(self.earlier.warnings.clone()).collect())
    }

    fn unwarned(&mut self, mut new: Vec<String>) -> Vec<String> {
        new.retain(|it| !self.warned.contains(it));
        self.warned.extend(new.clone());
        new
    }

    /// Takes in whatever has been edited since the last call.
    pub fn refresh(&mut self) -> Result<()> {
        self.transcript.reread()?;
        self.prompts = Prompts::load(self.library.root())?;
        self.reload(false)
    }

    /// The transcript's own growth changes nothing in the campaign, but for a new summary.
    pub(super) fn reload(&mut self, is_forced: bool) -> Result<()> {
        let mut changed = self.library.refresh_but(Some(&self.transcript.path).filter(|_| !is_forced))?;
        changed.retain(|path| *path != self.transcript.path);
        if is_forced || !changed.is_empty() {
            self.campaign = self.library.campaign(audience(&self.model));
            self.checker = Checker::new(&self.campaign.settings)?;
        }
        if changed.iter().any(|path| self.bears_on_scene(path)) {
            self.grounded = None;
        }
        self.retell()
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
        self.warnings().iter().for_each(|warning| events(Event::Notice(warning)));
        self.drop_rulings()?;
        // If this fails too, the next turn tries again and says why.
        self.play_turn(message, ooc, events).inspect_err(|_| _ = self.drop_rulings())
    }

    fn play_turn(&mut self, message: &str, ooc: bool, events: Events) -> Result<Played> {
        let verdict = if ooc { Verdict::IsQuestion } else { self.before_turn(message, events)? };
        let (campaign, ooc) = (self.story.campaign(), verdict == Verdict::IsQuestion);
        let turn = if verdict == Verdict::GoesAhead { self.story.begin(message) } else { self.story.stay(message) };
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
            news: State::of(&self.campaign).since(&before),
            change: None,
            steering: Steering::default(),
            ooc,
            before: self.before.clone(),
            told: None,
        };
        drop(turn);
        if !ooc {
            record.steering = self.steer(&record.scene, message, events)?;
        }
        let mut line = PlayerTurn { message: message.to_owned(), record, position: self.transcript.entries.len() };
        let (told, brief) = self.narrate(&mut line, true, events)?;
        self.finish(line, None, told, brief, events)
    }

    /// Asks again for the last reply, which stays until there is another.
    pub fn retry(&mut self, events: Events) -> Result<Played> {
        let mut line = self.last_line()?;
        let (told, brief) = self.narrate(&mut line, false, events)?;
        self.replace(line, told, brief, events)
    }

    /// Puts a person's words in place of the last reply. They are not checked, and the story follows them.
    /// Of the old reply's `ledger`, what they still bear out stands.
    pub fn rewrite(&mut self, reply: &str, mut ledger: Vec<String>, events: Events) -> Result<Played> {
        let (text, _) = story::ledger::split(reply);
        ensure!(text.contains(char::is_alphanumeric), "a reply cannot be empty; /undo takes the turn back");
        let line = self.last_line()?;
        let marks = |text: &str| crate::vault::visibility::Marks::of_text(text).parts.len();
        ensure!(
            self.transcript.entries.get(line.position).is_some_and(|old| marks(&text) <= marks(&old.text)),
            "all of a reply goes to the model; write a secret or a comment in {} itself",
            self.transcript.path
        );
        let (mut story, exchange) = (self.story_at(line.position)?, line.exchange());
        story.enter(&line.record.opening());
        let turn = story.turn(&exchange);
        let told = |reply: &str| turn.tell(reply).events.into_iter().map(|it| it.change).collect::<Vec<_>>();
        // The list of who is here has no quotation to go stale.
        if self.transcript.entries.get(line.position).is_none_or(|old| told(&old.text) != told(&text)) {
            ledger.retain(|line| line.contains('|'));
        }
        let (_, brief) = self.request(&line, &turn)?;
        self.replace(
            line,
            Guarded { reply: Draft { text, ledger, ..Draft::default() }, ..Guarded::default() },
            brief,
            events,
        )
    }

    fn replace(&mut self, line: PlayerTurn, told: Guarded, brief: Brief, events: Events) -> Result<Played> {
        let position = line.position;
        self.rewind_board(position)?;
        self.proposed.clear();
        self.finish(line, Some(position), told, brief, events)
    }

    /// The last turn's message, to be answered again.
    fn last_line(&mut self) -> Result<PlayerTurn> {
        self.refresh()?;
        let entries = &self.transcript.entries;
        let position =
            entries.iter().rposition(|entry| !entry.record.is_aftermath()).context("there is no reply yet")?;
        let Some(record) = entries[position].turn().cloned() else {
            bail!("something has happened since the last reply; /undo that first");
        };
        let mut line = PlayerTurn { message: entries[position].message.clone(), record, position };
        if entries[position].damage.is_some() {
            let story = self.story_at(position)?;
            line.record.scene = SceneRecord::of(story.campaign(), &story.state().scene);
        }
        self.grounded.take_if(|(_, turn)| *turn >= line.record.turn);
        Ok(line)
    }

    /// Gets a reply, making room in the window as needed. Returns what was sent for this turn too.
    fn narrate(&mut self, line: &mut PlayerTurn, mut may_summarise: bool, events: Events) -> Result<(Guarded, Brief)> {
        let mut is_compacted = false;
        loop {
            let (mut story, exchange) = (self.story_at(line.position)?, line.exchange());
            story.enter(&line.record.opening());
            let turn = story.turn(&exchange);
            let (request, brief) = self.request(line, &turn)?;
            // Old contexts go first, which costs no call. But that must leave room for some turns, or it would
            // be done on every one, and no prompt would start with the last.
            let spare = if is_compacted && may_summarise { self.window.0 / 8 } else { 0 };
            if !Window(self.window.0 - spare).holds(&request) {
                if !std::mem::replace(&mut is_compacted, true) && self.history.compact() {
                    self.grounded = None;
                    continue;
                }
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
            // Out of character, only secrets matter.
            let is_wanted = |finding: &Finding| !line.record.ooc || finding.is_leak();
            let review = |text: &str| {
                let mut findings: Vec<Finding> =
                    self.checker.check(&turn, text).into_iter().filter(is_wanted).collect();
                allow_names(&turn, &brief.text, &mut findings);
                findings
            };
            match self.guard.ask(&self.model, &self.prompts, &request, &review, &self.stubborn, events) {
                Ok(told) => return Ok((told, brief)),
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

    fn entries_before(&self, line: &PlayerTurn) -> &[Entry] {
        self.transcript.entries.get(..line.position).unwrap_or(&self.transcript.entries)
    }

    fn request(&self, line: &PlayerTurn, turn: &story::Turn) -> Result<(Request, Brief)> {
        let Self { campaign, prompts, window, .. } = self;
        let (record, entries) = (&line.record, self.entries_before(line));
        let has_ledger = !self.aids.without_ledger && window.has_room_for_ledger();
        let is_grounded = self.grounded.as_ref().is_some_and(|(scene, _)| {
            // Someone's going needs no new block, and a newcomer has no note to put in one.
            let is_known = |name: &String| scene.present.contains(name) || campaign.find(name, Kind::PEOPLE).is_none();
            (&scene.at, &scene.pcs) == (&record.scene.at, &record.scene.pcs)
                && record.scene.present.iter().all(is_known)
        });
        let first = self.history.first_turn(entries);
        let is_shown = |it: &Episode| *it.source == self.transcript.path && it.number >= first;
        let memories = recall(turn, &is_shown, window.memories());
        let (level, budget) = (if is_grounded { Level::Light } else { Level::Full }, window.block(campaign));
        let block = Block::build(turn, level, budget.beside(&memories.concat()), prompts)?;
        let mut cue = Cue {
            news: history::news(entries),
            ooc: record.ooc,
            steering: record.steering.clone(),
            ..Cue::new(turn, &block.text).recalling(memories)
        };
        if block.level == Level::Full {
            cue = cue.for_model(turn, &self.model);
        }
        if has_ledger {
            cue = cue.with_ledger(turn, block.level);
        }
        let shown = self.history.summaries(entries).iter().map(|summary| fold_phrase(summary)).collect::<Vec<_>>();
        cue.memories.retain(|memory| !shown.contains(&fold_phrase(memory)));
        let sent = cue.render(prompts)?;
        let mut messages = self.history.messages(entries, self.earlier.previously.as_deref(), prompts)?;
        messages.push(Message::user(&sent));
        let mut request = prompt::request(campaign, prompts, *window, messages)?;
        prompt::instruct(&mut request, campaign, prompts, has_ledger)?;
        Ok((request, Brief { block, memories: cue.memories, text: sent }))
    }

    /// Checks words that are no reply against the notes. Names that play has used are allowed.
    pub(super) fn review_apart(&self, scene: Scene, message: &str, text: &str) -> Vec<Finding> {
        let mut turn = story::Turn::apart(&self.campaign, scene, message);
        turn.state.said = self.story.state().said.clone();
        self.checker.check(&turn, text).into_iter().filter(|it| it.rule != crate::check::Rule::RepeatedReply).collect()
    }

    /// Follows the reply, stores the player's move if it was made, and saves the turn.
    fn finish(
        &mut self,
        mut line: PlayerTurn,
        replaces: Option<usize>,
        told: Guarded,
        Brief { block, memories, text: sent }: Brief,
        events: Events,
    ) -> Result<Played> {
        self.unwarned(block.warnings().collect()).iter().for_each(|warning| events(Event::Notice(warning)));
        let (reply, ledger) = (told.reply.text.trim().replace('\r', ""), told.reply.ledger.clone());
        let mut story = self.story_at(line.position)?;
        let happened = story
            .advance(&Exchange { reply: reply.clone(), ledger, ..line.exchange() }, None)
            .events
            .unwrap_or_default();
        line.record.told = Some(Outcome::new(&reply, happened.clone()));
        let (mut was_edited, earlier) = (false, line.record.change.as_ref().map(|receipt| receipt.id));
        if line.record.left.is_some() {
            // What was edited while the model wrote is news to it; our own write is not.
            self.grounded = Some((line.record.scene.clone(), line.record.turn));
            was_edited = self.reload(false).is_err() || self.grounded.is_none();
            let after = SceneRecord::of(story.campaign(), &story.state().scene);
            let reached = Some(&after).filter(|after| after.at == line.record.scene.at);
            line.record.change = self.store_move(reached, line.record.change.take(), events);
        }
        let PlayerTurn { message, record, .. } = &line;
        let previous = self.entries_before(&line).iter().rev().find_map(Entry::turn);
        let title =
            previous.is_none_or(|previous| !previous.scene.is_like(&record.scene)).then(|| record.scene.describe());
        let written = transcript::written(&Record::Turn(Box::new(record.clone())), title.as_deref(), message, &reply);
        if let Err(error) = self.transcript.save(replaces, &written) {
            self.grounded = None;
            let moved = record.change.as_ref().map(|receipt| receipt.id).filter(|id| Some(*id) != earlier);
            return Err(self.unrecorded(moved, error.context("this turn was not saved")));
        }
        self.history.keep(record.turn, sent);
        if block.level == Level::Full {
            self.grounded = Some((record.scene.clone(), record.turn)).filter(|_| !was_edited);
        }
        self.spend(told.usage);
        self.retell()?;
        Ok(Played { record: line.record, told, block, memories, events: happened })
    }

    pub fn spend(&mut self, usage: Option<Usage>) {
        self.usage = Usage::sum(self.usage, usage);
    }
}
