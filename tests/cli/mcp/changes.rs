//! The tools that write, and what they must never tell or take back.

use serde_json::json;

use super::client::Client;
use crate::support::*;

const SECRET: &str = "He hoards amber under the chapel floor.";

fn with_secrets() -> Vault {
    village()
        .with("pcs/wren.md", "---\ntype: pc\n---\n# Wren\n\n**Location:** Cobb Mill %% a cobalt tracker follows %%\n")
        .with("locations/Old Ford.md", "Shallow and stony.")
        .with("npcs/Odo.md", format!("# Odo\n\nA beekeeper.\n\n## Secrets\n- {SECRET}\n- He fears saffron geese.\n"))
        .with("npcs/Ann.md", "A smith.")
        .with("secrets/npcs/Tansy Pewter.md", "She poisons the village well every third night.")
}

#[test]
fn a_tool_changes_the_notes_as_its_command_does() {
    let (served, typed) = (template(), template());
    let mut client = Client::start(&served, &["--write", "--secrets"]);
    let rows = [
        ("go", json!({ "place": "docks", "dry_run": true }), &["docks", "-n"][..]),
        ("go", json!({ "place": "docks", "with": ["Gareth"] }), &["docks", "--with=Gareth"]),
        ("go", json!({ "place": "docks" }), &["docks"]),
        ("go", json!({ "place": "north gate", "with": [] }), &["north gate", "--alone"]),
        ("log", json!({ "event": "Rain.", "day": "4", "time": "night" }), &["Rain.", "--day=4", "--time=night"]),
        (
            "accept",
            json!({ "name": "Odo Brandt", "kind": "npc", "about": "A ferryman.", "at": "docks" }),
            &["Odo Brandt", "--as=npc", "--about=A ferryman.", "--at=docks"],
        ),
        ("reveal", json!({ "name": "Elara" }), &["Elara"]),
        ("reveal", json!({ "name": "Elara", "number": 2, "to": ["Pim"] }), &["Elara", "2", "--to=Pim"]),
        ("reveal", json!({ "name": "Behind the Dig", "all": true }), &["Behind the Dig", "--all"]),
        ("undo", json!({ "dry_run": true }), &["-n"]),
        ("undo", json!({}), &[]),
        ("undo", json!({ "id": 3 }), &["3"]),
    ];
    for (tool, arguments, args) in rows {
        assert_eq!(client.call(tool, arguments), typed.json(&[&[tool, "--secrets"], args].concat()), "{tool} {args:?}");
        assert_eq!(served.files(), typed.files());
    }
    assert_has(&client.refusal("reveal", json!({ "name": "Elara", "number": 1, "all": true })), &["just one"]);
}

#[test]
fn nothing_is_written_without_the_flag() {
    let vault = template();
    let before = vault.files();
    let mut client = Client::start(&vault, &["--secrets"]);
    assert_has(text(&client.attempt("go", json!({ "place": "docks" }))["error"]["message"]), &["--write"]);
    assert_eq!(vault.files(), before);
}

#[test]
fn no_answer_or_error_tells_a_secret() {
    let vault = with_secrets();
    vault.run(&["reveal", "Tansy Pewter", "1", "--to", "Ann"]).exits(0);
    let mut client = Client::start(&vault, &["--write"]);
    client.request("prompts/get", json!({ "name": "narrator" }));
    client.call("context", json!({ "message": "What does Odo hoard or fear?", "with": ["Odo"] }));
    client.call("search", json!({ "query": "Odo hoards fears poisons tracker" }));
    client.call("list", json!({}));
    client.call("show", json!({ "name": "Odo" }));
    let leak = client.call("check", json!({ "draft": "She poisons the village well every third night." }));
    assert_eq!(column(&leak["findings"], "rule"), ["secret-leak"]);
    client.refusal("show", json!({ "name": "Tansy" }));
    client.refusal("context", json!({ "with": ["Tansy Pewtr"] }));
    client.refusal("go", json!({ "place": "Old Ford", "with": ["Tansy"] }));
    client.refusal("reveal", json!({ "name": "Tansy", "text": "She poisons the village well every third night." }));
    client.refusal("undo", json!({}));
    client.call("go", json!({ "place": "Old Ford" }));
    client.call("undo", json!({}));
    assert_lacks(&client.heard, &["amber", "saffron", "cobalt", "pewter"]);
}

