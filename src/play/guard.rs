//! Stands between the model and the player: checks each draft, and asks again when it is at fault.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::mend::{self, excise, whole_sentences};
use super::{Event, Events, Purpose};
use crate::check::Rule;
use crate::check::{self, Finding, Level};
use crate::context::{Prompts, Template};
use crate::model::{Message, Model, Progress, Request, Role, Usage};
use crate::story::Turn;
use crate::story::ledger::{self, Sieve};
use crate::text::{Span, clip};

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
pub struct Guarded {
    /// The reply to keep, with the flags that the player may see.
    pub reply: Draft,
    /// It gave a secret away as it streamed. Saying where would confirm the secret.
    pub has_hidden_flag: bool,
    pub rejected: Vec<Draft>,
    /// How the model did unaided.
    pub first_draft_errors: usize,
    pub usage: Option<Usage>,
}

/// The findings that asking again did not cure. They are flagged, and cost no more calls while they recur.
#[derive(Default)]
pub struct Stubborn(Mutex<Vec<(Rule, String, usize)>>);

impl Stubborn {
    /// For so many replies after it was last seen.
    const LASTS: usize = 10;

    fn has(&self, finding: &Finding) -> bool {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().any(|(rule, message, _)| *rule == finding.rule && *message == finding.message)
    }

    fn keep<'f>(&self, findings: impl Iterator<Item = &'f Finding>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain_mut(|(.., left)| left.checked_sub(1).map(|less| *left = less).is_some());
        // What is cut is cured, and a reply that is all leak needs its second try.
        let lasting = findings.filter(|it| !it.is_leak() && it.rule != Rule::PromptLeak);
        all.extend(lasting.map(|it| (it.rule, it.message.clone(), Self::LASTS)));
    }
}

/// A name that the narrator was free to give, or was itself reminded of in `cue`, is flagged but not sent back.
pub fn allow_names(turn: &Turn, cue: &str, findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|it| it.is_unknown_name()) {
        if turn.invites_invention() || cue.contains(&finding.text) {
            finding.level = Level::Warning;
        }
    }
}

fn spans(finding: &Finding) -> impl Iterator<Item = Span> {
    std::iter::once(finding.start..finding.end).chain(finding.repeats.clone())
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
        stubborn: &Stubborn,
        events: Events,
    ) -> anyhow::Result<Guarded> {
        let (mut drafts, mut usage) = (Vec::<Draft>::new(), None);
        for attempt in 0..=if self == Self::Retry { MOST_RETRIES } else { 0 } {
            let faults: Vec<&Finding> =
                drafts.last().into_iter().flat_map(Draft::errors).filter(|it| !stubborn.has(it)).collect();
            let (request, passages) = match drafts.last() {
                None => (request.clone(), None),
                Some(_) if faults.is_empty() => break,
                Some(last) => second_try(request, last, &faults, prompts)?,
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
                Err(_) if attempt > 0 && !model.is_cancelled() => break,
                Err(error) => return Err(error.into()),
            };
            usage = Usage::sum(usage, reply.usage);
            show(&sieve.finish(), events);
            let (prose, ledger) = ledger::split(&reply.text);
            let is_cut_off = reply.is_cut_off && ledger.is_empty();
            let spliced = drafts.last().zip(passages).and_then(|(last, passages)| {
                let text = mend::spliced(&last.text, &passages, &prose)?;
                Some(Draft { findings: review(&text), text, ..last.clone() })
            });
            let whole = || {
                let text = if is_cut_off && self == Self::Retry { whole_sentences(&prose) } else { &prose };
                Draft { text: text.to_owned(), findings: review(text), ledger, is_cut_off }
            };
            drafts.push(self.respelled(spliced.unwrap_or_else(whole), review));
        }
        if let [first, .., last] | [first @ last] = &drafts[..] {
            let was_tried = |it: &&Finding| {
                stubborn.has(it) || drafts.len() > 1 && first.errors().any(|own| own.message == it.message)
            };
            stubborn.keep(last.errors().filter(was_tried).collect::<Vec<_>>().into_iter());
        }
        self.choose(drafts, review, usage)
            .ok_or_else(|| anyhow::anyhow!("{} wrote no story that can be shown; try again", model.name()))
    }

    /// A misspelled name needs no second call.
    fn respelled(self, draft: Draft, review: &dyn Fn(&str) -> Vec<Finding>) -> Draft {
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
    ) -> Option<Guarded> {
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
        Some(Guarded { reply, has_hidden_flag, rejected: drafts, first_draft_errors, usage })
    }
}

fn show(text: &str, events: Events) {
    if !text.is_empty() {
        events(Event::Progress(Progress::Text(text)));
    }
}

fn described(finding: &Finding) -> Value {
    // The model is not told that its guess at a secret was right.
    let (is_secret, evidence) = (finding.is_leak(), finding.evidence.as_ref());
    let note = evidence.and_then(|it| it.text.as_deref()).filter(|_| !is_secret).map(|note| clip(note, 200));
    let why = (!is_secret).then_some(&finding.message);
    json!({ "quote": clip(&finding.text, 160), "why": why, "turn": evidence.and_then(|it| it.turn), "note": note })
}

/// The request again, followed by the draft and what is wrong with it. Returns too the passages that are to be
/// rewritten, unless the whole is.
fn second_try(
    request: &Request,
    draft: &Draft,
    faults: &[&Finding],
    prompts: &Prompts,
) -> anyhow::Result<(Request, Option<Vec<Span>>)> {
    const MOST_FAULTS: usize = 6;
    // A scene in the wrong place is wrong in every sentence, whichever of them names it.
    let is_local = request.prefill().is_none() && faults.iter().all(|it| it.rule != Rule::WrongPlace);
    let at: Vec<Span> = faults.iter().copied().flat_map(spans).collect();
    let passages = mend::passages(&draft.text, &at).filter(|_| is_local);
    let within = |bytes: &Span| -> Vec<Value> {
        let own = faults.iter().filter(|it| spans(it).any(|span| bytes.contains(&span.start)));
        own.take(MOST_FAULTS).map(|it| described(it)).collect()
    };
    let correction = match &passages {
        Some(passages) => {
            let each =
                passages.iter().map(|bytes| json!({ "text": draft.text[bytes.clone()], "faults": within(bytes) }));
            prompts.render(Template::Mend, &json!({ "passages": each.collect::<Vec<_>>() }))?
        }
        None => prompts.render(Template::Retry, &json!({ "faults": within(&(0..usize::MAX)) }))?,
    };
    let mut request = request.clone();
    // The new draft must go on from the same words as the old.
    let prefill = request.messages.pop_if(|last| last.role == Role::Assistant);
    let whole = format!("{}{}", prefill.as_ref().map_or("", |prefill| &prefill.text), draft.text);
    request.messages.extend([Message::assistant(whole), Message::user(correction)].into_iter().chain(prefill));
    request.passing += 2;
    Ok((request, passages))
}
