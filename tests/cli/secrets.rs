//! Every form of secret is withheld from every output until it is revealed or asked for.

use crate::support::*;

const ODO: &str = "npcs/Odo.md";

/// Odo stands in the mill. `keys` and `body` are added to his note.
fn with_odo(keys: &str, body: &str) -> Vault {
    village().with(ODO, format!("---\nlocation: Cobb Mill\n{keys}\n---\n# Odo\n\nA beekeeper.\n\n{body}\n"))
}

/// `vault` says somewhere that Odo hoards `word`, which only `--secrets` may show.
fn assert_withheld(vault: &Vault, word: &str) {
    let commands = [
        &["context", "--prompt", "--explain", "What is it that Odo hoards?"][..],
        &["context", "--light", "--at", "Old Ford", "What is it that Odo hoards?"],
        &["search", "Odo", "hoards"],
        &["show", "Odo"],
        &["list"],
        &["doctor", "--all"],
        &["check", "../reply.txt"],
    ];
    vault.write("locations/Old Ford.md", "Shallow and stony.");
    vault.write("../reply.txt", "Odo, the blacksmith, hoards something under the chapel floor.");
    for args in commands {
        for run in [vault.run(args), vault.run_json(args)] {
            assert!(run.code < 2, "{run}");
            assert_lacks(&run.to_string(), &[word]);
        }
    }
    assert_eq!(items(&vault.json(&["search", word])["results"]).len(), 0);
    assert_has(&vault.run(&["search", "hoards", "--secrets"]).stdout, &[word]);
    assert_has(&vault.block(&[]), &["beekeeper"]);
}

fn hoard(form: &str, word: &str) -> String {
    form.replace("{}", &format!("hoards {word} under the chapel floor"))
}

#[test]
fn a_secret_key_is_withheld() {
    let forms = [
        ("secret: He {}.", "amber"),
        ("Secrets:\n  - He {}.", "cobalt"),
        ("secret: |\n  Nobody knows.\n  He {}.", "saffron"),
        ("aliases: [Smoky\nsecret: He {}.", "pewter"),
        ("secret: \"He {}: [all of it", "indigo"),
    ];
    each(forms, |(form, word)| assert_withheld(&with_odo(&hoard(form, word), ""), word));
}

#[test]
fn a_secret_section_is_withheld() {
    let forms = [
        ("## Secrets\nHe {}.", "amber"),
        ("## GM Notes\n### Habits\n- He {}.", "cobalt"),
        ("### DM Notes\n**Job:** {}", "saffron"),
        ("## Secrets and Clues\nHe {}.", "pewter"),
        ("## GM Secrets [hidden from players]\nHe {}.", "[[indigo]]"),
        ("## DM Wissen\nHe {}.", "myrrh"),
        ("## Notes MJ\nHe {}.", "ivory"),
        ("## Секреты\nHe {}.", "garnets"),
    ];
    each(forms, |(form, word)| assert_withheld(&with_odo("", &hoard(form, word)), word.trim_matches(['[', ']'])));
}

#[test]
fn a_secret_callout_comment_or_sentence_is_withheld() {
    let forms = [
        ("> [!secret]\n> He {}.", "amber"),
        ("> [!gm] He {}.", "cobalt"),
        ("> [!private]\n> Hush.\n>\n> - He {}.", "saffron"),
        ("> [!warning]- Secret\n> He {}.", "pewter"),
        ("He hums. %% He {}. %% He limps.", "indigo"),
        ("%%\nHush.\n\nHe {}.\n%%", "myrrh"),
        ("He hums. He secretly {}.", "ivory"),
        ("**Secret:** He {}.", "garnets"),
    ];
    each(forms, |(form, word)| assert_withheld(&with_odo("", &hoard(form, word)), word));
}

