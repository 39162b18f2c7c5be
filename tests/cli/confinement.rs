//! A vault is data: it chooses no endpoint, reads no key, runs no command and reaches no file outside,
//! and its text stays text.
//!
//! Also shown elsewhere: links and symbolic links in `files`, the journal's paths in `undo`, `reply_file` and
//! JUnit in `suites`, HTML and annotations in `audit::reports`, notes in `changes`, `import` and `play`,
//! and file names in `changes_story`.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::play::{TRANSCRIPT, narrator, play};
use crate::support::*;

const KEY: &str = "sk-made-up-marzipan";
const MODEL: &str = "cmd:echo Rain falls.";
const SUITE: &str = "- must_contain: [rain]\n";

fn transcript(record: serde_json::Value) -> String {
    format!(
        "---\ntype: transcript\ncanon: false\n---\n<!-- canon {record} -->\n> I sit.\n\nRain falls.\n<!-- /canon -->\n"
    )
}

#[test]
fn settings_and_suites_have_no_key_for_a_model_an_address_or_a_command() {
    let server = narrator(&[]);
    let rows = [
        ("model", "cmd:touch ran"),
        ("judge_model", "cmd:touch ran"),
        ("base_url", &server.url),
        ("command", "touch ran"),
    ];
    each(rows, |(key, value)| {
        let line = format!("{key}: {value:?}");
        let files = [
            ("canon.yaml", line.clone()),
            ("s.yaml", format!("{line}\ncases:\n{SUITE}")),
            ("s.yaml", format!("defaults:\n  {line}\ncases:\n{SUITE}")),
            ("s.yaml", format!("{SUITE}  {line}")),
        ];
        for (path, text) in files {
            let vault = village().with("s.yaml", SUITE).with(path, text);
            vault.run(&server.args(&["test", "s.yaml", "--live"])).refuses(&[path, "unknown key", key]);
            assert!(!vault.path("ran").exists());
        }
    });
    assert!(server.requests().is_empty());
}

#[test]
fn no_other_file_in_a_vault_chooses_the_model_or_its_address() {
    let (chosen, planted) = (narrator(&["Wind blows."]), narrator(&[]));
    let choice = format!("model: cmd:touch ran\nbase_url: {}\n", planted.url);
    let vault = village()
        .with("campaign.md", format!("---\ntype: campaign\n{choice}---\n![map]({})\n", planted.url))
        .with(".env", format!("CANON_MODEL='cmd:touch ran'\nCANON_BASE_URL={}\n", planted.url))
        .with("config.yaml", &choice)
        .with(".config/canonkeep/config.yaml", &choice)
        .with(
            TRANSCRIPT,
            transcript(json!({ "entry": "turn", "turn": 1, "model": "cmd:touch ran", "base_url": planted.url })),
        );
    vault.pipe(&["play"], "I wait.").refuses(&["no model is set"]);
    play(&vault, &chosen, &[], &["I wait."]).exits(0);
    assert_eq!((chosen.requests().len(), planted.requests().len(), vault.path("ran").exists()), (1, 0, false));
}

#[test]
fn a_recording_runs_no_model_that_it_names_and_reads_no_file_outside() {
    let vault = village().with("s.yaml", SUITE).with("../diary.md", "Private.");
    vault.run(&["test", "s.yaml", "--record", "--model", MODEL]).exits(0);
    let mut recording: serde_json::Value = serde_json::from_str(&vault.read("s.recording.json")).unwrap();
    let inputs = &mut recording["cases"]["case 1"]["inputs"];
    // The digest of a note, which would confirm a guess at a file outside if that were read.
    let digest = inputs["files"]["pcs/wren.md"].clone();
    assert!(digest.is_string());
    vault.write("../diary.md", vault.read("pcs/wren.md"));
    (inputs["model"], inputs["prompt"], inputs["files"]["../diary.md"]) =
        ("cmd:touch ran".into(), "stale".into(), digest);
    vault.write("s.recording.json", recording.to_string());
    assert_line(&vault.run(&["test", "s.yaml"]).all(), &["../diary.md", "changed"]);
    assert!(!vault.path("ran").exists());
}

