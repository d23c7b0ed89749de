//! A deterministic job graph on rayon.
//!
//! | To | Use |
//! |---|---|
//! | choose the threads, and loop on them | [`Executor`] |
//! | run the stages of a tick | [`Graph`] over [`Resource`]s, which fills in [`Timings`] |
//! | spread slow work over ticks, and publish it at a fixed one | [`Deferred`], [`Work`] and [`promise`] |
//! | deal boxes of space out to workers, by cost | [`balance`] |
//!
//! The threads and the order in which work runs only change its speed. What decides a result is the declared order of a
//! graph, and the tick at which deferred work is due.
//!
//! What these pages show is kept in every later release. Hidden items serve `throng` alone, and may change in any.

#![warn(clippy::missing_errors_doc)]

// The modules stand in layers. A test sees to it that none uses a later layer, and that there is no cycle.

// Tools.
mod promise;
mod resource;
mod scratch;
mod shuffler;
mod timings;

// The threads, and the loops and tasks that run on them.
mod executor;
mod pool;
mod tasks;

// The work of one tick, and of several.
mod deferred;
mod graph;
mod shared_work;

// What stands beside them.
pub mod balance;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use deferred::{Deferred, Work};
pub use executor::{Executor, PoolError};
pub use graph::Graph;
pub use promise::{Pending, PendingError, Promise, promise};
pub use rayon;
pub use resource::{Access, Read, Resource, Write};
pub use timings::Timings;
#[doc(hidden)]
pub use {scratch::Scratch, shared_work::SharedWork, tasks::Tasks, timings::timed};

/// Locks without regard to poison: the panic that caused it is already on its way to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
