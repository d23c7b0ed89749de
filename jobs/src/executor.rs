//! Where work runs, and the parallel loops.

use std::sync::Arc;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError};

use crate::pool::RayonPool;
use crate::shuffler::Shuffler;

/// As a constant, it keeps the parallel loops out of a module for the browser.
const HAS_THREADS: bool = !cfg!(all(target_arch = "wasm32", target_os = "unknown", not(target_feature = "atomics")));

/// More threads than this is a typing error, and starting them could exhaust the process.
const MAX_THREADS: usize = 1024;

/// A loop is cut into at least this many pieces a thread, so that uneven items even out.
const PIECES_PER_THREAD: usize = 8;

/// Why [`Executor::threads`] made no pool.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PoolError {
    /// The count was zero, or absurdly large.
    #[error("the thread count must be from 1 to {MAX_THREADS}, not {0}")]
    ThreadCount(usize),
    /// The operating system would not start the threads, for this reason.
    #[error("could not start the threads: {0}")]
    Spawn(String),
}

/// Runs loops and [`Graph`](crate::Graph)s, on the caller or on a rayon pool.
///
/// Every call returns when all its work is done, and passes on a panic from it. Calls nest freely.
/// Clones share one pool.
///
/// ```
/// # use throng_jobs::Executor;
/// let executor = Executor::threads(2)?;
/// let mut squares = [0; 5];
/// executor.for_each(&mut squares, |index, square| *square = index * index);
/// assert_eq!(squares, [0, 1, 4, 9, 16]);
/// # Ok::<(), throng_jobs::PoolError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Executor {
    pub(crate) mode: ExecutorMode,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum ExecutorMode {
    Serial,
    Shuffled(Arc<Shuffler>),
    Pool(Arc<RayonPool>),
    #[default]
    Global,
}

impl Executor {
    /// Runs everything on the caller, in the order given.
    pub const fn serial() -> Self {
        Self { mode: ExecutorMode::Serial }
    }

    /// Runs on a new pool of `count` threads, while the caller sleeps. One thread is [`Executor::serial`].
    ///
    /// Dropping the last clone ends the threads, and waits for that.
    ///
    /// # Errors
    /// If `count` is not from 1 to 1,024, or the threads cannot be started.
    pub fn threads(count: usize) -> Result<Self, PoolError> {
        match count {
            1 => Ok(Self::serial()),
            2..=MAX_THREADS => Self::started(RayonPool::start(count)),
            _ => Err(PoolError::ThreadCount(count)),
        }
    }

    /// Runs on a pool with a thread for each core, which all such executors in the process share.
    ///
    /// Unlike the global pool it ends, when the last of them is dropped. That suits a library that may be unloaded.
    ///
    /// # Errors
    /// If the threads cannot be started.
    pub fn shared() -> Result<Self, PoolError> {
        Self::started(RayonPool::shared())
    }

    fn started(pool: Result<Arc<RayonPool>, ThreadPoolBuildError>) -> Result<Self, PoolError> {
        pool.map(|pool| Self { mode: ExecutorMode::Pool(pool) }).map_err(|error| PoolError::Spawn(error.to_string()))
    }

    /// Runs on a pool that the game owns.
    pub fn pool(pool: Arc<ThreadPool>) -> Self {
        Self { mode: ExecutorMode::Pool(RayonPool::borrow(pool)) }
    }

    /// Runs on the rayon pool that the caller is in, or else on the global one. This is the default.
    pub const fn global() -> Self {
        Self { mode: ExecutorMode::Global }
    }

    /// Runs everything on the caller, in a random legal order that differs from call to call.
    ///
    /// It shows up code that depends on scheduling, and `seed` reproduces the failure.
    pub fn shuffled(seed: u64) -> Self {
        Self { mode: ExecutorMode::Shuffled(Arc::new(Shuffler::new(seed))) }
    }

    /// How many threads may compute at once.
    pub fn thread_count(&self) -> usize {
        match &self.mode {
            ExecutorMode::Serial | ExecutorMode::Shuffled(_) => 1,
            ExecutorMode::Pool(pool) => pool.rayon.current_num_threads(),
            ExecutorMode::Global => rayon::current_num_threads(),
        }
    }

