//! The schemas list what the program lists when it is given a word like no other.

use std::collections::BTreeSet;

use super::*;

#[test]
fn the_schemas_have_the_words_that_the_program_takes() {
    let rows = [
        ("suite", "/definitions/suite/properties", "WORD: a"),
        ("suite", "/definitions/defaults/properties", "defaults: { WORD: a }"),
        ("suite", "/definitions/case/properties", "- WORD: a"),
        ("suite", "/definitions/turn/properties", "- turns: [{ WORD: a }]"),
        ("suite", "/definitions/pins/properties", "- state: { Wren: { WORD: a } }"),
        ("suite", "/definitions/rule/enum", "- expect_findings: WORD"),
        ("canon", "/properties", "WORD: a"),
        ("canon", "/properties/kinds/properties", "kinds: { WORD: a }"),
        ("canon", "/properties/keys/properties", "keys: { WORD: a }"),
        ("canon", "/properties/rules/properties", "rules: { WORD: off }"),
        ("canon", "/properties/era/enum", "era: WORD"),
    ];
    each(rows, |(name, pointer, yaml)| {
        let schema = std::fs::read(project(&format!("schemas/{name}.json"))).unwrap();
        let schema: Value = serde_json::from_slice(&schema).unwrap();
        let listed: BTreeSet<&str> = match schema.pointer(pointer).unwrap() {
            Value::Object(keys) => keys.keys().map(String::as_str).collect(),
            words => items(words).iter().map(text).collect(),
        };
        let path = if name == "suite" { SUITE } else { "canon.yaml" };
        let vault = village().with(SUITE, "- moves_to: null").with(path, yaml.replace("WORD", "qqqqqqqq"));
        let output = vault.run(&["test"]).exits(2).all();
        let taken = output.lines().find_map(|line| line.split_once("use one of: ")).unwrap().1;
        assert_eq!(listed, taken.split(", ").collect());
    });
}
