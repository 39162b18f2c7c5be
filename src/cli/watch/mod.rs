//! `canon watch`

mod event;
mod screen;
mod session;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::kept_note::KeptNote;
use super::options::{Global, SceneArgs};
use super::{Exit, output, test};
use crate::campaign::health::{self, Ailment};
use crate::campaign::{Audience, Campaign, Library};
use crate::check::Checker;
use crate::context::{Block, Budget, Level, Prompts};
use crate::story::{Conversation, Story, Turn};
use crate::vault::cache::Digest;
use crate::vault::{self, Watcher};
use event::Event;
use session::Session;

/// Heads the output file, so that the vault never takes the block for canon.
const OUTPUT_HEADER: &str = "---\ncanon: false\ntype: context\n---\n";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon watch --output ../block.md          Keep the block ready to paste
  canon watch --session play/tonight.md     Check each reply as it is pasted there
  canon watch --session tonight.md --screen  And show it all in a note beside that one
  canon watch --test")]
pub struct Args {
    /// Keep the current context block in this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Follow a note in which players' lines are `> ` quotes and replies are pasted below them
    #[arg(long, value_name = "NOTE")]
    session: Option<PathBuf>,
    /// Keep a note of the findings, the story and the next block [default: "NOTE (screen).md", beside the session]
    #[arg(long, value_name = "FILE", num_args = 0..=1, requires = "session")]
    screen: Option<Option<PathBuf>>,
    /// Run the suites again on each change
    #[arg(long)]
    test: bool,
    /// Look for changes twice a second, instead of waiting for the drive to announce them
    #[arg(long)]
    poll: bool,
    /// The most that a block may take, at 3 bytes a token [default: 2000]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    #[command(flatten)]
    scene: SceneArgs,
}

struct Watch<'a> {
    args: &'a Args,
    global: &'a Global,
    library: Library,
    campaign: std::sync::Arc<Campaign>,
    session: Option<Session>,
    /// What has been reported already. Lines are left out, as an edit above would renumber them.
    problems: HashSet<(String, String)>,
    /// The suites and prompts as last seen.
    other_files: Vec<Digest>,
    output: Option<KeptNote>,
    screen: Option<KeptNote>,
    is_first: bool,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let note = args.session.as_ref().map(|note| if note.exists() { note.clone() } else { root.join(note) });
    let screen = args.screen.as_ref().zip(note.as_ref()).map(|(file, note)| match file {
        Some(file) => root.join(file),
        None => note.with_file_name(format!("{} (screen).md", note.file_stem().unwrap_or_default().to_string_lossy())),
    });
    let own: Vec<&Path> = note.iter().chain(&args.output).chain(&screen).map(PathBuf::as_path).collect();
    let mut folders: Vec<PathBuf> =
        note.iter().filter_map(|note| Some(note.canonicalize().ok()?.parent()?.to_owned())).collect();
    folders.extend(args.test.then(|| test::default_folder(global)).transpose()?.filter(|folder| folder.is_dir()));
    // Started before the first read, so that no save falls between the two.
    let mut watcher = if args.poll { Watcher::polling() } else { Watcher::new(&root, &folders) };
    let here = std::env::current_dir().ok();
    let library = Library::open(&root, &own, output::progress)?;
    ensure!(screen.is_none() || screen != note && screen != args.output, "give --screen a file of its own");
    let output = args.output.clone().map(|path| KeptNote::claim(path, OUTPUT_HEADER)).transpose()?;
    let screen = screen.map(|path| KeptNote::claim(path, screen::HEADER)).transpose()?;
    let campaign = library.campaign(Audience::Narrator);
    super::check::checker(&campaign)?;
    let session = note.map(Session::open).transpose()?;
    let mut watch = Watch {
        args,
        global,
        library,
        campaign,
        session,
        problems: HashSet::new(),
        other_files: Vec::new(),
        output,
        screen,
        is_first: true,
    };
    let mut events = watch.update()?;
    events.push(Event::Ready { notes: watch.campaign.notes().count() });
    let mut last_error = None;
    loop {
        for event in events {
            if !event.report(global.format)? {
                return Ok(Exit::Clean);
            }
        }
        watcher.wait();
        // The current folder may have been replaced with the vault, and relative paths must lead into the new one.
        let _ = here.as_ref().map(std::env::set_current_dir);
        // A file caught half-edited is no reason to stop; the next save may mend it.
        let result = watch.update();
        let error = result.as_ref().err().map(|error| format!("{error:#}"));
        if error != last_error {
            error.iter().for_each(output::error);
        }
        (events, last_error) = (result.unwrap_or_default(), error);
    }
}

