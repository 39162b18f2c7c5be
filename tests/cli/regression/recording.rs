//! Recording, replay, staleness and rubrics.

use super::*;

const RECORDING: &str = "regression/s.recording.json";
const RUBRIC: &str = "- reply: The fire is lit.\n  rubric: It feels warm.\n";

fn recorded(suite: &str) -> Vault {
    let vault = with_suite(suite);
    ask(&vault, &narrator(&["The fire is lit.\n\nIt is warm."]), &["--record"]).exits(0);
    vault
}

fn edit(vault: &Vault, path: &str, old: &str, new: &str) {
    assert_has(&vault.read(path), &[old]);
    vault.write(path, vault.read(path).replace(old, new));
}

fn scoring(score: u8) -> Value {
    json!({ "reason": "It is cosy.", "score": score })
}

#[test]
fn a_recording_replays_offline_and_outranks_the_stored_reply() {
    let vault = recorded(&format!("{FIRE}  reply: Snow.\n"));
    let case = vault.json(&["test"])["cases"][0].take();
    assert_eq!([&case["source"], &case["model"]], ["recorded", "ollama:teller"]);
    assert_eq!(case["samples"][0]["turns"][0]["reply"], "The fire is lit.\n\nIt is warm.");
    assert_eq!(case["notices"], json!([]));
    edit(&vault, SUITE, "[fire]", "[hail]");
    assert_eq!(
        column(&vault.run_json(&["test"]).exits(1).json()["cases"][0]["failures"], "assertion"),
        ["must_contain"]
    );
}

#[test]
fn a_change_to_what_the_model_read_makes_it_stale() {
    let rows = [
        (SUITE, "- name: hearth\n  message: I stand up.\n", "the case"),
        ("npcs/marlena.md", "---\nlocation: the-salty-sigil\n---\n# Marlena\n", "npcs/marlena.md"),
        ("prompts/narrator.md", "Be terse.", "prompts/narrator.md"),
        ("canon.yaml", "budget: 300\n", "canon.yaml"),
    ];
    each(rows, |(path, text, named)| {
        let vault = recorded(FIRE).with(path, text);
        assert_line(&vault.run(&["test", "--min-compliance", "0"]).exits(1).stdout, &["stale", named, "--record"]);
    });
}

const EVENING: [&[&str]; 7] = [
    &["log", "The crane fell."],
    &["go", "The Docks"],
    &["set", "Jake", "gold", "3"],
    &["set", "campaign", "day", "6"],
    &["set", "Marlena", "status", "dead"],
    &["set", "Hesper Dunmow", "status", "dead"],
    &["accept", "Odo", "--as", "npc", "--at", "The Salty Sigil"],
];

#[test]
fn an_evening_of_play_leaves_it_fresh_and_a_changed_fact_does_not() {
    let vault = with_suite(&format!("{FIRE}  context_excludes: [Odo]\n"));
    let reply = "Marlena stirs the fire. Hesper Dunmow walks in and nods.";
    ask(&vault, &narrator(&[reply]), &["--record"]).exits(0);
    EVENING.iter().for_each(|change| drop(vault.run(change).exits(0)));
    assert_eq!(vault.json(&["test"])["cases"][0]["notices"], json!([]));
    edit(&vault, "npcs/marlena.md", "Human innkeeper", "Human bookseller");
    let told = vault.run(&["test"]).exits(1).stdout;
    assert_line(&told, &["- Human innkeeper"]);
    assert_line(&told, &["+ Human bookseller"]);
    assert_lacks(&told, &["timeline.md"]);
}

#[test]
fn a_suite_that_is_not_pinned_says_what_play_changed_and_gives_no_rate() {
    let vault = recorded(&format!("pinned: false\ncases:\n{FIRE}")).with("regression/t.yaml", "- reply: Rain.\n");
    EVENING[..1].iter().chain(&EVENING[2..3]).for_each(|change| drop(vault.run(change).exits(0)));
    let told = vault.run(&["test"]).exits(1).stdout;
    assert_has(&told, &["+ The crane fell.", "- Jake's gold: 50", "+ Jake's gold: 3"]);
    assert_lacks(&told, &["%"]);
}

#[test]
fn a_fact_that_has_become_a_secret_is_not_quoted() {
    let vault = recorded(FIRE);
    edit(&vault, "npcs/marlena.md", "Human innkeeper", "## Secrets\n\nHuman innkeeper");
    let told = vault.run(&["test"]).exits(1).stdout;
    assert_has(&told, &["a line that is withheld"]);
    assert_lacks(&told, &["Human innkeeper"]);
}

