//! `canon import`

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::model::ModelArgs;
use super::options::{self, Format, Global};
use super::output::{self, BOLD, DIM};
use super::play::console::Console;
use super::{Exit, change};
use crate::campaign::{Audience, Kind};
use crate::context::Prompts;
use crate::exchange::adventure::pdf::{self, Fault};
use crate::exchange::adventure::{Draft, Improver, PrintedLine, Source};
use crate::exchange::card;
use crate::exchange::lorebook::{self, Book};
use crate::model::Count;
use crate::update::{self, Change, Fate, Filed, NewNote, Planner};
use crate::vault::{self, Decoded};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon import adventure.pdf --dry-run --full     See the notes that it would write
  canon import adventure.md --yes
  canon import card.png                           A SillyTavern character and its lorebook")]
pub struct Args {
    /// An adventure (PDF, markdown or text), or a lorebook or character card (JSON or PNG)
    file: PathBuf,
    /// Write the notes without asking
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
    /// Preview the text of each note too
    #[arg(long)]
    full: bool,
    /// Have your usual model improve the draft; --model does so too
    #[arg(long)]
    improve: bool,
    /// Be the process that reads a PDF for another
    #[arg(long, hide = true)]
    print_pdf_lines: bool,
    #[command(flatten)]
    change: change::Options,
    #[command(flatten)]
    model: ModelArgs,
}

/// What a file would add to the vault.
struct Import {
    summary: String,
    notes: Vec<NewNote>,
    /// What the vault has of it already.
    kept: Vec<Filed>,
    /// Where the story that it tells begins.
    start: Option<String>,
    /// What was asked of a model, if one was used.
    calls: Value,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    if args.print_pdf_lines {
        output::encoded(&serde_json::to_string(&pdf::pages(&std::fs::read(&args.file)?))?)?;
        return Ok(Exit::Clean);
    }
    let root = global.root(None)?;
    let campaign = options::open(&root, &[&args.file])?.campaign(Audience::GameMaster);
    let planner = Planner::new(&root, &campaign).showing(args.change.secrets.audience());
    let import = match read(&args.file).with_context(|| format!("{} cannot be imported", args.file.display()))? {
        Contents::Adventure(mut draft) => {
            let calls =
                if args.improve || args.model.is_given() { improve(&mut draft, args, &root)? } else { Value::Null };
            Import {
                summary: format!("Import {}", draft.title),
                notes: draft.notes(&campaign),
                kept: Vec::new(),
                start: draft.start().filter(|_| campaign.current_scenario().is_none()),
                calls,
            }
        }
        Contents::Book(book) => {
            if args.improve {
                output::note("a lorebook or card is imported as it stands, so no model was asked");
            }
            book.caveats().into_iter().for_each(output::warning);
            let (notes, kept) = book.notes(&root, &campaign, &planner);
            Import { summary: format!("Import {}", book.name), notes, kept, start: None, calls: Value::Null }
        }
    };
    let (change, mut filed) = planner.add_notes(import.summary, &import.notes)?;
    filed.extend(import.kept);
    if global.format == Format::Json {
        let id = if args.yes { update::apply(&root, &change)? } else { None };
        output::json(&json!({
            "summary": change.summary, "id": id, "dry_run": !args.yes,
            "entities": filed, "notes": change.diff.notes, "calls": import.calls,
        }))?;
        return Ok(Exit::Clean);
    }
    preview(&change, &filed, &import.notes, args.full)?;
    let question = format!("Write {}?", output::count(change.diff.notes.len(), "note"));
    let outcome = if change.is_empty() {
        "There is nothing new; nothing was changed.".to_owned()
    } else if args.change.dry_run {
        "Dry run: nothing was changed.".to_owned()
    } else if (args.yes || Console::open()?.confirms(&question))
        && let Some(id) = update::apply(&root, &change)?
    {
        let start = import.start.map(|place| format!(" `canon go \"{place}\"` takes the party to where it opens."));
        format!("Saved as change {id}; `canon undo` takes it all back.{}", start.unwrap_or_default())
    } else {
        "Nothing was changed; --yes writes the notes without asking.".to_owned()
    };
    output::print(output::paint(DIM, outcome))?;
    Ok(Exit::Clean)
}

enum Contents {
    Adventure(Draft),
    Book(Book),
}

