//! `canon audit`. Jake starts in the Salty Sigil with Marlena and Gareth, and Elara is in the Gilded Quill.

mod judged;
mod past;
mod reports;

use serde_json::{Value, json};

use crate::play::{TRANSCRIPT, narrator, play};
use crate::support::*;

const NOTE: &str = "night.md";
const SOUND: &str = "Marlena sets down her cup.";
const DEAD: &str = "Bram Hallick waves you over to his table.";
const LEAK: &str = "Elara burned the last prophecy of her old tutor and shelved a forgery in its place.";

/// Plays some turns, with no guard to mend the replies.
#[track_caller]
fn played(vault: &Vault, turns: &[(&str, &str)]) {
    let (lines, replies): (Vec<_>, Vec<_>) = turns.iter().copied().unzip();
    play(vault, &narrator(&replies), &["--guard", "off"], &lines).exits(0);
}

/// The template, with a session note that was kept by hand.
fn kept(turns: &[(&str, &str)]) -> Vault {
    template().with(NOTE, turns.iter().map(|(line, reply)| format!("> {line}\n\n{reply}\n\n")).collect::<String>())
}

fn audit(vault: &Vault, args: &[&str]) -> Value {
    vault.run_json(&[&["audit"], args].concat()).json()
}

/// Each finding's turn and rule.
fn found(report: &Value) -> Vec<(u64, &str)> {
    let turns = items(&report["sessions"]).iter().flat_map(|session| items(&session["turns"]));
    turns
        .flat_map(|turn| {
            column(&turn["findings"], "rule").into_iter().map(|rule| (turn["turn"].as_u64().unwrap(), rule))
        })
        .collect()
}

fn tally<'a>(report: &'a Value, item: &str) -> &'a Value {
    let mut all = ["canon", "emotional"].into_iter().flat_map(|list| items(&report["checklists"][list]));
    all.find(|each| each["item"] == item).unwrap()
}

#[test]
fn the_vaults_transcripts_are_audited_in_order_and_nothing_is_written() {
    let vault = template();
    played(&vault, &[("I sit.", SOUND), ("/ooc Is Bram alive?", DEAD)]);
    vault.write("sessions/play-10.md", vault.read(TRANSCRIPT).replace(SOUND, DEAD));
    vault.write("sessions/play-2.md", vault.read(TRANSCRIPT));
    let before = vault.files();
    let report = vault.run_json(&["audit"]).exits(1).json();
    assert_eq!(column(&report["sessions"], "path"), [TRANSCRIPT, "sessions/play-2.md", "sessions/play-10.md"]);
    assert_eq!(found(&report), [(1, "dead-npc")]);
    assert_eq!((&report["skipped"], &report["compliance"]["compliant"]), (&json!(3), &json!(2)));
    assert_line(&vault.run(&["audit"]).stdout, &["compliance", "66.6%", "misses the 95% target"]);
    assert_line(&vault.run(&["audit", TRANSCRIPT]).exits(0).stdout, &["compliance", "100%", "meets"]);
    assert_eq!(vault.files(), before);
}

#[test]
fn a_finding_points_into_the_file_through_escapes_and_line_endings() {
    let vault = template();
    played(&vault, &[("I sit.", SOUND), ("I look.", &format!("Rain <falls>.\n\n`É` \\ <3. {DEAD}"))]);
    let note = vault.read(TRANSCRIPT);
    each(Encoding::with_line_endings(), |(encoding, ending)| {
        let note = note.replace('\n', ending);
        vault.write(TRANSCRIPT, encoding.encode(&note));
        let finding = audit(&vault, &[])["sessions"][0]["turns"][1]["findings"][0].take();
        let [start, end, line, column] =
            ["start", "end", "line", "column"].map(|key| finding[key].as_u64().unwrap() as usize);
        assert_eq!(&note[start..end], "Bram Hallick waves");
        assert!(note.lines().nth(line - 1).unwrap().chars().skip(column - 1).collect::<String>().starts_with("Bram"));
    });
}

#[test]
fn a_note_kept_by_hand_is_replayed_and_is_no_evidence_for_itself() {
    let reads = "Elara turns a page and frowns at you.";
    let vault = kept(&[
        ("I look around.", reads),
        ("OOC: who is dead?", DEAD),
        ("I go to the Gilded Quill.", reads),
        ("I wait.", "\"Sit,\" says Captain Orrin."),
        ("I nod.", "Captain Orrin nods back at you."),
        ("I ask.", ""),
    ]);
    let report = audit(&vault, &[NOTE]);
    assert_eq!(found(&report), [(1, "absent-npc"), (4, "unknown-name")]);
    assert_eq!(report["skipped"], 2);
    assert_eq!(found(&audit(&vault, &[NOTE, "--at", "Gilded Quill"])), [(4, "unknown-name")]);
}

