use super::{Example, Fault, Rule, first_of_each};
use crate::campaign::{EntityId, Field, Kind};
use crate::check::{Evidence, Level, Review};
use crate::reading::Frame;
use crate::scene::SceneKind;
use crate::text::vocabulary::{BODY_NOUNS, FUNCTION_WORDS, GEAR, INJURIES};
use crate::text::{Clitic, List, stem};

pub const RULE: Rule = Rule {
    name: "invented-detail",
    level: Level::Warning,
    needs_english: true,
    summary: "gives someone an injury or a possession that the notes do not",
    explanation: "An injury counts when the person's notes mention none and the scene is no fight. A possession counts when it is a weapon or other gear, and is missing from a player character's `inventory`.",
    example: Example {
        message: "I look around.",
        fires: "Gareth cradles his bandaged hand.",
        passes: "Gareth cradles a mug of tea.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, turn } = review;
    let prose = &reply.prose;
    let has_any = |id: EntityId, list: &List, groups: &[&str]| {
        list.rows().any(|(group, word)| groups.contains(&group) && campaign.traits(id).stems.contains(&stem(word)))
    };
    let fault = |at: usize| {
        let owner = reply.mention_at(at).filter(|_| {
            prose.tokens[at].clitic == Clitic::S || prose.tokens[at].is(&["his", "her", "their", "your", "my"])
        })?;
        let id = reply.person(owner).filter(|_| reply.frame_at(at) == Frame::Scene)?;
        let owned: Vec<usize> = (at + 1..prose.sentence_at(at).end)
            .take(3)
            .take_while(|i| prose.tokens[*i].is_word() && !FUNCTION_WORDS.has(prose.key(*i)))
            .collect();
        let body = owned.iter().copied().find(|i| BODY_NOUNS.has_form(prose.key(*i)) && prose.key(*i) != "voice");
        let injury = owned.iter().copied().find(|i| {
            INJURIES.groups(prose.key(*i)).contains(&"noun")
                || body.is_some_and(|body| *i < body && INJURIES.has(prose.key(*i)))
        });
        if let Some(word) = injury.filter(|word| {
            turn.kind != SceneKind::Combat
                && !has_any(id, &INJURIES, &["noun", "adjective"])
                && !review.is_granted(prose.key(*word))
        }) {
            let message = format!("the notes give {} no injury", review.name(id));
            return Some((
                (id, None),
                Fault::new(
                    word..body.unwrap_or(word).max(word) + 1,
                    message,
                    Some(Evidence::at(campaign, id, campaign[id].line)),
                ),
            ));
        }
        let (word, groups) =
            owned.iter().map(|i| (*i, GEAR.groups(prose.key(*i)))).find(|(_, groups)| !groups.is_empty())?;
        let is_listed = campaign[id].kind == Kind::Pc && campaign[id].fact(Field::Inventory).is_some();
        (is_listed && !has_any(id, &GEAR, groups) && !review.is_granted(prose.key(word))).then(|| {
            let message = format!("{}'s inventory has no {}", review.name(id), prose.key(word));
            (
                (id, groups.first().copied()),
                Fault::new(word..word + 1, message, Some(Evidence::field(campaign, id, Field::Inventory))),
            )
        })
    };
    first_of_each((0..prose.tokens.len()).filter_map(fault))
}
