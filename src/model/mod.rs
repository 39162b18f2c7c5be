//! Asks a language model: one request and reply type, whatever is at the other end.

mod anthropic;
mod cancel;
mod command;
mod count;
mod draft;
mod endpoint;
mod error;
mod events;
mod fault;
mod http;
mod json;
mod keys;
mod manual;
mod ollama;
mod openai;
mod reasoning;
mod request;
mod retry;
mod schema;
mod server;
pub mod shape;
mod stop;
mod target;
mod trial;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::de::DeserializeOwned;

pub use cancel::{Cancel, Interest};
pub use count::Count;
pub use error::Error;
pub use json::{Answer, Malformed};
pub use request::{Message, Progress, Reply, Request, Role, Sampling, Usage};

use command::Program;
use draft::{Draft, Join};
use endpoint::{Endpoint, Provider};
use manual::Manual;
use server::Server;

use crate::vault::yaml;

/// What a machine at home can hold.
const SMALL_WINDOW: usize = 8192;
/// Less than hosted models take, since every token of history is paid for on every turn.
const LARGE_WINDOW: usize = 32_768;
/// A small machine can take minutes to read a prompt.
const TIMEOUT: Duration = Duration::from_secs(600);

const GO_ON: &str = "Go on from exactly where your last message stops. Repeat none of it.";

/// What the user may set besides the model's name.
#[derive(Default)]
pub struct Setup {
    pub base_url: Option<String>,
    pub window: Option<usize>,
    /// Outranks a request's own.
    pub temperature: Option<f64>,
    /// The longest silence to sit through.
    pub timeout: Option<Duration>,
}

enum Source {
    Server(Box<Server>),
    Program(Program),
    Manual(Manual),
}

/// What belongs to one user of a model, and must not sway another's requests.
#[derive(Default)]
struct Caller {
    cancel: Cancel,
    /// The fields that the server has objected to.
    refused: Mutex<Vec<&'static str>>,
    /// The model has been seen to spend a reply's tokens on reasoning.
    needs_room: AtomicBool,
    calls: AtomicUsize,
}

pub struct Model {
    name: String,
    window: usize,
    source: Arc<Source>,
    /// It has been seen to begin with reasoning that only a closing tag marks.
    omits_opening_tag: Arc<AtomicBool>,
    caller: Caller,
}

impl Model {
    /// `name` is `KIND:NAME` or `manual`. Nothing is contacted yet.
    pub fn new(name: &str, setup: &Setup) -> Result<Self, Error> {
        const KINDS: &[&str] = &["ollama", "openai", "openrouter", "anthropic", "cmd", "manual"];
        let timeout = setup.timeout.unwrap_or(TIMEOUT);
        let (kind, rest) = name.split_once(':').map_or((name.trim(), ""), |(kind, rest)| (kind.trim(), rest.trim()));
        match (kind, kind.parse::<Provider>()) {
            ("manual", _) => Ok(Self { window: setup.window.unwrap_or(LARGE_WINDOW), ..Self::manual() }),
            ("cmd", _) => {
                let program = Program::new(rest, setup.temperature, timeout)?;
                let name = format!("cmd:{}", program.name());
                Ok(Self::of(name, setup.window.unwrap_or(SMALL_WINDOW), Source::Program(program)))
            }
            (_, Ok(_)) if rest.is_empty() => Err(Error::new(format!("`{kind}` names no model; write {kind}:NAME"))),
            (_, Ok(provider)) => {
                let endpoint = Endpoint::new(provider, setup.base_url.as_deref())?;
                let window = setup.window.unwrap_or(if endpoint.is_hosted { LARGE_WINDOW } else { SMALL_WINDOW });
                let server = Server::new(endpoint, rest, window, setup.temperature, timeout)?;
                Ok(Self::of(format!("{kind}:{rest}"), window, Source::Server(Box::new(server))))
            }
            (_, Err(_)) => Err(Error::new(yaml::unknown("kind of model", kind, KINDS))
                .mend("A model is written KIND:NAME, such as ollama:llama3.2 or cmd:./my-bot")),
        }
    }

    /// A person carries the prompt to a chat and pastes the reply back.
    ///
    /// The prompt goes to stderr, and the reply is read through `std::io::stdin()`. A caller that
    /// reads there too must neither hold its lock during `ask` nor put a buffer of its own on it.
    pub fn manual() -> Self {
        Self::of("manual".to_owned(), LARGE_WINDOW, Source::Manual(Manual::default()))
    }

