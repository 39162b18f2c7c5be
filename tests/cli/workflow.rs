//! Nothing in a vault, a reply or an argument can give a CI runner a command.

use crate::play::{narrator, play};
use crate::support::*;

const TRAP: &str = "x\n::error::forged\n  ::add-mask::forged ##[error]forged";

#[track_caller]
fn assert_defused(run: &Run) {
    let is_ours = |line: &str| line.starts_with("::error file=") || line.starts_with("::warning file=");
    let is_live = |line: &str| (line.trim_start().starts_with("::") && !is_ours(line)) || line.contains("##[");
    assert!(![&run.stdout, &run.stderr].iter().any(|text| text.lines().any(is_live)), "{run}");
    assert_has(&run.all(), &["forged"]);
}

#[test]
fn a_name_with_a_line_break_starts_no_command() {
    let [reply, suite] = ["md", "yaml"].map(|extension| format!("../{TRAP}.{extension}"));
    let vault = template()
        .with(&format!("npcs/{TRAP}.md"), "---\nname: Odo\nhp: [\n---\nA ferryman.\n")
        .with(&reply, "> I wait.\n\nBram Hallick says: \"hello\".\n")
        .with(&suite, "- { reply: Rain., must_contain: sun }\n");
    let commands: [&[&str]; 13] = [
        &["list"],
        &["doctor"],
        &["search", "ferryman"],
        &["check", &reply],
        &["check", &reply, "--format", "github"],
        &["audit", &reply],
        &["test", &suite],
        &["test", &suite, "--format", "github"],
        &["test", &suite, "--list"],
        &["export", "--lorebook"],
        &["show", TRAP],
        &["list", "--kind", TRAP],
        &["doctor", TRAP],
    ];
    each(commands, |args| assert_defused(&vault.run(args)));
    let listed = vault.run_json(&["list"]);
    assert_defused(&listed);
    assert!(column(&listed.json()["entities"], "path").contains(&format!("npcs/{TRAP}.md").as_str()));
}

#[test]
fn nor_does_a_reply_or_a_prompt() {
    assert_defused(&play(&template(), &narrator(&[TRAP]), &["--guard", "off"], &["I wait."]));
    let vault = template().with("prompts/narrator.md", TRAP);
    assert_defused(&vault.pipe(&["play", "--model", "manual"], "I wait.\nRain.\n.\n"));
}
