//! The keeper, feats, stand-ins and `canon simulate`.

use serde_json::json;

use super::*;

const QUIET: &str = "Rain falls.";

fn with_secret() -> Vault {
    village()
        .with("npcs/ann.md", "---\nlocation: cobb-mill\nsecret: Ann waters the flour with chalk.\n---\n# Ann\n")
        .with("npcs/tolly.md", "---\nsecret: Tolly sank the ferry.\n---\n# Tolly\n")
}

fn earned(what: &str, hint: &str) -> String {
    json!({ "about": 1, "earned": what, "hint": hint }).to_string()
}

#[test]
fn only_the_keeper_sees_a_secret_until_it_is_earned() {
    let replies = [
        &earned("nothing", ""),
        QUIET,
        &earned("hint", "Her sleeves are oddly white."),
        QUIET,
        &earned("reveal", ""),
        "Ann waters the flour with chalk.",
    ];
    let (vault, server) = (with_secret(), narrator(&replies));
    let before = vault.read("npcs/ann.md");
    let run = play(&vault, &server, &["--keeper"], &["I nod.", "I study Ann.", "I show Ann the sack."]).exits(0);
    assert_has(&cues(&server)[0], &["chalk"]);
    assert_lacks(&cues(&server)[0], &["ferry"]);
    assert_has(&cues(&server)[3], &["oddly white"]);
    assert_lacks(&server.requests()[3].prompt(), &["chalk"]);
    assert_has(&run.stdout, &["earned a secret", "flour with chalk"]);
    assert_has(&vault.read("npcs/ann.md"), &["party"]);
    play(&vault, &server, &[], &["/undo"]).exits(0);
    assert_eq!(vault.read("npcs/ann.md"), before);
    assert_lacks(&vault.read(TRANSCRIPT), &["chalk"]);
}

#[test]
fn a_keepers_answer_that_would_tell_the_secret_is_dropped_unseen() {
    let rows = [
        earned("hint", "There is chalk in the flour."),
        json!({ "about": 9, "earned": "reveal" }).to_string(),
        earned("chalk", ""),
    ];
    each(rows, |answer| {
        let (vault, server) = (with_secret(), narrator(&[&answer, QUIET]));
        let run = play(&vault, &server, &["--keeper"], &["I study Ann."]).exits(0);
        assert_has(&run.all(), &["dropped", QUIET]);
        assert_lacks(&(run.all() + &cues(&server)[1] + &vault.read(TRANSCRIPT)), &["chalk"]);
    });
    with_secret().run(&["play", "--keeper", "--model", "manual"]).refuses(&["you would read"]);
}

fn ruling(intent: &str, toughness: &str) -> String {
    json!({ "intent": intent, "skill": "Athletics", "toughness": toughness }).to_string()
}

fn athlete(bonus: &str) -> Vault {
    let sheet =
        format!("---\ntype: pc\nlocation: cobb-mill\ninventory: [rope]\n---\n# Wren\n## Stats\nAthletics {bonus}\n");
    village().with("pcs/wren.md", sheet).with("locations/tower.md", "# Tower\n")
}

const NO_COST: &str = r#"{"gained": [], "injuries": [], "lost": []}"#;

#[test]
fn a_feat_is_rolled_with_the_sheets_bonus_and_a_failure_moves_nobody() {
    each([("+30", "succeeds", "Tower"), ("-30", "fails", "Cobb Mill")], |(bonus, result, place)| {
        let (vault, server) = (athlete(bonus), narrator(&[&ruling("feat", "hard"), QUIET, NO_COST]));
        let run = play(&vault, &server, &["--feats"], &["I climb into the Tower."]).exits(0);
        for told in [&run.stdout, &cues(&server)[1]] {
            assert_line(told, &["Athletics, needing 20", &format!("d20{bonus}"), result]);
        }
        assert_eq!(records(&vault)[1]["at"], place);
    });
}

#[test]
fn repeating_a_failure_costs_more_whatever_is_tried_between() {
    let turn = [ruling("feat", "easy"), QUIET.to_owned(), NO_COST.to_owned()];
    let server = narrator(&turn.iter().map(String::as_str).collect::<Vec<_>>().repeat(4));
    let lines =
        ["I force the door.", "I force the door harder.", "I hop on one foot.", "I try again to force the door."];
    let run = play(&athlete("-30"), &server, &["--feats"], &lines).exits(0);
    let feats: Vec<&str> = run.stdout.lines().filter(|line| line.starts_with("Feat")).collect();
    assert_has(feats[1], &["needing 12", "costs something"]);
    assert_has(feats[2], &["needing 10"]);
    assert_has(feats[3], &["needing 14", "costs dearly"]);
}

