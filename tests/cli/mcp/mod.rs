//! `canon mcp`: the protocol, and the tools that read.

mod changes;
pub mod client;

use serde_json::{Value, json};

use crate::support::*;
use client::Client;

/// Each tool's name and arguments, with `!` after those that are required.
fn signatures(tools: &Value) -> Vec<String> {
    let signature = |tool: &Value| {
        let schema = &tool["inputSchema"];
        let is_required = |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        let names = schema["properties"].as_object().unwrap().keys();
        let mut names: Vec<_> = names.map(|name| name.clone() + if is_required(name) { "!" } else { "" }).collect();
        names.sort();
        format!("{} {}", text(&tool["name"]), names.join(" "))
    };
    items(tools).iter().map(signature).collect()
}

#[test]
fn the_flags_decide_which_tools_and_arguments_there_are() {
    let vault = village();
    let offered = |flags: &[&str]| signatures(&Client::start(&vault, flags).tools());
    let reading = [
        "canon_context at budget light message pc session with",
        "canon_check at draft! message pc session with",
        "canon_story at pc session! with",
        "canon_brief at pc session with",
        "canon_doctor limit offset",
        "canon_show name! offset",
        "canon_search limit query!",
        "canon_list kind limit offset",
        "canon_roll dice!",
    ];
    let writing = |reveal| {
        [
            "canon_go dry_run pc place! with",
            "canon_log day dry_run event! time",
            "canon_accept about at dry_run kind! name!",
            reveal,
            "canon_undo dry_run id",
        ]
    };
    assert_eq!(offered(&[]), reading);
    assert_eq!(offered(&["--secrets"]), reading);
    assert_eq!(offered(&["--write"]), [&reading[..], &writing("canon_reveal dry_run name! text! to")].concat());
    let all = [&reading[..], &writing("canon_reveal all dry_run name! number text to")].concat();
    assert_eq!(offered(&["--write", "--secrets"]), all);
}

#[test]
fn everything_offered_is_described_and_names_only_tools_that_are_offered() {
    each([&[][..], &["--secrets"], &["--write"], &["--write", "--secrets"]], |flags| {
        let vault = village();
        let mut client = Client::start(&vault, flags);
        let tools = client.tools();
        let instructions = text(&client.greeting["instructions"]);
        assert_has(instructions, &["canon_context", "canon_check", "mend"]);
        assert!(instructions.len() < 2000);
        for (index, tool) in items(&tools).iter().enumerate() {
            let hints = &tool["annotations"];
            assert_eq!(hints["readOnlyHint"], index < 9, "{tool}");
            assert!(hints["destructiveHint"].is_boolean() && hints["idempotentHint"].is_boolean(), "{tool}");
            let arguments = tool["inputSchema"]["properties"].as_object().unwrap().values();
            assert!(arguments.chain([tool]).all(|each| text(&each["description"]).ends_with(['.', '"'])), "{tool}");
        }
        let words = client.heard.split(|c: char| !c.is_alphabetic() && c != '_');
        for named in words.filter(|word| word.starts_with("canon_")) {
            assert!(column(&tools, "name").contains(&named), "{named}");
        }
    });
}

#[test]
fn a_tool_answers_as_its_command_does_and_writes_nothing() {
    let (vault, message) = (template(), "Let's go to the Gilded Quill.");
    let before = vault.files();
    for flags in [&[][..], &["--secrets"]] {
        let mut client = Client::start(&vault, flags);
        let rows = [
            ("context", json!({ "message": message }), &[message][..]),
            (
                "context",
                json!({ "at": "docks", "with": ["Pim"], "light": true }),
                &["--at=docks", "--with=Pim", "--light"],
            ),
            ("context", json!({ "budget": 300, "at": null, "pc": "" }), &["--budget=300"]),
            ("show", json!({ "name": "Elara" }), &["Elara"]),
            ("search", json!({ "query": "prophecy token", "limit": 3 }), &["prophecy token", "--limit=3"]),
            ("list", json!({}), &[]),
            ("list", json!({ "kind": "location" }), &["--kind=location"]),
        ];
        for (tool, arguments, args) in rows {
            assert_eq!(client.call(tool, arguments), vault.json(&[&[tool], args, flags].concat()), "{tool} {args:?}");
        }
        let draft = "Bram Hallick says hello. Elara burned the last prophecy of her old tutor.";
        let findings = client.call("check", json!({ "draft": draft, "message": message }))["findings"].take();
        assert_eq!(column(&findings, "rule"), ["dead-npc", "secret-leak"]);
        assert_eq!(findings, vault.findings(&[&["--message", message], flags].concat(), draft));
        assert_eq!(client.call("roll", json!({ "dice": "2d1+3" })), vault.json(&["roll", "2d1+3"]));
    }
    assert_eq!(vault.files(), before);
}

