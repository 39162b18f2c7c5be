//! Following a conversation. Jake starts in the Salty Sigil with Marlena and Gareth, and Elara is in the Gilded Quill.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::play::{TRANSCRIPT, narrator, play};
use crate::serve::{Proxy, Stream, answer, chat};
use crate::server::{Server, Wire};
use crate::support::*;

type Turns<'a> = &'a [(&'a str, &'a str)];

const WAIT: &str = "I wait.";
const ENTRANCE: &str = "The door opens and Elara walks in.";
const KILLING: &str = "A bolt comes through the window. Gareth is dead.";
const LED: &str = "Marlena leads you down the hill to the Docks. Tobiah looks up from his ledger.";
const LEDGER: &str = "Die Gasse endet am Wasser.\n\n@place The Docks | \"endet am Wasser\"\n@here Tobiah Quennell";

fn note(turns: Turns) -> String {
    turns.iter().map(|(line, reply)| format!("> {line}\n\n{reply}\n\n")).collect()
}

fn messages(turns: Turns) -> Value {
    let pair = |(line, reply): &(&str, &str)| {
        [json!({ "role": "user", "content": line }), json!({ "role": "assistant", "content": reply })]
    };
    turns.iter().flat_map(pair).collect()
}

fn last_turn(vault: &Vault, file: &str) -> Value {
    let report = vault.run_json(&["audit", file]).json();
    items(&report["sessions"][0]["turns"]).last().unwrap().clone()
}

fn after(turns: Turns) -> Value {
    last_turn(&template().with("../night.md", note(turns)), "../night.md")
}

/// The place and the people of a scene, whichever of its two forms it has.
fn staged(scene: &Value) -> (Value, Vec<String>) {
    let name = |it: &Value| it.get("name").unwrap_or(it).clone();
    let mut present: Vec<String> = items(&scene["present"]).iter().map(|it| text(&name(it)).to_owned()).collect();
    present.sort();
    (name(scene.get("place").unwrap_or(&scene["at"])), present)
}

#[test]
fn an_arrival_that_is_told_outright_is_followed_however_short() {
    let rows = [
        ("You arrive at the docks.", "The Docks"),
        ("The guards drag you to the Conclave Tower.", "The Conclave Tower"),
        ("An hour later you are standing in the Lantern Market.", "The Lantern Market"),
        ("The cart sets you down at the docks.", "The Docks"),
        ("You point to the docks.", "The Salty Sigil"),
        ("Tomorrow you ride to the docks.", "The Salty Sigil"),
    ];
    each(rows, |(reply, place)| {
        let vault = template().with("../night.md", format!("> I wait.\n\n{reply}\n"));
        assert_eq!(vault.json(&["context", "--session", "../night.md"])["scene"]["place"]["name"], place);
    });
}

#[test]
fn the_place_and_the_people_follow_the_prose() {
    let rows: [(Turns, Option<&str>, &[&str]); 10] = [
        (&[(WAIT, "Gareth slips off his coat.")], Some("The Salty Sigil"), &["Gareth", "Marlena"]),
        (&[(WAIT, "Gareth looks left, and looks right.")], Some("The Salty Sigil"), &["Gareth", "Marlena"]),
        (&[("Gareth, with me. I go to the docks.", "Tobiah nods.")], Some("The Docks"), &["Gareth", "Tobiah"]),
        (&[(WAIT, ENTRANCE)], Some("The Salty Sigil"), &["Elara", "Gareth", "Marlena"]),
        (&[(WAIT, KILLING)], Some("The Salty Sigil"), &["Marlena"]),
        (&[(WAIT, "Gareth drains his cup and goes out into the rain.")], Some("The Salty Sigil"), &["Marlena"]),
        (&[("Lead on.", LED)], Some("The Docks"), &["Marlena", "Tobiah"]),
        (
            &[(WAIT, "\"Try the Docks,\" says Gareth."), ("Let's go there.", "Tobiah nods.")],
            Some("The Docks"),
            &["Tobiah"],
        ),
        (&[("I ride out of town alone.", "You ride for hours along the road, over the moor.")], None, &[]),
        (
            &[("I go to the docks.", "The door is locked, and will not budge.")],
            Some("The Salty Sigil"),
            &["Gareth", "Marlena"],
        ),
    ];
    each(rows, |(turns, place, people)| {
        let (at, present) = staged(&after(turns)["after"]);
        let first_names: Vec<&str> = present.iter().filter_map(|name| name.split(' ').next()).collect();
        assert_eq!((at.as_str(), &first_names[..]), (place, people));
    });
}

