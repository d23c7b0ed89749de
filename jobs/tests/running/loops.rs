//! Parallel loops on every executor.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use throng_jobs::rayon::ThreadPoolBuilder;
use throng_jobs::{Executor, PoolError, Scratch};

use crate::{executors, panic_message};

fn visiting_order(executor: &Executor, count: usize) -> Vec<usize> {
    let log = Mutex::new(Vec::new());
    executor.for_each_index(count, |index| log.lock().unwrap().push(index));
    log.into_inner().unwrap()
}

#[test]
fn every_loop_visits_each_item_once_with_its_index() {
    for executor in executors(4) {
        for count in [0, 1, 2, 7, 1000] {
            let indices = Vec::from_iter(0..count);
            assert_eq!(executor.map(count, |index| index), indices);

            let mut visited = visiting_order(&executor, count);
            visited.sort_unstable();
            assert_eq!(visited, indices);

            let [mut plain, mut first, mut second, mut chunked] = [(); 4].map(|()| vec![0; count]);
            executor.for_each(&mut plain, |index, item| *item += index);
            executor.for_each_zip(&mut first, &mut second, |index, a, b| (*a, *b) = (*a + index, *b + index));
            executor.for_each_chunk(&mut chunked, 3, |chunk, items| {
                (chunk * 3..).zip(items).for_each(|(index, item)| *item += index);
            });
            assert_eq!([&plain, &first, &second, &chunked], [&indices; 4]);
        }
    }
}

#[test]
fn loops_nest_and_no_scratch_value_is_lent_twice() {
    let scratch = Scratch::<usize>::new();
    for executor in executors(5) {
        let sums = executor.map(40, |row| {
            scratch.with(|mine| {
                *mine = row;
                let sum: usize = executor.map(10, |column| scratch.with(|inner| *inner = column)).len();
                sum + *mine
            })
        });
        assert_eq!(sums, Vec::from_iter(10..50));
    }
}

#[test]
fn scratch_keeps_its_values_but_a_clone_does_not() {
    let scratch = Scratch::<u32>::new();
    scratch.with(|value| *value = 9);
    assert_eq!([scratch.with(|value| *value), scratch.clone().with(|value| *value)], [9, 0]);
}

#[test]
fn the_shuffler_reaches_every_order_and_a_seed_repeats_them() {
    let orders = |seed| {
        let executor = Executor::shuffled(seed);
        Vec::from_iter((0..300).map(|_| visiting_order(&executor, 4)))
    };
    assert_eq!(BTreeSet::from_iter(orders(1)).len(), 4 * 3 * 2);
    assert_eq!(orders(1), orders(1));
    assert_ne!(orders(1), orders(2));
    assert_eq!(visiting_order(&Executor::serial(), 4), [0, 1, 2, 3]);
}

#[test]
fn a_panic_in_a_loop_reaches_the_caller() {
    for executor in executors(6) {
        assert_eq!(panic_message(|| executor.for_each_index(99, |index| assert!(index != 57, "unlucky"))), "unlucky");
        assert_eq!(panic_message(|| drop(executor.map(99, |index| assert!(index != 57, "unlucky")))), "unlucky");
    }
}

#[test]
fn work_runs_on_the_pool_that_the_game_lends() {
    let pool = ThreadPoolBuilder::new().num_threads(3).thread_name(|_| "game".into()).build().unwrap();
    let check = |executor: Executor| {
        assert_eq!(executor.thread_count(), 3);
        assert_eq!(executor.map(50, |_| thread::current().name() == Some("game")), [true; 50]);
    };
    pool.install(|| check(Executor::global()));
    check(Executor::pool(pool.into()));
}

#[test]
fn one_thread_is_the_caller() {
    let caller = thread::current().id();
    assert_eq!(Executor::threads(1).unwrap().map(9, |_| thread::current().id()), [caller; 9]);
}

#[test]
fn an_absurd_thread_count_is_an_error() {
    for count in [0, 1025, usize::MAX] {
        assert_eq!(Executor::threads(count).unwrap_err(), PoolError::ThreadCount(count));
    }
}
