//! Kills, full disks, read-only vaults, vanishing notes, rival writers, closed pipes and stalled models.

mod kills;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Instant;

use serde_json::json;

use crate::play::{TRANSCRIPT, narrator, play};
use crate::server::{Response, Server, Then, Wire};
use crate::support::*;

const MODEL: &str = "cmd:echo Rain falls.";
const RECAPPER: &str =
    r#"cmd:echo '{"changes":[{"kind":"event","text":"Jake buys a mask.","quote":"bought a mask"}]}'"#;
const GAME: &str = "I go to the docks.\n/roll 2d1\n/time evening\nLet's all go to the Gilded Quill.\nI wait.\n";

/// Those that go through the journal.
const CHANGES: [&[&str]; 8] = [
    &["go", "docks", "--with", "Gareth,Marlena"],
    &["set", "Jake", "gold", "1"],
    &["accept", "Odo", "--as", "npc"],
    &["reveal", "Ysolde", "1"],
    &["log", "Rain."],
    &["undo"],
    &["import", "../bell.md", "--yes"],
    &["recap", "sessions/day-5.md", "--yes", "--model", RECAPPER],
];
const OTHER_WRITES: [&[&str]; 4] = [
    &["init", "new"],
    &["check", "--fix", "reply.txt"],
    &["test", "s.yaml", "--record", "--model", MODEL],
    &["test", "s.yaml", "--reply", "rain.txt", "--junit", "report.xml"],
];
const PLAY: &[&str] = &["play", "--model", MODEL];

/// The template, with what each of those commands needs.
fn stocked() -> Vault {
    let vault = template()
        .with(
            "../bell.md",
            "# The Bell\n\n## Chapter 1: The Quay\n\nFind the bell.\n\n## Chapter 2: The Tower\n\nRing it.\n",
        )
        .with("sessions/day-5.md", "---\ncanon: false\n---\nJake bought a mask.\n")
        .with("reply.txt", "By the fire, Marlenna smiles.\n")
        .with("rain.txt", "Rain falls.\n")
        .with("s.yaml", "- must_contain: [rain]\n");
    vault.run(&["set", "Jake", "hp", "3"]).exits(0);
    vault
}

fn all_writers() -> impl Iterator<Item = &'static [&'static str]> {
    CHANGES.into_iter().chain(OTHER_WRITES).chain([PLAY])
}

/// Every file, drafts included, but for the locks.
fn contents(vault: &Vault) -> BTreeMap<String, Vec<u8>> {
    vault.files().into_iter().filter(|(path, _)| !path.ends_with("lock")).collect()
}

fn visible(vault: &Vault) -> BTreeMap<String, Vec<u8>> {
    vault.files().into_iter().filter(|(path, _)| !path.starts_with('.') && !path.contains("/.")).collect()
}

#[track_caller]
fn assert_no_drafts(vault: &Vault) {
    let is_draft = |path: &String| [".canon-", ".tmp", "pending"].iter().any(|mark| path.contains(mark));
    assert_eq!(vault.files().into_keys().filter(is_draft).collect::<Vec<_>>(), [""; 0]);
}

/// `canon`, started by another program with the same folder and environment.
fn through(mut starter: Command, canon: &Command) -> Command {
    starter.args(canon.get_args()).current_dir(canon.get_current_dir().unwrap());
    for (name, value) in canon.get_envs() {
        match value {
            Some(value) => starter.env(name, value),
            None => starter.env_remove(name),
        };
    }
    starter
}

fn after_shell(script: &str, canon: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{script}; exec \"$0\" \"$@\"")]).arg(canon.get_program());
    through(shell, canon)
}

/// No file can grow past so many blocks, of 512 or 1024 bytes as the shell has it.
fn on_full_disk(blocks: u32, canon: &Command) -> Command {
    after_shell(&format!("trap '' XFSZ; ulimit -f {blocks}"), canon)
}

