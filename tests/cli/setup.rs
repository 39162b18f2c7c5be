//! `canon setup`

use crate::support::*;

fn strangers() -> Vault {
    Vault::new()
        .with("Us/Wren.md", "Tall and quiet.\n")
        .with("Places/Cobb Mill.md", "A wheel turns in the race.\n")
        .with("NPCs/Garth.md", "---\nrace: elf\n---\nA carter.\n")
        .with("Fridays/first night.md", "We fished all day.\n")
        .with("Schemes/Flood.md", "The dyke was cut on purpose.\n")
}

#[test]
fn it_asks_what_it_cannot_tell_and_writes_only_the_settings() {
    let vault = strangers();
    let before = vault.notes();
    assert_has(&vault.run(&[]).exits(2).stderr, &["canon setup"]);
    let run = vault.pipe(&["setup"], "Nobody\nUs\nFridays\nCob Mill\nCobb Mill\nSchemes\nhigh fantasy\ny\n").exits(0);
    assert_has(&run.stderr, &["no note is in or at `Nobody`", "did you mean `Cobb Mill`"]);
    assert_has(&run.stdout, &["## Place: Cobb Mill", "error[unknown-name]", "the notes give Garth another species"]);
    let mut after = vault.notes();
    assert_has(
        &after.remove("canon.yaml").unwrap(),
        &["  pc: Us\n", "  session: Fridays\n", "place: Cobb Mill\n", "secret: Schemes\n", "era: medieval\n"],
    );
    assert_eq!(after, before);

    let again = vault.pipe(&["setup"], "").exits(0);
    assert_has(&again.stdout, &["nothing was changed"]);
    assert_lacks(&again.stderr, &["?"]);
    vault.run(&["undo"]).exits(0);
    assert_eq!(vault.notes(), before);
}

#[test]
fn without_a_yes_nothing_is_written() {
    let vault = strangers();
    let before = vault.files();
    vault.pipe(&["setup"], "").refuses(&["--yes"]);
    vault.pipe(&["setup"], "\n\n\n\n\nn\n").exits(0);
    vault.run(&["setup", "--yes", "--dry-run"]).exits(0);
    assert_eq!(vault.files(), before);
    Vault::new().run(&["setup", "--yes"]).refuses(&["no notes"]);
}

#[test]
fn settings_that_are_there_keep_their_bytes() {
    let own = "# mine\r\nkinds:\r\n    npc: [NPCs] # folk\r\nera:\r\n";
    let vault = strangers().with("canon.yaml", own);
    vault.pipe(&["setup"], "Us\n\n\n\nmodern\ny\n").exits(0);
    assert_eq!(vault.read("canon.yaml"), "# mine\r\nkinds:\r\n    pc: Us\r\n    npc: [NPCs] # folk\r\nera: modern\r\n");
}

#[test]
fn of_several_campaigns_it_takes_the_one_chosen_or_the_most_played() {
    let vault = strangers()
        .with("Games/Friday/Party/Bec.md", "A bard.\n")
        .with("Games/Friday/Sessions/1.md", "We set out.\n")
        .with("Games/Sunday/Party/Hal.md", "A monk.\n")
        .with("Games/Sunday/Sessions/1.md", "We set out.\n")
        .with("Games/Sunday/Sessions/2.md", "We reached Cobb Mill.\n");
    let found = &vault.json(&["setup", "--yes"])["found"];
    assert_eq!([&found["folder"], &found["party"][0], &found["place"]], ["Games/Sunday", "Hal", "Cobb Mill"]);
    vault.run(&["undo"]).exits(0);
    vault.pipe(&["setup"], "9\nfriday\n\n\n\ny\n").exits(0);
    assert_eq!(vault.names("pc"), ["Bec"]);
}
