//! Which of some overlapping marks decides each byte.

use std::collections::BTreeSet;

use super::mark::{Ground, Mark};

/// The strongest ground from each byte at which it changes.
#[derive(Debug, Default)]
pub struct Cover(Vec<(usize, Option<Ground>)>);

impl Cover {
    pub fn of<'m>(marks: impl Iterator<Item = &'m Mark>) -> Self {
        let edges = marks.filter(|mark| !mark.span.is_empty()).enumerate();
        let mut edges: Vec<_> =
            edges.flat_map(|(id, it)| [it.span.start, it.span.end].map(|at| (at, it.ground, id))).collect();
        edges.sort_unstable();
        let mut open = BTreeSet::new();
        let step = |(at, ground, id)| {
            if !open.remove(&(ground, id)) {
                open.insert((ground, id));
            }
            (at, open.last().map(|(ground, _)| *ground))
        };
        Self(edges.into_iter().map(step).collect())
    }

    pub fn at(&self, byte: usize) -> Option<Ground> {
        self.0.get(self.0.partition_point(|(start, _)| *start <= byte).checked_sub(1)?)?.1
    }
}
