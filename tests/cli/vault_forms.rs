//! The many ways in which game masters keep notes all read like the tidy one.

use crate::support::*;

/// A village with Odo's note, which is given whole.
fn with_odo(note: &str) -> Vault {
    village().with("npcs/Odo.md", note)
}

fn present(vault: &Vault) -> Vec<String> {
    sorted(&vault.json(&["context"])["scene"]["present"], "name")
}

#[test]
fn a_folder_at_any_depth_gives_the_kind() {
    let kinds = [
        ("npc", "NPCs,Characters,People,PNJ,Personen,Персонажі,60 NPCs,22_Personen,03. Non Player Characters"),
        ("npc", "Places/Thornby/NPCs,World/People/Millers"),
        ("location", "Locations,Places,Atlas,World Almanac,Lieux,Orte,Локації"),
        ("pc", "Players,Player Characters,Party,PCs,PJ,Characters/Players"),
    ];
    each(kinds.iter().flat_map(|(kind, folders)| folders.split(',').map(move |f| (*kind, f))), |(kind, folder)| {
        assert_eq!(Vault::new().with(&format!("{folder}/Marrow.md"), "Well liked.").names(kind), ["Marrow"]);
    });
}

#[test]
fn a_tag_key_prefix_or_plugin_block_gives_the_kind() {
    let keys = [
        ("npc", "tags: [npc];tags: person;tags: [character];tags: [npc/human];tags: [Category/NPC];NoteIcon: npc"),
        ("location", "tags: [location];tags: [place];tags: [region];tags: [city]"),
        ("location", "type: Shop;type: Tavern;type: Town;type: landmark;type: ville"),
        ("pc", "player: Sam;type: PC"),
    ];
    each(keys.iter().flat_map(|(kind, keys)| keys.split(';').map(move |key| (*kind, key))), |(kind, key)| {
        assert_eq!(Vault::new().with("Marrow.md", format!("---\n{key}\n---\nWell liked.")).names(kind), ["Marrow"]);
    });
    let notes = [
        ("Marrow.md", "#npc\n\nWell liked."),
        ("NPC - Marrow.md", "Well liked."),
        ("NPC_Marrow.md", "Well liked."),
        ("Marrow.md", "```RpgManager4\nid:\n  type: nonplayercharacter\ndata:\n  description: Well liked.\n```\n"),
    ];
    each(notes, |(path, note)| assert_eq!(Vault::new().with(path, note).names("npc"), ["Marrow"]));
}

#[test]
fn many_entities_may_be_headings_in_one_file() {
    let note = "# Directory\n\n## Odo Marsh\n**Location:** Cobb Mill\n\nA beekeeper.\n\n### Voice\nBuzzes.\n\n\
                ## Tansy Fenn\n**Status:** dead\n\nA thatcher.\n";
    let vault = village().with("npc_directory.md", note);
    assert_eq!(vault.names("npc"), ["Odo Marsh", "Tansy Fenn"]);
    assert_eq!(present(&vault), ["Odo Marsh"]);
    let evidence = vault.findings(&[], "Tansy Fenn says hello.")[0]["evidence"].take();
    assert_eq!((text(&evidence["path"]), evidence["line"].as_u64()), ("npc_directory.md", Some(12)));
}

#[test]
fn templates_tooling_and_compendiums_hold_nobody() {
    let npc = "---\ntype: npc\n---\nWell liked.";
    let notes = [
        ("Templates/Marrow.md", npc),
        ("z_templates/Marrow.md", npc),
        ("npcs/npc-template.md", npc),
        (".trash/Marrow.md", npc),
        ("npcs/README.md", "One note a person."),
        ("npcs/AGENTS.md", "Keep notes short."),
        ("npcs/Web.excalidraw.md", "---\nexcalidraw-plugin: parsed\n---\n"),
        ("books/npc/Marrow.md", "---\ncssclasses: json5e-monster\n---\n"),
        ("books/npc/Marrow.md", "---\ntags: [ttrpg-cli/monster/cr/1]\n---\n"),
    ];
    each(notes, |(path, note)| assert_eq!(village().with(path, note).names("npc"), [""; 0]));
    let vault = village().with("books/npc/Vorgrath.md", "---\ncssclasses: json5e-monster\n---\n# Vorgrath\n");
    assert_eq!(items(&vault.findings(&[], "The carving shows a beast named Vorgrath.")).len(), 0);
}

