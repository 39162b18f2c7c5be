//! Blocking HTTP whose every wait can be cancelled, as those of reqwest's blocking client cannot.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::time::Duration;

use reqwest::{Client, Response, Url};
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use super::{Cancel, Error};

pub(super) struct Http {
    client: Client,
    /// The longest silence, which is no limit on the whole reply.
    pub timeout: Duration,
    runtime: Handle,
    /// Dropping it ends the thread that drives the connections.
    _driver: oneshot::Sender<()>,
}

impl Http {
    pub fn new(client: Client, timeout: Duration) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let (handle, (driver, dropped)) = (runtime.handle().clone(), oneshot::channel());
        std::thread::Builder::new().spawn(move || runtime.block_on(dropped))?;
        Ok(Self { client, timeout, runtime: handle, _driver: driver })
    }

    /// The outer error is a silence or a cancellation.
    pub fn post(&self, url: &Url, body: String, cancel: &Cancel) -> Result<reqwest::Result<Response>, Error> {
        self.wait(async { self.client.post(url.clone()).body(body).send().await }, cancel)
    }

    pub fn body<'a>(&'a self, response: Response, cancel: &'a Cancel) -> Body<'a> {
        Body { http: self, response, cancel, unread: VecDeque::new() }
    }

    pub fn pause(&self, time: Duration, cancel: &Cancel) -> Result<(), Error> {
        self.runtime.block_on(cancel.or(async { tokio::time::sleep(time).await }))
    }

    fn wait<T>(&self, work: impl Future<Output = T>, cancel: &Cancel) -> Result<T, Error> {
        let timed = async { tokio::time::timeout(self.timeout, work).await };
        self.runtime.block_on(cancel.or(timed))?.map_err(|_| Error::stalled(self.timeout))
    }
}

/// Dropping it before its end closes the connection, which is what stops a model.
pub(super) struct Body<'a> {
    http: &'a Http,
    response: Response,
    cancel: &'a Cancel,
    unread: VecDeque<u8>,
}

impl Read for Body<'_> {
    /// A silence or a cancellation is an `io::Error` around an [`Error`].
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let chunk = self.http.wait(self.response.chunk(), self.cancel).map_err(io::Error::other)?;
            let Some(chunk) = chunk.map_err(io::Error::other)? else { break };
            self.unread.extend(chunk.as_ref());
        }
        self.unread.read(buffer)
    }
}
