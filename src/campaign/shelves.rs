//! Finds the several campaigns that one vault may hold.

use std::collections::BTreeMap;

use super::classify::kind_of_folders;
use super::{Campaign, Kind};
use crate::vault::NotePath;

/// One table's folder.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct CampaignFolder {
    pub folder: String,
    pub pcs: usize,
    pub sessions: usize,
    #[serde(skip)]
    has_overview: bool,
}

/// Folders that lie side by side, each with a party and sessions or an overview of its own. The most played is first.
pub fn campaign_folders(campaign: &Campaign) -> Vec<CampaignFolder> {
    let mut tallies: BTreeMap<&str, CampaignFolder> = BTreeMap::new();
    for entity in [Kind::Campaign, Kind::Pc, Kind::Session]
        .into_iter()
        .flat_map(|it| campaign.of_kind(it))
        .map(|id| &campaign[id])
    {
        let path = entity.path.as_str();
        for folder in path.match_indices('/').map(|(slash, _)| &path[..slash]) {
            let tally = tallies.entry(folder).or_default();
            tally.pcs += usize::from(entity.kind == Kind::Pc);
            tally.sessions += usize::from(entity.kind == Kind::Session);
            tally.has_overview |= entity.kind == Kind::Campaign;
        }
    }
    let mut rows: BTreeMap<&str, Vec<CampaignFolder>> = BTreeMap::new();
    for (folder, tally) in tallies {
        let parts = usize::from(tally.pcs > 0) + usize::from(tally.sessions > 0) + usize::from(tally.has_overview);
        let is_for_one_kind = kind_of_folders(&NotePath::new(format!("{folder}/")))
            .is_some_and(|it| it.is_person() || it == Kind::Session);
        let shelf = folder.rsplit_once('/').map_or("", |(shelf, _)| shelf);
        let is_shelved =
            Kind::named(shelf.rsplit('/').next().unwrap_or_default().trim_end_matches('s')) == Some(Kind::Campaign);
        if (parts >= 2 || is_shelved) && !is_for_one_kind {
            rows.entry(shelf).or_default().push(CampaignFolder { folder: folder.to_owned(), ..tally });
        }
    }
    let mut found = rows.into_values().find(|row| row.len() > 1).unwrap_or_default();
    found.sort_by_key(|it| std::cmp::Reverse((it.pcs > 0, it.sessions, it.pcs)));
    found
}
