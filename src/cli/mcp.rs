//! `canon mcp`

use std::io::IsTerminal;

use anyhow::{Result, ensure};

use super::options::{self, Global};
use super::{Exit, output};
use crate::campaign::Audience;
use crate::serve::mcp::{self, Access};
use crate::serve::vault::Vault;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon mcp --vault ~/seagate                      The model reads and checks
  canon mcp --vault ~/seagate --write              It also keeps the notes up to date
  canon mcp --vault ~/seagate --write --secrets    It knows all that the game master does

An MCP client runs this command, and talks to it on standard input and output. For Claude Code:
  claude mcp add canonkeep -- canon mcp --vault ~/seagate")]
pub struct Args {
    /// Add the tools that move the party, log, accept, reveal and undo
    #[arg(long)]
    write: bool,
    /// Let the model see unrevealed secrets
    #[arg(long)]
    secrets: bool,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    // A desktop app may start its servers there, and every note on the disk would be served.
    ensure!(root.parent().is_some(), "{} is no vault; give the folder of notes with --vault", root.display());
    let vault = Vault::new(options::open(&root, &[])?);
    if std::io::stdin().is_terminal() {
        output::note("waiting for an MCP client on standard input; `canon mcp --help` shows how to set one up");
    }
    let audience = if args.secrets { Audience::GameMaster } else { Audience::Player };
    mcp::serve(vault, Access { audience, can_write: args.write })?;
    Ok(Exit::Clean)
}
