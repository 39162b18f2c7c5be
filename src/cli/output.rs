//! Data goes to stdout; warnings and progress go to stderr. Only [`workflow`] can give a CI runner a command.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::width;
use crate::answer::Versioned;
use crate::regression::report::Digest;
use crate::regression::report::github::{self, Annotation};
pub use crate::text::count;
use crate::text::{Defuser, defused, defused_json, printable};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// `text` in a style, with any control characters of its own dropped.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(&text.to_string()))
}

pub fn plain(text: impl Display) -> String {
    printable(&text.to_string())
}

/// Writes a line, and says whether anyone is still reading. A closed pipe is no error.
pub fn print(text: impl Display) -> Result<bool> {
    write(format_args!("{text}\n"))
}

/// Like [`print`], for prose and tables, which are wrapped to the terminal.
pub fn show(text: impl Display) -> Result<bool> {
    print(width::fit(&text.to_string(), width::of_output()))
}

/// Like [`print`], for text that need not end a line.
pub fn write(text: impl Display) -> Result<bool> {
    // A reply streams in, and a command may be split between two of its pieces.
    static WRITTEN: Mutex<Defuser> = Mutex::new(Defuser::new());
    verbatim(WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).push(&text.to_string()))
}

pub fn workflow(annotation: &Annotation) -> Result<bool> {
    verbatim(format_args!("{annotation}\n"))
}

/// For `--format github`.
pub fn annotate(digest: &Digest) -> Result<bool> {
    github::annotations(digest).iter().try_for_each(|each| workflow(each).map(drop))?;
    print(plain(&digest.headline))
}

fn verbatim(text: impl Display) -> Result<bool> {
    let mut out = anstream::stdout().lock();
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true).context("the output cannot be written"),
    }
}

pub fn json(value: &impl Serialize) -> Result<bool> {
    encoded(&serde_json::to_string(&Versioned::new(value))?)
}

/// Prints JSON that is already text.
pub fn encoded(json: &str) -> Result<bool> {
    verbatim(format_args!("{}\n", defused_json(json)))
}

pub fn aside(text: impl Display) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(anstream::stderr().lock(), "{}", defused(&width::fit(&text.to_string(), width::of_errors())));
}

pub fn note(text: impl Display) {
    aside(format_args!("{} {}", paint(BOLD, "note:"), plain(text)));
}

pub fn warning(text: impl Display) {
    aside(format_args!("{} {}", paint(YELLOW, "warning:"), plain(text)));
}

pub fn error(text: impl Display) {
    aside(format_args!("{} {}", paint(RED, "error:"), plain(text)));
}

/// A bar for a job over many notes. It shows only on a terminal.
pub fn progress(job: &'static str, notes: usize) -> crate::campaign::Tick {
    const FEWEST: usize = 1000;
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = if notes < FEWEST { ProgressBar::hidden() } else { ProgressBar::new(notes as u64) };
    let bar = bar.with_style(style).with_message(job).with_finish(ProgressFinish::AndClear);
    Box::new(move || bar.inc(1))
}

/// Rows with their columns lined up.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    const WIDEST: usize = 44;
    let rows: Vec<[String; N]> = rows.iter().map(|row| row.each_ref().map(plain)).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].width()).filter(|width| *width <= WIDEST).max().unwrap_or(0);
    let widths: Vec<usize> = (0..N).map(width).collect();
    let line = |row: &[String; N]| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}  ", " ".repeat(width.saturating_sub(cell.width()))))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