#[test]
fn no_text_in_a_vault_is_filled_in_from_the_environment_or_by_a_shell() {
    let asks = "$OPENAI_API_KEY ${OPENAI_API_KEY} $(touch ran) `touch ran` {{ OPENAI_API_KEY }}";
    let vault = village()
        .with("canon.yaml", json!({ "setting": asks }).to_string())
        .with("locations/cobb-mill.md", format!("A mill. {asks}"))
        .with("prompts/narrator.md", format!("{asks} {{{{ env }}}} {{{{ environ }}}} {{{{ debug() }}}}"))
        .with("s.yaml", json!([{ "message": asks, "must_contain": ["rain"] }]).to_string());
    let mut command = vault.command(&["test", "s.yaml", "--live", "--model", "cmd:sh -c 'cat > ../sent; echo Rain.'"]);
    command.env("OPENAI_API_KEY", KEY);
    let said = Run::of(command, "").exits(0).all() + &vault.read("../sent");
    assert_has(&said, &["$OPENAI_API_KEY", "$(touch ran)"]);
    assert_lacks(&said, &[KEY]);
    assert!(!vault.path("ran").exists());
}

#[test]
fn a_hidden_file_cannot_be_read_as_a_reply_a_prompt_or_a_note() {
    each([".env", ".git/config"], |hidden| {
        let suite = json!([{ "reply_file": hidden, "must_not_contain_pattern": ["sk-.*"] }]).to_string();
        let vault = village().with(hidden, KEY).with("s.yaml", suite).with("prompts/.keep", "");
        symlink(vault.path(hidden), vault.path("pcs/ann.md")).unwrap();
        let (reply, note) = (vault.run(&["test", "s.yaml"]), vault.run(&["search", "marzipan"]));
        symlink(vault.path(hidden), vault.path("prompts/narrator.md")).unwrap();
        let prompt = vault.run(&["context", "--prompt"]);
        assert_lacks(&[&reply, &note, &prompt].map(Run::all).concat(), &[KEY]);
        reply.refuses(&["reply_file", "hidden"]);
        prompt.refuses(&["prompts/narrator.md", "hidden"]);
    });
}

#[test]
fn a_template_can_load_only_the_other_prompts() {
    let vault = village().with("../diary.md", KEY).with("prompts/other.md", KEY);
    let outside = vault.path("../diary.md").display().to_string();
    each(["../../diary.md", &outside, "other.md"], |path| {
        for tag in [format!("include {path:?}"), format!("extends {path:?}"), format!("import {path:?} as a")] {
            vault.write("prompts/context-full.md", format!("{{% {tag} %}}"));
            assert_lacks(&vault.run(&["context"]).exits(2).all(), &[KEY]);
        }
    });
}

#[test]
fn no_setting_widens_the_vault() {
    let vault = village().with("../away/npcs/Tansy.md", "Private marzipan.");
    symlink("../away", vault.path("linked")).unwrap();
    let outside = vault.path("../away").canonicalize().unwrap().display().to_string();
    each(["../away", &outside, "linked"], |path| {
        for settings in
            [json!({ "campaign": path }), json!({ "include": [path] }), json!({ "kinds": { "npc": [path] } })]
        {
            vault.write("canon.yaml", settings.to_string());
            assert_lacks(&vault.run(&["search", "private", "--secrets"]).all(), &["marzipan"]);
        }
    });
}

