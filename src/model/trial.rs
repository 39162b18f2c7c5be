//! Tries a model's settings with a few small requests.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Model, Progress, Request, shape};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Matter {
    Reply,
    Json,
    Window,
}

#[derive(Debug, Serialize)]
pub struct Trial {
    pub matter: Matter,
    pub passed: bool,
    /// What was seen, and if it failed, the mend.
    pub message: String,
}

type Outcome = Result<String, String>;

impl Model {
    /// Stops after the first if no reply comes at all.
    pub fn trials(&self, progress: &mut dyn FnMut(Progress)) -> Vec<Trial> {
        let trial = |matter, outcome: Outcome| Trial {
            matter,
            passed: outcome.is_ok(),
            message: outcome.unwrap_or_else(|fault| fault),
        };
        let mut trials = vec![trial(Matter::Reply, self.try_reply(progress))];
        if trials.iter().all(|it| it.passed) {
            trials.push(trial(Matter::Json, self.try_json(progress)));
            trials.extend(self.may_cut_prompts().then(|| trial(Matter::Window, self.try_window(progress))));
        }
        trials
    }

    fn try_reply(&self, progress: &mut dyn FnMut(Progress)) -> Outcome {
        let request = Request::single("Describe a quiet harbour in one short sentence.".to_owned(), 100, None, 0.7);
        let mut has_reasoned = false;
        let reply = self.ask(&request, &mut |step| {
            has_reasoned |= step == Progress::Thinking;
            progress(step);
        });
        let reply = reply.map_err(|error| error.to_string())?;
        let said = format!("\"{}\"", crate::text::clip(&reply.text.replace('\n', " "), 60));
        let reasoning = has_reasoned.then(|| "it reasons first, which is never shown".to_owned());
        Ok([Some(said), reply.usage.map(|it| it.to_string()), reasoning]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("; "))
    }

    fn try_json(&self, progress: &mut dyn FnMut(Progress)) -> Outcome {
        #[derive(Deserialize)]
        struct Colour {
            colour: String,
        }
        let prompt = r#"Name the colour of snow. Answer with JSON alone, shaped like {"colour": "..."}."#;
        let request =
            Request::single(prompt.to_owned(), 60, Some(shape::object(json!({ "colour": shape::text(30) }))), 0.0);
        match self.ask_json::<Colour>(&request, progress).map_err(|error| error.to_string())?.value {
            Ok(Colour { colour }) => Ok(format!("it answers in a given shape ({})", crate::text::clip(&colour, 30))),
            Err(fault) => {
                Err(format!("{fault}. It can narrate; for the judge, recaps and aids, choose a larger model."))
            }
        }
    }

    /// Sends most of a window of words that are a token each, and compares the server's own count.
    fn try_window(&self, progress: &mut dyn FnMut(Progress)) -> Outcome {
        let sent = (self.window * 3 / 4).min(100_000);
        let request = Request::single(format!("{}\nSay yes.", " the".repeat(sent)), 16, None, 0.0);
        let usage = self.ask(&request, progress).map_err(|error| error.to_string())?.usage;
        match usage.map(|usage| usage.input) {
            Some(read) if read < sent as u64 * 9 / 10 => Err(format!(
                "the server read {read} of about {sent} tokens, and said nothing. Load the model with a longer context, \
                 or set --window {read}; if the server is Ollama, use ollama:NAME."
            )),
            Some(read) => Ok(format!("it read all of a prompt of {read} tokens")),
            None => Ok("it took a long prompt, but gives no count to show that it read it all".to_owned()),
        }
    }
}
