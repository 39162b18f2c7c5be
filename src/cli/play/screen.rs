//! What the player sees: wrapped prose at a terminal, plain text in a pipe, or a JSON object to a line.

use std::io::IsTerminal;
use std::time::Duration;

use anstyle::Style;
use anyhow::Result;
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::flow::Flow;
use crate::check::Finding;
use crate::cli::options::Format;
use crate::cli::output::{self, BOLD, DIM, GREEN, YELLOW};
use crate::cli::width;
use crate::cli::{change, context, model};
use crate::model::Progress;
use crate::play::attractors::{Attractor, Board, MANDATE};
use crate::play::{Event, Played, Purpose, Session};
use crate::scene::SceneRecord;
use crate::story::Cite;
use crate::text::clip;
use crate::update::{Change, EntryId};
use crate::vault::NotePath;

/// Longer lines are hard to read, however wide the terminal.
const WIDEST: usize = 88;

pub struct Screen {
    is_json: bool,
    /// A person who has just pasted a reply needs no copy of it, and no spinner over their prompt.
    is_automatic: bool,
    /// Whether anyone still reads the output, or why it cannot be written.
    is_read: Result<bool>,
    spinner: Option<ProgressBar>,
    /// The reply that is streaming in.
    stream: Option<Flow>,
}

fn flow() -> Flow {
    Flow::new(width::of_output().map_or(WIDEST, |width| width.saturating_sub(1).min(WIDEST)))
}

fn is_terminal() -> bool {
    std::io::stdout().is_terminal()
}

fn wrapped(text: &str) -> String {
    let text = output::plain(text);
    if is_terminal() { flow().push(&format!("{text}\n")).trim_end().to_owned() } else { text }
}

fn cited(cite: &Cite) -> String {
    if cite.turn == 0 { cite.words.clone() } else { format!("Turn {}: {}", cite.turn, cite.words) }
}

fn flag(finding: &Finding) -> String {
    let source = finding.evidence.as_ref().map(|evidence| format!(" ({}:{})", evidence.path, evidence.line));
    let keep =
        finding.is_unknown_name().then(|| format!("; /accept {} as npc (or location, item...) keeps it", finding.text));
    let quote = if finding.message.contains(&finding.text) {
        String::new()
    } else {
        format!("\"{}\": ", clip(&finding.text, 60))
    };
    format!("{}: {quote}{}{}", finding.rule, finding.message, source.or(keep).unwrap_or_default())
}

impl Screen {
    pub fn new(format: Format, is_automatic: bool) -> Self {
        Self { is_json: format == Format::Json, is_automatic, is_read: Ok(true), spinner: None, stream: None }
    }

    /// False once the output has been closed.
    pub fn is_read(&self) -> bool {
        matches!(self.is_read, Ok(true))
    }

    /// Fails if any output was lost other than to a closed pipe.
    pub fn close(&mut self) -> Result<()> {
        std::mem::replace(&mut self.is_read, Ok(false)).map(drop)
    }

    /// Ends the spinner and any streamed line, so that something else can be written.
    pub fn settle(&mut self) {
        self.spinner.take().inspect(|spinner| spinner.finish_and_clear());
        if let Some(mut stream) = self.stream.take() {
            self.write(&if is_terminal() { stream.finish() } else { "\n".to_owned() });
        }
    }

    fn write(&mut self, text: &str) {
        if self.is_read() {
            self.is_read = output::write(text);
        }
    }

    /// Shows one thing: `data` to a program, or `text` to a person.
    fn show(&mut self, data: Value, text: &str) {
        self.settle();
        if !self.is_json {
            self.write(&if text.is_empty() { String::new() } else { format!("{text}\n") });
        } else if !data.is_null() && self.is_read() {
            self.is_read = output::json(&data);
        }
    }

    fn line(&mut self, data: Value, style: Style, text: &str) {
        self.show(data, &format!("{style}{}{style:#}", wrapped(text)));
    }

    pub fn hint(&mut self, text: &str) {
        self.line(Value::Null, DIM, text);
    }

    pub fn done(&mut self, event: &str, text: &str) {
        self.line(json!({ "event": event, "text": text }), GREEN, text);
    }

    /// `id` is the journal's, if anything was written.
    pub fn change(&mut self, change: &Change, id: Option<EntryId>) {
        self.done("change", if id.is_some() { &change.summary } else { "The notes already say so." });
    }

