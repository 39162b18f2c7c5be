//! What an earlier release stored still opens. The samples in `tests/stored` are never edited.

use crate::support::*;

#[test]
fn version_one_of_a_recording_and_a_baseline() {
    let vault = copy_of("tests/stored/v1");
    assert_eq!(vault.json(&["test"])["passed"], 1);
    assert_has(&vault.run(&["audit"]).exits(1).stdout, &["Zorvath"]);
    vault.run(&["audit", "--baseline", "baseline.json"]).exits(0);
}

#[test]
fn version_one_of_a_transcript_with_its_charges_journal_and_model() {
    let vault = copy_of("tests/stored/v1");
    vault.write("../config.yaml", vault.read("config.yaml"));
    let run = vault.pipe(&["play", "--charges"], "/threads\n/undo\n").exits(0);
    assert_has(&run.all(), &["manual", "A heron lifts", "The unpaid debt"]);
    assert_has(&vault.read("pcs/wren.md"), &["location: cobb-mill"]);
    assert_has(&vault.read("sessions/attractors.md"), &["| thread | 3 |"]);
    assert_lacks(&vault.read("sessions/play-1.md"), &["I go to the ford"]);
    assert_has(&vault.read(".canon/taken-back.md"), &["I go to the ford"]);
}

#[test]
fn version_one_of_an_imported_lorebook_entry() {
    let book = copy_of("tests/stored/v1").run(&["export", "--lorebook", "--book", "fens"]).exits(0).stdout;
    assert_has(&book, &["Of the fens", "Eels run in the autumn.", "probability"]);
}

#[test]
fn version_two_of_a_transcript_with_its_events_and_a_correction() {
    let vault = copy_of("tests/stored/v2");
    let run = vault.pipe(&["play", "--model", "manual"], "/state\n").exits(0);
    assert_line(&run.stdout, &["Died", "Ann"]);
    assert_line(&run.stdout, &["Oswin Tarrow", "beard: red"]);
    assert_has(&run.stdout, &["Cobb Mill", "dusk"]);
    assert_eq!(run.stderr, "");
}
