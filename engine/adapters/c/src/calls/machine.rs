//! Threads and the GPU, which change no result.

use std::ffi::c_char;

use bytemuck::NoUninit;
use throng::gpu::FaultKind;
use throng::{Backend, Executor, Simulation};

use crate::failure::{Failure, Result, ThrongResult, guard};
use crate::handles::{adjust, query};
use crate::raw::{Choice, Out};
use crate::values::{ThrongSim, inline_text};

/// Where the kernels run.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, NoUninit)]
pub enum ThrongBackend {
    /// On a hardware GPU where that is faster, or else on the CPU. No driver is loaded until a call is worth it.
    Auto = 0,
    /// On the CPU. No graphics driver is loaded.
    Cpu = 1,
    /// On the best GPU, even a software one.
    Gpu = 2,
}

/// Where a simulation runs now.
#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
pub struct ThrongMachine {
    /// `sizeof(ThrongMachine)`, which the caller sets.
    pub struct_size: u32,
    /// The CPU or the GPU.
    pub backend: ThrongBackend,
    pub threads: u32,
    /// The GPU is emulated.
    pub is_software: u32,
    /// The GPU's name, if one is in use.
    pub adapter: [c_char; 256],
}

/// Why the kernels run on the CPU.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::CheckedBitPattern, NoUninit)]
pub enum ThrongFaultKind {
    /// Nothing has gone wrong.
    None = 0,
    NoAdapter = 1,
    SmallLimits = 2,
    WrongAnswer = 3,
    Validation = 4,
    OutOfMemory = 5,
    DeviceLost = 6,
    Timeout = 7,
    Driver = 8,
    Aborted = 9,
}

/// A fault of the GPU.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongFault {
    pub kind: ThrongFaultKind,
    pub message: [c_char; 252],
}

/// Chooses the threads: 0 for a pool that simulations share, with one for each core; 1 for the caller alone; or up to
/// 1,024 for a pool of its own.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_threads(sim: ThrongSim, count: u32) -> ThrongResult {
    guard(|| adjust(sim, |sim| executor(count).map(|executor| sim.set_executor(executor))))
}

/// Chooses where the kernels run. `THRONG_BACKEND_GPU` is refused if there is no GPU.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_backend(sim: ThrongSim, backend: Choice<ThrongBackend>) -> ThrongResult {
    guard(|| adjust(sim, |sim| Ok(sim.set_backend(backend.get()?.into())?)))
}

/// Reads the threads and the backend.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_machine(sim: ThrongSim, machine: Out<ThrongMachine>) -> ThrongResult {
    guard(|| {
        let read = query(sim, |sim| {
            Ok(ThrongMachine {
                struct_size: 0,
                backend: if sim.backend() == Backend::Gpu { ThrongBackend::Gpu } else { ThrongBackend::Cpu },
                threads: sim.executor().thread_count() as u32,
                is_software: sim.gpu_adapter().is_some_and(|adapter| adapter.is_software).into(),
                adapter: inline_text(sim.gpu_adapter().map_or("", |adapter| &adapter.name)),
            })
        });
        machine.set_growable(read?, "machine")
    })
}

/// Tells once why the kernels have fallen back to the CPU, or why `THRONG_BACKEND_AUTO` took no GPU.
#[unsafe(no_mangle)]
pub extern "C" fn throng_take_gpu_fault(sim: ThrongSim, fault: Out<ThrongFault>) -> ThrongResult {
    guard(|| {
        let fault = fault.slot("fault")?;
        let (kind, message) = match adjust(sim, |sim| Ok(sim.take_gpu_fault()))? {
            Some(fault) => {
                let known = FAULTS.iter().find(|(_, kind)| *kind == fault.kind());
                (known.map_or(ThrongFaultKind::Driver, |known| known.0), fault.to_string())
            }
            None => (ThrongFaultKind::None, String::new()),
        };
        fault.set(ThrongFault { kind, message: inline_text(&message) });
        Ok(())
    })
}

/// Makes the GPU fail now, to test a game. It is refused if no GPU is in use.
#[unsafe(no_mangle)]
pub extern "C" fn throng_inject_gpu_fault(sim: ThrongSim, kind: Choice<ThrongFaultKind>) -> ThrongResult {
    guard(|| {
        let kind = kind.get()?;
        let (_, kind) =
            FAULTS.into_iter().find(|it| it.0 == kind).ok_or_else(|| Failure::invalid("that is no fault"))?;
        let is_done = adjust(sim, |sim| Ok(sim.inject_gpu_fault(kind)))?;
        is_done.then_some(()).ok_or_else(|| Failure::new(ThrongResult::Unavailable, "no GPU is in use"))
    })
}

const FAULTS: [(ThrongFaultKind, FaultKind); 9] = [
    (ThrongFaultKind::NoAdapter, FaultKind::NoAdapter),
    (ThrongFaultKind::SmallLimits, FaultKind::SmallLimits),
    (ThrongFaultKind::WrongAnswer, FaultKind::WrongAnswer),
    (ThrongFaultKind::Validation, FaultKind::Validation),
    (ThrongFaultKind::OutOfMemory, FaultKind::OutOfMemory),
    (ThrongFaultKind::DeviceLost, FaultKind::DeviceLost),
    (ThrongFaultKind::Timeout, FaultKind::Timeout),
    (ThrongFaultKind::Driver, FaultKind::Driver),
    (ThrongFaultKind::Aborted, FaultKind::Aborted),
];

pub(super) fn executor(threads: u32) -> Result<Executor> {
    Ok(if threads == 0 { Executor::shared() } else { Executor::threads(threads as usize) }?)
}

/// Takes a simulation that was loaded off rayon's global pool, whose threads would outlive the library.
pub(super) fn share_threads(sim: &mut Simulation) -> Result<()> {
    executor(0).map(|executor| sim.set_executor(executor))
}

impl From<ThrongBackend> for Backend {
    fn from(backend: ThrongBackend) -> Backend {
        match backend {
            ThrongBackend::Auto => Backend::Auto,
            ThrongBackend::Cpu => Backend::Cpu,
            ThrongBackend::Gpu => Backend::Gpu,
        }
    }
}