impl Watch<'_> {
    /// Compares with the disk. When nothing has changed it does nothing, which is why our own
    /// writes cannot set it off again.
    fn update(&mut self) -> Result<Vec<Event>> {
        let changed = self.library.refresh()?;
        let root = self.library.root().to_owned();
        let mut folders = vec![root.join("prompts")];
        folders.extend(self.args.test.then(|| test::default_folder(self.global)).transpose()?);
        let other_files: Vec<_> = folders.iter().map(|folder| vault::fingerprint(folder)).collect();
        let is_first = std::mem::take(&mut self.is_first);
        let others_changed = std::mem::replace(&mut self.other_files, other_files) != self.other_files;
        let vault_changed = is_first || !changed.is_empty();
        let mut events = Vec::new();
        if !changed.is_empty() {
            self.campaign = self.library.campaign(Audience::Narrator);
            events.push(Event::Changed { paths: changed });
        }
        if vault_changed {
            events.extend(self.new_problems(is_first));
        }
        let session_changed = self.session.as_mut().is_some_and(Session::reread);
        if vault_changed || others_changed || session_changed {
            events.extend(self.follow(&Prompts::load(&root)?, vault_changed)?);
        }
        if self.args.test && (vault_changed || others_changed) {
            events.push(Event::Test(test::report(&test::Args::default(), self.global)?));
        }
        Ok(events)
    }

    fn new_problems(&mut self, is_first: bool) -> Vec<Event> {
        const MOST_AT_START: usize = 5;
        let found = health::diagnose(&self.campaign, self.library.problems(self.campaign.audience).collect());
        let key = |found: &health::Diagnosis| {
            (found.problem.path.clone(), found.problem.message.split(" (").next().unwrap_or_default().to_owned())
        };
        let known = std::mem::replace(&mut self.problems, found.iter().map(key).collect());
        let new = found
            .into_iter()
            .filter(|found| !(known.contains(&key(found)) || is_first && found.kind == Ailment::BrokenLink));
        new.take(if is_first { MOST_AT_START } else { usize::MAX }).map(Event::Problem).collect()
    }

    /// Brings the session's events and the output file up to date.
    fn follow(&mut self, prompts: &Prompts, vault_changed: bool) -> Result<Vec<Event>> {
        let campaign = &self.campaign;
        let budget = Budget::new(self.args.budget, campaign);
        let start = self.args.scene.checked(campaign)?;
        let build = |turn: &Turn, level| Block::build(turn, level, budget, prompts);
        let checker = Checker::new(&campaign.settings)?;
        let followed = self.session.as_mut().map(|it| it.follow(campaign, &start, &checker, vault_changed, build));
        let (events, now) = followed.transpose()?.unzip();
        if let Some(output) = &mut self.output {
            let block = match self.session.as_ref().and_then(Session::block) {
                Some(block) => block.to_owned(),
                None => build(&Story::of(campaign, &start, &Conversation::default())?.begin(""), Level::Full)?.text,
            };
            output.write(&format!("{OUTPUT_HEADER}{}\n", vault::escaped(&block)))?;
        }
        if let Some((screen, now)) = self.screen.as_mut().zip(now) {
            screen.write(&screen::render(now.story.campaign(), &now))?;
        }
        Ok(events.unwrap_or_default())
    }
}
