//! `undo` and the journal: later edits, kills, other processes and journals that are not ours.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

const JAKE: &str = "pcs/jake.md";

fn edit(vault: &Vault, path: &str, old: &str, new: &str) {
    assert_has(&vault.read(path), &[old]);
    vault.write(path, vault.read(path).replace(old, new));
}

#[test]
fn changes_are_listed_and_undone_by_number_or_latest_first() {
    let vault = template();
    vault.run(&["undo"]).refuses(&["no change to undo"]);
    assert!(!vault.path(".canon").exists());
    let before = vault.read(JAKE);
    for (key, value) in [("hp", "1"), ("max_hp", "2"), ("gold", "3")] {
        vault.run(&["set", "Jake", key, value]).exits(0);
    }
    vault.run(&["undo", "2"]).exits(0);
    assert_has(&vault.read(JAKE), &["hp: 1\nmax_hp: 13\ngold: 3\n"]);
    let listed = vault.json(&["undo", "--list"])["changes"].take();
    let states: Vec<_> = items(&listed).iter().map(|entry| json!([entry["id"], entry["undone"]])).collect();
    assert_eq!(json!(states), json!([[3, false], [2, true], [1, false]]));
    vault.run(&["undo", "2"]).refuses(&["already been undone"]);
    vault.run(&["undo", "9"]).refuses(&["no change 9"]);
    assert_eq!([vault.json(&["undo"])["id"].take(), vault.json(&["undo"])["id"].take()], [3, 1]);
    assert_eq!(vault.read(JAKE), before);
}

#[test]
fn undo_keeps_a_later_edit_elsewhere_in_the_note() {
    let vault = template();
    let expected = vault.read(JAKE).replace("gold: 50", "gold: 9\nxp: 1") + "- Sleep.\n";
    vault.run(&["go", "docks"]).exits(0);
    edit(&vault, JAKE, "gold: 50", "gold: 9\nxp: 1");
    edit(&vault, JAKE, "trust.\n", "trust.\n- Sleep.\n");
    vault.run(&["undo"]).exits(0);
    assert_eq!(vault.read(JAKE), expected);
}

#[test]
fn undo_refuses_whole_when_a_later_edit_meets_it() {
    let rows: &[(&[&str], &str, &str, &str)] = &[
        (&["go", "docks", "--with", "Gareth"], "npcs/gareth.md", "location: docks", "location: seagate"),
        (&["accept", "Odo", "--as", "npc"], "npcs/odo.md", "# Odo\n", "# Odo\nMy own words.\n"),
        (&["log", "--day", "6", "Rain."], "timeline.md", "- Rain.\n", "- Rain.\n- Hail.\n"),
        (&["log", "Rain."], "timeline.md", "- Rain.\n", "- Rain.\n  - Heavy.\n"),
    ];
    each(rows, |(args, path, old, new)| {
        let vault = template();
        vault.run(args).exits(0);
        edit(&vault, path, old, new);
        let before = vault.files();
        vault.run(&["undo"]).refuses(&[path, "edited"]);
        assert!(vault.files() == before);
    });
}

#[test]
fn undo_refuses_while_a_new_note_lives_under_another_name() {
    let rows = [("npcs/odo-brandt.md", ""), ("people/odo.md", ""), ("npcs/ferryman.md", "He rows.\n")];
    each(rows, |(path, more)| {
        let vault = template();
        vault.run(&["accept", "Odo", "--as", "npc"]).exits(0);
        vault.write(path, vault.read("npcs/odo.md") + more);
        fs::remove_file(vault.path("npcs/odo.md")).unwrap();
        vault.run(&["undo", "--dry-run"]).refuses(&["npcs/odo.md", "renamed or moved"]);
        vault.run(&["undo"]).refuses(&["npcs/odo.md", "renamed or moved"]);
        assert_eq!(vault.json(&["undo", "--list"])["changes"][0]["undone"], false);

        fs::remove_file(vault.path(path)).unwrap();
        let said = vault.run(&["undo"]).exits(0).all();
        assert_has(&said, &["npcs/odo.md could not be found"]);
        assert_lacks(&said, &["already back"]);
    });
}

#[test]
fn a_kill_between_any_two_steps_is_settled_by_the_next_writer() {
    let paths = [JAKE, "npcs/gareth.md"];
    let rows = [false, true].into_iter().flat_map(|is_undo| (0..=2).map(move |written| (is_undo, written)));
    each(rows, |(is_undo, written)| {
        let vault = template();
        let old = paths.map(|path| vault.read(path));
        vault.run(&["go", "docks", "--with", "Gareth"]).exits(0);
        let new = paths.map(|path| vault.read(path));
        let (from, to) = if is_undo { (&new, &old) } else { (&old, &new) };
        let mut record: Value = serde_json::from_str(&vault.read(".canon/000001.json")).unwrap();
        record["is_undo"] = is_undo.into();
        for (at, path) in paths.iter().enumerate() {
            record["writes"][at] = json!({ "path": path, "before": from[at], "after": to[at] });
            vault.write(path, if at < written { &to[at] } else { &from[at] });
        }
        if !is_undo {
            fs::remove_file(vault.path(".canon/000001.json")).unwrap();
        }
        vault.write(".canon/pending.json", record.to_string());
        vault.write("npcs/.canon-draft", "half a no");

        vault.run(&["set", "day", "6"]).exits(0);
        assert_eq!(&paths.map(|path| vault.read(path)), if written == 0 { from } else { to });
        assert!(!vault.path("npcs/.canon-draft").exists());
        while vault.run(&["undo"]).code == 0 {}
        assert_eq!(paths.map(|path| vault.read(path)), old);
    });
}

