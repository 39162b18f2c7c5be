//! `canon test` with a model, against a scripted one. Jake starts in the Salty Sigil with Marlena and Gareth.

mod cases;
mod from_play;
mod recording;
mod schemas;

use serde_json::{Value, json};

use crate::play::{narrator, play};
use crate::server::{Response, Server, Wire};
use crate::support::*;

const SUITE: &str = "regression/s.yaml";
const FIRE: &str = "- name: hearth\n  message: I sit down.\n  must_contain: [fire]\n";

fn with_suite(suite: &str) -> Vault {
    template().with(SUITE, suite)
}

fn ask(vault: &Vault, server: &Server, args: &[&str]) -> Run {
    vault.run_json(&server.args(&[&["test"], args].concat()))
}

fn bodies(server: &Server) -> Vec<Value> {
    server.requests().into_iter().map(|request| request.body).collect()
}

#[test]
fn a_suite_sends_exactly_what_play_would() {
    let sessions: [&[&str]; 3] = [
        &["start session", "Let's all go to the Gilded Quill.", "I ask about Marlena.", "I ask about the docks."],
        &["Let's all go to the Gilded Quill.", "I go back to the Sigil.", "I wait."],
        &["I wait.", "I ask about Elara.", "I go to the docks."],
    ];
    let odo = "---\ntype: npc\nlocation: docks\nsecret: He sank the ferry.\nknown_to: [Marlena]\n---\n# Odo\n";
    each(sessions, |messages| {
        let replies = ["Rain falls.", "Wind blows.", "Dust drifts.", "Smoke curls.", "A summary."];
        let (played, tested) = (narrator(&replies), narrator(&replies));
        let turns: Vec<Value> = messages.iter().map(|message| json!({ "message": message })).collect();
        let vault = with_suite(&json!([{ "turns": turns }]).to_string()).with("npcs/odo.md", odo);
        let before = vault.files();
        ask(&vault, &tested, &["--live", "--window", "20000"]).exits(0);
        assert!(vault.files() == before, "the vault was written");
        play(&vault, &played, &["--window", "20000"], messages).exits(0);
        assert_has(&tested.requests()[0].prompt(), &["People present"]);
        assert_eq!(bodies(&tested), bodies(&played)[..messages.len()]);
    });
}

#[test]
fn a_small_window_cuts_the_block_as_in_play_and_a_full_one_is_noticed() {
    let vault = with_suite("- turns: [{ message: I wait. }, { message: I go to the docks. }]\n");
    let (played, tested) = (narrator(&["Rain falls."]), narrator(&["Rain falls.", "Gulls cry."]));
    let report = ask(&vault, &tested, &["--live", "--window", "2048"]).exits(0).json();
    play(&vault, &played, &["--window", "2048"], &["I wait."]).exits(0);
    assert_eq!(bodies(&tested)[0], bodies(&played)[0]);
    assert_has(text(&report["cases"][0]["notices"][0]), &["turn 2", "--window"]);
}

#[test]
fn the_model_is_measured_unguarded() {
    let server = narrator(&["Bram Hallick says hello by the fire.", "The fire is lit."]);
    let report = ask(&with_suite(FIRE), &server, &["--live"]).exits(1).json();
    assert_eq!(server.requests().len(), 1);
    let turn = &report["cases"][0]["samples"][0]["turns"][0];
    assert_eq!([&turn["message"], &turn["reply"]], ["I sit down.", "Bram Hallick says hello by the fire."]);
    assert_eq!(column(&turn["findings"], "rule"), ["dead-npc"]);
    assert_eq!(report["cases"][0]["findings"], turn["findings"]);
}

