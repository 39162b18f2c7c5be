//! The secrets that a narrator let slip in play, which no mark covers.

use crate::campaign::Campaign;
use crate::check;
use crate::play::transcript;
use crate::scene::{Overrides, Scene};
use crate::story::Turn;
use crate::text::Span;

/// Each paragraph of a played note that tells an unrevealed secret, judged in the scene of its turn.
pub(super) fn leaks(campaign: &Campaign, note: &str) -> Vec<Span> {
    let entries = transcript::entries("", note).unwrap_or_default();
    let scenes: Vec<_> = entries.iter().filter_map(|entry| Some((entry.start, &entry.turn()?.scene))).collect();
    let (shown, start) =
        (crate::vault::without_comments(note), Scene::start(campaign, &Overrides::default()).unwrap_or_default());
    let (mut found, mut end) = (Vec::new(), 0);
    let lines: Vec<&str> = shown.split_inclusive('\n').collect();
    for paragraph in lines.chunk_by(|a, b| a.trim().is_empty() == b.trim().is_empty()).map(<[&str]>::concat) {
        end += paragraph.len();
        let recorded = scenes.get(scenes.partition_point(|(start, _)| *start < end).wrapping_sub(1));
        let scene = recorded.map_or_else(|| start.clone(), |(_, scene)| scene.scene(campaign));
        // The player's own line may be a lucky guess, and is theirs to keep.
        let is_message = paragraph.starts_with('>') && !paragraph.starts_with("> [!");
        if !is_message && check::tells_secret(&Turn::apart(campaign, scene, ""), &crate::vault::unescaped(&paragraph)) {
            found.push(end - paragraph.len()..end);
        }
    }
    found
}
