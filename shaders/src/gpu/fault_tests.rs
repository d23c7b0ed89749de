//! Whatever happens to the device, the result is the same.

use std::sync::Arc;
use std::time::Duration;

use throng_jobs::{Executor, Work};

use super::device::Device;
use super::link::best_adapter;
use super::{Flight, Recorder, Shader};
use crate::congestion::Output;
use crate::tests::congestion::{Case, WEIGHTS};
use crate::tests::{World, labels, open_gpu, sliced, sort};
use crate::{Backend, Compute, Dispatches, Fault};

const WORLD: World = World::new(333, 129);

fn device(compute: &Compute) -> &Arc<Device> {
    compute.link.device.as_ref().unwrap()
}

/// Starts every kernel that does not block, lets `meanwhile` happen, and then checks all of them.
fn check_kernels(compute: &Compute, meanwhile: impl FnOnce()) {
    let (executor, keys) = (Executor::serial(), sort::random(1, 40_000, 0xf_ffff));
    let sorting = compute.sort(keys.clone());
    let updates = [Case::classic(WORLD, 1, 3, 2), Case::averaged(WORLD, 1, 3, WEIGHTS)]
        .map(|case| (compute.congestion(case.input, Output::default()), case.expected));
    meanwhile();
    assert!(sorting.finish(&executor) == sort::naive(&keys));
    for (update, expected) in updates {
        assert!(sliced(update, &executor, 4, 2) == expected);
    }
    let chunks = labels::random(WORLD, 1, 80, 90);
    assert!(compute.label(&executor, &chunks).into_iter().eq(chunks.iter().map(labels::naive)));
}

/// The one fault that is reported, after checking that the CPU has taken over for good.
fn sole_fault(compute: &Compute) -> Fault {
    let fault = compute.take_fault().expect("the fault is reported");
    assert_eq!((compute.backend(), compute.adapter()), (Backend::Cpu, None));
    let dispatches = compute.dispatches();
    check_kernels(compute, || ());
    assert_eq!((compute.take_fault(), compute.dispatches()), (None, dispatches));
    fault
}

/// The fault that follows from recording `bad_call` while good calls are pending.
fn fault_from(compute: &Compute, bad_call: impl FnOnce(&mut Recorder<'_>)) -> Fault {
    check_kernels(compute, || assert!(Flight::launch(device(compute), bad_call).is_none()));
    assert_eq!(compute.dispatches(), Dispatches::default(), "a failed device was believed");
    sole_fault(compute)
}

#[test]
fn a_device_destroyed_before_a_call_falls_back_and_can_be_replaced() {
    let Some(mut compute) = open_gpu() else { return };
    device(&compute).raw.destroy();
    check_kernels(&compute, || ());
    assert_eq!(sole_fault(&compute), Fault::DeviceLost);

    compute.set_backend(Backend::Gpu).unwrap();
    check_kernels(&compute, || ());
    assert_eq!(compute.dispatches(), Dispatches { congestion: 2, labels: 1, sort: 1 });
}

#[test]
fn a_device_destroyed_under_pending_tasks_falls_back() {
    let Some(compute) = open_gpu() else { return };
    check_kernels(&compute, || device(&compute).raw.destroy());
    assert_eq!(sole_fault(&compute), Fault::DeviceLost);
}

#[test]
fn a_rejected_dispatch_is_not_read_as_zeros() {
    let Some(compute) = open_gpu() else { return };
    let fault = fault_from(&compute, |recorder| {
        let too_small = recorder.zeroed::<u32>(1);
        recorder.dispatch(Shader::Labels, &[&too_small, &too_small], 1);
        recorder.read_back(&too_small);
    });
    assert!(matches!(fault, Fault::Validation(_)), "{fault}");
}

#[test]
fn a_panic_in_a_gpu_call_falls_back() {
    let Some(compute) = open_gpu() else { return };
    assert_eq!(fault_from(&compute, |_| panic!("a broken driver")), Fault::Driver("a broken driver".into()));
}

#[test]
fn a_late_answer_falls_back() {
    let Some(mut compute) = open_gpu() else { return };
    Arc::get_mut(compute.link.device.as_mut().unwrap()).unwrap().patience = Duration::ZERO;
    let keys = sort::random(1, 200_000, u32::MAX);
    let expected = sort::naive(&keys);
    // The GPU may win the race now and then, if this thread is put to sleep.
    for _ in 0..20 {
        assert!(compute.sort(keys.clone()).finish(&Executor::serial()) == expected);
    }
    assert_eq!((compute.take_fault(), compute.backend()), (Some(Fault::Timeout), Backend::Cpu));
    device(&compute).raw.poll(wgpu::PollType::wait_indefinitely()).unwrap();
}

#[test]
fn inputs_beyond_the_limits_are_split_or_left_to_the_twin() {
    let Some(mut compute) = open_gpu() else { return };
    let small_bindings = wgpu::Limits { max_storage_buffer_binding_size: 32 << 10, ..wgpu::Limits::default() };
    let few_workgroups = wgpu::Limits { max_compute_workgroups_per_dimension: 7, ..wgpu::Limits::default() };
    for limits in [small_bindings, few_workgroups] {
        let device = Device::open(&best_adapter().unwrap(), limits, compute.link.reports.clone());
        compute.link.device = Some(Arc::new(device.unwrap()));
        check_kernels(&compute, || ());
    }
    assert_eq!((compute.take_fault(), compute.dispatches()), (None, Dispatches { congestion: 4, labels: 2, sort: 0 }));
}

#[test]
fn switching_back_keeps_the_pipelines() {
    let Some(mut compute) = open_gpu() else { return };
    let first = device(&compute).clone();
    compute.set_backend(Backend::Cpu).unwrap();
    compute.set_backend(Backend::Gpu).unwrap();
    assert!(Arc::ptr_eq(&first, device(&compute)));
}
