//! Named jobs, ordered by what they read and write.

use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

use crate::resource::{Access, AccessClaim, AccessKind, Lend};
use crate::timings::timed;
use crate::{Executor, Tasks, Timings, lock};

/// Room for a typical tick, so that building its graph grows no vector.
const TYPICAL_JOBS: usize = 16;
const TYPICAL_CLAIMS: usize = 64;

/// Jobs over borrowed state. The result is that of running them in the order declared, but jobs that do not
/// conflict run in parallel. Two jobs conflict if one writes a [`Resource`](crate::Resource) that both name.
///
/// A graph is cheap, and meant to be built anew each tick.
///
/// ```
/// # use throng_jobs::{Executor, Graph, Resource, Timings};
/// let (mut heights, mut highest, mut total) = (vec![3, 1, 2], 0, 0);
/// let (executor, mut timings) = (Executor::global(), Timings::new());
/// {
///     let (heights, highest, total) =
///         (Resource::new(&mut heights), Resource::new(&mut highest), Resource::new(&mut total));
///     let mut graph = Graph::new();
///     graph.job("raise", (heights.write(),), |(heights,)| executor.for_each(heights, |_, height| *height += 1));
///     // These two wait for "raise", and not for each other.
///     graph.job("highest", (heights.read(), highest.write()), |(heights, highest)| {
///         *highest = heights.iter().copied().fold(0, i32::max);
///     });
///     graph.job("total", (heights.read(), total.write()), |(heights, total)| *total = heights.iter().sum());
///     graph.run(&executor, &mut timings);
/// }
/// assert_eq!((highest, total, timings.iter().len()), (4, 9, 3));
/// ```
///
/// A job cannot write what it declared as read:
///
/// ```compile_fail,E0594
/// # use throng_jobs::{Graph, Resource};
/// let mut count = 0;
/// let count = Resource::new(&mut count);
/// Graph::new().job("cheat", (count.read(),), |(count,)| *count = 1);
/// ```
pub struct Graph<'tick> {
    jobs: Vec<Mutex<GraphJob<'tick>>>,
    /// Every claim so far, with the index of its job.
    claims: Vec<(usize, AccessClaim)>,
    order: Tasks,
}

struct GraphJob<'tick> {
    name: &'static str,
    body: Option<Box<dyn FnOnce() + Send + 'tick>>,
    wall_time: Duration,
}

impl<'tick> Graph<'tick> {
    /// No jobs.
    pub fn new() -> Self {
        Self {
            jobs: Vec::with_capacity(TYPICAL_JOBS),
            claims: Vec::with_capacity(TYPICAL_CLAIMS),
            order: Tasks::with_capacity(TYPICAL_JOBS, TYPICAL_CLAIMS),
        }
    }

    /// Adds a job, which runs after every earlier job that it conflicts with.
    ///
    /// # Panics
    /// If `access` writes a resource and names it again.
    pub fn job<A, F>(&mut self, name: &'static str, access: A, body: F)
    where
        A: Access + Send + 'tick,
        F: for<'job> FnOnce(<A as Lend<'job>>::Argument) + Send + 'tick,
    {
        // At equal costs, the job that heads the longest chain starts first.
        let job = self.order.add(1);
        access.declare(&mut |claim| self.claim(job, name, claim));
        let body = Box::new(move || body(A::lend(&mut access.acquire())));
        self.jobs.push(Mutex::new(GraphJob { name, body: Some(body), wall_time: Duration::ZERO }));
    }

    /// Runs every job, and replaces the contents of `timings`.
    ///
    /// # Panics
    /// If a job does, once the running jobs have ended. Jobs that depend on it do not run.
    pub fn run(self, executor: &Executor, timings: &mut Timings) {
        self.run_with_progress(executor, timings, &|_| {});
    }

    /// The same, and after each job tells `progress` the share of them that is done. No two of its calls overlap.
    #[doc(hidden)]
    pub fn run_with_progress(mut self, executor: &Executor, timings: &mut Timings, progress: &(dyn Fn(f32) + Sync)) {
        let done_count = Mutex::new(0);
        executor.run_tasks(&mut self.order, |job| {
            let mut job = lock(&self.jobs[job]);
            job.wall_time = timed(job.body.take().expect("a job runs once")).1;
            let mut done_count = lock(&done_count);
            *done_count += 1;
            progress(*done_count as f32 / self.jobs.len() as f32);
        });
        timings.replace(self.jobs.iter().map(lock).map(|job| (job.name, job.wall_time)));
    }

    fn claim(&mut self, job: usize, name: &str, claim: AccessClaim) {
        for &(earlier_job, earlier) in self.claims.iter().rev().filter(|(_, earlier)| earlier.conflicts_with(claim)) {
            assert!(earlier_job != job, "job `{name}` writes a resource and names it twice");
            self.order.order(earlier_job, job);
            if earlier.kind == AccessKind::Write {
                // That job already waits for all the claims before its own.
                break;
            }
        }
        self.claims.push((job, claim));
    }
}

impl Default for Graph<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Graph<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.jobs.iter().map(|job| lock(job).name)).finish()
    }
}
