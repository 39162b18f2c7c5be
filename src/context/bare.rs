//! The labels-only block, against which a comparison measures the full one.

use super::piece::{self, Content, Piece, Section};
use super::view::View;
use super::{Block, Budget, Level, Prompts, Template, fit, rank};
use crate::story::Turn;
use crate::vault::Problem;

impl Block {
    /// Who is where, and the open threads. Nothing is described, and nothing is looked up.
    pub fn bare(turn: &Turn, level: Level, budget: Budget, prompts: &Prompts) -> Result<Self, Problem> {
        let level = if turn.moved_to().is_some() { Level::Full } else { level };
        let mut pieces = rank::ranked(turn, level);
        pieces.retain(|piece| {
            matches!(
                piece.content,
                Content::Name(Section::Pcs | Section::Place | Section::Present | Section::Threads, _)
                    | Content::Passage(Section::Threads, _)
            )
        });
        let template = if level == Level::Full { Template::Bare } else { Template::Light };
        let (kept, text) =
            fit(&pieces, budget.bytes(), |kept: &[&Piece]| prompts.render(template, &View::new(turn, kept)))?;
        let (included, omitted) = piece::explain(turn, &pieces, &kept);
        Ok(Self {
            level,
            text,
            included,
            omitted,
            sources: kept.iter().filter_map(|piece| piece.source()).collect(),
            cut: pieces.len() - kept.len(),
            unheld: Vec::new(),
            story: Vec::new(),
        })
    }
}
