//! One reply, grounded and guarded with the pieces that play uses.

use serde_json::{Value, json};

use super::conversation::{Chat, Purpose, to_message};
use super::order::Order;
use super::{Failure, Proxy};
use crate::answer::{self, Versioned};
use crate::campaign::Audience;
use crate::check::{Checker, Finding};
use crate::context::{Block, Level, Prompts, recall, tokens_in};
use crate::model::{self, Message, Model, Request, Usage};
use crate::play::prompt::{self, Cue, Window};
use crate::play::{Draft, Events, Guard, Guarded, allow_names};
use crate::story::{ChatMessage, Conversation, Episode, Exchange, Speaker, Turn, without_speaker};
use crate::text::{Position, clip};

/// No client's context is so small that it would drop messages from a request of fewer tokens.
const FULLEST_UNTRIMMED: usize = 1000;

pub struct Narration {
    pub reply: Draft,
    pub usage: Option<Usage>,
    /// What the response says beyond OpenAI's own keys.
    pub report: Value,
}

/// Blocks until the guard lets a reply through. `shown` gives what the client has been sent meanwhile.
pub fn narrate(
    proxy: &Proxy,
    model: &Model,
    order: &Order,
    events: Events,
    shown: impl FnOnce() -> String,
) -> Result<Narration, Failure> {
    let Order { conversation, .. } = order;
    let campaign = proxy.vault.campaign(Audience::Narrator)?;
    let (prompts, checker) = (Prompts::load(proxy.vault.root())?, Checker::new(&campaign.settings)?);
    let opening = proxy.opening(&campaign, &order.overrides)?;
    let sent = conversation.played();
    let (sent_lines, lines) = (sent.len(), proxy.chats.whole(sent, conversation.tokens() >= FULLEST_UNTRIMMED));
    let mut played = Conversation { turns: ChatMessage::exchanges(&lines), ..Conversation::default() };
    let mut story = proxy.vault.story(&campaign, &opening, &mut played)?;
    conversation.asides().for_each(|text| story.hear(text));
    let is_story = conversation.purpose == Purpose::Story;
    let turn = if conversation.purpose == Purpose::OutOfCharacter {
        story.stay(&conversation.message)
    } else {
        story.begin(&conversation.message)
    };
    let window = Window(model.window());
    let has_ledger = is_story && proxy.has_ledger && window.has_room_for_ledger();
    let (request, dropped) = request(order, &turn, &prompts, window, has_ledger, lines.len() > sent_lines)?;
    let review = |text: &str| {
        let mut findings = check_sequel(&checker, &turn, request.prefill().unwrap_or_default(), text);
        // Outside the story, only secrets matter.
        findings.retain(|finding| is_story || finding.is_leak());
        allow_names(&turn, "", &mut findings);
        findings
    };
    let mut told = match proxy.guard.ask(model, &prompts, &request, &review, &proxy.stubborn, events) {
        // Words that are whole already leave a model nothing to add.
        Err(error) if request.prefill().is_some() && error.downcast_ref().is_some_and(model::Error::is_empty_reply) => {
            Guarded::default()
        }
        other => other?,
    };
    let shown = shown();
    if !shown.is_empty() && shown.trim_end() != told.reply.text {
        // The guard has cut scaffolding that a stream cannot take back.
        let read = Draft { findings: review(&shown), text: shown, ..told.reply };
        let findings = read.flags().filter(|_| proxy.guard != Guard::Off).cloned().collect();
        told.reply = Draft { findings, ..read };
    }
    if is_story {
        // Followed now, so that an edit to the notes before the next request comes after it.
        let reply = format!("{}{}", request.prefill().unwrap_or_default(), told.reply.text);
        let ledger = std::mem::take(&mut told.reply.ledger);
        if let Some(last) = played.turns.last().filter(|_| conversation.is_continued) {
            let whole = format!("{}{reply}", without_speaker(&last.reply));
            proxy.vault.keep_ledger(&whole, [&last.ledger[..], &ledger].concat());
        }
        proxy.vault.keep_ledger(&reply, ledger);
        played.turns.push(Exchange::new(played.turns.len() + 1, conversation.message.trim(), reply.trim()));
        proxy.vault.story(&campaign, &opening, &mut played)?;
    }
    log(proxy, conversation, &turn, &told, dropped);
    let report = json!(Versioned::new(json!({
        "purpose": conversation.purpose,
        "scene": answer::scene(&turn),
        "findings": told.reply.findings,
        "hidden_flag": told.has_hidden_flag,
        "rejected": told.rejected.len(),
        "dropped_messages": dropped,
    })));
    Ok(Narration { reply: told.reply, usage: told.usage, report })
}