#[test]
fn rules_hold_a_reply_to_earlier_turns_and_cite_them() {
    let rows = [
        (ENTRANCE, "Elara turns a page.", None),
        (KILLING, "Gareth orders an ale.", Some("dead-npc")),
        ("Gareth's laugh dies in his throat.", "Gareth orders an ale.", None),
        ("Or you stay, and Elara dies alone.", "The door opens and Elara walks in.", None),
        ("Gareth swings, and a thug runs him through. He is dead.", "Marlena pours a drink.", None),
        (
            "Gareth hurries off into the night, and the door bangs behind him.",
            "Gareth grins at you.",
            Some("absent-npc"),
        ),
        ("Your spellbook sinks into the harbour and is gone.", "You open your spellbook.", Some("wrong-item")),
        ("A gull snatches the spellbook from your hand.", "You open your spellbook.", Some("wrong-item")),
        ("Your spellbook slips, strikes the rail, and sinks.", "You open your spellbook.", Some("wrong-item")),
        ("Your spellbook sinks and is gone.", "You pat the pocket where your spellbook was.", None),
        (
            "Your spellbook slides across the yard and drops down the old well.",
            "You open your spellbook.",
            Some("wrong-item"),
        ),
        ("A guard finds your spellbook and shuts it in a chest.", "You open your spellbook.", Some("wrong-item")),
        ("Marlena finds your spellbook and slips it into your pack.", "You open your spellbook.", None),
        ("Gareth let go of the sailor's wrist and said that he was dead.", "Gareth ordered an ale.", None),
        ("A shot rings out. Gareth is on his back by the hearth. No pulse.", "Gareth orders an ale.", Some("dead-npc")),
        ("You are still talking when you realise that Gareth has died.", "Gareth orders an ale.", Some("dead-npc")),
        ("Gareth, sighing, points out that Bram is dead.", "Gareth orders an ale.", None),
        ("You pay ten gold.", "You have 50 gold left.", Some("wrong-number")),
        ("You pay ten gold.", "You have 40 gold left.", None),
        ("By midnight the room has emptied.", "The noon sun slants in.", Some("wrong-time")),
        ("A carter named Oswin scratches his red beard.", "Oswin strokes his black beard.", Some("wrong-fact")),
        (
            "\"I have two daughters and no sons,\" says Gareth.",
            "\"My son is a sailor,\" says Gareth.",
            Some("wrong-fact"),
        ),
        ("\"I have two daughters and no sons,\" says Gareth.", "\"My daughter is a sailor,\" says Gareth.", None),
    ];
    each(rows, |(earlier, reply, rule)| {
        let vault = template().with("../night.md", note(&[(WAIT, earlier)]));
        let found = vault.findings(&["--session", "../night.md", "--message", "I look around."], reply);
        assert_eq!(column(&found, "rule"), Vec::from_iter(rule));
        rule.inspect(|_| assert_eq!(found[0]["evidence"]["turn"], 1, "{found}"));
    });
}

#[test]
fn someone_whose_coming_may_have_been_missed_is_only_a_warning() {
    let (lull, line) = (
        "The rain keeps on against the shutters, and the fire sinks low in the grate. ".repeat(6),
        "\"Well?\" says Elara. ",
    );
    each([(format!("{lull}{line}"), "error"), (format!("{line}{lull}"), "warning")], |(reply, level)| {
        let vault = template().with("../night.md", note(&[(WAIT, "Marlena pours a drink.")]));
        let found = vault.findings(&["--session", "../night.md", "--message", WAIT], reply);
        assert_eq!((column(&found, "rule"), column(&found, "level")), (vec!["absent-npc"], vec![level]));
    });
}

