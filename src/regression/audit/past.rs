//! The campaign as a transcript says that it stood.

use crate::campaign::{Amendment, Campaign, EntityId, Field, Kind, Status};
use crate::check::Finding;
use crate::check::Rule;
use crate::play::source::{Placed, Source};
use crate::play::state::{State, secret_key};
use crate::reading::{Mention, Reading};
use crate::story::Turn;

/// `today` with the statuses and reveals of `then`.
pub(super) fn campaign_at(today: &Campaign, then: &State) -> Campaign {
    let changes = then.since(&State::of(today));
    let mut amendments = Vec::new();
    for id in today.ids() {
        let entity = &today[id];
        let status = changes.status.get(entity.path.as_str()).or(changes.status.get(&entity.name));
        if let Some(status) = status.filter(|_| entity.kind.is_person() || entity.kind == Kind::Location) {
            amendments.push((id, Amendment::Field(Field::Status, vec![status.clone()])));
        }
        amendments.extend(reveals(today, id, &changes).into_iter().map(|amendment| (id, amendment)));
    }
    today.overlaid(&amendments)
}

fn reveals(today: &Campaign, id: EntityId, changes: &State) -> Vec<Amendment> {
    let secrets = today[id].secrets();
    if secrets.is_empty() || changes.revealed.is_empty() {
        return Vec::new();
    }
    let owner = today.reference(id);
    let keys: Vec<String> = secrets.iter().map(|secret| secret_key(&owner, secret)).collect();
    // One that was known then has been reworded, and any that is known today could be it.
    let is_reworded = changes.revealed.iter().any(|(key, was_known)| {
        *was_known && key.rsplit_once('#').is_some_and(|(own, _)| own == owner) && !keys.contains(key)
    });
    let amendment = |(index, key): (usize, &String)| {
        let is_revealed = *changes.revealed.get(key)?;
        (is_revealed || !is_reworded).then_some(Amendment::Secret { index, is_revealed })
    };
    keys.iter().enumerate().filter_map(amendment).collect()
}

/// A record says who was there, but not where anyone else was, and the notes say only where they are now.
/// So a finding of absence cites the record. `None` if the reply may rightly have put them elsewhere.
pub(super) fn absence(
    mut finding: Finding,
    turn: &Turn,
    reply: &Reading,
    line: &Placed,
    source: &Source,
) -> Option<Finding> {
    let (campaign, prose) = (turn.campaign, reply.prose());
    let is_cited = |id: &EntityId| finding.evidence.as_ref().is_some_and(|cited| cited.path == campaign[*id].path);
    let subject = |mention: &Mention| {
        let is_within = (finding.start..finding.end).contains(&prose.bytes(&mention.tokens).start);
        Some((mention.id().filter(|id| is_within && is_cited(id))?, prose.sentence_at(mention.tokens.start)))
    };
    let absent = reply.mentions.iter().find_map(subject).filter(|(id, _)| campaign[*id].status() == Status::Active);
    let (Some(record), Some((id, sentence)), Rule::AbsentNpc) = (&line.record, absent, finding.rule) else {
        return Some(finding);
    };
    let is_elsewhere = |place: &Mention| {
        place.id().is_some_and(|id| campaign[id].kind == Kind::Location && Some(id) != turn.scene.place)
            && reply.is_narrated(place)
            && matches!(prose.key_before(reply.phrase_start(place), 1), "at" | "in" | "inside")
    };
    if reply.mentions_in(sentence).iter().any(is_elsewhere) || source.accepts_later(line, &campaign[id].name) {
        return None;
    }
    finding.message = format!("{} was not in this scene, and does not arrive", campaign[id].name);
    if let Some(cited) = &mut finding.evidence {
        (cited.path, cited.line, cited.text) = (source.path.clone(), line.start.line, Some(record.scene.describe()));
    }
    Some(finding)
}
