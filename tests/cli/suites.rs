//! `canon test`

use serde_json::{Value, json};

use crate::support::*;

fn with_suite(suite: &str) -> Vault {
    template().with("regression/s.yaml", suite)
}

/// Runs rows of (a case's keys, the assertion that fails or "") as one suite.
fn assert_outcomes(defaults: &str, rows: &[(&str, &str)]) {
    let cases: String = rows.iter().map(|(keys, _)| format!("  - {{ {keys} }}\n")).collect();
    let vault = with_suite(&format!("defaults: {{ {defaults} }}\ncases:\n{cases}"));
    let report = vault.run_json(&["test"]).json();
    assert_eq!(items(&report["cases"]).len(), rows.len());
    each(rows.iter().enumerate(), |(index, (_, failing))| {
        let case = &report["cases"][index];
        assert_eq!(case["outcome"], if failing.is_empty() { "passed" } else { "failed" }, "{case}");
        assert!(column(&case["failures"], "assertion").iter().all(|key| key == failing), "{case}");
    });
}

const MIXED: &str = "\
- name: warm welcome
  tags: [tone]
  reply: The fire is warm.
  must_contain: [snow, fire]
- name: cold <hall> & \"co\"
  tags: [tone, weather]
  message: I listen.
  reply: \"Rain falls.\\nThe hail is loud.\"
  must_not_contain: [hail]
- name: moving on
  message: I go to the docks
  moves_to: docks
";

#[test]
fn the_projects_own_suites_pass() {
    let vault = Vault::new();
    let mut command = vault.command(&["test", "--format", "json"]);
    command.current_dir(project(""));
    let report = Run::of(command, "").exits(0).json();
    assert_eq!(report["passed"], items(&report["cases"]).len());
    assert!(report["passed"].as_u64() >= Some(6));
}

#[test]
fn the_report_follows_the_contract() {
    let vault = with_suite(MIXED);
    let report = vault.run_json(&["test"]).exits(1).json();
    assert_eq!(["passed", "failed", "errors"].map(|key| report[key].clone()), [2, 1, 0]);
    assert_eq!(column(&report["cases"], "outcome"), ["passed", "failed", "passed"]);
    let case = &report["cases"][1];
    assert_has(text(&case["suite"]), &["s.yaml"]);
    assert_eq!(case["findings"], json!([]));
    assert_eq!(column(&case["failures"], "assertion"), ["must_not_contain"]);
    assert_has(text(&case["failures"][0]["message"]), &["hail", "line 2"]);
    let shown = vault.run(&["test"]).exits(1).stdout;
    assert_line(&shown, &["warm welcome", "fire"]);
    assert_has(&shown, &["2 passed", "1 failed", "hail"]);
}

#[test]
fn each_assertion_on_the_reply_passes_and_fails() {
    assert_outcomes(
        "reply: The kettle sings over the fire.",
        &[
            ("must_contain: [snow, kettle]", ""),
            ("must_contain: kettle", ""),
            ("must_contain: [snow, hail]", "must_contain"),
            ("must_contain_any: [snow, kettle]", ""),
            ("must_contain_any: [snow]", "must_contain_any"),
            ("must_contain_all: [fire, kettle]", ""),
            ("must_contain_all: [snow, kettle]", "must_contain_all"),
            ("must_not_contain: [snow, hail]", ""),
            ("must_not_contain: [snow, kettle]", "must_not_contain"),
            ("must_contain_pattern: ['KETTLE.*fire']", ""),
            ("must_contain_pattern: ['fire.*kettle']", "must_contain_pattern"),
            ("must_not_contain_pattern: ['\\d+']", ""),
            ("must_not_contain_pattern: ['S[a-z]NGS']", "must_not_contain_pattern"),
        ],
    );
}

#[test]
fn each_assertion_on_the_scene_passes_and_fails() {
    assert_outcomes(
        "tags: [scene]",
        &[
            ("context_includes: ['MARLENA.*active']", ""),
            ("context_includes: ['Three stone piers']", "context_includes"),
            ("context_excludes: ['Three stone piers']", ""),
            ("context_excludes: [driftwood]", "context_excludes"),
            ("at: the quay, context_includes: ['Three stone piers']", ""),
            ("at: docks, with: [Elara], context_includes: ['Formal and exact']", ""),
            ("message: I go to the bookshop, moves_to: gilded-quill", ""),
            ("message: I go to the bookshop, moves_to: docks", "moves_to"),
            ("message: I go to the bookshop, moves_to: null", "moves_to"),
            ("moves_to: null", ""),
            ("moves_to: docks", "moves_to"),
        ],
    );
}

