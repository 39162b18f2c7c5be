use super::{Definition, Example, Fault};
use crate::check::{Level, Review};

pub(super) const RULE: Definition = Definition {
    level: Level::Warning,
    needs_english: false,
    summary: "repeats an earlier one",
    explanation: "It fires when four fifths of a reply's wording stand in one of the last twenty. A very short reply may be given twice.",
    example: Example {
        earlier: "Marlena wipes the counter, looks into the fire for a while, and goes back to her pots.",
        message: "How much is a room?",
        fires: "Marlena wipes the counter, looks into the fire for a while, and goes back to her pots.",
        passes: "Marlena wipes the counter and names her price.",
    },
    find,
};

const MOST_SHARED: f64 = 0.8;
const FEWEST_RUNS: usize = 8;

fn find(review: &Review) -> Vec<Fault> {
    let prose = review.reply.prose();
    let likest = review.turn.state.said.likest(prose.text);
    let fault = likest.filter(|(_, share, runs)| *share >= MOST_SHARED && *runs >= FEWEST_RUNS).map(|(cite, ..)| {
        let message = format!("this repeats the reply of turn {}", cite.turn);
        Fault { is_broad: true, ..Fault::new(prose.sentence_at(0), message, review.cite(Some(cite))) }
    });
    fault.into_iter().collect()
}
