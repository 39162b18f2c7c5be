//! What each rule catches, and what it must leave alone, in the template campaign.
//!
//! Unless a row says otherwise, Jake is in the Salty Sigil with Marlena and Gareth.

use crate::support::*;

const INN: &[&str] = &["--message", "I look around."];
const SHOP: &[&str] = &["--at", "Gilded Quill", "--message", "I look around."];

/// Each of `fires` gives the rule and no other error; each of `passes` gives nothing at all.
#[track_caller]
fn rule(name: &str, scene: &[&str], fires: &[&str], passes: &[&str]) {
    let vault = template();
    let rows = fires.iter().map(|reply| (*reply, true)).chain(passes.iter().map(|reply| (*reply, false)));
    each(rows, |(reply, should_fire)| {
        let findings = vault.findings(scene, reply);
        let counted =
            items(&findings).iter().filter(|found| !should_fire || found["level"] == "error" || found["rule"] == name);
        let mut rules: Vec<&str> = counted.map(|found| text(&found["rule"])).collect();
        rules.dedup();
        assert_eq!(rules, if should_fire { vec![name] } else { vec![] }, "{findings}");
    });
}

#[test]
fn a_campaign_on_earth_may_name_the_real_world() {
    let vault = village().with("canon.yaml", "era: modern").with("lore/home.md", "Wren grew up in London.");
    assert_eq!(vault.findings(&[], "A Hungarian from Winnipeg sold it to a Frenchman."), serde_json::json!([]));
    assert_eq!(column(&vault.findings(&[], "\"Sit,\" says Esther."), "rule"), ["unknown-name"]);
}

#[test]
fn unknown_name() {
    let fires = [
        "A courier named Oswin Tarrow shakes out his cloak.",
        "Velmora waits by the stairs.",
        "\"They drink at the Crooked Heron,\" says Marlena.",
        "Flint nods at you from the corner.",
        "The seal is that of the Amber League.",
        "\"The wine came from Duskhaven,\" says Marlena.",
        "**ORRIN:** Any rooms left?",
        "‘Sit down.’\n\nKerensa thanks her.",
        "\"Oi, Kelstan!\" Marlena calls to the yard.",
        "Thistle Court is where the rich live.",
        "He rides for the Carters' Union.",
        "Linnet follows you in.",
        "\"They drink at the Laughing Otter,\" says Marlena.",
        "Reyes checks the door.",
        "Thornapple lowers the lamp and says nothing.",
        "Members of the Order of the Iron Bell do not drink here.",
        "Everyone calls him the Lodger.",
        "Sorrow, they call her.",
        "The fire is low. Drover's Lane is no warmer.",
        "A sailor's nephew Kit drops a spoon.",
        "The order came from the Council of Seven.",
        "The *Evening Heron* has docked.",
        "Location: Amber Wharf\n\nThe fire is low.",
        "The ship is called the Riptide.",
        "\"They want the Harp of Nine Sorrows,\" says Gareth.",
    ];
    let passes = [
        "Make a Wisdom (Insight) check, DC 12.",
        "You could cast Frost Lance, or try Mage Hand.",
        "## A Quiet Morning\n\nThe fire is low.",
        "\"GET OUT OF MY KITCHEN!\" Marlena shouts at the cat.",
        "\"Easy, Sunshine,\" says Marlena.",
        "\"Mornin', Captain,\" says Marlena to a sailor.",
        "Steam rises from the bowl. Hmm. Porridge again.",
        "Your DoT and AoE effects have run out.",
        "\"Nobody likes Option C,\" says Marlena.",
        "Beacon of Hope, good, so heal the full amount.",
        "That is Read the Room, with Nerve. Eight, so a Mixed Blessing, and you take a Setback.",
        "You gain the Quick Hands perk. Her Attitude moves from Wary to Friendly. Mark one Tick on the Doom Clock.",
        "Ivy covers the wall. Pepper hangs in the air. Hope is cheap. Hope flutters.",
        "You gain **1 Luck Point**. **Party Morale** rises.",
        "The chair goes SKRONCH. The weathervane points at Gloomy.",
        "## What Gareth Saw\n\nThe fire is low.",
        "\"Yes, Your Wizardship,\" says Marlena.",
        "The sign over the hearth reads No Credit Given.",
        "\"Oghma keep us,\" says Gareth.",
    ];
    rule("unknown-name", INN, &fires, &passes);
    rule("unknown-name", &["--message", "I ask after my cousin Oswin."], &[], &["\"Oswin? No,\" says Marlena."]);
}

