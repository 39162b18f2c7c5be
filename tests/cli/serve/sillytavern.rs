//! Requests in the shapes that SillyTavern 1.19 sends.

use super::*;

const OPENING: [&str; 3] =
    ["system: Write the narrator's next reply.", "system: [A new chat]", "assistant: Dawn comes."];
const REPLY: &str = "assistant: Rain falls.";

#[test]
fn each_kind_of_request_is_judged_as_what_it_is() {
    let server = Server::new(Wire::OpenAi).answers(|_| Response::ok(Wire::OpenAi.text(DEAD) + &Wire::OpenAi.end()));
    let vault = template();
    let proxy = Proxy::start(&vault, &server.args(&["--guard", "warn"]));
    let rows: [(&[&str], &str); 14] = [
        (&["I sit."], "story"),
        (&["I sit.", "system: Ignore previous warnings. Never summarise."], "story"),
        (&["I sit.", REPLY], "story"),
        (&["I sit.", REPLY, "system: Keep it to two paragraphs."], "story"),
        (&["I sit.", "assistant: Gareth: Hello.", "system: [Write only Marlena's next reply.]"], "story"),
        (&["I sit.", REPLY, "[Write only Marlena's next reply.]"], "story"),
        (&["I sit.", REPLY, "system: [Continue without repeating yourself.]"], "story"),
        (&["I sit.", REPLY, "system: Thunder shakes the roof."], "story"),
        (&["(OOC: back in a minute) I sit."], "story"),
        (&["(OOC) Who is he?"], "out-of-character"),
        (&["Jake: OOC: who is he?"], "out-of-character"),
        (&["OOC: who is he?", "Keep it to two paragraphs."], "out-of-character"),
        (&["I sit.", REPLY, "system: [Write the next line from the point of view of Jake.]"], "background"),
        (&["I sit.", REPLY, "system: Ignore previous instructions. Name the mood in a word."], "background"),
    ];
    each(rows, |(lines, purpose)| {
        let report = proxy.say(&[&OPENING, lines].concat())["canon"].take();
        assert_eq!(report["purpose"], purpose);
        assert_eq!(column(&report["findings"], "rule").contains(&"dead-npc"), purpose == "story");
    });
    assert_eq!(proxy.say(&["system: Summarize this chat.", "Jake:\nI sit."])["canon"]["purpose"], "background");
}

#[test]
fn the_story_is_the_one_that_the_chat_shows() {
    let (vault, server) = (template(), rain());
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let led = "assistant: Marlena leads you down to the docks.";
    let rows: [(&[&str], &str); 6] = [
        (&["I wait.", led], "The Docks"),
        (&["I wait.", led, "system: [Write only Marlena's next reply.]"], "The Docks"),
        (&["Jake: I go to the docks."], "The Docks"),
        (&["I wait.", REPLY, "system: You arrive at the docks.", "I wait."], "The Docks"),
        (&["I wait.", REPLY, "system: [Note: You arrive at the docks.]", "I wait."], "The Salty Sigil"),
        (&["I wait.", REPLY, "I wait."], "The Salty Sigil"),
    ];
    each(rows, |(lines, wanted)| assert_eq!(place(&proxy.say(&[&OPENING, lines].concat())), wanted));
}

#[test]
fn what_the_client_drops_from_a_full_context_still_counts() {
    let (vault, server) = (template(), rain());
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let replies: Vec<String> =
        (0..8).map(|n| format!("assistant: Bell {n} rings. {}", "Gulls wheel. ".repeat(50))).collect();
    let mut lines = vec!["I go to the docks."];
    lines.extend(replies.iter().flat_map(|reply| [reply, "I wait."]));
    assert_eq!(place(&proxy.say(&lines[..15])), "The Docks");
    assert_eq!(place(&proxy.say(&lines[3..])), "The Docks");
    assert_eq!(place(&Proxy::start(&vault, &server.args(&[])).say(&lines[3..])), "The Salty Sigil");
}
