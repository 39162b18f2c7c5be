//! The variables that templates are given. `docs/context.md` documents them.

use serde::Serialize;

use super::piece::{Content, Piece, Section};
use crate::campaign::{Campaign, EntityId, Field, Kind, Passage, PassageId, Status, capitalised};
use crate::reading::Tally;
use crate::scene::SceneKind;
use crate::story::Turn;
use crate::text::clip;
use crate::vault::visibility::Visibility;

#[derive(Debug, Default, Serialize)]
pub(super) struct View {
    setting: Option<String>,
    day: Option<String>,
    time: Option<String>,
    when: Option<String>,
    premise: Vec<String>,
    scenario: Option<Entry>,
    pcs: Vec<Entry>,
    place: Option<Entry>,
    came_from: Option<String>,
    present: Vec<Entry>,
    moments: Vec<String>,
    threads: Vec<Entry>,
    events: Vec<String>,
    pub references: Vec<Entry>,
    history: Vec<String>,
    dead: Vec<String>,
    kind: Option<SceneKind>,
}

#[derive(Debug, Serialize)]
pub(super) struct Entry {
    name: String,
    status: Option<String>,
    disposition: Option<String>,
    hp: Option<String>,
    /// Short facts for the name's line.
    summary: String,
    lines: Vec<String>,
}

impl View {
    pub fn new(turn: &Turn, pieces: &[&Piece]) -> Self {
        let campaign = turn.campaign;
        let clock = &turn.state.clock;
        let mut view = Self {
            setting: campaign
                .setting()
                .or_else(|| {
                    Some(
                        campaign[campaign
                            .containers(turn.scene.place.or(turn.state.came_from)?)
                            .into_iter()
                            .rfind(|id| campaign.shows(*id))?]
                        .name
                        .clone(),
                    )
                })
                .or_else(|| turn.scene.place.filter(|id| campaign.is_wide(*id)).map(|id| campaign[id].name.clone()))
                .or_else(|| campaign.fact(Field::Name))
                .map(|name| clip(&name, 100)),
            when: clock.describe().map(|when| capitalised(&when)),
            day: clock.day.clone(),
            time: clock.time.clone(),
            came_from: turn.left.as_ref().and_then(|left| left.place).map(|id| campaign[id].name.clone()),
            ..Self::default()
        };
        let mut groups: Vec<(Section, EntityId, Vec<PassageId>)> = Vec::new();
        for piece in pieces {
            let (section, id, passage) = match piece.content {
                Content::Name(section, id) => (section, id, None),
                Content::Passage(section, id) => (section, id.entity, Some(id)),
                Content::Lent(section, host, id) => (section, host, Some(id)),
                Content::Guidance => {
                    view.kind = Some(turn.kind);
                    continue;
                }
            };
            match groups.iter_mut().find(|group| (group.0, group.1) == (section, id)) {
                Some(group) => group.2.extend(passage),
                None => groups.push((section, id, passage.into_iter().collect())),
            }
        }
        groups.sort_by_key(|(section, id, _)| *section == Section::Threads && campaign[*id].status() != Status::Urgent);
        let mut events = Vec::new();
        for (section, id, mut passages) in groups {
            passages.sort_by_key(|passage| (passage.entity != id, *passage));
            match section {
                Section::Events => events.extend(passages),
                _ => view.add(turn, section, id, &passages),
            }
        }
        view.events =
            campaign.events().iter().filter(|id| events.contains(id)).map(|id| event(campaign, *id)).collect();
        view
    }

    fn add(&mut self, turn: &Turn, section: Section, id: EntityId, passages: &[PassageId]) {
        let campaign = turn.campaign;
        let entry = || Entry::new(turn, section, id, passages);
        let name = || campaign[id].name.clone();
        match section {
            Section::Premise => self.premise.extend(lines(campaign, passages)),
            Section::Scenario => self.scenario = Some(entry()),
            Section::Pcs => self.pcs.push(entry()),
            Section::Place => self.place = Some(entry()),
            Section::Present => self.present.push(entry()),
            Section::Moments => {
                self.moments.extend(passages.iter().map(|hook| format!("{}: {}", name(), campaign[*hook].text)))
            }
            Section::Threads => self.threads.push(entry()),
            Section::References | Section::Events => self.references.push(entry()),
            Section::History if campaign[id].kind == Kind::Location => self.history.push(name()),
            Section::History => self.dead.push(name()),
        }
    }
}

fn event(campaign: &Campaign, id: PassageId) -> String {
    let (passage, session) = (&campaign[id], campaign.session_name(id.entity));
    let when = match campaign[id.entity].kind {
        Kind::Session => Some(session.as_str()),
        _ => passage.label.as_deref(),
    };
    // Of a long trail of headings, the last ones say when.
    let when = when.map(|when| when.rmatch_indices(", ").nth(1).map_or(when, |(at, _)| &when[at + 2..]));
    when.map_or_else(|| passage.text.clone(), |when| format!("{when}: {}", passage.text))
}

