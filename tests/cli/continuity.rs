//! `canon doctor` checks the notes against each other.

use serde_json::Value;

use crate::support::*;

type Notes = &'static [(&'static str, &'static str)];

fn town(notes: Notes) -> Vault {
    let vault = village()
        .with("locations/Sallow Ford.md", "Stepping stones.\n")
        .with("npcs/Garth Bly.md", "---\nstatus: alive\nrace: dwarf\noccupation: baker\n---\nHis sister is Hildreth.\n")
        .with("npcs/Hildreth.md", "A toll keeper.\n")
        .with("npcs/Cultist.md", "One of many.\n")
        .with("quests/The Sunken Bell.md", "---\nstatus: open\n---\nRaise it.\n");
    notes.iter().fold(vault, |vault, (path, text)| vault.with(path, text))
}

fn conflicts(vault: &Vault, args: &[&str]) -> Vec<Value> {
    let report = vault.run_json(&[&["doctor"], args].concat()).json();
    items(&report["problems"]).iter().filter(|it| it["mend"].is_string()).cloned().collect()
}

const ONE: &str = "sessions/Session 1.md";
const TWO: &str = "sessions/Session 2.md";

#[test]
fn a_table_of_names_a_namesake_and_a_guess_are_no_conflicts() {
    let vault = village()
        .with("npcs/tolliver.md", "# Tolliver Brask\n\nTolliver Brask is a baker.\n\n- father: Tollivey Brask\n")
        .with("npcs/tolliver-ideas.md", "# Tolliver Brask\n\n- Role: could be a priest\n")
        .with("npcs/kasimund.md", "# Kasimund\n")
        .with("lore/names.md", "# Names\n\nMen: Aldwyn, Kazimund, Orrec, Sterrin\n");
    let kinds = vault.run_json(&["doctor"]).json()["problems"].to_string();
    assert_lacks(&kinds, &["Kazimund", "Tollivey", "differing-facts"]);
}

