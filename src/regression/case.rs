//! A case: where it starts, and its turns.

use super::state::Pin;
use super::step::{Step, listed};
use crate::scene::Overrides;
use crate::vault::Problem;
use crate::vault::yaml::Node;

const KEYS: &[&str] = &["name", "tags", "at", "with", "pc", "state", "min_pass"];
/// Beside `turns`, these would be the same in every turn, which nobody means.
const OF_ONE_TURN: &[&str] = &["message", "reply", "reply_file", "moves_to"];

/// How many of a case's samples must pass.
#[derive(Debug, Clone, Copy)]
pub(super) enum MinPass {
    Count(usize),
    Share(f64),
}

#[derive(Debug, Clone, Default)]
pub struct Case {
    pub name: String,
    pub tags: Vec<String>,
    pub line: usize,
    /// The name, made unique in its suite.
    pub(super) key: String,
    pub(super) scene: Overrides,
    pub(super) state: Vec<Pin>,
    pub(super) min_pass: Option<MinPass>,
    pub(super) steps: Vec<Step>,
    /// What each turn starts from.
    common: Step,
}

impl MinPass {
    fn parse(node: &Node) -> Result<Self, Problem> {
        let text = node.text()?;
        let share = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
            None => text.trim().parse(),
        };
        match (node.number(), share) {
            (Ok(count @ 1..), _) => Ok(Self::Count(count)),
            (_, Ok(share)) if share > 0.0 && share <= 1.0 => Ok(Self::Share(share)),
            _ => Err(node.problem("`min_pass` takes a count such as 4, or a share such as 0.8 or 80%")),
        }
    }

    pub(super) fn of(self, samples: usize) -> usize {
        match self {
            Self::Count(count) => count.min(samples),
            // Dividing, as 0.07 * 100 is a little over 7.
            Self::Share(share) => (1..samples).find(|n| *n as f64 / samples as f64 >= share).unwrap_or(samples),
        }
    }
}

impl Case {
    pub(super) fn defaults(mapping: &Node) -> Result<Self, Problem> {
        Self::default().with(&mapping.entries(&[KEYS, &Step::keys()].concat())?)
    }

    pub(super) fn read(mapping: &Node, number: usize, defaults: &Self) -> Result<Self, Problem> {
        let entries = mapping.entries(&[KEYS, &["turns"], &Step::keys()].concat())?;
        let unnamed = Self { name: format!("case {number}"), line: mapping.line(), ..defaults.clone() };
        let mut case = unnamed.with(&entries)?;
        let common = std::mem::take(&mut case.common);
        case.steps = match entries.iter().find(|node| node.key == "turns") {
            None => vec![common.validated(mapping)?],
            Some(turns) => {
                if let Some(node) = entries.iter().find(|node| OF_ONE_TURN.contains(&node.key.as_str())) {
                    return Err(node.problem(format!("`{}` belongs to one turn; move it under `turns`", node.key)));
                }
                let step = |node: &Node| common.clone().with(&node.entries(&Step::keys())?)?.validated(node);
                turns.items().iter().map(step).collect::<Result<_, _>>()?
            }
        };
        if case.steps.is_empty() {
            return Err(mapping.problem("`turns` is empty; give it a turn, or remove it"));
        }
        if let Some(node) = entries.iter().find(|node| node.key == "min_score")
            && case.steps.iter().all(|step| step.rubric.is_none())
        {
            return Err(node.problem("`min_score` has no `rubric` to score, so it could never fail; add one"));
        }
        if !case.steps.iter().any(Step::asserts_anything) {
            return Err(mapping.problem("this case asserts nothing; add an assertion, or remove `canon: false`"));
        }
        Ok(case)
    }

    /// This case with some keys laid over it. Tags and state add up; all else replaces.
    fn with(mut self, entries: &[Node]) -> Result<Self, Problem> {
        for node in entries {
            match node.key.as_str() {
                "name" => self.name = node.text()?,
                "tags" => self.tags.extend(listed(node)?),
                "at" => self.scene.at = Some(node.text()?),
                "pc" => self.scene.pc = Some(node.text()?),
                "with" => self.scene.with = Some(listed(node)?),
                "state" => self.state.extend(Pin::parse_all(node)?),
                "min_pass" => self.min_pass = Some(MinPass::parse(node)?),
                _ => {}
            }
        }
        Ok(Self { common: self.common.with(entries)?, ..self })
    }

    /// Whether anything is left to test once the replies are set aside.
    pub fn tests_context(&self) -> bool {
        self.steps.iter().any(Step::tests_context)
    }

    /// Whether a model's reply would be tested.
    pub fn tests_reply(&self) -> bool {
        self.steps.iter().any(|step| step.needs_reply() || step.reply.is_some())
    }

    pub(super) fn is_known_bad(&self) -> bool {
        self.steps.iter().any(Step::is_known_bad)
    }
}
