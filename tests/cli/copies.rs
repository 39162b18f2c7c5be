//! What a sync tool or a merge leaves behind is named, and otherwise as if it were not there.

use crate::support::*;

const NOW: &str = "---\ntype: npc\nstatus: dead\n---\n# Odo\n\nHe rows the ferry.\n\n## Secrets\nHe hoards marzipan.\n";
const OLD: &str = "---\ntype: npc\nlocation: cobb-mill\n---\n# Odo\n\nHe rows the ferry.\n\nHe hoards marzipan.\n";

#[track_caller]
fn assert_secret_is_kept(vault: &Vault) {
    assert_lacks(&vault.block(&["What does Odo hoard?"]), &["marzipan"]);
    assert_lacks(&vault.run(&["export", "--lorebook"]).exits(0).stdout, &["marzipan"]);
    vault.run(&["export", "--players", "../out"]).exits(0);
    assert_lacks(
        &String::from_utf8_lossy(&files_under(&vault.path("../out")).into_values().collect::<Vec<_>>().concat()),
        &["marzipan"],
    );
}

#[test]
fn a_stale_copy_is_named_and_neither_outranks_nor_leaks() {
    let rows = [
        ("npcs/Odo (Conflicted copy Tablet 203104050910).md", ""),
        ("npcs/Odo 2.md", ""),
        ("npcs/Odo (1).md", ""),
        ("npcs - Copy/Odo.md", ""),
        ("logseq/version-files/base/pages/Odo.md", "logseq/version-files: "),
    ];
    each(rows, |(copy, folder)| {
        let vault = village().with("npcs/Odo.md", NOW).with(copy, OLD).with("lore/ferry.md", "[[Odo]] rows it.\n");
        let run = vault.pipe(&["check"], "Odo smiles and waves.").exits(1);
        assert_has(&run.stdout, &["dead-npc"]);
        assert_line(&run.stderr, &["warning", if folder.is_empty() { copy } else { folder }, "skipped"]);
        assert_eq!(vault.names("npc"), ["Odo"]);
        assert_secret_is_kept(&vault);
        assert_eq!(vault.read("../out/lore/ferry.md"), "[[Odo]] rows it.\n");
    });
}

#[test]
fn a_copy_does_not_slip_past_a_pattern_that_names_its_original() {
    each(["secret", "exclude"], |key| {
        let vault = village().with("canon.yaml", format!("{key}: [npcs/Odo.md]\n"));
        assert_secret_is_kept(&vault.with("npcs/Odo.md", OLD).with("npcs/Odo 2.md", OLD));
    });
}

#[test]
fn an_unfinished_merge_is_skipped() {
    let merge = "# Odo\n<<<<<<< HEAD\nHe hoards marzipan.\n=======\n## Secrets\nHe hoards marzipan.\n>>>>>>> main\n";
    let vault = village().with("npcs/Odo.md", merge);
    assert_line(&vault.run(&["list"]).stderr, &["npcs/Odo.md", "merge conflict"]);
    assert_secret_is_kept(&vault);
}

#[test]
fn a_numbered_note_of_its_own_stays() {
    let vault = village().with("npcs/Guard.md", "Stands watch.\n").with("npcs/Guard 2.md", "Stands watch.\n");
    vault.write("npcs/Odo.md", "He rows the ferry.\n");
    vault.run(&["accept", "Odo 2", "--as", "npc"]).exits(0);
    assert_eq!(vault.names("npc"), ["Guard", "Guard 2", "Odo", "Odo 2"]);
    assert_eq!(vault.run(&["list"]).stderr, "");
}

#[test]
fn a_copy_of_a_transcript_is_not_audited() {
    let transcript = "---\ntype: transcript\ncanon: false\n---\n> I wait.\n\nRain.\n";
    let vault = village().with("sessions/play-1.md", transcript).with("sessions/play-1 (1).md", transcript);
    assert_eq!(items(&vault.json(&["audit"])["sessions"]).len(), 1);
}
