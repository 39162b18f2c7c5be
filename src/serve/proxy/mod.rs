//! An OpenAI-compatible endpoint that grounds a model and guards its replies.
//!
//! It keeps nothing between requests and writes nothing: each answer follows from the notes and
//! from the conversation that the request holds.

mod chat;
mod chats;
mod commands;
mod completion;
mod conversation;
mod failure;
mod fields;
mod gate;
mod instruction;
mod narrate;
mod order;

use std::net::TcpListener;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};

use chats::Chats;
use failure::Failure;
pub use gate::Gate;

use super::vault::Vault;
use crate::campaign::Campaign;
use crate::model::Model;
use crate::play::Guard;
use crate::scene::{Overrides, Scene};

/// Room for a conversation of a million tokens.
const LARGEST_REQUEST: usize = 4 << 20;

/// A line for the operator. None holds a secret, a key or the token.
pub enum Log<'a> {
    Note(&'a str),
    Warning(&'a str),
}

pub struct Proxy {
    pub vault: Vault,
    /// Without one, `/context` and `/check` still work.
    pub model: Option<Model>,
    pub guard: Guard,
    pub stubborn: crate::play::Stubborn,
    pub chats: Chats,
    /// The narrator is asked what each reply changed.
    pub has_ledger: bool,
    /// Where every conversation starts, unless a request says otherwise.
    pub overrides: Overrides,
    pub gate: Gate,
    pub log: fn(Log),
}

impl Proxy {
    /// Serves until the process ends.
    pub fn run(self, listener: TcpListener) -> std::io::Result<()> {
        let proxy = Arc::new(self);
        let routes = Router::new()
            .route("/models", get(chat::models))
            .route("/models/{*name}", get(chat::model))
            .route("/chat/completions", post(chat::complete))
            .route("/context", post(commands::context))
            .route("/check", post(commands::check))
            .method_not_allowed_fallback(async || {
                Failure::new(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "method_not_allowed",
                    "/models takes GET, and the other routes take POST",
                )
            });
        let unknown = "there is no such route; there are /v1/models, /v1/chat/completions, /context and /check";
        let app = Router::new()
            .nest("/v1", routes.clone())
            .merge(routes)
            .fallback(async move || Failure::new(StatusCode::NOT_FOUND, "unknown_url", unknown))
            .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
            .layer(middleware::from_fn_with_state(Arc::clone(&proxy), gate::keep))
            .with_state(Arc::clone(&proxy));
        listener.set_nonblocking(true)?;
        // This thread only moves bytes. Each request's work has a thread of its own.
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            // Otherwise each small piece of a stream may wait for the last to be acknowledged.
            let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| _ = stream.set_nodelay(true));
            axum::serve(listener, app).await
        })
    }

    fn note(&self, text: &str) {
        (self.log)(Log::Note(text));
    }

    fn warn(&self, text: &str) {
        (self.log)(Log::Warning(text));
    }

    fn opening(&self, campaign: &Campaign, asked: &Overrides) -> Result<Overrides, Failure> {
        let (asked, own) = (asked.clone(), self.overrides.clone());
        let overrides = Overrides { pc: asked.pc.or(own.pc), at: asked.at.or(own.at), with: asked.with.or(own.with) };
        Scene::start(campaign, &overrides)
            .map(|_| overrides)
            .map_err(|error| Failure::new(StatusCode::BAD_REQUEST, "unknown_scene", format!("{error:#}")))
    }
}
