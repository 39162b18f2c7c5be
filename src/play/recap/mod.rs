//! What a session changed, by its events and by a model's reading. Nothing here writes.

mod events;
mod material;
mod proposal;

use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

pub use material::Material;

use super::{Event, Events, Purpose};
use crate::campaign::{Campaign, EntityId, Field, Kind};
use crate::check::Rule;
use crate::check::{self, Checker, Level};
use crate::context::{Prompts, Template, tokens_in};
use crate::model::{Model, Request, Usage};
use crate::scene::{Overrides, Scene};
use crate::story::{Cite, Story, Turn};
use crate::text::{Prose, clip};
use crate::update::{Change, Planner};
use proposal::{Piece, Proposal};

const MOST_PEOPLE: usize = 12;

#[derive(Debug, Default)]
pub struct Recap {
    /// Each with the turn that supports it, unless it is a model's.
    pub changes: Vec<(Change, Option<Cite>)>,
    /// What those of the story are about, which a model's then leave alone.
    subjects: Vec<String>,
    /// Why each of the other pieces was left out.
    pub dropped: Vec<String>,
    pub usage: Option<Usage>,
}

impl Recap {
    /// What the session's events come to.
    pub fn of(campaign: &Arc<Campaign>, opening: &Overrides, planner: &Planner, material: &Material) -> Result<Self> {
        let (story, mut recap) = (Story::of(campaign, opening, &material.conversation)?, Self::default());
        let turn = Turn::apart(campaign, Scene::default(), "");
        for (subject, change, cite) in events::changes(&story, planner) {
            match change {
                // A secret that a narrator let slip is not made canon, nor shown again.
                _ if cite.is_some_and(|cite| check::tells_secret(&turn, &cite.words)) => {
                    recap.dropped.push("a change whose words do not fit the notes".to_owned());
                }
                Ok(change) if change.is_empty() => {}
                Ok(change) => {
                    recap.changes.push((change, cite.cloned()));
                    recap.subjects.push(subject);
                }
                Err(error) => recap.dropped.push(format!("{subject}: {error:#}")),
            }
        }
        Ok(recap)
    }
}

pub struct Recapper<'a> {
    pub campaign: &'a Campaign,
    pub planner: Planner<'a>,
    pub model: &'a Model,
    pub prompts: &'a Prompts,
}

impl Recapper<'_> {
    /// A long session is read in parts. If any answer is malformed, there is no recap.
    pub fn propose(&self, source: &Material, mut recap: Recap, events: Events) -> Result<Recap> {
        let answer_tokens = (self.model.window() / 4).min(1200);
        let mut proposal = Proposal::default();
        for part in source.parts(self.model.window() * 2 / 5) {
            let people = self.people(&part);
            let names = |kind| {
                people
                    .iter()
                    .map(|id| &self.campaign[*id])
                    .filter(|one| one.kind == kind)
                    .map(|one| one.name.as_str())
                    .collect::<Vec<_>>()
            };
            let sheets: Vec<Value> = people.iter().map(|id| self.sheet(*id, &proposal)).collect();
            let prompt = self
                .prompts
                .render(Template::Recap, &json!({ "session": part, "people": sheets, "logged": proposal.events }))?;
            anyhow::ensure!(
                tokens_in(&prompt) + answer_tokens <= self.model.window(),
                "the model's window is too small for a recap; raise --window"
            );
            let request = Request::single(
                prompt,
                answer_tokens,
                Some(proposal::schema(&names(Kind::Pc), &names(Kind::Npc))),
                0.2,
            );
            events(Event::Asking(Purpose::Recap));
            let answer = self.model.ask_json::<Proposal>(&request, &mut |progress| {
                if matches!(progress, crate::model::Progress::Retrying { .. }) {
                    events(Event::Progress(progress));
                }
            })?;
            recap.usage = Usage::sum(recap.usage, answer.usage);
            proposal.merge(answer.value.map_err(|why| {
                anyhow!("{}: {why}. Nothing was changed; ask again, or choose a larger model.", self.model.name())
            })?);
        }
        let session = source.whole();
        // What was said at the table counts as the player's words, so its names are allowed.
        let turn = Turn::apart(self.campaign, Scene::default(), &session);
        let checker = Checker::new(&self.campaign.settings)?;
        for piece in proposal.pieces() {
            // The story has the better count, and a model the better words for a newcomer.
            let told = recap.subjects.iter().position(|subject| *subject == piece.matter());
            match (self.vetted(&piece, &checker, &turn), told) {
                (Ok(change), _) if change.is_empty() => {}
                (Ok(change), None) => recap.changes.push((change, None)),
                (Ok(change), Some(at)) if matches!(piece, Piece::Name(_)) => recap.changes[at].0 = change,
                (Ok(_), Some(_)) => {}
                (Err(error), _) => recap.dropped.push(format!("{}: {error:#}", piece.subject())),
            }
        }
        Ok(recap)
    }

    fn vetted(&self, piece: &Piece, checker: &Checker, turn: &Turn) -> Result<Change> {
        // The dead may have died in this very session.
        let findings = checker.check(turn, &piece.prose());
        match findings.iter().find(|finding| finding.level == Level::Error && finding.rule != Rule::DeadNpc) {
            Some(finding) => Err(anyhow!("{}", finding.harmless_message())),
            None => piece.plan(self.campaign, &self.planner, turn.message.prose().text),
        }
    }

    /// The player characters, and those whom the text names most.
    fn people(&self, text: &str) -> Vec<EntityId> {
        let campaign = self.campaign;
        let mut counts = std::collections::BTreeMap::<EntityId, usize>::new();
        let named = campaign
            .find_names(&Prose::read(text))
            .into_iter()
            .filter(|found| found.certainty == crate::campaign::Certainty::Sure);
        for id in named.flat_map(|found| found.ids).filter(|id| campaign[*id].kind == Kind::Npc) {
            *counts.entry(id).or_default() += 1;
        }
        let mut npcs: Vec<EntityId> = counts.keys().copied().collect();
        npcs.sort_by_key(|id| std::cmp::Reverse(counts[id]));
        campaign.of_kind(Kind::Pc).take(MOST_PEOPLE / 2).chain(npcs).take(MOST_PEOPLE).collect()
    }

    /// How someone stands, counting what earlier parts have proposed.
    fn sheet(&self, id: EntityId, so_far: &Proposal) -> Value {
        let entity = &self.campaign[id];
        let text = |field| entity.text(field).map(|text| clip(&text, 200));
        let (hp, gold) = so_far.numbers(&entity.name);
        json!({
            "name": entity.name,
            "is_pc": entity.kind == Kind::Pc,
            "hp": hp.map(|hp| hp.to_string()).or(text(Field::Hp)),
            "gold": gold.map(|gold| gold.to_string()).or(text(Field::Gold)),
            "inventory": text(Field::Inventory),
        })
    }
}
