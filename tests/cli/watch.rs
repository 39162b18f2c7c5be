//! `canon watch`. Tests wait for events and never measure speed.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;

const NOTE: &str = "play/tonight.md";
const OPENING: &str = "---\ncanon: false\n---\n> I warm my hands.\n\nMarlena nods.\n\n";

struct Watch<'a> {
    vault: &'a Vault,
    child: Child,
    lines: Receiver<String>,
    seen: Vec<Value>,
}

impl<'a> Watch<'a> {
    /// Starts watching, and waits until the first reading is over.
    fn start(vault: &'a Vault, args: &[&str]) -> Self {
        let mut command = vault.command(&[&["watch", "--format", "json"], args].concat());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(vault.path("../stderr")).unwrap());
        let mut child = command.spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut watch = Self { vault, child, lines, seen: Vec::new() };
        watch.next("ready");
        watch
    }

    /// The next event of one kind.
    #[track_caller]
    fn next(&mut self, kind: &str) -> Value {
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("no `{kind}` event after {:?}\n{}", self.seen, self.stderr());
            };
            let event: Value = serde_json::from_str(&line).expect("one event to a line");
            assert_eq!(event["version"], 1);
            self.seen.push(event.clone());
            if event["event"] == kind {
                return event;
            }
        }
    }

    /// Makes a change and waits for its event, by when all earlier events have come.
    fn catch_up(&mut self) {
        let path = format!("lore/marker-{}.md", self.seen.len());
        self.vault.write(&path, "A marker.");
        while !items(&self.next("changed")["paths"]).contains(&json!(path)) {}
    }

    fn all(&self, kind: &str) -> Value {
        self.seen.iter().filter(|event| event["event"] == kind).cloned().collect()
    }

    fn stderr(&self) -> String {
        self.vault.read("../stderr")
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[derive(Debug, Clone, Copy)]
enum Save {
    InPlace,
    ByRename,
    RemoveThenCreate,
}

impl Save {
    fn write(self, vault: &Vault, path: &str, text: &str) {
        let draft = format!("{path}.draft");
        match self {
            Self::InPlace => vault.write(path, text),
            Self::ByRename => {
                vault.write(&draft, text);
                fs::rename(vault.path(&draft), vault.path(path)).unwrap();
            }
            Self::RemoveThenCreate => {
                fs::remove_file(vault.path(path)).unwrap();
                vault.write(path, text);
            }
        }
    }

    fn append(self, vault: &Vault, more: &str) {
        self.write(vault, NOTE, &(vault.read(NOTE) + more));
    }
}

#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn the_first_event_is_ready_and_a_change_names_its_note() {
    each([&[][..], &["--poll"]], |args| {
        let vault = template();
        let mut watch = Watch::start(&vault, args);
        assert_eq!(watch.seen.len(), 1);
        Save::ByRename.write(&vault, "npcs/odo.md", "A beekeeper.");
        assert_eq!(watch.next("changed")["paths"], json!(["npcs/odo.md"]));
        fs::remove_file(vault.path("npcs/odo.md")).unwrap();
        assert_eq!(watch.next("changed")["paths"], json!(["npcs/odo.md"]));
    });
}

#[test]
fn a_new_problem_is_reported_once() {
    let vault = template();
    let mut watch = Watch::start(&vault, &[]);
    Save::ByRename.write(&vault, "npcs/odo.md", "---\nlocation: Mistle Fen\n---\n");
    assert_has(text(&watch.next("problem")["message"]), &["Mistle Fen"]);
    watch.catch_up();
    watch.catch_up();
    assert_eq!(column(&watch.all("problem"), "path"), ["npcs/odo.md"]);
}

