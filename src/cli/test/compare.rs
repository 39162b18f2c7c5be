//! `canon test --compare`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::live::LiveArgs;
use super::select::Selection;
use super::{jobs, stages, terminal};
use crate::cli::options::{Format, Global};
use crate::cli::{Exit, output};
use crate::regression::{Comparison, Grounding, Suite};

/// How one side differs from a plain live run.
#[derive(Default)]
struct Variant<'a> {
    model: Option<&'a str>,
    prompts: Option<&'a Path>,
    grounding: Grounding,
}

impl<'a> Variant<'a> {
    fn read(text: &'a str) -> Result<Self> {
        Ok(match text {
            "full" => Self::default(),
            "bare" => Self { grounding: Grounding::Bare, ..Self::default() },
            _ if Path::new(text).is_dir() => Self { prompts: Some(Path::new(text)), ..Self::default() },
            _ if text.contains(':') || text == "manual" => Self { model: Some(text), ..Self::default() },
            _ => {
                bail!("`{text}` cannot be compared; give `bare`, `full`, a folder of prompts, or a model as KIND:NAME")
            }
        })
    }
}

pub fn run(
    sides: [&String; 2],
    args: &LiveArgs,
    suites: &[Suite],
    mut selection: Selection,
    global: &Global,
) -> Result<Exit> {
    let variants = [Variant::read(sides[0])?, Variant::read(sides[1])?];
    selection.values_mut().for_each(|cases| cases.retain(|(_, case)| case.tests_reply()));
    selection.retain(|_, cases| !cases.is_empty());
    ensure!(!selection.is_empty(), "no selected case tests a reply, so there is nothing to compare");
    let first = match variants.each_ref().map(|variant| variant.model) {
        [Some(name), Some(_)] => args.model.require_other(name, None, None)?,
        _ => args.model.require()?,
    };
    // One judge for both sides, or their scores could not be compared.
    let judge = args.judge(Some(&first))?;
    let replies: Vec<PathBuf> = suites.iter().flat_map(Suite::reply_files).collect();
    let prepare = |variant: &Variant| -> Result<_> {
        let model = variant.model.map(|name| args.model.require_other(name, None, Some(&first))).transpose()?;
        Ok((model, stages(&selection, &replies, variant.prompts, variant.grounding)?))
    };
    let [one, other] =
        [(sides[0], prepare(&variants[0])?), (sides[1], prepare(&variants[1])?)].map(|(text, (model, stages))| {
            let report = args.ask(
                &jobs(&selection, &stages),
                model.as_ref().unwrap_or(&first),
                judge.as_ref().unwrap_or(&first),
            );
            // A program's arguments may hold a key.
            report.map(|report| (model.map_or(text.clone(), |model| model.name().to_owned()), report))
        });
    let comparison = Comparison::new([one?, other?]);
    for side in &comparison.sides {
        side.report.usage.iter().for_each(|usage| output::note(format_args!("{}: {usage}", side.label)));
        let failures = side.report.cases.iter().flat_map(|case| &case.failures);
        for failure in failures.filter(|failure| failure.assertion == "error") {
            output::error(format_args!("{}: {}", side.label, failure.message));
        }
    }
    if global.format == Format::Json {
        output::json(&comparison)?
    } else {
        output::show(terminal::comparison(&comparison))?
    };
    Ok(if comparison.sides.iter().any(|side| side.report.errors > 0) { Exit::CouldNotRun } else { Exit::Clean })
}
