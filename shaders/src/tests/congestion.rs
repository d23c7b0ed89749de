//! The congestion kernel and its CPU fallback, against a plain version.

use std::array;
use std::sync::Arc;

use proptest::prelude::*;
use throng_jobs::{Executor, Work};

use super::{CPU, EXECUTORS, LARGE_WORLD, SMALL_WORLDS, World, check_cpu, noise, on_gpu, seeded, sliced};
use crate::congestion::{
    Averages, CongestionInput, CongestionOutput, Lanes, NO_SOURCE, PricePage, Tariff, Weights, reference,
};

pub(super) const WEIGHTS: Weights = Weights {
    keep: 60_000,
    gain: 300,
    wide: Tariff::new([200, 70, 10, 120, 90]),
    medium: Tariff::new([230, 40, 15, 70, 160]),
    narrow: Tariff::new([250, 30, 20, 50, 30]),
    contraflow: 110,
    floor: 9,
    cap: 200,
};

/// An input, and the output that a plain version gives for it.
pub(super) struct Case {
    pub input: CongestionInput,
    pub expected: CongestionOutput,
}

impl Case {
    fn new(input: CongestionInput, averages: Vec<Averages>, prices: Vec<PricePage>) -> Self {
        let price_sums = prices.iter().map(|page| page.as_flattened().iter().map(|&it| u32::from(it)).sum()).collect();
        Self { input, expected: CongestionOutput { averages: averages.into(), prices: Arc::new(prices), price_sums } }
    }

    /// The oracle works on the whole world, so it also checks the halo.
    pub fn classic(world: World, seed: u64, tiles_per_agent: u32, unit: u8) -> Self {
        let has_agent = |x, y| world.index(x, y).is_some_and(|tile| noise(seed, tile).is_multiple_of(tiles_per_agent));
        let before = |coordinate: usize| coordinate.wrapping_sub(1);
        let row = |left, y| (0..34).map(|x| u64::from(has_agent(before(left + x), before(y))) << x).sum::<u64>();
        // The bits beyond the halo mean nothing.
        let occupied = world.corners().map(|(left, top)| array::from_fn(|y| row(left, top + y) | seed << 34)).collect();
        let prices = world.chunks(|x, y| {
            let near = [(x, y), (before(x), y), (x + 1, y), (x, before(y)), (x, y + 1)];
            let agents = near.into_iter().filter(|&(x, y)| has_agent(x, y)).count();
            [(usize::from(unit) * agents.min(3)).min(255) as u8; 4]
        });
        Self::new(CongestionInput::Classic { occupied, unit }, Vec::new(), prices)
    }

    pub fn averaged(world: World, seed: u64, tiles_per_agent: u32, weights: Weights) -> Self {
        let traffic = world.chunks(|x, y| match world.index(x, y) {
            Some(tile) if noise(seed, tile).is_multiple_of(tiles_per_agent) => noise(!seed, tile),
            _ => 0,
        });
        let old_average = |place| (noise(seed, place) >> (noise(!seed, place) % 32)) as u16;
        let old_chunk =
            |chunk: usize| array::from_fn(|counter| array::from_fn(|i| old_average((chunk * 5 + counter) * 1024 + i)));
        let previous: Vec<Averages> = (0..7).map(old_chunk).collect();
        let source = |chunk| Some(noise(seed, chunk) % 12).filter(|&source| source < 7).unwrap_or(NO_SOURCE);
        let sources: Vec<u32> = (0..traffic.len()).map(source).collect();
        let rows = |set: usize| array::from_fn(|y| noise(seed ^ 1, set * 32 + y));
        let lanes_of = |chunk| Lanes {
            against: array::from_fn(|heading| rows(chunk * 6 + heading)),
            narrow: rows(chunk * 6 + 4),
            medium: rows(chunk * 6 + 5),
        };
        let lanes: Vec<Lanes> = (0..traffic.len()).map(lanes_of).collect();

        let (mut averages, mut prices) = (vec![[[0; 1024]; 5]; traffic.len()], vec![[[0; 4]; 1024]; traffic.len()]);
        for (chunk, traffic) in traffic.iter().enumerate() {
            let previous = previous.get(sources[chunk] as usize).unwrap_or(&[[0; 1024]; 5]);
            reference::update_chunk(
                traffic,
                &lanes[chunk],
                previous,
                weights,
                &mut averages[chunk],
                &mut prices[chunk],
            );
        }
        Self::new(
            CongestionInput::Averaged {
                traffic: Arc::new(traffic.into_iter().collect()),
                lanes,
                previous: previous.into(),
                sources,
                weights,
            },
            averages,
            prices,
        )
    }
}

