//! What a session changed, by its events and by a model's reading. Nothing here writes.

mod events;
mod material;
mod proposal;
mod reader;
mod support;

pub use material::Material;
pub use reader::Recapper;

use crate::check;
use crate::model::Usage;
use crate::scene::Scene;
use crate::story::{Cite, Story, Turn};
use crate::update::{Change, Planner};

#[derive(Debug, Default)]
pub struct Recap {
    /// Each with the turn that supports it, unless it is the summary.
    pub changes: Vec<(Change, Option<Cite>)>,
    /// What the journal calls it.
    pub title: String,
    /// What those of the story are about, which a model's then leave alone.
    subjects: Vec<String>,
    /// Why each of the other pieces was left out.
    pub dropped: Vec<String>,
    pub usage: Option<Usage>,
}

impl Recap {
    /// What the session's events come to.
    pub fn of(story: &Story, planner: &Planner) -> Self {
        let (turn, mut recap) = (Turn::apart(planner.campaign(), Scene::default(), ""), Self::default());
        for (subject, change, cite) in events::changes(story, planner) {
            match change {
                // A secret that a narrator let slip is not made canon, nor shown again.
                _ if cite.is_some_and(|cite| check::tells_secret(&turn, &cite.words)) => {
                    recap.dropped.push("a change whose words do not fit the notes".to_owned());
                }
                Ok(change) if change.is_empty() => {}
                Ok(change) => {
                    recap.changes.push((change, cite.cloned()));
                    recap.subjects.push(subject);
                }
                Err(error) => recap.dropped.push(format!("{subject}: {error:#}")),
            }
        }
        recap
    }
}
