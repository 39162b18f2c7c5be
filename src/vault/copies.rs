//! Tells the stale copies that sync tools and merges leave behind from the notes themselves.
//!
//! Such a copy may show the dead alive, and hold a secret from before it was marked. Some names
//! settle the matter. One such as "Ann 2" is also what a person calls a second guard, so there the
//! text decides.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::Digest;
use super::{Frontmatter, NotePath, Problem, Stamp, Version, is_note, read, without_note_extension};
use crate::text::vocabulary::{
    BACKUP_FOLDERS, CONFLICT_MARKS, COPY_OPENINGS, COPY_WORDS, DAY_WORDS, DEVICE_WORDS, KIND_WORDS, MODULE_DIVISIONS,
    MODULE_KEYS, PERSON_NOUNS, SPECIES, TRADES,
};
use crate::text::{bare_name, fold_phrase, is_ordinary, padded};

/// Why a file is no note.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stale {
    /// It lies in this folder of old versions.
    InBackups(String),
    /// A tool has named it for a conflict.
    Conflict,
    CopyOf(NotePath),
}

impl Stale {
    /// The same for all files in one folder of old versions.
    pub fn warning(&self, path: &NotePath) -> Problem {
        match self {
            Self::InBackups(folder) => {
                Problem::new(folder, None, "skipped: it holds old versions; list it under `exclude` to hear no more")
            }
            Self::Conflict => {
                Problem::new(path, None, "skipped: a sync or a merge left this copy; take what you need, and delete it")
            }
            Self::CopyOf(original) => Problem::new(
                path,
                None,
                format!(
                    "skipped: it looks like a stale copy of {original}; take what you need and delete it, \
                     or if it is a note of its own, give it the title `# {}`",
                    path.stem()
                ),
            ),
        }
    }
}

/// The stale ones among `paths`, which must be all of the vault's notes, the excluded too.
pub fn stale_copies<'a>(root: &Path, paths: impl IntoIterator<Item = &'a NotePath>) -> BTreeMap<NotePath, Stale> {
    sort_out(root, paths, &|_| {})
}

/// What `stale_copies` found, which holds until a file comes or goes, or one that was compared changes.
#[derive(Serialize, Deserialize)]
pub struct Copies {
    compared: Vec<(usize, Version)>,
    pub stale: BTreeMap<NotePath, Stale>,
}

impl Copies {
    /// The kind of its file in the cache.
    pub const CACHED: &str = "copies";

    pub fn key(files: &[(NotePath, Stamp)]) -> Digest {
        Digest::of(files.iter().map(|(path, _)| path).collect::<Vec<_>>())
    }

    /// `files` are in order. Also returns whether any later edit would show in their versions.
    pub fn find(root: &Path, files: &[(NotePath, Stamp)]) -> (Self, bool) {
        let compared = Mutex::new(Vec::new());
        let note = |read: &NotePath| {
            let at = files.binary_search_by(|(path, _)| path.cmp(read));
            compared.lock().unwrap_or_else(PoisonError::into_inner).extend(at.map(|at| (at, files[at].1.version)));
        };
        let stale = sort_out(root, files.iter().map(|(path, _)| path), &note);
        let compared = compared.into_inner().unwrap_or_else(PoisonError::into_inner);
        let is_settled = compared.iter().all(|(_, version)| version.is_settled());
        (Self { compared, stale }, is_settled)
    }

    pub fn holds_for(&self, files: &[(NotePath, Stamp)]) -> bool {
        self.compared.iter().all(|(at, version)| files.get(*at).is_some_and(|(_, stamp)| stamp.version == *version))
    }
}

