//! `canon play`

pub mod aids;
mod commands;
pub mod console;
mod flow;
mod interrupt;
pub mod screen;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::model::{CHOICES, ModelArgs};
use super::options::{self, Global, SceneArgs};
use super::{Exit, output};
use crate::campaign::Audience;
use crate::model::Model;
use crate::play::transcript::Transcript;
use crate::play::{Aids, Guard, Played, Session};
use crate::scene::SceneRecord;
use crate::vault;
use aids::AidArgs;
use commands::Next;
use console::Console;
use interrupt::Interrupt;
use screen::Screen;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon play --model ollama:llama3.2
  canon play --model manual            Carry each prompt to any chat yourself
  canon play --new --guard warn        Start a new transcript, and stream the replies

In the game, /help lists the commands.")]
pub struct Args {
    /// What to do about a reply that contradicts the notes
    #[arg(long, value_enum, default_value_t)]
    guard: Guard,
    /// Do not ask the narrator to list what each reply changed; read that from its prose alone
    #[arg(long)]
    no_ledger: bool,
    /// Start a new transcript, instead of resuming the last
    #[arg(long)]
    new: bool,
    /// The transcript to resume or start, in the vault
    #[arg(long, value_name = "NOTE", conflicts_with = "new")]
    session: Option<PathBuf>,
    /// Have the model play this character, whose player is away
    #[arg(long, value_name = "PC", value_delimiter = ',')]
    stand_in: Vec<String>,
    #[command(flatten)]
    aids: AidArgs,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    model: ModelArgs,
}

struct Table {
    session: Session,
    console: Console,
    screen: Screen,
    /// The latest turn of this run, for `/why`.
    last: Option<Played>,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let library = options::open(&root, &[])?;
    super::check::checker(&library.campaign(Audience::Narrator))?;
    let mut console = Console::open()?;
    let model = match args.model.open()? {
        Some(model) => model,
        None if console.is_interactive() => offer_manual(&mut console)?,
        None => args.model.require()?,
    };
    let transcript = match &args.session {
        Some(note) => Transcript::open(library.root(), note_path(&root, note)?)?,
        None => Transcript::latest(library.root(), args.new)?,
    };
    let screen = Screen::new(global.format, !model.is_manual());
    let aids = Aids { stand_ins: args.stand_in.clone(), without_ledger: args.no_ledger, ..args.aids.aids() };
    let session = Session::new(library, transcript, model, args.guard, args.scene.overrides(), aids)?;
    let mut table = Table { session, console, screen, last: None };
    table.greet()?;
    table.play()
}

/// A note given from here or from the vault's root.
pub fn note_path(root: &std::path::Path, note: &std::path::Path) -> Result<vault::NotePath> {
    let file = if note.exists() { note.to_owned() } else { root.join(note) };
    let path = vault::relative_path(root, &file).filter(|path| vault::is_note(path.as_str()));
    path.with_context(|| {
        format!("{} is not a .md note in the vault; give one such as sessions/play-1.md", note.display())
    })
}

fn offer_manual(console: &mut Console) -> Result<Model> {
    output::aside(format_args!("No model is set. {CHOICES}\n"));
    if !console.confirms("Play with `manual` now?") {
        bail!("no model is set");
    }
    Ok(Model::manual())
}

impl Table {
    fn greet(&mut self) -> Result<()> {
        self.session.warnings().iter().for_each(output::warning);
        let Session { story, transcript, model, .. } = &self.session;
        let scene = SceneRecord::of(story.campaign(), &story.state().scene);
        self.screen.opening(&scene, &transcript.path, transcript.last_turn(), model.name());
        transcript.turns().for_each(|entry| self.console.remember(&entry.message));
        if let Some(text) = self.session.earlier.previously.as_ref().filter(|_| transcript.last_turn() == 0) {
            self.screen.previously(text);
        }
        match transcript.turns().next_back() {
            Some(last) => self.screen.reminder(&last.message, &last.text),
            None if self.console.is_interactive() => {
                self.screen.hint("Type what you do, or press Enter to have the scene set.")
            }
            None => {}
        }
        Ok(())
    }

    fn play(&mut self) -> Result<Exit> {
        let mut exit = Exit::Clean;
        // A script is stopped whole, and a person who carries the prompts is never waiting for a model.
        let stops_calls = self.console.is_interactive() && !self.session.model.is_manual();
        let interrupt = stops_calls.then(Interrupt::install).transpose()?;
        while self.screen.is_read() {
            self.console.complete_from(&self.session.campaign);
            let Some(line) = self.console.read("> ") else { break };
            interrupt.iter().for_each(|interrupt| self.session.model.heed(interrupt.arm()));
            let is_opening = self.console.is_interactive() && self.session.transcript.last_turn() == 0;
            let outcome = match line.trim() {
                "" if is_opening => self.say("start session", false),
                "" => continue,
                word @ ("quit" | "exit") if self.console.is_interactive() => self.command(word),
                line => match line.strip_prefix('/') {
                    Some(command) => self.command(command),
                    None => self.say(line, false),
                },
            };
            match outcome {
                Ok(Next::Continue) => {}
                Ok(Next::Quit) => break,
                Err(_) if self.session.model.is_cancelled() => {
                    self.screen.hint("\nStopped, and nothing of it was kept. The up arrow brings your line back.");
                }
                Err(error) => {
                    self.screen.error(&error);
                    // Later lines of a script would assume that this one had happened.
                    if !self.console.is_interactive() {
                        exit = Exit::CouldNotRun;
                        break;
                    }
                }
            }
        }
        self.screen.closing(&self.session);
        self.screen.close().map(|()| exit)
    }

    fn say(&mut self, message: &str, ooc: bool) -> Result<Next> {
        let played = self.session.say(message, ooc, &mut |event| self.screen.event(event))?;
        Ok(self.show(played))
    }

    fn show(&mut self, played: Played) -> Next {
        self.screen.turn(&played);
        self.last = Some(played);
        let waiting = self.session.proposed.len();
        self.session.after_turn(&mut |event| self.screen.event(event));
        if self.session.proposed.len() > waiting {
            self.screen.proposals(&self.session.proposed);
        }
        self.screen.settle();
        Next::Continue
    }
}
