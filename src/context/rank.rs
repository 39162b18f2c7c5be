//! Gathers all that a turn calls for, in the order that a budget keeps it.

use std::collections::{HashMap, HashSet};

use super::piece::{Content, Piece, Section, Why};
use super::select::{ESSENTIAL, Selection};
use super::{Level, retrieve};
use crate::story::Turn;

/// Best first, each piece once.
pub(super) fn ranked(turn: &Turn, level: Level) -> Vec<Piece> {
    let mut selection = Selection { turn, pieces: Vec::new() };
    if level == Level::Full {
        selection.add_scene();
        selection.add_constants();
        selection.add_scenario();
        selection.add_story();
        selection.add_history();
    } else {
        turn.scene.pcs.iter().for_each(|id| selection.add(Content::Name(Section::Pcs, *id), ESSENTIAL, Why::Pc));
        turn.scene.place.iter().for_each(|id| selection.add(Content::Name(Section::Place, *id), ESSENTIAL, Why::Place));
        turn.scene
            .present
            .iter()
            .take(40)
            .for_each(|id| selection.add(Content::Name(Section::Present, *id), ESSENTIAL, Why::Present));
    }
    retrieve::add(&mut selection, level);
    let mut pieces = selection.pieces;
    let (campaign, current) = (turn.campaign, turn.campaign.current_scenario());
    pieces.retain(|piece| piece.entity().is_none_or(|id| campaign[id].stage().is_none() || Some(id) == current));
    let barred = retrieve::barred(turn);
    pieces.retain(|piece| piece.entity().is_none_or(|id| !barred.contains(&id)));
    // At equal rank notes take turns, so that a tight budget gives everyone a line.
    let mut turns: HashMap<_, usize> = HashMap::new();
    pieces.sort_by_cached_key(|piece| {
        (piece.rank, *turns.entry((piece.entity(), piece.rank)).and_modify(|turn| *turn += 1).or_default())
    });
    let mut seen = HashSet::new();
    pieces.retain(|piece| match piece.content {
        Content::Passage(_, id) | Content::Lent(.., id) => seen.insert(Content::Passage(Section::References, id)),
        other => seen.insert(other),
    });
    pieces
}
