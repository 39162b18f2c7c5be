//! `canon context`

use anyhow::Result;

use super::Exit;
use super::options::{self, Format, Global, SceneArgs, Secrets, SessionArg};
use super::output;
use crate::answer;
use crate::context::{Block, Budget, Level, Prompts, Reason, tokens_in};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon context \"I ask Marlena about the token\"
  canon context --prompt \"Let's go to the docks\"     Ready to paste into any chat
  canon context --at docks --with Pim --explain      Why each note is in or out")]
pub struct Args {
    /// What the player says or does
    message: Vec<String>,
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
    /// Put it on the clipboard, instead of printing it
    #[arg(long)]
    copy: bool,
    /// Say why each note is in or out
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    secrets: Secrets,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    session: SessionArg,
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let root = global.root(None)?;
    let campaign =
        options::until_exit(options::open(&root, args.session.path().as_slice())?.campaign(args.secrets.audience()));
    let prompts = Prompts::load(&root)?;
    let message = args.message.join(" ");
    let story = args.session.story(&root, &campaign, &args.scene)?;
    let turn = story.begin(&message);
    turn.ambiguity().iter().for_each(output::warning);
    let budget = Budget::new(args.budget, &campaign);
    let block = Block::build(&turn, if args.light { Level::Light } else { Level::Full }, budget, &prompts)?;
    block.warnings().for_each(output::warning);
    let answer =
        if args.prompt { answer::context_as_prompt(&turn, &block, &prompts)? } else { answer::context(&turn, &block) };
    let text = output::plain(answer["text"].as_str().unwrap_or_default());
    if args.copy {
        super::clipboard::copy(&text)?;
        output::note(format_args!("copied {} to the clipboard", output::count(tokens_in(&text), "token")));
    }
    if global.format == Format::Json {
        output::json(&answer)?;
        return Ok(Exit::Clean);
    }
    if !args.copy {
        output::print(text)?;
    }
    if turn.scene.place.is_none() && turn.state.moved.is_none() {
        output::note("the scene has no place; give one with --at, or give a player character a `location`");
    } else if let Some(session) = turn.state.guessed_from.filter(|_| turn.left.is_none()) {
        output::note(format_args!(
            "the scene is a guess, from {}; --at or `canon go` gives another",
            campaign[session].path
        ));
    }
    if args.explain {
        let (used, most) = (block.tokens(), budget.tokens());
        output::show(format_args!("\n---\n{used} of {most} tokens; scene: {}.\n\n{}", turn.kind, explanation(&block)))?;
    } else if block.cut > 0 {
        output::note(format_args!(
            "{} cut to fit {} tokens; --explain lists them",
            output::count(block.cut, "piece"),
            budget.tokens()
        ));
    }
    Ok(Exit::Clean)
}

/// Why each note is in the block or out of it.
pub fn explanation(block: &Block) -> String {
    let rows = |reasons: &[Reason]| {
        let rows: Vec<[String; 2]> =
            reasons.iter().map(|reason| [format!("  {}", reason.path), reason.why.clone()]).collect();
        if rows.is_empty() { "  nothing".to_owned() } else { output::table(&rows) }
    };
    format!("Included\n{}\n\nLeft out\n{}", rows(&block.included), rows(&block.omitted))
}
