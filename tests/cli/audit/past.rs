//! What has changed since a turn neither condemns it nor excuses it.

use super::*;

const GARETH: &str = "Gareth leans on the table beside you.";
const ELARA: &str = "Elara turns a page and frowns at you.";

#[test]
fn a_death_counts_from_the_turn_that_records_it() {
    let vault = template();
    played(&vault, &[("I sit.", GARETH)]);
    vault.run(&["set", "Gareth", "status", "dead"]).exits(0);
    played(&vault, &[("/ooc A moment.", "Of course."), ("I weep.", GARETH)]);
    assert_eq!(found(&audit(&vault, &[])), [(3, "dead-npc")]);
    vault.run(&["set", "Gareth", "status", "active"]).exits(0);
    assert_eq!(found(&audit(&vault, &[])), [(3, "dead-npc")]);
}

#[test]
fn people_are_where_the_record_has_them() {
    let vault = template();
    let named = format!("In the Salty Sigil, {ELARA}");
    let elsewhere = "At the Gilded Quill, Elara sits and waits for you.";
    played(&vault, &[("I sit.", GARETH), ("I look.", ELARA), ("I wait.", &named), ("I think.", elsewhere)]);
    vault.run(&["set", "Gareth", "location", "docks"]).exits(0);
    vault.run(&["go", "Lantern Market"]).exits(0);
    each(["gilded-quill", "the-salty-sigil", "docks"], |place| {
        vault.run(&["set", "Elara", "location", place]).exits(0);
        let report = audit(&vault, &[]);
        assert_eq!(found(&report), [(2, "absent-npc"), (3, "absent-npc")]);
        let finding = &report["sessions"][0]["turns"][1]["findings"][0];
        assert_eq!(finding["message"], "Elara was not in this scene, and does not arrive");
        assert_eq!(finding["evidence"]["line"], vault.line_of(TRANSCRIPT, "\"turn\":2"));
    });
}

#[test]
fn someone_accepted_afterwards_was_not_absent() {
    let vault = template();
    let server = narrator(&["\"Sit,\" says Orrin."]);
    play(&vault, &server, &["--guard", "off"], &["I sit.", "/accept Orrin"]).exits(0);
    vault.run(&["set", "Orrin", "location", "the-salty-sigil"]).exits(0);
    assert_eq!(found(&audit(&vault, &[])), []);
}

#[test]
fn a_secret_leaks_until_the_turn_that_records_its_reveal() {
    let vault = template();
    played(&vault, &[("I go to the Gilded Quill.", LEAK)]);
    vault.run(&["reveal", "Elara", "2"]).exits(0);
    played(&vault, &[("I think.", &format!("Dust turns slowly in the light from the high window. {LEAK}"))]);
    assert_eq!(found(&audit(&vault, &[])), [(1, "secret-leak")]);
    vault.write("npcs/elara.md", vault.read("npcs/elara.md").replace("in its place", "there instead"));
    assert_eq!(found(&audit(&vault, &[])), [(1, "secret-leak")]);
    vault.write("npcs/elara.md", template().read("npcs/elara.md"));
    assert_eq!(found(&audit(&vault, &[])), [(1, "secret-leak")]);
}

#[test]
fn a_turn_typed_into_a_transcript_goes_on_from_its_scene() {
    let vault = template();
    played(&vault, &[("I go to the Gilded Quill.", ELARA)]);
    vault.run(&["go", "docks"]).exits(0);
    vault.write(TRANSCRIPT, vault.read(TRANSCRIPT) + &format!("> I wait.\n\n{ELARA} {DEAD}\n"));
    assert_eq!(found(&audit(&vault, &[])), [(2, "dead-npc")]);
}
