//! The reports of `audit` and of `test`.

use super::*;

const FILES: [&str; 6] = ["--html", "out.html", "--junit", "out.xml", "--markdown", "../out.md"];
const MARKUP: &str = "<script>x</script> ![a](http://a.test) @all | \u{1b}[31m\u{ffff} 5% {{ 7*7 }}";

fn written(vault: &Vault) -> [String; 3] {
    ["out.html", "out.xml", "../out.md"].map(|path| vault.read(path))
}

#[test]
fn an_audit_is_written_in_every_format() {
    let vault = kept(&[("I sit.", SOUND), ("I look.", DEAD)]);
    let run = vault.run(&[&["audit", NOTE, "--format", "github"], &FILES[..]].concat()).exits(1);
    assert_line(&run.stdout, &["::error file=night.md,line=7,col=1,title=dead-npc::", "npcs/bram-hallick.md:"]);
    let [html, junit, markdown] = written(&vault);
    assert_has(
        &html,
        &["<mark class=\"error\">Bram Hallick waves</mark>", "status: dead", "<title>night: 50%</title>"],
    );
    assert_lacks(&html, &["<script", "href=", "src=", "url(", "http:", "https:"]);
    assert_has(&junit, &["tests=\"2\"", "failures=\"1\"", "type=\"dead-npc\""]);
    assert_line(&markdown, &["Canon compliance", "50", "misses"]);
    assert_line(&markdown, &["`dead-npc`", "Bram Hallick waves"]);
}

#[test]
fn overlapping_findings_leave_the_reply_whole() {
    let vault = kept(&[("start session", "At dawn Bram Hallick waves to you.")]);
    vault.run(&["audit", NOTE, "--html", "out.html"]).exits(1);
    let marks = "<mark class=\"warning\">At dawn </mark><mark class=\"error\">Bram Hallick waves</mark><sup>2</sup>\
        <mark class=\"warning\"> to you.</mark><sup>1</sup>";
    assert_has(&vault.read("out.html"), &[marks]);
}

#[test]
fn a_baselined_finding_fails_no_report() {
    let vault = kept(&[("I look.", DEAD)]);
    let run = vault.run(&[&["audit", NOTE, "--format", "github", "--write-baseline", "b.json"], &FILES[..]].concat());
    assert_lacks(&run.exits(0).stdout, &["::error"]);
    let [html, junit, markdown] = written(&vault);
    assert_has(&html, &["in the baseline"]);
    assert_lacks(&(junit + &markdown), &["dead-npc"]);
}

#[test]
fn no_format_spoils_a_secret_unless_asked() {
    let asides = "Rain falls. %% hush one %%\n\n> [!secret]\n> hush two\n\nGareth cradles his bandaged hand.\n\n## GM Notes\nhush three";
    let vault = kept(&[("start session", &format!("{LEAK} {DEAD}")), ("I wait.", asides)]);
    let all = |options: &[&str]| {
        let run = |format| vault.run(&[&["audit", NOTE, "--format", format], &FILES[..], options].concat()).all();
        ["text", "json", "github"].map(run).concat() + &written(&vault).concat()
    };
    let told = all(&[]);
    assert_has(&told, &["secret-leak", "npcs/elara.md:", "Bram Hallick waves", "bandaged"]);
    assert_lacks(&told, &["prophecy", "forgery", "hush"]);
    assert_has(&all(&["--secrets"]), &["says: Elara burned the last prophecy"]);
    vault.run(&["audit", NOTE, "--secrets", "--write-baseline", "b.json"]).exits(0);
    assert_lacks(&vault.read("b.json"), &["prophecy"]);
    vault.run(&["audit", NOTE, "--baseline", "b.json"]).exits(0);
}

#[test]
fn a_summary_neither_becomes_canon_nor_replaces_a_note() {
    let vault = kept(&[("I wait.", "\"Sit,\" says Captain Orrin.")]);
    for _ in 0..2 {
        vault.run(&["audit", NOTE, "--markdown", "summary.md"]).exits(1);
    }
    assert_has(&vault.read("summary.md"), &["canon: false", "Orrin"]);
    vault.write("lore/mill.markdown", "Old.");
    vault.write("canon.yaml", "budget: 900");
    let before = vault.files();
    each(["--html", "--junit", "--markdown", "--write-baseline"], |option| {
        vault.run(&["audit", option, "lore/mill.markdown", NOTE]).refuses(&["mill.markdown is a note"]);
        vault.run(&["audit", option, "canon.yaml", NOTE]).refuses(&["canon.yaml", "overwritten"]);
        vault.run(&["audit", option, "campaign.md", NOTE]).refuses(&["campaign.md is a note"]);
    });
    assert_eq!(vault.files(), before);
}

