//! The prompt templates: built in, unless the vault's `prompts/` has one of the same name.

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment};
use serde::Serialize;

use crate::campaign::Campaign;
use crate::vault::{self, Problem};

#[derive(Clone, Copy)]
pub(super) enum Template {
    Narrator,
    Full,
    Light,
    Reference,
    Judge,
}

impl Template {
    const ALL: [Self; 5] = [Self::Narrator, Self::Full, Self::Light, Self::Reference, Self::Judge];

    /// The file's name, and the built-in text.
    fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Narrator => ("narrator.md", include_str!("../../prompts/narrator.md")),
            Self::Full => ("context-full.md", include_str!("../../prompts/context-full.md")),
            Self::Light => ("context-light.md", include_str!("../../prompts/context-light.md")),
            Self::Reference => ("reference.md", include_str!("../../prompts/reference.md")),
            Self::Judge => ("judge.md", include_str!("../../prompts/judge.md")),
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
        for (name, built_in) in Template::ALL.map(Template::source) {
            let own = root.join("prompts").join(name);
            let source = match own.exists().then(|| vault::read_within(&own, &[root])) {
                Some(file) => {
                    file.map_err(|error| {
                        Problem::new(format!("prompts/{name}"), None, format!("cannot be read: {error}"))
                    })?
                    .text
                }
                None => built_in.to_owned(),
            };
            environment.add_template_owned(name, source.replace("\r\n", "\n")).map_err(|error| problem(&error))?;
        }
        Ok(Self(environment))
    }

    pub(super) fn render(&self, template: Template, values: &impl Serialize) -> Result<String, Problem> {
        let text = self
            .0
            .get_template(template.source().0)
            .and_then(|template| template.render(Serde(values)))
            .map_err(|error| problem(&error))?;
        Ok(text.trim().replace("\n\n\n", "\n\n"))
    }

    pub fn judge(&self, values: &impl Serialize) -> Result<String, Problem> {
        self.render(Template::Judge, values)
    }

    /// The system prompt. It holds nothing that changes between turns, so providers can cache it.
    pub fn narrator(&self, campaign: &Campaign) -> Result<String, Problem> {
        self.render(Template::Narrator, &std::collections::BTreeMap::from([("setting", campaign.setting())]))
    }
}
