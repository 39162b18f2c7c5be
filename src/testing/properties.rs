//! What must hold for any input, from a note's bytes to a finding's span.

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::campaign::{Audience, Library, health};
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
        let (campaign, message) = (Arc::new(campaign(&note)), format!("Did Ann sink the ferry? {message}"));
        let prompts = Prompts::load(Path::new("no vault")).unwrap();
        let block = |campaign: &Arc<Campaign>, tokens| {
            let story = Story::of(campaign, &Overrides::default(), &Conversation::default()).unwrap();
            Block::build(&story.begin(&message), Level::Full, Budget::new(Some(tokens), campaign), &prompts).unwrap().text
        };
        let (tight, roomy) = (block(&campaign, tokens), block(&campaign, 5000));
        prop_assert!(tight.len() <= tokens * 3 && (tokens < 200 || tight.contains("Wren")), "{tight}");
        prop_assert!(roomy.contains("human miller") && !format!("{tight}{roomy}").contains("sank the ferry"), "{roomy}");
        // The same question does draw the secret for someone who may see it.
        let notes = campaign.notes().cloned().map(Arc::new).collect();
        let whole = Arc::new(Campaign::new(notes, Arc::clone(&campaign.settings), Audience::GameMaster));
        prop_assert!(block(&whole, 5000).contains("sank the ferry"));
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
        let note = format!("{note}\n\n## Secrets\n\nOdo drowned the tithe.\n");
        std::fs::write(root.path().join("Odo.md"), &note).unwrap();
        let campaign = Library::open_once(root.path()).unwrap().campaign(Audience::GameMaster);
        let is_withheld = campaign.secrets().any(|id| campaign[id].text.contains("drowned the tithe"));
        for copy in Handout::plan(root.path(), &campaign, Purpose::Players).notes {
            prop_assert!(copy.text.len() <= note.len() + 3 * note.matches('[').count());
            prop_assert!(!is_withheld || !copy.text.contains("drowned the tithe"), "{}", copy.text);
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
