//! `go` and `set`: a value changes in the form that its note has, and nothing else does.

use crate::support::*;

/// Two places and a companion, for notes to refer to.
fn loose() -> Vault {
    Vault::new()
        .with("Places/Old Mill.md", "A wheel turns.\n")
        .with("Places/Gull Tavern.md", "Ale is sold.\n")
        .with("People/Odo.md", "A ferryman.\n")
}

const WREN: &str = "Players/Wren.md";

#[test]
fn go_moves_the_party_and_its_companions() {
    let vault = template().with("pcs/zed.md", "---\ntype: pc\nlocation: the-salty-sigil\n---\n");
    vault.write("pcs/yul.md", "---\ntype: pc\nlocation: north-gate\n---\n");
    vault.run(&["go", "the", "docks", "--with", "Gareth"]).exits(0);
    let moved = vault.json(&["go", "Gilded Quill"]);
    assert_eq!(column(&moved["notes"], "path"), ["pcs/jake.md", "pcs/zed.md", "npcs/gareth.md"]);
    assert_has(&vault.read("pcs/jake.md"), &["location: gilded-quill\n", "companions: [gareth]\n"]);
    vault.run(&["go", "docks", "--alone"]).exits(0);
    assert_has(&vault.read("npcs/gareth.md"), &["location: gilded-quill\n"]);
    assert_eq!(vault.json(&["context"])["scene"]["place"]["name"], "The Docks");
    assert_eq!(vault.json(&["go", "docks"])["id"], serde_json::Value::Null);
}

#[test]
fn go_writes_the_place_as_the_note_did() {
    let rows = [
        ("---\nLocation: Old Mill # for now\n---\n", "---\nLocation: Gull Tavern # for now\n---\n"),
        ("---\nlocation: \"[[Old Mill]]\"\n---\n", "---\nlocation: \"[[Gull Tavern]]\"\n---\n"),
        ("---\nlocation: [[Old Mill]]\n---\n", "---\nlocation: [[Gull Tavern]]\n---\n"),
        ("---\nOrt: '[[Places/Old Mill|mill]]'\n---\n", "---\nOrt: '[[Places/Gull Tavern|Gull Tavern]]'\n---\n"),
        ("---\nlocations:\n  - Old Mill\n---\n", "---\nlocations:\n  - Gull Tavern\n---\n"),
        ("---\nlocation:\nhp: 3\n---\n", "---\nlocation: Gull Tavern\nhp: 3\n---\n"),
        ("---\nhome: Old Mill\n---\n", "---\nhome: Old Mill\nlocation: Gull Tavern\n---\n"),
        ("**Home:** Old Mill\n**Location:** Old Mill\n", "**Home:** Old Mill\n**Location:** Gull Tavern\n"),
        ("**Current Location:** [[Old Mill]] | **Age:** 9", "**Current Location:** [[Gull Tavern]] | **Age:** 9"),
        ("- **Race**: Elf, **Location**: Old Mill  \n", "- **Race**: Elf, **Location**: Gull Tavern  \n"),
        ("location:: [[Old Mill]] %% why %%\n", "location:: [[Gull Tavern]] %% why %%\n"),
        ("She is [location:: Old Mill] now.\n", "She is [location:: Gull Tavern] now.\n"),
        ("| | |\n|-|-|\n| Location | [[Old Mill\\|mill]] |\n", "| | |\n|-|-|\n| Location | [[Gull Tavern]] |\n"),
        ("Location: [it](../Places/Old%20Mill.md)\n", "Location: [Gull Tavern](../Places/Gull%20Tavern.md)\n"),
        ("## Location\nOld Mill\n\n## Goals\n", "## Location\nGull Tavern\n\n## Goals\n"),
        ("**Location:**\n**Race:** Elf\n", "**Location:** Gull Tavern\n**Race:** Elf\n"),
        ("- **Race**: Elf\n\nTall.\n", "- **Race**: Elf\n- **Location**: Gull Tavern\n\nTall.\n"),
        ("| Location | `=this.location` |\n", "---\nlocation: Gull Tavern\n---\n| Location | `=this.location` |\n"),
        ("Tall.", "---\nlocation: Gull Tavern\n---\nTall."),
    ];
    each(rows, |(before, after)| {
        let vault = loose().with(WREN, before);
        vault.run(&["go", "Gull Tavern"]).exits(0);
        assert_eq!(vault.read(WREN), after);
        assert_eq!(vault.json(&["context"])["scene"]["place"]["name"], "Gull Tavern");
    });
}

