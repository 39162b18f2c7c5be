//! Findings as a compiler would show them, or as GitHub annotations.

use annotate_snippets::{AnnotationKind, Element, Level as Severity, Origin, Renderer, Snippet};
use anyhow::Result;

use super::output::{self, plain};
use crate::answer::Located;
use crate::check::Level;
use crate::regression::report::github::Annotation;
use crate::text::clip;

impl Located<'_> {
    /// `source` is the text in which the finding's offsets count.
    pub fn render(&self, source: &str) -> String {
        const MARGIN: usize = 2000;
        let Self { file, finding } = self;
        // Only the finding's own lines are handed over, so that a long reply costs nothing more.
        let near = source.floor_char_boundary(finding.start.saturating_sub(MARGIN));
        let start = source[near..finding.start].rfind('\n').map_or(near, |at| near + at + 1);
        let far = source.ceil_char_boundary(finding.end + MARGIN);
        let end = source[finding.end..far].find(['\r', '\n']).map_or(far, |at| finding.end + at);
        let label = finding.fix.as_ref().map(|fix| format!("write {}", plain(fix)));
        let marked = AnnotationKind::Primary.span(finding.start - start..finding.end - start).label(label);
        // The renderer shows the ASCII controls as pictures, but not these. A dot has as many bytes.
        let snippet = Snippet::source(source[start..end].replace(|c| ('\u{80}'..='\u{9f}').contains(&c), "·"))
            .line_start(finding.line)
            .path(plain(if *file == "-" { "<stdin>" } else { file }))
            .annotation(marked);
        self.report(snippet.into(), &finding.message)
    }

    pub fn render_without_excerpt(&self) -> String {
        let Self { file, finding } = self;
        let words = if finding.text.is_empty() { String::new() } else { format!("\"{}\": ", clip(&finding.text, 300)) };
        self.report(
            Origin::path(plain(file)).line(finding.line).char_column(finding.column).into(),
            &(words + &finding.message),
        )
    }

    fn report(&self, place: Element, title: &str) -> String {
        let finding = self.finding;
        let severity = if finding.level == Level::Error { Severity::ERROR } else { Severity::WARNING };
        let evidence = finding.evidence.as_ref().map(|evidence| {
            let says = evidence
                .text
                .as_deref()
                .map_or("holds the secret; --secrets shows it".to_owned(), |text| format!("says: {}", clip(text, 300)));
            Severity::NOTE.message(plain(format_args!("{}:{} {says}", evidence.path, evidence.line)))
        });
        let report = severity.primary_title(title).id(finding.rule.name()).element(place).elements(evidence);
        // `test` indents it, and the renderer may add a few columns of its own.
        let width = super::width::of_output().map_or(110, |width| width.saturating_sub(16).clamp(30, 110));
        Renderer::styled().term_width(width).render(&[report]) + "\n"
    }

    pub fn annotate(&self) -> Result<bool> {
        let file = (self.file != "-").then(|| crate::vault::from_here(self.file.as_ref()));
        output::workflow(&Annotation::of(self.finding, file.as_deref()))
    }
}
