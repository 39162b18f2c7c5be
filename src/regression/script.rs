//! A case played through: the scene of each turn, and what `play` would send for it.

use std::sync::Arc;

use anyhow::Result;

use super::state::link;
use super::step::Step;
use super::{Grounding, Job};
use crate::campaign::{Amendment, Campaign, EntityId, Field};
use crate::context::{Block, Budget, Level};
use crate::model::{Message, Model, Request};
use crate::play::prompt::{self, Cue, Window};
use crate::play::state::SceneRecord;
use crate::scene::{Overrides, Scene, Turn};
use crate::vault::{NotePath, Problem};

/// All that a prompt depends on of its model.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reader {
    pub window: Window,
    pub is_manual: bool,
}

pub(super) struct Beat<'a> {
    pub step: &'a Step,
    pub campaign: Arc<Campaign>,
    scene: Scene,
    left: Option<Scene>,
    level: Level,
}

pub(super) struct Script<'a> {
    pub job: Job<'a>,
    pub beats: Vec<Beat<'a>>,
}

/// The prompts of a case. They do not depend on the replies, so every sample shares them.
pub(super) struct Briefing {
    pub reader: Reader,
    /// With the system prompt and no messages.
    pub blank: Request,
    pub cues: Vec<String>,
    pub drawn_on: Vec<NotePath>,
}

impl Reader {
    pub fn of(model: &Model) -> Self {
        Self { window: Window(model.window()), is_manual: model.is_manual() }
    }
}

impl Beat<'_> {
    pub fn turn(&self) -> Turn<'_> {
        Turn::settled(&self.campaign, self.scene.clone(), self.left.clone(), &self.step.message)
    }

    /// What `play` would store of this turn's move.
    fn arrival(&self) -> Vec<(EntityId, Amendment)> {
        let Self { campaign, scene, .. } = self;
        let (Some(place), Some(lead)) = (scene.place, scene.pcs.first()) else { return Vec::new() };
        let there = Amendment::Field(Field::Location, vec![link(campaign, place)]);
        let party =
            Amendment::Field(Field::Companions, scene.companions.iter().map(|id| link(campaign, *id)).collect());
        scene.pcs.iter().chain(&scene.companions).map(|id| (*id, there.clone())).chain([(*lead, party)]).collect()
    }
}

impl<'a> Script<'a> {
    pub fn new(job: Job<'a>) -> Result<Self> {
        let Job { stage, case, .. } = job;
        let (mut amendments, mut overrides) = (stage.resolve(&case.state)?, case.scene.clone());
        let mut beats: Vec<Beat> = Vec::new();
        for step in &case.steps {
            if let Some(moved) = beats.last().filter(|last| last.left.is_some()) {
                let (arrival, scene) = (moved.arrival(), SceneRecord::of(&moved.campaign, &moved.scene));
                // With no player character, no note can hold the move.
                let held = Overrides { pc: None, at: scene.at, with: Some(scene.companions) };
                overrides =
                    Overrides { pc: overrides.pc, ..if arrival.is_empty() { held } else { Overrides::default() } };
                amendments.extend(arrival);
            }
            let campaign = stage.campaign_with(&amendments);
            let Turn { scene, left, .. } = Turn::new(&campaign, &Scene::start(&campaign, &overrides)?, &step.message);
            let is_like =
                |last: &Beat| SceneRecord::of(&campaign, &last.scene).is_like(&SceneRecord::of(&campaign, &scene));
            let level = if beats.last().is_some_and(is_like) { Level::Light } else { Level::Full };
            beats.push(Beat { step, campaign, scene, left, level });
        }
        Ok(Self { job, beats })
    }

    pub fn block(&self, beat: &Beat, reader: Option<Reader>) -> Result<Block, Problem> {
        let stage = self.job.stage;
        let budget = reader.map_or(Budget::new(None, &beat.campaign), |reader| reader.window.block(&beat.campaign));
        match stage.grounding {
            Grounding::Full => Block::build(&beat.turn(), beat.level, budget, &stage.prompts),
            Grounding::Bare => Block::bare(&beat.turn(), beat.level, budget, &stage.prompts),
        }
    }

    pub fn briefing(&self, reader: Reader) -> Result<Briefing, Problem> {
        let stage = self.job.stage;
        let (mut cues, mut drawn_on) = (Vec::new(), Vec::new());
        for beat in &self.beats {
            let (turn, block) = (beat.turn(), self.block(beat, Some(reader))?);
            let cue = Cue::new(&turn, &block.text);
            let cue = match (stage.grounding, block.level) {
                (Grounding::Bare, _) => Cue { memories: Vec::new(), ..cue },
                (Grounding::Full, Level::Full) => cue.for_reader(&turn, reader.is_manual),
                (Grounding::Full, Level::Light) => cue,
            };
            cues.push(cue.render(&stage.prompts)?);
            drawn_on.extend(block.included.into_iter().map(|reason| reason.path));
        }
        let campaign = self.beats.first().map_or(&stage.campaign, |beat| &beat.campaign);
        drawn_on.extend(campaign.overview().map(|id| campaign[id].path.clone()));
        let blank = prompt::request(campaign, &stage.prompts, reader.window, Vec::new())?;
        Ok(Briefing { reader, blank, cues, drawn_on })
    }
}

impl Briefing {
    /// The request for the turn that follows `replies`.
    pub fn request(&self, replies: &[String]) -> Request {
        let earlier =
            self.cues.iter().zip(replies).flat_map(|(cue, reply)| [Message::user(cue), Message::assistant(reply)]);
        let messages = earlier.chain(self.cues.get(replies.len()).map(Message::user)).collect();
        Request { messages, ..self.blank.clone() }
    }
}
