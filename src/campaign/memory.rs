//! The summaries in transcripts. They can be searched, but are no evidence of canon.

use super::secrets::split_sentences;
use crate::vault::{Frontmatter, unescaped, without_comments};

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Memory {
    pub text: String,
    pub line: usize,
}

pub(super) fn read(text: &str, front: &Frontmatter) -> Vec<Memory> {
    if !front.is_transcript() {
        return Vec::new();
    }
    let shown = without_comments(text);
    let lines: Vec<&str> = shown.lines().collect();
    let memory = |at: usize| {
        let body: Vec<&str> = lines[at + 1..].iter().map_while(|line| line.strip_prefix('>')).map(str::trim).collect();
        Memory { text: split_sentences(&unescaped(&body.join(" "))).0, line: at + 1 }
    };
    (0..lines.len()).filter(|at| lines[*at].starts_with("> [!summary]")).map(memory).collect()
}