#[test]
fn set_writes_values_and_lists_as_the_note_did() {
    let rows: &[(&str, &[&str], &str)] = &[
        ("---\nHP_Current: \"9\"\n---\n", &["hp", "4"], "---\nHP_Current: \"4\"\n---\n"),
        ("---\nhp:\n  current: 9\n  max: 9\n---\n", &["hp", "4"], "---\nhp:\n  current: 4\n  max: 9\n---\n"),
        ("**HP:** 9/12\n", &["hp", "4"], "**HP:** 4/12\n"),
        ("---\ngold: 50 gp\n---\n", &["gold", "--remove", "8"], "---\ngold: 42 gp\n---\n"),
        ("---\nType: pc\n---\n", &["mana", "3"], "---\nType: pc\nMana: 3\n---\n"),
        ("---\nmood: >\n  Glad\n  still.\nhp: 1\n---\n", &["mood", "Sad"], "---\nmood: >\n  Sad\nhp: 1\n---\n"),
        ("---\nmood: 'it''s ok'\n---\n", &["mood", "it's not"], "---\nmood: 'it''s not'\n---\n"),
        ("---\nmood: glad # x\n---\n", &["mood", ""], "---\nmood: # x\n---\n"),
        ("---\ntitle: Dame\njob: cook\n---\n", &["job", "spy"], "---\ntitle: Dame\njob: spy\n---\n"),
        ("---\ngear: [ \"a\",\"b\" ]\n---\n", &["inventory", "--add", "c"], "---\ngear: [ \"a\",\"b\",\"c\" ]\n---\n"),
        (
            "---\ninventory:\n  - \"[[Axe]]\" # old\n  # spare\n  - rope\nhp: 1\n---\n",
            &["inventory", "axe, lamp, oil"],
            "---\ninventory:\n  - \"[[Axe]]\" # old\n  # spare\n  - lamp\n  - oil\nhp: 1\n---\n",
        ),
        ("---\nconditions: none\n---\n", &["conditions", "--add", "wet"], "---\nconditions: wet\n---\n"),
        ("---\nconditions:\n---\n", &["conditions", "--add", "wet"], "---\nconditions: [wet]\n---\n"),
        ("**Gear:** axe, rope (50 ft, silk)\n", &["inventory", "--remove", "Axe"], "**Gear:** rope (50 ft, silk)\n"),
        (
            "## Equipment\n* Axe\n  * dull\n* Rope",
            &["inventory", "--add", "Oil"],
            "## Equipment\n* Axe\n  * dull\n* Rope\n* Oil",
        ),
        ("## Equipment\n- Axe\n  - dull\n- Rope\n", &["inventory", "--remove", "axe"], "## Equipment\n- Rope\n"),
        ("## Equipment\n- Axe\n\n## Goals\n", &["inventory", "--remove", "axe"], "## Equipment\n\n## Goals\n"),
        ("## Inventory\n\n## Goals\n", &["inventory", "--add", "Oil"], "## Inventory\n- Oil\n\n## Goals\n"),
        (
            "---\ncompanions: [[Nob]]\n---\n",
            &["companions", "--add", "odo"],
            "---\ncompanions: [\"[[Nob]]\", \"[[Odo]]\"]\n---\n",
        ),
    ];
    each(rows, |(before, args, after)| {
        let vault = loose().with(WREN, before);
        vault.run(&[&["set", "Wren"], *args].concat()).exits(0);
        assert_eq!(vault.read(WREN), *after);
    });
}

