//! One name that is spelt two ways.

use super::names::Unknown;
use super::{conflict, quote, quote_line};
use crate::campaign::health::{Ailment, Diagnosis, Quote};
use crate::campaign::{Campaign, EntityId, Kind, PassageId};
use crate::text::vocabulary::{KIN, TITLES};
use crate::text::{FastMap, FastSet, Prose, count, fold, is_earthly, is_ordinary, words};

/// Shorter names are a letter apart by chance.
const SHORTEST: usize = 5;

/// A word, and it with each letter left out. Two words that are a slip apart share one of these.
fn stumps(word: &str) -> impl Iterator<Item = String> + '_ {
    let without = word.char_indices().skip(1).map(|(at, c)| [&word[..at], &word[at + c.len_utf8()..]].concat());
    without.chain([word.to_owned()])
}

/// Also returns the wrong spellings.
pub(super) fn find<'c>(campaign: &'c Campaign, unknown: &Unknown<'c>) -> (Vec<Diagnosis>, FastSet<&'c str>) {
    let mut wanted: FastMap<String, Vec<(&str, EntityId)>> = FastMap::default();
    for word in unknown.keys().filter(|word| word.chars().count() >= SHORTEST - 1) {
        wanted.extend(stumps(&fold(word)).map(|stump| (stump, Vec::new())));
    }
    for id in campaign.ids().filter(|id| (Kind::Pc..=Kind::Faction).contains(&campaign[*id].kind)) {
        let name = campaign[id].name.as_str();
        let own = words(name).map(|span| name[span].trim_end_matches("'s").trim_end_matches("’s"));
        for word in own.filter(|word| word.chars().count() >= SHORTEST && word.starts_with(char::is_uppercase)) {
            stumps(&fold(word)).for_each(|stump| wanted.get_mut(&stump).into_iter().for_each(|it| it.push((word, id))));
        }
    }
    let found = unknown.iter().filter_map(|(wrong, uses)| {
        let key = fold(wrong);
        let mut near: Vec<_> = stumps(&key).filter_map(|stump| wanted.get(&stump)).flatten().copied().collect();
        near.retain(|(right, _)| strsim::osa_distance(&key, &fold(right)) == 1 && !is_ordinary(&fold(right)));
        let (right, _) = *near.first().filter(|first| near.iter().all(|it| it.0 == first.0))?;
        let (used, id) = near.iter().take(8).find_map(|(_, id)| {
            Some((*uses.iter().take(8).find(|it| is_slip(campaign, **it, wrong, right, *id))?, *id))
        })?;
        let message = format!("{wrong} is spelt {right} in {} ({})", campaign[id].path, count(uses.len(), "use"));
        let quotes = vec![
            quote(campaign, used, wrong),
            Quote { text: campaign[id].name.clone(), ..quote_line(campaign, id, campaign[id].line) },
        ];
        Some((conflict(Ailment::TwoSpellings, message, quotes, &["respell", wrong, right]), *wrong))
    });
    found.unzip()
}

/// Whether `wrong` stands for the name in a passage, and is not a name or a form of its own.
fn is_slip(campaign: &Campaign, passage: PassageId, wrong: &str, right: &str, bearer: EntityId) -> bool {
    let (prose, name) = (Prose::read(&campaign[passage].text), fold(&campaign[bearer].name));
    let (wrong, right) = (fold(wrong), fold(right));
    let Some(at) = prose.tokens.iter().position(|token| token.key == wrong) else { return false };
    let beside = [at.checked_sub(1), Some(at + 1)].into_iter().flatten().filter_map(|it| prose.tokens.get(it));
    let others = beside.filter(|it| {
        it.is_word() && it.is_capitalised() && !(it.opens && is_ordinary(&it.key)) && !TITLES.has(&it.key)
    });
    let bears: Vec<bool> = others.map(|it| name.contains(it.key.as_str())).collect();
    // Nobody spells one name two ways in a breath.
    if bears.contains(&false) || prose.tokens.iter().any(|token| token.key == right) {
        return false;
    }
    let (is_whole_name, is_own_note) = (!bears.is_empty(), campaign.subject_of(passage.entity) == bearer);
    // A table of names for strangers is bound to have some that are near.
    let is_listed = prose.tokens.iter().filter(|it| it.is_word() && !it.is_capitalised()).count() * 4
        < prose.tokens.len()
        && campaign[passage.entity].kind != Kind::Session;
    let is_relative = campaign[passage].label.as_deref().is_some_and(|label| KIN.is_in(label));
    match slip(&wrong, &right) {
        Slip::Ending if is_relative => false,
        Slip::Plural => false,
        Slip::Ending => is_whole_name && !is_earthly(&wrong),
        _ if is_whole_name || is_own_note => true,
        _ if is_listed || is_earthly(&wrong) => false,
        Slip::Likely => true,
        Slip::Other => right.chars().count() > SHORTEST + 1,
    }
}

enum Slip {
    Plural,
    /// Relatives and peoples differ so: "Julia" and "Julio", "Barovia" and "Barovian".
    Ending,
    /// A letter doubled, dropped or swapped, or one for another that sounds like it.
    Likely,
    Other,
}

/// How two words differ that are one edit apart.
fn slip(one: &str, other: &str) -> Slip {
    const ALIKE: [&str; 4] = ["aeiouy", "ckq", "szc", "fv"];
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let mut differing = one.chars().zip(other.chars()).filter(|(a, b)| a != b);
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    match (long.strip_prefix(short), differing.next(), differing.next()) {
        (Some(rest), ..) if short.ends_with(rest) => Slip::Likely,
        (Some("s"), ..) => Slip::Plural,
        _ if shared + 1 >= long.chars().count() => Slip::Ending,
        _ if one.chars().count() != other.chars().count() => Slip::Likely,
        (_, Some(_), Some(_)) if shared + 2 == long.chars().count() => Slip::Ending,
        (_, Some((a, b)), None) if !ALIKE.iter().any(|it| it.contains(a) && it.contains(b)) => Slip::Other,
        _ => Slip::Likely,
    }
}
