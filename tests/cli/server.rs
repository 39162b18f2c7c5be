//! A model's server on loopback, which answers from a script and keeps what it was asked.
//!
//! ```ignore
//! let server = Server::new(Wire::Ollama).sends(Response::status(503, "loading")).says("Rain falls.");
//! vault.run(&server.args(&["check", "--judge", "reply.md"]));
//! assert_has(&server.requests()[1].prompt(), &["Marlena"]);
//! ```

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{items, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Ollama,
    OpenAi,
    OpenRouter,
    Anthropic,
}

impl Wire {
    pub const ALL: [Self; 4] = [Self::Ollama, Self::OpenAi, Self::OpenRouter, Self::Anthropic];

    pub fn model(self) -> &'static str {
        match self {
            Self::Ollama => "ollama:teller",
            Self::OpenAi => "openai:teller",
            Self::OpenRouter => "openrouter:teller",
            Self::Anthropic => "anthropic:teller",
        }
    }

    /// Any JSON as one event of a stream.
    pub fn event(self, data: Value) -> String {
        match self {
            Self::Ollama => format!("{data}\n"),
            Self::OpenAi => format!("data: {data}\n\n"),
            Self::OpenRouter => format!(": OPENROUTER PROCESSING\r\n\r\ndata: {data}\r\n\r\n"),
            Self::Anthropic => format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap_or("error")),
        }
    }

    /// The events for some of a reply, a few characters in each.
    pub fn text(self, reply: &str) -> String {
        let event = |piece: String| match self {
            Self::Ollama => json!({ "message": { "content": piece }, "done": false }),
            Self::Anthropic => {
                json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": piece } })
            }
            _ => json!({ "choices": [{ "delta": { "content": piece }, "finish_reason": null }], "usage": null }),
        };
        reply.chars().collect::<Vec<_>>().chunks(5).map(|piece| self.event(event(piece.iter().collect()))).collect()
    }

    pub fn thinking(self, thought: &str) -> String {
        self.event(match self {
            Self::Ollama => json!({ "message": { "content": "", "thinking": thought }, "done": false }),
            Self::OpenAi => json!({ "choices": [{ "delta": { "content": null, "reasoning_content": thought } }] }),
            Self::OpenRouter => json!({ "choices": [{ "delta": { "reasoning": thought } }] }),
            Self::Anthropic => {
                json!({ "type": "content_block_delta", "delta": { "type": "thinking_delta", "thinking": thought } })
            }
        })
    }

    /// The end of a reply, which counts 1200 tokens in and 34 out.
    pub fn end(self) -> String {
        self.stop(if self == Self::Anthropic { "end_turn" } else { "stop" })
    }

    /// The end of a reply that ran into the limit on tokens.
    pub fn cut_off(self) -> String {
        self.stop(if self == Self::Anthropic { "max_tokens" } else { "length" })
    }

    pub fn stop(self, reason: &str) -> String {
        match self {
            Self::Ollama => {
                self.event(json!({ "done": true, "done_reason": reason, "prompt_eval_count": 1200, "eval_count": 34 }))
            }
            Self::Anthropic => {
                let usage = json!({ "input_tokens": 1200, "output_tokens": 34 });
                self.event(json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage }))
                    + &self.event(json!({ "type": "message_stop" }))
            }
            Self::OpenAi | Self::OpenRouter => {
                self.event(json!({ "choices": [{ "delta": {}, "finish_reason": reason }] }))
                    + &self.event(json!({ "choices": [], "usage": { "prompt_tokens": 1200, "completion_tokens": 34 } }))
                    + "data: [DONE]\n\n"
            }
        }
    }
}

/// What follows the body.
#[derive(Debug, Clone, Copy)]
pub enum Then {
    End,
    /// Drops the connection in the middle of the response.
    HangUp,
    /// Says no more until the client leaves.
    Stall,
    /// Sends this over and over until the client leaves.
    Repeat(&'static str),
}

#[derive(Debug, Clone)]
pub struct Response {
    status: u16,
    headers: String,
    body: String,
    then: Then,
}

impl Response {
    pub fn ok(body: impl ToString) -> Self {
        Self::status(200, body)
    }