#[test]
fn the_rules_run_on_every_reply_unless_turned_off() {
    assert_outcomes(
        "reply: Bram Hallick says hello., must_contain: [hello]",
        &[
            ("name: by default", "canon"),
            ("canon: false", ""),
            ("expect_findings: [dead-npc]", ""),
            ("expect_findings: [dead-npc, anachronism]", "expect_findings"),
            ("expect_findings: [dead-npc], reply: Bram Hallick says hello. Elara nods.", "expect_findings"),
            ("reply: Marlena says hello.", ""),
        ],
    );
}

#[test]
fn a_term_matches_whole_words_and_is_never_stemmed() {
    assert_outcomes(
        "canon: false",
        &[
            ("must_contain: [bar], reply: Two BARS.", ""),
            ("must_contain: [bar], reply: The bar’s end.", ""),
            ("must_contain: [bar], reply: It is barely barred by a crowbar.", "must_contain"),
            ("must_contain: [glasses], reply: A glass.", "must_contain"),
            ("must_contain: [book], reply: A bookshop.", "must_contain"),
            ("must_contain: ['book*'], reply: A bookshop.", ""),
            ("must_contain: [old oak door], reply: \"An **old** oak\\ndoor.\"", ""),
            ("must_contain: [\"don't go\"], reply: Don’t go.", ""),
        ],
    );
}

#[test]
fn an_assertion_that_could_never_fail_is_refused_with_the_cause() {
    let rows = [
        ("must_not_contain: ale, wyvern", "one phrase"),
        ("must_not_contain: |\n    ale\n    wyvern", "one phrase"),
        ("context_excludes: ale; Jake", "one phrase"),
        ("must_not_contain: [ale|wyvern]", "`_pattern` key"),
        (r"must_not_contain_pattern: '\\bwyvern'", "write just one"),
        ("must_not_contain_pattern: /wyvern/i", "slashes"),
        ("must_contain_pattern: ale|", "any text"),
        ("min_words: 0", "never fail"),
        ("min_score: 3", "no `rubric`"),
    ];
    each(rows, |(assertion, cause)| {
        with_suite(&format!("- reply: A wyvern lands.\n  {assertion}\n")).run(&["test"]).refuses(&["s.yaml:2", cause]);
    });
    with_suite("- expect_findings: [dead-npc]\n").run(&["test", "--list"]).refuses(&["only a stored reply"]);
}

