//! Connects to a device when one is wanted, and replaces it after a fault. This only speeds things up.

pub(crate) mod background;
pub(crate) mod connection;
pub(crate) mod injection;
pub(crate) mod process;
pub(crate) mod self_test;

use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use connection::{Connection, DeviceSource};
use process::{ProcessGpu, THIS_PROCESS};

use crate::gpu::{DeviceHandles, GpuContext, GpuReports, SharedBuffer};
use crate::{AdapterInfo, Backend, BackendError, Dispatches, Fault, FaultKind, Transfers, lock};

/// All that a [`Compute`](crate::Compute) knows of the GPU.
#[derive(Debug)]
pub(crate) struct GpuConnector {
    /// Kept while it is not selected, so that its pipelines are made once.
    pub context: OnceLock<Arc<GpuContext>>,
    /// How far connecting has come, while there is no context.
    pub connection: Mutex<Connection>,
    source: DeviceSource,
    reports: Arc<GpuReports>,
    /// Whether the chosen backend may use a GPU.
    is_selected: bool,
}

impl Default for GpuConnector {
    fn default() -> Self {
        Self::within(&THIS_PROCESS)
    }
}

impl GpuConnector {
    pub fn within(process: &'static ProcessGpu) -> Self {
        Self {
            context: OnceLock::new(),
            connection: Mutex::default(),
            source: DeviceSource { process, lent: None },
            reports: Arc::default(),
            is_selected: false,
        }
    }

    /// Fails only under [`Backend::Gpu`]. Under [`Backend::Auto`] the fault is reported, and calls stay on the CPU.
    pub fn select(&mut self, backend: Backend) -> Result<(), BackendError> {
        if self.healthy_context().is_none() {
            self.context.take();
        }
        let outcome = if backend == Backend::Cpu { Ok(false) } else { self.prepare(backend).map(|()| true) };
        self.is_selected = match outcome {
            Ok(is_selected) => is_selected,
            // An aborted submission says nothing of the device, so one in the self-test is only reported, like any
            // later one.
            Err(fault) if backend == Backend::Auto || fault == Fault::Aborted => {
                self.report(fault);
                false
            }
            Err(Fault::NoAdapter) => return Err(BackendError::NoAdapter),
            Err(fault) => return Err(BackendError::Unusable(fault)),
        };
        if let Some(context) = self.context.get().filter(|_| !self.is_selected) {
            context.release();
        }
        Ok(())
    }

    pub fn lend(&mut self, device: wgpu::Device, queue: wgpu::Queue, choice: Backend) -> Result<(), BackendError> {
        let mut connector = GpuConnector { reports: self.reports.clone(), ..GpuConnector::within(self.source.process) };
        connector.source.lent = Some(DeviceHandles::new(device, queue, true));
        connector.select(choice)?;
        *self = connector;
        Ok(())
    }

    pub fn adapter(&self) -> Option<&AdapterInfo> {
        self.context_in_use().map(|context| &context.device.adapter)
    }

    /// Whether calls can go to a GPU now, or may once it is connected.
    pub fn is_available(&self) -> bool {
        self.is_connecting() || self.context_in_use().is_some()
    }

    /// Begins or continues to connect, without waiting.
    pub fn start_connecting(&self) {
        self.connect(false);
        self.register_exit_guard();
    }

    /// Makes this thread wait at its end for the one that opens the device. It does nothing at other times, since it
    /// also keeps the library loaded until this thread ends.
    pub fn register_exit_guard(&self) {
        if self.is_connecting() && matches!(*lock(&self.connection), Connection::Opening(_)) {
            background::register_exit_guard();
        }
    }

    pub fn dispatches(&self) -> Dispatches {
        *self.reports.dispatches()
    }

    pub fn transfers(&self) -> Transfers {
        *self.reports.transfers()
    }

    pub fn take_fault(&self) -> Option<Fault> {
        self.reports.fault().take()
    }

    pub fn inject_fault(&self, kind: FaultKind) -> bool {
        self.connect(true);
        self.context_in_use().map(|context| injection::inject(context, self.source.process, kind)).is_some()
    }

    pub fn set_tick(&self, tick: u64) {
        self.reports.tick.store(tick, Relaxed);
    }

    pub fn poll(&self) {
        self.context.get().into_iter().for_each(GpuContext::poll);
    }

    /// `is_idle` says that the calls have long gone to the CPU. A context that is not in use may still have pending
    /// calls.
    pub fn submit(&self, is_idle: bool) {
        if self.is_connecting() && !matches!(*lock(&self.connection), Connection::Deferred) {
            self.connect(false);
        }
        let Some(context) = self.context.get() else { return };
        context.poll();
        if self.is_selected && !is_idle { context.submit() } else { context.release() }
    }

    pub fn share<T: bytemuck::Pod + Send + Sync>(&self, items: &Arc<Vec<T>>) -> Option<SharedBuffer> {
        self.source.lent.as_ref()?;
        self.connect(true);
        self.context_in_use()?.share(items)
    }

    fn healthy_context(&self) -> Option<&Arc<GpuContext>> {
        self.context.get().filter(|context| !context.has_failed())
    }

    /// Where calls can go now.
    pub fn context_in_use(&self) -> Option<&Arc<GpuContext>> {
        self.healthy_context().filter(|_| self.is_selected)
    }

    fn is_connecting(&self) -> bool {
        self.is_selected && self.context.get().is_none() && !matches!(*lock(&self.connection), Connection::Off)
    }

    /// Connects now under [`Backend::Gpu`], and prepares to under [`Backend::Auto`].
    fn prepare(&self, backend: Backend) -> Result<(), Fault> {
        let DeviceSource { process, lent } = &self.source;
        if let Some(context) = self.context.get() {
            return process.check_allowed(backend, || context.device.adapter.is_software);
        }
        process.check_without_drivers(backend, lent.as_deref())?;
        let mut connection = lock(&self.connection);
        if backend == Backend::Gpu {
            *connection = self.adopt(self.source.open(backend)?.advance(&self.source, true)?);
        } else if matches!(*connection, Connection::Off) {
            *connection = Connection::Deferred;
        }
        Ok(())
    }

    fn connect(&self, waits: bool) {
        if self.is_connecting() {
            let mut connection = lock(&self.connection);
            match mem::take(&mut *connection).advance(&self.source, waits) {
                Ok(advanced) => *connection = self.adopt(advanced),
                Err(fault) => self.report(fault),
            }
        }
    }

    /// Takes the device of a connection that is ready, and returns what is left to do.
    fn adopt(&self, connection: Connection) -> Connection {
        let Connection::Ready(device) = connection else { return connection };
        self.context.get_or_init(|| GpuContext::new(device, self.reports.clone()));
        Connection::Off
    }

    fn report(&self, fault: Fault) {
        self.reports.fault().get_or_insert(fault);
    }
}