/// Each says `He hums` and `He limps` in the open, around a secret.
const WITHIN_OPEN_TEXT: &[&str] = &[
    "- He hums.\n**GM Notes**\nHe {}.\n\n## Gait\nHe limps.",
    "- He hums.\n  - Loudly.\n**GM Notes:**\n- He {}.\n\n**Gait**\nHe limps.",
    "1. He hums.\n__Secrets__:\n\nHe {}.\n\n## Gait\nHe limps.",
    "- He hums.\nDM Notes:\nHe {}.\n**Gait**\nHe limps.",
    "- He hums.\n  **GM Notes**\n  He {}.\n- He limps.",
    "> He hums.\n***GM Notes***\n\nHe {}.\n\n## Gait\nHe limps.",
    "| Day | Deed |\n|-|-|\n| One | He hums |\n**GM Notes**\n\nHe {}.\n\n## Gait\nHe limps.",
    "He hums from the first light of the morning until the last of the day\n**GM Notes**\nVice: he {}.\n**Appearance:** He limps.",
    "He hums.\n**[DM SECRET - Players should not know this yet]**\nHe {}.\n\n## Gait\nHe limps.",
    "He hums (GM note: he {}). He limps.",
    "He hums [DM only: he {} (and more)] at dusk. He limps.",
    "He hums *(**Secret:** he\n{})* at dusk. He limps.",
    "He hums (note to the GM - a) he {}, b) he lies) at dusk. He limps.",
    "He hums.\n\n[DM only: he {}]\n\nHe limps.",
    "He hums (Secret: he {}\n\nHe limps.",
    "He hums. GM note: he {}.\n\nHe limps.",
    "He hums. He {} (DM only). He limps.",
    "He hums. He {}. (secret)\n\nHe limps.",
    "He hums.\nHe {} (players don't know this yet)\n\nHe limps.",
    "He hums. He {}. The players do not know this yet. He limps.",
    "He hums. Unknown to the party, he {}. He limps.",
    "He hums.^[GM note: he {}.] He limps.",
    "| Day | Deed |\n|-|-|\n| One | He hums (GM: he {}) |\n\nHe limps.",
    "He hums.[^1] He limps.\n\n[^1]: GM note: he {}.",
    "He hums.\n\n> [!gm]\n> Hush.[^1]\n\nHe limps.\n\n[^1]: He {}.",
    "He hums. He secretly digs.[^Dug] He limps.\n\n[^dug]: He {}.",
    "He hums %% hush %%[^1] at dusk. He limps.\n\n[^1]: He {}.",
    "He hums. He secretly digs. ^[At night.\nHe {}.] He limps.",
    "He hums ||hush||^[He {}.] at dusk. He limps.",
];

#[test]
fn a_marker_aside_or_footnote_within_open_text_is_an_ordinary_secret() {
    each(WITHIN_OPEN_TEXT, |form| {
        let vault = with_odo("", &hoard(form, "amber"));
        let shown = vault.run(&["show", "Odo"]).exits(0).stdout;
        assert_has(&shown, &["He hums", "He limps"]);
        assert_withheld(&vault, "amber");
        vault.run(&["export", "--players", "../copy"]).exits(0);
        assert_has(&vault.read("../copy/npcs/Odo.md"), &["He hums", "He limps"]);
        assert_lacks(&vault.read("../copy/npcs/Odo.md"), &["amber"]);
        let found = vault.findings(&[], "Odo hoards amber under the chapel floor.");
        assert_eq!(column(&found, "rule"), ["secret-leak"]);
        let listed = vault.run(&["reveal", "Odo", "--secrets"]).stdout;
        let line = listed.lines().find(|line| line.contains("amber")).unwrap();
        let number = line.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap();
        vault.run(&["reveal", "Odo", number]).exits(0);
        assert_has(&vault.run(&["show", "Odo"]).stdout, &["amber"]);
        vault.run(&["export", "--players", "../later"]).exits(0);
        assert_has(&vault.read("../later/npcs/Odo.md"), &["amber"]);
    });
}

#[test]
fn an_aside_in_a_key_or_a_title_is_withheld() {
    let forms = [
        ("personality: \"Mild (GM note: he {}).\"", ""),
        ("status: \"alive [DM only: he {}]\"", ""),
        ("", "**Status:** alive. Secret: he {}."),
        ("", "## Habits (GM only: do not read)\nHe {}."),
        ("", "**Habits (GM only: hush):** He {}."),
        ("", "> [!note] Habits (GM only: hush)\n> He {}."),
    ];
    each(forms, |(key, body)| assert_withheld(&with_odo(&hoard(key, "amber"), &hoard(body, "amber")), "amber"));
}

#[test]
fn prose_that_only_resembles_a_secret_stays_open() {
    let forms = [
        "He bets (the GM rolls) on amber.",
        "He sells amber, as told in [[Secrets]].",
        "He sells amber. The players don't know where the mine is.",
        "He has a secret door (north wall) of amber.",
        "He has a way out (a secret door: amber).",
        "He hums. He has one secret vice that all know: amber.",
        "He has read and reread the book [Secrets: amber](https://example.com) twice.",
        "He hums.[^1] He secretly digs.[^1]\n\n[^1]: For amber.",
        "He hums.^[For amber.] He secretly digs.",
        "- He hums.\n**Wares**\nHe sells amber.",
    ];
    each(forms, |form| assert_has(&with_odo("", form).run(&["show", "Odo"]).stdout, &["amber"]));
}