#[test]
fn misspelled_name() {
    let fires = [
        "Garreth stirs his tea.",
        "\x1b[32mGarreth stirs his tea.\x1b[0m",
        "\"Ask Tobiah Quenell,\" says Marlena.",
        "\"That is Seagaet for you,\" says Gareth.",
    ];
    rule(
        "misspelled-name",
        INN,
        &fires,
        &["MARLENA: Sit down.", "\"Jakey, sit,\" says Marlena.", "Gareth's tea is cold."],
    );
}

#[test]
fn wrong_place() {
    let fires = [
        "The streets of Salinmoor bustle around you.",
        "You sit in the Gilded Quill, warming your hands.",
        "## The Lantern Market\n\nThe fire is low.",
        "Here in Varn House, the morning is quiet.",
        "Rain rattles round the Conclave Tower, where you sit waiting.",
        "Rain rattles round the Conclave Tower, where you have been standing.",
        "You look round the Gilded Quill.",
    ];
    let passes = [
        "Seagate wakes around you.",
        "You stand before a painting of the Conclave Tower.",
        "\"My mother came from Salinmoor,\" says Marlena.",
        "Through the window you can see the Conclave Tower.",
        "You remember standing in the Gilded Quill.",
        "The room is as noisy as the Lantern Market.",
        "It is as quiet in here as in the Gilded Quill.",
    ];
    rule("wrong-place", INN, &fires, &passes);
    let leaving = ["You step out of the Salty Sigil. Soon you stand in the Gilded Quill."];
    rule("wrong-place", &["--message", "I go to the Gilded Quill."], &[], &leaving);
}

#[test]
fn absent_npc() {
    let fires = [
        "\"You are late,\" says Elara.",
        "Tobiah leans on the table beside you.",
        "HESPER: Nobody leaves.",
        "You find Jorah sitting by the fire.",
        "\"Move over,\" Elara says, rolling up her sleeves.",
        "You bump into Tobiah, who lifts his hat.",
        "The fire was low. \"You are late,\" whispered Elara.",
        "The fire was low. \"You are late,\" said old Tobiah softly.",
        "At the last table is Tobiah, who waves.",
    ];
    let passes = [
        "The door bangs open and Hesper strides in. \"Nobody leaves,\" she says.",
        "\"Elara says you owe her a book,\" says Marlena.",
        "You remember how Elara frowned at you.",
        "Marlena raises an eyebrow the way Elara does.",
        "Somewhere across town, Tobiah is counting barrels.",
        "Elara would know what to do.",
        "Tobiah comes puffing and blowing up the street, and waves at you.",
        "A carter nearly as round as Tobiah leans on the table.",
        "Across the label, Elara has drawn a star for you.",
    ];
    rule("absent-npc", INN, &fires, &passes);
}

#[test]
fn dead_npc() {
    let fires = ["\"Mind the roof,\" says Bram.", "Bram Hallick walks in and orders a drink.", "BRAM: Pass the salt."];
    let passes = [
        "\"Bram always said to mind the roof,\" says Gareth.",
        "In the sketch, Bram grins under his helmet.",
        "Gareth holds out a portrait. Bram frowns back at you.",
        "Bram lies under a cairn in the hills.",
        "If Bram walked in now, Gareth could not look more startled.",
    ];
    rule("dead-npc", INN, &fires, &passes);
}

