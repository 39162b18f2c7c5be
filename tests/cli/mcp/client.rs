//! The least of an MCP client. Every line that the server prints must be the answer to a request.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::{Value, json};

use crate::support::*;

pub struct Client {
    child: Child,
    lines: Receiver<String>,
    requests: u64,
    /// The answer to `initialize`.
    pub greeting: Value,
    /// All that the server has said.
    pub heard: String,
}

pub fn initialize() -> Value {
    json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

impl Client {
    pub fn start(vault: &Vault, flags: &[&str]) -> Self {
        let mut command = vault.command(&[&["mcp"], flags].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut client = Self { child, lines, requests: 0, greeting: Value::Null, heard: String::new() };
        client.greeting = client.request("initialize", initialize())["result"].take();
        client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }));
        let line = self.lines.recv_timeout(PATIENCE).expect("an answer");
        self.heard.push_str(&line);
        let answer: Value = serde_json::from_str(&line).expect("nothing but protocol");
        assert_eq!(answer["id"], self.requests, "{line}");
        answer
    }

    pub fn tools(&mut self) -> Value {
        self.request("tools/list", json!({}))["result"]["tools"].take()
    }

    /// The whole response to a call of `canon_TOOL`.
    #[track_caller]
    pub fn attempt(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": format!("canon_{tool}"), "arguments": arguments }))
    }

    /// The answer of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let response = self.attempt(tool, arguments);
        assert_eq!(response["result"]["isError"], false, "{response}");
        let answer: Value = serde_json::from_str(text(&response["result"]["content"][0]["text"])).unwrap();
        assert_eq!(answer, response["result"]["structuredContent"]);
        answer
    }

    /// The message of a call that must fail as a tool error.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let response = self.attempt(tool, arguments);
        assert_eq!(response["result"]["isError"], true, "{response}");
        text(&response["result"]["content"][0]["text"]).to_owned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
