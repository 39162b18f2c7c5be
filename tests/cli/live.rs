//! The wire protocols against a real Ollama, which speaks all three. `docs/architecture.md` says how to run them.

use std::time::Duration;

use serde_json::json;

use crate::serve::{Proxy, Stream, chat};
use crate::support::{Run, Vault, assert_has, each, text, village};

const KINDS: [&str; 3] = ["ollama", "openai", "anthropic"];

/// A short prompt keeps a slow machine quick.
fn mill() -> Vault {
    village().with("prompts/judge.md", "Say hello.")
}

/// On a busy machine a real model needs more than the usual patience, and `canon` has its own timeout.
const PATIENCE: Duration = Duration::from_secs(900);

fn url() -> String {
    std::env::var("CANON_LIVE_URL").expect("CANON_LIVE_URL is the address of an Ollama server")
}

fn judge(vault: &Vault, model: &str, args: &[&str], reply: &str) -> Run {
    let url = url();
    let args = [&["check", "--judge", "--model", model, "--base-url", &url, "--temperature", "0"], args].concat();
    Run::within(PATIENCE, vault.command(&args), reply)
}

fn model(kind: &str) -> String {
    format!("{kind}:{}", std::env::var("CANON_LIVE_MODEL").unwrap_or("smollm2".to_owned()))
}

#[test]
#[ignore = "needs a real server"]
fn each_protocol_streams_an_answer_and_counts_its_tokens() {
    each(KINDS, |kind| {
        let run = judge(&mill(), &model(kind), &[], "The wheel turns.");
        let counts = regex::Regex::new(r"[1-9]\d* tokens in.*, [1-9]\d* out").unwrap();
        assert!(counts.is_match(&run.stderr), "{run}");
        // Ollama's Anthropic endpoint ignores the schema, so there the model really says hello.
        assert!(run.code == 0 || (kind == "anthropic" && run.stderr.contains("no JSON")), "{run}");
    });
}

#[test]
#[ignore = "needs a real server"]
fn each_protocol_tells_of_an_unknown_model() {
    each(KINDS, |kind| {
        judge(&mill(), &format!("{kind}:no-such-model"), &[], "The wheel turns.").refuses(&["404", "not found"]);
    });
}

#[test]
#[ignore = "needs a real server"]
fn ollama_refuses_a_prompt_that_it_would_have_to_cut() {
    // A digit is a token, so these pass for 1,000 tokens and are three times that.
    let vault = village().with("prompts/judge.md", "{{ reply }}");
    let run = judge(&vault, &model("ollama"), &["--window", "2200"], &"1 2 3 4 5 ".repeat(300)).exits(2);
    assert_has(&run.stderr, &["the prompt is too long", "400"]);
}

#[test]
#[ignore = "needs a real server"]
fn the_proxy_answers_whole_and_streamed() {
    let vault = village().with("prompts/narrator.md", "Tell a long story.");
    let args = ["--model", &model("ollama"), "--base-url", &url(), "--window", "2048", "--guard", "warn"];
    let proxy = Proxy::start(&vault, &args);
    let ask = |options| proxy.post("/v1/chat/completions", &chat(&["I look around."], options)).timeout(PATIENCE);
    let (_, whole) = crate::serve::answer(ask(json!({ "max_tokens": 12, "temperature": 0 })));
    assert!(!text(&whole["choices"][0]["message"]["content"]).is_empty(), "{whole}");
    assert_eq!(whole["canon"]["scene"]["place"]["name"], "Cobb Mill");
    let usage = json!({ "include_usage": true });
    let stream =
        Stream::read(ask(json!({ "max_tokens": 12, "temperature": 0, "stream": true, "stream_options": usage })));
    assert!(!stream.text().is_empty());
    let count = stream.chunks.last().unwrap()["usage"]["completion_tokens"].as_u64();
    assert!(count.is_some_and(|count| (1..=12).contains(&count)), "{count:?}");
}
