//! Stories that have been worked out already, so that a long game's next turn costs what an early one did.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use foldhash::quality::RandomState;

use super::{Conversation, Story};
use crate::campaign::Campaign;
use crate::scene::Overrides;

const MOST_STORIES: usize = 12;

#[derive(Default)]
pub struct Memo {
    /// The latest first, each by a hash of all that it was made from but the notes.
    stories: Mutex<VecDeque<(u64, Story)>>,
    hasher: RandomState,
}

impl Memo {
    /// The story after a conversation. It has yet to [catch up](Story::catch_up) with the notes.
    pub fn follow(&self, notes: &Arc<Campaign>, opening: &Overrides, conversation: &Conversation) -> Result<Story> {
        let mut keys = vec![self.hasher.hash_one((opening, notes.audience, &conversation.source))];
        for exchange in &conversation.turns {
            keys.push(self.hasher.hash_one((keys.last(), exchange)));
        }
        let stories = || self.stories.lock().unwrap_or_else(PoisonError::into_inner);
        let longest = {
            let stories = stories();
            let known =
                |(done, key)| stories.iter().find(|(own, _)| own == key).map(|(_, story)| (done, story.clone()));
            keys.iter().enumerate().rev().find_map(known)
        };
        let (done, mut story) = match longest {
            Some((done, story)) if Arc::ptr_eq(&story.notes, notes) => (done, story),
            Some((done, story)) => (done, story.over(notes)?),
            None => (0, Story::new(notes, opening, conversation.source.clone())?),
        };
        story.follow(&conversation.turns[done..]);
        if let Some(key) = keys.pop().filter(|_| !conversation.turns.is_empty()) {
            let mut stories = stories();
            stories.retain(|(own, _)| *own != key);
            stories.truncate(MOST_STORIES - 1);
            stories.push_front((key, story.clone()));
        }
        Ok(story)
    }
}
