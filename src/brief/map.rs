//! The people in play as a Mermaid flowchart, grouped by where they are.

use std::collections::BTreeMap;

use crate::campaign::{Campaign, EntityId, Field};
use crate::reading::ties;
use crate::scene::Scene;
use crate::text::clip;

const MOST_PCS: usize = 8;
/// More lines than this make a tangle.
const MOST_TIES: usize = 14;

/// Mermaid reads `#35;` as a character, and most other marks as its own syntax.
fn label(text: &str) -> String {
    let safe = |c: char| {
        if c.is_alphanumeric() || " ',.-’".contains(c) { c.to_string() } else { format!("#{};", u32::from(c)) }
    };
    clip(text, 60).chars().filter(|c| !c.is_control()).map(safe).collect()
}

/// `None` when there is nobody to draw but the party.
pub(super) fn draw(campaign: &Campaign, scene: &Scene, others: &[EntityId]) -> Option<String> {
    let pcs = &scene.pcs[..scene.pcs.len().min(MOST_PCS)];
    let people = [pcs, others].concat();
    let node = |id: EntityId| people.iter().position(|it| *it == id);
    let mut groups: BTreeMap<(u8, String), Vec<usize>> = BTreeMap::new();
    for (at, id) in people.iter().enumerate() {
        let name = |place: Option<EntityId>| place.filter(|it| campaign.shows(*it)).map(|it| campaign[it].name.clone());
        let group = match () {
            () if at < pcs.len() || scene.companions.contains(id) => (0, "The party".to_owned()),
            () if scene.present.contains(id) => (1, name(scene.place).unwrap_or("Here".to_owned())),
            () => name(campaign.place_of(*id)).map_or((3, "Elsewhere".to_owned()), |place| (2, place)),
        };
        groups.entry(group).or_default().push(at);
    }
    let mut edges: Vec<(bool, usize, usize, Option<String>)> = Vec::new();
    for (from, tie) in
        people.iter().enumerate().flat_map(|(at, id)| ties(campaign, *id).into_iter().map(move |tie| (at, tie)))
    {
        // That the party know each other goes without saying.
        let Some(to) = node(tie.other).filter(|to| tie.is_kin || from.max(*to) >= pcs.len()) else { continue };
        edges.push((!tie.is_kin, from, to, tie.label));
    }
    edges.sort_by_key(|(is_loose, .., label)| (*is_loose, label.is_none()));
    let mut pairs = std::collections::BTreeSet::new();
    edges.retain(|(_, from, to, _)| pairs.insert((*from.min(to), *from.max(to))));

    let mut lines = vec!["flowchart LR".to_owned()];
    for (number, ((_, title), members)) in groups.iter().enumerate() {
        lines.extend([format!("  subgraph g{number}[\"{}\"]", label(title)), "    direction LR".to_owned()]);
        for at in members {
            let (name, mood) = (label(&campaign[people[*at]].name), campaign[people[*at]].text(Field::Disposition));
            let mood = mood.filter(|it| it.len() <= 20).map(|it| format!("<br>({})", label(&it))).unwrap_or_default();
            lines.push(if *at < pcs.len() {
                format!("    p{at}([\"{name}\"])")
            } else {
                format!("    p{at}[\"{name}{mood}\"]")
            });
        }
        lines.push("  end".to_owned());
    }
    lines.extend(edges.into_iter().take(MOST_TIES).map(|(_, from, to, text)| match text {
        Some(text) => format!("  p{from} -->|\"{}\"| p{to}", label(&text)),
        None => format!("  p{from} -.- p{to}"),
    }));
    (!others.is_empty()).then(|| lines.join("\n"))
}
