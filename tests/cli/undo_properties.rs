//! Whatever the notes and the edits, `undo` restores every byte, and a refusal changes none.

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::*;

const KEYS: &[&str] = &[
    "# a comment",
    "Type: pc",
    "location: \"[[Mill]]\"  # for now",
    "hp: 9",
    "mood: >-\n  glad, and\n  tall",
    "inventory:\n  - rope\n  - 'a, b'",
    "conditions: [ wet,cold ]",
    "",
    "companions:",
    "secret: She fences pearls",
];

const BLOCKS: &[&str] = &[
    "# Wren",
    "**Gold:** 5 gp | **Status**: well  ",
    "location:: [[Mill]]",
    "\n| | |\n|-|-|\n| HP | 3/9 |\n",
    "Élan 李明 🎲. She secretly sings.\t",
    "\n## Equipment\n- Axe\n\t- dull",
    "\n> [!secret]\n> A spy.\n",
    "%% arson %%",
    "\n```dataview\nLIST\n```",
    "\n---\n",
];

const TIMELINES: &[&str] = &[
    "",
    "## Day 1\n### Noon\n- Fog.",
    "### Night (Day 2)\n\nFog.\n\n## Plans\n- War.\n",
    "| Day | Event |\n|-|-|\n| 1 | Fog. |",
    "- **Day 3:** Fog.\n- **Day 1:** Sun.\n",
];

fn note() -> impl Strategy<Value = String> {
    (subsequence(KEYS, 0..=KEYS.len()), subsequence(BLOCKS, 0..=BLOCKS.len()), select(&["", "\n", "\n\n"][..]))
        .prop_map(|(keys, blocks, end)| {
            let front = if keys.is_empty() { String::new() } else { format!("---\n{}\n---\n", keys.join("\n")) };
            front + &blocks.join("\n") + end
        })
}

fn command() -> impl Strategy<Value = Vec<String>> {
    let text = || prop_oneof!["[a-z]{1,8}", "[0-9]{1,3}", r#"[a-zé李 \n\t"'#:,\[\]{}|>%*&!`<\\-]{0,16}"#];
    let key = || select(&["hp", "gold", "status", "mood", "inventory", "conditions", "mana", "narrative_state"][..]);
    let args = |args: &[&str]| args.iter().map(|arg| (*arg).to_owned()).collect::<Vec<_>>();
    prop_oneof![
        3 => (key(), text()).prop_map(move |(key, text)| args(&["set", "--", "Wren", key, &text])),
        1 => text().prop_map(move |item| args(&["set", "Wren", "inventory", &format!("--add={item}")])),
        1 => select(&["Mill", "Ford"][..]).prop_map(move |place| args(&["go", place, "--with", "Odo"])),
        1 => select(&["1", "2", "--all"][..]).prop_map(move |which| args(&["reveal", "Wren", which])),
        1 => (select(&["day", "time"][..]), text()).prop_map(move |(key, text)| args(&["set", "--", key, &text])),
        2 => text().prop_map(move |event| args(&["log", "--", &event])),
        1 => (text(), text()).prop_map(move |(name, about)| args(&["accept", "--as=item", &format!("--about={about}"), "--", &name])),
    ]
}

fn notes(vault: &Vault) -> BTreeMap<String, Vec<u8>> {
    vault.files().into_iter().filter(|(path, _)| !path.starts_with(".canon/")).collect()
}

#[test]
fn edits_followed_by_undo_restore_every_byte() {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(48);
    let config = Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() };
    let saving = select(Encoding::with_line_endings().collect::<Vec<_>>());
    let (made, tried) = (Cell::new(0), Cell::new(0));
    let inputs = (note(), select(TIMELINES), saving, vec(command(), 1..6));
    let outcome = TestRunner::new(config).run(&inputs, |(note, timeline, (encoding, ending), commands)| {
        let saved = |text: &str| encoding.encode(&text.replace('\n', ending));
        let vault = Vault::new().with("Players/Wren.md", saved(&note)).with("Timeline.md", saved(timeline));
        let vault = vault.with("Places/Mill.md", "").with("Places/Ford.md", "").with("People/Odo.md", saved("A cook."));
        let mut states = Vec::new();
        for args in &commands {
            let before = notes(&vault);
            let run = vault.run(&args.iter().map(String::as_str).collect::<Vec<_>>());
            let is_saved = run.stdout.contains("Saved as change");
            prop_assert!([0, 2].contains(&run.code) && is_saved == (notes(&vault) != before), "{run}");
            states.extend(is_saved.then_some(before));
        }
        made.set(made.get() + states.len());
        tried.set(tried.get() + commands.len());
        for before in states.into_iter().rev() {
            vault.run(&["undo"]).exits(0);
            prop_assert_eq!(notes(&vault), before);
        }
        prop_assert!(!vault.path("items").exists());
        Ok(())
    });
    outcome.unwrap();
    println!("{} of {} edits were made", made.get(), tried.get());
    assert!(made.get() * 3 > tried.get() * 2, "too many were refused to prove much");
}
