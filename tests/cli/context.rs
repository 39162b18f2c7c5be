//! `canon context`

use serde_json::{Value, json};

use crate::support::*;

const TO_THE_SHOP: &str = "Let's all go to the gilded quill and get my things in order";

#[test]
fn the_answer_follows_the_contract() {
    let answer = template().json(&["context"]);
    assert_eq!(answer["level"], "full");
    assert_eq!(answer["scene"]["place"], json!({ "name": "The Salty Sigil", "path": "locations/the-salty-sigil.md" }));
    assert_eq!(sorted(&answer["scene"]["present"], "name"), ["Gareth", "Marlena"]);
    assert_eq!(sorted(&answer["scene"]["present"], "path"), ["npcs/gareth.md", "npcs/marlena.md"]);
    assert_eq!(answer.get("move"), Some(&Value::Null));
    assert_eq!(answer["tokens"], text(&answer["text"]).len().div_ceil(3));
    assert!(column(&answer["included"], "path").contains(&"npcs/marlena.md"));
    assert!(column(&answer["included"], "why").iter().all(|why| !why.is_empty()));
    assert!(answer["omitted"].is_array());
}

#[test]
fn the_full_block_holds_the_scene() {
    let block = template().block(&[]);
    assert_line(&block, &["Day 5", "morning"]);
    assert_line(&block, &["Marlena", "active", "intimate"]);
    assert_line(&block, &["Gareth", "rescued", "ally"]);
    assert_line(&block, &["urgent", "Fading Muffle"]);
    assert_has(&block, &["Seagate", "13/13", "50", "has had no sleep", "driftwood fire", "Jake has yet to sleep"]);
    assert_has(&block, &["Wry and guarded", "unhurried drawl", "trade of favours", "sat up with Gareth"]);
    assert_lacks(&block, &["Rent Quarrel", "[["]);
    assert_has(&block[block.find("Salinmoor").unwrap().saturating_sub(60)..], &["history"]);
}

#[test]
fn a_move_brings_the_destination_in_full_and_is_not_stored() {
    let vault = template();
    each(["--full", "--light"], |level| {
        let answer = vault.json(&["context", level, TO_THE_SHOP]);
        let shop = json!({ "name": "The Gilded Quill", "path": "locations/gilded-quill.md" });
        assert_eq!((&answer["move"]["to"], &answer["scene"]["place"]), (&shop, &shop));
        assert_eq!(answer["level"], "full");
        assert_eq!(sorted(&answer["scene"]["present"], "name"), ["Elara", "Gareth", "Jorah", "Marlena"]);
        assert_has(text(&answer["text"]), &["bookshop", "Formal and exact", "reunion with Jorah", "exhausted"]);
    });
    assert_eq!(vault.json(&["context"])["scene"]["place"]["name"], "The Salty Sigil");
}

#[test]
fn only_companions_travel_unless_all_are_asked() {
    let vault = template();
    let present = |args: &[&str]| sorted(&vault.json(&[&["context"], args].concat())["scene"]["present"], "name");
    assert_eq!(present(&["I walk to the docks"]), ["Tobiah Quennell"]);
    assert_eq!(present(&["I walk to the docks", "--with", "gareth"]), ["Gareth", "Tobiah Quennell"]);
    assert_eq!(present(&["--at", "the quay", "--with", "Elara,Pim"]), ["Elara", "Pim Oddery", "Tobiah Quennell"]);
    assert_eq!(present(&["--at", "[[sunfall-hills]]"]), [""; 0], "the dead are not present");
}

#[test]
fn questions_negations_and_plans_move_nobody() {
    let vault = template();
    each(["Should we go to the docks?", "I won't go to the docks.", "Tomorrow we will go to the docks."], |message| {
        assert_eq!(vault.json(&["context", message])["move"], Value::Null);
    });
}

#[test]
fn the_lead_is_the_flag_then_the_setting_then_the_first_by_name() {
    let vault = village()
        .with("locations/Old Ford.md", "Shallow and stony.")
        .with("pcs/Alder.md", "---\nlocation: Old Ford\n---\n");
    let place = |args: &[&str]| vault.json(args)["scene"]["place"]["name"].take();
    assert_eq!(place(&["context"]), "Old Ford");
    vault.write("canon.yaml", "lead: Wren\n");
    assert_eq!(place(&["context"]), "Cobb Mill");
    assert_eq!(place(&["context", "--pc", "alder"]), "Old Ford");
}