#[test]
fn writers_at_once_lose_nothing() {
    let vault = template();
    let before = vault.read(JAKE);
    let things = ["rope", "lamp", "oil", "chalk", "bell", "net"];
    let start = |thing| vault.command(&["set", "Jake", "inventory", "--add", thing]).stdout(Stdio::null()).spawn();
    for child in things.map(start) {
        assert!(child.unwrap().wait().unwrap().success());
    }
    assert_line(&vault.read(JAKE), &things);
    for _ in things {
        vault.run(&["undo"]).exits(0);
    }
    assert_eq!(vault.read(JAKE), before);
}

/// Starts all of the commands before waiting for any, and gives their exit codes.
fn at_once(vault: &Vault, commands: &[&[&str]]) -> Vec<i32> {
    std::thread::scope(|scope| {
        let runs: Vec<_> = commands.iter().map(|args| scope.spawn(|| vault.run(args).code)).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    })
}

#[test]
fn equal_changes_at_once_each_count() {
    let vault = template();
    let (earn, spend, note): (&[&str], &[&str], &[&str]) =
        (&["set", "Jake", "gold", "--add", "3"], &["set", "Jake", "gold", "--remove", "1"], &["log", "A gull cries."]);
    let commands = [earn, earn, spend, note, earn, &["go", "docks"], spend, note, &["go", "north gate"], earn];
    assert_eq!(at_once(&vault, &commands), [0; 10]);
    assert_has(&vault.read(JAKE), &["gold: 60\n"]);
    assert_eq!(vault.read("timeline.md").matches("A gull cries.").count(), 2);
}

#[test]
fn of_rivals_for_one_thing_only_one_succeeds() {
    let vault = template();
    let accepts = ["npc", "item", "faction", "location"].map(|kind| ["accept", "Tarn", "--as", kind]);
    let sell: &[&str] = &["set", "Jake", "inventory", "--remove", "spellbook"];
    let splurge: &[&str] = &["set", "Jake", "gold", "--remove", "30"];
    each([accepts.each_ref().map(|args| &args[..]), [sell; 4], [splurge; 4]], |rivals| {
        assert_eq!(at_once(&vault, &rivals).iter().filter(|code| **code == 0).count(), 1);
    });
}

#[test]
fn cases_added_to_one_suite_at_once_are_all_kept() {
    let vault = template().with("night.md", format!("---\ncanon: false\n---\n{}", "> I wait.\n\nRain.\n\n".repeat(6)));
    let adds = ["1", "2", "3", "4", "5", "6"].map(|turn| ["test", "--add-from", "night.md", "--turn", turn]);
    assert_eq!(at_once(&vault, &adds.each_ref().map(|args| &args[..])), [0; 6]);
    assert_eq!(vault.json(&["test"])["passed"], 6);
}

#[test]
fn a_refusal_leaves_no_journal() {
    let vault = template();
    vault.run(&["go", "Atlantis"]).exits(2);
    vault.run(&["set", "Jake", "gold", "50"]).exits(0);
    assert!(!vault.path(".canon").exists());
}

#[test]
fn a_failed_write_takes_back_those_before_it() {
    let vault = template();
    let before = vault.read(JAKE);
    let mut permissions = fs::metadata(vault.path("npcs/gareth.md")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(vault.path("npcs/gareth.md"), permissions).unwrap();
    vault.run(&["go", "docks", "--with", "Gareth"]).refuses(&["npcs/gareth.md", "read-only"]);
    assert_eq!(vault.read(JAKE), before);
    vault.run(&["undo"]).refuses(&["no change to undo"]);
}

#[test]
fn a_later_or_damaged_journal_is_refused() {
    each([(r#"{"version":2,"shape":"new"}"#, "upgrade canon"), ("{\"vers", "damaged")], |(record, reason)| {
        let vault = template().with(".canon/000001.json", record);
        for args in [&["undo"][..], &["undo", "--list"], &["set", "Jake", "hp", "1"]] {
            vault.run(args).refuses(&[".canon/000001.json", reason]);
        }
    });
}

#[test]
fn a_journal_can_name_only_the_vault_s_notes() {
    each(["../outside.md", ".obsidian/plugin.md", "run.sh"], |path| {
        let write = json!({ "path": path, "before": "planted", "after": null });
        let record =
            json!({ "version": 1, "id": 1, "summary": "", "is_undo": false, "folders": [], "writes": [write] });
        let vault = village().with(".canon/000001.json", record.to_string());
        vault.run(&["undo"]).refuses(&[path]);
        assert!(!vault.path(path).exists());
    });
}

#[cfg(unix)]
#[test]
fn permissions_are_kept_and_links_are_not_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let vault = village().with("../outside/keep.txt", "");
    let mode = |path| fs::metadata(vault.path(path)).unwrap().permissions().mode() & 0o777;
    fs::set_permissions(vault.path("pcs/wren.md"), fs::Permissions::from_mode(0o640)).unwrap();
    vault.run(&["set", "Wren", "hp", "1"]).exits(0);
    assert_eq!([mode("pcs/wren.md"), mode(".canon/000001.json")], [0o640, 0o600]);

    symlink(vault.path("../outside"), vault.path("npcs")).unwrap();
    symlink(vault.path("../outside/new.md"), vault.path("timeline.md")).unwrap();
    vault.run(&["accept", "Odo", "--as", "npc"]).refuses(&["link"]);
    vault.run(&["log", "Rain."]).refuses(&["link"]);
    fs::remove_dir_all(vault.path(".canon")).unwrap();
    symlink(vault.path("../outside"), vault.path(".canon")).unwrap();
    vault.run(&["set", "Wren", "hp", "2"]).refuses(&["link"]);
    assert_eq!(fs::read_dir(vault.path("../outside")).unwrap().count(), 1);
}
