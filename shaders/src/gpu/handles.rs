//! A wgpu device and its queue, and the guard that turns each of their ways to fail into a [`Fault`].

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, thread};

use crate::Fault;

/// How wgpu begins the panics by which it reports a driver's error, in polling and in closing a queue.
const WGPU_PANICS: [&str; 2] = ["Error in Device::poll", "Unexpected error while waiting for queue idle"];
/// How it begins the panic for an error that no scope or handler takes.
const UNHANDLED_ERROR: &str = "wgpu error: ";

type Panic = Box<dyn Any + Send>;

/// A device and its queue, with nothing built on them.
#[derive(Debug)]
pub(crate) struct DeviceHandles {
    pub device: wgpu::Device,
    /// Taken when it is closed.
    queue: Option<wgpu::Queue>,
    /// The game owns the device, so no handler may be set on it and it is never destroyed.
    pub is_lent: bool,
    /// A wait has timed out. The queue is then leaked, since closing it would wait again.
    is_hung: AtomicBool,
}

/// What the wgpu calls within a guard do, which decides whose errors and panics they can be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WgpuCalls {
    /// They make resources, record commands or read an answer that is back.
    Record,
    /// They submit or poll, and so run the callbacks of all finished work, whoever submitted it.
    RunCallbacks,
}

impl DeviceHandles {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, is_lent: bool) -> Arc<Self> {
        Arc::new(Self { device, queue: Some(queue), is_lent, is_hung: AtomicBool::new(false) })
    }

    pub fn queue(&self) -> &wgpu::Queue {
        self.queue.as_ref().expect("the queue is open")
    }

    /// Runs the callbacks of what the GPU has done. Call it within a guard.
    pub fn poll(&self, poll_type: wgpu::PollType) -> Result<wgpu::PollStatus, Fault> {
        self.device.poll(poll_type).map_err(|error| match error {
            wgpu::PollError::Timeout => Fault::Timeout,
            wgpu::PollError::WrongSubmissionIndex(..) => Fault::Driver(error.to_string()),
        })
    }

    /// Makes wgpu calls. A loss is reported in preference to the errors that it causes. Asking whether the device is alive
    /// takes longer than recording a small call, so a recording that shows no error leaves that to its submission.
    ///
    /// # Panics
    ///
    /// If a callback that the game has set on its lent device does.
    pub fn guard<T>(&self, kind: WgpuCalls, calls: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
        let is_recording = kind == WgpuCalls::Record;
        if !is_recording || self.is_hung.load(Ordering::Relaxed) {
            self.check_alive()?;
        }
        // Error scopes would also take the errors of the game's callbacks. The kernels' commands have been validated by
        // the time that they are submitted, and one that is refused all the same leaves no receipt.
        let runs_games_callbacks = self.is_lent && kind == WgpuCalls::RunCallbacks;
        let outcome = catch(|| if runs_games_callbacks { calls() } else { catch_errors(&self.device, calls) });
        let liveness = if is_recording && matches!(outcome, Ok(Ok(_))) { Ok(()) } else { self.check_alive() };
        let result = outcome.unwrap_or_else(|panic| {
            let may_be_games = match liveness {
                Ok(()) => runs_games_callbacks,
                // Any call that loses the device runs the game's device-lost callback. An error can only be that
                // call's.
                Err(_) => self.is_lent && !message(&panic).starts_with(UNHANDLED_ERROR),
            };
            Err(fault_or_resume(panic, may_be_games))
        });
        if !self.is_lent && matches!(result, Err(Fault::Timeout)) {
            self.is_hung.store(true, Ordering::Relaxed);
        }
        liveness.and(result)
    }

    /// wgpu announces loss to one callback, which on a lent device is the game's. But a lost device reports no errors,
    /// so this makes an invalid buffer, and takes the lack of an error for a loss.
    pub fn check_alive(&self) -> Result<(), Fault> {
        if self.is_hung.load(Ordering::Relaxed) {
            return Err(Fault::Timeout);
        }
        let usage = wgpu::BufferUsages::empty();
        let useless = wgpu::BufferDescriptor { label: Some("throng probe"), size: 0, usage, mapped_at_creation: false };
        match catch(|| catch_errors(&self.device, || Ok(self.device.create_buffer(&useless)))) {
            Ok(Err(Fault::Validation(_))) => Ok(()),
            _ => Err(Fault::DeviceLost),
        }
    }
}

impl Drop for DeviceHandles {
    /// Dropping a queue's last handle waits for it to drain, runs its callbacks, and panics if the driver fails.
    fn drop(&mut self) {
        let queue = self.queue.take();
        if *self.is_hung.get_mut() {
            mem::forget(queue);
        } else if let Err(panic) = catch(|| drop(queue)) {
            // Nobody is left to tell of a fault.
            fault_or_resume(panic, self.is_lent && !thread::panicking());
        }
    }
}

/// Turns any panic into a fault. It is for calls that run none of the game's code.
pub(super) fn catch_panic<T>(calls: impl FnOnce() -> T) -> Result<T, Fault> {
    catch(calls).map_err(|panic| fault_or_resume(panic, false))
}

fn catch<T>(calls: impl FnOnce() -> T) -> Result<T, Panic> {
    // Whatever the calls left half done belongs to a device that is then given up.
    panic::catch_unwind(AssertUnwindSafe(calls))
}

/// A panic of wgpu's is a fault, and one of the game's goes on unwinding.
fn fault_or_resume(panic: Panic, may_be_games: bool) -> Fault {
    if may_be_games && !WGPU_PANICS.iter().any(|start| message(&panic).starts_with(start)) {
        panic::resume_unwind(panic);
    }
    Fault::Driver(message(&panic).to_owned())
}

fn message(panic: &Panic) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    text.unwrap_or("wgpu panicked")
}

/// Error scopes belong to a thread, so calls on other threads do not mix with these.
fn catch_errors<T>(device: &wgpu::Device, calls: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    // Separate variables drop in reverse, as scopes must when `calls` unwinds.
    let validation = device.push_error_scope(Validation);
    let internal = device.push_error_scope(Internal);
    let memory = device.push_error_scope(OutOfMemory);
    let result = calls();
    // Causes come first: a buffer that did not fit also fails validation wherever it is used.
    let errors = [memory, internal, validation].map(|scope| pollster::block_on(scope.pop()));
    match errors.into_iter().flatten().next() {
        None => result,
        Some(wgpu::Error::OutOfMemory { .. }) => Err(Fault::OutOfMemory),
        Some(wgpu::Error::Internal { description, .. }) => Err(Fault::Driver(description)),
        Some(wgpu::Error::Validation { description, .. }) => Err(Fault::Validation(description)),
    }
}
