//! `/context` and `/check`, which need no model.

use super::*;

#[test]
fn context_is_the_json_of_the_command() {
    let vault = template();
    let proxy = Proxy::start(&vault, &[]);
    let rows: [(Value, &[&str]); 4] = [
        (json!({}), &[]),
        (json!({ "message": "I go to the docks.", "budget": 300 }), &["I go to the docks.", "--budget", "300"]),
        (
            json!({ "light": true, "at": "docks", "with": ["Elara"], "pc": "Jake" }),
            &["--light", "--at", "docks", "--with", "Elara"],
        ),
        (json!({ "message": "I ask about Ysolde.", "prompt": true }), &["I ask about Ysolde.", "--prompt"]),
    ];
    each(rows, |(body, args)| assert_eq!(proxy.ok("/context", &body), vault.json(&[&["context"], args].concat())));
}

#[test]
fn check_is_the_json_of_the_command() {
    let vault = template();
    let (reply, message) = (format!("{DEAD} Marlena nods. {LEAK}"), "I go to the docks.");
    let served = Proxy::start(&vault, &[]).ok("/check", &json!({ "reply": reply, "message": message }));
    assert_eq!(served, vault.pipe(&["check", "--format", "json", "-m", message], &reply).json());
    assert!(column(&served["findings"], "rule").contains(&"secret-leak"));
    assert_lacks(&served.to_string(), &["bankrupt"]);
}

#[test]
fn secrets_cannot_be_asked_for_and_mistakes_are_named() {
    let vault = template();
    let proxy = Proxy::start(&vault, &[]);
    each(["/context", "/check"], |route| {
        refused(proxy.post(route, &json!({ "reply": LEAK, "secrets": true })), 400, &["secrets"]);
        refused(proxy.post(route, &json!({ "reply": "Rain.", "at": "Atlantis" })), 400, &["Atlantis"]);
    });
    refused(proxy.post("/check", &json!({ "text": "Rain." })), 400, &["`reply` is missing"]);
    refused(proxy.post(CHAT, &chat(&["I sit."], json!({}))), 503, &["--model"]);
    let block = proxy.ok("/context", &json!({ "message": "I ask Ysolde about the emeralds.", "at": "Varn House" }));
    assert_lacks(&block.to_string(), &["pawned", "bankrupt"]);
}