/// The one place that tells kinds of file apart. It goes by what they hold, since names mislead.
fn read(file: &Path) -> Result<Contents> {
    let mut head = Vec::new();
    std::fs::File::open(file)?.take(1024).read_to_end(&mut head)?;
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let is_named = |kind: &str| file.extension().is_some_and(|end| end.eq_ignore_ascii_case(kind));
    let source = if head.starts_with(card::PNG_SIGNATURE) {
        return Book::of_png(file, &name).map(Contents::Book);
    } else if card::opens_as_json(&head) || is_named("json") {
        return Book::of_json(file, &name).map(Contents::Book);
    } else if ["png", "charx", "webp", "jpg", "jpeg"].into_iter().any(is_named) {
        bail!("it is not a PNG or JSON file; export the card as one of those");
    } else if head.trim_ascii_start().starts_with(b"%PDF-") || is_named("pdf") {
        Source::of_pages(pdf_pages(file)?)
    } else {
        let Decoded { text, is_damaged, .. } = vault::read(file)?;
        if text.contains('\0') {
            bail!("it is not a PDF, markdown or text file, nor JSON or a PNG card; save it as one of those");
        } else if is_damaged {
            output::warning(format_args!("{} {}", file.display(), Decoded::DAMAGE));
        }
        Source::of_text(&text)
    };
    Draft::new(source, &name).map(Contents::Adventure).context("it holds no text to make notes of")
}

/// Read by a second `canon`, so that a file that crashes the PDF library is only a damaged file.
fn pdf_pages(file: &Path) -> Result<Vec<Vec<PrintedLine>>> {
    let mut reader = Command::new(std::env::current_exe()?);
    reader.args(["import", "--print-pdf-lines", "--"]).arg(file).stdin(Stdio::null());
    let printed = reader.output().context("the PDF reader cannot be started")?.stdout;
    let pages: Vec<Vec<PrintedLine>> = serde_json::from_slice(&printed).unwrap_or(Err(Fault::Damaged))?;
    let blank: Vec<String> =
        (1..).zip(&pages).filter(|(_, page)| page.is_empty()).map(|(at, _): (usize, _)| at.to_string()).collect();
    if !blank.is_empty() {
        output::warning(format_args!("{}: there is no text to read on page {}", file.display(), blank.join(", ")));
    }
    Ok(pages)
}

fn improve(draft: &mut Draft, args: &Args, root: &Path) -> Result<Value> {
    let (model, prompts) = (args.model.require()?, Prompts::load(root)?);
    let mut notice = |text: &str| output::note(text);
    let mut improver = Improver::new(&model, &prompts, &mut notice);
    improver.improve(draft)?;
    let Improver { scenarios, spoilers, usage, .. } = improver;
    let share = |tally: Count| format!("{} of {}", tally.accepted, tally.asked);
    output::note(format_args!(
        "accepted {} replies on scenarios, and {} on spoilers",
        share(scenarios),
        share(spoilers)
    ));
    Ok(json!({ "scenarios": scenarios, "spoilers": spoilers, "usage": usage }))
}

fn preview(change: &Change, filed: &[Filed], notes: &[NewNote], is_full: bool) -> Result<()> {
    let row = |(at, filed): (usize, &Filed)| {
        let lacks_goal = notes
            .get(at)
            .is_some_and(|note| note.kind == Kind::Scenario && note.values.iter().all(|(key, _)| *key != "goal"));
        let is_disabled = notes.get(at).is_some_and(lorebook::is_disabled);
        let (verb, detail) = match &filed.fate {
            Fate::New { path } if lacks_goal => ("new", format!("{path} (no goal found)")),
            Fate::New { path } if is_disabled => ("new", format!("{path} (disabled, so not canon)")),
            Fate::New { path } => ("new", path.to_string()),
            Fate::Kept { path } => ("kept", format!("{path} exists, and stays as it is")),
            Fate::LeftOut { why } => ("left out", why.clone()),
        };
        [format!("  {verb}"), filed.kind.to_string(), filed.name.clone(), detail]
    };
    output::print(output::paint(BOLD, &change.summary))?;
    if is_full {
        output::print(change::painted(&change.diff))?;
    }
    output::show(output::table(&filed.iter().enumerate().map(row).collect::<Vec<_>>())).map(drop)
}
