//! A game gets back the device that it lent, and hears of whatever its own callbacks do.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use throng_jobs::{Executor, Work};

use super::faults::{device, games_device, time_out};
use super::{open_gpu, sort};
use crate::{Backend, Compute, FaultKind};

fn on_lent_device() -> Option<(Compute, wgpu::Device, wgpu::Queue)> {
    let mut compute = open_gpu()?;
    let (raw, queue) = games_device(wgpu::Limits::default());
    compute.lend(raw.clone(), queue.clone()).unwrap();
    Some((compute, raw, queue))
}

/// Has a sort run the callback: in its submission, or else in its wait.
fn sort_around(compute: &Compute, is_in_submission: bool, callback: impl FnOnce() + Send + 'static) {
    let keys = sort::random(1, 200_000, u32::MAX);
    let (task, queue) = (compute.sort(keys.clone()), device(compute).handles.queue());
    if !is_in_submission {
        compute.submit();
    }
    queue.on_submitted_work_done(callback);
    assert!(task.finish(&Executor::serial()) == sort::expected(&keys));
    // In case the GPU was so quick that the sort never had to look for its answer.
    drop(compute.sort(keys).finish(&Executor::serial()));
}

#[test]
fn an_error_in_the_games_callback_is_the_games() {
    let Some((compute, raw, _)) = on_lent_device() else { return };
    let errors = Arc::new(AtomicUsize::new(0));
    let count = errors.clone();
    raw.on_uncaptured_error(Arc::new(move |_| _ = count.fetch_add(1, Ordering::Relaxed)));
    for is_in_submission in [false, true] {
        let (raw, usage) = (raw.clone(), wgpu::BufferUsages::empty());
        let useless = wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false };
        sort_around(&compute, is_in_submission, move || drop(raw.create_buffer(&useless)));
    }
    assert_eq!((errors.load(Ordering::Relaxed), compute.take_fault(), compute.dispatches().sort), (2, None, 4));
}

#[test]
fn a_panic_in_the_games_callback_reaches_the_game() {
    let Some((mut compute, ..)) = on_lent_device() else { return };
    for is_in_submission in [false, true] {
        compute.set_backend(Backend::Gpu).unwrap();
        let sort = || sort_around(&compute, is_in_submission, || panic!("the game's own"));
        assert_eq!(catch_unwind(AssertUnwindSafe(sort)).unwrap_err().downcast_ref(), Some(&"the game's own"));
        assert_eq!(compute.take_fault().map(|fault| fault.kind()), Some(FaultKind::Driver));
    }
}

#[test]
fn a_lent_device_is_let_go_even_after_a_timeout() {
    let Some((mut compute, raw, queue)) = on_lent_device() else { return };
    let token = Arc::new(());
    let held_by_device = token.clone();
    raw.on_uncaptured_error(Arc::new(move |_| drop(held_by_device.clone())));
    time_out(&mut compute);
    drop((compute, raw, queue));
    assert_eq!(Arc::strong_count(&token), 1);
}
