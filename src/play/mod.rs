//! A session in progress: the turn, its transcript, and what is remembered of it.

mod amend;
pub mod dice;
mod guard;
mod history;
mod memory;
pub mod prompt;
pub mod recap;
mod session;
pub mod state;
pub mod transcript;

pub use guard::{Guard, Told};
pub use session::{Played, Session};

use crate::model::Progress;

/// What a session has to tell while it works.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// The message takes the party to this place.
    Moving(&'a str),
    /// A call to the model begins.
    Asking(Purpose),
    /// `Text` comes only when the player may read it at once.
    Progress(Progress<'a>),
    Notice(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Narrate,
    Redraft,
    Summarise,
    Recap,
}

pub type Events<'a> = &'a mut dyn FnMut(Event);
