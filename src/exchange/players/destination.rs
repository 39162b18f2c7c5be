//! The folder that a copy is written to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};

use super::Handout;
use crate::vault::{self, NotePath};

/// A folder outside the vault that is empty or does not exist yet.
pub struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    pub fn new(folder: &'a Path, root: &Path) -> Result<Self> {
        let shown = folder.display();
        // Where `new/../x` leads cannot be known until `new` has been made.
        let mut missing = folder.ancestors().take_while(|above| !above.exists());
        let turns_back = missing.any(|above| above.components().next_back() == Some(Component::ParentDir));
        ensure!(!turns_back, "{shown} has `..` after a folder that does not exist; give a plain path");
        ensure!(
            vault::relative_path(root, folder).is_none(),
            "{shown} lies inside the vault, where the copy would be read as canon; give a folder outside it"
        );
        let is_empty = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => true,
            entries => entries.with_context(|| format!("{shown} cannot be used as a folder"))?.next().is_none(),
        };
        ensure!(is_empty, "{shown} is not empty, and what is there may hold secrets; empty it, or give a new folder");
        Ok(Self(folder))
    }

    pub fn write(&self, handout: &Handout) -> Result<()> {
        let failed =
            |path: &NotePath| format!("{path} cannot be written, so the copy in {} is incomplete", self.0.display());
        fs::create_dir_all(self.0).with_context(|| format!("{} cannot be made", self.0.display()))?;
        for note in &handout.notes {
            let written =
                self.create(&note.path).and_then(|mut file| file.write_all(&note.original.encode(&note.text)));
            written.with_context(|| failed(&note.path))?;
        }
        for path in &handout.attachments {
            let source = File::open(handout.root.join(path.as_str()));
            source
                .and_then(|mut source| io::copy(&mut source, &mut self.create(path)?))
                .with_context(|| failed(path))?;
        }
        Ok(())
    }

    fn create(&self, path: &NotePath) -> io::Result<File> {
        fs::create_dir_all(self.0.join(path.folder()))?;
        File::create_new(self.0.join(path.as_str()))
    }
}
