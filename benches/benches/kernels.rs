//! Each kernel on the CPU and on the GPU, from the call to the result in memory.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;
use std::{array, mem};

use criterion::{BatchSize, Bencher, BenchmarkId, Criterion, Throughput};
use throng_baselines::kernels::WASTE_LIMITS;
use throng_jobs::{Deferred, Executor, Work};
use throng_primitives::random::Rng;
use throng_primitives::{CHUNK_TILES, STEP_COST};
use throng_shaders::congestion::{COUNTER_BITS, CongestionInput, CongestionOutput, Tariff, Weights};
use throng_shaders::distance::{FloodInput, RectDomain};
use throng_shaders::labels::Joins;
use throng_shaders::{Backend, Compute};

/// A world of 1024 by 1024 tiles.
const CHUNK_COUNT: usize = 1024;
const TILE_COUNT: usize = CHUNK_COUNT * CHUNK_TILES;

struct KernelBench {
    criterion: Criterion,
    backends: Vec<Compute>,
}

impl KernelBench {
    /// Times `routine` on each backend. Its rate is in `element_count`s: tiles or keys.
    fn run(&mut self, name: &str, element_count: usize, mut routine: impl FnMut(&mut Bencher<'_>, &Compute)) {
        let mut group = self.criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(element_count as u64));
        for compute in &self.backends {
            let backend = match compute.adapter() {
                Some(adapter) if adapter.is_software => format!("software gpu: {}", adapter.name),
                Some(adapter) => format!("gpu: {}", adapter.name),
                None => "cpu".to_owned(),
            };
            group.bench_with_input(BenchmarkId::from_parameter(backend), compute, &mut routine);
            assert_eq!(compute.take_fault(), None, "the CPU was timed in place of the GPU");
        }
    }
}

/// A word with one bit in eight set.
fn sparse_bits(rng: &mut Rng) -> u64 {
    rng.next_u64() & rng.next_u64() & rng.next_u64()
}

/// A chunk with four rectangular buildings.
fn streets(rng: &mut Rng) -> [u32; 32] {
    let mut open = [u32::MAX; 32];
    for _ in 0..4 {
        let walls = ((1 << (4 + rng.below(8))) - 1) << rng.below(32);
        let (top, height) = (rng.below(32) as usize, 4 + rng.below(8) as usize);
        open.iter_mut().skip(top).take(height).for_each(|row| *row &= !walls);
    }
    open
}

fn scattered_walls(rng: &mut Rng) -> [u32; 32] {
    array::from_fn(|_| !sparse_bits(rng) as u32)
}

fn labels(bench: &mut KernelBench, rng: &mut Rng, executor: &Executor) {
    for (name, open) in [("streets", streets as fn(&mut _) -> _), ("scattered", scattered_walls)] {
        let chunk = |_| Joins { open: open(rng), east: [u32::MAX; 32], south: [u32::MAX; 32] };
        let chunks: Vec<_> = (0..CHUNK_COUNT).map(chunk).collect();
        bench.run(&format!("labels/{name}"), TILE_COUNT, |bencher, compute| {
            bencher.iter(|| compute.label(executor, &chunks));
        });
    }
}

fn sort(bench: &mut KernelBench, rng: &mut Rng, executor: &Executor) {
    for key_count in [100_000, 1_000_000] {
        // Tiles in order, each moved a little, as agents are between two sorts.
        let key = |index| (index * TILE_COUNT / key_count) as u32 ^ rng.below(256);
        let mut keys: Vec<_> = (0..key_count).map(key).collect();
        bench.run(&format!("sort/{key_count}"), key_count, |bencher, compute| {
            bencher.iter(|| {
                let sorted = compute.sort(mem::take(&mut keys)).finish(executor);
                keys = sorted.keys;
                sorted.order
            });
        });
    }
}

fn congestion(bench: &mut KernelBench, rng: &mut Rng, executor: &Executor) {
    let occupied = (0..CHUNK_COUNT).map(|_| array::from_fn(|_| sparse_bits(rng))).collect();
    let classic = CongestionInput::Classic { occupied, unit: 1 };
    let averaged = CongestionInput::Averaged {
        traffic: Arc::new((0..CHUNK_COUNT).map(|_| array::from_fn(|_| rng.below(1 << (5 * COUNTER_BITS)))).collect()),
        lanes: vec![Default::default(); CHUNK_COUNT],
        previous: vec![[[1000; CHUNK_TILES]; 5]; CHUNK_COUNT].into(),
        sources: (0..CHUNK_COUNT as u32).collect(),
        weights: Weights {
            keep: 60_000,
            gain: 300,
            wide: Tariff::new([200, 70, 0, 0, 0]),
            cap: 200,
            ..Weights::default()
        },
    };
    for (name, input) in [("classic", classic), ("averaged", averaged)] {
        let mut spare = CongestionOutput::default();
        bench.run(&format!("congestion/{name}"), TILE_COUNT, |bencher, compute| {
            let update = |input| spare = compute.congestion(input, mem::take(&mut spare)).finish(executor);
            bencher.iter_batched(|| input.clone(), update, BatchSize::PerIteration);
        });
    }
}

fn distance(bench: &mut KernelBench, rng: &mut Rng, executor: &Executor) {
    let open: Vec<_> = (0..CHUNK_COUNT).map(|_| streets(rng)).collect();
    let is_open = |x: usize, y: usize| x == y || open[y / 32 * 32 + x / 32][y % 32] >> (x % 32) & 1 != 0;
    let prices = (0..CHUNK_COUNT).map(|_| array::from_fn(|_| (rng.next_u32() & 0x0707_0707).to_le_bytes()));
    let prices = Arc::new(prices.collect::<Vec<_>>());
    for (name, has_diagonals) in [("four", false), ("eight", true)] {
        let city = RectDomain::new(1024, 1024, has_diagonals, |x, y| is_open(x, y).then_some(STEP_COST));
        let city = city.with_prices(prices.clone());
        let input = |goal| {
            FloodInput::new(city.clone(), (0..32).map(|x| city.node(goal + x, goal + x)).collect(), WASTE_LIMITS)
        };
        for goal_count in [1, 4] {
            let inputs: Vec<_> = (0..goal_count).map(|goal| input(200 * (goal + 1))).collect();
            bench.run(&format!("distance/{name}/{goal_count}"), goal_count * TILE_COUNT, |bencher, compute| {
                bencher.iter(|| {
                    let mut floods = Deferred::new();
                    inputs.iter().for_each(|input| floods.request(compute.distance(input.clone()), 0));
                    floods.publish(executor, 0, |field| drop(black_box(field)));
                });
            });
        }
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(20).warm_up_time(Duration::from_secs(1)).configure_from_args();
    let open = |backend| Compute::new(backend).inspect_err(|error| println!("{backend} skipped: {error}")).ok();
    let mut bench =
        KernelBench { criterion, backends: [Backend::Cpu, Backend::Gpu].into_iter().filter_map(open).collect() };
    for kernel in [labels, sort, congestion, distance] {
        kernel(&mut bench, &mut Rng::new(1), &Executor::global());
    }
    bench.criterion.final_summary();
}