#[test]
fn a_location_is_read_wherever_and_however_it_is_written() {
    let keys = "location,Location,locations,region,Current Location,Ort".split(',').map(|k| format!("{k}: Cobb Mill"));
    let values = ["cobb-mill", "the Cobb Mill", "[[cobb-mill]]", "\"[[cobb-mill|home]]\"", "Sleeps at Cobb Mill now"];
    let in_keys = keys.chain(values.map(|value| format!("location: {value}"))).map(|key| format!("---\n{key}\n---\n"));
    let links = [
        "[[Cobb Mill]]",
        "[[cobb-mill#Loft]]",
        "[[locations/cobb-mill|home]]",
        "[[../locations/cobb-mill]]",
        "[[cobb-mill.md]]",
        "[home](../locations/cobb-mill.md)",
        "![[cobb-mill]]",
    ];
    let in_body = [
        "**Location**: Cobb Mill",
        "- **Race:** Gnome | **Location:** Cobb Mill | **Age:** 60",
        "location:: [[cobb-mill]]",
        "## Location\nCobb Mill",
        "| | |\n|---|---|\n| Location | [[cobb-mill\\|home]] |",
        "> [!infobox]\n> | Key | Value |\n> |---|---|\n> | **Location** | Cobb Mill |",
    ];
    let notes = in_keys.chain(links.map(|link| format!("**Location:** {link}"))).chain(in_body.map(str::to_owned));
    each(notes, |note| assert_eq!(present(&with_odo(&note)), ["Odo"]));
}

#[test]
fn a_link_may_match_the_name_key_and_prefers_the_nearer_twin() {
    let vault = with_odo("**Location:** [[Old Ford]]").with("locations/l-07.md", "---\nname: Old Ford\n---\n");
    assert_eq!(column(&vault.json(&["context", "--at", "Old Ford"])["scene"]["present"], "name"), ["Odo"]);
    let vault = Vault::new()
        .with("East/Inn.md", "#location")
        .with("West/Inn.md", "#location")
        .with("West/Wren.md", "---\ntype: pc\nlocation: \"[[Inn]]\"\n---\n");
    assert_eq!(vault.json(&["context"])["scene"]["place"]["path"], "West/Inn.md");
}

#[test]
fn each_spelling_of_a_field_reaches_the_block() {
    let keys = "profession,occupation,class,job,title,Character-Role,race,ancestry,species,Volk,Speech Pattern,\
                Mannerisms,Accent";
    let in_keys = keys.split(',').map(|key| format!("---\nlocation: Cobb Mill\n{key}: Fenlander\n---\n"));
    let headings = ["Voice", "Roleplaying"].map(|key| format!("**Location:** Cobb Mill\n\n## {key}\nFenlander\n"));
    each(in_keys.chain(headings), |note| assert_has(&with_odo(&note).block(&[]), &["Fenlander"]));
}

#[test]
fn other_names_may_be_a_string_or_a_list() {
    let keys = ["aliases: Smoky", "alias: Smoky", "aliases: Hive, Smoky", "aliases:\n  - Smoky", "name: Smoky"];
    each(keys, |key| {
        assert_eq!(with_odo(&format!("---\n{key}\n---\n")).json(&["show", "smoky"])["path"], "npcs/Odo.md")
    });
}

#[test]
fn names_are_found_through_their_ornaments() {
    let names = [
        ("odo_marsh", "Odo Marsh"),
        ("odo-marsh", "Odo Marsh"),
        ("The Eel Wife", "eel wife"),
        ("D’Arvo", "D'Arvo"),
        ("Captain Odo Marsh", "Odo Marsh"),
        ("Odo Marsh, Keeper of Bees", "Odo Marsh"),
        ("Odo Marsh (beekeeper)", "Odo Marsh"),
        ("Odo “Smoky” Marsh", "Smoky"),
        ("Unit 7", "unit 7"),
    ];
    each(names, |(file, name)| {
        let path = format!("npcs/{file}.md");
        assert_eq!(village().with(&path, "Well liked.").json(&["show", name])["path"], path);
    });
}

