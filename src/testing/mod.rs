//! Generated inputs for property tests.
//!
//! A parser that is private to its module has its properties beside it.
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override the count and the seed of them all.

mod properties;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::campaign::Campaign;

/// Pieces that steer the parsers, so that random text reaches more than their first branch.
const PIECES: &str = "Ann¦Ann's¦Bram¦Captain¦Cobb Mill¦the Ford¦Zorvath¦Émile¦İ¦ß¦李明¦Оксана¦🔥¦the¦of¦and¦a¦is¦says¦nods¦she¦his¦her¦you¦I¦my¦go to¦\
    let's¦not¦dwarf¦cook¦sister¦red hair¦both hands¦secretly¦DC 12¦here in¦like¦\"¦'¦’¦“¦”¦,¦.¦?¦!¦:¦;¦—¦-¦…¦*¦**¦_¦`¦(¦)¦[¦]¦[[¦]]¦|¦\
    %%¦<!--¦<%¦\n¦\n\n¦\r\n¦\n---\n¦\n# ¦\n## Secrets\n¦\n- ¦\n> ¦\n> [!secret]\n¦\n```¦::¦status: dead¦location: ¦(known to: party)¦\t";

const MARKUP: &str = "\n¦\n\n¦\r¦\n  ¦\n\t- ¦\n1. ¦\n- [x] ¦\n| a | Secret |\n|-|-|\n| ¦ | ¦\\|¦\\¦<div secret>¦</div>¦<details><summary>GM</summary>¦</details>¦\
    -->¦%>¦>!¦!<¦{>>¦:::¦[spoiler]¦<h2>¦(GM note: ¦(é¦Secret: ¦**GM only**¦\n## GM Notes\n¦🔒¦[^é]¦\n[^é]: ¦^[¦\n===\n¦\n```\n¦this¦players¦know¦below¦||é¦||¦![[¦](¦#é¦#secret¦{{¦}}¦==¦~~¦**Status:** ¦[é:: ¦\n```RpgManager\n¦\n## Day 4\n¦### Night (Day 4294967295)¦URGENT¦\u{a0}¦\u{301}¦\u{2028}¦\u{feff}¦\u{1b}[";

const YAML: &str = "\n¦\n  ¦\n- ¦\n  - ¦: ¦:¦[¦]¦{¦}¦[[é]]¦, ¦\"¦'¦#¦&a ¦*a¦<<: ¦!é ¦? ¦|¦>¦\n---\n¦\r\n¦\t¦\\¦null¦true¦0¦-1¦.nan¦1e999¦\
    18446744073709551616¦é¦İ¦🔥¦\u{a0}¦\u{85}¦*¦(¦../¦%";

const NOTE: &str = "---\ntype: npc\naliases: [Smoky, \"É. Roux\"]\nstatus: active # so far\nlocation: \"[[Cobb Mill]]\"\nstats:\n  hp: 9\nknown_to:\n  - Ann\n\
    secret: >\n  He hid\n  the bell.\n---\n# Émile\n\n**Race:** Elf | **Job**: cook\nmood:: glad\n\n## Story Hooks\n- [ ] Owes Ann a crown.\n";

const SETTINGS: &str = "version: 1\ncampaign: a/b\ninclude: [a, \"*.md\"]\nexclude:\n  - old\nkinds:\n  npc: [folk]\nkeys: { status: [état] }\n\
    rules:\n  dead-npc: warning\nallow: Zorvath, Émile\nbudget: 900\nlead: [[Wren]]\nera: medieval\n";

const ADVENTURE: &str = "\n\nChapter 1: ¦\n\nPART II¦\n## Scene 2. ¦\n### A1. ¦\n====\n¦\n---\n¦\u{c}¦\n    ¦-\n¦\n12\n¦Goal: ¦Read aloud:¦Armor Class 12¦\
    \nSTR DEX CON\n¦(see page 3)¦Appendix A¦NPCs¦The party must¦• ¦ÉMILE ROUX¦Sister Ilse¦the Old Tower";

/// One of `pieces`, which `¦` divides, or now and then any character.
fn piece(pieces: &str) -> impl Strategy<Value = String> + use<> {
    let pieces: Vec<String> = pieces.split('¦').map(str::to_owned).collect();
    prop_oneof![20 => prop::sample::select(pieces), 1 => any::<char>().prop_map(String::from)]
}

/// Up to `most` of `pieces`, run together.
pub fn jumble(pieces: &str, most: usize) -> impl Strategy<Value = String> + use<> {
    prop::collection::vec(piece(pieces), 0..=most).prop_map(|pieces| pieces.concat())
}

/// Prose and markup, with `more` pieces among it.
pub fn text_with(more: &str) -> impl Strategy<Value = String> + use<> {
    prop::collection::vec((prop_oneof![3 => piece(PIECES), 1 => piece(more)], prop::bool::weighted(0.75)), 0..40)
        .prop_map(|pieces| pieces.into_iter().map(|(piece, spaced)| if spaced { piece + " " } else { piece }).collect())
}

pub fn text() -> impl Strategy<Value = String> {
    text_with(MARKUP)
}

/// A sound file with a few stretches replaced by YAML's and JSON's marks, which gets deeper than a jumble does.
pub fn damaged(sound: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((0..sound.len(), 0..8_usize, jumble(YAML, 2)), 0..4).prop_map(move |edits| {
        edits.into_iter().fold(sound.to_owned(), |mut text, (at, length, new)| {
            text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + length), &new);
            text
        })
    })
}

fn note() -> impl Strategy<Value = String> {
    prop_oneof![text(), (damaged(NOTE), text()).prop_map(|(start, rest)| start + &rest)]
}

/// Whether `text` has that line, by any of the line endings that YAML counts.
pub fn has_line(text: &str, line: usize) -> bool {
    (1..=2 + text.matches(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']).count()).contains(&line)
}

pub fn campaign(extra: &str) -> Campaign {
    Campaign::of(&[
        ("campaign.md", "---\ntype: campaign\nera: medieval\n---\n"),
        ("locations/Cobb Mill.md", "A mill."),
        ("locations/Ford.md", "A tavern."),
        (
            "npcs/Ann.md",
            "---\nlocation: Cobb Mill\npronouns: she/her\nnever_says: [go]\nsecret: Ann sank the ferry.\n---\nA human miller with black hair.",
        ),
        ("npcs/Bram.md", "---\nstatus: dead\n---\nAnn's brother."),
        ("npcs/Émile.md", extra),
        ("pcs/Wren.md", "---\nlocation: Cobb Mill\ninventory: [rope]\n---\n"),
        ("timeline.md", extra),
        ("open-threads.md", extra),
    ])
}

pub fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
