//! OpenAI's shapes, options and errors.

use super::*;

#[test]
fn every_kind_of_model_answers_whole_and_streamed() {
    each(Wire::ALL, |wire| {
        let (vault, server) = (template(), Server::new(wire).says("Rain é falls.").says("Wind é blows."));
        let proxy = Proxy::start(&vault, &server.args(&[]));
        let whole = proxy.say(&["I sit."]);
        assert_eq!((content(&whole), text(&whole["model"])), ("Rain é falls.", wire.model()));
        assert_eq!((text(&whole["object"]), text(&whole["choices"][0]["finish_reason"])), ("chat.completion", "stop"));
        assert_eq!(whole["usage"]["total_tokens"], 1234);
        let stream = proxy.stream(&["I sit."]);
        assert_eq!(stream.text(), "Wind é blows.");
        assert_eq!(stream.chunks[0]["choices"][0]["delta"]["role"], "assistant");
        assert!(
            stream.chunks.iter().all(|chunk| chunk["id"] == stream.chunks[0]["id"] && chunk.get("usage").is_none())
        );
        assert_ne!(stream.chunks[0]["id"], whole["id"]);
    });
}

#[test]
fn routes_work_with_or_without_v1() {
    let (vault, server) = (template(), rain());
    let proxy = Proxy::start(&vault, &server.args(&[]));
    each(["", "/v1"], |base| {
        assert_eq!(column(&answer(proxy.get(&format!("{base}/models"))).1["data"], "id"), ["openai:teller"]);
        assert_eq!(answer(proxy.get(&format!("{base}/models/openai:teller"))).1["object"], "model");
        assert_eq!(
            content(&proxy.ok(&format!("{base}/chat/completions"), &chat(&["I sit."], json!({})))),
            "Rain falls."
        );
        assert_eq!(proxy.ok(&format!("{base}/context"), &json!({}))["level"], "full");
        refused(proxy.get(&format!("{base}/models/other")), 404, &["no such model"]);
        refused(proxy.get(&format!("{base}/embeddings")), 404, &["/v1/chat/completions"]);
        refused(proxy.get(&format!("{base}/chat/completions")), 405, &["POST"]);
    });
}

#[test]
fn a_stream_ends_with_its_reason_and_then_its_usage() {
    let cut = Response::ok(Wire::OpenAi.text("Rain falls. The wind") + &Wire::OpenAi.cut_off());
    let (vault, server) = (template(), Server::new(Wire::OpenAi).sends(cut));
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let options = json!({ "stream": true, "stream_options": { "include_usage": true } });
    let stream = Stream::read(proxy.post(CHAT, &chat(&["I sit."], options)));
    assert_eq!(
        (stream.text().as_str(), text(&stream.closing()["choices"][0]["finish_reason"])),
        ("Rain falls.", "length")
    );
    let last = stream.chunks.last().unwrap();
    assert_eq!((&last["choices"], &last["usage"]["completion_tokens"]), (&json!([]), &json!(34)));
}

#[test]
fn sampling_options_reach_each_kind_of_model() {
    let options = json!({
        "temperature": 0.5, "top_p": 0.25, "top_k": 40, "min_p": 0.125, "frequency_penalty": 1.5, "presence_penalty": -0.5,
        "repetition_penalty": 1.25, "seed": 7, "stop": "END", "max_tokens": 5, "logit_bias": { "9": -100 },
        "n": 1, "tools": [], "logprobs": false, "user": null, "never_heard_of": { "a": 1 },
    });
    let common = json!({ "temperature": 0.5, "top_p": 0.25, "top_k": 40, "min_p": 0.125, "frequency_penalty": 1.5, "presence_penalty": -0.5, "seed": 7, "stop": ["END"] });
    let rows = [
        (Wire::OpenAi, "", common.clone()),
        (
            Wire::OpenAi,
            "",
            json!({ "max_tokens": 5, "repetition_penalty": 1.25, "logit_bias": { "9": -100 }, "never_heard_of": null }),
        ),
        (Wire::Ollama, "/options", common),
        (Wire::Ollama, "/options", json!({ "num_predict": 5, "repeat_penalty": 1.25, "logit_bias": null })),
        (
            Wire::Anthropic,
            "",
            json!({ "max_tokens": 5, "temperature": 0.5, "top_k": 40, "stop_sequences": ["END"], "seed": null }),
        ),
    ];
    each(rows, |(wire, within, wanted)| {
        let (vault, server) = (template(), Server::new(wire).says("Rain."));
        Proxy::start(&vault, &server.args(&[])).ok(CHAT, &chat(&["I sit."], options.clone()));
        let sent = server.requests().remove(0).body;
        for (key, value) in wanted.as_object().unwrap() {
            assert_eq!(&sent.pointer(within).unwrap()[key], value, "{key}");
        }
    });
}

