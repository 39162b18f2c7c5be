//! A real `context` and a real `check`, on the user's own notes.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::answer::Located;
use crate::campaign::{Aspect, Campaign, EntityId, Kind, Library, Status};
use crate::check::{Checker, Finding, Rule};
use crate::cli::output::{self, BOLD, DIM};
use crate::context::{Block, Budget, Level, Prompts};
use crate::reading::profile;
use crate::scene::Overrides;
use crate::story::{Conversation, Story};

const MESSAGE: &str = "I look around.";
/// Enough to show what a block is, on half a screen.
const TOKENS: usize = 300;
const MOST_TRIED: usize = 30;

#[derive(Serialize)]
pub struct Trial {
    context: String,
    /// Made up to be wrong.
    reply: String,
    findings: Vec<Finding>,
}

impl Trial {
    pub fn of(library: &Library, campaign: &Arc<Campaign>) -> Result<Self> {
        let story = Story::of(campaign, &Overrides::default(), &Conversation::default())?;
        let (turn, checker) = (story.begin(MESSAGE), Checker::new(&campaign.settings)?);
        let block =
            Block::build(&turn, Level::Full, Budget::new(Some(TOKENS), campaign), &Prompts::load(library.root())?)?;
        let people = turn.scene.present.iter().copied().chain(campaign.of_kind(Kind::Npc)).take(MOST_TRIED);
        let slips = people.filter(|id| campaign[*id].status() == Status::Active).flat_map(|id| slips(campaign, id));
        let is_caught =
            |text: &String| matches!(&checker.check(&turn, text)[..], [only] if only.rule == Rule::WrongFact);
        let reply =
            format!("A sign points to the Gribbling Arms. {}", slips.into_iter().find(is_caught).unwrap_or_default());
        let reply = reply.trim_end().to_owned();
        Ok(Self { context: block.text, findings: checker.check(&turn, &reply), reply })
    }

    pub fn render(&self) -> String {
        let command = |line: String| output::paint(BOLD, format_args!("$ {line}"));
        let findings = self.findings.iter().map(|finding| Located { file: "-", finding }.render(&self.reply));
        let none = self.findings.is_empty().then(|| "No findings.\n".to_owned());
        [
            command(format!("canon context --budget {TOKENS} \"{MESSAGE}\"")),
            output::plain(&self.context) + "\n",
            command("canon check".to_owned()),
            output::paint(DIM, format_args!("On a reply that was made up to be wrong: {}", self.reply)) + "\n",
        ]
        .into_iter()
        .chain(findings)
        .chain(none)
        .collect::<Vec<_>>()
        .join("\n")
    }
}

/// Sentences that may give someone the wrong species or trade.
fn slips(campaign: &Campaign, id: EntityId) -> Vec<String> {
    let wrongs = [(Aspect::Species, ["dwarf", "goblin"]), (Aspect::Trade, ["blacksmith", "barber"])];
    let known = wrongs.into_iter().filter(|(aspect, _)| profile(campaign, id).values(*aspect).next().is_some());
    known.flat_map(|(_, words)| words).map(|word| format!("You think of {}, the {word}.", campaign[id].name)).collect()
}
