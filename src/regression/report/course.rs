//! A session drawn along its turns, for `templates/course.html`: a lane for the place and one for each person.

use serde::Serialize;

use crate::check::Level;

#[derive(Debug, Serialize)]
pub struct Course {
    pub title: String,
    pub turns: Vec<usize>,
    /// Each place in turn, with how many turns the party was there.
    pub places: Vec<(String, usize)>,
    pub people: Vec<Lane>,
    /// For each turn, what else it changed, and what was found in it.
    pub events: Vec<Vec<String>>,
    pub findings: Vec<Vec<(Level, String)>>,
}

#[derive(Debug, Serialize)]
pub struct Lane {
    pub name: String,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Serialize)]
pub struct Cell {
    pub is_here: bool,
    pub dies: bool,
    /// What the turn changed for this person.
    pub events: Vec<String>,
}
