//! When an entry is used, as the keys of a note, and the way back.

use serde_json::{Value, json};

use super::entry::{Entry, SCANNED};
use super::wording;
use crate::campaign::{Entity, Field};
use crate::text::{Trigger, fold};
use crate::vault::yaml;

/// By `selectiveLogic`.
const LOGICS: [Field; 4] =
    [Field::TriggersWith, Field::TriggersWithoutAll, Field::TriggersWithout, Field::TriggersWithAll];
/// These weigh an entry against others, or count messages as only that client does.
const UNHEEDED: &[&str] = &[
    "group",
    "sticky",
    "cooldown",
    "delay",
    "delayUntilRecursion",
    "scanDepth",
    "vectorized",
    "triggers",
    "outletName",
];

fn is_set(value: &Value) -> bool {
    ![json!(null), json!(false), json!(0), json!(""), json!([])].contains(value)
}

impl Entry {
    /// The triggers that match as a key does.
    fn triggers_of(&self, key: &str) -> Vec<String> {
        let (key, has_case, is_whole) =
            (key.trim(), self.get("caseSensitive") == true, self.get("matchWholeWords") != false);
        let words = wording::triggers(key);
        match Trigger::is_pattern(key) {
            true if Trigger::new(key).is_some() && !key.contains("{{") => vec![key.to_owned()],
            false if !words.is_empty() && (has_case || !is_whole) => {
                let edge =
                    |end: Option<char>| if is_whole && end.is_some_and(char::is_alphanumeric) { r"\b" } else { "" };
                let (open, close) = (edge(key.chars().next()), edge(key.chars().next_back()));
                vec![format!("/{open}{}{close}/{}", regex::escape(key), if has_case { "" } else { "i" })]
            }
            _ => words,
        }
    }

    fn triggers(&self, field: &str) -> Vec<String> {
        self.list(field).iter().flat_map(|key| self.triggers_of(key)).collect()
    }

    fn chance(&self) -> Option<f64> {
        self.get("probability").as_f64().filter(|chance| *chance < 100.0 && self.get("useProbability") != false)
    }

    fn logic(&self) -> Field {
        let logic = self.get("selectiveLogic").as_u64().and_then(|at| LOGICS.get(usize::try_from(at).ok()?));
        logic.copied().unwrap_or(Field::TriggersWith)
    }

    /// The lists of its note.
    pub fn trigger_lists(&self) -> impl Iterator<Item = (Field, Vec<String>)> {
        let secondary = (self.get("selective") != false).then(|| (self.logic(), self.triggers("keysecondary")));
        [(Field::Triggers, self.triggers("key"))].into_iter().chain(secondary)
    }

    /// The note's other keys.
    pub fn settings(&self) -> impl Iterator<Item = String> {
        let chance = self.chance().map(|chance| format!("{}: {chance}", Field::TriggerChance));
        self.is_constant().then(|| format!("{}: true", Field::Always)).into_iter().chain(chance)
    }

    /// What decides there when it is used, and will not here.
    pub fn unheeded(&self) -> Vec<String> {
        let fields = UNHEEDED.iter().chain(SCANNED).copied().filter(|field| is_set(self.get(field)));
        let has_filter = ["names", "tags"].iter().any(|part| is_set(&self.get("characterFilter")[part]));
        let decorators = self.content().lines().filter_map(|line| line.strip_prefix("@@")?.split(' ').next());
        let decorators = decorators.filter(|it| it.contains("activate_") || it.ends_with("_keys"));
        let is_lost = |key: &String| key.contains("{{") || Trigger::is_pattern(key) && Trigger::new(key).is_none();
        let has_lost_key = [self.keys(), self.list("keysecondary")].concat().iter().any(is_lost);
        let named = fields.chain(has_filter.then_some("characterFilter")).map(|field| format!("`{field}`"));
        let all =
            named.chain(decorators.map(|name| format!("`@@{}`", wording::name(name).to_lowercase().replace(' ', "_"))));
        all.chain(has_lost_key.then(|| "a key with a macro, a look-around or a back-reference".to_owned())).collect()
    }

    /// The keys for a note's triggers. A key whose triggers are all still there stays as it was written.
    fn keys_for(&self, field: &str, now: &[String]) -> Vec<String> {
        let has = |triggers: &[String], wanted: &String| triggers.iter().any(|trigger| fold(trigger) == fold(wanted));
        // Version 1 of an import gave every key as plain words.
        let standing = |key: &String| {
            let forms = [self.triggers_of(key), wording::triggers(key)];
            forms.into_iter().find(|form| form.iter().all(|it| has(now, it))).map(|form| (key.clone(), form))
        };
        let (kept, covered): (Vec<String>, Vec<Vec<String>>) = self.list(field).iter().filter_map(standing).unzip();
        let covered = covered.concat();
        kept.into_iter().chain(now.iter().filter(|trigger| !has(&covered, trigger)).cloned()).collect()
    }

    /// Takes in what has been edited in its note. `triggers` has the aliases too.
    pub fn follow(&mut self, note: &Entity, triggers: &[String]) {
        let keys = self.keys_for("key", triggers);
        if keys != self.keys() {
            self.set_both("key", keys.clone(), "keys", keys);
        }
        if let Some((logic, field)) = LOGICS.into_iter().enumerate().find(|(_, field)| note.has(*field)) {
            let keys = self.keys_for("keysecondary", &note.list(field).map(str::to_owned).collect::<Vec<_>>());
            if keys != self.list("keysecondary") || field != self.logic() {
                self.set_both("keysecondary", keys.clone(), "secondary_keys", keys);
                self.set("selectiveLogic", logic);
                self.set("selective", true);
            }
        }
        let always = note.text(Field::Always).and_then(|it| yaml::flag(&it));
        if let Some(is_constant) = always.filter(|it| *it != self.is_constant()) {
            self.set("constant", is_constant);
        }
        let chance = note.text(Field::TriggerChance).and_then(|it| it.trim_end_matches('%').parse::<u8>().ok());
        if let Some(chance) = chance.filter(|it| f64::from(*it) != self.chance().unwrap_or(100.0)) {
            self.set("probability", chance);
            self.set("useProbability", true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_keys_of_deleted_triggers_go() {
        let [original, now] =
            [["/a.c/", "/pikes?|perch/", "[Eel]", "roach"].as_slice(), &["/a.c/", "pike", "perch", "Eel", "carp"]]
                .map(|words| words.iter().map(ToString::to_string).collect::<Vec<_>>());
        assert_eq!(Entry::new("", &original, "").keys_for("key", &now), ["/a.c/", "/pikes?|perch/", "[Eel]", "carp"]);
    }
}
