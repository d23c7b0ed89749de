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

use crate::executor::{Executor, ExecutorMode};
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
    dependencies: Dependencies,
    run_state: RunState,
}

impl Tasks {
    /// No tasks.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn with_capacity(task_count: usize, order_count: usize) -> Self {
        let dependencies =
            Dependencies { tasks: Vec::with_capacity(task_count), edges: Vec::with_capacity(order_count) };
        Self { dependencies, run_state: RunState::default() }
    }

    /// Removes every task, and keeps the memory.
    pub fn clear(&mut self) {
        self.dependencies.tasks.clear();
        self.dependencies.edges.clear();
    }

    /// Adds a task and returns its index, counting from zero. `cost` estimates its time, in any one unit.
    pub fn add(&mut self, cost: u32) -> usize {
        self.dependencies.tasks.push(TaskNode { cost, last_edge: None, predecessor_count: 0 });
        self.len() - 1
    }

    /// Makes task `after` wait for task `before`. Saying so twice is harmless.
    ///
    /// # Panics
    /// Unless both exist and `before` was added first, which rules out cycles.
    pub fn order(&mut self, before: usize, after: usize) {
        assert!(before < after && after < self.len(), "task {after} of {} cannot follow task {before}", self.len());
        let Dependencies { tasks, edges } = &mut self.dependencies;
        let previous = tasks[before].last_edge.replace(edges.len());
        edges.push(SuccessorEdge { after, previous });
        tasks[after].predecessor_count += 1;
    }

    /// The number of tasks.
    pub fn len(&self) -> usize {
        self.dependencies.tasks.len()
    }

    /// Whether there are no tasks.
    pub fn is_empty(&self) -> bool {
        self.dependencies.tasks.is_empty()
    }
}

impl Executor {
    /// Calls `run` once with the index of each task, after its predecessors have returned.
    ///
    /// On a pool, the ready task that heads the costliest remaining path starts first. The serial executor
    /// goes by index. `tasks` is left as it was, and can be run again.
    #[doc(hidden)]
    pub fn run_tasks(&self, tasks: &mut Tasks, run: impl Fn(usize) + Sync) {
        let Tasks { dependencies, run_state } = tasks;
        if self.is_parallel(dependencies.tasks.len()) {
            run_state.start(dependencies, None);
            let shared = SharedRun {
                dependencies,
                run_state: Mutex::new(run_state),
                thread_count: self.thread_count(),
                run: &run,
            };
            self.install(|| shared.run_all());
        } else if let ExecutorMode::Shuffled(shuffler) = &self.mode {
            run_state.start(dependencies, Some(shuffler));
            while let Some(task) = run_state.claim() {
                run(task);
                run_state.retire(dependencies, task);
            }
        } else {
            (0..dependencies.tasks.len()).for_each(run);
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Dependencies {
    tasks: Vec<TaskNode>,
    edges: Vec<SuccessorEdge>,
}

#[derive(Clone, Copy, Debug)]
struct TaskNode {
    cost: u32,
    predecessor_count: u32,
    /// The head of the list of this task's successors.
    last_edge: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct SuccessorEdge {
    after: usize,
    previous: Option<usize>,
}

impl Dependencies {
    fn successors(&self, task: usize) -> impl Iterator<Item = usize> {
        successors(self.tasks[task].last_edge, |&edge| self.edges[edge].previous).map(|edge| self.edges[edge].after)
    }
}

/// The state of one run.
#[derive(Clone, Debug, Default)]
struct RunState {
    waiting: Vec<WaitingTask>,
    /// By rank, then by lowest index.
    ready: BinaryHeap<(u64, Reverse<usize>)>,
    /// Workers that hold a task.
    busy_workers: usize,
    /// Workers that are forked and have yet to look for a task.
    starting_workers: usize,
}

#[derive(Clone, Copy, Debug)]
struct WaitingTask {
    rank: u64,
    predecessors_left: u32,
}

impl RunState {
    /// Ranks the tasks by their costliest paths or, given a shuffler, at random: any legal order can result.
    fn start(&mut self, dependencies: &Dependencies, shuffler: Option<&Shuffler>) {
        self.waiting.clear();
        self.waiting.extend(
            dependencies.tasks.iter().map(|task| WaitingTask { rank: 0, predecessors_left: task.predecessor_count }),
        );
        self.ready.clear();
        self.ready.reserve(dependencies.tasks.len());
        self.busy_workers = 0;
        for (index, task) in dependencies.tasks.iter().enumerate().rev() {
            let costliest_rest =
                dependencies.successors(index).map(|after| self.waiting[after].rank).max().unwrap_or(0);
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

    fn retire(&mut self, dependencies: &Dependencies, task: usize) {
        self.busy_workers -= 1;
        for after in dependencies.successors(task) {
            let waiting = &mut self.waiting[after];
            waiting.predecessors_left -= 1;
            if waiting.predecessors_left == 0 {
                self.ready.push((waiting.rank, Reverse(after)));
            }
        }
    }

    /// Reserves as many more workers as there are both tasks and threads for, and returns that number.
    fn reserve_workers(&mut self, thread_count: usize) -> usize {
        let wanted = self.ready.len().min(thread_count.saturating_sub(self.busy_workers));
        let new_workers = wanted.saturating_sub(self.starting_workers);
        self.starting_workers += new_workers;
        new_workers
    }
}

/// What the workers of one run share.
struct SharedRun<'a> {
    dependencies: &'a Dependencies,
    run_state: Mutex<&'a mut RunState>,
    thread_count: usize,
    run: &'a (dyn Fn(usize) + Sync),
}

impl SharedRun<'_> {
    fn run_all(&self) {
        while !lock(&self.run_state).ready.is_empty() {
            lock(&self.run_state).starting_workers = 1;
            self.work(None, 0);
        }
    }

    /// Runs `claimed`, then whatever is ready. A new worker starts with no claim.
    fn work(&self, mut claimed: Option<usize>, fork_depth: usize) {
        loop {
            if let Some(task) = claimed {
                (self.run)(task);
            }
            let mut run_state = lock(&self.run_state);
            match claimed {
                Some(task) => run_state.retire(self.dependencies, task),
                None => run_state.starting_workers -= 1,
            }
            if fork_depth > MAX_FORK_DEPTH && run_state.ready.len() > 1 {
                return;
            }
            claimed = run_state.claim();
            if claimed.is_none() {
                return;
            }
            let new_workers = run_state.reserve_workers(self.thread_count);
            drop(run_state);
            if new_workers > 0 {
                return self.fork(claimed, 1 + new_workers, fork_depth);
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
