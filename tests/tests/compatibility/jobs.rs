//! Loops, the job graph and deferred work.

use std::time::Duration;

use throng_jobs::{Deferred, Executor, Graph, Pending, PendingError, Resource, Timings, Work, promise};

use crate::Result;

#[test]
fn jobs_run_as_if_in_order() -> Result {
    for executor in [Executor::serial(), Executor::global(), Executor::threads(2)?, Executor::shuffled(1)] {
        let (mut numbers, mut total, mut timings) = (executor.map(4, |index| index), 0, Timings::new());
        {
            let (numbers, total) = (Resource::new(&mut numbers), Resource::new(&mut total));
            let mut graph = Graph::new();
            graph.job("square", numbers.write(), |numbers| executor.for_each(numbers, |index, it| *it *= index));
            graph.job("total", (numbers.read(), total.write()), |(numbers, total)| *total = numbers.iter().sum());
            graph.run(&executor, &mut timings);
        }
        assert_eq!(total, 14);
        assert!(timings.iter().map(|(name, _)| name).eq(["square", "total"]));
    }
    Ok(())
}

struct Elsewhere(Pending<u32>);

impl Work for Elsewhere {
    type Output = std::result::Result<u32, PendingError>;

    fn advance(&mut self, _: &Executor, _: u32) {}

    fn finish(self, _: &Executor) -> Self::Output {
        self.0.wait(Duration::from_secs(60))
    }
}

#[test]
fn another_thread_s_answer_is_published_at_its_tick() {
    let (executor, mut deferred, mut published) = (Executor::serial(), Deferred::new(), Vec::new());
    let (promise, pending) = promise();
    std::thread::spawn(|| promise.fulfil(7));
    deferred.request(Elsewhere(pending), 4);
    for tick in 0..8 {
        deferred.publish(&executor, tick, |answer| published.push((tick, answer)));
        deferred.advance(&executor, tick);
    }
    assert_eq!(published, [(4, Ok(7))]);
}
