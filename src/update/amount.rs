//! Numbers that are counted up and down, and the range in which each makes sense.

use std::fmt;

use anyhow::{Context, Result, bail};

use crate::campaign::{Entity, Field};

/// The number that a value starts with, and its unit or its maximum: `50 gp`, `12/20`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Amount<'a> {
    pub number: i64,
    pub unit: &'a str,
}

impl<'a> Amount<'a> {
    pub fn read(value: &'a str) -> Option<Self> {
        let unit = value.strip_prefix('-').unwrap_or(value).trim_start_matches(|c: char| c.is_ascii_digit());
        let is_unit = unit.trim_start().starts_with('/') || unit.trim().chars().all(char::is_alphabetic);
        Some(Self { number: value.strip_suffix(unit)?.parse().ok()?, unit }).filter(|_| is_unit)
    }

    /// Games differ on debts and on hit points past either end, so such a sum is neither made nor cut short.
    pub fn shifted(self, by: i64, field: Option<Field>, owner: &Entity) -> Result<Self> {
        let sum = Self { number: self.number.checked_add(by).context("that number is too large")?, ..self };
        match field.and_then(|field| sum.passed_limit(field, owner)) {
            // A step back toward the range is fine, as when part of a debt is paid.
            Some(limit) if by.cmp(&0) == sum.number.cmp(&limit) => {
                let side = if sum.number < limit { "below" } else { "over the maximum of" };
                bail!(
                    "that would make {0}, which is {side} {limit}; set it to {limit}, or to {0} if you mean that",
                    sum.number
                )
            }
            _ => Ok(sum),
        }
    }

    /// Why this may be a slip as `owner`'s value for `field`.
    pub fn doubt(self, field: Field, owner: &Entity) -> Option<String> {
        let number = self.number;
        match self.passed_limit(field, owner) {
            Some(limit) if number < limit => Some(format!("{field} {number} is kept as typed, but is below {limit}")),
            Some(limit) => Some(format!("{field} {number} is kept as typed, but is over the maximum of {limit}")),
            None => number_of(owner, Field::Hp)
                .filter(|hp| field == Field::MaxHp && *hp > number)
                .map(|hp| format!("hp is still {hp}, which is over the new maximum")),
        }
    }

    fn passed_limit(self, field: Field, owner: &Entity) -> Option<i64> {
        let own_maximum = || Some(Amount::read(self.unit.trim_start().strip_prefix('/')?.trim_start())?.number);
        match field {
            Field::Hp | Field::MaxHp | Field::Gold if self.number < 0 => Some(0),
            Field::Hp => own_maximum().or_else(|| number_of(owner, Field::MaxHp)).filter(|most| self.number > *most),
            _ => None,
        }
    }
}

fn number_of(owner: &Entity, field: Field) -> Option<i64> {
    Some(Amount::read(&owner.text(field)?)?.number)
}

impl fmt::Display for Amount<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.number, self.unit)
    }
}
