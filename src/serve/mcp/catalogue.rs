//! What a client is offered. The wording is in `catalogue.yaml`, which no vault can override:
//! a client may put it in the system prompt of an agent that has a shell.

use anyhow::{Result, bail};
use rmcp::model::{Prompt, Tool};
use serde::Deserialize;

use super::Access;
use crate::campaign::Audience;
use crate::vault::yaml;

#[derive(Deserialize)]
struct Written {
    instructions: Vec<Offer<String>>,
    tools: Vec<Offer<Tool>>,
    prompt: Prompt,
    opening: String,
}

/// Something offered when `--write` and `--secrets` are as it says, where it says.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Offer<T> {
    write: Option<bool>,
    secrets: Option<bool>,
    offer: T,
}

fn offered<T>(offers: Vec<Offer<T>>, access: Access) -> Vec<T> {
    let suits = |offer: &Offer<T>| {
        offer.write.is_none_or(|write| write == access.can_write)
            && offer.secrets.is_none_or(|secrets| secrets == (access.audience == Audience::GameMaster))
    };
    offers.into_iter().filter(suits).map(|each| each.offer).collect()
}

pub struct Catalogue {
    pub instructions: String,
    pub tools: Vec<Tool>,
    pub prompt: Prompt,
    /// What the prompt ends with.
    pub opening: String,
    /// The names of the tools that `--write` adds.
    writers: Vec<String>,
}

impl Catalogue {
    pub fn new(access: Access) -> Result<Self> {
        let Written { instructions, tools, prompt, opening } = serde_yaml::from_str(include_str!("catalogue.yaml"))?;
        let writers = tools.iter().filter(|tool| tool.write == Some(true)).map(|tool| tool.offer.name.to_string());
        Ok(Self {
            writers: writers.collect(),
            instructions: offered(instructions, access).join("\n\n"),
            tools: offered(tools, access),
            prompt,
            opening,
        })
    }

    pub fn tool(&self, name: &str) -> Result<&Tool> {
        match self.tools.iter().find(|tool| tool.name == name) {
            Some(tool) => Ok(tool),
            None if self.writers.iter().any(|writer| writer == name) => {
                bail!("`{name}` changes the notes, and the server was started without --write")
            }
            None => bail!(yaml::unknown("tool", name, &self.tools.iter().map(|tool| &*tool.name).collect::<Vec<_>>())),
        }
    }
}
