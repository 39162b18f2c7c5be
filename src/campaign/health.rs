//! What is broken or lacking in a campaign's notes.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::entity::link_key;
use super::{Campaign, EntityId, Field, Kind, Origin, Status, withheld};
use crate::text::vocabulary::NOWHERE;
use crate::text::{FastMap, bare_name, fold_phrase, nearest};
use crate::vault::cache::Digest;
use crate::vault::{NotePath, Problem, SETTINGS_FILE, link, plain_text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Ailment {
    /// The file or its frontmatter could not be read whole.
    Unreadable,
    /// A pattern in `canon.yaml` matches nothing.
    IdlePattern,
    DifferingFacts,
    DeadButActive,
    DeadButActs,
    StaleLocation,
    ResolvedButOpen,
    TwoSpellings,
    UnnotedName,
    RepeatedSecret,
    DoubtfulMark,
    UnknownLocation,
    PlaceCycle,
    ClashingNames,
    BrokenLink,
}

impl Ailment {
    /// Obsidian users link to notes that they mean to write, and a doubt may be unfounded.
    pub fn is_failure(self) -> bool {
        !matches!(
            self,
            Self::BrokenLink | Self::UnnotedName | Self::IdlePattern | Self::RepeatedSecret | Self::DoubtfulMark
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Diagnosis {
    pub kind: Ailment,
    #[serde(flatten)]
    pub problem: Problem,
    /// The lines that are at odds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quotes: Vec<Quote>,
    /// A command line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mend: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Quote {
    pub path: NotePath,
    pub line: usize,
    pub text: String,
}

impl Diagnosis {
    fn new(kind: Ailment, problem: Problem) -> Self {
        Self { kind, problem, quotes: Vec::new(), mend: None }
    }
}

/// Everything wrong, given the files that could not be read.
pub fn diagnose(campaign: &Campaign, unreadable: Vec<Problem>) -> Vec<Diagnosis> {
    // This needs everyone's whereabouts, which are worked out on the pool and so cannot be awaited there.
    let cycles = cycles(campaign);
    let (links, (locations, clashes)) =
        rayon::join(|| broken_links(campaign), || (unknown_locations(campaign), clashes(campaign)));
    let (idle, unreadable) = unreadable.into_iter().partition(|problem| problem.path == SETTINGS_FILE);
    let groups = [
        (Ailment::Unreadable, unreadable),
        (Ailment::IdlePattern, idle),
        (Ailment::DoubtfulMark, withheld::doubts(campaign)),
        (Ailment::UnknownLocation, locations),
        (Ailment::PlaceCycle, cycles),
        (Ailment::ClashingNames, clashes),
        (Ailment::BrokenLink, links),
    ];
    groups
        .into_iter()
        .flat_map(|(kind, problems)| problems.into_iter().map(move |problem| Diagnosis::new(kind, problem)))
        .collect()
}

/// This reads every passage, which is too slow to do on each save.
pub fn repeated_secrets(campaign: &Campaign) -> impl Iterator<Item = Diagnosis> {
    withheld::repeats(campaign).into_iter().map(|problem| Diagnosis::new(Ailment::RepeatedSecret, problem))
}

fn unknown_locations(campaign: &Campaign) -> Vec<Problem> {
    let unplaced = |id: EntityId| {
        let entity = &campaign[id];
        let field = match entity.kind {
            Kind::Location => Field::Parent,
            Kind::Npc | Kind::Pc => Field::Location,
            _ => return None,
        };
        let fact = entity.header.placings.iter().find(|fact| fact.field == field)?;
        let written = fact.text();
        if fact.origin == Origin::Heading
            || !campaign.referents(fact, id, &[Kind::Location]).is_empty()
            || NOWHERE.has(&fold_phrase(&written))
        {
            return None;
        }
        let is_typo =
            |name: &&str| strsim::normalized_damerau_levenshtein(&bare_name(name), &bare_name(&written)) >= 0.7;
        let places = campaign
            .of_kind(Kind::Location)
            .filter(|place| *place != id)
            .take(500)
            .map(|place| campaign[place].name.as_str());
        let mend = nearest(&written, places)
            .filter(is_typo)
            .map_or("add a note for it, or an alias to the place meant".to_owned(), |near| {
                format!("did you mean {near}?")
            });
        let is_itself = campaign.names.get(&written).0.contains(&id);
        (!is_itself).then(|| {
            Problem::new(
                &entity.path,
                Some(fact.line),
                format!("{} is at `{written}`, which is no known place; {mend}", entity.name),
            )
        })
    };
    campaign.ids().filter_map(unplaced).collect()
}

fn cycles(campaign: &Campaign) -> Vec<Problem> {
    let in_cycle = |id: EntityId| {
        let chain = campaign.containers(id);
        let is_first = campaign.place_of(*chain.last()?) == Some(id) && chain.iter().all(|other| id < *other);
        let message = format!(
            "{} lies inside itself by way of {}; remove one `parent`",
            campaign[id].name, campaign[chain[0]].name
        );
        is_first.then(|| Problem::new(&campaign[id].path, campaign.whereabouts(id).map(|found| found.line), message))
    };
    campaign.of_kind(Kind::Location).filter_map(in_cycle).collect()
}

fn clashes(campaign: &Campaign) -> Vec<Problem> {
    let mut bearers: BTreeMap<String, (&str, Vec<EntityId>)> = BTreeMap::new();
    for id in campaign
        .ids()
        .filter(|id| matches!(campaign[*id].kind, Kind::Pc | Kind::Npc | Kind::Location | Kind::Faction | Kind::Item))
    {
        for name in std::iter::once(&campaign[id].name).chain(&campaign[id].aliases) {
            let (_, ids) = bearers.entry(bare_name(name)).or_insert((name, Vec::new()));
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
    }
    let clash = |(name, ids): (&str, Vec<EntityId>)| {
        let [first, second, rest @ ..] = ids.as_slice() else { return None };
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        Some(Problem::new(
            &campaign[*first].path,
            Some(campaign[*first].line),
            format!("`{name}` also names {}{more}; rename one, or exclude the copy", campaign[*second].path),
        ))
    };
    bearers.into_values().filter_map(clash).collect()
}

/// One problem for each missing target, the most linked first.
fn broken_links(campaign: &Campaign) -> Vec<Problem> {
    let files: HashSet<String> = campaign.notes().map(|note| fold_phrase(note.path.stem())).collect();
    let missing_name = |link: &str, path| {
        if link.starts_with('#') || link_key(link) == Digest::default() || campaign.follow(link, path).is_some() {
            return None;
        }
        let name = plain_text(&format!("[[{link}]]"));
        let folded = fold_phrase(&name);
        (!link::is_attachment(&name) && !name.is_empty() && !files.contains(&folded)).then_some((name, folded))
    };
    // Whether a link leads anywhere does not depend on where it stands.
    let mut verdicts: FastMap<&str, Option<(String, String)>> = FastMap::default();
    let mut missing: BTreeMap<String, (usize, Problem)> = BTreeMap::new();
    for passage in campaign.ids().flat_map(|id| campaign.passages(id)) {
        let path = &campaign[passage.entity].path;
        for link in &campaign[passage].links {
            if let Some((name, folded)) = verdicts.entry(link).or_insert_with(|| missing_name(link, path)) {
                let problem =
                    || Problem::new(path, Some(campaign[passage].line), format!("no note is called `{name}`"));
                missing.entry(folded.clone()).or_insert_with(|| (0, problem())).0 += 1;
            }
        }
    }
    let mut missing: Vec<(usize, Problem)> = missing.into_values().collect();
    missing.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let counted = |(count, problem): (usize, Problem)| {
        if count > 1 { Problem { message: format!("{} ({count} links)", problem.message), ..problem } } else { problem }
    };
    missing.into_iter().map(counted).collect()
}

/// The few additions that would help a narrator most, for the people who come up most.
pub fn suggestions(campaign: &Campaign) -> Vec<String> {
    const MOST: usize = 6;
    let mut advice = Vec::new();
    if campaign.setting().is_none() {
        advice.push("The setting has no name, so the narrator cannot be held to it. Add `setting:` to campaign.md or canon.yaml.".to_owned());
    }
    if campaign.era().is_none() {
        advice.push("No era is given, so anachronisms pass. Add `era:` (medieval, industrial, modern or future) beside the setting.".to_owned());
    }
    match campaign.of_kind(Kind::Pc).next() {
        None => advice.push("No player character was found. Give one `type: pc`, or list their folder under `kinds: pc:` in canon.yaml.".to_owned()),
        Some(_) if campaign.settings.place.is_none() && campaign.of_kind(Kind::Pc).all(|pc| campaign.place_of(pc).is_none()) => {
            advice.push("No player character has a `location`, so the scene is at best a guess. `canon go PLACE` gives them one.".to_owned());
        }
        Some(_) => {}
    }
    let mut mentions: HashMap<EntityId, usize> = HashMap::new();
    for passage in campaign.ids().flat_map(|id| campaign.passages(id)) {
        for linked in
            campaign[passage].links.iter().filter_map(|link| campaign.follow(link, &campaign[passage.entity].path))
        {
            *mentions.entry(linked).or_default() += 1;
        }
    }
    let mut people: Vec<EntityId> =
        campaign.of_kind(Kind::Npc).filter(|id| campaign[*id].status() == Status::Active).collect();
    people.sort_by_key(|id| std::cmp::Reverse(mentions.get(id).copied()));
    let lacks = people.into_iter().filter_map(|id| {
        let entity = &campaign[id];
        let has = |field| {
            entity.fact(field).is_some() || campaign.passages(id).any(|passage| campaign[passage].topic == Some(field))
        };
        let mut lacking: Vec<String> = [Field::Voice, Field::Personality, Field::Disposition]
            .into_iter()
            .filter(|field| !has(*field))
            .map(|field| field.to_string())
            .collect();
        lacking.extend((!has(Field::Location) && campaign.place_of(id).is_none()).then(|| "location".to_owned()));
        (!lacking.is_empty()).then(|| format!("{} has no {} ({}).", entity.name, lacking.join(", no "), entity.path))
    });
    advice.into_iter().chain(lacks).take(MOST).collect()
}
