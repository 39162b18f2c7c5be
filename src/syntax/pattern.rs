//! Patterns over words and their parts of speech, kept in data files with their examples.
//!
//! A set of patterns is a section, `[name]`, and matches if any of its lines does. A line says what
//! stands around some tokens, which are written `@`. It never reaches beyond their sentence.
//!
//! | Written | Matches |
//! |---|---|
//! | `word` | That word or mark |
//! | `NOUN` | One of [`Class`] |
//! | `$list`, `$list.group` | An entry of a word list, in any inflection; with `=`, as it is listed |
//! | `a\|b`, `a&b`, `!a` | Either, both, anything else. The edge of the sentence passes `!a`. |
//! | `a?`, `a*` | At most one; at most six |
//! | `@a` | The tokens, if the last of them matches `a` |
//!
//! A line that starts with `+ ` must match, and one that starts with `- ` must not, with `<` and `>`
//! round the tokens. `cargo test` runs them.

use std::sync::OnceLock;

use super::{Form, Sort, Syntax, Tag};
use crate::text::vocabulary::{self, FUNCTION_WORDS};
use crate::text::{Clitic, Emphasis, List, Shape, Span, is_ordinary};

const MOST_REPEATS: usize = 6;
const LONGEST_ENTRY: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE")]
enum Class {
    Any,
    /// No token: the start or end of the sentence.
    Edge,
    Word,
    /// A word that is not there for the grammar alone.
    Content,
    Lower,
    Capital,
    Digits,
    /// The dictionary lacks it.
    Strange,
    Italic,
    Bold,
    /// It follows a hyphen.
    Joined,
    /// It has `'s` or another clitic.
    Clitic,
    /// Any word would have a capital there.
    Opens,
    Speech,
    Person,
    Plural,
    Verb,
    Finite,
    Gerund,
    Participle,
    Be,
}

#[derive(Clone, Copy)]
enum Test {
    Key(&'static str),
    Class(Class),
    Tag(Tag),
    Listed { list: &'static List, group: Option<&'static str>, is_exact: bool },
}

/// Any one of several sets of tests, each of which must pass or fail as its flag says.
struct Element {
    choices: Vec<Vec<(Test, bool)>>,
    repeats: std::ops::RangeInclusive<usize>,
}

struct Alternative {
    /// Nearest first.
    before: Vec<Element>,
    own: Option<Element>,
    after: Vec<Element>,
}

pub struct Pattern {
    file: &'static str,
    section: &'static str,
    lines: OnceLock<Vec<Alternative>>,
}

impl Test {
    fn parse(text: &'static str) -> Option<Self> {
        if let Some(name) = text.strip_prefix(['$', '=']).filter(|name| !name.is_empty()) {
            let (name, group) = name.split_once('.').map_or((name, None), |(name, group)| (name, Some(group)));
            Some(Self::Listed { list: vocabulary::named(name)?, group, is_exact: text.starts_with('=') })
        } else if text.starts_with(|c: char| c.is_ascii_uppercase()) {
            text.parse().map(Self::Class).or_else(|_| text.to_lowercase().parse().map(Self::Tag)).ok()
        } else {
            Some(Self::Key(text))
        }
    }

    /// `tokens` is one token, or several for an entry of a list.
    fn passes(self, syntax: &Syntax, tokens: &Span) -> bool {
        let (at, token, word) = (tokens.start, &syntax.prose.tokens[tokens.start], syntax.word(tokens.start));
        match self {
            Self::Listed { list, group, is_exact } => {
                let tokens = &syntax.prose.tokens[tokens.clone()];
                let found = if is_exact { list.starts_exactly(tokens) } else { list.starts(tokens) };
                found.is_some_and(|(length, groups)| {
                    length == tokens.len() && group.is_none_or(|it| groups.contains(&it))
                })
            }
            _ if tokens.len() > 1 => false,
            Self::Key(key) => token.key == key,
            Self::Tag(tag) => word.tag == tag,
            Self::Class(class) => match class {
                Class::Any => true,
                Class::Edge => false,
                Class::Word => token.is_word(),
                Class::Content => token.is_word() && !FUNCTION_WORDS.has(&token.key),
                Class::Lower => token.shape == Shape::Lower,
                Class::Capital => token.is_capitalised(),
                Class::Digits => token.shape == Shape::Number,
                Class::Strange => token.is_word() && token.shape != Shape::Number && !is_ordinary(&token.key),
                Class::Italic => token.emphasis == Emphasis::Italic,
                Class::Bold => token.emphasis == Emphasis::Bold,
                Class::Joined => token.joined,
                Class::Clitic => token.clitic != Clitic::None,
                Class::Opens => token.opens,
                Class::Speech => !token.is_narration(),
                Class::Person => word.sort == Sort::Person,
                Class::Plural => word.is_plural,
                Class::Verb => matches!(word.tag, Tag::Verb(_)),
                Class::Finite => word.tag.is_finite(),
                Class::Gerund => word.tag == Tag::Verb(Form::Gerund),
                Class::Participle => word.tag == Tag::Verb(Form::Participle),
                Class::Be => syntax.lemma(at) == "be",
            },
        }
    }
}

impl Element {
    fn parse(text: &'static str) -> Option<Self> {
        let (text, repeats) = match text.split_at_checked(text.len().saturating_sub(1)) {
            Some((rest, "?")) if !rest.is_empty() && !rest.ends_with('|') => (rest, 0..=1),
            Some((rest, "*")) => (rest, 0..=MOST_REPEATS),
            _ => (text, 1..=1),
        };
        let test = |text: &'static str| match text.strip_prefix('!').filter(|rest| !rest.is_empty()) {
            Some(rest) => Some((Test::parse(rest)?, false)),
            None => Some((Test::parse(text)?, true)),
        };
        let choices = text.split('|').map(|choice| choice.split('&').map(test).collect()).collect::<Option<_>>()?;
        Some(Self { choices, repeats })
    }

