//! Work on a thread of its own, which never outlives its owner.
//!
//! A thread that is inside a graphics driver crashes if `exit` destroys the driver's statics, or if this library is
//! unloaded. So dropping the work waits for it. A program may also exit without dropping it. glibc and macOS then run
//! the thread-local destructors of the exiting thread before any of the driver's, and one of those waits. Windows stops
//! all other threads first.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Weak};
use std::{io, thread};

use crate::lock;

static THREADS: Mutex<Vec<Weak<JoinableThread>>> = Mutex::new(Vec::new());

#[derive(Debug)]
struct JoinableThread(Mutex<Option<thread::JoinHandle<()>>>);

impl JoinableThread {
    /// Waits for the thread. The lock is held meanwhile, so that a second caller waits too.
    fn join(&self) {
        let mut handle = lock(&self.0);
        if let Some(handle) = handle.take() {
            handle.join().expect("its panics are caught");
        }
    }
}

#[derive(Debug)]
pub(crate) struct BackgroundWork<T> {
    thread: Arc<JoinableThread>,
    outcome: Arc<Mutex<Option<thread::Result<T>>>>,
}

impl<T> BackgroundWork<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> io::Result<Self>
    where
        T: Send + 'static,
    {
        let outcome = Arc::new(Mutex::new(None));
        let slot = outcome.clone();
        let run = move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(work));
            *lock(&slot) = Some(outcome);
        };
        let mut threads = lock(&THREADS);
        let handle = thread::Builder::new().name("throng-gpu".to_owned()).spawn(run)?;
        let thread = Arc::new(JoinableThread(Mutex::new(Some(handle))));
        threads.retain(|thread| thread.strong_count() > 0);
        threads.push(Arc::downgrade(&thread));
        Ok(Self { thread, outcome })
    }

    pub fn is_done(&self) -> bool {
        lock(&self.outcome).is_some()
    }

    /// Waits for the work, and passes on its panic.
    pub fn finish(mut self) -> T {
        self.take().expect("the work has ended, and nobody has taken its result")
    }

    fn take(&mut self) -> Option<T> {
        self.thread.join();
        let outcome = lock(&self.outcome).take()?;
        match outcome {
            Err(panic) if !thread::panicking() => panic::resume_unwind(panic),
            outcome => outcome.ok(),
        }
    }
}

impl<T> Drop for BackgroundWork<T> {
    fn drop(&mut self) {
        self.take();
    }
}

/// Makes the calling thread wait for all background work when it ends, or ends the process.
pub(crate) fn register_exit_guard() {
    struct Joiner;

    impl Drop for Joiner {
        fn drop(&mut self) {
            let threads = lock(&THREADS).clone();
            threads.iter().filter_map(Weak::upgrade).for_each(|thread| thread.join());
        }
    }

    thread_local!(static JOINER: Joiner = const { Joiner });
    // Windows runs these destructors under the loader's lock, which loading a driver needs.
    if cfg!(unix) {
        _ = JOINER.try_with(|_| {});
    }
}