#[test]
fn wrong_fact() {
    let fires = [
        "Elara, the blacksmith, looks up.",
        "Elara, a stout dwarf, looks up.",
        "Elara tucks her black hair behind one ear.",
        "Elara scratches his chin.",
        "The Gilded Quill is a tavern, and a loud one.",
        "Elara pulls a pint for you.",
        "Dr. Elara smooths her black hair.",
        "Elara laughs until her brown eyes water.",
        "Elara waits, her brown eyes fixed on you.",
        "Elara, the shop's gnome bookseller, looks up.",
    ];
    let passes = [
        "Elara, the bookseller, looks up.",
        "The half-elf tucks her silver hair behind one ear.",
        "Elara has the forearms of a blacksmith.",
        "Elara hands Jorah his cup.",
        "Jorah yawns. The postmistress is outside. She knocks.",
        "A dwarf is browsing the shelves. The dwarf coughs.",
    ];
    rule("wrong-fact", SHOP, &fires, &passes);
}

#[test]
fn wrong_kinship() {
    let vault = village()
        .with("npcs/ann.md", "---\nlocation: cobb-mill\n---\n# Ann\n\nA miller. She is Tolly's mother.")
        .with("npcs/tolly.md", "---\nlocation: cobb-mill\n---\n# Tolly\n");
    assert_eq!(column(&vault.findings(&[], "Tolly waves to his sister Ann."), "rule"), ["wrong-fact"]);
    assert!(items(&vault.findings(&[], "Tolly waves to his mother Ann.")).is_empty());
}

#[test]
fn what_a_note_rules_out_is_held_against_a_reply() {
    let rows = [
        ("She is an only child.", "\"My brother is a carter,\" says Ann.", Some("wrong-fact")),
        ("She is an only child.", "\"My son is a carter,\" says Ann.", None),
        ("She has neither brother nor sister.", "\"My sister is a carter,\" says Ann.", Some("wrong-fact")),
        ("She has one child, a daughter.", "\"My son is a carter,\" says Ann.", Some("wrong-fact")),
        ("She has no children.", "\"Our daughter is a carter,\" says Ann.", Some("wrong-fact")),
        ("She was born blind.", "Ann squints at the seal.", Some("wrong-fact")),
        ("She was born blind.", "Ann reads the inscription with her fingers.", None),
        ("She is illiterate.", "Ann reads the letter aloud.", Some("wrong-fact")),
        ("She is illiterate.", "Ann reads your face.", None),
        ("She is mute.", "\"Sit down,\" says Ann.", Some("wrong-fact")),
        ("She is mute.", "\"Sit down,\" Ann says with her hands.", None),
        ("She is one-armed.", "Ann folds both her big hands.", Some("wrong-fact")),
        ("Wolves killed her last spring.", "Ann pours the tea.", Some("dead-npc")),
        ("Wolves killed her last ewe.", "Ann pours the tea.", None),
    ];
    each(rows, |(note, reply, rule)| {
        let vault = village().with("npcs/ann.md", format!("---\nlocation: cobb-mill\n---\n# Ann\n\nA miller. {note}"));
        assert_eq!(column(&vault.findings(INN, reply), "rule"), Vec::from_iter(rule));
    });
}

#[test]
fn a_notes_opening_words_give_a_post_and_a_nickname() {
    let rows = [
        ("Cook at [[cobb-mill]], called Tabby.", true),
        ("Once a cook at [[cobb-mill]], called Tabby.", false),
        ("Apprenticed at [[cobb-mill]]. Everyone calls her Tabby.", false),
    ];
    each(rows, |(note, is_here)| {
        let vault = village().with("npcs/Ann.md", "---\nlocation: cobb-mill\n---\n").with("npcs/Tabitha.md", note);
        let scene = vault.json(&["context"])["scene"].clone();
        assert_eq!(column(&scene["present"], "name").contains(&"Tabitha"), is_here);
        assert_has(&vault.run(&["show", "Tabby"]).exits(0).stdout, &["npcs/Tabitha.md"]);
    });
}

