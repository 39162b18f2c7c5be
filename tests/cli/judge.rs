//! `canon check --judge`

use serde_json::{Value, json};

use crate::server::{Response, Server, Wire};
use crate::support::{Run, Vault, assert_has, assert_lacks, column, each, village};

const REPLY: &str = "The wheel turns.\n\nOdo looks **through** you. “State your\nbusiness, that’s all,” he says.";
const SECRET: &str = "He drowned the old miller in the race to inherit the mill.";

fn mill() -> Vault {
    let odo = format!("---\ntype: npc\nlocation: cobb-mill\ndisposition: ally\nsecret: {SECRET}\n---\n# Odo\n");
    village().with("npcs/odo.md", odo)
}

fn claim(kind: &str, quote: &str) -> Value {
    json!({ "kind": kind, "quote": quote, "against": "Odo [active] ally", "reason": "He is an ally." })
}

fn claiming(claims: &[Value]) -> Server {
    Server::new(Wire::Ollama).says(json!({ "findings": claims }))
}

fn judge(vault: &Vault, server: &Server, args: &[&str], reply: &str) -> Run {
    vault.pipe(&server.args(&[&["check", "--judge", "--format", "json"], args].concat()), reply)
}

#[test]
fn a_finding_is_a_warning_on_the_words_that_it_quotes() {
    let server = || claiming(&[claim("relationship", "\"State your business, that's all\"")]);
    let findings = judge(&mill(), &server(), &[], REPLY).exits(0).json()["findings"].take();
    let (start, text) = (REPLY.find("State").unwrap(), "State your\nbusiness, that’s all");
    let wanted = json!([{
        "rule": "judge-relationship", "level": "warning", "file": "-", "start": start, "end": start + text.len(),
        "line": 3, "column": 29, "text": text, "message": "He is an ally.", "evidence": null,
    }]);
    assert_eq!(findings, wanted);
    let shown = mill().pipe(&server().args(&["check", "--judge", "--strict"]), REPLY).exits(1);
    assert_has(&shown.stdout, &["warning[judge-relationship]: He is an ally.", "0 errors, 1 warning"]);
}

#[test]
fn a_claim_that_does_not_stand_is_dropped_alone() {
    let quotes = ["Odo sneers at you", "Odo looks … he says", "heel turns", "", "…", "the"];
    let ungrounded = json!({ "kind": "contradiction", "quote": "The wheel turns", "against": "The wheel is broken" });
    let others = [ungrounded, claim("style", "The wheel turns"), claim("secret", "The wheel turns"), json!("wrong")];
    each(quotes.map(|quote| claim("mechanic", quote)).into_iter().chain(others), |fallen| {
        let run = judge(&mill(), &claiming(&[fallen, claim("relationship", "looks through you")]), &[], REPLY);
        assert_eq!(column(&run.json()["findings"], "text"), ["looks **through** you"]);
        assert_has(&run.stderr, &["dropped 1 claim"]);
    });
}

#[test]
fn findings_join_those_of_the_rules_in_order_and_once_each() {
    let reply = "The wheel sings. Odo waves to Captain Zarkov.";
    let claims =
        [claim("contradiction", "Captain Zarkov"), claim("mechanic", "wheel sings"), claim("mechanic", "sings")];
    let run = judge(&mill(), &claiming(&claims), &[], reply).exits(1);
    assert_eq!(column(&run.json()["findings"], "rule"), ["judge-mechanic", "unknown-name"]);
}

#[test]
fn secrets_go_to_the_model_only_when_asked_for() {
    let server = claiming(&[]);
    judge(&mill(), &server, &["--message", "I hail Odo."], REPLY).exits(0);
    assert_has(&server.requests()[0].prompt(), &["Odo [active] ally", "I hail Odo.", REPLY]);
    assert_lacks(&server.requests()[0].body.to_string(), &["drowned", "secret"]);

    let leak = json!({ "kind": "secret", "quote": "looks through you", "against": SECRET, "reason": "It tells.", "secret": 1 });
    let server = claiming(&[leak]);
    let run = judge(&mill(), &server, &["--secrets"], REPLY).exits(0);
    assert_has(&server.requests()[0].prompt(), &[&format!("1. Odo: {SECRET}")]);
    assert_eq!(column(&run.json()["findings"], "message"), ["It tells. (npcs/odo.md:5)"]);
}

