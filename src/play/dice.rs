//! Dice in the usual notation: `d20+5`, `2d6 - 1`, `4d6kh3`, `d%`, `d20 advantage`.

use std::fmt;
use std::str::FromStr;

const MOST_DICE: u32 = 1000;
const LARGEST_NUMBER: u32 = 1_000_000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not a roll; write one such as d20+5, 2d6-1, 4d6kh3 or \"d20 advantage\"")]
    Notation(String),
    #[error("that is over the limit of {MOST_DICE} dice, or of {LARGEST_NUMBER} for a number")]
    TooLarge,
    #[error("advantage and disadvantage need a single die, such as d20+3")]
    NoSingleDie,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Keep {
    Highest(u32),
    Lowest(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Term {
    Dice { count: u32, sides: u32, keep: Keep },
    Number(u32),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dice {
    written: String,
    /// Each with its sign.
    terms: Vec<(i64, Term)>,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Roll {
    pub notation: String,
    pub total: i64,
    /// The faces that count.
    pub kept: Vec<u32>,
    pub dropped: Vec<u32>,
}

fn term(text: &str) -> Option<Term> {
    let Some((count, rest)) = text.split_once('d') else { return text.parse().ok().map(Term::Number) };
    let count = if count.is_empty() { 1 } else { count.parse().ok()? };
    let (sides, keep) = match rest.split_once('k') {
        None => (rest, Keep::Highest(count)),
        Some((sides, keep)) => match keep.strip_prefix('l') {
            Some(kept) => (sides, Keep::Lowest(kept.parse().ok()?)),
            None => (sides, Keep::Highest(keep.trim_start_matches('h').parse().ok()?)),
        },
    };
    let sides = if sides == "%" { 100 } else { sides.parse().ok()? };
    let (Keep::Highest(kept) | Keep::Lowest(kept)) = keep;
    (sides > 0 && (1..=count).contains(&kept)).then_some(Term::Dice { count, sides, keep })
}

impl FromStr for Dice {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self, Error> {
        let written = written.split_whitespace().collect::<Vec<_>>().join(" ");
        let lower = written.to_lowercase().replace('−', "-");
        let mut words: Vec<&str> = lower.split(' ').filter(|word| *word != "with").collect();
        let edge = words.pop_if(|word| matches!(*word, "adv" | "advantage" | "dis" | "disadvantage"));
        let sum =
            if words.is_empty() && edge.is_some() { "d20".to_owned() } else { words.join(" ").replace('-', "+-") };
        let signed = |part: &str| match part.trim().strip_prefix('-') {
            Some(rest) => Some((-1, term(rest.trim())?)),
            None => Some((1, term(part.trim())?)),
        };
        let terms: Option<Vec<_>> = sum.trim_start_matches('+').split('+').map(signed).collect();
        let has_dice = |terms: &Vec<(i64, Term)>| terms.iter().any(|(_, term)| matches!(term, Term::Dice { .. }));
        let mut terms = terms.filter(has_dice).ok_or_else(|| Error::Notation(crate::text::clip(&written, 60)))?;
        let sizes = terms.iter().map(|(_, term)| match *term {
            Term::Dice { count, sides, .. } => (u64::from(count), sides),
            Term::Number(number) => (0, number),
        });
        if sizes.clone().map(|(count, _)| count).sum::<u64>() > MOST_DICE.into()
            || sizes.clone().any(|(_, size)| size > LARGEST_NUMBER)
        {
            return Err(Error::TooLarge);
        }
        if let Some(edge) = edge {
            let Some((_, Term::Dice { count: count @ 1, keep, .. })) = terms.first_mut() else {
                return Err(Error::NoSingleDie);
            };
            (*count, *keep) = (2, if edge.starts_with('a') { Keep::Highest(1) } else { Keep::Lowest(1) });
        }
        Ok(Self { written, terms })
    }
}

impl Dice {
    pub fn roll(&self, random: &mut fastrand::Rng) -> Roll {
        let mut roll = Roll { notation: self.written.clone(), total: 0, kept: Vec::new(), dropped: Vec::new() };
        for &(sign, term) in &self.terms {
            let value = match term {
                Term::Number(number) => i64::from(number),
                Term::Dice { count, sides, keep } => {
                    let mut faces: Vec<u32> = (0..count).map(|_| random.u32(1..=sides)).collect();
                    faces.sort_unstable();
                    let (Keep::Highest(kept) | Keep::Lowest(kept)) = keep;
                    if matches!(keep, Keep::Highest(_)) {
                        faces.reverse();
                    }
                    roll.dropped.extend(faces.split_off(kept as usize));
                    roll.kept.extend(&faces);
                    faces.into_iter().map(i64::from).sum()
                }
            };
            roll.total += sign * value;
        }
        roll
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list =
            |faces: &[u32]| crate::text::clip(&faces.iter().map(u32::to_string).collect::<Vec<_>>().join(", "), 120);
        let dropped =
            if self.dropped.is_empty() { String::new() } else { format!("; dropped {}", list(&self.dropped)) };
        write!(f, "{}: {} (dice: {}{dropped})", self.notation, self.total, list(&self.kept))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::jumble;

    fn rolls(notation: &str) -> Vec<Roll> {
        let (dice, mut random) = (notation.parse::<Dice>().unwrap(), fastrand::Rng::with_seed(1));
        (0..3000).map(|_| dice.roll(&mut random)).collect()
    }

    #[test]
    fn totals_span_exactly_the_range() {
        for (notation, least, most) in
            [("d20+5", 6, 25), ("2D6 - 1", 1, 11), ("d%", 1, 100), ("3d4kh2", 2, 8), ("d6-d4", -3, 5), ("adv", 1, 20)]
        {
            let totals = || rolls(notation).into_iter().map(|roll| roll.total);
            assert_eq!((totals().min(), totals().max()), (Some(least), Some(most)), "{notation}");
        }
    }

    #[test]
    fn an_edge_keeps_the_better_or_the_worse_die() {
        assert!(rolls("d20+1 with advantage").iter().all(|roll| roll.kept >= roll.dropped && roll.dropped.len() == 1));
        assert!(rolls("d20 dis").iter().all(|roll| roll.kept <= roll.dropped && roll.dropped.len() == 1));
    }

    #[test]
    fn refuses_what_is_no_roll() {
        for notation in ["", "5", "d", "d0", "0d6", "2d6k3", "d6+", "d6 d6", "1001d6", "d9999999", "2d6 adv"] {
            assert!(notation.parse::<Dice>().is_err(), "{notation}");
        }
    }

    const NOTATION: &str =
        "d6¦d20¦2d6¦4d6kh3¦d%¦D¦k¦kl¦0¦1¦2¦999¦1000000¦4294967295¦4294967296¦+¦+1¦-¦−¦ ¦ adv¦ with¦ disadvantage";

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn what_parses_rolls_within_the_limits(notation in jumble(NOTATION, 5), seed: u64) {
            if let Ok(dice) = notation.parse::<Dice>() {
                let roll = dice.roll(&mut fastrand::Rng::with_seed(seed));
                prop_assert!((1..=MOST_DICE as usize + 1).contains(&(roll.kept.len() + roll.dropped.len())));
                prop_assert!(roll.kept.iter().chain(&roll.dropped).all(|face| (1..=LARGEST_NUMBER).contains(face)));
                prop_assert_eq!(roll.notation.parse::<Dice>(), Ok(dice));
            }
        }
    }
}
