//! What the client and the operator read when a reply is at fault.

use super::*;

#[test]
fn a_faulty_draft_reaches_the_log_but_not_the_client() {
    let (vault, server) = (template(), narrator(&[DEAD, "Marlenna smiles.", DEAD, "Wind blows."]));
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let (whole, stream) = (proxy.say(&["I sit."]), proxy.stream(&["I sit."]));
    assert_eq!((content(&whole), stream.text().as_str()), ("Marlena smiles.", "Wind blows."));
    assert_eq!((&whole["canon"]["rejected"], &whole["usage"]["completion_tokens"]), (&json!(1), &json!(68)));
    assert_lacks(&format!("{whole}{}", stream.raw), &["waves"]);
    assert_line(&proxy.log(), &["set aside", "dead-npc", "npcs/bram-hallick.md"]);
}

#[test]
fn the_best_draft_comes_with_its_findings_and_a_used_name_is_no_fault() {
    let (vault, server) = (template(), narrator(&["Oswin Tarrow waves."; 5]));
    let proxy = Proxy::start(&vault, &server.args(&[]));
    assert_eq!(column(&proxy.say(&["I sit."])["canon"]["findings"], "rule"), ["unknown-name"]);
    assert_line(&proxy.log(), &["warning", "unknown-name", "Oswin Tarrow"]);
    for earlier in ["assistant: Oswin Tarrow comes in.", "system: Oswin Tarrow is a tinker."] {
        assert_eq!(proxy.say(&[earlier, "I wait."])["canon"]["findings"], json!([]));
    }
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn a_secret_is_cut_and_nothing_confirms_it() {
    let leak = format!("The fire is low. {LEAK}");
    let (vault, server) = (template(), narrator(&[leak.as_str(); 9]));
    let proxy = Proxy::start(&vault, &server.args(&[]));
    let (whole, stream) = (proxy.say(&["I sit."]), proxy.stream(&["I sit."]));
    let summary = proxy.say(&["I sit.", "assistant: Rain.", "system: Summarise."]);
    assert_eq!([content(&whole), &stream.text(), content(&summary)], ["The fire is low."; 3]);
    assert_lacks(&format!("{whole}{summary}{}{}", stream.raw, proxy.log()), &["emeralds", "secret", "ysolde"]);
}

#[test]
fn the_model_is_told_no_secret_that_a_client_could_ask_it_to_repeat() {
    let odo = "---\ntype: npc\nlocation: cobb-mill\nsecret: He sank the ferry.\nknown_to: [Odo]\n---\n# Odo\n";
    let (vault, server) = (village().with("npcs/odo.md", odo), rain());
    Proxy::start(&vault, &server.args(&[])).say(&["I ask Odo what he hides."]);
    assert_lacks(&server.requests()[0].prompt(), &["ferry"]);
}

#[test]
fn warn_streams_and_then_flags_and_off_only_streams() {
    each([("warn", true), ("off", false)], |(guard, is_flagged)| {
        let scaffolded = format!("[System note: stall them]\n\n{DEAD}");
        let (vault, server) = (template(), narrator(&[&scaffolded, LEAK]));
        let proxy = Proxy::start(&vault, &server.args(&["--guard", guard]));
        let stream = proxy.stream(&["I sit."]);
        assert!(stream.text() == scaffolded && stream.chunks.len() > 5);
        let dead = items(&stream.closing()["canon"]["findings"]).iter().find(|finding| finding["rule"] == "dead-npc");
        let start = dead.map(|finding| finding["start"].as_u64().unwrap() as usize);
        assert_eq!(start, scaffolded.find(DEAD).filter(|_| is_flagged));
        let report = proxy.say(&["I sit."])["canon"].take();
        assert_eq!((&report["hidden_flag"], &report["findings"]), (&json!(is_flagged), &json!([])));
        assert_lacks(&proxy.log(), &["emeralds", "secret"]);
    });
}

#[test]
fn reasoning_is_not_passed_on() {
    let wire = Wire::OpenAi;
    let body = wire.thinking("A plot.") + &wire.text("<think>A plot.</think>Rain falls.") + &wire.end();
    let (vault, server) = (template(), Server::new(wire).sends(Response::ok(body)));
    let stream = Proxy::start(&vault, &server.args(&["--guard", "off"])).stream(&["I sit."]);
    assert_eq!(stream.text(), "Rain falls.");
    assert_lacks(&stream.raw, &["plot"]);
}
