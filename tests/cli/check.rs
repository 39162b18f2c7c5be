//! `canon check` and `canon rules`: the command, not the accuracy of each rule.

use serde_json::{Value, json};

use crate::support::*;

const CLEAN: &str = "Marlena sets a bowl of porridge on the table.\n";
const DEAD: &str = "Bram Hallick says, \"Mind the step.\"\n";
const INVENTED: &str = "A stranger named Quorvath Dellimore sits down by the fire.\n";
const MISSPELLED: &str = "By the fire, Marlenna smiles.\n";

fn rules(vault: &Vault, args: &[&str], reply: &str) -> Vec<String> {
    sorted(&vault.findings(args, reply), "rule")
}

#[test]
fn a_finding_follows_the_contract() {
    let vault = template();
    let reply = format!("{CLEAN}{DEAD}");
    let answer = vault.pipe(&["check", "-", "--format", "json"], &reply).exits(1).json();
    let [finding] = items(&answer["findings"]) else { panic!("one fault gets one finding: {answer}") };
    let expected = json!({
        "rule": "dead-npc", "level": "error", "file": "-", "start": CLEAN.len(), "line": 2, "column": 1,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&finding[key], value, "{key}");
    }
    assert_eq!(finding["text"], reply[CLEAN.len()..finding["end"].as_u64().unwrap() as usize]);
    assert_has(text(&finding["message"]), &["Bram", "dead"]);
    assert_eq!(finding["evidence"]["path"], "npcs/bram-hallick.md");
    assert_eq!(finding["evidence"]["line"], vault.line_of("npcs/bram-hallick.md", "status: dead"));
    assert_eq!(vault.findings(&[], INVENTED)[0].get("evidence"), Some(&Value::Null));
}

#[test]
fn a_clean_reply_exits_zero() {
    assert_eq!(template().pipe(&["check", "--format", "json"], CLEAN).exits(0).json()["findings"], json!([]));
}

#[test]
fn text_shows_the_words_at_fault_and_the_notes_line() {
    let run = template().with("../reply.txt", DEAD).run(&["check", "../reply.txt"]).exits(1);
    assert_has(&run.stdout, &["dead-npc", "reply.txt:1:1", "Bram Hallick says", "npcs/bram-hallick.md:3"]);
}

#[test]
fn each_finding_names_its_file() {
    let vault = template().with("a.txt", DEAD).with("b.txt", CLEAN).with("c.txt", INVENTED);
    let answer = vault.run_json(&["check", "a.txt", "b.txt", "c.txt"]).exits(1).json();
    assert_eq!(column(&answer["findings"], "file"), ["a.txt", "c.txt"]);
    vault.run(&["check", "a.txt", "lost.txt"]).refuses(&["lost.txt"]);
}

#[test]
fn offsets_count_decoded_bytes_and_columns_count_characters() {
    let vault = template();
    each(Encoding::with_line_endings(), |(encoding, newline)| {
        let before = format!("The fire is low…{newline}“Ah…” 🔥 By the fire, ");
        let bytes = encoding.encode(&format!("{before}Marlenna smiles.{newline}"));
        vault.write("reply.txt", &bytes);
        for found in [vault.findings(&[], &bytes), vault.findings(&["reply.txt"], "")] {
            assert_eq!(column(&found, "text"), ["Marlenna"]);
            let place = ["start", "end", "line", "column"].map(|key| found[0][key].as_u64().unwrap() as usize);
            assert_eq!(place, [before.len(), before.len() + 8, 2, 22]);
        }
    });
}

#[test]
fn the_message_moves_the_scene_and_lends_its_names() {
    let vault = template();
    let reply = "Elara says, \"Good morning.\"";
    assert_eq!(rules(&vault, &[], reply), ["absent-npc"]);
    assert_eq!(rules(&vault, &["--message", "I go to the bookshop"], reply), [""; 0]);
    assert_eq!(rules(&vault, &["--at", "gilded-quill"], reply), [""; 0]);
    assert_eq!(rules(&vault, &["--with", "Elara"], reply), [""; 0]);
    assert_eq!(rules(&vault, &["--message", "I wave to Quorvath Dellimore"], INVENTED), [""; 0]);
}

#[test]
fn rules_that_need_a_place_are_silent_without_one() {
    let vault = template().with("pcs/jake.md", "# Jake\n");
    assert_eq!(rules(&vault, &[], "You stand in the Gilded Quill. Lorcan says, \"Hello.\""), [""; 0]);
    assert_eq!(rules(&vault, &[], DEAD), ["dead-npc"]);
}

#[test]
fn the_checked_file_is_no_evidence_for_itself() {
    let vault = template().with("sessions/day-5.md", INVENTED);
    each(["sessions/day-5.md", "./npcs/../sessions/day-5.md"], |path| {
        assert_eq!(rules(&vault, &[path], ""), ["unknown-name"]);
    });
}

#[test]
fn only_a_persons_own_notes_are_evidence() {
    let notes = [
        ("sessions/day-5.md", "", true),
        ("sessions/day-5.md", "---\ncanon: false\n---\n", false),
        ("npcs/Quorvath Dellimore.md", "---\nCanon: False\n---\n", false),
        ("prompts/example.md", "", false),
        ("regression/reply.md", "", false),
    ];
    each(notes, |(path, head, is_evidence)| {
        let vault = template().with(path, format!("{head}We once met a tinker, Quorvath Dellimore.\n"));
        assert_eq!(rules(&vault, &[], INVENTED), if is_evidence { &[][..] } else { &["unknown-name"] });
    });
}

