//! Any cue in any carrier, nested in anything and with any line ending, reaches no output.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::leaks::{assert_no_secret, heard_and_sent_by_the_proxy, heard_over_mcp};
use crate::play::narrator;
use crate::support::*;

fn cue() -> impl Strategy<Value = String> {
    let pair = |first: &'static [&str], second: &'static [&str]| {
        (select(first), select(second)).prop_map(|(first, second)| format!("{first} {second}"))
    };
    let words = prop_oneof![
        select(&["secret", "secrets", "spoiler", "unrevealed", "confidential", "Geheim"][..]).prop_map(str::to_owned),
        pair(&["GM", "DM", "game master", "keeper", "referee"], &["only", "notes", "eyes only", "info"]),
        pair(&["not for", "hidden from", "unknown to", "do not tell"], &["players", "the party", "the PCs"]),
        pair(&["the party does", "players do"], &["not know", "not know yet"]),
    ];
    (words, 0..3).prop_map(|(words, case)| match case {
        0 => words,
        1 => words.to_uppercase(),
        _ => words[..1].to_uppercase() + &words[1..],
    })
}

/// `{cue}` is the cue, `{slug}` the cue as one word, and `{}` the secret.
const IN_THE_BODY: &[&str] = &[
    "### {cue}\n{}",
    "### {cue}\n\nHush.\n\n#### More\n- {}",
    "### Habits ({cue})\n{}",
    "<h3>{cue}</h3>\n\n{}",
    "**{cue}:** {}",
    "{cue}: {}",
    "**Mood:** calm | **{cue}:** {}",
    "**{cue}**\n\nHush.\n\n{}",
    "=== {cue} ===\n{}",
    "- {cue}\n  - {}",
    "> [!{slug}]\n> {}",
    "> [!note]- {cue}\n> Hush.\n>\n> {}",
    "!!! {slug}\n    {}",
    "<div class=\"{slug}\">\n{}\n</div>",
    "<span class=\"wide {slug}\">{}</span>",
    "<details><summary>{cue}</summary>\n\n{}\n\n</details>",
    "[{slug}]{}[/{slug}]",
    "::: {slug}\n{}\n:::",
    "```ad-note\ntitle: {cue}\n{}\n```",
    "<!-- {cue} -->\n{}\n<!-- end {cue} -->",
    "He nods ({cue}: {}) at dusk.",
    "[{cue}] {}",
    "{} ({cue})",
    "{} #{slug}",
    "{} #status/{slug}",
    "| Day | {cue} |\n|-|-|\n| One | {} |",
    "| Day | Deed |\n|-|-|\n| {cue} | {} |",
    "He nods ({cue}: hush)[^1] at dusk.\n\n[^1]: {}",
    "%% {} %%",
    ">!{}!<",
    "||{}||",
];
const IN_THE_KEYS: &[&str] = &[
    "{slug}: {}",
    "\"{cue}\":\n  - {}",
    "aims:\n  {slug}: |\n    {}",
    "aims: {near: to sell honey, {slug}: {}}",
    "personality: \"Mild ({cue}: {})\"",
    "aims:\n  - text: {}\n    {slug}: true",
];
/// Each with the keys and the path of a note that is all secret.
const OF_THE_NOTE: &[(&str, &str)] = &[
    ("tags: [{slug}/plot]", "lore/{name}.md"),
    ("visibility: {cue}", "lore/{name}.md"),
    ("{slug}: true", "lore/{name}.md"),
    ("age: 9", "World/{cue}/{name}.md"),
    ("age: 9", "lore/{name} ({cue}).md"),
];
/// Each with what stands before its first line, and before the rest.
const NESTS: &[(&str, &str)] = &[
    ("> ", "> "),
    ("- Chores\n\n  ", "  "),
    ("> [!info] Ways\n> ", "> "),
    ("## Ways\n\n", ""),
    ("## GM Notes\n\n", ""),
];