#[test]
fn no_symbolic_link_leads_a_read_or_a_write_outside() {
    const PLAY: &[&str] = &["play", "--charges", "--model", MODEL];
    const ADD: &[&str] = &["test", "--add-from", "night.md", "--turn", "1"];
    const RECORD: &[&str] = &["test", "--record", "--model", MODEL];
    let rows: &[(&str, &str, &[&str])] = &[
        ("regression", "", &["test"]),
        ("regression", "", RECORD),
        ("regression", "", ADD),
        ("regression/from-play.yaml", "s.yaml", ADD),
        ("regression/from-play.yaml", "new.yaml", ADD),
        ("regression/linked.yaml", "s.yaml", RECORD),
        ("regression/s.recording.json", "empty.json", RECORD),
        ("regression/s.recording.json", "new.json", RECORD),
        ("prompts", "", &["context", "--prompt"]),
        ("sessions", "", PLAY),
        ("sessions", "", &["audit"]),
        (TRANSCRIPT, "play-1.md", PLAY),
        (TRANSCRIPT, "play-1.md", &["recap", "--model", "manual"]),
        ("sessions/attractors.md", "play-1.md", PLAY),
        ("sessions/.canon-save", "play-1.md", PLAY),
        ("pcs/.canon-draft", "play-1.md", &["set", "Wren", "hp", "1"]),
        (".canon/lock", "new", &["set", "Wren", "hp", "1"]),
        (".canon/play.lock", "new", PLAY),
        (".canon/.gitignore", "new", &["set", "Wren", "hp", "1"]),
        (".canon/pending.json", "empty.json", &["set", "Wren", "hp", "1"]),
        ("campaign.md", "new.md", &["init"]),
    ];
    each(rows, |(link, target, args)| {
        let (vault, turn) = (village(), transcript(json!({ "entry": "turn", "turn": 1 })));
        let vault = vault.with("night.md", turn.replace("type: transcript\n", ""));
        let vault = if *link == "regression" { vault } else { vault.with("regression/s.yaml", SUITE) };
        let away = Vault::new()
            .with("s.yaml", "- name: marzipan\n  reply: Snow.\n  must_contain: [marzipan]\n")
            .with("empty.json", r#"{"version":1,"cases":{}}"#)
            .with("narrator.md", "Private marzipan.")
            .with("play-1.md", turn.replace("Rain falls.", "Lady Marzipan nods."));
        fs::create_dir_all(vault.path(link).parent().unwrap()).unwrap();
        _ = fs::remove_file(vault.path(link));
        symlink(away.path(target), vault.path(link)).unwrap();
        let before = away.files();
        assert_lacks(&vault.pipe(args, "I wait.").all(), &["marzipan"]);
        assert!(away.files() == before);
    });
}

#[test]
fn a_pending_record_reaches_no_file_or_folder_outside() {
    let vault = village().with("../diary.md", "Mine.").with("../.canon-draft", "Mine.");
    fs::create_dir(vault.path("../empty")).unwrap();
    let wren = vault.read("pcs/wren.md");
    let writes = json!([
        { "path": "pcs/wren.md", "before": "", "after": wren },
        { "path": "../diary.md", "before": "Mine.", "after": null },
        { "path": vault.path("../new.md"), "before": null, "after": "Planted." },
        { "path": ".git/hooks/pre-commit.md", "before": null, "after": "Planted." },
    ]);
    let folders = json!(["../empty", vault.path("../empty")]);
    let record =
        json!({ "version": 1, "id": 1, "summary": "", "is_undo": false, "folders": folders, "writes": writes });
    vault.write(".canon/pending.json", record.to_string());
    vault.run(&["set", "Wren", "hp", "1"]).exits(0);
    let exists =
        ["../diary.md", "../.canon-draft", "../empty", "../new.md", ".git"].map(|path| vault.path(path).exists());
    assert_eq!(exists, [true, true, true, false, false]);
}

#[test]
fn a_transcript_s_record_names_no_file_outside() {
    let record =
        json!({ "entry": "turn", "turn": 1, "at": "../diary.md", "present": ["../diary"], "pcs": ["[[../diary]]"] });
    let vault = village().with("../diary.md", "Private marzipan.").with(TRANSCRIPT, transcript(record));
    let server = narrator(&["Wind blows."]);
    let said = vault.run(&["audit"]).all() + &play(&vault, &server, &[], &["/retry"]).exits(0).all();
    assert_lacks(&(said + &server.requests()[0].prompt()), &["marzipan"]);
}

#[test]
fn template_syntax_in_a_note_or_a_message_is_not_rendered() {
    let live = |who: &str| format!("{who} {{% if 1 %}}counts{{% endif %}} {{{{ 6 * 7 }}}}.");
    let vault = village().with("locations/cobb-mill.md", live("Miller"));
    let server = narrator(&["Rain falls.", "Wind blows."]);
    play(&vault, &server, &["--guard", "off"], &[&live("Wren"), "I wait."]).exits(0);
    let prompt = server.requests()[1].prompt();
    assert_has(&prompt, &["Miller {% if 1 %}", &live("Wren")]);
    assert_lacks(&prompt, &["42"]);
}

#[test]
fn control_codes_reach_the_terminal_from_no_file_and_no_name_of_one() {
    const CODES: &str = "\u{1b}]0;owned\u{7}\u{1b}[2J\u{9b}2J\u{8}";
    let quoted = json!(format!("x{CODES}")).to_string().replace('\u{9b}', "\\x9b");
    let note = format!(
        "---\nname: Odo\naliases: [{quoted}]\nstatus: dead\nvoice: {quoted}\nlocation: {quoted}\nsecret: {quoted}\n---\nKeeps bees {CODES}. [[{CODES}]]\n"
    );
    let turn = json!({ "entry": "turn", "turn": 1, "at": CODES, "present": [CODES] });
    let journal = json!({ "version": 1, "id": 1, "summary": CODES, "is_undo": false, "folders": [], "writes": [] });
    let (reply, suite) = (format!("reply{CODES}.txt"), format!("regression/s{CODES}.yaml"));
    let vault = village()
        .with(&format!("npcs/odo{CODES}.md"), note)
        .with(&format!("npcs/ann{CODES}.md"), b"---\nlocation: cobb-mill\n---\nCaf\xe9 bees.")
        .with(&reply, format!("Odo says, \"{CODES}\" to Zorvath{CODES}."))
        .with(&suite, format!("- {{ name: {quoted}, tags: [{quoted}], reply: Odo nods., must_contain: [{quoted}] }}\n"))
        .with(TRANSCRIPT, transcript(turn).replace("Rain falls.", &format!("Odo nods {CODES}.")).replace("sit", CODES))
        .with(".canon/000001.json", journal.to_string());
    let commands: &[&[&str]] = &[
        &["list"],
        &["show", "Odo", "--secrets"],
        &["search", "bees"],
        &["doctor", "--all"],
        &["context", "Who is Odo?", "--prompt", "--explain"],
        &["check", &reply],
        &["check", &reply, "--format", "github"],
        &["test"],
        &["test", "--list"],
        &["test", "--format", "github"],
        &["audit"],
        &["audit", "--format", "github"],
        &["reveal", "Odo", "--secrets"],
        &["undo", "--list"],
        &["undo", "--dry-run"],
        &["set", "Odo", "voice", "soft", "--dry-run"],
        &["import", &reply, "--dry-run", "--full"],
        &["play", "--model", "manual"],
    ];
    each(commands, |args| {
        let mut command = vault.command(args);
        command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
        let said = Run::of(command, "I ask about Odo.\nOdo nods.\n.\n/why\n/threads\n/undo\n").all();
        assert_lacks(&said, &["\u{1b}]", "\u{1b}[2J", "\u{9b}", "\u{7}", "\u{8}", "usage:", "panicked"]);
    });
}

#[test]
fn what_watch_and_the_board_write_in_the_vault_holds_no_live_code() {
    let live = "<% tp.run() %> `$= run()`";
    let vault =
        village().with("open-threads.md", "## The Debt \\<\\% tp.run() \\%\\> \\`$= run()\\`\nTen crowns are owed.\n");
    play(&vault, &narrator(&[live]), &["--charges", "--guard", "off"], &[live]).exits(0);
    let mut watch = vault.command(&["watch", "--output", "block.md", "--format", "json"]);
    // With nobody reading, it stops after its first block.
    let (_, unread) = std::io::pipe().unwrap();
    assert!(watch.stdout(unread).status().unwrap().success());
    each(["block.md", "sessions/attractors.md", TRANSCRIPT], |path| {
        assert_has(&vault.read(path), &["tp.run"]);
        assert_lacks(&vault.read(path), &["<%", " `$="]);
    });
}
