//! `canon doctor`

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Exit;
use super::baseline::{self, BaselineArgs};
use super::options::{self, Format, Global, Secrets};
use super::output::{self, BOLD};
use crate::campaign::health::{self, Ailment, Diagnosis, Quote};
use crate::campaign::withheld::{self, Withheld};
use crate::campaign::{Campaign, Field, Kind, Library, Origin, Standing};
use crate::check::{Checker, Level};
use crate::continuity;
use crate::regression::baseline::{Baseline, Known, fingerprint};
use crate::regression::report::github::Annotation;
use crate::scene::{Overrides, Scene};
use crate::text::clip;
use crate::vault::visibility::Visibility;
use crate::vault::{self, NotePath, Problem};

/// Of each sort of thing, this many are shown unless `--all` is given.
const SAMPLE: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon doctor
  canon doctor --vault ~/notes/seagate --all
  canon doctor --write-baseline known.json    Accept today's problems
  canon doctor --baseline known.json          Then fail only on new ones")]
pub struct Args {
    /// List every problem and guess, not the first few of each sort
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    secrets: Secrets,
    #[command(flatten)]
    baseline: BaselineArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    notes: usize,
    english: bool,
    /// For each kind, how many were recognised by what.
    understood: BTreeMap<Kind, BTreeMap<Origin, usize>>,
    unclassified: Vec<&'a NotePath>,
    secrets: usize,
    withheld: Vec<Withheld<'a>>,
    /// The notes that are withheld whole, by their folders and the reason. Their names may tell.
    withheld_notes: Vec<Shelf<'a>>,
    guesses: Vec<String>,
    skipped: BTreeMap<Standing, Vec<&'a NotePath>>,
    problems: Vec<Diagnosis>,
    /// How many more problems the baseline holds.
    baselined: usize,
    suggestions: Vec<String>,
}

#[derive(Serialize)]
struct Shelf<'a> {
    folder: &'a str,
    count: usize,
    visibility: Visibility,
    why: String,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let known = args.baseline.read(&root)?;
    let library = Library::open(&root, &[], output::progress)?;
    options::warn_if_empty(&library);
    let campaign = library.campaign(args.secrets.audience());
    Checker::new(&campaign.settings)?;
    let scene = Scene::start(&campaign, &Overrides::default())?;
    let (withheld, withheld_notes) =
        shelved(withheld::account(&campaign, args.secrets.are_shown), args.secrets.are_shown);
    let mut report = Report {
        withheld,
        withheld_notes,
        notes: campaign.notes().count(),
        english: campaign.is_english(),
        understood: BTreeMap::new(),
        unclassified: campaign
            .of_kind(Kind::Note)
            .filter(|id| campaign.passages(*id).next().is_some())
            .map(|id| &campaign[id].path)
            .collect(),
        secrets: campaign.secrets().count(),
        guesses: guesses(&campaign, &scene),
        skipped: BTreeMap::new(),
        problems: continuity::examine(&library, &campaign),
        baselined: 0,
        suggestions: health::suggestions(&campaign),
    };
    for entity in campaign.ids().map(|id| &campaign[id]) {
        if let Some(origin) = entity.kind_origin.filter(|_| entity.kind != Kind::Note) {
            *report.understood.entry(entity.kind).or_default().entry(origin).or_default() += 1;
        }
    }
    for note in campaign.notes().filter(|note| note.standing != Standing::Canon) {
        report.skipped.entry(note.standing).or_default().push(&note.path);
    }
    if let Some(known) = args.baseline.write(|| Baseline::new(report.problems.iter().map(entry)))?.or(known) {
        let (mut excuses, all) = (known.excuses(), report.problems.len());
        report.problems.retain(|found| !excuses.take(&NotePath::new(&found.problem.path), &entry(found).fingerprint));
        report.baselined = all - report.problems.len();
        baseline::note_unused(excuses.unused().count());
    }
    if global.format == Format::Json {
        output::json(&report)?;
    } else if global.format == Format::Github {
        report.problems.iter().try_for_each(|found| annotate(found, &root))?;
        output::print(report.verdict())?;
    } else {
        output::show(report.render(&root, if args.all { usize::MAX } else { SAMPLE }))?;
        super::list::note_withheld(&campaign);
    }
    Ok(if report.problems.iter().any(|found| found.kind.is_failure()) { Exit::Findings } else { Exit::Clean })
}

fn entry(found: &Diagnosis) -> Known {
    let (rule, message) = (found.kind.to_string(), &found.problem.message);
    // A count in a message grows with the notes, and a line's number shifts.
    let words = message.replace(|c: char| c.is_ascii_digit(), "");
    let words = words.split(" (").next().unwrap_or_default();
    Known {
        path: NotePath::new(&found.problem.path),
        fingerprint: fingerprint([rule.as_str(), words]),
        rule,
        text: Some(clip(message, 120)),
    }
}

