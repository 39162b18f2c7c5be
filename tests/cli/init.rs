//! `canon init`

use crate::support::*;

#[test]
fn writes_the_template_with_suites_that_pass() {
    let vault = Vault::new();
    vault.run(&["init", "."]).exits(0);
    let written = vault.files();
    for (path, bytes) in template().files() {
        assert_eq!(written.get(&path), Some(&bytes), "{path}");
    }
    let report = vault.json(&["test"]);
    assert_eq!((&report["failed"], &report["errors"]), (&0.into(), &0.into()));
    assert!(report["passed"].as_u64() >= Some(6), "{report}");
}

#[test]
fn makes_the_folder_that_it_is_given() {
    let vault = Vault::new();
    vault.run(&["init", "games/winter tale"]).exits(0);
    assert_has(&vault.block(&["--vault", "games/winter tale"]), &["Seagate", "Salty Sigil"]);
    vault.run(&["test", "games/winter tale/regression"]).exits(0);
}

#[test]
fn a_blank_vault_is_healthy_and_has_no_story() {
    let vault = Vault::new();
    vault.run(&["init", "--blank", "."]).exits(0);
    assert!(vault.path("campaign.md").is_file() && vault.path("canon.yaml").is_file());
    each(["npc", "pc", "location", "thread"], |kind| assert_eq!(vault.names(kind), [""; 0]));
    assert_eq!(items(&vault.json(&["doctor"])["problems"]).len(), 0);
    assert_lacks(&vault.block(&[]), &["Seagate", "<!--", "%%"]);
}

#[test]
fn never_overwrites_a_file() {
    each([&["init", "."][..], &["init", "--blank", "."]], |args| {
        let vault = Vault::new().with("campaign.md", "Ten years of work.\n").with("timeline.md", "");
        let answer = vault.json(args);
        assert_eq!(vault.read("campaign.md"), "Ten years of work.\n");
        assert_eq!(vault.read("timeline.md"), "");
        assert_has(&answer["kept"].to_string(), &["campaign.md", "timeline.md"]);
        assert!(vault.path("open-threads.md").is_file());
        let before = vault.files();
        assert_eq!(items(&vault.json(args)["written"]).len(), 0);
        assert_eq!(vault.files(), before);
    });
}

#[test]
fn a_file_in_the_folders_place_is_refused() {
    let vault = Vault::new().with("taken", "mine");
    vault.run(&["init", "taken"]).refuses(&["taken"]);
    assert_eq!(vault.read("taken"), "mine");
}

#[test]
fn the_example_suites_still_pass_once_the_party_has_moved() {
    let vault = Vault::new();
    vault.run(&["init"]).exits(0);
    vault.run(&["go", "docks", "--with", "Marlena,Gareth"]).exits(0);
    vault.run(&["test"]).exits(0);
}
