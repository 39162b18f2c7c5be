//! Two notes that give one person different species, trades or kin.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{conflict, quote_line};
use crate::campaign::health::{Ailment, Diagnosis, Quote};
use crate::campaign::{Aspect, Campaign, Certainty, EntityId, Field, Kind, Known, PassageId, Trait, campaign_folders};
use crate::reading::{Claim, Force, Reading, Says, profile};
use crate::syntax::{Mode, Tag};
use crate::text::vocabulary::{HEDGES, KIN, KINDRED_TRADES, SECOND_NATURES, SPECIES, TRADES};
use crate::text::{Prose, bare_name, fold_phrase, is_earthly, stem};

/// A word is said of a name only if it stands within so many tokens of it.
const REACH: usize = 5;

/// What one note says of someone.
struct Statement {
    note: EntityId,
    known: Known,
    /// The word that says it.
    word: String,
}

pub(super) fn find(campaign: &Campaign) -> Vec<Diagnosis> {
    let notes: Vec<EntityId> = campaign.ids().collect();
    let passages = notes.into_par_iter().flat_map_iter(|id| campaign.told_in(id));
    let mut statements: Vec<Statement> = passages.flat_map_iter(|id| said_of_others(campaign, id)).collect();
    statements.extend(said_of_namesakes(campaign));
    let found: Vec<_> = statements.par_iter().filter_map(|statement| compare(campaign, statement)).collect();
    // Each pair is found from both sides, and a slip may be repeated.
    found.into_iter().rev().collect::<BTreeMap<_, _>>().into_values().collect()
}

fn is_compared(what: &Trait) -> bool {
    matches!(what, Trait::Is(Aspect::Species | Aspect::Trade, _) | Trait::Kin(..))
}

fn said_of_others(campaign: &Campaign, id: PassageId) -> Vec<Statement> {
    let (text, line) = (campaign[id].labelled(), campaign[id].line);
    let is_trait = |word: &str| [&SPECIES, &TRADES, &KIN].iter().any(|list| list.has(word));
    if ![&SPECIES, &TRADES, &KIN].iter().any(|list| list.is_in(&text)) {
        return Vec::new();
    }
    // Reading is slow, and few passages have such a word beside another's name.
    let (prose, own) = (Prose::read(&text), campaign.subject_of(id.entity));
    let is_other = |it: &EntityId| *it != own && campaign[*it].kind.is_person();
    let is_described = campaign.find_names(&prose).iter().any(|name| {
        let mut near = name.tokens.start.saturating_sub(REACH)..name.tokens.end + REACH;
        name.certainty == Certainty::Sure && name.ids.iter().any(is_other) && near.any(|at| is_trait(prose.key(at)))
    });
    if !is_described {
        return Vec::new();
    }
    let reading = Reading::of_note(campaign, &text, own);
    let stated = reading.claims().iter().filter(|it| it.force == Force::Stated && it.mode == Mode::Stated);
    let statement = |claim: &Claim| {
        let (Some(about), Says::Is(what)) = (claim.about, &claim.says) else { return None };
        let is_kin = matches!(what, Trait::Kin(..));
        let word = claim.tokens.clone().map(|at| reading.prose().key(at)).rfind(|word| is_trait(word))?.to_owned();
        // In a third note "her sister" could be anyone's.
        let is_loose =
            |at: usize| reading.syntax.tag(at) == Tag::Possessive && !matches!(what, Trait::Kin(_, of) if *of == own);
        (is_compared(what)
            && !(is_kin && claim.tokens.clone().any(is_loose))
            && (is_kin || about != own)
            && claim.by.is_name())
        .then(|| Statement { note: id.entity, known: Known { about, what: what.clone(), line }, word })
    };
    stated.filter_map(statement).collect()
}

/// What a further note on someone says of them, and a second note of the same name.
fn said_of_namesakes(campaign: &Campaign) -> Vec<Statement> {
    let shelves = campaign_folders(campaign);
    let mut bearers: BTreeMap<_, Vec<EntityId>> = BTreeMap::new();
    for id in Kind::PEOPLE.iter().flat_map(|kind| campaign.of_kind(*kind)) {
        let shelf = shelves.iter().position(|it| campaign[id].path.as_str().starts_with(&format!("{}/", it.folder)));
        bearers.entry((bare_name(&campaign[id].name), shelf)).or_default().push(id);
    }
    let pairs = bearers.into_iter().flat_map(|((name, _), ids)| {
        // Two towns may each have a Tom, and many of a name are a kind.
        let twins = ids.windows(2).filter(|_| ids.len() == 2 && (name.contains(' ') || !is_earthly(&name)));
        let further = ids.iter().flat_map(|id| campaign.annexes(*id).map(|note| (*id, note)));
        twins.map(|pair| (pair[0], pair[1])).chain(further).collect::<Vec<_>>()
    });
    let statements = pairs.flat_map(|(about, note)| {
        let own = profile(campaign, note).facts.iter().filter(move |it| it.about == campaign.subject_of(note));
        own.filter(|it| is_compared(&it.what)).map(move |known| {
            let text = quote_line(campaign, note, known.line).text;
            let word =
                fold_phrase(&text).split(' ').find(|word| says(&known.what, word)).unwrap_or_default().to_owned();
            Statement { note, known: Known { about, ..known.clone() }, word }
        })
    });
    statements.collect()
}

