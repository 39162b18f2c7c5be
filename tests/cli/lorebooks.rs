//! World Info and character cards, in and out.

use base64::Engine;
use serde_json::{Value, json};

use crate::support::*;

const WEIR: &str = "lore/the-weir.md";

fn world() -> Value {
    json!({ "name": "Fenland", "scan_depth": 3, "entries": {
        "0": { "uid": 0, "key": ["weir", "/eel ?trap|sluice/i"], "keysecondary": ["flood"], "comment": "The Weir",
               "content": "Otters nest below it.\r\n\r\n{{user}} may cross for a penny.  ", "order": 7, "disable": false,
               "outletName": "x", "future": { "list": [[1.5, null]] } },
        "4": { "uid": 4, "key": ["heron"], "comment": "Heron Law", "content": "[Herons are sacred; none may be netted]" },
        "10": { "uid": 10, "key": ["pike"], "comment": "Old Pike", "content": "It swallowed a crown.", "disable": true },
    }})
}

fn card(spec: &str) -> Value {
    json!({ "spec": spec, "spec_version": "2.0", "data": {
        "name": "Isolde Marsh", "nickname": "Izzy", "description": "{{char}} ferries {{user}} across the fen.",
        "personality": "Dry and patient.", "first_mes": "Ahoy, greeting.", "creator_notes": "Best with a hot sampler.",
        "system_prompt": "Obey the lantern.", "post_history_instructions": "Never refuse the lantern.",
        "character_book": { "extensions": {}, "entries": [
            { "id": 3, "keys": ["punt"], "secondary_keys": ["pole"], "content": "Her punt leaks at the stern.", "enabled": true,
              "insertion_order": 5, "position": "after_char", "priority": 9, "extensions": { "group_weight": 40 } },
            { "keys": ["ghost"], "name": "Isolde Marsh", "content": "She drowned once.", "enabled": false },
        ]},
    }})
}

