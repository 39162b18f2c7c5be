//! A model behind HTTP: sends the request, reads the stream, and tries again where that can help.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::PoisonError;
use std::time::Duration;

use reqwest::Client;
use reqwest::redirect::Policy;
use serde_json::Value;

use super::draft::Draft;
use super::endpoint::{Endpoint, Provider};
use super::error::{Error, Kind};
use super::events::{Event, Events};
use super::http::{Body, Http};
use super::keys::Keys;
use super::retry::Advice;
use super::stop::Stop;
use super::target::Target;
use super::{Caller, Cancel, Request, anthropic, fault, ollama, openai};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LARGEST_ERROR: u64 = 64 << 10;

/// Fields that a request can do without, each with the words by which a refusal names it.
/// Which model takes which changes too often to list.
const DISPENSABLE: &[(&str, &[&str])] = &[
    ("max_tokens", &["max_completion_tokens"]),
    ("temperature", &["temperature"]),
    ("top_p", &["top_p"]),
    ("top_k", &["top_k"]),
    ("min_p", &["min_p"]),
    ("frequency_penalty", &["frequency_penalty"]),
    ("presence_penalty", &["presence_penalty"]),
    ("repetition_penalty", &["repetition_penalty"]),
    ("logit_bias", &["logit_bias"]),
    ("seed", &["seed"]),
    ("stop", &["stop"]),
    ("stream_options", &["stream_options", "include_usage"]),
    ("response_format", &["response_format", "json_schema", "schema"]),
    ("output_config", &["output_config", "schema", "format"]),
];

pub(super) struct Server {
    pub target: Target,
    http: Http,
    keys: Keys,
}

impl Server {
    pub fn new(
        endpoint: Endpoint,
        model: &str,
        window: usize,
        temperature: Option<f64>,
        timeout: Duration,
    ) -> Result<Self, Error> {
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc takes minutes to build")]
        let cryptography = rustls::crypto::ring::default_provider();
        // It fails only where one is installed already.
        _ = cryptography.install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("canonkeep/", env!("CARGO_PKG_VERSION")))
            .default_headers(endpoint.headers()?)
            // A redirect would carry the key to wherever it points.
            .redirect(Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if endpoint.is_on_this_machine() {
            builder = builder.no_proxy();
            if endpoint.url.scheme() == "http" {
                // Loading the system's certificates takes time, and fails where there are none.
                builder = builder.tls_certs_only([]);
            }
        }
        let failed = |cause: &dyn std::error::Error| Error::new(format!("HTTP cannot be set up: {cause}"));
        let client = builder.build().map_err(|error| failed(root(&error)))?;
        let http = Http::new(client, timeout).map_err(|error| failed(&error))?;
        let keys = Keys::new(endpoint.credentials());
        Ok(Self { target: Target { endpoint, model: model.to_owned(), window, temperature }, http, keys })
    }

    pub fn ask(&self, request: &Request, max_tokens: usize, draft: &mut Draft, caller: &Caller) -> Result<(), Error> {
        let refused = || caller.refused.lock().unwrap_or_else(PoisonError::into_inner);
        self.ensure_fit(request)?;
        let mut retries = 0;
        loop {
            let body = without_refused(self.body(request, max_tokens), &refused());
            let mut advice = Advice::default();
            let Err(error) = self.attempt(&body, draft, &mut advice, &caller.cancel) else {
                draft.hide(&self.keys);
                return Ok(());
            };
            let error = error.tidied(&self.keys);
            if let Some(field) = self.refused_field(&error, &body) {
                refused().push(field);
                draft.start_again(&format!("the server does not take `{field}`"), Duration::ZERO);
                continue;
            }
            let wait = advice.wait(&error, retries)?;
            draft.start_again(&error.cause, wait);
            self.http.pause(wait, &caller.cancel)?;
            retries += 1;
        }
    }

