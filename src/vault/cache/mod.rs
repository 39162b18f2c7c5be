//! What was worked out from a vault, kept in the user's cache folder.
//!
//! A file is used only if it is whole and this very build wrote it. Any failure means that the
//! work is done again, so none is reported.

mod stored;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tantivy::directory::{Directory, MmapDirectory};

pub use stored::{Bytes, Lazy};

/// The source alone does not tell builds apart, since an install may pick other releases of the dependencies.
static BUILD: LazyLock<String> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::metadata).ok().map(|file| (file.len(), file.modified().ok()));
    format!("{:016x}", Digest::of((env!("CANON_BUILD"), program)).0)
});
/// A vault's cache goes when it has not been written for this long.
const KEPT: Duration = Duration::from_secs(60 * 60 * 24 * 60);
/// No writer takes this long, so an older draft is one that was killed.
const ABANDONED: Duration = Duration::from_secs(60 * 10);

/// Stands for a value within one build.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "postcard::fixint::le")] pub u64);

impl Digest {
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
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

/// Whether enough has changed to be worth writing the whole of a cache again.
pub fn is_worth_saving(changed: u64, whole: u64) -> bool {
    changed > 0 && changed.saturating_mul(200) >= whole
}

/// One vault's cache.
#[derive(Debug, Clone)]
pub struct Cache(PathBuf);

impl Cache {
    pub fn of(root: &Path) -> Option<Self> {
        let Digest(name) = Digest::of(root.canonicalize().ok()?);
        Some(Self(folder()?.join("vaults").join(format!("{name:016x}"))))
    }

    pub fn load<T: DeserializeOwned>(&self, kind: &str) -> Option<T> {
        let (_, newest) = dated(&self.0).filter(|(_, path)| is_of(path, kind)).max()?;
        let name = Path::new(newest.file_name()?);
        let file = MmapDirectory::open(&self.0).ok()?.open_read(name).ok()?.read_bytes().ok()?;
        let (body, sum) = file.split_last_chunk()?;
        let value = body.strip_prefix(BUILD.as_bytes())?;
        (crc32fast::hash(body) == u32::from_le_bytes(*sum)).then(|| stored::decode_within(&file, value))?
    }

    pub fn save(&self, kind: &str, value: &impl Serialize) {
        if let Ok(saved) = self.write(kind, value) {
            self.tidy(kind, &saved);
        }
    }

    /// Each save has a new name, since Windows will not replace a file that is mapped.
    fn write(&self, kind: &str, value: &impl Serialize) -> io::Result<PathBuf> {
        create_private(&self.0)?;
        let draft = tempfile::NamedTempFile::new_in(&self.0)?;
        let mut out = BufWriter::with_capacity(1 << 20, flate2::CrcWriter::new(draft));
        out.write_all(BUILD.as_bytes())?;
        postcard::to_io(value, &mut out).map_err(io::Error::other)?;
        let summed = out.into_inner()?;
        let (sum, mut draft) = (summed.crc().sum(), summed.into_inner());
        draft.write_all(&sum.to_le_bytes())?;
        let path = self.0.join(format!("{:016x}.{kind}", fastrand::u64(..)));
        draft.persist(&path)?;
        Ok(path)
    }

    fn tidy(&self, kind: &str, saved: &Path) {
        let is_over = |time: SystemTime, age| time.elapsed().is_ok_and(|elapsed| elapsed > age);
        for (time, path) in dated(&self.0).filter(|(_, path)| path != saved) {
            if is_of(&path, kind) || (path.extension().is_none() && is_over(time, ABANDONED)) {
                let _ = fs::remove_file(path);
            }
        }
        let is_ours = |path: &Path| {
            path.file_name()
                .and_then(|name| name.to_str())
                .is_some_and(|name| name.len() == 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        for (time, other) in self.0.parent().into_iter().flat_map(dated) {
            if is_ours(&other) && is_over(time, KEPT) {
                let _ = fs::remove_dir_all(other);
            }
        }
    }
}

fn is_of(path: &Path, kind: &str) -> bool {
    path.extension().is_some_and(|extension| extension == kind)
}

fn dated(folder: &Path) -> impl Iterator<Item = (SystemTime, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
}
