//! Many small tasks, each of which waits for its own predecessors only.
//!
//! rayon's deques have no priorities, so ready tasks wait in one heap, ranked by the costliest path that
//! each one heads (Hu's highest-level-first rule). *Workers* drain it, taking the lock once a task: to
//! retire the last one and claim the next. A worker that finds the heap empty returns to rayon, and one
//! that leaves tasks in it forks more workers, up to one a thread. So nobody blocks or spins, a chain
//! stays on one thread, and a panic merely leaves its successors unready.
//!
//! Workers are forked with `rayon::join`, which unlike `spawn` allocates nothing, but nests on the stack.
//! A worker that is nested too deeply therefore quits, and the outermost call starts afresh.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;
use std::sync::Mutex;

use crate::executor::{Executor, Mode};
use crate::lock;
use crate::shuffler::Shuffler;

/// Deep enough that restarts are rare, and shallow enough for any thread's stack.
const MAX_FORK_DEPTH: usize = 32;

/// A reusable graph of small tasks, for [`Executor::run_tasks`]. A task is just an index.
///
/// ```
/// # use throng_jobs::{Executor, Tasks};
/// let mut tasks = Tasks::new();
/// let (left, right, seam) = (tasks.add(40), tasks.add(25), tasks.add(5));
/// tasks.order(left, seam);
/// tasks.order(right, seam);
///
/// let log = std::sync::Mutex::new(Vec::new());
/// Executor::global().run_tasks(&mut tasks, |task| log.lock().unwrap().push(task));
/// assert_eq!(log.into_inner().unwrap().last(), Some(&seam));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tasks {
    plan: Plan,
    progress: Progress,
}

impl Tasks {
    /// No tasks.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn with_capacity(task_count: usize, order_count: usize) -> Self {
        let plan = Plan { tasks: Vec::with_capacity(task_count), edges: Vec::with_capacity(order_count) };
        Self { plan, progress: Progress::default() }
    }

    /// Removes every task, and keeps the memory.
    pub fn clear(&mut self) {
        self.plan.tasks.clear();
        self.plan.edges.clear();
    }

    /// Adds a task and returns its index, counting from zero. `cost` estimates its time, in any one unit.
    pub fn add(&mut self, cost: u32) -> usize {
        self.plan.tasks.push(Task { cost, last_edge: None, predecessor_count: 0 });
        self.len() - 1
    }

    /// Makes task `after` wait for task `before`. Saying so twice is harmless.
    ///
    /// # Panics
    /// Unless both exist and `before` was added first, which rules out cycles.
    pub fn order(&mut self, before: usize, after: usize) {
        assert!(before < after && after < self.len(), "task {after} of {} cannot follow task {before}", self.len());
        let Plan { tasks, edges } = &mut self.plan;
        let previous = tasks[before].last_edge.replace(edges.len());
        edges.push(Edge { after, previous });
        tasks[after].predecessor_count += 1;
    }

    /// The number of tasks.
    pub fn len(&self) -> usize {
        self.plan.tasks.len()
    }

    /// Whether there are no tasks.
    pub fn is_empty(&self) -> bool {
        self.plan.tasks.is_empty()
    }
}

