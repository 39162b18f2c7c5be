//! Reads a response as JSON events, be it server-sent events, a line each, or one whole body.
//!
//! The framing is told from the lines themselves, since a server that was asked for a stream may
//! answer with a plain body, under any content type.

use std::io::{BufRead, BufReader, Read};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Error;

/// Far more than any event holds.
const LARGEST_EVENT: u64 = 1 << 20;

pub(super) enum Event {
    Data(Value),
    /// The `[DONE]` that closes an OpenAI stream.
    Done,
}

pub(super) struct Events<R> {
    reader: BufReader<R>,
    timeout: Duration,
    last_news: Instant,
}

impl<R: Read> Events<R> {
    pub fn new(reader: R, timeout: Duration) -> Self {
        Self { reader: BufReader::new(reader), timeout, last_news: Instant::now() }
    }

    /// `None` when the body ends, even in the middle of an event.
    pub fn next(&mut self) -> Result<Option<Event>, Error> {
        let mut data = String::new();
        while let Some(line) = self.line()? {
            let line = line.trim_start_matches('\u{feff}').trim_start();
            if line.is_empty() || [":", "event:", "id:", "retry:"].iter().any(|field| line.starts_with(field)) {
                continue;
            }
            data.push_str(line.strip_prefix("data:").unwrap_or(line).trim_start());
            if data.trim() == "[DONE]" {
                return Ok(Some(Event::Done));
            }
            match serde_json::from_str::<Value>(&data) {
                Ok(event) if event["type"] == "ping" => data.clear(),
                Ok(event) => {
                    self.last_news = Instant::now();
                    return Ok(Some(Event::Data(event)));
                }
                Err(error) if error.is_eof() && (data.len() as u64) < LARGEST_EVENT => {}
                Err(_) => {
                    return Err(Error::new(format!("the answer is not a model's: {data}"))
                        .mend("Check the kind of model and the base URL"));
                }
            }
        }
        Ok(None)
    }

    /// Lines are decoded whole, since a chunk may end inside a character.
    fn line(&mut self) -> Result<Option<String>, Error> {
        // Comments and pings keep a connection open, but show no progress.
        if self.last_news.elapsed() > self.timeout {
            return Err(Error::stalled(self.timeout));
        }
        let mut bytes = Vec::new();
        match self.reader.by_ref().take(LARGEST_EVENT).read_until(b'\n', &mut bytes) {
            Ok(0) => Ok(None),
            Ok(_) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
            // Any other failure is the connection's, and only ends the body.
            Err(error) => error.downcast::<Error>().map_or(Ok(None), Err),
        }
    }
}
