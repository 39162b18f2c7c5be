//! A vault that many requests share, each of which sees the notes as they stand.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::campaign::{Audience, Campaign, Library};
use crate::vault::Problem;

pub struct Vault {
    root: PathBuf,
    held: Mutex<Held>,
}

struct Held {
    library: Library,
    /// Those built since the notes last changed.
    campaigns: Vec<(Audience, Arc<Campaign>)>,
}

impl Vault {
    pub fn new(library: Library) -> Self {
        Self { root: library.root().to_owned(), held: Mutex::new(Held { library, campaigns: Vec::new() }) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Compares with the disk, so it blocks. A campaign, with its search index, is kept until a note changes.
    pub fn campaign(&self, audience: Audience) -> Result<Arc<Campaign>, Problem> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        if !held.library.refresh()?.is_empty() {
            held.campaigns.clear();
        }
        if let Some((_, campaign)) = held.campaigns.iter().find(|(built_for, _)| *built_for == audience) {
            return Ok(Arc::clone(campaign));
        }
        let campaign = Arc::new(held.library.campaign(audience));
        held.campaigns.push((audience, Arc::clone(&campaign)));
        Ok(campaign)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_campaign_is_rebuilt_only_when_a_note_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let write = |text| std::fs::write(folder.path().join("ann.md"), text).unwrap();
        write("---\ntype: npc\n---\n# Ann\n");
        let vault = Vault::new(Library::open_once(folder.path()).unwrap());
        let first = vault.campaign(Audience::Narrator).unwrap();
        assert!(!Arc::ptr_eq(&first, &vault.campaign(Audience::GameMaster).unwrap()));
        assert!(Arc::ptr_eq(&first, &vault.campaign(Audience::Narrator).unwrap()));
        write("---\ntype: npc\naliases: [Nan]\n---\n# Ann\n");
        for audience in [Audience::Narrator, Audience::GameMaster] {
            assert!(vault.campaign(audience).unwrap().lookup("Nan", &[]).is_ok());
        }
        folder.close().unwrap();
        assert!(vault.campaign(Audience::Narrator).is_err(), "a vault that has gone is not an empty one");
    }
}
