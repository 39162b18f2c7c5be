//! A line chart of rates, laid out for `templates/chart.html`.
//!
//! Positions are percentages and not a scaled drawing, so that labels keep their size at any width.

use serde::Serialize;

use super::percent;
use crate::text::clip;

#[derive(Debug)]
pub struct Chart {
    pub title: String,
    /// Along the bottom.
    pub labels: Vec<String>,
    pub series: Vec<Series>,
    pub target: Option<f64>,
    pub scale: Scale,
}

/// How a value from 0 to 1 is written.
#[derive(Debug, Clone, Copy)]
pub enum Scale {
    Share,
    OutOfTen,
}

impl Scale {
    fn write(self, value: f64) -> String {
        match self {
            Self::Share => percent(value),
            Self::OutOfTen => format!("{:.0}", value * 10.0),
        }
    }

    fn grid(self) -> &'static [f64] {
        match self {
            Self::Share => &[0.0, 0.25, 0.5, 0.75, 1.0],
            Self::OutOfTen => &[0.0, 0.3, 0.8, 1.0],
        }
    }
}

#[derive(Debug)]
pub struct Series {
    pub name: String,
    /// From 0 to 1, for each label. A gap breaks the line.
    pub values: Vec<Option<f64>>,
}

#[derive(Serialize)]
pub(super) struct Plot<'a> {
    title: &'a str,
    grid: Vec<Rule>,
    target: Option<Rule>,
    labels: Vec<Label>,
    lines: Vec<Curve<'a>>,
    /// There is room to write each point's value beside it.
    is_sparse: bool,
}

#[derive(Serialize)]
struct Rule {
    y: f64,
    text: String,
}

#[derive(Serialize)]
struct Label {
    x: f64,
    text: String,
    /// A narrow page leaves it out.
    is_spare: bool,
}

#[derive(Serialize)]
struct Curve<'a> {
    name: &'a str,
    points: Vec<Point<'a>>,
    strokes: Vec<[f64; 4]>,
}

#[derive(Serialize)]
struct Point<'a> {
    x: f64,
    y: f64,
    label: &'a str,
    value: String,
    misses_target: bool,
}

const MOST_LABELS: usize = 8;

fn rounded(percentage: f64) -> f64 {
    (percentage * 100.0).round() / 100.0
}

fn y(value: f64) -> f64 {
    rounded(100.0 - value.clamp(0.0, 1.0) * 100.0)
}

impl Chart {
    pub(super) fn plot(&self) -> Plot<'_> {
        let rule = |value: f64| Rule { y: y(value), text: self.scale.write(value) };
        let step = self.labels.len().div_ceil(MOST_LABELS).max(1);
        let label = |(shown, (index, text)): (usize, (usize, &String))| Label {
            x: self.x(index),
            text: clip(text, 16),
            is_spare: self.labels.len() > 3 && shown % 2 == 1,
        };
        Plot {
            title: &self.title,
            grid: self.scale.grid().iter().copied().map(rule).collect(),
            target: self.target.map(rule),
            labels: self.labels.iter().enumerate().step_by(step).enumerate().map(label).collect(),
            lines: self.series.iter().map(|series| self.line(series)).collect(),
            is_sparse: step == 1 && self.series.len() == 1,
        }
    }

    fn x(&self, index: usize) -> f64 {
        rounded((index as f64 + 0.5) * 100.0 / self.labels.len().max(1) as f64)
    }

    fn line<'a>(&'a self, series: &'a Series) -> Curve<'a> {
        let point = |(index, (label, value)): (usize, (&'a String, &Option<f64>))| {
            let value = (*value)?;
            let misses_target = self.target.is_some_and(|target| value < target);
            Some(Point { x: self.x(index), y: y(value), label, value: self.scale.write(value), misses_target })
        };
        let points: Vec<Option<Point>> = self.labels.iter().zip(&series.values).enumerate().map(point).collect();
        let stroke = |pair: &[Option<Point>]| match pair {
            [Some(from), Some(to)] => Some([from.x, from.y, to.x, to.y]),
            _ => None,
        };
        let strokes = points.windows(2).filter_map(stroke).collect();
        Curve { name: &series.name, strokes, points: points.into_iter().flatten().collect() }
    }
}
