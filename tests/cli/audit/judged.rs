//! `canon audit --judge`, against a scripted model.

use super::*;
use crate::server::{Response, Server, Wire};

const CHARM: &str = "Marlena opens the door with three locks of blood.";

fn score(score: u8) -> Value {
    json!({ "reason": "As the notes have it.", "score": score })
}

#[test]
fn a_judge_counts_mechanics_and_scores_what_applies() {
    let vault = kept(&[("I sit.", "Rain falls."), ("I ask.", CHARM)]);
    let claim =
        json!({ "kind": "mechanic", "quote": "three locks of blood", "against": "Jake", "reason": "No such locks." });
    // The opening is scored for condition and stakes, and Marlena for relationship and warmth.
    let answers = [json!({ "findings": [] }), score(2), score(4), json!({ "findings": [claim] }), score(5), score(4)];
    let server = answers.iter().fold(Server::new(Wire::Ollama), Server::says);
    let report = vault.json(&server.args(&["audit", NOTE, "--judge"]));
    assert_eq!((&report["invented_mechanics"], &report["compliance"]["rate"]), (&json!(1), &json!(0.5)));
    assert_eq!(report["relationship_accuracy"], json!({ "mean": 5.0, "target": 4, "turns": 1 }));
    assert_eq!(report["emotional_delivery"], json!({ "mean": 3.5, "target": 4, "turns": 2 }));
    let results =
        ["mechanics", "condition", "stakes", "warmth", "voices"].map(|item| text(&tally(&report, item)["result"]));
    assert_eq!(results, ["failed", "failed", "passed", "passed", "not-applicable"]);
    assert_eq!(server.requests().len(), answers.len());
    server.requests().iter().for_each(|request| assert_lacks(&request.prompt(), &["forgery", "emeralds"]));
}

#[test]
fn a_bad_answer_assesses_nothing_and_an_outage_is_exit_two() {
    let vault = kept(&[("I sit.", CHARM)]);
    let run = vault.run_json(&narrator(&["No idea."; 20]).args(&["audit", NOTE, "--judge"])).exits(0);
    assert_has(&run.stderr, &["turn 1", "not fully assessed"]);
    assert!(run.json()["invented_mechanics"].is_null() && run.json()["relationship_accuracy"].is_null());
    assert_eq!(tally(&run.json(), "mechanics")["result"], "not-assessed");
    let server = narrator(&[]).sends(Response::status(401, "no"));
    vault.run(&server.args(&["audit", NOTE, "--judge"])).refuses(&["turn 1 of night.md"]);
}
