//! What is neither open nor a secret: plans, hooks, a game master's folder and the narrator's notes.

use crate::play::{TRANSCRIPT, narrator, play};
use crate::support::*;

/// Whether `word` is in the narrator's search, and in the players' copy.
fn reach(vault: &Vault, word: &str) -> [bool; 2] {
    _ = std::fs::remove_dir_all(vault.path("../copy"));
    vault.run(&["export", "--players", "../copy"]).exits(0);
    let copied =
        files_under(&vault.path("../copy")).values().any(|bytes| String::from_utf8_lossy(bytes).contains(word));
    [!items(&vault.json(&["search", word])["results"]).is_empty(), copied]
}

fn rules(vault: &Vault, args: &[&str], reply: &str) -> Vec<String> {
    sorted(&vault.findings(args, reply), "rule")
}

const RAID: &str = "The otters raid the granary for quinces at midnight.";

#[test]
fn a_plan_is_withheld_and_to_tell_it_is_no_leak() {
    let plans = [
        ("sessions/3.md", "They crossed the ford.\n\n## Next session\n{}"),
        ("sessions/3.md", "They crossed the ford.\n\n**Plans:**\n- {}"),
        ("sessions/4.md", "---\nstatus: upcoming\n---\n{}"),
        ("quests/Raid.md", "---\nstatus: planned\n---\n{}"),
        ("timeline.md", "## Day 2\n- Fog.\n## Day 3\n### Night\n- {}"),
        ("timeline.md", "- **Day 2:** Fog.\n- **Day 12:** {}"),
        ("timeline.md", "| Day | Event |\n|-|-|\n| 2 | Fog. |\n| 3 | {} |"),
    ];
    each(plans, |(path, form)| {
        let vault =
            village().with("campaign.md", "---\ntype: campaign\nday: 2\n---\n").with(path, form.replace("{}", RAID));
        assert_eq!(reach(&vault, "quinces"), [false, false]);
        assert!(rules(&vault, &[], RAID).is_empty());
        vault.run(&["set", "day", "20"]).exits(0);
        assert_eq!(reach(&vault, "quinces"), [path == "timeline.md"; 2]);
    });
}

#[test]
fn a_hook_or_goal_is_the_narrators_until_it_is_ticked_off() {
    let vault = village()
        .with("npcs/Odo.md", "---\nhooks: [He owes medlars.]\n---\nA cook.\n\n## Hooks\n- [ ] He wants quinces.\n- [x] He got damsons.\n")
        .with("scenarios/Raid.md", "---\ntype: scenario\nstatus: current\ngoal: Find the sloes.\n---\nIt rains.\n");
    assert_eq!(
        ["medlars", "quinces", "damsons"].map(|word| reach(&vault, word)),
        [[true, false], [true, false], [true, true]]
    );
    assert_eq!(vault.read("../copy/npcs/Odo.md"), "A cook.\n\n## Hooks\n- [x] He got damsons.\n");
    assert_has(&vault.block(&[]), &["Find the sloes"]);
    assert_lacks(&vault.read("../copy/scenarios/Raid.md"), &["sloes"]);
}

fn with_prep() -> Vault {
    let weir = "---\ntype: location\nvisibility: gm\n---\nBlack water slides over mossy stones below Heron Stair.\n\n\
        The sluice is secretly chained to a sunken reliquary.\n";
    village()
        .with("gm/places/Low Weir.md", weir)
        .with("gm/npcs/Tansy Roke.md", "---\nlocation: Cobb Mill\nstatus: dead\n---\nAn eel seller.\n")
}

#[test]
fn in_a_game_masters_folder_only_secrets_are_policed() {
    let vault = with_prep().with("gm/The truth about the bell.md", RAID);
    assert_eq!(reach(&vault, "mossy"), [false, false]);
    assert!(rules(&vault, &[], "Black water slides over mossy stones below Heron Stair. Tansy Roke waves.").is_empty());
    for leak in ["The sluice is chained to a sunken reliquary.", RAID] {
        assert_eq!(rules(&vault, &["--at", "Low Weir"], leak), ["secret-leak"], "{leak}");
    }
}

