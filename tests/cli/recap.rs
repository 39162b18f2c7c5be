//! `canon recap`, and the recap at the end of `canon play`.

use serde_json::{Value, json};

use crate::play::{TRANSCRIPT, narrator, play};
use crate::server::{Response, Server, Wire};
use crate::support::*;

const NOTE: &str = "sessions/day-5.md";
const STORY: &str = "---\ncanon: false\n---\nJake bought a mask from Oswin Tarrow for five gold and fell down the stairs, losing 4 hit points. Marlena laughed.\n\n%% Oswin is a spy. %%\n";

fn changes(rows: &[[&str; 4]]) -> Value {
    let change =
        |[kind, name, text, quote]: &[&str; 4]| json!({ "kind": kind, "name": name, "text": text, "quote": quote });
    json!({ "changes": rows.iter().map(change).collect::<Vec<_>>() })
}

fn proposal() -> Value {
    changes(&[
        ["event", "", "Jake buys a mask.", "Jake bought a mask"],
        ["state", "Jake", "Bruised by a fall on the stairs.", "fell down the stairs"],
        ["hp", "Jake", "9", "losing 4 hit points"],
        ["gold", "Jake", "45", "for five gold"],
        ["state", "Marlena", "Laughed at Jake.", "Marlena laughed"],
        ["new-npc", "Oswin Tarrow", "Sells masks.", "a mask from Oswin Tarrow"],
    ])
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
        (r#"{"changes": "lots"}"#, "--yes", 2),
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
    let answer = changes(&[
        ["event", "", "Jake sails to Zorvath.", "Jake bought a mask"],
        ["event", "", "Jake swore loyalty and burned the inn.", "Marlena laughed"],
        ["event", "", "Jake fell down the stairs.", "Jake tumbled"],
        ["event", "", "Ysolde has pawned the family emeralds and wears paste copies.", "Marlena laughed"],
        ["gold", "Jake", "900", "for five gold"],
        ["gains", "Jake", "crown", "Jake bought a mask"],
        ["dies", "Marlena", "", "Marlena laughed"],
        ["thread-resolved", "The Unlisted Crates", "", "Marlena laughed"],
        ["new-npc", "Quell", "", "Marlena laughed"],
    ]);
    let run = template().with(NOTE, STORY).run_json(&narrator(&[&answer.to_string()]).args(&["recap", NOTE, "--yes"]));
    assert_eq!(column(&run.json()["proposals"], "summary"), ["Add to Jake's inventory: mask"]);
    assert_eq!(items(&run.json()["dropped"]).len(), 9);
    assert_lacks(&run.all(), &["emeralds", "secret"]);
}

#[test]
fn a_long_note_is_read_in_parts() {
    let story =
        format!("{}\n\nJake found a lamp.\n", "Jake walked on through the rain for a long while.\n\n".repeat(70));
    let answers = [["event", "", "Jake walks.", "Jake walked on"], ["event", "", "Jake finds a lamp.", "found a lamp"]];
    let answers = answers.map(|row| changes(&[row]).to_string());
    let server = narrator(&[&answers[0], &answers[1]]);
    let answer = template().with(NOTE, story).json(&server.args(&["recap", NOTE, "--window", "3000"]));
    assert_eq!(items(&answer["proposals"]).len(), 2);
    assert_has(&server.requests()[1].prompt(), &["found a lamp", "Already recorded: Jake walks."]);
}

#[test]
fn quitting_offers_a_recap_which_ends_the_session() {
    let mut answer = changes(&[["event", "", "Jake sits.", "The player: I sit"]]);
    answer["summary"] = "Jake sat while the rain fell. Then Jake burned the harbour fleet.".into();
    let (vault, server) = (template(), narrator(&["Rain falls.", &answer.to_string(), "Wind blows."]));
    play(&vault, &server, &[], &["I sit.", "/quit", "y", "a"]).exits(0);
    assert_has(&vault.read("timeline.md"), &["- Jake sits."]);
    vault.run(&server.args(&["recap", "--yes"])).refuses(&["recapped already"]);
    play(&vault, &server, &["--session", TRANSCRIPT], &["/undo"]).refuses(&["canon undo"]);
    let next = play(&vault, &server, &[], &["I wait.", "/quit", "n"]).exits(0);
    assert_has(&next.stdout, &["Previously: Jake sat while the rain fell.\n"]);
    assert_has(&server.requests()[2].prompt(), &["Jake sat while the rain fell."]);
    assert_lacks(&vault.read(TRANSCRIPT), &["Wind blows."]);
    assert_has(&vault.read("sessions/play-2.md"), &["Wind blows."]);
}

#[test]
fn a_model_adds_threads_hooks_dispositions_and_secrets_learned() {
    let story = "---\ncanon: false\n---\nTobiah opened the six crates at the docks, and owned them his. He swore to ruin Jake.\n\n\
        Marlena sewed one more muffle with silver thread. A rider brought word of a fire at the mill.\n\n\
        Jake found out that Ysolde has pawned the family emeralds and wears paste copies.\n";
    let answer = changes(&[
        ["thread-resolved", "The Unlisted Crates", "", "opened the six crates"],
        ["disposition", "Tobiah", "hostile", "swore to ruin Jake"],
        ["thread-opened", "The Mill Fire", "Who set the fire at the mill?", "word of a fire at the mill"],
        ["hook-played", "HOOK", "", "sewed one more muffle"],
        ["learned", "", "Ysolde pawned her emeralds.", "Ysolde has pawned the family emeralds and wears paste copies"],
    ]);
    let server = Server::new(Wire::Ollama).answers(move |request| {
        let prompt = request.prompt();
        let hook = prompt.lines().find(|line| line.starts_with("- Hook") && line.contains("muffle")).unwrap();
        let answer = answer.to_string().replace("HOOK", hook.split([' ', '.']).nth(2).unwrap());
        Response::ok(Wire::Ollama.text(&answer) + &Wire::Ollama.end())
    });
    let vault = template().with(NOTE, story);
    assert_has(&vault.run(&server.args(&["recap", NOTE, "--yes"])).exits(0).all(), &["Wrote 5 of 5"]);
    assert_has(&vault.read("open-threads.md"), &["The Unlisted Crates\n**Status:** resolved", "## The Mill Fire"]);
    assert_has(&vault.read("npcs/tobiah-quennell.md"), &["disposition: hostile"]);
    assert_has(&vault.read("npcs/marlena.md"), &["- [x] One more muffle"]);
    assert_has(&vault.block(&["--at", "Varn House", "I ask about her emeralds."]), &["paste"]);
    assert_lacks(&server.requests()[0].prompt(), &["prophecy"]);
}

#[test]
fn no_turn_is_counted_twice() {
    let pay = [
        json!({ "role": "User", "content": "I pay." }),
        json!({ "role": "Assistant", "content": "You pay five gold." }),
    ];
    let log = |turns: usize| json!(pay.iter().cycle().take(2 * turns).collect::<Vec<_>>()).to_string();
    let vault = template().with("../chat.json", log(1));
    let recap = || vault.run(&["recap", "../chat.json", "--yes"]);
    recap().exits(0);
    recap().refuses(&["recapped already"]);
    vault.write("../chat.json", log(2));
    recap().exits(0);
    assert_has(&vault.read("pcs/jake.md"), &["gold: 40"]);
}

#[test]
fn a_recap_that_is_undone_or_branched_past_no_longer_counts() {
    let (vault, server) = (template(), narrator(&["You pay five gold."; 2]));
    play(&vault, &server, &[], &["I pay.", "I pay."]).exits(0);
    assert_has(&play(&vault, &server, &["--new"], &[]).stderr, &["canon recap sessions/play-1.md"]);
    vault.run(&["recap", "--yes"]).exits(0);
    vault.run(&["undo"]).exits(0);
    assert_has(&play(&vault, &server, &[], &["/status"]).stdout, &["Resuming", "gold 40"]);
    vault.run(&["recap", "--yes"]).exits(0);
    assert_has(&play(&vault, &server, &["--session", TRANSCRIPT], &["/branch 1", "/status"]).stdout, &["gold 45"]);
    assert_has(&vault.read("pcs/jake.md"), &["gold: 50"]);
}
