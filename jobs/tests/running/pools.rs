//! The threads of a pool end with its last executor.

use std::cell::OnceCell;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use throng_jobs::{Executor, rayon};

use crate::PATIENCE;

/// Gives each thread a share of the result, which it holds until the last moments of its life.
fn mark_threads(executor: &Executor) -> Arc<()> {
    struct Lingering(#[expect(dead_code)] Arc<()>);

    impl Drop for Lingering {
        fn drop(&mut self) {
            thread::sleep(Duration::from_millis(20));
        }
    }

    thread_local!(static MARK: OnceCell<Lingering> = const { OnceCell::new() });
    let alive = Arc::new(());
    executor.install(|| rayon::broadcast(|_| MARK.with(|mark| drop(mark.set(Lingering(alive.clone()))))));
    alive
}

#[test]
fn no_thread_outlives_the_last_executor_of_its_pool() {
    let own = Executor::threads(3).unwrap();
    for [first, last] in [[own.clone(), own], [(); 2].map(|()| Executor::shared().unwrap())] {
        let alive = mark_threads(&first);
        drop(first);
        assert_eq!(last.map(3, |index| index), [0, 1, 2]);
        assert_eq!(Arc::strong_count(&alive), 1 + last.thread_count());
        drop(last);
        assert_eq!(Arc::strong_count(&alive), 1);
    }
    assert_eq!(Executor::shared().unwrap().map(2, |index| index), [0, 1]);
}

#[test]
fn a_task_may_drop_the_last_executor_of_its_own_pool() {
    let (executor, (give, take), (tell, hear)) = (Executor::threads(2).unwrap(), mpsc::channel(), mpsc::channel());
    executor.install(|| rayon::spawn(move || tell.send(take.recv().map(drop::<Executor>)).unwrap()));
    give.send(executor).unwrap();
    assert_eq!(hear.recv_timeout(PATIENCE), Ok(Ok(())));
}
