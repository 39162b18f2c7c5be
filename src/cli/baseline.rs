//! The options by which a command fails only on what is new.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{output, reports};
use crate::regression::baseline::Baseline;
use crate::vault;

#[derive(clap::Args)]
pub struct BaselineArgs {
    /// Fail only on findings that this file does not hold
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write all the findings to this file, as a baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
}

impl BaselineArgs {
    /// Comes before the work, so that a wrong path costs none.
    pub fn read(&self, root: &Path) -> Result<Option<Baseline>> {
        self.write_baseline.iter().try_for_each(|path| reports::spare_note(path, &[root]))?;
        let Some(path) = &self.baseline else { return Ok(None) };
        let name = path.display().to_string();
        let file = vault::read(path).with_context(|| format!("{name} cannot be read (--write-baseline writes one)"))?;
        Ok(Some(Baseline::parse(&name, &file.text)?))
    }

    /// Writes today's findings if that was asked for, and returns them then.
    pub fn write(&self, today: impl FnOnce() -> Baseline) -> Result<Option<Baseline>> {
        let Some(path) = &self.write_baseline else { return Ok(None) };
        let baseline = today();
        reports::write(path, &(serde_json::to_string_pretty(&baseline)? + "\n"))?;
        output::note(format_args!("wrote the baseline to {}", path.display()));
        Ok(Some(baseline))
    }
}

pub fn note_unused(count: usize) {
    if count > 0 {
        let findings = output::count(count, "finding");
        output::note(format_args!("the baseline has {findings} not found this time; --write-baseline renews it"));
    }
}
