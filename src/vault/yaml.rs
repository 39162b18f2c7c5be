//! YAML within stated limits, and the lines that its keys stand on.

use serde_yaml::Value;

use super::Problem;
use crate::text::{fold_phrase, nearest};

const DEEPEST: usize = 64;
const LARGEST_EXPANSION: usize = 16 << 20;
/// In lines. Some keys are never found, as in JSON, and each would cost a search of the whole file.
const FARTHEST_KEY: usize = 1000;

#[derive(Debug)]
pub struct Error {
    pub line: Option<usize>,
    pub message: String,
}

pub fn parse(text: &str) -> Result<Value, Error> {
    check_limits(text)?;
    let described = |error: serde_yaml::Error| {
        let line = error.location().map(|at| at.line());
        let cause = line.and_then(|line| unseen_cause(text, line)).map_or_else(|| error.to_string(), str::to_owned);
        Error { line, message: format!("invalid YAML: {cause}") }
    };
    let mut value: Value = serde_yaml::from_str(text).map_err(described)?;
    value.apply_merge().map_err(described)?;
    Ok(value)
}

/// What pasting leaves on a line or the one above it, which the parser's own words do not name.
fn unseen_cause(text: &str, line: usize) -> Option<&'static str> {
    text.lines().take(line).skip(line.saturating_sub(2)).find_map(|line| match line.trim_start_matches(' ') {
        line if line.starts_with('\t') => Some("it is indented with a tab; use spaces"),
        line if line.starts_with("```") => Some("it is in a code fence; delete the ``` lines"),
        line if line.starts_with('\u{a0}') || line.contains(":\u{a0}") => {
            Some("it has a no-break space; type a plain one")
        }
        _ => None,
    })
}

/// The parser spends seconds on deep brackets and gigabytes on aliases before it refuses them.
fn check_limits(text: &str) -> Result<(), Error> {
    let mut depth = 0_usize;
    // Each anchor's name, with its size once the aliases inside it are expanded.
    let mut anchors = std::collections::HashMap::<&str, usize>::new();
    let mut open: Vec<(&str, usize)> = Vec::new();
    let mut expansion = 0_usize;
    for (index, line) in text.lines().enumerate() {
        let refuse = |message: String| Err(Error { line: Some(index + 1), message });
        for byte in line.bytes() {
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > DEEPEST {
                return refuse(format!(
                    "YAML is nested over the limit of {DEEPEST} levels; close or flatten its brackets"
                ));
            }
        }
        if !line.trim().is_empty() && depth == 0 {
            let is_item = line.trim_start().starts_with('-');
            open.retain(|(_, at)| {
                *at < indent(line)
                    || (*at == indent(line) && is_item)
                    || line.trim_end().ends_with([']', '}']) && !line.contains(':')
            });
        }
        let mut size = line.len();
        for word in line.split([' ', '\t', ',', '[', ']', '{', '}']) {
            if let Some(name) = word.strip_prefix('&').filter(|name| !name.is_empty()) {
                anchors.insert(name, line.len());
                open.truncate(DEEPEST);
                open.push((name, indent(line)));
            } else if let Some(repeated) = word.strip_prefix('*').and_then(|name| anchors.get(name)) {
                size = size.saturating_add(*repeated);
                // A parsed value takes far more room than its text.
                expansion = expansion.saturating_add(repeated.saturating_mul(8));
            }
        }
        for (name, _) in &open {
            anchors.entry(name).and_modify(|total| *total = total.saturating_add(size));
        }
        if expansion > LARGEST_EXPANSION {
            return refuse(
                "YAML aliases repeat over the limit of 2 MiB of text; write the values out or use fewer".to_owned(),
            );
        }
    }
    Ok(())
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// A value in a settings or suite file, which can say where it stands when it is wrong.
///
/// The parser keeps no positions, so lines are found again in the text.
#[derive(Clone)]
pub struct Node<'a> {
    pub value: &'a Value,
    /// In lower case with underscores, however it was typed.
    pub key: String,
    path: &'a str,
    lines: &'a [&'a str],
    /// The index of this value's first line.
    start: usize,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value, path: &'a str, lines: &'a [&'a str]) -> Self {
        Self { value, key: String::new(), path, lines, start: 0 }
    }

    pub fn line(&self) -> usize {
        self.start + 1
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.path, Some(self.line()), message)
    }

    fn expected(&self, what: &str) -> Problem {
        match self.key.as_str() {
            "" => self.problem(format!("expected {what}")),
            key => self.problem(format!("`{key}` takes {what}")),
        }
    }

    /// The entries of a mapping with any keys, each with its key as typed.
    pub fn pairs(&self) -> Result<Vec<(String, Self)>, Problem> {
        let mapping = match self.value {
            Value::Null => return Ok(Vec::new()),
            Value::Mapping(mapping) => mapping,
            _ => return Err(self.expected("`key: value` lines")),
        };
        let mut from = self.start;
        let pairs = mapping.iter().map(|(key, value)| {
            let typed = scalar(key).unwrap_or_default();
            let starts_with_key = |line: &&str| {
                let rest = line.trim_start_matches([' ', '-', '"', '\'']).strip_prefix(typed.as_str());
                rest.is_some_and(|rest| rest.trim_start_matches([' ', '"', '\'']).starts_with(':'))
            };
            let is_inline = self.lines.get(from).is_some_and(|line| line.contains('{') && line.contains(&typed));
            if !is_inline {
                from += self.lines.iter().skip(from).take(FARTHEST_KEY).position(starts_with_key).unwrap_or(0);
            }
            let key = fold_phrase(&typed).replace(' ', "_");
            (typed, Self { value, key, start: from, ..*self })
        });
        Ok(pairs.collect())
    }

    /// The entries of a mapping, each of whose keys must be one of `valid`, once.
    pub fn entries(&self, valid: &[&str]) -> Result<Vec<Self>, Problem> {
        let mut entries: Vec<Self> = Vec::new();
        for (typed, node) in self.pairs()? {
            if !valid.contains(&node.key.as_str()) {
                return Err(node.problem(unknown("key", &typed, valid)));
            }
            if entries.iter().any(|entry| entry.key == node.key) {
                return Err(node.problem(format!("`{}` is given twice; keep one", node.key)));
            }
            entries.push(node);
        }
        Ok(entries)
    }

    /// The items of a list. A lone value counts as a list of one.
    pub fn items(&self) -> Vec<Self> {
        let values = match self.value {
            Value::Null => return Vec::new(),
            Value::Sequence(values) => values,
            _ => return vec![self.clone()],
        };
        let is_item = |line: &str| line.trim_start().starts_with("- ") || line.trim() == "-";
        let skipped = self.start + usize::from(!self.key.is_empty());
        let mut below = self
            .lines
            .iter()
            .enumerate()
            .skip(skipped)
            .filter(|(_, line)| !matches!(line.trim().chars().next(), None | Some('#')) && line.trim() != "---")
            .peekable();
        let is_inline = !self.key.is_empty() && self.lines.get(self.start).is_some_and(|line| line.contains('['));
        let margin = below.peek().filter(|(_, line)| is_item(line) && !is_inline).map(|(_, line)| indent(line));
        let mut starts =
            below.take_while(|_| margin.is_some()).filter(|(_, line)| is_item(line) && Some(indent(line)) == margin);
        let item = |value| Self { value, start: starts.next().map_or(self.start, |(at, _)| at), ..self.clone() };
        values.iter().map(item).collect()
    }

    pub fn text(&self) -> Result<String, Problem> {
        scalar(self.value)
            .or_else(|| link(self.value))
            .ok_or_else(|| self.expected("text; put it in quotes if it holds a colon or brackets"))
    }

    pub fn texts(&self) -> Result<Vec<String>, Problem> {
        match link(self.value) {
            Some(link) => Ok(vec![link]),
            None => self.items().iter().map(Self::text).collect(),
        }
    }

    pub fn number(&self) -> Result<usize, Problem> {
        scalar(self.value).and_then(|text| text.trim().parse().ok()).ok_or_else(|| self.expected("a whole number"))
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        scalar(self.value).as_deref().and_then(flag).ok_or_else(|| self.expected("true or false"))
    }
}

