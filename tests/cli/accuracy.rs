//! Scores the binary on the labelled campaigns in `tests/sets`. `docs/figures.md` defines the figures.
//!
//! `cargo test accuracy -- --nocapture` prints them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

/// Any of these may report a bad name.
const NAME_RULES: [&str; 3] = ["unknown-name", "misspelled-name", "anachronism"];
const FLOORS: [(&str, f64); 8] = [
    ("check.recall", 0.84),
    ("check.precision", 0.96),
    ("check.clean", 0.96),
    ("names.recall", 0.90),
    ("names.precision", 0.98),
    ("moves.recall", 0.87),
    ("moves.precision", 0.93),
    ("context.recall", 0.90),
];

/// How many were right, and of how many.
#[derive(Default)]
struct Figures(BTreeMap<&'static str, (u32, u32)>);

fn bare(words: &str) -> String {
    let kept: String = words.to_lowercase().replace('’', "'").chars().filter(|c| !"*_[]".contains(*c)).collect();
    kept.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn are_alike(one: &str, other: &str) -> bool {
    bare(one).contains(&bare(other)) || bare(other).contains(&bare(one))
}

fn is_on_names(finding: &Value) -> bool {
    NAME_RULES.contains(&text(&finding["rule"]))
}

fn rows(set: &Path, name: &str) -> Vec<Value> {
    std::fs::read_to_string(set.join(name)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn errors(options: &[&str], reply: &str) -> Vec<Value> {
    items(&Vault::new().findings(options, reply))
        .iter()
        .filter(|finding| finding["level"] == "error")
        .cloned()
        .collect()
}

impl Figures {
    fn count(&mut self, figure: &'static str, is_right: bool) {
        let (right, all) = self.0.entry(figure).or_default();
        (*right, *all) = (*right + u32::from(is_right), *all + 1);
    }

    fn reply(&mut self, vault: &str, row: &Value) {
        let (reply, faults) = (text(&row["reply"]), items(&row["faults"]));
        let found = errors(&["--vault", vault, "--at", text(&row["at"]), "--message", text(&row["message"])], reply);
        let answers = |finding: &Value, fault: &Value| match is_on_names(finding) && is_on_names(fault) {
            true => are_alike(text(&finding["text"]), text(&fault["quote"])),
            false => finding["rule"] == fault["rule"],
        };
        let paragraph = |at: usize| reply[..at].matches("\n\n").count();
        for fault in faults {
            let own = paragraph(reply.find(text(&fault["quote"])).unwrap());
            let mut answering = found.iter().filter(|finding| answers(finding, fault)).peekable();
            if answering.peek().is_some() {
                self.count("check.precision", true);
            }
            self.count(
                "check.recall",
                answering.any(|it| is_on_names(fault) || paragraph(it["start"].as_u64().unwrap() as usize) == own),
            );
        }
        for _ in found.iter().filter(|finding| !faults.iter().any(|fault| answers(finding, fault))) {
            self.count("check.precision", false);
        }
        if faults.is_empty() {
            self.count("check.clean", found.is_empty());
        }
    }

    fn names(&mut self, row: &Value) {
        let found = errors(&[], text(&row["text"]));
        let found: Vec<&str> =
            found.iter().filter(|finding| is_on_names(finding)).map(|it| text(&it["text"])).collect();
        let names: Vec<&str> = items(&row["names"]).iter().map(text).collect();
        names.iter().for_each(|name| self.count("names.recall", found.iter().any(|it| are_alike(it, name))));
        found.iter().for_each(|it| self.count("names.precision", names.iter().any(|name| are_alike(it, name))));
    }

    fn set(&mut self, set: &Path) {
        let vault = set.join("vault");
        let vault = vault.to_str().unwrap();
        let context = |row: &Value| {
            let options =
                ["context", "--vault", vault, "--format", "json", "--budget", "1000", "--at", text(&row["at"])];
            Vault::new().run(&[&options[..], &["--", text(&row["message"])]].concat()).json()
        };
        rows(set, "replies.jsonl").iter().for_each(|row| self.reply(vault, row));
        rows(set, "names.jsonl").iter().for_each(|row| self.names(row));
        for row in rows(set, "moves.jsonl") {
            let answer = context(&row);
            let reached = answer["move"]["to"]["path"].as_str().and_then(|path| Path::new(path).file_stem()?.to_str());
            let wanted = row["to"].as_str();
            wanted.inspect(|_| self.count("moves.recall", reached == wanted));
            reached.inspect(|_| self.count("moves.precision", reached == wanted));
        }
        for row in rows(set, "recall.jsonl") {
            let block = bare(text(&context(&row)["text"]));
            self.count("context.recall", items(&row["needs"]).iter().all(|need| block.contains(&bare(text(need)))));
        }
    }
}

#[test]
fn stays_above_its_floors() {
    let mut figures = Figures::default();
    std::fs::read_dir(project("tests/sets")).unwrap().for_each(|set| figures.set(&set.unwrap().path()));
    each(FLOORS, |(figure, floor)| {
        let (right, all) = figures.0[figure];
        let share = f64::from(right) / f64::from(all);
        println!("{figure:16} {share:.3} of {all}");
        assert!(share >= floor);
    });
}