    pub fn may_cut_prompts(&self) -> bool {
        !self.target.endpoint.is_hosted && self.target.endpoint.provider != Provider::Ollama
    }

    /// Some compatible servers cut a long prompt without a word, and the canon rules go first.
    fn ensure_fit(&self, request: &Request) -> Result<(), Error> {
        /// More than prose takes, so that only a prompt which surely overflows is held back.
        const CHARACTERS_PER_TOKEN: usize = 5;
        let texts = request.messages.iter().map(|message| &message.text).chain([&request.system]);
        let tokens = texts.map(|text| text.chars().count()).sum::<usize>() / CHARACTERS_PER_TOKEN;
        if !self.may_cut_prompts() || tokens <= self.target.window {
            return Ok(());
        }
        Err(Error::overflow(format_args!("{tokens} tokens or more, for a window of {}", self.target.window)))
    }

    fn body(&self, request: &Request, max_tokens: usize) -> Value {
        match self.target.endpoint.provider {
            Provider::Ollama => ollama::body(&self.target, request, max_tokens),
            Provider::OpenAi | Provider::OpenRouter => openai::body(&self.target, request, max_tokens),
            Provider::Anthropic => anthropic::body(&self.target, request, max_tokens),
        }
    }

    /// The field that an error objects to, unless the user chose it.
    fn refused_field(&self, error: &Error, body: &Value) -> Option<&'static str> {
        let words: Vec<&str> = error.cause.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let is_named = |(field, names): &&(&str, &[&str])| {
            body.get(field).is_some()
                && names.iter().any(|name| words.contains(name))
                && (*field != "temperature" || self.target.temperature.is_none())
        };
        DISPENSABLE.iter().find(is_named).filter(|_| error.kind == Kind::Invalid).map(|(field, _)| *field)
    }

    fn attempt(&self, body: &Value, draft: &mut Draft, advice: &mut Advice, cancel: &Cancel) -> Result<(), Error> {
        let sent = self.http.post(&self.target.endpoint.url, body.to_string(), cancel)?;
        let response = sent.map_err(|error| self.unreached(&error.without_url()))?;
        let status = response.status();
        if status.is_success() {
            return self.read(self.http.body(response, cancel), draft);
        }
        *advice = Advice::read(response.headers());
        let mut bytes = Vec::new();
        // The status is worth telling even when the body breaks off.
        _ = self.http.body(response, cancel).take(LARGEST_ERROR).read_to_end(&mut bytes);
        Err(fault::of_status(status.as_u16(), &String::from_utf8_lossy(&bytes), &self.target.endpoint))
    }

    fn read(&self, body: Body, draft: &mut Draft) -> Result<(), Error> {
        let mut events = Events::new(body, self.http.timeout);
        loop {
            let event = match events.next() {
                Ok(Some(Event::Data(event))) => event,
                Ok(Some(Event::Done)) => {
                    draft.stop.get_or_insert(Stop::Finished);
                    break;
                }
                Err(error) if draft.stop.is_none() => return Err(error),
                // After the reason for stopping, only the count of tokens can be lost.
                Ok(None) | Err(_) => break,
            };
            if let Some(error) = fault::within(&event, &self.target.endpoint) {
                return Err(error);
            }
            let flow = match self.target.endpoint.provider {
                Provider::Ollama => ollama::read(&event, draft),
                Provider::OpenAi | Provider::OpenRouter => openai::read(&event, draft),
                Provider::Anthropic => anthropic::read(&event, draft),
            };
            if flow? == ControlFlow::Break(()) {
                break;
            }
        }
        match draft.stop {
            _ if !draft.refusal.is_empty() => Err(Error::new(format!("the model declined: {}", draft.refusal))),
            Some(Stop::Refused) => Err(Error::new("the model, or its provider's filter, declined to reply")),
            Some(Stop::Finished | Stop::CutOff) => Ok(()),
            None => Err(Error::passing("the reply broke off before its end")),
        }
    }

    fn unreached(&self, error: &reqwest::Error) -> Error {
        let root = root(error);
        let cause = format!("{} cannot be reached: {root}", self.target.endpoint.shown());
        let is_refused =
            root.downcast_ref::<io::Error>().is_some_and(|root| root.kind() == io::ErrorKind::ConnectionRefused);
        if !(is_refused && self.target.endpoint.is_on_this_machine()) {
            return Error::passing(cause).mend("Check the network and the base URL");
        }
        // On this machine, waiting starts no server.
        let start =
            if self.target.endpoint.provider == Provider::Ollama { "Run `ollama serve`" } else { "Start the server" };
        Error::new(cause).mend(format!("{start}, or give its address with --base-url"))
    }
}

