//! Takes a change out of a note that may have been edited elsewhere since.

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::Write;
use crate::text::Span;
use crate::vault::Problem;

/// The write that takes `write` back from a note that `now` holds this text.
pub(super) fn of(write: &Write, now: Option<String>) -> Result<Write, Problem> {
    let refuse = |line, what: &str| {
        let message =
            format!("{what} since that change, so nothing was undone; undo later changes first, or edit it by hand");
        Problem::new(&write.path, line, message)
    };
    let after = match (&write.before, &write.after, &now) {
        _ if now == write.after || now == write.before => write.before.clone(),
        (Some(before), Some(after), Some(now)) => {
            Some(merge(before, after, now).map_err(|line| refuse(Some(line), "this part has been edited"))?)
        }
        (_, _, None) => return Err(refuse(None, "the note has been moved or deleted")),
        _ => return Err(refuse(None, "the note has been edited")),
    };
    Ok(Write { path: write.path.clone(), before: now, after })
}

/// `now` without what turned `before` into `after`, or the line at which the two edits meet.
fn merge(before: &str, after: &str, now: &str) -> Result<String, usize> {
    let [before, after, now] = [before, after, now].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    // A last line gains an ending when something is added below it, and is still the same line.
    let [bare_after, bare_now] = [&after, &now].map(|lines| lines.iter().map(|line| bare(line)).collect::<Vec<_>>());
    let since = capture_diff_slices(Algorithm::Patience, &bare_after, &bare_now);
    let mut merged: Vec<String> = now.iter().map(|line| (*line).to_owned()).collect();
    for hunk in capture_diff_slices(Algorithm::Patience, &after, &before).iter().rev() {
        let (tag, ours, theirs) = hunk.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let line = ours.start + 1;
        let found = find(&since, &ours, after.len()).ok_or(line)?;
        if found.end > merged.len() || !stands_alone(&bare_after, &ours, &bare_now, &found) {
            return Err(line);
        }
        merged.splice(found, before.get(theirs).ok_or(line)?.iter().map(|old| (*old).to_owned()));
    }
    let ending = if now.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    merged.iter_mut().rev().skip(1).filter(|line| !line.ends_with('\n')).for_each(|line| line.push_str(ending));
    Ok(merged.concat())
}

fn bare(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
}

/// Where untouched lines stand now. The gap left by removed lines needs both its neighbours.
fn find(since: &[DiffOp], lines: &Span, total: usize) -> Option<Span> {
    let needed = if lines.is_empty() { lines.start.saturating_sub(1)..total.min(lines.end + 1) } else { lines.clone() };
    let mut blocks = since.iter().map(DiffOp::as_tag_tuple);
    let (_, old, new) =
        blocks.find(|(tag, old, _)| *tag == DiffTag::Equal && old.start <= needed.start && needed.end <= old.end)?;
    Some(lines.start - old.start + new.start..lines.end - old.start + new.start)
}

/// Whether the lines are surely the same ones, and nothing written since hangs on them.
fn stands_alone(after: &[&str], ours: &Span, now: &[&str], found: &Span) -> bool {
    let own = after.get(ours.clone()).unwrap_or_default();
    let is_heading = |line: &&str| line.starts_with('#');
    let Some(first) = own.iter().find(|line| !line.trim().is_empty()) else { return true };
    // `**Status:** dead` may stand under many names.
    let is_repeated = [after, now].iter().any(|lines| lines.iter().filter(|line| *line == first).count() > 1);
    let heading = |lines: &[&str], at| lines.iter().take(at).copied().rfind(is_heading).map(str::to_owned);
    if is_repeated && heading(after, ours.start) != heading(now, found.start) {
        return false;
    }
    let next =
        |lines: &[&str], at| lines.iter().skip(at).find(|line| !line.trim().is_empty()).map(|line| (*line).to_owned());
    let Some(new) = next(now, found.end).filter(|new| Some(new) != next(after, ours.end).as_ref()) else { return true };
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
    let level = |line: &str| line.len() - line.trim_start_matches('#').len();
    match own.iter().copied().filter(is_heading).map(level).min() {
        Some(top) => (1..=top).contains(&level(&new)),
        None => new == "---" || depth(&new) <= depth(first),
    }
}
