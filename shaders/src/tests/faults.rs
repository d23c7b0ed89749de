//! Whatever happens to the device, the result is the same.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use throng_jobs::{Executor, Work};

use super::congestion::{Case, WEIGHTS};
use super::{World, distance, labels, open_gpu, sliced, sort};
use crate::congestion::CongestionOutput;
use crate::connector::{injection, self_test};
use crate::gpu::{CommandRecorder, GpuContext, KernelDevice, Shader, adapter};
use crate::{Backend, BackendError, Compute, Dispatches, Fault, FaultKind};

const WORLD: World = World::new(333, 129);

pub fn context(compute: &Compute) -> &Arc<GpuContext> {
    compute.connector.context.get().unwrap()
}

pub fn device(compute: &Compute) -> &Arc<KernelDevice> {
    &context(compute).device
}

/// Gives the GPU as long as it needs.
pub fn wait(compute: &Compute) {
    device(compute).handles.poll(wgpu::PollType::wait_indefinitely()).unwrap();
}

/// A device as a game would have one.
pub fn games_device(limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let handles = adapter::open(&adapter::best(wgpu::Backends::all()).unwrap(), limits).unwrap();
    (handles.device.clone(), handles.queue().clone())
}

/// Starts every kernel that does not block, lets `meanwhile` happen, and then checks all of them.
pub fn check_kernels(compute: &Compute, meanwhile: impl FnOnce()) {
    let (executor, keys) = (Executor::serial(), sort::random(1, 40_000, 0xf_ffff));
    let sorting = compute.sort(keys.clone());
    let updates = [Case::classic(WORLD, 1, 3, 2), Case::averaged(WORLD, 1, 3, WEIGHTS)]
        .map(|case| (compute.congestion(case.input, CongestionOutput::default()), case.expected));
    let floods = [false, true].map(|has_diagonals| {
        let (input, expected) = distance::Case::random(World::new(70, 60), 1, has_diagonals, 10, 2).solved();
        let flood = (compute.distance(input), expected);
        // So the first is on its way, and the second is not.
        if !has_diagonals {
            compute.submit();
        }
        flood
    });
    meanwhile();
    for (flood, expected) in floods {
        assert!(flood.finish(&executor) == expected);
    }
    assert!(sorting.finish(&executor) == sort::expected(&keys));
    for (update, expected) in updates {
        assert!(sliced(update, &executor, 4, 2) == expected);
    }
    let chunks = labels::random(WORLD, 1, 80, 90);
    assert!(compute.label(&executor, &chunks).into_iter().eq(chunks.iter().map(crate::labels::reference::label_chunk)));
}

/// The one fault that is reported, after checking that the CPU has taken over for good.
pub fn sole_fault(compute: &Compute) -> Fault {
    let fault = compute.take_fault().expect("the fault is reported");
    assert_eq!((compute.backend(), compute.adapter()), (Backend::Cpu, None));
    let dispatches = compute.dispatches();
    check_kernels(compute, || ());
    assert_eq!((compute.take_fault(), compute.dispatches()), (None, dispatches));
    fault
}

