//! What the player reads, and what the model is told, when a reply is at fault.

use super::*;

const DEAD: &str = "Bram Hallick waves at you.";
const LEAK: &str = "\"Ysolde has pawned the family emeralds and wears paste copies,\" says Marlena.";

#[test]
fn a_faulty_draft_is_neither_shown_nor_remembered() {
    let (vault, server) = (template(), narrator(&[DEAD, "Rain falls.", "Wind blows."]));
    let run = play(&vault, &server, &[], &["I sit.", "I wait."]).exits(0);
    assert_has(&cues(&server)[1], &["Bram Hallick waves", "is dead"]);
    for later in [run.all(), vault.read(TRANSCRIPT), server.requests()[2].prompt()] {
        assert_has(&later, &["Rain falls."]);
        assert_lacks(&later, &["waves"]);
    }
}

#[test]
fn after_two_retries_the_best_draft_is_shown_with_its_flags() {
    let worse = format!("{DEAD} Elara nods at you.");
    let server = narrator(&[&worse, "Oswin Tarrow waves.", &worse, "\"Oswin Tarrow? Yes,\" says Marlena."]);
    let run = play(&template(), &server, &[], &["I sit.", "/why", "I wait."]).exits(0);
    assert_line(&run.stdout, &["! unknown-name", "/accept Oswin Tarrow"]);
    assert_has(&run.stdout, &["set aside", "dead-npc", "npcs/marlena.md"]);
    assert_eq!(server.requests().len(), 4, "a name that has been shown causes no retry");
}

#[test]
fn a_secret_is_cut_and_no_flag_or_retry_confirms_it() {
    let leak = format!("The fire is low. {LEAK}");
    let (vault, server) = (template(), narrator(&[&leak, &leak, &leak]));
    let run = play(&vault, &server, &[], &["I sit.", "/why"]).exits(0);
    assert_has(&run.stdout, &["The fire is low."]);
    assert_lacks(&(run.all() + &vault.read(TRANSCRIPT)), &["emeralds", "secret-leak", "ysolde"]);
    assert_lacks(&cues(&server)[1], &["secret", "bankrupt"]);
}

#[test]
fn warn_shows_then_flags_and_off_only_shows() {
    each([("warn", true), ("off", false)], |(guard, is_flagged)| {
        let server = narrator(&[DEAD, LEAK]);
        let run = play(&template(), &server, &["--guard", guard], &["I sit.", "I wait."]).exits(0);
        assert_eq!((run.stdout.matches(DEAD).count(), server.requests().len()), (1, 2));
        assert_eq!(run.stdout.contains("! dead-npc"), is_flagged);
        assert_eq!(run.stdout.contains("does not fit the notes"), is_flagged);
        assert_lacks(&run.all(), &["secret", "bankrupt"]);
    });
}

#[test]
fn scaffolding_and_reasoning_never_enter_history() {
    each(["warn", "off"], |guard| {
        let server = narrator(&["<think>Hmm.</think>Rain falls.\n\n[System note: stall them]", "Wind blows."]);
        play(&template(), &server, &["--guard", guard], &["I sit.", "I wait."]).exits(0);
        assert_eq!(server.requests()[1].messages()[2], ("assistant", "Rain falls."));
    });
}

#[test]
fn a_misspelling_is_mended_without_a_second_call() {
    let run = play(&template(), &narrator(&["Marlenna smiles."]), &[], &["I sit."]).exits(0);
    assert_has(&run.stdout, &["Marlena smiles.", "1200 tokens in"]);
}
