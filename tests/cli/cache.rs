//! A cache never changes an answer, whatever state it is in.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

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

fn cache_times(vault: &Vault) -> Vec<(SystemTime, PathBuf)> {
    cache_files(vault).into_iter().map(|path| (fs::metadata(&path).unwrap().modified().unwrap(), path)).collect()
}

/// The kinds of cache file in which a word stands.
fn kinds_with(vault: &Vault, word: &str) -> Vec<String> {
    let has_word = |path: &&PathBuf| String::from_utf8_lossy(&fs::read(path).unwrap()).contains(word);
    let kind = |path: &PathBuf| path.extension().unwrap_or_default().to_string_lossy().into_owned();
    cache_files(vault).iter().filter(has_word).map(kind).collect()
}

#[test]
fn deleted_text_leaves_the_cache_on_the_next_run() {
    const NOTE: &str = "npcs/odo.md";
    type Deletion = fn(&Vault);
    let rows: [(Deletion, &[&str]); 7] = [
        (|vault| vault.write(NOTE, "A ferryman.\n"), &["list"]),
        (|vault| vault.write(NOTE, "A ferryman.\n"), &["roll", "d6"]),
        (|vault| fs::remove_file(vault.path(NOTE)).unwrap(), &["test", "no-such-suite.yaml"]),
        (|vault| vault.write("canon.yaml", "exclude: [npcs/odo.md]\n"), &["list"]),
        (|vault| vault.write("canon.yaml", "exclude: ["), &["list"]),
        (|vault| fs::remove_dir_all(vault.path("npcs")).unwrap(), &["list"]),
        (
            |vault| fs::rename(vault.root(), vault.path("../old")).and_then(|()| fs::create_dir(vault.root())).unwrap(),
            &["list"],
        ),
    ];
    each(rows.iter().enumerate(), |(_, (delete, args))| {
        let vault = town().with(NOTE, "A ferryman.\n\n## Secrets\nHe hoards marzipan.\n");
        vault.run(&["search", "ferryman"]).exits(0);
        let index = cache_files(&vault).into_iter().find(|path| path.extension().is_some_and(|kind| kind == "index"));
        assert_eq!(kinds_with(&vault, "marzipan"), ["notes"]);
        delete(&vault);
        vault.run(args);
        assert_eq!(kinds_with(&vault, "marzipan"), [""; 0]);
        // An index keeps words in pieces, so no search of its bytes would show one.
        assert!(!index.unwrap().exists());
    });
}

#[test]
fn the_cache_of_a_vault_that_is_gone_goes_too() {
    let vault = town().with("../other/canon.yaml", "");
    fs::rename(vault.root(), vault.path("../old")).unwrap();
    let mut command = vault.command(&["list"]);
    command.current_dir(vault.root().with_file_name("other"));
    Run::of(command, "").exits(0);
    assert!(files_under(&vault.root().with_file_name("cache")).is_empty());
}

#[test]
fn one_edit_replaces_one_part_of_a_large_cache() {
    let vault = town();
    (0..12).for_each(|number| vault.write(&format!("lore/tome-{number}.md"), "Dust. ".repeat(16_000)));
    assert!((0..100).any(|_| cache_files(&vault) == (vault.run(&["search", "amber"]), cache_files(&vault)).1));
    let before = cache_files(&vault);
    vault.write("npcs/hand-3.md", person(3, "saffron"));
    assert_has(&vault.run(&["search", "saffron"]).stdout, &["Hand 3"]);
    assert!(before.len() > 8);
    for kind in ["notes", "index"] {
        assert_eq!(before.iter().filter(|path| path.extension() == Some(kind.as_ref()) && !path.exists()).count(), 1);
    }
}

#[test]
fn a_warm_run_uses_the_cache_and_writes_nothing() {
    let vault = town();
    // A disk with a coarse clock needs longer to settle, and then one more save.
    let is_steady = (0..100).any(|_| cache_times(&vault) == (answers(&vault, "cache"), cache_times(&vault)).1);
    assert!(is_steady);
    assert_eq!(kinds_with(&vault, "Buried the tithe"), ["notes"]);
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
        // The file ends in a digest that covers the build which wrote it.
        |bytes| bytes.last_mut().into_iter().for_each(|byte| *byte ^= 1),
    ];
    let vault = town();
    let wanted = answers(&vault, "cache");
    for damage in damages {
        let mut damaged = Vec::new();
        for path in cache_files(&vault).into_iter().filter(|path| path.extension().is_some()) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, &bytes).unwrap();
            // A file of a few bytes may escape a damage.
            damaged.extend(Some(bytes).filter(|bytes| bytes.len() > 100 || bytes.len() < 20));
        }
        assert_eq!(answers(&vault, "cache"), wanted);
        assert!(cache_files(&vault).iter().all(|path| !damaged.contains(&fs::read(path).unwrap())));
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

#[test]
fn damage_that_leaves_no_trace_in_the_time_gives_no_wrong_answer() {
    let vault = town();
    let wanted = answers(&vault, "cache");
    for (time, path) in
        cache_times(&vault).into_iter().filter(|(_, path)| path.extension().is_some_and(|it| it == "notes"))
    {
        let mut bytes = fs::read(&path).unwrap();
        let length = bytes.len();
        bytes[..length / 2].fill(b'x');
        fs::write(&path, bytes).unwrap();
        fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }
    let run = vault.run(&["show", "Hand 3"]);
    assert!(run.stdout.contains("sells amber") || run.stderr.contains("run the command again"), "{run}");
    assert!((0..5).any(|_| vault.run(&["doctor"]).stdout.contains("Read ")));
    assert_eq!(answers(&vault, "cache"), wanted);
}