/// The order in which a narrator wants a person's topics.
fn order(passage: &Passage) -> usize {
    const FIRST: [Field; 7] = [
        Field::NarrativeState,
        Field::Role,
        Field::Species,
        Field::Personality,
        Field::Voice,
        Field::Relationship,
        Field::RecentContext,
    ];
    let is_opening = passage.label.is_none() || passage.topic == Some(Field::Description);
    if is_opening { 1 } else { FIRST.iter().position(|field| Some(*field) == passage.topic).unwrap_or(FIRST.len()) }
}

/// One line for each label, however many passages stand under it.
fn lines(campaign: &Campaign, passages: &[PassageId]) -> Vec<String> {
    let mut passages = passages.to_vec();
    if passages.first().is_some_and(|id| campaign[id.entity].kind.is_person()) {
        passages.sort_by_key(|id| order(&campaign[*id]));
    }
    let label = |id: &PassageId| {
        let passage = &campaign[*id];
        match &passage.label {
            _ if campaign.visibility_of(*id) == Visibility::Secret => Some("Secret".to_owned()),
            _ if campaign.visibility_of(*id) == Visibility::Withheld => Some("Not yet told".to_owned()),
            _ if passage.topic == Some(Field::Secret) => Some("Known to the party".to_owned()),
            label => label.clone(),
        }
    };
    let line = |group: &[PassageId]| {
        let mut text = label(&group[0]).map(|label| format!("{label}:")).unwrap_or_default();
        for id in group {
            let joint = if text.is_empty() {
                ""
            } else if text.ends_with(char::is_alphanumeric) {
                "; "
            } else {
                " "
            };
            text.extend([joint, &campaign[*id].text]);
        }
        text
    };
    passages.chunk_by(|a, b| label(a) == label(b)).map(line).collect()
}

impl Entry {
    fn new(turn: &Turn, section: Section, id: EntityId, passages: &[PassageId]) -> Self {
        let (campaign, state) = (turn.campaign, &turn.state);
        let entity = &campaign[id];
        let short = |field| entity.text(field).map(|text| clip(&text, 60));
        let number = |tally: Tally| match state.sheet(id).and_then(|sheet| sheet.numbers.get(&tally)) {
            Some((Some(value), Some(_))) => Some(value.to_string()),
            Some((None, _)) if let Some(last) = state.sheet(id).and_then(|it| it.last_known.get(&tally)) => {
                Some(last.to_string())
            }
            _ => short(tally.field()),
        };
        let hp = number(Tally::Hp).map(|hp| short(Field::MaxHp).map_or(hp.clone(), |most| format!("{hp}/{most}")));
        let outer = |word: &str, most: usize| {
            let names: Vec<&str> = campaign
                .containers(id)
                .into_iter()
                .take_while(|outer| campaign.shows(*outer))
                .take(most)
                .map(|outer| campaign[outer].name.as_str())
                .collect();
            (!names.is_empty()).then(|| format!("{word} {}", names.join(", in ")))
        };
        let is_here = section != Section::References;
        let summary = match entity.kind {
            Kind::Pc => vec![
                short(Field::Class),
                short(Field::Pronouns),
                hp.as_ref().map(|hp| format!("HP {hp}")),
                number(Tally::Gold).map(|gold| format!("gold {gold}")),
                number(Tally::Level).map(|level| format!("level {level}")),
            ],
            Kind::Npc if is_here => vec![
                short(Field::Pronouns),
                short(Field::Class),
                entity.text(Field::NeverSays).map(|words| format!("never says: {}", clip(&words, 160))),
            ],
            Kind::Npc => vec![
                short(Field::Pronouns),
                outer("at", 1).filter(|_| entity.status() == Status::Active && state.standing(id).is_none()),
            ],
            Kind::Location if campaign.is_history(id) => vec![Some("only history".to_owned())],
            Kind::Location => vec![short(Field::Kind), outer("in", if is_here { 4 } else { 1 })],
            Kind::Scenario => vec![entity.text(Field::Goal).map(|goal| clip(&goal, 300))],
            _ => Vec::new(),
        };
        let has_lost = state.sheet(id).is_some_and(|sheet| sheet.items.iter().any(|item| item.cite.is_some()));
        let is_current = |it: &PassageId| !has_lost || campaign[*it].topic != Some(Field::Inventory);
        let written = entity.status_fact().map(|fact| clip(&fact.text(), 40));
        let status = match (entity.kind, entity.status()) {
            (Kind::Thread, Status::Urgent) => Some("urgent".to_owned()),
            (Kind::Thread, Status::Resolved) => Some("resolved".to_owned()),
            (Kind::Npc, Status::Active | Status::Missing) if state.is_dead(campaign, id) => Some("dead".to_owned()),
            (Kind::Npc, _) => written.or(Some("active".to_owned())),
            (Kind::Pc, Status::Dead | Status::Missing | Status::Retired) => written,
            _ => None,
        };
        Self {
            name: clip(&entity.name, 160),
            status,
            disposition: short(Field::Disposition),
            hp,
            summary: summary.into_iter().flatten().collect::<Vec<_>>().join("; "),
            lines: lines(campaign, &passages.iter().copied().filter(is_current).collect::<Vec<_>>()),
        }
    }
}
