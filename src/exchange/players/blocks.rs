//! Finds the bytes of a note's body that hold unrevealed secrets.
//!
//! The reader gives each block's first line. A block is taken to run to the next, so that
//! pictures and code go with the secret that they stand under.

use std::collections::{BTreeMap, HashSet};

use super::cut::{is_gap, with_its_space};
use super::layout::{self, Layout, bytes};
use super::note::Original;
use super::sentences::{balanced, secret_spans};
use crate::campaign::holds_secret;
use crate::campaign::marking::secret_blocks;
use crate::text::Span;
use crate::vault::edit::{Line, Lines, end_of_words};
use crate::vault::{self, Block, Body, Form, is_only_a_mark};

struct Page<'a> {
    note: &'a Original<'a>,
    /// The body with its comments blanked.
    lines: Lines<'a>,
    layout: Layout,
    /// How many lines of the note come before the body.
    above: usize,
}

/// The blocks that start on one line, each with whether it is secret.
type Group = Vec<(Block, bool)>;

pub(super) fn cuts(note: &Original, body: &str, above: usize) -> Vec<Span> {
    let (shown, stretches) = vault::set_aside(body);
    let lines = Lines::of(&shown);
    let page = Page { note, layout: Layout::read(&lines), lines, above };
    let groups = page.groups(body);
    let mut cuts = Vec::new();
    for (at, (start, group)) in groups.iter().enumerate() {
        let later = groups.get(at + 1..).unwrap_or_default();
        let own = page.lines.within(*start..later.first().map_or(page.lines.end(), |(next, _)| *next));
        cuts.extend(page.marked(group, own, later));
        cuts.extend(page.sentences(group, own));
    }
    for table in &page.layout.tables {
        cuts.extend(layout::table_cuts(note, &shown, page.lines.within(table.clone()), above));
    }
    let code = page.layout.code.iter().map(|code| page.lines.within(code.clone()));
    cuts.extend(code.filter(|code| !note.is_all_told() && layout::is_secret_code(code)).map(bytes));
    // No reader sees a comment of any kind, so none is missed, and any may be the game master's.
    let is_told = |inside: &Span| {
        let line = above + page.lines.at(inside.start).map_or(0, |line| line.number);
        let text: Vec<&str> = body.get(inside.clone()).unwrap_or_default().lines().map(str::trim_start).collect();
        let blocks = Body::read(&text.join("\n"), 0).blocks;
        (note.is_all_told() || !blocks.is_empty()) && blocks.iter().all(|block| note.is_told(&block.text, line))
    };
    let hidden = stretches.into_iter().filter(|stretch| !stretch.secret.as_ref().is_some_and(is_told));
    cuts.extend(hidden.map(|stretch| with_its_space(body, stretch.whole)));
    cuts.extend(page.stranded_definitions(&cuts));
    cuts
}

/// "Secrets" and "GM Notes" may stay above a revealed secret, but not "The Duke's Secret Son".
fn is_plain_title(block: &Block) -> bool {
    let is_title = matches!(block.form, Form::Heading(_) | Form::Callout) || block.text.is_empty();
    is_title && is_only_a_mark(&format!("{} {}", block.label.as_deref().unwrap_or_default(), block.text))
}