#[test]
fn follows_moves_however_the_note_is_saved() {
    let saves = [Save::InPlace, Save::ByRename, Save::RemoveThenCreate];
    each(saves.into_iter().flat_map(|save| [(save, &[][..]), (save, &["--poll"])]), |(save, args)| {
        let vault = template().with(NOTE, OPENING);
        let mut watch = Watch::start(&vault, &[&["--session", NOTE], args].concat());
        for (line, place) in
            [("> I go to the docks.\n\n", "The Docks"), ("> I go to the Quill.\n\n", "The Gilded Quill")]
        {
            save.append(&vault, line);
            let event = watch.next("context");
            assert_eq!((text(&event["move"]["to"]["name"]), text(&event["level"])), (place, "full"));
        }
        assert_has(&vault.read("pcs/jake.md"), &["location: the-salty-sigil"]);
    });
}

#[test]
fn a_line_that_moves_nobody_brings_a_light_block_of_the_current_scene() {
    let vault = template().with(NOTE, OPENING);
    let mut watch = Watch::start(&vault, &["--session", NOTE]);
    let turns = [
        ("I yawn.", "light", "Salty Sigil"),
        ("I go to the docks.", "full", "Three stone piers"),
        ("I count the gulls.", "light", "Docks"),
    ];
    for (message, level, fact) in turns {
        Save::ByRename.append(&vault, &format!("> {message}\n\nTime passes.\n\n"));
        let event = watch.next("context");
        assert_eq!((text(&event["message"]), text(&event["level"])), (message, level));
        assert_has(text(&event["text"]), &["Seagate", fact]);
    }
}

#[test]
fn each_reply_is_checked_once_in_its_own_scene() {
    let vault = template().with(NOTE, OPENING);
    let mut watch = Watch::start(&vault, &["--session", NOTE]);
    let turns = "> I go to the Quill.\n\nElara says, \"Welcome.\"\n\n> I go to the docks.\n\nGulls cry.\n\n\
                 > I look around.\n\nElara says, \"Mind the rope.\"\n";
    Save::ByRename.append(&vault, turns);
    let finding = watch.next("finding");
    assert_eq!(finding["rule"], "absent-npc");
    assert_eq!(finding["line"], vault.line_of(NOTE, "Mind the rope"));
    assert_eq!(finding["start"], vault.read(NOTE).rfind("Elara").unwrap());
    watch.catch_up();
    watch.catch_up();
    assert_eq!(column(&watch.all("finding"), "rule"), ["absent-npc"]);
}

#[test]
fn a_note_without_canon_false_is_warned_of_and_is_no_evidence_for_itself() {
    let vault = template().with(NOTE, "> I wait.\n\n");
    let mut watch = Watch::start(&vault, &["--session", NOTE]);
    assert_line(&watch.stderr(), &["tonight.md", "canon: false"]);
    Save::ByRename.append(&vault, "A stranger named Quorvath Dellimore sits down.\n");
    assert_eq!(watch.next("finding")["rule"], "unknown-name");
    let marked = template().with(NOTE, OPENING);
    assert_lacks(&Watch::start(&marked, &["--session", NOTE]).stderr(), &["canon: false"]);
}

#[test]
fn the_output_is_kept_current_and_sets_nothing_off() {
    each([&[][..], &["--poll"]], |args| {
        let vault = template();
        let mut watch = Watch::start(&vault, &[&["--output", "now.md"], args].concat());
        assert_has(&vault.read("now.md"), &["canon: false", "driftwood fire"]);
        Save::ByRename.write(&vault, "pcs/jake.md", &vault.read("pcs/jake.md").replace("the-salty-sigil", "docks"));
        eventually(|| vault.read("now.md").contains("Three stone piers"));
        assert_lacks(&vault.read("now.md"), &["pearl smugglers"]);
        watch.catch_up();
        let modified = || fs::metadata(vault.path("now.md")).unwrap().modified().unwrap();
        let before = modified();
        watch.catch_up();
        assert_eq!(modified(), before);
        assert_lacks(&watch.all("changed").to_string(), &["now.md"]);
    });
}

#[test]
fn the_output_follows_the_session() {
    let vault = template().with(NOTE, OPENING);
    let _watch = Watch::start(&vault, &["--session", NOTE, "--output", "../now.md"]);
    Save::ByRename.append(&vault, "> I go to the docks.\n");
    eventually(|| vault.read("../now.md").contains("Three stone piers"));
}

