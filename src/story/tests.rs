//! However a conversation is folded, it comes to one story.

use std::sync::{Arc, LazyLock};

use proptest::prelude::*;

use super::*;
use crate::campaign::{Audience, Library};

const MESSAGES: [&str; 8] = [
    "I look around.",
    "I go to the docks.",
    "Marlena and I go to the Gilded Quill.",
    "Let's go there.",
    "I sleep until morning.",
    "I give her my spellbook.",
    "OOC: what is my armour class?",
    "I walk out alone.",
];
const SENTENCES: [&str; 14] = [
    "Rain falls.",
    "The door opens and Elara walks in.",
    "Gareth hurries off into the night.",
    "Gareth is dead.",
    "Marlena joins you.",
    "Marlena leads you down the hill to the Lantern Market.",
    "You ride for hours along the road.",
    "By dusk the streets are empty.",
    "You pay five gold.",
    "Your spellbook sinks into the harbour and is gone.",
    "A carter named Oswin Tarrow nods.",
    "Oswin Tarrow scratches his red beard.",
    "\"Try the North Gate,\" says Marlena.",
    "You are poisoned.",
];

fn open() -> Arc<Campaign> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("vault-template");
    Library::open_once(&folder).unwrap().campaign(Audience::Narrator)
}

static NOTES: LazyLock<Arc<Campaign>> = LazyLock::new(open);

fn conversation(turns: &[Exchange]) -> Conversation {
    Conversation { turns: turns.to_vec(), ..Conversation::default() }
}

fn told(turns: &[Exchange]) -> Story {
    Story::of(&NOTES, &Overrides::default(), &conversation(turns)).unwrap()
}

fn turns() -> impl Strategy<Value = Vec<Exchange>> {
    let reply = prop::collection::vec(prop::sample::select(&SENTENCES[..]), 1..4);
    let turns = prop::collection::vec((prop::sample::select(&MESSAGES[..]), reply), 1..7);
    turns.prop_map(|all| {
        (1..).zip(all).map(|(number, (said, reply))| Exchange::new(number, said, &reply.join(" "))).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    /// As `audit` looks at each turn, and as `play` stores each and reads it back.
    #[test]
    fn looking_and_storing_change_nothing(turns in turns()) {
        let mut watched = Story::new(&NOTES, &Overrides::default(), conversation(&[]).source).unwrap();
        let stored: Vec<Exchange> = (turns.iter())
            .map(|turn| Exchange { kept: Some(watched.advance(turn, Some(&mut |_, _| {}))), ..turn.clone() })
            .collect();
        watched.catch_up();
        let plain = told(&turns);
        prop_assert_eq!(watched.state(), plain.state());
        let reread = told(&stored);
        prop_assert_eq!(&reread.state().scene, &plain.state().scene);
        prop_assert_eq!(&reread.state().sheets, &plain.state().sheets);
        prop_assert_eq!(&reread.state().people, &plain.state().people);
        prop_assert_eq!(&reread.state().clock, &plain.state().clock);
    }

    /// As the proxy meets a swipe, and `play` an undo.
    #[test]
    fn a_turn_taken_back_was_never_played(turns in turns(), other in turns()) {
        let (memo, opening) = (Memo::default(), Overrides::default());
        let follow = |turns: &[Exchange]| {
            let mut story = memo.follow(&NOTES, &opening, &conversation(turns)).unwrap();
            story.catch_up();
            story
        };
        let earlier = &turns[..turns.len() - 1];
        let swiped = [earlier, &[Exchange { number: turns.len(), ..other[0].clone() }]].concat();
        for turns in [&turns, earlier, &swiped, &turns] {
            let (remembered, afresh) = (follow(turns), told(turns));
            prop_assert_eq!(remembered.state(), afresh.state());
        }
    }

    #[test]
    fn notes_that_are_read_again_leave_the_story(turns in turns()) {
        let story = told(&turns);
        let mut again = story.over(&open()).unwrap();
        again.catch_up();
        prop_assert_eq!(&again.state().scene, &story.state().scene);
        prop_assert_eq!(&again.state().sheets, &story.state().sheets);
        prop_assert_eq!(&again.state().people, &story.state().people);
    }
}
