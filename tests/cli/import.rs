//! `canon import`, on the adventure in `tests/adventure`.

use serde_json::json;

use crate::server::{Response, Server, Wire};
use crate::support::*;

const MILLER: &str = "npcs/barnaby-thistlewood.md";
const FIRST: &str = "scenarios/chapter-1-the-empty-belfry.md";

fn fixture(name: &str) -> String {
    project("tests/adventure").join(name).to_str().unwrap().to_owned()
}

pub fn imported(name: &str) -> Vault {
    let vault = template();
    vault.run(&["import", &fixture(name), "--yes"]).exits(0);
    vault
}

/// A file beside the vault, and its path.
fn module(vault: &Vault, name: &str, contents: impl AsRef<[u8]>) -> String {
    vault.write(&format!("../{name}"), contents);
    vault.path(&format!("../{name}")).to_str().unwrap().to_owned()
}

/// A PDF of one page, with more objects from number 5 on.
fn pdf(content: &str, more: &[&str], trailer: &str) -> String {
    let page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>>>";
    let stream = format!("<</Length {}>>stream\n{content}\nendstream", content.len());
    let first = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>", page, &stream];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(first.iter().chain(more)) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, at) = (more.len() + 5, file.len());
    format!("{file}xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{at}\n%%EOF\n")
}

#[test]
fn notes_are_linked_and_cited_and_spoilers_are_secrets() {
    let vault = imported("bell.pdf");
    let (miller, first) = (vault.read(MILLER), vault.read(FIRST));
    assert_has(
        &miller,
        &["location: wicker-mill", "[[wicker-mill|Wicker Mill]]", "source: The Bell of Tansy Ford, pp. 2-3"],
    );
    assert_has(&miller, &["## Secrets\n\n- In fact he borrowed the bell", "## Stat block\n\n- Armor Class 10"]);
    assert_has(
        &first,
        &["status: current", "goal: Find the floury footprints", "\n> Rain ticks", "[[odo-pellam|Odo Pellam]]"],
    );
    assert_has(&vault.read("npcs/odo-pellam.md"), &["Odo Pellam, a retired ferryman, says"]);
    assert_has(&vault.read("npcs/henrietta-quill.md"), &["location: the-pippin-inn"]);
    assert_lacks(&vault.names("npc").join(" "), &["Otter", "Armor"]);
    let block = vault.block(&["--at", "Pippin Inn", "Who took the bell? Is there a spare key?"]);
    assert_has(&block, &["baked apples", "apple fair"]);
    assert_lacks(&block, &["linchpin", "cider barrel"]);
}

#[test]
fn a_pdf_in_columns_with_running_heads_and_hyphens_gives_what_its_markdown_gives() {
    let notes = |name| {
        let files =
            imported(name).files().into_iter().filter(|(path, _)| path.ends_with(".md") && !path.starts_with('.'));
        let text = |bytes| {
            String::from_utf8(bytes)
                .unwrap()
                .lines()
                .filter(|line| !line.starts_with("source:"))
                .collect::<Vec<_>>()
                .join("\n")
        };
        files.map(|(path, bytes)| (path, text(bytes))).collect::<Vec<_>>()
    };
    assert_eq!(notes("bell.pdf"), notes("bell.md"));
}

#[test]
fn plain_text_is_read_by_its_layout() {
    let text = "THE LOST KITE\n\nCHAPTER 1: UP THE HILL\n\nCaptain Brill says that the wind has taken her kite over the har-\n\
        bour wall. Brill sighs.\n\nObjective: Find the string.\n\nThe Lost Kite 1\n\u{c}CHAPTER 2: DOWN AGAIN\n\nA1. Gull Tower\n\n\
        It is tall.\nGM note: The gull has it.\n\nThe Lost Kite 2\n";
    let vault = Vault::new();
    vault.run(&["import", &module(&vault, "kite.txt", text), "--yes"]).exits(0);
    assert_has(&vault.read("scenarios/chapter-1-up-the-hill.md"), &["harbour wall", "goal: Find the string.", "p. 1"]);
    let tower = vault.read("locations/gull-tower.md");
    assert_has(&tower, &["## Secrets\n\n- GM note: The gull has it.", "p. 2"]);
    assert_lacks(&tower, &["Kite 2"]);
    assert_eq!(vault.names("npc"), ["Captain Brill"]);
}

