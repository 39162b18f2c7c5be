//! The commands that start with a slash.

use super::*;

#[test]
fn retry_replaces_the_last_reply_and_keeps_it_through_an_outage() {
    let (vault, server) = (template(), narrator(&["Rain falls.", "Wind blows."]).sends(Response::status(401, "no")));
    play(&vault, &server, &[], &["I go to the docks.", "/retry", "/retry"]).exits(2);
    assert_eq!(server.requests()[0].prompt(), server.requests()[1].prompt());
    assert_has(&vault.read(TRANSCRIPT), &["Wind blows."]);
    assert_lacks(&vault.read(TRANSCRIPT), &["Rain falls."]);
    assert_eq!(records(&vault).len(), 1);
}

#[test]
fn an_undone_turn_leaves_the_history() {
    let server = narrator(&["Rain falls.", "Wind blows."]);
    play(&template(), &server, &[], &["I sing.", "/undo", "I wait."]).exits(0);
    assert_lacks(&server.requests()[1].prompt(), &["I sing.", "Rain falls."]);
    assert_has(&cues(&server)[1], &[FULL]);
}

#[test]
fn changes_reach_the_notes_and_the_narrator_and_can_be_undone() {
    let (vault, server) = (template(), narrator(&["Rain falls."]));
    let before = vault.files();
    let lines = [
        "/with Gareth",
        "/go docks",
        "/time 6 evening",
        "/accept Oswin Tarrow",
        "/reveal Ysolde",
        "/roll 3d1+2",
        "I wait.",
    ];
    assert_has(&play(&vault, &server, &[], &lines).exits(0).stdout, &["emeralds", "3d1+2: 5"]);
    assert_line(&vault.read("npcs/gareth.md"), &["location:", "docks"]);
    assert_has(&vault.read("campaign.md"), &["day: 6", "time: evening"]);
    assert_has(&vault.read("npcs/oswin-tarrow.md"), &["# Oswin Tarrow"]);
    assert_has(&cues(&server)[0], &["Day 6, evening", "- Gareth [", "rolled 3d1+2: 5"]);
    play(&vault, &server, &[], &vec!["/undo"; lines.len()]).exits(0);
    assert!(before.iter().all(|(path, bytes)| vault.bytes(path) == *bytes));
    assert!(!vault.path("npcs/oswin-tarrow.md").exists());
}

#[test]
fn someone_who_is_told_a_secret_can_act_on_it_and_the_player_never_reads_it() {
    let (vault, server) = (template(), narrator(&["Rain falls.", "Wind blows."]));
    let run = play(&vault, &server, &[], &["/reveal Ysolde to Marlena", "I sit.", "I go to the docks."]).exits(0);
    assert_line(&cues(&server)[0], &["Marlena", "emeralds"]);
    assert_lacks(&cues(&server)[1], &["emeralds"]);
    let manual =
        vault.pipe(&["play", "--new", "--at", "Salty Sigil", "--model", "manual"], "I sit.\nRain.\n.\n").exits(0);
    assert_lacks(
        &(run.all() + &manual.all() + &vault.read(TRANSCRIPT) + &vault.block(&["--at", "Salty Sigil"])),
        &["emeralds"],
    );
}

#[test]
fn out_of_character_talk_moves_nobody_and_is_not_held_to_the_story() {
    let (vault, server) = (template(), narrator(&["Let me know if you want it shorter."]));
    assert_has(&play(&vault, &server, &[], &["/ooc I go to the docks"]).exits(0).stdout, &["Let me know"]);
    assert_eq!((&records(&vault)[0]["ooc"], text(&records(&vault)[0]["at"])), (&Value::Bool(true), "The Salty Sigil"));
}

#[test]
fn a_mistake_names_its_mend() {
    let rows = [
        ("/rety", "`retry`"),
        ("/go", "PLACE"),
        ("/go Gilded Quil", "Gilded Quill"),
        ("/roll 2x", "d20+5"),
        ("/undo", "nothing"),
    ];
    each(rows, |(line, mend)| play(&template(), &narrator(&[]), &[], &[line]).refuses(&[mend]));
    assert_has(&play(&template(), &narrator(&[]), &[], &["/help"]).exits(0).stdout, &["/undo", "/ooc TEXT"]);
}

#[test]
fn a_seed_repeats_a_roll() {
    let roll = |seed| Vault::new().json(&["roll", "10d100", "-", "3", "--seed", seed]);
    assert_eq!(roll("7"), roll("7"));
    assert_ne!(roll("7"), roll("8"));
    assert_eq!(roll("7")["total"], items(&roll("7")["kept"]).iter().filter_map(Value::as_i64).sum::<i64>() - 3);
}

#[test]
fn what_a_person_adds_to_a_transcript_is_never_sent_and_never_cut() {
    let (vault, server) = (template(), narrator(&["Rain falls.", "Wind blows.", "Fog lifts."]));
    play(&vault, &server, &[], &["I sit."]).exits(0);
    let note = vault
        .read(TRANSCRIPT)
        .replace("Rain falls.", "Rain falls.\n\n> [!secret]\n> A vampire.\n\n%% A trap. %%\n\nIt drips.");
    vault.write(TRANSCRIPT, note + "## GM Notes\nA forged will.\n");
    let own = ["A vampire.", "A trap.", "A forged will."];
    let run = play(&vault, &server, &[], &["I wait.", "/undo", "/retry", "/undo"]).exits(0);
    assert_has(&server.requests()[1].prompt(), &["It drips."]);
    assert_lacks(&(run.all() + &server.requests()[1].prompt()), &own);
    assert_has(&vault.read(TRANSCRIPT), &own);
    assert!(records(&vault).is_empty());
}

#[test]
fn undo_takes_back_no_other_change_of_the_same_number() {
    let (vault, server) = (template(), narrator(&["Gulls cry."]));
    play(&vault, &server, &[], &["I go to the docks."]).exits(0);
    std::fs::remove_dir_all(vault.path(".canon")).unwrap();
    vault.run(&["set", "Jake", "gold", "7"]).exits(0);
    assert_has(&play(&vault, &server, &[], &["/undo"]).exits(0).stdout, &["no record"]);
    assert_has(&vault.read("pcs/jake.md"), &["gold: 7"]);
}

#[test]
fn undoing_a_move_returns_to_the_scene_that_was_asked_for() {
    let vault = template();
    play(&vault, &narrator(&["Gulls cry."]), &["--at", "docks"], &["/go north gate", "/undo", "I wait."]).exits(0);
    assert_eq!(records(&vault)[0]["at"], "The Docks");
}

#[test]
fn a_link_is_kept_if_the_player_typed_it_and_not_if_the_model_did() {
    let (vault, server) = (template(), narrator(&["Rain falls on [[Seagate]]."]));
    play(&vault, &server, &[], &["I think of [[Elara|her]] <% run() %>", "/time dusk of [[Tidefest]]"]).exits(0);
    assert_has(&vault.read(TRANSCRIPT), &["> I think of [[Elara|her]] "]);
    assert_lacks(&vault.read(TRANSCRIPT), &["[[Seagate", "<%"]);
    assert_has(&vault.read("campaign.md"), &["dusk of [[Tidefest]]"]);
}
