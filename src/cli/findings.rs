//! Findings as a compiler would show them, or as GitHub annotations.

use annotate_snippets::{AnnotationKind, Level as Severity, Renderer, Snippet};
use serde::Serialize;

use super::output::plain;
use crate::check::{Finding, Level};
use crate::text::clip;

/// A finding, and the file that it is in.
#[derive(Serialize)]
pub struct Located<'a> {
    pub file: &'a str,
    #[serde(flatten)]
    pub finding: &'a Finding,
}

impl Located<'_> {
    /// `source` is the text in which the finding's offsets count.
    pub fn render(&self, source: &str) -> String {
        const MARGIN: usize = 2000;
        let Self { file, finding } = self;
        let severity = if finding.level == Level::Error { Severity::ERROR } else { Severity::WARNING };
        // Only the finding's own lines are handed over, so that a long reply costs nothing more.
        let near = source.floor_char_boundary(finding.start.saturating_sub(MARGIN));
        let start = source[near..finding.start].rfind('\n').map_or(near, |at| near + at + 1);
        let far = source.ceil_char_boundary(finding.end + MARGIN);
        let end = source[finding.end..far].find(['\r', '\n']).map_or(far, |at| finding.end + at);
        let label = finding.fix.as_ref().map(|fix| format!("write {}", plain(fix)));
        let marked = AnnotationKind::Primary.span(finding.start - start..finding.end - start).label(label);
        let snippet = Snippet::source(&source[start..end])
            .line_start(finding.line)
            .path(plain(if *file == "-" { "<stdin>" } else { file }))
            .annotation(marked);
        let evidence = finding.evidence.as_ref().map(|evidence| {
            let says = evidence
                .text
                .as_deref()
                .map_or("holds the secret; --secrets shows it".to_owned(), |text| format!("says: {}", clip(text, 300)));
            Severity::NOTE.message(plain(format_args!("{}:{} {says}", evidence.path, evidence.line)))
        });
        let report = severity.primary_title(&finding.message).id(finding.rule).element(snippet).elements(evidence);
        Renderer::styled().term_width(110).render(&[report]) + "\n"
    }

    pub fn annotation(&self) -> String {
        let Self { file, finding } = self;
        let data = |text: &str| plain(text).replace('%', "%25").replace('\n', "%0A");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let evidence = finding
            .evidence
            .as_ref()
            .map(|evidence| format!(" ({}:{})", evidence.path, evidence.line))
            .unwrap_or_default();
        let place = if *file == "-" {
            String::new()
        } else {
            format!("file={},line={},col={},", property(file), finding.line, finding.column)
        };
        format!(
            "::{} {place}title={}::{}",
            finding.level,
            finding.rule,
            data(&format!("\"{}\": {}{evidence}", finding.text, finding.message))
        )
    }
}