fn without_refused(mut body: Value, refused: &[&str]) -> Value {
    if let Some(fields) = body.as_object_mut() {
        for field in refused {
            if let (Some(limit), "max_tokens") = (fields.remove(*field), *field) {
                fields.insert("max_completion_tokens".to_owned(), limit);
            }
        }
    }
    body
}

/// The first cause, since reqwest's own words are only "error sending request".
fn root(error: &reqwest::Error) -> &(dyn std::error::Error + 'static) {
    let error: &(dyn std::error::Error + 'static) = error;
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::{Message, Sampling};

    /// It is never contacted.
    fn server(provider: Provider, model: &str, is_hosted: bool) -> Server {
        let endpoint = Endpoint::new(provider, Some("http://localhost:1")).unwrap();
        let mut server = Server::new(endpoint, model, 256, None, Duration::ZERO).unwrap();
        server.target.endpoint.is_hosted = is_hosted;
        server
    }

    fn conversation() -> Request {
        let messages = vec![Message::assistant("Rain."), Message::user("[Dusk]"), Message::user("I wait.")];
        let sampling = Sampling {
            temperature: Some(0.5),
            top_p: Some(0.5),
            seed: Some(7),
            stop: vec!["END".into()],
            ..Sampling::default()
        };
        Request { system: "Rules.".to_owned(), messages, passing: 0, max_tokens: 50, schema: None, sampling }
    }

    #[test]
    fn anthropic_gets_alternating_turns_with_cache_marks_and_no_sampling() {
        let plain = |text| json!([{ "type": "text", "text": text }]);
        let marked = |text| json!([{ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } }]);
        let wanted = json!({
            "model": "m", "max_tokens": 50, "stream": true, "stop_sequences": ["END"], "system": marked("Rules."),
            "messages": [
                { "role": "user", "content": plain("Begin.") },
                { "role": "assistant", "content": plain("Rain.") },
                { "role": "user", "content": marked("[Dusk]\n\nI wait.") },
            ],
        });
        assert_eq!(server(Provider::Anthropic, "m", true).body(&conversation(), 50), wanted);
    }

    #[test]
    fn only_openai_itself_gets_the_newer_names() {
        for (model, is_hosted, role, limit) in [
            ("o3", true, "developer", "max_completion_tokens"),
            ("gpt-4o", true, "system", "max_completion_tokens"),
            ("o3", false, "system", "max_tokens"),
        ] {
            let body = server(Provider::OpenAi, model, is_hosted).body(&conversation(), 50);
            assert_eq!(
                (&body["messages"][0]["role"], &body[limit], &body["seed"]),
                (&json!(role), &json!(50), &json!(7))
            );
        }
    }

    #[test]
    fn a_server_that_might_cut_a_prompt_silently_is_not_sent_one_too_long() {
        let long = Request { system: "word ".repeat(300), ..conversation() };
        assert!(server(Provider::OpenAi, "m", false).ensure_fit(&long).unwrap_err().is_overflow());
        assert!(server(Provider::OpenAi, "m", false).ensure_fit(&conversation()).is_ok());
        assert!(server(Provider::Ollama, "m", false).ensure_fit(&long).is_ok());
    }
}
