//! Vaults as their keepers and their plugins really keep them.

use crate::support::*;

fn rules(vault: &Vault, reply: &str) -> Vec<String> {
    sorted(&vault.findings(&[], reply), "rule")
}

#[test]
fn several_notes_on_one_person_are_one_person() {
    let vault = village()
        .with("pcs/sam/oda-sheet.md", "# Oda Finch - Character Sheet\n**Class:** Ranger\n")
        .with(
            "pcs/sam/oda-backstory.md",
            "# Oda Finch - Backstory\n**Race:** Gnome\n\nShe was raised by eel catchers.\n",
        )
        .with(
            "pcs/sam/oda-art-prompts.md",
            "# Oda Finch - Art Prompts\nCinematic lighting, wide lens, very detailed.\n",
        )
        .with("npcs.md", "## Garth Bly\nHe keeps ferrets.\n\n## Nan Peck\nA midwife.\n")
        .with("npcs/Garth Bly.md", "---\nlocation: Cobb Mill\n---\nA carter.\n");
    assert_eq!(vault.names("pc"), ["Oda Finch", "Wren"]);
    assert_eq!(vault.names("npc"), ["Garth Bly", "Nan Peck"]);
    assert_eq!(vault.json(&["show", "Oda"])["path"], "pcs/sam/oda-sheet.md");
    let block = vault.block(&["--pc", "Oda", "--at", "Cobb Mill"]);
    assert_has(&block, &["eel catchers", "ferrets"]);
    assert_lacks(&block, &["Cinematic"]);
    assert_eq!(rules(&vault, "Garth thinks of Oda Finch, the dwarf."), ["wrong-fact"]);
}

#[test]
fn namesakes_in_two_campaigns_stay_two() {
    let vault = Vault::new()
        .with("North/Party/Oda Finch - Sheet.md", "**Class:** Ranger\n")
        .with("South/Party/Oda Finch - Sheet.md", "**Class:** Bard\n");
    assert_eq!(vault.names("pc"), ["Oda Finch", "Oda Finch"]);
}

#[test]
fn the_party_has_no_retired_character_and_no_purse() {
    let vault = Vault::new()
        .with("Party/Wren.md", "A ranger.\n")
        .with("Party/Bec.md", "A bard.\n")
        .with("Party/Hal.md", "---\nstatus: retired\n---\n")
        .with("Party/Former/Ives.md", "A monk.\n")
        .with("Party/Group Funds.md", "- 30 gp\n")
        .with("Party/Cart Inventory.md", "- rope\n")
        .with("Party/Bonds/Wren and Bec.md", "They shared a cell.\n");
    assert_eq!(vault.names("pc"), ["Bec", "Hal", "Ives", "Wren"]);
    let block = vault.block(&[]);
    assert_has(&block, &["Wren", "Bec"]);
    assert_lacks(&block, &["Hal", "Ives", "Funds", "Cart"]);
}

#[test]
fn a_characters_own_folder_is_theirs_and_the_sessions_pick_the_party_from_a_crowd() {
    let heroes = ["Aldo", "Brisa", "Corm", "Dagny", "Eskil", "Fenna", "Gisla", "Hemming", "Ingram"];
    let vault = heroes.iter().fold(Vault::new(), |vault, name| vault.with(&format!("PCs/{name}.md"), "A hero.\n"));
    let vault = vault
        .with("PCs/Fenna/Winter 12.md", "She wintered with the seals.\n")
        .with("Sessions/1.md", "Fenna and Eskil rowed on.\n");
    assert_eq!(vault.names("pc"), heroes);
    let block = vault.block(&[]);
    assert_has(&block, &["- Fenna", "- Eskil", "seals"]);
    assert_lacks(&block, &["Aldo"]);
}

#[test]
fn characters_beside_npcs_are_the_party() {
    let vault = Vault::new().with("Characters/Wren.md", "Tall.\n").with("NPCs/Garth.md", "Short.\n");
    assert_eq!(vault.names("pc"), ["Wren"]);
    assert!(Vault::new().with("Characters/Wren.md", "Tall.\n").names("pc").is_empty());
}

