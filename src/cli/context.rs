//! `canon context`

use anyhow::Result;
use serde_json::{Value, json};

use super::Exit;
use super::options::{self, Format, Global, SceneArgs, Secrets};
use super::output::{self, Named};
use crate::context::{Block, Budget, Level, Prompts, Reason};
use crate::scene::Turn;

#[derive(clap::Args)]
pub struct Args {
    /// What the player says or does
    #[arg(default_value = "", hide_default_value = true)]
    message: String,
    /// The whole scene (the default)
    #[arg(long, conflicts_with = "light")]
    full: bool,
    /// One line, for a model that has had the full block
    #[arg(long)]
    light: bool,
    /// The most that the block may take, at 3 bytes a token [default: 2000]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Add the system prompt and the message, ready to paste into any chat
    #[arg(long)]
    prompt: bool,
    /// Say why each note is in or out
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    secrets: Secrets,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let campaign = options::open(&root, &[])?.campaign(args.secrets.audience());
    let prompts = Prompts::load(&root)?;
    let turn = Turn::new(&campaign, &args.scene.start(&campaign)?, &args.message);
    options::warn_of_ambiguity(&turn);
    let budget = Budget::new(args.budget, &campaign);
    let block = Block::build(&turn, if args.light { Level::Light } else { Level::Full }, budget, &prompts)?;
    let system = args.prompt.then(|| prompts.narrator(&campaign)).transpose()?;
    let message = Some(args.message.trim())
        .filter(|message| args.prompt && !message.is_empty())
        .map(|message| format!("The player: {message}"));
    let text =
        [system.clone(), Some(block.text.clone()), message].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    if global.format == Format::Json {
        let mut answer = to_json(&turn, &block);
        if let Some(system) = system {
            answer["text"] = text.into();
            answer["system"] = system.into();
            answer["block"] = block.text.into();
        }
        output::json(&answer)?;
        return Ok(Exit::Clean);
    }
    output::print(output::plain(text))?;
    if turn.scene.place.is_none() {
        output::note("the scene has no place; give one with --at, or give a player character a `location`");
    }
    if args.explain {
        let rows = |reasons: &[Reason]| {
            output::table(
                &reasons.iter().map(|reason| [format!("  {}", reason.path), reason.why.clone()]).collect::<Vec<_>>(),
            )
        };
        let omitted = if block.omitted.is_empty() { "  nothing".to_owned() } else { rows(&block.omitted) };
        output::print(format_args!(
            "\n---\n{} of {} tokens; scene: {}.\n\nIncluded\n{}\n\nLeft out\n{omitted}",
            block.tokens(),
            budget.tokens(),
            turn.kind,
            rows(&block.included)
        ))?;
    } else if block.cut > 0 {
        output::note(format_args!(
            "{} cut to fit {} tokens; --explain lists them",
            output::count(block.cut, "piece"),
            budget.tokens()
        ));
    }
    Ok(Exit::Clean)
}

pub fn to_json(turn: &Turn, block: &Block) -> Value {
    let named = |id: &_| Named::new(turn.campaign, *id);
    json!({
        "level": block.level,
        "text": block.text,
        "tokens": block.tokens(),
        "scene": { "place": turn.scene.place.as_ref().map(named), "present": turn.scene.present.iter().map(named).collect::<Vec<_>>(), "kind": turn.kind },
        "move": turn.moved_to().map(|place| json!({ "to": named(&place) })),
        "candidates": turn.candidates.iter().map(named).collect::<Vec<_>>(),
        "included": block.included,
        "omitted": block.omitted,
    })
}
