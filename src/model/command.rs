//! Any program as a model: the request as JSON on its stdin, and the reply on its stdout.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::draft::Draft;
use super::keys::Keys;
use super::request::without_nulls;
use super::{Cancel, Error, Request};

/// How often a silent program's caller is asked whether it still waits.
const GLANCE: Duration = Duration::from_millis(50);

pub(super) struct Program {
    name: String,
    arguments: Vec<String>,
    temperature: Option<f64>,
    timeout: Duration,
    keys: Keys,
}

impl Program {
    /// `line` is split as a shell would split it, but no shell runs.
    pub fn new(line: &str, temperature: Option<f64>, timeout: Duration) -> Result<Self, Error> {
        let words =
            shell_words::split(line).map_err(|_| Error::new("the command after `cmd:` has an unclosed quote"))?;
        let (name, arguments) =
            words.split_first().ok_or_else(|| Error::new("`cmd` names no program; write cmd:PROGRAM"))?;
        Ok(Self { name: name.clone(), arguments: arguments.to_vec(), temperature, timeout, keys: Keys::new([]) })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn ask(&self, request: &Request, draft: &mut Draft, cancel: &Cancel) -> Result<(), Error> {
        let mut child = Command::new(&self.name)
            .args(&self.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| {
                Error::new(format!("it cannot be started: {error}"))
                    .mend("Check the program's path; one in this folder is ./NAME")
            })?;
        let outcome = self.converse(&mut child, request, draft, cancel);
        // Both fail only when it has ended already.
        _ = child.kill();
        _ = child.wait();
        draft.hide(&self.keys);
        outcome.map_err(|error| error.tidied(&self.keys))
    }

    fn input(&self, request: &Request) -> String {
        let mut input = request.sampling.to_json(self.temperature);
        input["version"] = 1.into();
        input["messages"] = request.chat("system");
        input["max_tokens"] = request.max_tokens.into();
        input["schema"] = request.schema.clone().into();
        format!("{}\n", without_nulls(input))
    }

    /// Each pipe has a thread, so that a program which fills one while we wait on another cannot hang.
    fn converse(&self, child: &mut Child, request: &Request, draft: &mut Draft, cancel: &Cancel) -> Result<(), Error> {
        let (input, stdin) = (self.input(request), child.stdin.take());
        // A program need not read its input.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let (output, complaint) = (pieces(child.stdout.take()), last_line(child.stderr.take()));
        let mut decoder = encoding_rs::UTF_8.new_decoder();
        let mut last_news = Instant::now();
        loop {
            self.ensure_patience(last_news, cancel)?;
            let bytes = match output.recv_timeout(GLANCE) {
                Ok(bytes) => bytes,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
            _ = decoder.decode_to_string(&bytes, &mut text, false);
            draft.write(&text)?;
            last_news = Instant::now();
        }
        let status = self.wait(child, cancel)?;
        if status.success() {
            return Ok(());
        }
        // A process that it left behind may still hold the pipe.
        let said = complaint.recv_timeout(Duration::from_secs(1)).map(|line| format!(": {line}"));
        Err(Error::new(format!("it failed ({status}){}", said.unwrap_or_default())))
    }

    fn wait(&self, child: &mut Child, cancel: &Cancel) -> Result<ExitStatus, Error> {
        let start = Instant::now();
        loop {
            self.ensure_patience(start, cancel)?;
            if let Some(status) = child.try_wait().map_err(|error| Error::new(error.to_string()))? {
                return Ok(status);
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn ensure_patience(&self, silent_since: Instant, cancel: &Cancel) -> Result<(), Error> {
        if cancel.is_set() {
            return Err(Error::cancelled());
        }
        if silent_since.elapsed() >= self.timeout { Err(Error::stalled(self.timeout)) } else { Ok(()) }
    }
}

fn pieces(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(16);
    thread::spawn(move || {
        let (mut pipe, mut buffer) = (pipe?, [0; 4096]);
        loop {
            let length = pipe.read(&mut buffer).ok().filter(|length| *length > 0)?;
            if sender.send(buffer.get(..length)?.to_vec()).is_err() {
                return Some(());
            }
        }
    });
    receiver
}

/// The last thing said on a pipe, which is where programs put the cause of a failure.
fn last_line(pipe: Option<impl Read + Send + 'static>) -> Receiver<String> {
    const MOST_READ: u64 = 1 << 20;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut pipe, mut bytes) = (pipe?, Vec::new());
        pipe.by_ref().take(MOST_READ).read_to_end(&mut bytes).ok()?;
        io::copy(&mut pipe, &mut io::sink()).ok()?;
        let line = String::from_utf8_lossy(&bytes).lines().rfind(|line| !line.trim().is_empty())?.to_owned();
        sender.send(line).ok()
    });
    receiver
}
