//! A cache never changes an answer, whatever state it is in.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::support::*;

const TRADES: [&str; 6] = ["cooper", "smith", "ferryman", "baker", "scribe", "tanner"];
const GOODS: [&str; 7] = ["salt", "amber", "wool", "ink", "cider", "rope", "pepper"];
const REPLY: &str =
    "Hand 7 nods. Zorvath the Tall waves from the Amber Stair. The cooper buried the tithe under the weir.";
const PEOPLE: usize = 120;

fn person(number: usize, goods: &str) -> String {
    let talk =
        format!("Talks of {} and of the price of {goods} all day long. ", GOODS[number % 5]).repeat(8 + number % 9);
    let secret = if number % 10 == 7 { "secret: Buried the tithe under the weir.\n" } else { "" };
    let place = if number % 40 == 7 { "location: cobb-mill\n" } else { "" };
    format!(
        "---\ntype: npc\n{place}{secret}---\n# Hand {number}\n\nA {} who sells {goods}.\n\n{talk}\n",
        TRADES[number % 6]
    )
}

/// Large enough to be cached, and cached.
fn town() -> Vault {
    let add = |vault: Vault, number| vault.with(&format!("npcs/hand-{number}.md"), person(number, GOODS[number % 7]));
    let vault = (0..PEOPLE).fold(village(), add);
    // Until a file's time is a little in the past, it is read again on every run.
    std::thread::sleep(Duration::from_millis(100));
    answers(&vault, "cache");
    vault
}

fn answers(vault: &Vault, cache: &str) -> Vec<String> {
    let commands: [&[&str]; 5] = [
        &["context", "Who sells amber or saffron?"],
        &["search", "amber", "saffron", "tithe"],
        &["search", "tithe", "weir", "--secrets"],
        &["check"],
        &["doctor", "--all"],
    ];
    let answer = |args: &[&str]| {
        let mut command = vault.command(&[args, &["--format", "json"]].concat());
        command.env("CANON_CACHE_DIR", vault.path("..").join(cache));
        Run::of(command, REPLY).to_string()
    };
    commands.map(answer).into()
}

/// The answers, which must be those that no cache gives.
#[track_caller]
fn faithful_answers(vault: &Vault) -> String {
    vault.write("../no-folder", "");
    let with_cache = answers(vault, "cache");
    assert_eq!(with_cache, answers(vault, "no-folder/cache"));
    with_cache.concat()
}

fn cache_files(vault: &Vault) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(vault.path("../cache")).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

#[test]
fn a_warm_run_uses_the_cache_and_writes_nothing() {
    let vault = town();
    // A disk with a coarse clock needs longer to settle, and then one more save.
    let is_steady = (0..100).any(|_| cache_files(&vault) == (answers(&vault, "cache"), cache_files(&vault)).1);
    assert!(is_steady);
    assert_eq!(cache_files(&vault).len(), 2);
    assert_has(&faithful_answers(&vault), &["sells amber", "Zorvath", "secret-leak"]);
}

#[test]
fn a_small_vault_leaves_no_cache() {
    let vault = village();
    answers(&vault, "cache");
    assert!(!vault.path("../cache").exists());
}

#[test]
fn edits_of_every_size_are_seen() {
    let vault = town();
    vault.write("npcs/hand-3.md", person(3, "saffron"));
    assert_has(&faithful_answers(&vault), &["sells saffron"]);
    fs::rename(vault.path("npcs/hand-3.md"), vault.path("npcs/zorvath.md")).unwrap();
    assert_has(&faithful_answers(&vault), &["npcs/zorvath.md"]);
    vault.write("canon.yaml", "secret: [npcs/zorvath.md]\n");
    assert_lacks(&faithful_answers(&vault), &["sells saffron"]);
    (10..PEOPLE * 3 / 4).for_each(|number| vault.write(&format!("npcs/hand-{number}.md"), person(number, "saffron")));
    (0..7).chain(100..PEOPLE).for_each(|number| _ = fs::remove_file(vault.path(&format!("npcs/hand-{number}.md"))));
    assert_lacks(&faithful_answers(&vault), &["hand-1.md", "hand-106.md"]);
}

#[test]
fn an_edit_that_keeps_the_length_and_the_time_is_seen() {
    let (vault, note) = (town(), "npcs/hand-1.md");
    let time = fs::metadata(vault.path(note)).unwrap().modified().unwrap();
    vault.write(note, vault.read(note).replacen("sells amber", "has saffron", 1));
    fs::File::options().write(true).open(vault.path(note)).unwrap().set_modified(time).unwrap();
    assert_has(&faithful_answers(&vault), &["has saffron"]);
}

#[test]
fn a_damaged_cache_or_one_from_another_build_is_replaced() {
    type Damage = fn(&mut Vec<u8>);
    let damages: [Damage; 5] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(100).step_by(997).for_each(|byte| *byte ^= 1),
        |bytes| *bytes = b"not a cache".to_vec(),
        // Whole by its checksum, but from a build that read the notes otherwise.
        |bytes| {
            bytes.truncate(bytes.len() - 4);
            bytes[0] ^= 1;
            bytes.extend(crc32fast::hash(bytes).to_le_bytes());
        },
    ];
    let vault = town();
    let wanted = answers(&vault, "cache");
    for damage in damages {
        let before = cache_files(&vault);
        for path in &before {
            let mut bytes = fs::read(path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(answers(&vault, "cache"), wanted);
        assert!(cache_files(&vault).iter().all(|path| !before.contains(path)));
    }
}

#[test]
fn processes_that_fill_one_cache_at_once_agree() {
    let vault = town();
    let wanted = answers(&vault, "cache");
    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| assert_eq!(answers(&vault, "shared"), wanted)));
    });
}

#[test]
fn a_withheld_secret_has_no_effect_on_a_score() {
    let (vault, search) = (town(), ["search", "amber", "wool"]);
    let before = vault.json(&search);
    vault.write("gm/plans.md", "Amber, amber and more amber.\n\nAll the amber is false.\n");
    assert_eq!(vault.json(&search)["results"], before["results"]);
    assert!(!items(&before["results"]).is_empty());
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let vault = town();
    for entry in walkdir::WalkDir::new(vault.path("../cache")) {
        assert_eq!(entry.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}
