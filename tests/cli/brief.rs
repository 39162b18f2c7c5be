//! `canon brief`, and what `show` tells of someone's past.

use crate::support::*;

fn campaign() -> Vault {
    let garth = "---\nlocation: Cobb Mill\nvoice: A slow rumble.\n---\nA carter with a lame mule. His sister is Hild.\n\n\
        ## Secrets\n- He waters the flour with chalk. (known to: Hild)\n";
    let vault = village()
        .with(
            "locations/cobb-mill.md",
            "---\ntype: location\nparent: Ashby\n---\n# Cobb Mill\n\nA wheel turns in the race.\n",
        )
        .with("locations/Ashby.md", "---\nkind: town\n---\n")
        .with("npcs/Garth.md", garth)
        .with(
            "npcs/Hild.md",
            "---\nlocation: Ashby\n---\nShe takes the bridge toll.\n\n## Story Hooks\n- [ ] Making peace with Garth\n",
        )
        .with("npcs/Ebbe.md", "A monk of the fens.\n")
        .with("npcs/Finn.md", "---\nlocation: Cobb Mill\n---\nA lad.\n")
        .with("secrets/Ysolt.md", "---\ntype: npc\nlocation: Cobb Mill\n---\nShe lives in the rafters.\n")
        .with("quests/Old Debt.md", "Wren owes the abbey ten marks.\n")
        .with("quests/New Rumour.md", "Lights are seen on the fen.\n")
        .with("quests/Rising Water.md", "---\npriority: urgent\n---\nThe dyke will not last the week.\n");
    let told = [
        "Ebbe spoke of [[Old Debt]]. We met Garth.",
        "Ebbe blessed us all.",
        "Somebody killed Finn.",
        "We heard of [[New Rumour]].",
        "Garth mended our wheel.\n\n## Next time\nBandits will burn the bridge.",
    ];
    (1..).zip(told).fold(vault, |vault, (number, text)| vault.with(&format!("sessions/Session {number}.md"), text))
}

#[test]
fn a_brief_has_the_evening_on_one_page() {
    let brief = campaign().json(&["brief"]);
    assert_eq!(brief["last_time"]["lines"], serde_json::json!(["Garth mended our wheel."]));
    assert_eq!(column(&brief["place"], "name"), ["Cobb Mill", "Ashby"]);
    assert_eq!(column(&brief["here"], "name"), ["Garth"]);
    assert_eq!(brief["here"][0]["voice"], "A slow rumble.");
    assert_eq!(brief["here"][0]["last_met"]["session"]["name"], "Session 5");
    assert_eq!(column(&brief["near"], "name"), ["Hild"]);
    assert_eq!(column(&brief["threads"], "name"), ["Rising Water", "Old Debt", "New Rumour"]);
    assert_eq!(column(&brief["moments"], "text"), ["Making peace with Garth"]);
    assert_eq!(column(&brief["quiet"], "name"), ["Old Debt", "Ebbe"]);
}

#[test]
fn no_form_of_it_holds_a_secret_unless_asked() {
    let vault = campaign();
    each([&["brief"][..], &["brief", "--note", "-"], &["brief", "--format", "json"]], |args| {
        assert_lacks(&vault.run(args).exits(0).all(), &["chalk", "Ysolt", "rafters", "Bandits"]);
        assert_has(&vault.run(&[args, &["--secrets"]].concat()).exits(0).stdout, &["chalk", "rafters"]);
    });
    assert_line(&vault.run(&["brief", "--secrets"]).stdout, &["Garth", "chalk", "Known to Hild"]);
}

#[test]
fn the_note_links_and_maps_and_is_neither_canon_nor_exported() {
    let vault = campaign().with(
        "npcs/Odd.md",
        "---\nname: 'Odd \"x\"] --> y'\nlocation: Cobb Mill\n---\nSays `$= run()` and <% this %> a lot.\n",
    );
    let before = vault.block(&["I ask about the chalk"]);
    for _ in 0..2 {
        vault.run(&["brief", "--secrets", "--note"]).exits(0);
    }
    let note = vault.read("Tonight.md");
    assert_has(
        &note,
        &["[[Garth]]", "[[cobb-mill|Cobb Mill]]", "```mermaid\nflowchart", "-->|\"sibling\"|", "> [!secret]-"],
    );
    assert_lacks(&note, &["<%", "] --> y", "`$="]);
    assert_eq!(vault.block(&["I ask about the chalk"]), before);
    vault.run(&["export", "--players", "../copy"]).exits(0);
    assert!(!vault.path("../copy/Tonight.md").exists());
    vault.run(&["brief", "--note", "npcs/Hild.md"]).refuses(&["left alone"]);
}

#[test]
fn show_gives_appearances_relations_and_who_knows() {
    let vault = campaign();
    let garth = vault.json(&["show", "Garth"]);
    assert_eq!(
        [&garth["first_appearance"]["session"], &garth["last_appearance"]["session"]],
        ["Session 1", "Session 5"]
    );
    assert_eq!([&garth["relations"][0]["name"], &garth["relations"][0]["as"]], ["Hild", "sibling"]);
    assert!(items(&garth["secrets_known"]).is_empty());
    assert_line(&vault.run(&["show", "Garth", "--secrets"]).stdout, &["secret 1", "known to Hild"]);
}