#[test]
fn a_secret_note_is_withheld() {
    let forms = [
        ("gm/plots.md", "Odo {}.", "amber"),
        ("World/_gm/npcs/Tansy.md", "Odo {}.", "cobalt"),
        ("secrets.md", "Odo {}.", "saffron"),
        ("lore/Chapel.md", "---\nknowledge_level: gm-secret\n---\nOdo {}.", "pewter"),
        ("schemes/chapel.md", "Odo {}.", "indigo"),
    ];
    each(forms, |(path, form, word)| {
        assert_withheld(&with_odo("", "").with("canon.yaml", "secret: [schemes]").with(path, hoard(form, word)), word);
    });
}

#[test]
fn what_stands_around_a_secret_is_not_secret() {
    let body = "He hums. He secretly hoards amber. He limps.\n\n## Secrets\nHe fears geese.\n\n\
                ## Story Hooks\n- His swarm has flown.";
    let shown = with_odo("", body).run(&["show", "Odo"]).exits(0).stdout;
    assert_has(&shown, &["He hums", "He limps", "swarm has flown"]);
    assert_lacks(&shown, &["amber", "geese"]);
}

#[test]
fn only_what_the_party_knows_is_revealed() {
    let notes = [
        ("known_to: [party]", "", [true, true]),
        ("known_to: [Tansy]", "", [false, false]),
        ("known_to: []", "", [false, false]),
        ("", " (known to: party)", [true, false]),
        ("", " (known to: Tansy)", [false, false]),
    ];
    each(notes, |(key, mark, revealed)| {
        let vault = with_odo(key, &format!("## Secrets\n- He hoards amber.{mark}\n- He fears geese."));
        for args in [&["context"][..], &["show", "Odo"], &["search", "hoards", "fears"]] {
            let run = vault.run(args).exits(0);
            assert_eq!(["amber", "geese"].map(|word| run.stdout.contains(word)), revealed, "{run}");
        }
    });
}

#[test]
fn the_secrets_flag_shows_them() {
    let vault = with_odo("secret: He hoards amber.", "").with("gm/npcs/Tansy.md", "A spy.");
    assert_has(&vault.block(&["--secrets"]), &["amber"]);
    assert_has(&vault.run(&["show", "Odo", "--secrets"]).stdout, &["amber"]);
    assert_has(&vault.run(&["list", "--secrets"]).stdout, &["Tansy"]);
    assert_lacks(&vault.run(&["show", "Tansey"]).exits(2).all(), &["Tansy"]);
}

#[test]
fn a_leak_is_located_but_quoted_only_on_request() {
    let secret = "Odo hoards stolen amber under the chapel floor, beside a zither.";
    let vault = with_odo(&format!("secret: {secret}"), "");
    let reply = "Odo hoards stolen amber under the chapel floor.";
    let found = vault.findings(&[], reply);
    assert_eq!(column(&found, "rule"), ["secret-leak"]);
    assert_eq!((text(&found[0]["evidence"]["path"]), found[0]["evidence"]["line"].as_u64()), (ODO, Some(3)));
    vault.write("regression/s.yaml", format!("- reply: {reply}\n"));
    for format in ["text", "json", "github"] {
        assert_lacks(&vault.pipe(&["check", "--format", format], reply).exits(1).all(), &["zither"]);
    }
    assert_lacks(&(vault.run(&["test"]).exits(1).all() + &vault.run_json(&["test"]).all()), &["zither"]);
    assert_has(&vault.pipe(&["check", "--secrets"], reply).exits(1).stdout, &["zither"]);
    let revealed = with_odo(&format!("secret: {secret}\nknown_to: [party]"), "");
    assert_eq!(items(&revealed.findings(&[], reply)).len(), 0);
}

#[test]
fn evidence_does_not_quote_a_secret_that_shares_its_line() {
    let vault = village().with(ODO, "**Status:** dead %% poisoned by his niece %%\n");
    for format in ["text", "json"] {
        assert_lacks(&vault.pipe(&["check", "--format", format], "Odo says hello.").exits(1).all(), &["niece"]);
    }
}

#[test]
fn a_pattern_for_secrets_matches_however_the_name_is_cased_or_composed() {
    each(
        [("Verschwörung", "Verschwo\u{308}rung"), ("Verschwo\u{308}rung", "VERSCHWÖRUNG"), ("змова", "Змова")],
        |(pattern, folder)| {
            let vault = with_odo("", "").with(&format!("{folder}/plan.md"), hoard("Odo {}.", "amber"));
            assert_has(&vault.run(&["search", "amber"]).stdout, &["chapel"]);
            assert_withheld(&vault.with("canon.yaml", format!("secret: [{pattern}]")), "amber");
        },
    );
}

#[cfg(unix)]
#[test]
fn settings_behind_a_broken_link_do_not_lapse() {
    let vault = village();
    std::os::unix::fs::symlink("gone.yaml", vault.path("canon.yaml")).unwrap();
    vault.run(&["context"]).refuses(&["canon.yaml", "cannot be read"]);
}