impl Executor {
    /// Calls `run` once with the index of each task, after its predecessors have returned.
    ///
    /// On a pool, the ready task that heads the costliest remaining path starts first. The serial executor
    /// goes by index. `tasks` is left as it was, and can be run again.
    #[doc(hidden)]
    pub fn run_tasks(&self, tasks: &mut Tasks, run: impl Fn(usize) + Sync) {
        let Tasks { plan, progress } = tasks;
        if self.spreads(plan.tasks.len()) {
            progress.start(plan, None);
            let crew = Crew { plan, progress: Mutex::new(progress), thread_count: self.thread_count(), run: &run };
            self.install(|| crew.run_all());
        } else if let Mode::Shuffled(shuffler) = &self.mode {
            progress.start(plan, Some(shuffler));
            while let Some(task) = progress.claim() {
                run(task);
                progress.retire(plan, task);
            }
        } else {
            (0..plan.tasks.len()).for_each(run);
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Plan {
    tasks: Vec<Task>,
    edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug)]
struct Task {
    cost: u32,
    predecessor_count: u32,
    /// The head of the list of this task's successors.
    last_edge: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    after: usize,
    previous: Option<usize>,
}

impl Plan {
    fn successors(&self, task: usize) -> impl Iterator<Item = usize> {
        successors(self.tasks[task].last_edge, |&edge| self.edges[edge].previous).map(|edge| self.edges[edge].after)
    }
}

/// The state of one run.
#[derive(Clone, Debug, Default)]
struct Progress {
    waiting: Vec<Waiting>,
    /// By rank, then by lowest index.
    ready: BinaryHeap<(u64, Reverse<usize>)>,
    /// Workers that hold a task.
    busy_workers: usize,
    /// Workers that are forked and have yet to look for a task.
    starting_workers: usize,
}

#[derive(Clone, Copy, Debug)]
struct Waiting {
    rank: u64,
    predecessors_left: u32,
}

impl Progress {
    /// Ranks the tasks by their costliest paths or, given a shuffler, at random: any legal order can result.
    fn start(&mut self, plan: &Plan, shuffler: Option<&Shuffler>) {
        self.waiting.clear();
        self.waiting
            .extend(plan.tasks.iter().map(|task| Waiting { rank: 0, predecessors_left: task.predecessor_count }));
        self.ready.clear();
        self.ready.reserve(plan.tasks.len());
        self.busy_workers = 0;
        for (index, task) in plan.tasks.iter().enumerate().rev() {
            let costliest_rest = plan.successors(index).map(|after| self.waiting[after].rank).max().unwrap_or(0);
            let rank = shuffler.map_or_else(|| u64::from(task.cost) + costliest_rest, Shuffler::draw);
            self.waiting[index].rank = rank;
            if task.predecessor_count == 0 {
                self.ready.push((rank, Reverse(index)));
            }
        }
    }

    fn claim(&mut self) -> Option<usize> {
        let (_, Reverse(task)) = self.ready.pop()?;
        self.busy_workers += 1;
        Some(task)
    }

    fn retire(&mut self, plan: &Plan, task: usize) {
        self.busy_workers -= 1;
        for after in plan.successors(task) {
            let waiting = &mut self.waiting[after];
            waiting.predecessors_left -= 1;
            if waiting.predecessors_left == 0 {
                self.ready.push((waiting.rank, Reverse(after)));
            }
        }
    }

    /// Books as many more workers as there are both tasks and threads for, and returns that number.
    fn recruit(&mut self, thread_count: usize) -> usize {
        let wanted = self.ready.len().min(thread_count.saturating_sub(self.busy_workers));
        let recruits = wanted.saturating_sub(self.starting_workers);
        self.starting_workers += recruits;
        recruits
    }
}

/// What the workers of one run share.
struct Crew<'a> {
    plan: &'a Plan,
    progress: Mutex<&'a mut Progress>,
    thread_count: usize,
    run: &'a (dyn Fn(usize) + Sync),
}

impl Crew<'_> {
    fn run_all(&self) {
        while !lock(&self.progress).ready.is_empty() {
            lock(&self.progress).starting_workers = 1;
            self.work(None, 0);
        }
    }

    /// Runs `claimed`, then whatever is ready. A new worker starts with no claim.
    fn work(&self, mut claimed: Option<usize>, fork_depth: usize) {
        loop {
            if let Some(task) = claimed {
                (self.run)(task);
            }
            let mut progress = lock(&self.progress);
            match claimed {
                Some(task) => progress.retire(self.plan, task),
                None => progress.starting_workers -= 1,
            }
            if fork_depth > MAX_FORK_DEPTH && progress.ready.len() > 1 {
                return;
            }
            claimed = progress.claim();
            if claimed.is_none() {
                return;
            }
            let recruits = progress.recruit(self.thread_count);
            drop(progress);
            if recruits > 0 {
                return self.fork(claimed, 1 + recruits, fork_depth);
            }
        }
    }

    /// Runs `worker_count` workers, the first of them on this thread with `claimed`.
    fn fork(&self, claimed: Option<usize>, worker_count: usize, fork_depth: usize) {
        if worker_count == 1 {
            return self.work(claimed, fork_depth);
        }
        let half = worker_count / 2;
        rayon::join(
            || self.fork(claimed, half, fork_depth + 1),
            || self.fork(None, worker_count - half, fork_depth + 1),
        );
    }
}
