//! Splits text into words and marks, setting markdown aside.

use super::Span;
use super::fold::{fold, is_apostrophe, word_end};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Lower,
    Title,
    Upper,
    /// A word of a script that has no capitals.
    Caseless,
    Number,
    Mark,
}

/// What follows a word's apostrophe.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clitic {
    None,
    /// A possessive, "is" or "has".
    S,
    Be,
    Have,
    Will,
    Would,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emphasis {
    None,
    Italic,
    Bold,
    Code,
}

#[derive(Debug, Clone)]
pub struct Token {
    /// Bytes in the original, without the clitic.
    pub span: Span,
    /// Folded, without the clitic.
    pub key: String,
    pub shape: Shape,
    pub clitic: Clitic,
    pub emphasis: Emphasis,
    /// Joined to the word before by a hyphen or underscore.
    pub joined: bool,
    /// Stands where any word would take a capital.
    pub opens: bool,
    pub sentence: usize,
    /// The quotation that holds this token, if it is speech.
    pub quote: Option<usize>,
}

impl Token {
    pub fn is_word(&self) -> bool {
        self.shape != Shape::Mark
    }

    pub fn is_capitalised(&self) -> bool {
        matches!(self.shape, Shape::Title | Shape::Upper)
    }

    pub fn is_narration(&self) -> bool {
        self.quote.is_none()
    }

    pub fn is(&self, keys: &[&str]) -> bool {
        keys.contains(&self.key.as_str())
    }
}

/// Appends the tokens of `text[line]`.
pub(super) fn scan(text: &str, line: Span, tokens: &mut Vec<Token>) {
    let text = &text[..line.end];
    let (mut italic, mut bold, mut code, mut joined) = (false, false, false, false);
    let mut at = line.start;
    while let Some(c) = text[at..].chars().next() {
        if c == ' ' {
            at += 1;
            continue;
        }
        let rest = &text[at..];
        let end = word_end(text, at);
        let emphasis = match (code, bold, italic) {
            (true, ..) => Emphasis::Code,
            (_, true, _) => Emphasis::Bold,
            (.., true) => Emphasis::Italic,
            _ => Emphasis::None,
        };
        let token = |span: Span, key: String, shape| Token {
            span,
            key,
            shape,
            clitic: Clitic::None,
            emphasis,
            joined: false,
            opens: false,
            sentence: 0,
            quote: None,
        };
        if end > at {
            let (word, clitic) = split_clitic(&text[at..end]);
            tokens.push(Token { clitic, joined, ..token(at..at + word.len(), fold(word), shape(word)) });
            let mut after = text[end..].chars();
            joined = matches!(after.next(), Some('-' | '_')) && after.next().is_some_and(char::is_alphanumeric);
            at = end + usize::from(joined);
            continue;
        }
        // A possessive may follow markup, as in `**Ann**'s`.
        if let Some(after) = rest.strip_prefix(is_apostrophe).and_then(|r| r.strip_prefix('s'))
            && text[..at].ends_with(['*', ']', '_'])
            && !after.starts_with(char::is_alphanumeric)
        {
            if let Some(owner) = tokens.last_mut() {
                owner.clitic = Clitic::S;
            }
            at = text.len() - after.len();
            continue;
        }
        let length = if let Some(length) = unseen(rest) {
            length
        } else if rest.starts_with("**") || rest.starts_with("__") {
            bold = !bold;
            2
        } else if rest.starts_with("...") || rest.starts_with("--") {
            let length = rest.len() - rest.trim_start_matches(c).len();
            let key = if c == '.' { "…" } else { "—" };
            tokens.push(token(at..at + length, key.to_owned(), Shape::Mark));
            length
        } else {
            match c {
                '*' | '_' => italic = !italic,
                '`' => code = !code,
                '\\' | '~' => {}
                _ if c.is_whitespace() => {}
                _ => tokens.push(token(at..at + c.len_utf8(), mark_key(c), Shape::Mark)),
            }
            c.len_utf8()
        };
        at += length;
    }
}

fn mark_key(c: char) -> String {
    match c {
        '“' | '”' | '„' | '«' | '»' | '「' | '」' => '"',
        '–' | '-' => '—',
        '。' => '.',
        '？' => '?',
        '！' => '!',
        _ if is_apostrophe(c) => '\'',
        _ => c,
    }
    .to_string()
}

/// The length of link punctuation, hidden targets and colour codes, which a reader never sees.
fn unseen(rest: &str) -> Option<usize> {
    let near = &rest[..rest.floor_char_boundary(300)];
    if near.starts_with("[[") {
        let inside = &near[..near.find("]]")?];
        Some(inside.find('|').map_or(2, |bar| bar + 1))
    } else if near.starts_with("\x1b[") {
        near.find(|c: char| c.is_ascii_alphabetic()).map(|end| end + 1)
    } else if near.starts_with("](") {
        near.find(')').map(|close| close + 1)
    } else {
        near.starts_with("]]").then_some(2)
    }
}

fn split_clitic(word: &str) -> (&str, Clitic) {
    let Some((base, ending)) = word.rsplit_once(is_apostrophe) else {
        return (word, Clitic::None);
    };
    match ending.to_ascii_lowercase().as_str() {
        _ if base.is_empty() => (word, Clitic::None),
        "s" => (base, Clitic::S),
        "m" | "re" => (base, Clitic::Be),
        "ve" => (base, Clitic::Have),
        "ll" => (base, Clitic::Will),
        "d" => (base, Clitic::Would),
        _ => (word, Clitic::None),
    }
}

fn shape(word: &str) -> Shape {
    let mut chars = word.chars();
    match chars.next() {
        Some(first) if first.is_numeric() => Shape::Number,
        Some(first) if first.is_uppercase() => {
            if word.len() > first.len_utf8() && !chars.any(char::is_lowercase) {
                Shape::Upper
            } else {
                Shape::Title
            }
        }
        // "d'Avenir" is capitalised where it counts.
        Some(first) if first.is_lowercase() => match word.split_once(is_apostrophe) {
            Some((_, rest)) if rest.starts_with(char::is_uppercase) => Shape::Title,
            _ => Shape::Lower,
        },
        _ => Shape::Caseless,
    }
}
