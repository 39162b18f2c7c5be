//! Choosing a model, and what each kind is sent, seen through `check --judge`.

use serde_json::json;

use crate::server::{Response, Server, Wire};
use crate::support::*;

mod faults;
mod quirks;

const REPLY: &str = "The wheel hums a café tune.";
const ANSWER: &str = r#"{"findings": [{"kind": "mechanic", "quote": "hums a café tune", "against": "Cobb Mill", "reason": "Wheels… don’t."}]}"#;
const JUDGE: &[&str] = &["check", "--judge", "../reply.md", "--format", "json"];

fn mill() -> Vault {
    village().with("../reply.md", REPLY)
}

fn ask(server: &Server, args: &[&str]) -> Run {
    ask_with(&server.args(args), &[])
}

fn ask_with(args: &[&str], variables: &[(&str, &str)]) -> Run {
    let vault = mill();
    let mut command = vault.command(&[JUDGE, args].concat());
    command.envs(variables.iter().copied());
    Run::of(command, "")
}

/// `ANSWER` arrived whole.
#[track_caller]
fn assert_answered(run: Run) -> Run {
    let run = run.exits(0);
    assert_eq!(column(&run.json()["findings"], "message"), ["Wheels… don’t."], "{run}");
    run
}

#[test]
fn each_provider_gets_its_own_key_at_its_own_path() {
    let keys = [("OPENAI_API_KEY", "one1"), ("OPENROUTER_API_KEY", "two2"), ("ANTHROPIC_API_KEY", " three\n")];
    let rows = [
        (Wire::Ollama, "/api/chat", None, None),
        (Wire::OpenAi, "/v1/chat/completions", Some("Bearer one1"), None),
        (Wire::OpenRouter, "/v1/chat/completions", Some("Bearer two2"), None),
        (Wire::Anthropic, "/v1/messages", None, Some("three")),
    ];
    each(rows, |(wire, path, bearer, key)| {
        let server = Server::new(wire).says(ANSWER);
        let paired = ["OPENAI_BASE_URL", "OPENROUTER_BASE_URL", "ANTHROPIC_BASE_URL"].map(|name| (name, &*server.url));
        let run = assert_answered(ask_with(&server.args(&[]), &[keys, paired].concat()));
        assert_has(&run.stderr, &["1200 tokens in, 34 out"]);
        assert_lacks(&run.stderr, &["not sent"]);
        let request = &server.requests()[0];
        let header = |name: &str| request.headers.get(name).map(String::as_str);
        assert_eq!((request.path.as_str(), header("authorization"), header("x-api-key")), (path, bearer, key));
        assert_eq!(header("anthropic-version").is_some(), wire == Wire::Anthropic);
        assert_eq!((&request.body["model"], &request.body["stream"]), (&json!("teller"), &json!(true)));
        assert_has(&request.prompt(), &[REPLY, "Cobb Mill"]);
    });
}

#[test]
fn a_key_is_held_back_from_a_server_that_it_is_not_paired_with() {
    let rows = [
        (Wire::Ollama, "OLLAMA"),
        (Wire::OpenAi, "OPENAI"),
        (Wire::OpenRouter, "OPENROUTER"),
        (Wire::Anthropic, "ANTHROPIC"),
    ];
    each(rows, |(wire, provider)| {
        let (server, other) = (Server::new(wire).says(ANSWER), Server::new(wire));
        let [key, address] = ["API_KEY", "BASE_URL"].map(|what| format!("{provider}_{what}"));
        let run = assert_answered(ask_with(&server.args(&[]), &[(&key, "sesame"), (&address, &other.url)]));
        assert_line(&run.stderr, &[&key, "not sent", &format!("{address}={}", server.url)]);
        assert_lacks(&format!("{:?}{}", server.requests()[0].headers, run.all()), &["sesame"]);
    });
}