/// The same limit, with its signal left to kill the process in the middle of a write.
#[track_caller]
fn kill_past(blocks: u32, canon: &Command) {
    let output = after_shell(&format!("ulimit -c 0; ulimit -f {blocks}"), canon).output().unwrap();
    assert!(output.status.signal().is_some(), "{output:?}");
}

fn start(mut command: Command, input: &str, output: impl Into<Stdio>) -> Child {
    let mut child = command.stdin(Stdio::piped()).stdout(output).stderr(Stdio::piped()).spawn().unwrap();
    // It need not read its input.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child
}

/// The exit code and standard error.
fn finish(child: Child) -> (Option<i32>, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        thread::yield_now();
    }
}

fn mcp_call() -> String {
    let client =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "canon_go", "arguments": { "place": "docks" } } }),
    ];
    messages.map(|message| format!("{message}\n")).concat()
}

#[test]
fn a_full_disk_changes_nothing_and_says_so() {
    let vault = stocked();
    let before = contents(&vault);
    each(all_writers().chain([&["watch", "--output", "block.md"][..]]), |args| {
        let run = Run::of(on_full_disk(0, &vault.command(args)), GAME);
        assert_lacks(&run.all(), &[".canon-"]);
        run.refuses(&["cannot be written", "make room"]);
        assert!(contents(&vault) == before);
    });
    let served = Run::of(on_full_disk(0, &vault.command(&["mcp", "--write"])), mcp_call()).exits(0);
    assert_has(&served.stdout, &["make room", "\"isError\":true"]);
    assert!(contents(&vault) == before);
}

#[test]
fn a_change_that_the_transcript_has_no_room_for_is_taken_back() {
    let long = format!("---\ncanon: false\n---\n{}", "The night was long.\n".repeat(4000));
    each(["I go to the docks.", "/time evening"], |line| {
        let vault = template().with(TRANSCRIPT, &long);
        let before = visible(&vault);
        Run::of(on_full_disk(60, &vault.command(PLAY)), line).refuses(&[TRANSCRIPT, "make room"]);
        assert!(visible(&vault) == before);
        assert_no_drafts(&vault);
    });
}

#[test]
fn init_that_was_cut_short_can_be_run_again() {
    let (whole, full, killed) = (Vault::new(), Vault::new(), Vault::new());
    whole.run(&["init"]).exits(0);
    Run::of(on_full_disk(1, &full.command(&["init"])), "").refuses(&["make room"]);
    kill_past(1, &killed.command(&["init"]));
    for vault in [full, killed] {
        vault.run(&["init"]).exits(0);
        assert!(vault.files() == whole.files());
    }
}

#[test]
fn a_cache_that_is_full_or_was_cut_short_changes_no_answer() {
    let add = |vault: Vault, n| vault.with(&format!("npcs/hand-{n}.md"), format!("Sells amber {n}. ").repeat(60));
    let (vault, args) = ((0..120).fold(village(), add), ["search", "amber", "7"]);
    // The other files are small enough to fit.
    let is_small = |at: &walkdir::DirEntry| at.path().extension().is_some_and(|it| it == "table" || it == "copies");
    let is_part = |at: &walkdir::DirEntry| at.path().is_file() && at.file_name() != "root" && !is_small(at);
    let cached = || walkdir::WalkDir::new(vault.path("../cache")).into_iter().flatten().filter(is_part);
    let on_full = Run::of(on_full_disk(1, &vault.command(&args)), "").exits(0);
    assert_eq!((cached().count(), on_full.stderr.as_str()), (0, ""));
    kill_past(1, &vault.command(&args));
    assert_ne!(cached().count(), 0);
    for _cold_then_warm in 0..2 {
        assert_eq!(vault.run(&args).exits(0).all(), on_full.all());
    }
}