#[test]
fn whoever_strikes_is_not_the_one_who_dies() {
    let turn = after(&[(WAIT, "Gareth swings an oar. A thug steps inside the blow and runs him through.")]);
    assert_eq!(column(&turn["events"], "about"), ["Gareth"]);
    let turn = after(&[(WAIT, "A thug swings an oar. Gareth steps inside the blow and runs him through.")]);
    assert_eq!(turn["events"], json!([]));
}

#[test]
fn an_event_is_placed_in_its_file() {
    let turns = [(WAIT, "Rain — and more."), (WAIT, KILLING)];
    let log = serde_json::to_string_pretty(&json!({ "messages": messages(&turns) })).unwrap();
    each([("../night.md", note(&turns)), ("../chat.json", log)], |(file, contents)| {
        let event = &last_turn(&template().with(file, &contents), file)["events"][0];
        let [start, end] = ["start", "end"].map(|key| usize::try_from(event[key].as_u64().unwrap()).unwrap());
        assert_eq!((text(&event["kind"]), &contents[start..end]), ("dies", "Gareth is dead."));
    });
}

#[test]
fn the_narrator_is_told_how_things_stand() {
    let turns = [(WAIT, KILLING), (WAIT, "By dusk you are tired. Your spellbook falls in the fire and is gone.")];
    let block = template().with("../night.md", note(&turns)).block(&["--session", "../night.md", WAIT]);
    assert_line(&block, &["Gareth", "dead"]);
    assert_line(&block, &["spellbook", "no longer"]);
    assert_has(&block, &["dusk"]);
}

#[test]
fn a_sillytavern_chat_is_a_conversation() {
    let lines = [
        json!({ "user_name": "Jake", "character_name": "Narrator", "chat_metadata": {} }),
        json!({ "name": "Jake", "is_user": true, "mes": WAIT }),
        json!({ "name": "Narrator", "is_user": false, "mes": KILLING, "swipes": [ENTRANCE, KILLING] }),
    ];
    let vault = template().with("../chat.jsonl", lines.map(|line| format!("{line}\n")).concat());
    assert_eq!(column(&vault.findings(&["--session", "../chat.jsonl"], "Gareth orders an ale."), "rule"), ["dead-npc"]);
    vault.write("../chat.jsonl", "{\"name\": \"Jake\", \"mes\": \"Hello\"}\n{\"name\": ");
    vault.run(&["audit", "../chat.jsonl"]).refuses(&["chat.jsonl:2"]);
}

#[test]
fn play_shows_corrects_and_takes_back_what_changed() {
    let vault = template();
    let before = vault.notes();
    let lines = [
        WAIT,
        "/state",
        "/retry",
        "/state",
        "/set Elara away",
        "/set gold 12",
        "/state",
        "/undo",
        "/undo",
        "/undo",
        "/state",
    ];
    let run = play(&vault, &narrator(&[KILLING, ENTRANCE]), &["--format", "json"], &lines).exits(0);
    let events: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of = |kind: &str| events.iter().filter(|it| it["event"] == kind).collect::<Vec<_>>();
    assert_eq!(of("turn")[0]["changes"], json!(["Gareth dies"]));
    let states: Vec<&str> = of("state").into_iter().map(|it| text(&it["text"])).collect();
    assert_line(states[0], &["Died", "Gareth"]);
    assert_line(states[1], &["Here", "Gareth", "Elara"]);
    assert_line(states[2], &["Elsewhere", "Elara"]);
    assert_has(states[2], &["gold 12"]);
    assert_lacks(states[3], &["Died", "Elara", "gold 12"]);
    let mut now = vault.notes();
    now.remove(TRANSCRIPT);
    assert_eq!(now, before, "narration alone writes no note");
}