#[test]
fn the_dead_are_told_from_the_living() {
    let notes = [
        ("npcs/Odo.md", "status: Deceased", false),
        ("npcs/Odo.md", "Vitality: Dead", false),
        ("npcs/Odo.md", "status: Мертвий", false),
        ("npcs/Odo.md", "tags: [dead]", false),
        ("npcs/Odo (deceased).md", "", false),
        ("Dead Characters/Odo.md", "", false),
        ("npcs/Odo.md", "status: undead", true),
        ("npcs/Odo.md", "status: Vivant", true),
        ("npcs/Odo.md", "status: Lebendig", true),
        ("npcs/Odo.md", "status: sulking in the loft", true),
    ];
    each(notes, |(path, key, is_alive)| {
        let vault = village().with(path, format!("---\nlocation: Cobb Mill\n{key}\n---\n"));
        assert_eq!(present(&vault).len(), usize::from(is_alive));
        assert_eq!(column(&vault.findings(&[], "Odo says hello."), "rule").contains(&"dead-npc"), !is_alive);
    });
}

#[test]
fn species_pronouns_and_disposition_need_no_key_of_their_own() {
    let notes = [
        ("---\ntags: [Race/Elf]\n---\n", "species", "elf"),
        ("A gnome beekeeper.", "species", "gnome"),
        ("---\ngender: female\n---\n", "gender", "female"),
        ("She keeps bees, and her honey is famous. She sells it herself.", "pronouns", "she"),
    ];
    each(notes, |(note, field, value)| assert_line(&with_odo(note).run(&["show", "Odo"]).stdout, &[field, value]));
    let vault = village().with("NPCs/Unfriendly/Odo.md", "**Location:** Cobb Mill");
    assert_line(&vault.block(&[]), &["Odo", "unfriendly"]);
}

#[test]
fn a_places_parent_is_its_folder_or_a_key() {
    let places = [
        ("Places/Thornby/Forge.md", ""),
        ("Places/Thornby/Forge/Forge.md", ""),
        ("Places/Thornby/Forge.md", "location: [-1.25, 3.5]"),
        ("Places/Forge.md", "location: Thornby"),
        ("Places/Forge.md", "region: \"[[Thornby]]\""),
        ("Places/Forge.md", "parent: thornby"),
    ];
    each(places, |(path, key)| {
        let vault = village().with("Places/Thornby/Thornby.md", "A town.").with(path, format!("---\n{key}\n---\nHot."));
        assert_has(&vault.block(&["--at", "Forge"]), &["Thornby"]);
        vault.run(&["doctor"]).exits(0);
    });
}

#[test]
fn places_inside_themselves_still_load() {
    let vault = village()
        .with("Places/Eastfold.md", "---\nparent: Westfold\n---\nAll barley.")
        .with("Places/Westfold.md", "---\nparent: Eastfold\n---\nAll sheep.")
        .with("Places/Holm.md", "---\nregion: Holm\n---\nAll gulls.");
    assert_has(&vault.block(&["I go to Eastfold"]), &["All barley"]);
    assert_has(&vault.block(&["--at", "Holm"]), &["All gulls"]);
    assert_line(&vault.run(&["doctor"]).exits(1).stdout, &["Eastfold", "Westfold"]);
}

#[test]
fn the_block_gets_clean_prose() {
    let note = "**Location:** Cobb Mill\n\n**Race:** `=this.race`\n\n**Age:** `INPUT[number:age]`\n\n![[portrait.png]]\n\n\
                ```dataview\nLIST FROM #bees\n```\n\n```statblock\nac: 12\n```\n\n```leaflet\nid: fenmap\n```\n\n\
                <div style=\"float:right\"><img src=\"odo.png\"></div>\n\n<% tp.file.title %>\n\n\
                He keeps [[Hive|bees]] by the <b>weir</b>.\n\n## Appearance\n\n## Personality\nTODO\n";
    let block = with_odo(note).block(&["I greet Odo."]);
    assert_has(&block, &["He keeps bees by the weir."]);
    assert_lacks(
        &block,
        &["this.race", "INPUT", ".png", "LIST FROM", "ac: 12", "fenmap", "<", "[[", "TODO", "Appearance"],
    );
}