    fn passes(&self, syntax: &Syntax, tokens: &Span) -> bool {
        let is_for_phrases = |choice: &[(Test, bool)]| matches!(choice, [(Test::Listed { .. }, true)]);
        let mut choices = self.choices.iter().filter(|choice| tokens.len() == 1 || is_for_phrases(choice));
        choices.any(|choice| choice.iter().all(|(test, wanted)| test.passes(syntax, tokens) == *wanted))
    }

    fn passes_edge(&self) -> bool {
        self.choices
            .iter()
            .any(|choice| choice.iter().all(|(test, wanted)| matches!(test, Test::Class(Class::Edge)) == *wanted))
    }
}

impl Alternative {
    fn parse(text: &'static str) -> Option<Self> {
        let (before, rest) = text.split_once('@')?;
        let (own, after) = rest.split_once(' ').unwrap_or((rest, ""));
        Some(Self {
            before: before.split_whitespace().rev().map(Element::parse).collect::<Option<_>>()?,
            own: if own.is_empty() { None } else { Some(Element::parse(own)?) },
            after: after.split_whitespace().map(Element::parse).collect::<Option<_>>()?,
        })
    }
}

/// Whether `elements` match from one end of `room`, the first having matched `done` times.
fn runs(syntax: &Syntax, elements: &[Element], done: usize, room: Span, is_forward: bool) -> bool {
    let Some((element, rest)) = elements.split_first() else { return true };
    let may_end = element.repeats.contains(&done) || room.is_empty() && element.passes_edge();
    let takes = |length: usize| {
        let (taken, left) = match is_forward {
            true => (room.start..room.start + length, room.start + length..room.end),
            false => (room.end - length..room.end, room.start..room.end - length),
        };
        element.passes(syntax, &taken) && runs(syntax, elements, done + 1, left, is_forward)
    };
    may_end && runs(syntax, rest, 0, room.clone(), is_forward)
        || done < *element.repeats.end() && (1..=room.len().min(LONGEST_ENTRY)).any(takes)
}

impl Pattern {
    pub const fn new(file: &'static str, section: &'static str) -> Self {
        Self { file, section, lines: OnceLock::new() }
    }

    fn section(&self) -> impl Iterator<Item = &'static str> {
        let header = format!("[{}]", self.section);
        let lines = self.file.lines().skip_while(move |line| *line != header).skip(1);
        lines.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with('#'))
    }

    fn written(&self) -> impl Iterator<Item = &'static str> {
        self.section().filter(|line| !line.starts_with("+ ") && !line.starts_with("- "))
    }

    pub fn matches(&self, syntax: &Syntax, tokens: &Span) -> bool {
        let Some(last) = tokens.clone().next_back().filter(|last| *last < syntax.prose.tokens.len()) else {
            return false;
        };
        let sentence = syntax.prose.sentence_at(tokens.start);
        self.lines.get_or_init(|| self.written().filter_map(Alternative::parse).collect()).iter().any(|line| {
            line.own.as_ref().is_none_or(|own| own.passes(syntax, &(last..last + 1)))
                && runs(syntax, &line.before, 0, sentence.start..tokens.start, false)
                && runs(syntax, &line.after, 0, tokens.end..sentence.end.max(tokens.end), true)
        })
    }

    pub fn matches_at(&self, syntax: &Syntax, at: usize) -> bool {
        self.matches(syntax, &(at..at + 1))
    }

    /// What is wrong with its lines and examples.
    #[cfg(test)]
    pub fn faults(&self) -> Vec<String> {
        let unread = self.written().filter(|line| Alternative::parse(line).is_none());
        let lacking = ["+ ", "- "].into_iter().filter(|sign| !self.section().any(|line| line.starts_with(sign)));
        let fails = |line: &&str| {
            let Some((sign @ ("+" | "-"), example)) = line.split_once(' ') else { return false };
            let Some((start, end)) = example.find('<').zip(example.find('>')) else { return true };
            let text = example.replace(['<', '>'], "");
            let syntax = Syntax::read(&text);
            let token = |byte: usize| syntax.prose.tokens.partition_point(|token| token.span.start < byte);
            self.matches(&syntax, &(token(start)..token(end - 1))) != (sign == "+")
        };
        unread
            .chain(lacking)
            .chain(self.section().filter(fails))
            .map(|line| format!("[{}] {line}", self.section))
            .collect()
    }
}

/// Declares each named section of a file as a static, with a test that runs their examples.
macro_rules! patterns {
    ($file:literal: $($name:ident $section:literal),* $(,)?) => {
        $(pub(super) static $name: $crate::syntax::Pattern = $crate::syntax::Pattern::new(include_str!($file), $section);)*

        #[test]
        fn each_pattern_agrees_with_its_examples() {
            assert_eq!([$($name.faults()),*].concat(), [""; 0]);
        }
    };
}
pub(crate) use patterns;