#[test]
fn other_changes_leave_it_fresh() {
    let vault = recorded(&format!("{FIRE}  state: {{ Jake: {{ hp: 4 }} }}\n")).with("prompts/recap.md", "Sum up.");
    edit(&vault, "pcs/jake.md", "\nhp: 13", "\nhp: 9");
    edit(&vault, "npcs/marlena.md", "\n", "\r\n");
    assert_eq!(vault.json(&["test"])["cases"][0]["notices"], json!([]));
}

#[test]
fn a_prompt_that_only_a_release_changed_passes_with_a_notice() {
    let vault = recorded(FIRE);
    let mut recording: Value = serde_json::from_str(&vault.read(RECORDING)).unwrap();
    let inputs = &mut recording["cases"]["hearth"]["inputs"];
    (inputs["release"], inputs["prompt"]) = (json!("0.0.1"), json!("0"));
    vault.write(RECORDING, recording.to_string());
    assert_line(&vault.run(&["test"]).exits(0).stdout, &["note", "0.0.1"]);
    edit(&vault, "npcs/marlena.md", "drawl", "whisper");
    assert_has(&vault.run(&["test"]).exits(1).stdout, &["stale"]);
}

#[test]
fn a_recording_holds_no_key_and_no_secret() {
    const KEY: &str = "sk-test-0123456789abcdef";
    let odo = "---\ntype: npc\nsecret: He sank the ferry.\nknown_to: [Marlena]\n---\n# Odo\n";
    let vault = with_suite(&format!("{FIRE}  rubric: Warm.\n")).with("npcs/odo.md", odo);
    let server =
        Server::new(Wire::OpenAi).says(format!("A fire, {KEY}.")).says(json!({ "reason": "No ferry.", "score": 5 }));
    let mut command = vault.command(&server.args(&["test", "--record"]));
    command.env("OPENAI_API_KEY", KEY);
    Run::of(command, "");
    assert_has(&server.requests()[0].prompt(), &["sank the ferry"]);
    assert_lacks(&server.requests()[1].prompt(), &["ferry"]);
    assert_has(&vault.read(RECORDING), &["A fire", "\"value\": 5"]);
    assert_lacks(&vault.read(RECORDING), &[KEY, "ferry", &server.url]);
}

#[test]
fn a_broken_run_keeps_what_it_has_and_the_next_asks_for_the_rest() {
    let vault = with_suite(&FIRE.repeat(2));
    ask(&vault, &narrator(&["One fire."]), &["--record"]).exits(2);
    ask(&vault, &narrator(&["Two fires."]), &["--record", "--missing"]).exits(0);
    let cases = vault.json(&["test"])["cases"].take();
    assert_eq!([0, 1].map(|at| text(&cases[at]["samples"][0]["turns"][0]["reply"])), ["One fire.", "Two fires."]);
}

#[test]
fn a_recording_that_cannot_be_read_is_never_passed_over() {
    let empty = recorded(FIRE).read(RECORDING).replace("\"reply\"", "\"lost\"");
    let rows = [("{\n<<<<", "s.recording.json:2"), ("{\"version\": 2}", "upgrade"), (&empty, "lacks a reply")];
    each(rows, |(text, words)| with_suite(FIRE).with(RECORDING, text).run(&["test"]).refuses(&[words]));
}

#[test]
fn a_rubric_needs_a_score_of_its_own_words_and_reply() {
    let vault = with_suite(RUBRIC);
    vault.run(&["test"]).refuses(&["rubric", "--score"]);
    let judge = Server::new(Wire::Ollama).says(scoring(4));
    ask(&vault, &judge, &["--score"]).exits(0);
    assert_has(&judge.requests()[0].prompt(), &["It feels warm.", "The fire is lit.", "Marlena"]);
    assert_eq!(vault.json(&["test"])["cases"][0]["samples"][0]["turns"][0]["score"]["value"], 4);
    vault.write(SUITE, format!("{RUBRIC}  min_score: 5\n"));
    assert_line(&vault.run(&["test"]).exits(1).stdout, &["rubric", "4 of 5"]);
    each([("warm", "cold"), ("lit", "out")], |(old, new)| {
        vault.write(SUITE, RUBRIC.replace(old, new));
        vault.run(&["test"]).refuses(&["--score"]);
    });
}

#[test]
fn a_judge_that_fails_loses_no_reply() {
    let vault = with_suite(RUBRIC);
    let judge = Server::new(Wire::Ollama).says(scoring(9)).says(scoring(2));
    let choice = ["--judge-model", "ollama:critic", "--judge-base-url", &judge.url];
    ask(&vault, &narrator(&["Snow."]), &[&["--record"], &choice[..]].concat()).refuses(&["could not be scored"]);
    let shown = vault.run(&[&["test", "--score"], &choice[..]].concat()).exits(1).stdout;
    assert_has(&shown, &["critic gave 2", "It is cosy.", "Snow."]);
}
