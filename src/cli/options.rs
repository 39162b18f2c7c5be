//! Options that several commands share, and opening the vault that they name.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::output;
use crate::campaign::{Audience, Campaign, Kind, Library};
use crate::play::source::Source;
use crate::scene::{Overrides, Scene};
use crate::story::Story;
use crate::vault::{self, Decoded, NotePath};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// Workflow annotations, for `check`, `test`, `audit` and `doctor`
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

    pub fn campaign(&self, secrets: &Secrets) -> Result<Arc<Campaign>> {
        Ok(open(&self.root(None)?, &[])?.campaign(secrets.audience()))
    }
}

/// Reads a vault, warning of the notes that could not be read whole.
pub fn open(root: &Path, ignored: &[&Path]) -> Result<Library> {
    const MOST_WARNINGS: usize = 5;
    let library = Library::open(root, ignored, output::progress)?;
    let problems = library.problems(Audience::Narrator);
    let more = problems.len().saturating_sub(MOST_WARNINGS);
    problems.take(MOST_WARNINGS).for_each(output::warning);
    if more > 0 {
        output::warning(format_args!("and {more} more; `canon doctor --all` lists them"));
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
pub fn until_exit(campaign: Arc<Campaign>) -> ManuallyDrop<Arc<Campaign>> {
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

/// Reads a transcript, a session note or a chat log.
pub fn read_session(path: &Path, root: &Path) -> Result<Source> {
    let file = vault::from_here(path);
    let in_vault = vault::relative_path(root, path).unwrap_or_else(|| NotePath::new(&file));
    let source = Source::read(in_vault, file, &read_reply(path)?.text)?;
    source.warnings().for_each(output::warning);
    Ok(source)
}

#[derive(clap::Args)]
pub struct SessionArg {
    /// The conversation so far: a transcript, a session note or a chat log. --at and --with then give its start
    #[arg(long, value_name = "FILE", help_heading = "Scene")]
    session: Option<PathBuf>,
}

impl SessionArg {
    /// A conversation is no evidence for itself, so the vault is opened without it.
    pub fn path(&self) -> Option<&Path> {
        self.session.as_deref()
    }

    pub fn story(&self, root: &Path, campaign: &Arc<Campaign>, scene: &SceneArgs) -> Result<Story> {
        let find = |path: &Path| if path.exists() || path == "-" { path.to_owned() } else { root.join(path) };
        let source = self.path().map(|path| read_session(&find(path), root)).transpose()?;
        if let Some(source) = source.as_ref().filter(|source| source.turns.is_empty()) {
            output::warning(format_args!(
                "{} has no turn; a turn is the player's words as a `> ` quote, with the reply below it",
                source.file
            ));
        }
        Story::of(campaign, &scene.checked(campaign)?, &source.map(|source| source.conversation()).unwrap_or_default())
    }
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

    /// The same, having made sure that they name a scene.
    pub fn checked(&self, campaign: &Campaign) -> Result<Overrides> {
        let scene = Scene::start(campaign, &self.overrides())?;
        let asked = self.with.iter().flatten().filter_map(|name| campaign.lookup(name, Kind::PEOPLE).ok());
        for id in asked.filter(|id| !scene.people().contains(id)) {
            output::warning(format_args!("{} is dead or missing, and so is not in the scene", campaign[id].name));
        }
        Ok(self.overrides())
    }
}
