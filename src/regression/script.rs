//! A case played through: the scene of each turn, and what `play` would send for it.

use anyhow::Result;

use super::basis::{Basis, Drawn};
use super::step::Step;
use super::{Grounding, Job};
use crate::campaign::Campaign;
use crate::context::{Block, Budget, Level};
use crate::model::{Message, Model, Request};
use crate::play::prompt::{self, Cue, Window};
use crate::scene::{Overrides, SceneRecord};
use crate::story::{Conversation, Exchange, Story, Turn};
use crate::vault::Problem;

/// All that a prompt depends on of its model.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reader {
    pub window: Window,
    pub is_manual: bool,
}

pub(super) struct Beat<'a> {
    pub step: &'a Step,
    /// As it stands when the message is said.
    pub story: Story,
    level: Level,
}

pub(super) struct Script<'a> {
    pub job: Job<'a>,
    start: Story,
}

/// The prompts of a case, as they would be with no ledger and no reply that changed anything. A recording is held to these.
pub(super) struct Briefing {
    pub reader: Reader,
    /// With the system prompt and no messages.
    pub blank: Request,
    pub cues: Vec<String>,
    pub drawn: Drawn,
    /// Before the first turn, and of each.
    pub scenes: Vec<SceneRecord>,
}

impl Reader {
    pub fn of(model: &Model) -> Self {
        Self { window: Window(model.window()), is_manual: model.is_manual() }
    }
}

impl Beat<'_> {
    pub fn turn(&self) -> Turn<'_> {
        self.story.begin(&self.step.message)
    }
}

impl<'a> Script<'a> {
    /// In today's state, or in that of `basis`. A case's own `state` outranks both.
    pub fn new(job: Job<'a>, basis: Option<&Basis>) -> Result<Self> {
        let Job { stage, case, .. } = job;
        let mut amendments = basis.map(|basis| basis.amendments(&stage.campaign)).unwrap_or_default();
        amendments.extend(stage.resolve(&case.state)?);
        let campaign = stage.campaign_with(&amendments);
        let mut start = Story::of(&campaign, &case.scene, &Conversation::default())?;
        // A scene that no character's note gives moves with the sessions, and no amendment holds it.
        let now = SceneRecord::of(&campaign, &start.state().scene);
        let is_open = case.scene.at.is_none() && case.scene.with.is_none();
        if let Some(then) = basis.and_then(|it| it.scenes.first()).filter(|then| is_open && then.at != now.at) {
            let opening = Overrides { at: then.at.clone(), with: Some(then.present.clone()), ..case.scene.clone() };
            start = Story::of(&campaign, &opening, &Conversation::default()).unwrap_or(start);
        }
        Ok(Self { job, start })
    }

    pub fn campaign(&self) -> &Campaign {
        self.start.campaign()
    }

    /// Each turn, given the replies to those before it. A turn with no reply changes only what its message does.
    pub fn beats<'r>(&self, replies: impl IntoIterator<Item = Option<&'r str>>) -> Vec<Beat<'a>> {
        let (steps, mut replies) = (&self.job.case.steps, replies.into_iter());
        let (mut story, mut last, mut beats) = (self.start.clone(), None::<SceneRecord>, Vec::new());
        for (number, step) in (1..).zip(steps) {
            let scene = (steps.len() > 1).then(|| SceneRecord::of(story.campaign(), &story.begin(&step.message).scene));
            let is_like = last.as_ref().zip(scene.as_ref()).is_some_and(|(last, scene)| last.is_like(scene));
            beats.push(Beat { step, story: story.clone(), level: if is_like { Level::Light } else { Level::Full } });
            if number < steps.len() {
                story
                    .advance(&Exchange::new(number, &step.message, replies.next().flatten().unwrap_or_default()), None);
            }
            last = scene;
        }
        beats
    }

    pub fn block(&self, beat: &Beat, reader: Option<Reader>) -> Result<Block, Problem> {
        let (stage, campaign) = (self.job.stage, beat.story.campaign());
        let budget = reader.map_or(Budget::new(None, campaign), |reader| reader.window.block(campaign));
        match stage.grounding {
            Grounding::Full => Block::build(&beat.turn(), beat.level, budget, &stage.prompts),
            Grounding::Bare => Block::bare(&beat.turn(), beat.level, budget, &stage.prompts),
        }
    }

    pub fn briefing(&self, reader: Reader) -> Result<Briefing, Problem> {
        self.briefing_after(reader, &[], false)
    }

    /// The request for the turn that follows `replies`.
    pub fn request(&self, reader: Reader, replies: &[String]) -> Result<Request, Problem> {
        let Briefing { blank, cues, .. } = self.briefing_after(reader, replies, true)?;
        let earlier = cues.iter().zip(replies).flat_map(|(cue, reply)| [Message::user(cue), Message::assistant(reply)]);
        Ok(Request { messages: earlier.chain(cues.get(replies.len()).map(Message::user)).collect(), ..blank })
    }

    /// Only what `is_sent` has the instructions on names and the ledger, since a recording does not depend on them.
    fn briefing_after(&self, reader: Reader, replies: &[String], is_sent: bool) -> Result<Briefing, Problem> {
        let has_ledger = is_sent && reader.window.has_room_for_ledger();
        let stage = self.job.stage;
        let campaign = self.campaign();
        let (mut cues, mut drawn) = (Vec::new(), Drawn::new());
        let mut scenes = vec![SceneRecord::of(campaign, &self.start.state().scene)];
        for beat in &self.beats(replies.iter().map(|it| Some(it.as_str()))) {
            let (turn, block) = (beat.turn(), self.block(beat, Some(reader))?);
            let cue = Cue::new(&turn, &block.text);
            let cue = match (stage.grounding, block.level) {
                (Grounding::Bare, _) => Cue { memories: Vec::new(), ..cue },
                (Grounding::Full, Level::Full) => cue.for_reader(&turn, reader.is_manual),
                (Grounding::Full, Level::Light) => cue,
            };
            let cue = if has_ledger { cue.with_ledger(&turn, block.level) } else { cue };
            cues.push(cue.render(&stage.prompts)?);
            scenes.push(SceneRecord::of(turn.campaign, &turn.scene));
            for (id, passage) in block.sources.into_iter().filter(|(id, _)| !turn.campaign.is_guest(*id)) {
                let own = drawn.entry(id).or_default();
                own.extend(passage.filter(|it| !own.contains(it)));
            }
        }
        scenes.dedup();
        campaign.overview().into_iter().for_each(|id| _ = drawn.entry(id).or_default());
        let mut blank = prompt::request(campaign, &stage.prompts, reader.window, Vec::new())?;
        if is_sent {
            prompt::instruct(&mut blank, campaign, &stage.prompts, has_ledger)?;
        }
        Ok(Briefing { reader, blank, cues, drawn, scenes })
    }
}
