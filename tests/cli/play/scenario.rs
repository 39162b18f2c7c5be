//! Scenarios in play, on the adventure in `tests/adventure`.

use super::{narrator, play};
use crate::import::imported;
use crate::support::*;

const FIRST: &str = "scenarios/chapter-1-the-empty-belfry.md";
const SECOND: &str = "scenarios/chapter-2-flour-and-fibs.md";
const LATER: &[&str] = &["Flour and Fibs", "towpath", "goose", "Barnaby", "Wicker", "Sleekit", "Glimmer", "rooks"];
const TOLD: [&str; 5] = [
    "Rain falls.",
    "Wind blows.",
    "Dust drifts.",
    "Floury footprints mark the stairs.",
    "The belfry door creaks open.",
];

fn stages(vault: &Vault) -> [String; 2] {
    let stage = |path| vault.read(path).lines().find_map(|line| line.strip_prefix("status: ")).unwrap().to_owned();
    [FIRST, SECOND].map(stage)
}

#[test]
fn later_scenarios_and_their_people_reach_no_context_or_search() {
    let vault = imported("bell.md");
    let question = "Which miller, bird or otter do the footprints lead to along the river, in chapter 2?";
    let block = vault.block(&[question]);
    assert_has(&block, &["Current scenario: Chapter 1", "Find the floury footprints", "Rain ticks"]);
    assert_lacks(&block, LATER);
    assert_lacks(&vault.block(&["--secrets", question]), &["towpath", "rooks"]);
    assert_lacks(&vault.run(&["search", "footprints"]).stdout, LATER);
    assert_lacks(&vault.run(&["list"]).stdout, LATER);
    assert_has(&vault.run(&["search", "towpath", "--secrets"]).stdout, &[SECOND]);
}

#[test]
fn the_game_master_moves_on_by_editing_the_status_and_a_slip_reveals_nothing() {
    let vault = imported("bell.md");
    let edit = |path, from, to| vault.write(path, vault.read(path).replace(from, to));
    edit(FIRST, "status: current", "status: done");
    edit(SECOND, "status: upcoming", "status: curent");
    assert_lacks(&vault.block(&["Where do the footprints lead?"]), LATER);
    edit(SECOND, "status: curent", "status: current");
    let block = vault.block(&["Did rain tick on the windows as I ate porridge?"]);
    assert_has(&block, &["towpath", "Barnaby"]);
    assert_lacks(&block, &["Rain ticks", "Sleekit"]);
}

#[test]
fn every_fifth_turn_a_met_goal_advances_and_undo_takes_it_back() {
    let (vault, server) = (imported("bell.md"), narrator(&TOLD).says(r#"{"met": true, "turn": 4}"#));
    assert_has(&play(&vault, &server, &[], &["I look."; 5]).exits(0).all(), &["Flour and Fibs begins, at Wicker Mill"]);
    assert_eq!(stages(&vault), ["done", "current"]);
    let requests = server.requests();
    assert_eq!(requests.len(), 6);
    assert_has(&requests[5].prompt(), &["Find the floury footprints", "Turn 5"]);
    requests.iter().for_each(|request| assert_lacks(&request.prompt(), LATER));
    play(&vault, &server, &[], &["/undo"]).exits(0);
    assert_eq!(stages(&vault), ["current", "upcoming"]);
}

#[test]
fn an_unmet_goal_or_a_bad_answer_leaves_the_scenario_as_it_is() {
    let rows = [
        (r#"{"met": false, "turn": 0}"#, false),
        (r#"{"met": true, "turn": 5}"#, true),
        (r#"{"met": true, "turn": 9}"#, true),
        ("Yes!", true),
    ];
    each(rows, |(answer, is_dropped)| {
        let (vault, server) = (imported("bell.md"), narrator(&TOLD).says(answer));
        let run = play(&vault, &server, &[], &["I have found the floury footprints."; 5]).exits(0);
        assert_eq!(run.stderr.contains("goal answer was dropped"), is_dropped);
        assert_eq!(stages(&vault), ["current", "upcoming"]);
    });
}

#[test]
fn next_advances_by_hand_with_a_full_block_and_starts_the_count_again() {
    let (vault, server) = (imported("bell.md"), narrator(&TOLD));
    play(&vault, &server, &[], &["I sit.", "I wait.", "/next", "I look.", "I hum.", "I nod."]).exits(0);
    assert_eq!(server.requests().len(), 5);
    assert_has(server.requests()[2].messages().last().unwrap().1, &["Current scenario: Chapter 2", "goose"]);
    let run = play(&vault, &server, &[], &["/next"; 4]);
    assert_has(&run.all(), &["That was the last", "no scenario is current"]);
}