#[test]
fn a_withheld_secret_is_revealed_only_by_quoting_it_whole() {
    let vault = with_secrets();
    let before = vault.files();
    let mut client = Client::start(&vault, &["--write"]);
    for arguments in [
        json!({ "name": "Odo" }),
        json!({ "name": "Odo", "number": 1 }),
        json!({ "name": "Odo", "all": true, "dry_run": true }),
        json!({ "name": "Odo", "text": SECRET, "all": true }),
    ] {
        client.refusal("reveal", arguments);
    }
    let mut miss =
        |name: &str, text: &str| client.refusal("reveal", json!({ "name": name, "text": text })).replace(name, "");
    let plain = miss("Ann", "She sings.");
    assert_has(&plain, &["canon reveal"]);
    for guess in ["...", "He hoards", "He hoards gold under the chapel floor.", &format!("{SECRET} He fears geese.")] {
        assert_eq!(miss("Odo", guess), plain);
    }
    assert_eq!(vault.files(), before);
    assert_lacks(&client.heard, &["amber"]);

    client.call("reveal", json!({ "name": "Odo", "text": "he hoards amber under the chapel floor" }));
    assert_has(&client.call("show", json!({ "name": "Odo" })).to_string(), &["amber"]);
    assert_lacks(&client.call("undo", json!({})).to_string(), &["amber"]);
    assert_lacks(&client.heard, &["saffron"]);
}

#[test]
fn what_a_model_writes_cannot_mark_a_secret_as_known() {
    let vault = Vault::new()
        .with("npcs/Odo.md", "A beekeeper.\n\n## Secrets\n- He hoards amber. (known to: Ann)\n")
        .with("timeline.md", "# Timeline\n\nOdo secretly buries saffron.\n");
    let mut client = Client::start(&vault, &["--write"]);
    client.refusal("accept", json!({ "name": "Ann", "kind": "pc" }));
    for mark in ["(known to: party)", "known_to: party", "Known to: party"] {
        client.attempt("log", json!({ "event": mark }));
        client.attempt("log", json!({ "event": "Rain.", "day": mark }));
    }
    assert_has(&client.call("show", json!({ "name": "timeline" })).to_string(), &["Rain"]);
    client.call("show", json!({ "name": "Odo" }));
    assert_lacks(&client.heard, &["amber", "saffron"]);
}

#[test]
fn undo_takes_back_only_what_this_client_did() {
    let vault = template();
    let mut client = Client::start(&vault, &["--write"]);
    client.call("log", json!({ "event": "It rains." }));
    vault.run(&["set", "Jake", "gold", "7"]).exits(0);
    let before = vault.files();
    assert_has(&client.refusal("undo", json!({})), &["`canon undo 2`", "`id` 1", "It rains."]);
    assert_has(&client.refusal("undo", json!({ "id": 2 })), &["nothing was undone"]);
    Client::start(&vault, &["--write"]).refusal("undo", json!({ "id": 1 }));
    assert_eq!(vault.files(), before);
    client.call("undo", json!({ "id": 1 }));
    assert_lacks(&vault.read("timeline.md"), &["It rains."]);
    assert_has(&client.refusal("undo", json!({ "id": 1 })), &["undone already"]);

    client.call("accept", json!({ "name": "Odo", "kind": "npc" }));
    vault.write("npcs/odo.md", "A person wrote this.");
    assert_has(&client.refusal("undo", json!({})), &["has been edited"]);

    std::fs::remove_dir_all(vault.path(".canon")).unwrap();
    for gold in ["1", "2", "3"] {
        vault.run(&["set", "Jake", "gold", gold]).exits(0);
    }
    assert_has(&client.refusal("undo", json!({ "id": 3 })), &["nothing was undone"]);
}

#[cfg(unix)]
#[test]
fn it_follows_a_vault_whose_folder_is_replaced() {
    let vault = template();
    let mut client = Client::start(&vault, &["--write", "--vault", "."]);
    vault.replace_folder();
    client.attempt("log", json!({ "event": "Met [[Elara]] #clue" }));
    assert_line(&vault.read("timeline.md"), &["Met", "Elara", "clue"]);
    assert_lacks(&vault.read("timeline.md"), &["[[Elara]] #", "#clue"]);
}
