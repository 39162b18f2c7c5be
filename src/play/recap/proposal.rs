//! The model's answer, and the separate changes that it comes to.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use strum::IntoEnumIterator;

use crate::campaign::{EntityId, Field, Kind, PassageId};
use crate::model::shape::{list, object, text};
use crate::play::acceptance;
use crate::story::Story;
use crate::text::{clip, fold_phrase};
use crate::update::{Account, Change, Clock, Planner, Value};

pub(super) const LONGEST: usize = 200;
const DISPOSITIONS: [&str; 4] = ["intimate-ally", "ally", "neutral", "hostile"];

#[derive(Debug, Deserialize)]
pub(super) struct Answer {
    /// Read one by one, so that a bad one does not take the others with it.
    pub changes: Vec<Json>,
    #[serde(default)]
    pub summary: String,
}

/// As `prompts/recap.md` explains them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::EnumIter)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Sort {
    Event,
    State,
    Disposition,
    Dies,
    Hp,
    Gold,
    Gains,
    Loses,
    ThreadOpened,
    ThreadResolved,
    HookPlayed,
    Learned,
    NewNpc,
    NewLocation,
    NewFaction,
    NewItem,
}

/// One thing to accept or decline.
#[derive(Debug, Deserialize)]
pub(super) struct Piece {
    pub kind: Sort,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub text: String,
    pub quote: String,
}

/// `most` only keeps a small model from running on past the tokens that it has.
pub(super) fn schema(most: usize) -> Json {
    let kind = json!({ "type": "string", "enum": Sort::iter().collect::<Vec<_>>() });
    let change = json!({ "kind": kind, "name": text(60), "text": text(LONGEST), "quote": text(LONGEST) });
    object(json!({ "changes": list(object(change), 0, most), "summary": text(3 * LONGEST) }))
}

impl Sort {
    pub fn new_kind(self) -> Option<Kind> {
        match self {
            Self::NewNpc => Some(Kind::Npc),
            Self::NewLocation => Some(Kind::Location),
            Self::NewFaction => Some(Kind::Faction),
            Self::NewItem => Some(Kind::Item),
            _ => None,
        }
    }
}

impl Piece {
    /// What it is about, as the story's own changes name it.
    pub fn matter(&self) -> String {
        let field = match self.kind {
            Sort::State => "state",
            Sort::Disposition => "disposition",
            Sort::Dies => "status",
            Sort::Hp => "hp",
            Sort::Gold => "gold",
            Sort::Gains | Sort::Loses => "inventory",
            Sort::Event | Sort::Learned => return "an event".to_owned(),
            Sort::HookPlayed => return "a hook".to_owned(),
            _ => return clip(&self.name, 60),
        };
        format!("{}'s {field}", clip(&self.name, 60))
    }

    /// Of two with the same key, the later is right.
    pub fn key(&self) -> String {
        let is_one_of_many = matches!(self.kind, Sort::Event | Sort::Learned | Sort::Gains | Sort::Loses);
        fold_phrase(&format!("{:?} {} {}", self.kind, self.name, if is_one_of_many { &self.text } else { "" }))
    }

    /// The words of its own that would go in the notes.
    pub fn prose(&self) -> String {
        match self.kind {
            Sort::Event
            | Sort::Learned
            | Sort::State
            | Sort::Gains
            | Sort::Loses
            | Sort::ThreadOpened
            | Sort::ThreadResolved => self.text.clone(),
            _ if self.kind.new_kind().is_some() => format!("{}\n\n{}", self.name, self.text),
            _ => String::new(),
        }
    }

    /// The hook that it names by its place in `hooks`, from 1.
    pub fn hook(&self, hooks: &[PassageId]) -> Option<PassageId> {
        let number: usize = self.name.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
        hooks.get(number.checked_sub(1)?).copied().filter(|_| self.kind == Sort::HookPlayed)
    }

    pub fn plan(&self, story: &Story, planner: &Planner, hooks: &[PassageId]) -> Result<Change> {
        let (campaign, Self { name, text, .. }) = (planner.campaign(), self);
        let set = |id: EntityId, field, text: &str| planner.set(id, field, &Value::Text(text.to_owned()));
        let of_kind = |kind| campaign.lookup(name, &[kind]);
        match self.kind {
            Sort::Event | Sort::Learned => planner.log(text, &Clock::default()),
            Sort::State => {
                let id = campaign.lookup(name, Kind::PEOPLE)?;
                set(id, if campaign[id].kind == Kind::Pc { Field::NarrativeState } else { Field::RecentContext }, text)
            }
            Sort::Disposition => {
                let word = fold_phrase(text).replace(' ', "-");
                ensure!(DISPOSITIONS.contains(&word.as_str()), "it is none of {}", DISPOSITIONS.join(", "));
                set(of_kind(Kind::Npc)?, Field::Disposition, &word)
            }
            Sort::Dies => set(campaign.lookup(name, Kind::PEOPLE)?, Field::Status, "dead"),
            Sort::Hp | Sort::Gold => {
                let (id, field) = (of_kind(Kind::Pc)?, if self.kind == Sort::Hp { Field::Hp } else { Field::Gold });
                ensure!(campaign[id].fact(field).is_some(), "their note does not keep it");
                let number: u32 = text.trim().parse().ok().context("it is no number")?;
                let most = campaign[id].text(Field::MaxHp).and_then(|most| most.parse().ok());
                ensure!(field == Field::Gold || number <= most.unwrap_or(u32::MAX), "{number} is out of range");
                set(id, field, &number.to_string())
            }
            Sort::Gains => planner.set(of_kind(Kind::Pc)?, Field::Inventory, &Value::with(vec![text.clone()])),
            Sort::Loses => planner.set(of_kind(Kind::Pc)?, Field::Inventory, &Value::without(vec![text.clone()])),
            Sort::ThreadOpened => {
                planner.accept(name, Kind::Thread, &Account { description: text.clone(), ..Account::default() })
            }
            Sort::ThreadResolved => {
                let id = of_kind(Kind::Thread)?;
                let how = (!text.is_empty())
                    .then(|| planner.log(&format!("{} – {text}", campaign[id].name), &Clock::default()));
                planner.join([set(id, Field::Status, "resolved")].into_iter().chain(how).collect::<Result<_>>()?)
            }
            Sort::HookPlayed => planner.tick(self.hook(hooks).context("there is no such hook")?),
            sort => match sort.new_kind() {
                Some(kind) if name.starts_with(|c: char| !c.is_lowercase()) => {
                    acceptance::plan(story, planner, name, kind, text)
                }
                _ => bail!("it is no name"),
            },
        }
    }
}
