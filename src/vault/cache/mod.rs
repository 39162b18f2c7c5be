//! What was worked out from a vault, kept in the user's cache folder.
//!
//! It is kept in parts, each named for all that it was worked out from. So an edit replaces one
//! small file, and a part that holds what the notes no longer say is known by its name alone.
//!
//! A file is used only if it is whole and this very build wrote it. Any failure means that the
//! work is done again, so none is reported.

mod stored;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fmt;
use std::fs;
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use etcetera::BaseStrategy;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

pub use stored::{Bytes, Lazy};

/// The source alone does not tell builds apart, since an install may pick other releases of the dependencies.
static BUILD: LazyLock<Digest> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::metadata).ok().map(|file| (file.len(), file.modified().ok()));
    Digest::of((env!("CANON_BUILD"), program))
});
/// A vault's cache goes when it has not been written for this long.
const KEPT: Duration = Duration::from_secs(60 * 60 * 24 * 60);
/// The file that says which vault a cache is of.
const ROOT: &str = "root";

/// Stands for a value within one build.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "postcard::fixint::le")] pub u64);

impl Digest {
    pub fn of(value: impl Hash) -> Self {
        Self(crate::text::hash(value))
    }

    fn parse(name: &str) -> Option<Self> {
        u64::from_str_radix(name, 16).ok().map(Self).filter(|digest| digest.to_string() == name)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// The folder for all that can be deleted without loss.
pub fn folder() -> Option<PathBuf> {
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("canonkeep"));
    std::env::var_os("CANON_CACHE_DIR").filter(|path| !path.is_empty()).map(PathBuf::from).or_else(usual)
}

/// Makes a folder that only its owner can read. On Windows the user's profile already is one.
pub fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// One vault's cache.
#[derive(Debug, Clone)]
pub struct Cache {
    root: PathBuf,
    folder: PathBuf,
}

impl Cache {
    pub fn of(root: &Path) -> Option<Self> {
        let root = root.canonicalize().ok()?;
        Some(Self { folder: folder()?.join("vaults").join(Digest::of(&root).to_string()), root })
    }

    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    /// The parts of one kind that are there.
    pub fn keys(&self, kind: &str) -> HashSet<Digest> {
        entries(&self.folder).filter_map(|path| key_of(&path, kind)).collect()
    }

    /// A part that is of no use is deleted.
    pub fn load<T: DeserializeOwned>(&self, kind: &str, key: Digest) -> Option<T> {
        let path = self.folder.join(format!("{key}.{kind}"));
        let value = stored::read(&path, *BUILD);
        if value.is_none() {
            let _ = fs::remove_file(path);
        }
        value
    }

    pub fn save(&self, kind: &str, key: Digest, value: &impl Serialize) {
        let _ = self.write(&format!("{key}.{kind}"), value);
    }

    fn write(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        if !self.folder.join(ROOT).exists() {
            create_private(&self.folder)?;
            let mut draft = NamedTempFile::new_in(&self.folder)?;
            draft.write_all(self.root.to_string_lossy().as_bytes())?;
            draft.persist(self.folder.join(ROOT))?;
        }
        let draft = NamedTempFile::new_in(&self.folder)?;
        stored::write(draft.as_file(), value, *BUILD)?;
        draft.persist(self.folder.join(name))?;
        Ok(())
    }

    /// Deletes all else, drafts too: one may be what a kill left, and a living writer loses only its save.
    pub fn keep_only(&self, kinds: &[(&str, &HashSet<Digest>)]) {
        let is_kept = |path: &Path| {
            let is_among =
                |(kind, keys): &(&str, &HashSet<_>)| key_of(path, kind).is_some_and(|key| keys.contains(&key));
            path.ends_with(ROOT) || kinds.iter().any(is_among)
        };
        entries(&self.folder).filter(|path| !is_kept(path)).for_each(|path| _ = fs::remove_file(path));
    }

    pub fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// Deletes the caches of vaults that have been moved or deleted, or left alone for long.
pub fn sweep() {
    let is_ours = |path: &PathBuf| path.file_name().and_then(OsStr::to_str).and_then(Digest::parse).is_some();
    for cache in folder().iter().flat_map(|folder| entries(&folder.join("vaults"))).filter(is_ours) {
        let age = fs::metadata(&cache).and_then(|folder| folder.modified()).ok().and_then(|time| time.elapsed().ok());
        let has_vault = fs::read_to_string(cache.join(ROOT)).is_ok_and(|root| Path::new(&root).exists());
        if age > Some(KEPT) || !has_vault {
            let _ = fs::remove_dir_all(cache);
        }
    }
}

fn key_of(path: &Path, kind: &str) -> Option<Digest> {
    Digest::parse(path.file_name()?.to_str()?.strip_suffix(kind)?.strip_suffix('.')?)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
