//! Carriers that speak for a whole note: its folders, its name, its flags and `canon.yaml`.

use super::cue::Words;
use super::flags::flag_cue;
use super::keys;
use super::mark::{Carrier, Cue, Ground, Visibility};
use super::paths::of_path;
use super::rules::{Genre, Rules};
use crate::text::fold_phrase;
use crate::text::vocabulary::PLANNED_STATUSES;
use crate::vault::{Frontmatter, yaml};

/// `said` is what its body says of all of it.
pub(super) fn of_note(text: &str, front: &Frontmatter, said: Option<(Cue, Carrier)>, rules: &Rules) -> Option<Ground> {
    let by_path = of_path(rules.path, rules.genre != Genre::Loose, rules.settings);
    let comments = keys::comments(text, front);
    let key_cue = |pair: &yaml::Pair| {
        let entry = front.entries.iter().find(|entry| entry.span == pair.span())?;
        // YAML takes `tags: #secret` for a comment.
        let commented = comments.iter().filter(|it| {
            entry.values.is_empty() && text.get(entry.span.end..it.start).is_some_and(|gap| gap.len() < 8)
        });
        let values: Vec<String> =
            entry.values.iter().cloned().chain(commented.map(|it| text[it.clone()].to_owned())).collect();
        let is_planned = |value: &String| match rules.genre {
            Genre::Session => PLANNED_STATUSES.is_in(value),
            Genre::Scenario => false,
            _ => fold_phrase(value) == "planned",
        };
        let by_title = values
            .first()
            .filter(|_| entry.key == "title")
            .and_then(|title| Words::of_title(title).cue(&[]))
            .filter(|cue| *cue == Cue::Keeper);
        // "Don't let the players read this."
        let is_warning =
            |words: Words| words.tell_secret() && (words.have_pair("read", "this") || words.have_pair("this", "page"));
        let by_warning = values.iter().any(|value| is_warning(Words::of_prose(value))).then_some(Cue::Keeper);
        flag_cue(pair.name(), &values)
            .or(by_title)
            .or(by_warning)
            .or((entry.key == "status" && values.iter().any(is_planned)).then_some(Cue::Plan))
    };
    let flags = front.pairs.iter().take(200).filter_map(key_cue).map(|cue| (cue, Carrier::Key)).chain(said);
    let flag = flags.map(|(cue, carrier)| match cue {
        Cue::Narrator => Ground { visibility: Visibility::Narrator, cue: Cue::Private, carrier },
        // `visibility: gm` in a game master's folder says no more than the folder does.
        // Nor does it make a secret of a plan.
        Cue::Keeper
            if by_path.is_some_and(|it| it.cue == Cue::Keeper) || Words::of_title(rules.path.stem()).has("plan") =>
        {
            Ground { visibility: Visibility::Withheld, cue, carrier }
        }
        _ => Ground::new(cue, carrier),
    });
    let damaged = text[..front.end].contains(char::REPLACEMENT_CHARACTER) && rules.is_damaged;
    let found = flag.max().max(by_path).max(damaged.then(|| Ground::new(Cue::Unreadable, Carrier::Encoding)));
    let is_offered = |found: Option<Ground>| {
        found.is_none_or(|it| it.cue == Cue::Keeper || it.visibility < Visibility::Secret && it.cue != Cue::Unreadable)
    };
    match rules.settings.is_narrators(rules.path) && is_offered(found) {
        true => Some(Ground::new(Cue::Narrator, Carrier::Setting)),
        false => found,
    }
}
