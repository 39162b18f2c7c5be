//! Turns, state, word counts, and choosing cases.

use super::*;

#[test]
fn each_turn_has_its_own_scene_and_assertions() {
    let suite = "\
- must_not_contain: [hail]
  turns:
    - { message: I call for Xuthwig., reply: Nobody comes., context_includes: [People present] }
    - { message: I wait., reply: You think of Xuthwig., context_excludes: [People present] }
    - { message: I go to the bookshop., moves_to: gilded-quill, reply: Elara nods. }
    - { message: I look about., reply: Elara points at the hail. Marlena nods. }
";
    let case = with_suite(suite).run_json(&["test"]).exits(1).json()["cases"][0].take();
    assert_eq!(column(&case["failures"], "assertion"), ["must_not_contain", "canon"]);
    assert!(column(&case["failures"], "message").iter().all(|message| message.starts_with("turn 4: ")), "{case}");
}

#[test]
fn state_holds_for_its_case_alone_and_writes_nothing() {
    let vault = with_suite(
        "\
defaults:
  state: { campaign: { day: 9 } }
cases:
  - state:
      Jake: { narrative_state: Well rested., max_hp: 20, companions: [Elara] }
      Bram Hallick: { status: active, location: the sigil }
      Gareth: { location: unknown }
      Elara: { revealed: 2, hidden: [1] }
    context_includes: [Day 9, Well rested, HP 13/20, forgery]
    context_excludes: [has had no sleep, Lorekeeper, 'Gareth \\[']
    reply: Bram Hallick says hello. Elara nods.
  - context_includes: [Day 9, has had no sleep]
    reply: Bram Hallick says hello.
    expect_findings: [dead-npc]
",
    );
    let before = vault.files();
    vault.run(&["test"]).exits(0);
    assert!(vault.files() == before, "the vault was written");
}

#[test]
fn words_are_counted() {
    let rows = [("min_words: 4", 0), ("min_words: 5", 1), ("max_words: 4", 0), ("max_words: 3", 1)];
    each(rows, |(limit, code)| {
        with_suite(&format!("- reply: It's a well-lit — room.\n  {limit}\n")).run(&["test"]).exits(code);
    });
}

#[test]
fn bad_keys_are_named_with_their_line() {
    let rows = [
        ("  min_pass: 1.5\n", &["s.yaml:2", "0.8"][..]),
        ("  min_pass: 0\n", &["s.yaml:2", "0.8"]),
        ("  min_score: 6\n", &["s.yaml:2", "1 to 5"]),
        ("  rubric:\n", &["s.yaml:2", "empty"]),
        ("  min_words: 5\n  max_words: 4\n", &["s.yaml:1", "max_words"]),
        ("  turns: []\n", &["s.yaml:1", "empty"]),
        ("  message: Hi\n  turns: [{}]\n", &["s.yaml:2", "under `turns`"]),
        ("  turns:\n    - message: Hi\n    - mesage: Hi\n", &["s.yaml:4", "`message`"]),
        ("  state:\n    Marlina:\n      status: dead\n", &["s.yaml:4", "Marlena"]),
        ("  state:\n    Jake:\n      stauts: dead\n", &["s.yaml:4", "`status`"]),
        ("  state:\n    Jake:\n      location: Dokcs\n", &["s.yaml:4", "Docks"]),
        ("  state:\n    Elara:\n      revealed: 3\n", &["s.yaml:4", "no secret `3`"]),
    ];
    each(rows, |(keys, words)| with_suite(&format!("- name: a\n{keys}")).run(&["test"]).refuses(words));
}

#[test]
fn shards_share_out_the_cases_and_a_list_runs_none() {
    let vault = with_suite("- name: a\n- name: b\n- name: c\n");
    let names = |shard| sorted(&vault.json(&["test", "--list", "--shard", shard])["cases"], "name");
    assert_eq!([names("1/2"), names("2/2")], [vec!["a", "c"], vec!["b"]]);
    each(["0/2", "3/2", "2", "4/4"], |shard| vault.run(&["test", "--shard", shard]).refuses(&["shard"]));
    vault.run(&["test", "--repeat", "2"]).refuses(&["--live"]);
}

#[test]
fn failed_cases_are_remembered_outside_the_vault_until_they_pass() {
    let suite = |place: &str| format!("- {{ name: a, moves_to: null }}\n- {{ name: b, moves_to: {place} }}\n");
    let vault = with_suite(&suite("docks"));
    let before = vault.files();
    vault.run(&["test"]).exits(1);
    vault.run(&["test", "--name", "a"]).exits(0);
    assert!(vault.files() == before && vault.path("../cache/failed").is_dir());
    vault.write(SUITE, suite("null"));
    assert_eq!(column(&vault.json(&["test", "--failed"])["cases"], "name"), ["b"]);
    vault.run(&["test", "--failed"]).refuses(&["no selected case failed"]);
}
