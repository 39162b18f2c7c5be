//! A name that recurs in the sessions, and has no note.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::names::Unknown;
use super::{conflict, quote};
use crate::campaign::health::{Ailment, Diagnosis};
use crate::campaign::{Campaign, EntityId, Field, Kind, PassageId};
use crate::reading::Reading;
use crate::text::vocabulary::{PLACE_KINDS, PLACINGS};
use crate::text::{FastSet, fold, fold_phrase, is_earthly};

const FEWEST_SESSIONS: usize = 2;
/// Of a name's uses, so many are read.
const MOST_READ: usize = 12;

/// A use of a word as someone's or somewhere's name.
struct Use {
    passage: PassageId,
    name: String,
    kind: Option<Kind>,
}

pub(super) fn find(campaign: &Campaign, unknown: &Unknown, misspelt: &FastSet<&str>) -> Vec<Diagnosis> {
    let sessions: BTreeSet<EntityId> = campaign.sessions().iter().copied().collect();
    let players = campaign.of_kind(Kind::Pc).filter_map(|id| campaign[id].text(Field::Player));
    let players = fold_phrase(&players.collect::<Vec<_>>().join(" "));
    let recurs = |(word, uses): (&&str, &Vec<PassageId>)| {
        let played = uses.iter().copied().filter(|id| sessions.contains(&id.entity) && campaign.has_happened(*id));
        let played: Vec<PassageId> = played.filter(|id| !campaign[*id].is_key).collect();
        let count = played.chunk_by(|a, b| a.entity == b.entity).count();
        if count < FEWEST_SESSIONS || misspelt.contains(word) || players.split(' ').any(|it| it == fold(word)) {
            return None;
        }
        let spread = played.chunk_by(|a, b| a.entity == b.entity).flat_map(|uses| uses.iter().take(4));
        let read: Vec<Use> = spread.take(MOST_READ).filter_map(|id| use_in(campaign, *id, word)).collect();
        let (first, kind) = read.iter().find_map(|it| Some((it, it.kind?)))?;
        let second = read.iter().find(|it| it.passage.entity != first.passage.entity)?;
        // "Ann Orr" rather than "Ann", but not "Ann Orr of Ashby".
        let name = &read.iter().max_by_key(|it| (!it.name.contains(" of "), it.kind.is_some(), it.name.len()))?.name;
        let name = &name.split(" of ").find(|part| part.contains(word)).unwrap_or(name).to_owned();
        if is_earthly(&fold_phrase(name)) && name.contains(' ') {
            return None;
        }
        let quotes = [first, second].map(|it| quote(campaign, it.passage, word)).to_vec();
        let found = match short_for(campaign, name) {
            Some(id) => {
                let message = format!(
                    "{name} is in {count} sessions, and may be {}, whose note lacks that name",
                    campaign[id].name
                );
                conflict(
                    Ailment::UnnotedName,
                    message,
                    quotes,
                    &["set", &campaign.reference(id), "aliases", "--add", name],
                )
            }
            None => {
                let message = format!("{name} is in {count} sessions, and has no note");
                conflict(Ailment::UnnotedName, message, quotes, &["accept", name, "--as", &kind.to_string()])
            }
        };
        Some((name.clone(), found))
    };
    // A first name and a surname are found apart.
    unknown.par_iter().filter_map(recurs).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// The one person whose name holds this one: "Stori" for Astoria.
fn short_for(campaign: &Campaign, name: &str) -> Option<EntityId> {
    let short = fold(name);
    let people = Kind::PEOPLE.iter().flat_map(|kind| campaign.of_kind(*kind)).filter(|_| short.len() > 3);
    let mut bearers =
        people.filter(|id| campaign[*id].name.split(' ').next().is_some_and(|first| fold(first).contains(&short)));
    bearers.next().filter(|_| bearers.next().is_none())
}

fn use_in(campaign: &Campaign, passage: PassageId, word: &str) -> Option<Use> {
    let (reading, key) = (Reading::of_passage(campaign, passage), fold(word));
    let prose = reading.prose();
    let name = reading.proper_names.iter().find(|it| it.tokens.clone().any(|at| prose.key(at) == key))?;
    // A surname or an epithet beside a known name is no new person.
    if name.tokens.clone().any(|at| reading.mention_at(at).is_some_and(|it| it.is_named())) {
        return None;
    }
    let is_someone = reading.mention_at(name.tokens.start).is_some_and(|it| reading.is_someone(name, it));
    let start = name.tokens.start - usize::from(name.has_article);
    let is_reached = (start.saturating_sub(4)..start).any(|at| {
        PLACINGS
            .starts_exactly(&prose.tokens[at..start])
            .is_some_and(|(length, groups)| at + length == start && groups.contains(&"arrives"))
    });
    let is_somewhere = is_reached || name.tokens.len() > 1 && PLACE_KINDS.has(prose.key(name.tokens.end - 1));
    let written = prose.slice(&name.tokens);
    let name = written.strip_suffix("'s").or(written.strip_suffix("’s")).unwrap_or(written).to_owned();
    Some(Use { passage, name, kind: is_someone.then_some(Kind::Npc).or(is_somewhere.then_some(Kind::Location)) })
}