#[test]
fn a_game_masters_own_plans_and_jottings_are_not_policed() {
    let notes = [
        ("gm/Jottings.md", format!("## DM thoughts after the long fight\n{RAID}")),
        ("arcs/plan.md", format!("---\nvisibility: gm\n---\n{RAID}")),
    ];
    each(notes, |(path, text)| {
        let vault = village().with(path, &text);
        assert_eq!((reach(&vault, "quinces"), rules(&vault, &[], RAID)), ([false, false], Vec::new()));
    });
}

#[test]
fn a_place_or_person_with_only_such_a_note_can_be_the_scene() {
    let vault = with_prep();
    assert_lacks(&(vault.block(&[]) + &vault.run(&["list"]).stdout), &["Weir", "Tansy"]);
    for args in [&["--at", "Low Weir", "--with", "Tansy Roke"][..], &["--with", "Tansy Roke", "I go to the Low Weir."]]
    {
        let block = vault.block(args);
        assert_has(&block, &["Place: Low Weir", "Tansy Roke"]);
        assert_lacks(&block, &["mossy", "eel", "dead"]);
    }
    vault.run(&["go", "Low Weir"]).exits(0);
    assert_has(&vault.block(&[]), &["Place: Low Weir"]);
}

#[test]
fn the_narrator_reads_chosen_notes_unless_the_player_carries_the_prompt() {
    let vault = with_prep().with("canon.yaml", "narrator: [gm/places]\n");
    assert_eq!([reach(&vault, "mossy"), reach(&vault, "reliquary")], [[true, false], [false, false]]);
    assert_lacks(&vault.run(&["export", "--lorebook"]).stdout, &["mossy"]);
    let server = narrator(&["It drips."]);
    assert_lacks(&play(&vault, &server, &["--at", "Low Weir"], &["I look about.", "/why"]).exits(0).all(), &["mossy"]);
    assert_has(&server.requests()[0].prompt(), &["mossy"]);
    let carried = vault.pipe(&["play", "--new", "--model", "manual", "--at", "Low Weir"], "I look about.\n").all();
    assert_has(&carried, &["Place: Low Weir"]);
    assert_lacks(&carried, &["mossy"]);
}

#[test]
fn a_link_does_not_name_a_hidden_note_to_the_narrator() {
    let odo = "---\nlocation: Cobb Mill\nrole: \"Cook to [[Tansy Roke]]\"\n---\nHe fears [[gm/places/Low Weir]], [[gm/Moved Ledger]] \
        and [[Heist night|what comes next]], but loves [[cobb-mill|Cobb Mill]].\n";
    let vault = with_prep().with("npcs/Odo.md", odo).with("Session Prep/Heist night.md", "Soon.");
    let said = vault.block(&[]) + &vault.run(&["show", "Odo"]).stdout + &vault.run(&["search", "fears"]).stdout;
    assert_lacks(&said, &["Tansy", "Weir", "Ledger", "Heist"]);
    assert_has(&said, &["Cook to …", "what comes next", "loves Cobb Mill"]);
    assert_has(&vault.run(&["show", "Odo", "--secrets"]).stdout, &["Tansy Roke"]);
}

