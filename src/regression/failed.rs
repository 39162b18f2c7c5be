//! Which cases failed when they last ran: an empty file for each, in the user's cache folder.

use std::fs;
use std::io;
use std::path::PathBuf;

use super::digest::digest;
use super::{Case, Suite};
use crate::vault::cache;

/// The marks of one suite's cases.
pub struct Marks(Option<PathBuf>);

impl Marks {
    pub fn of(suite: &Suite) -> Self {
        let path = suite.path.canonicalize().unwrap_or_else(|_| suite.path.clone());
        Self(cache::folder().map(|cache| cache.join("failed").join(digest([path.to_string_lossy()]))))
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
        cache::create_private(folder)?;
        tempfile::NamedTempFile::new_in(folder)?.persist(mark)?;
        Ok(())
    }
}
