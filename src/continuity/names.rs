//! The capitalised words of the notes that are nobody's name, and where each is used.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::campaign::{Campaign, EntityId, PassageId};
use crate::text::{FastMap, FastSet, fold, fold_phrase, is_ordinary, words};

/// By the word as it is written. Its passages are in the order of their notes.
pub(super) type Unknown<'c> = BTreeMap<&'c str, Vec<PassageId>>;

pub(super) fn unknown(campaign: &Campaign) -> Unknown<'_> {
    const SHORTEST: usize = 3;
    let gather = |notes: &[EntityId]| {
        let mut uses: FastMap<&str, Vec<PassageId>> = FastMap::default();
        for id in notes.iter().flat_map(|note| campaign.passages(*note)) {
            let text = campaign[id].text.as_str();
            let capitals = words(text).map(|span| &text[span]).filter(|word| word.starts_with(char::is_uppercase));
            for word in capitals.map(|it| it.strip_suffix("'s").or(it.strip_suffix("’s")).unwrap_or(it)) {
                let own = uses.entry(word).or_default();
                own.extend((own.last() != Some(&id)).then_some(id));
            }
        }
        uses
    };
    let notes: Vec<EntityId> = campaign.ids().collect();
    let mut all = Unknown::new();
    for (word, uses) in notes.par_chunks(2000).map(gather).collect::<Vec<_>>().into_iter().flatten() {
        all.entry(word).or_default().extend(uses);
    }
    // A note that is withheld, or is a rulebook's, is a note all the same.
    let titles = campaign.notes().flat_map(|it| it.entities.iter().map(|it| it.name.as_str()).chain([it.path.stem()]));
    let titles: Vec<String> = titles.map(fold_phrase).collect();
    let titled: FastSet<&str> = titles.iter().flat_map(|title| title.split(' ')).collect();
    all.retain(|word, _| {
        let key = fold(word);
        word.chars().count() >= SHORTEST
            && word.contains(char::is_lowercase)
            && !word.contains(|c: char| c.is_numeric())
            && !is_ordinary(&key)
            && !campaign.is_in_a_name(&key)
            && !titled.contains(key.as_str())
    });
    all
}
