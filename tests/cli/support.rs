//! Builds temporary vaults and runs `canon` in them.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::fs;
use std::io::{Write, read_to_string};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;
use wait_timeout::ChildExt;

/// Only a hang should ever reach this.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A path in this repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A fresh copy of `vault-template`: Jake, Marlena and Gareth are in the Salty Sigil.
pub fn template() -> Vault {
    copy_of("vault-template")
}

/// A fresh copy of a vault in this repository.
pub fn copy_of(folder: &str) -> Vault {
    files_under(&project(folder)).into_iter().fold(Vault::new(), |vault, (path, text)| vault.with(&path, text))
}

/// The least vault with a scene: Wren is in Cobb Mill, and nobody else exists.
pub fn village() -> Vault {
    Vault::new()
        .with("campaign.md", "---\ntype: campaign\nsetting: Harrowmere\nera: medieval\n---\n")
        .with("locations/cobb-mill.md", "---\ntype: location\n---\n# Cobb Mill\n\nA wheel turns in the race.\n")
        .with("pcs/wren.md", "---\ntype: pc\nlocation: cobb-mill\n---\n# Wren\n")
}

/// A folder of notes, inside a temporary folder that `../` reaches.
pub struct Vault(TempDir);

impl Vault {
    pub fn new() -> Self {
        let vault = Self(TempDir::new().unwrap());
        fs::create_dir(vault.root()).unwrap();
        vault
    }

    pub fn root(&self) -> PathBuf {
        self.0.path().join("vault")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn with(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(path, contents);
        self
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Puts a copy in the folder's place, as a sync tool or a restore does.
    #[cfg(unix)]
    pub fn replace_folder(&self) {
        let (copy, old) = (TempDir::new_in(self.0.path()).unwrap(), TempDir::new_in(self.0.path()).unwrap());
        for (path, bytes) in self.files() {
            fs::create_dir_all(copy.path().join(&path).parent().unwrap()).unwrap();
            fs::write(copy.path().join(path), bytes).unwrap();
        }
        fs::rename(self.root(), old.path().join("vault")).unwrap();
        fs::rename(copy.keep(), self.root()).unwrap();
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    /// The number of the first line of a file that holds `words`.
    pub fn line_of(&self, path: &str, words: &str) -> usize {
        1 + self.read(path).lines().position(|line| line.contains(words)).expect("the words are in the file")
    }

    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        files_under(&self.root())
    }

    /// `canon`, set to start in the vault and to take nothing from the developer's environment.
    /// The files without the journal and locks.
    pub fn notes(&self) -> BTreeMap<String, String> {
        let notes = self.files().into_keys().filter(|path| !path.starts_with(".canon/"));
        notes.map(|path| (path.clone(), self.read(&path))).collect()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_canon"));
        command.args(args).current_dir(self.root());
        let is_providers = |name: &str| name.ends_with("_API_KEY") || name.ends_with("_BASE_URL");
        let is_own = |name: &str| {
            name.starts_with("CANON_") || is_providers(name) || ["CLICOLOR_FORCE", "OLLAMA_HOST"].contains(&name)
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_own)) {
            command.env_remove(name);
        }
        command.env("CANON_CONFIG", self.0.path().join("config.yaml"));
        command.env("CANON_CACHE_DIR", self.0.path().join("cache"));
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        Run::of(self.command(args), input)
    }

    /// Runs with `--format json`.
    pub fn run_json(&self, args: &[&str]) -> Run {
        self.run(&[args, &["--format", "json"]].concat())
    }

    /// The JSON answer of a command that must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.run_json(args).exits(0).json()
    }

    /// The block that `canon context` gives.
    #[track_caller]
    pub fn block(&self, args: &[&str]) -> String {
        text(&self.json(&[&["context"], args].concat())["text"]).to_owned()
    }

    /// What `canon check` finds in a reply.
    #[track_caller]
    pub fn findings(&self, args: &[&str], reply: impl AsRef<[u8]>) -> Value {
        self.pipe(&[&["check", "--format", "json"], args].concat(), reply).json()["findings"].take()
    }

