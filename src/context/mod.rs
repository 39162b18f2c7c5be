//! Builds the block that grounds a model: select pieces, fit the budget, render a prompt.

mod bare;
mod limits;
mod piece;
mod prompts;
mod rank;
mod recall;
mod retrieve;
mod select;
mod story;
mod view;
mod witnesses;

use serde::Serialize;

use piece::{Piece, Why};
pub use prompts::{Prompts, Template};
pub use recall::recall;
pub use story::lines as story_lines;
use view::View;

use crate::campaign::{Campaign, EntityId, PassageId};
use crate::story::Turn;
use crate::text::clip;
use crate::vault::{NotePath, Problem};

pub const BYTES_PER_TOKEN: usize = 3;
const LIGHT_LINE_BYTES: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Full,
    Light,
}

/// An estimate that errs high for prose, since no tokenizer fits every model.
pub fn tokens_in(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// A hard limit on the block, in tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget(usize);

impl Budget {
    /// What was asked for, else the vault's setting, else the default.
    pub fn new(asked: Option<usize>, campaign: &Campaign) -> Self {
        Self(asked.or(campaign.settings.budget).unwrap_or(2000))
    }

    pub fn tokens(self) -> usize {
        self.0
    }

    /// What is left beside some other text.
    #[must_use]
    pub fn beside(self, text: &str) -> Self {
        Self(self.0.saturating_sub(tokens_in(text)))
    }

    fn bytes(self) -> usize {
        self.0.saturating_mul(BYTES_PER_TOKEN)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reason {
    pub path: NotePath,
    pub why: String,
}

#[derive(Debug)]
pub struct Block {
    pub level: Level,
    pub text: String,
    pub included: Vec<Reason>,
    pub omitted: Vec<Reason>,
    /// Each name and passage in it.
    pub sources: Vec<(EntityId, Option<PassageId>)>,
    /// How many pieces the budget left no room for.
    pub cut: usize,
    /// The notes that ask to be always in the context, and are not there whole.
    pub unheld: Vec<NotePath>,
    /// What it says of play so far.
    pub story: Vec<String>,
}

impl Block {
    /// A move always brings a full block, since the model knows nothing of the new place.
    pub fn build(turn: &Turn, level: Level, budget: Budget, prompts: &Prompts) -> Result<Self, Problem> {
        let level = if turn.moved_to().is_some() { Level::Full } else { level };
        let pieces = rank::ranked(turn, level);
        let render = |kept: &[&Piece]| {
            let view = View::new(turn, kept);
            if level == Level::Full {
                return prompts.render(Template::Full, &view);
            }
            let line = prompts.render(Template::Light, &view)?.split_whitespace().collect::<Vec<_>>().join(" ");
            let line = clip(&line, LIGHT_LINE_BYTES);
            Ok(if view.references.is_empty() {
                line
            } else {
                format!("{line}\n\n{}", prompts.render(Template::Reference, &view)?)
            })
        };
        let mut lines = [story::lines(turn), witnesses::lines(turn)].concat();
        // The last lines matter least.
        let mut room = budget.bytes() / 3;
        lines.retain(|line| room.checked_sub(line.len() + 3).map(|left| room = left).is_some());
        let story = prompts.render(Template::Story, &serde_json::json!({ "lines": lines }))?;
        let story = if story.is_empty() { story } else { clip(&format!("\n\n{story}"), budget.bytes() / 2) };
        let (kept, text) = fit(&pieces, budget.bytes().saturating_sub(story.len()), render)?;
        let text = text + &story;
        let (included, omitted) = piece::explain(turn, &pieces, &kept);
        let is_cut = |piece: &&Piece| piece.why == Why::Always && kept.iter().all(|it| it.content != piece.content);
        let mut unheld: Vec<NotePath> =
            pieces.iter().filter(is_cut).filter_map(Piece::entity).map(|id| turn.campaign[id].path.clone()).collect();
        unheld.sort();
        unheld.dedup();
        let sources = kept.iter().filter_map(|piece| piece.source()).collect();
        Ok(Self { level, text, included, omitted, sources, cut: pieces.len() - kept.len(), unheld, story: lines })
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> + '_ {
        self.unheld.iter().map(|path| {
            format!("{path} asks to be always in the context, but the budget cannot hold it whole; shorten it, or raise the budget")
        })
    }

    pub fn tokens(&self) -> usize {
        tokens_in(&self.text)
    }
}

/// The best pieces that fit, measured by rendering them, since a vault may bring its own templates.
fn fit(
    pieces: &[Piece],
    limit: usize,
    render: impl Fn(&[&Piece]) -> Result<String, Problem>,
) -> Result<(Vec<&Piece>, String), Problem> {
    /// After the first piece that is too large, this many more are tried in the room left.
    const SECOND_CHANCES: usize = 16;
    let all: Vec<&Piece> = pieces.iter().collect();
    let whole = render(&all)?;
    if whole.len() <= limit {
        return Ok((all, whole));
    }
    let (mut fits, mut overflows) = (0, all.len());
    while overflows - fits > 1 {
        let middle = fits.midpoint(overflows);
        if render(&all[..middle])?.len() <= limit { fits = middle } else { overflows = middle }
    }
    let mut kept = all[..fits].to_vec();
    let mut text = render(&kept)?;
    for piece in all.iter().skip(fits + 1).take(SECOND_CHANCES) {
        kept.push(piece);
        match render(&kept)? {
            longer if longer.len() <= limit => text = longer,
            _ => drop(kept.pop()),
        }
    }
    Ok((kept, clip(&text, limit)))
}
