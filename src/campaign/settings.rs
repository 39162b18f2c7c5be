//! The meaning of the names that `canon.yaml` gives to kinds, fields and eras.

use strum::{Display, EnumString, VariantNames};

use super::{Field, Kind};
use crate::text::fold_phrase;
use crate::text::vocabulary::ERAS;
use crate::vault::{Problem, Settings, yaml};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Era {
    Medieval,
    Industrial,
    Modern,
    Future,
}

pub(super) fn validate(settings: &Settings) -> Result<(), Problem> {
    let kinds = [Kind::VARIANTS, &["prep", "compendium", "template"]].concat();
    let named = (settings.kinds.iter().map(|(name, _)| ("kind", name, kinds.as_slice())))
        .chain(settings.keys.iter().map(|(name, _)| ("field", name, Field::VARIANTS)))
        .chain(settings.era.iter().map(|name| ("era", name, Era::VARIANTS)));
    for (what, named, valid) in named {
        if !valid.contains(&named.name.as_str()) {
            return Err(named.problem(yaml::unknown(what, &named.name, valid)));
        }
    }
    Ok(())
}

impl Era {
    /// The era that some words such as "high fantasy" or "steampunk" come to.
    pub fn named(words: &str) -> Option<Self> {
        ERAS.within(&fold_phrase(words)).first()?.parse().ok()
    }
}