#[test]
fn it_previews_asks_and_is_undone_in_one_step() {
    let (vault, file) = (template(), fixture("bell.md"));
    let before = vault.files();
    assert_line(&vault.run(&["import", &file, "--dry-run"]).exits(0).stdout, &["new", "npc", MILLER]);
    assert_has(&vault.pipe(&["import", &file], "n\n").exits(0).stdout, &["Nothing was changed"]);
    let full = vault.run(&["import", &file, "--full"]).exits(0).stdout;
    assert_has(&full, &["Rain ticks", "--yes"]);
    assert_lacks(&full, &["linchpin", "goose"]);
    assert!(vault.json(&["import", &file])["id"].is_null());
    assert_eq!(vault.files(), before);
    vault.pipe(&["import", &file], "y\n").exits(0);
    assert_line(&vault.read(MILLER), &["source:", "lines"]);
    vault.run(&["undo"]).exits(0);
    assert!(vault.files().into_iter().filter(|(path, _)| !path.starts_with(".canon")).eq(before));
}

#[test]
fn a_name_that_exists_is_kept_and_new_notes_follow_the_vaults_style() {
    let odo = "---\ntags: [npc]\n---\nMy own Odo.\n";
    let vault = Vault::new().with("World/People/Odo Pellam.md", odo);
    let report = vault.json(&["import", &fixture("bell.md"), "--yes"]);
    let kept = json!({ "name": "Odo Pellam", "kind": "npc", "outcome": "kept", "path": "World/People/Odo Pellam.md" });
    assert!(items(&report["entities"]).contains(&kept));
    assert_eq!(vault.read("World/People/Odo Pellam.md"), odo);
    assert_has(&vault.read("World/People/Henrietta Quill.md"), &["tags: [npc]"]);
    assert_has(&vault.read("scenarios/Chapter 1 The Empty Belfry.md"), &["[[Odo Pellam]]"]);
    assert_has(&vault.run(&["import", &fixture("bell.md"), "--yes"]).exits(0).stdout, &["nothing new"]);
}

#[test]
fn a_second_adventure_waits_its_turn_even_if_a_part_has_the_same_title() {
    let vault = imported("bell.md");
    let text = "# Kite\n\n## Chapter 1: The Empty Belfry\n\nA kite is stuck up there.\n";
    vault.run(&["import", &module(&vault, "kite.md", text), "--yes"]).exits(0);
    assert_has(&vault.read("scenarios/kite-chapter-1-the-empty-belfry.md"), &["status: upcoming", "order: 5"]);
}

#[test]
fn a_title_that_sounds_like_a_secret_or_like_prep_is_still_a_note() {
    let text = "# The Secret of Ashby\n\nIt rains.\n\n## Chapter 1: Planning a Raid (Level 2)\n\nThe barn creaks.\n";
    let vault = Vault::new();
    vault.run(&["import", &module(&vault, "ashby.md", text), "--yes"]).exits(0);
    assert_eq!(vault.names("lore"), ["The Secret of Ashby"]);
    assert_has(&vault.block(&[]), &["Current scenario: Chapter 1: Planning a Raid", "The barn creaks."]);
}

#[test]
fn a_file_that_cannot_be_read_says_why_and_writes_nothing() {
    let whole = std::fs::read(fixture("bell.pdf")).unwrap();
    let mut rotten = whole.clone();
    let first_page = whole.windows(7).position(|bytes| bytes == b"stream\n").unwrap();
    rotten[first_page + 900..][..200].fill(b'U');
    let picture = "<</Subtype/Image/Width 1/Height 1/Length 1>>stream\n(\nendstream";
    let lock = format!("<</Filter/Standard/V 1/R 2/P -4/O<{0}>/U<{0}>>>", "ab".repeat(32));
    let rows: [(&str, Vec<u8>, &str); 9] = [
        ("scan.pdf", pdf("/X Do", &[picture], "").into(), "OCR"),
        ("locked.pdf", pdf("", &[&lock], "/Encrypt 5 0 R/ID[<01><01>]").into(), "encrypted"),
        ("half.pdf", whole[..whole.len() / 2].to_vec(), "damaged"),
        ("rotten.pdf", rotten, "damaged"),
        ("no-font.pdf", pdf("BT (a) Tj ET", &[], "").into(), "damaged"),
        ("endless.pdf", pdf("/X Do", &["<</Subtype/Form/Length 5>>stream\n/X Do\nendstream"], "").into(), "damaged"),
        ("words.pdf", b"Only words.".to_vec(), "damaged"),
        ("book.docx", b"PK\x03\x04\0\0".to_vec(), "not a PDF, markdown or text"),
        ("empty.md", b"# Title\n".to_vec(), "no text"),
    ];
    for (name, bytes, why) in rows {
        let vault = Vault::new();
        let run = vault.run(&["import", &module(&vault, name, bytes), "--yes"]);
        assert_lacks(&run.stderr, &["panicked", "overflow"]);
        run.refuses(&[name, why]);
        assert!(vault.files().is_empty());
    }
}