#[test]
fn an_unknown_reference_suggests_the_nearest() {
    let vault = template();
    each(
        [("--at", "Gilded Quil", "Gilded Quill"), ("--with", "Marlina", "Marlena"), ("--pc", "Jaek", "Jake")],
        |row| {
            vault.run(&["context", row.0, row.1]).refuses(&[row.1, row.2]);
        },
    );
}

#[test]
fn works_with_no_known_place() {
    let vault = Vault::new().with("npcs/Odo.md", "A beekeeper with one ear.");
    let answer = vault.json(&["context", "Who is Odo?"]);
    assert_eq!(answer["scene"].get("place"), Some(&Value::Null));
    assert_has(text(&answer["text"]), &["beekeeper"]);
}

#[test]
fn the_light_block_is_one_short_line_that_names_the_setting() {
    let crowded = (0..40).fold(village(), |vault, n| {
        vault.with(&format!("npcs/Þórgunnur Ævarsdóttir {n}.md"), "---\nlocation: Cobb Mill\n---\n")
    });
    for (vault, setting) in [(template(), "Seagate"), (crowded, "Harrowmere")] {
        let answer = vault.json(&["context", "--light", "I nod."]);
        let line = text(&answer["text"]);
        assert_eq!(answer["level"], "light");
        assert!(line.lines().count() == 1 && line.len() <= 300, "{line}");
        assert_has(line, &[setting]);
    }
}

#[test]
fn the_light_block_adds_a_reference_only_for_someone_absent() {
    let vault = template();
    assert_line(&vault.block(&["--light", "How is Lorcan?"]), &["Lorcan", "imprisoned", "neutral"]);
    assert_eq!(vault.block(&["--light", "I thank Marlena."]).lines().count(), 1);
}

#[test]
fn the_budget_is_hard_at_every_size() {
    let vault = template().with("npcs/Éowën.md", "---\nlocation: gilded-quill\n---\nÀ côté, 静かな人。\n");
    each([1, 2, 7, 20, 45, 100, 170, 333, 600, 999, 1500], |budget| {
        for args in [&[TO_THE_SHOP][..], &["--light", "What do Lorcan and Éowën want?"]] {
            let answer = vault.json(&[&["context", "--budget", &budget.to_string()], args].concat());
            assert!(text(&answer["text"]).len() <= budget * 3, "{answer}");
            assert!(answer["tokens"].as_u64() <= Some(budget as u64), "{answer}");
        }
    });
}

#[test]
fn the_budget_is_the_flag_then_the_setting_then_two_thousand() {
    let note = format!("---\nlocation: Cobb Mill\npersonality: {}\n---\n", "Talks of the harvest. ".repeat(8));
    let vault = (0..60).fold(village(), |vault, n| vault.with(&format!("npcs/Reaper {n}.md"), &note));
    assert!((3000..=6000).contains(&vault.block(&[]).len()));
    vault.write("canon.yaml", "budget: 200\n");
    assert!(vault.block(&[]).len() <= 600);
    assert!((601..=2700).contains(&vault.block(&["--budget", "900"]).len()));
}

#[test]
fn a_tight_budget_keeps_the_scene_and_reports_the_cuts() {
    let vault = template();
    let answer = vault.json(&["context", "--budget", "250"]);
    assert_has(text(&answer["text"]), &["Seagate", "Salty Sigil", "Marlena", "Gareth"]);
    assert_has(&column(&answer["omitted"], "why").join("\n"), &["budget"]);
    assert_has(&vault.run(&["context", "--budget", "250"]).exits(0).stderr, &["cut", "250"]);
}

#[test]
fn explain_gives_the_reason_for_each_piece() {
    let vault = template();
    let args = ["context", "How is Lorcan?", "--budget", "500", "--explain"];
    let (answer, shown) = (vault.json(&args), vault.run(&args).exits(0).all());
    assert!(column(&answer["included"], "path").contains(&"npcs/lorcan.md"));
    assert!(!items(&answer["omitted"]).is_empty());
    for reason in items(&answer["included"]).iter().chain(items(&answer["omitted"])) {
        assert_line(&shown, &[text(&reason["path"]), text(&reason["why"])]);
    }
}

#[test]
fn each_kind_of_scene_is_told_apart_and_guided() {
    let vault = template();
    let scenes = [
        (TO_THE_SHOP, "reunion"),
        ("I pack my bag and prepare for tonight.", "preparation"),
        ("I search the room for loose boards.", "exploration"),
        ("I attack the intruder with my staff.", "combat"),
        ("I ask Marlena how she slept.", "social"),
    ];
    each(scenes, |(message, kind)| {
        let answer = vault.json(&["context", message]);
        assert_eq!(answer["scene"]["kind"], kind);
        assert_line(text(&answer["text"]), &["guidance", kind]);
    });
}

