//! What a model's server can do wrong, seen through `check --judge`.

use serde_json::json;

use super::{ANSWER, ask, ask_with, assert_answered};
use crate::server::{Response, Server, Then, Wire};
use crate::support::{assert_has, assert_lacks, each};

fn at_once(status: u16, body: impl ToString) -> Response {
    Response::status(status, body).header("retry-after", "0")
}

#[test]
fn a_passing_fault_is_tried_again() {
    let faults = [408, 409, 429, 500, 503, 529].map(|status| at_once(status, "busy"));
    each(faults.into_iter().chain([at_once(400, "busy").header("x-should-retry", "true")]), |fault| {
        let server = Server::new(Wire::OpenAi).sends(fault).says(ANSWER);
        assert_has(&assert_answered(ask(&server, &[])).stderr, &["busy", "asking again"]);
    });
}

#[test]
fn the_third_failure_is_the_last() {
    let server = (0..3).fold(Server::new(Wire::Ollama), |server, _| server.sends(at_once(503, "loading"))).says(ANSWER);
    ask(&server, &[]).refuses(&["ollama:teller", "503", "loading"]);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn the_wait_is_the_one_that_the_server_asks_for() {
    let busy = || Response::status(429, "slow down");
    let server = Server::new(Wire::OpenAi).sends(busy().header("retry-after-ms", "100").header("retry-after", "900"));
    assert_has(&assert_answered(ask(&server.says(ANSWER), &[])).stderr, &["in 0.1 s"]);
    each([("900", "again in 900 s"), ("Fri, 01 Jan 2500 00:00:00 GMT", "try again in")], |(after, told)| {
        ask(&Server::new(Wire::OpenAi).sends(busy().header("retry-after", after)).says(ANSWER), &[]).refuses(&[told]);
    });
    each(["-1", "NaN", "soon"], |after| {
        assert_answered(ask(&Server::new(Wire::OpenAi).sends(busy().header("retry-after", after)).says(ANSWER), &[]));
    });
}

#[test]
fn a_lasting_fault_is_told_at_once_with_its_mend() {
    let error = |status, error| Response::status(status, json!({ "error": error }));
    let declined = Wire::OpenAi.event(json!({ "choices": [{ "delta": { "refusal": "I will not." } }] }));
    let rows = [
        (Wire::OpenAi, error(401, json!({ "message": "Bad key", "code": null })), "Bad key. Check OPENAI_API_KEY"),
        (Wire::OpenAi, error(429, json!({ "message": "No funds", "type": "insufficient_quota" })), "credit"),
        (Wire::OpenRouter, error(200, json!({ "message": "No funds", "code": 402 })), "credit"),
        (Wire::OpenRouter, Response::ok("{\n  \"error\": {\n    \"message\": \"Flagged\"\n  }\n}\n"), "Flagged"),
        (Wire::Ollama, error(404, json!("model 'teller' not found")), "ollama pull"),
        (Wire::Ollama, Response::ok(Wire::Ollama.text("{\"fi") + "{\"error\":\"runner died\"}\n"), "runner died"),
        (Wire::OpenAi, Response::status(500, "broken").header("x-should-retry", "false"), "broken"),
        (Wire::OpenAi, Response::status(307, "").header("location", "/elsewhere"), "redirects"),
        (Wire::OpenAi, Response::ok("<html>\u{1b}[2JSign in</html>"), "<html>[2JSign in"),
        (Wire::OpenAi, Response::ok(declined + &Wire::OpenAi.end()), "I will not"),
        (Wire::OpenAi, Response::ok(Wire::OpenAi.stop("content_filter")), "declined"),
        (Wire::Anthropic, Response::ok(Wire::Anthropic.stop("refusal")), "declined"),
        (Wire::Ollama, Response::ok(Wire::Ollama.end()), "empty"),
    ];
    each(rows, |(wire, fault, told)| {
        let server = Server::new(wire).sends(fault).says(ANSWER);
        ask(&server, &[]).refuses(&[told]);
        assert_eq!(server.requests().len(), 1);
    });
}

#[test]
fn an_overflow_is_known_in_each_servers_words() {
    let rows = [
        (Wire::Ollama, json!("the input length exceeds the context length")),
        (Wire::OpenAi, json!({ "type": "exceed_context_size_error", "message": "Too much", "code": 400 })),
        (Wire::OpenAi, json!({ "code": "context_length_exceeded", "message": "Too much" })),
        (Wire::Anthropic, json!({ "type": "invalid_request_error", "message": "prompt is too long: 9 > 8" })),
    ];
    each(rows, |(wire, error)| {
        let server = Server::new(wire).sends(Response::status(400, json!({ "error": error })));
        ask(&server, &[]).refuses(&["the prompt is too long", "--window"]);
    });
}

#[test]
fn a_stream_that_breaks_is_asked_for_again_and_its_start_is_forgotten() {
    let start = |wire: Wire| wire.text("{\"findings\": [{\"kind");
    let failing = |wire: Wire, event| (wire, Response::ok(start(wire) + &wire.event(event)));
    let broken = Wire::ALL.into_iter().flat_map(|wire| {
        [(wire, Response::ok(start(wire))), (wire, Response::ok(start(wire) + "{\"par").then(Then::HangUp))]
    });
    let failed = [
        failing(
            Wire::Anthropic,
            json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Full" } }),
        ),
        failing(Wire::OpenRouter, json!({ "error": { "code": 502, "message": "Down" } })),
        failing(Wire::OpenRouter, json!({ "choices": [{ "delta": {}, "finish_reason": "error" }] })),
    ];
    each(broken.chain(failed), |(wire, fault)| {
        assert_answered(ask(&Server::new(wire).sends(fault).says(ANSWER), &[]));
    });
}

#[test]
fn a_finished_reply_survives_the_loss_of_its_usage() {
    let finish = Wire::OpenAi.event(json!({ "choices": [{ "finish_reason": "stop" }], "obfuscation": "x" }));
    let server = Server::new(Wire::OpenAi).sends(Response::ok(Wire::OpenAi.text(ANSWER) + &finish).then(Then::HangUp));
    assert_lacks(&assert_answered(ask(&server, &[])).stderr, &["tokens"]);
}

#[test]
fn a_stalled_server_times_out_even_if_it_keeps_the_line_open() {
    each([Then::Stall, Then::Repeat(": PROCESSING\n\n"), Then::Repeat("data: {\"type\":\"ping\"}\n\n")], |then| {
        let server = Server::new(Wire::OpenRouter).sends(Response::ok(Wire::OpenRouter.text("{")).then(then));
        ask(&server, &["--timeout", "1"]).refuses(&["nothing came for 1 s", "--timeout"]);
    });
}

#[test]
fn a_field_that_the_server_refuses_is_left_out_unless_the_user_set_it() {
    let refusal = |message| Response::status(400, json!({ "error": { "message": message } }));
    let server = Server::new(Wire::OpenAi)
        .sends(refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead."))
        .sends(refusal("'temperature' does not support 0."))
        .sends(refusal("This response_format type is unavailable"))
        .says(ANSWER);
    assert_answered(ask(&server, &[]));
    let last = &server.requests()[3].body;
    assert_eq!(last["max_completion_tokens"], 800);
    assert_lacks(&last.as_object().unwrap().keys().cloned().collect::<String>(), &["max_tokens", "temp", "format"]);

    let server = Server::new(Wire::OpenAi).sends(refusal("'temperature' does not support 0.5.")).says(ANSWER);
    ask(&server, &["--temperature", "0.5"]).refuses(&["does not support 0.5"]);
}

#[test]
fn a_key_is_never_shown_even_when_the_server_echoes_it() {
    const KEY: &str = "sk-test-0123456789abcdefghij";
    let said = json!({ "findings": [{ "kind": "mechanic", "quote": "hums", "against": "Cobb Mill", "reason": KEY }] })
        .to_string();
    let echoes = [
        Response::status(401, json!({ "error": { "message": format!("Bad key:{KEY}.") } })),
        Response::status(401, format!("Bad key {}...", &KEY[..20])),
        at_once(503, format!("{} {KEY}", "x".repeat(460))),
        Response::ok(format!("Authorization: Bearer {KEY}")),
        Response::ok(Wire::OpenAi.text(&said) + &Wire::OpenAi.end()),
    ];
    each(echoes, |echo| {
        let server = Server::new(Wire::OpenAi).sends(echo);
        let all = ask_with(&server.args(&[]), &[("OPENAI_API_KEY", KEY)]).all();
        assert_has(&all, &["[key]"]);
        assert_lacks(&all, &["sk-test", "0123"]);
    });
}

#[test]
fn a_password_in_the_address_is_never_shown() {
    let server = Server::new(Wire::OpenAi).sends(Response::status(404, "no /v1?key=open-sesame for hunter22"));
    let url = server.url.replace("//", "//me:hunter22@") + "/v1?key=open-sesame";
    let run = ask_with(&["--model", "openai:teller", "--base-url", &url], &[]).exits(2);
    assert_has(&run.stderr, &[&server.url]);
    assert_lacks(&run.all(), &["hunter22", "sesame"]);
}