fn annotate(found: &Diagnosis, root: &Path) -> Result<()> {
    let Problem { path, line, message } = &found.problem;
    let message = [message.clone()].into_iter().chain(details(found)).collect::<Vec<_>>().join("\n");
    let (level, file) =
        (if found.kind.is_failure() { Level::Error } else { Level::Warning }, vault::from_here(&root.join(path)));
    output::workflow(&Annotation::at_line(level, &file, line.unwrap_or(1), found.kind.to_string(), message)).map(drop)
}

/// The lines at odds, and the mend.
fn details(found: &Diagnosis) -> impl Iterator<Item = String> + '_ {
    let quotes = found.quotes.iter().map(|Quote { path, line, text }| format!("{path}:{line}: {text}"));
    let lead = match found.kind {
        Ailment::DifferingFacts => "correct the first line, or if it is right",
        Ailment::DeadButActs => "correct either line, or if both are right",
        _ => "mend",
    };
    quotes.chain(found.mend.iter().map(move |command| format!("{lead}: {command}")))
}

fn describe(found: &Diagnosis) -> String {
    match found.quotes.is_empty() {
        true => found.problem.to_string(),
        false => [found.problem.message.clone()].into_iter().chain(details(found)).collect::<Vec<_>>().join("\n    "),
    }
}

/// Counts the hidden notes by folder, and drops their rows unless they may be named.
fn shelved(mut rows: Vec<Withheld>, may_name: bool) -> (Vec<Withheld>, Vec<Shelf>) {
    let is_hidden = |row: &&Withheld| row.line.is_none() && row.visibility > Visibility::Narrator;
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for row in rows.iter().filter(is_hidden) {
        *counts.entry((row.path.folder(), row.visibility, row.why.clone())).or_default() += 1;
    }
    let hidden: BTreeSet<&NotePath> = rows.iter().filter(is_hidden).map(|row| row.path).collect();
    rows.retain(|row| may_name || !hidden.contains(row.path));
    (
        rows,
        counts.into_iter().map(|((folder, visibility, why), count)| Shelf { folder, count, visibility, why }).collect(),
    )
}

fn guesses(campaign: &Campaign, scene: &Scene) -> Vec<String> {
    let lead = scene.pcs.first().filter(|_| campaign.settings.lead.is_none() && campaign.of_kind(Kind::Pc).count() > 1);
    let lead =
        lead.map(|id| format!("{} leads the party, being first by name; set `lead` in canon.yaml", campaign[*id].name));
    let language = (!campaign.is_english() && campaign.settings.language.is_none())
        .then(|| "the campaign is not in English, so most rules are silent; if it is, set `language: en`".to_owned());
    let mut by_prose = Vec::new();
    let mut by_folder = Vec::new();
    for id in campaign.ids() {
        let entity = &campaign[id];
        if campaign.subject_of(id) != id {
            by_folder.push(format!("{}: one more note on {}", entity.path, campaign[campaign.subject_of(id)].name));
        } else if let Some(origin) = entity.kind_origin.filter(|origin| *origin >= Origin::Prose) {
            by_prose.push(format!("{}: its kind is {}, going by its {origin}", entity.path, entity.kind));
        }
        if let Some(fact) = entity.fact(Field::Status).filter(|fact| fact.origin == Origin::Prose) {
            by_prose.push(format!(
                "{}:{}: {} is {}, going by its prose",
                entity.path,
                fact.line,
                entity.name,
                fact.text()
            ));
        }
        if let Some(found) = campaign.whereabouts(id).filter(|found| found.origin >= Origin::Folder) {
            let guess = format!(
                "{}: {} is in {}, going by its {}",
                entity.path, entity.name, campaign[found.place].name, found.origin
            );
            if found.origin == Origin::Prose { &mut by_prose } else { &mut by_folder }.push(guess);
        }
    }
    let guess = Scene::guess(campaign, scene.pcs.first().copied(), &Overrides::default()).and_then(|last| {
        let (path, place) = (&campaign[last.session].path, &campaign[last.place?].name);
        Some(format!("{path}:{}: the party is at {place}, going by this session; `canon go` settles it", last.line))
    });
    lead.into_iter().chain(guess).chain(language).chain(by_prose).chain(by_folder).collect()
}

