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
            // Parsing all of a long body again at each of its lines would take quadratic time.
            let may_end = data.is_empty() || line.trim_end().ends_with('}');
            data.push_str(line.strip_prefix("data:").unwrap_or(line).trim_start());
            if data.trim() == "[DONE]" {
                return Ok(Some(Event::Done));
            }
            if !may_end && (data.len() as u64) < LARGEST_EVENT {
                continue;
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{jumble, text};

    const STREAM: &str = "data: ¦\n¦\n\n¦\r\n¦:¦event: a¦[DONE]¦{\"é\":1}\n¦{\"a\":¦}¦[¦]¦\"¦1¦null¦\u{feff}¦🔥";

    /// The events, and whether they ended without an error.
    fn read(bytes: &[u8], size: usize) -> (Vec<Value>, bool) {
        let chunks =
            bytes.chunks(size).fold(Box::new(&[][..]) as Box<dyn Read>, |all, chunk| Box::new(all.chain(chunk)));
        let (mut events, mut found) = (Events::new(chunks, Duration::MAX), Vec::new());
        loop {
            match events.next() {
                Ok(Some(Event::Data(event))) => found.push(event),
                end => return (found, end.is_ok()),
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::config())]

        #[test]
        fn events_are_the_same_wherever_the_bytes_are_split(
            texts in prop::collection::vec(text(), 0..4),
            framing in 0..4,
            size in 1..40_usize,
        ) {
            let events: Vec<Value> = texts.iter().map(|text| serde_json::json!({ "delta": { "text": text } })).collect();
            let framed = |event: &Value| match framing {
                0 => format!("{event}\n"),
                1 => format!(": wait\r\n\r\ndata:{event}\r\n\r\n"),
                2 => format!("event: ping\ndata: {{\"type\":\"ping\"}}\n\nevent: delta\ndata: {event}\n\n"),
                _ => format!("{event:#}\n"),
            };
            prop_assert_eq!(read(events.iter().map(framed).collect::<String>().as_bytes(), size), (events, true));
        }

        #[test]
        fn so_are_those_of_a_stream_that_is_damaged_or_cut(stream in jumble(STREAM, 12), cut in 0..100_usize, size in 1..9_usize) {
            let bytes = &stream.as_bytes()[..stream.len().min(cut)];
            prop_assert_eq!(read(bytes, size), read(bytes, 100));
        }
    }
}
