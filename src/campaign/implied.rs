//! Facts that are marked rather than stated.

use super::classify::label_of;
use super::extract::Extract;
use super::{Fact, Field, Kind, Origin, Status};
use crate::text::vocabulary::{
    DEATH_OPENINGS, DEATH_STATEMENTS, DISPOSITIONS, KIN, KIND_WORDS, REVIVALS, RUIN_WORDS, SPECIES, STATUSES,
};
use crate::text::{List, fold_phrase};
use crate::vault::{NotePath, yaml};

/// Facts that stand in tags, folder names, flags or the opening words.
pub(super) fn implied_facts(path: &NotePath, kind: Kind, extract: &Extract) -> Vec<Fact> {
    let mut facts = Vec::new();
    let ending = match kind {
        Kind::Npc | Kind::Pc => Status::Dead,
        Kind::Thread => Status::Resolved,
        Kind::Location => Status::Historical,
        _ => return facts,
    };
    let tagged = extract.facts.iter().filter(|fact| fact.field == Field::Tags);
    let tags = tagged.flat_map(|fact| {
        fact.list().into_iter().map(|tag| (fold_phrase(tag.rsplit('/').next().unwrap_or(tag)), fact.line, Origin::Tag))
    });
    let folders = path.folders().map(|folder| (label_of(folder), 1, Origin::Folder));
    for (mark, line, origin) in tags.chain(folders) {
        let words: Vec<&str> = mark.split(' ').filter(|word| !KIND_WORDS.has(word)).collect();
        let mark = words.join(" ");
        let status = STATUSES.group(&mark).and_then(|name| name.parse().ok());
        let is_own = matches!((kind, status), (Kind::Thread, Some(Status::Urgent)) | (Kind::Pc, Some(Status::Retired)));
        if status == Some(ending) || is_own {
            facts.push(Fact::new(Field::Status, mark, line, origin));
        } else if kind == Kind::Npc && DISPOSITIONS.has(&mark) {
            facts.push(Fact::new(Field::Disposition, mark, line, origin));
        } else if kind.is_person() && origin == Origin::Tag && SPECIES.has(&mark) {
            facts.push(Fact::new(Field::Species, mark, line, origin));
        }
    }
    let is_done =
        |fact: &&Fact| kind == Kind::Thread && fact.field == Field::Resolved && yaml::flag(&fact.text()) == Some(true);
    facts.extend(
        extract.facts.iter().find(is_done).map(|fact| Fact::new(Field::Status, "resolved", fact.line, Origin::Tag)),
    );
    let opening = extract.passages.iter().find(|passage| {
        !passage.secrecy.hides() && matches!(passage.topic, None | Some(Field::Description | Field::Role))
    });
    if let Some(passage) = opening.filter(|_| !extract.facts.iter().any(|fact| fact.field == Field::Status)) {
        let phrase = fold_phrase(&passage.text);
        // "Built where a ship sank long ago" is about something else.
        let own = fold_phrase(passage.text.split('.').next().unwrap_or_default());
        let ruin = RUIN_WORDS.within(
            [" where ", " after ", " when "]
                .iter()
                .fold(own.as_str(), |text, turn| text.split(turn).next().unwrap_or(text)),
        );
        if kind == Kind::Location && ruin.contains(&"lost") && ruin.contains(&"gone") {
            facts.push(Fact::new(Field::Status, "historical", passage.line, Origin::Prose));
        } else if kind == Kind::Npc && opens_with(&phrase, &DEATH_OPENINGS) {
            facts.push(Fact::new(Field::Status, "dead", passage.line, Origin::Prose));
        } else if kind == Kind::Npc {
            facts.extend(death_told(path, extract).map(|line| Fact::new(Field::Status, "dead", line, Origin::Prose)));
        }
    }
    facts
}

fn opens_with(phrase: &str, list: &List) -> bool {
    let ends = phrase.match_indices(' ').map(|(at, _)| at).chain([phrase.len()]);
    ends.take(3).any(|end| list.has(&phrase[..end]))
}

/// The line of "Killed by wolves." or "She died in the spring.", among a note's first words.
fn death_told(path: &NotePath, extract: &Extract) -> Option<usize> {
    let open = || extract.passages.iter().filter(|passage| !passage.secrecy.hides());
    let opening = open().take(3).filter(|it| matches!(it.topic, None | Some(Field::Description | Field::Role)));
    let name = fold_phrase(path.stem());
    let passage = opening.filter(|passage| passage.label.is_none() || passage.topic.is_some()).find(|passage| {
        let is_own = |word: &str| name.split(' ').any(|own| own == word);
        let is_lead =
            |word: &&str| matches!(*word, "he" | "she" | "is" | "was" | "has" | "been" | "now") || is_own(word);
        let mut is_theirs = true;
        passage.text.split(['.', ';', '!']).take(4).any(|sentence| {
            let phrase = fold_phrase(sentence);
            let rest = phrase.split(' ').skip_while(is_lead).collect::<Vec<_>>().join(" ");
            let tells = is_theirs && (rest == "dead" || opens_with(&rest, &DEATH_STATEMENTS));
            // Once another person has come up, the death may be that one's.
            let is_other = |word: &str| word.starts_with(char::is_uppercase) && !is_own(&fold_phrase(word));
            is_theirs &= !KIN.is_in(sentence) && !sentence.split_whitespace().skip(1).any(is_other);
            tells
        })
    })?;
    (!open().any(|passage| REVIVALS.is_in(&passage.text))).then_some(passage.line)
}