/// YAML reads an unquoted `[[Place]]` as a list inside a list.
pub fn link(value: &Value) -> Option<String> {
    let [Value::Sequence(inner)] = value.as_sequence()?.as_slice() else {
        return None;
    };
    let parts: Option<Vec<String>> = inner.iter().map(scalar).collect();
    Some(format!("[[{}]]", parts?.join(", ")))
}

pub fn flag(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// The message for a word that is not among the valid ones.
pub fn unknown(what: &str, typed: &str, valid: &[&str]) -> String {
    match nearest(typed, valid.iter().copied()) {
        Some(near) => format!("unknown {what} `{typed}`; did you mean `{near}`?"),
        None => format!("unknown {what} `{typed}`; use one of: {}", valid.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_what_pasting_left() {
        for (text, cause) in [("a:\n\tb: 1", "tab"), ("```yaml\na: 1\n```", "fence"), ("a:\u{a0}1\nb: 2", "no-break")] {
            assert!(parse(text).unwrap_err().message.contains(cause), "{text}");
        }
    }

    #[test]
    fn refuses_deep_brackets_and_alias_bombs() {
        assert!(parse(&"[".repeat(20_000)).unwrap_err().message.contains("nested"));
        let flat = format!("a: &a [{}]\nb: [{}]", "x,".repeat(2500), "*a,".repeat(2500));
        assert!(parse(&flat).unwrap_err().message.contains("aliases"));
        let block = format!("a: &a\n{}b:\n{}", "- x\n".repeat(2500), "- *a\n".repeat(2500));
        assert!(parse(&block).unwrap_err().message.contains("aliases"));
        assert_eq!(parse("a: &a [x]\nb: *a").unwrap()["b"][0], "x");
    }
}
