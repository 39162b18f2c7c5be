//! The note that `watch` keeps beside a running session, for Obsidian to show.

use super::session::Standings;
use crate::campaign::Campaign;
use crate::check::Finding;
use crate::text::{clip, count};
use crate::vault::edit::{literal, opening_a_line};
use crate::vault::link::wikilink;

pub const HEADER: &str = "---\ncanon: false\ntype: screen\n---\n";
const MOST_EARLIER: usize = 8;

pub fn render(campaign: &Campaign, now: &Standings) -> String {
    let (latest, earlier): (Vec<_>, Vec<_>) = now.findings.iter().partition(|(turn, _)| *turn == now.last_answered);
    let item = |finding: &Finding| {
        let mut line =
            format!("- **{}** “{}”: {}", finding.level, literal(&clip(&finding.text, 120)), literal(&finding.message));
        if let Some(evidence) = &finding.evidence {
            let source = match evidence.turn {
                Some(turn) => format!("Turn {turn}"),
                None => wikilink(
                    evidence.path.without_extension(),
                    &format!("{}, line {}", evidence.path.stem(), evidence.line),
                ),
            };
            let says = evidence
                .text
                .as_ref()
                .map_or("holds the secret".to_owned(), |text| format!("says: {}", literal(&clip(text, 200))));
            line.extend(["\n  - ", &source, " ", &says]);
        }
        line
    };
    let mut parts = vec![match latest.len() {
        _ if now.last_answered == 0 => "## No reply yet".to_owned(),
        0 => format!("## Turn {}: no findings", now.last_answered),
        some => format!("## Turn {}: {}", now.last_answered, count(some, "finding")),
    }];
    parts.push(latest.iter().map(|(_, finding)| item(finding)).collect::<Vec<_>>().join("\n"));
    let link = |id| match campaign.shows(id) && !campaign.is_guest(id) {
        true => wikilink(&campaign.link_target(id), &campaign[id].name),
        false => literal(&campaign[id].name),
    };
    let (scene, when) = (&now.story.state().scene, now.story.state().clock.describe());
    let mut state: Vec<String> = Vec::from_iter(scene.place.map(|id| format!("At {}", link(id))));
    state.extend(when.map(|when| literal(&crate::campaign::capitalised(&when))));
    state.extend(
        (!scene.present.is_empty())
            .then(|| format!("With {}", scene.present.iter().map(|id| link(*id)).collect::<Vec<_>>().join(", "))),
    );
    state.extend(crate::context::story_lines(&now.story.begin("")).iter().map(|line| opening_a_line(&literal(line))));
    parts.extend((!state.is_empty()).then(|| format!("## The story\n\n- {}", state.join("\n- "))));
    parts.push(format!("## Next to paste\n\n{}", fenced(&now.next_block)));
    let earlier = earlier
        .iter()
        .rev()
        .take(MOST_EARLIER)
        .map(|(turn, finding)| item(finding).replacen("- ", &format!("- Turn {turn}, "), 1));
    let earlier: Vec<String> = earlier.collect();
    parts.extend((!earlier.is_empty()).then(|| format!("## Earlier findings\n\n{}", earlier.join("\n"))));
    parts.retain(|part| !part.is_empty());
    format!("{HEADER}{}\n", parts.join("\n\n"))
}

/// Obsidian puts a button to copy on a fence. Templater would run its own marks even there.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", crate::text::printable(text).replace("<%", "< %"))
}