#[test]
fn a_bad_call_is_a_tool_error_that_says_how_to_mend_it() {
    let vault = template().with("npcs/a/Ann Reed.md", "A smith.").with("npcs/b/Ann Moss.md", "A cook.");
    let mut client = Client::start(&vault, &["--write"]);
    let rows = [
        ("show", json!({}), &["`name` is missing", "alias"][..]),
        ("show", json!({ "nme": "Elara" }), &["did you mean `name`"]),
        ("show", json!({ "name": 7 }), &["`name` must be a string"]),
        ("show", json!({ "name": "Elarra" }), &["did you mean `Elara`"]),
        ("show", json!({ "name": "Zzyzx" }), &["canon_list"]),
        ("show", json!({ "name": "Ann" }), &["npcs/a/Ann Reed.md", "npcs/b/Ann Moss.md"]),
        ("check", json!({ "draft": " " }), &["`draft` is missing or empty"]),
        ("check", json!({ "draft": "a".repeat(100_001) }), &["`draft` is over 100000"]),
        ("context", json!({ "with": "Pim" }), &["`with` must be a list"]),
        ("context", json!({ "with": [1] }), &["`with[]` must be a string"]),
        ("context", json!({ "light": "yes" }), &["`light` must be true or false"]),
        ("context", json!({ "secrets": true }), &["unknown argument `secrets`"]),
        ("search", json!({ "query": "token", "limit": -1 }), &["`limit`", "1 to 50"]),
        ("list", json!({ "kind": "dragon" }), &["`kind`", "npc, location"]),
        ("roll", json!({ "dice": "lots" }), &["d20+5"]),
        ("go", json!({ "place": "dockz" }), &["did you mean"]),
        ("accept", json!({ "name": "Elara", "kind": "npc" }), &["already canon"]),
        ("undo", json!({}), &["no change"]),
    ];
    for (tool, arguments, words) in rows {
        assert_has(&client.refusal(tool, arguments), words);
    }
    assert_has(text(&client.attempt("shw", json!({}))["error"]["message"]), &["canon_show"]);
    assert_eq!(client.call("show", json!({ "name": "npcs/a/Ann Reed.md" }))["name"], "Ann Reed");
}

#[test]
fn an_edit_applies_to_the_next_call() {
    let vault = village().with("npcs/Odo.md", "A beekeeper.");
    let mut client = Client::start(&vault, &[]);
    let found = |client: &mut Client| items(&client.call("search", json!({ "query": "cooper" }))["results"]).len();
    assert_eq!(found(&mut client), 0);
    vault.write("npcs/Odo.md", "A cooper now.");
    assert_eq!(found(&mut client), 1);
    vault.write("canon.yaml", "budgit: 5");
    assert_has(&client.refusal("list", json!({})), &["canon.yaml:1", "budget"]);
    vault.write("canon.yaml", "secret: [npcs]");
    assert_eq!(found(&mut client), 0);
}

