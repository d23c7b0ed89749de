//! Keeps the kernels' submissions away from a lent device while its surface is being configured.
//!
//! Nobody ever waits for a pause to end. It may span a wait for the screen, or need the thread that would wait.

use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, Weak};
use std::{mem, thread};

use crate::lock;

/// How many pauses there are. It is read-locked for the whole of each submission.
static PAUSES: RwLock<usize> = RwLock::new(0);
/// The contexts whose submissions a pause has held back.
static HELD_BACK: Mutex<Vec<Weak<dyn Submitter>>> = Mutex::new(Vec::new());

/// While one lives, no simulation or snapshot in the process submits to a lent device.
///
/// wgpu's `Surface::configure` fails with a validation error if another thread submits meanwhile. So a game that
/// configures a surface on one thread, and steps, edits or saves a simulation on another, holds one around that call.
///
/// No tick waits for it. Work that is held back is submitted when the last pause is dropped, by the thread that drops
/// it. If a result is due before then, the CPU computes it.
#[derive(Debug)]
#[must_use = "the pause ends when this is dropped"]
pub struct SubmissionPause(());

impl SubmissionPause {
    /// Begins a pause, once any submission that is under way has been made. So a wgpu callback, which may run
    /// inside one, must not call this.
    pub fn begin() -> Self {
        *PAUSES.write().unwrap_or_else(PoisonError::into_inner) += 1;
        Self(())
    }
}

impl Drop for SubmissionPause {
    fn drop(&mut self) {
        *PAUSES.write().unwrap_or_else(PoisonError::into_inner) -= 1;
        // Submitting runs the game's callbacks, and a second panic would abort.
        if !thread::panicking() {
            let held_back = mem::take(&mut *lock(&HELD_BACK));
            held_back.iter().filter_map(Weak::upgrade).for_each(Submitter::submit_held_back);
        }
    }
}

/// Whoever has work that a pause may hold back.
pub(super) trait Submitter: Send + Sync + 'static {
    fn submit_held_back(self: Arc<Self>);
}

/// While a permit lives no pause can begin, so its holder may submit.
pub(super) struct SubmitPermit {
    _pauses: Option<RwLockReadGuard<'static, usize>>,
}

impl SubmitPermit {
    /// None during a pause, whose end then submits for `context`.
    pub fn ask<S: Submitter>(is_device_lent: bool, context: &Arc<S>) -> Option<Self> {
        if !is_device_lent {
            return Some(Self { _pauses: None });
        }
        let pauses = PAUSES.read().unwrap_or_else(PoisonError::into_inner);
        if *pauses == 0 {
            return Some(Self { _pauses: Some(pauses) });
        }
        let context: Weak<dyn Submitter> = Arc::<S>::downgrade(context);
        let mut held_back = lock(&HELD_BACK);
        if !held_back.iter().any(|other| other.ptr_eq(&context)) {
            held_back.push(context);
        }
        None
    }
}