#[test]
fn each_provider_is_asked_in_its_own_terms() {
    let rows = [
        (Wire::Ollama, "/options", json!({ "num_ctx": 4096, "num_predict": 800, "temperature": 0.0 })),
        (Wire::Ollama, "/truncate", json!(false)),
        (Wire::Ollama, "/shift", json!(false)),
        (Wire::Ollama, "/format/required", json!(["findings"])),
        (Wire::OpenAi, "/max_tokens", json!(800)),
        (Wire::OpenAi, "/stream_options/include_usage", json!(true)),
        (Wire::OpenAi, "/response_format/json_schema/strict", json!(true)),
        (Wire::OpenRouter, "/max_completion_tokens", json!(800)),
        (Wire::OpenRouter, "/plugins", json!([{ "id": "context-compression", "enabled": false }])),
        (Wire::Anthropic, "/max_tokens", json!(800)),
        (Wire::Anthropic, "/temperature", json!("absent")),
        (Wire::Anthropic, "/output_config/format/schema/properties/findings/type", json!("array")),
        (Wire::Anthropic, "/output_config/format/schema/properties/findings/maxItems", json!("absent")),
    ];
    each(rows, |(wire, field, wanted)| {
        let server = Server::new(wire).says(ANSWER);
        assert_answered(ask(&server, &["--window", "4096"]));
        assert_eq!(server.requests()[0].body.pointer(field).unwrap_or(&json!("absent")), &wanted);
    });
}

#[test]
fn a_server_that_does_not_stream_is_understood_and_cached_tokens_are_counted() {
    let usage =
        json!({ "prompt_tokens": 70, "completion_tokens": 5, "prompt_tokens_details": { "cached_tokens": 40 } });
    let chat = json!({ "choices": [{ "message": { "content": ANSWER }, "finish_reason": "stop" }], "usage": usage });
    let usage = json!({ "input_tokens": 10, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 40, "output_tokens": 5 });
    let message = json!({ "type": "message", "content": [{ "type": "text", "text": ANSWER }], "usage": usage });
    each([(Wire::OpenAi, chat), (Wire::Anthropic, message)], |(wire, body)| {
        let run = ask(&Server::new(wire).sends(Response::ok(format!("{body:#}"))), &[]);
        assert_has(&assert_answered(run).stderr, &["70 tokens in (40 cached), 5 out"]);
    });
}

#[test]
fn reasoning_is_no_part_of_the_reply() {
    // Left in, it would make the answer look cut off.
    const THOUGHT: &str = "Perhaps {\"findings\": [";
    each(Wire::ALL, |wire| {
        let apart = wire.thinking(THOUGHT) + &wire.text(ANSWER) + &wire.end();
        let server = Server::new(wire).sends(Response::ok(apart));
        let server =
            server.says(format!("<think>{THOUGHT}</think>{ANSWER}")).says(format!("{THOUGHT}</think>{ANSWER}"));
        (0..3).for_each(|_| drop(assert_answered(ask(&server, &[]))));
    });
}

#[test]
fn a_model_that_spends_its_tokens_on_reasoning_is_given_more() {
    let starved = |wire: Wire| Response::ok(wire.thinking("Hmm") + &wire.cut_off());
    each(Wire::ALL, |wire| {
        let server = Server::new(wire).sends(starved(wire)).says(ANSWER);
        assert_has(&assert_answered(ask(&server, &[])).stderr, &["2400 tokens in, 68 out"]);
        assert_has(&server.requests()[1].body.to_string(), &[":4896"]);
        ask(&Server::new(wire).sends(starved(wire)).sends(starved(wire)), &[]).refuses(&["ran out of tokens"]);
    });
}

#[test]
fn a_proxy_is_not_used_for_this_machine() {
    let (server, proxy) = (Server::new(Wire::Ollama).says(ANSWER), Server::new(Wire::Ollama));
    let variables = [("http_proxy", &*proxy.url), ("ALL_PROXY", &proxy.url), ("no_proxy", ""), ("NO_PROXY", "")];
    assert_answered(ask_with(&server.args(&[]), &variables));
    assert!(proxy.requests().is_empty());
}

#[test]
fn options_outrank_the_environment_which_outranks_the_config_file() {
    let server = Server::new(Wire::Ollama).says(ANSWER).says(ANSWER).says(ANSWER);
    let config =
        format!("version: 1\nmodel: ollama:stored\nbase_url: {}\nwindow: 5000\ntemperature: 0.5\n", server.url);
    let vault = mill().with("../config.yaml", config);
    for (variable, args) in [("", &[][..]), ("ollama:set", &[]), ("ollama:set", &["--model", "ollama:typed:7b"])] {
        // Its own base URL keeps a fault in reading the file from sending anything elsewhere.
        let mut command = vault.command(&[JUDGE, args].concat());
        command.env("CANON_MODEL", variable).env("CANON_BASE_URL", format!("{}/set", server.url));
        assert_answered(Run::of(command, ""));
    }
    let requests = server.requests();
    assert_eq!(
        column(&requests.iter().map(|each| each.body.clone()).collect(), "model"),
        ["stored", "set", "typed:7b"]
    );
    assert_eq!(requests[0].path, "/set/api/chat");
    assert_eq!(requests[2].body["options"], json!({ "num_ctx": 5000, "num_predict": 800, "temperature": 0.5 }));
}