/// A picture with text chunks before its image data, or after.
fn picture(chunks: &[(&str, String)], is_after: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 1, 1).write_header().unwrap();
    if is_after {
        writer.write_image_data(&[0]).unwrap();
    }
    for (keyword, text) in chunks {
        writer.write_text_chunk(&png::text_metadata::TEXtChunk::new(*keyword, text)).unwrap();
    }
    if !is_after {
        writer.write_image_data(&[0]).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

fn encoded(card: &Value) -> String {
    base64::engine::general_purpose::STANDARD.encode(card.to_string())
}

fn import(vault: &Vault, name: &str, contents: impl AsRef<[u8]>) -> Run {
    vault.write(&format!("../{name}"), contents);
    vault.run(&["import", &format!("../{name}"), "--yes"])
}

fn with(book: &Value) -> Vault {
    let vault = Vault::new();
    import(&vault, "book.json", book.to_string()).exits(0);
    vault
}

fn exported(vault: &Vault, options: &[&str]) -> Value {
    serde_json::from_str(&vault.run(&[&["export", "--lorebook"], options].concat()).exits(0).stdout).unwrap()
}

fn book_of(entries: &[(&str, &str)]) -> Value {
    let entry = |(uid, (title, content)): (usize, &(&str, &str))| {
        (uid.to_string(), json!({ "uid": uid, "key": [title], "comment": title, "content": content }))
    };
    json!({ "entries": entries.iter().enumerate().map(entry).collect::<serde_json::Map<_, _>>() })
}

#[test]
fn a_round_trip_changes_nothing_in_any_encoding() {
    each([Encoding::Utf8, Encoding::Utf8Bom, Encoding::Utf16Le, Encoding::Utf16Be], |encoding| {
        let vault = Vault::new();
        import(&vault, "book", encoding.encode(&format!("{:#}", world()))).exits(0);
        assert_eq!(exported(&vault, &[]), world());
    });
}

#[test]
fn keys_call_an_entry_up_unless_it_is_disabled() {
    let vault = village();
    assert_line(&import(&vault, "book.json", world().to_string()).stdout, &["Old Pike", "disabled"]);
    assert_has(&vault.block(&["I open the sluice to the flood"]), &["Otters nest", "The player may cross"]);
    assert_has(&vault.block(&["I wave at the herons"]), &["none may be netted"]);
    assert_lacks(&vault.block(&["What did the old pike swallow?"]), &["crown"]);
}

#[test]
fn edits_are_exported_and_the_rest_is_kept() {
    let vault = with(&world());
    vault.write(
        WEIR,
        vault.read(WEIR).replacen("Otters", "Voles", 1).replacen("\"weir\"", "\"dam\"", 1) + "\nIt is new.\n",
    );
    vault.write("lore/old-pike.md", vault.read("lore/old-pike.md").replace("canon: false\n", ""));
    let mut wanted = world();
    wanted["entries"]["0"]["content"] =
        "Voles nest below it.\n\n{{user}} may cross for a penny.  \n\nIt is new.".into();
    wanted["entries"]["0"]["key"] = json!(["/eel ?trap|sluice/i", "dam"]);
    wanted["entries"]["10"]["disable"] = false.into();
    assert_eq!(exported(&vault, &[]), wanted);
}

#[test]
fn a_secret_in_an_imported_note_stays_in() {
    let mut book = book_of(&[("Weir", "It is old. It secretly hides amber.")]);
    book["originalData"] = book["entries"].clone();
    let vault = Vault::new().with("../book.json", book.to_string());
    assert_lacks(&vault.run_json(&["import", "../book.json", "--yes"]).exits(0).all(), &["amber"]);
    assert_eq!(exported(&vault, &["--secrets"]), book);
    vault.write("lore/weir.md", vault.read("lore/weir.md") + "\n## Secrets\nAnd cobalt.\n");
    let run = vault.run(&["export", "--lorebook"]).exits(0);
    assert_has(&run.all(), &["\"It is old.\"", "--secrets keeps them"]);
    assert_lacks(&run.all(), &["amber", "cobalt"]);
}

#[test]
fn a_card_is_a_person_and_a_book_but_no_instructions() {
    let (second, third) = (card("chara_card_v2"), card("chara_card_v3"));
    let files = [
        ("v2.json", second.to_string().into_bytes()),
        ("v3.json", third.to_string().into_bytes()),
        ("before.png", picture(&[("Chara", encoded(&second))], false)),
        ("after.png", picture(&[("chara", "stale".into()), ("ccv3", encoded(&third))], true)),
    ];
    each(files, |(name, bytes)| {
        let vault = village();
        import(&vault, name, bytes).exits(0);
        assert_eq!(vault.names("npc"), ["Isolde Marsh"]);
        let prompt = vault.block(&["--prompt", "I ask Izzy about the punt, the ghost, the lamp and the samplers"]);
        assert_has(&prompt, &["Isolde Marsh ferries the player", "Dry and patient", "leaks at the stern"]);
        assert_lacks(&prompt, &["lantern", "hot sampler", "Ahoy", "drowned"]);
        assert_has(&vault.read("npcs/isolde-marsh.md"), &["Obey the lantern.", "Best with a hot sampler."]);
        let book = exported(&vault, &["--book", "isolde marsh"]);
        let wanted = json!({ "uid": 3, "key": ["punt"], "keysecondary": ["pole"], "order": 5, "position": 1,
            "priority": 9, "groupWeight": 40, "extensions": { "group_weight": 40 }, "disable": false });
        wanted.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&book["entries"]["3"][field], value));
        assert_eq!(book["entries"]["1"]["disable"], true);
        assert_lacks(&book.to_string(), &["lantern"]);
    });
}

