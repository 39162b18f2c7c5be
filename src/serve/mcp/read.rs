//! The tools that change nothing.

use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Session;
use super::fit::MOST_BLOCK_TOKENS;
use crate::answer::lookup::{self, Profile};
use crate::answer::{self, Located};
use crate::brief::Brief;
use crate::campaign::{Audience, Campaign, Kind};
use crate::check::{Checker, Evidence};
use crate::context::{Block, Budget, Level, Prompts, story_lines};
use crate::play::dice::Dice;
use crate::scene::Overrides;
use crate::serve::vault::Vault;
use crate::story::Story;

#[derive(Deserialize)]
pub struct Moment {
    #[serde(default)]
    message: String,
    at: Option<String>,
    with: Option<Vec<String>>,
    pc: Option<String>,
    session: Option<Value>,
}

impl Moment {
    fn story(&self, vault: &Vault, campaign: &Arc<Campaign>) -> Result<Story> {
        let opening = Overrides { pc: self.pc.clone(), at: self.at.clone(), with: self.with.clone() };
        vault.story(campaign, &opening, &mut vault.conversation(self.session.as_ref())?)
    }
}

#[derive(Deserialize)]
pub struct Context {
    #[serde(flatten)]
    moment: Moment,
    light: bool,
    budget: Option<usize>,
}

#[derive(Deserialize)]
pub struct Check {
    draft: String,
    #[serde(flatten)]
    moment: Moment,
}

#[derive(Deserialize)]
pub struct Show {
    name: String,
    offset: usize,
}

#[derive(Deserialize)]
pub struct Search {
    query: String,
    limit: usize,
}

#[derive(Deserialize)]
pub struct List {
    kind: Option<String>,
    offset: usize,
    limit: usize,
}

#[derive(Deserialize)]
pub struct Doctor {
    offset: usize,
    limit: usize,
}

#[derive(Deserialize)]
pub struct Roll {
    dice: String,
}

impl Session {
    pub(super) fn context(&self, args: &Context) -> Result<Value> {
        let campaign = self.campaign()?;
        let story = args.moment.story(&self.vault, &campaign)?;
        let turn = story.begin(&args.moment.message);
        let tokens = Budget::new(args.budget, &campaign).tokens().min(MOST_BLOCK_TOKENS);
        let level = if args.light { Level::Light } else { Level::Full };
        let prompts = Prompts::load(self.vault.root())?;
        Ok(answer::context(&turn, &Block::build(&turn, level, Budget::new(Some(tokens), &campaign), &prompts)?))
    }

    pub(super) fn check(&self, args: &Check) -> Result<Value> {
        // The draft is for the players, whatever the model may know.
        let campaign = self.vault.campaign(Audience::Player)?;
        let story = args.moment.story(&self.vault, &campaign)?;
        let mut findings = Checker::new(&campaign.settings)?.check(&story.begin(&args.moment.message), &args.draft);
        let is_open = |evidence: &Evidence| campaign.ids().any(|id| campaign[id].path == evidence.path);
        for finding in &mut findings {
            match self.audience {
                Audience::GameMaster => finding.evidence.iter_mut().for_each(Evidence::disclose),
                // A hidden note's file name may tell its secret.
                _ if finding.is_leak() => finding.evidence = finding.evidence.take().filter(is_open),
                _ => {}
            }
        }
        Ok(answer::check(findings.iter().map(|finding| Located { file: "-", finding })))
    }

    pub(super) fn story(&self, moment: &Moment) -> Result<Value> {
        let story = moment.story(&self.vault, &self.campaign()?)?;
        let turn = story.stay("");
        Ok(json!({ "scene": answer::scene(&turn), "when": turn.state.clock.describe(), "changes": story_lines(&turn) }))
    }

    pub(super) fn brief(&self, moment: &Moment) -> Result<Value> {
        let story = moment.story(&self.vault, &self.vault.campaign(Audience::Narrator)?)?;
        let whole = (self.audience == Audience::GameMaster).then(|| self.campaign()).transpose()?;
        Ok(json!(Brief::of(&story.stay(""), whole.as_deref())))
    }

    pub(super) fn doctor(&self, args: &Doctor) -> Result<Value> {
        let all = self.vault.examine(self.audience)?;
        Ok(json!({ "total": all.len(), "problems": all.iter().skip(args.offset).take(args.limit).collect::<Vec<_>>() }))
    }

    pub(super) fn show(&self, args: &Show) -> Result<Value> {
        let campaign = self.campaign()?;
        let mut profile = Profile::of(&campaign, &args.name)?;
        profile.passages.drain(..args.offset.min(profile.passages.len()));
        Ok(profile.to_json())
    }

    pub(super) fn search(&self, args: &Search) -> Result<Value> {
        Ok(json!(lookup::search(self.campaign()?.as_ref(), &args.query, args.limit)))
    }

    pub(super) fn list(&self, args: &List) -> Result<Value> {
        let (campaign, kind) = (self.campaign()?, args.kind.as_deref().and_then(Kind::named));
        Ok(lookup::listing(&lookup::list(&campaign, kind), args.offset, args.limit))
    }
}

/// It takes no seed, with which a model could choose its luck.
pub fn roll(args: &Roll) -> Result<Value> {
    Ok(json!(args.dice.parse::<Dice>()?.roll(&mut fastrand::Rng::new())))
}
