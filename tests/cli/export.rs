//! `canon export --players`. `leaks.rs` has every form of secret.

use std::collections::BTreeMap;

use crate::support::*;

fn copy(vault: &Vault) -> BTreeMap<String, Vec<u8>> {
    vault.run(&["export", "--players", "../copy"]).exits(0);
    files_under(&vault.path("../copy"))
}

fn copy_of(note: &str) -> String {
    let vault = village().with("npcs/odo.md", note).with("gm/Tansy Roke.md", "A spy.");
    String::from_utf8(copy(&vault).remove("npcs/odo.md").expect("the note is copied")).unwrap()
}

#[test]
fn only_the_secret_goes() {
    let rows = [
        ("---\nstatus:   alive\nsecret: a spy\nage: 9\n---\nA cook.\n", "---\nstatus:   alive\nage: 9\n---\nA cook.\n"),
        ("---\nsecret: a spy\nknown_to: [Tansy]\n---\nA cook.\n", "A cook.\n"),
        ("---\ncolour: \"#f00\" # a spy\n---\nA cook.\n", "---\ncolour: \"#f00\"\n---\nA cook.\n"),
        ("---\nsecret: \"a spy\nfor: the duke\"\nage: 9\n---\nA cook.\n", "---\nage: 9\n---\nA cook.\n"),
        ("A cook.\n\n## Secrets\nA spy.\n\n## Looks\nTall.\n", "A cook.\n\n## Looks\nTall.\n"),
        ("A cook.\n\nSecrets\n-------\nA spy.\n", "A cook.\n"),
        ("A **cook**. [[Cobb Mill|He]] secretly spies. He `hums`.\n", "A **cook**. He `hums`.\n"),
        ("*A cook. He secretly spies.*\n", "*A cook.*\n"),
        ("- A cook.\n- Secretly a spy.\n  - For the duke.\n- Tall.\n", "- A cook.\n- Tall.\n"),
        ("A cook (GM note: a spy) of note. Secret: rich. Very.\n", "A cook of note.\n"),
        ("See [[#Secret Son]].\n\n## Secret Son\nBo.\n", "See ….\n"),
        ("A cook. %% a spy %% Tall.\n", "A cook. Tall.\n"),
        ("A cook.\n> [!gm]\n> A spy.\n\n```\ncode\n```\n", "A cook.\n\n```\ncode\n```\n"),
        ("**Race:** Elf | **Secret:** a spy\nTall.\n", "**Race:** Elf\nTall.\n"),
        ("| Who | Secret | Age |\n|---|---|---|\n| Bo | a spy | 9 |\n", "| Who | Age |\n|---|---|\n| Bo | 9 |\n"),
        ("| Who | Job |\n|-|-|\n| Bo | secretly a spy |\n| Cy | cook |\n", "| Who | Job |\n|-|-|\n| Cy | cook |\n"),
    ];
    each(rows, |(note, copied)| assert_eq!(copy_of(note), copied));
}

#[test]
fn what_the_party_knows_stays() {
    let rows = [
        ("## Secrets\n- A spy.\n- Rich. (known to: party)\n", "## Secrets\n- Rich. (known to: party)\n"),
        ("A cook.\n## His Secret Son\nRich. (known to: Wren)\n\n![[son.png]]\n", "A cook.\nRich. (known to: Wren)\n"),
        ("He secretly spies. He secretly sings. (known to: party)\n", "He secretly sings. (known to: party)\n"),
        ("A cook. %% Rich (known to: party) %% %% a spy %%\n", "A cook. %% Rich (known to: party) %%\n"),
        (
            "---\nsecret: Rich.\nknown_to: [party]\n---\n## Secrets\n- Old.\n- A spy. (known to: Tansy)\n",
            "---\nsecret: Rich.\nknown_to: [party]\n---\n## Secrets\n- Old.\n",
        ),
    ];
    each(rows, |(note, copied)| assert_eq!(copy_of(note), copied));
    let vault = template();
    vault.run(&["reveal", "Behind the Dig", "--all", "--secrets"]).exits(0);
    assert_eq!(copy(&vault)["gm/behind-the-dig.md"], vault.bytes("gm/behind-the-dig.md"));
}

#[test]
fn a_link_names_a_withheld_note_only_if_the_prose_does() {
    let rows = [
        ("He met [[Tansy Roke]] at [[cobb-mill]].\n", "He met … at [[cobb-mill]].\n"),
        ("He met [[Tansy Roke|a stranger]].\n", "He met a stranger.\n"),
        ("He met [her](../gm/Tansy%20Roke.md).\n", "He met her.\n"),
        ("Tansy Roke sells eels. He met [[Tansy Roke]].\n", "Tansy Roke sells eels. He met Tansy Roke.\n"),
        ("Friends:\n- [[Tansy Roke]]\n- [[Nobody Yet]]\n", "Friends:\n- [[Nobody Yet]]\n"),
    ];
    each(rows, |(note, copied)| assert_eq!(copy_of(note), copied));
}

