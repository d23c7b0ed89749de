//! Working memory that parallel code reuses.

use std::fmt;
use std::sync::Mutex;

use crate::lock;

/// A pool of reusable working values, such as search queues.
///
/// A value is lent for one call, not to one thread: a rayon thread that waits inside a loop may pick up
/// another item, which then needs a value of its own. Which value a call gets is up to the scheduler, so
/// no result may depend on what was left in it. A clone starts empty.
///
/// ```
/// # use throng_jobs::{Executor, Scratch};
/// let scratch = Scratch::<Vec<usize>>::new();
/// let sums = Executor::global().map(4, |count| {
///     scratch.with(|numbers| {
///         numbers.clear();
///         numbers.extend(0..=count);
///         numbers.iter().sum::<usize>()
///     })
/// });
/// assert_eq!(sums, [0, 1, 3, 6]);
/// ```
#[derive(Default)]
pub struct Scratch<T> {
    // Boxed, so that lending a large value copies a pointer.
    idle: Mutex<Vec<Box<T>>>,
}

impl<T: Default> Scratch<T> {
    /// An empty pool.
    pub const fn new() -> Self {
        Self { idle: Mutex::new(Vec::new()) }
    }

    /// Lends `work` a value as an earlier call left it, or a new one if all are in use.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let idle = lock(&self.idle).pop();
        let mut value = idle.unwrap_or_default();
        let result = work(&mut value);
        lock(&self.idle).push(value);
        result
    }
}

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Scratch<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scratch").finish_non_exhaustive()
    }
}