#[test]
fn obsidians_own_rules_hold() {
    let rows = [
        ("#secret/plot\n\nOdo sells quinces.", false),
        ("Odo sells quinces.\n\n#npc #gm-only", false),
        ("Tags:: #spoiler\n\nOdo sells quinces.", false),
        ("A cook. >!Odo sells quinces.!<", false),
        ("**Hook:** Odo sells quinces. #secret", false),
        ("Odo sells quinces. #notfortheplayers #hiddenfromplayers", false),
        ("---\nabout: The party must not read this.\n---\nOdo sells quinces.", false),
        ("---\ntalk:\n  - {text: Odo sells quinces, public: false}\n---\nA fair.", false),
        ("[spoiler:odo]\nOdo sells quinces.\n[/spoiler]", false),
        ("Odo sells quinces (keep this secret until the fair).", false),
        ("Odo secretly sells medlars.\n\n- Ann sells quinces.", true),
        ("A fair.\n\n## Hidden [[Valley]]\nOdo sells quinces.", true),
        ("Odo sells quinces. #secret-door", true),
        ("Write `%%` so.\n\n```\n%%\n```\n\nOdo sells quinces.", true),
        ("```mermaid\ngraph LR\n%% medlars\n```\n\nOdo sells quinces.", true),
        (">![[map.png]]\n\nOdo sells quinces.", true),
    ];
    each(rows, |(text, is_open)| {
        let vault = village().with("lore/Fair.md", text);
        assert_eq!([reach(&vault, "quinces"), reach(&vault, "medlars")], [[is_open; 2], [false; 2]]);
    });
}

#[test]
fn the_copy_keeps_the_shape_of_what_stays() {
    let rows = [
        ("---\nmood: |\n  Mild. He secretly hoards\n  amber. Naps.\n---\n", "mood: |\n  Mild.\n  Naps.\n"),
        ("---\nkin:\n  - secret: amber\n    name: Bo\n---\n", "kin:\n  -\n    name: Bo\n"),
        ("---\nsecret: &it amber\nmood: *it\nage: 9\n---\n", "---\nage: 9\n---"),
        ("---\nknown_to: [party]\n---\nSecret: he naps.\n\n%% amber %%", "he naps"),
        ("---\npc: false\n---\nA cook.", "A cook."),
        (
            "## Secrets\n| Who | What |\n|-|-|\n| Bo | naps (known to: party) |\n| Cy | amber |",
            "| Who | What |\n|-|-|\n| Bo",
        ),
        ("- GM: amber\n\n> [!loot]\n> A ladle.", "A ladle."),
        ("A cook.\n\n## GM\n- Ally: fond of [[Ann]]'s pies\n\n## Ways\n- Fond: fond of [[Ann]] pies", "## Ways"),
    ];
    each(rows, |(text, kept)| {
        let vault = village().with("npcs/odo.md", text);
        assert_eq!(reach(&vault, "amber"), [false, false]);
        assert_has(&vault.read("../copy/npcs/odo.md"), &[kept]);
    });
}

#[test]
fn a_title_that_tells_is_listed_with_its_secret() {
    let forms = [
        "```ad-secret\ntitle: Odo is the amber king\nHe naps.\n```",
        "<details><summary>Spoiler: Odo is the amber king</summary>He naps.</details>",
    ];
    each(forms, |form| {
        assert_has(&village().with("npcs/odo.md", form).run(&["reveal", "Odo", "--secrets"]).stdout, &["amber king"]);
    });
}

#[test]
fn neither_a_heading_nor_a_warning_names_a_hidden_note() {
    let vault = village()
        .with("npcs/odo.md", "A cook.\n\n## Debts to [[Amber King]]\nMany.")
        .with("Spoilers/Amber King.md", "---\nage: [9\n---\nA miser.");
    let run = vault.run(&["show", "Odo"]).exits(0);
    assert_has(&run.stderr, &["a withheld note"]);
    assert_lacks(&(run.stdout + &run.stderr), &["Amber"]);
    assert_has(&vault.run(&["doctor", "--secrets"]).stdout, &["Amber King.md:2"]);
}

#[test]
fn the_party_can_leave_a_withheld_place_and_a_secret_can_be_logged() {
    let vault = Vault::new()
        .with("gm/Lair.md", "---\ntype: location\n---\nDamp.")
        .with("places/Mill.md", "Dry.")
        .with("pcs/Ann.md", "---\nlocation: \"[[Lair]]\"\n---\n");
    vault.run(&["go", "Mill"]).exits(0);
    assert_has(&vault.read("pcs/Ann.md"), &["Mill"]);
    vault.run(&["log", "Ann secretly buries quinces."]).exits(0);
    assert_eq!(reach(&vault, "quinces"), [false, false]);
}

