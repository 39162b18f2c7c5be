//! Where providers differ from the protocol that they claim, seen through `serve`, and `canon model`.

use serde_json::{Value, json};

use super::{ANSWER, ask_with, assert_answered};
use crate::serve::{Proxy, answer, chat};
use crate::server::{Response, Server, Wire};
use crate::support::*;

const STORY: &str = "Rain falls.";

#[derive(Debug)]
struct Quirk {
    model: &'static str,
    /// What the server does before it behaves.
    first: Option<Response>,
    lines: &'static [&'static str],
    options: Value,
    /// The client's reply, or words of its error.
    wanted: Result<&'static str, &'static str>,
    /// By JSON pointer, in the last request.
    sent: Vec<(&'static str, Value)>,
}

fn quirk(model: &'static str) -> Quirk {
    Quirk { model, first: None, lines: &["I wait."], options: json!({}), wanted: Ok(STORY), sent: Vec::new() }
}

fn streams(model: &'static str, body: String) -> Quirk {
    Quirk { first: Some(Response::ok(body)), ..quirk(model) }
}

fn quirks() -> Vec<Quirk> {
    let (wire, mark) = (Wire::OpenAi, json!({ "type": "ephemeral" }));
    let ends = |text, reason| wire.text(text) + &wire.stop(reason);
    let hidden = json!({ "choices": [{ "delta": {}, "finish_reason": "length" }],
        "usage": { "prompt_tokens": 90, "completion_tokens": 2, "total_tokens": 890 } });
    let parts = json!({ "choices": [{ "delta": { "content": [
        { "type": "thinking", "thinking": [{ "type": "text", "text": "Hmm." }] }, { "type": "text", "text": "Snow." }] } }] });
    let refusal = |model, body: Value| Quirk { first: Some(Response::status(400, body)), ..quirk(model) };
    let with_room = || vec![("/max_tokens", json!(4896))];
    let history: &[&str] = &["I sit.", "assistant: Wind blows.", "I wait."];
    vec![
        Quirk { sent: with_room(), ..streams("openai:gemini", wire.text("Snow") + &wire.event(hidden)) },
        Quirk {
            sent: with_room(),
            ..refusal("openai:gpt-5", json!({ "error": { "message": "The model output limit was reached." } }))
        },
        Quirk { wanted: Ok("Snow."), ..streams("openai:magistral", wire.event(parts) + &wire.end()) },
        Quirk { wanted: Ok("Snow."), ..streams("openai:gemma", ends("<thought>Hmm.</thought>Snow.", "stop")) },
        Quirk {
            wanted: Ok("Snow."),
            ..streams("openai:gemma", ends("<|channel>thought\nHmm.<channel|>Snow.", "stop"))
        },
        Quirk { wanted: Ok("Snow."), ..streams("openai:tgi", ends("Snow.", "eos_token")) },
        Quirk { wanted: Err("declined"), ..streams("openai:gemini", ends("Snow and", "content_filter: OTHER")) },
        streams("openai:deepseek", ends("Snow and", "insufficient_system_resource")),
        Quirk {
            options: json!({ "seed": 1 }),
            sent: vec![("/seed", Value::Null)],
            ..refusal("openai:gemini", json!([{ "error": { "code": 400, "message": "Unknown name \"seed\"" } }]))
        },
        Quirk {
            options: json!({ "temperature": 1.4, "stop": ["\n", "END"] }),
            sent: vec![("/temperature", json!(1.0)), ("/stop_sequences", json!(["END"]))],
            ..quirk("anthropic:claude")
        },
        Quirk {
            lines: &["I wait.", "assistant: The sky darkens and"],
            wanted: Ok(" Rain falls."),
            sent: vec![("/messages/2/role", json!("user"))],
            ..quirk("anthropic:claude")
        },
        Quirk {
            lines: history,
            sent: vec![
                ("/messages/1/content/0/cache_control", mark.clone()),
                ("/messages/2/content/0/cache_control", Value::Null),
            ],
            ..quirk("anthropic:claude")
        },
        Quirk {
            lines: history,
            sent: vec![
                ("/messages/0/content/0/cache_control", mark.clone()),
                ("/messages/2/content/0/cache_control", mark),
                ("/messages/3/content/0", Value::Null),
            ],
            ..quirk("openrouter:anthropic/claude-opus")
        },
        Quirk {
            lines: history,
            sent: vec![("/messages/2/content", json!("Wind blows."))],
            ..quirk("openrouter:llama")
        },
    ]
}

#[test]
fn each_quirk_is_met() {
    let vault = village();
    each(quirks(), |Quirk { model, first, lines, options, wanted, sent }| {
        let wire = if model.starts_with("anthropic") { Wire::Anthropic } else { Wire::OpenAi };
        let server = first.into_iter().fold(Server::new(wire), Server::sends).says(STORY);
        let proxy = Proxy::start(&vault, &["--model", model, "--base-url", &server.url]);
        let (_, body) = answer(proxy.post("/chat/completions", &chat(lines, options)));
        match wanted {
            Ok(reply) => assert_eq!(body["choices"][0]["message"]["content"], reply, "{body}"),
            Err(words) => assert_has(text(&body["error"]["message"]), &[words]),
        }
        let last = server.requests().pop().unwrap().body;
        sent.iter().for_each(|(at, value)| assert_eq!(last.pointer(at).unwrap_or(&Value::Null), value, "{at}"));
    });
}

#[test]
fn ollama_is_found_by_its_own_variable() {
    let server = Server::new(Wire::Ollama).says(ANSWER);
    assert_answered(ask_with(
        &["--model", "ollama:teller"],
        &[("OLLAMA_HOST", server.url.trim_start_matches("http://"))],
    ));
}

#[test]
fn a_trial_says_what_is_wrong_with_the_settings() {
    let vault = Vault::new();
    let sound = Server::new(Wire::Ollama).says("Boats rock.").says(json!({ "colour": "white" }));
    assert_line(&vault.run(&sound.args(&["model"])).exits(0).stdout, &["ok", "reply", "Boats rock."]);
    let weak = Server::new(Wire::OpenAi).says("Boats rock.").says("White.").says("Yes.");
    let told = vault.run(&weak.args(&["model"])).exits(1).stdout;
    assert_line(&told, &["FAIL", "json", "larger model"]);
    assert_line(&told, &["FAIL", "window", "--window 1200"]);
    let absent = Server::new(Wire::Ollama).sends(Response::status(404, json!({ "error": "model not found" })));
    assert_line(&vault.run(&absent.args(&["model"])).exits(1).stdout, &["FAIL", "ollama pull"]);
    assert_eq!(absent.requests().len(), 1);
}
