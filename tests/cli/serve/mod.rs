//! `canon serve`, as its clients and its model see it.

mod access;
mod clients;
mod commands;
mod conversation;
mod guard;
mod protocol;
mod sillytavern;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::server::{Response, Server, Then, Wire};
use crate::support::*;

const CHAT: &str = "/v1/chat/completions";
const DEAD: &str = "Bram Hallick waves at you.";
const LEAK: &str = "\"Ysolde has pawned the family emeralds and wears paste copies,\" says Marlena.";

pub struct Proxy<'a> {
    vault: &'a Vault,
    child: Child,
    /// With no path.
    url: String,
    client: Client,
}

impl<'a> Proxy<'a> {
    pub fn start(vault: &'a Vault, args: &[&str]) -> Self {
        Self::start_with(vault, args, |_| {})
    }

    fn start_with(vault: &'a Vault, args: &[&str], prepare: impl FnOnce(&mut Command)) -> Self {
        let mut command = vault.command(&[&["serve", "--port", "0", "--format", "json"], args].concat());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(vault.path("../stderr")).unwrap());
        prepare(&mut command);
        #[expect(deprecated, reason = "it is the one that canon has, and these clients use no TLS")]
        let cryptography = rustls::crypto::ring::default_provider();
        _ = cryptography.install_default();
        let client = Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap();
        let mut proxy = Self { vault, child: command.spawn().unwrap(), url: String::new(), client };
        let mut line = String::new();
        BufReader::new(proxy.child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let ready: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("{line}{}", proxy.log()));
        proxy.url = text(&ready["url"]).strip_suffix("/v1").unwrap().to_owned();
        proxy
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.url))
    }

    pub fn post(&self, path: &str, body: &impl ToString) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.url)).body(body.to_string())
    }

    /// The answer to a request that must succeed.
    #[track_caller]
    fn ok(&self, path: &str, body: &Value) -> Value {
        let (status, value) = answer(self.post(path, body));
        assert_eq!(status, 200, "{value}");
        value
    }

    #[track_caller]
    fn say(&self, lines: &[&str]) -> Value {
        self.ok(CHAT, &chat(lines, json!({})))
    }

    fn stream(&self, lines: &[&str]) -> Stream {
        Stream::read(self.post(CHAT, &chat(lines, json!({ "stream": true }))))
    }

    pub fn log(&self) -> String {
        self.vault.read("../stderr")
    }
}

impl Drop for Proxy<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A request with `options`. A line is the user's unless it starts with `system:` or `assistant:`.
pub fn chat(lines: &[&str], mut options: Value) -> Value {
    let message = |line: &&str| {
        let labelled = line.split_once(": ").filter(|(role, _)| ["system", "assistant"].contains(role));
        let (role, content) = labelled.unwrap_or(("user", line));
        json!({ "role": role, "content": content })
    };
    options["model"] = "any".into();
    options["messages"] = lines.iter().map(message).collect();
    options
}

#[track_caller]
pub fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().unwrap();
    let (status, body) = (response.status().as_u16(), response.text().unwrap());
    (status, serde_json::from_str(&body).unwrap_or_else(|_| panic!("{status} with no JSON: {body}")))
}

/// The request fails in OpenAI's shape, and its message has `words`.
#[track_caller]
fn refused(request: RequestBuilder, status: u16, words: &[&str]) -> Value {
    let (given, mut body) = answer(request);
    assert_eq!(given, status, "{body}");
    let error = body["error"].take();
    assert!(error["type"].is_string() && error["code"].is_string() && error.get("param").is_some(), "{error}");
    assert_has(text(&error["message"]), words);
    error
}

fn content(completion: &Value) -> &str {
    text(&completion["choices"][0]["message"]["content"])
}

fn place(completion: &Value) -> &str {
    text(&completion["canon"]["scene"]["place"]["name"])
}

fn narrator(replies: &[&str]) -> Server {
    replies.iter().fold(Server::new(Wire::OpenAi), Server::says)
}

/// A model that says the same to everything.
fn rain() -> Server {
    Server::new(Wire::OpenAi).answers(|_| Response::ok(Wire::OpenAi.text("Rain falls.") + &Wire::OpenAi.end()))
}

#[track_caller]
fn wait_until(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct Stream {
    raw: String,
    pub chunks: Vec<Value>,
}

impl Stream {
    pub fn read(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        let kind = response.headers()["content-type"].clone();
        let raw = response.text().unwrap();
        assert_eq!(kind, "text/event-stream", "{raw}");
        let events = raw.strip_suffix("data: [DONE]\n\n").unwrap_or_else(|| panic!("no end: {raw}"));
        let data = events.lines().filter_map(|line| line.strip_prefix("data: "));
        Self { chunks: data.map(|data| serde_json::from_str(data).unwrap()).collect(), raw }
    }

    pub fn text(&self) -> String {
        self.chunks.iter().filter_map(|chunk| chunk["choices"][0]["delta"]["content"].as_str()).collect()
    }

    /// The chunk with the reason for stopping.
    fn closing(&self) -> &Value {
        self.chunks.iter().find(|chunk| chunk["choices"][0]["finish_reason"].is_string()).expect("a finish reason")
    }
}