fn sort_out<'a>(
    root: &Path,
    paths: impl IntoIterator<Item = &'a NotePath>,
    on_reading: &(dyn Fn(&NotePath) + Sync),
) -> BTreeMap<NotePath, Stale> {
    let paths: Vec<&NotePath> = paths.into_iter().filter(|path| is_note(path.as_str())).collect();
    let known = LazyLock::new(|| paths.iter().map(|path| path.as_str()).collect::<HashSet<_>>());
    let in_folder = |neighbours: &[&NotePath]| {
        let folder = neighbours.first().map_or("", |path| path.folder());
        let (backups, of_folders) = (backup_folder(folder), hints_in_folders(folder));
        let stale = |path: &&NotePath| {
            let stem_start = path.without_extension().len() - path.stem().len();
            let of_name = hints(path.stem()).into_iter().map(|hint| (stem_start, path.stem(), hint));
            let confirmed = |(start, name, hint): (usize, &str, Hint)| {
                let Hint::Copy { of, sign } = hint else { return Some(Stale::Conflict) };
                let original = [path.as_str().get(..start)?, of, path.as_str().get(start + name.len()..)?].concat();
                let original = known.contains(original.as_str()).then(|| NotePath::new(original))?;
                [&original, path].into_iter().for_each(on_reading);
                let [text, own] = [&original, path].map(|path| read(&root.join(path.as_str())).map(|file| file.text));
                let pair = Pair { original: &text.ok()?, original_name: original.stem(), copy: &own.ok()? };
                (!pair.calls_itself(name) && pair.bears_out(sign, of)).then(|| Stale::CopyOf(original.clone()))
            };
            let found = backups.map(|folder| Stale::InBackups(folder.to_owned()));
            let found = found.or_else(|| of_name.chain(of_folders.iter().copied()).find_map(confirmed));
            Some(((*path).clone(), found?))
        };
        neighbours.par_iter().with_min_len(500).filter_map(stale).collect::<Vec<_>>()
    };
    paths.chunk_by(|a, b| a.folder() == b.folder()).flat_map(in_folder).collect()
}

/// Whether the text holds both sides of a merge, of which one is stale.
pub fn has_merge_marks(text: &str) -> bool {
    let mut lines = text.lines();
    memchr::memmem::find(text.as_bytes(), b">>>>>>>").is_some()
        && ["<<<<<<<", "=======", ">>>>>>>"].iter().all(|mark| lines.any(|line| line.split(' ').next() == Some(mark)))
}

/// What the name of a file or folder suggests.
#[derive(Debug, Clone, Copy)]
enum Hint<'a> {
    Conflict,
    Copy { of: &'a str, sign: Sign },
}

#[derive(Debug, Clone, Copy)]
enum Sign {
    /// `Ann - Copy`, `Ann (1)`, `Ann-DESKTOP-4F2`
    Sure,
    /// `Ann 2`
    Number,
    /// `Ledger copy`, `Ann-PC`
    Unsure,
}

fn backup_folder(folder: &str) -> Option<&str> {
    let ends = folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]);
    ends.map(|end| &folder[..end]).find(|above| {
        let is_it = |name| above.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        BACKUP_FOLDERS.rows().any(|(_, name)| is_it(name))
    })
}

/// Each with where its folder's name starts, and that name.
fn hints_in_folders(folder: &str) -> Vec<(usize, &str, Hint<'_>)> {
    let starts = [0].into_iter().chain(folder.match_indices('/').map(|(at, _)| at + 1));
    let names = starts.zip(folder.split('/'));
    names.flat_map(|(start, name)| hints(name).into_iter().map(move |hint| (start, name, hint))).collect()
}

fn hints(name: &str) -> Vec<Hint<'_>> {
    if tells_of_conflict(name) {
        return vec![Hint::Conflict];
    }
    let numbered = without_number(name);
    let unnumbered = numbered.map_or(name, |(rest, _)| rest);
    let all = [worded(unnumbered), opened(unnumbered), numbered].into_iter().flatten().chain(tagged(name));
    all.map(|(of, sign)| Hint::Copy { of, sign }).collect()
}

