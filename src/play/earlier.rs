//! What a session keeps of those before it: their turns, and what was accepted of the last.

use std::path::Path;
use std::sync::Arc;

use super::transcript::Transcript;
use crate::campaign::Campaign;
use crate::scene::Overrides;
use crate::story::{Episode, Story};
use crate::text::clip;
use crate::update;

/// Each is read whenever a game starts.
const MOST_SESSIONS: usize = 40;

#[derive(Default)]
pub struct Earlier {
    pub(super) episodes: Arc<Vec<Arc<Episode>>>,
    pub previously: Option<String>,
    /// What has not been carried over, and why.
    pub(super) warnings: Vec<String>,
}

impl Earlier {
    pub(super) fn read(root: &Path, campaign: &Arc<Campaign>, current: &Transcript) -> Self {
        let (mut earlier, mut episodes) = (Self::default(), Vec::new());
        let (paths, mut forsaken) = (current.earlier_paths(), current.branched_from().into_iter().collect::<Vec<_>>());
        // Newest first, since a branch stands in for the transcript that it left.
        for path in paths.into_iter().rev().take(MOST_SESSIONS) {
            let is_forsaken = forsaken.contains(&path);
            let told = Transcript::open(root, path).and_then(|transcript| {
                forsaken.extend(transcript.branched_from());
                let conversation = transcript.conversation(if is_forsaken { 0 } else { usize::MAX });
                Ok((Story::of(campaign, &Overrides::default(), &conversation)?, transcript))
            });
            match told {
                Ok(_) if is_forsaken => {}
                Ok((story, transcript)) => {
                    if episodes.is_empty() {
                        earlier.previously = accepted(campaign, &transcript);
                        if !transcript.has_ended() && transcript.last_turn() > 0 && current.entries.is_empty() {
                            let path = &transcript.path;
                            earlier.warnings.push(format!(
                                "what was spent, gained or killed in {path} is not in the notes; `canon recap {path}` puts it there"
                            ));
                        }
                    }
                    episodes.extend(story.state().past.own().iter().rev().cloned());
                }
                Err(error) => earlier.warnings.push(format!("an earlier session is not remembered: {error:#}")),
            }
        }
        episodes.reverse();
        Self { episodes: Arc::new(episodes), ..earlier }
    }
}

/// Its summary as the notes now have it, or else the changes of its recap, if they still stand.
fn accepted(campaign: &Campaign, transcript: &Transcript) -> Option<String> {
    let path = update::summary_path(&transcript.path);
    let passages = campaign.ids().filter(|id| campaign[*id].path == path).flat_map(|id| campaign.passages(id));
    let summary: Vec<&str> =
        passages.filter(|it| campaign[*it].links.is_empty()).map(|it| campaign[it].text.as_str()).collect();
    let changes = || Some(transcript.entries.last().filter(|_| transcript.has_ended())?.text.replace('\n', "; "));
    Some(summary.join(" "))
        .filter(|it| !it.is_empty())
        .or_else(changes)
        .filter(|it| !it.is_empty())
        .map(|text| clip(&text, 900))
}