#[test]
fn levels_and_strict_decide_the_exit_code() {
    each([("error", &["error"][..], 1, 1), ("warning", &["warning"], 0, 1), ("off", &[], 0, 0)], |row| {
        let (level, levels, code, strict_code) = row;
        let vault = template().with("canon.yaml", format!("rules:\n  dead-npc: {level}\n"));
        assert_eq!(column(&vault.findings(&[], DEAD), "level"), levels);
        vault.pipe(&["check"], DEAD).exits(code);
        vault.pipe(&["check", "--strict"], DEAD).exits(strict_code);
    });
}

#[test]
fn allowed_words_need_no_note() {
    let vault = template().with("canon.yaml", "allow: [Quorvath Dellimore]\n");
    assert_eq!(rules(&vault, &[], INVENTED), [""; 0]);
    assert_eq!(rules(&vault, &[], "A stranger named Ulvexia Trond sits down."), ["unknown-name"]);
}

#[test]
fn github_format_writes_one_annotation_a_finding() {
    let vault = template()
        .with("canon.yaml", "rules:\n  unknown-name: warning\n")
        .with("a,b.txt", format!("{CLEAN}{DEAD}{INVENTED}"));
    let run = vault.run(&["check", "a,b.txt", "--format", "github"]).exits(1);
    let [error, warning] = run.stdout.lines().collect::<Vec<_>>()[..] else { panic!("{run}") };
    assert!(error.starts_with("::error ") && warning.starts_with("::warning "), "{run}");
    assert_has(error, &["file=a%2Cb.txt", "line=2", "col=1", "dead-npc", "npcs/bram-hallick.md:3"]);
    assert_has(warning, &["line=3", "col=18", "Quorvath"]);
}

#[test]
fn fix_mends_names_and_keeps_every_other_byte() {
    let vault = template();
    each(Encoding::with_line_endings(), |(encoding, newline)| {
        let reply = |name| encoding.encode(&format!("“Ah…”  {newline}By the fire, {name} smiles. *{name}’s* cup."));
        vault.write("reply.txt", reply("Marlenna"));
        vault.run(&["check", "--fix", "reply.txt"]).exits(0);
        assert_eq!(vault.bytes("reply.txt"), reply("Marlena"));
    });
}

#[test]
fn fix_still_reports_what_it_cannot_mend() {
    let vault = template().with("reply.txt", format!("{MISSPELLED}{DEAD}"));
    assert_eq!(rules(&vault, &["--fix", "reply.txt"], ""), ["dead-npc"]);
    assert_eq!(vault.read("reply.txt"), format!("By the fire, Marlena smiles.\n{DEAD}"));
}

#[test]
fn fix_refuses_a_damaged_file_and_standard_input() {
    let damaged = [MISSPELLED.as_bytes(), b"The caf\xe9 is shut.\n"].concat();
    let vault = template().with("reply.txt", &damaged);
    vault.run(&["check", "--fix", "reply.txt"]).refuses(&["reply.txt", "UTF-8"]);
    assert_eq!(vault.bytes("reply.txt"), damaged);
    vault.pipe(&["check", "--fix", "-"], MISSPELLED).refuses(&["--fix"]);
}

#[test]
fn a_replys_control_codes_do_not_reach_the_terminal() {
    let vault = template();
    let mut command = vault.command(&["check"]);
    command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
    assert_lacks(&Run::of(command, format!("\x1b[2J\x07 {INVENTED}")).exits(1).all(), &["\x1b[2J", "\x07"]);
}

#[test]
fn a_german_campaign_is_silent_and_says_so_once() {
    let reply = "Der Wind rüttelt an den Fensterläden. Auf dem Tisch stehen ein Krug und eine Schüssel mit Suppe.";
    let vault = Vault::new()
        .with(
            "Personen/Hedwig.md",
            "Hedwig ist die Müllerin des Dorfes. Sie wohnt mit ihrem Bruder in der alten Mühle und spricht nicht \
             gern über den Krieg. Wenn es regnet, sitzt sie am Ofen und flickt die Säcke für den nächsten Tag.",
        )
        .with(
            "Orte/Alte Mühle.md",
            "Die Mühle steht am Rand des Waldes, wo der Bach in den Fluss mündet. Im Winter ist das Rad oft \
             eingefroren, und dann kommen die Bauern nur noch, um sich zu wärmen und Neuigkeiten zu hören.",
        )
        .with("eins.txt", reply)
        .with("zwei.txt", reply);
    let run = vault.run_json(&["check", "eins.txt", "zwei.txt"]).exits(0);
    assert_eq!(run.json()["findings"], json!([]));
    assert_eq!(run.stderr.matches("not in English").count(), 1, "{run}");
    assert_lacks(&template().pipe(&["check"], CLEAN).stderr, &["English"]);
}

#[test]
fn rules_lists_the_ten_errors_and_explains_each() {
    let vault = Vault::new();
    let listing = vault.run(&["rules"]).exits(0).stdout;
    let names = "unknown-name misspelled-name wrong-place absent-npc dead-npc wrong-fact secret-leak off-voice \
                 anachronism prompt-leak";
    each(names.split(' '), |rule| {
        assert_line(&listing, &[rule, "error"]);
        assert_has(&vault.run(&["rules", rule]).exits(0).stdout, &[rule]);
    });
    vault.run(&["rules", "ded-npc"]).refuses(&["dead-npc"]);
}