    fn of(name: String, window: usize, source: Source) -> Self {
        Self { name, window, source: Arc::new(source), omits_opening_tag: Arc::default(), caller: Caller::default() }
    }

    /// The same model and connections for one more user, whose calls end when `cancel` is set.
    pub fn for_caller(&self, cancel: Cancel) -> Self {
        Self {
            name: self.name.clone(),
            window: self.window,
            source: Arc::clone(&self.source),
            omits_opening_tag: Arc::clone(&self.omits_opening_tag),
            caller: Caller { cancel, ..Caller::default() },
        }
    }

    /// Makes calls from now on end when `cancel` is set.
    pub fn heed(&mut self, cancel: Cancel) {
        self.caller.cancel = cancel;
    }

    pub fn is_cancelled(&self) -> bool {
        self.caller.cancel.is_set()
    }

    /// How often it has been asked.
    pub fn calls(&self) -> usize {
        self.caller.calls.load(Relaxed)
    }

    /// Safe to show and to store: a program's arguments are left out.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The tokens that a prompt and its reply may take together.
    pub fn window(&self) -> usize {
        self.window
    }

    /// What to tell the user, if they have set a key that this model's server is not given.
    pub fn withheld_key(&self) -> Option<String> {
        self.server()?.target.endpoint.withheld_key()
    }

    /// Where its server is, without any password.
    pub fn address(&self) -> Option<String> {
        self.server().map(|server| server.target.endpoint.shown())
    }

    /// Whether a prompt that is too long might be cut without a word.
    fn may_cut_prompts(&self) -> bool {
        self.server().is_some_and(Server::may_cut_prompts)
    }

    fn server(&self) -> Option<&Server> {
        match &*self.source {
            Source::Server(server) => Some(server),
            Source::Program(_) | Source::Manual(_) => None,
        }
    }

    pub fn is_manual(&self) -> bool {
        matches!(*self.source, Source::Manual(_))
    }

    /// The reply's text is never empty, and holds no reasoning and no control characters.
    pub fn ask(&self, request: &Request, progress: &mut dyn FnMut(Progress)) -> Result<Reply, Error> {
        self.caller.calls.fetch_add(1, Relaxed);
        let mut draft = Draft::new(progress, request.schema.is_some(), self.omits_opening_tag.load(Relaxed));
        let is_claude = self.server().is_some_and(|server| server.target.is_claude());
        let outcome = match request.prefill() {
            // From 4.6 on, Claude refuses a conversation that ends with its own words.
            Some(prefill) if is_claude => {
                draft.join = if prefill.ends_with(char::is_whitespace) { Join::Fresh } else { Join::Spaced };
                self.fill(&request.followed_by([Message::user(GO_ON)]), &mut draft)
            }
            prefill => {
                draft.join = prefill.map_or(Join::Fresh, |_| Join::Seamless);
                self.fill(request, &mut draft)
            }
        };
        self.omits_opening_tag.fetch_or(draft.omits_opening_tag(), Relaxed);
        outcome.and_then(|()| draft.into_reply()).map_err(|error| error.of(&self.name))
    }

    /// Asks for a `T`. Not every model can be held to `request.schema`, so the prompt should
    /// describe the shape too.
    pub fn ask_json<T: DeserializeOwned>(
        &self,
        request: &Request,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Answer<T>, Error> {
        self.ask(request, progress).map(|reply| Answer::read(&reply))
    }

    fn fill(&self, request: &Request, draft: &mut Draft) -> Result<(), Error> {
        let server = match &*self.source {
            Source::Server(server) => server,
            Source::Program(program) => return program.ask(request, draft, &self.caller.cancel),
            Source::Manual(manual) => return manual.ask(request, draft),
        };
        // Servers count reasoning against the limit, which callers set with only the reply in mind.
        let with_room = request.max_tokens.saturating_add((self.window / 2).min(8192));
        if !self.caller.needs_room.load(Relaxed) {
            match server.ask(request, request.max_tokens, draft, &self.caller) {
                Ok(()) if draft.was_starved() => {}
                Err(error) if error.kind == error::Kind::Starved => {}
                done => return done,
            }
            self.caller.needs_room.store(true, Relaxed);
            draft.start_again("reasoning used up the reply's tokens", Duration::ZERO);
        }
        server.ask(request, with_room, draft, &self.caller)
    }
}

// Suites ask one model from several threads.
const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<Model>();
};
