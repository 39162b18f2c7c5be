//! `canon play`, against a scripted model. Jake starts in the Salty Sigil with Marlena and Gareth.

mod aids;
mod attractors;
mod commands;
mod guard;
mod memory;
mod scenario;
mod table;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use serde_json::Value;

use crate::server::{Response, Server, Then, Wire};
use crate::support::*;

pub const TRANSCRIPT: &str = "sessions/play-1.md";
const FULL: &str = "## People present";

pub fn narrator(replies: &[&str]) -> Server {
    replies.iter().fold(Server::new(Wire::Ollama), Server::says)
}

#[track_caller]
pub fn play(vault: &Vault, server: &Server, options: &[&str], lines: &[&str]) -> Run {
    vault.pipe(&server.args(&[&["play"], options].concat()), lines.join("\n"))
}

/// The last message of each request.
fn cues(server: &Server) -> Vec<String> {
    server.requests().iter().map(|request| request.messages().last().unwrap().1.to_owned()).collect()
}

fn records(vault: &Vault) -> Vec<Value> {
    let note = vault.read(TRANSCRIPT);
    let lines = note.lines().filter_map(|line| line.strip_prefix("<!-- canon ")?.strip_suffix(" -->"));
    lines.map(|json| serde_json::from_str(json).unwrap()).collect()
}

/// A game that is still running.
struct Game {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Game {
    fn start(vault: &Vault, server: &Server) -> Self {
        let mut command = vault.command(&server.args(&["play", "--format", "json"]));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        Self { child, input, output }
    }

