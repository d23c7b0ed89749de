//! Where a simulation runs, and how that goes. None of it is state.

use throng_shaders::{AdapterInfo, Dispatches, Fault, FaultKind, KernelKind, KernelTimes, Transfers};

use super::Simulation;
use crate::movement::Scheduling;
#[cfg(feature = "gpu")]
use crate::wgpu;
use crate::{Backend, Error, Executor, Timings};

/// Totals since a simulation was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Counters {
    /// Steps taken and evictions.
    pub moves: u64,
    /// Arrivals at goals and waypoints.
    pub arrivals: u64,
}

/// # Threads and the GPU
///
/// These can change between any two ticks, with no effect on any result.
impl Simulation {
    /// Chooses the threads.
    pub fn set_executor(&mut self, executor: Executor) {
        self.executor = executor;
    }

    /// Chooses how a large crowd is shared among the threads.
    pub fn set_scheduling(&mut self, scheduling: Scheduling) {
        self.movement.set_scheduling(scheduling);
    }

    /// The threads, for a game's own work between ticks.
    pub fn executor(&self) -> &Executor {
        &self.executor
    }

    /// Chooses where the kernels run. [`Backend::Gpu`] connects now, and [`Backend::Auto`] when a call is worth it.
    ///
    /// # Errors
    /// [`Error::Backend`] for [`Backend::Gpu`], if there is no usable one.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        Ok(self.compute.set_backend(backend)?)
    }

    /// Lends the game's own device, as [`Builder::gpu_device`](crate::Builder::gpu_device) does.
    ///
    /// # Errors
    /// [`Error::Backend`] under [`Backend::Gpu`], if the device cannot run the kernels.
    #[cfg(feature = "gpu")]
    pub fn set_gpu_device(&mut self, device: wgpu::Device, queue: wgpu::Queue) -> Result<(), Error> {
        Ok(self.compute.lend(device, queue)?)
    }

    /// Why the kernels have fallen back to the CPU, or why [`Backend::Auto`] took no GPU. Each fault is given once.
    ///
    /// No result changes, so this is not an [`Event`](crate::Event). [`set_backend`](Self::set_backend) tries again.
    ///
    /// ```
    /// # let mut sim = throng::Simulation::from_ascii("..")?;
    /// sim.step();
    /// if let Some(fault) = sim.take_gpu_fault() {
    ///     eprintln!("the crowd goes on without the GPU: {fault}");
    /// }
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn take_gpu_fault(&mut self) -> Option<Fault> {
        self.compute.take_fault()
    }

    /// Makes the GPU fail now, to test a game. Under [`Backend::Auto`] it connects first. Returns false if there is no
    /// GPU to use.
    pub fn inject_gpu_fault(&mut self, kind: FaultKind) -> bool {
        self.compute.inject_fault(kind)
    }

    /// [`Backend::Gpu`] if the kernels can use one now, or else [`Backend::Cpu`], as under [`Backend::Auto`] until it
    /// has connected.
    pub fn backend(&self) -> Backend {
        self.compute.backend()
    }

    /// The GPU in use, if any.
    pub fn gpu_adapter(&self) -> Option<&AdapterInfo> {
        self.compute.adapter()
    }

    /// The work that GPUs have done.
    pub fn gpu_dispatches(&self) -> Dispatches {
        self.compute.dispatches()
    }

    /// What has passed to and from GPUs.
    pub fn gpu_transfers(&self) -> Transfers {
        self.compute.transfers()
    }

    /// The time that a kernel has taken so far, on the CPU and on the GPU.
    ///
    /// ```
    /// # let sim = throng::Simulation::from_ascii("..")?;
    /// for &kernel in throng::gpu::KernelKind::ALL {
    ///     let times = sim.kernel_times(kernel);
    ///     println!("{kernel}: {:?} on the CPU, {:?} on the GPU", times.cpu.mean(), times.gpu_device.mean());
    /// }
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn kernel_times(&self, kernel: KernelKind) -> KernelTimes {
        self.compute.times(kernel)
    }

    /// How long each job of the last tick took.
    pub fn timings(&self) -> &Timings {
        &self.timings
    }

    /// Moves and arrivals so far.
    pub fn counters(&self) -> Counters {
        Counters { moves: self.state.move_count, arrivals: self.state.journal.arrival_count }
    }
}
