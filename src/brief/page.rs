//! A brief laid out in sections and lines, for a terminal or as a note.

use super::{Brief, Link, Person, Thread};
use crate::campaign::capitalised;
use crate::text::count;
use crate::vault::edit::literal;
use crate::vault::link::wikilink;

/// Heads the note, so that the vault never takes it for canon, and a later brief may replace it.
pub const NOTE_HEADER: &str = "---\ncanon: false\ntype: brief\n---\n";

pub enum Part<'b> {
    Text(String),
    Link(&'b Link),
}

pub struct Row<'b> {
    /// 0 is a paragraph, 1 an item of a list, and 2 an item within that.
    pub depth: usize,
    pub parts: Vec<Part<'b>>,
}

pub struct Section<'b> {
    pub title: &'static str,
    pub lines: Vec<Row<'b>>,
    pub is_secret: bool,
}

impl<'b> Row<'b> {
    fn at(depth: usize) -> Self {
        Self { depth, parts: Vec::new() }
    }

    fn text(mut self, text: impl Into<String>) -> Self {
        self.parts.push(Part::Text(text.into()));
        self
    }

    fn link(mut self, link: &'b Link) -> Self {
        self.parts.push(Part::Link(link));
        self
    }

    /// Adds `lead` and `text`, if there is one.
    fn then(self, lead: &str, text: Option<&String>) -> Self {
        text.into_iter().fold(self, |line, text| line.text(format!("{lead}{text}")))
    }

    fn then_link(self, lead: &str, link: Option<&'b Link>) -> Self {
        link.into_iter().fold(self, |line, link| line.text(lead).link(link))
    }

    fn markdown(&self) -> String {
        let part = |part: &Part| match part {
            Part::Link(Link { name, target: Some(target), .. }) => wikilink(target, name),
            Part::Link(Link { name: text, .. }) | Part::Text(text) => {
                // The spaces at its ends set it off from a link.
                let space = |is_there: bool| if is_there { " " } else { "" };
                [space(text.starts_with(' ')), &literal(text), space(text.ends_with(' ') && text != " ")].concat()
            }
        };
        let text: String = self.parts.iter().map(part).collect();
        let text = if matches!(self.parts.first(), Some(Part::Text(_))) {
            crate::vault::edit::opening_a_line(&text)
        } else {
            text
        };
        format!("{}{text}", ["", "- ", "  - "][self.depth.min(2)])
    }
}

impl Person {
    fn lines(&self) -> Vec<Row<'_>> {
        let mood = self.disposition.as_ref().map(|it| format!("({it})"));
        let first = Row::at(1).link(&self.link).then(" ", mood.as_ref()).then_link(", at ", self.at.as_ref());
        let voice = self.voice.iter().map(|voice| Row::at(2).text(format!("Voice: {voice}")));
        let met =
            self.last_met.iter().map(|it| Row::at(2).text("Last in ").link(&it.session).then(": ", Some(&it.text)));
        [first.then(": ", self.about.as_ref())].into_iter().chain(voice).chain(met).collect()
    }
}

impl Thread {
    fn line(&self) -> Row<'_> {
        let line = Row::at(1).text(if self.urgent { "Urgent: " } else { "" }).link(&self.link);
        let last = self.last_touched.as_ref().filter(|last| self.since.as_ref().is_some_and(|it| it.id != last.id));
        let line = line.then_link(", since ", self.since.as_ref()).then_link(", last in ", last);
        line.then(": ", self.about.as_ref())
    }
}

impl Brief {
    pub fn heading(&self) -> String {
        self.title.as_ref().map_or("Tonight".to_owned(), |title| format!("Tonight: {title}"))
    }

    /// Those that have anything to say.
    pub fn sections(&self) -> Vec<Section<'_>> {
        let last_time = self.last_time.iter().flat_map(|last| {
            let source = Row::at(0).text(if last.is_the_end { "The end of " } else { "From " }).link(&last.source);
            [source.text(":")].into_iter().chain(last.lines.iter().map(|text| Row::at(1).text(text)))
        });
        let more = (self.more_threads > 0).then(|| Row::at(1).text(format!("and {} more", self.more_threads)));
        let quiet = self.quiet.iter().map(|it| {
            Row::at(1)
                .link(&it.link)
                .text(", last in ")
                .link(&it.last_in)
                .text(format!(", {} ago", count(it.sessions_ago + 1, "session")))
        });
        let secrets = self.secrets.iter().flatten().map(|secret| {
            let knowers = (!secret.known_to.is_empty()).then(|| format!("(Known to {}.)", secret.known_to.join(", ")));
            Row::at(1).link(&secret.of).then(": ", Some(&secret.text)).then(" ", knowers.as_ref())
        });
        let none = self.secrets.as_ref().is_some_and(Vec::is_empty).then(|| Row::at(0).text("None of these has one."));
        let people = |people| <[Person]>::iter(people).flat_map(Person::lines).collect();
        let open = |title, lines| Section { title, lines, is_secret: false };
        let all = [
            open("Last time", last_time.collect()),
            open("Where and when", self.whereabouts()),
            open("The party", people(&self.party)),
            open("Here", people(&self.here)),
            open("Near", people(&self.near)),
            open("In the last two sessions", people(&self.recent)),
            open("Open threads", self.threads.iter().map(Thread::line).chain(more).collect()),
            open(
                "Pending moments",
                self.moments.iter().map(|it| Row::at(1).link(&it.of).then(": ", Some(&it.text))).collect(),
            ),
            open("Gone quiet", quiet.collect()),
            Section { title: "Secrets within reach", lines: secrets.chain(none).collect(), is_secret: true },
        ];
        all.into_iter().filter(|section| !section.lines.is_empty()).collect()
    }

    fn whereabouts(&self) -> Vec<Row<'_>> {
        let when = self.when.as_ref().map(|when| format!("{}. ", capitalised(when))).unwrap_or_default();
        let line = match self.place.split_first() {
            Some((place, outer)) => {
                outer.iter().fold(Row::at(0).text(when).link(place), |line, it| line.text(", in ").link(it)).text(".")
            }
            None => Row::at(0).text(when + "The notes do not say where the party is."),
        };
        let guess = self.guessed_from.as_ref().filter(|_| !self.place.is_empty());
        let line =
            guess.into_iter().fold(line, |line, session| line.text(" That is a guess, from ").link(session).text("."));
        let line = self.last_seen_at.iter().fold(line, |line, place| {
            line.text(" But the last session's notes have the party at ").link(place).text(".")
        });
        [line].into_iter().chain(self.description.iter().map(|text| Row::at(0).text(text))).collect()
    }

    pub fn to_note(&self) -> String {
        let mut parts = vec![format!("{NOTE_HEADER}# {}", literal(&self.heading()))];
        for Section { title, lines, is_secret } in self.sections() {
            let runs = lines.chunk_by(|a, b| a.depth > 0 && b.depth > 0);
            let body = runs
                .map(|run| run.iter().map(Row::markdown).collect::<Vec<_>>().join("\n"))
                .collect::<Vec<_>>()
                .join("\n\n");
            // Folded, since the screen may be seen across the table.
            parts.push(if is_secret {
                format!("> [!secret]- {title}\n> {}", body.replace('\n', "\n> "))
            } else {
                format!("## {title}\n\n{body}")
            });
        }
        parts.extend(self.map.iter().map(|map| format!("## People in play\n\n```mermaid\n{map}\n```")));
        parts.join("\n\n") + "\n"
    }
}
