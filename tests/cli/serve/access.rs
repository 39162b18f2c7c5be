//! Who is let in, and what stops the server from starting.

use super::*;

const TOKEN: &str = "wren-4471-heron";

#[test]
fn a_foreign_host_or_origin_is_refused_on_every_route() {
    let (vault, server) = (template(), rain());
    let proxy = Proxy::start(&vault, &server.args(&[]));
    assert!(proxy.url.starts_with("http://127.0.0.1:"));
    let foreign = [
        ("host", "other.example"),
        ("host", "localhost.other.example:80"),
        ("host", "other.example@localhost"),
        ("origin", "https://other.example"),
        ("origin", "http://127.0.0.1.other.example"),
        ("origin", "null"),
    ];
    each(foreign, |(name, value)| {
        for route in [CHAT, "/context", "/check", "/nowhere"] {
            refused(proxy.post(route, &chat(&["I sit."], json!({}))).header(name, value), 403, &[name, "foreign"]);
        }
    });
    assert!(server.requests().is_empty());
    // SillyTavern sends this header even when it has no key.
    let own = [
        ("host", "LocalHost:1"),
        ("host", "[::1]"),
        ("origin", "http://localhost:8000"),
        ("authorization", "Bearer undefined"),
    ];
    each(own, |(name, value)| assert_eq!(answer(proxy.get("/models").header(name, value)).0, 200));
}

#[test]
fn a_token_is_asked_of_every_route_and_is_never_shown_or_passed_on() {
    let (vault, server) = (template(), rain());
    each([true, false], |is_flag| {
        let args = server.args(if is_flag { &["--token", TOKEN] } else { &[] });
        let proxy = Proxy::start_with(&vault, &args, |command| {
            _ = command.envs((!is_flag).then_some(("CANON_SERVE_TOKEN", TOKEN)))
        });
        for route in [CHAT, "/context", "/check"] {
            let request = || proxy.post(route, &chat(&["I sit."], json!({ "reply": "Rain." })));
            refused(request(), 401, &["token"]);
            refused(request().bearer_auth(format!("{TOKEN}s")), 401, &["token"]);
            assert_eq!(answer(request().bearer_auth(TOKEN)).0, 200);
        }
        refused(proxy.get(&format!("/models?key={TOKEN}")), 401, &["token"]);
        assert_lacks(&format!("{}{:?}", proxy.log(), server.requests()), &[TOKEN]);
    });
}

#[test]
fn a_named_host_and_page_are_let_in() {
    let (vault, page) = (template(), "https://page.example");
    let proxy = Proxy::start(&vault, &["--token", TOKEN, "--allow-host", "table.example", "--allow-origin", page]);
    let request = proxy.get("/models").bearer_auth(TOKEN).header("host", "table.example:80").header("origin", page);
    let response = request.send().unwrap();
    assert!(response.status() == 200 && response.headers()["access-control-allow-origin"] == page);
    let preflight =
        proxy.client.request(reqwest::Method::OPTIONS, format!("{}{CHAT}", proxy.url)).header("origin", page);
    let response = preflight.header("access-control-request-headers", "authorization").send().unwrap();
    assert!(response.status() == 204 && response.headers()["access-control-allow-headers"] == "authorization");
    refused(proxy.get("/models").bearer_auth(TOKEN).header("origin", "http://page.example"), 403, &["origin"]);
}

#[test]
fn a_request_that_is_too_large_is_refused() {
    let vault = template();
    let proxy = Proxy::start(&vault, &[]);
    refused(proxy.post("/check", &" ".repeat((4 << 20) + 1)), 413, &["4 MiB"]);
    assert_eq!(proxy.ok("/check", &json!({ "reply": "Rain." }))["findings"], json!([]));
}

#[test]
fn it_does_not_start_when_it_could_not_serve_safely_or_at_all() {
    let (vault, server) = (template(), rain());
    let rows: [(&[&str], &str); 7] = [
        (&["--host", "0.0.0.0"], "needs a token"),
        (&["--host", "0.0.0.0", "--token", " "], "needs a token"),
        (&["--allow-host", "table.example"], "needs a token"),
        (&["--allow-origin", "*"], "not an origin"),
        (&["--model", "manual"], "paste"),
        (&server.args(&["--window", "512"]), "--window"),
        (&["--at", "Atlantis"], "Atlantis"),
    ];
    each(rows, |(args, words)| vault.run(&[&["serve", "--port", "0"], args].concat()).refuses(&[words]));
    vault.run(&["serve", "--port", server.url.rsplit(':').next().unwrap()]).refuses(&["another --port"]);
}