#[test]
fn a_ledger_moves_the_story_and_is_never_shown() {
    each(["retry", "warn", "off"], |guard| {
        let (vault, server) = (template(), narrator(&[LEDGER]));
        let run = play(&vault, &server, &["--guard", guard], &["Weiter.", "/state"]).exits(0);
        assert_line(&run.stdout, &["Place", "The Docks"]);
        assert_lacks(&(run.all() + &vault.read(TRANSCRIPT)), &["@place", "@here"]);
        assert_has(&server.requests()[0].prompt(), &["@place"]);
    });
    let server = narrator(&["Rain falls."]);
    play(&template(), &server, &["--no-ledger"], &[WAIT]).exits(0);
    assert_lacks(&server.requests()[0].prompt(), &["@place", "ledger."]);
}

#[test]
fn a_ledger_needs_its_quotation_and_excuses_nothing() {
    let replies =
        ["Rain falls.\n@dies Gareth | \"he falls dead\"\n@@here", "Elara turns a page.\n@here Elara, Marlena"];
    let run = play(&template(), &narrator(&replies), &["--guard", "warn"], &[WAIT, WAIT, "/state"]).exits(0);
    assert_has(&run.stdout, &["absent-npc"]);
    assert_lacks(&run.stdout, &["Died", "@"]);
}

#[test]
fn the_proxy_keeps_a_ledger_by_the_text_of_its_reply() {
    let (vault, prose) = (template(), "Die Gasse endet am Wasser.");
    let server = Server::new(Wire::OpenAi).says(LEDGER).says("Rain falls.").says("Rain falls.");
    let proxy = Proxy::start(&vault, &server.args(&["--guard", "warn"]));
    let post = |lines: &[&str], options| proxy.post("/v1/chat/completions", &chat(lines, options));
    assert_eq!(Stream::read(post(&["Weiter."], json!({ "stream": true }))).text().trim(), prose);
    each([(prose, "The Docks"), ("Nichts geschieht.", "The Salty Sigil")], |(reply, place)| {
        let (_, completion) = answer(post(&["Weiter.", &format!("assistant: {reply}"), WAIT], json!({})));
        assert_eq!(completion["canon"]["scene"]["place"]["name"], place);
    });
}

#[test]
fn an_edited_or_damaged_turn_costs_a_warning_and_not_the_game() {
    each([("Gareth is dead.", "Gareth ducks."), ("\"turn\":1,", "\"turn\":1,,")], |(old, new)| {
        let vault = template();
        play(&vault, &narrator(&[KILLING, ENTRANCE]), &[], &[WAIT, WAIT]).exits(0);
        vault.write(TRANSCRIPT, vault.read(TRANSCRIPT).replace(old, new));
        let run = play(&vault, &narrator(&["Rain falls."]), &[], &[WAIT, "/state"]).exits(0);
        assert_line(&run.stderr, &["warning", "play-1.md"]);
        assert_line(&run.stdout, &["Here", "Elara"]);
        assert_eq!(run.stdout.contains("Died"), new.contains("turn"), "{}", run.stdout);
    });
}

#[test]
fn a_recap_needs_no_model_and_is_one_undo() {
    let turns = [(WAIT, KILLING), ("Lead on.", LED), ("I pay the toll.", "You pay ten gold.")];
    let vault = template().with("../chat.json", messages(&turns).to_string());
    let before = vault.notes();
    assert_has(&vault.run(&["recap", "../chat.json", "--yes"]).exits(0).stdout, &["Turn 1: Gareth is dead."]);
    assert_has(&vault.read("npcs/gareth.md"), &["status: dead"]);
    assert_has(&vault.read("pcs/jake.md"), &["gold: 40", "location: docks"]);
    vault.run(&["undo"]).exits(0);
    assert_eq!(vault.notes(), before);
}

