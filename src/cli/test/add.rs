//! `canon test --add-from`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;

use crate::cli::options::{Format, Global};
use crate::cli::{Exit, output, play};
use crate::regression::{Capture, Grounding};

const FILE: &str = "from-play.yaml";

pub fn run(note: &Path, turn: usize, paths: &[PathBuf], global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let suite = match paths {
        [] => root.join("regression").join(FILE),
        [folder] if folder.is_dir() => folder.join(FILE),
        [file] => file.clone(),
        _ => bail!("--add-from adds to one suite; give one path"),
    };
    if paths.is_empty() {
        super::refuse_way_out(&root, &suite)?;
    }
    let note = play::note_path(&root, note)?;
    let capture = Capture::new(&super::stage(&root, &[], None, Grounding::Full)?, &note, turn)?;
    let line = capture.append_to(&suite)?;
    if global.format == Format::Json {
        let suite = suite.display().to_string();
        output::json(&json!({ "suite": suite, "line": line, "name": capture.name, "expect_findings": capture.rules }))?;
        return Ok(Exit::Clean);
    }
    let next = if capture.rules.is_empty() {
        "No rule finds fault with its reply. Say what was wrong with `must_not_contain` or a `rubric`.".to_owned()
    } else {
        format!("Its stored reply must raise {}; with --live, the model's must not.", capture.rules.join(", "))
    };
    output::show(output::plain(format_args!("Added \"{}\" at {}:{line}.\n{next}", capture.name, suite.display())))?;
    Ok(Exit::Clean)
}
