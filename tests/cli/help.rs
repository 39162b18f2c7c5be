//! `canon --help` and `canon completions`.

use crate::support::*;

#[test]
fn the_help_groups_the_commands_by_job() {
    let help = Vault::new().run(&["--help"]).exits(0).stdout;
    let group = |job: &str| help.split("\n\n").find(|group| group.starts_with(job)).unwrap_or_default();
    let names = |job| group(job).lines().skip(1).filter_map(|row| row.split_whitespace().next()).collect::<Vec<_>>();
    assert_eq!(names("Ground and check:"), ["context", "check", "rules"]);
    assert_eq!(names("Change canon:"), ["go", "set", "accept", "respell", "reveal", "log", "undo"]);
    assert_line(group("Play:"), &["roll", "Roll dice"]);
    assert_has(&help, &["Options:", "--vault", "--format", "--version"]);
    assert_lacks(&help, &["\u{1b}", "Commands:"]);
}

#[test]
fn a_command_keeps_its_own_help() {
    let help = Vault::new().run(&["help", "go"]).exits(0).stdout;
    assert_has(&help, &["<PLACE>", "--alone", "Examples:", "canon go the docks"]);
    assert_lacks(&help, &["Know the vault"]);
}

#[test]
fn each_shell_has_completions_for_commands_and_options() {
    let vault = Vault::new().with("canon.yaml", "[unreadable");
    each(["bash", "zsh", "fish", "powershell", "elvish"], |shell| {
        let run = vault.run(&["completions", shell]).exits(0);
        assert_has(&run.stdout, &["canon", "context", "reveal", "dry-run", "budget"]);
        assert_eq!(run.stderr, "");
        assert_eq!(text(&vault.json(&["completions", shell])["script"]).trim_end(), run.stdout.trim_end());
    });
    vault.run(&["completions", "tcsh"]).refuses(&["tcsh", "bash", "fish"]);
}

#[test]
fn a_likely_slip_gets_a_hint() {
    let vault = template()
        .with("tuesday.md", "Try the Rusty Anchor.")
        .with("one.yaml", "name: a\nreply: Rain.\n")
        .with("s.yaml", "- reply: Rain.\n")
        .with("other/canon.yaml", "")
        .with("other/s.yaml", "- reply: Rain.\n");
    let rows: [(&[&str], &str); 8] = [
        (&["check", "tuesday.md"], "take it for canon"),
        (&["check", "Elara waves at you."], "pipe it in"),
        (&["test", "one.yaml"], "list of cases"),
        (&["test", "campaign.md"], "this is a note"),
        (&["test", "s.yaml", "--model", "manual"], "--live"),
        (&["test", "other/s.yaml"], "--vault"),
        (&["set", "Gareth", "status", "ded", "--dry-run"], "did you mean `dead`"),
        (&["set", "Gareth", "hp", "--remove", "1"], "has no `hp`"),
    ];
    each(rows, |(args, hint)| assert_has(&vault.run(args).stderr, &[hint]));
    assert_eq!(vault.block(&["I", "go", "to", "the", "docks"]), vault.block(&["I go to the docks"]));
}
