//! Which cases to run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use regex::{Regex, RegexBuilder};

use crate::cli::options::Global;
use crate::cli::output;
use crate::regression::failed::Marks;
use crate::regression::{Case, Suite};
use crate::text::nearest;
use crate::vault;

/// The selected cases, by the folder of their vault.
pub type Selection<'a> = BTreeMap<PathBuf, Vec<(&'a Suite, &'a Case)>>;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Selection")]
pub struct Filters {
    /// Only cases whose name matches
    #[arg(long, value_name = "REGEX", value_parser = name_filter)]
    name: Option<Regex>,
    /// Only cases with this tag; repeat it for any of several
    #[arg(long)]
    tag: Vec<String>,
    /// Only cases that did not pass when they last ran
    #[arg(long)]
    failed: bool,
    /// Only the Ith of N equal parts, for a CI matrix
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Run just the context and movement assertions
    #[arg(long, conflicts_with_all = ["reply", "asks", "score"])]
    pub context_only: bool,
}

#[derive(Clone, Copy)]
struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

fn name_filter(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).case_insensitive(true).build()
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let read = || {
        let (number, count) = text.split_once('/')?;
        Some(Shard { index: number.parse::<usize>().ok()?.checked_sub(1)?, count: count.parse().ok()? })
    };
    read().filter(|shard| shard.index < shard.count).ok_or("give I/N with I from 1 to N, such as 2/4")
}

fn warn_of_nearer_vault(suite: &Suite, root: &Path) {
    let Ok(own) = std::path::absolute(&suite.path).map(|path| vault::find_root(&path)) else { return };
    if own.is_dir() && own.starts_with(root) && own != root {
        let (suite, root, own) = (suite.shown(), root.display(), own.display());
        output::warning(format_args!("{suite} is tested against {root}, but lies in {own}; choose with --vault"));
    }
}

impl Filters {
    pub fn select<'a>(&self, suites: &'a [Suite], global: &Global) -> Result<Selection<'a>> {
        let (mut selection, mut dealt) = (Selection::new(), 0..);
        for suite in suites {
            let (root, marks) = (global.root(suite.vault.as_deref())?, Marks::of(suite));
            if suite.vault.is_none() {
                warn_of_nearer_vault(suite, &root);
            }
            let mut cases: Vec<&Case> = suite.cases.iter().filter(|case| self.selects(case)).collect();
            // Dealt before `--failed` is applied, since each machine has its own failures.
            cases.retain(|_| self.shard.zip(dealt.next()).is_none_or(|(shard, at)| at % shard.count == shard.index));
            cases.retain(|case| !self.failed || marks.has(case));
            let cases = cases.into_iter().map(|case| (suite, case));
            selection.entry(dunce::canonicalize(&root).unwrap_or(root)).or_default().extend(cases);
        }
        selection.retain(|_, cases| !cases.is_empty());
        if selection.is_empty() {
            bail!(self.why_none(suites));
        }
        Ok(selection)
    }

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
            _ if self.failed => "no selected case failed when it last ran; drop --failed".to_owned(),
            _ if self.shard.is_some() => "this shard has no case; use fewer shards".to_owned(),
            _ => "no case matches both --name and --tag; drop one".to_owned(),
        }
    }
}