#[test]
fn an_option_that_the_model_refuses_is_dropped_for_that_client_alone() {
    let server = rain().sends(Response::status(400, json!({ "error": "temperature is too high" })));
    let vault = template();
    let proxy = Proxy::start(&vault, &server.args(&[]));
    for temperature in [9.0, 0.5] {
        proxy.ok(CHAT, &chat(&["I sit."], json!({ "temperature": temperature, "seed": -1 })));
    }
    let sent: Vec<_> = server.requests().iter().map(|request| request.body["temperature"].as_f64()).collect();
    assert_eq!(sent, [Some(9.0), None, Some(0.5)]);
}

#[test]
fn a_request_that_cannot_be_honoured_names_its_key() {
    let (vault, server) = (template(), rain());
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let with = |options| chat(&["I sit."], options);
    let image = json!([{ "type": "image_url", "image_url": { "url": "data:," } }]);
    let rows = [
        (with(json!({ "n": 2 })), "n"),
        (with(json!({ "tools": [{ "type": "function" }] })), "tools"),
        (with(json!({ "logprobs": true })), "logprobs"),
        (with(json!({ "response_format": { "type": "json_object" } })), "response_format"),
        (with(json!({ "temperature": "hot" })), "temperature"),
        (with(json!({ "max_tokens": 0 })), "max_tokens"),
        (json!({}), "messages"),
        (json!({ "messages": [] }), "messages"),
        (json!({ "messages": [7] }), "messages[0].role"),
        (json!({ "messages": [{ "role": "tool", "content": "4" }] }), "messages[0].role"),
        (json!({ "messages": [{ "role": "user", "content": image }] }), "messages[0].content"),
    ];
    each(rows, |(body, key)| assert_eq!(refused(proxy.post(CHAT, &body), 400, &[key])["param"], key));
    each(["", "{", "[]"], |body| _ = refused(proxy.post(CHAT, &body), 400, &["JSON"]));
    assert!(server.requests().is_empty());
    proxy.ok(CHAT, &with(json!({ "tools": [{ "type": "function" }], "tool_choice": "none" })));
}

#[test]
fn a_models_failure_has_a_status_that_a_client_can_act_on() {
    let failing =
        |status, words: &str| Response::status(status, json!({ "error": words })).header("x-should-retry", "false");
    let rows = [
        (failing(401, "bad key"), 502, "model_error"),
        (failing(500, "fell over"), 502, "model_error"),
        (failing(429, "slow down"), 429, "rate_limit_exceeded"),
        (failing(400, "over the context length"), 400, "context_length_exceeded"),
    ];
    each(rows, |(response, status, code)| {
        let (vault, server) = (template(), Server::new(Wire::OpenAi).answers(move |_| response.clone()));
        let proxy = Proxy::start(&vault, &server.args(&[]));
        assert_eq!(refused(proxy.post(CHAT, &chat(&["I sit."], json!({}))), status, &["openai:teller"])["code"], code);
        // On a machine slow enough for the stream to have opened, the error is an event in it.
        let streamed = proxy.post(CHAT, &chat(&["I sit."], json!({ "stream": true }))).send().unwrap().text().unwrap();
        assert_has(&streamed, &[code]);
        assert_has(&proxy.log(), &["openai:teller"]);
    });
}

#[test]
fn a_broken_reply_is_asked_for_again_unless_the_client_has_read_some() {
    each([("retry", "Wind blows."), ("warn", "Rain fa")], |(guard, read)| {
        let broken = Response::ok(Wire::OpenAi.text("Rain fa")).then(Then::HangUp);
        let (vault, server) = (template(), Server::new(Wire::OpenAi).sends(broken).says("Wind blows."));
        let stream = Proxy::start(&vault, &server.args(&["--guard", guard])).stream(&["I sit."]);
        assert_eq!(stream.text(), read);
        assert_eq!(stream.chunks.last().unwrap()["error"].is_object(), guard == "warn");
    });
}