fn tells_of_conflict(name: &str) -> bool {
    let opens_with_digits = |text: &str, count| text.bytes().take_while(u8::is_ascii_digit).count() >= count;
    let is_followed_by_digits = |mark, count| name.split(mark).skip(1).any(|rest| opens_with_digits(rest, count));
    let in_brackets = || name.split(['(', '[']).skip(1).any(|aside| CONFLICT_MARKS.is_in(aside));
    // Syncthing and ownCloud add a date, Synology a device and a time, and `git mergetool` its process.
    let is_dated = || name.contains(".sync-conflict-") || is_followed_by_digits("_conflict-", 8);
    let is_timed = || name.ends_with("_Conflict") && name.split('-').any(|part| opens_with_digits(part, 6));
    let is_merged = || ["_BACKUP_", "_BASE_", "_LOCAL_", "_REMOTE_"].iter().any(|side| is_followed_by_digits(side, 2));
    in_brackets() || (name.contains(['.', '_']) && (is_dated() || is_timed() || is_merged()))
}

fn without_number(name: &str) -> Option<(&str, Sign)> {
    let (rest, number) = name.strip_suffix(')').map_or(name.rsplit_once(' '), |name| name.rsplit_once('('))?;
    let is_count = (1..=2).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit());
    // A person's second note is never the "(1)".
    is_count.then(|| (rest.trim_end(), if name.ends_with("(1)") { Sign::Sure } else { Sign::Number }))
}

/// `Ann - Copy`, `Ann.orig`, `Ann [Conflict]`, `Ann copy`
fn worded(name: &str) -> Option<(&str, Sign)> {
    let (rest, word, is_set_off) = match name.strip_suffix([')', ']']) {
        Some(name) => name.rsplit_once(['(', '[']).map(|(rest, aside)| (rest, aside, true))?,
        None => {
            let (rest, word) = name.rsplit_once([' ', '.', '-', '_'])?;
            (rest, word, rest.ends_with(" -") || name[rest.len()..].starts_with('.'))
        }
    };
    let group = COPY_WORDS.group(&fold_phrase(word.trim_end_matches(|c: char| !c.is_alphabetic())))?;
    let rest = without_note_extension(rest.trim_end_matches([' ', '-']));
    Some((rest, if is_set_off && group == "sure" { Sign::Sure } else { Sign::Unsure }))
}

/// `Copy of Ann`
fn opened(name: &str) -> Option<(&str, Sign)> {
    let (second_gap, _) = name.match_indices(' ').nth(1)?;
    COPY_OPENINGS.has(&fold_phrase(&name[..second_gap])).then(|| (&name[second_gap + 1..], Sign::Unsure))
}

/// OneDrive adds the name of the computer, which may have hyphens of its own, and git that of a branch.
fn tagged(name: &str) -> impl Iterator<Item = (&str, Sign)> {
    name.match_indices(['-', '~', '(']).filter_map(|(at, mark)| {
        let tag = &name[at + 1..];
        let is_telling = |word: &str| DEVICE_WORDS.has(word) || COPY_WORDS.has(word);
        let has_word = match tag.contains(char::is_uppercase) {
            true => fold_phrase(tag).split(' ').any(is_telling),
            // Most names in some vaults have a hyphen, and are spared the folding.
            false => tag.split(['-', ' ', ')']).any(is_telling),
        };
        let is_capitals = tag.contains(char::is_uppercase) && !tag.contains(char::is_lowercase);
        let is_host = mark == "-" && (is_capitals || tag.contains("PC"));
        let is_default = mark == "-" && ["DESKTOP-", "LAPTOP-", "MacBook"].iter().any(|host| tag.contains(host));
        let original = without_note_extension(name[..at].trim_end());
        (mark == "~" || is_host || has_word).then_some((original, if is_default { Sign::Sure } else { Sign::Unsure }))
    })
}

/// How likely a person is to number notes of some name.
enum Naming {
    /// Guards, goblins, rooms and sessions.
    Series,
    /// Other common words.
    Common,
    Proper,
}

