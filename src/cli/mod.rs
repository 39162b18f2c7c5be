//! The command line: a file for each command, each of which is arguments in, one call, output out.

mod accept;
mod audit;
mod baseline;
mod brief;
mod change;
mod check;
mod clipboard;
mod completions;
mod context;
mod doctor;
mod export;
mod findings;
mod go;
mod help;
mod import;
mod init;
mod kept_note;
mod list;
mod log;
mod mcp;
mod model;
mod options;
mod output;
mod play;
mod recap;
mod reports;
mod respell;
mod reveal;
mod roll;
mod rules;
mod search;
mod serve;
mod set;
mod setup;
mod show;
mod simulate;
mod test;
mod try_model;
mod undo;
mod watch;
mod width;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::campaign::Library;
use crate::vault::cache;
use options::Global;

/// Keeps a language model true to a campaign that lives in a folder of markdown
#[derive(Parser)]
#[command(name = "canon", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const EXAMPLES: &str = "\
Examples:
  canon setup                                Start here, in your own vault
  canon init demo && cd demo                 Write a small campaign to try
  canon context --prompt \"I ask about Elara\" Get a prompt to paste into any chat
  canon check reply.md                       Check what the model wrote
  canon test                                 Run the suites in regression/

`canon COMMAND --help` gives its options and examples.
Exit codes: 0 clean, 1 findings or failed cases, 2 could not run.";

#[derive(Subcommand)]
enum Command {
    /// Write a starter campaign, or a blank one
    Init(init::Args),
    /// Get ready to use a vault that you already have
    Setup(setup::Args),
    /// One page for tonight: last time, who is here, and what is waiting
    Brief(brief::Args),
    /// Check the notes against each other, and show what was understood of them
    Doctor(doctor::Args),
    /// List the people, places and things in the vault
    List(list::Args),
    /// Show what is known of one of them, and where each fact stands
    Show(show::Args),
    /// Search the notes
    Search(search::Args),
    /// Follow changes to the vault, and a session as it is typed
    Watch(watch::Args),
    /// Build the block that grounds a model for a player's message
    Context(context::Args),
    /// Check a model's reply against the notes
    Check(check::Args),
    /// Explain the rules that `check` applies
    Rules(rules::Args),
    /// Run regression suites
    Test(test::Args),
    /// Check played sessions, each turn against the campaign as it stood then
    Audit(audit::Args),
    /// Move the party to a place
    Go(go::Args),
    /// Change a value in a note, or the campaign's day or time
    Set(set::Args),
    /// Make a new name canon, with a note of its own
    Accept(accept::Args),
    /// Spell a name one way throughout the notes
    Respell(respell::Args),
    /// Record that the party, or someone else, has learned a secret
    Reveal(reveal::Args),
    /// Add an event to the timeline
    Log(log::Args),
    /// Turn an adventure, a lorebook or a character card into notes
    Import(import::Args),
    /// Give the campaign to an MCP client, such as Claude Desktop or Claude Code
    Mcp(mcp::Args),
    /// Write a script that completes commands and options in a shell
    Completions(completions::Args),
    /// Write a lorebook, or a copy of the vault for the players, without the secrets
    Export(export::Args),
    /// Take back a change
    Undo(undo::Args),
    /// Play a session in the terminal, with a model as the narrator
    Play(play::Args),
    /// Have a model propose what a session changed, to accept piece by piece
    Recap(recap::Args),
    /// Try a model's settings, and say how to mend them
    Model(try_model::Args),
    /// Roll dice
    Roll(roll::Args),
    /// Play a whole table with stand-ins on a copy of the vault, and measure it
    Simulate(simulate::Args),
    /// Stand between a chat client and its model, as an OpenAI-compatible endpoint
    Serve(serve::Args),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Clean = 0,
    Findings = 1,
    CouldNotRun = 2,
}

pub fn run() -> ExitCode {
    let matches = match help::grouped(Cli::command()).try_get_matches() {
        Ok(matches) => matches,
        Err(_)
            if std::env::args_os().len() == 1
                && let Some(hint) = help::first_step() =>
        {
            output::aside(hint);
            return ExitCode::from(Exit::CouldNotRun as u8);
        }
        // It may quote an argument, which a shell may have taken from a file's name.
        Err(error) if error.use_stderr() => {
            output::aside(error.render().ansi().to_string().trim_end());
            return ExitCode::from(Exit::CouldNotRun as u8);
        }
        Err(help) => help.exit(),
    };
    let Cli { command, global } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cache::sweep();
    let reads_vault = !matches!(
        command,
        Command::Init(_) | Command::Rules(_) | Command::Roll(_) | Command::Model(_) | Command::Completions(_)
    );
    let result = match command {
        _ if global.format == options::Format::Github
            && !matches!(command, Command::Check(_) | Command::Test(_) | Command::Audit(_) | Command::Doctor(_)) =>
        {
            Err(anyhow::anyhow!(
                "`--format github` is for `check`, `test`, `audit` and `doctor`; use text or json here"
            ))
        }
        Command::Init(args) => init::run(&args, &global),
        Command::Setup(args) => setup::run(&args, &global),
        Command::Brief(args) => brief::run(&args, &global),
        Command::Doctor(args) => doctor::run(&args, &global),
        Command::List(args) => list::run(&args, &global),
        Command::Show(args) => show::run(&args, &global),
        Command::Search(args) => search::run(&args, &global),
        Command::Watch(args) => watch::run(&args, &global),
        Command::Context(args) => context::run(&args, &global),
        Command::Check(args) => check::run(&args, &global),
        Command::Rules(args) => rules::run(&args, &global),
        Command::Test(args) => test::run(&args, &global),
        Command::Audit(args) => audit::run(&args, &global),
        Command::Play(args) => play::run(&args, &global),
        Command::Recap(args) => recap::run(&args, &global),
        Command::Simulate(args) => simulate::run(&args, &global),
        Command::Mcp(args) => mcp::run(&args, &global),
        Command::Completions(args) => completions::run(&args, &global),
        Command::Serve(args) => serve::run(&args, &global),
        Command::Model(args) => try_model::run(&args, &global),
        Command::Roll(args) => roll::run(&args, &global),
        Command::Go(args) => go::run(&args, &global),
        Command::Set(args) => set::run(&args, &global),
        Command::Accept(args) => accept::run(&args, &global),
        Command::Respell(args) => respell::run(&args, &global),
        Command::Reveal(args) => reveal::run(&args, &global),
        Command::Log(args) => log::run(&args, &global),
        Command::Import(args) => import::run(&args, &global),
        Command::Export(args) => export::run(&args, &global),
        Command::Undo(args) => undo::run(&args, &global),
    };
    // Opening the vault takes deleted text out of its cache, and this run may not have got that far.
    if !reads_vault || result.is_err() {
        global.root(None).iter().for_each(|root| Library::tidy_cache(root));
    }
    let exit = result.unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        Exit::CouldNotRun
    });
    ExitCode::from(exit as u8)
}
