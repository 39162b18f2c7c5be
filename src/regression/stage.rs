//! A vault as cases see it.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::digest::digest;
use super::state::Pin;
use super::{Case, Suite};
use crate::campaign::{Amendment, Audience, Campaign, EntityId, Library, Standing};
use crate::check::Checker;
use crate::context::Prompts;
use crate::vault::{self, Problem};

/// How much a model is told.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Grounding {
    /// What `play` sends.
    #[default]
    Full,
    /// Labels only, to measure what the rest is worth.
    Bare,
}

/// A case, with all that it takes to run it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub stage: &'a Stage,
    pub suite: &'a Suite,
    pub case: &'a Case,
}

type Amendments = Vec<(EntityId, Amendment)>;

pub struct Stage {
    pub(super) campaign: Arc<Campaign>,
    pub(super) checker: Checker,
    pub(super) prompts: Prompts,
    pub(super) grounding: Grounding,
    library: Library,
    whole: OnceLock<Arc<Campaign>>,
    /// The last few, since the cases of a suite mostly share their state.
    overlaid: Mutex<Vec<(Amendments, Arc<Campaign>)>>,
    digest: OnceLock<String>,
}

impl Stage {
    /// `campaign` is the library's, for the table.
    pub fn new(
        library: Library,
        campaign: Arc<Campaign>,
        checker: Checker,
        prompts: Prompts,
        grounding: Grounding,
    ) -> Self {
        let (whole, overlaid, digest) = Default::default();
        Self { campaign, checker, prompts, grounding, library, whole, overlaid, digest }
    }

    pub(super) fn root(&self) -> &Path {
        self.library.root()
    }

    /// The campaign with its hidden notes.
    pub(super) fn whole(&self) -> &Campaign {
        self.whole.get_or_init(|| self.library.campaign(Audience::GameMaster))
    }

    pub(super) fn resolve(&self, state: &[Pin]) -> Result<Amendments, Problem> {
        let each = state.iter().map(|pin| pin.resolve(&self.campaign, self.whole()));
        Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub(super) fn campaign_with(&self, amendments: &Amendments) -> Arc<Campaign> {
        const KEPT: usize = 16;
        if amendments.is_empty() {
            return Arc::clone(&self.campaign);
        }
        let mut known = self.overlaid.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, campaign)) = known.iter().find(|(made_of, _)| made_of == amendments) {
            return Arc::clone(campaign);
        }
        let campaign = Arc::new(self.campaign.overlaid(amendments));
        known.truncate(KEPT);
        known.insert(0, (amendments.clone(), Arc::clone(&campaign)));
        campaign
    }

    /// Of a file in the vault, if it is there.
    pub(super) fn digest_of(&self, path: &str) -> Option<String> {
        let file = vault::read_within(&self.root().join(path), &[self.root()]).ok()?;
        Some(digest([file.text]))
    }

    /// Of every note.
    pub(super) fn digest(&self) -> &str {
        self.digest.get_or_init(|| {
            let notes = self.campaign.notes().filter(|note| note.standing != Standing::Tooling);
            let paths = notes.map(|note| note.path.as_str());
            digest(paths.flat_map(|path| [path.to_owned(), self.digest_of(path).unwrap_or_default()]))
        })
    }
}
