//! A footnote is as secret as the text that refers to it.

use std::collections::{HashMap, HashSet};

use super::outline::Placed;
use super::secrets::split_sentences;
use crate::vault::footnote::references;

/// Marks as secret each footnote that no open text leads to, even by way of other footnotes.
pub(super) fn withhold(blocks: &mut [Placed]) {
    if blocks.iter().all(|placed| placed.block.footnote.is_none()) {
        return;
    }
    let mut cited: HashMap<Option<String>, Vec<String>> = HashMap::new();
    for Placed { block, .. } in blocks.iter().filter(|placed| !placed.is_secret) {
        let open = split_sentences(&block.text).0;
        let labels = references(&open).chain(block.label.iter().flat_map(|label| references(label)));
        cited.entry(block.footnote.clone()).or_default().extend(labels);
    }
    let (mut waiting, mut open) = (cited.remove(&None).unwrap_or_default(), HashSet::new());
    while let Some(label) = waiting.pop() {
        waiting.extend(cited.remove(&Some(label.clone())).unwrap_or_default());
        open.insert(label);
    }
    for placed in blocks {
        placed.is_secret |= placed.block.footnote.as_ref().is_some_and(|label| !open.contains(label));
    }
}
