//! One note, with what the reader makes of it and what the party has learned of it.

use std::borrow::Cow;

use super::source::as_canon;
use super::{blocks, cut, keys};
use crate::campaign::marking::known_to;
use crate::campaign::{Campaign, Note, Secret};
use crate::vault::{Frontmatter, NotePath};

pub(super) struct Original<'a> {
    pub campaign: &'a Campaign,
    /// Classic Mac line ends are turned into `\n`.
    pub text: Cow<'a, str>,
    pub front: Frontmatter,
    pub note: Note,
    /// The lines of the secrets that are revealed by a `known_to` key, and whether all of them are.
    disclosed: (Vec<usize>, bool),
}

impl<'a> Original<'a> {
    pub fn read(path: &NotePath, text: &'a str, campaign: &'a Campaign) -> Self {
        let text = crate::vault::with_line_feeds(text);
        let note = Note::read(path.clone(), &as_canon(&text), &campaign.settings);
        let told: Vec<_> = note.entities.iter().filter(|entity| campaign.is_disclosed(entity)).collect();
        let lines = told.iter().flat_map(|entity| entity.secrets()).map(|secret| secret.line).collect();
        let disclosed = (lines, told.len() == note.entities.len());
        Self { campaign, front: Frontmatter::read(&text), text, note, disclosed }
    }

    /// Whether the party knows a secret that stands on this line of the note.
    pub fn is_told(&self, secret: &str, line: usize) -> bool {
        match known_to(secret) {
            Some(names) => self.campaign.is_known_to_party(&names),
            None => self.is_all_told() || self.disclosed.0.contains(&line),
        }
    }

    pub fn is_all_told(&self) -> bool {
        self.disclosed.1
    }

    pub fn untold(&self) -> impl Iterator<Item = Secret> {
        let secrets = self.note.entities.iter().flat_map(|entity| entity.secrets());
        secrets.filter(|secret| !self.campaign.is_known_to_party(&secret.known_to))
    }

    pub fn without_secrets(&self) -> String {
        let (matter, body) = self.text.split_at_checked(self.front.end).unwrap_or(("", &self.text));
        let body = cut::without(body, &blocks::cuts(self, body, matter.matches('\n').count()));
        let text = keys::without_secrets(self, matter) + &body;
        if matches!(self.text, Cow::Owned(_)) { text.replace('\n', "\r") } else { text }
    }
}