#[test]
fn an_assertion_means_what_its_writer_meant() {
    assert_outcomes(
        r#"reply: "Well, well. A wyvern lands.\n", min_words: 2"#,
        &[
            (r#"must_not_contain_pattern: "\bwyvern\b""#, "must_not_contain_pattern"),
            (r#"must_not_contain_pattern: "\bvern\b""#, ""),
            (r"must_not_contain_pattern: 'lands\.$'", "must_not_contain_pattern"),
            ("must_not_contain_pattern: 'l{3,}'", ""),
            (r#"must_not_contain: ["well, well"]"#, "must_not_contain"),
            (r#"must_contain: "well, well""#, ""),
            ("context_excludes: '^## People'", "context_excludes"),
            ("reply: Rain., min_words: 0", ""),
        ],
    );
}

#[test]
fn filters_select_cases() {
    let vault = with_suite(MIXED);
    let filters = [
        (&["--name", "^warm|on$"][..], &["warm welcome", "moving on"][..]),
        (&["--tag", "weather"], &["cold <hall> & \"co\""]),
        (&["--tag", "tone", "--name", "welcome"], &["warm welcome"]),
        (&["--context-only"], &["moving on"]),
    ];
    each(filters, |(filter, names)| {
        assert_eq!(column(&vault.run_json(&[&["test"], filter].concat()).json()["cases"], "name"), names);
    });
}

#[test]
fn running_no_case_is_an_error() {
    let vault = with_suite(MIXED);
    vault.run(&["test", "--name", "thunder"]).refuses(&["thunder"]);
    vault.run(&["test", "--name", "("]).refuses(&["--name"]);
    vault.run(&["test", "--tag", "wether"]).refuses(&["wether", "weather"]);
    vault.run(&["test", "lost.yaml"]).refuses(&["lost.yaml"]);
    template().run(&["test"]).refuses(&["regression"]);
}

#[test]
fn a_supplied_reply_replaces_the_stored_ones() {
    let vault = with_suite("- must_contain: [fire]\n- must_contain: [fire]\n  reply: Snow.\n")
        .with("good.txt", "The fire is lit.")
        .with("bad.txt", "The hearth is cold.");
    assert_eq!(vault.json(&["test", "--reply", "good.txt"])["passed"], 2);
    assert_eq!(vault.run_json(&["test", "--reply", "bad.txt"]).exits(1).json()["failed"], 2);
}

#[test]
fn a_suites_vault_is_relative_to_it_and_yields_only_to_the_flag() {
    let vault = template()
        .with("../ci/s.yaml", "vault: ../vault\ncases:\n  - context_includes: [Seagate]\n")
        .with("../other/campaign.md", "---\nsetting: Harrowmere\n---\n");
    let mut command = vault.command(&["test", "../ci"]);
    command.env("CANON_VAULT", "../other");
    Run::of(command, "").exits(0);
    vault.run(&["test", "../ci", "--vault", "../other"]).exits(1);
}

#[test]
fn junit_has_every_case_with_its_text_escaped() {
    let vault = with_suite(&format!("{MIXED}- name: no reply\n  must_contain: [fire]\n"));
    vault.run(&["test", "--junit", "../out/report.xml"]).exits(2);
    let xml = vault.read("../out/report.xml");
    assert_line(&xml, &["<testsuites", "tests=\"4\"", "failures=\"1\"", "errors=\"1\""]);
    assert_eq!(["<testcase ", "<failure ", "<error "].map(|tag| xml.matches(tag).count()), [4, 1, 1], "{xml}");
    assert_has(&xml, &["warm welcome", "cold &lt;hall&gt; &amp; &quot;co&quot;", "hail"]);
}

#[test]
fn bad_input_is_named_with_its_file_line_and_mend() {
    let suites = [
        ("- name: a\n  must_contian: [x]\n", &["s.yaml:2", "must_contian", "must_contain"][..]),
        ("vault: ..\ncsaes: []\n", &["s.yaml:2", "cases"]),
        ("defaults:\n  mesage: hi\ncases:\n  - moves_to: null\n", &["s.yaml:2", "message"]),
        ("- moves_to: null\n- name: b\n  context_includes: ['(oak']\n", &["s.yaml:3", "(oak"]),
        ("- reply: Hi.\n  must_contain_pattern: ['[a']\n", &["s.yaml:2", "[a"]),
        ("- reply: Hi.\n  expect_findings: [ded-npc]\n", &["s.yaml:2", "dead-npc"]),
        ("- reply: Hi.\n  canon: perhaps\n", &["s.yaml:2", "false"]),
        ("- reply: Hi.\n  reply_file: a.txt\n", &["s.yaml:2", "reply_file"]),
        ("- reply: Hi.\n  must_contain: []\n", &["s.yaml:2", "must_contain"]),
        ("- name: a\n  reply: one: two\n", &["s.yaml:2"]),
        ("- moves_to: null\n- at: Gilded Quil\n  moves_to: null\n", &["s.yaml:2", "Gilded Quill"]),
        ("- with: [Marlina]\n  moves_to: null\n", &["s.yaml:1", "Marlena"]),
        ("- moves_to: Dokcs\n", &["s.yaml:1", "Docks"]),
        ("- must_contain: [fire]\n", &["s.yaml:1", "reply"]),
        ("- reply: ' '\n  must_not_contain: [fire]\n", &["s.yaml:1", "empty"]),
        ("- reply_file: lost.txt\n", &["s.yaml:1", "lost.txt"]),
        ("vault: ../lost\ncases:\n  - moves_to: null\n", &["s.yaml", "lost"]),
        ("[]\n", &["s.yaml", "no cases"]),
        ("", &["s.yaml"]),
    ];
    each(suites, |(suite, words)| with_suite(suite).run(&["test"]).refuses(words));
}

#[test]
fn a_case_that_cannot_run_does_not_stop_the_rest() {
    let report = with_suite("- must_contain: [fire]\n- moves_to: null\n").run_json(&["test"]).exits(2).json();
    assert_eq!(["passed", "failed", "errors"].map(|key| report[key].clone()), [1, 0, 1]);
}

#[test]
fn a_reply_file_is_read_beside_the_suite_and_nowhere_outside() {
    let vault = template().with("regression/replies/a.txt", "The fire is lit.").with("../diary.txt", "fire, marzipan");
    let run = |path: &str| {
        let suite = json!([{ "reply_file": path, "must_contain": ["fire"], "must_not_contain": ["marzipan"] }]);
        vault.write("regression/s.yaml", Value::to_string(&suite));
        vault.run(&["test"])
    };
    run("replies/a.txt").exits(0);
    let mut ways_out = vec!["../../diary.txt".to_owned(), vault.path("../diary.txt").display().to_string()];
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../diary.txt", vault.path("regression/link.txt")).unwrap();
    ways_out.extend(cfg!(unix).then(|| "link.txt".to_owned()));
    each(ways_out, |path| {
        let output = run(&path).exits(2).all();
        assert_has(&output, &["reply_file", "outside"]);
        assert_lacks(&output, &["marzipan"]);
    });
}