#[test]
fn settings_override_any_guess() {
    let vault = village().with("Places/Odo.md", "---\nroost: Cobb Mill\n---\n").with("old/npcs/Tansy.md", "Gone.");
    vault.write(
        "canon.yaml",
        "kinds:\n  npc: [Places/O*.md]\nkeys:\n  location: [roost]\nexclude: [old]\nsetting: Fenwold\n",
    );
    assert_eq!((vault.names("npc"), present(&vault)), (vec!["Odo".to_owned()], vec!["Odo".to_owned()]));
    assert_has(&vault.block(&["--light"]), &["Fenwold"]);
    vault.write("canon.yaml", "include: [old]\n");
    assert_eq!(column(&vault.json(&["list"])["entities"], "name"), ["Tansy"]);
}

#[test]
fn one_campaign_is_picked_out_of_several() {
    let vault = Vault::new()
        .with("Games/Fen/NPCs/Odo.md", "A beekeeper.")
        .with("Games/Fen Two/NPCs/Tansy.md", "A thatcher.")
        .with("canon.yaml", "campaign: Games/Fen\n");
    assert_eq!(column(&vault.json(&["list"])["entities"], "path"), ["Games/Fen/NPCs/Odo.md"]);
}

#[test]
fn headings_that_group_people_are_not_people() {
    let directory = "# NPC Directory\n## Allies & Old Friends\n### **Ann Orr** ⭐⭐ TRUSTED\n- **Role:** Miller\n\
        ### **Tolly the Imp**\n- **Role:** Familiar\n## Risk Assessment\n- **Overall:** Low\n";
    assert_eq!(Vault::new().with("npc_directory.md", directory).names("npc"), ["Ann Orr", "Tolly the Imp"]);
}

#[test]
fn companions_may_be_bullets_and_a_list_may_hold_a_comment() {
    let wren = "---\ntype: pc\naliases:\n- Little Bird\n# old names\n- Jenny\nlocation: cobb-mill\n---\n# Wren\n## Companions\n- Ann\n- Tolly\n";
    let vault = village().with("pcs/wren.md", wren).with("npcs/Ann.md", "").with("npcs/Tolly.md", "");
    assert_has(&vault.block(&[]), &["Place: Cobb Mill", "- Ann [", "- Tolly ["]);
}

#[test]
fn a_death_in_the_opening_prose_is_read_unless_it_may_be_anothers_or_has_not_lasted() {
    let rows = [
        ("DEAD as of the third night.", "dead"),
        ("A fat cook. Killed by wolves.", "dead"),
        ("He died in the spring.", "dead"),
        ("A cook.\n\nOdo was slain at the ford.", "dead"),
        ("Killed three men in a duel.", "active"),
        ("Dead tired, as ever.", "active"),
        ("Misses his father. He died in the spring.", "active"),
        ("Served under Captain Ash. He died in the spring.", "active"),
        ("Died at the ford.\n\nRevived a day later.", "active"),
    ];
    each(rows, |(text, status)| {
        let listed = village().with("npcs/Odo.md", text).json(&["list", "--kind", "npc"]);
        assert_eq!(listed["entities"][0]["status"], status);
    });
}

#[test]
fn a_species_may_stand_as_a_fragment() {
    each(
        [("Lends money. Tiefling. Talks softly.", 1), ("Lends money. Dwarf hunters fear him.", 0)],
        |(text, count)| {
            let vault = village().with("npcs/Odo.md", format!("---\nlocation: cobb-mill\n---\n{text}"));
            assert_eq!(items(&vault.findings(&[], "Odo, a tall elf, nods.")).len(), count);
        },
    );
}

#[test]
fn a_negative_number_keeps_its_sign() {
    each(["---\nhp: -2\n---\n", "**HP:** -2", "hp:: -2"], |text| {
        assert_has(&village().with("pcs/wren.md", text).block(&[]), &["HP -2"]);
    });
}
