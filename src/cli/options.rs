//! Options that several commands share, and opening the vault that they name.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::output;
use crate::campaign::{Audience, Campaign, Kind, Library};
use crate::scene::{Overrides, Scene};
use crate::vault::{self, Decoded};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// Workflow annotations, for `check`, `test` and `audit`
    Github,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The folder of notes [default: $CANON_VAULT, else the nearest vault at or above here]
    #[arg(long, global = true, value_name = "DIR")]
    vault: Option<PathBuf>,
    /// How to write the result
    #[arg(long, global = true, value_enum, default_value = "text")]
    pub format: Format,
}

impl Global {
    /// The vault's folder. `of_suite` is what a suite names, which only `--vault` outranks.
    pub fn root(&self, of_suite: Option<&Path>) -> Result<PathBuf> {
        let from_environment = || std::env::var_os("CANON_VAULT").filter(|path| !path.is_empty()).map(PathBuf::from);
        match self.vault.clone().or(of_suite.map(Path::to_owned)).or_else(from_environment) {
            Some(root) => Ok(root),
            None => Ok(vault::find_root(&std::env::current_dir().context("the current folder cannot be read")?)),
        }
    }

    pub fn campaign(&self, secrets: &Secrets) -> Result<Campaign> {
        Ok(open(&self.root(None)?, &[])?.campaign(secrets.audience()))
    }
}

/// Reads a vault, warning of the notes that could not be read whole.
pub fn open(root: &Path, ignored: &[&Path]) -> Result<Library> {
    const MOST_WARNINGS: usize = 5;
    let library = Library::open(root, ignored, output::progress)?;
    let problems = library.problems(Audience::Narrator);
    problems.iter().take(MOST_WARNINGS).for_each(output::warning);
    if problems.len() > MOST_WARNINGS {
        output::warning(format_args!("and {} more; `canon doctor --all` lists them", problems.len() - MOST_WARNINGS));
    }
    warn_if_empty(&library);
    Ok(library)
}

pub fn warn_if_empty(library: &Library) {
    if library.is_empty() {
        output::warning(format_args!("{} holds no notes; give the vault with --vault", library.root().display()));
    }
}

/// Freeing a large campaign piece by piece takes longer than ending the process does.
pub fn until_exit(campaign: Campaign) -> ManuallyDrop<Campaign> {
    ManuallyDrop::new(campaign)
}

/// Reads a reply from a file, or from standard input for `-`.
pub fn read_reply(path: &Path) -> Result<Decoded> {
    let file = if path == "-" { vault::read_stream(std::io::stdin().lock()) } else { vault::read(path) };
    let file = file.with_context(|| format!("{} cannot be read", path.display()))?;
    anyhow::ensure!(
        !file.text.contains('\0'),
        "{} is not text, or is UTF-16 with no byte-order mark; save it as UTF-8",
        if path == "-" { Path::new("the reply") } else { path }.display()
    );
    if file.is_damaged {
        output::warning(format_args!("{} {}", path.display(), Decoded::DAMAGE));
    }
    Ok(file)
}

#[derive(clap::Args)]
pub struct Secrets {
    /// Show unrevealed secrets too
    #[arg(long = "secrets")]
    pub are_shown: bool,
}

impl Secrets {
    pub fn audience(&self) -> Audience {
        if self.are_shown { Audience::GameMaster } else { Audience::Narrator }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// The place, instead of the lead character's location
    #[arg(long, value_name = "PLACE")]
    at: Option<String>,
    /// The companions, instead of the lead character's own
    #[arg(long, value_name = "NPC,...", value_delimiter = ',')]
    with: Option<Vec<String>>,
    /// The lead character [default: `lead` in canon.yaml, else the first by name]
    #[arg(long, value_name = "NAME")]
    pc: Option<String>,
}

impl SceneArgs {
    pub fn overrides(&self) -> Overrides {
        Overrides { pc: self.pc.clone(), at: self.at.clone(), with: self.with.clone() }
    }

    pub fn start(&self, campaign: &Campaign) -> Result<Scene> {
        let scene = Scene::start(campaign, &self.overrides())?;
        let asked = self.with.iter().flatten().filter_map(|name| campaign.lookup(name, Kind::PEOPLE).ok());
        for id in asked.filter(|id| !scene.people().contains(id)) {
            output::warning(format_args!("{} is dead or missing, and so is not in the scene", campaign[id].name));
        }
        Ok(scene)
    }
}
