//! The largest connected stretch of floor, from which random tiles are drawn. It decides where agents start.

use rustc_hash::FxHashSet;

use super::description::{ListedDoor, ListedStep};
use super::random::{Purpose, stream};
use crate::base::strong_components::strong_components;
use crate::base::union_find::UnionFind;
use crate::{Map, Rect, Tile};

/// Open tiles side by side in a row.
#[derive(Clone, Copy, Debug)]
struct FloorRun {
    start: Tile,
    len: u32,
}

impl FloorRun {
    fn end(self) -> Tile {
        self.start.offset(self.len as i32, 0)
    }
}

/// Tiles that can all be reached from each other without a key, numbered in their order.
#[derive(Clone, Debug, Default)]
pub(super) struct FloorRegion {
    /// The first tile of each run, and its number.
    pub runs: Vec<(Tile, u32)>,
    pub len: u32,
}

impl FloorRegion {
    /// A diagonal needs both tiles beside it, so four moves connect all that eight do. Links count if they come in
    /// pairs that lead both ways.
    pub fn largest(map: &Map, doors: &[ListedDoor], links: &[ListedStep], fences: &[ListedStep]) -> FloorRegion {
        let fences: FxHashSet<_> = fences.iter().map(|fence| (fence.from, fence.to)).collect();
        let runs = open_runs(map, doors, &fences.iter().flat_map(|&(from, to)| [from, to]).collect());
        let (mut sets, mut one_way) = (UnionFind::new(runs.len()), Vec::new());
        // A tile with a fence is a run by itself, so only the starts of two runs can have one between them.
        touching(&runs, |a, b| match [(a, b), (b, a)].map(|(a, b)| fences.contains(&(runs[a].start, runs[b].start))) {
            [false, false] => sets.unite(a, b),
            [true, true] => {}
            [is_barred, _] => one_way.push(if is_barred { (b, a) } else { (a, b) }),
        });
        let ways: FxHashSet<_> = links.iter().map(|link| (link.from, link.to)).collect();
        for link in links.iter().filter(|link| ways.contains(&(link.to, link.from))) {
            if let (Some(from), Some(to)) = (run_of(&runs, link.from), run_of(&runs, link.to)) {
                sets.unite(from, to);
            }
        }
        let one_way: Vec<_> = one_way.into_iter().map(|(a, b)| (sets.root(a) as u32, sets.root(b) as u32)).collect();
        if !one_way.is_empty() {
            let lowest = strong_components(runs.len(), &one_way);
            lowest.into_iter().enumerate().for_each(|(run, lowest)| sets.unite(run, lowest as usize));
        }

        let mut sizes = vec![0; runs.len()];
        runs.iter().enumerate().for_each(|(index, run)| sizes[sets.root(index)] += run.len);
        let largest = (0..runs.len()).rev().max_by_key(|&root| sizes[root]);
        let mut region = FloorRegion::default();
        for (_, run) in runs.iter().enumerate().filter(|&(index, _)| Some(sets.root(index)) == largest) {
            region.runs.push((run.start, region.len));
            region.len += run.len;
        }
        region
    }

