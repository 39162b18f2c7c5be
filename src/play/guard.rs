//! Stands between the model and the player: checks each draft, and asks again when it is at fault.

use serde_json::json;

use super::{Event, Events, Purpose};
use crate::check::Rule;
use crate::check::{self, Finding, Level};
use crate::context::{Prompts, Template};
use crate::model::{Message, Model, Progress, Request, Role, Usage};
use crate::story::ledger::{self, Sieve};
use crate::text::{Prose, Span};

const MOST_RETRIES: usize = 2;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Guard {
    /// Ask again, twice at most, before the player reads a faulty reply
    #[default]
    Retry,
    /// Show the reply as it comes, and flag it afterwards
    Warn,
    /// Show the reply as it comes
    Off,
}

#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub text: String,
    pub findings: Vec<Finding>,
    /// What the narrator says that it changed. No part of this is in `text`.
    pub ledger: Vec<String>,
    /// It ran into the limit on tokens.
    pub is_cut_off: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Told {
    /// The reply to keep, with the flags that the player may see.
    pub reply: Draft,
    /// It gave a secret away as it streamed. Saying where would confirm the secret.
    pub has_hidden_flag: bool,
    pub rejected: Vec<Draft>,
    /// How the model did unaided.
    pub first_draft_errors: usize,
    pub usage: Option<Usage>,
}

impl Draft {
    fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.level == Level::Error)
    }

    /// The findings that spoil nothing.
    pub fn flags(&self) -> impl Iterator<Item = &Finding> {
        let leaks = || self.findings.iter().filter(|finding| finding.is_leak());
        self.findings
            .iter()
            .filter(move |finding| !leaks().any(|leak| leak.start < finding.end && finding.start < leak.end))
    }

    /// The text without the sentences in which `is_cut` finds a fault.
    pub(super) fn without(&self, is_cut: impl Fn(&Finding) -> bool) -> String {
        let spans = |it: &Finding| std::iter::once(it.start..it.end).chain(it.repeats.clone());
        excise(&self.text, &self.findings.iter().filter(|finding| is_cut(finding)).flat_map(spans).collect::<Vec<_>>())
    }
}

impl Guard {
    /// `review` gives the findings of a draft.
    pub fn ask(
        self,
        model: &Model,
        prompts: &Prompts,
        request: &Request,
        review: &dyn Fn(&str) -> Vec<Finding>,
        events: Events,
    ) -> anyhow::Result<Told> {
        let (mut drafts, mut usage) = (Vec::<Draft>::new(), None);
        for attempt in 0..=if self == Self::Retry { MOST_RETRIES } else { 0 } {
            let request = match drafts.last() {
                None => request.clone(),
                Some(last) if last.errors().next().is_none() => break,
                Some(last) => second_try(request, last, prompts)?,
            };
            if attempt > 0 {
                events(Event::Asking(Purpose::Redraft));
            }
            let mut sieve = Sieve::default();
            let mut relay = |progress: Progress| match progress {
                Progress::Text(_) | Progress::Retracted if self == Self::Retry => {}
                Progress::Text(text) => show(&sieve.push(text), events),
                Progress::Retracted => {
                    sieve = Sieve::default();
                    events(Event::Progress(progress));
                }
                _ => events(Event::Progress(progress)),
            };
            let reply = match model.ask(&request, &mut relay) {
                Ok(reply) => reply,
                // A flawed reply in hand is better than none.
                Err(_) if attempt > 0 => break,
                Err(error) => return Err(error.into()),
            };
            usage = Usage::sum(usage, reply.usage);
            show(&sieve.finish(), events);
            let (prose, ledger) = ledger::split(&reply.text);
            let is_cut_off = reply.is_cut_off && ledger.is_empty();
            let text = if is_cut_off && self == Self::Retry { whole_sentences(&prose) } else { &prose };
            drafts
                .push(self.mended(Draft { text: text.to_owned(), findings: review(text), ledger, is_cut_off }, review));
        }
        self.choose(drafts, review, usage)
            .ok_or_else(|| anyhow::anyhow!("{} wrote no story that can be shown; try again", model.name()))
    }

    /// A misspelled name needs no second call.
    fn mended(self, draft: Draft, review: &dyn Fn(&str) -> Vec<Finding>) -> Draft {
        if self != Self::Retry || draft.findings.iter().all(|finding| finding.fix.is_none()) {
            return draft;
        }
        let text = check::apply_fixes(&draft.text, &draft.findings);
        Draft { findings: review(&text), text, ..draft }
    }

    fn choose(
        self,
        mut drafts: Vec<Draft>,
        review: &dyn Fn(&str) -> Vec<Finding>,
        usage: Option<Usage>,
    ) -> Option<Told> {
        // A secret can be kept only if the player has yet to read it.
        let is_cut = |finding: &Finding| finding.rule == Rule::PromptLeak || (self == Self::Retry && finding.is_leak());
        let cleaned = drafts
            .iter()
            .map(|draft| draft.without(is_cut))
            .enumerate()
            .filter(|(_, text)| text.contains(char::is_alphanumeric));
        let (best, text) =
            cleaned.min_by_key(|(index, _)| (drafts[*index].errors().count(), drafts[*index].findings.len()))?;
        let first_draft_errors = drafts.first()?.errors().count();
        let original = drafts.remove(best);
        let mut reply =
            if text == original.text { original } else { Draft { findings: review(&text), text, ..original } };
        let flags: Vec<Finding> = reply.flags().filter(|_| self != Self::Off).cloned().collect();
        let has_hidden_flag = self != Self::Off && flags.len() < reply.findings.len();
        reply.findings = flags;
        Some(Told { reply, has_hidden_flag, rejected: drafts, first_draft_errors, usage })
    }
}

