//! An audit for the terminal: the new findings, and then the measures and checklists.

use crate::answer::Located;
use crate::cli::output::{self, BOLD, DIM, GREEN, RED, YELLOW};
use crate::regression::audit::Session;
use crate::regression::report::{Digest, Mark, Measure, Tick};

pub fn render(sessions: &[Session], digest: &Digest) -> String {
    let mut parts: Vec<String> = sessions.iter().flat_map(findings).collect();
    let measure = |Measure { name, value, detail, mark }: &Measure| {
        format!("{name:22} {} {}", paint(*mark, value), output::paint(DIM, detail))
    };
    parts.push(digest.measures.iter().map(measure).collect::<Vec<_>>().join("\n"));
    let tick = |Tick { text, mark, detail }: &Tick| {
        format!("\n  {} {text} {}", paint(*mark, &mark.to_string()), output::paint(DIM, format_args!("({detail})")))
    };
    let lists = digest.checklists.iter();
    parts.extend(lists.map(|list| output::paint(BOLD, list.title) + &list.ticks.iter().map(tick).collect::<String>()));
    parts.push(digest.headline.clone());
    parts.join("\n\n")
}

fn paint(mark: Mark, text: &str) -> String {
    let style = match mark {
        Mark::Passed => GREEN,
        Mark::Failed => RED,
        Mark::NotAssessed => YELLOW,
        Mark::NotApplicable => DIM,
    };
    output::paint(style, format_args!("{text:14}"))
}

fn findings(Session { source, turns, .. }: &Session) -> impl Iterator<Item = String> {
    turns.iter().filter(|turn| turn.findings.iter().any(|noted| noted.is_new)).map(|turn| {
        let shown = turn.findings.iter().filter(|noted| noted.is_new).map(|noted| {
            let located = Located { file: &source.file, finding: &noted.finding };
            // An excerpt of a reply that leaks could show the secret beside another fault.
            if turn.reply.is_some() { located.render(&source.text) } else { located.render_without_excerpt() }
        });
        let heading = output::paint(BOLD, format_args!("{}, turn {}", source.file, turn.turn));
        let scene = output::paint(DIM, format_args!("({})", turn.scene.describe()));
        format!("{heading} {scene}\n{}", shown.collect::<Vec<_>>().join("\n").trim_end())
    })
}
