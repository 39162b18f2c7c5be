//! `canon list`, `show`, `search` and `doctor`, and how the vault is found.

use serde_json::json;

use crate::support::*;

#[test]
fn list_follows_the_contract() {
    let vault = template();
    let answer = vault.json(&["list"]);
    let bram = items(&answer["entities"]).iter().find(|entity| entity["name"] == "Bram Hallick").unwrap();
    assert_eq!(
        ["kind", "path", "aliases", "status"].map(|key| bram[key].clone()),
        [json!("npc"), json!("npcs/bram-hallick.md"), json!(["Bram"]), json!("dead")]
    );
    assert_line(&vault.run(&["list"]).exits(0).stdout, &["Bram Hallick", "npc", "dead", "npcs/bram-hallick.md"]);
}

#[test]
fn list_filters_by_kind() {
    let vault = template();
    assert_eq!(vault.names("pc"), ["Jake"]);
    assert_eq!(
        sorted(&vault.json(&["list", "--kind", "item"])["entities"], "path"),
        ["items/glowing-fragment.md", "items/stolen-token.md"]
    );
    vault.run(&["list", "--kind", "locaton"]).refuses(&["locaton", "location"]);
}

#[test]
fn the_vault_is_the_flag_then_the_variable_then_the_folder() {
    let vault = village().with("../by-flag/pcs/Flagg.md", "A scout.").with("../by-variable/pcs/Varya.md", "A bard.");
    let lead = |args: &[&str]| {
        let mut command = vault.command(&[&["list", "--kind", "pc", "--format", "json"], args].concat());
        command.env("CANON_VAULT", "../by-variable");
        sorted(&Run::of(command, "").json()["entities"], "name")
    };
    assert_eq!(lead(&["--vault", "../by-flag"]), ["Flagg"]);
    assert_eq!(lead(&[]), ["Varya"]);
    assert_eq!(vault.names("pc"), ["Wren"]);
}

#[test]
fn the_nearest_marked_folder_upward_is_the_vault() {
    each(["canon.yaml", "campaign.md", ".obsidian/app.json"], |mark| {
        let vault = Vault::new().with(mark, "").with("world/npcs/Odo.md", "A beekeeper.");
        let mut command = vault.command(&["list", "--format", "json"]);
        command.current_dir(vault.path("world/npcs"));
        assert_eq!(column(&Run::of(command, "").json()["entities"], "path"), ["world/npcs/Odo.md"]);
    });
}

#[test]
fn a_missing_vault_cannot_run() {
    let vault = Vault::new();
    each(
        [&["list"][..], &["show", "Odo"], &["search", "bee"], &["doctor"], &["context"], &["check"], &["watch"]],
        |args| {
            let run = vault.run(&[args, &["--vault", "mislaid"]].concat()).exits(2);
            assert_eq!(run.stdout, "");
            assert_has(&run.stderr, &["mislaid"]);
        },
    );
}

#[test]
fn show_takes_any_form_of_reference() {
    let vault = template();
    let references = ["gilded-quill", "The Gilded Quill", "gilded quill", "the Quill", "bookshop", "[[gilded-quill]]"];
    each(references, |name| assert_eq!(vault.json(&["show", name])["path"], "locations/gilded-quill.md"));
    vault.run(&["show", "Marlina"]).refuses(&["Marlina", "Marlena"]);
}

#[test]
fn an_ambiguous_reference_lists_the_candidates() {
    let vault = village().with("npcs/Odo Marsh.md", "A beekeeper.").with("npcs/Odo Fenn.md", "A thatcher.");
    vault.run(&["show", "Odo"]).refuses(&["Odo Marsh", "Odo Fenn"]);
}

#[test]
fn show_gives_each_facts_source() {
    let vault = village().with("npcs/Odo.md", "---\nstatus: missing\n---\n# Odo\n\n**Race:** Gnome\n");
    let shown = vault.run(&["show", "Odo"]).exits(0).stdout;
    assert_has(&shown, &["npcs/Odo.md"]);
    assert_line(&shown, &["status", "missing", "2"]);
    assert_line(&shown, &["species", "Gnome", "6"]);
}

#[test]
fn search_finds_the_passage_and_its_line() {
    let vault = template();
    let searches = [
        ("driftwood", "locations/the-salty-sigil.md", "driftwood"),
        ("CARDIGANS", "npcs/jorah.md", "cardigan"),
        ("pine lightning", "timeline.md", "split by lightning"),
    ];
    each(searches, |(words, path, passage)| {
        let best = vault.json(&["search", words])["results"][0].take();
        assert_eq!((&best["path"], &best["line"]), (&json!(path), &json!(vault.line_of(path, passage))));
        assert_has(text(&best["text"]), &[passage]);
    });
    assert_eq!(items(&vault.json(&["search", "Jake", "--limit", "3"])["results"]).len(), 3);
    assert_eq!(vault.json(&["search", "xylophone"])["results"], json!([]));
}