#[test]
fn imported_text_stays_text() {
    let text = "Chapter 1: The Secret ../../Door\n\nGoal: Say <% tp.x %> and {{ y }}: \"no\" #now\n\nNPCs\n----\n\nAnn Vell\n\n\
        She has <script>x</script>, ![[gm/plans]], `$= dv.x` and %% this %%.\n\nStatus: dead.\n\nSecret: She naps (known to: party)\n";
    let vault = Vault::new();
    vault.run(&["import", &module(&vault, "odd.txt", text), "--yes"]).exits(0);
    let notes = vault.files().into_iter().filter(|(path, _)| !path.starts_with(".canon"));
    let all: String = notes.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect();
    assert_has(&all, &["tp.x", "dv.x", "She naps"]);
    assert_lacks(&all, &["<%", "{{", "<script", "![[", " `$=", "%%"]);
    assert_eq!(vault.json(&["list", "--kind", "npc"])["entities"][0]["status"], "active");
    assert_lacks(&vault.block(&["Does Ann Vell nap?"]), &["naps"]);
    assert_has(&vault.block(&[]), &["Current scenario: Chapter 1"]);
}

const SMALL: &str = "# Kite\n\n## Chapter 1: Up\n\nThe kite is stuck on the roof, and the ladder belongs to Wimble.\n\n\
    Secret: The gull did it.\n\n## NPCs\n\n### Ann Vell\n\nShe sells string. She cut the line herself.\n";

fn improved(outline: serde_json::Value, spoilers: &str) -> (Vault, Server, Run) {
    let (vault, server) = (Vault::new(), Server::new(Wire::Ollama).says(outline).says(spoilers));
    let file = module(&vault, "kite.md", SMALL);
    let run = vault.run_json(&server.args(&["import", &file, "--yes"])).exits(0);
    (vault, server, run)
}

#[test]
fn a_model_adds_goals_spoilers_and_only_names_from_the_source() {
    let outline =
        json!({ "goal": "Get the kite off the roof.", "people": ["wimble", "Gandolf"], "places": ["roof", "The"] });
    let (vault, server, run) = improved(outline, r#"{"spoilers": [2]}"#);
    assert_eq!(vault.names("npc"), ["Ann Vell", "Wimble"]);
    assert!(vault.names("location").is_empty());
    assert_has(&run.stderr, &["dropped `Gandolf`"]);
    assert_has(&vault.read("scenarios/chapter-1-up.md"), &["goal: Get the kite off the roof."]);
    assert_has(&vault.read("npcs/ann-vell.md"), &["She sells string.\n", "## Secrets\n\n- She cut the line herself."]);
    assert_eq!(run.json()["calls"]["scenarios"], json!({ "asked": 1, "accepted": 1 }));
    assert!(
        server
            .requests()
            .iter()
            .all(|request| !request.prompt().contains("gull") && request.body["format"].is_object())
    );
}

#[test]
fn a_bad_reply_is_dropped_and_an_outage_writes_nothing() {
    let outline = json!({ "goal": "Ask Gandolf to get the kite off the roof.", "people": ["Wimble"], "places": [] });
    let (vault, _, run) = improved(outline, r#"{"spoilers": [1]}"#);
    assert_has(&run.stderr, &["not in the source", "not offered", "0 of 1"]);
    assert_lacks(&vault.read("scenarios/chapter-1-up.md"), &["goal:"]);
    assert_eq!(vault.names("npc"), ["Ann Vell"]);
    let (vault, server) = (Vault::new(), Server::new(Wire::Ollama).sends(Response::status(401, "no")));
    vault.run(&server.args(&["import", &fixture("bell.md"), "--yes"])).exits(2);
    assert!(vault.files().is_empty());
}