    pub fn listing(&mut self, event: &str, text: &str) {
        self.show(json!({ "event": event, "text": text }), &width::fit(text, width::of_output()));
    }

    pub fn error(&mut self, error: &anyhow::Error) {
        self.settle();
        output::error(format_args!("{error:#}"));
    }

    pub fn scene(&mut self, scene: &SceneRecord) {
        self.line(json!({ "event": "scene", "scene": scene }), BOLD, &scene.describe());
    }

    pub fn opening(&mut self, scene: &SceneRecord, transcript: &NotePath, turns: usize, model: &str) {
        let start = if turns == 0 {
            format!("Starting {transcript}")
        } else {
            format!("Resuming {transcript} after turn {turns}")
        };
        let data = json!({ "event": "start", "transcript": transcript, "turns": turns, "model": model });
        self.line(data, DIM, &format!("{start} with {model}. /help lists the commands."));
        self.scene(scene);
    }

    pub fn reminder(&mut self, message: &str, reply: &str) {
        self.hint(&format!("\n> {message}"));
        self.show(Value::Null, &format!("\n{}\n", wrapped(reply)));
    }

    pub fn previously(&mut self, text: &str) {
        self.show(
            json!({ "event": "previously", "text": text }),
            &format!("\n{}\n", wrapped(&format!("Previously: {text}"))),
        );
    }

    pub fn closing(&mut self, session: &Session) {
        let (Session { transcript, usage, .. }, calls) = (session, session.model.calls());
        let tokens = usage.map(|usage| format!(", {usage}")).unwrap_or_default();
        let spent = (calls > 0).then(|| format!("In all, {}{tokens}.", output::count(calls, "call")));
        let saved = (!transcript.entries.is_empty()).then(|| format!("Saved in {}.", transcript.path));
        let text: Vec<String> = saved.into_iter().chain(spent).collect();
        self.line(
            json!({ "event": "end", "transcript": transcript.path, "usage": usage, "calls": session.tally, "requests": calls }),
            DIM,
            &text.join(" "),
        );
    }

    pub fn event(&mut self, event: Event) {
        match event {
            Event::Moving(place) => self.line(json!({ "event": "move", "to": place }), BOLD, &format!("→ {place}")),
            Event::Aside { who, text } => {
                self.line(json!({ "event": "aside", "who": who, "text": text }), GREEN, &format!("{who}: {text}"))
            }
            Event::Notice(text) => {
                self.settle();
                output::note(text);
            }
            Event::Asking(purpose) => self.spin(match purpose {
                Purpose::Narrate => "The narrator is writing",
                Purpose::Redraft => "That draft did not fit the notes; asking again",
                Purpose::Summarise => "Taking notes",
                Purpose::Recap => "Reading the session",
                Purpose::Consult(doing) => doing,
            }),
            Event::Progress(Progress::Thinking) => {
                self.spinner.iter().for_each(|spinner| spinner.set_message("The model is thinking"))
            }
            Event::Progress(Progress::Text(text)) if self.is_automatic && !self.is_json => self.stream(text),
            Event::Progress(Progress::Retracted) if self.stream.is_some() => {
                self.hint("(Disregard that; the reply starts again.)")
            }
            Event::Progress(retrying @ Progress::Retrying { .. }) => {
                self.settle();
                model::tell_of_retries(retrying);
                self.spin("Waiting for the model");
            }
            Event::Progress(_) => {}
        }
    }

    fn spin(&mut self, message: &'static str) {
        self.settle();
        // It draws nothing unless standard error is a terminal.
        self.spinner = self.is_automatic.then(|| ProgressBar::new_spinner().with_message(message));
        self.spinner.iter().for_each(|spinner| spinner.enable_steady_tick(Duration::from_millis(100)));
    }

    fn stream(&mut self, text: &str) {
        let mut stream = self.stream.take().unwrap_or_else(|| {
            self.settle();
            self.write("\n");
            flow()
        });
        let text = output::plain(text);
        self.write(&if is_terminal() { stream.push(&text) } else { text });
        self.stream = Some(stream);
    }

