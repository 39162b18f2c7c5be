//! What must hold for any input, from a note's bytes to a finding's span.
//!
//! A parser that is private to its module has its properties beside it, built from the strategies here.
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override the count and the seed of them all.

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::campaign::{Audience, Campaign, Library, health};
use crate::check::Checker;
use crate::context::{Block, Budget, Level, Prompts};
use crate::exchange::adventure::{Draft, Source};
use crate::exchange::players::{Handout, Purpose};
use crate::scene::Overrides;
use crate::story::{Conversation, Story};
use crate::text::{Prose, Term};
use crate::update::{Listener, Planner, Which};
use crate::vault::edit::{self, Lines};
use crate::vault::{self, Page, Settings};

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

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_finding_points_at_its_own_text(message in text(), reply in text()) {
        let campaign = Arc::new(campaign("---\nlocation: Ford\n---\n"));
        let story = Story::of(&campaign, &Overrides::default(), &Conversation::default()).unwrap();
        let turn = story.begin(&message);
        for finding in Checker::new(&campaign.settings).unwrap().check(&turn, &reply) {
            prop_assert_eq!(reply.get(finding.start..finding.end), Some(finding.text.as_str()));
            prop_assert_eq!(finding.line, 1 + reply[..finding.start].matches('\n').count());
        }
    }

    #[test]
    fn any_note_gives_a_block_within_budget_and_without_secrets(note in note(), message in text(), tokens in 0..600_usize) {
        let campaign = Arc::new(campaign(&note));
        let story = Story::of(&campaign, &Overrides::default(), &Conversation::default()).unwrap();
        let turn = story.begin(&message);
        let prompts = Prompts::load(Path::new("no vault")).unwrap();
        let block = Block::build(&turn, Level::Full, Budget::new(Some(tokens), &campaign), &prompts).unwrap();
        prop_assert!(block.tokens() <= tokens);
        prop_assert!(!block.text.contains("sank the ferry"));
        for found in health::diagnose(&campaign, Vec::new()) {
            prop_assert!(!found.problem.message.contains("sank the ferry"));
        }
    }

    #[test]
    fn tokens_lie_in_order_on_character_boundaries_and_sentences_cover_them(text in text(), term in text()) {
        let prose = Prose::read(&text);
        prop_assert!(prose.tokens.iter().all(|token| text.get(token.span.clone()).is_some_and(|word| !word.is_empty())));
        prop_assert!(prose.tokens.is_sorted_by(|a, b| a.span.end <= b.span.start));
        prop_assert!(prose.sentences.iter().flat_map(|sentence| sentence.tokens.clone()).eq(0..prose.tokens.len()));
        prop_assert!(prose.paragraphs.iter().flat_map(|paragraph| paragraph.tokens.clone()).eq(0..prose.tokens.len()));
        prop_assert!(prose.quotes.iter().all(|quote| !prose.slice(quote).is_empty()));
        prop_assert_eq!(prose.sentence_texts().count(), prose.sentences.len());
        for term in term.split(' ').filter_map(Term::new) {
            prop_assert!(term.find(&prose).all(|found| text.get(prose.bytes(&found)).is_some()));
        }
    }

    #[test]
    fn all_that_is_read_from_a_note_has_a_place_in_it(note in note()) {
        let Page { front, marks, blocks, .. } = Page::of_text(&note);
        prop_assert!(note.is_char_boundary(front.end));
        let spans = marks.parts.iter().map(|mark| &mark.span).chain(blocks.iter().map(|block| &block.span));
        prop_assert!(spans.chain(front.entries.iter().map(|entry| &entry.span)).all(|span| note.get(span.clone()).is_some()));
        let lines = front.entries.iter().map(|entry| entry.line).chain(front.faults.iter().map(|(line, _)| *line));
        prop_assert!(lines.chain(blocks.iter().map(|block| block.line)).all(|line| has_line(&note, line)));
        prop_assert_eq!(vault::without_comments(&note).len(), note.len());
        prop_assert_eq!(vault::unescaped(&vault::escaped(&note)), note.as_str());
        let lines = Lines::of(&note);
        for slot in edit::key_slots(&lines, &front).into_iter().chain(edit::label_slots(&lines, &blocks, |_| true)) {
            let filled = slot.fill(&note, &["quince".to_owned()], slot.is_list());
            prop_assert!(filled.is_none_or(|filled| filled.to_lowercase().contains("quince")));
        }
    }

    #[test]
    fn any_note_can_be_copied_and_its_secrets_revealed(note in note()) {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("Odo.md"), &note).unwrap();
        let campaign = Library::open_once(root.path()).unwrap().campaign(Audience::GameMaster);
        for copy in Handout::plan(root.path(), &campaign, Purpose::Players).notes {
            prop_assert!(copy.text.len() <= note.len() + 3 * note.matches('[').count());
        }
        for id in campaign.ids() {
            let change = Planner::new(root.path(), &campaign).reveal(id, Which::All, &Listener::Party);
            prop_assert!(change.is_err() || !campaign[id].secrets().is_empty() || campaign[id].is_hidden());
        }
    }

    #[test]
    fn settings_are_read_or_refused_at_a_line(text in prop_oneof![3 => damaged(SETTINGS), 1 => jumble(YAML, 20)]) {
        match Settings::parse(&text) {
            Ok(settings) => prop_assert_eq!(settings.source, text),
            Err(problem) => prop_assert!(problem.line.is_none_or(|line| has_line(&text, line)), "{problem}"),
        }
    }

    #[test]
    fn any_adventure_gives_notes_with_printable_names(parts in prop::collection::vec(text_with(ADVENTURE), 1..4), is_plain: bool) {
        let text = parts.join("\n\n");
        let text = if is_plain { text.replace('#', "") } else { format!("# The Bell\n\n{text}") };
        for note in Draft::new(Source::of_text(&text), "bell").iter().flat_map(|draft| draft.notes(&campaign(""))) {
            prop_assert!(!note.name.contains(char::is_control), "{:?}", note.name);
        }
    }
}
