//! Rayon pools, and the end of their threads.

use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::lock;

#[derive(Debug)]
pub(crate) struct RayonPool {
    // Fields are dropped in this order: the first tells the threads to end, and the second waits for them.
    pub rayon: Arc<ThreadPool>,
    _threads: JoinOnDrop,
}

/// Joins its threads when it is dropped. Rayon does not, so they could outlive a library that is being unloaded.
#[derive(Debug, Default)]
struct JoinOnDrop(Vec<JoinHandle<()>>);

impl RayonPool {
    /// Starts `count` threads. For 0 it starts rayon's default, which is one for each core.
    pub fn start(count: usize) -> Result<Arc<RayonPool>, ThreadPoolBuildError> {
        let mut threads = JoinOnDrop::default();
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            let name = format!("throng-{}", worker.index());
            thread::Builder::new().name(name).spawn(|| worker.run()).map(|thread| threads.0.push(thread))
        });
        Ok(Arc::new(RayonPool { rayon: Arc::new(builder.build()?), _threads: threads }))
    }

    /// The process's one shared pool, which lasts only while it has users.
    pub fn shared() -> Result<Arc<RayonPool>, ThreadPoolBuildError> {
        static SHARED: Mutex<Weak<RayonPool>> = Mutex::new(Weak::new());
        let mut shared = lock(&SHARED);
        shared.upgrade().map_or_else(|| RayonPool::start(0).inspect(|pool| *shared = Arc::downgrade(pool)), Ok)
    }

    /// A pool whose threads are the game's to end.
    pub fn borrow(rayon: Arc<ThreadPool>) -> Arc<RayonPool> {
        Arc::new(RayonPool { rayon, _threads: JoinOnDrop::default() })
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        // A task may own the last executor. The pool cannot end before that task does, so it must not wait.
        let current = || thread::current().id();
        if self.0.iter().all(|thread| thread.thread().id() != current()) {
            self.0.drain(..).for_each(|thread| drop(thread.join()));
        }
    }
}