/// The request, and how many of the oldest messages the window has no room for.
fn request(
    order: &Order,
    turn: &Turn,
    prompts: &Prompts,
    window: Window,
    has_ledger: bool,
    was_trimmed: bool,
) -> Result<(Request, usize), Failure> {
    /// Messages go this many at a time, so that a provider's cache of the rest lasts for more than a turn.
    const STEP: usize = 4;
    /// The turns that any window has room for.
    const SURELY_SENT: usize = 2;
    let Chat { preamble, history, message, sequel, purpose, .. } = &order.conversation;
    // The client's history holds no earlier block, so each must be full.
    let is_shown = |it: &Episode| it.number + SURELY_SENT > turn.state.past.own().last().map_or(0, |last| last.number);
    let is_cramped =
        was_trimmed || history.iter().map(|line| tokens_in(&to_message(line).text)).sum::<usize>() > window.0 / 4;
    let memories = if is_cramped { recall(turn, &is_shown, window.memories()) } else { Vec::new() };
    let block = Block::build(turn, Level::Full, window.block(turn.campaign).beside(&memories.concat()), prompts)?;
    let mut blank = prompt::request(turn.campaign, prompts, window, Vec::new())?;
    // No `Cue::for_model`: a client writes the instructions, and could have its secrets repeated in a form that no rule sees.
    let cue = if *purpose == Purpose::Background {
        blank.system.clear();
        format!("{}\n\n{message}", block.text)
    } else {
        let mut cue =
            Cue { ooc: *purpose == Purpose::OutOfCharacter, ..Cue::new(turn, &block.text).recalling(memories) };
        if has_ledger {
            cue = cue.with_ledger(turn, block.level);
        }
        prompt::instruct(&mut blank, turn.campaign, prompts, has_ledger)?;
        cue.render(prompts)?
    };
    blank.system = [std::slice::from_ref(&blank.system), preamble].concat().join("\n\n").trim().to_owned();
    blank.max_tokens = order.max_tokens.unwrap_or(blank.max_tokens);
    blank.sampling = order.sampling.clone();
    let without = |oldest: usize| {
        let kept = history.iter().enumerate().filter(|(at, line)| *at >= oldest || line.speaker == Speaker::System);
        let mut messages: Vec<Message> = kept.map(|(_, line)| to_message(line)).collect();
        let dropped = history.len() - messages.len();
        messages.push(Message::user(&cue));
        messages.extend(sequel.iter().map(to_message));
        // The client sends the player's words back without their block.
        let passing = (history.len() - order.conversation.settled() + 1 + sequel.len()).min(messages.len());
        (Request { messages, passing, ..blank.clone() }, dropped)
    };
    let cuts: Vec<usize> = (0..history.len()).step_by(STEP).collect();
    Ok(without(STEP * cuts.partition_point(|oldest| !window.holds(&without(*oldest).0))))
}

/// The findings in `text`, read as what follows `prefill`: a sentence may begin in one and end in the other.
fn check_sequel(checker: &Checker, turn: &Turn, prefill: &str, text: &str) -> Vec<Finding> {
    let mut position = Position::START;
    let within = |finding: Finding| {
        let end = finding.end.checked_sub(prefill.len()).filter(|end| *end > 0)?;
        let start = finding.start.saturating_sub(prefill.len());
        position = position.advance(text, start);
        let fix = finding.fix.filter(|_| finding.start >= prefill.len());
        let Position { line, column, .. } = position;
        let repeats = finding.repeats.iter().map(|it| it.start - prefill.len()..it.end - prefill.len()).collect();
        Some(Finding { start, end, line, column, text: text.get(start..end)?.to_owned(), fix, repeats, ..finding })
    };
    checker.check(turn, &format!("{prefill}{text}")).into_iter().filter_map(within).collect()
}

fn log(proxy: &Proxy, conversation: &Chat, turn: &Turn, told: &Guarded, dropped: usize) {
    let place = turn.scene.place.map_or("no set place", |place| &turn.campaign[place].name);
    let mut parts = vec![format!("{} at {place}", conversation.purpose)];
    parts.extend(turn.ambiguity());
    parts.extend(told.usage.map(|usage| usage.to_string()));
    parts.extend((dropped > 0).then(|| format!("--window left no room for the oldest {dropped} messages")));
    proxy.note(&parts.join("; "));
    let describe = |finding: &Finding| {
        let words = finding.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let note = finding.evidence.as_ref().map(|evidence| format!(" ({}:{})", evidence.path, evidence.line));
        format!("{} \"{}\": {}{}", finding.rule, clip(&words, 80), finding.message, note.unwrap_or_default())
    };
    for draft in &told.rejected {
        let why = draft.flags().next().map_or("it does not fit the notes".to_owned(), describe);
        proxy.note(&format!("a draft was set aside: {why}"));
    }
    told.reply.findings.iter().for_each(|finding| proxy.warn(&describe(finding)));
    if told.has_hidden_flag {
        proxy.warn("something in the reply does not fit the notes");
    }
}