#[test]
fn injuries_and_inventory_wait_for_the_players_word() {
    let cost = r#"{"gained": ["golden crown"], "injuries": ["twisted ankle"], "lost": ["rope"]}"#;
    let (vault, server) =
        (athlete("-30"), narrator(&[&ruling("feat", "easy"), "The rope snaps, and you twist an ankle.", cost]));
    let run = play(&vault, &server, &["--feats"], &["I climb.", "/apply 1", "/apply none"]).exits(0);
    assert_has(&run.stdout, &["1/2", "2/2 Remove"]);
    assert_has(&vault.read("pcs/wren.md"), &["twisted ankle", "[rope]"]);
}

#[test]
fn other_messages_roll_nothing_and_a_question_stays_out_of_the_story() {
    let replies = [&ruling("speech", "easy"), QUIET, &ruling("question", "easy"), "About ten feet.", "No idea!", QUIET];
    let vault = athlete("+0");
    let run =
        play(&vault, &narrator(&replies), &["--feats"], &["\"Hello.\"", "How far can I jump?", "I jump."]).exits(0);
    assert_lacks(&run.stdout, &["Feat"]);
    assert_eq!(records(&vault).iter().map(|record| record["ooc"] == true).collect::<Vec<_>>(), [false, true, false]);
}

fn line(text: &str) -> String {
    json!({ "circumstances": "Quiet.", "identity": "Bold.", "line": text }).to_string()
}

#[test]
fn a_stand_in_knows_only_their_own_part_and_is_checked() {
    let vault = with_secret().with("campaign.md", "---\ntype: campaign\n---\n## Goal\nMend the wheel.\n");
    play(&vault, &narrator(&["An owl hoots."]), &[], &["I wait."]).exits(0);
    vault.write("pcs/abel.md", "---\ntype: pc\nlocation: cobb-mill\n---\n# Abel\nA shy carpenter.\n");
    let server = narrator(&[&line("I call for Zorvath."), &line("I fetch my saw."), QUIET]);
    let run = play(&vault, &server, &["--stand-in", "Abel"], &["I point at the wheel."]).exits(0);
    assert_has(&cues(&server)[0], &["shy carpenter", "Mend the wheel.", "Wren: I point at the wheel."]);
    assert_lacks(&cues(&server)[0], &["owl", "chalk"]);
    assert_has(&cues(&server)[1], &["could not be used", "Zorvath"]);
    assert_has(&cues(&server)[2], &["Abel's player: I fetch my saw."]);
    assert_has(&run.stdout, &["Abel: I fetch my saw."]);
    village().run(&server.args(&["play", "--stand-in", "Wren"])).refuses(&["canon simulate"]);
}

#[test]
fn a_simulation_plays_on_a_copy_and_says_what_is_model_labelled() {
    let labels = |progresses: bool| json!({ "collaborates": false, "progresses": progresses }).to_string();
    let first = [line("I go to the Tower."), "\"Hello there.\"".to_owned(), labels(true)];
    let second = [line("I sit still."), "Zorvath waves.".to_owned(), QUIET.to_owned(), labels(false)];
    let script: Vec<&str> = first.iter().chain(&second).map(String::as_str).collect();
    let (vault, server) = (athlete("+0"), narrator(&script));
    let before = vault.files();
    let answer = vault.json(&server.args(&[
        "simulate",
        "--turns",
        "1",
        "--runs",
        "2",
        "--players",
        "passive",
        "--out",
        "../runs",
    ]));
    assert_eq!(
        answer["interquartile_means"],
        json!({ "compliance": 0.5, "progress": 0.5, "collaboration": 0.0, "dialogue": 0.5 })
    );
    assert_eq!(answer["model_labelled"], json!(["progress", "collaboration"]));
    assert_has(&cues(&server)[3], &["passively", "Cobb Mill"]);
    assert_has(&vault.read("../runs/run-1.md"), &["type: transcript", "> I go to the Tower."]);
    assert_eq!(vault.files(), before);
    vault.run(&server.args(&["simulate", "--out", "../runs"])).refuses(&["run-1.md exists"]);
}

#[test]
fn a_ruling_goes_when_its_turn_is_lost_to_an_outage() {
    let (vault, server) = (with_secret(), narrator(&[&earned("reveal", "")]).sends(Response::status(401, "no")));
    let before = vault.read("npcs/ann.md");
    play(&vault, &server, &["--keeper"], &["I show Ann the sack."]).exits(2);
    assert_eq!(vault.read("npcs/ann.md"), before);
    assert!(records(&vault).is_empty());
}
