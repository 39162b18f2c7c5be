//! Files as people save them, the stated limits, and the edge of the vault.

use crate::support::*;

const ODO: &str = "---\nstatus: weary\nlocation: Cobb Mill\n---\n# Odo\n\nHe sells crème brûlée.\n";
const LIMIT: usize = 16 << 20;

fn assert_reads_odo(vault: &Vault) {
    let run = vault.run(&["context"]).exits(0);
    assert_eq!(run.stderr, "");
    assert_line(&run.stdout, &["Odo", "weary"]);
    assert_has(&run.stdout, &["crème brûlée"]);
    assert_lacks(&run.stdout, &["\r", "\u{feff}"]);
}

#[test]
fn notes_settings_and_suites_are_read_in_every_encoding() {
    each(Encoding::with_line_endings(), |(encoding, newline)| {
        let saved = |text: &str| encoding.encode(&text.replace('\n', newline));
        let vault = village()
            .with("folk/Odo.md", saved(ODO))
            .with("canon.yaml", saved("kinds:\n  npc: [folk]\nsetting: Fenwöld\n"))
            .with("regression/a.txt", saved("Odo serves\nthe crème.\n"))
            .with(
                "regression/s.yaml",
                saved("- reply_file: a.txt\n  must_contain: [crème]\n  context_includes: [Fenwöld]\n"),
            );
        assert_reads_odo(&vault);
        assert_eq!(vault.json(&["test"])["passed"], 1);
    });
}

#[test]
fn key_case_leading_blank_lines_and_extension_case_do_not_matter() {
    let shouted = ODO.replace("status", "STATUS").replace("location", "Location");
    each([("npcs/Odo.md", shouted), ("npcs/Odo.md", format!("\n\n{ODO}")), ("npcs/Odo.MD", ODO.into())], |row| {
        assert_reads_odo(&village().with(row.0, row.1));
    });
    let vault = village()
        .with("canon.yaml", "Setting: Fenwold\n")
        .with("regression/s.YAML", "Cases:\n  - Name: a\n    CONTEXT_INCLUDES: [Fenwold]\n");
    assert_eq!(vault.json(&["test"])["passed"], 1);
}

#[test]
fn a_note_invalid_in_its_encoding_is_a_warning() {
    let vault = village().with("npcs/Odo.md", b"He runs the caf\xe9.\n");
    let run = vault.run(&["list"]).exits(0);
    assert_line(&run.stderr, &["npcs/Odo.md", "UTF-8"]);
    assert_has(&run.stdout, &["Wren", "Odo"]);
}

#[test]
fn invalid_frontmatter_loses_only_what_cannot_be_read() {
    let faults = ["aliases: [Smoky", "motto: \"never closed", "motto: one: two", "tags: [a]]", "\tmotto: tabbed"];
    each(faults, |fault| {
        let note = format!("---\nstatus: weary\n{fault}\nlocation: Cobb Mill\n---\nA beekeeper.\n");
        let block = village().with("npcs/Odo.md", note).block(&[]);
        assert_line(&block, &["Odo", "weary"]);
        assert_has(&block, &["beekeeper"]);
    });
    each(["made: {{date}}\n---\n", "\n"], |end| {
        let note = format!("---\nstatus: weary\nlocation: Cobb Mill\n{end}# Odo\n\nA beekeeper.\n");
        assert_has(&village().with("npcs/Odo.md", note).block(&[]), &["weary", "beekeeper"]);
    });
    let run = village().with("npcs/Odo.md", "---\nstatus: weary\naliases: [Smoky\n---\n").run_json(&["list"]).exits(0);
    assert_line(&run.stderr, &["warning", "npcs/Odo.md:3"]);
    assert!(column(&run.json()["entities"], "name").contains(&"Odo"));
}

#[test]
fn a_note_with_megabytes_of_image_gives_its_prose() {
    let note = format!("{ODO}\n![map](data:image/png;base64,{})\n", "QUJD".repeat(700_000));
    let block = village().with("npcs/Odo.md", note).block(&[]);
    assert_has(&block, &["crème"]);
    assert_lacks(&block, &["QUJD"]);
}

#[test]
fn past_sixteen_mebibytes_a_note_is_skipped_and_a_reply_refused() {
    let huge = vec![b'a'; LIMIT + 1];
    let vault = village().with("npcs/Odo.md", &huge);
    let run = vault.run(&["list"]).exits(0);
    assert_line(&run.stderr, &["npcs/Odo.md", "16 MiB"]);
    assert_has(&run.stdout, &["Wren"]);
    village().with("reply.txt", &huge).run(&["check", "reply.txt"]).refuses(&["reply.txt", "16 MiB"]);
    village().pipe(&["check"], &huge).refuses(&["16 MiB"]);
}

