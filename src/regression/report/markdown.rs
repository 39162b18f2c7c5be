//! A short summary in Markdown, for a job's page or a comment on a pull request.

use super::{Digest, Item, Mark, describe};
use crate::regression::Outcome;
use crate::text::{clip, printable};

// These keep the summary far below the 1 MiB that GitHub takes.
const MOST_ITEMS: usize = 50;
const MOST_FAULTS: usize = 8;
const LONGEST_TEXT: usize = 600;

pub fn render(digest: &Digest) -> String {
    let mut lines = vec![format!("## {}\n\n**{}**", digest.title, literal(&digest.headline))];
    if !digest.measures.is_empty() {
        lines.push("\n| Measure | Result | Detail |\n|---|---|---|".to_owned());
        lines.extend(digest.measures.iter().map(|each| row(each.name, &each.value, each.mark, &each.detail)));
    }
    for list in &digest.checklists {
        lines.push(format!("\n| {} | Result | Detail |\n|---|---|---|", list.title));
        lines.extend(list.ticks.iter().map(|tick| row(tick.text, &tick.mark.to_string(), tick.mark, &tick.detail)));
    }
    let items = digest.groups.iter().flat_map(|group| group.items.iter().map(|item| (group.file.as_str(), item)));
    let failed: Vec<_> = items.filter(|(_, item)| item.outcome != Outcome::Passed).collect();
    if !failed.is_empty() {
        lines.push("\n### Failures\n".to_owned());
    }
    lines.extend(failed.iter().take(MOST_ITEMS).map(|(file, item)| failure(file, item)));
    lines.extend(more(failed.len(), MOST_ITEMS, ""));
    lines.join("\n") + "\n"
}

fn row(name: &str, value: &str, mark: Mark, detail: &str) -> String {
    let sign = match mark {
        Mark::Passed => "✅ ",
        Mark::Failed => "❌ ",
        Mark::NotApplicable | Mark::NotAssessed => "",
    };
    format!("| {name} | {sign}{} | {} |", literal(value), literal(detail))
}

fn failure(file: &str, item: &Item) -> String {
    let failures = item.failures.iter().map(|failure| (failure.kind.as_str(), failure.message.clone()));
    let faults: Vec<_> =
        failures.chain(item.flags().map(|flag| (flag.finding.rule.name(), describe(&flag.finding)))).collect();
    let mut lines = vec![format!("- **{}** ({}, line {})", literal(&item.name), literal(file), item.line)];
    lines.extend(faults.iter().take(MOST_FAULTS).map(|(kind, text)| format!("  - `{kind}` {}", literal(text))));
    lines.extend(more(faults.len(), MOST_FAULTS, "  "));
    lines.join("\n")
}

fn more(count: usize, shown: usize, indent: &str) -> Option<String> {
    (count > shown).then(|| format!("{indent}- and {} more", count - shown))
}

/// One line that can open no markup, link or mention, on GitHub or in Obsidian.
fn literal(text: &str) -> String {
    let line = clip(&printable(text).split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_TEXT);
    let mut safe = String::with_capacity(line.len());
    for (c, next) in line.chars().zip(line.chars().skip(1).chain([' '])) {
        let is_markup = match c {
            ':' | '%' => next != ' ' && !next.is_ascii_digit(),
            '.' => safe.ends_with("www"),
            _ => c.is_ascii_punctuation() && !",;'\"-/()?".contains(c),
        };
        safe.extend(is_markup.then_some('\\'));
        safe.push(c);
        // GitHub looks for mentions and addresses after it has undone escapes.
        safe.extend((c == '@').then_some('\u{2060}'));
    }
    safe
}
