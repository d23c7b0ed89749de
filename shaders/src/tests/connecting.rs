//! The GPU costs nothing until it is wanted, and little once it no longer is.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use throng_jobs::{Executor, Work};

use super::faults::{check_kernels, context, device, games_device, sole_fault, wait};
use super::{GPU, World, distance, sort};
use crate::auto::IDLE_TICKS;
use crate::connector::GpuConnector;
use crate::connector::connection::Connection;
use crate::connector::process::ProcessGpu;
use crate::{Backend, Compute, Fault, FaultKind, lock};

/// A process whose GPU passes for hardware, if there is one.
fn process(can_unwind: bool) -> Option<&'static ProcessGpu> {
    let mut process = ProcessGpu::new();
    (process.can_unwind, process.auto_needs_hardware) = (can_unwind, false);
    GPU.is_some().then(|| &*Box::leak(Box::new(process)))
}

fn start(process: &'static ProcessGpu, backend: Backend) -> Compute {
    let mut compute = Compute::cpu();
    compute.connector = GpuConnector::within(process);
    compute.set_backend(backend).unwrap();
    compute
}

fn sort(compute: &Compute, key_count: usize) {
    let keys = sort::random(1, key_count, 0xff);
    assert!(compute.sort(keys.clone()).finish(&Executor::serial()) == sort::expected(&keys));
}

/// The CPU is measured on the first of two large calls, and the second is worth a GPU.
fn want_gpu(compute: &Compute) {
    (0..2).for_each(|_| sort(compute, 70_000));
}

fn tick_until_connected(compute: &Compute) {
    assert!(!matches!(*lock(&compute.connector.connection), Connection::Deferred), "nothing is connecting");
    while compute.backend() == Backend::Cpu {
        assert_eq!(compute.take_fault(), None);
        thread::sleep(Duration::from_millis(1));
        compute.submit();
    }
}

fn allocated_bytes(compute: &Compute) -> Option<u64> {
    wait(compute);
    device(compute).handles.device.generate_allocator_report().map(|report| report.total_allocated_bytes)
}

#[test]
fn auto_opens_nothing_until_a_call_is_worth_it_and_no_call_waits_for_that() {
    let Some(process) = process(true) else { return };
    let compute = start(process, Backend::Auto);
    for key_count in [100, 100, 100, 70_000] {
        sort(&compute, key_count);
        compute.submit();
        assert!(matches!(*lock(&compute.connector.connection), Connection::Deferred));
    }
    // No device can be opened while this is held.
    let shared = lock(&process.device);
    assert_eq!(shared.strong_count(), 0);
    for _ in 0..3 {
        sort(&compute, 70_000);
        compute.submit();
        assert!(matches!(*lock(&compute.connector.connection), Connection::Opening(_)));
    }
    drop(shared);
    tick_until_connected(&compute);
    sort(&compute, 70_000);
    assert_eq!((compute.dispatches().sort, compute.take_fault()), (1, None));
}

#[test]
fn the_thread_that_opens_the_device_ends_with_its_owner() {
    let Some(process) = process(true) else { return };
    let compute = start(process, Backend::Auto);
    want_gpu(&compute);
    drop(compute);
    // It has been there, and has let go of the device.
    let shared = process.device.try_lock().unwrap();
    assert!(!shared.ptr_eq(&Default::default()) && shared.strong_count() == 0);
}

#[test]
fn a_thread_that_began_a_connection_does_not_end_before_it() {
    let Some(process) = process(true).filter(|_| cfg!(unix)) else { return };
    let begin = move || {
        let compute = start(process, Backend::Auto);
        want_gpu(&compute);
        compute
    };
    let compute = thread::spawn(begin).join().unwrap();
    assert!(matches!(&*lock(&compute.connector.connection), Connection::Opening(thread) if thread.is_done()));
}

#[test]
fn one_device_serves_a_process_and_is_closed_with_its_last_user() {
    let Some(process) = process(true) else { return };
    let (first, second) = (start(process, Backend::Gpu), start(process, Backend::Auto));
    want_gpu(&second);
    tick_until_connected(&second);
    assert!(Arc::ptr_eq(device(&first), device(&second)));
    let shared = Arc::downgrade(device(&first));
    drop(first);
    sort(&second, 70_000);
    assert_eq!((second.dispatches().sort, second.transfers().submissions), (1, 1));
    drop(second);
    assert_eq!(shared.strong_count(), 0);
}

