//! Ctrl-C while a model writes stops that call, and not the game.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};

use crate::model::{Cancel, Interest};

/// What a shell reports of a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

#[derive(Default)]
pub struct Interrupt(Arc<Mutex<Option<Interest>>>);

impl Interrupt {
    /// With no call to stop, Ctrl-C ends the program as usual. At the prompt it is a key, and no signal.
    pub fn install() -> Result<Self> {
        let own = Self::default();
        let shared = Arc::clone(&own.0);
        let stop = move || {
            if shared.lock().unwrap_or_else(PoisonError::into_inner).take().is_none() {
                std::process::exit(INTERRUPTED);
            }
        };
        ctrlc::set_handler(stop).context("Ctrl-C cannot be caught")?;
        Ok(own)
    }

    /// What the next Ctrl-C sets off.
    pub fn arm(&self) -> Cancel {
        let (interest, cancel) = Cancel::new();
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(interest);
        cancel
    }
}
