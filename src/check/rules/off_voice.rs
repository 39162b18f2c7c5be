use super::{Definition, Example, Fault};
use crate::campaign::{EntityId, Field};
use crate::check::{Evidence, Level, Review};
use crate::text::Term;

pub(super) const RULE: Definition = Definition {
    level: Level::Error,
    needs_english: false,
    summary: "has a person say a word on their `never_says` list",
    explanation: "Only the person's own speech counts, in quotation marks or on a script line. Words that they quote from someone else do not. Entries match as suite terms do.",
    example: Example {
        earlier: "",
        message: "I go to the Gilded Quill.",
        fires: "\"Sit down, kid,\" says Elara.",
        passes: "\"Be seated,\" says Elara.",
    },
    find,
};

fn find(review: &Review) -> Vec<Fault> {
    let Review { campaign, reply, .. } = review;
    let prose = reply.prose();
    let mut speakers: Vec<EntityId> = prose.quotes.iter().filter_map(|quote| reply.speaker_at(quote.start)).collect();
    speakers.sort();
    speakers.dedup();
    let mut faults = Vec::new();
    for id in speakers {
        for term in campaign[id].list(Field::NeverSays).filter_map(Term::new) {
            let said = term.find(prose).filter(|tokens| reply.user_of(tokens) == Some(id));
            let message = format!("{} never says \"{}\"", review.name(id), term.written());
            faults.extend(said.map(|tokens| {
                Fault::new(tokens, message.clone(), Some(Evidence::field(campaign, id, Field::NeverSays)))
            }));
        }
    }
    faults
}