#[test]
fn refuses_to_overwrite_a_note_or_follow_a_missing_one() {
    let vault = template();
    let before = vault.files();
    vault.run(&["watch", "--output", "npcs/elara.md"]).refuses(&["npcs/elara.md"]);
    vault.run(&["watch", "--session", "lost.md"]).refuses(&["lost.md"]);
    assert!(vault.files() == before);
}

#[test]
fn suites_run_again_when_a_note_or_a_suite_changes() {
    let vault = village().with("regression/s.yaml", "- context_includes: [wheel]\n");
    let mut watch = Watch::start(&vault, &["--test"]);
    Save::ByRename.write(&vault, "locations/cobb-mill.md", "# Cobb Mill\n\nOnly ashes are left.\n");
    while watch.next("test")["failed"] != 1 {}
    Save::ByRename.write(&vault, "regression/s.yaml", "- context_includes: [ashes]\n");
    while watch.next("test")["passed"] != 1 {}
}

#[test]
fn survives_settings_that_are_broken_for_a_while() {
    let vault = template();
    let mut watch = Watch::start(&vault, &["--output", "now.md"]);
    Save::ByRename.write(&vault, "canon.yaml", "settign: Fenwold\n");
    eventually(|| watch.stderr().contains("canon.yaml:1"));
    Save::ByRename.write(&vault, "canon.yaml", "setting: Fenwold\n");
    eventually(|| vault.read("now.md").contains("Fenwold"));
    watch.catch_up();
}

#[cfg(unix)]
#[test]
fn it_follows_a_vault_whose_folder_is_replaced() {
    each([&[][..], &["--vault", "."], &["--vault", ".", "--poll"]], |args| {
        let vault = template().with(NOTE, OPENING);
        let mut watch = Watch::start(&vault, &[args, &["--session", NOTE, "--output", "block.md"]].concat());
        for gold in ["gold: 7", "gold: 8"] {
            vault.replace_folder();
            watch.catch_up();
            vault.write("pcs/jake.md", format!("---\ntype: pc\nlocation: docks\n{gold}\n---\n"));
            eventually(|| vault.read("block.md").contains(&gold.replace(':', "")));
        }
        Save::InPlace.append(&vault, "> I listen.\n");
        assert_eq!(watch.next("context")["message"], "I listen.");
    });
}

#[cfg(unix)]
#[test]
fn a_change_that_raises_no_event_is_found() {
    let vault = village().with("../elsewhere.md", "A beekeeper.");
    fs::hard_link(vault.path("../elsewhere.md"), vault.path("odo.md")).unwrap();
    let mut watch = Watch::start(&vault, &[]);
    vault.write("../elsewhere.md", "A ferryman now.");
    assert_eq!(watch.next("changed")["paths"], json!(["odo.md"]));
}

#[test]
fn the_screen_shows_findings_the_story_and_the_next_block() {
    const SCREEN: &str = "play/tonight (screen).md";
    let vault = template().with(NOTE, OPENING);
    let mut watch = Watch::start(&vault, &["--session", NOTE, "--screen"]);
    assert_has(&vault.read(SCREEN), &["canon: false", "Turn 1: no findings", "With [[", "# Session context"]);
    vault.write(
        NOTE,
        format!("{OPENING}> I sit.\n\nMarlena, the dwarf, hums.\n\n> I go to the docks with ``` and <% this %>.\n"),
    );
    watch.next("finding");
    watch.catch_up();
    let screen = vault.read(SCREEN);
    assert_line(&screen, &["[[npcs/marlena|marlena, line", "Human innkeeper"]);
    assert_has(&screen, &["Turn 2: 1 finding", "````text\n", "## Place: The Docks", "I go to the docks"]);
    assert_lacks(&screen, &["<%"]);
    assert_lacks(&watch.all("changed").to_string(), &["screen"]);
    vault.run(&["watch", "--session", NOTE, "--screen", "campaign.md"]).refuses(&["left alone"]);
}
