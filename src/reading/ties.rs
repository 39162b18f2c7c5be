//! Whom someone's note ties them to, and how.

use super::profile;
use crate::campaign::{Campaign, EntityId, Field, Kind};
use crate::text::vocabulary::FIELDS;
use crate::text::{clip, fold_phrase};

#[derive(Debug, Clone)]
pub struct Tie {
    pub other: EntityId,
    /// What the other is to them, where the note says so in a few words.
    pub label: Option<String>,
    pub line: usize,
    pub is_kin: bool,
}

/// Kin first. Nothing that a mark hides is among them, whoever the audience is.
pub fn ties(campaign: &Campaign, id: EntityId) -> Vec<Tie> {
    const LONGEST_LABEL: usize = 32;
    let is_open =
        |line: usize| campaign.passages(id).all(|it| campaign[it].line != line || !campaign[it].secrecy.hides());
    let kin = profile(campaign, id).facts.iter().filter(|known| is_open(known.line)).filter_map(|known| {
        let (other, relation) = known.relative_of(id)?;
        Some(Tie { other, label: Some(relation.to_string()), line: known.line, is_kin: true })
    });
    let listed = campaign.passages(id).filter(|it| {
        matches!(campaign[*it].topic, Some(Field::Connections | Field::Relationship)) && !campaign[*it].secrecy.hides()
    });
    let listed = listed.flat_map(|passage| {
        let own = &campaign[passage];
        let people: Vec<EntityId> = campaign.named_in(passage).into_iter().filter(|it| *it != id).collect();
        let label = |other: EntityId| {
            let name = fold_phrase(&campaign[other].name);
            let is_name = |text: &str| {
                fold_phrase(text).split(' ').any(|word| word.len() > 3 && name.split(' ').any(|it| it == word))
            };
            // "Rival: Ann" and "Ann: rival" say the same.
            let halves = own
                .label
                .as_deref()
                .into_iter()
                .chain(own.text.split(" - ").flat_map(|it| it.split(['(', ')', '—', ':', '.', ',', ';'])));
            let mut words = halves.map(str::trim).filter(|it| !it.is_empty() && !is_name(it));
            words
                .find(|it| !FIELDS.has(&fold_phrase(it)) && !FIELDS.is_in(it) || it.split(' ').count() > 3)
                .filter(|it| it.len() <= LONGEST_LABEL && people.len() == 1)
        };
        let tie = |other: &EntityId| Tie {
            other: *other,
            label: label(*other).map(|it| clip(&it.to_lowercase(), LONGEST_LABEL)),
            line: own.line,
            is_kin: false,
        };
        people.iter().map(tie).collect::<Vec<_>>()
    });
    let mut ties: Vec<Tie> = Vec::new();
    for tie in kin.chain(listed) {
        let is_someone =
            matches!(campaign[tie.other].kind, Kind::Pc | Kind::Npc | Kind::Faction) && campaign.shows(tie.other);
        if is_someone && ties.iter().all(|it| it.other != tie.other) {
            ties.push(tie);
        }
    }
    ties
}