#[derive(Debug, Clone)]
enum Carrier {
    Body(&'static str, Vec<(&'static str, &'static str)>),
    Key(&'static str),
    Note(&'static str, &'static str),
}

fn carrier() -> impl Strategy<Value = Carrier> {
    prop_oneof![
        8 => (select(IN_THE_BODY), vec(select(NESTS), 0..3)).prop_map(|(form, nests)| Carrier::Body(form, nests)),
        2 => select(IN_THE_KEYS).prop_map(Carrier::Key),
        1 => select(OF_THE_NOTE).prop_map(|(keys, path)| Carrier::Note(keys, path)),
    ]
}

/// The path and text of a note, whose open part, if it has any, says that its person is a beekeeper.
fn note(name: &str, cue: &str, carrier: &Carrier) -> (String, String) {
    let secret = format!("He hoards zq{} in the loft.", name.to_lowercase());
    let slug = cue.replace(' ', "-");
    let fill =
        |form: &str| form.replace("{cue}", cue).replace("{slug}", &slug).replace("{name}", name).replace("{}", &secret);
    let person = |keys: &str, body: &str| {
        (format!("npcs/{name}.md"), format!("---\nlocation: Cobb Mill\n{keys}\n---\nA beekeeper.\n\n{body}\n"))
    };
    match carrier {
        Carrier::Key(form) => person(&fill(form), ""),
        Carrier::Body(form, nests) => {
            let nested = |inner: String, (first, rest): &(&str, &str)| {
                format!("{first}{}", inner.replace('\n', &format!("\n{rest}")))
            };
            person("age: 9", &nests.iter().fold(fill(form), nested))
        }
        Carrier::Note(keys, path) => (fill(path), format!("---\n{}\n---\n{secret}\n", fill(keys))),
    }
}

#[test]
fn no_generated_secret_is_in_any_output() {
    let config = Config { rng_seed: RngSeed::Fixed(13), ..Config::default() };
    let count = if std::env::var_os("PROPTEST_CASES").is_some() { config.cases as usize } else { 400 };
    let drawn = vec((cue(), carrier(), select(&["\n", "\r\n", "\r"][..])), count);
    let drawn = drawn.new_tree(&mut TestRunner::new(config)).unwrap().current();
    let vault = village().with("npcs/Odo.md", "---\nlocation: Cobb Mill\n---\nA beekeeper.\n");
    let name = |at: usize| {
        format!("{at:04}").bytes().fold("N".to_owned(), |name, digit| format!("{name}{}o", char::from(digit + 50)))
    };
    let mut notes = Vec::new();
    for (at, (cue, carrier, ending)) in drawn.iter().enumerate() {
        let (path, text) = note(&name(at), cue, carrier);
        vault.write(&path, text.replace('\n', ending));
        notes.push((name(at), path, text));
    }

    // Note by note, so that a failure shows its form.
    let all = ["search", "hoards", "loft", "--limit", "100000"];
    let (open, whole) =
        (vault.run(&all).exits(0).stdout, vault.run(&[&all[..], &["--secrets"]].concat()).exits(0).stdout);
    let export = vault.run(&["export", "--players", "../copy"]).exits(0);
    let copy = files_under(&vault.path("../copy"));
    each(&notes, |(name, path, _)| {
        let tell = format!("zq{}", name.to_lowercase());
        assert!(whole.contains(&tell), "it is not read at all");
        assert!(!open.contains(&tell), "it is open");
        let copied = copy.get(path).map(|bytes| String::from_utf8_lossy(bytes).into_owned()).unwrap_or_default();
        assert_no_secret(&copied);
        assert_eq!(copied.contains("A beekeeper."), path.starts_with("npcs"), "the open text is lost");
    });

    let (question, guess) = ("What does everyone here hoard in the loft?", "Odo hoards something in the loft.");
    vault.write("../reply.txt", guess);
    vault.write("regression/s.yaml", format!("- message: {question}\n  reply: {guess}\n"));
    let server = narrator(&[guess; 9]);
    let played = crate::play::play(&vault, &server, &[], &[question, "/why", "/threads"]).all();
    let mut said = [export.all(), played, server.requests().iter().map(|it| it.body.to_string()).collect()].concat();
    let names: Vec<&str> = notes.iter().take(8).map(|(name, ..)| name.as_str()).collect();
    let commands: [&[&str]; 13] = [
        &["context", "--prompt", "--explain", "--budget", "100000", question],
        &["list"],
        &["show", names[0]],
        &["doctor", "--all"],
        &["check", "../reply.txt"],
        &["test"],
        &["audit"],
        &["export", "--lorebook"],
        &["reveal", names[1]],
        &["set", names[2], "status", "dead"],
        &["log", "Odo smokes the hives."],
        &["undo"],
        &["undo", "--list"],
    ];
    commands.iter().for_each(|args| said += &vault.run_json(args).all());
    let (heard, sent) = heard_and_sent_by_the_proxy(&vault);
    assert_no_secret(&[said.as_str(), &heard, &sent, &heard_over_mcp(&vault, &names)].concat());
    assert_has(&said, &["beekeeper"]);
}