#[test]
fn the_prompt_is_the_vaults_narrator_with_the_loop() {
    let vault = village();
    let mut client = Client::start(&vault, &[]);
    assert_eq!(column(&client.request("prompts/list", json!({}))["result"]["prompts"], "name"), ["narrator"]);
    let mut prompt = |name: &str| client.request("prompts/get", json!({ "name": name }));
    let said = |answer: Value| text(&answer["result"]["messages"][0]["content"]["text"]).to_owned();
    assert_has(&said(prompt("narrator")), &["Harrowmere", "Canon discipline", "canon_check", "start session"]);
    vault.write("prompts/narrator.md", "Tell of {{ setting }} in verse.");
    assert_has(&said(prompt("narrator")), &["Tell of Harrowmere in verse.", "canon_check"]);
    assert_has(text(&prompt("bard")["error"]["message"]), &["narrator"]);
}

#[test]
fn answers_are_bounded_and_can_be_paged() {
    let saga: String = (0..600).map(|at| format!("Verse {at} tells of {}geese.\n\n", "grey ".repeat(20))).collect();
    let vault = village().with("lore/Saga.md", saga).with("canon.yaml", "budget: 900000");
    let resident = format!("---\nlocation: Cobb Mill\naliases: [{}]\n---\nA carter.", "long ".repeat(40));
    (0..300).for_each(|at| vault.write(&format!("npcs/Carter {at}.md"), &resident));
    let mut client = Client::start(&vault, &[]);
    let mut bounded = |tool, arguments| {
        let answer = client.call(tool, arguments);
        assert!(answer.to_string().len() <= 40_000, "{tool}");
        answer
    };
    for (tool, mut arguments, key, total) in [
        ("show", json!({ "name": "Saga" }), "passages", 600),
        ("list", json!({ "kind": "npc", "limit": 250 }), "entities", 300),
    ] {
        assert!(bounded(tool, arguments.clone())["truncated"][key].as_u64() > Some(0));
        let mut all: Vec<Value> = Vec::new();
        while all.len() < total {
            arguments["offset"] = all.len().into();
            let page = bounded(tool, arguments.clone());
            assert!(!all.contains(&items(&page[key])[0]));
            all.extend_from_slice(items(&page[key]));
        }
        assert_eq!(all.len(), total);
    }
    assert!(bounded("context", json!({}))["tokens"].as_u64() <= Some(8000));
}

#[test]
fn calls_sent_together_run_in_order_and_the_end_of_input_ends_the_server() {
    let vault = template().with("npcs/Odo.md", "---\nstatus: active\n");
    let call = |id, name, arguments| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
    let input = format!(
        "{}\n{}\nnot JSON\n{}\n{}\n",
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client::initialize() }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        call(1, "canon_go", json!({ "place": "Gilded Quill" })),
        call(2, "canon_context", json!({})),
    );
    let run = vault.pipe(&["mcp", "--write"], input).exits(0);
    let answers: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let context = answers.iter().find(|answer| answer["id"] == 2).unwrap();
    assert_eq!(context["result"]["structuredContent"]["scene"]["place"]["path"], "locations/gilded-quill.md");
    assert_has(&run.stderr, &["npcs/Odo.md"]);
    assert_eq!(vault.run(&["mcp"]).exits(0).stdout, "");
    vault.run(&["mcp", "--vault", "nowhere"]).refuses(&["nowhere", "--vault"]);
}

#[test]
fn the_story_the_brief_and_the_notes_own_check_are_tools() {
    let vault = template().with("lore/tides.md", "# Tides\n\nSee [[The Ebb Table]].\n");
    let mut client = Client::start(&vault, &[]);
    let story = client.call("story", json!({ "session": "> I go to the docks.\n\nTobiah Quennell is killed.\n" }));
    assert_eq!(story["scene"]["place"]["name"], "The Docks");
    assert_has(&story["changes"].to_string(), &["dead: Tobiah Quennell"]);
    let brief = client.call("brief", json!({})).to_string();
    assert_has(&brief, &["The Fading Muffle"]);
    assert_lacks(&brief, &["emeralds"]);
    assert_has(
        &Client::start(&vault, &["--secrets"]).call("brief", json!({ "at": "Varn House" })).to_string(),
        &["emeralds"],
    );
    assert_has(&client.call("doctor", json!({ "limit": 5.0 }))["problems"].to_string(), &["The Ebb Table"]);
    assert_has(&client.refusal("doctor", json!({ "limit": 5.5 })), &["whole number"]);
}
