//! What the commands and the servers answer alike: here the JSON of `context` and `check`.

pub mod lookup;

use serde::Serialize;
use serde_json::{Value, json};

use crate::campaign::{Campaign, EntityId};
use crate::check::Finding;
use crate::context::{Block, Prompts};
use crate::play::prompt::Cue;
use crate::story::Turn;
use crate::vault::{NotePath, Problem};

/// An object as it leaves the program, led by the contract's version.
#[derive(Serialize)]
pub struct Versioned<T> {
    version: u8,
    #[serde(flatten)]
    value: T,
}

impl<T: Serialize> Versioned<T> {
    pub fn new(value: T) -> Self {
        Self { version: 1, value }
    }
}

/// How JSON refers to an entity.
#[derive(Serialize)]
pub struct Named<'a> {
    name: &'a str,
    path: &'a NotePath,
}

impl<'a> Named<'a> {
    pub fn new(campaign: &'a Campaign, id: EntityId) -> Self {
        Self { name: &campaign[id].name, path: &campaign[id].path }
    }
}

/// A finding, and the file that it is in: `-` for text that came from none.
#[derive(Serialize)]
pub struct Located<'a> {
    pub file: &'a str,
    #[serde(flatten)]
    pub finding: &'a Finding,
}

pub fn check<'a>(findings: impl IntoIterator<Item = Located<'a>>) -> Value {
    json!({ "findings": findings.into_iter().collect::<Vec<_>>() })
}

pub fn scene(turn: &Turn) -> Value {
    let named = |id: &_| Named::new(turn.campaign, *id);
    let present: Vec<_> = turn.scene.present.iter().map(named).collect();
    json!({ "place": turn.scene.place.as_ref().map(named), "present": present, "kind": turn.kind })
}

pub fn context(turn: &Turn, block: &Block) -> Value {
    let named = |id: &_| Named::new(turn.campaign, *id);
    json!({
        "level": block.level,
        "text": block.text,
        "tokens": block.tokens(),
        "scene": scene(turn),
        "move": turn.moved_to().map(|place| json!({ "to": named(&place) })),
        "candidates": turn.candidates.iter().map(named).collect::<Vec<_>>(),
        "included": block.included,
        "omitted": block.omitted,
    })
}

/// The same, with a `text` that holds the system prompt and the message too, ready to paste into any chat.
pub fn context_as_prompt(turn: &Turn, block: &Block, prompts: &Prompts) -> Result<Value, Problem> {
    let system = prompts.narrator(turn.campaign)?;
    let mut answer = context(turn, block);
    answer["text"] = format!("{system}\n\n{}", Cue::new(turn, &block.text).render(prompts)?).into();
    answer["system"] = system.into();
    answer["block"] = block.text.as_str().into();
    Ok(answer)
}
