//! New names, mended drafts, and putting a game right by hand.

use super::*;

const NAMED: &str = "\"Try Oswin Tarrow,\" says Marlena.";
const LONG: &str = "Rain runs down the shutters, and the fire has burned low. Bram Hallick waves at you. A pot simmers on its hook, and somewhere a dog barks.";

#[test]
fn a_new_name_is_let_through_as_the_settings_say() {
    let rows = [
        ("asked", "Who sells rope around here?", 1),
        ("asked", "I look for a chandler.", 1),
        ("asked", "I sit.", 2),
        ("asked", "Where is Elara?", 2),
        ("none", "Who sells rope around here?", 2),
        ("free", "I sit.", 1),
    ];
    each(rows, |(invention, line, calls)| {
        let (vault, server) =
            (template().with("canon.yaml", format!("invention: {invention}")), narrator(&[NAMED, "Rain falls."]));
        play(&vault, &server, &[], &[line]).exits(0);
        assert_eq!(server.requests().len(), calls);
        assert_eq!(server.requests()[0].prompt().contains("## New names"), invention != "none");
        assert_eq!(items(&vault.findings(&["--message", line], NAMED)).is_empty(), invention == "free");
    });
    template().with("canon.yaml", "invention: fre").run(&["list"]).refuses(&["canon.yaml:1", "free"]);
}

#[test]
fn an_accepted_name_keeps_the_words_given_and_what_play_established() {
    let (vault, server) = (
        template(),
        narrator(&["A carter named Oswin Tarrow nods. He sits.", "Rain.", "Oswin scratches his red beard."]),
    );
    play(
        &vault,
        &server,
        &[],
        &["Who is that?", "I wait.", "I stare.", "/accept Oswin Tarrow as npc owes [[gareth]] a pipe"],
    )
    .exits(0);
    let note = vault.read("npcs/oswin-tarrow.md");
    assert_has(&note, &["owes [[gareth]] a pipe", "location: the-salty-sigil"]);
    assert_line(&note, &["A carter named", "[[play-1#^turn-1|turn 1]]"]);
    assert_line(&note, &["red beard", "[[play-1#^turn-3|turn 3]]"]);
    assert_has(&vault.read(TRANSCRIPT), &["^turn-3\n\n> I stare.\n"]);
    assert_eq!(
        column(&vault.findings(&["--message", "I look."], "Oswin strokes his black beard."), "rule"),
        ["wrong-fact"]
    );
}

#[test]
fn a_local_fault_has_only_its_sentence_rewritten() {
    each(["1. Gareth waves at you.", "Gareth waves at you."], |answer| {
        let (vault, server) = (template(), narrator(&[LONG, answer]));
        play(&vault, &server, &[], &["I sit."]).exits(0);
        assert_has(&vault.read(TRANSCRIPT), &[&LONG.replace("Bram Hallick", "Gareth")]);
        assert_has(&cues(&server)[1], &["1. Bram Hallick waves at you.", "is dead"]);
        assert_lacks(&cues(&server)[1], &["shutters"]);
    });
    let server = narrator(&["Bram Hallick waves at you. Bram Hallick laughs. Rain falls.", "Rain falls."]);
    play(&template(), &server, &[], &["I sit."]).exits(0);
    assert_has(&cues(&server)[1], &["Write it again"]);
}

#[test]
fn a_finding_that_retries_did_not_cure_is_only_flagged() {
    let server = narrator(&["Bram Hallick waves at you."; 9]);
    let run = play(&template(), &server, &[], &["I sit.", "I wait.", "I nod."]).exits(0);
    assert_eq!((server.requests().len(), run.stdout.matches("dead-npc").count()), (5, 3));
    assert_has(&run.stdout, &["In all, 5 calls, "]);
}

#[test]
fn the_story_follows_a_corrected_reply() {
    each(["/edit is dead => ducks", "/edit Gareth ducks."], |edit| {
        let vault = template();
        let run = play(&vault, &narrator(&["Gareth is dead."]), &[], &["I wait.", edit, "/state", "/status"]).exits(0);
        assert_line(&run.stdout, &["Here", "Gareth"]);
        assert_line(&run.stdout, &["Jake", "wizard", "hp 13/13"]);
        assert_has(&vault.read(TRANSCRIPT), &["Gareth ducks."]);
        assert_eq!((records(&vault).len(), run.stderr.as_str()), (1, ""));
    });
    play(&template(), &narrator(&["Rain."]), &[], &["I wait.", "/edit Snow. %% Ann did it %%"]).refuses(&["play-1.md"]);
    play(&template(), &narrator(&["Rain."]), &[], &["I wait.", "/edit snow => hail"]).refuses(&["snow"]);
}

#[test]
fn several_turns_are_taken_back_or_left_on_a_branch() {
    let (lines, replies) =
        (["I sit.", "I go to the docks.", "I go to the North Gate."], ["Rain.", "A heron lands.", "Wind.", "Fog."]);
    let vault = template();
    play(&vault, &narrator(&replies), &[], &[&lines[..], &["/undo 2"]].concat()).exits(0);
    assert_eq!(records(&vault).len(), 1);
    let vault = template();
    play(&vault, &narrator(&replies), &[], &[&lines[..], &["/branch 1", "I wait."]].concat()).exits(0);
    assert_eq!(records(&vault).len(), 3);
    assert_has(&vault.read("sessions/play-2.md"), &["Rain.", "Fog.", "branched_from"]);
    assert_lacks(&vault.read("sessions/play-2.md"), &["heron", "North Gate"]);
    assert_has(&vault.read("pcs/jake.md"), &["location: the-salty-sigil"]);
    let server = narrator(&["Snow."]);
    play(&vault, &server, &["--new"], &["Where did the heron land?"]).exits(0);
    assert_lacks(&cues(&server)[0], &["A heron lands"]);
    play(&vault, &server, &[], &["/branch 9"]).refuses(&["no turn 9"]);
}