#[test]
fn a_moment_is_due_only_when_unticked_and_both_are_present() {
    each([("[ ]", "Cobb Mill", true), ("[x]", "Cobb Mill", false), ("[ ]", "Unknown", false)], |(tick, at, is_due)| {
        let vault = village()
            .with("npcs/Odo.md", format!("---\nlocation: Cobb Mill\n---\n## Story Hooks\n- {tick} Facing Tansy.\n"))
            .with("npcs/Tansy.md", format!("---\nlocation: {at}\n---\n"));
        let block = vault.block(&[]);
        assert_eq!(block.contains("Pending moments") && block.contains("Facing Tansy"), is_due, "{block}");
    });
}

#[test]
fn prompt_adds_the_narrators_instructions() {
    let vault = template();
    let (block, prompt) = (vault.block(&["I nod."]), vault.run(&["context", "--prompt", "I nod."]).exits(0).stdout);
    let (system, _) = prompt.split_once(&block).expect("the block is whole");
    assert_has(system, &["Seagate", "canon", "player", "hostile"]);
}

#[test]
fn the_vaults_own_prompts_replace_the_built_in_ones() {
    let overrides = [
        ("context-full.md", &[][..]),
        ("context-light.md", &["--light"]),
        ("narrator.md", &["--prompt"]),
        ("reference.md", &["How is Lorcan?"]),
    ];
    each(overrides, |(file, args)| {
        let vault = template().with(&format!("prompts/{file}"), "Our own words on {{ setting }}.\n");
        assert_has(&vault.block(args), &["Our own words on Seagate."]);
    });
}

#[test]
fn a_vaults_prompt_cannot_break_the_budget_or_read_other_files() {
    let vault = template().with("prompts/context-full.md", "{{ setting }} again. ".repeat(500));
    assert!(vault.block(&["--budget", "50"]).len() <= 150);
    vault.write("prompts/context-full.md", "Fine.\n{% if %}\n");
    vault.run(&["context"]).refuses(&["prompts/context-full.md:2"]);
    vault.write("prompts/context-full.md", "{% include \"../gm/behind-the-dig.md\" %}");
    assert_lacks(&vault.run(&["context"]).exits(2).all(), &["embezzling"]);
}

#[test]
fn template_syntax_in_a_message_stays_text() {
    assert_has(&template().block(&["--prompt", "I say {{ 6 * 7 }}"]), &["{{ 6 * 7 }}"]);
}

fn far_folk() -> Vault {
    village()
        .with("npcs/Odo Marsh.md", "---\naliases: [Old Smoky]\n---\nA beekeeper who lost an ear to a badger.\n")
        .with("npcs/Red.md", "A poacher with a tame stoat.\n")
        .with("npcs/Zoë Ångström.md", "A surveyor of fens.\n")
        .with("npcs/Мирон.md", "A pedlar of ribbons.\n")
        .with("npcs/林美玲.md", "A maker of kites.\n")
        .with("lore/Long Frost.md", "---\ntriggers: [icicle]\n---\nA winter that lasted nine years.\n")
}

#[test]
fn finds_whoever_the_message_means() {
    let vault = far_folk();
    let messages = [
        ("Tell me about Odo Marsh.", "beekeeper"),
        ("what does odo want", "beekeeper"),
        ("Is Old Smoky well?", "beekeeper"),
        ("I think of Odo's hat.", "beekeeper"),
        ("I think of Odo’s hat.", "beekeeper"),
        ("Who was that man who lost an ear to a badger?", "Odo Marsh"),
        ("I snap off an icicle.", "nine years"),
        ("Has anyone seen Red today?", "poacher"),
        ("where is zoe angstrom", "surveyor"),
        ("Где Мирон?", "ribbons"),
        ("我想找林美玲谈谈", "kites"),
    ];
    each(messages, |(message, fact)| assert_has(&vault.block(&[message]), &[fact]));
}

#[test]
fn nobody_is_summoned_by_an_ordinary_word() {
    assert_lacks(&far_folk().block(&["I put on my red scarf."]), &["poacher", "beekeeper", "nine years"]);
}

#[test]
fn a_long_note_gives_its_most_relevant_passage() {
    let dull: String = (0..80).map(|n| format!("In year {n} the barley came in much as usual.\n\n")).collect();
    let vault = village().with("npcs/Odo.md", format!("{dull}His trumpet hangs in the belfry.\n"));
    assert_has(&vault.block(&["Where is Odo's trumpet?", "--budget", "400"]), &["belfry"]);
}