    pub fn turn(&mut self, played: &Played) {
        let Played { record, told, block, events, .. } = played;
        let changes: Vec<String> = events.iter().filter_map(|event| event.summary()).collect();
        let data = json!({
            "event": "turn", "turn": record.turn, "scene": record.scene, "reply": told.reply.text, "findings": told.reply.findings,
            "rejected": told.rejected.len(), "context": block.level, "usage": told.usage, "changes": changes,
        });
        let prose = if self.stream.is_some() { String::new() } else { format!("\n{}", wrapped(&told.reply.text)) };
        self.show(data, &prose);
        let hidden =
            told.has_hidden_flag.then(|| "something here does not fit the notes; /retry asks again".to_owned());
        let mut flags: Vec<String> =
            told.reply.findings.iter().map(flag).chain(hidden).map(|text| format!("! {text}")).collect();
        flags.dedup();
        let rejected = (!told.rejected.is_empty())
            .then(|| format!("{} set aside (/why)", output::count(told.rejected.len(), "draft")));
        let footer: Vec<String> =
            [Some(format!("turn {}", record.turn)), rejected, told.usage.map(|usage| usage.to_string())]
                .into_iter()
                .flatten()
                .collect();
        let flags: String = flags.iter().map(|text| output::paint(YELLOW, wrapped(text)) + "\n").collect();
        let changes = if changes.is_empty() {
            String::new()
        } else {
            output::paint(DIM, wrapped(&format!("~ {}", changes.join("; ")))) + "\n"
        };
        self.show(Value::Null, &format!("\n{flags}{changes}{}", output::paint(DIM, footer.join(" · "))));
    }

    pub fn why(&mut self, played: &Played) {
        let Played { record, told, block, memories, .. } = played;
        let mut text = format!(
            "Turn {} had a {} block of {} tokens.\n\n{}",
            record.turn,
            block.level,
            block.tokens(),
            context::explanation(block)
        );
        for (title, lines) in [
            ("So far in play", &block.story),
            ("From earlier play", memories),
            ("Overdue", &record.steering.mandates),
            ("The director said", &record.steering.directions),
        ] {
            text.extend(
                (!lines.is_empty()).then(|| output::plain(format_args!("\n\n{title}\n  {}", lines.join("\n  ")))),
            );
        }
        for draft in &told.rejected {
            let faults: Vec<String> = draft.flags().map(flag).collect();
            let faults = if faults.is_empty() { "it did not fit the notes".to_owned() } else { faults.join("\n  ") };
            text.push_str(&output::plain(format_args!("\n\nA draft was set aside\n  {faults}")));
        }
        self.listing("why", &text);
    }

    pub fn threads(&mut self, board: &Board, is_on: bool) {
        let row = |each: &Attractor| {
            let bar = format!("{:2} {:·<10}", each.charge, "■".repeat(each.charge.into()));
            let due = if each.charge >= MANDATE { "due" } else { "" };
            let now = each.now.as_ref().map(|now| format!(" → {now}")).unwrap_or_default();
            [bar, due.to_owned(), each.source.to_string(), clip(&format!("{}{now}", each.name), 110)]
        };
        let rows: Vec<[String; 4]> = board.attractors.iter().map(row).collect();
        let dials = if is_on {
            format!("Drift {}, tension {}.", board.drift, board.tension)
        } else {
            "They move only with --charges.".to_owned()
        };
        let text = if rows.is_empty() {
            "No thread is open.".to_owned()
        } else {
            format!("{}\n{dials}", output::table(&rows))
        };
        self.show(json!({ "event": "threads", "board": board }), &width::fit(&text, width::of_output()));
    }

    /// The changes that wait for `/apply`.
    pub fn proposals(&mut self, changes: &[Change]) {
        (1..).zip(changes).for_each(|(number, change)| self.proposal(number, changes.len(), change, None));
        if !changes.is_empty() {
            self.hint("/apply writes these, /apply NUMBER one of them, and /apply none drops them.");
        }
    }

    pub fn proposal(&mut self, number: usize, of: usize, change: &Change, cite: Option<&Cite>) {
        let words = cite.map(|cite| output::paint(DIM, wrapped(&cited(cite))) + "\n");
        let text = format!(
            "\n{}\n{}{}",
            output::paint(BOLD, format_args!("{number}/{of} {}", change.summary)),
            words.unwrap_or_default(),
            change::painted(&change.diff)
        );
        self.show(json!({ "event": "proposal", "summary": change.summary, "notes": change.diff.notes }), &text);
    }
}
