//! Slow work whose result appears at a tick fixed in advance.
//!
//! Publishing a result "when it is ready" would let the speed of the machine into the state. Here the
//! requester names the tick. Until then the work advances a slice a tick, since rayon cannot pre-empt a
//! long job; at that tick it is finished, however much remains.

use crate::Executor;

/// A computation that can be done in slices. Its output must not depend on how it was sliced.
pub trait Work: Send {
    /// What is published.
    type Output: Send;

    /// Does about `1 / ticks_left` of what remains. `ticks_left` counts this tick, so it is at least 1.
    fn advance(&mut self, executor: &Executor, ticks_left: u32);

    /// Does all that remains, or waits for whoever is doing it.
    fn finish(self, executor: &Executor) -> Self::Output;
}

/// Pending [`Work`], each published at exactly its due tick.
///
/// ```
/// # use throng_jobs::{Deferred, Executor, Work};
/// struct Sum { terms: std::ops::Range<u32>, total: u32 }
///
/// impl Work for Sum {
///     type Output = u32;
///     fn advance(&mut self, _: &Executor, ticks_left: u32) {
///         let slice_len = self.terms.len().div_ceil(ticks_left as usize);
///         self.total += self.terms.by_ref().take(slice_len).sum::<u32>();
///     }
///     fn finish(self, _: &Executor) -> u32 {
///         self.total + self.terms.sum::<u32>()
///     }
/// }
///
/// let (executor, mut deferred, mut published) = (Executor::global(), Deferred::new(), Vec::new());
/// deferred.request(Sum { terms: 0..101, total: 0 }, 4);
/// for tick in 0..10 {
///     deferred.publish(&executor, tick, |total| published.push((tick, total)));
///     deferred.advance(&executor, tick);
/// }
/// assert_eq!(published, [(4, 5050)]);
/// ```
#[derive(Clone, Debug)]
pub struct Deferred<W> {
    /// By due tick, then by order of request.
    requests: Vec<DueWork<W>>,
}

#[derive(Clone, Debug)]
struct DueWork<W> {
    due_tick: u64,
    work: W,
}

impl<W> Deferred<W> {
    /// Nothing pending.
    pub const fn new() -> Self {
        Self { requests: Vec::new() }
    }

    /// Queues `work`, to be published at `due_tick`.
    pub fn request(&mut self, work: W, due_tick: u64) {
        self.requests.insert(self.count_due(due_tick), DueWork { due_tick, work });
    }

    /// How much work is pending.
    pub fn len(&self) -> usize {
        self.requests.len()
    }

    /// Whether nothing is pending.
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    /// Each pending work after its due tick, in order of publication.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, &W)> + DoubleEndedIterator {
        self.requests.iter().map(|request| (request.due_tick, &request.work))
    }

    /// Cancels each work for which `keep`, given its due tick, returns false.
    pub fn retain(&mut self, mut keep: impl FnMut(u64, &W) -> bool) {
        self.requests.retain(|request| keep(request.due_tick, &request.work));
    }

    /// Cancels everything.
    pub fn clear(&mut self) {
        self.requests.clear();
    }

    fn count_due(&self, tick: u64) -> usize {
        self.requests.partition_point(|request| request.due_tick <= tick)
    }
}

impl<W: Work> Deferred<W> {
    /// Does a slice of each pending work, in parallel, at a pace that ends in the tick before it is due.
    pub fn advance(&mut self, executor: &Executor, now_tick: u64) {
        executor.for_each(&mut self.requests, |_, request| {
            let ticks_left = request.due_tick.saturating_sub(now_tick).max(1);
            request.work.advance(executor, u32::try_from(ticks_left).unwrap_or(u32::MAX));
        });
    }

    /// Finishes, in parallel, all that is due by `now_tick`. Delivers it in order of due tick, then of request.
    pub fn publish(&mut self, executor: &Executor, now_tick: u64, deliver: impl FnMut(W::Output)) {
        let due = self.requests.drain(..self.count_due(now_tick)).map(|request| request.work);
        if due.len() <= 1 {
            // The usual case needs no buffer.
            return due.map(|work| work.finish(executor)).for_each(deliver);
        }
        let mut slots: Vec<_> = due.map(|work| (Some(work), None)).collect();
        executor.for_each(&mut slots, |_, (work, output)| *output = work.take().map(|work| work.finish(executor)));
        slots.into_iter().filter_map(|(_, output)| output).for_each(deliver);
    }
}

impl<W> Default for Deferred<W> {
    fn default() -> Self {
        Self::new()
    }
}
