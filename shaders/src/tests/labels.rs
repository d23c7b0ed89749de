//! The labelling kernel and its CPU fallback, against a plain version.

use proptest::prelude::*;
use throng_jobs::Executor;

use super::{CPU, EXECUTORS, LARGE_WORLD, SMALL_WORLDS, World, noise, on_gpu, seeded};
use crate::labels::{Joins, reference};

fn rows(is_set: impl Fn(usize, usize) -> bool) -> [u32; 32] {
    std::array::from_fn(|y| (0..32).map(|x| u32::from(is_set(x, y)) << x).sum())
}

/// Joins are set without regard to walls and edges, where they must not count.
pub(super) fn random(world: World, seed: u64, open_percent: u32, joined_percent: u32) -> Vec<Joins> {
    let chunk = |(left, top)| {
        let word = |x, y| noise(seed, ((top + y) << 16) + left + x);
        Joins {
            open: rows(|x, y| world.index(left + x, top + y).is_some() && word(x, y) % 100 < open_percent),
            east: rows(|x, y| word(x, y) / 100 % 100 < joined_percent),
            south: rows(|x, y| word(x, y) / 10_000 % 100 < joined_percent),
        }
    };
    world.corners().map(chunk).collect()
}

/// A chunk that is all open, and joined only along `path`.
fn along(path: impl Iterator<Item = (usize, usize)>) -> Joins {
    let mut joins = Joins { open: [u32::MAX; 32], ..Joins::default() };
    for &[(x0, y0), (x1, y1)] in path.collect::<Vec<_>>().array_windows() {
        let rows = if y0 == y1 { &mut joins.east } else { &mut joins.south };
        rows[y0.min(y1)] |= 1 << x0.min(x1);
    }
    joins
}

/// Every tile of a chunk, from the outside in.
fn spiral() -> Vec<(usize, usize)> {
    let halo = |low: usize| {
        let high = 31 - low;
        let outward = (low..high).map(move |x| (x, low)).chain((low..high).map(move |y| (high, y)));
        outward.clone().chain(outward.map(|(x, y)| (31 - x, 31 - y)))
    };
    (0..16).flat_map(halo).collect()
}

/// Every tile of a chunk, down one column and up the next.
fn snake() -> Vec<(usize, usize)> {
    (0..32).flat_map(|x| (0..32).map(move |y| (x, if x % 2 == 0 { y } else { 31 - y }))).collect()
}

/// Every tile of a chunk along Hilbert's curve, whose trees merge a few at a time, over many rounds.
fn hilbert() -> Vec<(usize, usize)> {
    [1, 2, 4, 8, 16].into_iter().fold(vec![(0, 0)], |curve, side| {
        let points = curve.iter().copied();
        (points.clone().map(|(x, y)| (y, x)))
            .chain(points.clone().map(|(x, y)| (x, y + side)))
            .chain(points.clone().map(|(x, y)| (x + side, y + side)))
            .chain(points.map(|(x, y)| (2 * side - 1 - y, side - 1 - x)))
            .collect()
    })
}

fn check(chunks: &[Joins]) {
    let expected: Vec<_> = chunks.iter().map(reference::label_chunk).collect();
    for executor in &*EXECUTORS {
        assert!(CPU.label(executor, chunks) == expected, "the CPU is wrong on {executor:?}");
    }
    on_gpu(
        !chunks.is_empty(),
        |dispatches| dispatches.labels,
        |gpu| assert!(gpu.label(&Executor::serial(), chunks) == expected, "the GPU is wrong"),
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn random_worlds(seed: u64, open_percent in 40..110_u32, joined_percent in 40..110_u32) {
        for world in SMALL_WORLDS {
            check(&random(world, seed, open_percent, joined_percent));
        }
    }
}

#[test]
fn rows_that_repeat_the_row_above_or_nearly_do() {
    let world = World::new(1024, 256);
    let stretched = |(seed, joins): (u64, Joins)| {
        let (height, flaw) =
            (2 + seed as usize % 6, |y| u32::from(noise(seed, y).is_multiple_of(8)) << (noise(!seed, y) % 32));
        let stretch = |rows: [u32; 32], shift| std::array::from_fn(|y| rows[y / height] ^ flaw(y + shift));
        Joins { open: stretch(joins.open, 0), east: stretch(joins.east, 32), south: stretch([u32::MAX; 32], 64) }
    };
    check(&(0..).zip(random(world, 1, 70, 85)).map(stretched).collect::<Vec<_>>());
}

#[test]
fn paths_through_every_tile_are_one_region_however_they_are_turned() {
    let mut chunks = Vec::new();
    for path in [spiral(), snake(), hilbert()] {
        for (flip_x, flip_y) in [(0, 0), (31, 0), (0, 31), (31, 31)] {
            chunks.push(along(path.iter().map(|&(x, y)| (x ^ flip_x, y ^ flip_y))));
            chunks.push(along(path.iter().map(|&(x, y)| (y ^ flip_x, x ^ flip_y))));
        }
    }
    assert!(chunks.iter().all(|joins| reference::label_chunk(joins) == [0; 1024]));
    check(&chunks);
}

#[test]
fn extremes() {
    let patterns = [[0; 32], [u32::MAX; 32], rows(|x, y| (x + y) % 2 == 0), rows(|x, y| x % 2 == 0 || y == 31)];
    let with_open = |open| patterns.map(|east| patterns.map(|south| Joins { open, east, south }));
    check(patterns.map(with_open).as_flattened().as_flattened());
}

#[test]
fn large_world() {
    check(&random(LARGE_WORLD, 1, 85, 95));
}
