//! Summaries, and fitting a long game into a window.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

const SUMMARY: &str = "Jake promised Marlena a brass teapot.";

fn numbered(range: std::ops::RangeInclusive<usize>) -> Vec<String> {
    range.map(|number| format!("I count to {number}.")).collect()
}

fn play_all(vault: &Vault, server: &Server, options: &[&str], lines: &[String]) -> Run {
    play(vault, server, options, &lines.iter().map(String::as_str).collect::<Vec<_>>()).exits(0)
}

/// A narrator whose long replies soon fill a window, after some first ones. It answers a request for a summary with `summary`.
fn talkative(first: &'static [&'static str], summary: Option<&'static str>) -> Server {
    let turns = AtomicUsize::new(0);
    Server::new(Wire::Ollama).answers(move |request| {
        let says = |text: &str| Response::ok(Wire::Ollama.text(text) + &Wire::Ollama.end());
        if request.messages()[0].0 != "system" {
            return summary.map_or_else(|| Response::status(401, "no"), says);
        }
        let turn = turns.fetch_add(1, Ordering::Relaxed);
        first.get(turn).map_or_else(|| says(&format!("Drip {turn} falls on the roof. ").repeat(40)), |text| says(text))
    })
}

const SMALL: [&str; 4] = ["--window", "6000", "--guard", "off"];
const PASSWORD: &str = "Marlena leans close. \"The word for the toll gate is marigold,\" she says.";

#[test]
fn a_summary_is_written_only_when_the_window_is_full() {
    let roomy = talkative(&[], Some(SUMMARY));
    play_all(&template(), &roomy, &["--window", "32000"], &numbered(1..=14));
    assert_eq!(roomy.requests().len(), 14);
    let (vault, server) = (template(), talkative(&[], Some(SUMMARY)));
    play_all(&vault, &server, &SMALL, &numbered(1..=8));
    let requests = server.requests();
    let at = requests.iter().position(|it| it.messages()[0].0 != "system").unwrap();
    assert_has(&requests[at].prompt(), &["count to 1."]);
    assert_has(&requests[at + 1].prompt(), &[SUMMARY, "not canon", FULL, &format!("count to {at}.")]);
    assert_lacks(&requests[at + 1].prompt(), &["count to 1."]);
    let found = vault.json(&["search", "teapot"]);
    assert_eq!((text(&found["results"][0]["text"]), &found["results"][0]["canon"]), (SUMMARY, &Value::Bool(false)));
}

#[test]
fn a_summary_is_checked_and_its_failure_costs_only_a_note() {
    let vault = template();
    play_all(&vault, &talkative(&[], Some("Jake ate. Then Jake met Zorvath Quell.")), &SMALL, &numbered(1..=8));
    assert_has(&vault.read(TRANSCRIPT), &["> Jake ate."]);
    assert_lacks(&vault.read(TRANSCRIPT), &["Zorvath"]);
    assert_has(
        &play_all(&template(), &talkative(&[], None), &SMALL, &numbered(1..=8)).all(),
        &["no summary", "Drip 7"],
    );
}

#[test]
fn the_very_sentence_comes_back_in_this_session_or_a_later_one() {
    let (vault, server) = (template(), talkative(&[PASSWORD], Some(SUMMARY)));
    let mut lines = numbered(1..=9);
    lines.extend(["What was the word for the toll gate?", "/why"].map(str::to_owned));
    assert_line(&play_all(&vault, &server, &SMALL, &lines).stdout, &["In turn 1", "marigold"]);
    assert_line(cues(&server).last().unwrap(), &["turn 1", "marigold"]);
    let server = narrator(&["Gulls cry.", "Fog lifts."]);
    play(&vault, &server, &["--new"], &["I go to the docks.", "What gets me through the toll gate?"]).exits(0);
    assert_lacks(&cues(&server)[0], &["marigold"]);
    assert_line(&cues(&server)[1], &["turn 1 of play-1", "marigold", "not heard by Tobiah"]);
}

#[test]
fn what_the_game_master_hid_in_a_transcript_is_not_recalled() {
    let vault = template();
    play(&vault, &narrator(&[PASSWORD]), &[], &["I ask."]).exits(0);
    vault.write(
        TRANSCRIPT,
        vault.read(TRANSCRIPT).replace("she says.\n", "she says.\n%% The toll gate word is really tansy. %%\n"),
    );
    let server = narrator(&["Fog lifts."]);
    play(&vault, &server, &["--new"], &["What is the word for the toll gate?"]).exits(0);
    assert_has(&cues(&server)[0], &["marigold"]);
    assert_lacks(&cues(&server)[0], &["tansy"]);
}

#[test]
fn people_know_only_what_they_saw_and_are_met_again() {
    let replies = ["Marlena promises you a brass teapot.", "Tobiah nods. He is dead.", "Rain falls.", "Wind blows."];
    let (server, lines) =
        (narrator(&replies), ["I ask a favour.", "I go to the docks.", "I wait.", "I go to the Salty Sigil."]);
    play(&template(), &server, &[], &lines).exits(0);
    assert_line(&cues(&server)[1], &["Tobiah Quennell did not see the 1 turn"]);
    assert_line(
        &cues(&server)[3],
        &["Marlena last met in turn 1", "brass teapot", "not been told that Tobiah Quennell is dead"],
    );
}

#[test]
fn a_note_stays_for_a_few_turns_after_either_side_names_it() {
    let wisp = "---\ntype: lore\n---\nIt cannot cross running water.\n";
    let turns = |count: usize| {
        format!("> I look out.\n\nA Corpse Candle drifts by.\n\n{}", "> I wait.\n\nRain.\n\n".repeat(count))
    };
    each([(0, true), (2, true), (3, false)], |(count, is_there)| {
        let vault = template().with("lore/Corpse Candle.md", wisp).with("../night.md", turns(count));
        assert_eq!(vault.block(&["--session", "../night.md", "How do I stop it?"]).contains("running water"), is_there);
    });
}

#[test]
fn a_note_may_ask_to_be_always_in_the_context() {
    let note = |lines: usize| {
        format!(
            "---\ntype: lore\nalways: true\n---\n{}",
            (0..lines).map(|it| format!("Iron burns fey number {it}.\n\n")).collect::<String>()
        )
    };
    let run = template().with("lore/iron.md", note(2)).run(&["context", "--budget", "500", "I wait."]).exits(0);
    assert_has(&run.stdout, &["fey number 1"]);
    assert_lacks(&run.all(), &["always"]);
    let run = template().with("lore/iron.md", note(150)).run(&["context", "--budget", "500", "I wait."]).exits(0);
    assert_line(&run.stderr, &["lore/iron.md", "cannot hold"]);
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