impl Naming {
    fn of(name: &str) -> Self {
        let phrase = fold_phrase(name);
        let is_counted = |word: &str| {
            let is_part = matches!(KIND_WORDS.group(word), Some("session" | "campaign")) && !word.ends_with('s');
            let lists = [&TRADES, &SPECIES, &PERSON_NOUNS, &MODULE_DIVISIONS, &MODULE_KEYS, &DAY_WORDS];
            is_part || lists.iter().any(|list| list.has(word))
        };
        match phrase.split(' ').all(|word| is_counted(word) || is_ordinary(word)) {
            true if phrase.rsplit(' ').next().is_some_and(is_counted) => Self::Series,
            true => Self::Common,
            false => Self::Proper,
        }
    }
}

/// The texts of a note and of what may be its copy.
struct Pair<'a> {
    original: &'a str,
    original_name: &'a str,
    copy: &'a str,
}

impl Pair<'_> {
    /// No tool writes the new name into the text.
    fn calls_itself(&self, name: &str) -> bool {
        let says = |text: &str| text.lines().any(|line| padded(line).contains(&padded(name)));
        says(self.copy) && !says(self.original)
    }

    /// `of` is the name that the sign was added to.
    fn bears_out(&self, sign: Sign, of: &str) -> bool {
        /// Runs of three words, of which two notes made from one template may share a few.
        const TELLING: usize = 5;
        let known: HashSet<String> = self.original.lines().flat_map(runs).collect();
        let own: Vec<String> = prose(self.copy).flat_map(runs).collect();
        let shared = own.iter().filter(|run| known.contains(*run)).count();
        let shares = |percent: usize| shared > 0 && shared * 100 >= own.len() * percent;
        match (sign, Naming::of(of)) {
            (Sign::Sure, _) => true,
            (Sign::Unsure, _) => shares(50) || self.copy == self.original,
            // Twins are what a game master makes on purpose, and each marks its secrets alike.
            (Sign::Number, Naming::Series) => {
                shares(100) && shared >= TELLING && body(self.copy) != body(self.original)
            }
            (Sign::Number, Naming::Common) => shares(75) || (self.has_same_title() && (own.is_empty() || shares(33))),
            (Sign::Number, Naming::Proper) => {
                let opens_with_name = |line| padded(line).starts_with(&padded(self.original_name));
                let mut lines = prose(self.copy).peekable();
                lines.peek().is_none() || lines.any(opens_with_name) || shares(33) || self.has_same_title()
            }
        }
    }

    fn has_same_title(&self) -> bool {
        title(self.copy).is_some_and(|own| own == bare_name(self.original_name) || Some(own) == title(self.original))
    }
}

fn body(text: &str) -> &str {
    text.get(Frontmatter::read(text).end..).unwrap_or_default()
}

fn prose(text: &str) -> impl Iterator<Item = &str> {
    body(text).lines().filter(|line| !line.starts_with('#') && line.contains(char::is_alphanumeric))
}

fn title(text: &str) -> Option<String> {
    let mut keys = Frontmatter::read(text).entries.into_iter().filter(|entry| entry.key == "name");
    let keyed = keys.find_map(|entry| entry.values.first().map(|name| bare_name(name)));
    keyed.or_else(|| body(text).lines().find_map(|line| line.strip_prefix("# ")).map(bare_name))
}

