//! The summaries in transcripts. They can be searched, but are no evidence of canon.

use crate::vault::visibility::blanked;
use crate::vault::{Page, unescaped};

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Memory {
    pub text: String,
    pub line: usize,
}

pub(super) fn read(text: &str, page: &Page) -> Vec<Memory> {
    let shown = blanked(text, page.marks.parts.iter().map(|mark| mark.span.clone()), b' ');
    let lines: Vec<&str> = shown.lines().collect();
    let memory = |at: usize| {
        let body: Vec<&str> = lines[at + 1..].iter().map_while(|line| line.strip_prefix('>')).map(str::trim).collect();
        Memory { text: unescaped(&body.join(" ")).split_whitespace().collect::<Vec<_>>().join(" "), line: at + 1 }
    };
    (0..lines.len()).filter(|at| lines[*at].starts_with("> [!summary]")).map(memory).collect()
}