    pub fn status(status: u16, body: impl ToString) -> Self {
        Self { status, headers: String::new(), body: body.to_string(), then: Then::End }
    }

    /// Not even a status, until the client leaves.
    pub fn silence() -> Self {
        Self::status(0, "").then(Then::Stall)
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }

    pub fn then(self, then: Then) -> Self {
        Self { then, ..self }
    }

    fn send(&self, stream: &mut TcpStream) -> io::Result<()> {
        let chunk = |bytes: &[u8]| [format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat();
        let Self { status, headers, body, then } = self;
        if *status == 0 {
            return io::copy(stream, &mut io::sink()).map(drop);
        }
        write!(
            stream,
            "HTTP/1.1 {status} Scripted\r\nconnection: close\r\ntransfer-encoding: chunked\r\n{headers}\r\n"
        )?;
        // Chunks this small end inside lines and inside characters.
        stream.write_all(&body.as_bytes().chunks(7).flat_map(chunk).collect::<Vec<_>>())?;
        match then {
            Then::End => stream.write_all(&chunk(b"")),
            Then::HangUp => Ok(()),
            Then::Stall => io::copy(stream, &mut io::sink()).map(drop),
            Then::Repeat(again) => loop {
                stream.write_all(&chunk(again.as_bytes()))?;
                thread::sleep(Duration::from_millis(20));
            },
        }
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let headers = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let body = serde_json::from_reader(reader.take(headers.get("content-length")?.parse().ok()?)).ok()?;
        Some(Self { path: head.first()?.split(' ').nth(1)?.to_owned(), headers, body })
    }

    /// Each role with its text, the system prompt first, in whichever protocol they came.
    pub fn messages(&self) -> Vec<(&str, &str)> {
        fn content(value: &Value) -> &str {
            value.as_str().unwrap_or_else(|| text(&value[0]["text"]))
        }
        let system = self.body.get("system").map(|system| ("system", content(system)));
        let rest = items(&self.body["messages"]).iter().map(|each| (text(&each["role"]), content(&each["content"])));
        system.into_iter().chain(rest).collect()
    }

    /// All that the model would read.
    pub fn prompt(&self) -> String {
        self.messages().into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n\n")
    }
}

type Answerer = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

#[derive(Default)]
struct Script {
    /// For when the responses have run out.
    answerer: Option<Answerer>,
    /// How many responses were sent whole, or left by their clients.
    ended: usize,
    responses: VecDeque<Response>,
    requests: Vec<Request>,
}

pub struct Server {
    wire: Wire,
    pub url: String,
    script: Arc<Mutex<Script>>,
}

impl Server {
    pub fn new(wire: Wire) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { wire, url: format!("http://{}", listener.local_addr().unwrap()), script: Arc::default() };
        let script = Arc::clone(&server.script);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = Request::read(&stream) else { continue };
                let (queued, answerer) = {
                    let mut script = script.lock().unwrap();
                    script.requests.push(request.clone());
                    (script.responses.pop_front(), script.answerer.clone())
                };
                let script = Arc::clone(&script);
                thread::spawn(move || {
                    let response = queued.or_else(|| Some(answerer?(&request)));
                    // A client may leave at any point.
                    _ = response.unwrap_or(Response::status(410, "the script has ended")).send(&mut stream);
                    script.lock().unwrap().ended += 1;
                });
            }
        });
        server
    }

    /// Queues a whole, sound reply.
    pub fn says(self, reply: impl ToString) -> Self {
        let body = self.wire.text(&reply.to_string()) + &self.wire.end();
        self.sends(Response::ok(body))
    }

    pub fn sends(self, response: Response) -> Self {
        self.script.lock().unwrap().responses.push_back(response);
        self
    }

    /// Answers each request by what it holds, on a thread of its own.
    pub fn answers(self, answerer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        self.script.lock().unwrap().answerer = Some(Arc::new(answerer));
        self
    }

    pub fn ended(&self) -> usize {
        self.script.lock().unwrap().ended
    }

    /// `args`, followed by the options that choose this server.
    pub fn args<'a>(&'a self, args: &[&'a str]) -> Vec<&'a str> {
        [args, &["--model", self.wire.model(), "--base-url", &self.url]].concat()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().unwrap().requests.clone()
    }
}
