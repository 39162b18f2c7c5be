//! `canon brief`

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::kept_note::KeptNote;
use super::options::{self, Format, Global, SceneArgs, Secrets, SessionArg};
use super::output::{self, BOLD};
use crate::brief::{Brief, NOTE_HEADER, Part, Row};
use crate::campaign::Audience;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon brief
  canon brief --secrets                 With the secrets within reach, and who knows them
  canon brief --note Tonight.md         As a note, with links and a map of the people")]
pub struct Args {
    /// Write it as a note, or with `-`, print that note
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "Tonight.md", alias = "output")]
    note: Option<PathBuf>,
    #[command(flatten)]
    secrets: Secrets,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    session: SessionArg,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let file = args.note.as_ref().filter(|path| *path != "-");
    let note = file.map(|path| KeptNote::claim(root.join(path), NOTE_HEADER)).transpose()?;
    let library = std::mem::ManuallyDrop::new(options::open(&root, args.session.path().as_slice())?);
    let campaign = options::until_exit(library.campaign(Audience::Narrator));
    let whole = args.secrets.are_shown.then(|| options::until_exit(library.campaign(Audience::GameMaster)));
    let story = args.session.story(&root, &campaign, &args.scene)?;
    let brief = Brief::of(&story.begin(""), whole.as_ref().map(|it| it.as_ref()));
    let is_written = note.is_some();
    if let Some(mut note) = note {
        note.write(&brief.to_note())?;
        output::note(format_args!("wrote {}", note.path.display()));
    }
    match global.format {
        Format::Json => output::json(&brief)?,
        _ if is_written => true,
        _ if args.note.is_some() => output::write(output::plain(brief.to_note()))?,
        _ => output::show(text(&brief))?,
    };
    if brief.place.is_empty() {
        output::note("give the place with --at, or once and for all with `canon go`");
    }
    Ok(Exit::Clean)
}

fn text(brief: &Brief) -> String {
    let line = |Row { depth, parts }: &Row| {
        let part = |part: &Part| match part {
            Part::Text(text) => output::plain(text),
            Part::Link(link) => output::plain(&link.name),
        };
        ["  ", "  - ", "    "][(*depth).min(2)].to_owned() + &parts.iter().map(part).collect::<String>()
    };
    let sections = brief.sections().into_iter().map(|section| {
        let lines: Vec<String> = section.lines.iter().map(line).collect();
        format!("{}\n{}", output::paint(BOLD, section.title), lines.join("\n"))
    });
    [output::paint(BOLD, brief.heading())].into_iter().chain(sections).collect::<Vec<_>>().join("\n\n")
}