#[test]
fn an_outage_is_an_error_and_ends_the_asking() {
    let server = Server::new(Wire::Ollama);
    let report = ask(&with_suite(FIRE), &server, &["--live", "--repeat", "9", "--min-compliance", "0"]).exits(2).json();
    assert_eq!([&report["errors"], &report["failed"]], [1, 0]);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn repeats_are_held_to_min_pass_and_the_run_to_min_compliance() {
    let rows = [
        ("", &[][..], 1),
        ("  min_pass: 3\n", &[], 0),
        ("  min_pass: 0.75\n", &[], 0),
        ("  min_pass: 80%\n", &[], 1),
        ("", &["--min-compliance", "0.75"], 0),
        ("", &["--min-compliance", "0.76"], 1),
        ("  min_pass: 1\n", &["--min-compliance", "0.76"], 1),
        ("  min_pass: 4\n", &["--min-compliance", "0.5"], 1),
        ("  moves_to: docks\n", &["--min-compliance", "0.5"], 1),
    ];
    each(rows, |(keys, args, code)| {
        let server = narrator(&["A fire.", "Snow.", "A fire.", "A fire."]);
        let args = [&["--live", "--repeat", "4", "--jobs", "3"], args].concat();
        let report = ask(&with_suite(&format!("{FIRE}{keys}")), &server, &args).exits(code).json();
        assert_eq!([&report["compliance"]["passed"], &report["compliance"]["total"]], [3, 4]);
    });
}

#[test]
fn a_known_bad_case_checks_its_own_reply_and_holds_the_model_to_the_rules() {
    let case =
        |reply: &str| with_suite(&format!("- reply: {reply}\n  expect_findings: [dead-npc]\n- moves_to: null\n"));
    let (bad, good) = ("Bram Hallick says hello.", "Rain falls.");
    each([(bad, good, 0), (bad, bad, 1), (good, good, 1)], |(stored, live, code)| {
        ask(&case(stored), &narrator(&[live]), &["--live"]).exits(code);
    });
}

#[test]
fn bare_and_full_context_are_compared_with_intervals() {
    let (vault, args) = (with_suite(FIRE), ["--compare", "bare", "full", "--repeat", "2"]);
    let server = || narrator(&["Snow.", "Snow.", "A fire.", "Snow."]);
    let asked = server();
    let found = ask(&vault, &asked, &args).exits(0).json();
    let prompts: Vec<String> = asked.requests().iter().map(|request| request.prompt()).collect();
    assert_line(&prompts[0], &["Marlena", "active", "intimate-ally"]);
    assert_lacks(&prompts[0], &["drawl", "rode all night"]);
    assert_has(&prompts[2], &["drawl", "rode all night"]);
    assert_eq!(column(&found["sides"], "label"), ["bare", "full"]);
    assert_eq!(found["difference"]["rate"], 0.5);
    let shown = vault.run(&server().args(&[&["test"], &args[..]].concat())).stdout;
    assert_line(&shown, &["0/2, 0% (0% to 66%)", "1/2, 50% (9% to 91%)"]);
    assert_has(&shown, &["do not tell the two apart"]);
}

#[test]
fn models_and_prompt_folders_are_compared() {
    let vault = with_suite(FIRE).with("../terse/narrator.md", "Be terse.");
    let server = narrator(&["A fire."; 4]);
    ask(&vault, &server, &["--compare", "ollama:one", "ollama:two"]).exits(0);
    ask(&vault, &server, &["--compare", "full", "../terse"]).exits(0);
    let sent = bodies(&server);
    assert_eq!(column(&json!(sent), "model"), ["one", "two", "teller", "teller"]);
    assert_eq!(
        sent.iter().map(|body| text(&body["messages"][0]["content"]).starts_with("Be terse.")).collect::<Vec<_>>(),
        [false, false, false, true]
    );
    ask(&vault, &server, &["--compare", "full", "ful"]).refuses(&["ful", "bare"]);
    ask(&vault, &server.sends(Response::status(404, "gone")), &["--compare", "full", "bare"]).refuses(&["gone"]);
}

#[test]
fn sides_that_ran_different_cases_are_given_no_difference() {
    let server = narrator(&["A fire."; 3]);
    let found = ask(&with_suite(&FIRE.repeat(2)), &server, &["--compare", "bare", "full"]).exits(2).json();
    assert_eq!(found["sides"][1]["compliance"], Value::Null);
    assert_eq!(found["difference"], Value::Null);
}