#[test]
fn a_note_keeps_its_encoding_and_line_endings() {
    each(Encoding::with_line_endings(), |(encoding, ending)| {
        let saved = |text: &str| encoding.encode(&text.replace('\n', ending));
        let vault =
            village().with("odo.md", saved("---\nage: 9\nsecret: a spy\n---\nA cook.\n\n%% rich %%\n\nTall.\n"));
        assert_eq!(copy(&vault)["odo.md"], saved("---\nage: 9\n---\nA cook.\n\nTall.\n"));
    });
}

#[test]
fn the_copy_is_a_vault_with_the_same_people_and_the_original_is_untouched() {
    let vault = template();
    let before = vault.files();
    let copied = copy(&vault);
    assert_eq!(vault.files(), before);
    assert_eq!(copied["timeline.md"], before["timeline.md"]);
    assert_eq!(vault.run(&["list", "--secrets", "--vault", "../copy"]).stdout, vault.run(&["list"]).stdout);
}

#[test]
fn what_looks_private_is_for_the_narrator_but_not_for_the_players() {
    let notes = [
        ("2. Private/odo.md", "Odo spies."),
        ("Private thoughts.md", "Odo spies."),
        ("odo.md", "---\npublish: false\n---\nOdo spies."),
    ];
    each(notes, |(path, text)| {
        let vault = village().with(path, text);
        assert!(!copy(&vault).contains_key(path));
        assert_has(&vault.run(&["export", "--lorebook"]).stdout, &["Odo spies."]);
    });
}

#[test]
fn later_scenarios_are_not_named() {
    let files = copy(&crate::import::imported("bell.md"));
    let all: String = files.iter().map(|(path, bytes)| format!("{path} {}", String::from_utf8_lossy(bytes))).collect();
    assert_has(&all, &["Chapter 1"]);
    assert_lacks(&all, &["Chapter 2", "chapter-2", "linchpin"]);
}

#[test]
fn a_note_whose_secret_cannot_be_cut_is_left_out() {
    // Without its link, the heading is a mark that hides what follows.
    let vault = village().with("gm/Rooms.md", "Bare.").with("npcs/odo.md", "A cook.\n\n## Private [[Rooms]]\nA spy.\n");
    let run = vault.run(&["export", "--players", "../copy"]).exits(0);
    assert_line(&run.stderr, &["warning", "npcs/odo.md", "left out"]);
    assert!(!vault.path("../copy/npcs").exists());
}

#[test]
fn it_counts_what_was_left_out_and_names_it_on_request() {
    let vault = template();
    let counted = vault.run(&["export", "--players", "../copy", "--dry-run"]).exits(0).stdout;
    assert_line(&counted, &["1", "secret"]);
    assert_lacks(&counted, &["behind-the-dig"]);
    assert!(!vault.path("../copy").exists());
    let report = vault.json(&["export", "--players", "../copy", "--list"]);
    assert_eq!(report["left_out"][0]["paths"][0], "gm/behind-the-dig.md");
}

#[test]
fn the_folder_must_be_empty_and_outside_the_vault() {
    let vault = village().with("../full/old.md", "Old.");
    let before = files_under(&vault.path(".."));
    let rows = [
        ("../full", "not empty"),
        ("..", "not empty"),
        ("../full/old.md", "as a folder"),
        (".", "inside the vault"),
        ("handout/new", "inside the vault"),
        ("../vault/new", "inside the vault"),
        ("../new/../vault/new", ".."),
    ];
    each(rows, |(folder, why)| vault.run(&["export", "--players", folder]).refuses(&[why]));
    let after = files_under(&vault.path("..")).into_iter().filter(|(path, _)| !path.starts_with("cache"));
    assert!(after.eq(before));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_not_followed() {
    let vault = village().with("../outside.png", "private").with("odo.md", "A cook. ![[odo.png]]");
    std::os::unix::fs::symlink(vault.path("../outside.png"), vault.path("odo.png")).unwrap();
    std::os::unix::fs::symlink(vault.path("pcs"), vault.path("../way-in")).unwrap();
    vault.run(&["export", "--players", "../way-in/copy"]).refuses(&["inside the vault"]);
    assert!(!copy(&vault).contains_key("odo.png"));
}

#[test]
fn prep_stays_behind_even_if_it_is_marked_as_a_played_session_is() {
    let session = "---\ntype: session\ncanon: false\n---\nThe bridge falls.\n";
    let vault = village().with("prep/five.md", session).with("sessions/four.md", session);
    vault.run(&["export", "--players", "../copy"]).exits(0);
    assert_eq!(["prep/five.md", "sessions/four.md"].map(|it| vault.path("../copy").join(it).exists()), [false, true]);
}
