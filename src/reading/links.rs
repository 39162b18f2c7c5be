//! A link says whom its words mean, whatever those words are: `[[hesper|that woman]]`.

use crate::campaign::{Campaign, Certainty, NameMatch};
use crate::text::Prose;
use crate::vault::NotePath;

const MOST_LINKS: usize = 200;

/// Puts the links of a text in place of any names that were found in their words.
pub(super) fn follow(campaign: &Campaign, prose: &Prose, found: &mut Vec<NameMatch>) {
    for (open, _) in prose.text.match_indices("[[").take(MOST_LINKS) {
        let Some((link, _)) = prose.text[open + 2..].split_once("]]") else { break };
        let target = link.split('|').next().unwrap_or_default().trim_end_matches('\\');
        let Some(id) = campaign.follow(target, &NotePath::new("")).filter(|_| !link.contains('\n')) else { continue };
        let before = |byte: usize| prose.tokens.partition_point(|token| token.span.start < byte);
        let tokens = before(open)..before(open + 2 + link.len());
        if !tokens.is_empty() {
            found.retain(|name| name.tokens.end <= tokens.start || tokens.end <= name.tokens.start);
            let at = found.partition_point(|name| name.tokens.start < tokens.start);
            let ids = vec![campaign.subject_of(id)];
            found.insert(at, NameMatch { tokens, ids, certainty: Certainty::Sure, is_whole: true });
        }
    }
}