impl Page<'_> {
    fn groups(&self, body: &str) -> Vec<(usize, Group)> {
        let (entity, settings) = (self.note.note.entities.first(), &self.note.campaign.settings);
        let (name, is_hidden) = entity.map_or(("", false), |entity| (&entity.name, entity.is_secret));
        let blocks = Body::read(body, 0).blocks;
        let taken: HashSet<usize> = blocks.iter().filter(|it| it.form != Form::Hidden).map(|it| it.line).collect();
        let first = taken.iter().min().copied().unwrap_or(usize::MAX);
        let is_needed = |probe: &&Block| !taken.contains(&probe.line);
        let (opening, probes): (Vec<Block>, Vec<Block>) =
            self.layout.probes.iter().filter(is_needed).cloned().partition(|probe| probe.line < first);
        let mut probed = [blocks.clone(), probes].concat();
        probed.sort_by_key(|block| block.line);
        // A probe may end a scope, so the note's own blocks are placed without any.
        let probed = secret_blocks(probed, name, settings).filter(|(block, _)| !taken.contains(&block.line));
        let all = secret_blocks(blocks, name, settings).chain(probed).chain(opening.into_iter().map(|it| (it, false)));
        let mut groups: BTreeMap<usize, Group> = BTreeMap::new();
        for (block, is_secret) in all.filter(|(block, _)| block.form != Form::Hidden) {
            let is_title = matches!(block.form, Form::Heading(_) | Form::Callout);
            let is_secret = is_secret || is_hidden || (is_title && holds_secret(&block.text));
            groups.entry(block.line).or_default().push((block, is_secret));
        }
        groups.into_iter().collect()
    }

    fn is_told(&self, text: &str, line: usize) -> bool {
        self.note.is_told(text, self.above + line)
    }

    /// What to cut of a group's lines for standing under a mark of secrecy.
    fn marked(&self, group: &Group, own: &[Line], later: &[(usize, Group)]) -> Option<Span> {
        let untold = group.iter().position(|(block, is_secret)| *is_secret && !self.is_told(&block.text, block.line));
        let Some((at, (block, _))) = untold.and_then(|at| Some((at, group.get(at)?))) else {
            // What follows a revealed paragraph has not been revealed with it.
            let is_alone = group.iter().any(|(_, is_secret)| *is_secret) && !self.note.is_all_told();
            let gap = own.iter().position(|line| is_gap(line.text)).filter(|_| is_alone)?;
            return own.get(gap..).filter(|rest| !rest.iter().all(|line| is_gap(line.text))).map(bytes);
        };
        let ends = |next: &Block| match (block.form, next.form) {
            (Form::Heading(own), Form::Heading(next)) => next <= own,
            (Form::Heading(_), _) => false,
            (_, form) => next.quoted < block.quoted || matches!(form, Form::Heading(_) | Form::Callout),
        };
        let mut under =
            later.iter().flat_map(|(_, group)| group).take_while(|(next, is_secret)| *is_secret && !ends(next));
        if is_plain_title(block) && under.any(|(next, _)| self.is_told(&next.text, next.line)) {
            return own.get(1..).filter(|rest| !rest.iter().all(|line| is_gap(line.text))).map(bytes);
        }
        // Of `**Race:** Elf | **Secret:** a spy`, the first part stays.
        let line = own.first()?;
        let label = block.label.as_deref().filter(|_| at > 0 && !self.layout.holds(line.number));
        let before = label.and_then(|label| line.text.split_once(label)).map_or("", |(before, _)| before);
        let before = before.trim_end_matches(['*', '_', '[', '(']).trim_end_matches([' ', '|', ',', ';', '·', '-']);
        Some(line.start + before.len()..bytes(own).end)
    }

    /// The "secretly" sentences in a group's lines.
    fn sentences(&self, group: &Group, own: &[Line]) -> Vec<Span> {
        if group.iter().any(|(_, is_secret)| *is_secret) {
            return Vec::new();
        }
        let is_prose = |line: &Line| !is_gap(line.text) && !self.layout.holds(line.number);
        let mut cuts = Vec::new();
        for paragraph in own.split(|line| !is_prose(line)) {
            let Some(first) = paragraph.first() else { continue };
            let flat: String = paragraph.iter().map(flattened).collect();
            let spans = secret_spans(&flat, |sentence| self.is_told(sentence, first.number));
            let spans = spans.into_iter().flat_map(|span| balanced(&flat, span));
            cuts.extend(spans.map(|span| first.start + span.start..first.start + span.end));
        }
        // Markup can divide sentences otherwise than the reader does. Then the whole block goes.
        let cut: String = cuts.iter().filter_map(|span| self.lines.text.get(span.clone())).collect();
        let is_missed = |(block, _): &(Block, bool)| {
            let spans = secret_spans(&block.text, |sentence| self.is_told(sentence, block.line));
            let mut secrets = spans.into_iter().filter_map(|span| block.text.get(span));
            !self.layout.holds(block.line) && secrets.any(|secret| end_of_words(&cut, 0, secret).is_none())
        };
        if group.iter().any(is_missed) { vec![bytes(own)] } else { cuts }
    }

    /// Link definitions that only the text being cut refers to, and footnotes to what the reader does not withhold.
    fn stranded_definitions(&self, cuts: &[Span]) -> Vec<Span> {
        let lines = self.lines.within(1..self.lines.end());
        let stranded = |(at, line): (usize, &Line)| {
            let (mark, _) = line.text.split_once("]:").filter(|_| line.text.starts_with('[') && !cuts.is_empty())?;
            let mark = format!("{mark}]");
            let mut uses =
                self.lines.text.match_indices(&mark).map(|(at, _)| at).filter(|at| *at != line.start).peekable();
            let is_stranded = uses.peek().is_some()
                && uses.all(|at| cuts.iter().any(|cut| cut.contains(&at)))
                && !self.is_told(line.text, line.number);
            let goes_on = |next: &&Line| !next.is_blank() && !next.text.starts_with(['[', '#']);
            let length = lines.get(at + 1..)?.iter().take_while(goes_on).count();
            lines.get(at..=at + length).filter(|_| is_stranded).map(bytes)
        };
        lines.iter().enumerate().filter_map(stranded).collect()
    }
}

/// A line of the same length in bytes, with spaces for its margin, its comments and its ending.
fn flattened(line: &Line) -> String {
    let margin = line.bullet().unwrap_or_default();
    let words = line.text.strip_prefix(margin).unwrap_or(line.text).trim_start_matches([' ', '\t', '>']);
    let words = ["[ ] ", "[x] "].into_iter().find_map(|tick| words.strip_prefix(tick)).unwrap_or(words);
    let spaces = |count| " ".repeat(count);
    spaces(line.text.len() - words.len())
        + &words.replace(|c: char| c.is_ascii_control(), " ")
        + &spaces(line.next - line.end())
}
