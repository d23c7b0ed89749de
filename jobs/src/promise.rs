//! One result that comes from elsewhere, such as a GPU's callback.

use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError};

/// Makes the two ends of a channel for one value.
///
/// ```
/// # use throng_jobs::{PendingError, promise};
/// let (promise, pending) = promise();
/// assert_eq!(pending.try_take(), Err(PendingError::NotYet));
/// std::thread::spawn(|| promise.fulfil(7));
/// assert_eq!(pending.wait(std::time::Duration::MAX), Ok(7));
/// ```
pub fn promise<T>() -> (Promise<T>, Pending<T>) {
    let (sender, receiver) = crossbeam_channel::bounded(1);
    (Promise(sender), Pending(receiver))
}

/// The giving end of a [`promise`]. Dropping it unfulfilled abandons the promise.
#[derive(Debug)]
pub struct Promise<T>(Sender<T>);

/// The taking end of a [`promise`].
#[derive(Debug)]
pub struct Pending<T>(Receiver<T>);

/// Why a [`Pending`] gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PendingError {
    /// [`Pending::try_take`] came early. The value may still arrive.
    #[error("the result has not arrived yet")]
    NotYet,
    /// [`Pending::wait`] ran out of time. The value may still arrive.
    #[error("the result did not arrive in time")]
    TimedOut,
    /// No value will arrive: the [`Promise`] was dropped, or its value was already taken.
    #[error("the result was abandoned")]
    Abandoned,
}

impl<T> Promise<T> {
    /// Hands over the value, without blocking.
    pub fn fulfil(self, value: T) {
        // The taker may have lost interest, which is no fault of the giver's.
        self.0.send(value).ok();
    }
}

impl<T> Pending<T> {
    /// Takes the value if it is there.
    ///
    /// # Errors
    /// [`PendingError::NotYet`] or [`PendingError::Abandoned`].
    pub fn try_take(&self) -> Result<T, PendingError> {
        self.0.try_recv().map_err(|error| match error {
            TryRecvError::Empty => PendingError::NotYet,
            TryRecvError::Disconnected => PendingError::Abandoned,
        })
    }

    /// Blocks this thread until the value arrives, for at most `timeout`. It needs a clock.
    ///
    /// # Errors
    /// [`PendingError::TimedOut`] or [`PendingError::Abandoned`].
    pub fn wait(&self, timeout: Duration) -> Result<T, PendingError> {
        self.0.recv_timeout(timeout).map_err(|error| match error {
            RecvTimeoutError::Timeout => PendingError::TimedOut,
            RecvTimeoutError::Disconnected => PendingError::Abandoned,
        })
    }
}