    /// The names of one kind of entity, sorted.
    #[track_caller]
    pub fn names(&self, kind: &str) -> Vec<String> {
        sorted(&self.json(&["list", "--kind", kind])["entities"], "name")
    }
}

/// A finished command.
pub struct Run {
    command: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: Command, input: impl AsRef<[u8]>) -> Self {
        Self::within(PATIENCE, command, input)
    }

    pub fn within(patience: Duration, mut command: Command, input: impl AsRef<[u8]>) -> Self {
        let shown = format!("{:?}", command.get_args().collect::<Vec<_>>());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        // A command may end without reading all of its input.
        thread::spawn(move || stdin.write_all(&input));
        let (stdout, stderr) = (thread::spawn(|| read_to_string(stdout)), thread::spawn(|| read_to_string(stderr)));
        let status = child.wait_timeout(patience).unwrap();
        _ = child.kill();
        child.wait().unwrap();
        Self {
            code: status.and_then(|it| it.code()).unwrap_or_else(|| panic!("canon {shown} crashed or hung")),
            command: shown,
            stdout: stdout.join().unwrap().unwrap(),
            stderr: stderr.join().unwrap().unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// The command could not run, and said all of `words` about why.
    #[track_caller]
    pub fn refuses(self, words: &[&str]) {
        assert_has(&self.exits(2).all(), words);
    }

    /// Standard output, which must be one JSON object of the contract's version.
    #[track_caller]
    pub fn json(&self) -> Value {
        let value: Value = serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"));
        assert_eq!(value["version"], 1, "{self}");
        value
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "canon {} exited {}\n{}", self.command, self.code, self.all())
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// Every way in which an editor saves text: each encoding with each line ending.
    pub fn with_line_endings() -> impl Iterator<Item = (Self, &'static str)> {
        [Self::Utf8, Self::Utf8Bom, Self::Utf16Le, Self::Utf16Be].into_iter().flat_map(|e| [(e, "\n"), (e, "\r\n")])
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8Bom => marked.into(),
            Self::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Tests every row of a table, and then names all those that failed.
#[track_caller]
pub fn each<Row: Debug>(rows: impl IntoIterator<Item = Row>, test: impl Fn(Row)) {
    let failure = |row| {
        let shown = format!("{row:?}");
        catch_unwind(AssertUnwindSafe(|| test(row))).is_err().then_some(shown)
    };
    let failed: Vec<String> = rows.into_iter().filter_map(failure).collect();
    assert!(failed.is_empty(), "failed rows:\n  {}", failed.join("\n  "));
}

/// All of `words` are in `text`, in any letter case.
#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    let missing: Vec<_> = words.iter().filter(|word| !has(text, word)).collect();
    assert!(missing.is_empty(), "missing {missing:?} from:\n{text}");
}

/// None of `words` is in `text`, in any letter case.
#[track_caller]
pub fn assert_lacks(text: &str, words: &[&str]) {
    let found: Vec<_> = words.iter().filter(|word| has(text, word)).collect();
    assert!(found.is_empty(), "unwanted {found:?} in:\n{text}");
}

/// One line of `text` has all of `words`.
#[track_caller]
pub fn assert_line(text: &str, words: &[&str]) {
    assert!(text.lines().any(|line| words.iter().all(|word| has(line, word))), "no line has {words:?} in:\n{text}");
}

fn has(text: &str, word: &str) -> bool {
    text.to_lowercase().contains(&word.to_lowercase())
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// One key of each object in a list.
#[track_caller]
pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| text(&item[key])).collect()
}

/// A column whose order the contract leaves open.
#[track_caller]
pub fn sorted(list: &Value, key: &str) -> Vec<String> {
    let mut values: Vec<String> = column(list, key).into_iter().map(str::to_owned).collect();
    values.sort();
    values
}

pub fn files_under(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap);
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap()))
        .collect()
}