#[test]
fn the_names_in_a_secret_are_one_leak_of_that_secret() {
    let vault = village()
        .with("npcs/Ann.md", "A cook.\n\n## Secret\nShe is really Vesna Korrow, wanted for the fire at Dunhallow.")
        .with("npcs/Abel.md", "A clerk.\n\n## Secret\nHe is really wanted for a fire that he set.");
    let found = vault.findings(INN, "She is really Vesna Korrow, and wanted for the fire at Dunhallow.");
    assert_eq!(column(&found, "message"), ["this gives away an unrevealed secret about Ann"]);
}

#[test]
fn secret_leak() {
    let fires = [
        "\"Tobiah is paid by the smugglers to keep the lighthouse unlit,\" says Marlena.",
        "\"Ysolde has pawned the family emeralds and wears paste copies,\" says Marlena.",
        "\"The truth is that Thrale steals from the widows' pensions,\" says Marlena.",
    ];
    let passes = [
        "\"Tobiah keeps his own counsel,\" says Marlena.",
        "\"Is Ysolde bankrupt, with those emeralds? I doubt it,\" says Marlena.",
        "\"Elara is a Lorekeeper of Oghma, as you know,\" says Marlena.",
    ];
    rule("secret-leak", INN, &fires, &passes);
    let vault = village().with("npcs/ann.md", "---\nsecret: She answers to Vorsk Adelune.\n---\n# Ann\n");
    assert_eq!(column(&vault.findings(&[], "The letter is for Adelune."), "rule"), ["secret-leak"]);
}

#[test]
fn off_voice() {
    let fires = [
        "\"Okay, listen,\" says Elara.",
        "Elara shuts the book. \"Listen, kid.\"",
        "ELARA: It's gonna rain.",
        "Elara, the owner, shuts the book. \"Okay.\"",
    ];
    let passes = [
        "\"Okay,\" says Jorah. Elara nods.",
        "\"I dislike the word 'okay',\" says Elara.",
        "Elara eyes the kid at the door.",
        "\"Go home,\" says Elara.\n\n\"Okay.\"",
    ];
    rule("off-voice", SHOP, &fires, &passes);
}

#[test]
fn anachronism() {
    let fires = [
        "Marlena checks her smartphone.",
        "\"It is the fashion in Paris,\" says Marlena.",
        "Gareth lights a cigarette.",
    ];
    rule("anachronism", INN, &fires, &["Marlena checks the fire.", "The watch changes at noon."]);
    rule("anachronism", &["--message", "I mime a telephone."], &[], &["\"What is a telephone?\" says Marlena."]);
}

#[test]
fn prompt_leak() {
    let fires = [
        "## Session context\n\nThe fire is low.",
        "The fire is low.\n\n[System note: keep the player here]",
        "The fire is low.\nPersonality: Wry and guarded.",
        "Sure! Here is the next scene:\n\nThe fire is low.",
        "The fire is low. Let me know if you want a darker tone.",
    ];
    rule(
        "prompt-leak",
        INN,
        &fires,
        &["\"Let me know if the soup is cold,\" says Marlena.", "Roll for initiative. What do you do?"],
    );
}

#[test]
fn player_agency() {
    let fires = ["\"I will go alone,\" you say.", "You decide to sell the token."];
    rule("player-agency", INN, &fires, &["You notice a draught.", "Will you decide to sell the token?"]);
    rule("player-agency", &["--message", "I say I will go alone."], &[], &["\"I will go alone,\" you say."]);
}