fn runs(line: &str) -> Vec<String> {
    fold_phrase(line).split(' ').collect::<Vec<_>>().windows(3).map(|run| run.join(" ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: &str = "---\nstatus: dead\n---\nShe keeps bees behind the chapel.\n\n## Secrets\nShe sank the ferry.\n";
    const OLD: &str = "She keeps bees behind the chapel.\n\nShe sank the ferry.\n";
    const OTHER: &str = "Sells eels on market days, and cheats.\n";

    fn is_stale(original: (&str, &str), copy: (&str, &str)) -> bool {
        let root = tempfile::tempdir().unwrap();
        let paths = [original, copy].map(|(name, text)| {
            let path = NotePath::new(format!("{name}.md"));
            std::fs::create_dir_all(root.path().join(path.folder())).unwrap();
            std::fs::write(root.path().join(path.as_str()), text).unwrap();
            path
        });
        let stale = stale_copies(root.path(), &paths);
        assert!(!stale.contains_key(&paths[0]), "{stale:?}");
        stale.contains_key(&paths[1])
    }

    #[test]
    fn some_names_settle_it() {
        for name in [
            "Ysolde (Bo's conflicted copy 2031-04-05)",
            "Ysolde (conflicted copy 2031-04-05 091011) (1)",
            "Ysolde (Conflicted copy iPhone 203104050910)",
            "Ysolde (In Konflikt stehende Kopie von Bo 2031-04-05)",
            "Ysolde (SFConflict bo 2031-04-05-09-10-11)",
            "Ysolde.sync-conflict-20310405-091011-Q7XK2LM",
            "Ysolde_conflict-20310405-091011",
            "Ysolde_STUDY_Apr-05-091011-2031_Conflict",
            "Ysolde_REMOTE_4711",
            "Ysolde (1)",
            "Ysolde - Copy",
            "Ysolde - Kopie (2)",
            "Ysolde.orig",
            "Ysolde.md.bak",
            "Ysolde-DESKTOP-Q7XK2LM",
            "Ysolde-Bo’s MacBook Air",
            "npcs (conflicted copy 2031-04-05)/Odo",
            "logseq/bak/pages/Ysolde/2031-04-05",
            "game/logseq/version-files/local/Odo",
        ] {
            assert!(is_stale(("Ysolde", NOW), (name, OTHER)), "{name}");
        }
    }

    #[test]
    fn for_other_names_the_text_decides() {
        for (original, name) in [
            ("Ysolde", "Ysolde 2"),
            ("Ysolde", "Ysolde (2)"),
            ("Ysolde", "Ysolde copy 2"),
            ("Ysolde", "Copy of Ysolde"),
            ("Ysolde", "Ysolde [Conflict]"),
            ("Ysolde", "Ysolde-STUDY"),
            ("old-mill", "old-mill-Bos-PC"),
            ("ysolde", "ysolde-thinkpad"),
            ("Ysolde", "Ysolde (another copy)"),
            ("Ysolde", "Ysolde-conflict-2031-04-05"),
            ("Ysolde", "Ysolde~main"),
            ("Mill", "Mill 2"),
            ("Guard", "Guard 2"),
            ("Session 1", "Session 1 2"),
            ("npcs/Ysolde", "npcs 2/Ysolde"),
        ] {
            assert!(is_stale((original, NOW), (name, OLD)), "{name}");
            assert!(!is_stale((original, NOW), (name, OTHER)), "{name}");
            assert!(!is_stale((original, NOW), (name, &format!("# {name}\n{OLD}"))), "{name}");
        }
        for text in ["# Ysolde\nAlive and well.", "Ysolde is alive and well.", "---\nstatus: alive\n---\n"] {
            assert!(is_stale(("Ysolde", NOW), ("Ysolde 2", text)), "{text}");
        }
    }

    #[test]
    fn a_series_and_a_like_name_are_notes() {
        let north = "# Guard\nStands at the north gate all day with a long spear.\n";
        for (original, name, text) in [
            ("Guard", "Guard 2", north),
            ("City Guard", "City Guard (2)", &north.replace("north", "south")),
            ("Session", "Session 2", &format!("{north}\nThey rode on.\n")),
            ("Chapter/Guard", "Chapter 2/Guard", north),
            ("Ysolde", "Odo 2", north),
            ("Ysolde", "Ysolde-Marie", north),
            ("Ysolde", "Ysolde (for the players)", north),
            ("Ysolde", "The Border Conflict (1204)", north),
            ("Ysolde", "Ysolde 1204", north),
            ("Ysolde", "bakery/logseq/baker", north),
        ] {
            assert!(!is_stale((original, north), (name, text)), "{name}");
        }
    }
}
