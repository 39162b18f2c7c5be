//! Listing, showing and searching, which the commands and the MCP tools answer alike.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use crate::campaign::{
    Aspect, Audience, Campaign, Entity, EntityId, Fact, Field, Kind, Known, Origin, PassageId, Query, Secret, Trait,
};
use crate::reading::{Tie, profile, ties};
use crate::text::fold_phrase;
use crate::vault::NotePath;
use crate::vault::visibility::Visibility;

/// By kind and then name. With no kind, all that are someone or something in the story.
pub fn list(campaign: &Campaign, kind: Option<Kind>) -> Vec<&Entity> {
    let is_wanted =
        |own: Kind| kind.map_or(!matches!(own, Kind::Note | Kind::Timeline | Kind::Campaign), |wanted| wanted == own);
    let mut entities: Vec<&Entity> =
        campaign.ids().map(|id| &campaign[id]).filter(|entity| is_wanted(entity.kind)).collect();
    entities.sort_by_cached_key(|entity| (entity.kind, fold_phrase(&entity.name)));
    entities
}

/// One page of a list.
pub fn listing(entities: &[&Entity], offset: usize, limit: usize) -> Value {
    let page: Vec<Value> = entities.iter().copied().skip(offset).take(limit).map(outline).collect();
    json!({ "entities": page, "total": entities.len() })
}

fn outline(entity: &Entity) -> Value {
    json!({
        "name": entity.name,
        "kind": entity.kind,
        "path": entity.path,
        "line": entity.line,
        "aliases": entity.aliases,
        "status": entity.status_text(),
    })
}

/// What the campaign's audience may know of one entity.
pub struct Profile<'a> {
    campaign: &'a Campaign,
    pub entity: &'a Entity,
    pub facts: Vec<Fact>,
    pub passages: Vec<PassageId>,
    /// How many of its secrets are not among the passages.
    pub withheld: usize,
    /// The first and the last passage of the sessions that name it.
    pub appearances: Option<[PassageId; 2]>,
    pub ties: Vec<Tie>,
    /// The further notes on it.
    pub annexes: Vec<&'a NotePath>,
    /// For each of its unrevealed secrets that anyone knows, its number and who.
    pub knowers: Vec<(usize, Vec<String>)>,
}

impl<'a> Profile<'a> {
    pub fn of(campaign: &'a Campaign, name: &str) -> Result<Self> {
        let id = campaign.lookup(name, &[])?;
        ensure!(campaign.shows(id), "the note on `{name}` is for the game master; --secrets shows it");
        let passages: Vec<PassageId> = campaign.passages(id).collect();
        let withheld = campaign.secrets_of(id).filter(|secret| !passages.contains(secret)).count();
        let secrets = (1..).zip(campaign[id].secrets()).filter(|(_, it)| !campaign.is_known_to_party(&it.known_to));
        // Who knows a secret is itself a clue to it.
        let secrets = secrets.filter(|(_, it)| campaign.audience == Audience::GameMaster && !it.known_to.is_empty());
        let appearance = |is_first: bool| {
            let mut all = campaign.appearances(id).filter(|_| campaign[id].kind <= Kind::Thread);
            if is_first { all.next() } else { all.next_back() }
        };
        Ok(Self {
            campaign,
            entity: &campaign[id],
            facts: facts(campaign, id),
            passages,
            withheld,
            appearances: appearance(true).zip(appearance(false)).map(Into::into),
            ties: if campaign[id].kind.is_person() { ties(campaign, id) } else { Vec::new() },
            annexes: campaign.annexes(id).map(|note| &campaign[note].path).collect(),
            knowers: secrets.map(|(number, it)| (number, campaign.knowers(&it.known_to))).collect(),
        })
    }

    pub fn to_json(&self) -> Value {
        let passage = |id: &PassageId| {
            let (passage, is_secret) = (&self.campaign[*id], self.campaign.visibility_of(*id) > Visibility::Narrator);
            json!({ "label": passage.label, "text": passage.text, "line": passage.line, "secret": is_secret })
        };
        let mut answer = outline(self.entity);
        answer["kind_origin"] = json!(self.entity.kind_origin);
        let fact = |Fact { field, values, line, origin, .. }: &Fact| json!({ "field": field, "values": values, "line": line, "origin": origin });
        answer["facts"] = self.facts.iter().map(fact).collect();
        answer["passages"] = self.passages.iter().map(passage).collect();
        let seen = |id: PassageId| {
            let (session, passage) = (&self.campaign[id.entity], &self.campaign[id]);
            json!({ "session": session.name, "path": session.path, "line": passage.line, "text": passage.text })
        };
        answer["first_appearance"] = self.appearances.map(|[first, _]| seen(first)).into();
        answer["last_appearance"] = self.appearances.map(|[_, last]| seen(last)).into();
        let tie = |Tie { other, label, line, .. }: &Tie| json!({ "name": self.campaign[*other].name, "path": self.campaign[*other].path, "as": label, "line": line });
        answer["relations"] = self.ties.iter().map(tie).collect();
        answer["other_notes"] = json!(self.annexes);
        answer["secrets_known"] =
            self.knowers.iter().map(|(number, names)| json!({ "number": number, "known_to": names })).collect();
        answer["secrets_withheld"] = self.withheld.into();
        answer
    }
}