#[test]
fn a_reason_that_guesses_a_secret_is_withheld() {
    let server = claiming(&[
        json!({ "kind": "relationship", "quote": "looks through you", "against": "Odo", "reason": SECRET }),
    ]);
    let run = judge(&mill().with("canon.yaml", "rules:\n  secret-leak: off\n"), &server, &[], REPLY);
    assert_eq!(column(&run.json()["findings"], "rule"), ["judge-relationship"]);
    assert_lacks(&run.all(), &["drowned"]);
}

#[test]
fn the_prompt_fits_the_window_and_the_nearest_secrets_go_first() {
    let far: String = (0..200).map(|number| format!("Cellar {number} hides a stolen silver bell.\n\n")).collect();
    let server = claiming(&[]);
    let run =
        judge(&mill().with("secrets/cellars.md", far), &server, &["--secrets", "--window", "2048"], REPLY).exits(0);
    assert_has(&run.stderr, &["no room for", "--window"]);
    let prompt = server.requests()[0].prompt();
    assert_has(&prompt, &["1. Odo", "Cellar 0"]);
    assert!(prompt.len() / 3 + 800 <= 2048, "{} bytes", prompt.len());

    judge(&mill(), &server, &["--window", "2048"], &REPLY.repeat(50)).refuses(&["does not fit", "2048"]);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn an_answer_may_come_in_a_fence_among_chatter() {
    let answer = json!({ "findings": [claim("mechanic", "wheel turns")] });
    let server = Server::new(Wire::OpenAi).says(format!("Here {{you}} go:\n```json\n{answer:#}\n```\nHope it helps!"));
    assert_eq!(column(&judge(&mill(), &server, &[], REPLY).json()["findings"], "rule"), ["judge-mechanic"]);
}

#[test]
fn a_tag_that_the_answer_quotes_is_not_reasoning() {
    let run = judge(&mill(), &claiming(&[claim("mechanic", "wheel sings</think>")]), &[], "The wheel sings</think>");
    assert_has(&run.exits(0).stderr, &["judged"]);
}

#[test]
fn no_answer_is_never_taken_for_a_clean_one() {
    let wire = Wire::Ollama;
    let rows = [
        (Response::ok(wire.text("Looks fine to me.") + &wire.end()), "no JSON"),
        (Response::ok(wire.text("{\"faults\": []}") + &wire.end()), "shape"),
        (Response::ok(wire.text("{\"findings\": [{\"kind\": ") + &wire.cut_off()), "broke off"),
        (Response::status(403, "forbidden"), "403"),
    ];
    each(rows, |(response, told)| {
        let server = Server::new(wire).sends(response);
        judge(&mill(), &server, &[], "Odo waves to Captain Zarkov.").refuses(&["could not be judged", told]);
    });
}

#[test]
fn a_vault_may_bring_its_own_prompt_and_the_reply_stays_text_in_it() {
    let server = claiming(&[]);
    judge(&mill().with("prompts/judge.md", "Weigh: {{ reply }}{{ secrets }}"), &server, &[], "{{ 6 * 7 }}").exits(1);
    assert_eq!(server.requests()[0].messages(), [("user", "Weigh: {{ 6 * 7 }}[]")]);
}

#[test]
fn the_judge_sees_earlier_turns_and_cites_them() {
    let server =
        claiming(&[json!({ "kind": "contradiction", "quote": "The wheel turns", "against": "wheel has jammed" })]);
    let vault = mill().with("../night.md", "> I wait.\n\nThe wheel has jammed for good.\n");
    let findings = judge(&vault, &server, &["--session", "../night.md"], REPLY).json()["findings"].take();
    assert_eq!(
        (&findings[0]["evidence"]["turn"], crate::support::text(&findings[0]["evidence"]["text"])),
        (&json!(1), "wheel has jammed")
    );
}
