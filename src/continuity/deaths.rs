//! Someone who died in a session, and is alive in their own note or in a later session.

use rayon::prelude::*;

use super::{conflict, quote, quote_line, quote_where};
use crate::campaign::health::{Ailment, Diagnosis};
use crate::campaign::{Campaign, EntityId, Kind, PassageId, Status};
use crate::reading::death_in_play;
use crate::text::Prose;
use crate::text::vocabulary::DEATH_WORDS;

pub(super) fn find(campaign: &Campaign) -> Vec<Diagnosis> {
    let played = campaign.sessions().par_iter().flat_map_iter(|session| campaign.played(*session));
    let tells = |id: &PassageId| DEATH_WORDS.occurs(&Prose::read(&campaign[*id].text).tokens);
    let mut people: Vec<EntityId> = played.filter(tells).flat_map_iter(|id| campaign.named_in(id)).collect();
    people.retain(|id| campaign[*id].kind == Kind::Npc);
    people.sort();
    people.dedup();
    people.into_par_iter().filter_map(|id| conflict_of(campaign, id)).collect()
}

fn conflict_of(campaign: &Campaign, id: EntityId) -> Option<Diagnosis> {
    let (death, person, reference) = (death_in_play(campaign, id)?, &campaign[id], campaign.reference(id));
    let (name, when) = (&person.name, campaign.session_name(death.told.entity));
    let told = quote_where(campaign, death.told, |it| DEATH_WORDS.occurs(&Prose::read(it).tokens));
    if let Some(deed) = death.belied {
        let message = format!("{name} is killed in {when}, and acts in {}", campaign.session_name(deed.entity));
        let mend = ["log", &format!("{name} was brought back to life after {when}.")];
        return Some(conflict(Ailment::DeadButActs, message, vec![quote(campaign, deed, name), told], &mend));
    }
    let line = person.status_fact().map_or(person.line, |fact| fact.line);
    let message = format!("{name} is killed in {when}, but their note does not have them dead");
    let quotes = vec![told, quote_line(campaign, id, line)];
    (person.status() != Status::Dead)
        .then(|| conflict(Ailment::DeadButActive, message, quotes, &["set", &reference, "status", "dead"]))
}