    /// Whether a region that was read from a file numbers tiles of `bounds` from 0 up, each once.
    pub fn is_sound(&self, bounds: Rect) -> bool {
        let ends = self.runs.iter().skip(1).map(|&(_, first)| first).chain([self.len]);
        let is_run = |(&(start, first), end): (&(Tile, u32), u32)| {
            first < end && bounds.contains(start) && end - first - 1 <= bounds.high().x.abs_diff(start.x)
        };
        self.runs.first().map_or(self.len, |&(_, first)| first) == 0
            && self.runs.is_sorted_by(|a, b| a.0 < b.0)
            && self.runs.iter().zip(ends).all(is_run)
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn tile(&self, number: u32) -> Tile {
        let (start, first) = self.runs[self.runs.partition_point(|&(_, first)| first <= number) - 1];
        start.offset((number - first) as i32, 0)
    }

    /// `count` different tiles, by Floyd's sampling algorithm. The region must have that many.
    pub fn sample(&self, count: u32, seed: u64) -> Vec<Tile> {
        let mut taken = vec![0_u64; self.len.div_ceil(64) as usize];
        let mut take = |number: u32| {
            let (word, bit) = (&mut taken[number as usize / 64], 1 << (number % 64));
            (std::mem::replace(word, *word | bit) & bit == 0).then_some(number)
        };
        let draw = |(agent, last): (u32, u32)| {
            let drawn = stream(seed, Purpose::Start, agent, 0).below(last + 1);
            self.tile(take(drawn).or_else(|| take(last)).expect("no earlier draw reached this far"))
        };
        (0..count).zip(self.len - count..self.len).map(draw).collect()
    }
}

/// Each of the `fenced` tiles is a run by itself.
fn open_runs(map: &Map, doors: &[ListedDoor], fenced: &FxHashSet<Tile>) -> Vec<FloorRun> {
    let doors: FxHashSet<Tile> = doors.iter().map(|door| door.at).collect();
    let mut runs: Vec<FloorRun> = Vec::new();
    for (z, y) in (0..map.layers()).flat_map(|z| (0..map.height()).map(move |y| (z, y))) {
        let floor = (0..).zip(map.row(y, z).0).filter(|(_, terrain)| !terrain.is_wall());
        for tile in floor.map(|(x, _)| Tile::new(x, y as i32, z as i32)).filter(|tile| !doors.contains(tile)) {
            match runs.last_mut() {
                Some(run) if run.end() == tile && !fenced.contains(&tile) && !fenced.contains(&run.start) => {
                    run.len += 1
                }
                _ => runs.push(FloorRun { start: tile, len: 1 }),
            }
        }
    }
    runs
}

/// Names each pair of runs that touch.
fn touching(runs: &[FloorRun], mut visit: impl FnMut(usize, usize)) {
    let mut first_above = 0;
    for (index, run) in runs.iter().enumerate() {
        while runs[first_above].end() <= run.start.offset(0, -1) {
            first_above += 1;
        }
        for above in (first_above..).take_while(|&above| runs[above].start < run.end().offset(0, -1)) {
            visit(above, index);
        }
        if index > 0 && runs[index - 1].end() == run.start {
            visit(index - 1, index);
        }
    }
}

fn run_of(runs: &[FloorRun], tile: Tile) -> Option<usize> {
    let index = runs.partition_point(|run| run.end() <= tile);
    runs.get(index).is_some_and(|run| run.start <= tile).then_some(index)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::{Rect, Terrain};

    fn flood(map: &Map, from: Tile) -> BTreeSet<Tile> {
        let (mut reached, mut open) = (BTreeSet::new(), vec![from]);
        while let Some(tile) = open.pop() {
            if map.terrain(tile) == Some(Terrain::FLOOR) && reached.insert(tile) {
                open.extend([(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(dx, dy)| tile.offset(dx, dy)));
            }
        }
        reached
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_full_sample_is_the_largest_flood(width in 1..12, height in 1..12, layers in 1..3, seed: u64) {
            let mut map = Map::new(width as u32, height as u32, layers as u32).unwrap();
            let tiles = Rect::new((0, 0, 0), (width - 1, height - 1, layers - 1)).tiles();
            let mut rng = stream(seed, Purpose::City, 0, 0);
            for tile in tiles.clone().filter(|_| rng.below(5) < 2) {
                map.set_terrain(tile, Terrain::WALL).unwrap();
            }
            let largest = tiles.map(|tile| flood(&map, tile)).min_by_key(|flood| std::cmp::Reverse(flood.len()));
            let region = FloorRegion::largest(&map, &[], &[], &[]);
            let mut sample = region.sample(region.len(), seed);
            sample.sort();
            prop_assert_eq!(sample, Vec::from_iter(largest.unwrap()));
        }
    }
}