#[test]
fn search_takes_punctuation_as_text_and_sees_each_edit() {
    let vault = village().with("npcs/Odo.md", "He keeps bees.");
    assert_eq!(column(&vault.json(&["search", "\"bees: (AND*"])["results"], "path"), ["npcs/Odo.md"]);
    vault.write("npcs/Odo.md", "He keeps hens.");
    assert_eq!(vault.json(&["search", "bees"])["results"], json!([]));
    assert_eq!(column(&vault.json(&["search", "hens"])["results"], "path"), ["npcs/Odo.md"]);
}

#[test]
fn doctor_finds_the_template_healthy() {
    assert_eq!(template().json(&["doctor"])["problems"], json!([]));
}

#[test]
fn doctor_names_each_problem_with_its_place() {
    let notes = [
        ("npcs/Odo.md", "---\nlocation: Cob Mill\n---\n", &["npcs/Odo.md:2", "Cob Mill", "Cobb Mill"][..]),
        ("npcs/Odo.md", "# Odo\n\nHe fears [[The Grey Heron]].\n", &["npcs/Odo.md:3", "Grey Heron"]),
        ("npcs/Odo.md", "---\nstatus: active\naliases: [Smoky\n---\n", &["npcs/Odo.md:3"]),
        ("npcs/Wren.md", "A namesake.\n", &["npcs/Wren.md", "pcs/wren.md"]),
    ];
    each(notes, |(path, note, words)| {
        let vault = village().with(path, note);
        assert_line(&vault.run(&["doctor"]).stdout, words);
        assert_eq!(items(&vault.run_json(&["doctor"]).json()["problems"]).len(), 1);
    });
}

#[test]
fn doctor_says_what_was_understood_skipped_and_lacking() {
    let vault = village()
        .with("People/Odo.md", "---\nlocation: Cobb Mill\n---\nA beekeeper.\n")
        .with("Templates/Person.md", "---\ntype: npc\n---\n");
    let shown = vault.run(&["doctor"]).exits(0).stdout;
    assert_line(&shown, &["npc", "1", "folder"]);
    assert_line(&shown, &["Templates/Person.md"]);
    assert_line(&shown, &["Odo", "voice"]);
}

#[test]
fn doctor_stays_readable_on_a_thousand_notes() {
    let vault = (0..1000).fold(village(), |vault, n| {
        vault.with(&format!("npcs/Reaper {n}.md"), format!("---\nlocation: Field {n}\n---\nOwns [[Scythe {n}]].\n"))
    });
    let shown = vault.run(&["doctor"]).exits(1).stdout;
    assert!(shown.lines().count() <= 60, "{shown}");
    assert_has(&vault.run(&["doctor", "--all"]).stdout, &["Field 999", "Scythe 999"]);
}

#[test]
fn a_mistake_in_the_settings_is_named_with_its_line_and_mend() {
    let settings = [
        ("version: 1\nbugdet: 10\n", &["canon.yaml:2", "budget"][..]),
        ("version: 1\nbudget: plenty\n", &["canon.yaml:2", "number"]),
        ("version: 99\n", &["canon.yaml:1", "upgrade"]),
        ("rules:\n  ded-npc: off\n", &["canon.yaml:2", "dead-npc"]),
        ("rules:\n  dead-npc: loud\n", &["canon.yaml:2", "warning"]),
        ("kinds:\n  locaton: [maps]\n", &["canon.yaml:2", "location"]),
        ("keys:\n  vioce: [patter]\n", &["canon.yaml:2", "voice"]),
        ("era: medeival\n", &["canon.yaml:1", "medieval"]),
        ("lead: Wrenn\n", &["canon.yaml:1", "Wren"]),
        ("exclude: ['[a']\n", &["canon.yaml:1", "[a"]),
        ("campaign: mislaid\n", &["canon.yaml:1", "mislaid"]),
        ("campaign: ..\n", &["canon.yaml:1"]),
    ];
    each(settings, |(settings, words)| village().with("canon.yaml", settings).run(&["doctor"]).refuses(words));
}

#[test]
fn a_path_is_matched_by_whole_steps() {
    let vault = village().with("npcs/wren.md", "# Wren\nA namesake.").with("npcs/bo.md", "A cook.");
    assert_has(&vault.run(&["show", "pcs/wren"]).exits(0).stdout, &["cobb"]);
    vault.run(&["show", "pcs/bo"]).exits(2);
}

#[test]
fn a_markdown_link_is_decoded_and_may_name_either_kind_of_note() {
    let vault = village()
        .with("locations/Café Noir.markdown", "Dark.")
        .with("npcs/ann.md", "She likes [that place](../locations/Caf%C3%A9%20Noir.markdown) and [this](Nowhere.md).");
    let said = vault.run(&["doctor", "--all"]).stdout;
    assert_has(&said, &["Nowhere"]);
    assert_lacks(&said, &["called `Caf"]);
}

#[test]
fn a_name_that_a_mac_stored_in_pieces_is_found() {
    let vault = village().with("npcs/\u{1112}\u{1169}\u{11bc}\u{1100}\u{1175}\u{11af}.md", "Sells amber.");
    assert_has(&vault.block(&["I ask about 홍길."]), &["amber"]);
}
