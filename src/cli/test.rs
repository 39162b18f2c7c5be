//! `canon test`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::Exit;
use super::findings::Located;
use super::options::{self, Format, Global};
use super::output::{self, BOLD, DIM, GREEN, RED, YELLOW};
use crate::campaign::Audience;
use crate::check::Level;
use crate::context::Prompts;
use crate::regression::{Case, Outcome, Report, Run, Suite, Verdict, junit};
use crate::text::nearest;
use crate::vault;

#[derive(clap::Args, Default)]
pub struct Args {
    /// Suite files, or folders of them [default: regression/]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only cases whose name matches
    #[arg(long, value_name = "REGEX", value_parser = name_filter)]
    name: Option<Regex>,
    /// Only cases with this tag; repeat it for any of several
    #[arg(long)]
    tag: Vec<String>,
    /// Run just the context and movement assertions
    #[arg(long, conflicts_with = "reply")]
    context_only: bool,
    /// Test this reply in every selected case; `-` reads standard input
    #[arg(long, value_name = "FILE")]
    reply: Option<PathBuf>,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

fn name_filter(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).case_insensitive(true).build()
}

impl Args {
    fn selects(&self, case: &Case) -> bool {
        let has_tag = self.tag.is_empty()
            || self.tag.iter().any(|wanted| case.tags.iter().any(|tag| tag.eq_ignore_ascii_case(wanted)));
        has_tag
            && self.name.as_ref().is_none_or(|name| name.is_match(&case.name))
            && (!self.context_only || case.tests_context())
    }

    fn why_none(&self, suites: &[Suite]) -> String {
        let cases = || suites.iter().flat_map(|suite| &suite.cases);
        let tags = || cases().flat_map(|case| &case.tags).map(String::as_str);
        let near = |wanted: &str, near: Option<&str>| {
            format!(
                "`{wanted}`; {}",
                near.map_or("check the spelling, or drop the filter".to_owned(), |near| format!(
                    "did you mean `{near}`?"
                ))
            )
        };
        match (self.tag.iter().find(|wanted| !tags().any(|tag| tag.eq_ignore_ascii_case(wanted))), &self.name) {
            _ if suites.is_empty() => "no suites were found; a suite is a .yaml file".to_owned(),
            (Some(tag), _) => format!("no case has the tag {}", near(tag, nearest(tag, tags()))),
            (_, Some(name)) if !cases().any(|case| name.is_match(&case.name)) => format!(
                "no case's name matches {}",
                near(name.as_str(), nearest(name.as_str(), cases().map(|case| case.name.as_str())))
            ),
            _ if self.context_only => {
                "no selected case has a context or movement assertion; drop --context-only".to_owned()
            }
            _ => "no case matches both --name and --tag; drop one".to_owned(),
        }
    }
}

/// The vault's own `regression/`, or else the one in the current folder.
pub fn default_folder(global: &Global) -> Result<PathBuf> {
    let (here, own) = (PathBuf::from("regression"), global.root(None)?.join("regression"));
    Ok(if own.is_dir() && own.canonicalize().ok() != here.canonicalize().ok() { own } else { here })
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let report = report(args, global)?;
    if let Some(path) = &args.junit {
        vault::write_atomically(path, junit::render(&report)?.as_bytes())
            .with_context(|| format!("{} cannot be written", path.display()))?;
    }
    if global.format == Format::Json {
        output::json(&report)?
    } else {
        output::print(render(&report, true))?
    };
    Ok(match (report.errors, report.failed) {
        (0, 0) => Exit::Clean,
        (0, _) => Exit::Findings,
        _ => Exit::CouldNotRun,
    })
}

pub fn report(args: &Args, global: &Global) -> Result<Report> {
    let suites =
        Suite::load_all(&if args.paths.is_empty() { vec![default_folder(global)?] } else { args.paths.clone() })?;
    let reply = args.reply.as_deref().map(options::read_reply).transpose()?;
    let mut by_vault: BTreeMap<PathBuf, Vec<(&Suite, &Case)>> = BTreeMap::new();
    for suite in &suites {
        let root = global.root(suite.vault.as_deref())?;
        let cases = suite.cases.iter().filter(|case| args.selects(case)).map(|case| (suite, case));
        by_vault.entry(root.canonicalize().unwrap_or(root)).or_default().extend(cases);
    }
    by_vault.retain(|_, cases| !cases.is_empty());
    if by_vault.is_empty() {
        bail!(args.why_none(&suites));
    }
    let mut verdicts = Vec::new();
    for (root, cases) in &by_vault {
        // A reply kept in the vault is no evidence for itself.
        let stored: Vec<PathBuf> = suites.iter().flat_map(Suite::reply_files).collect();
        let replies: Vec<&Path> = stored.iter().chain(&args.reply).map(PathBuf::as_path).collect();
        let library = options::open(root, &replies);
        let library = if root.is_dir() {
            library?
        } else {
            library.with_context(|| format!("for {}", cases[0].0.path.display()))?
        };
        let campaign = library.campaign(Audience::Table);
        let run = Run {
            root,
            campaign: &campaign,
            checker: &super::check::checker(&campaign)?,
            prompts: &Prompts::load(root)?,
            context_only: args.context_only,
            reply: reply.as_ref().map(|file| file.text.as_str()),
        };
        campaign.prepare(cases.iter().any(|(_, case)| case.tests_context()));
        verdicts.par_extend(cases.par_iter().map(|(suite, case)| run.case(suite, case)));
    }
    Ok(Report::new(verdicts))
}

pub fn render(report: &Report, shows_passes: bool) -> String {
    let mut lines = Vec::new();
    for cases in report.cases.chunk_by(|a, b| a.suite == b.suite) {
        let shown: Vec<String> =
            cases.iter().filter(|case| shows_passes || case.outcome != Outcome::Passed).map(render_case).collect();
        if !shown.is_empty() {
            lines.push(format!("{}\n{}\n", output::paint(BOLD, &cases[0].suite), shown.join("\n")));
        }
    }
    let errors = if report.errors > 0 { format!(", {} could not run", report.errors) } else { String::new() };
    lines.push(format!("{} passed, {} failed{errors}", report.passed, report.failed));
    lines.join("\n")
}

fn render_case(case: &Verdict) -> String {
    let mark = match case.outcome {
        Outcome::Passed => output::paint(GREEN, "ok   "),
        Outcome::Failed => output::paint(RED, "FAIL "),
        Outcome::Error => output::paint(YELLOW, "ERROR"),
    };
    let mut text = format!("  {mark} {}", output::plain(&case.name));
    if case.outcome == Outcome::Passed {
        let terms: Vec<&str> =
            case.matched.iter().filter_map(|found| found.message.split(" matched ").next()).collect();
        return if terms.is_empty() {
            text
        } else {
            format!("{text} {}", output::paint(DIM, format_args!("(has {})", terms.join(", "))))
        };
    }
    text.push_str(&output::paint(DIM, format_args!(" (line {})", case.line)));
    for failure in case.failures.iter().filter(|failure| failure.assertion != "canon") {
        let key = if failure.assertion == "error" { String::new() } else { format!("{}: ", failure.assertion) };
        text.push_str(&output::plain(format_args!("\n        {key}{}", failure.message)));
    }
    if case.failures.iter().any(|failure| failure.assertion == "canon") {
        for finding in case.findings.iter().filter(|finding| finding.level == Level::Error) {
            text.extend(
                Located { file: "reply", finding }.render(&case.reply).lines().map(|line| format!("\n        {line}")),
            );
        }
    }
    text
}