#[test]
fn settings_stored_for_one_kind_of_model_do_not_reach_another() {
    let server = Server::new(Wire::Ollama).says(ANSWER);
    let vault = mill().with("../config.yaml", "model: openai:stored\nwindow: 5000\n");
    assert_answered(vault.run(&server.args(JUDGE)));
    assert_eq!(server.requests()[0].body["options"]["num_ctx"], 8192);
}

#[test]
fn a_vault_cannot_choose_the_model() {
    let vault = mill().with("config.yaml", "model: manual\n").with(".canon/config.yaml", "model: manual\n");
    vault.run(JUDGE).refuses(&["no model is set", "ollama:NAME", "cmd:PROGRAM", "config.yaml"]);
}

#[test]
fn a_wrong_choice_says_how_to_mend_it() {
    let rows = [
        ("model: olama:x", "did you mean `ollama`"),
        ("model: anthropic", "anthropic:NAME"),
        ("model: 'cmd:'", "cmd:PROGRAM"),
        ("model: cmd:a \"b", "unclosed quote"),
        ("model: cmd:./no-such-program", "cannot be started"),
        ("model: openai:x\nbase_url: not an address", "not a web address"),
        ("model: manual\nwindw: 9", "config.yaml:2: unknown key `windw`; did you mean `window`"),
        ("model: manual\ntemperature: NaN", "config.yaml:2: `temperature` is wrong: give a number from 0 to 2"),
        ("version: 2", "config.yaml:1"),
    ];
    each(rows, |(config, told)| mill().with("../config.yaml", config).run(JUDGE).refuses(&[told]));
}

#[test]
fn a_check_without_the_judge_asks_no_model() {
    let server = Server::new(Wire::Ollama);
    mill().with("../config.yaml", "[broken").run(&server.args(&["check", "../reply.md"])).exits(0);
    assert!(server.requests().is_empty());
}

#[test]
fn manual_shows_each_prompt_and_reads_each_answer_from_one_input() {
    let manual = [JUDGE, &["--model", "manual"]].concat();
    let run = mill().pipe(&[&manual[..], &["../reply.md"]].concat(), format!("{{\"findings\": []}}\r\n.\r\n{ANSWER}"));
    let run = assert_answered(run);
    assert_eq!(run.stderr.matches(REPLY).count(), 2, "{run}");
    mill().run(&manual).refuses(&["no reply was pasted"]);
    mill().pipe(&["check", "--judge", "--model", "manual"], REPLY).refuses(&["give a file"]);
}

#[cfg(unix)]
#[test]
fn a_program_gets_the_request_as_json_and_its_arguments_as_written() {
    let script = "cat > ../input.json; printf %s \"$1\" > ../argument; cat ../answer";
    let vault = mill().with("../my model.sh", script).with("../answer", format!("<think>{{\"</think>{ANSWER}"));
    let run = assert_answered(vault.run(&[JUDGE, &["--model", "cmd:sh '../my model.sh' $HOME;private"]].concat()));
    assert_lacks(&run.all(), &["private"]);
    assert_eq!(vault.read("../argument"), "$HOME;private");
    let input: serde_json::Value = serde_json::from_str(&vault.read("../input.json")).unwrap();
    assert_eq!((&input["version"], &input["schema"]["type"]), (&json!(1), &json!("object")));
    assert_eq!(column(&input["messages"], "role"), ["user"]);
    assert_has(column(&input["messages"], "content")[0], &[REPLY]);
}

#[cfg(unix)]
#[test]
fn a_program_that_fails_is_an_outage() {
    let rows = [
        ("cmd:sh -c 'echo half; echo bad key $OPENAI_API_KEY >&2; exit 3'", "60", "3): bad key [key]"),
        ("cmd:true", "60", "empty"),
        ("cmd:yes", "60", "1 MiB"),
        ("cmd:sleep 600", "1", "nothing came"),
    ];
    each(rows, |(model, timeout, told)| {
        ask_with(&["--model", model, "--timeout", timeout], &[("OPENAI_API_KEY", "sk-test")]).refuses(&[told]);
    });
}