#[test]
fn each_conflict_shows_both_lines_and_its_command_mends_it() {
    let rows: [(&str, Notes); 11] = [
        ("differing-facts", &[("lore/Fair.md", "The fair is opened by Garth Bly, a halfling.\n")]),
        ("differing-facts", &[(ONE, "We paid Garth, the blacksmith.\n")]),
        ("differing-facts", &[("lore/Fair.md", "Hildreth is Garth's mother.\n")]),
        ("differing-facts", &[("npcs/Garth Bly - Backstory.md", "**Race:** Elf\n")]),
        ("dead-but-active", &[(ONE, "Wren killed [[Garth Bly|Garth]] by the weir.\n")]),
        (
            "dead-but-acts",
            &[
                (ONE, "Garth died in the fire.\n"),
                (TWO, "Garth handed us a loaf.\n"),
                ("npcs/Garth Bly.md", "---\nstatus: dead\n---\n"),
            ],
        ),
        ("stale-location", &[(ONE, "We left the mill, and arrived at Sallow Ford by dusk.\n")]),
        ("resolved-but-open", &[(ONE, "We completed [[The Sunken Bell]].\n")]),
        ("two-spellings", &[(ONE, "We paid Hildrith. Hildrith's dog barked.\n")]),
        ("unnoted-name", &[(ONE, "Corvane smiled at us.\n"), (TWO, "We met Corvane again.\n")]),
        ("unnoted-name", &[(ONE, "Dreth smiled at us.\n"), (TWO, "We met Dreth again.\n")]),
    ];
    each(rows, |(kind, notes)| {
        let vault = town(notes);
        let found = conflicts(&vault, &[]);
        assert_eq!(found.iter().map(|it| text(&it["kind"])).collect::<Vec<_>>(), [kind]);
        let (quotes, mend) = (items(&found[0]["quotes"]), text(&found[0]["mend"]));
        assert_eq!(quotes.len(), 2);
        let shown = vault.run(&["doctor"]).exits(i32::from(kind != "unnoted-name")).stdout;
        quotes
            .iter()
            .for_each(|it| assert_line(&shown, &[&format!("{}:{}", text(&it["path"]), it["line"]), text(&it["text"])]));
        assert_has(&shown, &[mend]);
        let words = shell_words::split(mend).unwrap();
        vault.run(&words[1..].iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
        assert_eq!(conflicts(&vault, &[]), Vec::<Value>::new());
    });
}

#[test]
fn notes_that_only_look_at_odds_are_left_alone() {
    let rows: [Notes; 17] = [
        &[(ONE, "We paid Garth, the dwarf cook.\n")],
        &[(ONE, "Garth sold a loaf to the elf. Is Garth a spy?\n")],
        &[(ONE, "We tried to kill Garth. Garth killed the wolf.\n")],
        &[(ONE, "If we kill Garth, the town will starve.\n")],
        &[(ONE, "We killed Garth's horse.\n")],
        &[(ONE, "We killed a Cultist.\n")],
        &[(ONE, "## Possible outcomes\nThe party killed Garth.\n")],
        &[(ONE, "We killed Garth.\n"), (TWO, "The priest revived Garth.\n")],
        &[
            (ONE, "We killed Garth.\n"),
            (TWO, "We remembered how Garth had laughed.\n"),
            ("npcs/Garth Bly.md", "---\nstatus: dead\n---\n"),
        ],
        &[(ONE, "We plan to go to Sallow Ford.\n")],
        &[(ONE, "Hildreth went to Sallow Ford.\n")],
        &[(ONE, "We have not completed [[The Sunken Bell]].\n")],
        &[(ONE, "We finished the first part of [[The Sunken Bell]].\n")],
        &[(ONE, "We met Hildreth and her twin, Hildrith.\n")],
        &[(ONE, "We met Hildrith Vane, of the north.\n")],
        &[(ONE, "Corvane smiled at us. Corvane left.\n")],
        &[(ONE, "> [!secret]\n> We killed Garth.\n")],
    ];
    each(rows, |notes| assert_eq!(conflicts(&town(notes), &[]), Vec::<Value>::new()));
}

#[test]
fn a_move_made_since_the_session_is_not_stale() {
    let vault = town(&[(ONE, "We arrived at Sallow Ford.\n")]);
    vault.run(&["go", "Sallow Ford"]).exits(0);
    vault.run(&["go", "Cobb Mill"]).exits(0);
    assert!(conflicts(&vault, &[]).is_empty());
}

#[test]
fn a_baseline_lets_only_new_problems_fail() {
    let vault = town(&[(ONE, "We killed Garth.\n")]);
    vault.run(&["doctor", "--write-baseline", "known.json"]).exits(0);
    vault.write(ONE, "It rained.\n\nWe killed Garth.\n");
    assert_has(&vault.run(&["doctor", "--baseline", "known.json"]).exits(0).stdout, &["1 in the baseline"]);
    vault.write(TWO, "We killed Hildreth.\n");
    let run = vault.run(&["doctor", "--baseline", "known.json", "--format", "github"]).exits(1);
    assert_line(&run.stdout, &["::error file=sessions/Session 2.md,line=1", "Hildreth"]);
    assert_lacks(&run.stdout, &["Garth"]);
    vault.run(&["doctor", "--write-baseline", ONE]).exits(2);
}

#[test]
fn respelling_spares_files_and_longer_words_and_is_undone() {
    let before = "Hildrith's, [[Hildrith]], Hildrithe, ![[Hildrith at dusk.png]], [x](maps/Hildrith).\r\n";
    let vault = town(&[]).with(ONE, before);
    vault.run(&["respell", "Hildrith", "Hildreth"]).exits(0);
    assert_eq!(
        vault.read(ONE),
        "Hildreth's, [[Hildreth]], Hildrithe, ![[Hildrith at dusk.png]], [x](maps/Hildrith).\r\n"
    );
    vault.run(&["undo"]).exits(0);
    assert_eq!(vault.read(ONE), before);
    vault.run(&["respell", "Hildreth", "Hildrith"]).refuses(&["npcs/Hildreth.md", "rename"]);
    vault.run(&["respell", "Hildrith", "<% x %>"]).refuses(&["one word"]);
}
