//! Takes running heads and page numbers off the pages.

use std::collections::HashMap;

use super::PrintedLine;
use super::forms::{ends_sentence, is_stat_line};
use crate::text::fold_phrase;
use crate::text::vocabulary::{MODULE_DIVISIONS, MODULE_NUMBERS};

/// How many lines at the top and at the foot of a page may be furniture.
const EDGE: usize = 2;

/// What stays the same from page to page.
fn wording(line: &PrintedLine) -> String {
    let phrase = fold_phrase(&line.text);
    let is_counter = |word: &&str| word.parse::<u32>().is_ok() || matches!(*word, "page" | "of");
    phrase.split(' ').filter(|word| !is_counter(word)).collect::<Vec<_>>().join(" ")
}

/// The indexes of a page's outermost lines.
fn edges(page: &[PrintedLine]) -> Vec<usize> {
    let mut order: Vec<(usize, &PrintedLine)> = page.iter().enumerate().collect();
    order.sort_by(|(_, a), (_, b)| a.y.total_cmp(&b.y));
    let is_outer = |rank: usize| rank < EDGE || rank + EDGE >= page.len();
    order.into_iter().enumerate().filter(|(rank, _)| is_outer(*rank)).map(|(_, (index, _))| index).collect()
}

pub(super) fn strip(pages: Vec<Vec<PrintedLine>>, body_size: f64) -> Vec<PrintedLine> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for page in &pages {
        for line in edges(page).into_iter().filter_map(|index| page.get(index)) {
            *counts.entry(wording(line)).or_default() += 1;
        }
    }
    let total = pages.len();
    let is_furniture = |line: &PrintedLine| {
        let wording = wording(line);
        let count = counts.get(&wording).copied().unwrap_or(0);
        let is_number = wording.is_empty() || (MODULE_NUMBERS.has(&wording) && !ends_sentence(&line.text));
        // A chapter's own head is on a few pages only, and so, by chance, is a line of the text.
        let recurs = count >= 2 && (count * 2 > total || line.size < body_size) && !is_stat_line(&line.text);
        is_number || (recurs && line.size <= body_size * 1.1 && !MODULE_DIVISIONS.has(&wording))
    };
    let body = |page: Vec<PrintedLine>| {
        let outer = if total > 1 { edges(&page) } else { Vec::new() };
        let kept =
            page.into_iter().enumerate().filter(move |(index, line)| !(outer.contains(index) && is_furniture(line)));
        kept.map(|(_, line)| line)
    };
    pages.into_iter().flat_map(body).collect()
}
