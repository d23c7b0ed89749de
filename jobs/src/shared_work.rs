//! Deferred work that several copies of a state wait for.
//!
//! The output of [`Work`] is a pure function of its inputs, so how far it has come is no part of any state. A copy made
//! for rollback can therefore share it, and after a rollback nothing is computed twice.

use std::sync::{Arc, Mutex};

use crate::{Executor, Work, lock};

/// [`Work`] that is cheap to clone, and done once for all its clones.
///
/// While it has clones it runs on one thread: a pool that waited under its lock could pick up a job that needs it too.
///
/// ```
/// # use throng_jobs::{Executor, SharedWork, Work};
/// struct Square(u32);
///
/// impl Work for Square {
///     type Output = u32;
///     fn advance(&mut self, _: &Executor, _: u32) {}
///     fn finish(self, _: &Executor) -> u32 {
///         self.0 * self.0
///     }
/// }
///
/// let work = SharedWork::new(Square(7));
/// assert_eq!(work.clone().finish(&Executor::serial()), 49);
/// assert_eq!(work.output(), 49);
/// ```
#[derive(Debug)]
pub struct SharedWork<W: Work>(Arc<Mutex<WorkState<W, W::Output>>>);

#[derive(Debug)]
enum WorkState<W, Output> {
    Working(W),
    /// Seen only after the work has panicked.
    Finishing,
    Done(Output),
}

impl<W: Work<Output: Clone>> SharedWork<W> {
    /// Work that has no clones yet.
    pub fn new(work: W) -> Self {
        Self(Arc::new(Mutex::new(WorkState::Working(work))))
    }

    /// Work whose output is known.
    pub fn done(output: W::Output) -> Self {
        Self(Arc::new(Mutex::new(WorkState::Done(output))))
    }

    /// Finishes the work ahead of its time, on this thread.
    pub fn output(&self) -> W::Output {
        let mut state = lock(&self.0);
        let output = std::mem::replace(&mut *state, WorkState::Finishing).finish(&Executor::serial());
        *state = WorkState::Done(output.clone());
        output
    }
}

impl<W: Work> WorkState<W, W::Output> {
    fn finish(self, executor: &Executor) -> W::Output {
        match self {
            WorkState::Working(work) => work.finish(executor),
            WorkState::Finishing => panic!("shared work has panicked before"),
            WorkState::Done(output) => output,
        }
    }
}

impl<W: Work<Output: Clone>> Work for SharedWork<W> {
    type Output = W::Output;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let executor = if Arc::get_mut(&mut self.0).is_some() { executor } else { &Executor::serial() };
        if let WorkState::Working(work) = &mut *lock(&self.0) {
            work.advance(executor, ticks_left);
        }
    }

    fn finish(mut self, executor: &Executor) -> W::Output {
        if Arc::get_mut(&mut self.0).is_none() {
            return self.output();
        }
        let state = std::mem::replace(&mut *lock(&self.0), WorkState::Finishing);
        state.finish(executor)
    }
}

impl<W: Work> Clone for SharedWork<W> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
