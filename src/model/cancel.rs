//! Tells a call in progress that nobody wants its reply any more.

use tokio::sync::watch;

use super::Error;

/// Held by whoever waits for the reply. Dropping it cancels the call.
pub struct Interest {
    _sender: watch::Sender<()>,
}

/// The default is never set off.
#[derive(Clone, Default)]
pub struct Cancel(Option<watch::Receiver<()>>);

impl Cancel {
    pub fn new() -> (Interest, Self) {
        let (sender, receiver) = watch::channel(());
        (Interest { _sender: sender }, Self(Some(receiver)))
    }

    pub fn is_set(&self) -> bool {
        self.0.as_ref().is_some_and(|receiver| receiver.has_changed().is_err())
    }

    /// The outcome of `work`, which is dropped as soon as the call is cancelled.
    pub(super) async fn or<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        let Some(mut receiver) = self.0.clone() else { return Ok(work.await) };
        tokio::select! {
            biased;
            // Nothing is ever sent, so this ends only with the sender.
            _ = receiver.changed() => Err(Error::cancelled()),
            outcome = work => Ok(outcome),
        }
    }
}
