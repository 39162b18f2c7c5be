//! The charge cycle: what the story ignores grows until the narrator has to bring it in.

use serde::{Deserialize, Serialize};

pub const MANDATE: u8 = 8;
pub const HIGHEST: u8 = 10;
pub const AFTER_APPEARING: u8 = 3;
const PATIENCE: u8 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Source {
    Thread,
    Hook,
    /// Named by the model or by the game master, with no note of its own.
    Tension,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attractor {
    pub name: String,
    pub source: Source,
    pub charge: u8,
    /// Turns ignored since it was last pressed. Nothing, until it has been a mandate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignored: Option<u8>,
    /// The more urgent thing that it has turned into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub now: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Board {
    /// How far the player has drifted from what is at stake, from 0 to 10.
    pub drift: u8,
    /// How much conflict stands open, from 0 to 10.
    pub tension: u8,
    pub attractors: Vec<Attractor>,
}

impl Attractor {
    pub fn new(name: String, source: Source, charge: u8) -> Self {
        Self { name, source, charge, ignored: None, now: None }
    }

    /// Whether one more turn of being ignored turns it into something more urgent.
    pub fn is_about_to_turn(&self) -> bool {
        self.ignored.is_some_and(|ignored| ignored + 1 >= PATIENCE)
    }
}

impl Board {
    /// Those that the next turn must bring in, the most pressing first.
    pub fn mandates(&self) -> Vec<&Attractor> {
        let mut due: Vec<&Attractor> = self.attractors.iter().filter(|attractor| attractor.charge >= MANDATE).collect();
        due.sort_by_key(|attractor| std::cmp::Reverse((attractor.charge, attractor.now.is_some())));
        due
    }

    /// Goes back from `left` to `then`, but for the rows that a person has changed since.
    pub fn rewind(&mut self, left: &Self, then: &Self) {
        let earlier = |row: Attractor| match left.attractors.contains(&row) {
            true => then.attractors.iter().find(|earlier| earlier.name == row.name).cloned(),
            false => Some(row),
        };
        let attractors = std::mem::take(&mut self.attractors).into_iter().filter_map(earlier).collect();
        *self = Self { attractors, drift: then.drift, tension: then.tension };
    }

    /// One turn. `appeared` and `worse` are asked about each attractor by its place.
    pub fn advance(&mut self, appeared: impl Fn(usize) -> bool, worse: impl Fn(usize) -> String) {
        let is_quiet = !(0..self.attractors.len()).any(&appeared);
        self.drift = if is_quiet { (self.drift + 1).min(HIGHEST) } else { self.drift.saturating_sub(2) };
        for (at, attractor) in self.attractors.iter_mut().enumerate() {
            let was_due = attractor.charge >= MANDATE;
            if appeared(at) {
                attractor.charge = attractor.charge.min(AFTER_APPEARING);
                attractor.ignored = was_due.then_some(0);
                self.tension = (self.tension + u8::from(was_due)).min(HIGHEST);
                continue;
            }
            attractor.charge = (attractor.charge + 1).min(HIGHEST);
            if attractor.is_about_to_turn() {
                (attractor.ignored, attractor.now) = (None, Some(worse(at)));
            } else {
                attractor.ignored = attractor.ignored.map(|ignored| ignored + 1).or(was_due.then_some(1));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(appears_when_due: bool, turns: usize) -> Vec<(u8, bool)> {
        let mut board =
            Board { attractors: vec![Attractor::new("Debt".to_owned(), Source::Thread, 6)], ..Board::default() };
        let turn = |_| {
            let is_due = !board.mandates().is_empty();
            board.advance(|_| is_due && appears_when_due, |_| "Bailiffs".to_owned());
            (board.attractors[0].charge, board.attractors[0].now.is_some())
        };
        (0..turns).map(turn).collect()
    }

    #[test]
    fn one_that_is_dropped_after_it_appears_turns_worse() {
        assert_eq!(run(true, 5), [(7, false), (8, false), (3, false), (4, false), (5, true)]);
    }

    #[test]
    fn so_does_a_mandate_that_the_narrator_ignores() {
        assert_eq!(run(false, 5), [(7, false), (8, false), (9, false), (10, true), (10, true)]);
    }
}
