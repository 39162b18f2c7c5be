//! `accept`, `reveal` and `log`.

use crate::support::*;

#[test]
fn accept_follows_the_vault_s_own_style() {
    type Note = (&'static str, &'static str);
    let rows: &[(&[Note], &str, &str)] = &[
        (&[], "npcs/odo-obrandt.md", "---\ntype: npc\n---\n# Odo O'Brandt\n\nA ferryman.\n"),
        (&[("60 NPCs/Ann Lee.md", "A cook.\n")], "60 NPCs/Odo O'Brandt.md", "A ferryman.\n"),
        (&[("World/NPC - Ann Lee.md", "#npc\nA cook.\n")], "World/NPC - Odo O'Brandt.md", "#npc\n\nA ferryman.\n"),
        (
            &[(
                "cast/ann_lee.md",
                "---\r\nName: Ann Lee\r\nTags:\r\n  - Race/Elf\r\n  - Category/NPC\r\n---\r\n# Ann Lee\r\n",
            )],
            "cast/odo_obrandt.md",
            "---\r\nTags:\r\n  - Category/NPC\r\nName: Odo O'Brandt\r\n---\r\n# Odo O'Brandt\r\n\r\nA ferryman.\r\n",
        ),
        (&[("People/Dead/Ann.md", "A cook.\n")], "People/Odo O'Brandt.md", "A ferryman.\n"),
        (&[("People/Ashby/Ann.md", "A cook.\n"), ("Places/Ashby.md", "")], "People/Odo O'Brandt.md", "A ferryman.\n"),
        (
            &[("npc_directory.md", "## Ann\nA cook.\n\n## GM Notes\nHush.\n")],
            "npc_directory.md",
            "## Ann\nA cook.\n\n## Odo O'Brandt\nA ferryman.\n\n## GM Notes\nHush.\n",
        ),
    ];
    each(rows, |(notes, path, expected)| {
        let vault = notes.iter().fold(Vault::new(), |vault, (path, text)| vault.with(path, text));
        vault.run(&["accept", "Odo O'Brandt", "--as", "npc", "--about", "A ferryman."]).exits(0);
        assert_eq!(vault.read(path), *expected);
        assert!(vault.names("npc").contains(&"Odo O'Brandt".to_owned()));
    });
}

#[test]
fn an_accepted_name_is_canon_and_in_its_place() {
    let vault = template();
    let reply = "Odo Brandt nods and pours the ale.";
    assert_eq!(column(&vault.findings(&[], reply), "rule"), ["unknown-name"]);
    vault.run(&["accept", "Odo Brandt", "--as", "npc", "--at", "Salty Sigil", "--about", "Status: dead"]).exits(0);
    assert!(items(&vault.findings(&[], reply)).is_empty());
    vault.run(&["accept", "odo brandt", "--as", "item"]).refuses(&["already canon", "npcs/odo-brandt.md"]);
    vault.run(&["accept", "[[Odo]]", "--as", "npc"]).refuses(&["cannot be a name"]);
}

#[test]
fn file_names_are_safe_on_every_system() {
    let long = "Ö".repeat(55);
    let rows = [("Con", "_Con"), ("../../Up: Who?", "Up Who"), ("A/B \"C\" Jr.", "A B C Jr"), (&long, &long[..80])];
    each(rows, |(name, stem)| {
        let vault = Vault::new().with("NPCs/Ann Lee.md", "A cook.\n");
        let change = vault.json(&["accept", name, "--as", "npc"]);
        assert_eq!(column(&change["notes"], "path"), [format!("NPCs/{stem}.md")]);
    });
}

/// Each has the secret about `pearls`, and one about `arson` to be left alone.
const SECRETS: &[&str] = &[
    "---\nsecret: She fences pearls\n---\n%% arson %%\n",
    "---\nsecret: 'She fences pearls.'\n---\n%% arson %%\n",
    "---\nsecrets: [She fences pearls, arson]\n---\n",
    "---\nsecrets:\n  - She fences pearls.\n  - arson\n---\n",
    "---\nsecret: |\n  She fences\n  pearls.\n---\n%% arson %%\n",
    "---\nknown_to: Wren's uncle\n---\n## Secrets\n- She fences **pearls**.\n- arson\n",
    "---\nrecent_context: She secretly fences pearls. She is well.\n---\n%% arson %%\n",
    "## GM Notes\nShe fences [[black pearls|pearls]].\n\nShe did the arson.\n",
    "## Secrets\nShe has for many long years, and with the help of her kin, fenced\npearls.\n\narson\n",
    "## Secrets\n- In l’[[Isle]] she fences [[pearl]]s :\n- arson\n",
    "## Secrets\n- She fences pearls (known to: Odo)\n- arson\n",
    "> [!secret]\n> She fences pearls.\n>\n> arson\n",
    "> [!gm] She is the one who fences pearls\n> arson\n",
    "A cook. %%She fences pearls%% Tall. %% arson %%\n",
    "A cook. ||She fences pearls.|| <span class=\"secret\">arson</span>\n",
    "<details><summary>Spoiler</summary>She fences pearls</details>\n\n%% arson %%\n",
    "A cook. She secretly fences pearls. She is tall. She secretly did the arson.\n",
    "**Secret:** She fences pearls.\n**Twist:** arson\n",
    "| Who | Job | Secret |\n|-|-|-|\n| Al | cook | She fences pearls |\n| Bo | cook | arson |\n",
];