#[test]
fn markup_in_an_audit_stays_text() {
    let vault = kept(&[("start session", &format!("{MARKUP} and more.")), (MARKUP, DEAD)]);
    let run = vault.run(&[&["audit", NOTE, "--strict", "--format", "github"], &FILES[..]].concat()).exits(1);
    assert_stays_text(&run.stdout, &vault);
}

#[track_caller]
fn assert_stays_text(annotations: &str, vault: &Vault) {
    let [html, junit, markdown] = written(vault);
    assert_has(&html, &["&lt;script&gt;", "{{ 7*7 }}"]);
    assert_has(&junit, &["&lt;"]);
    assert_lacks(&(html + &junit), &["<script", "\u{1b}"]);
    assert_lacks(&junit, &["\u{ffff}"]);
    assert_has(&markdown, &["\\<"]);
    assert_lacks(&markdown, &["<script>", "![a]", "http://", "@all", "\u{1b}"]);
    assert_lacks(annotations, &["\u{1b}", "5% ", "\n::stop"]);
}

const SUITE: &str = "\
- name: sound
  reply: Rain falls.
  must_contain: [rain]
- name: known to be bad
  reply: Marlenna sets down her cup.
  expect_findings: [misspelled-name]
- name: 'a ghost, 100%'
  reply: Bram Hallick waves you over to his table.
  must_contain: [rain]
- name: silent
  must_contain: [rain]
";

#[test]
fn a_test_run_is_written_in_every_format() {
    let vault = template().with("suite.yaml", SUITE);
    let run = vault.run(&[&["test", "./suite.yaml", "--format", "github"], &FILES[..]].concat()).exits(2);
    let at = "::error file=suite.yaml,line=7,col=1,title=a ghost%2C 100%25%3A";
    assert_line(&run.stdout, &[at, "must_contain::"]);
    assert_line(&run.stdout, &[at, "dead-npc::", "npcs/bram-hallick.md:"]);
    assert_eq!(run.stdout.matches("::error").count(), 3, "{run}");
    let [html, junit, markdown] = written(&vault);
    assert_has(&html, &["<mark class=\"error\">Bram Hallick waves</mark>", "status: dead", "error, expected"]);
    assert_has(&junit, &["failures=\"1\"", "errors=\"1\"", "dead-npc"]);
    assert_has(&markdown, &["2 passed, 1 failed, 1 could not run", "a ghost", "no reply to test"]);
    assert_lacks(&(run.stdout + &junit + &markdown), &["Marlenna"]);
}

#[test]
fn the_page_shows_every_sample_and_the_annotations_one() {
    let vault = template().with("suite.yaml", "- name: calm\n  message: I sit.\n");
    let server = narrator(&[SOUND, DEAD, "Bram Hallick nods at you."]);
    let args = ["test", "suite.yaml", "--live", "--repeat", "3", "--jobs", "1", "--format", "github"];
    let run = vault.run(&server.args(&[&args[..], &FILES[..]].concat())).exits(1);
    assert_eq!(run.stdout.matches("dead-npc").count(), 1, "{run}");
    assert_has(&vault.read("out.html"), &["Sample 1, passed", "Sample 3, failed", "Bram Hallick nods</mark>", "33.3%"]);
}

#[test]
fn markup_in_a_suite_stays_text() {
    let name = format!("{MARKUP}\n::stop-commands::x");
    let suite = json!([{ "name": name, "message": MARKUP, "reply": MARKUP, "must_not_contain": ["script"] }]);
    let vault = template().with("suite.yaml", suite.to_string().replace('\u{ffff}', "\\uffff"));
    let run = vault.run(&[&["test", "suite.yaml", "--format", "github"], &FILES[..]].concat()).exits(1);
    assert_stays_text(&run.stdout, &vault);
}
