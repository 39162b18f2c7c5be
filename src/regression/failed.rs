//! Which cases failed when they last ran: an empty file for each, in the user's cache folder.

use std::fs;
use std::io;
use std::path::PathBuf;

use etcetera::BaseStrategy;

use super::digest::digest;
use super::{Case, Suite};

/// The marks of one suite's cases.
pub struct Marks(Option<PathBuf>);

impl Marks {
    pub fn of(suite: &Suite) -> Self {
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("canonkeep"));
        let cache = std::env::var_os("CANON_CACHE_DIR").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = suite.path.canonicalize().unwrap_or_else(|_| suite.path.clone());
        Self(cache.or_else(usual).map(|cache| cache.join("failed").join(digest([path.to_string_lossy()]))))
    }

    pub fn has(&self, case: &Case) -> bool {
        self.0.as_ref().is_some_and(|folder| folder.join(digest([&case.key])).exists())
    }

    pub fn set(&self, case: &Case, has_failed: bool) -> io::Result<()> {
        let Some(folder) = self.0.as_ref().filter(|_| self.has(case) != has_failed) else { return Ok(()) };
        let mark = folder.join(digest([&case.key]));
        if !has_failed {
            return fs::remove_file(mark);
        }
        let (mut folders, mut file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        }
        folders.recursive(true).create(folder)?;
        file.append(true).create(true).open(mark).map(drop)
    }
}
