//! Carriers that speak for a whole note: its folders, its name, its flags and `canon.yaml`.

use super::cue::{Also, Words};
use super::flags::flag_cue;
use super::keys;
use super::mark::{Carrier, Cue, Ground, Visibility};
use super::rules::{Genre, Rules};
use crate::text::fold_phrase;
use crate::text::vocabulary::{PLANNED_STATUSES, SECRET_TOPICS};
use crate::vault::{Frontmatter, NotePath, Settings, yaml};

/// A cue in a path does not make a secret of all that is under it, as it does within a note.
fn of_name(cue: Cue, carrier: Carrier) -> Option<Ground> {
    let visibility = match cue {
        Cue::Secret => Visibility::Secret,
        Cue::Keeper | Cue::Plan => Visibility::Withheld,
        Cue::Private => Visibility::Narrator,
        _ => return None,
    };
    Some(Ground { visibility, cue, carrier })
}

fn of_folder(folder: &str) -> Option<Ground> {
    let words = Words::of_title(folder);
    // "Sam's DM Campaign Two" holds everything.
    of_name(
        words.cue(&[Also::Faint]).filter(|_| words.others() <= 1 || words.has("notes") || words.has("only"))?,
        Carrier::Folder,
    )
}

/// Who may have a file, going by its path. `is_named` says that it is about someone or something, whose name it bears.
pub fn of_path(path: &NotePath, is_named: bool, settings: &Settings) -> Option<Ground> {
    let folder = path.folders().filter_map(of_folder).max();
    let stem = path.stem();
    let aside = stem.split(['(', ')', '[', ']', '.']).flat_map(|part| part.split(" - ")).enumerate();
    let by_aside =
        aside.filter_map(|(at, part)| Words::of_title(part).bare_cue(if at > 0 { &[Also::Faint] } else { &[] })).max();
    let by_name = Words::of_title(stem).name_cue(is_named).max(by_aside);
    let is_about_secrets = folder.is_some_and(|it| it.cue == Cue::Keeper) && !is_named && SECRET_TOPICS.is_in(stem);
    let name = by_name.max(is_about_secrets.then_some(Cue::Secret)).and_then(|cue| of_name(cue, Carrier::FileName));
    let setting = settings.is_secret(path).then(|| Ground::new(Cue::Secret, Carrier::Setting));
    setting.or(folder.max(name))
}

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