    /// Calls `visit` with each item and its index.
    pub fn for_each<T: Send>(&self, items: &mut [T], visit: impl Fn(usize, &mut T) + Sync) {
        if self.is_parallel(items.len()) {
            self.in_parallel(items.par_iter_mut(), visit);
        } else {
            self.in_turn(items.iter_mut(), visit);
        }
    }

    /// Calls `visit` with each index and the items of both slices there.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn for_each_zip<A: Send, B: Send>(
        &self,
        first: &mut [A],
        second: &mut [B],
        visit: impl Fn(usize, &mut A, &mut B) + Sync,
    ) {
        assert_eq!(first.len(), second.len(), "zipped slices must be of one length");
        if self.is_parallel(first.len()) {
            self.in_parallel(first.par_iter_mut().zip(second), |index, (a, b)| visit(index, a, b));
        } else {
            self.in_turn(first.iter_mut().zip(second), |index, (a, b)| visit(index, a, b));
        }
    }

    /// Calls `visit` with each index below `count`.
    pub fn for_each_index(&self, count: usize, visit: impl Fn(usize) + Sync) {
        // A vector of `()` takes no memory.
        self.for_each(&mut vec![(); count], |index, ()| visit(index));
    }

    /// Calls `visit` with each run of `chunk_len` items (the last may be shorter) and that run's index.
    ///
    /// # Panics
    /// If `chunk_len` is zero.
    pub fn for_each_chunk<T: Send>(&self, items: &mut [T], chunk_len: usize, visit: impl Fn(usize, &mut [T]) + Sync) {
        assert!(chunk_len > 0, "a chunk must hold at least one item");
        if self.is_parallel(items.len().div_ceil(chunk_len)) {
            self.in_parallel(items.par_chunks_mut(chunk_len), visit);
        } else {
            self.in_turn(items.chunks_mut(chunk_len), visit);
        }
    }

    /// Calls `make` with each index below `count`, and returns the results in order of index.
    pub fn map<T: Send>(&self, count: usize, make: impl Fn(usize) -> T + Sync) -> Vec<T> {
        if self.is_parallel(count) {
            self.install(|| self.in_pieces((0..count).into_par_iter()).map(&make).collect())
        } else if let ExecutorMode::Shuffled(shuffler) = &self.mode {
            let mut results: Vec<_> = (0..count).map(|_| None).collect();
            shuffler.shuffle(0..count).for_each(|index| results[index] = Some(make(index)));
            results.into_iter().flatten().collect()
        } else {
            (0..count).map(make).collect()
        }
    }

    /// Whether a loop over this many items runs on a pool. A single item is never worth waking it for.
    #[inline]
    pub(crate) fn is_parallel(&self, count: usize) -> bool {
        HAS_THREADS && count > 1 && matches!(self.mode, ExecutorMode::Pool(_) | ExecutorMode::Global)
    }

    /// Runs `work` on a thread of the pool, which costs nothing if the caller is one.
    #[doc(hidden)]
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.mode {
            _ if !HAS_THREADS => work(),
            ExecutorMode::Serial | ExecutorMode::Shuffled(_) => work(),
            ExecutorMode::Pool(pool) => pool.rayon.install(work),
            ExecutorMode::Global => rayon::scope(|_| work()),
        }
    }

    fn in_pieces<I: IndexedParallelIterator>(&self, items: I) -> rayon::iter::MaxLen<I> {
        let piece_len = items.len().div_ceil(self.thread_count() * PIECES_PER_THREAD);
        items.with_max_len(piece_len)
    }

    fn in_parallel<I: IndexedParallelIterator>(&self, items: I, visit: impl Fn(usize, I::Item) + Sync) {
        self.install(|| self.in_pieces(items).enumerate().for_each(|(index, item)| visit(index, item)));
    }

    fn in_turn<I: Iterator>(&self, items: I, visit: impl Fn(usize, I::Item)) {
        let visit = |(index, item)| visit(index, item);
        match &self.mode {
            ExecutorMode::Shuffled(shuffler) => shuffler.shuffle(items.enumerate()).for_each(visit),
            _ => items.enumerate().for_each(visit),
        }
    }
}
