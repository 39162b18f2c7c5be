//! What the narrator is sent. Play and suites both build their requests here.
//!
//! Fixed text comes first and each turn's context stands beside that turn's message, so that a
//! provider can cache everything before it.

use serde::{Deserialize, Serialize};

use crate::campaign::{Campaign, Kind, PassageId, Query};
use crate::context::{Budget, Level, Prompts, Template, tokens_in};
use crate::model::{Message, Model, Request, Sampling};
use crate::story::Turn;
use crate::text::{clip, content_stems, fold_phrase};
use crate::vault::{Invention, Problem};

/// Below this, the system prompt and a scene leave no room for a reply.
pub const SMALLEST_WINDOW: usize = 2048;

/// How a model's window is shared out.
#[derive(Debug, Clone, Copy)]
pub struct Window(pub usize);

impl Window {
    pub fn reply(self) -> usize {
        (self.0 / 8).min(800)
    }

    /// A smaller window is better spent on the notes.
    pub fn has_room_for_ledger(self) -> bool {
        self.0 >= 2 * SMALLEST_WINDOW
    }

    /// The bytes for sentences from long ago, which come out of the block's share.
    pub fn memories(self) -> usize {
        (self.0 / 9).min(600) * crate::context::BYTES_PER_TOKEN
    }

    pub fn block(self, campaign: &Campaign) -> Budget {
        Budget::new(Some(Budget::new(None, campaign).tokens().min(self.0 * 3 / 10)), campaign)
    }

    /// Whether the request leaves room for a rejected draft, its findings and another reply.
    pub fn holds(self, request: &Request) -> bool {
        const PER_MESSAGE: usize = 4;
        let messages: usize = request.messages.iter().map(|message| tokens_in(&message.text) + PER_MESSAGE).sum();
        let reply = request.max_tokens.min(self.0 / 2).max(self.reply());
        tokens_in(&request.system) + messages + self.reply() + reply <= self.0
    }
}

/// Where the narrator is to press this turn.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Steering {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mandates: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub directions: Vec<String>,
}

/// The variables of `prompts/turn.md`.
#[derive(Debug, Default, Serialize)]
pub struct Cue {
    pub context: String,
    pub knowledge: Vec<String>,
    pub memories: Vec<String>,
    /// Rolls and changes to canon since the turn before.
    pub news: Vec<String>,
    pub message: String,
    pub ooc: bool,
    pub ledger: bool,
    /// Those that a ledger may name.
    pub places: Vec<String>,
    #[serde(flatten)]
    pub steering: Steering,
}

impl Cue {
    /// With nothing that the player may not read.
    pub fn new(turn: &Turn, block: &str) -> Self {
        let message = turn.message.prose().text.trim().to_owned();
        Self { context: block.to_owned(), memories: recalled(turn), message, ..Self::default() }
    }

    /// Adds the secrets that people here have been told. A person who carries the prompt would read them.
    #[must_use]
    pub fn for_model(self, turn: &Turn, model: &Model) -> Self {
        self.for_reader(turn, model.is_manual())
    }

    /// The same, for a model that is known only from a recording.
    #[must_use]
    pub fn for_reader(self, turn: &Turn, is_manual: bool) -> Self {
        Self { knowledge: if is_manual { Vec::new() } else { knowledge(turn) }, ..self }
    }

    /// Reminds the narrator of the ledger, and with a full block, of the places that have notes.
    #[must_use]
    pub fn with_ledger(self, turn: &Turn, level: Level) -> Self {
        const MOST_PLACES: usize = 12;
        let mut places: Vec<String> = Vec::new();
        for id in
            turn.campaign.places_near(turn.scene.place).take(if level == Level::Full { 2 * MOST_PLACES } else { 0 })
        {
            let name = clip(&turn.campaign[id].name, 60);
            places.extend(Some(name).filter(|name| !places.contains(name) && places.len() < MOST_PLACES));
        }
        Self { ledger: true, places, ..self }
    }

    /// The very words of earlier turns say more than a summary of them.
    #[must_use]
    pub fn recalling(self, sentences: Vec<String>) -> Self {
        if sentences.is_empty() { self } else { Self { memories: sentences, ..self } }
    }

    pub fn render(&self, prompts: &Prompts) -> Result<String, Problem> {
        prompts.render(Template::Turn, self)
    }
}

pub fn request(
    campaign: &Campaign,
    prompts: &Prompts,
    window: Window,
    messages: Vec<Message>,
) -> Result<Request, Problem> {
    let system = prompts.narrator(campaign)?;
    Ok(Request {
        system,
        messages,
        passing: 0,
        max_tokens: window.reply(),
        schema: None,
        sampling: Sampling::default(),
    })
}

/// Adds what the narrator may invent, and asks for the ledger.
pub fn instruct(
    request: &mut Request,
    campaign: &Campaign,
    prompts: &Prompts,
    has_ledger: bool,
) -> Result<(), Problem> {
    let invention = campaign.settings.invention;
    for (template, is_wanted) in [(Template::Invention, invention != Invention::None), (Template::Ledger, has_ledger)] {
        if is_wanted {
            let text = prompts.render(template, &serde_json::json!({ "invention": invention }))?;
            request.system = format!("{}\n\n{text}", request.system);
        }
    }
    Ok(())
}

fn knowledge(turn: &Turn) -> Vec<String> {
    const MOST: usize = 6;
    let campaign = turn.campaign;
    let told = |secret: PassageId| {
        let known_to = &campaign[secret].secrecy.known_to.names;
        let is_listed =
            |id| known_to.iter().any(|name| campaign.lookup(name, &[Kind::Npc]).is_ok_and(|found| found == id));
        let knowers: Vec<&str> =
            turn.scene.present.iter().filter(|id| is_listed(**id)).map(|id| campaign[*id].name.as_str()).collect();
        (!knowers.is_empty())
            .then(|| format!("{} (of {}): {}", knowers.join(", "), campaign[secret.entity].name, campaign[secret].text))
    };
    campaign.secrets().filter_map(told).take(MOST).collect()
}

/// The summaries of play that the message seems to be about.
fn recalled(turn: &Turn) -> Vec<String> {
    const MOST: usize = 2;
    const FEWEST_SHARED_WORDS: usize = 2;
    let message = &turn.message;
    let wanted: Vec<String> = content_stems(message.prose().text).collect();
    let is_about = |text: &&String| {
        let has_name = message
            .proper_names
            .iter()
            .filter(|name| message.mention_at(name.tokens.start).is_none_or(|known| known.ids.is_empty()))
            .any(|name| fold_phrase(text).contains(&message.prose().phrase(&name.tokens)));
        let stems: Vec<String> = content_stems(text).collect();
        has_name || wanted.iter().filter(|stem| stems.contains(stem)).count() >= FEWEST_SHARED_WORDS
    };
    let found = turn.campaign.recall(&Query::exact(message.prose().text), MOST);
    found.into_iter().map(|(_, memory)| &memory.text).filter(is_about).cloned().collect()
}
