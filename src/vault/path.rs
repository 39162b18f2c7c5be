//! Paths within a vault, and which of them are notes.

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

/// A note's path from the vault's root, with `/` on every system.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct NotePath(String);

impl NotePath {
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// Of a file that a walk from `root` has found.
    pub fn below(root: &Path, file: &Path) -> Self {
        // As text, since comparing the steps of two paths is a tenth of a warm run.
        let (root, file) = (root.to_string_lossy(), file.to_string_lossy());
        let below = file.strip_prefix(root.as_ref()).unwrap_or(&file).trim_matches(std::path::is_separator);
        Self(if cfg!(windows) { below.replace('\\', "/") } else { below.to_owned() })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn without_extension(&self) -> &str {
        self.0.rsplit_once('.').map_or(&self.0, |(rest, _)| rest)
    }

    pub fn stem(&self) -> &str {
        self.without_extension().rsplit('/').next().unwrap_or_default()
    }

    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The names of the folders above the note, nearest first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.rsplit('/').skip(1)
    }
}

impl fmt::Display for NotePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where `file` lies in the vault, if it does. The file itself need not exist yet.
pub fn relative_path(root: &Path, file: &Path) -> Option<NotePath> {
    let file = std::path::absolute(file).ok()?;
    let real = file.ancestors().find_map(|known| {
        let rest = file.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.join(rest))
    })?;
    let root = root.canonicalize().ok()?;
    real.starts_with(&root).then(|| NotePath::below(&root, &real))
}

/// A file as a report names it: from the current folder if it is in there, since GitHub places no other annotation.
pub fn from_here(file: &Path) -> String {
    let near = relative_path(Path::new("."), file).filter(|_| file != "-");
    near.map_or_else(|| file.display().to_string(), |near| near.0)
}

fn is_note_extension(extension: &OsStr) -> bool {
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}

pub fn is_note(path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(is_note_extension)
}

pub fn without_note_extension(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, end)| is_note_extension(end.as_ref())).map_or(name, |(rest, _)| rest)
}

/// Whether a file or folder of this name is no part of a vault.
pub fn is_passed_over(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}
