//! The opening words of a line, where they are set apart from the rest.

use crate::text::ByteSet;

/// In words. Before a colon, anything longer is prose.
const LONGEST: usize = 5;
const ENCLOSED: [(&str, &str); 9] = [
    ("***", "***"),
    ("**", "**"),
    ("__", "__"),
    ("==", "=="),
    ("*", "*"),
    ("_", "_"),
    ("[[", "]]"),
    ("[", "]"),
    ("(", ")"),
];
const DIVIDERS: [&str; 11] = [":", "：", " // ", " - ", " – ", " — ", "—", " = ", " -> ", " > ", " → "];

pub(super) struct Label<'t> {
    pub title: &'t str,
    pub rest: &'t str,
    /// It may as well be prose, so as a mark it must be a cue and no more.
    pub is_slight: bool,
}

impl<'t> Label<'t> {
    pub fn of(line: &'t str) -> Option<Self> {
        let line = line.trim_start_matches(|c: char| !c.is_alphanumeric() && !"*_=[({#\"“".contains(c));
        match ENCLOSED.into_iter().find_map(|(open, close)| Some((open, line.strip_prefix(open)?.split_once(close)?))) {
            Some((open, (title, rest))) => Self::enclosed(open, title, rest),
            None => Self::divided(line),
        }
    }

    /// One that is plainly a label.
    pub fn firm(line: &'t str) -> Option<Self> {
        Self::of(line).filter(|label| !label.is_slight)
    }

    fn enclosed(open: &str, title: &'t str, rest: &'t str) -> Option<Self> {
        // `[DM only: ...]` is an aside, `[secrets](...)` a link, and `[!gm]` a callout.
        let is_other = match open {
            "[" | "(" => title.contains(':') || title.starts_with(['^', '!', '\\']) || rest.starts_with('('),
            _ => title.starts_with(['[', '(']) && title.contains(": "),
        };
        let is_prose =
            title.contains(". ") || rest.is_empty() && title.ends_with('.') && title.split(' ').count() > LONGEST;
        let is_title =
            rest.is_empty() || rest.trim_start().starts_with([':', '-', '–', '—']) || title.ends_with([':', '.']);
        let is_slight = open != "[" && (!is_title || is_prose || open == "[[" || open == "(");
        // The emphasis may be on all of the line, label and all.
        let inner = is_prose.then(|| Self::divided(title)).flatten();
        inner.or(Some(Self { title, rest: rest.trim_start_matches([':', ' ']), is_slight })).filter(|_| !is_other)
    }

    fn divided(line: &'t str) -> Option<Self> {
        // Each divider has one of these, and most lines have none.
        const { ByteSet::of(":/-=>：–") }.find(line)?;
        let (title, rest) = DIVIDERS
            .into_iter()
            .filter(|it| line.contains(it))
            .filter_map(|it| line.split_once(it))
            .min_by_key(|(title, _)| title.len())?;
        let is_balanced = title.matches(['(', '[']).count() == title.matches([')', ']']).count();
        let is_label = is_balanced && !title.contains(['"', '“']) && !title.contains(". ") && !rest.starts_with("//");
        let is_slight =
            title.split_whitespace().count() > LONGEST || title.contains(',') || !line[title.len()..].starts_with(':');
        is_label.then(|| Self { title, rest: rest.trim_start_matches([':', ' ']), is_slight })
    }
}
