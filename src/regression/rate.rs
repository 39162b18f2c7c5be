//! A pass rate, and how far a small sample can be trusted.

use std::fmt;

use serde::Serialize;

/// The normal quantile for 95%.
const Z: f64 = 1.959_963_984_540_054;

/// A share with its 95% Wilson score interval.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Rate {
    pub passed: usize,
    pub total: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

/// One rate less another, with Newcombe's 95% interval.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Difference {
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    /// `None` of no trials.
    pub fn of(trials: impl IntoIterator<Item = bool>) -> Option<Self> {
        let count = |(passed, total), has_passed| (passed + usize::from(has_passed), total + 1);
        let (passed, total) = Some(trials.into_iter().fold((0, 0), count)).filter(|(_, total)| *total > 0)?;
        let (rate, n) = (passed as f64 / total as f64, total as f64);
        let (centre, scale) = (rate + Z * Z / (2.0 * n), 1.0 + Z * Z / n);
        let margin = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let (low, high) = (((centre - margin) / scale).clamp(0.0, rate), ((centre + margin) / scale).clamp(rate, 1.0));
        Some(Self { passed, total, rate, low, high })
    }

    pub(super) fn less(self, other: Self) -> Difference {
        let rate = self.rate - other.rate;
        Difference {
            rate,
            low: rate - (self.rate - self.low).hypot(other.high - other.rate),
            high: rate + (self.high - self.rate).hypot(other.rate - other.low),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [rate, low, high] = [self.rate, self.low, self.high].map(|share| share * 100.0);
        write!(f, "{}/{}, {rate:.0}% ({low:.0}% to {high:.0}%)", self.passed, self.total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_are_where_the_score_test_just_rejects() {
        for (passed, total) in [(1, 20), (56, 70), (19, 20)] {
            let found = Rate::of((0..total).map(|n| n < passed)).unwrap();
            for bound in [found.low, found.high] {
                let score = (found.rate - bound).abs() / (bound * (1.0 - bound) / f64::from(total)).sqrt();
                assert!((score - Z).abs() < 1e-9, "{found:?}");
            }
        }
        assert_eq!(Rate::of([false; 20]).unwrap().to_string(), "0/20, 0% (0% to 16%)");
    }
}
