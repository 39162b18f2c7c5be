//! One page that needs no script and no network.

use std::collections::BTreeSet;

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

use super::chart::Plot;
use super::{Chart, Digest, Exchange, Flag, Item};
use crate::check::Level;
use crate::text::printable;

/// Whatever is put into a template whose name ends in `.html` is escaped.
const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("templates/page.html")),
    ("item.html", include_str!("templates/item.html")),
    ("chart.html", include_str!("templates/chart.html")),
    ("course.html", include_str!("templates/course.html")),
    ("style.css", include_str!("templates/style.css")),
];

#[derive(Serialize)]
struct Page<'a> {
    digest: &'a Digest,
    plots: Vec<Plot<'a>>,
    /// For each item of each group, each of its replies.
    replies: Vec<Vec<Vec<Option<Vec<Stretch<'a>>>>>>,
    version: &'static str,
}

/// Part of a reply, all of which the same findings cover.
#[derive(Serialize)]
struct Stretch<'a> {
    text: &'a str,
    level: Option<Level>,
    /// The findings that end here, counted from 1.
    numbers: Vec<usize>,
}

pub fn render(digest: &Digest) -> Result<String, minijinja::Error> {
    fn replies(item: &Item) -> Vec<Option<Vec<Stretch<'_>>>> {
        item.exchanges.iter().map(stretches).collect()
    }
    let mut environment = Environment::new();
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    let page = Page {
        digest,
        plots: digest.charts.iter().map(Chart::plot).collect(),
        replies: digest.groups.iter().map(|group| group.items.iter().map(replies).collect()).collect(),
        version: env!("CARGO_PKG_VERSION"),
    };
    Ok(printable(&environment.get_template("page.html")?.render(Serde(&page))?))
}

/// Findings may overlap and elements may not, so the reply is cut wherever one starts or ends.
fn stretches(exchange: &Exchange) -> Option<Vec<Stretch<'_>>> {
    let reply = exchange.reply.as_deref()?;
    let edges = exchange.flags.iter().flat_map(|flag| [flag.span.start, flag.span.end]).chain([0, reply.len()]);
    let edges: Vec<usize> =
        edges.map(|at| reply.floor_char_boundary(at)).collect::<BTreeSet<_>>().into_iter().collect();
    let stretch = |(&start, &end): (&usize, &usize)| {
        let covers = |(_, flag): &(usize, &Flag)| flag.span.start <= start && end <= flag.span.end;
        let covering = || (1..).zip(&exchange.flags).filter(covers);
        Some(Stretch {
            text: reply.get(start..end)?,
            level: covering().map(|(_, flag)| flag.finding.level).min_by_key(|level| *level != Level::Error),
            numbers: covering().filter(|(_, flag)| flag.span.end == end).map(|(number, _)| number).collect(),
        })
    };
    edges.iter().zip(edges.iter().skip(1)).map(stretch).collect()
}
