//! Scores the binary on the labelled campaigns in `tests/sets` and `tests/sessions`. `docs/figures.md` defines the figures.
//!
//! `cargo test accuracy -- --nocapture` prints them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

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

const STORY_FLOORS: [(&str, f64); 5] = [
    ("story.place", 0.81),
    ("story.present", 0.63),
    ("story.clean", 0.94),
    ("story.precision", 0.79),
    ("story.recall", 0.59),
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

fn answers(finding: &Value, fault: &Value) -> bool {
    match is_on_names(finding) && is_on_names(fault) {
        true => are_alike(text(&finding["text"]), text(&fault["quote"])),
        false => finding["rule"] == fault["rule"],
    }
}

impl Figures {
    fn of(folder: &str, score: fn(&mut Self, &Path)) -> Self {
        let mut figures = Self::default();
        std::fs::read_dir(project(folder)).unwrap().for_each(|set| score(&mut figures, &set.unwrap().path()));
        figures
    }

    fn assert_above(&self, floors: &[(&str, f64)]) {
        each(floors, |(figure, floor)| {
            let (right, all) = self.0[figure];
            let share = f64::from(right) / f64::from(all);
            println!("{figure:16} {share:.3} of {all}");
            assert!(share >= *floor);
        });
    }

    fn sessions(&mut self, set: &Path) {
        let vault = set.join("vault");
        let run =
            |here: Vault, args: &[&str]| here.run_json(&[args, &["--vault", vault.to_str().unwrap()]].concat()).json();
        let listed = run(Vault::new(), &["list"]);
        let stem = |name: &Value| {
            let entity = items(&listed["entities"]).iter().find(|it| it["name"] == *name)?;
            Some(Path::new(text(&entity["path"])).file_stem()?.to_str()?.to_owned())
        };
        for file in std::fs::read_dir(set.join("sessions")).unwrap() {
            let rows = rows(&set.join("sessions"), file.unwrap().file_name().to_str().unwrap());
            let said = |row: &Value| {
                [("user", "message"), ("assistant", "reply")]
                    .map(|(role, key)| json!({ "role": role, "content": row[key] }))
            };
            let log: Value = rows.iter().flat_map(said).collect();
            let report = run(Vault::new().with("chat.json", log.to_string()), &["audit", "--secrets", "chat.json"]);
            for (row, turn) in rows.iter().zip(items(&report["sessions"][0]["turns"])) {
                let mut present: Vec<String> = items(&turn["after"]["present"]).iter().filter_map(stem).collect();
                let mut wanted: Vec<&str> = items(&row["present"]).iter().map(text).collect();
                present.sort();
                wanted.sort_unstable();
                self.count("story.place", stem(&turn["after"]["at"]).as_deref() == row["place"].as_str());
                self.count("story.present", present == wanted);
                self.turn(row, items(&turn["findings"]));
            }
        }
    }

    fn turn(&mut self, row: &Value, findings: &[Value]) {
        let is_kept_name = |it: &Value| {
            it["rule"] == "unknown-name"
                && items(&row["new_names"]).iter().any(|name| are_alike(text(name), text(&it["text"])))
        };
        let counts = |it: &&Value| it["level"] == "error" || it["rule"] == "wrong-item" || it["rule"] == "wrong-time";
        let (found, faults): (Vec<_>, _) =
            (findings.iter().filter(counts).filter(|it| !is_kept_name(it)).collect(), items(&row["faults"]));
        for fault in faults {
            let is_caught = found.iter().any(|it| answers(it, fault));
            self.count("story.recall", is_caught);
            if is_caught {
                self.count("story.precision", true);
            }
        }
        for _ in found.iter().filter(|it| !faults.iter().any(|fault| answers(it, fault))) {
            self.count("story.precision", false);
        }
        if faults.is_empty() {
            self.count("story.clean", found.is_empty());
        }
    }

    fn count(&mut self, figure: &'static str, is_right: bool) {
        let (right, all) = self.0.entry(figure).or_default();
        (*right, *all) = (*right + u32::from(is_right), *all + 1);
    }

    fn reply(&mut self, vault: &str, row: &Value) {
        let (reply, faults) = (text(&row["reply"]), items(&row["faults"]));
        let found = errors(&["--vault", vault, "--at", text(&row["at"]), "--message", text(&row["message"])], reply);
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
fn single_replies_stay_above_their_floors() {
    Figures::of("tests/sets", Figures::set).assert_above(&FLOORS);
}

#[test]
fn whole_sessions_stay_above_their_floors() {
    Figures::of("tests/sessions", Figures::sessions).assert_above(&STORY_FLOORS);
}