fn says(what: &Trait, word: &str) -> bool {
    match what {
        Trait::Is(aspect, values) => if *aspect == Aspect::Species { &SPECIES } else { &TRADES }
            .groups(word)
            .iter()
            .any(|it| values.contains(it)),
        _ => KIN.has(word),
    }
}

type Matter = (EntityId, Option<EntityId>, String);

fn compare(campaign: &Campaign, Statement { note, known: said, word }: &Statement) -> Option<(Matter, Diagnosis)> {
    let (about, name) = (said.about, &campaign[said.about].name);
    let relative = if let Trait::Kin(_, other) = said.what { Some(other) } else { None };
    let sources = [about].into_iter().chain(relative).filter(|id| id != note);
    let known = sources.flat_map(|id| profile(campaign, id).facts.iter().map(move |known| (id, known)));
    let verdicts: Vec<_> =
        known.filter_map(|(id, known)| Some((known.allows(about, &said.what)?, id, known))).collect();
    let &(_, source, known) = verdicts.first().filter(|_| verdicts.iter().all(|(allows, ..)| !allows))?;
    // A note that has the tie right elsewhere has been misread here, or speaks of a namesake.
    if relative.is_some()
        && profile(campaign, *note).facts.iter().any(|own| own.allows(known.about, &known.what) == Some(true))
    {
        return None;
    }
    let quotes = vec![quote_line(campaign, *note, said.line), quote_line(campaign, source, known.line)];
    let has = |quote: &Quote, is_wanted: &dyn Fn(&str) -> bool| fold_phrase(&quote.text).split(' ').any(is_wanted);
    // Children are named for the dead, so "her late husband" may have a namesake.
    let is_of_the_dead = relative.is_some() && quotes.iter().any(|quote| has(quote, &|word| word == "late"));
    let is_hedged = quotes.iter().any(|quote| has(quote, &|word| HEDGES.has(word)));
    if is_of_the_dead || is_hedged {
        return None;
    }
    let (matter, field) = match &said.what {
        Trait::Is(aspect, values) => {
            let (own, other) = (profile(campaign, about), profile(campaign, *note));
            let has_both = other.facts.iter().any(|it| {
                campaign[*note].kind.is_person()
                    && campaign[*note].name == *name
                    && it.allows(it.about, &known.what) == Some(true)
            });
            // Anyone may be a thief or a soldier besides their trade, and a vampire besides their birth.
            let is_extra = |values: &[&str]| values.iter().any(|it| SECOND_NATURES.has(it));
            let kindred =
                |values: &[&'static str]| values.iter().flat_map(|it| KINDRED_TRADES.groups(it)).collect::<Vec<_>>();
            let is_own_extra = matches!(&known.what, Trait::Is(_, own) if is_extra(own) || kindred(own).iter().any(|it| kindred(values).contains(it)));
            // "Velgram (Quartermaster)", in a list of a crew, is a post.
            let is_post = quotes[0].text.to_lowercase().contains(&format!("({word})")) && *aspect == Aspect::Trade;
            if has_both || own.stems.contains(&stem(word)) || is_extra(values) || is_own_extra || is_post {
                return None;
            }
            (format!("another {aspect}"), if *aspect == Aspect::Species { Field::Species } else { Field::Role })
        }
        _ => (format!("other kin of {}", campaign[relative?].name), Field::Connections),
    };
    let message = match relative {
        Some(_) => format!("this makes {name} {matter} than {} does", campaign[source].path),
        None => format!("this gives {name} {matter} than {} does", campaign[source].path),
    };
    let (holder, key) = (campaign.reference(source), field.to_string());
    let tie = relative.map(|other| format!("{name} is {}'s {word}.", campaign[other].name));
    let mend = match &tie {
        Some(tie) => vec!["set", &holder, "family", tie],
        None => vec!["set", &holder, &key, word],
    };
    let pair = relative.map_or((about, None), |other| (about.min(other), Some(about.max(other))));
    Some(((pair.0, pair.1, key.clone()), conflict(Ailment::DifferingFacts, message, quotes, &mend)))
}