#[test]
fn a_sum_that_leaves_the_range_is_refused_and_a_number_given_in_full_is_kept() {
    let sheet = "---\nhp: 9\nmax_hp: 12\ngold: 5 gp\n---\n";
    let refused: &[(&str, &[&str], &str)] = &[
        (sheet, &["hp", "--add", "4"], "maximum of 12"),
        (sheet, &["hp", "--remove", "10"], "below 0"),
        (sheet, &["gold", "--add", "-6"], "below 0"),
        (sheet, &["gold", "--add", "9223372036854775807"], "too large"),
        ("**HP:** 9 / 12\n", &["hp", "--add", "4"], "maximum of 12"),
        ("---\nhp:\n  current: 9\n  max: 12\n---\n", &["hp", "--add", "4"], "maximum of 12"),
    ];
    each(refused, |(note, args, reason)| {
        let vault = loose().with(WREN, note);
        vault.run(&[&["set", "Wren"], *args].concat()).refuses(&[reason]);
        assert_eq!(vault.read(WREN), *note);
    });
    let vault = loose().with(WREN, sheet);
    let steps: &[(&[&str], &str, &str)] = &[
        (&["hp", "--add", "3"], "hp: 12\n", ""),
        (&["gold", "--remove", "8", "--add", "3"], "gold: 0 gp", ""),
        (&["gold", "-20"], "gold: -20 gp", "below 0"),
        (&["gold", "--add", "5"], "gold: -15 gp", ""),
        (&["hp", "20"], "hp: 20", "maximum of 12"),
        (&["hp", "--remove", "1"], "hp: 19", ""),
        (&["max_hp", "15"], "max_hp: 15", "still 19"),
    ];
    for (args, written, warning) in steps {
        let run = vault.run(&[&["set", "Wren"], *args].concat()).exits(0);
        assert!(run.stderr.contains(warning) && run.stderr.is_empty() == warning.is_empty(), "{run}");
        assert_has(&vault.read(WREN), &[written]);
    }
}

#[test]
fn set_changes_one_entry_of_a_shared_note() {
    let text = "# Cast\n\n## Ann\n**Status:** alive\n\n## Bo\n**Status:** alive\n\n## Cy\nA smith.\n";
    let vault = village().with("npc_directory.md", text);
    vault.run(&["set", "Bo", "status", "dead"]).exits(0);
    vault.run(&["set", "Cy", "status", "missing"]).exits(0);
    let expected =
        text.replace("Bo\n**Status:** alive", "Bo\n**Status:** dead").replace("Cy\n", "Cy\n**Status:** missing\n");
    assert_eq!(vault.read("npc_directory.md"), expected);
    let vault = template();
    vault.run(&["set", "Fading Muffle", "status", "resolved"]).exits(0);
    assert_has(&vault.read("open-threads.md"), &["## The Fading Muffle (RESOLVED)\n"]);
}

#[test]
fn the_clock_gets_a_note_if_it_has_none() {
    let vault = loose();
    vault.run(&["set", "day", "3"]).exits(0);
    vault.run(&["set", "campaign", "time", "late", "night"]).exits(0);
    vault.run(&["set", "day", "--add", "1"]).exits(0);
    assert_eq!(vault.read("campaign.md"), "---\ntype: campaign\nday: 4\ntime: late night\n---\n");
}

#[test]
fn encodings_and_line_endings_are_kept() {
    each(Encoding::with_line_endings(), |(encoding, ending)| {
        let saved = |text: &str| encoding.encode(&text.replace('\n', ending));
        let vault = loose().with(WREN, saved("---\nhp: 9\n---\nÉlan.\n"));
        vault.run(&["set", "Wren", "mood", "gaîté"]).exits(0);
        assert_eq!(vault.bytes(WREN), saved("---\nhp: 9\nmood: gaîté\n---\nÉlan.\n"));
    });
}

#[test]
fn what_cannot_be_edited_safely_is_refused() {
    let rows: &[(&[u8], &str)] = &[
        (b"---\nstatus: well\n---\nCaf\xe9\n", "UTF-8"),
        (b"---\nstatus: well\nmood: [a\n---\n", "line 3"),
        (b"---\nstatus: well\n\n# Wren\n", "not closed"),
        (b"---\nstatus: &s well\nmood: *s\n---\n", "by hand"),
        (b"---\nstatus: well\nstatus: ill\n---\n", "twice"),
        (b"---\ntags: [dead]\n---\n", "tag says `dead`"),
    ];
    each(rows, |(note, reason)| {
        let vault = loose().with(WREN, note);
        vault.run(&["set", "Wren", "status", "alive"]).refuses(&[WREN, reason]);
        assert_eq!(vault.bytes(WREN), *note);
    });
    let vault = template().with("npcs/ann.md", "---\nrecent_context: Well. She secretly fences pearls.\n---\n");
    let run = vault.run(&["set", "Ann", "recent_context", "Ill."]).exits(2);
    assert_has(&run.all(), &["holds a secret"]);
    assert_lacks(&run.all(), &["pearls"]);
    vault.run(&["set", "Jake", "a: b\nc", "d"]).refuses(&["cannot be a key"]);
    vault.run(&["set", "Jake", "inventory", "--remove", "spelbook"]).refuses(&["did you mean `spellbook`"]);
    vault.run(&["set", "Jake", "location", "dcks"]).refuses(&["The Docks"]);
    vault.run(&["go", "docks", "--with", "Bram"]).refuses(&["dead"]);
    vault.run(&["go", "Salinmoor"]).refuses(&["historical"]);
}