#[test]
fn use_tells_a_campaigns_own_compendium_from_a_rulebooks() {
    let mut vault = village().with("npcs/Garth.md", "A carter.\n");
    for name in ["Yorvik", "Tessaly", "Brannoc"] {
        vault = vault.with(&format!("Compendium/NPCs/{name}.md"), "Lives by the weir. ".repeat(2000));
    }
    for name in ["Guard", "Bandit", "Noble"] {
        vault = vault.with(&format!("Mechanics/NPCs/{name}.md"), "Any of a kind.\n");
    }
    assert_eq!(vault.names("npc"), ["Garth"]);
    vault.write("sessions/Session 1.md", "[[Yorvik]] hid us from a [[Guard]] and a [[Bandit]].\n");
    // Twice, since the second run is from the cache.
    for _ in 0..2 {
        assert_eq!(vault.names("npc"), ["Brannoc", "Garth", "Tessaly", "Yorvik"]);
    }
    vault.write("sessions/Session 1.md", "We slept.\n");
    assert_eq!(vault.names("npc"), ["Garth"]);
}

#[test]
fn plugins_give_kinds_and_their_furniture_stays_out() {
    let manager =
        |kind: u32, data: &str| format!("```RpgManagerData\ndata:\n{data}```\n```RpgManagerID\ntype: {kind}\n```\n");
    let track =
        |kind: &str, tag: &str| format!("---\niron-vault-kind: progress\ntrack-type: {kind}\ntags: [{tag}]\n---\n");
    let vault = Vault::new()
        .with("Characters/Juno.md", "---\niron-vault-kind: character\n---\n")
        .with("Progress/Chart the reef.md", track("Vow", "incomplete"))
        .with("Progress/Pay the toll.md", track("Vow", "complete"))
        .with("Progress/Brawl on deck.md", track("Combat", "incomplete"))
        .with(
            "Characters/Perrin.md",
            manager(
                32,
                "  synopsis: A cooper with a long stride.\n  images:\n    - caption: Seen here at the spring fair.\n",
            ),
        )
        .with("Things/Lost kite.md", manager(4096, "  complete: true\n"))
        .with("Things/Aldous.md", manager(64, "  death: 1204-03-01\n"));
    assert_eq!(vault.names("pc"), ["Juno", "Perrin"]);
    let block = vault.block(&[]);
    assert_has(&block, &["long stride", "Chart the reef", "Lost kite", "Dead: Aldous"]);
    assert_lacks(&block, &["spring fair", "toll", "Brawl"]);
}

#[test]
fn captions_stat_blocks_and_cancelled_tasks_reach_no_prompt() {
    let note = "---\nlocation: Cobb Mill\nstatblock: true\nsenses: Sees in the dark out to sixty feet\n\
        actions:\n  - name: Cudgel\n    desc: Swings twice at any one target in reach\n\
        personality:\n  - name: Flaw\n    desc: Cannot refuse a wager\n---\n\
        ![[garth.png]]\n*Painted by Ottoline Rusk*\n\nHe hauls grain.\n\nSling. +3 to hit, 1d4 damage.\n\n\
        | | |\n|-|-|\n| :FasUser: Race | Dwarf |\n\n## Story Hooks\n- [-] His feud with Wren\n";
    let vault = village().with("npcs/Garth.md", note);
    let block = vault.block(&[]);
    assert_has(&block, &["hauls grain", "wager", "Race: Dwarf"]);
    assert_lacks(&block, &["sixty", "Swings", "Painted", "to hit", "feud", "FasUser"]);
}

#[test]
fn sessions_go_by_many_names_and_ideas_are_no_threads() {
    let vault = village()
        .with("Story/2 - Downriver.md", "We poled down the river.\n")
        .with("Story/Theme.md", "A tale of debts.\n")
        .with("Misc/Night 3.md", "---\nsession_number: 3\n---\nWe ran aground.\n")
        .with("Chapters/Chapter 1.md", "Read this aloud when they come.\n")
        .with("Quest Ideas/Steal the bell.md", "Someone could steal it.\n");
    assert_eq!(vault.names("session"), ["2 - Downriver", "Night 3"]);
    assert!(vault.names("thread").is_empty());
}

