//! A party whose `location` is older than the last session's.

use std::path::Path;

use super::{conflict, quote_line};
use crate::campaign::Campaign;
use crate::campaign::health::{Ailment, Diagnosis, Quote};
use crate::scene::{Overrides, Scene, elsewhere, last_scene};
use crate::vault::{NotePath, SETTINGS_FILE, journal};

pub(super) fn find(campaign: &Campaign, root: &Path) -> Option<Diagnosis> {
    let scene = Scene::start(campaign, &Overrides::default()).ok()?;
    let (noted, reached, last) = (scene.place?, elsewhere(campaign, scene.place)?, last_scene(campaign)?);
    let own = match scene.pcs.first().and_then(|lead| Some((*lead, campaign.whereabouts(*lead)?))) {
        Some((lead, found)) => quote_line(campaign, lead, found.line),
        None => {
            let set = campaign.settings.place.as_ref()?;
            Quote { path: NotePath::new(SETTINGS_FILE), line: set.line, text: format!("place: {}", set.name) }
        }
    };
    // After `canon go`, it is the session that is behind.
    if journal::has_written_since(root, &own.path, &campaign[last.session].path) {
        return None;
    }
    let (when, place) = (campaign.session_name(last.session), &campaign[reached].name);
    let message = format!("the party is at {}, but {when} leaves it at {place}", campaign[noted].name);
    let quotes = vec![own, quote_line(campaign, last.session, last.line)];
    Some(conflict(Ailment::StaleLocation, message, quotes, &["go", &campaign.reference(reached)]))
}
