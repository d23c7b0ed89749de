//! An open device, and the guard that turns each of its ways to fail into a [`Fault`].

use std::borrow::Cow;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::Shader;
use super::adapter::{self, Handles};
use super::workshop::Workshop;
use crate::{AdapterInfo, Dispatches, Fault, Transfers, lock};

/// Longer than the two seconds after which Windows resets a busy GPU by itself.
const HARDWARE_PATIENCE: Duration = Duration::from_secs(5);
/// A software driver is slow, and shares its cores.
const SOFTWARE_PATIENCE: Duration = Duration::from_secs(120);

/// What all the devices of one [`Compute`](crate::Compute) have to tell.
#[derive(Debug, Default)]
pub(crate) struct Reports {
    dispatches: Mutex<Dispatches>,
    transfers: Mutex<Transfers>,
    fault: Mutex<Option<Fault>>,
}

impl Reports {
    pub fn dispatches(&self) -> MutexGuard<'_, Dispatches> {
        lock(&self.dispatches)
    }

    pub fn transfers(&self) -> MutexGuard<'_, Transfers> {
        lock(&self.transfers)
    }

    pub fn fault(&self) -> MutexGuard<'_, Option<Fault>> {
        lock(&self.fault)
    }
}

/// A wgpu device with every pipeline built and tested. After its first fault it is never used again.
#[derive(Debug)]
pub(crate) struct Device {
    pub handles: Handles,
    pub adapter: AdapterInfo,
    pub limits: wgpu::Limits,
    /// How long to wait for a result.
    pub patience: Duration,
    pub reports: Arc<Reports>,
    pub(super) workshop: Mutex<Workshop>,
    pipelines: [wgpu::ComputePipeline; Shader::ALL.len()],
    has_failed: AtomicBool,
}

impl Device {
    /// Builds the pipelines, and refuses a device that is too small for them or that `self_test` retires.
    pub fn new(handles: Handles, reports: Arc<Reports>, self_test: fn(&Arc<Self>)) -> Result<Arc<Self>, Fault> {
        Self::with_sources(handles, reports, self_test, |shader| shader.source().into())
    }

    /// The same from other WGSL, which is how a driver that computes wrongly is played.
    pub fn with_sources(
        handles: Handles,
        reports: Arc<Reports>,
        self_test: fn(&Arc<Self>),
        source: impl Fn(Shader) -> Cow<'static, str>,
    ) -> Result<Arc<Self>, Fault> {
        let raw = &handles.device;
        let limits = raw.limits();
        adapter::check_limits(&limits)?;
        let pipelines = checked(raw, || Ok(Shader::ALL.map(|shader| shader.build(raw, &source(shader)))))?;
        let adapter = adapter::describe(raw.adapter_info());
        let patience = if adapter.is_software { SOFTWARE_PATIENCE } else { HARDWARE_PATIENCE };
        // The self-test has reports of its own: its dispatches do not count, and its fault is returned.
        let (trial, workshop, has_failed) = Default::default();
        let mut device =
            Arc::new(Self { handles, adapter, limits, patience, reports: trial, workshop, pipelines, has_failed });
        self_test(&device);
        let trial = mem::replace(&mut Arc::get_mut(&mut device).expect("every flight has landed").reports, reports);
        trial.fault().take().map_or(Ok(device), Err)
    }

    pub fn pipeline(&self, shader: Shader) -> &wgpu::ComputePipeline {
        &self.pipelines[shader as usize]
    }

    /// Runs the callbacks of what the GPU has done. Call it within a guard.
    pub fn poll(&self, poll_type: wgpu::PollType) -> Result<(), Fault> {
        self.handles.device.poll(poll_type).map(drop).map_err(|error| match error {
            wgpu::PollError::Timeout => Fault::Timeout,
            wgpu::PollError::WrongSubmissionIndex(..) => Fault::Driver(error.to_string()),
        })
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Acquire)
    }

    /// Makes wgpu calls, and gives their result only if nothing has gone wrong, in them or before.
    pub fn guard<T>(&self, calls: impl FnOnce() -> Result<T, Fault>) -> Option<T> {
        if self.has_failed() {
            return None;
        }
        let result = checked(&self.handles.device, calls);
        if matches!(result, Err(Fault::Timeout)) {
            // Dropping the last handle waits for the queue to drain, which a hung one never does.
            mem::forget(self.handles.clone());
        }
        result.map_err(|fault| self.retire(fault)).ok()
    }

    /// Takes the device out of use, and reports `fault` if it is the first.
    pub fn retire(&self, fault: Fault) {
        // Holding the lock means that whoever sees the device retired also finds the fault.
        let mut report = self.reports.fault();
        if !self.has_failed.swap(true, Ordering::AcqRel) {
            *report = Some(fault);
        }
    }
}

/// Makes wgpu calls on a device that is alive before and after them. Loss goes first, since it causes other errors.
fn checked<T>(device: &wgpu::Device, calls: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    check_alive(device)?;
    let result = catch_errors(device, calls);
    check_alive(device).and(result)
}

/// wgpu announces loss to one callback, which on a lent device is the game's. But a lost device reports no errors, so
/// it shows by not objecting to a buffer without a use.
fn check_alive(device: &wgpu::Device) -> Result<(), Fault> {
    let usage = wgpu::BufferUsages::empty();
    let useless = wgpu::BufferDescriptor { label: Some("throng probe"), size: 0, usage, mapped_at_creation: false };
    match catch_errors(device, || Ok(device.create_buffer(&useless))) {
        Err(Fault::Validation(_)) => Ok(()),
        _ => Err(Fault::DeviceLost),
    }
}

pub(super) fn catch_panic<T>(calls: impl FnOnce() -> T) -> Result<T, Fault> {
    // Whatever the calls left half done belongs to a device that is then given up.
    panic::catch_unwind(AssertUnwindSafe(calls)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Fault::Driver(message.unwrap_or("wgpu panicked").to_owned())
    })
}

/// Error scopes belong to a thread, so calls on other threads do not mix with these.
fn catch_errors<T>(device: &wgpu::Device, calls: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    catch_panic(|| {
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
    })?
}