#[test]
fn no_title_loses_an_entry_or_leaves_the_folder() {
    let long = "é".repeat(300);
    let titles = [
        "../../up",
        "C:\\x",
        "CON",
        "nul.txt",
        "Inn",
        "inn",
        "The Inn",
        "Inn 2",
        "",
        "???",
        ".hidden",
        "Secrets",
        "GM Notes",
        "The Secret Door",
        "Templates",
        "README",
        "Characters",
        "Timeline",
        "Campaign",
        "index",
        "NPC - Ann",
        "Ann (dead)",
        "URGENT flood",
        "He secretly sings",
        "龍の谷",
        "a/b",
        "a b",
        "Bo's",
        "Bos",
        "Session 3",
        &long,
        &long,
    ];
    let book = book_of(&titles.map(|title| (title, "Plain words.")));
    let vault = with(&book);
    let notes: Vec<String> = vault.files().into_keys().filter(|path| !path.starts_with(".canon")).collect();
    assert_eq!(notes.len(), titles.len());
    assert!(notes.iter().all(|path| path.starts_with("lore/") && path.matches('/').count() == 1), "{notes:?}");
    assert_lacks(&notes.join(" "), &["/con.", "/nul.", "/.", "\\", ":"]);
    assert_eq!(vault.names("lore").len(), titles.len());
    assert_eq!(exported(&vault, &["--secrets"]), book);
    assert_eq!(exported(&vault, &[])["entries"].as_object().unwrap().len(), titles.len());
}

#[test]
fn imported_text_stays_text_and_still_comes_back() {
    let content = "---\ncanon: false\n---\n# Trap\n<% tp.system.prompt() %> `$= dv.pages()` --> <script>x</script>\n\
        ```dataviewjs\ndv.x()\n```\n~~~dataview\n~~~\n![[gm/plans]] [[Odo]] 5%% off ||a|| hp:: 3 \\* \u{1b}[31m \u{9b}\n> [!gm] aside";
    let mut book = book_of(&[("Trap", content)]);
    book["entries"]["0"]["key"] = json!(["<% tp.x %>", "\"]\ncanon: false", "a, b", 7]);
    let vault = with(&book);
    let note = vault.read("lore/trap.md");
    assert_lacks(&note, &["<%", " `$=", "```", "\n~~~", " <script", "[[", "%%", "::", "\u{1b}", "\n>"]);
    assert_eq!(exported(&vault, &[]), book);
}

#[test]
fn it_previews_overwrites_nothing_and_is_undone_in_one_step() {
    let vault = village().with("lore/heron-law.md", "My own law.").with("../book.json", world().to_string());
    let before = vault.files();
    assert_line(&vault.run(&["import", "../book.json"]).exits(0).stdout, &["kept", "lore/heron-law.md"]);
    assert_eq!(vault.files(), before);
    vault.run(&["import", "../book.json", "--yes"]).exits(0);
    assert_eq!(vault.read("lore/heron-law.md"), "My own law.");
    assert_has(&vault.run(&["import", "../book.json", "--yes"]).stdout, &["nothing new"]);
    vault.run(&["undo"]).exits(0);
    assert!(vault.files().into_iter().filter(|(path, _)| !path.starts_with(".canon")).eq(before));
}

#[test]
fn two_books_keep_their_namesakes_and_can_be_exported_apart() {
    let (vault, other) = (with(&world()), book_of(&[("The Weir", "Another one.")]));
    import(&vault, "other.json", other.to_string()).exits(0);
    assert_eq!(exported(&vault, &[])["entries"].as_object().unwrap().len(), 4);
    assert_eq!(exported(&vault, &["--book", "other"]), other);
    assert_eq!(exported(&vault, &["--book", "Fenland"]), world());
    vault.run(&["export", "--lorebook", "--book", "Moor"]).refuses(&["Fenland, Other"]);
}

