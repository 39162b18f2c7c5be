//! An audit's findings, in and against a baseline.

use super::Session;
use crate::regression::baseline::{Baseline, Known};
use crate::text::clip;

pub fn baseline_of(sessions: &[Session]) -> Baseline {
    Baseline::new(sessions.iter().flat_map(|session| {
        session.turns.iter().flat_map(|turn| &turn.findings).map(|noted| Known {
            path: session.source.path.clone(),
            rule: noted.finding.rule.name().to_owned(),
            fingerprint: noted.fingerprint.clone(),
            text: (!noted.spoils).then(|| clip(&noted.finding.text, 80)),
        })
    }))
}

/// Marks the findings that a baseline holds. Returns how many of its entries for these sessions no longer
/// occur, leaving out a judge's, which come and go.
pub fn excuse(baseline: &Baseline, sessions: &mut [Session]) -> usize {
    let mut excuses = baseline.excuses();
    for Session { source, turns, .. } in sessions.iter_mut() {
        for noted in turns.iter_mut().flat_map(|turn| &mut turn.findings) {
            noted.is_new &= !excuses.take(&source.path, &noted.fingerprint);
        }
    }
    let is_audited = |known: &&Known| sessions.iter().any(|it| it.source.path == known.path);
    excuses.unused().filter(is_audited).filter(|known| !known.rule.starts_with("judge-")).count()
}
