//! The prompt templates: built in, unless the vault's `prompts/` has one of the same name.

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment};
use serde::Serialize;
use strum::VariantArray;

use crate::campaign::Campaign;
use crate::vault::{self, Problem};

#[derive(Debug, Clone, Copy, strum::VariantArray)]
pub enum Template {
    Narrator,
    Full,
    Light,
    Reference,
    Story,
    Ledger,
    Invention,
    Mend,
    Turn,
    Retry,
    Earlier,
    Summary,
    Recap,
    Tensions,
    Director,
    Keeper,
    Referee,
    Outcome,
    StandIn,
    Labels,
    Goal,
    ImportScenario,
    ImportSpoilers,
    Judge,
    Rubric,
    Bare,
}

impl Template {
    /// Where a vault keeps its own.
    pub fn path(self) -> String {
        format!("prompts/{}", self.source().0)
    }

    /// The file's name, and the built-in text.
    fn source(self) -> (&'static str, &'static str) {
        macro_rules! built_in {
            ($name:literal) => {
                ($name, include_str!(concat!("../../prompts/", $name)))
            };
        }
        match self {
            Self::Narrator => built_in!("narrator.md"),
            Self::Full => built_in!("context-full.md"),
            Self::Light => built_in!("context-light.md"),
            Self::Reference => built_in!("reference.md"),
            Self::Story => built_in!("story.md"),
            Self::Ledger => built_in!("ledger.md"),
            Self::Invention => built_in!("invention.md"),
            Self::Mend => built_in!("mend.md"),
            Self::Turn => built_in!("turn.md"),
            Self::Retry => built_in!("retry.md"),
            Self::Earlier => built_in!("earlier.md"),
            Self::Summary => built_in!("summary.md"),
            Self::Recap => built_in!("recap.md"),
            Self::Tensions => built_in!("tensions.md"),
            Self::Director => built_in!("director.md"),
            Self::Keeper => built_in!("keeper.md"),
            Self::Referee => built_in!("referee.md"),
            Self::Outcome => built_in!("outcome.md"),
            Self::StandIn => built_in!("stand-in.md"),
            Self::Labels => built_in!("labels.md"),
            Self::Goal => built_in!("goal.md"),
            Self::ImportScenario => built_in!("import-scenario.md"),
            Self::ImportSpoilers => built_in!("import-spoilers.md"),
            Self::Judge => built_in!("judge.md"),
            Self::Rubric => built_in!("rubric.md"),
            Self::Bare => built_in!("context-bare.md"),
        }
    }
}

pub struct Prompts(Environment<'static>);

fn problem(error: &minijinja::Error) -> Problem {
    let cause = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
    Problem::new(
        format!("prompts/{}", error.name().unwrap_or_default()),
        error.line(),
        format!("{cause}; mend the template, or delete it to use the built-in one"),
    )
}

impl Prompts {
    pub fn load(root: &Path) -> Result<Self, Problem> {
        Self::from_folder(&root.join("prompts"), root)
    }

    /// No link in `folder` may lead outside `root`.
    pub fn from_folder(folder: &Path, root: &Path) -> Result<Self, Problem> {
        /// Far more steps than a block takes, and few enough that a runaway loop ends at once.
        const FUEL: u64 = 1_000_000;
        let mut environment = Environment::new();
        environment.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .keep_trailing_newline(true)
                .build()
                .map_err(|error| problem(&error))?,
        );
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_fuel(Some(FUEL));
        for (name, built_in) in Template::VARIANTS.iter().map(|template| template.source()) {
            let own = folder.join(name);
            let source = match own.exists().then(|| vault::read_within(&own, &[root])) {
                Some(file) => {
                    let problem = |message| Problem::new(format!("prompts/{name}"), None, message);
                    let text = file.map_err(|error| problem(format!("cannot be read: {error}")))?.text;
                    super::limits::check(name, &text)?;
                    text
                }
                None => built_in.to_owned(),
            };
            environment.add_template_owned(name, source.replace("\r\n", "\n")).map_err(|error| problem(&error))?;
        }
        Ok(Self(environment))
    }

    pub fn render(&self, template: Template, values: &impl Serialize) -> Result<String, Problem> {
        let text = self
            .0
            .get_template(template.source().0)
            .and_then(|template| template.render(Serde(values)))
            .map_err(|error| problem(&error))?;
        Ok(text.trim().replace("\n\n\n", "\n\n"))
    }

    /// The system prompt. It holds nothing that changes between turns, so providers can cache it.
    pub fn narrator(&self, campaign: &Campaign) -> Result<String, Problem> {
        self.render(Template::Narrator, &std::collections::BTreeMap::from([("setting", campaign.setting())]))
    }
}
