//! The one way out of the viewer, which completes the outputs however the window has ended.
//!
//! The event loop cannot be relied on to return. AppKit ends the process after Cmd+Q, Xlib does when its server has
//! gone, and wgpu and winit panic when they lose a device or a connection.

use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Result, anyhow};

use super::control::Viewer;
use crate::output;

/// The viewer, where each way out can reach it.
///
/// Hold the lock only to use the viewer. A panic under it may have left a tick half done, and then nothing is saved.
#[derive(Clone)]
pub struct SharedViewer(Arc<Mutex<Viewer>>);

/// Dropped with its thread's storage, which is the first thing that C's `exit` destroys.
struct OnExit(SharedViewer);

impl SharedViewer {
    /// Call it on the thread that runs the event loop.
    pub fn new(viewer: Viewer) -> SharedViewer {
        thread_local!(static ON_EXIT: OnceCell<OnExit> = const { OnceCell::new() });
        let shared = SharedViewer(Arc::new(Mutex::new(viewer)));
        ON_EXIT.with(|on_exit| _ = on_exit.get_or_init(|| OnExit(shared.clone())));
        shared
    }

    pub fn lock(&self) -> MutexGuard<'_, Viewer> {
        self.0.lock().expect("a panic ends the event loop")
    }

    /// Tells what went wrong with the window, if anything, completes the outputs, and ends the process.
    pub fn end(&self, window: Result<()>) -> ! {
        window.as_ref().err().into_iter().for_each(output::error);
        let status = self.0.try_lock().map_or(output::FAILED, |mut viewer| viewer.source.finish());
        // This may be within `exit` already. It also spares a lost device its destructors.
        signal_hook::low_level::exit(if window.is_ok() { status } else { output::FAILED }.into())
    }
}

impl Drop for OnExit {
    fn drop(&mut self) {
        self.0.end(Err(anyhow!("the window has lost its display")));
    }
}

/// Turns a panic of the window's libraries into an error that says `what` happened. The panic has told its own cause.
pub fn catch<T>(what: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!(what)))
}
