//! `canon doctor`

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Exit;
use super::options::{self, Format, Global, Secrets};
use super::output::{self, BOLD};
use crate::campaign::health::{self, Ailment, Diagnosis};
use crate::campaign::withheld::{self, Withheld};
use crate::campaign::{Campaign, Field, Kind, Library, Origin, Standing};
use crate::check::Checker;
use crate::scene::{Overrides, Scene};
use crate::text::clip;
use crate::vault::visibility::Visibility;
use crate::vault::{NotePath, Problem};

/// Of each sort of thing, this many are shown unless `--all` is given.
const SAMPLE: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon doctor
  canon doctor --vault ~/notes/seagate --all")]
pub struct Args {
    /// List every problem and guess, not the first few of each sort
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    secrets: Secrets,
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
        problems: health::diagnose(&campaign, library.problems(campaign.audience))
            .into_iter()
            .chain(health::repeated_secrets(&campaign))
            .collect(),
        suggestions: health::suggestions(&campaign),
    };
    for entity in campaign.ids().map(|id| &campaign[id]) {
        if let Some(origin) = entity.kind_origin {
            *report.understood.entry(entity.kind).or_default().entry(origin).or_default() += 1;
        }
    }
    for note in campaign.notes().filter(|note| note.standing != Standing::Canon) {
        report.skipped.entry(note.standing).or_default().push(&note.path);
    }
    if global.format == Format::Json {
        output::json(&report)?;
    } else {
        output::show(report.render(&root, if args.all { usize::MAX } else { SAMPLE }))?;
        super::list::note_withheld(&campaign);
    }
    Ok(if report.problems.iter().any(|found| found.kind.is_failure()) { Exit::Findings } else { Exit::Clean })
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
        if let Some(origin) = entity.kind_origin.filter(|origin| *origin >= Origin::Prose) {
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
    lead.into_iter().chain(language).chain(by_prose).chain(by_folder).collect()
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
                Ailment::RepeatedSecret => "Secrets repeated in open text",
                Ailment::DoubtfulMark => "Titles that look like marks",
                Ailment::UnknownLocation => "Unknown locations",
                Ailment::PlaceCycle => "Places inside themselves",
                Ailment::ClashingNames => "Clashing names",
                Ailment::BrokenLink => "Broken links",
            };
            section(
                format!("{title} ({})", group.len()),
                sample(&group.iter().map(|found| found.problem.to_string()).collect::<Vec<_>>(), most),
            );
        }
        section("Would help most".to_owned(), sample(&self.suggestions, usize::MAX));
        if self.problems.is_empty() {
            sections.push("No problems found.".to_owned());
        }
        sections.join("\n\n")
    }
}
