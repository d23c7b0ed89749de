//! What stays on the GPU is right, and what crosses to it is counted.

use std::sync::Arc;
use std::time::Duration;

use throng_jobs::{Executor, Work};

use super::congestion::{Case as Congestion, WEIGHTS};
use super::distance::Case;
use super::faults::{context, device, wait};
use super::{World, labels, open_gpu, sort};
use crate::call_log::CallCost;
use crate::congestion::{CongestionInput, CongestionOutput, PricePage};
use crate::distance::Flood;
use crate::distance::gpu::chunk_cache::ChunkSlot;
use crate::gpu::PendingCall;
use crate::{Backend, Compute, Dispatches, KernelKind, Transfers};

const WORLD: World = World::new(100, 90);
const SLOT_BYTES: u64 = size_of::<ChunkSlot>() as u64;

fn finish<W: Work>(work: W) -> W::Output {
    work.finish(&Executor::serial())
}

/// How much one of the counts grows during `work`.
fn growth(gpu: &Compute, count: fn(Transfers) -> u64, work: impl FnOnce()) -> u64 {
    let before = count(gpu.transfers());
    work();
    assert_eq!(gpu.take_fault(), None);
    count(gpu.transfers()) - before
}

/// Starts all four kernels and many floods, submits once, and checks them when the GPU has had its time.
fn tick(gpu: &Compute, floods: &[Case]) {
    let (keys, update) = (sort::random(1, 9000, 0xffff), Congestion::averaged(WORLD, 1, 3, WEIGHTS));
    let (sorting, pricing) = (gpu.sort(keys.clone()), gpu.congestion(update.input, CongestionOutput::default()));
    let floods: Vec<_> = floods.iter().map(Case::solved).map(|(input, field)| (gpu.distance(input), field)).collect();
    gpu.submit();
    wait(gpu);
    assert!(finish(sorting) == sort::expected(&keys) && finish(pricing) == update.expected);
    floods.into_iter().for_each(|(task, expected)| assert!(finish(task) == expected));
}

#[test]
fn a_tick_is_one_submission_and_a_warm_one_makes_no_buffer() {
    let Some(gpu) = open_gpu() else { return };
    // Some share their prices, and so their dispatches.
    let prices = Case::random(WORLD, 2, true, 0, 0).prices;
    let mut floods: Vec<_> = (0..7).map(|seed| Case::random(WORLD, seed, seed < 5, 10, 3)).collect();
    floods[1..].iter_mut().for_each(|flood| flood.prices = prices.clone());
    (0..2).for_each(|_| tick(&gpu, &floods));
    assert_eq!(growth(&gpu, |it| it.buffers_created, || (0..3).for_each(|_| tick(&gpu, &floods))), 0);
    gpu.submit();
    let Transfers { submissions, stalls, .. } = gpu.transfers();
    assert_eq!((submissions, stalls), (5, 0));
    assert_eq!(gpu.dispatches(), Dispatches { congestion: 5, labels: 0, sort: 5, distance: 35 });
}

#[test]
fn floods_with_the_same_prices_share_one_pass() {
    let Some(gpu) = open_gpu() else { return };
    let mut case = Case::random(WORLD, 1, true, 10, 3);
    let domain = case.domain();
    let start = |end| {
        case.ends = vec![(end * 9, end)];
        (gpu.distance(case.input(&domain)), case.expected(&domain))
    };
    let floods: Vec<_> = (0..10).map(start).collect();
    context(&gpu).record(crate::distance::gpu::batch::OpenBatches::record_all);
    assert_eq!(context(&gpu).unsent_pass_count(), 1);
    // Those that are abandoned do not harm the others.
    floods.into_iter().step_by(2).for_each(|(task, expected)| assert!(finish(task) == expected));
    assert_eq!((gpu.dispatches().distance, gpu.transfers().submissions), (5, 1));
}

