//! The sort kernel and its CPU fallback, against a plain version.

use proptest::prelude::*;
use throng_jobs::{Executor, Work};

use super::{CPU, EXECUTORS, LARGE_WORLD, SMALL_WORLDS, check_cpu, noise, on_gpu, seeded, sliced};
use crate::sort::{Sorted, reference};

pub(super) fn expected(keys: &[u32]) -> Sorted {
    Sorted { order: reference::order(keys), keys: keys.to_vec() }
}

pub(super) fn random(seed: u64, count: usize, mask: u32) -> Vec<u32> {
    (0..count).map(|index| noise(seed, index) & mask).collect()
}

fn check_gpu(expected: &Sorted) {
    on_gpu(
        !expected.keys.is_empty(),
        |dispatches| dispatches.sort,
        |gpu| {
            let sorted = sliced(gpu.sort(expected.keys.clone()), &Executor::serial(), 3, 2);
            assert!(sorted == *expected, "the GPU is wrong");
        },
    );
}

fn check(keys: &[u32]) {
    let expected = expected(keys);
    check_cpu(|cpu| cpu.sort(keys.to_vec()), &expected);
    check_gpu(&expected);
}

/// Whole words, typical keys, heavy duplicates, and bits with gaps between them.
fn masks() -> impl Strategy<Value = u32> {
    prop_oneof![Just(u32::MAX), Just(0xf_ffff), 0..8_u32, Just(0x8000_0001), any::<u32>()]
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn random_keys(seed: u64, mask in masks(), common_bits: u32, count in 0..5000_usize) {
        for count in SMALL_WORLDS.map(|world| world.width * world.height).into_iter().chain([count]) {
            check(&random(seed, count, mask).into_iter().map(|key| key | (common_bits & !mask)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn counts_at_the_edges_of_blocks() {
    for count in [2, 256, 4096, 24_000, 32_768, 48_000] {
        for count in count - 1..=count + 1 {
            check(&random(7, count, 0x3f_ffff));
        }
    }
}

#[test]
fn equal_sorted_reversed_and_nearly_sorted_keys() {
    let indices = 0..100_000;
    check(&[u32::MAX; 5000]);
    check(&indices.clone().collect::<Vec<_>>());
    check(&indices.clone().rev().collect::<Vec<_>>());
    check(&indices.map(|index| index * 10 + noise(3, index as usize) % 500).collect::<Vec<_>>());
}

#[test]
fn enough_keys_to_be_split_into_buckets() {
    let count = (1 << 19) + 1;
    let mut outlier = random(3, count, 0x3fff);
    outlier[7] = 1 << 31;
    for keys in [random(1, count, 0xf_ffff), random(2, count, u32::MAX), random(4, count, 0x8100_0000), outlier] {
        let (expected, [_, shuffled, threads]) = (expected(&keys), &*EXECUTORS);
        assert!(sliced(CPU.sort(keys.clone()), shuffled, 23, 20) == expected, "the CPU is wrong in slices");
        assert!(CPU.sort(keys).finish(threads) == expected, "the CPU is wrong");
    }
}

/// So many keys leave the CPU fallback's words room for narrow digits only, and give each lane of the scan many blocks.
#[test]
fn large_world() {
    let keys = random(1, LARGE_WORLD.width * LARGE_WORLD.height, 0x1ff);
    let mut buckets = vec![Vec::new(); 0x200];
    (0..).zip(&keys).for_each(|(index, &key)| buckets[key as usize].push(index));
    let expected = Sorted { order: buckets.concat(), keys };
    assert!(CPU.sort(expected.keys.clone()).finish(&EXECUTORS[2]) == expected, "the CPU is wrong");
    check_gpu(&expected);
}
