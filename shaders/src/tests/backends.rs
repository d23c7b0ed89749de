//! Choosing a backend, and tasks that outlive the choice.

use throng_jobs::{Executor, Work};

use super::{open_gpu, sort};
use crate::cpu::StepsLeft;
use crate::{Backend, Compute, Dispatches};

#[test]
fn names_round_pass() {
    for backend in [Backend::Auto, Backend::Cpu, Backend::Gpu] {
        assert_eq!(backend.to_string().parse(), Ok(backend));
    }
    let error = "tpu".parse::<Backend>().unwrap_err();
    assert_eq!(error.to_string(), "unknown backend `tpu`: expected `auto`, `cpu` or `gpu`");
}

#[test]
fn compute_and_tasks_cross_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<(
        Compute,
        crate::sort::SortTask,
        crate::congestion::CongestionTask,
        crate::distance::FloodTask<crate::distance::RectDomain>,
    )>();
}

#[test]
fn slices_are_even_and_end_on_time() {
    let mut steps_left = StepsLeft::new(10);
    assert_eq!([4, 3, 2, 1, 1].map(|ticks_left| steps_left.take_share(ticks_left)), [0..3, 3..6, 6..8, 8..10, 10..10]);
}

#[test]
fn auto_passes_over_software_adapters() {
    let compute = Compute::new(Backend::Auto).unwrap();
    assert!(compute.adapter().is_none_or(|adapter| !adapter.is_software));
}

#[test]
#[cfg(not(feature = "gpu"))]
fn without_the_feature_the_gpu_is_refused() {
    let mut compute = Compute::new(Backend::Auto).unwrap();
    assert_eq!(compute.set_backend(Backend::Gpu), Err(crate::BackendError::NotBuilt));
    assert_eq!(compute.backend(), Backend::Cpu);
}

#[test]
fn tasks_finish_where_they_began_and_only_gpu_work_counts() {
    let Some(mut compute) = open_gpu() else { return };
    let (executor, keys) = (Executor::serial(), sort::random(1, 5000, u32::MAX));
    let mut tasks = Vec::new();
    for backend in [Backend::Gpu, Backend::Cpu, Backend::Gpu, Backend::Cpu] {
        compute.set_backend(backend).unwrap();
        assert_eq!(compute.backend(), backend);
        tasks.push(compute.sort(keys.clone()));
        tasks.iter_mut().for_each(|task| task.advance(&executor, 9));
    }
    compute.set_backend(Backend::Gpu).unwrap();
    assert!(compute.label(&executor, &[]).is_empty());
    drop(compute.sort(keys.clone()));
    for task in tasks.into_iter().rev() {
        assert!(task.finish(&executor) == sort::expected(&keys));
    }
    assert_eq!(compute.dispatches(), Dispatches { sort: 2, ..Dispatches::default() });
    assert_eq!(compute.take_fault(), None);

    let is_software = compute.adapter().unwrap().is_software;
    compute.set_backend(Backend::Auto).unwrap();
    assert_eq!(compute.backend(), if is_software { Backend::Cpu } else { Backend::Gpu });
}

#[test]
fn many_threads_share_one_gpu_and_tasks_outlive_it() {
    let Some(compute) = open_gpu() else { return };
    let executor = Executor::threads(4).unwrap();
    let keys = |seed| sort::random(seed as u64, 300, 0xfff);
    executor
        .for_each_index(100, |seed| assert!(compute.sort(keys(seed)).finish(&executor) == sort::expected(&keys(seed))));
    assert_eq!((compute.dispatches().sort, compute.take_fault()), (100, None));

    let sort_and_close = |compute: Compute| compute.sort(keys(0));
    let task = sort_and_close(compute);
    assert!(task.finish(&executor) == sort::expected(&keys(0)));
}
