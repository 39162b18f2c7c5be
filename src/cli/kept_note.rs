//! A note that a command writes whole, again and again. It never takes the place of one of the user's.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::vault::{self, Frontmatter};

pub struct KeptNote {
    pub path: PathBuf,
    header: &'static str,
    written: String,
}

impl KeptNote {
    /// `header` is the frontmatter that marks the note as this command's.
    pub fn claim(path: PathBuf, header: &'static str) -> Result<Self> {
        let note = Self { path, header, written: String::new() };
        note.ensure_ours().map(|()| note)
    }

    fn ensure_ours(&self) -> Result<()> {
        // Obsidian and its plugins add keys of their own to any note that is open.
        let is_marked = |text: &str| {
            let own = Frontmatter::read(text).entries;
            Frontmatter::read(self.header)
                .entries
                .iter()
                .all(|key| own.iter().any(|it| (&it.key, &it.values) == (&key.key, &key.values)))
        };
        let is_ours = vault::read(&self.path)
            .map_or(!self.path.exists(), |file| file.text.trim().is_empty() || is_marked(&file.text));
        ensure!(is_ours, "{} holds something else, and was left alone; give a new file", self.path.display());
        Ok(())
    }

    /// `text` starts with the header.
    pub fn write(&mut self, text: &str) -> Result<()> {
        if text != self.written || !self.path.exists() {
            self.ensure_ours()?;
            vault::write_atomically(&self.path, text.as_bytes())
                .with_context(|| format!("{} cannot be written", self.path.display()))?;
            text.clone_into(&mut self.written);
        }
        Ok(())
    }
}