#[test]
fn obsidians_own_settings_are_heeded() {
    let person = "---\ntype: npc\n---\n";
    let vault = village()
        .with(".obsidian/templates.json", r#"{"folder":"Moulds/"}"#)
        .with(".obsidian/plugins/templater-obsidian/data.json", r#"{"templates_folder":"/"}"#)
        .with(".obsidian/app.json", r#"{"userIgnoreFilters":["Attic/","/-old\\.md$/","/(/","Secrets/"]}"#)
        .with("Moulds/Somebody.md", person)
        .with("Attic/Ebbe.md", person)
        .with("Attic/Finn.md", "---\ntype: npc\ncanon: true\n---\n")
        .with("Secrets/Plot.md", "The miller drowned her brother in the race.\n")
        .with("npcs/Garth-old.md", person)
        .with("Moulds of Clay/Hild.md", person);
    assert_eq!(vault.names("npc"), ["Finn", "Hild"]);
    assert_eq!(vault.json(&["doctor"])["secrets"], 1);
    vault.write(".obsidian/app.json", "{ not JSON");
    assert_eq!(vault.names("npc").len(), 4);
}

#[test]
fn an_embed_brings_its_words_and_no_secret() {
    let lore = "Opening words of no use here.\n\n## The wheel\nIt was cut from one elm.\n\n### Paddles\nThere are forty.\n\n\
        > [!secret]\n> A key is nailed under the ninth.\n\n## The loft\nOwls nest there.\n\nFlour lies ankle deep. ^floor\n";
    let mill = "![[works#The wheel]]\n![[works#^floor]]\n![[loop]]\n![[gone]]\n![[plot]]\n\n## GM notes\n![[cellar]]\n";
    let vault = village()
        .with("locations/cobb-mill.md", mill)
        .with("works.md", lore)
        .with("loop.md", "Swallows circle the roof all day.\n\n![[loop]] ![[cobb-mill]]\n")
        .with("secrets/plot.md", "The sacks hide stolen silver.\n")
        .with("cellar.md", "Steps lead down to a dry vault.\n");
    let block = vault.block(&[]);
    assert_has(&block, &["one elm", "forty", "ankle deep", "Swallows"]);
    assert_lacks(&block, &["Opening words", "Owls", "nailed", "silver", "dry vault"]);
}

#[test]
fn canvases_admonitions_and_html_lend_their_open_names() {
    let canvas = r#"{"nodes":[{"type":"text","text":"Ask Dorrel.\n\n%% Zaphira pays him. %%"},{"type":"group","label":"Kessock"}],"edges":[]}"#;
    let vault = village().with("Web.canvas", canvas).with("Broken.canvas", "{").with(
        "lore/odds.md",
        "<b>Ulmwick</b>\n\n<div>Pellam</div>\n\n```ad-info\nFerried over from Tarnhollow.\n```\n",
    );
    assert!(rules(&vault, "You think of Dorrel, of Kessock and Ulmwick, and of Pellam in Tarnhollow.").is_empty());
    assert_eq!(rules(&vault, "You think of Zaphira."), ["unknown-name"]);
}

#[test]
fn headings_and_labels_give_facts_in_their_looser_forms() {
    let status =
        "## Status\nDead. The ice gave way under his cart in the last week of winter, and nobody could reach him.\n";
    let vault = village()
        .with("campaign.md", "---\ntype: campaign\n---\n## Open Threads\n- Learn who cut the ferry rope\n")
        .with("npcs/Garth.md", status)
        .with("npcs/Hild.md", "Race: Elf / Pronouns: she/her\n\n## Location / Allegiance\nCobb Mill\n");
    assert_has(&vault.block(&[]), &["Dead: Garth", "- Hild [active] (she/her)", "ferry rope"]);
}

fn unplaced() -> Vault {
    Vault::new()
        .with("Party/Wren.md", "A ranger.\n")
        .with("Places/Cobb Mill.md", "A wheel turns here.\n")
        .with("Places/Sallow Ford.md", "Stepping stones, watched by [[Hild]].\n")
        .with("NPCs/Hild.md", "A toll keeper.\n")
        .with("NPCs/Garth.md", "A carter.\n")
        .with("NPCs/Ebbe.md", "A monk.\n")
        .with("NPCs/Finn.md", "A lad from [[Cobb Mill]].\n")
        .with("Sessions/Session 9.md", "We rested at Cobb Mill.\n")
        .with("Sessions/Session 10.md", "We reached Sallow Ford.\n\nGarth waved us over, with a letter from Ebbe.\n\n## Next session\nWe arrive at Cobb Mill.\n")
}

#[test]
fn with_no_location_the_scene_is_a_guess_that_says_so() {
    let vault = unplaced();
    let run = vault.run(&["context"]).exits(0);
    assert_line(&run.stdout, &["guess", "Session 10"]);
    let scene = &vault.json(&["context"])["scene"];
    assert_eq!(scene["place"]["name"], "Sallow Ford");
    assert_eq!(sorted(&scene["present"], "name"), ["Garth", "Hild"]);
    // No rule rests on a guess.
    assert!(rules(&vault, "You stand in Cobb Mill. \"Morning,\" says Finn.").is_empty());
    assert_lacks(&vault.block(&["--at", "Cobb Mill"]), &["guess"]);
    vault.run(&["go", "Cobb Mill"]).exits(0);
    assert_lacks(&vault.block(&[]), &["guess"]);
}

#[test]
fn a_link_in_a_message_means_its_note_whatever_its_words() {
    let vault = unplaced().with("GM/Ysolt.md", "---\ntype: npc\n---\nShe poisons wells.\n");
    assert_has(&vault.block(&["Tell me of [[Ebbe|that fellow]]."]), &["A monk"]);
    assert_eq!(vault.json(&["context", "I go to [[Cobb Mill|the noisy place]]."])["move"]["to"]["name"], "Cobb Mill");
    assert_lacks(&vault.block(&["Tell me of [[Ysolt|her]]."]), &["poisons"]);
}

#[test]
fn a_new_name_is_filed_under_the_current_campaign() {
    let vault = Vault::new()
        .with("canon.yaml", "campaign: Games/Friday\n")
        .with("World/NPCs/Garth.md", "A carter.\n")
        .with("Games/Friday/Party/Wren.md", "A ranger.\n");
    assert_eq!(vault.json(&["accept", "Odo", "--as", "npc"])["notes"][0]["path"], "Games/Friday/npcs/Odo.md");
}

#[test]
fn replies_are_held_to_what_only_prose_and_sessions_say() {
    let vault = village()
        .with("locations/Ashby.md", "---\nkind: town\n---\n")
        .with("locations/Kessock.md", "---\nkind: town\n---\n")
        .with("locations/The Tarred Oar.md", "---\nkind: inn\nparent: Ashby\nowner: Hild\n---\n")
        .with("npcs/Hild.md", "---\nrace: elf\n---\n")
        .with(
            "npcs/Ivo Thackray.md",
            "---\npronouns: he/him\njob: shift supervisor\n---\nHis aunt is Merry Thackray.\n",
        )
        .with("npcs/Garth.md", "A carter.\n")
        .with("npcs/Osmund.md", "A reeve.\n\n## History\nHe took bribes. Wolves killed him in the thaw.\n")
        .with("sessions/Session 1.md", "We killed Garth at the ford.\n");
    let rows: [(&str, &[&str]); 12] = [
        ("\"Try the Tarred Oar, over in Kessock.\"", &["wrong-fact"]),
        ("\"Try the Tarred Oar, over in Ashby.\"", &[]),
        ("\"Go to the Tarred Oar. Ivo owns the place.\"", &["wrong-fact"]),
        ("\"Go to the Tarred Oar. Hild owns the place.\"", &[]),
        ("Hild looks you over. The dwarf shrugs.", &["wrong-fact"]),
        ("Garth waves you over.", &["dead-npc"]),
        ("Osmund waves you over.", &["dead-npc"]),
        ("You think of Ivo, the surgeon.", &["wrong-fact"]),
        ("\"Try the Tarred Oar, Ivo's inn.\"", &["wrong-fact"]),
        ("Merry Thackray wipes her hands.", &[]),
        ("Bandaged Ivo and hid the map in her boot.", &[]),
        ("You pass the General Store.", &[]),
    ];
    each(rows, |(reply, expected)| assert_eq!(rules(&vault, reply), expected));
}