fn show(text: &str, events: Events) {
    if !text.is_empty() {
        events(Event::Progress(Progress::Text(text)));
    }
}

/// The request again, followed by the draft and what is wrong with it.
fn second_try(request: &Request, draft: &Draft, prompts: &Prompts) -> anyhow::Result<Request> {
    const MOST_FAULTS: usize = 6;
    let fault = |finding: &Finding| {
        // The model is not told that its guess at a secret was right.
        let is_secret = finding.is_leak();
        let note = finding.evidence.as_ref().and_then(|evidence| evidence.text.as_deref()).filter(|_| !is_secret);
        let why = (!is_secret).then_some(&finding.message);
        json!({ "quote": crate::text::clip(&finding.text, 160), "why": why, "turn": finding.evidence.as_ref().and_then(|it| it.turn), "note": note.map(|note| crate::text::clip(note, 200)) })
    };
    let faults: Vec<_> = draft.errors().take(MOST_FAULTS).map(fault).collect();
    let correction = prompts.render(Template::Retry, &json!({ "faults": faults }))?;
    let mut request = request.clone();
    // The new draft must go on from the same words as the old.
    let prefill = request.messages.pop_if(|last| last.role == Role::Assistant);
    let whole = format!("{}{}", prefill.as_ref().map_or("", |prefill| &prefill.text), draft.text);
    request.messages.extend([Message::assistant(whole), Message::user(correction)].into_iter().chain(prefill));
    Ok(request)
}

/// A reply that broke off, up to the end of its last whole sentence.
pub(super) fn whole_sentences(text: &str) -> &str {
    let prose = Prose::read(text);
    let is_whole = |tokens: &&Span| {
        let last = &prose.tokens[tokens.end - 1];
        let stop = if last.is_narration() {
            last.key.as_str()
        } else if last.is(&["\"", "'"]) {
            prose.key_before(tokens.end - 1, 1)
        } else {
            ""
        };
        matches!(stop, "." | "!" | "?")
    };
    let end =
        prose.sentences.iter().map(|sentence| &sentence.tokens).rfind(is_whole).map(|tokens| prose.bytes(tokens).end);
    end.map_or(text, |end| &text[..text.len() - text[end..].trim_start_matches(['*', '_']).len()])
}

/// `text` without the sentences that `spans` touch. A speech goes whole, so that its marks stay paired.
fn excise(text: &str, spans: &[Span]) -> String {
    if spans.is_empty() {
        return text.to_owned();
    }
    let prose = Prose::read(text);
    let touches = |a: &Span, b: &Span| a.start < b.end && b.start < a.end;
    let speeches = prose
        .quotes
        .iter()
        .map(|quote| prose.bytes(quote))
        .filter(|speech| spans.iter().any(|span| touches(span, speech)));
    let spans: Vec<Span> = speeches.chain(spans.iter().cloned()).collect();
    let sentences = prose.sentences.iter().map(|sentence| prose.bytes(&sentence.tokens));
    let cuts: Vec<Span> = sentences.filter(|sentence| spans.iter().any(|span| touches(span, sentence))).collect();
    let (mut kept, mut offset) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let is_kept = |(at, c): &(usize, char)| *c == '\n' || !cuts.iter().any(|cut| cut.contains(&(offset + at)));
        let rest: String = line.char_indices().filter(is_kept).map(|(_, c)| c).collect();
        if rest == line {
            kept.push_str(line);
        } else if rest.contains(char::is_alphabetic) {
            kept.extend([rest.split_whitespace().collect::<Vec<_>>().join(" ").as_str(), "\n"]);
        }
        offset += line.len();
    }
    // A continuation starts with the space that parts it from the words before.
    let lead = text.strip_suffix(text.trim_start()).unwrap_or_default();
    lead.to_owned()
        + kept
            .split("\n\n")
            .map(|paragraph| paragraph.trim_matches('\n'))
            .filter(|paragraph| !paragraph.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
            .trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str, words: &str) -> String {
        let spans: Vec<Span> = text.match_indices(words).map(|(at, _)| at..at + words.len()).collect();
        excise(text, &spans)
    }

    #[test]
    fn cuts_whole_sentences_speeches_and_lines() {
        assert_eq!(cut("Rain. Ann sank it. Wind.", "sank"), "Rain. Wind.");
        assert_eq!(cut(" Ann sank it. Wind.", "sank"), " Wind.");
        assert_eq!(cut("Rain. \"Look. I sank it,\" says Ann. Wind.", "sank"), "Rain. Wind.");
        assert_eq!(cut("Rain.\n\n## Session context\n\nWind.", "context"), "Rain.\n\nWind.");
    }

    #[test]
    fn a_broken_reply_ends_on_its_last_whole_sentence() {
        assert_eq!(whole_sentences("*Rain falls.* \"Come in. It is"), "*Rain falls.*");
        assert_eq!(whole_sentences("\"Come in.\" She"), "\"Come in.\"");
        assert_eq!(whole_sentences("Rain and"), "Rain and");
    }
}
