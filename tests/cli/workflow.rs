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

/// Runs the step of `action.yml` that checks a vault, as a runner would.
#[cfg(unix)]
fn action(vault: &Vault, checks: &str) -> Run {
    let action: serde_json::Value =
        serde_yaml::from_str(&std::fs::read_to_string(project("action.yml")).unwrap()).unwrap();
    let step = items(&action["runs"]["steps"]).iter().find(|step| step["name"] == "Check the vault").unwrap();
    let canon = vault.command(&[]);
    std::fs::create_dir_all(vault.path("../temp/canon/bin")).unwrap();
    _ = std::os::unix::fs::symlink(canon.get_program(), vault.path("../temp/canon/bin/canon"));
    let mut shell = std::process::Command::new("bash");
    shell.args(["-eo", "pipefail", "-c", text(&step["run"])]).current_dir(vault.root());
    shell.envs(canon.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.envs([("CANON_VAULT", "."), ("CHECKS", checks)]);
    shell.env("RUNNER_TEMP", vault.path("../temp")).env("GITHUB_STEP_SUMMARY", vault.path("../summary"));
    Run::of(shell, "")
}

#[cfg(unix)]
#[test]
fn the_action_finds_transcripts_in_any_folder_and_says_what_it_skips() {
    let vault = village();
    assert_has(&action(&vault, "test audit").exits(0).stderr, &["nothing was tested", "nothing was audited"]);
    vault.write("Sessions/First Night.md", "---\ntype: transcript\n---\n> I wait.\n\nZorvath Grell waves at you.\n");
    let run = action(&vault, "audit doctor").exits(1);
    assert_line(&run.stdout, &["::error file=Sessions/First Night.md", "Zorvath"]);
    assert_has(&vault.read("../summary"), &["Zorvath"]);
    assert_has(&action(&vault, "adit").exits(1).stderr, &["no check called adit"]);
}