#[test]
fn a_name_with_a_cue_word_is_no_mark() {
    let paths =
        ["places/the-secret-orchard.md", "places/Hidden Tarn/Hut.md", "npcs/The Keeper.md", "items/Ring of Secrets.md"];
    each(paths, |path| assert_eq!(reach(&village().with(path, "Known for quinces."), "quinces"), [true, true]));
}

#[test]
fn doctor_says_what_is_withheld_and_where_a_mark_may_have_failed() {
    let odo = format!("A cook.\n\n## The Hidden Pantry\nJam.\n\n## GM Notes\n{RAID}\n");
    let vault = with_prep().with("npcs/Odo.md", odo).with("lore/Gossip.md", format!("They say this. {RAID}"));
    let report = vault.run(&["doctor", "--all"]).exits(0).stdout;
    assert_line(&report, &["npcs/Odo.md:7", "secret", "heading"]);
    assert_line(&report, &["gm/npcs/", "1 note", "withheld", "folder"]);
    assert_line(&report, &["lore/Gossip.md:1", "repeats", "npcs/Odo.md:7"]);
    assert_line(&report, &["npcs/Odo.md:3", "The Hidden Pantry", "open"]);
    assert_lacks(&(report + &vault.run_json(&["doctor"]).stdout), &["quinces", "Tansy"]);
    assert_has(&vault.run(&["doctor", "--all", "--secrets"]).stdout, &["quinces", "Tansy Roke"]);
}

#[test]
fn a_pattern_matches_as_it_was_meant_or_is_named() {
    let rows = [
        ("Fens/Intrigue/Raid.md", "[Intrigue]"),
        ("Intrigue/Raid.md", "Drafts old, Intrigue"),
        ("Intrigue, old/Raid.md", "\"Intrigue, old\""),
        ("Intrigue [2]/Raid.md", "[\"Intrigue [2]\"]"),
        ("Fens/Raid.md", "['Fens\\Raid']"),
        ("Fens/Raid.md", "\"[[Raid]]\""),
    ];
    each(rows.iter().flat_map(|row| ["secret", "exclude"].map(|key| (key, row))), |(key, (path, patterns))| {
        let vault = village().with(path, RAID).with("canon.yaml", format!("{key}: {patterns}\n"));
        assert_eq!(reach(&vault, "quinces"), [false, false]);
    });
    each(
        [
            "secret: [Intrige]",
            "exclude: [Intrige]",
            "narrator: [Intrige]",
            "include: [pcs, Intrige]",
            "kinds: {npc: [Intrige]}",
        ],
        |line| {
            let vault = village().with("Intrigue/Raid.md", RAID).with("canon.yaml", line);
            assert_line(&vault.run(&["list"]).stderr, &["canon.yaml:1", "Intrige", "matches nothing"]);
        },
    );
    // A folder at the root is the one that is meant, unless that would leave a secret open.
    let vault =
        village().with("old/a.md", "Medlars.").with("lore/old/Raid.md", RAID).with("canon.yaml", "exclude: [old]");
    assert_eq!(reach(&vault, "quinces"), [true, true]);
    assert_eq!(reach(&vault.with("canon.yaml", "secret: [old]"), "quinces"), [false, false]);
}

#[test]
fn a_folder_opened_alone_keeps_the_secrets_of_the_vault_around_it() {
    let vault = village().with("Intrigue/Raid.md", RAID).with("../canon.yaml", "secret: [vault/Intrigue]\n");
    assert_eq!(reach(&vault, "quinces"), [false, false]);
}

#[test]
fn an_exception_to_who_knows_is_kept_until_the_party_is_told() {
    each(["everyone, except the party", "all but Wren", "everybody (not the players)"], |list| {
        let vault =
            village().with("npcs/Odo.md", format!("---\nsecret: He sells medlars.\nknown_to: {list}\n---\nA cook.\n"));
        assert_eq!(reach(&vault, "medlars"), [false, false]);
        vault.run(&["reveal", "Odo", "1"]).exits(0);
        assert_eq!(reach(&vault, "medlars"), [true, true]);
    });
}

