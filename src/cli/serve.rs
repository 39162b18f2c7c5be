//! `canon serve`

use std::net::{AddrParseError, IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::model::ModelArgs;
use super::options::{self, Format, Global, SceneArgs};
use super::{Exit, check, output};
use crate::campaign::Audience;
use crate::context::Prompts;
use crate::model::Model;
use crate::play::Guard;
use crate::play::prompt::SMALLEST_WINDOW;
use crate::serve::proxy::{Gate, Log, Proxy};
use crate::serve::vault::Vault;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  canon serve --model ollama:llama3.2                Give a chat client http://127.0.0.1:8737/v1
  canon serve --model ollama:llama3.2 --guard warn   Stream each reply as it is written
  canon serve                                        Only /context and /check, for a bot")]
pub struct Args {
    /// The address to listen on; any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// The port to listen on, or 0 for any that is free
    #[arg(long, default_value_t = 8737)]
    port: u16,
    /// What clients must give as their API key
    #[arg(long, env = "CANON_SERVE_TOKEN", hide_env_values = true, allow_hyphen_values = true)]
    token: Option<String>,
    /// Also answer to this name; it needs a token
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Let a web page from this origin call the server
    #[arg(long, value_name = "URL")]
    allow_origin: Vec<String>,
    /// What to do about a reply that contradicts the notes
    #[arg(long, value_enum, default_value_t)]
    guard: Guard,
    /// Do not ask the narrator to list what each reply changed; read that from its prose alone
    #[arg(long)]
    no_ledger: bool,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    model: ModelArgs,
}

fn address(text: &str) -> Result<IpAddr, AddrParseError> {
    if text == "localhost" { Ok(Ipv4Addr::LOCALHOST.into()) } else { text.trim_matches(['[', ']']).parse() }
}

pub fn run(args: &Args, global: &Global) -> Result<Exit> {
    let gate = Gate::new(args.host, args.token.as_deref(), &args.allow_host, &args.allow_origin)?;
    let model = args.model.open()?;
    if let Some(model) = &model {
        ensure!(!model.is_manual(), "nobody could paste replies for a server; choose another --model");
        ensure!(
            model.window() >= SMALLEST_WINDOW,
            "serve needs a window of at least {SMALLEST_WINDOW} tokens; raise --window"
        );
    }
    let vault = Vault::new(options::open(&global.root(None)?, &[])?);
    // What would fail every request stops the start instead.
    let campaign = vault.campaign(Audience::Narrator)?;
    check::checker(&campaign)?;
    args.scene.checked(&campaign)?;
    Prompts::load(vault.root())?;
    drop(campaign);
    let address = SocketAddr::new(args.host, args.port);
    let listener = TcpListener::bind(address)
        .with_context(|| format!("{address} cannot be listened on; choose another --port or --host"))?;
    let (url, name) = (format!("http://{}/v1", listener.local_addr()?), model.as_ref().map(Model::name));
    match (global.format, name) {
        (Format::Json, _) => output::json(&json!({ "event": "ready", "url": url, "model": name }))?,
        (_, Some(name)) => output::print(output::plain(format_args!("Serving {name} at {url} until Ctrl-C.")))?,
        (_, None) => {
            output::print(format_args!("Serving /context and /check at {url} until Ctrl-C. Chat needs --model."))?
        }
    };
    Proxy {
        vault,
        model,
        guard: args.guard,
        stubborn: Default::default(),
        chats: Default::default(),
        has_ledger: !args.no_ledger,
        overrides: args.scene.overrides(),
        gate,
        log,
    }
    .run(listener)?;
    Ok(Exit::Clean)
}

fn log(line: Log) {
    match line {
        Log::Note(text) => output::note(text),
        Log::Warning(text) => output::warning(text),
    }
}