/// The fault that follows from recording `bad_call` while good calls are pending.
fn fault_from(compute: &Compute, bad_call: impl FnOnce(&mut CommandRecorder<'_>)) -> Fault {
    check_kernels(compute, || assert!(context(compute).record(bad_call).is_none()));
    assert_eq!(compute.dispatches(), Dispatches::default(), "a failed device was believed");
    sole_fault(compute)
}

#[test]
fn a_device_destroyed_before_a_call_falls_back_and_can_be_replaced() {
    let Some(mut compute) = open_gpu() else { return };
    device(&compute).handles.device.destroy();
    check_kernels(&compute, || ());
    assert_eq!(sole_fault(&compute), Fault::DeviceLost);

    compute.set_backend(Backend::Gpu).unwrap();
    check_kernels(&compute, || ());
    assert_eq!(compute.dispatches(), Dispatches { congestion: 2, labels: 1, sort: 1, distance: 2 });
}

#[test]
fn a_device_destroyed_under_pending_tasks_falls_back() {
    let Some(compute) = open_gpu() else { return };
    check_kernels(&compute, || device(&compute).handles.device.destroy());
    assert_eq!(sole_fault(&compute), Fault::DeviceLost);
}

#[test]
fn a_rejected_dispatch_is_not_read_as_zeros() {
    let Some(compute) = open_gpu() else { return };
    let fault = fault_from(&compute, injection::bad_dispatch);
    assert!(matches!(fault, Fault::Validation(_)), "{fault}");
}

#[test]
fn a_real_lack_of_memory_falls_back() {
    // Some hardware would grant the memory, and find it only when it is used.
    let Some(compute) = open_gpu().filter(|compute| compute.adapter().unwrap().is_software) else { return };
    let raw = &device(&compute).handles.device;
    assert_eq!(fault_from(&compute, |_| drop(injection::vast_texture(raw))), Fault::OutOfMemory);
}

#[test]
fn a_panic_in_a_gpu_call_falls_back() {
    let Some(compute) = open_gpu() else { return };
    assert_eq!(fault_from(&compute, |_| panic!("a broken driver")), Fault::Driver("a broken driver".into()));
}

/// Makes calls until one has timed out.
pub fn time_out(compute: &mut Compute) {
    Arc::get_mut(compute.connector.context.get_mut().unwrap()).unwrap().timeout = Duration::ZERO;
    let keys = sort::random(1, 200_000, u32::MAX);
    let expected = sort::expected(&keys);
    // The GPU may win the race now and then, if this thread is put to sleep.
    for _ in 0..20 {
        assert!(compute.sort(keys.clone()).finish(&Executor::serial()) == expected);
    }
    assert_eq!((compute.take_fault(), compute.backend()), (Some(Fault::Timeout), Backend::Cpu));
    wait(compute);
}

#[test]
fn a_late_answer_falls_back_and_its_device_is_not_used_again() {
    let Some(mut compute) = open_gpu() else { return };
    time_out(&mut compute);
    let hung = device(&compute).clone();
    compute.set_backend(Backend::Gpu).unwrap();
    assert!(!Arc::ptr_eq(&hung, device(&compute)));
}

#[test]
fn an_aborted_submission_is_not_read_as_zeros_or_as_an_older_answer() {
    let Some(mut compute) = open_gpu() else { return };
    for warm_ups in [0, 2] {
        compute.set_backend(Backend::Gpu).unwrap();
        let sort = |seed| {
            let keys = sort::random(seed, 5000, 0xffff);
            assert!(compute.sort(keys.clone()).finish(&Executor::serial()) == sort::expected(&keys));
        };
        (0..warm_ups).for_each(sort);
        context(&compute).abort_next_submission();
        sort(7);
        assert_eq!((sole_fault(&compute), compute.dispatches().sort), (Fault::Aborted, warm_ups));
    }
}

#[test]
fn a_call_does_not_rely_on_what_an_aborted_submission_left_resident() {
    let Some(compute) = open_gpu() else { return };
    let (input, expected) = distance::Case::random(World::new(70, 60), 1, true, 10, 2).solved();
    // Nobody waits for the call that uploads the terrain.
    drop(compute.distance(input.clone()));
    context(&compute).abort_next_submission();
    compute.submit();
    assert!(compute.distance(input).finish(&Executor::serial()) == expected);
    assert_eq!((sole_fault(&compute), compute.dispatches().distance), (Fault::Aborted, 0));
}

#[test]
fn an_aborted_upload_for_the_game_to_draw_from_is_reported() {
    let Some(mut compute) = open_gpu() else { return };
    let (raw, queue) = games_device(wgpu::Limits::default());
    compute.lend(raw, queue).unwrap();
    let list = Arc::new(vec![1_u32, 2, 3]);
    context(&compute).abort_next_submission();
    drop(compute.share(&list));
    wait(&compute);
    assert!(compute.share(&list).is_none());
    assert_eq!(sole_fault(&compute), Fault::Aborted);
}

#[test]
fn inputs_beyond_the_limits_are_split_or_left_to_the_cpu() {
    let Some(mut compute) = open_gpu() else { return };
    let (raw, queue) = games_device(wgpu::Limits { max_storage_buffer_binding_size: 32 << 10, ..Default::default() });
    compute.lend(raw, queue).unwrap();
    check_kernels(&compute, || ());
    assert_eq!(
        (compute.take_fault(), compute.dispatches()),
        (None, Dispatches { congestion: 2, labels: 1, sort: 0, distance: 1 })
    );

    let (raw, queue) = games_device(wgpu::Limits { max_compute_workgroups_per_dimension: 256, ..Default::default() });
    compute.lend(raw, queue).unwrap();
    let chunks = labels::random(World::new(32, 32 * 300), 1, 80, 90);
    assert!(
        compute
            .label(&Executor::serial(), &chunks)
            .into_iter()
            .eq(chunks.iter().map(crate::labels::reference::label_chunk))
    );
    assert_eq!((compute.take_fault(), compute.dispatches().labels), (None, 2));
}

#[test]
fn the_stated_limits_are_enough_and_less_is_refused_by_name() {
    let Some(mut compute) = open_gpu() else { return };
    let least = wgpu::Limits {
        max_compute_invocations_per_workgroup: 256,
        max_compute_workgroup_size_x: 256,
        max_compute_workgroup_storage_size: 14 << 10,
        max_compute_workgroups_per_dimension: 256,
        max_storage_buffers_per_shader_stage: 8,
        max_storage_buffer_binding_size: 32 << 10,
        max_buffer_size: 32 << 10,
        ..wgpu::Limits::default()
    };
    let first = device(&compute).clone();
    let (raw, queue) = games_device(wgpu::Limits { max_storage_buffers_per_shader_stage: 7, ..least.clone() });
    let fault = Fault::SmallLimits { name: "max_storage_buffers_per_shader_stage", needed: 8, allowed: 7 };
    assert_eq!(compute.lend(raw, queue), Err(BackendError::Unusable(fault)));
    assert!(Arc::ptr_eq(&first, device(&compute)) && compute.backend() == Backend::Gpu);

    let (raw, queue) = games_device(least);
    compute.lend(raw, queue).unwrap();
    check_kernels(&compute, || ());
    assert_eq!(compute.take_fault(), None);
}

#[test]
fn the_self_test_finds_a_mistake_in_any_shader() {
    let Some(compute) = open_gpu() else { return };
    let mistakes = [
        (Shader::CongestionAveraged, "congestion", "0xffffu", "0xfffeu"),
        (Shader::CongestionClassic, "congestion", "vec4(3u)", "vec4(4u)"),
        (Shader::DistanceRank, "distance", "waste < least_waste", "waste <= least_waste"),
        (Shader::DistanceRelax, "distance", "tile.y, dir ^ 2u", "tile.y, dir"),
        (Shader::DistanceSeed, "distance", "lane.x < arrayLength", "lane.x + 1u < arrayLength"),
        (Shader::Labels, "labels", "MAX_ROUNDS = 20u", "MAX_ROUNDS = 1u"),
        (Shader::Receipt, "", "= chain.serial", "= chain.serial.yx"),
        (Shader::SortCount, "sort", "place < end", "place < end - 1u"),
        (Shader::SortScan, "sort", "[block][value] = earlier", "[block][value] = count"),
        // Still a sort, but not a stable one.
        (Shader::SortScatter, "sort", "& (own_bit - 1u)", "& ~(own_bit - 1u) & ~own_bit"),
    ];
    assert_eq!(mistakes.map(|mistake| mistake.0), Shader::ALL);
    for (faulty, kernel, right, wrong) in mistakes {
        let source = |shader: Shader| match shader.source() {
            source if shader == faulty => source.replace(right, wrong).into(),
            source => source.into(),
        };
        let handles = device(&compute).handles.clone();
        let refusal = self_test::run(&KernelDevice::with_sources(handles, source).unwrap());
        let fault = if faulty == Shader::Receipt { Fault::Aborted } else { Fault::WrongAnswer(kernel) };
        assert_eq!(refusal, Err(fault), "{faulty:?}");
    }
    assert_eq!((compute.take_fault(), compute.dispatches()), (None, Dispatches::default()));
}

#[test]
fn every_injected_fault_falls_back_and_is_reported_once() {
    let Some(mut compute) = open_gpu() else { return };
    for &kind in FaultKind::ALL {
        compute.set_backend(Backend::Gpu).unwrap();
        check_kernels(&compute, || assert!(compute.inject_fault(kind)));
        assert!(!compute.inject_fault(kind));
        assert_eq!(sole_fault(&compute).kind(), kind);
    }
    assert_eq!(compute.dispatches(), Dispatches::default(), "a failed device was believed");
}

#[test]
fn a_lent_device_keeps_its_handlers_and_outlives_every_injected_fault() {
    let Some(mut compute) = open_gpu() else { return };
    let (raw, queue) = games_device(wgpu::Limits::default());
    let [errors, losses] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let (error_count, loss_count) = (errors.clone(), losses.clone());
    raw.on_uncaptured_error(Arc::new(move |_| _ = error_count.fetch_add(1, Ordering::Relaxed)));
    raw.set_device_lost_callback(move |_, _| _ = loss_count.fetch_add(1, Ordering::Relaxed));
    let heard = || [&errors, &losses].map(|count| count.load(Ordering::Relaxed));

    compute.lend(raw.clone(), queue).unwrap();
    for &kind in FaultKind::ALL {
        assert!(compute.inject_fault(kind));
        assert_eq!(compute.take_fault().map(|fault| fault.kind()), Some(kind));
        compute.set_backend(Backend::Gpu).unwrap();
    }
    check_kernels(&compute, || ());
    assert_eq!(
        (compute.dispatches(), heard()),
        (Dispatches { congestion: 2, labels: 1, sort: 1, distance: 2 }, [0, 0])
    );

    let usage = wgpu::BufferUsages::empty();
    drop(raw.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false }));
    check_kernels(&compute, || raw.destroy());
    assert_eq!(sole_fault(&compute), Fault::DeviceLost);
    raw.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(heard(), [1, 1]);
    assert_eq!(compute.set_backend(Backend::Gpu), Err(BackendError::Unusable(Fault::DeviceLost)));
}

#[test]
fn auto_says_once_why_it_passes_a_device_over() {
    let Some(mut compute) = open_gpu() else { return };
    let is_software = compute.adapter().unwrap().is_software;
    compute.set_backend(Backend::Cpu).unwrap();
    let (raw, queue) = games_device(wgpu::Limits::downlevel_webgl2_defaults());
    compute.lend(raw, queue).unwrap();
    assert_eq!(compute.take_fault(), None);
    compute.set_backend(Backend::Auto).unwrap();
    assert_eq!(sole_fault(&compute).kind(), if is_software { FaultKind::NoAdapter } else { FaultKind::SmallLimits });
}

#[test]
fn switching_back_keeps_the_pipelines() {
    let Some(mut compute) = open_gpu() else { return };
    let first = device(&compute).clone();
    compute.set_backend(Backend::Cpu).unwrap();
    compute.set_backend(Backend::Gpu).unwrap();
    assert!(Arc::ptr_eq(&first, device(&compute)));
}
