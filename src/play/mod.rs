//! A session in progress: the turn, its transcript, and what is remembered of it.

pub mod acceptance;
mod aids;
mod amend;
pub mod attractors;
mod consult;
mod correct;
pub mod dice;
mod director;
mod earlier;
mod feats;
mod guard;
mod history;
mod keeper;
mod memory;
mod mend;
mod options;
pub mod prompt;
pub mod recap;
mod scenario;
mod session;
mod simulate;
pub mod source;
mod stand_in;
pub mod state;
pub mod transcript;
mod undo;

pub use guard::{Draft, Guard, Guarded, Stubborn, allow_names};
pub use options::Aids;
pub use session::{Played, Session};
pub use simulate::Measures;
pub use stand_in::Temper;

use crate::model::Count;
use crate::model::Progress;
use std::collections::BTreeMap;

/// By the name of each call.
pub type Tally = BTreeMap<&'static str, Count>;

/// What the referee makes of a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verdict {
    GoesAhead,
    /// A failed feat takes the party nowhere.
    Fails,
    IsQuestion,
}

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
    /// Something said at the table by other than the narrator.
    Aside {
        who: &'a str,
        text: &'a str,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Narrate,
    Redraft,
    Summarise,
    Recap,
    /// With what to say meanwhile.
    Consult(&'static str),
}

pub type Events<'a> = &'a mut dyn FnMut(Event);
