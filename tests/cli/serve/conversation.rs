//! The scene follows from the messages, and the model is sent what play would send.

use super::*;

const REPLY: &str = "assistant: Rain falls.";

#[test]
fn a_first_turn_is_the_prompt_that_play_sends() {
    let (vault, server) = (template(), rain());
    Proxy::start(&vault, &server.args(&[])).say(&["I go to the docks."]);
    vault.pipe(&server.args(&["play"]), "I go to the docks.\n").exits(0);
    let requests = server.requests();
    assert_eq!(requests[0].body, requests[1].body);
}

#[test]
fn the_scene_follows_the_messages_and_nothing_is_kept_or_written() {
    let (vault, server) = (template(), rain());
    let before = vault.files();
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let moved = ["I go to the docks.", REPLY, "I wait."];
    let rows: [(&[&str], &str); 8] = [
        (&moved, "The Docks"),
        (&moved, "The Docks"),
        (&["I go to the Gilded Quill.", REPLY, "I wait."], "The Gilded Quill"),
        (&["I wait."], "The Salty Sigil"),
        (&["I go to the docks.", REPLY, "I go to the Lantern Market."], "The Lantern Market"),
        (
            &["system: I go to the docks.", "assistant: I go to the docks.", "I wait.", "system: I go to the docks."],
            "The Salty Sigil",
        ),
        (&["(OOC: I go to the docks.)", REPLY, "I wait."], "The Salty Sigil"),
        (&["I go to the docks.", REPLY, "system: Summarise the story."], "The Docks"),
    ];
    each(rows, |(lines, wanted)| assert_eq!(place(&proxy.say(lines)), wanted));
    let requests = server.requests();
    assert_eq!(requests[0].body, requests[1].body, "a swipe asks the same again");
    assert_has(requests[0].messages()[3].1, &["Tobiah", "I wait."]);
    assert_eq!(vault.files(), before);
}

#[test]
fn companions_stay_with_the_party_and_a_request_may_choose_its_start() {
    let (vault, server) = (template(), rain());
    let proxy = Proxy::start(&vault, &server.args(&["--at", "north gate"]));
    assert_eq!(place(&proxy.say(&["I wait."])), "The North Gate");
    let lines = ["I go to the docks with Marlena.", REPLY, "I go to the Lantern Market."];
    let there = proxy.ok(CHAT, &chat(&lines, json!({ "canon": { "at": "Salty Sigil" } })));
    assert_eq!(sorted(&there["canon"]["scene"]["present"], "name"), ["Marlena", "Pim Oddery"]);
    refused(proxy.post(CHAT, &chat(&lines, json!({ "canon": { "at": "Dokcs" } }))), 400, &["Dokcs"]);
}

#[test]
fn system_messages_keep_their_places_and_parts_are_joined() {
    let (vault, server) = (template(), rain());
    let mut body =
        chat(&["system: Be grim.", "assistant: Welcome.", "system: It is cold.", "", "system: Be brief."], json!({}));
    body["messages"][3]["content"] =
        json!([{ "type": "text", "text": "I sit." }, { "type": "text", "text": "I drink." }]);
    assert_eq!(Proxy::start(&vault, &server.args(&[])).ok(CHAT, &body)["canon"]["purpose"], "story");
    let request = server.requests().remove(0);
    let [("system", system), ("assistant", "Welcome."), ("user", cue)] = request.messages()[..] else {
        panic!("{request:?}")
    };
    assert!(system.starts_with("You are the game master") && system.ends_with("Be grim."));
    assert!(cue.starts_with("It is cold.") && cue.contains("I sit.\nI drink.") && cue.ends_with("Be brief."), "{cue}");
}

#[test]
fn a_background_call_is_not_told_to_narrate_and_is_checked_only_for_secrets() {
    let (vault, server) = (template(), narrator(&[DEAD, DEAD, "Wind blows."]));
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let summary = proxy.say(&["I sit.", REPLY, "system: Summarise the story."]);
    assert_eq!((content(&summary), text(&summary["canon"]["purpose"])), (DEAD, "background"));
    assert_has(&server.requests()[0].prompt(), &["Marlena", "I sit.", "Summarise the story."]);
    assert_lacks(&server.requests()[0].prompt(), &["game master's voice", "what happens next"]);
    assert_eq!(content(&proxy.say(&["I sit.", REPLY, "system: [Continue your last message.]"])), "Wind blows.");
}

#[test]
fn a_reply_is_continued_and_checked_across_the_join() {
    let (vault, server) = (template(), narrator(&[" waves at you.", " is much missed.", ""]));
    let proxy = Proxy::start(&vault, &server.args(&[]));
    assert_eq!(content(&proxy.say(&["I sit.", "assistant: Bram Hallick"])), " is much missed.");
    let requests = server.requests();
    assert_eq!(requests[1].messages()[2], ("assistant", "Bram Hallick waves at you."));
    assert!(requests.iter().all(|request| request.messages().last() == Some(&("assistant", "Bram Hallick"))));
    assert_eq!(content(&proxy.say(&["I sit.", "assistant: Rain falls"])), "", "a model may have nothing to add");
}

#[test]
fn a_long_history_loses_its_oldest_turns_but_not_their_moves() {
    let (vault, server) = (template(), rain());
    let long = format!("assistant: {}", "Gulls wheel. ".repeat(40));
    let mut lines = vec!["I go to the docks.", "system: Be grim."];
    lines.extend([long.as_str(), "I wait."].repeat(40));
    let completion = Proxy::start(&vault, &server.args(&["--window", "4096"])).say(&lines);
    assert_eq!(place(&completion), "The Docks");
    assert!(completion["canon"]["dropped_messages"].as_u64().unwrap() > 40);
    let prompt = server.requests()[0].prompt();
    assert!(prompt.len() < 4096 * 3);
    assert_has(&prompt, &["Be grim.", "Gulls wheel."]);
    assert_lacks(&prompt, &["I go to the docks."]);
}

#[test]
fn an_edit_applies_from_the_next_request_and_a_bad_one_is_survived() {
    let (vault, server) = (village(), rain());
    let proxy = Proxy::start(&vault, &server.args(&[]));
    proxy.say(&["I wait."]);
    vault.write("npcs/odo.md", "---\ntype: npc\nlocation: cobb-mill\n---\n# Odo\n");
    vault.write("prompts/narrator.md", "Speak in verse.");
    assert_eq!(column(&proxy.say(&["I wait."])["canon"]["scene"]["present"], "name"), ["Odo"]);
    assert_has(&server.requests()[1].prompt(), &["Speak in verse.", "Odo"]);
    vault.write("canon.yaml", "budget: [");
    refused(proxy.post(CHAT, &chat(&["I wait."], json!({}))), 500, &["canon.yaml"]);
    vault.write("canon.yaml", "");
    assert_eq!(content(&proxy.say(&["I wait."])), "Rain falls.");
}

#[test]
fn history_makes_room_for_the_reply_that_the_client_asks_for() {
    let (vault, server) = (template(), rain());
    let (proxy, long) = (Proxy::start(&vault, &server.args(&["--window", "8192"])), "Gulls wheel. ".repeat(40));
    let lines = [long.as_str(), "assistant: Rain falls.", "I wait."].repeat(60);
    proxy.ok("/v1/chat/completions", &chat(&lines, serde_json::json!({ "max_tokens": 4000 })));
    assert!(server.requests()[0].prompt().len() < (8192 - 4000) * 3);
}
