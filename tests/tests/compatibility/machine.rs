//! Threads, the backend and tuning, none of which changes a result.

use std::sync::Arc;
use std::time::Duration;

use throng::gpu::{KernelKind, ParseBackendError};
use throng::tuning::{AgentUpkeep, Scheduling, Upkeep};
use throng::{Agent, Backend, Executor, Goal, PoolError, Simulation, rayon};

use crate::{Result, settle};

fn play(executor: Executor, tune: fn(&mut Simulation) -> Result) -> Result<Simulation> {
    let builder = Simulation::builder(32, 32).route_budget(64).route_memory(1 << 20);
    let mut sim = builder.executor(executor).backend(Backend::Cpu).build()?;
    tune(&mut sim)?;
    sim.spawn_all(vec![Agent::near((3, 3)).order(Goal::tile((25, 25))); 20])?;
    settle(&mut sim);
    Ok(sim)
}

#[test]
fn every_machine_gives_one_result() -> Result {
    let mut plain = play(Executor::serial(), |_| Ok(()))?;
    let pool = Executor::pool(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(2).build()?));
    let tuned = play(pool, |sim| {
        sim.set_scheduling(Scheduling::Dealt);
        sim.set_agent_upkeep(AgentUpkeep::new().resort_steps(4).queries_before_sort(0));
        sim.set_upkeep(Upkeep::new().budget(Duration::from_micros(250)))?;
        Ok(sim.set_backend("auto".parse()?)?)
    })?;
    assert_eq!((tuned.state_hash(), tuned.executor().thread_count()), (plain.state_hash(), 2));

    assert_eq!((plain.backend(), plain.take_gpu_fault(), plain.gpu_adapter()), (Backend::Cpu, None, None));
    assert_eq!((plain.gpu_dispatches().distance, plain.gpu_transfers().submissions), (0, 0));
    assert!(KernelKind::ALL.iter().all(|&kernel| plain.kernel_times(kernel).gpu_host.mean().is_none()));
    assert!(plain.timings().iter().len() > 0 && plain.upkeep_counters().repairs == 0);
    assert!(matches!("abacus".parse::<Backend>(), Err(ParseBackendError { .. })));
    assert_eq!(Executor::threads(0).err(), Some(PoolError::ThreadCount(0)));
    Ok(())
}

/// The calls that need a device have only to compile here.
#[cfg(feature = "gpu")]
const _: fn(throng::wgpu::Device, throng::wgpu::Queue) -> Result<u64> = |device, queue| {
    let mut sim = Simulation::builder(32, 32).gpu_device(device.clone(), queue.clone()).build()?;
    sim.set_gpu_device(device, queue)?;
    sim.inject_gpu_fault(throng::gpu::FaultKind::DeviceLost);
    let prices: throng::gpu::GpuPrices = sim.gpu_prices().ok_or("the device is not in use")?;
    Ok(prices.page_table().offset + prices.pages().offset + u64::from(prices.chunks()[0]))
};
