//! Choosing a model: from options, the environment or the user's own config file, never the vault.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use super::output;
use crate::model::{Model, Progress, Setup};
use crate::vault::yaml::{Node, Yaml};
use crate::vault::{self, Problem};

pub const CHOICES: &str = "\
Choose a model with --model, or set CANON_MODEL:
  ollama:NAME      a model on this machine, served by Ollama
  openai:NAME      OpenAI (OPENAI_API_KEY), or with --base-url any compatible server
  openrouter:NAME  OpenRouter (OPENROUTER_API_KEY)
  anthropic:NAME   Anthropic (ANTHROPIC_API_KEY)
  cmd:PROGRAM      a program that reads the messages as JSON and writes the reply
  manual           copy the prompt into any chat and paste the reply; it needs nothing";

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// ollama:NAME, openai:NAME, openrouter:NAME, anthropic:NAME, cmd:PROGRAM or manual
    #[arg(long, env = "CANON_MODEL", hide_env_values = true, value_name = "KIND:NAME")]
    model: Option<String>,
    /// The server's address, instead of the provider's own
    #[arg(long, env = "CANON_BASE_URL", hide_env_values = true, value_name = "URL")]
    base_url: Option<String>,
    /// What the model can hold [default: 32768 for hosted models and manual, else 8192]
    #[arg(long, value_name = "TOKENS", value_parser = window)]
    window: Option<usize>,
    /// How freely the model writes, from 0 to 2
    #[arg(long, value_name = "NUMBER", value_parser = temperature)]
    temperature: Option<f64>,
    /// How long the model may stay silent [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    timeout: Option<Duration>,
}

impl ModelArgs {
    /// The model, if one is chosen anywhere.
    pub fn open(&self) -> Result<Option<Model>> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let kind = |name: &str| name.split(':').next().unwrap_or_default().trim().to_owned();
        let stored = Self::stored()?;
        let Some(name) = given(&self.model).or_else(|| given(&stored.model)) else { return Ok(None) };
        // The address that was stored for one kind of model would not speak another's protocol.
        let applies = stored.model.as_deref().is_none_or(|stored| kind(stored) == kind(&name));
        let stored = if applies { stored } else { Self::default() };
        let setup = Setup {
            base_url: given(&self.base_url).or(given(&stored.base_url)),
            window: self.window.or(stored.window),
            temperature: self.temperature.or(stored.temperature),
            timeout: self.timeout.or(stored.timeout),
        };
        let model = Model::new(&name, &setup)?;
        model.withheld_key().into_iter().for_each(output::note);
        Ok(Some(model))
    }

    /// Another model, with these options. The address goes with it only if it is of the same kind as `first`.
    pub fn require_other(&self, name: &str, base_url: Option<&str>, first: Option<&Model>) -> Result<Model> {
        let is_alike = first.is_none_or(|first| first.name().split(':').next() == name.split(':').next());
        let base_url = base_url.map(str::to_owned).or(self.base_url.clone().filter(|_| is_alike));
        Self { model: Some(name.to_owned()), base_url, ..self.clone() }.require()
    }

    /// Whether this command names a model of its own, and does not merely inherit one.
    pub fn is_given(&self) -> bool {
        self.model.is_some() && self.model != std::env::var("CANON_MODEL").ok()
    }

    pub fn require(&self) -> Result<Model> {
        let lasting = |path: PathBuf| format!("\nTo keep the choice, write `model: KIND:NAME` in {}", path.display());
        self.open()?
            .with_context(|| format!("no model is set. {CHOICES}{}", config_path().map(lasting).unwrap_or_default()))
    }

    /// What the config file says.
    fn stored() -> Result<Self, Problem> {
        let mut stored = Self::default();
        let Some(path) = config_path().filter(|path| path.exists()) else { return Ok(stored) };
        let name = path.display().to_string();
        let file = vault::read(&path).map_err(|error| Problem::new(&name, None, format!("cannot be read: {error}")))?;
        let value = Yaml::of_file(&name, &file.text)?;
        let keys = ["version", "model", "base_url", "window", "temperature", "timeout"];
        for node in Node::root(&value, &name).entries(&keys)?.iter().filter(|node| !node.value.is_null()) {
            let text = node.text()?;
            let problem = |wanted: String| node.problem(format!("`{}` is wrong: {wanted}", node.key));
            match node.key.as_str() {
                "model" => stored.model = Some(text),
                "base_url" => stored.base_url = Some(text),
                "window" => stored.window = Some(window(&text).map_err(problem)?),
                "temperature" => stored.temperature = Some(temperature(&text).map_err(problem)?),
                "timeout" => stored.timeout = Some(timeout(&text).map_err(problem)?),
                _ if text == "1" => {}
                _ => return Err(problem("this release reads version 1; update canon".to_owned())),
            }
        }
        Ok(stored)
    }
}

fn config_path() -> Option<PathBuf> {
    let usual = || Some(etcetera::choose_base_strategy().ok()?.config_dir().join("canonkeep").join("config.yaml"));
    std::env::var_os("CANON_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from).or_else(usual)
}

fn within<T>(text: &str, least: T, most: T) -> Result<T, String>
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display,
{
    let number = text.trim().parse().ok().filter(|number| (&least..=&most).contains(&number));
    number.ok_or_else(|| format!("give a number from {least} to {most}"))
}

fn window(text: &str) -> Result<usize, String> {
    within(text, 256, 100_000_000)
}

fn temperature(text: &str) -> Result<f64, String> {
    within(text, 0.0, 2.0)
}

fn timeout(text: &str) -> Result<Duration, String> {
    within(text, 1, 86_400).map(Duration::from_secs)
}

/// Progress for a command that does not show the reply as it comes.
pub fn tell_of_retries(progress: Progress) {
    match progress {
        Progress::Retrying { reason, wait } if wait.is_zero() => output::note(format_args!("{reason}; asking again")),
        Progress::Retrying { reason, wait } => {
            output::note(format_args!("{reason}; asking again in {:.1} s", wait.as_secs_f64()));
        }
        Progress::Text(_) | Progress::Thinking | Progress::Retracted => {}
    }
}