#[test]
fn runaway_yaml_is_a_warning_in_a_note_and_refused_elsewhere() {
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 9].join(", "));
    let aliases = format!("k0: &k0 [ha]\n{}", (1..12).map(level).collect::<String>());
    let nesting = format!("k: {}{}\n", "[".repeat(20_000), "]".repeat(20_000));
    each(["aliases", "nesting"], |kind| {
        let yaml = if kind == "aliases" { &aliases } else { &nesting };
        let run = village().with("npcs/Odo.md", format!("---\n{yaml}---\nA beekeeper.\n")).run(&["list"]).exits(0);
        assert_has(&run.stderr, &["npcs/Odo.md"]);
        assert_has(&run.stdout, &["Wren", "Odo"]);
        village().with("canon.yaml", yaml).run(&["list"]).refuses(&["canon.yaml"]);
        village().with("regression/s.yaml", yaml).run(&["test"]).refuses(&["s.yaml"]);
    });
}

#[test]
fn links_in_notes_neither_loop_nor_leave_the_vault() {
    let vault = village()
        .with("../diary.md", "Private marzipan.")
        .with("npcs/Odo.md", "A beekeeper. ![[Tansy]] ![[Odo]] ![[../../diary]] [more](../../diary.md)")
        .with("npcs/Tansy.md", "A thatcher. ![[Odo]]");
    let block = vault.block(&["Who is Odo?"]);
    assert_has(&block, &["beekeeper"]);
    assert_lacks(&block, &["marzipan"]);
}

#[cfg(unix)]
mod symbolic_links {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_loop_reads_each_note_once() {
        let vault = village().with("npcs/Odo.md", ODO);
        for (target, link) in [("..", "npcs/up"), ("b.md", "npcs/a.md"), ("a.md", "npcs/b.md")] {
            symlink(target, vault.path(link)).unwrap();
        }
        assert_eq!(vault.names("npc"), ["Odo"]);
    }

    #[test]
    fn a_note_or_folder_outside_is_skipped_with_a_warning() {
        each([("../../away/Tansy.md", "pcs/Tansy.md"), ("../away", "npcs")], |(target, link)| {
            let vault = village().with("../away/Tansy.md", "Private marzipan.");
            symlink(target, vault.path(link)).unwrap();
            let run = vault.run(&["search", "private", "--secrets"]).exits(0);
            assert_has(&run.stderr, &[link]);
            assert_lacks(&run.all(), &["marzipan"]);
        });
    }

    #[test]
    fn settings_and_prompts_outside_are_refused() {
        each([("../away.txt", "canon.yaml"), ("../../away.txt", "prompts/context-full.md")], |(target, link)| {
            let vault = village().with("../away.txt", "setting: marzipan\n").with("prompts/.keep", "");
            symlink(target, vault.path(link)).unwrap();
            let output = vault.run(&["context"]).exits(2).all();
            assert_has(&output, &[link]);
            assert_lacks(&output, &["marzipan"]);
        });
    }
}

#[test]
fn reading_never_writes_in_the_vault() {
    let vault = template()
        .with("npcs/damaged.md", b"---\naliases: [caf\xe9\n---\n")
        .with("reply.md", "By the fire, Marlenna smiles.")
        .with("regression/s.yaml", "- message: I go to the docks\n  moves_to: docks\n");
    let entries = || std::fs::read_dir(vault.root()).unwrap().count();
    let before = (vault.files(), entries());
    let commands = [
        &["list"][..],
        &["show", "Elara"],
        &["search", "token"],
        &["doctor"],
        &["context", "I go to the docks"],
        &["check", "reply.md", "--message", "I go to the docks"],
        &["test"],
    ];
    each(commands, |args| {
        assert!(vault.run(args).code < 2);
        assert!((vault.files(), entries()) == before);
    });
}

#[test]
fn an_unusable_cache_changes_no_answer() {
    let args = ["context", "Who wears a borrowed cardigan?"];
    assert_eq!(template().with("../cache", "not a folder").json(&args), template().json(&args));
}

#[test]
fn bare_carriage_returns_end_lines_too() {
    let note = "---\rlocation: cobb-mill\rsecret: She sank the ferry.\r---\r# Ann\r\rA miller.\r";
    let block = village().with("npcs/ann.md", note).block(&[]);
    assert_has(&block, &["Ann [active]", "A miller"]);
    assert_lacks(&block, &["ferry"]);
}
