//! The report files that `test` and `audit` can write.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::regression::report::{Digest, html, junit, markdown};
use crate::text::defused;
use crate::vault;

/// A summary quotes the model's inventions, and in the vault it would make them canon.
const DISOWNED: &str = "---\ntype: report\ncanon: false\n---\n";

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a summary in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Also write a page that shows each finding beside its note
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Reports {
    /// To be called before the work, which may be long.
    pub fn spare_notes(&self, roots: &[&Path]) -> Result<()> {
        [&self.junit, &self.markdown, &self.html].into_iter().flatten().try_for_each(|path| spare_note(path, roots))
    }

    pub fn write(&self, digest: &Digest, roots: &[&Path]) -> Result<()> {
        if let Some(path) = &self.junit {
            write(path, &junit::render(digest)?)?;
        }
        if let Some(path) = &self.markdown {
            let front = if is_note(path, roots) { DISOWNED } else { "" };
            write(path, &format!("{front}{}", markdown::render(digest)))?;
        }
        if let Some(path) = &self.html {
            write(path, &html::render(digest)?)?;
        }
        Ok(())
    }
}

fn is_note(path: &Path, roots: &[&Path]) -> bool {
    vault::is_note(path) && roots.iter().any(|root| vault::relative_path(root, path).is_some())
}

/// `--html sessions/*.md` is an easy slip, and no undo would bring the note back.
pub fn spare_note(path: &Path, roots: &[&Path]) -> Result<()> {
    let name = path.to_string_lossy().to_lowercase();
    ensure!(
        !([".yaml", ".yml", ".recording.json"].iter().any(|ending| name.ends_with(ending)) && path.is_file()),
        "{} is a suite, a recording or settings, and would be overwritten; give the option a file of its own",
        path.display()
    );
    let is_users = |text: &str| !text.trim().is_empty() && !text.replace('\r', "").starts_with(DISOWNED);
    ensure!(
        !(is_note(path, roots) && vault::read(path).is_ok_and(|file| is_users(&file.text))),
        "{} is a note, and would be overwritten; choose another file, or delete it first",
        path.display()
    );
    Ok(())
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    // A pipe or a device must be written to, not replaced.
    let is_stream = fs::metadata(path).is_ok_and(|found| !found.is_file());
    let written =
        if is_stream { fs::write(path, defused(text)) } else { vault::write_atomically(path, text.as_bytes()) };
    written.with_context(|| format!("{} cannot be written", path.display()))
}