#[test]
fn an_inventory_counts() {
    let vault = village().with("pcs/kit.md", "---\ntype: pc\ninventory: [3 torches, rope]\n---\n");
    vault.run(&["set", "Kit", "inventory", "--remove", "torch"]).exits(0);
    assert_has(&vault.read("pcs/kit.md"), &["2 torches"]);
    vault.run(&["set", "Kit", "inventory", "--add", "4 torches"]).exits(0);
    assert_has(&vault.read("pcs/kit.md"), &["6 torches"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_command_gets_the_same_story(
        turns in prop::collection::vec(
            (
                prop::sample::select(&[WAIT, "I go to the docks.", "Marlena and I go to the Gilded Quill.", "Lead on."][..]),
                prop::sample::select(&["Rain falls.", ENTRANCE, KILLING, LED, "Marlena joins you.", "You ride for hours along the road."][..]),
            ),
            1..5,
        )
    ) {
        let vault = template().with("../night.md", note(&turns)).with("../chat.json", messages(&turns).to_string());
        let audited = staged(&last_turn(&vault, "../night.md")["after"]);
        prop_assert_eq!(&staged(&last_turn(&vault, "../chat.json")["after"]), &audited);
        prop_assert_eq!(&staged(&vault.json(&["context", "--session", "../night.md", WAIT])["scene"]), &audited);

        let server = Server::new(Wire::OpenAi).says("Rain falls.");
        let proxy = Proxy::start(&vault, &server.args(&[]));
        let sent = [items(&messages(&turns)), &[json!({ "role": "user", "content": WAIT })]].concat();
        let (_, completion) = answer(proxy.post("/v1/chat/completions", &json!({ "model": "any", "messages": sent })));
        prop_assert_eq!(&staged(&completion["canon"]["scene"]), &audited);

        // One turn more is played and taken back.
        let (mut lines, replies): (Vec<_>, Vec<_>) = turns.iter().copied().unzip();
        lines.extend(["I go to the North Gate.", "/undo"]);
        let replies = [replies, vec![KILLING]].concat();
        play(&vault, &narrator(&replies), &["--guard", "off"], &lines).exits(0);
        prop_assert_eq!(&staged(&last_turn(&vault, TRANSCRIPT)["after"]), &audited);
        prop_assert_eq!(&staged(&vault.json(&["context", "--session", TRANSCRIPT, WAIT])["scene"]), &audited);
    }
}

#[test]
fn a_death_that_the_next_reply_wholly_ignores_is_reported_once() {
    let lively = "Gareth orders an ale. Gareth drinks it. Gareth laughs.";
    assert_eq!(column(&after(&[(WAIT, KILLING), (WAIT, lively)])["findings"], "rule"), ["dead-npc"]);
    assert_eq!(after(&[(WAIT, KILLING), (WAIT, lively), (WAIT, "Gareth nods.")])["findings"], json!([]));
}

#[test]
fn a_ledger_names_newcomers_and_spots_and_outlasts_a_small_edit() {
    let reply = "By noon you are among the nets with Orso Fabri, on Tallow Lane.\n\
        @place a net loft in The Docks | \"among the nets\"\n@here Orso Fabri\n@gold 44 | \"among the nets\"";
    let run =
        play(&template(), &narrator(&[reply]), &[], &["Who is that?", "/edit Tallow => Cinder", "/state"]).exits(0);
    let state = run.stdout.rsplit_once("\nPlace").unwrap().1;
    assert_has(state, &["The Docks", "gold 44"]);
    assert_line(state, &["Here", "Orso Fabri"]);
}

#[test]
fn a_player_may_leave_a_companion_behind() {
    let scene = |message| template().json(&["context", "--with", "Gareth", message])["scene"].take();
    assert_eq!(staged(&scene("I go to the docks.")).1, ["Gareth", "Tobiah Quennell"]);
    assert_eq!(staged(&scene("I leave Gareth with Marlena and go alone to the docks.")).1, ["Tobiah Quennell"]);
}

#[test]
fn plain_words_give_their_events() {
    let rows = [
        ("You pick up a brass key.", &["gains"][..]),
        ("Marlena gives you three torches.", &["gains"]),
        ("Marlena gives you a look, and hands you a mug.", &[]),
        ("Gareth drains his cup and goes out into the rain. Marlena wipes the bar.", &["leaves"]),
    ];
    each(rows, |(reply, kinds)| assert_eq!(column(&after(&[(WAIT, reply)])["events"], "kind"), kinds));
    let vault = template().with("../night.md", note(&[(WAIT, KILLING)]).replace('\n', "\r"));
    assert_eq!(column(&last_turn(&vault, "../night.md")["events"], "kind"), ["dies"]);
}
