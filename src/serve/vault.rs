//! A vault that many requests share, each of which sees the notes as they stand.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::campaign::health::Diagnosis;
use crate::campaign::{Audience, Campaign, Library};
use crate::continuity;
use crate::play::source::Source;
use crate::scene::Overrides;
use crate::story::{Conversation, Memo, Story, without_speaker};
use crate::text::clip;
use crate::vault::cache::Digest;
use crate::vault::{self, NotePath, Problem, visibility};

pub struct Vault {
    root: PathBuf,
    held: Mutex<Held>,
    memo: Memo,
    /// By the text of their replies, since a client sends back only that. The newer half, then the older.
    ledgers: Mutex<[HashMap<Digest, Vec<String>>; 2]>,
}

struct Held {
    library: Library,
    /// Those built since the notes last changed.
    campaigns: Vec<(Audience, Arc<Campaign>)>,
}

/// A client tidies the spaces, quotes and markup of a reply before it sends it back.
fn letters(reply: &str) -> Digest {
    let mut letters = reply.to_owned();
    letters.retain(char::is_alphanumeric);
    Digest::of(letters)
}

impl Vault {
    pub fn new(library: Library) -> Self {
        let (root, (memo, ledgers)) = (library.root().to_owned(), Default::default());
        Self { root, held: Mutex::new(Held { library, campaigns: Vec::new() }), memo, ledgers }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Compares with the disk, so it blocks. A campaign, with its search index, is kept until a note changes.
    pub fn campaign(&self, audience: Audience) -> Result<Arc<Campaign>, Problem> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        if !held.library.refresh()?.is_empty() {
            held.campaigns.clear();
        }
        if let Some((_, campaign)) = held.campaigns.iter().find(|(built_for, _)| *built_for == audience) {
            return Ok(Arc::clone(campaign));
        }
        let campaign = held.library.campaign(audience);
        held.campaigns.push((audience, Arc::clone(&campaign)));
        Ok(campaign)
    }

    /// What is wrong with the notes themselves.
    pub fn examine(&self, audience: Audience) -> Result<Vec<Diagnosis>, Problem> {
        let campaign = self.campaign(audience)?;
        Ok(continuity::examine(&self.held.lock().unwrap_or_else(PoisonError::into_inner).library, &campaign))
    }

    pub fn keep_ledger(&self, reply: &str, ledger: Vec<String>) {
        const HALF: usize = 2000;
        let [newer, older] = &mut *self.ledgers.lock().unwrap_or_else(PoisonError::into_inner);
        if newer.len() >= HALF {
            *older = std::mem::take(newer);
        }
        newer.insert(letters(reply), ledger);
    }

    /// The story after a conversation, ready for its next message.
    pub fn story(
        &self,
        campaign: &Arc<Campaign>,
        opening: &Overrides,
        conversation: &mut Conversation,
    ) -> Result<Story> {
        let ledgers = self.ledgers.lock().unwrap_or_else(PoisonError::into_inner);
        let has_any = ledgers.iter().any(|half| !half.is_empty());
        for turn in conversation.turns.iter_mut().filter(|turn| has_any && turn.ledger.is_empty()) {
            let kept = |reply: &str| {
                let key = letters(reply);
                ledgers.iter().find_map(|half| half.get(&key))
            };
            let unlabelled = Some(without_speaker(&turn.reply)).filter(|it| it.len() < turn.reply.len());
            turn.ledger = kept(&turn.reply).or_else(|| kept(unlabelled?)).cloned().unwrap_or_default();
        }
        drop(ledgers);
        let mut story = self.memo.follow(campaign, opening, conversation)?;
        story.catch_up();
        Ok(story)
    }

    /// What a `session` argument gives: the path of a file in the vault, or the turns themselves.
    pub fn conversation(&self, session: Option<&Value>) -> Result<Conversation> {
        let (path, text) = match session {
            None | Some(Value::Null) => return Ok(Conversation::default()),
            Some(Value::Array(messages)) if messages.is_empty() => return Ok(Conversation::default()),
            Some(Value::String(text)) if text.contains('\n') || text.starts_with(['>', '[', '{']) => {
                (Conversation::default().source, text.clone())
            }
            Some(Value::String(path)) => {
                let (path, whole) = (NotePath::new(path.replace('\\', "/")), self.campaign(Audience::GameMaster)?);
                let file = self.root.join(path.as_str());
                // Its words may be cited, so it must be nothing that is withheld. Nor is it said whether it is.
                let is_hidden = vault::relative_path(&self.root, &file).is_none_or(|path| {
                    visibility::of_path(&path, true, &whole.settings).is_some_and(|ground| ground.hides())
                        || whole.ids().any(|id| whole[id].path == path && whole[id].is_hidden())
                });
                let read = vault::read_within(&file, &[&self.root]).ok().filter(|_| !is_hidden);
                let text =
                    read.with_context(|| format!("the vault has no session `{}`", clip(path.as_str(), 100)))?.text;
                (path, text)
            }
            Some(messages) => (Conversation::default().source, json!({ "messages": messages }).to_string()),
        };
        Ok(Source::read(path.clone(), path.to_string(), &text)?.conversation())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_campaign_is_rebuilt_only_when_a_note_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let write = |text| std::fs::write(folder.path().join("ann.md"), text).unwrap();
        write("---\ntype: npc\n---\n# Ann\n");
        let vault = Vault::new(Library::open_once(folder.path()).unwrap());
        let first = vault.campaign(Audience::Narrator).unwrap();
        assert!(!Arc::ptr_eq(&first, &vault.campaign(Audience::GameMaster).unwrap()));
        assert!(Arc::ptr_eq(&first, &vault.campaign(Audience::Narrator).unwrap()));
        write("---\ntype: npc\naliases: [Nan]\n---\n# Ann\n");
        for audience in [Audience::Narrator, Audience::GameMaster] {
            assert!(vault.campaign(audience).unwrap().lookup("Nan", &[]).is_ok());
        }
        folder.close().unwrap();
        assert!(vault.campaign(Audience::Narrator).is_err(), "a vault that has gone is not an empty one");
    }
}