#[test]
fn a_hidden_note_is_revealed_as_it_stands() {
    let vault = with_prep();
    vault.run(&["reveal", "Low Weir", "--all"]).exits(0);
    vault.write("gm/places/Low Weir.md", vault.read("gm/places/Low Weir.md") + "\n## Quinces\n" + RAID);
    assert_eq!(["mossy", "reliquary", "uinces"].map(|word| reach(&vault, word)), [[true; 2], [true; 2], [false; 2]]);
    assert_lacks(&vault.block(&["--at", "Low Weir"]), &["quinces"]);
}

#[test]
fn a_byte_that_cannot_be_read_withholds_its_note() {
    let vault = village()
        .with("npcs/Odo.md", b"---\nlocation: Cobb Mill\n---\nHe sells quinces.\n\nThe party doesn\x92t know that.\n");
    assert_eq!(reach(&vault, "quinces"), [false, false]);
    let run = vault.run(&["context"]);
    assert_has(&run.stdout, &["Odo"]);
    assert_line(&run.stderr, &["npcs/Odo.md", "withheld", "UTF-8"]);
}

#[test]
fn a_secret_that_the_narrator_let_slip_is_not_in_the_copy() {
    let vault = village()
        .with("npcs/Odo.md", "---\nlocation: Cobb Mill\nsecret: Odo drowned the ferryman for his quinces.\n---\n");
    let server = narrator(&["The wheel creaks.\n\nLong ago Odo drowned the ferryman for his quinces."]);
    play(&vault, &server, &["--guard", "warn"], &["I wait."]).exits(0);
    assert_has(&vault.read(TRANSCRIPT), &["quinces"]);
    assert!(!reach(&vault, "quinces")[1]);
    assert_has(&vault.read(&format!("../copy/{TRANSCRIPT}")), &["I wait.", "The wheel creaks."]);
}

#[test]
fn what_a_person_writes_in_a_turn_is_theirs() {
    let vault = village();
    let server = narrator(&["It rains.\n\nSecret: the moss is wet.", "It clears."]);
    play(&vault, &server, &[], &["I wait."]).exits(0);
    let own = "It rains.\n\nThe note says:\n\n> Bring medlars.\n\nA dog barks (GM note: it wants quinces).";
    vault.write(TRANSCRIPT, vault.read(TRANSCRIPT).replace("It rains.", own));
    play(&vault, &server, &[], &["I nod.", "/undo", "/undo"]).exits(0);
    let sent = server.requests()[1].prompt();
    assert_has(&sent, &["Bring medlars", "A dog barks", "the moss is wet"]);
    assert_lacks(&sent, &["quinces"]);
    assert_has(&vault.read(TRANSCRIPT), &["Bring medlars", "A dog barks (GM note: it wants quinces)."]);
    assert_lacks(&vault.read(TRANSCRIPT), &["It rains", "I wait"]);
}

#[test]
fn a_saved_reply_does_not_excuse_itself() {
    let rows = [
        ("response 2.md", "A carter names the Green Kettle.", true),
        ("tuesday.md", "A carter points you to the Green Kettle.", true),
        ("sessions/live.md", "> I ask the way.\n\nHe points you to the Green Kettle.", true),
        ("tuesday.md", "# Inns\n\nYou can sleep at the Green Kettle.", false),
        ("sessions/4.md", "> I will be back.\n\nThey slept at the Green Kettle.", false),
    ];
    each(rows, |(path, text, is_reply)| {
        let found = rules(&village().with(path, text), &[], "A boy mentions the Green Kettle.");
        assert_eq!(found == ["unknown-name"], is_reply);
    });
}

#[test]
fn a_first_event_in_the_timeline_does_not_displace_the_sessions() {
    let vault = village().with("sessions/Session 1.md", "They sank the ferry at dusk.\n");
    vault.run(&["log", "Wren buys rope."]).exits(0);
    assert_has(&vault.block(&[]), &["sank the ferry", "buys rope"]);
}
