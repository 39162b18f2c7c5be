//! What must hold for any input, from a note's bytes to a finding's span.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::campaign::Campaign;
use crate::check::Checker;
use crate::context::{Block, Budget, Level, Prompts};
use crate::scene::{Overrides, Scene, Turn};

/// Pieces that steer the parsers, so that random text reaches more than their first branch.
const PIECES: &str = "Ann¦Ann's¦Bram¦Captain¦Cobb Mill¦the Ford¦Zorvath¦Émile¦İ¦ß¦李明¦Оксана¦🔥¦the¦of¦and¦a¦is¦says¦nods¦she¦his¦her¦you¦I¦my¦go to¦\
    let's¦not¦dwarf¦cook¦sister¦red hair¦both hands¦secretly¦DC 12¦here in¦like¦\"¦'¦’¦“¦”¦,¦.¦?¦!¦:¦;¦—¦-¦…¦*¦**¦_¦`¦(¦)¦[¦]¦[[¦]]¦|¦\
    %%¦<!--¦<%¦\n¦\n\n¦\r\n¦\n---\n¦\n# ¦\n## Secrets\n¦\n- ¦\n> ¦\n> [!secret]\n¦\n```¦::¦status: dead¦location: ¦(known to: party)¦\t";

fn text() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> = PIECES.split('¦').collect();
    let piece = prop_oneof![20 => prop::sample::select(pieces).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec((piece, prop::bool::weighted(0.75)), 0..40)
        .prop_map(|pieces| pieces.into_iter().map(|(piece, spaced)| if spaced { piece + " " } else { piece }).collect())
}

fn campaign(extra: &str) -> Campaign {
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

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_finding_points_at_its_own_text(message in text(), reply in text()) {
        let campaign = campaign("---\nlocation: Ford\n---\n");
        let turn = Turn::new(&campaign, &Scene::start(&campaign, &Overrides::default()).unwrap(), &message);
        for finding in Checker::new(&campaign.settings).unwrap().check(&turn, &reply) {
            prop_assert_eq!(reply.get(finding.start..finding.end), Some(finding.text.as_str()));
            prop_assert_eq!(finding.line, 1 + reply[..finding.start].matches('\n').count());
        }
    }

    #[test]
    fn any_note_gives_a_block_within_budget_and_without_secrets(note in text(), message in text(), tokens in 0..600_usize) {
        let campaign = campaign(&note);
        let turn = Turn::new(&campaign, &Scene::start(&campaign, &Overrides::default()).unwrap(), &message);
        let prompts = Prompts::load(Path::new("no vault")).unwrap();
        let block = Block::build(&turn, Level::Full, Budget::new(Some(tokens), &campaign), &prompts).unwrap();
        prop_assert!(block.tokens() <= tokens);
        prop_assert!(!block.text.contains("sank the ferry"));
    }
}