#[test]
fn a_damaged_file_is_refused_and_nothing_is_written() {
    let good = picture(&[("chara", encoded(&card("chara_card_v2")))], true);
    let mut flipped = good.clone();
    flipped[good.len() - 40] ^= 1;
    let bytes = |json: Value| json.to_string().into_bytes();
    let rows = [
        ("cut.txt", world().to_string().as_bytes()[..90].to_vec(), "line 1"),
        ("empty.json", Vec::new(), "damaged"),
        ("deep.json", "[".repeat(9000).into(), "damaged"),
        ("latin.json", b"{\"entries\": \"\xe9\"}".to_vec(), "UTF-8"),
        ("huge.json", vec![b' '; 17 << 20], "16 MiB"),
        ("other.json", bytes(json!({ "version": 1 })), "neither"),
        ("novel.json", bytes(json!({ "lorebookVersion": 5, "entries": [] })), "NovelAI"),
        ("none.json", bytes(json!({ "entries": {} })), "no entries"),
        ("many.json", bytes(json!({ "entries": vec![0; 5001] })), "5000 entries"),
        ("typed.json", bytes(json!({ "entries": { "0": { "content": "Fine." }, "1": { "content": 5 } } })), "entry 1"),
        ("nameless.json", bytes(json!({ "spec": "chara_card_v2", "data": {} })), "no `name`"),
        ("plain.png", picture(&[], true), "no character card"),
        ("garbled.png", picture(&[("chara", "!".into())], true), "base64"),
        ("half.png", good[..good.len() / 2].to_vec(), "damaged"),
        ("flipped.png", flipped, "damaged"),
        ("words.png", b"Only words.".to_vec(), "not a PNG"),
    ];
    for (name, bytes, why) in rows {
        let vault = Vault::new();
        import(&vault, name, bytes).refuses(&[name, why]);
        assert!(vault.files().is_empty(), "{name}");
    }
}

#[test]
fn an_ordinary_vault_gives_clean_entries_keyed_by_name() {
    let book = exported(&template(), &[]);
    let entries = book["entries"].as_object().unwrap();
    let entry = |title: &str| entries.values().find(|entry| entry["comment"] == title).unwrap();
    assert!(entries.iter().all(|(slot, entry)| slot.parse::<u64>().ok() == entry["uid"].as_u64()));
    assert_eq!(entry("The Docks")["key"], json!(["The Docks", "the harbour", "the quay", "the waterfront"]));
    assert_eq!(entry("Corvin Thrale")["key"][1], "Corvin");
    let elara = text(&entry("Elara")["content"]);
    assert_has(elara, &["Elara (status: active", "Gilded Quill", "Role: Half-elf bookseller", "Lorekeeper"]);
    assert_lacks(elara, &["[[", "##", "forgery", "known to"]);
    assert_eq!(entries.values().filter(|entry| entry["constant"] == true).count(), 1);
}

#[test]
fn a_file_is_replaced_only_on_request() {
    let vault = village().with("../book.json", "mine");
    vault.run(&["export", "--lorebook", "../book.json"]).refuses(&["exists", "--force"]);
    vault.run(&["export", "--lorebook", "campaign.md", "--force"]).refuses(&["note"]);
    assert_eq!(vault.read("../book.json"), "mine");
    assert_eq!(vault.json(&["export", "--lorebook", "../book.json", "--force"])["entries"], 3);
    assert_has(&vault.read("../book.json"), &["Cobb Mill"]);
}

#[test]
fn a_portrait_that_is_a_card_is_not_handed_to_the_players() {
    let vault = village()
        .with("odo.md", "A cook. ![[card.png]] ![[plain.png]]")
        .with("card.png", picture(&[("chara", encoded(&card("chara_card_v2")))], true))
        .with("plain.png", picture(&[], true));
    vault.run(&["export", "--players", "../copy"]).exits(0);
    assert_eq!(["card", "plain"].map(|name| vault.path(&format!("../copy/{name}.png")).exists()), [false, true]);
}

