//! The replies and scores kept beside a suite. No prompt is kept, since one may hold secrets.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use super::{Job, Suite};
use crate::vault::{self, Problem};

const VERSION: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
struct Recording {
    version: u64,
    cases: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    /// `None` where only the scores of the case's own replies are kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Inputs>,
    pub samples: Vec<Take>,
}

/// One run through a case's turns.
pub(super) type Take = Vec<Said>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Said {
    #[serde(with = "by_line", skip_serializing_if = "Option::is_none")]
    pub reply: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Mark>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Mark {
    pub value: u8,
    pub judge: String,
    /// A digest of the rubric and the reply.
    pub of: String,
    /// Not kept: it may repeat a secret that only the case's `state` reveals.
    #[serde(skip)]
    pub reason: Option<String>,
}

/// A reply is a list of its lines, so that a diff shows which have changed.
mod by_line {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(reply: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(reply.iter().flat_map(|reply| reply.split('\n')))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
        Vec::<String>::deserialize(deserializer).map(|lines| Some(lines.join("\n")))
    }
}

fn path_of(suite: &Suite) -> PathBuf {
    suite.path.with_extension("recording.json")
}

fn read(suite: &Suite) -> Result<BTreeMap<String, Entry>, Problem> {
    let path = path_of(suite);
    if !path.exists() {
        return Ok(BTreeMap::new());
    }
    let problem = |line, cause: String| Problem::new(path.display(), line, cause);
    let file = vault::read_within(&path, &[suite.folder()])
        .map_err(|error| problem(None, format!("cannot be read: {error}")))?;
    parse(&file.text).map_err(|(line, cause)| problem(line, cause))
}

/// The error is a line and its fault.
fn parse(text: &str) -> Result<BTreeMap<String, Entry>, (Option<usize>, String)> {
    let read = serde_json::from_str::<Recording>(text);
    let version = read.as_ref().map(|recording| recording.version).ok();
    let version = version.or_else(|| serde_json::from_str::<serde_json::Value>(text).ok()?["version"].as_u64());
    if version > Some(VERSION) {
        return Err((None, "this recording is from a later release; upgrade canon".to_owned()));
    }
    read.map(|recording| recording.cases).map_err(|error| {
        (Some(error.line()), format!("not a recording ({error}); restore it, or delete it and record again"))
    })
}

/// The recordings of some suites, as they were when the run began.
pub(super) struct Recordings<'a>(BTreeMap<&'a PathBuf, BTreeMap<String, Entry>>);

impl<'a> Recordings<'a> {
    pub fn load(jobs: &[Job<'a>]) -> Result<Self, Problem> {
        let suites: BTreeMap<_, _> = jobs.iter().map(|job| (&job.suite.path, job.suite)).collect();
        suites.into_iter().map(|(path, suite)| Ok((path, read(suite)?))).collect::<Result<_, _>>().map(Self)
    }

    pub fn of(&self, job: Job) -> Option<&Entry> {
        self.0.get(&job.suite.path)?.get(&job.case.key)
    }
}

/// Replaces one case's entry at once, so that an interrupted run keeps what it has.
pub(super) fn save(job: Job, entry: Entry) -> Result<(), Problem> {
    static WRITING: Mutex<()> = Mutex::new(());
    let _turn = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    let path = path_of(job.suite);
    let unwritable = |error| Problem::new(path.display(), None, format!("cannot be written: {error}"));
    // Shards record at once.
    let file = vault::Reserved::wait_for(&path).map_err(unwritable)?;
    let mut cases = read(job.suite)?;
    cases.insert(job.case.key.clone(), entry);
    cases.retain(|key, _| job.suite.cases.iter().any(|case| case.key == *key));
    let json = serde_json::to_string_pretty(&Recording { version: VERSION, cases }).map_err(std::io::Error::from);
    json.and_then(|json| file.rewrite(&format!("{json}\n"))).map_err(unwritable)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, has_line, text};

    const RECORDING: &str = r#"{"version": 1, "cases": {"a": {
        "inputs": {"model": "m", "window": 8192, "release": "1", "prompt": "", "case": "", "vault": "", "files": {}},
        "samples": [[{"reply": ["Rain."], "score": {"value": 4, "judge": "m", "of": ""}}]]}}}"#;

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn any_reply_is_read_back_as_it_was_recorded(reply in text(), key in text()) {
            let entry = Entry { inputs: None, samples: vec![vec![Said { reply: Some(reply.clone()), score: None }]] };
            let saved = serde_json::to_string_pretty(&Recording { version: VERSION, cases: [(key.clone(), entry)].into() });
            prop_assert_eq!(&parse(&saved.unwrap()).unwrap()[&key].samples[0][0].reply, &Some(reply));
        }

        #[test]
        fn a_damaged_recording_is_refused_at_a_line(text in damaged(RECORDING)) {
            if let Err((line, fault)) = parse(&text) {
                prop_assert_ne!(&text, RECORDING, "{}", fault);
                prop_assert!(line.map_or(fault.contains("later release"), |line| has_line(&text, line)), "{fault}");
            }
        }
    }
}
