//! A deterministic job graph on rayon.
//!
//! | To | Use |
//! |---|---|
//! | choose the threads, and loop on them | [`Executor`], with [`Scratch`] for working memory |
//! | run the stages of a tick | [`Graph`] over [`Resource`]s, which fills in [`Timings`] |
//! | run hundreds of small tasks that wait for their neighbours | [`Tasks`] |
//! | spread slow work over ticks, and publish it at a fixed one | [`Deferred`], [`Work`], [`SharedWork`] and [`promise`] |
//! | deal boxes of space out to workers, by cost | [`balance`] |

pub mod balance;

mod deferred;
mod executor;
mod graph;
mod promise;
mod resource;
mod scratch;
mod shared_work;
mod shuffler;
mod tasks;
mod timings;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use deferred::{Deferred, Work};
pub use executor::{Executor, PoolError};
pub use graph::Graph;
pub use promise::{Pending, PendingError, Promise, promise};
pub use rayon;
pub use resource::{Access, Read, Resource, Write};
pub use scratch::Scratch;
pub use shared_work::SharedWork;
pub use tasks::Tasks;
pub use timings::{Timings, timed};

/// Locks without regard to poison: the panic that caused it is already on its way to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