/// The stated facts, then those that the checker has drawn from prose or folders.
fn facts(campaign: &Campaign, id: EntityId) -> Vec<Fact> {
    let entity = &campaign[id];
    let is_short = |fact: &&Fact| {
        !matches!(fact.field, Field::Type | Field::Tags | Field::Aliases | Field::Name | Field::Mechanics)
            && (!fact.field.is_prose() || fact.field == Field::Species)
    };
    let mut facts: Vec<Fact> = entity.facts.iter().filter(is_short).cloned().collect();
    let mut add = |field: Field, value: String, line: usize, origin: Origin| {
        if entity.facts.iter().all(|fact| fact.field != field || field.is_prose() && field != Field::Species) {
            facts.push(Fact::new(field, value, line, origin));
        }
    };
    if let Some(found) =
        campaign.whereabouts(id).filter(|found| found.origin >= Origin::Folder && campaign.shows(found.place))
    {
        add(
            if entity.kind == Kind::Location { Field::Parent } else { Field::Location },
            campaign[found.place].name.clone(),
            found.line,
            found.origin,
        );
    }
    for Known { about, what, line } in &profile(campaign, id).facts {
        let (field, value) = match what {
            Trait::Pronoun(gender) => (Field::Pronouns, gender.to_string()),
            Trait::Is(Aspect::Species, values) => {
                (Field::Species, values.first().copied().unwrap_or_default().to_owned())
            }
            Trait::Looks(look) if !look.feature.ends_with("growth") => {
                (Field::Appearance, format!("{}: {}", look.feature, look.values.join(" or ")))
            }
            Trait::Kin(relation, of) => {
                (Field::Connections, format!("{} is {}'s {relation}", campaign[*about].name, campaign[*of].name))
            }
            _ => continue,
        };
        add(field, value, *line, Origin::Prose);
    }
    facts
}

#[derive(Serialize)]
pub struct Found<'a> {
    pub results: Vec<Hit<'a>>,
}

#[derive(Serialize)]
pub struct Hit<'a> {
    pub name: &'a str,
    pub path: &'a NotePath,
    pub line: usize,
    pub text: String,
    pub canon: bool,
}

pub fn search<'a>(campaign: &'a Campaign, words: &str, limit: usize) -> Found<'a> {
    // A note seldom repeats its own name, so the one that is named leads with its opening.
    let named = campaign.lookup(words, &[]).ok().and_then(|id| {
        campaign.passages(id).min_by_key(|passage| campaign[*passage].topic.is_some_and(|topic| topic != Field::Role))
    });
    let found = campaign
        .search(&Query::exact(words), limit)
        .passages
        .into_iter()
        .map(|(id, _)| id)
        .filter(|id| Some(*id) != named);
    let from_notes = named.into_iter().chain(found).map(|id| {
        let (entity, passage) = (&campaign[id.entity], &campaign[id]);
        Hit { name: &entity.name, path: &entity.path, line: passage.line, text: passage.labelled(), canon: true }
    });
    let recalled = campaign.recall(&Query::exact(words), limit);
    let from_play = recalled.iter().map(|(path, memory)| Hit {
        name: "From play, not canon",
        path,
        line: memory.line,
        text: memory.text.clone(),
        canon: false,
    });
    // Canon comes first, but leaves room for a few of these.
    let room = limit - recalled.len().min(limit / 3);
    Found { results: from_notes.take(room).chain(from_play).take(limit).collect() }
}

#[derive(Serialize)]
pub struct SecretList<'a> {
    pub name: &'a str,
    pub path: &'a NotePath,
    pub secrets: Vec<ListedSecret>,
}

#[derive(Serialize)]
pub struct ListedSecret {
    pub number: usize,
    pub line: usize,
    pub revealed: bool,
    pub known_to: Vec<String>,
    /// `None` when it is withheld.
    pub text: Option<String>,
}

/// An entity's secrets, by the numbers that reveal them.
pub fn secrets(campaign: &Campaign, id: EntityId, audience: Audience) -> SecretList<'_> {
    let entity = &campaign[id];
    let listed = |(number, Secret { text, line, known_to, .. })| {
        let revealed = campaign.is_known_to_party(&known_to);
        let text = (revealed || audience == Audience::GameMaster).then_some(text);
        ListedSecret {
            number,
            line,
            revealed,
            known_to: known_to
                .names
                .into_iter()
                .chain(known_to.except.iter().map(|name| format!("not {name}")))
                .collect(),
            text,
        }
    };
    SecretList { name: &entity.name, path: &entity.path, secrets: (1..).zip(entity.secrets()).map(listed).collect() }
}
