//! `canon model`

use anyhow::Result;
use serde_json::json;

use super::Exit;
use super::model::{ModelArgs, tell_of_retries};
use super::options::{Format, Global};
use super::output::{self, GREEN, RED};
use crate::play::prompt::{SMALLEST_WINDOW, Window};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon model                          Try the model that you have set
  canon model --model ollama:llama3.2")]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let model = args.model.require()?;
    let (name, address, window) = (model.name(), model.address(), model.window());
    if global.format != Format::Json {
        let at = address.as_ref().map(|address| format!(" at {address}")).unwrap_or_default();
        output::show(output::plain(format_args!("Trying {name}{at}, with a window of {window} tokens.")))?;
    }
    if window < SMALLEST_WINDOW {
        output::warning(format_args!("a narrator needs a window of {SMALLEST_WINDOW} tokens; raise --window"));
    } else if !Window(window).has_room_for_ledger() {
        output::note("this window has no room for a ledger, so the story is read from the prose alone");
    }
    let trials = model.trials(&mut tell_of_retries);
    if global.format == Format::Json {
        output::json(&json!({ "model": name, "address": address, "window": window, "trials": trials }))?;
    } else {
        for trial in &trials {
            let mark = if trial.passed { output::paint(GREEN, "ok  ") } else { output::paint(RED, "FAIL") };
            output::show(format_args!("  {mark}  {:6}  {}", trial.matter, output::plain(&trial.message)))?;
        }
    }
    Ok(if trials.iter().all(|trial| trial.passed) { Exit::Clean } else { Exit::Findings })
}