#[test]
fn floods_that_share_a_pass_share_the_wait_for_it() {
    let Some(gpu) = open_gpu() else { return };
    let (case, mut costs) = (Case::random(WORLD, 1, true, 10, 0), [(); 2].map(|()| CallCost::default()));
    let mut floods = [(); 2].map(|()| Flood::new(case.input(&case.domain())));
    let calls = floods.each_ref().map(|flood| PendingCall::launch(context(&gpu), flood).unwrap());
    for ((pending, flood), cost) in calls.into_iter().zip(&mut floods).zip(&mut costs) {
        assert!(pending.wait(flood, cost).is_none());
    }
    assert_eq!((gpu.transfers().stalls, gpu.dispatches().distance), (1, 2));
    assert!(costs[0].host_time > Duration::ZERO && costs[0].host_time == costs[1].host_time, "{costs:?}");
}

#[test]
fn only_new_chunks_are_uploaded_and_old_ones_stay_right() {
    let Some(gpu) = open_gpu() else { return };
    let with_wall =
        |wall: usize| Case::new(WORLD, true, move |x, y| (x != 40 || !(34..35 + wall).contains(&y)).then_some(24));
    let uploads = |case: &Case, domain: &_| {
        growth(
            &gpu,
            |it| it.resident_bytes,
            || assert!(finish(gpu.distance(case.input(domain))) == case.expected(domain)),
        )
    };
    let (first_case, first) = (with_wall(0), with_wall(0).domain());
    assert_eq!([(); 2].map(|()| uploads(&first_case, &first)), [12 * SLOT_BYTES, 0]);
    // Each version is dropped, so that its slot, and perhaps its address, goes to a later one. Then some are kept, so
    // that the chunk cache has to grow.
    let mut kept = Vec::new();
    for wall in 1..24 {
        let (case, mut edited) = (with_wall(wall), first.clone());
        edited.chunks[5] = case.domain().chunks[5].clone();
        assert_eq!(uploads(&case, &edited), SLOT_BYTES);
        kept.extend((wall > 12).then_some((case, edited)));
        assert_eq!(uploads(&first_case, &first), 0, "a rollback finds its chunks");
    }
    assert!(kept.iter().all(|(case, domain)| uploads(case, domain) == 0));
    assert_eq!(gpu.dispatches().distance, 2 + 2 * 23 + 11);
}

#[test]
fn prices_that_change_in_place_are_not_mistaken_for_the_old() {
    let Some(gpu) = open_gpu() else { return };
    let mut case = Case::random(World::new(64, 64), 1, false, 0, 0);
    for price in 0..20 {
        Arc::make_mut(&mut case.prices)[0][..512].fill([price * 9; 4]);
        let (input, expected) = case.solved();
        assert!(finish(gpu.distance(input)) == expected);
    }
    assert_eq!(gpu.dispatches().distance, 20);
}

#[test]
fn averages_and_prices_stay_where_they_were_made() {
    let Some(gpu) = open_gpu() else { return };
    let cpu = Compute::new(Backend::Cpu).unwrap();
    let CongestionInput::Averaged { traffic, lanes, .. } = Congestion::averaged(WORLD, 1, 3, WEIGHTS).input else {
        unreachable!()
    };
    let after = |last: &CongestionOutput| CongestionInput::Averaged {
        traffic: traffic.clone(),
        lanes: lanes.clone(),
        previous: last.averages.clone(),
        sources: vec![0, 1, 2, 7, 8, u32::MAX, u32::MAX, 3, 3, 4, 11, 10],
        weights: WEIGHTS,
    };
    let update = |last: &CongestionOutput, spare| {
        let output = finish(gpu.congestion(after(last), spare));
        assert!(output == finish(cpu.congestion(after(last), CongestionOutput::default())));
        output
    };
    let uploads = |work: &mut dyn FnMut()| growth(&gpu, |it| it.resident_bytes, work);
    let from_cpu = Congestion::averaged(WORLD, 2, 3, WEIGHTS).expected;
    let (mut last, mut spare) = (CongestionOutput::default(), CongestionOutput::default());
    assert_eq!(
        uploads(&mut || last = update(&from_cpu, CongestionOutput::default())),
        size_of_val(&from_cpu.averages.all()[..]) as u64
    );
    let snapshot = last.clone();
    let mut checkpoint_count = 0;
    for _ in 0..40 {
        let read_before = gpu.transfers().read_bytes;
        let mut go_on = || {
            let next = update(&last, std::mem::take(&mut spare));
            spare = std::mem::replace(&mut last, next);
        };
        assert_eq!(uploads(&mut go_on), 0);
        checkpoint_count +=
            u32::from(gpu.transfers().read_bytes - read_before > 2 * size_of_val(&last.prices[..]) as u64);
    }
    assert_eq!(checkpoint_count, 2, "only they bring the averages back");
    assert_eq!(uploads(&mut || last = update(&snapshot, CongestionOutput::default())), 0);

    let mut case = Case::random(WORLD, 1, true, 5, 0);
    case.prices = last.prices.clone();
    let (input, expected) = case.solved();
    assert_eq!(uploads(&mut || assert!(finish(gpu.distance(input.clone())) == expected)), 12 * SLOT_BYTES);
    assert!(gpu.share::<PricePage>(&last.prices).is_none(), "the device is not the game's");
}

