//! OpenAI's routes. A reply is made on a thread of its own, for as long as its client stays.

use std::cell::RefCell;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::completion::Completion;
use super::fields::Fields;
use super::narrate::{Narration, narrate};
use super::order::Order;
use super::{Failure, Proxy};
use crate::model::{Cancel, Interest, Model, Progress};
use crate::play::Event;

/// The longest that a stream stays silent. A failure within the first such wait still gets its own status.
const KEEP_ALIVE: Duration = Duration::from_secs(3);

pub async fn models(State(proxy): State<Arc<Proxy>>) -> Json<Value> {
    Json(json!({ "object": "list", "data": proxy.model.iter().map(describe).collect::<Vec<_>>() }))
}

pub async fn model(
    State(proxy): State<Arc<Proxy>>,
    name: Result<Path<String>, PathRejection>,
) -> Result<Json<Value>, Failure> {
    let model = proxy.model.as_ref().filter(|model| name.is_ok_and(|name| *name == model.name()));
    let unknown = || {
        Failure::new(
            StatusCode::NOT_FOUND,
            "model_not_found",
            "there is no such model; /v1/models lists the one in use",
        )
    };
    model.map(describe).map(Json).ok_or_else(unknown)
}

fn describe(model: &Model) -> Value {
    json!({ "id": model.name(), "object": "model", "created": 0, "owned_by": "canonkeep" })
}

pub async fn complete(State(proxy): State<Arc<Proxy>>, fields: Fields) -> Result<Response, Failure> {
    let order = Order::read(fields)?;
    let no_model = || {
        Failure::new(StatusCode::SERVICE_UNAVAILABLE, "no_model", "no model is set; start `canon serve` with --model")
    };
    let model = proxy.model.as_ref().ok_or_else(no_model)?;
    let (completion, is_streamed) = (Completion::new(model.name(), order.includes_usage), order.is_streamed);
    let mut job = Job::start(&proxy, model, order);
    if is_streamed {
        return stream(proxy, job, completion).await;
    }
    loop {
        if let Update::End(outcome) = job.next().await {
            return Ok(Json(completion.whole(&outcome?)).into_response());
        }
    }
}

async fn stream(proxy: Arc<Proxy>, mut job: Job, completion: Completion) -> Result<Response, Failure> {
    let first = tokio::time::timeout(KEEP_ALIVE, job.next()).await.ok();
    if let Some(Update::End(Err(failure))) = first {
        return Err(failure);
    }
    let opening = completion.opening().to_string();
    let updates = stream::unfold(Some((job, first)), async |state| {
        let (mut job, first) = state?;
        let update = if let Some(first) = first { first } else { job.next().await };
        let rest = matches!(update, Update::Text(_)).then_some((job, None));
        Some((update, rest))
    });
    let chunks = updates.flat_map(move |update| {
        let done = "[DONE]".to_owned();
        stream::iter(match update {
            Update::Text(text) => vec![completion.text(&text).to_string()],
            Update::End(Ok(narration)) => {
                completion.closing(&narration).iter().map(Value::to_string).chain([done]).collect()
            }
            Update::End(Err(failure)) => {
                proxy.warn(&format!("a stream failed: {}", failure.message));
                vec![failure.to_json().to_string(), done]
            }
        })
    });
    let events =
        stream::iter([opening]).chain(chunks).map(|data| Ok::<_, Infallible>(sse::Event::default().data(data)));
    Ok(Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE)).into_response())
}

enum Update {
    /// Only for a stream.
    Text(String),
    End(Result<Narration, Failure>),
}

/// A reply being made. The server drops it when the client leaves, which cancels the call to the model.
struct Job {
    updates: UnboundedReceiver<Update>,
    _interest: Interest,
}

impl Job {
    fn start(proxy: &Arc<Proxy>, model: &Model, order: Order) -> Self {
        let ((sender, updates), (interest, cancel)) = (mpsc::unbounded_channel(), Cancel::new());
        let (proxy, model) = (Arc::clone(proxy), model.for_caller(cancel));
        tokio::task::spawn_blocking(move || work(&proxy, &model, &order, &sender));
        Self { updates, _interest: interest }
    }

    async fn next(&mut self) -> Update {
        self.updates.recv().await.unwrap_or_else(|| Update::End(Err(Failure::lost())))
    }
}

fn work(proxy: &Proxy, model: &Model, order: &Order, sender: &UnboundedSender<Update>) {
    let (shown, mut is_broken) = (RefCell::new(String::new()), false);
    let mut relay = |event: Event| match event {
        Event::Progress(Progress::Text(text)) if order.is_streamed => {
            shown.borrow_mut().push_str(text);
            _ = sender.send(Update::Text(text.to_owned()));
        }
        // A stream cannot take its text back, so it ends here.
        Event::Progress(Progress::Retracted) if order.is_streamed => {
            is_broken = true;
            let message = "the model broke off or took back what it had written; ask again";
            _ = sender.send(Update::End(Err(Failure::new(StatusCode::BAD_GATEWAY, "model_error", message))));
        }
        Event::Progress(Progress::Retrying { reason, .. }) => proxy.note(&format!("{reason}; asking again")),
        _ => {}
    };
    let outcome = narrate(proxy, model, order, &mut relay, || shown.borrow().clone());
    if let Some(held) = outcome.as_ref().ok().filter(|_| order.is_streamed && shown.borrow().is_empty()) {
        _ = sender.send(Update::Text(held.reply.text.clone()));
    }
    if sender.send(Update::End(outcome)).is_err() && !is_broken {
        proxy.note("a client left, and its call to the model was cancelled");
    }
}