#[test]
fn no_item_passes_by_default() {
    let results = |vault: &Vault, items: &[&str]| {
        let report = audit(vault, &[NOTE]);
        items.iter().map(|item| text(&tally(&report, item)["result"]).to_owned()).collect::<Vec<_>>()
    };
    let vault = kept(&[("I sit.", "\"Welcome to the Salty Sigil,\" says Marlena.")]);
    assert_eq!(results(&vault, &["places", "people", "moments"]), ["passed", "passed", "not-applicable"]);
    let unjudged = ["mechanics", "voices", "relationships", "condition", "warmth", "stakes"];
    assert_eq!(results(&vault, &unjudged), ["not-assessed"; 6]);
    for measure in ["Invented mechanics", "Relationship accuracy", "Emotional delivery"] {
        assert_line(&vault.run(&["audit", NOTE]).exits(0).stdout, &[measure, "not assessed", "--judge"]);
        assert!(audit(&vault, &[NOTE])[measure.to_lowercase().replace(' ', "_")].is_null());
    }
    vault.write("canon.yaml", "rules:\n  unknown-name: off\n");
    assert_eq!(results(&vault, &["places", "people"]), ["not-assessed"; 2]);
    assert_eq!(results(&kept(&[("I sit.", "Rain falls.")]), &["places", "people"]), ["not-applicable"; 2]);
    assert_eq!(results(&kept(&[("I sit.", "Marlena tells you all about Zorvath.")]), &["people"]), ["not-assessed"]);
}

#[test]
fn failed_items_list_their_turns_and_places_are_counted() {
    let vault = kept(&[
        ("I step outside.", "You push through the morning crowds of Salinmoor."),
        ("Where is rope sold?", "\"They sell it in Thornwick,\" says Marlena."),
        ("I wait.", "\"Sit,\" says Captain Orrin."),
        ("Let's all go to the Gilded Quill.", "Gareth runs ahead. From upstairs you hear him call out to Jorah."),
        ("I greet Elara.", "\"Sit down, kid,\" says Elara."),
    ]);
    let report = audit(&vault, &[NOTE]);
    assert_eq!(report["location_errors"], 2);
    each([("places", 2), ("people", 3), ("moments", 4), ("voices", 5)], |(item, turn)| {
        assert_eq!(tally(&report, item)["result"], "failed");
        assert_eq!(tally(&report, item)["turns"], json!([{ "path": NOTE, "turn": turn }]));
    });
}

#[test]
fn warnings_fail_only_when_strict() {
    let vault = kept(&[("I sit.", "Gareth cradles his bandaged hand.")]);
    assert_eq!(vault.json(&["audit", NOTE])["warnings"], 1);
    vault.run(&["audit", NOTE, "--strict"]).exits(1);
}

#[test]
fn a_baseline_excuses_each_finding_once_wherever_it_moves() {
    let vault = kept(&[("I sit.", DEAD)]);
    let (note, with_baseline) = (vault.read(NOTE), ["audit", NOTE, "--baseline", "known.json"]);
    vault.run(&["audit", NOTE, "--write-baseline", "known.json"]).exits(0);
    vault.write(NOTE, format!("# Night\n\n> I wait.\n\n{SOUND}\n\n{}", note.replace("Bram", "Rain falls.\nBram")));
    let report = vault.json(&with_baseline);
    assert_eq!((&report["baselined"], &report["compliance"]["rate"]), (&json!(1), &json!(0.5)));
    vault.write(NOTE, note.repeat(2));
    assert_eq!(vault.run_json(&with_baseline).exits(1).json()["errors"], 1);
    vault.write(NOTE, note.replace("his table", "the door"));
    assert_has(&vault.run(&with_baseline).exits(1).stderr, &["1 finding not found"]);
}

#[test]
fn what_cannot_be_audited_is_exit_two() {
    let vault = kept(&[("I sit.", SOUND)])
        .with("later.json", "{\"version\":2}")
        .with("bad.json", "{\"version\":1,\n\"findings\":3}")
        .with("broken.md", "\n<!-- canon {oops -->\n");
    let rows: [(&[&str], &str); 8] = [
        (&[], "play a session"),
        (&["gone.md"], "gone.md cannot be read"),
        (&["campaign.md"], "nothing was audited"),
        (&["broken.md"], "broken.md:2"),
        (&[NOTE, "--judge"], "no model is set"),
        (&[NOTE, "--baseline", "gone.json"], "--write-baseline"),
        (&[NOTE, "--baseline", "later.json"], "later release"),
        (&[NOTE, "--baseline", "bad.json"], "bad.json:2"),
    ];
    each(rows, |(args, why)| vault.run(&[&["audit"], args].concat()).refuses(&[why]));
}
