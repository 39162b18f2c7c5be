//! What a recording rests on: the state that it was made in, and the facts that the model was given.
//!
//! Play moves the state and adds to the notes, and neither makes an old reply wrong. A fact that is gone may.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::digest::digest;
use super::state::link;
use crate::campaign::{Amendment, Campaign, Certainty, EntityId, Field, Kind, Passage, PassageId};
use crate::scene::SceneRecord;
use crate::text::{Prose, clip};
use crate::vault::visibility::Cue;

/// The keys that a block shows beside a name.
const NAME_LINE: [Field; 8] = [
    Field::Class,
    Field::Pronouns,
    Field::NeverSays,
    Field::Kind,
    Field::Parent,
    Field::Goal,
    Field::Setting,
    Field::Era,
];
const WITHHELD: &str = "(a line that is withheld)";

/// Each entity in a prompt, with its passages there.
pub(super) type Drawn = BTreeMap<EntityId, Vec<PassageId>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Basis {
    /// Of each turn. The first is before any.
    pub scenes: Vec<SceneRecord>,
    subjects: Vec<Subject>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Subject {
    name: String,
    path: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    state: BTreeMap<Field, Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    facts: Vec<String>,
    /// Digests of the facts that a mark covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sealed: Vec<String>,
    /// Digests of the secrets that the party did not know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unrevealed: Vec<String>,
}

/// How one note differs from what the model was given.
pub(super) struct Difference {
    pub path: String,
    pub gone: Vec<String>,
    pub new: Vec<String>,
}

fn state_fields() -> impl Iterator<Item = Field> {
    Field::VARIANTS.iter().filter_map(|name| name.parse().ok()).filter(|field: &Field| field.is_state())
}

fn state(campaign: &Campaign, id: EntityId) -> BTreeMap<Field, Vec<String>> {
    let (entity, name) = (&campaign[id], |id| campaign.reference(id));
    let values = |field| match field {
        Field::Location => campaign.place_of(id).filter(|it| campaign.shows(*it)).map(|place| vec![name(place)]),
        Field::Companions => {
            Some(campaign.referents(entity.fact(field)?, id, Kind::PEOPLE).into_iter().map(name).collect())
        }
        Field::Status => entity.status_fact().map(|fact| fact.values.clone()),
        _ => entity.fact(field).map(|fact| fact.values.clone()),
    };
    state_fields().filter_map(|field| Some((field, values(field)?))).collect()
}

/// A day's events are marked only until it comes.
fn is_marked(passage: &Passage) -> bool {
    passage.secrecy.ground.is_some_and(|ground| !matches!(ground.cue, Cue::Day(_)))
}

fn worded(passage: &Passage) -> String {
    if passage.is_key { passage.labelled() } else { passage.text.clone() }
}

fn name_line(campaign: &Campaign, id: EntityId) -> impl Iterator<Item = String> {
    NAME_LINE.into_iter().filter_map(move |field| Some(format!("{field}: {}", campaign[id].text(field)?)))
}

impl Subject {
    /// Its state alone.
    fn new(campaign: &Campaign, id: EntityId) -> Self {
        let (entity, is_open) = (&campaign[id], campaign[id].ground.is_none());
        let unrevealed = entity.secrets().into_iter().filter(|it| !campaign.is_known_to_party(&it.known_to));
        Self {
            name: entity.name.clone(),
            path: entity.path.to_string(),
            state: if is_open { state(campaign, id) } else { BTreeMap::new() },
            unrevealed: unrevealed.map(|secret| digest([secret.text])).collect(),
            ..Self::default()
        }
    }

    fn drawn(campaign: &Campaign, id: EntityId, passages: &[PassageId]) -> Self {
        let mut subject = Self::new(campaign, id);
        let passages = passages.iter().map(|it| &campaign[*it]).filter(|it| !it.topic.is_some_and(Field::is_state));
        let lines = name_line(campaign, id).map(|line| (line, false));
        for (line, is_sealed) in lines.chain(passages.map(|it| (worded(it), is_marked(it)))) {
            match is_sealed || campaign[id].ground.is_some() {
                true => subject.sealed.push(digest([line])),
                false => subject.facts.push(line),
            }
        }
        subject
    }

    /// Its note may have been moved.
    fn find(&self, campaign: &Campaign) -> Option<EntityId> {
        let is_same = |id: &EntityId| campaign[*id].name == self.name && campaign[*id].path.as_str() == self.path;
        campaign
            .find(&self.name, &[])
            .filter(is_same)
            .or_else(|| campaign.ids().find(is_same))
            .or_else(|| campaign.find(&self.name, &[]))
    }

    fn amendments(&self, campaign: &Campaign, id: EntityId) -> Vec<Amendment> {
        let now = state(campaign, id);
        let moved =
            state_fields().filter(|field| campaign[id].ground.is_none() && now.get(field) != self.state.get(field));
        let amendment = |field| {
            let value = |text: &String| match field {
                Field::Location => Some(link(campaign, campaign.find(text, &[Kind::Location])?)),
                Field::Companions => Some(link(campaign, campaign.find(text, Kind::PEOPLE)?)),
                _ => Some(text.clone()),
            };
            Amendment::Field(field, self.state.get(&field).into_iter().flatten().filter_map(value).collect())
        };
        let secrets = campaign[id].secrets().into_iter().enumerate();
        let told = secrets.filter(|(_, it)| {
            campaign.is_known_to_party(&it.known_to) && self.unrevealed.contains(&digest([&it.text]))
        });
        moved.map(amendment).chain(told.map(|(index, _)| Amendment::Secret { index, is_revealed: false })).collect()
    }

    /// Its facts that the notes no longer have. `whole` tells those that have been made secret.
    fn gone(&self, campaign: &Campaign, whole: &Campaign) -> Vec<String> {
        let lines = |campaign: &Campaign| -> Vec<String> {
            let of = |id| name_line(campaign, id).chain(campaign.passages(id).map(|it| worded(&campaign[it])));
            self.find(campaign).into_iter().flat_map(of).collect()
        };
        let open = lines(campaign);
        // A paragraph may have grown, but a key's value is one fact.
        let holds = |lines: &[String], fact: &String| {
            lines.iter().any(|line| line == fact || fact.ends_with(['.', '!', '?']) && line.contains(fact))
        };
        let told = |fact: &String| if holds(&lines(whole), fact) { WITHHELD.to_owned() } else { fact.clone() };
        let sealed = self.sealed.iter().filter(|it| open.iter().all(|line| digest([line]) != **it));
        self.facts.iter().filter(|it| !holds(&open, it)).map(told).chain(sealed.map(|_| WITHHELD.to_owned())).collect()
    }

    fn state_lines(&self) -> Vec<String> {
        self.state.iter().map(|(field, values)| format!("{}'s {field}: {}", self.name, values.join(", "))).collect()
    }
}

impl Basis {
    pub fn new(campaign: &Campaign, scenes: Vec<SceneRecord>, drawn: &Drawn) -> Self {
        let subjects = drawn.iter().map(|(id, passages)| Subject::drawn(campaign, *id, passages)).collect();
        let present: Vec<EntityId> = scenes.iter().flat_map(|it| it.scene(campaign).people()).collect();
        let mut basis = Self { scenes, subjects };
        basis.pin(campaign, present);
        basis
    }

    /// A reply is judged by the state of all whom it names, in the prompt or not.
    pub fn pin_those_in(&mut self, campaign: &Campaign, reply: &str) {
        let names = campaign.find_names(&Prose::read(reply)).into_iter().filter(|it| it.certainty == Certainty::Sure);
        self.pin(campaign, names.flat_map(|it| it.ids).filter(|id| campaign.shows(*id)).collect());
    }

    fn pin(&mut self, campaign: &Campaign, ids: Vec<EntityId>) {
        for id in ids {
            if self.subject(campaign, id).is_none() {
                self.subjects.push(Subject::new(campaign, id));
            }
        }
    }

    fn subject(&self, campaign: &Campaign, id: EntityId) -> Option<&Subject> {
        self.subjects.iter().find(|it| it.name == campaign[id].name && it.path == campaign[id].path.as_str())
    }

    /// What takes today's campaign back to the state of the recording.
    pub fn amendments(&self, campaign: &Campaign) -> Vec<(EntityId, Amendment)> {
        let pinned: Vec<_> = self.subjects.iter().filter_map(|it| Some((it.find(campaign)?, it))).collect();
        let own = pinned.iter().flat_map(|(id, it)| it.amendments(campaign, *id).into_iter().map(|each| (*id, each)));
        let places = self.scenes.iter().filter_map(|scene| scene.scene(campaign).place);
        let here = places.flat_map(|place| campaign.located_at(place, Kind::Npc));
        let newcomers = here.filter(|id| pinned.iter().all(|(known, _)| known != id));
        own.chain(newcomers.map(|id| (id, Amendment::Field(Field::Location, vec!["nowhere".to_owned()])))).collect()
    }

    /// How what is `drawn` on today differs, note by note.
    pub fn differences(&self, campaign: &Campaign, whole: &Campaign, drawn: &Drawn) -> Vec<Difference> {
        let mut all: BTreeMap<String, (Vec<String>, Vec<String>)> = BTreeMap::new();
        for subject in &self.subjects {
            all.entry(subject.path.clone()).or_default().0.extend(subject.gone(campaign, whole));
        }
        for (id, passages) in drawn {
            let (now, blank) = (Subject::drawn(campaign, *id, passages), Subject::default());
            let then = self.subject(campaign, *id).unwrap_or(&blank);
            let (before, after) = (then.state_lines(), now.state_lines());
            let (gone, new) = all.entry(now.path).or_default();
            gone.extend(before.iter().filter(|line| !after.contains(line)).cloned());
            new.extend(after.into_iter().filter(|line| !before.contains(line)));
            new.extend(now.facts.into_iter().filter(|fact| !then.facts.contains(fact)));
        }
        let each = all.into_iter().map(|(path, (gone, new))| Difference { path, gone, new });
        each.filter(|it| !it.gone.is_empty() || !it.new.is_empty()).collect()
    }

    /// The paths of the notes that have lost a fact.
    pub fn undermined(&self, campaign: &Campaign, whole: &Campaign) -> Vec<&str> {
        self.subjects.iter().filter(|it| !it.gone(campaign, whole).is_empty()).map(|it| it.path.as_str()).collect()
    }
}

impl Difference {
    pub fn lines(&self) -> impl Iterator<Item = String> {
        const MOST: usize = 6;
        let side = |sign: char, lines: &[String]| {
            let more = lines.len().checked_sub(MOST + 1).map(|more| format!("  {sign} and {} more", more + 1));
            lines.iter().take(MOST).map(|line| format!("  {sign} {}", clip(line, 400))).chain(more).collect::<Vec<_>>()
        };
        [self.path.clone()].into_iter().chain(side('-', &self.gone)).chain(side('+', &self.new))
    }
}
