//! Charges, the background call and the director.

use serde_json::json;

use super::*;

const BOARD: &str = "sessions/attractors.md";
const QUIET: &str = "Rain falls.";
const COLLECTOR: &str = "A collector knocks, and asks about the unpaid debt.";

fn indebted() -> Vault {
    village().with("open-threads.md", "## The Unpaid Debt\nA collector wants ten crowns by spring.\n")
}

fn charges(vault: &Vault) -> Vec<u64> {
    records(vault).iter().filter_map(|record| record["now"]["attractors"][0]["charge"].as_u64()).collect()
}

#[test]
fn fifteen_passive_turns_go_round_the_cycle_with_no_extra_call() {
    let mut replies = vec![QUIET; 15];
    (replies[6], replies[12]) = (COLLECTOR, COLLECTOR);
    let (vault, server) = (indebted(), narrator(&replies));
    let run = play(&vault, &server, &["--charges"], &[&["I wait."; 15][..], &["/threads"]].concat()).exits(0);
    assert_eq!(charges(&vault), [3, 4, 5, 6, 7, 8, 3, 4, 5, 6, 7, 8, 3, 4, 5]);
    let turns: Vec<String> = cues(&server).into_iter().filter(|cue| cue.contains("Tell what happens next")).collect();
    let due: Vec<usize> =
        (1..).zip(&turns).filter(|(_, cue)| cue.contains("## Overdue")).map(|(turn, _)| turn).collect();
    assert_eq!((due, server.requests().len()), (vec![7, 13], 15));
    assert_lacks(&turns[6], &["comes to a head"]);
    assert_has(&turns[12], &["Unpaid Debt", "ten crowns", "comes to a head"]);
    vault.run(&["audit", "--html", "../audit.html"]).exits(0);
    assert_has(&vault.read("../audit.html"), &["Charges by turn", "6, 8. 7, 3.", "Share of dialogue by turn"]);
    assert_line(&run.stdout, &["5 ■■■■■·", "The Unpaid Debt"]);
    assert_has(&vault.read(BOARD), &["canon: false", "tension: 2", "| The Unpaid Debt | thread | 5 |"]);
}

#[test]
fn the_game_master_can_edit_the_board_and_undo_puts_it_back() {
    let rows = "| Attractor | Source | Charge |\n|-|-|-|\n| A grudge \\| an old one | | 9 |\n| Settled Matter | thread | 9 |\n";
    let vault = indebted().with(BOARD, format!("---\ncanon: false\n---\nMy aside.\n\n{rows}\nMy footnote.\n"));
    let server = narrator(&[QUIET, QUIET]);
    play(&vault, &server, &["--charges"], &["I wait.", "/retry"]).exits(0);
    assert!(cues(&server).iter().all(|cue| cue.contains("- A grudge | an old one") && !cue.contains("Settled")));
    assert_has(&vault.read(BOARD), &["My aside.", "old one | tension | 10 | 1 |", "My footnote."]);
    play(&vault, &server, &["--charges"], &["/undo"]).exits(0);
    assert_has(&vault.read(BOARD), &["old one | tension | 9 |"]);
    vault.write(BOARD, vault.read(BOARD).replace("| 9 |", "| lots |"));
    play(&vault, &server, &["--charges"], &["I wait."]).refuses(&["attractors.md:8", "1 to 10"]);
}

#[test]
fn the_background_call_names_tensions_and_a_bad_answer_is_dropped() {
    let reading = |appeared: Value, new: &str| {
        json!({ "appeared": appeared, "drift": 6, "tension": 4, "new_tension": new, "worse": [] }).to_string()
    };
    let replies = [
        QUIET,
        &reading(json!([]), "guilt about the mill"),
        QUIET,
        &reading(json!([]), "fear of Zorvath"),
        QUIET,
        &reading(json!([2]), ""),
    ];
    let vault = indebted();
    let run = play(&vault, &narrator(&replies), &["--attractors"], &["I wait."; 3]).exits(0);
    assert_has(&run.stderr, &["tensions answer was dropped", "Zorvath"]);
    assert_has(
        &vault.read(BOARD),
        &["drift: 6", "tension: 4", "Debt | thread | 5 |", "| guilt about the mill | tension | 3 |"],
    );
}

#[test]
fn punctuation_is_no_tension() {
    let reading = json!({ "appeared": [], "drift": 6, "tension": 4, "new_tension": ", ,", "worse": [] }).to_string();
    let vault = indebted();
    play(&vault, &narrator(&[QUIET, &reading]), &["--attractors"], &["I wait."]).exits(0);
    assert_has(&vault.read(BOARD), &["drift: 6"]);
    assert_lacks(&vault.read(BOARD), &["| tension |"]);
}

#[test]
fn the_director_gives_three_directions_and_never_prose() {
    let directions =
        |third: &str| json!({ "directions": ["Press for the debt.", "Let the wheel jam.", third] }).to_string();
    let rows = [
        (directions("Bring in a storm."), true),
        (directions("He says, \"Pay me now or lose the mill.\""), false),
        ("Once upon a time".to_owned(), false),
    ];
    each(rows, |(answer, is_used)| {
        let server = narrator(&[&answer, QUIET]);
        let run = play(&indebted(), &server, &["--director"], &["I wait."]).exits(0);
        assert_has(&cues(&server)[0], &["Unpaid Debt (2)", "I wait."]);
        assert_eq!(
            (cues(&server)[1].contains("- Let the wheel jam."), run.stderr.contains("dropped")),
            (is_used, !is_used)
        );
        assert_lacks(&run.stdout, &["wheel jam"]);
    });
}

#[test]
fn a_persons_rows_and_asides_survive_and_their_secrets_stay_secret() {
    let rows = "| Attractor | Source | Charge | Ignored | Now | Mine |\n|-|-|-|-|-|-|\n\
        | A grudge %% about a goat %% | | 8 | | | soon |\n| Ann secretly owns the mill | | 9 |\n";
    let (vault, server) =
        (indebted().with(BOARD, format!("---\ncanon: false\n---\n{rows}")), narrator(&[QUIET, QUIET]));
    let run = play(&vault, &server, &["--charges"], &["I wait.", "/threads"]).exits(0);
    assert_lacks(&(run.all() + &cues(&server)[0] + &vault.read(TRANSCRIPT)), &["goat", "owns the mill"]);
    vault.write(BOARD, vault.read(BOARD) + "| A late idea | | 2 |\n");
    play(&vault, &server, &["--charges"], &["/retry", "/undo"]).exits(0);
    assert_eq!(cues(&server)[0], cues(&server)[1]);
    assert_has(
        &vault.read(BOARD),
        &["Mine", "%% about a goat %% | tension | 8 |", "soon", "secretly owns", "late idea | tension | 2 |"],
    );
}

#[test]
fn a_hook_keeps_its_charge_while_its_owner_is_away() {
    let ann = "---\nlocation: cobb-mill\n---\n# Ann\n## Story Hooks\n- Wants her kettle back.\n";
    let vault = village().with("npcs/ann.md", ann).with("locations/ford.md", "# Ford\n");
    play(&vault, &narrator(&[QUIET, QUIET]), &["--charges"], &["I wait.", "/go ford", "I wait."]).exits(0);
    assert_eq!(charges(&vault), [2, 3]);
}
