//! An open device, and the guard that turns each of its ways to fail into a [`Fault`].

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Shader;
use crate::{AdapterInfo, Dispatches, Fault};

/// Longer than the two seconds after which Windows resets a busy GPU by itself.
const HARDWARE_PATIENCE: Duration = Duration::from_secs(5);
/// A software driver is slow, and shares its cores.
const SOFTWARE_PATIENCE: Duration = Duration::from_secs(120);

/// What all the devices of one [`Compute`](crate::Compute) have to tell.
#[derive(Debug, Default)]
pub(super) struct Reports {
    dispatches: Mutex<Dispatches>,
    fault: Mutex<Option<Fault>>,
}

impl Reports {
    pub fn dispatches(&self) -> MutexGuard<'_, Dispatches> {
        self.dispatches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn fault(&self) -> MutexGuard<'_, Option<Fault>> {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A wgpu device with every pipeline built. After its first fault it is never used again.
#[derive(Debug)]
pub(super) struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: AdapterInfo,
    /// How long to wait for a result.
    pub patience: Duration,
    pub reports: Arc<Reports>,
    pipelines: [wgpu::ComputePipeline; Shader::ALL.len()],
    is_lost: Arc<AtomicBool>,
    has_failed: AtomicBool,
}

impl Device {
    /// Opens a device with `limits`, or with the adapter's own where those are lower.
    pub fn open(adapter: &wgpu::Adapter, limits: wgpu::Limits, reports: Arc<Reports>) -> Result<Self, Fault> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("throng"),
            required_limits: limits.or_worse_values_from(&adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..wgpu::DeviceDescriptor::default()
        };
        let (raw, queue) = catch_panic(|| pollster::block_on(adapter.request_device(&descriptor)))?
            .map_err(|error| Fault::Driver(error.to_string()))?;
        let is_lost = Arc::new(AtomicBool::new(false));
        let loss = is_lost.clone();
        raw.set_device_lost_callback(move |_, _| loss.store(true, Ordering::Release));
        let pipelines = catch_errors(&raw, || Ok(Shader::ALL.map(|shader| shader.build(&raw))))?;
        let adapter = describe(adapter);
        let patience = if adapter.is_software { SOFTWARE_PATIENCE } else { HARDWARE_PATIENCE };
        Ok(Self { raw, queue, adapter, patience, reports, pipelines, is_lost, has_failed: AtomicBool::new(false) })
    }

    pub fn pipeline(&self, shader: Shader) -> &wgpu::ComputePipeline {
        &self.pipelines[shader as usize]
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Acquire)
    }

    /// Makes wgpu calls, and gives their result only if nothing has gone wrong, in them or before.
    pub fn guard<T>(&self, calls: impl FnOnce() -> Result<T, Fault>) -> Option<T> {
        if self.has_failed() {
            return None;
        }
        let result = self.check_alive().and_then(|()| catch_errors(&self.raw, calls));
        if result.is_err() {
            // Loss first shows as other errors, and is only announced by a poll. If that fails too, it adds nothing.
            catch_panic(|| self.check_alive().map(|()| self.raw.poll(wgpu::PollType::Poll))).ok();
        }
        self.check_alive().and(result).map_err(|fault| self.retire(fault)).ok()
    }

    fn check_alive(&self) -> Result<(), Fault> {
        if self.is_lost.load(Ordering::Acquire) { Err(Fault::DeviceLost) } else { Ok(()) }
    }

    fn retire(&self, fault: Fault) {
        if fault == Fault::Timeout {
            // Dropping the last handle waits for the queue to drain, which a hung one never does.
            mem::forget((self.raw.clone(), self.queue.clone()));
        }
        // Holding the lock means that whoever sees the device retired also finds the fault.
        let mut report = self.reports.fault();
        if !self.has_failed.swap(true, Ordering::AcqRel) {
            *report = Some(fault);
        }
    }
}

pub(super) fn describe(adapter: &wgpu::Adapter) -> AdapterInfo {
    let info = adapter.get_info();
    AdapterInfo { name: info.name, is_software: info.device_type == wgpu::DeviceType::Cpu }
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
