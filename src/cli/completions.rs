//! `canon completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::options::{Format, Global};
use super::{Cli, Exit, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples, each a line for that shell's start-up file:
  eval \"$(canon completions bash)\"                                 ~/.bashrc
  source <(canon completions zsh)                                  ~/.zshrc, after compinit
  canon completions fish | source                                  ~/.config/fish/config.fish
  canon completions powershell | Out-String | Invoke-Expression    $PROFILE
  eval (canon completions elvish | slurp)                          ~/.config/elvish/rc.elv")]
pub struct Args {
    /// The shell to write a script for
    shell: Shell,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "canon", &mut script);
    let script = String::from_utf8(script)?;
    if global.format == Format::Json {
        output::json(&json!({ "shell": args.shell.to_string(), "script": script }))?;
    } else {
        output::print(script.trim_end())?;
    }
    Ok(Exit::Clean)
}
