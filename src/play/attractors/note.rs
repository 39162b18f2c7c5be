//! The board as a note, which the game master may edit between turns.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::board::{Attractor, Board, HIGHEST, Source};
use crate::campaign::Standing;
use crate::text::Position;
use crate::vault::visibility::holds_secret;
use crate::vault::{self, Frontmatter, NotePath, Problem, journal};

const VERSION: usize = 1;
const HEAD: &str = "| Attractor | Source | Charge | Ignored | Now |\n|---|---|---|---|---|\n";
const PREAMBLE: &str = "# Attractors\n\nEach gains 1 for a turn in which it is ignored, and at 8 the narrator must bring it in. Edit the rows as you like.\n\n";

/// A row's cells as they are written, split at the bars that are not escaped.
fn raw_cells(row: &str) -> Vec<&str> {
    let mut is_escaped = false;
    let is_bar = |c: char| !std::mem::replace(&mut is_escaped, c == '\\') && c == '|';
    let mut cells: Vec<&str> = row.trim().trim_start_matches('|').split(is_bar).map(str::trim).collect();
    cells.pop_if(|last| last.is_empty());
    cells
}

fn is_secret(row: &str) -> bool {
    holds_secret(&vault::without_comments(row))
}

fn attractor(row: &str) -> Option<Attractor> {
    let shown = vault::without_comments(row);
    let cells: Vec<String> = raw_cells(&shown).into_iter().map(vault::unescaped).collect();
    let cell = |at: usize| cells.get(at).map(String::as_str).filter(|cell| !cell.is_empty());
    Some(Attractor {
        name: cell(0)?.to_owned(),
        source: cell(1).map_or(Ok(Source::Tension), str::parse).ok()?,
        charge: cell(2)?.parse().ok().filter(|charge| (1..=HIGHEST).contains(charge))?,
        ignored: cell(3).map(|ignored| ignored.parse().map(|ignored: u8| ignored.min(HIGHEST))).transpose().ok()?,
        now: cell(4).map(str::to_owned),
    })
}

/// The bytes of the table.
fn table(text: &str) -> std::ops::Range<usize> {
    let is_row = |line: &&str| line.trim_start().starts_with('|');
    let body = Frontmatter::read(text).end;
    let start = body + text[body..].split_inclusive('\n').take_while(|line| !is_row(line)).map(str::len).sum::<usize>();
    start..start + text[start..].split_inclusive('\n').take_while(is_row).map(str::len).sum::<usize>()
}

pub fn read(root: &Path, path: &NotePath) -> Result<Board> {
    let Some(text) = journal::read_note(root, path)? else { return Ok(Board::default()) };
    ensure!(
        Standing::is_disowned(&text),
        "{path} lacks `canon: false`, so it may be a note of your own; add that, or rename it"
    );
    let front = Frontmatter::read(&text);
    let number = |key: &str| front.entries.iter().find(|entry| entry.key == key)?.values.first()?.parse::<u8>().ok();
    ensure!(
        number("version").is_none_or(|version| usize::from(version) <= VERSION),
        "{path} is from a later release; upgrade canon"
    );
    let rows = table(&text);
    let lines = Position::START.advance(&text, rows.start).line..;
    let wrong = "write a row as | name | thread, hook or tension | a charge from 1 to 10 |";
    let row = |(line, row): (usize, &str)| attractor(row).ok_or_else(|| Problem::new(path, Some(line), wrong));
    let [drift, tension] = ["drift", "tension"].map(|key| number(key).unwrap_or(0).min(HIGHEST));
    Ok(Board {
        drift,
        tension,
        attractors: lines
            .zip(text[rows].lines())
            .skip(2)
            .filter(|(_, row)| !is_secret(row))
            .map(row)
            .collect::<Result<_, _>>()?,
    })
}

/// Rewrites the two dials and the table, and keeps whatever else the note holds.
pub fn write(root: &Path, path: &NotePath, board: &Board) -> Result<()> {
    let blank =
        || format!("---\ntype: attractors\ncanon: false\nversion: {VERSION}\ndrift: 0\ntension: 0\n---\n{PREAMBLE}");
    let old = journal::read_note(root, path)?.unwrap_or_else(blank);
    let (newline, old) = (vault::line_ending(&old), old.replace("\r\n", "\n"));
    let cell = |text: &str| {
        vault::escaped(&text.replace('\n', " ")).replace("|\\|", "||").replace("\\|", "|").replace('|', "\\|")
    };
    let (body, rows) = (Frontmatter::read(&old).end, table(&old));
    let written: Vec<&str> = old[rows.clone()].lines().collect();
    let row = |each: &Attractor| {
        let Attractor { name, source, charge, ignored, now } = each;
        let ignored = ignored.map(|ignored| ignored.to_string()).unwrap_or_default();
        let mut cells =
            vec![cell(name), source.to_string(), charge.to_string(), ignored, cell(now.as_deref().unwrap_or_default())];
        // A person's comments and columns stay where they were.
        let theirs = written.iter().skip(2).find(|row| attractor(row).is_some_and(|was| was.name == *name));
        for (at, own) in theirs.into_iter().flat_map(|row| raw_cells(row)).enumerate() {
            let shown = vault::without_comments(own);
            match cells.get_mut(at) {
                Some(cell) if shown != own => cell.extend([" ", own.replacen(shown.trim(), "", 1).trim()]),
                Some(_) => {}
                None => cells.push(own.to_owned()),
            }
        }
        format!("| {} |\n", cells.join(" | "))
    };
    let dial = |line: &str| match line.split_once(':') {
        Some(("drift", _)) => format!("drift: {}\n", board.drift),
        Some(("tension", _)) => format!("tension: {}\n", board.tension),
        _ => line.to_owned(),
    };
    let mut text: String = old[..body].split_inclusive('\n').map(dial).collect();
    let head = written
        .get(..2)
        .filter(|head| raw_cells(head[0]).len() > 5)
        .map_or(HEAD.to_owned(), |head| head.join("\n") + "\n");
    text.extend([old[body..rows.start].trim_end(), "\n\n", &head]);
    text.extend(board.attractors.iter().map(row));
    text.extend(written.iter().skip(2).filter(|row| is_secret(row)).flat_map(|row| [*row, "\n"]));
    text.push_str(&old[rows.end..]);
    vault::rewrite(&root.join(path.as_str()), &text.replace('\n', newline))
        .with_context(|| format!("{path} cannot be written"))
}
