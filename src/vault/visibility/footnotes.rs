//! A footnote, or a link's definition, is as hidden as the text that refers to it.

use std::collections::HashMap;

use super::cover::Cover;
use super::mark::{Carrier, Ground, Mark, Reach, Visibility};
use super::scopes::Scopes;
use crate::text::Span;
use crate::vault::footnote;
use crate::vault::layout::Row;

/// The marks of footnotes that hang on the end of inline `marks`.
pub(super) fn attached(text: &str, marks: &[Mark]) -> Vec<Mark> {
    let hanging = |mark: &Mark| {
        let is_reference = |span: &Span| !text[span.end..].starts_with(':');
        let ground = Ground { carrier: Carrier::Footnote, ..mark.ground };
        footnote::marks_at(text, mark.span.end).take_while(is_reference).map(move |span| {
            let words =
                if text[span.clone()].starts_with('^') { span.start + 2..span.end - 1 } else { span.end..span.end };
            Mark { ground, span, reach: Reach::Inline(words) }
        })
    };
    marks.iter().filter(|mark| mark.ground.visibility == Visibility::Secret).flat_map(hanging).collect()
}

/// The definitions that only hidden text leads to, even by way of other footnotes.
pub(super) fn stranded(text: &str, scopes: Scopes, marks: &[Mark]) -> Vec<Mark> {
    let defined = |(at, row): (usize, &Row)| {
        let (label, _) = text[row.words.clone()].strip_prefix('[')?.split_once("]:")?;
        let end = scopes.rows.get(scopes.item_end(at)).map_or(text.len(), |next| next.span.start);
        Some((label.to_lowercase(), row.span.start..end))
    };
    let mut definitions: Vec<_> = scopes.rows.iter().enumerate().filter_map(defined).collect();
    if definitions.is_empty() || marks.is_empty() {
        return Vec::new();
    }
    (1..definitions.len())
        .for_each(|at| definitions[at - 1].1.end = definitions[at - 1].1.end.min(definitions[at].1.start));
    let (cover, places) = (
        Cover::of(marks.iter()),
        (0..).zip(&definitions).map(|(at, (label, _))| (label.as_str(), at)).collect::<HashMap<_, usize>>(),
    );
    // What each definition refers to, and the most open text that refers to it.
    let (mut cited, mut waiting) = (vec![Vec::new(); definitions.len()], Vec::new());
    for (at, _) in text.match_indices('[') {
        let label = text[at + 1..text.floor_char_boundary(at + 100)]
            .split_once(']')
            .filter(|(_, after)| !after.starts_with(':'));
        let Some(target) = label.and_then(|(label, _)| places.get(label.to_lowercase().as_str())) else { continue };
        let holder = definitions.partition_point(|(_, span)| span.end <= at);
        match cover.at(at) {
            None if definitions.get(holder).is_some_and(|(_, span)| span.start <= at) => cited[holder].push(*target),
            ground => waiting.push((ground, *target)),
        }
    }
    waiting.sort_by(|a, b| b.cmp(a));
    let mut grounds: Vec<Option<Option<Ground>>> = vec![None; definitions.len()];
    while let Some((ground, at)) = waiting.pop() {
        if grounds[at].is_none() {
            grounds[at] = Some(ground);
            waiting.extend(cited[at].iter().map(|next| (ground, *next)));
        }
    }
    let mark = |((_, span), ground): ((String, _), Option<Option<Ground>>)| {
        Some(Mark { ground: Ground { carrier: Carrier::Footnote, ..ground?? }, span, reach: Reach::Lines })
    };
    definitions.clone().into_iter().zip(grounds).filter_map(mark).collect()
}