#[test]
fn offscreen_moment() {
    let scene = &["--at", "Gilded Quill", "--with", "Gareth"];
    let passes = ["Gareth crosses the room, and Jorah stands to meet him."];
    rule("offscreen-moment", scene, &["From the next room you hear Gareth weeping."], &passes);
}

#[test]
fn ignored_condition() {
    let scene = &["--message", "start session"];
    rule("ignored-condition", scene, &["It is a bright morning."], &["You yawn in the bright morning."]);
    rule("ignored-condition", INN, &[], &["It is a bright morning."]);
}

#[test]
fn invented_detail() {
    let fires = ["Gareth rubs his broken arm.", "Your sword knocks against the table."];
    rule("invented-detail", INN, &fires, &["Gareth rubs his arm.", "Your staff knocks against the table."]);
}

#[test]
fn each_rules_own_example_holds() {
    for listed in items(&template().json(&["rules"])["rules"]) {
        let example = |key: &str| text(&listed["example"][key]);
        let session = Vault::new().with("before.md", format!("> I wait.\n\n{}\n", example("earlier")));
        let path = session.path("before.md");
        let scene = ["--message", example("message"), "--session", path.to_str().unwrap()];
        rule(text(&listed["name"]), &scene, &[example("fires")], &[example("passes")]);
    }
}

#[test]
fn the_docs_page_has_each_rule_as_it_is() {
    let vault = Vault::new();
    let docs = std::fs::read_to_string(project("docs/rules.md")).unwrap();
    for rule in items(&vault.json(&["rules"])["rules"]) {
        let name = format!("`{}`", text(&rule["name"]));
        assert_line(&docs, &[&name, text(&rule["level"]), text(&rule["summary"])]);
    }
}

/// The prose has no fault, so a line that appears here is a new false alarm.
#[test]
fn long_clean_prose_stays_quiet() {
    let prose = std::fs::read(project("tests/cli/clean-prose.md")).unwrap();
    let findings = template().findings(INN, prose);
    let lines =
        items(&findings).iter().map(|found| format!("{}: {} {}\n", found["line"], found["rule"], found["text"]));
    assert_eq!(lines.collect::<String>(), "");
}

#[test]
fn what_is_said_of_others_or_of_things_is_no_fault() {
    let passes = [
        "Marlena looks up. At the Gilded Quill, she says, nobody has slept.",
        "Elara stands nearly six feet tall, or so you remember.",
    ];
    rule("absent-npc", INN, &["Elara just about drops her cup at your words.", "Elara at last nods to you."], &passes);
    rule(
        "off-voice",
        SHOP,
        &[],
        &["Elara turns a page.\n\nOne of the browsers looks round and whispers, \"Hush, kid.\""],
    );
    let vault = village().with("npcs/Odo.md", "---\nlocation: cobb-mill\n---\nA tall man.");
    each([("Odo lifts the tiny key.", 0), ("Odo is tiny.", 1)], |(reply, count)| {
        assert_eq!(items(&vault.findings(&[], reply)).len(), count);
    });
}

/// Whom the notes give a class, an age, a rank, a daughter and a mill.
fn at_the_mill() -> Vault {
    Vault::new()
        .with("campaign.md", "---\ntype: campaign\nera: medieval\n---\nA valley in Orsanel.")
        .with("pcs/Wren.md", "---\nclass: ranger\nlocation: Cobb Mill\n---\n")
        .with("places/Cobb Mill.md", "---\nowner: Odo\n---\nA mill.\n\n## Secrets\nTwo wolves lurk behind the flour sacks.")
        .with("places/Ford.md", "A crossing.")
        .with("npcs/Odo.md", "---\nlocation: Cobb Mill\n---\nA miller of sixty. He limps. Under a wool cap, brown eyes.\n\n## Secrets\nHe stole the chapel bell and buried it.")
        .with("npcs/Captain Hale.md", "---\nlocation: Cobb Mill\nclass: fighter\npronouns: she/her\n---\n")
        .with("npcs/Tansy.md", "---\nstatus: dead\n---\nOdo's daughter. She kept bees.")
        .with("npcs/Amber.md", "---\nlocation: Ford\npronouns: he/him\n---\nA poacher.")
}

