//! `canon recap`, and the recap at the end of `canon play`.

use serde_json::{Value, json};

use crate::play::{TRANSCRIPT, narrator, play};
use crate::support::*;

const NOTE: &str = "sessions/day-5.md";
const STORY: &str = "---\ncanon: false\n---\nJake bought a mask from Oswin Tarrow and fell down the stairs. Marlena laughed.\n\n%% Oswin is a spy. %%\n";

fn proposal() -> Value {
    json!({
        "events": ["Jake buys a mask."],
        "characters": [{ "name": "Jake", "narrative_state": "Bruised.", "hp": 9, "gold": 45, "gained": ["mask"], "lost": [] }],
        "people": [{ "name": "Marlena", "recent_context": "Laughed at Jake." }],
        "new_names": [{ "name": "Oswin Tarrow", "kind": "npc", "about": "Sells masks." }],
    })
}

#[test]
fn each_piece_is_shown_as_a_diff_and_accepted_or_declined() {
    let (vault, server) = (template().with(NOTE, STORY), narrator(&[&proposal().to_string()]));
    let run = vault.pipe(&server.args(&["recap", NOTE]), "y\ny\nn\ny\nn\na\n").exits(0);
    assert_has(&run.stdout, &["hp: 13", "hp: 9", "Wrote 5 of 7"]);
    assert_has(&vault.read("timeline.md"), &["- Jake buys a mask."]);
    assert_has(&vault.read("pcs/jake.md"), &["hp: 9", "gold: 50", "Exhausted", ", mask]"]);
    assert_has(&vault.read("npcs/marlena.md"), &["recent_context: Laughed at Jake."]);
    assert_has(&vault.read("npcs/oswin-tarrow.md"), &["Sells masks."]);
    assert_has(&server.requests()[0].prompt(), &["fell down the stairs"]);
    assert_lacks(&server.requests()[0].prompt(), &["spy"]);
    vault.run(&["undo"]).exits(0);
    assert_lacks(&[vault.read("timeline.md"), vault.read("pcs/jake.md")].concat(), &["mask", "hp: 9"]);
}

#[test]
fn nothing_changes_without_a_yes_or_on_a_malformed_answer() {
    let good = proposal().to_string();
    let rows = [
        (good.as_str(), "--dry-run", 0),
        (&good, "--format=json", 0),
        (&good, "--format=text", 0),
        (&good[..good.len() / 2], "--yes", 2),
        (r#"{"events": ["Jake eats."], "characters": [{"name": "Jake", "hp": "lots"}]}"#, "--yes", 2),
        ("Certainly!", "--yes", 2),
    ];
    each(rows, |(answer, option, code)| {
        let vault = template().with(NOTE, STORY);
        let before = vault.files();
        vault.run(&narrator(&[answer]).args(&["recap", NOTE, option])).exits(code);
        assert_eq!(vault.files(), before);
    });
}

#[test]
fn pieces_that_the_session_does_not_bear_out_are_left_out() {
    let answer = json!({
        "events": ["Jake sails to Zorvath.", "Ysolde has pawned the family emeralds and wears paste copies."],
        "characters": [{ "name": "Jake", "hp": 900, "gold": -1, "gained": ["crown"], "lost": ["mask"] }],
        "people": [{ "name": "Nobody Known", "recent_context": "Slept." }],
        "new_names": [{ "name": "Quell", "kind": "npc" }, { "name": "Marlena", "kind": "npc" }],
    });
    let run = template().with(NOTE, STORY).run_json(&narrator(&[&answer.to_string()]).args(&["recap", NOTE, "--yes"]));
    assert_eq!(column(&run.json()["proposals"], "summary"), ["Add to Jake's inventory: mask"]);
    assert_eq!(items(&run.json()["dropped"]).len(), 9);
    assert_lacks(&run.all(), &["emeralds", "secret"]);
}

#[test]
fn a_long_note_is_read_in_parts() {
    let story =
        format!("{}\n\nJake found a lamp.\n", "Jake walked on through the rain for a long while.\n\n".repeat(70));
    let server = narrator(&[r#"{"events": ["Jake walks."]}"#, r#"{"events": ["Jake finds a lamp."]}"#]);
    let answer = template().with(NOTE, story).json(&server.args(&["recap", NOTE, "--window", "2048"]));
    assert_eq!(items(&answer["proposals"]).len(), 2);
    assert_has(&server.requests()[1].prompt(), &["found a lamp", "Already recorded: Jake walks."]);
}

#[test]
fn quitting_offers_a_recap_which_ends_the_session() {
    let (vault, server) = (template(), narrator(&["Rain falls.", r#"{"events": ["Jake sits."]}"#, "Wind blows."]));
    play(&vault, &server, &[], &["I sit.", "/quit", "y", "y"]).exits(0);
    assert_has(&vault.read("timeline.md"), &["- Jake sits."]);
    vault.run(&server.args(&["recap", "--yes"])).refuses(&["recapped already"]);
    play(&vault, &server, &["--session", TRANSCRIPT], &["/undo"]).refuses(&["canon undo"]);
    play(&vault, &server, &[], &["I wait.", "/quit", "n"]).exits(0);
    assert_lacks(&vault.read(TRANSCRIPT), &["Wind blows."]);
    assert_has(&vault.read("sessions/play-2.md"), &["Wind blows."]);
}