#[test]
fn reveal_tells_one_secret_in_any_form_and_prints_no_other() {
    each(SECRETS, |note| {
        let vault = village().with("npcs/ann.md", note);
        let listing = vault.run(&["reveal", "Ann"]).exits(0);
        let to_one = vault.run(&["reveal", "Ann", "1", "--to", "Ann"]).exits(0);
        assert_lacks(&(listing.all() + &to_one.all() + &vault.run(&["show", "Ann"]).stdout), &["pearls", "arson"]);
        let to_all = vault.run(&["reveal", "Ann", "1"]).exits(0);
        let shown = vault.run(&["show", "Ann"]).stdout;
        assert_has(&shown, &["pearls"]);
        assert_lacks(&(shown + &to_all.all()), &["arson"]);
        assert_eq!(vault.read("npcs/ann.md").matches("(known to:").count(), 1);
        assert_lacks(&(vault.run(&["undo"]).all() + &vault.run(&["undo", "--list"]).all()), &["pearls", "arson"]);
    });
}

#[test]
fn reveal_all_reaches_every_secret_that_is_there_and_none_written_later() {
    each(SECRETS, |note| {
        let vault = village().with("npcs/ann.md", note);
        vault.run(&["reveal", "Ann", "--all"]).exits(0);
        assert_has(&vault.run(&["show", "Ann"]).stdout, &["pearls", "arson"]);
        vault.write("npcs/ann.md", vault.read("npcs/ann.md") + "\n\n%% She forges wills. %%\n");
        assert_lacks(&vault.run(&["show", "Ann"]).stdout, &["wills"]);
    });
}

#[test]
fn a_hidden_note_is_revealed_in_part_or_whole() {
    let long = "The tide comes in over the causeway twice a day and hides it. ".repeat(12);
    let vault = village().with("gm/plot.md", format!("# Plot\n\n{long}Pearls lie there.\n\nThe mill was arson.\n"));
    assert_lacks(&vault.run(&["reveal", "plod"]).exits(2).all(), &["plot"]);
    assert_lacks(&vault.run(&["reveal", "plot", "1"]).exits(0).all(), &["arson"]);
    let secrets = vault.json(&["reveal", "plot"])["secrets"].take();
    assert!(items(&secrets).len() == 2 && secrets[0]["revealed"] == true && secrets[1]["text"].is_null(), "{secrets}");
    assert_has(&vault.run(&["reveal", "plot", "--secrets"]).stdout, &["arson"]);
    vault.run(&["reveal", "plot", "3"]).refuses(&["no secret 3"]);
    vault.run(&["reveal", "plot", "--all"]).exits(0);
    assert_has(&vault.run(&["search", "arson"]).stdout, &["gm/plot.md"]);
}

#[test]
fn log_keeps_the_timeline_s_shape() {
    // Each holds `+...+` where the event of day 5, at night, belongs.
    let rows = [
        "# Timeline\n+\n## Day 5\n\n### Night\n- Rain.\n+",
        "## Day 5\n### Night\n* Fog.\n+* Rain.\n+\n## Upcoming\n- War.\n",
        "## Day 5\n\n### Noon\n\n- Fog.\n+\n### Night\n\n- Rain.\n+\n---\n\n## GM Notes\nHush.\n",
        "## Day 4: The Dig\n- Fog.\n+\n## Day 5\n- Rain.\n+\n## Day 7\n- Trial.\n",
        "# Log\n+\n## Day 5\n- Rain.\n+\n## Day 4\n- Fog.\n\n## Day 3\n- Sun.\n",
        "### Night (Day 4)\n- Fog.\n+\n### Night (Day 5)\n- Rain.\n+",
        "## Day 5, noon\n- Fog.\n+\n## Day 5, night\n- Rain.\n+",
        "## Day 5\nFog lay on the town.\n+\nRain.\n+",
        "| Day | Time | Event | Who |\n|-|-|-|-|\n| 4 | Noon | Fog. | Al |\n+| 5 | Night | Rain. |  |\n+\nEnd.\n",
        "- **Day 3:** Sun.\n- **Day 4:** Fog.\n  - Thick.\n+- **Day 5:** Rain.\n+",
        "Day 4 (noon): Fog.\n+\nDay 5 (night): Rain.\n+",
        "## Day 5\n9. Fog.\n+10. Rain.\n+",
        "## Session 12\n- Fog.+\n- Day 5 (Night): Rain.+",
    ];
    each(rows, |marked| {
        let parts: Vec<&str> = marked.split('+').collect();
        let vault = Vault::new().with("campaign.md", "---\nday: 5\ntime: night\n---\n");
        vault.write("Timeline.md", [parts[0], parts[2]].concat());
        vault.run(&["log", "Rain."]).exits(0);
        assert_eq!(vault.read("Timeline.md"), parts.concat());
    });
}

#[test]
fn a_logged_event_reaches_the_narrator() {
    for vault in [template(), village()] {
        vault.run(&["log", "A comet splits the weathervane."]).exits(0);
        assert_has(&vault.block(&[]), &["A comet splits the weathervane."]);
    }
    let vault = template();
    vault.run(&["log", "--day", "4", "--time", "evening", "Hail."]).exits(0);
    assert_has(&vault.read("timeline.md"), &["horse.\n\n### Evening\n- Hail.\n\n### Night\n"]);
}