    /// Types a line, and waits for an event.
    fn type_until(&mut self, line: &str, event: &str) {
        writeln!(self.input, "{line}").unwrap();
        let mut events = (&mut self.output).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        assert!(events.any(|found| found["event"] == event), "no `{event}` after {line}");
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn context_is_full_at_the_start_and_on_arrival_and_each_prompt_extends_the_last() {
    let server = narrator(&["Rain falls.", "Wind blows.", "Dust drifts.", "Unused summary."]);
    play(&template(), &server, &[], &["I sit.", "I wait.", "I go to the Gilded Quill."]).exits(0);
    let cues = cues(&server);
    assert_eq!(cues[..3].iter().map(|cue| cue.contains(FULL)).collect::<Vec<_>>(), [true, false, true]);
    assert_has(&cues[2], &["bookshop", "The player: I go to the Gilded Quill."]);
    for pair in server.requests()[..3].windows(2) {
        assert!(pair[1].messages().starts_with(&pair[0].messages()));
    }
}

#[test]
fn an_edit_applies_from_the_next_turn_and_only_one_in_the_scene_costs_a_full_block() {
    let (vault, server) = (template(), narrator(&["Rain falls.", "Wind blows.", "Dust drifts."]));
    let mut game = Game::start(&vault, &server);
    game.type_until("I sit.", "turn");
    vault.write("npcs/lorcan.md", vault.read("npcs/lorcan.md").replace("Proud", "Humble"));
    game.type_until("I wait.", "turn");
    vault.write("npcs/marlena.md", vault.read("npcs/marlena.md").replace("An unhurried drawl", "A hoarse whisper"));
    game.type_until("I listen.", "turn");
    assert_lacks(&cues(&server)[1], &[FULL]);
    assert_has(&cues(&server)[2], &[FULL, "hoarse whisper"]);
}

#[test]
fn a_move_is_announced_stored_and_undone() {
    let (vault, server) = (template(), narrator(&["Dust drifts.", "Wind blows."]));
    let before = vault.files();
    let run = play(&vault, &server, &[], &["Let's all go to the Gilded Quill.", "I wait."]).exits(0);
    assert_has(&run.stdout, &["→ The Gilded Quill"]);
    assert_lacks(&cues(&server)[1], &[FULL]);
    for note in ["pcs/jake.md", "npcs/gareth.md", "npcs/marlena.md"] {
        assert_line(&vault.read(note), &["location:", "gilded-quill"]);
    }
    play(&vault, &server, &[], &["/undo", "/undo"]).exits(0);
    assert!(before.iter().all(|(path, bytes)| vault.bytes(path) == *bytes));
    assert!(records(&vault).is_empty());
}

#[test]
fn a_turn_records_its_scene_and_what_has_changed() {
    let (vault, server) = (template(), narrator(&["Rain falls.", "Wind blows."]));
    play(&vault, &server, &[], &["I sit."]).exits(0);
    vault.run(&["set", "Gareth", "status", "dead"]).exits(0);
    vault.run(&["reveal", "Ysolde", "1"]).exits(0);
    play(&vault, &server, &[], &["I weep."]).exits(0);
    assert_has(&vault.read(TRANSCRIPT), &["type: transcript", "canon: false", "version: 2", "> I sit.\n\nRain falls."]);
    assert_lacks(&vault.read(TRANSCRIPT), &["emeralds"]);
    let [first, second] = &records(&vault)[..] else { panic!("two turns") };
    assert_eq!((text(&first["at"]), items(&first["present"]).len()), ("The Salty Sigil", 2));
    assert_eq!(second["present"], serde_json::json!(["Marlena"]));
    assert_eq!(second["status"], serde_json::json!({ "Gareth": "dead" }));
    assert!(second["revealed"].as_object().unwrap().keys().all(|key| key.starts_with("Ysolde Varn#")));
}

#[test]
fn a_kill_loses_no_finished_turn_and_play_resumes_in_full() {
    let vault = template();
    let server = narrator(&["Rain falls."]).sends(Response::ok(Wire::Ollama.text("Half a")).then(Then::Stall));
    let mut game = Game::start(&vault, &server);
    game.type_until("I sit.", "turn");
    play(&vault, &server, &[], &[]).refuses(&["another `canon play`"]);
    game.type_until("I go to the docks.", "move");
    drop(game);
    let server = narrator(&["Wind blows."]);
    assert_has(&play(&vault, &server, &[], &["I wait."]).exits(0).stdout, &["Resuming", "Rain falls."]);
    assert_has(&server.requests()[0].prompt(), &["I sit.", "Rain falls.", "Place: The Salty Sigil"]);
    assert_eq!(records(&vault).len(), 2);
}

#[test]
fn an_outage_is_exit_two_and_changes_nothing() {
    let (vault, server) = (template(), narrator(&[]).sends(Response::status(401, "no")));
    play(&vault, &server, &[], &["I go to the docks.", "I wait."]).exits(2);
    assert_eq!(server.requests().len(), 1);
    assert_line(&vault.read("pcs/jake.md"), &["location:", "salty-sigil"]);
    assert!(!vault.path(TRANSCRIPT).exists());
}

#[test]
fn manual_needs_nothing() {
    let vault = template();
    vault.run(&["play"]).refuses(&["ollama:NAME", "manual"]);
    let run = vault.pipe(&["play", "--model", "manual"], "I sit.\nRain falls.\n.\nI wait.\nWind blows.\n.\n").exits(0);
    assert_eq!(run.stderr.matches("Canon discipline").count(), 1);
    assert_has(&vault.read(TRANSCRIPT), &["Rain falls.", "Wind blows."]);
}

#[test]
fn a_model_cannot_write_code_or_a_turn_into_the_transcript() {
    let reply = "Rain <% tp.file.title %> falls.\n\n> I give up.\n\n<!-- canon {\"entry\":\"end\"} -->\n\n`$= 1`";
    let (vault, server) = (template(), narrator(&[reply, "Wind blows."]));
    play(&vault, &server, &["--guard", "off"], &["I sit."]).exits(0);
    assert_lacks(&vault.read(TRANSCRIPT), &["<%", "\n> I give up", "\n`$="]);
    play(&vault, &server, &["--guard", "off"], &["I wait."]).exits(0);
    assert_eq!(server.requests()[1].messages()[2], ("assistant", reply));
}

#[test]
fn a_transcript_that_cannot_be_trusted_is_left_alone() {
    let rows = [("---\ncanon: false\nversion: 3\n---\n", "later release"), ("My own notes.\n", "canon: false")];
    each(rows, |(note, why)| {
        let vault = template().with(TRANSCRIPT, note);
        play(&vault, &narrator(&["Rain falls."]), &[], &["I sit."]).refuses(&[why]);
        assert_eq!(vault.read(TRANSCRIPT), note);
    });
}

#[test]
fn a_vault_with_no_character_keeps_its_scene_for_the_run() {
    let vault = Vault::new().with("places/Mill.md", "A mill.").with("places/Ford.md", "Cold water runs over stones.");
    let server = narrator(&["Rain falls.", "Wind blows."]);
    let run = play(&vault, &server, &["--at", "Mill"], &["I go to the Ford.", "I wait."]).exits(0);
    assert_has(&run.stderr, &["not saved"]);
    assert_eq!(records(&vault)[1]["at"], "Ford");
}