#[test]
fn a_read_only_vault_can_be_read_and_refuses_each_write() {
    const NOBODY: u32 = 65534;
    let vault = stocked();
    let set_modes = |folders, files| {
        for entry in walkdir::WalkDir::new(vault.path("..")).into_iter().flatten() {
            let mode = if entry.file_type().is_dir() { folders } else { files };
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    let before = vault.files();
    set_modes(0o555, 0o644);
    // Permissions do not bind root, and another user may have no way into the build folder.
    let is_root = fs::metadata(vault.root()).unwrap().uid() == 0;
    let copy = vault.path("../canon");
    if is_root {
        // By another process, since a file that any of our threads has open for writing cannot be run.
        assert!(Command::new("install").arg(env!("CARGO_BIN_EXE_canon")).arg(&copy).status().unwrap().success());
    }
    let run = |args: &[&str]| {
        let mut unprivileged = through(Command::new(&copy), &vault.command(args));
        unprivileged.uid(NOBODY).gid(NOBODY);
        Run::of(if is_root { unprivileged } else { vault.command(args) }, GAME)
    };
    each([&["context"][..], &["search", "token"], &["check", "rain.txt"], &["go", "docks", "--dry-run"]], |args| {
        assert_eq!(run(args).exits(0).stderr, "");
    });
    each(all_writers(), |args| run(args).refuses(&["cannot be written", "writable"]));
    set_modes(0o755, 0o644);
    assert!(vault.files() == before);
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let vault = stocked();
    fs::set_permissions(vault.path("reply.txt"), fs::Permissions::from_mode(0o444)).unwrap();
    vault.run(&["check", "--fix", "reply.txt"]).refuses(&["reply.txt", "read-only"]);
    assert_has(&vault.read("reply.txt"), &["Marlenna"]);
}

const READERS: [&[&str]; 7] = [
    &["list"],
    &["context", "--format", "json"],
    &["show", "Elara"],
    &["search", "token"],
    &["doctor"],
    &["completions", "bash"],
    &["mcp"],
];

/// Runs each command with this standard output.
fn each_printing_to(output: impl Fn() -> Stdio, test: impl Fn(&[&str], Option<i32>, &str)) {
    let watch: &[&str] = &["watch", "--format", "json"];
    each(all_writers().chain(READERS).chain([watch]), |args| {
        let (vault, input) = (stocked(), if args == PLAY { GAME.to_owned() } else { mcp_call() });
        let (code, said) = finish(start(vault.command(args), &input, output()));
        test(args, code, &said);
        assert_no_drafts(&vault);
    });
}

#[test]
fn a_closed_pipe_is_no_error() {
    each_printing_to(
        || io::pipe().unwrap().1.into(),
        |_, code, said| {
            assert_eq!(code, Some(0), "{said}");
            assert_lacks(said, &["error", "panic"]);
        },
    );
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_is_lost_is_an_error_that_tells_of_any_change() {
    each_printing_to(
        || File::create("/dev/full").unwrap().into(),
        |args, code, said| {
            assert_eq!(code, Some(2), "{said}");
            assert_has(said, &["the output cannot be written"]);
            assert_eq!(said.contains("the notes were changed"), CHANGES[..6].contains(&args), "{said}");
        },
    );
}

#[test]
fn notes_that_come_and_go_never_stop_a_reader() {
    let vault = template();
    thread::scope(|scope| {
        let reading = scope.spawn(|| {
            each([&["list"][..], &["context", "Who is Odo?"], &["search", "bees", "Marlena"]].repeat(4), |args| {
                assert_has(&vault.run(args).exits(0).stdout, &["Marlena"]);
            });
        });
        while !reading.is_finished() {
            (0..20).for_each(|n| vault.write(&format!("npcs/guests/odo-{n}.md"), "Keeps bees."));
            fs::remove_dir_all(vault.path("npcs/guests")).unwrap();
        }
    });
}

#[test]
fn a_note_deleted_while_the_model_writes_is_not_brought_back() {
    each(["pcs/jake.md", "locations/docks.md"], |path| {
        let vault = template();
        let file = vault.path(path);
        let server = Server::new(Wire::Ollama).answers(move |_| {
            _ = fs::remove_file(&file);
            Response::ok(Wire::Ollama.text("Rain falls.") + &Wire::Ollama.end())
        });
        let run = play(&vault, &server, &[], &["I go to the docks."]).exits(0);
        assert_has(&run.stderr, &["the move was not saved"]);
        assert_has(&vault.read(TRANSCRIPT), &["Rain falls."]);
        assert!(!vault.path(path).exists());
    });
}

#[test]
fn of_two_games_one_is_refused_while_other_writers_go_on() {
    let vault = template();
    let server = narrator(&[]).sends(Response::silence());
    let mut first = start(vault.command(&server.args(&["play"])), "I sit.\n", Stdio::null());
    wait_until(|| server.requests().len() == 1);
    let (second, change) = (vault.pipe(&[PLAY, &["--new"]].concat(), GAME), vault.run(&["log", "Rain."]));
    first.kill().unwrap();
    first.wait().unwrap();
    second.refuses(&["another `canon play`"]);
    change.exits(0);
    assert!(!vault.path(TRANSCRIPT).exists());
}

#[test]
fn shards_that_record_at_once_lose_no_case() {
    let vault = village().with("s.yaml", "- must_contain: [rain]\n".repeat(60));
    let record = |shard| vault.command(&["test", "s.yaml", "--record", "--shard", shard, "--model", MODEL]);
    for child in ["1/3", "2/3", "3/3"].map(|shard| start(record(shard), "", Stdio::null())) {
        assert_eq!(finish(child).0, Some(0));
    }
    assert_eq!(vault.json(&["test", "s.yaml"])["passed"], 60);
    assert_no_drafts(&vault);
}

fn stalling() -> Server {
    Server::new(Wire::Ollama).answers(|_| Response::ok(Wire::Ollama.text("Half a")).then(Then::Stall))
}

const ASKERS: [&[&str]; 4] = [
    &["play"],
    &["test", "s.yaml", "--record"],
    &["recap", "sessions/day-5.md", "--yes"],
    &["import", "../bell.md", "--yes"],
];

#[test]
fn a_stalled_model_is_an_error_that_changes_nothing() {
    let vault = stocked();
    let before = contents(&vault);
    each(ASKERS, |args| {
        vault
            .pipe(&stalling().args(&[args, &["--timeout", "1"]].concat()), GAME)
            .refuses(&["nothing came", "--timeout"]);
        assert!(contents(&vault) == before);
    });
}

#[test]
fn ctrl_c_during_a_call_ends_it_and_changes_nothing() {
    let vault = stocked();
    let before = contents(&vault);
    each(ASKERS, |args| {
        let server = stalling();
        let mut child = start(vault.command(&server.args(&[args, &["--timeout", "30"]].concat())), GAME, Stdio::null());
        wait_until(|| server.requests().len() == 1);
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        // A test run that was started in the background passes on its deafness to that signal.
        if Command::new("sh").args(["-c", "kill -INT $$"]).status().unwrap().success() {
            child.kill().unwrap();
        }
        assert!(child.wait().unwrap().signal().is_some());
        wait_until(|| server.ended() == 1);
        assert!(contents(&vault) == before);
    });
}

#[test]
fn a_template_too_deep_for_the_stack_is_refused_and_the_deepest_allowed_is_not() {
    let chains = |n: usize| {
        let branches = format!("{{% if a %}}{}{{% endif %}}", "{% elif a %}".repeat(n / 5));
        [format!("{{{{ {}1 }}}}", "-".repeat(n)), format!("{{{{ 1{} }}}}", "+1".repeat(n / 2)), branches]
    };
    let vault = village().with("s.yaml", "- context_excludes: [marzipan]\n".repeat(2));
    each(0..3, |kind| {
        vault.write("prompts/context-full.md", &chains(30_000)[kind]);
        vault.run(&["context"]).refuses(&["prompts/context-full.md:1", "over the limit"]);
        vault.write("prompts/context-full.md", &chains(490)[kind]);
        assert_eq!(vault.json(&["test", "s.yaml"])["passed"], 2);
    });
}
