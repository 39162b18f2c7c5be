//! `canon init`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use serde_json::json;

use super::options::{Format, Global};
use super::{Exit, output};
use crate::vault;

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/vault-template");
static SUITES: Dir = include_dir!("$CARGO_MANIFEST_DIR/regression");
static SKELETON: Dir = include_dir!("$CARGO_MANIFEST_DIR/skeleton");

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon init demo           A small, complete campaign to try
  canon init --blank        A skeleton for your own, in this folder")]
pub struct Args {
    /// The folder to write into. Files already there are kept
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Write a commented skeleton, with no story in it
    #[arg(long)]
    blank: bool,
}

fn files(folder: &Dir, under: &Path) -> Vec<(PathBuf, String)> {
    let own =
        folder.files().map(|file| (under.join(file.path()), String::from_utf8_lossy(file.contents()).into_owned()));
    own.chain(folder.dirs().flat_map(|inner| files(inner, under))).collect()
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let mut contents = files(if args.blank { &SKELETON } else { &TEMPLATE }, Path::new(""));
    if !args.blank {
        // In a new vault the suites lie inside it, not beside it.
        let suites = files(&SUITES, Path::new("regression")).into_iter();
        contents.extend(suites.map(|(path, text)| (path, text.replace("vault: ../vault-template", "vault: .."))));
    }
    anyhow::ensure!(!args.folder.is_file(), "{} is a file; give a folder, which need not exist", args.folder.display());
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    for (name, text) in contents {
        let path = args.folder.join(&name);
        let is_new = vault::write_new(&path, text.as_bytes())
            .with_context(|| format!("{} cannot be written", path.display()))?;
        if is_new { &mut written } else { &mut kept }.push(name.to_string_lossy().replace('\\', "/"));
    }
    if global.format == Format::Json {
        output::json(&json!({ "written": written, "kept": kept }))?;
        return Ok(Exit::Clean);
    }
    let folder = output::plain(args.folder.display());
    let kept = if kept.is_empty() {
        String::new()
    } else {
        format!(", and kept {} already there", output::count(kept.len(), "file"))
    };
    let next = if args.blank {
        "Fill in campaign.md, copy the templates for people and places, then run there:\n  canon doctor"
    } else {
        "Try these there:\n  canon context \"Let's all go to the Gilded Quill\"\n  canon test"
    };
    output::show(format_args!("Wrote {} to {folder}{kept}.\n\n{next}", output::count(written.len(), "file")))?;
    Ok(Exit::Clean)
}
