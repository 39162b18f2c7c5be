//! Kills at random points. `CANON_KILLS` sets how many, half of them in writes and half in play.
//!
//! Nearly all of a run is reading, so a kill at a random time would seldom meet a write. The seed
//! picks one of the steps that a whole run was seen to take on the disk, and the kill follows that.

use std::collections::BTreeSet;
use std::ffi::OsString;

use super::*;

fn kills() -> usize {
    std::env::var("CANON_KILLS").map_or(16, |count| count.parse().unwrap()) / 2
}

/// The files in the folders that are written. A replaced one has a new inode.
fn listing(vault: &Vault) -> Vec<(OsString, u64)> {
    use std::os::unix::fs::DirEntryExt;
    let folders = ["", ".canon", "pcs", "npcs", "sessions", "scenarios", "new", "new/npcs"];
    let entries = folders.iter().flat_map(|folder| fs::read_dir(vault.path(folder))).flatten().flatten();
    entries.map(|entry| (entry.file_name(), entry.ino())).collect()
}

/// Kills the command once the disk has changed `most` times. Returns how often it did, and if the kill came in time.
fn kill_after(most: usize, vault: &Vault, args: &[&str]) -> (usize, bool) {
    let (mut seen, mut steps) = (listing(vault), 0);
    let mut child = start(vault.command(args), GAME, Stdio::null());
    wait_until(|| {
        steps += usize::from(std::mem::replace(&mut seen, listing(vault)) != seen);
        steps >= most || child.try_wait().unwrap().is_some()
    });
    child.kill().unwrap();
    let status = child.wait().unwrap();
    assert!(status.success() || status.signal() == Some(9), "{args:?}: {status}");
    (steps, !status.success())
}

/// A vault in which the command was killed after it had begun to write. A run that ends first does not count.
fn killed(args: &[&str], steps: usize, random: &mut fastrand::Rng) -> Vault {
    let attempt = |_| Some(stocked()).filter(|vault| kill_after(random.usize(1..=steps.max(1)), vault, args).1);
    (0..100).find_map(attempt).expect("a kill that came in time")
}

#[test]
fn after_a_kill_in_a_write_each_file_is_old_or_new_and_the_next_writer_settles_it() {
    let commands: Vec<&[&str]> = CHANGES.into_iter().chain(OTHER_WRITES.into_iter().take(3)).collect();
    let (old, mut random, mut unfinished) = (visible(&stocked()), fastrand::Rng::with_seed(1), 0);
    for (at, args) in commands.iter().enumerate().take(kills()) {
        let whole = stocked();
        let (steps, new) = (kill_after(usize::MAX, &whole, args).0, visible(&whole));
        assert!(new != old, "{args:?}");
        for _ in (at..kills()).step_by(commands.len()) {
            let vault = killed(args, steps, &mut random);
            let now = visible(&vault);
            for path in old.keys().chain(now.keys()) {
                assert!(now.get(path) == old.get(path) || now.get(path) == new.get(path), "{args:?} broke {path}");
            }
            unfinished +=
                usize::from(vault.files().keys().any(|path| path.contains(".canon-") || path.contains("pending")));
            if CHANGES.contains(args) {
                vault.run(&["set", "Jake", "max_hp", "99"]).exits(0);
                vault.run(&["undo"]).exits(0);
                assert!([&old, &new].contains(&&visible(&vault)), "{args:?} was left half done");
            } else {
                vault.run(args).exits(0);
                assert!(visible(&vault) == new, "{args:?} was not finished by a second run");
            }
            assert_no_drafts(&vault);
        }
    }
    println!("{} kills in writes, of which {unfinished} left a draft or a pending change", kills());
}

#[test]
fn after_a_kill_in_play_each_note_is_whole_and_the_transcript_resumes() {
    // Each version that a file has between two lines of the game.
    let versions: BTreeSet<(String, Vec<u8>)> = (0..=GAME.lines().count())
        .flat_map(|lines| {
            let vault = stocked();
            vault.pipe(PLAY, GAME.split_inclusive('\n').take(lines).collect::<String>()).exits(0);
            visible(&vault)
        })
        .collect();
    let (steps, mut random) = (kill_after(usize::MAX, &stocked(), PLAY).0, fastrand::Rng::with_seed(2));
    let (paths, mut lengths) = (visible(&stocked()).into_keys().collect::<Vec<_>>(), BTreeSet::new());
    for _ in 0..kills() {
        let vault = killed(PLAY, steps, &mut random);
        let now = visible(&vault);
        assert!(paths.iter().all(|path| now.contains_key(path)));
        let transcript = String::from_utf8(now.get(TRANSCRIPT).cloned().unwrap_or_default()).unwrap();
        for file in now {
            // A summary is saved after its turn, so a transcript may also stop between the two.
            let is_start = |(path, bytes): &(String, Vec<u8>)| *path == TRANSCRIPT && bytes.starts_with(&file.1);
            let is_whole =
                file.0 == TRANSCRIPT && transcript.ends_with("<!-- /canon -->\n\n") && versions.iter().any(is_start);
            assert!(is_whole || versions.contains(&file), "{} is broken:\n{}", file.0, vault.read(&file.0));
        }
        lengths.insert(transcript.len());
        vault.pipe(PLAY, "I listen.\n/time night\n").exits(0);
        let resumed = vault.read(TRANSCRIPT);
        assert!(resumed.starts_with(&transcript) && resumed.contains("> I listen."), "{resumed}");
        assert_no_drafts(&vault);
    }
    println!("{} kills in play, which left transcripts of {} lengths", kills(), lengths.len());
}
