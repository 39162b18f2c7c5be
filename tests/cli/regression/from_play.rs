//! `canon test --add-from`

use super::*;
use crate::play::TRANSCRIPT;

#[test]
fn a_played_turn_becomes_a_case_that_outlives_later_changes() {
    let vault = template();
    let server = narrator(&["Rain falls.", "Elara nods.\n\nBram Hallick says: \"hello\"."]);
    play(&vault, &server, &["--guard", "off"], &["I wait.", "I go to the bookshop."]).exits(0);
    vault.run(&["set", "Elara", "status", "dead"]).exits(0);
    vault.run(&["set", "Bram Hallick", "status", "active"]).exits(0);
    vault.run(&["set", "Jorah", "location", "docks"]).exits(0);
    vault.run(&["reveal", "Elara", "2"]).exits(0);
    let add = ["test", "--add-from", TRANSCRIPT, "--turn", "2"];
    assert_eq!(vault.json(&add)["expect_findings"], json!(["dead-npc"]));
    assert_eq!(vault.json(&["test"])["cases"][0]["findings"][0]["evidence"]["path"], "npcs/bram-hallick.md");
    let again = narrator(&["Elara nods."]);
    ask(&vault, &again, &["--live"]).exits(0);
    assert_has(&again.requests()[0].prompt(), &["Elara [active]", "Jorah [", "come from The Salty Sigil"]);
    assert_lacks(&again.requests()[0].prompt(), &["forgery"]);
    vault.run(&add).refuses(&["already"]);
    vault.run(&["test", "--add-from", TRANSCRIPT, "--turn", "3"]).refuses(&["no turn 3"]);
}

#[test]
fn a_typed_turn_is_added_below_what_the_suite_says_and_without_asides() {
    let note = "---\ncanon: false\n---\n> I go to the docks.\n\nGulls.\n\n> I wait.\n\nRain. %% a trap %%\n\n> [!secret]\n> A spy.\n\nWind.\n";
    let old = "# Mine.\r\ncases:\r\n  - moves_to: null";
    let vault = with_suite(old).with("night.md", note);
    let add = ["test", SUITE, "--add-from", "night.md", "--turn", "2"];
    assert_has(&vault.run(&add).exits(0).stdout, &["s.yaml:4", "must_not_contain"]);
    assert!(vault.read(SUITE).starts_with(old));
    assert_has(&vault.read(SUITE), &["Docks", "Wind."]);
    assert_lacks(&vault.read(SUITE), &["trap", "spy"]);
    assert_eq!(vault.json(&["test"])["passed"], 2);
    let closed = "cases:\n  - moves_to: null\nvault: ..\n";
    vault.write(SUITE, closed);
    vault.run(&add).refuses(&["`cases` list last"]);
    assert_eq!(vault.read(SUITE), closed);
}