#[test]
fn both_sides_are_timed() {
    let Some(mut compute) = open_gpu() else { return };
    let has_clock = device(&compute).handles.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let (floods, chunks) =
        ([0, 1].map(|seed| Case::random(WORLD, seed, true, 10, 0)), labels::random(WORLD, 1, 80, 90));
    for backend in [Backend::Gpu, Backend::Gpu, Backend::Cpu] {
        compute.set_backend(backend).unwrap();
        tick(&compute, &floods);
        compute.label(&Executor::serial(), &chunks);
    }
    for (&kind, (calls, size)) in KernelKind::ALL.iter().zip([(1, 12), (1, 12), (1, 9000), (2, 24)]) {
        let times = compute.times(kind);
        for (tally, ticks) in [(times.cpu, 1), (times.gpu_host, 2), (times.gpu_device, if has_clock { 2 } else { 0 })] {
            assert_eq!((tally.calls, tally.size), (calls * ticks, size * ticks), "{kind}");
            assert_eq!(tally.time > Duration::ZERO, ticks > 0, "{kind}");
        }
    }
}

#[test]
fn auto_tries_both_sides_on_large_calls_only() {
    let Some(mut compute) = open_gpu() else { return };
    // As if the adapter were hardware.
    compute.choice = Backend::Auto;
    for count in [100, 70_000] {
        let keys = sort::random(1, count, 0xff);
        (0..4).for_each(|_| assert!(finish(compute.sort(keys.clone())) == sort::expected(&keys)));
    }
    let times = compute.times(KernelKind::Sort);
    assert_eq!((times.cpu.size, times.gpu_host.size), (4 * 100 + 70_000, 3 * 70_000));
}

#[test]
fn a_flood_in_slices_is_recorded_in_its_first_and_never_waited_for_in_that_tick() {
    let Some(gpu) = open_gpu() else { return };
    let case = Case::new(WORLD, true, |_, _| Some(24));
    let (input, expected) = case.solved();
    gpu.begin_tick(2);
    let [unsliced, mut unsent, mut sent] = [(); 3].map(|()| gpu.distance_in_slices(input.clone()));
    gpu.submit();
    assert_eq!(gpu.transfers(), Transfers::default());
    sent.advance(&Executor::serial(), 1);
    gpu.submit();
    unsent.advance(&Executor::serial(), 1);
    assert!(finish(unsliced) == expected && finish(unsent) == expected);
    gpu.begin_tick(3);
    assert!(finish(sent) == expected);
    assert_eq!((gpu.dispatches().distance, gpu.transfers().same_tick_waits), (1, 0));
    assert!(finish(gpu.distance(input)) == expected);
    assert_eq!((gpu.dispatches().distance, gpu.transfers().same_tick_waits), (2, 1));
}
