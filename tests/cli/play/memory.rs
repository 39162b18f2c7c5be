//! Summaries, and fitting a long game into a window.

use super::*;

const SUMMARY: &str = "Jake promised Marlena a brass teapot.";

fn numbered(range: std::ops::RangeInclusive<usize>) -> Vec<String> {
    range.map(|number| format!("I count to {number}.")).collect()
}

fn play_all(vault: &Vault, server: &Server, options: &[&str], lines: &[String]) -> Run {
    play(vault, server, options, &lines.iter().map(String::as_str).collect::<Vec<_>>()).exits(0)
}

#[test]
fn summaries_overlap_replace_old_turns_and_bring_a_full_block() {
    let replies = [&["Rain falls."; 6][..], &[SUMMARY], &["Wind blows."; 6], &["Jake counted."]].concat();
    let server = narrator(&replies);
    play_all(&template(), &server, &[], &numbered(1..=12));
    let requests = server.requests();
    assert_has(&requests[7].prompt(), &[SUMMARY, "not canon", "count to 5.", "count to 6."]);
    assert_lacks(&requests[7].prompt(), &["count to 4."]);
    assert_has(&cues(&server)[7], &[FULL]);
    assert!(requests[8].messages().starts_with(&requests[7].messages()));
    assert_has(&requests[13].prompt(), &["count to 5.", "count to 12."]);
}

#[test]
fn leaving_a_place_is_summarised_and_found_again_as_play() {
    let (vault, server) = (template(), narrator(&["Rain falls.", "Wind blows.", "Gulls cry.", SUMMARY, "Fog lifts."]));
    play(&vault, &server, &[], &["I sit.", "I wait.", "I go to the docks."]).exits(0);
    let found = vault.json(&["search", "teapot"]);
    assert_eq!((text(&found["results"][0]["text"]), &found["results"][0]["canon"]), (SUMMARY, &Value::Bool(false)));
    play(&vault, &server, &["--new"], &["What was that about a brass teapot?"]).exits(0);
    assert_has(&cues(&server)[4], &["not canon", SUMMARY]);
}

#[test]
fn a_summary_is_checked_and_its_failure_costs_only_a_note() {
    let faulty = "Jake ate. Then Jake met Zorvath Quell.";
    let (vault, server) = (template(), narrator(&[&["Rain falls."; 6][..], &[faulty; 3]].concat()));
    play_all(&vault, &server, &[], &numbered(1..=6));
    assert_has(&vault.read(TRANSCRIPT), &["> Jake ate."]);
    assert_lacks(&vault.read(TRANSCRIPT), &["Zorvath"]);
    let server = narrator(&["Rain falls."; 6]).sends(Response::status(401, "no")).says("Wind blows.");
    assert_has(&play_all(&template(), &server, &[], &numbered(1..=7)).all(), &["no summary", "Wind blows."]);
}

#[test]
fn every_prompt_fits_a_small_window_and_keeps_the_rules_and_the_scene() {
    let long = "The rain goes on and on over the roofs. ".repeat(12);
    let server = narrator(&[long.as_str(); 40]);
    play_all(&template(), &server, &["--window", "3000"], &numbered(1..=14));
    assert!(server.requests().len() <= 14 + 14 / 3, "a summary is not written on every turn");
    for request in server.requests() {
        let answer = request.body["options"]["num_predict"].as_u64().unwrap() as usize;
        assert!(request.prompt().len() / 3 + answer <= 3000);
        if request.messages()[0].0 == "system" {
            assert_has(&request.prompt(), &["Canon discipline", FULL]);
        }
    }
}

#[test]
fn a_prompt_that_the_server_finds_too_long_is_shortened() {
    let overflow = Response::status(400, r#"{"error":"the input length exceeds the context length"}"#);
    let server = narrator(&[]).sends(overflow).says("Rain falls.");
    assert_has(&play(&template(), &server, &[], &["I sit."]).exits(0).stdout, &["Rain falls."]);
    assert!(server.requests()[1].prompt().len() < server.requests()[0].prompt().len());
}
