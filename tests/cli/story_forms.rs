//! Timelines, session notes and quests, in each of the shapes that game masters keep them in.

use crate::support::*;

#[test]
fn recent_events_come_from_a_timeline_of_any_shape() {
    let shapes = [
        ("", "## Day {n}\n### Night\n- {event}\n\n"),
        ("", "### Night (Day {n})\n- {event}\n\n"),
        ("| Day | Event |\n|---|---|\n", "| {n} | {event} |\n"),
        ("", "On day {n}: {event}\n\n"),
    ];
    each(shapes, |(head, entry)| {
        let entry = |n: u32| entry.replace("{n}", &n.to_string()).replace("{event}", &format!("Barge no{n}x sank."));
        let block =
            village().with("Timeline.md", format!("{head}{}", (1..=40).map(entry).collect::<String>())).block(&[]);
        assert_has(&block, &["no40x", "no39x"]);
        assert_lacks(&block, &["no1x"]);
    });
}

#[test]
fn without_a_timeline_they_come_from_the_latest_session_that_was_played() {
    let names: [fn(u32) -> String; 3] =
        [|n| format!("Session {n}"), |n| format!("S{n:03} - Barges"), |n| format!("2031-03-{n:02}")];
    each(names.map(|name| (1..=20).map(name).collect::<Vec<_>>()), |names| {
        let vault = village().with("Sessions/Session 21 Prep.md", "A kraken may rise.");
        vault.write("Sessions/Prep/Session 22.md", "A comet may fall.");
        for (name, n) in names.iter().zip(1..) {
            vault.write(&format!("Sessions/{name}.md"), format!("Barge no{n}x sank in the night."));
        }
        let block = vault.block(&[]);
        assert_has(&block, &["no20x"]);
        assert_lacks(&block, &["no1x", "no9x", "kraken", "comet"]);
    });
}

#[test]
fn only_open_quests_reach_the_block() {
    let finished = [
        ("Quests/Find the Goose.md", "---\nstatus: completed\n---\nShe strayed."),
        ("Quests/Find the Goose.md", "---\ncomplete: true\n---\nShe strayed."),
        ("Quests/Find the Goose.md", "---\nresolved: yes\n---\nShe strayed."),
        ("Quests/Find the Goose.md", "---\ntags: [quest, completed]\n---\nShe strayed."),
        ("Quests/completed/Find the Goose.md", "She strayed."),
        ("open-threads.md", "## Find the Goose (RESOLVED)\nShe strayed."),
    ];
    each(finished, |(path, note)| {
        let vault = village().with("Quests/Mend the Weir.md", "It leaks.").with(path, note);
        assert_eq!(vault.names("thread"), ["Find the Goose", "Mend the Weir"]);
        let block = vault.block(&[]);
        assert_has(&block, &["Mend the Weir"]);
        assert_lacks(&block, &["Goose"]);
    });
    let block = village().with("Quests.md", "## Alder Rot\nSlow.\n\n## Weir Breach (URGENT)\nFast.\n").block(&[]);
    assert!(block.find("Weir Breach").unwrap() < block.find("Alder Rot").unwrap(), "{block}");
}