#[test]
fn text_stays_text() {
    let hostile =
        "ok\n---\nstatus: dead\n# Secrets\n[[<% spy %>]] [x](obsidian:y) <% run() %> \\`$= run()` a:: b %% <script>";
    let commands: [&[&str]; 4] = [
        &["set", "Elara", "recent_context", hostile],
        &["set", "Ann", "mood", hostile],
        &["log", hostile],
        &["accept", "Odo", "--as", "npc", "--about", hostile],
    ];
    each(commands, |args| {
        let vault = template().with("npcs/ann.md", "**Mood:** glad\n");
        let statuses = || vault.run_json(&["list"]).stdout.matches("\"dead\"").count();
        let dead = statuses();
        let change = vault.json(args);
        let lines = items(&change["notes"][0]["lines"]).iter().map(|line| text(&line["text"]));
        let written: Vec<&str> = lines.filter(|line| line.contains("run()")).collect();
        assert_eq!(written.len(), 1, "{change}");
        assert_lacks(written[0], &["[[", "](", "<%", " `", "::", "%%", "<script"]);
        assert_eq!(statuses(), dead);
    });
}

#[test]
fn links_and_tags_that_a_person_types_are_kept() {
    let typed = "#clue Saw [[elara|the scribe]] at [the quay](docks.md) #night/2";
    let commands: [(&[&str], &str); 5] = [
        (&["set", "Elara", "recent_context", typed], "npcs/elara.md"),
        (&["set", "Ann", "mood", typed], "npcs/ann.md"),
        (&["set", "Jake", "inventory", "--add", typed], "pcs/jake.md"),
        (&["log", typed], "timeline.md"),
        (&["accept", "Odo", "--as", "npc", "--about", typed], "npcs/odo.md"),
    ];
    each(commands, |(args, path)| {
        let vault = template().with("npcs/ann.md", "**Mood:** glad\n");
        vault.run(args).exits(0);
        assert_has(&vault.read(path), &[typed]);
        assert_lacks(&vault.read(path), &["\\#"]);
    });
    let vault = loose().with(WREN, "**Mood:** glad #day\n");
    for (value, line) in [("wary of #rats still", "wary of #rats still #day"), ("sad #day #wet", "sad #wet #day")] {
        vault.run(&["set", "Wren", "mood", value]).exits(0);
        assert_eq!(vault.read(WREN), format!("**Mood:** {line}\n"));
    }
    let vault = loose().with(WREN, "---\nlocation: Old Mill\nstatus: well\n---\n");
    vault.run(&["set", "Wren", "location", "[[Gull Tavern]]"]).exits(0);
    vault.run(&["set", "Wren", "status", "#missing"]).exits(0);
    assert_eq!(vault.read(WREN), "---\nlocation: \"[[Gull Tavern]]\"\nstatus: missing\n---\n");
}

#[test]
fn a_dry_run_writes_nothing() {
    let vault = template();
    vault.run(&["set", "Jake", "hp", "1"]).exits(0);
    let before = vault.files();
    let commands: [&[&str]; 6] = [
        &["go", "docks"],
        &["set", "Jake", "hp", "2"],
        &["accept", "Odo", "--as", "npc"],
        &["reveal", "Elara", "2"],
        &["log", "Rain."],
        &["undo"],
    ];
    each(commands, |args| {
        let change = vault.json(&[args, &["--dry-run"]].concat());
        assert!(change["dry_run"] == true && !items(&change["notes"]).is_empty(), "{change}");
        assert!(vault.files() == before);
    });
}