/// Longer than some inputs and shorter than others, and full of what must not show.
fn dirty_spare() -> CongestionOutput {
    CongestionOutput {
        averages: vec![[[7; 1024]; 5]; 30].into(),
        prices: vec![[[7; 4]; 1024]; 30].into(),
        price_sums: vec![7; 30],
    }
}

fn check_gpu(Case { input, expected }: Case) {
    on_gpu(
        !expected.prices.is_empty(),
        |dispatches| dispatches.congestion,
        |gpu| {
            let output = sliced(gpu.congestion(input, dirty_spare()), &Executor::serial(), 3, 2);
            assert!(output == expected, "the GPU is wrong");
        },
    );
}

fn check(case: Case) {
    check_cpu(|cpu| cpu.congestion(case.input.clone(), dirty_spare()), &case.expected);
    check_gpu(case);
}

/// From a packed crowd to one that leaves most chunks empty.
fn tiles_per_agent() -> impl Strategy<Value = u32> {
    prop_oneof![1..5_u32, Just(3000)]
}

/// Small weights keep prices under the cap, and large ones saturate.
fn weights() -> impl Strategy<Value = Weights> {
    let term = || prop_oneof![1 => Just(0), 4 => 0..100_u16, 2 => any::<u16>(), 1 => Just(u16::MAX)];
    let tariff = move || array::from_fn(|_| term()).prop_map(Tariff::new);
    (any::<u16>(), array::from_fn(|_| term()), [tariff(), tariff(), tariff()], any::<u8>()).prop_map(
        |(keep, [gain, contraflow, floor], [wide, medium, narrow], cap)| Weights {
            keep,
            gain,
            wide,
            medium,
            narrow,
            contraflow,
            floor,
            cap,
        },
    )
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn classic(seed: u64, tiles_per_agent in tiles_per_agent(), unit in prop_oneof![0..2_u8, any::<u8>()]) {
        for world in SMALL_WORLDS {
            check(Case::classic(world, seed, tiles_per_agent, unit));
        }
    }

    #[test]
    fn averaged(seed: u64, tiles_per_agent in tiles_per_agent(), weights in weights()) {
        for world in SMALL_WORLDS {
            check(Case::averaged(world, seed, tiles_per_agent, weights));
        }
    }
}

#[test]
fn each_weight_counts_and_the_sum_saturates_before_the_floor() {
    let saturating = Weights {
        wide: Tariff { opposing: u16::MAX, stalled: u16::MAX, ..WEIGHTS.wide },
        gain: 1041,
        floor: 65_500,
        ..WEIGHTS
    };
    for weights in [WEIGHTS, saturating] {
        check(Case::averaged(SMALL_WORLDS[3], 5, 2, weights));
    }
}

#[test]
fn the_memory_of_a_spare_is_used_again() {
    let (Case { input, .. }, spare) = (Case::averaged(World::new(64, 64), 1, 2, WEIGHTS), dirty_spare());
    let addresses = |output: &CongestionOutput| (output.averages.all().as_ptr(), output.prices.as_ptr());
    let before = addresses(&spare);
    assert_eq!(addresses(&CPU.congestion(input, spare).finish(&Executor::serial())), before);
}

#[test]
#[should_panic(expected = "a source lies beyond")]
fn a_source_beyond_the_previous_averages_panics_at_once() {
    let input = CongestionInput::Averaged {
        traffic: Arc::new([[0; 1024]].into_iter().collect()),
        lanes: vec![Lanes::default()],
        previous: Default::default(),
        sources: vec![0],
        weights: WEIGHTS,
    };
    drop(CPU.congestion(input, CongestionOutput::default()));
}

/// The averages of this world are more than one binding holds.
#[test]
fn large_world() {
    for case in [|| Case::classic(LARGE_WORLD, 1, 4, 3), || Case::averaged(LARGE_WORLD, 1, 4, WEIGHTS)] {
        let case = case();
        let output = CPU.congestion(case.input.clone(), CongestionOutput::default()).finish(&EXECUTORS[2]);
        assert!(output == case.expected, "the CPU is wrong");
        drop(output);
        check_gpu(case);
    }
}