#[test]
fn one_users_fault_leaves_the_others_alone_and_a_lost_device_is_replaced_once() {
    let Some(process) = process(true) else { return };
    let [mut faulty, mut sound] = [(); 2].map(|()| start(process, Backend::Gpu));
    let first = Arc::downgrade(device(&sound));
    for &kind in FaultKind::ALL {
        check_kernels(&sound, || check_kernels(&faulty, || assert!(faulty.inject_fault(kind))));
        assert_eq!((faulty.take_fault().map(|fault| fault.kind()), sound.take_fault()), (Some(kind), None));
        faulty.set_backend(Backend::Gpu).unwrap();
    }
    assert_eq!((faulty.dispatches().sort, sound.dispatches().sort), (0, FaultKind::ALL.len() as u64));

    device(&sound).handles.device.destroy();
    for compute in [&mut faulty, &mut sound] {
        sort(compute, 100);
        assert_eq!(compute.take_fault(), Some(Fault::DeviceLost));
        compute.set_backend(Backend::Gpu).unwrap();
    }
    assert!(Arc::ptr_eq(device(&faulty), device(&sound)) && first.strong_count() == 0);
}

#[test]
fn a_lent_device_is_tested_in_the_ticks_own_submissions() {
    let Some(process) = process(true) else { return };
    let (mut compute, (raw, queue)) = (start(process, Backend::Auto), games_device(wgpu::Limits::default()));
    compute.lend(raw, queue.clone()).unwrap();
    // Whoever next submits or polls runs this.
    let (sender, receiver) = std::sync::mpsc::channel();
    queue.submit([]);
    queue.on_submitted_work_done(move || sender.send(thread::current().id()).unwrap());
    want_gpu(&compute);
    tick_until_connected(&compute);
    assert_eq!(receiver.recv(), Ok(thread::current().id()));
    assert!(lock(&process.device).ptr_eq(&Default::default()), "another device was opened");
}

#[test]
fn drawing_and_injecting_connect_at_once() {
    let Some(process) = process(true) else { return };
    let (mut compute, (raw, queue)) = (start(process, Backend::Auto), games_device(wgpu::Limits::default()));
    assert!(compute.inject_fault(FaultKind::Driver));
    compute.lend(raw, queue).unwrap();
    assert!(compute.share(&Arc::new(vec![1_u32])).is_some());
}

#[test]
fn auto_keeps_off_the_gpu_where_a_panic_would_end_the_game() {
    let Some(process) = process(false) else { return };
    let mut compute = start(process, Backend::Auto);
    assert_eq!(sole_fault(&compute), Fault::NoAdapter);
    let (raw, queue) = games_device(wgpu::Limits::default());
    compute.lend(raw, queue).unwrap();
    assert!(!compute.connector.is_available() && compute.share(&Arc::new(vec![1_u32])).is_none());
    assert_eq!(sole_fault(&compute), Fault::NoAdapter);

    compute.set_backend(Backend::Gpu).unwrap();
    assert_eq!(compute.backend(), Backend::Gpu);
    compute.set_backend(Backend::Auto).unwrap();
    assert_eq!(sole_fault(&compute), Fault::NoAdapter);
}

#[test]
fn buffers_are_freed_when_the_cpu_has_taken_over() {
    let Some(process) = process(true) else { return };
    let mut compute = start(process, Backend::Gpu);
    let Some(at_rest) = allocated_bytes(&compute) else { return };
    let take_overs: [fn(&mut Compute); 3] = [
        |compute| compute.set_backend(Backend::Cpu).unwrap(),
        |compute| {
            compute.set_backend(Backend::Auto).unwrap();
            (0..IDLE_TICKS).for_each(|_| compute.submit());
        },
        |compute| {
            context(compute).fail(Fault::Aborted);
            compute.submit();
        },
    ];
    for take_over in take_overs {
        compute.set_backend(Backend::Gpu).unwrap();
        check_kernels(&compute, || ());
        assert!(allocated_bytes(&compute) > Some(at_rest + (1 << 20)));
        take_over(&mut compute);
        assert_eq!(allocated_bytes(&compute), Some(at_rest));
    }
}

#[test]
fn a_flood_is_resumed_after_the_buffers_are_freed() {
    let Some(process) = process(true) else { return };
    let mut compute = start(process, Backend::Gpu);
    // A corridor that winds to and fro, through far more chunks than a first pass has rounds.
    let is_open = |x, y| y % 8 != 7 || x == if y % 16 == 7 { 127 } else { 0 };
    let mut case = distance::Case::new(World::new(128, 64), false, move |x, y| is_open(x, y).then_some(24));
    case.ends = vec![(0, 0)];
    let (input, expected) = case.solved();
    let flood = compute.distance(input);
    compute.set_backend(Backend::Cpu).unwrap();
    assert!(flood.finish(&Executor::serial()) == expected);
    assert!(compute.transfers().submissions > 1 && compute.dispatches().distance == 1);
}
