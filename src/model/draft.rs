//! A reply as it arrives. Every kind of model writes into one, so that none can pass reasoning on.

use std::time::Duration;

use super::error::Kind;
use super::keys::Keys;
use super::reasoning::{Part, Splitter};
use super::stop::Stop;
use super::{Error, Progress, Reply, Usage};
use crate::text::printable;

/// Far more than any reply, and little enough that one without end is stopped.
const LARGEST_REPLY: usize = 1 << 20;

/// How a reply joins the text before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Join {
    /// There is none.
    Fresh,
    /// It goes on from the very letter, so the space that it starts with counts.
    Seamless,
    /// It was asked in words to go on, and so starts with no space of its own.
    Spaced,
}

/// What one try has brought.
#[derive(Default)]
struct Attempt {
    splitter: Splitter,
    text: String,
    bytes: usize,
    has_reasoned: bool,
    is_shown: bool,
}

pub(super) struct Draft<'a> {
    progress: &'a mut dyn FnMut(Progress),
    wants_json: bool,
    omits_opening_tag: bool,
    attempt: Attempt,
    /// What earlier tries cost.
    spent: Option<Usage>,
    pub usage: Option<Usage>,
    pub stop: Option<Stop>,
    pub refusal: String,
    pub join: Join,
}

impl<'a> Draft<'a> {
    pub fn new(progress: &'a mut dyn FnMut(Progress), wants_json: bool, omits_opening_tag: bool) -> Self {
        let (attempt, refusal) = Default::default();
        Self {
            progress,
            wants_json,
            omits_opening_tag,
            attempt,
            spent: None,
            usage: None,
            stop: None,
            refusal,
            join: Join::Fresh,
        }
    }

    pub fn write(&mut self, piece: &str) -> Result<(), Error> {
        self.attempt.bytes += piece.len();
        if self.attempt.bytes > LARGEST_REPLY {
            return Err(Error::new("the reply ran past 1 MiB, and was stopped"));
        }
        // JSON may start after any tag, also in the middle of a piece.
        let wants_json = self.wants_json;
        for piece in printable(piece).split_inclusive(|c| wants_json && c == '>') {
            let start = if self.attempt.text.is_empty() { piece.trim_start() } else { &self.attempt.text };
            // A tag inside JSON is part of a string, such as a quotation from the text under review.
            if wants_json && start.starts_with('{') && self.attempt.splitter.is_idle() {
                self.take(Part::Text(piece.to_owned()));
            } else {
                self.attempt.splitter.push(piece).into_iter().for_each(|part| self.take(part));
            }
        }
        Ok(())
    }

    /// Notes reasoning that the server keeps apart.
    pub fn reason(&mut self) {
        self.take(Part::Reasoning);
    }

    fn take(&mut self, part: Part) {
        match part {
            Part::Text(text) => {
                let is_first = self.attempt.text.is_empty();
                let text = if is_first && self.join != Join::Seamless { text.trim_start() } else { &text };
                if is_first && self.join == Join::Spaced && !text.is_empty() {
                    self.attempt.text.push(' ');
                }
                self.attempt.text.push_str(text);
                if self.is_holding_back() {
                    (self.progress)(Progress::Thinking);
                } else if !text.is_empty() {
                    let unseen = if self.attempt.is_shown { text } else { &self.attempt.text };
                    (self.progress)(Progress::Text(unseen));
                    self.attempt.is_shown = true;
                }
            }
            Part::Reasoning => {
                self.attempt.has_reasoned = true;
                (self.progress)(Progress::Thinking);
            }
            Part::LoneClosingTag => {
                self.omits_opening_tag |= !self.attempt.has_reasoned;
                self.retract();
                self.reason();
            }
        }
    }

    fn is_holding_back(&self) -> bool {
        self.omits_opening_tag && !self.attempt.has_reasoned
    }

    fn retract(&mut self) {
        self.attempt.text.clear();
        if std::mem::take(&mut self.attempt.is_shown) {
            (self.progress)(Progress::Retracted);
        }
    }

    pub fn start_again(&mut self, reason: &str, wait: Duration) {
        self.retract();
        self.spent = self.total();
        (self.attempt, self.usage, self.stop, self.refusal) = Default::default();
        (self.progress)(Progress::Retrying { reason, wait });
    }

    fn total(&self) -> Option<Usage> {
        Usage::sum(self.spent, self.usage)
    }

    pub fn omits_opening_tag(&self) -> bool {
        self.omits_opening_tag
    }

    /// Whether reasoning, seen or hidden, left the reply too few tokens.
    pub fn was_starved(&self) -> bool {
        self.stop == Some(Stop::CutOff)
            && (self.attempt.has_reasoned || self.is_holding_back() || self.attempt.text.is_empty())
    }

    /// Ends the text, and returns it as it stands.
    pub fn close(&mut self) -> &str {
        self.attempt.splitter.finish().into_iter().for_each(|part| self.take(part));
        self.attempt.text.trim_end()
    }

    pub fn hide(&mut self, keys: &Keys) {
        keys.hide_in_reply(&mut self.attempt.text);
    }

