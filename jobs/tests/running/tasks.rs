//! Tasks that wait for their predecessors.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use proptest::prelude::*;
use throng_jobs::rayon::ThreadPoolBuilder;
use throng_jobs::{Executor, Tasks};

use crate::{Meeting, executors, panic_message, seeded};

fn tasks_of(costs: &[u32], orders: &[(usize, usize)]) -> Tasks {
    let mut tasks = Tasks::new();
    for &cost in costs {
        tasks.add(cost);
    }
    for &(before, after) in orders {
        tasks.order(before, after);
    }
    tasks
}

/// Runs the tasks, and checks that each ran once, and began after its predecessors had ended.
fn assert_runs_in_order(executor: &Executor, tasks: &mut Tasks, orders: &[(usize, usize)]) {
    let mut predecessors = vec![Vec::new(); tasks.len()];
    for &(before, after) in orders {
        predecessors[after].push(before);
    }
    let runs = Vec::from_iter(predecessors.iter().map(|_| AtomicU32::new(0)));
    executor.run_tasks(tasks, |task| {
        assert!(predecessors[task].iter().all(|&before| runs[before].load(SeqCst) == 1), "task {task} began early");
        if task % 16 == 1 {
            std::thread::yield_now();
        }
        runs[task].fetch_add(1, SeqCst);
    });
    assert!(runs.iter().all(|count| count.load(SeqCst) == 1), "{executor:?}");
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn each_task_runs_once_after_its_predecessors(
        costs in prop::collection::vec(any::<u32>(), 0..60),
        pairs in prop::collection::vec((0..60_usize, 0..60_usize), 0..300),
        seed: u64,
    ) {
        let orders = Vec::from_iter(pairs.into_iter().filter(|&(before, after)| before < after && after < costs.len()));
        let mut tasks = tasks_of(&costs, &orders);
        for executor in executors(seed) {
            assert_runs_in_order(&executor, &mut tasks, &orders);
        }
    }
}

#[test]
fn a_long_run_of_forks_and_joins_fits_a_small_stack() {
    let hubs = (0..30_000).step_by(3);
    let diamond = |hub| [(hub, hub + 1), (hub, hub + 2), (hub + 1, hub + 3), (hub + 2, hub + 3)];
    let orders = Vec::from_iter(hubs.flat_map(diamond));
    for thread_count in [2, 8] {
        let pool = ThreadPoolBuilder::new().num_threads(thread_count).stack_size(512 << 10).build().unwrap();
        assert_runs_in_order(&Executor::pool(pool.into()), &mut tasks_of(&[1; 30_001], &orders), &orders);
    }
}

#[test]
fn the_head_of_the_costliest_path_starts_first() {
    let lone_thread = Executor::pool(ThreadPoolBuilder::new().num_threads(1).build().unwrap().into());
    let log = Mutex::new(Vec::new());
    lone_thread.run_tasks(&mut tasks_of(&[5, 1, 20, 30, 5], &[(1, 3)]), |task| log.lock().unwrap().push(task));
    assert_eq!(log.into_inner().unwrap(), [1, 3, 2, 0, 4]);
}

#[test]
fn a_task_waits_for_its_own_predecessors_only() {
    // Task 0 cannot end until task 2, a level further on, has begun.
    let meeting = Meeting::of(2);
    Executor::threads(2).unwrap().run_tasks(&mut tasks_of(&[1; 3], &[(1, 2)]), |task| {
        if task != 1 {
            meeting.attend();
        }
    });
}

#[test]
fn ready_tasks_reach_every_thread() {
    let (meeting, orders) = (Meeting::of(8), Vec::from_iter((1..=8).map(|after| (0, after))));
    Executor::threads(8).unwrap().run_tasks(&mut tasks_of(&[1; 9], &orders), |task| {
        if task > 0 {
            meeting.attend();
        }
    });
}

#[test]
fn tasks_can_be_run_again_after_a_panic_and_refilled_after_a_clear() {
    let orders = [(3, 10), (10, 11)];
    for executor in executors(3) {
        let mut tasks = tasks_of(&[1; 20], &orders);
        let message =
            panic_message(|| executor.run_tasks(&mut tasks, |task| assert!(![3, 10, 11].contains(&task), "{task}")));
        assert_eq!(message, "3");
        assert_runs_in_order(&executor, &mut tasks, &orders);

        tasks.clear();
        assert!(tasks.is_empty());
        assert_eq!([tasks.add(1), tasks.add(1)], [0, 1]);
        assert_runs_in_order(&executor, &mut tasks, &[]);
    }
}

#[test]
fn an_order_that_could_close_a_cycle_or_names_no_task_is_refused() {
    for order in [(1, 0), (1, 1), (0, 2)] {
        assert!(panic_message(|| drop(tasks_of(&[1, 1], &[order]))).contains("cannot follow"));
    }
}
