//! The marks that a file or folder has in its name.

use super::cue::{Also, Words};
use super::mark::{Carrier, Cue, Ground, Visibility};
use crate::text::vocabulary::SECRET_TOPICS;
use crate::vault::{NotePath, Settings};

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