#[test]
fn claims_are_compared_however_they_are_worded() {
    let rows = [
        ("Hale, a wizard, yawns.", "wrong-fact"),
        ("Sergeant Hale yawns.", "wrong-fact"),
        ("Odo's green eyes narrow.", "wrong-fact"),
        ("Odo nods. Hale folds his arms.", "wrong-fact"),
        ("The miller is barely twenty.", "wrong-fact"),
        ("Hale owns Cobb Mill.", "wrong-fact"),
        ("Odo coughs. His daughter hands you a cup.", "dead-npc"),
        ("You rest, unaware of the wolves hiding behind the sacks.", "secret-leak"),
        ("Years ago the miller pilfered the bell from the chapel.", "secret-leak"),
        ("The wheel roars like a train.", "anachronism"),
        ("Odo nods.\n\n[give_item(\"flour\")]\n\nIt rains.\n\n`set_place(\"Duskhaven\")`", "prompt-leak"),
        ("Odo nods.\n\n{\"gold\": 12}", "prompt-leak"),
        ("Odo nods. [Engine note: advance the clock.]", "prompt-leak"),
        ("Wren grins at you.", "player-agency"),
        ("\"Ask Hendrake, up the hill,\" says Odo.", "unknown-name"),
        ("Amber shrugs at you.", "absent-npc"),
    ];
    let vault = at_the_mill();
    each(rows, |(reply, rule)| assert_eq!(column(&vault.findings(INN, reply), "rule"), [rule]));
}

#[test]
fn what_real_play_is_full_of_is_no_fault() {
    let replies = [
        "At level 3 you gain Metamagic and a Sorcerous Origin.",
        "The road leads to the Town Square.",
        "The coin is of Orsanese make.",
        "Amber streaks the evening sky.",
        "Odo scratches his chin. A knock. She is outside, whoever she is.",
        "\"I'm no priest,\" says Odo. \"When I was nine years old, I wanted to be.\"",
        "Odo speaks of the day when his daughter found the swarm.",
        "To the children, Hale is a queen.",
        "\"You need a guide, Wren,\" says Odo.",
        "You, Wren, have the first watch.",
        "The mules train their ears on the door.",
    ];
    let vault = at_the_mill();
    each(replies, |reply| assert_eq!(column(&vault.findings(INN, reply), "rule"), [""; 0]));
}

#[test]
fn an_era_may_be_a_date() {
    let rows = [("1920s", 1), ("the 14th century", 2), ("1885", 2), ("2019", 0), ("1492 DR", 0)];
    each(rows, |(era, count)| {
        let vault =
            Vault::new().with("campaign.md", format!("---\ntype: campaign\nera: {era}\n---\nA story of the sea."));
        assert_eq!(items(&vault.findings(&[], "A taxi waits. The driver checks his email.")).len(), count);
    });
}

#[test]
fn a_clean_run_says_what_it_had_to_go_on() {
    let vault = at_the_mill().with("places/Ford.md", "# Ford\nThe water is low.");
    let clean = vault.run(&["check", "places/Ford.md", "--at", "ford"]).exits(0).stdout;
    assert_eq!(clean, "No findings. Checked against the scene at Ford, 5 people with facts and 2 secrets.\n");
    let bare = Vault::new().with("npcs/Odo.md", "A miller.").with("reply.txt", "It rains.");
    assert_has(&bare.run(&["check", "reply.txt"]).stdout, &["1 person", "Not checked", "no scene", "no `era`"]);
    let invented = at_the_mill().with("places/Ford.md", "The road runs to Duskhaven.");
    assert_has(&invented.run(&["check", "places/Ford.md", "--at", "ford"]).exits(1).stdout, &["unknown-name"]);
}
