//! Jobs give the result of their declared order, however they run.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use proptest::prelude::*;
use throng_jobs::{Executor, Graph, Resource, Timings};

use crate::{Meeting, executors, panic_message, seeded};

const CELLS: usize = 7;

/// Swapping any two conflicting jobs changes the result.
fn mix(state: u64, input: u64) -> u64 {
    (state.rotate_left(23) ^ input).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1)
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Stir(usize),
    Fold { left: usize, right: usize, into: usize },
    Trade(usize, usize),
}

fn step() -> impl Strategy<Value = Step> {
    (Just(Vec::from_iter(0..CELLS)).prop_shuffle(), 0..4).prop_map(|(cells, kind)| match kind {
        0 => Step::Stir(cells[0]),
        1 => Step::Trade(cells[0], cells[1]),
        2 => Step::Fold { left: cells[0], right: cells[0], into: cells[1] },
        _ => Step::Fold { left: cells[0], right: cells[1], into: cells[2] },
    })
}

fn run_plainly(steps: &[Step]) -> [u64; CELLS] {
    let mut cells = [0; CELLS];
    for (salt, &step) in (0..).zip(steps) {
        match step {
            Step::Stir(cell) => cells[cell] = mix(cells[cell], salt),
            Step::Fold { left, right, into } => cells[into] = mix(cells[into], mix(cells[left], cells[right])),
            Step::Trade(a, b) => (cells[a], cells[b]) = (mix(cells[b], salt), mix(cells[a], salt)),
        }
    }
    cells
}

fn run_as_graph(steps: &[Step], executor: &Executor) -> [u64; CELLS] {
    let mut state = [0; CELLS];
    let cells = state.each_mut().map(Resource::new);
    let mut graph = Graph::new();
    for (salt, &step) in (0..).zip(steps) {
        match step {
            Step::Stir(cell) => graph.job("stir", cells[cell].write(), move |cell| *cell = mix(*cell, salt)),
            Step::Fold { left, right, into } => {
                graph.job("fold", (cells[left].read(), cells[right].read(), cells[into].write()), |(a, b, into)| {
                    // Gives a job that should have waited the chance to barge in.
                    std::thread::yield_now();
                    *into = mix(*into, mix(*a, *b));
                });
            }
            Step::Trade(a, b) => graph.job("trade", (cells[a].write(), cells[b].write()), move |(a, b)| {
                (*a, *b) = (mix(*b, salt), mix(*a, salt));
            }),
        }
    }
    graph.run(executor, &mut Timings::new());
    state
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_result_is_that_of_the_declared_order(steps in prop::collection::vec(step(), 0..40), seed: u64) {
        for executor in executors(seed) {
            prop_assert_eq!(run_as_graph(&steps, &executor), run_plainly(&steps), "{:?}", executor);
        }
    }
}

#[test]
fn the_shuffler_finds_every_legal_order_and_no_other() {
    let order_for = |seed| {
        let (mut shared, mut other, log) = (0, 0, Mutex::new(String::new()));
        let (shared, other) = (Resource::new(&mut shared), Resource::new(&mut other));
        let note = |letter| log.lock().unwrap().push(letter);
        let mut graph = Graph::new();
        graph.job("write", shared.write(), |_| note('W'));
        graph.job("read", shared.read(), |_| note('a'));
        graph.job("read too", shared.read(), |_| note('b'));
        graph.job("write again", shared.write(), |_| note('X'));
        graph.job("unrelated", other.write(), |_| note('-'));
        graph.run(&Executor::shuffled(seed), &mut Timings::new());
        log.into_inner().unwrap()
    };
    let legal =
        ["WabX", "WbaX"].iter().flat_map(|order| (0..=4).map(|at| format!("{}-{}", &order[..at], &order[at..])));
    assert_eq!((0..500).map(order_for).collect::<BTreeSet<_>>(), legal.collect());
}

#[test]
fn readers_of_one_resource_run_at_the_same_time() {
    let (mut state, meeting) = (0, Meeting::of(3));
    let state = Resource::new(&mut state);
    let mut graph = Graph::new();
    graph.job("write", state.write(), |state| *state = 5);
    for _ in 0..3 {
        graph.job("read", state.read(), |state| {
            meeting.attend();
            assert_eq!(*state, 5);
        });
    }
    graph.run(&Executor::threads(3).unwrap(), &mut Timings::new());
}

#[test]
fn a_panic_reaches_the_caller_and_stops_the_jobs_that_depend_on_it() {
    for executor in executors(1) {
        let mut state = 0;
        let message = panic_message(|| {
            let state = Resource::new(&mut state);
            let mut graph = Graph::new();
            graph.job("before", state.write(), |state| *state = 1);
            graph.job("fail", state.read(), |_| panic!("out of cheese"));
            graph.job("after", state.write(), |state| *state = 2);
            graph.run(&executor, &mut Timings::new());
        });
        assert_eq!((message.as_str(), state), ("out of cheese", 1));
        let steps = [Step::Stir(0), Step::Trade(0, 1)];
        assert_eq!(run_as_graph(&steps, &executor), run_plainly(&steps), "the executor is still usable");
    }
}

#[test]
fn a_job_cannot_name_what_it_writes_twice() {
    let mut state = 0;
    let state = Resource::new(&mut state);
    for message in [
        panic_message(|| Graph::new().job("greedy", (state.read(), state.write()), |_| {})),
        panic_message(|| Graph::new().job("greedy", (state.write(), state.read()), |_| {})),
        panic_message(|| Graph::new().job("greedy", (state.write(), state.write()), |_| {})),
    ] {
        assert_eq!(message, "job `greedy` writes a resource and names it twice");
    }
}

#[test]
fn timings_are_those_of_the_last_run_in_declared_order() {
    let (nap, mut timings) = (Duration::from_millis(2), Timings::new());
    for executor in executors(2) {
        let mut state = 0;
        let state = Resource::new(&mut state);
        let mut graph = Graph::new();
        graph.job("nap", state.read(), |_| std::thread::sleep(nap));
        graph.job("blink", state.read(), |_| {});
        graph.run(&executor, &mut timings);
        assert_eq!(Vec::from_iter(timings.iter().map(|(name, _)| name)), ["nap", "blink"]);
        assert!(timings.iter().next().unwrap().1 >= nap, "a sleep never ends early");
    }
}