/// The folders that hold some notes, the fullest first.
fn by_folder(paths: &[&NotePath], most: usize) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for path in paths {
        let top: Vec<&str> = path.folder().split('/').take(2).collect();
        *counts
            .entry(if path.folder().is_empty() || paths.len() <= 3 { path.to_string() } else { top.join("/") + "/" })
            .or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let named = counts
        .iter()
        .take(most)
        .map(|(name, count)| if name.ends_with('/') { format!("{name} ({count})") } else { name.clone() });
    named.chain((counts.len() > most).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
}

fn sample(items: &[String], most: usize) -> Vec<String> {
    let more = (items.len() > most).then(|| format!("and {} more; --all lists them", items.len() - most));
    items.iter().take(most).cloned().chain(more).map(|line| format!("  {}", output::plain(line))).collect()
}

impl Report<'_> {
    fn render(&self, root: &Path, most: usize) -> String {
        let mut sections = vec![format!(
            "Read {} in {}, with {}.",
            output::count(self.notes, "note"),
            output::plain(root.display()),
            output::count(self.secrets, "unrevealed secret passage")
        )];
        let mut section = |title: String, lines: Vec<String>| {
            if lines.iter().any(|line| !line.is_empty()) {
                sections.push(format!("{}\n{}", output::paint(BOLD, title), lines.join("\n")));
            }
        };
        let folders = if most == SAMPLE { 3 } else { most };
        let how = |origins: &BTreeMap<Origin, usize>| {
            origins.iter().map(|(origin, count)| format!("{count} by {origin}")).collect::<Vec<_>>().join(", ")
        };
        let mut kinds: Vec<[String; 3]> = self
            .understood
            .iter()
            .map(|(kind, origins)| [format!("  {kind}"), origins.values().sum::<usize>().to_string(), how(origins)])
            .collect();
        if !self.unclassified.is_empty() {
            kinds.push([
                "  other".to_owned(),
                self.unclassified.len().to_string(),
                format!("searched as canon: {}", by_folder(&self.unclassified, folders)),
            ]);
        }
        section("Understood".to_owned(), vec![output::table(&kinds)]);
        section("Guessed".to_owned(), sample(&self.guesses, most));
        let shelves = self.withheld_notes.iter().map(|Shelf { folder, count, visibility, why }| {
            format!("{folder}/: {}, {visibility} ({why})", output::count(*count, "note"))
        });
        let parts = self.withheld.iter().map(|Withheld { path, line, visibility, why, text, .. }| {
            let text = text.as_deref().filter(|text| !text.is_empty()).map(|text| format!(": {}", clip(text, 160)));
            Problem::new(path, *line, format!("{visibility} ({why}){}", text.unwrap_or_default())).to_string()
        });
        section(
            "Withheld".to_owned(),
            [sample(&Vec::from_iter(shelves), most), sample(&Vec::from_iter(parts), most)].concat(),
        );
        let skipped: Vec<[String; 3]> = self
            .skipped
            .iter()
            .map(|(standing, paths)| [format!("  {standing}"), paths.len().to_string(), by_folder(paths, folders)])
            .collect();
        section("Kept out of canon".to_owned(), vec![output::table(&skipped)]);
        for group in self.problems.chunk_by(|a, b| a.kind == b.kind) {
            let title = match group[0].kind {
                Ailment::Unreadable => "Invalid frontmatter, unreadable files and stale copies",
                Ailment::IdlePattern => "Patterns that match nothing",
                Ailment::DifferingFacts => "Notes that disagree about someone",
                Ailment::DeadButActive => "Dead in a session, alive in their note",
                Ailment::DeadButActs => "Dead in one session, alive in a later one",
                Ailment::StaleLocation => "A location older than the last session's",
                Ailment::ResolvedButOpen => "Threads that are resolved and still open",
                Ailment::TwoSpellings => "Names spelt two ways",
                Ailment::UnnotedName => "Names that recur and have no note",
                Ailment::RepeatedSecret => "Secrets repeated in open text",
                Ailment::DoubtfulMark => "Titles that look like marks",
                Ailment::UnknownLocation => "Unknown locations",
                Ailment::PlaceCycle => "Places inside themselves",
                Ailment::ClashingNames => "Clashing names",
                Ailment::BrokenLink => "Broken links",
            };
            section(
                format!("{title} ({})", group.len()),
                sample(&group.iter().map(describe).collect::<Vec<_>>(), most),
            );
        }
        section("Would help most".to_owned(), sample(&self.suggestions, usize::MAX));
        sections.push(self.verdict());
        sections.join("\n\n")
    }

    fn verdict(&self) -> String {
        let failures = self.problems.iter().filter(|found| found.kind.is_failure()).count();
        let known =
            if self.baselined > 0 { format!(", but for {} in the baseline", self.baselined) } else { String::new() };
        match self.problems.len() {
            0 => format!("No problems found{known}."),
            all => format!(
                "{} to mend and {} to look at{}.",
                output::count(failures, "problem"),
                all - failures,
                known.replace("but for", "besides")
            ),
        }
    }
}
