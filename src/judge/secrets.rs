//! Chooses the secrets that a judge is shown, when the game master allows any.

use crate::campaign::{Campaign, PassageId};
use crate::story::Turn;

/// Every unrevealed secret, led by those of whoever is in the scene or is named.
pub(super) fn nearest_first(turn: &Turn, reply: &str) -> Vec<PassageId> {
    let mut near = [turn.scene.people(), turn.message.named(), turn.read_reply(reply, &turn.scene).named()].concat();
    near.extend(turn.scene.place);
    let mut secrets: Vec<PassageId> = turn.campaign.secrets().collect();
    secrets.sort_by_key(|id| !near.contains(&id.entity));
    secrets
}

/// Keeps the secrets that fit in `room` bytes, and returns a line for each.
pub(super) fn fit(campaign: &Campaign, secrets: &mut Vec<PassageId>, mut room: usize) -> Vec<String> {
    /// For the number and the line's end.
    const MARGIN: usize = 6;
    let mut lines = Vec::new();
    secrets.retain(|id| {
        let line = format!("{}: {}", campaign[id.entity].name, campaign[*id].text);
        let Some(left) = room.checked_sub(line.len() + MARGIN) else { return false };
        room = left;
        lines.push(line);
        true
    });
    lines
}
