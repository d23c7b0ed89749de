//! The entry point to the kernels.

use std::sync::Arc;

use throng_jobs::{Executor, Work};

use crate::auto::Side;
use crate::call_log::CallLog;
use crate::connector::GpuConnector;
use crate::gpu::Kernel;
use crate::{
    AdapterInfo, Backend, BackendError, Dispatches, Fault, FaultKind, KernelKind, KernelTask, KernelTimes, Transfers,
    congestion, distance, labels, sort,
};

/// Runs kernels on the chosen [`Backend`].
///
/// A kernel call never fails. If the GPU does, the CPU fallback gives the same result, later calls stay on the CPU, and
/// [`take_fault`](Self::take_fault) says what happened.
#[derive(Debug)]
pub struct Compute {
    pub(crate) connector: GpuConnector,
    pub(crate) choice: Backend,
    call_log: Arc<CallLog>,
    sort_spare: sort::SortBuffers,
}

impl Compute {
    /// Starts on the CPU, which cannot fail.
    pub fn cpu() -> Self {
        Self {
            connector: GpuConnector::default(),
            choice: Backend::Cpu,
            call_log: Arc::default(),
            sort_spare: sort::SortBuffers::default(),
        }
    }

    /// Starts on `backend`.
    ///
    /// # Errors
    ///
    /// Only for [`Backend::Gpu`], if there is no usable one.
    pub fn new(backend: Backend) -> Result<Self, BackendError> {
        let mut compute = Self::cpu();
        compute.set_backend(backend)?;
        Ok(compute)
    }

    /// Chooses where later calls run. Pending tasks finish where they began.
    ///
    /// [`Backend::Gpu`] connects now, and [`Backend::Auto`] in the background once a call is worth it. Choosing the CPU
    /// frees the buffers, and keeps a healthy device with its pipelines. After a fault, asking for the GPU connects
    /// anew.
    ///
    /// # Errors
    ///
    /// Only for [`Backend::Gpu`], if there is no usable one. Nothing changes then.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), BackendError> {
        self.connector.select(backend)?;
        self.choice = backend;
        Ok(())
    }

    /// Uses this device from now on, and never opens another. The backend that was chosen still decides whether it
    /// runs the kernels. No handler is set on it, and it is never destroyed.
    ///
    /// # Errors
    ///
    /// Only under [`Backend::Gpu`], if the device is not usable. Nothing changes then.
    #[cfg(feature = "gpu")]
    pub fn lend(&mut self, device: wgpu::Device, queue: wgpu::Queue) -> Result<(), BackendError> {
        self.connector.lend(device, queue, self.choice)
    }

    /// [`Backend::Gpu`] if calls can go to one, or else [`Backend::Cpu`].
    pub fn backend(&self) -> Backend {
        if self.adapter().is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    /// The GPU that calls can go to, if any.
    pub fn adapter(&self) -> Option<&AdapterInfo> {
        self.connector.adapter()
    }

    /// The work that GPUs have done since [`new`](Self::new).
    pub fn dispatches(&self) -> Dispatches {
        self.connector.dispatches()
    }

    /// What has passed to and from GPUs since [`new`](Self::new).
    pub fn transfers(&self) -> Transfers {
        self.connector.transfers()
    }

    /// The time that a kernel's finished calls have taken since [`new`](Self::new), on each side.
    pub fn times(&self, kernel: KernelKind) -> KernelTimes {
        self.call_log.times(kernel)
    }

    /// Looks for the GPU's answers, and sends it all the calls made since the last time as one submission. It never
    /// waits. Call it once a tick: it also frees the buffers when the CPU has taken over.
    pub fn submit(&self) {
        self.connector.submit(self.choice == Backend::Auto && self.call_log.policy().count_tick());
    }

    /// Begins a tick, and looks for the GPU's answers. It never waits.
    pub fn begin_tick(&self, tick: u64) {
        self.connector.set_tick(tick);
        self.connector.poll();
    }

    /// Ends the tick. If that has begun to open a device, the calling thread will wait for it before it ends the process.
    pub fn end_tick(&self) {
        self.connector.set_tick(0);
        self.connector.register_exit_guard();
    }

    /// The lent device's copy of a list, for the game's own shaders. The prices and averages of an update that ran
    /// there are not copied. Any other list is uploaded, once.
    ///
    /// None unless the kernels can use a lent device, or if no buffer can hold the list. It waits for the connection.
    #[cfg(feature = "gpu")]
    pub fn share<T: bytemuck::Pod + Send + Sync>(&self, items: &Arc<Vec<T>>) -> Option<crate::SharedBuffer> {
        const { assert!(size_of::<T>() > 0 && size_of::<T>().is_multiple_of(4), "a GPU copies whole words") };
        self.connector.share(items).inspect(|_| self.call_log.policy().note_gpu_use())
    }

    /// The failure that took the GPU out of use, or for which [`Backend::Auto`] passed it over. Each is reported once.
    pub fn take_fault(&self) -> Option<Fault> {
        self.connector.take_fault()
    }

    /// Makes the GPU fail now, under whatever tasks are pending. It waits for the connection, and returns false if no
    /// GPU is then in use.
    pub fn inject_fault(&self, kind: FaultKind) -> bool {
        self.connector.inject_fault(kind)
    }

    /// Labels the regions of each chunk, and waits for the result. For a few chunks,
    /// [`label_chunk`](labels::label_chunk) is quicker.
    pub fn label(&self, executor: &Executor, chunks: &[labels::Joins]) -> Vec<labels::Labels> {
        self.start(labels::Labelling::new(chunks)).finish(executor)
    }

    /// Starts a stable ascending sort.
    ///
    /// # Panics
    ///
    /// If there are more than 2³¹ keys.
    pub fn sort(&self, keys: Vec<u32>) -> sort::SortTask {
        self.start(sort::RadixSort::new(keys, self.sort_spare.clone()))
    }

    /// Starts a congestion update. `spare` is an old output, or the default one, whose memory is used again.
    ///
    /// # Panics
    ///
    /// If an [averaged](congestion::CongestionInput::Averaged) input lacks exactly one valid source for each chunk.
    pub fn congestion(
        &self,
        input: congestion::CongestionInput,
        spare: congestion::CongestionOutput,
    ) -> congestion::CongestionTask {
        self.start(congestion::CongestionUpdate::new(input, spare))
    }

    /// Starts a flood. On the GPU, those that are started between two submissions share their dispatches.
    pub fn distance<B: distance::FloodDomain>(&self, input: distance::FloodInput<B>) -> distance::FloodTask<B> {
        self.start(distance::Flood::new(input))
    }

    /// The same for a flood that is due in a later tick. Even recording it waits for its first slice, and `finish` leaves
    /// to the CPU what the GPU has not been sent by then.
    pub fn distance_in_slices<B: distance::FloodDomain>(
        &self,
        input: distance::FloodInput<B>,
    ) -> distance::FloodTask<B> {
        self.in_slices(distance::Flood::new(input))
    }

    fn start<K: Kernel>(&self, kernel: K) -> KernelTask<K> {
        self.in_slices(kernel).launched()
    }

    fn in_slices<K: Kernel>(&self, kernel: K) -> KernelTask<K> {
        let is_for_gpu = self.connector.is_available()
            && (self.choice == Backend::Gpu || self.call_log.policy().choose(kernel.shape()) == Side::Gpu);
        if is_for_gpu {
            self.connector.start_connecting();
        }
        KernelTask::in_slices(
            kernel,
            self.call_log.clone(),
            self.connector.context_in_use().filter(|_| is_for_gpu).cloned(),
        )
    }
}