    pub fn into_reply(mut self) -> Result<Reply, Error> {
        let text = self.close().to_owned();
        let is_cut_off = self.stop == Some(Stop::CutOff);
        if is_cut_off && (text.is_empty() || self.is_holding_back()) {
            return Err(Error::starved("the model ran out of tokens before it began its reply"));
        }
        if text.is_empty() {
            return Err(Error::new("the reply is empty").with_kind(Kind::Empty));
        }
        if !self.attempt.is_shown {
            (self.progress)(Progress::Text(&text));
        }
        Ok(Reply { text, usage: self.total(), is_cut_off })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::jumble;

    /// What a screen would show in the end, all that it ever showed, and the reply.
    fn stream(text: &str, size: usize, wants_json: bool, omits_opening_tag: bool) -> (String, String, Option<String>) {
        let (mut screen, mut ever) = (String::new(), String::new());
        let mut show = |progress: Progress| match progress {
            Progress::Text(text) => [&mut screen, &mut ever].into_iter().for_each(|shown| shown.push_str(text)),
            Progress::Retracted => screen.clear(),
            _ => {}
        };
        let mut draft = Draft::new(&mut show, wants_json, omits_opening_tag);
        for piece in text.chars().collect::<Vec<_>>().chunks(size) {
            draft.write(&String::from_iter(piece)).unwrap();
        }
        let reply = draft.into_reply().ok().map(|reply| reply.text);
        (screen, ever, reply)
    }

    #[test]
    fn text_is_shown_as_it_comes_unless_it_may_be_reasoning() {
        for (text, omits_opening_tag, is_shown) in
            [("Rain falls", false, true), ("a plan", true, false), ("plan</think>Rain falls", true, true)]
        {
            let mut has_text = false;
            let mut show = |progress: Progress| has_text |= matches!(progress, Progress::Text(_));
            Draft::new(&mut show, false, omits_opening_tag).write(text).unwrap();
            assert_eq!(has_text, is_shown, "{text}");
        }
    }

    #[test]
    fn a_reply_is_starved_only_by_reasoning() {
        let rows =
            [("Rain", false, false), ("", false, true), ("<think>plan</think>Rain", false, true), ("plan", true, true)];
        for (text, omits_opening_tag, is_starved) in rows {
            let mut show = |_: Progress| {};
            let mut draft = Draft::new(&mut show, false, omits_opening_tag);
            draft.write(text).unwrap();
            assert!(!draft.was_starved());
            draft.stop = Some(Stop::CutOff);
            assert_eq!(draft.was_starved(), is_starved, "{text}");
        }
    }

    #[test]
    fn keeps_reasoning_out_wherever_the_pieces_break() {
        for (text, omits_opening_tag, wanted) in [
            ("<think>a <b> plan</think>\n\nRain é.", false, Some("Rain é.")),
            ("Rain<thinking>plan</thinking> falls.", false, Some("Rain falls.")),
            ("Rain.<think>plan, never closed", false, Some("Rain.")),
            ("<think>plan, never closed</thi", false, None),
            ("1 < 2 <<th> <thin", false, Some("1 < 2 <<th> <thin")),
            ("plan</think>\nRain.", true, Some("Rain.")),
            ("Rain, with no tag.", true, Some("Rain, with no tag.")),
            ("Ra\u{1b}in.", false, Some("Rain.")),
        ] {
            for size in 1..=text.len() {
                let (_, ever, reply) = stream(text, size, false, omits_opening_tag);
                assert_eq!((reply.as_deref(), ever.as_str()), (wanted, wanted.unwrap_or("")), "{text} by {size}");
            }
        }
    }

    #[test]
    fn retracts_what_a_lone_closing_tag_shows_to_be_reasoning() {
        for size in 1..20 {
            let (screen, _, reply) = stream("plan</think>\nRain.", size, false, false);
            assert_eq!((screen.as_str(), reply.as_deref()), ("Rain.", Some("Rain.")));
        }
    }

    const TAGS: &str = "<think>¦</think>¦<thinking>¦</thinking>¦<¦</¦think¦>¦{¦\"a\"}¦ ¦\n¦Rain¦é¦\u{1b}";

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn the_reply_is_the_same_however_it_is_split(text in jumble(TAGS, 10), size in 1..12_usize, wants_json: bool, omits: bool) {
            let (screen, _, reply) = stream(&text, size, wants_json, omits);
            prop_assert_eq!(&reply, &stream(&text, usize::MAX, wants_json, omits).2);
            prop_assert_eq!(screen.trim_end(), reply.unwrap_or_default());
        }

        #[test]
        fn reasoning_is_never_shown(before in jumble("Rain¦ ¦é¦<¦>", 4), inside in jumble("plan¦<¦</¦<think>¦</thi¦{", 6), size in 1..12_usize) {
            let (_, ever, _) = stream(&format!("{before}<think>{inside}</think>Wind."), size, false, false);
            prop_assert!(!ever.contains("plan") && ever.ends_with("Wind."), "{ever}");
        }
    }
}
