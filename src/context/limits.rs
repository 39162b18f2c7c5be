//! The template engine limits brackets and blocks, but a long chain of operators or of `elif`s
//! overflows its stack.

use crate::text::Position;
use crate::vault::Problem;

const LONGEST_TAG: usize = 500;
const MOST_BRANCHES: usize = 100;

/// Each opening is measured by itself, so no comment or string can hide the tag that follows it.
pub(super) fn check(name: &str, source: &str) -> Result<(), Problem> {
    let mut branches = 0;
    for (at, _) in source.match_indices('{') {
        let Some(tag) = source.get(at..).filter(|tag| tag.starts_with("{{") || tag.starts_with("{%")) else { continue };
        let keyword = tag.trim_start_matches('{').strip_prefix('%').unwrap_or_default();
        branches += usize::from(keyword.trim_start_matches(['-', '+']).trim_start().starts_with("elif"));
        let fault = if !ends_in_time(tag) {
            format!("this tag is over the limit of {LONGEST_TAG} bytes; close it, or split it with `set`")
        } else if branches > MOST_BRANCHES {
            format!("this template is over the limit of {MOST_BRANCHES} `elif`s; use fewer")
        } else {
            continue;
        };
        return Err(Problem::new(format!("prompts/{name}"), Some(Position::START.advance(source, at).line), fault));
    }
    Ok(())
}

fn ends_in_time(tag: &str) -> bool {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let closes = |byte: u8| {
        match (quote, byte) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    tag.len() <= LONGEST_TAG || tag.bytes().take(LONGEST_TAG).any(closes)
}
