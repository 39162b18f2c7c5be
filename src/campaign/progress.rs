//! Lets a caller show how far a long job has come.

/// Counts one note. Dropping it ends the job.
pub type Tick = Box<dyn Fn() + Sync>;

/// Starts a job, given its name and the number of notes in it.
pub type Progress = fn(&'static str, usize) -> Tick;

pub const SILENT: Progress = |_, _| Box::new(|| ());
