//! Random worlds, edits and walkers.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng::{Moves, Rect, Terrain, Tile};

use crate::model::{Change, FENCE, HEIGHT, MUD, Stroke, WIDTH, Walker};

/// Half of all coordinates are at a chunk's border.
pub fn tiles() -> impl Strategy<Value = Tile> + Clone {
    let coordinate = |side: i32| prop_oneof![2 => 0..side, 1 => 30..34, 1 => 62..66];
    (coordinate(WIDTH), coordinate(HEIGHT), prop::bool::weighted(0.2)).prop_map(|(x, y, z)| Tile::new(x, y, z.into()))
}

fn changes() -> impl Strategy<Value = Change> {
    prop_oneof![
        8 => Just(Change::Terrain(Terrain::WALL)),
        4 => prop::sample::select(&[Terrain::FLOOR, MUD, FENCE]).prop_map(Change::Terrain),
        2 => prop::sample::select(&[1, 2, 7, 255]).prop_map(Change::Cost),
        1 => any::<bool>().prop_map(Change::Door),
        1 => any::<bool>().prop_map(Change::Mark),
        2 => (0..3u8).prop_map(Change::Paint),
    ]
}

/// Thin walls and one-way edges, mostly built and sometimes removed.
pub fn fences() -> impl Strategy<Value = Change> {
    let side = prop::sample::select(&[(1, 0), (0, 1), (-1, 0), (0, -1)]);
    (side, prop::bool::weighted(0.85), prop::bool::weighted(0.4)).prop_map(|(side, bars, is_both_ways)| {
        if is_both_ways { Change::ThinWall(side, bars) } else { Change::Fence(side, bars) }
    })
}

pub fn strokes() -> impl Strategy<Value = Stroke> {
    strokes_of(changes)
}

/// More than half are of fences.
pub fn fenced_strokes() -> impl Strategy<Value = Stroke> {
    strokes_of(|| prop_oneof![2 => fences(), 1 => changes()])
}

fn strokes_of<S: Strategy<Value = Change> + 'static>(changes: fn() -> S) -> impl Strategy<Value = Stroke> {
    let area = |reach: std::ops::Range<i32>, other: std::ops::Range<i32>| {
        (tiles(), reach, other, any::<bool>()).prop_map(|(middle, a, b, is_turned)| {
            let (dx, dy) = if is_turned { (b, a) } else { (a, b) };
            Rect::new(middle.offset(-dx, -dy), middle.offset(dx, dy))
        })
    };
    let shape = prop_oneof![area(0..1, 0..1), area(0..1, 0..90), area(0..8, 0..8)];
    prop_oneof![
        12 => (shape, changes()).prop_map(|(area, change)| Stroke::Fill(area, change)),
        2 => (area(0..30, 0..30), changes(), any::<u32>()).prop_map(|(area, change, bits)| Stroke::Scatter(area, change, bits)),
        2 => (tiles(), tiles(), prop_oneof![1..4u8, 1..=255u8]).prop_map(|(from, to, cost)| Stroke::Link(from, to, cost)),
        1 => (tiles(), 1..9u8).prop_map(|(foot, cost)| Stroke::Stairs(foot, cost)),
        1 => Just(Stroke::RemoveFirstLink),
    ]
}

pub fn moves() -> impl Strategy<Value = Moves> {
    prop::sample::select(&[Moves::Four, Moves::Eight])
}

pub fn walkers() -> impl Strategy<Value = Walker> {
    (prop_oneof![Just(1), 1..=4u8], prop_oneof![3 => Just(1), 1 => 2..5u8], any::<bool>(), any::<bool>())
        .prop_map(|(size, floor_cost, breaches, has_key)| Walker { size, floor_cost, breaches, has_key })
}

pub fn config() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(48);
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}
