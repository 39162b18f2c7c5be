//! What a check had to go on, so that "no findings" is not taken for more than it means.

use crate::campaign::{EntityId, Field, Kind};
use crate::story::Turn;
use crate::text::count;

/// One sentence on what the reply was compared with, and one on any checks that had nothing to go on.
pub fn coverage(turn: &Turn) -> String {
    let campaign = turn.campaign;
    let has_facts = |id: &EntityId| {
        campaign.passages(*id).next().is_some()
            || [Field::Pronouns, Field::Gender, Field::Class].iter().any(|it| campaign[*id].has(*it))
    };
    let people = Kind::PEOPLE.iter().flat_map(|kind| campaign.of_kind(*kind)).filter(has_facts).count();
    let secrets = campaign.secrets().len();
    let is_guess = turn.state.guessed_from.is_some() && turn.left.is_none();
    let scene = turn.scene.place.filter(|_| !is_guess).map(|id| format!("the scene at {}, ", campaign[id].name));
    let gaps = [
        (is_guess, "who is here and where (the scene is a guess; give --at)"),
        (scene.is_none() && !is_guess, "who is here and where (no scene; give --at)"),
        (campaign.era().is_none(), "things from another age (no `era`)"),
    ];
    let gaps: Vec<&str> = gaps.into_iter().filter_map(|(is_gap, what)| is_gap.then_some(what)).collect();
    format!(
        "Checked against {}{people} {} with facts and {}.{}",
        scene.unwrap_or_default(),
        if people == 1 { "person" } else { "people" },
        count(secrets, "secret"),
        if gaps.is_empty() { String::new() } else { format!(" Not checked: {}.", gaps.join("; ")) }
    )
}