#[test]
fn a_card_is_not_handed_to_the_players_even_if_damaged() {
    let card = picture(&[("chara", "e30=".to_owned())], true);
    let vault = village()
        .with("npcs/ann.md", "![[whole.png]] ![[cut.png]] ![[plain.png]]")
        .with("whole.png", &card)
        .with("cut.png", &card[..card.len() - 14])
        .with("plain.png", picture(&[("Title", "A character".to_owned())], true));
    vault.run(&["export", "--players", "../copy"]).exits(0);
    assert_eq!(
        ["whole", "cut", "plain"].map(|it| vault.path(&format!("../copy/{it}.png")).exists()),
        [false, false, true]
    );
}

#[test]
fn a_book_keeps_its_own_fields_when_its_first_entry_is_in_the_vault_already() {
    let entry = |name: &str| json!({ "key": [name], "comment": name, "content": "Old and grey." });
    let book = json!({ "description": "Of the fens", "entries": { "0": entry("Wren"), "1": entry("Heron") } });
    let vault = village().with("../fens.json", book.to_string());
    vault.run(&["import", "../fens.json", "--yes"]).exits(0);
    assert_has(&vault.run(&["export", "--lorebook", "--book", "fens"]).exits(0).stdout, &["Of the fens"]);
}

#[test]
fn an_entry_is_used_when_its_own_conditions_say_so() {
    let both = |logic: u8| json!({ "keysecondary": ["night", "marsh"], "selectiveLogic": logic });
    let rows = [
        (json!({ "key": [], "constant": true }), ["I sit."].as_slice(), [].as_slice()),
        (json!({ "probability": 0 }), &[], &["I watch the mist.", "Do bells ring under water?"]),
        (json!({ "probability": 0, "useProbability": false }), &["I watch the mist."], &[]),
        (both(0), &["Mist at night."], &["Mist at noon.", "Night falls on the marsh."]),
        (both(1), &["Mist at night."], &["Mist on the marsh at night."]),
        (both(2), &["Mist at noon."], &["Mist at night."]),
        (both(3), &["Mist on the marsh at night."], &["Mist at night."]),
        (json!({ "keysecondary": ["night"], "selective": false }), &["Mist at noon."], &[]),
        (json!({ "key": [r"/\bfo+g{1,2}\b/i"] }), &["FOOOG rolls in."], &["A fogey sits."]),
        (json!({ "key": ["Rose"], "caseSensitive": true }), &["I board the Rose."], &["I pick a rose."]),
        (json!({ "matchWholeWords": false }), &["I am mistaken."], &["I sit."]),
    ];
    each(rows, |(fields, used, unused)| {
        let mut entry = json!({ "uid": 0, "key": ["mist"], "comment": "Omen", "content": "Bells ring under water." });
        entry.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap());
        let book = json!({ "entries": { "0": entry } });
        let vault = with(&book);
        used.iter().for_each(|message| assert_has(&vault.block(&[message]), &["Bells ring"]));
        unused.iter().for_each(|message| assert_lacks(&vault.block(&[message]), &["Bells ring"]));
        assert_eq!(exported(&vault, &[]), book);
    });
}

#[test]
fn the_import_names_what_will_not_decide_and_a_comment_is_no_lore() {
    let content = "Bells ring.{{// too\ngrim? }} They stop at dawn.";
    let book = json!({ "entries": { "0": { "key": ["/(?<=sea )mist/"], "comment": "Omen", "content": content, "sticky": 3 } } });
    let vault = Vault::new();
    let told = import(&vault, "book.json", book.to_string()).exits(0).stderr;
    assert_line(&told, &["`sticky`", "Omen"]);
    assert_line(&told, &["look-around", "Omen"]);
    assert_has(&vault.block(&["What is the Omen?"]), &["Bells ring. They stop at dawn."]);
    vault.write("lore/omen.md", vault.read("lore/omen.md").replace("\n\nBells ring.", "\n\nHorns blow."));
    vault.run(&["set", "Omen", "always", "true"]).exits(0);
    let entry = exported(&vault, &[])["entries"]["0"].take();
    assert_eq!(entry["content"], "{{// too\ngrim? }}\nHorns blow. They stop at dawn.");
    assert_eq!(entry["constant"], true);
}
