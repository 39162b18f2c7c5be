//! What a note shows of other notes: `![[note]]`, `![[note#heading]]` and `![[note#^block]]`.

use std::ops::Range;

use super::entity::Embeds;
use super::{Campaign, Entity, EntityId, PassageId};
use crate::text::fold_phrase;
use crate::vault::cache::Digest;
use crate::vault::{Block, Form, Page};

/// An embedded note may embed others, down to this depth.
const DEEPEST: usize = 3;
const MOST_EMBEDS: usize = 20;

fn anchor_key(anchor: &str) -> Digest {
    Digest::of((anchor.starts_with('^'), fold_phrase(anchor)))
}

/// Gives each of a note's entities what it embeds, and the first what can be embedded.
pub(super) fn attach(entities: &mut [Entity], text: &str, page: &Page) {
    let mut all = vec![Embeds::default(); entities.len()];
    for scrap in page.scraps.iter().filter(|scrap| !scrap.is_hidden()) {
        let owner = entities.get(1..).unwrap_or_default().partition_point(|member| member.line <= scrap.line);
        all.iter_mut().skip(owner).take(1).for_each(|own| own.targets.extend(scrap.links.iter().cloned()));
    }
    all.iter_mut().take(1).for_each(|first| first.anchors = anchors(text, &page.blocks));
    entities.iter_mut().zip(all).for_each(|(entity, own)| entity.embeds = own.into());
}

fn anchors(text: &str, blocks: &[Block]) -> Vec<(Digest, Range<usize>)> {
    let (mut found, mut open) = (Vec::<(Digest, Range<usize>)>::new(), Vec::<(u8, usize)>::new());
    for block in blocks {
        let Form::Heading(level) = block.form else { continue };
        while let Some((_, at)) = open.pop_if(|(outer, _)| *outer >= level) {
            found[at].1.end = block.line;
        }
        open.push((level, found.len()));
        found.push((anchor_key(&block.text), block.line..usize::MAX));
    }
    let (mut start, mut last) = (1, 1..1);
    let marked = if text.contains('^') { text } else { "" };
    for (number, line) in (1..).zip(marked.lines()) {
        let line = line.trim_matches(['>', ' ', '\t']);
        let (words, id) = line.rsplit_once(' ').unwrap_or(("", line));
        if line.is_empty() || line.starts_with("- ") {
            (last, start) = (if start < number { start..number } else { last }, number + usize::from(line.is_empty()));
        }
        if id.starts_with('^') {
            // An id on a line of its own marks the list, table or callout above it.
            found.push((
                anchor_key(id),
                if words.is_empty() && start == number { last.clone() } else { start..number + 1 },
            ));
        }
    }
    found
}

impl Campaign {
    /// The passages of other notes that an entity's note shows as its own.
    pub fn embedded(&self, host: EntityId) -> Vec<PassageId> {
        let (mut found, mut hosts) = (Vec::new(), vec![host]);
        for _ in 0..DEEPEST {
            for id in std::mem::take(&mut hosts).into_iter().take(MOST_EMBEDS).filter(|id| self.shows(*id)) {
                for link in self[id].embeds.targets.iter().take(MOST_EMBEDS) {
                    let (note, anchor) = link.split_once('#').unwrap_or((link, ""));
                    let Some(first) = self.follow(note, &self[id].path).filter(|it| *it != host) else { continue };
                    let key = anchor_key(anchor.rsplit('#').next().unwrap_or_default());
                    let lines = self[first].embeds.anchors.iter().find(|it| it.0 == key).map(|it| it.1.clone());
                    let Some(lines) = lines.or(anchor.is_empty().then_some(0..usize::MAX)) else { continue };
                    let parts = self.every_id().skip(first.0).take_while(|it| self[*it].path == self[first].path);
                    let shown = parts.flat_map(|it| self.passages(it)).filter(|it| lines.contains(&self[*it].line));
                    found.extend(shown.filter(|it| it.entity != host));
                    hosts.extend(anchor.is_empty().then_some(first));
                }
            }
        }
        let mut seen = crate::text::FastSet::default();
        found.retain(|id| seen.insert(*id));
        found
    }
}
