//! Executors, graphs, tasks, deferred work and promises, through the public API.

mod deferred;
mod graph;
mod loops;
mod pools;
mod promise;
mod tasks;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, LazyLock, Mutex};
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use throng_jobs::Executor;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

static POOLS: LazyLock<[Executor; 3]> = LazyLock::new(|| [2, 3, 8].map(|count| Executor::threads(count).unwrap()));

fn executors(seed: u64) -> impl Iterator<Item = Executor> {
    [Executor::serial(), Executor::shuffled(seed), Executor::global()].into_iter().chain(POOLS.iter().cloned())
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn panic_message(work: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).expect_err("the panic reaches the caller");
    payload.downcast::<String>().map_or_else(|payload| payload.downcast::<&str>().unwrap().to_string(), |text| *text)
}

/// A barrier that fails where it would hang: proof that its guests ran at the same time.
struct Meeting {
    absent: Mutex<usize>,
    arrival: Condvar,
}

impl Meeting {
    fn of(guests: usize) -> Self {
        Self { absent: Mutex::new(guests), arrival: Condvar::new() }
    }

    fn attend(&self) {
        let mut absent = self.absent.lock().unwrap();
        *absent -= 1;
        self.arrival.notify_all();
        let (absent, _) = self.arrival.wait_timeout_while(absent, PATIENCE, |absent| *absent > 0).unwrap();
        assert_eq!(*absent, 0, "the guests did not run at the same time");
    }
}
