//! Walking costs within a chunk of usual ground, without a flood. This decides results.
//!
//! A breadth-first wave over rows of bits takes a few vector operations for each step. With four moves it gives the cost
//! itself. With eight, a second wave that also steps diagonally tells how many corners can be cut: a walk of `n4` straight
//! steps or `n8` of any kind has about `n4 - n8` diagonals. That is exact on open ground and in a maze, and near it between.

use std::array::from_fn;

use multiversion::multiversion;
use smallvec::SmallVec;
use throng_shaders::distance::FAR;

use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::grid::{BitRows, CHUNK_SIDE};
use crate::base::{STEP_COST, step_cost};
use crate::world::nav::NavChunk;

pub(super) type Costs = SmallVec<[u32; 16]>;

/// What a walk of `straight_steps` costs, if diagonals shorten it to `any_steps`.
pub(crate) fn walk_cost(straight_steps: u32, any_steps: u32) -> u32 {
    let diagonal = step_cost(STEP_COST, [0; 4], Dir::between(Dir::EAST, Dir::SOUTH));
    any_steps * u32::from(STEP_COST) + (straight_steps - any_steps) * (diagonal - u32::from(STEP_COST))
}

/// What it costs to go so far on open ground.
pub(crate) fn open_cost(moves: Moves, (dx, dy): (i32, i32)) -> u32 {
    let (across, down) = (dx.unsigned_abs(), dy.unsigned_abs());
    walk_cost(across + down, if moves == Moves::Four { across + down } else { across.max(down) })
}

/// Whether the walks begin where a wave starts, or end there. Only fences make that matter.
#[derive(Clone, Copy, Debug)]
pub(super) enum WaveWalks {
    FromStarts,
    ToStarts,
}

/// Where a wave can go.
trait Floor {
    /// The tiles that it can enter by a step in a straight direction.
    fn entered_by(&self, dir: Dir) -> &BitRows;
}

impl Floor for BitRows {
    #[inline(always)]
    fn entered_by(&self, _: Dir) -> &BitRows {
        self
    }
}

impl Floor for [BitRows; 4] {
    #[inline(always)]
    fn entered_by(&self, dir: Dir) -> &BitRows {
        &self[dir.index() % 4]
    }
}

/// The cost between the nearest of `starts` and each of `ends`, or [`FAR`]. An end is a tile's index, or none to skip it.
pub(super) fn costs(chunk: &NavChunk, moves: Moves, walks: WaveWalks, starts: &BitRows, ends: &[Option<u16>]) -> Costs {
    if !chunk.has_fences() {
        return costs_on(&chunk.open, moves, starts, ends);
    }
    let sources = match walks {
        WaveWalks::FromStarts => chunk.ways_in(),
        WaveWalks::ToStarts => &chunk.ways,
    };
    let entered_by = |dir: Dir| {
        let row = |row: &[u8; CHUNK_SIDE]| {
            (0..CHUNK_SIDE).fold(0, |bits, x| bits | u32::from(Dirs(row[x]).has(dir.opposite())) << x)
        };
        from_fn(|y| row(&sources.as_chunks().0[y]))
    };
    costs_on::<[BitRows; 4]>(&from_fn(|dir| entered_by(Dir::new(dir as u8))), moves, starts, ends)
}

fn costs_on<F: Floor>(open: &F, moves: Moves, starts: &BitRows, ends: &[Option<u16>]) -> Costs {
    let straight = steps(open, starts, ends, false);
    let any = if moves == Moves::Four { straight.clone() } else { steps(open, starts, ends, true) };
    straight
        .iter()
        .zip(any)
        .map(|(&straight, any)| if straight == FAR { FAR } else { walk_cost(straight, any) })
        .collect()
}

#[multiversion(targets("x86_64+avx2"))]
fn steps<F: Floor>(open: &F, starts: &BitRows, ends: &[Option<u16>], has_diagonals: bool) -> Costs {
    let (mut steps, mut left, mut reached) = (Costs::from_elem(FAR, ends.len()), [0; CHUNK_SIDE], *starts);
    let place = |end: u16| (usize::from(end) / CHUNK_SIDE, 1 << (usize::from(end) % CHUNK_SIDE));
    ends.iter().flatten().map(|&end| place(end)).for_each(|(y, bit)| left[y] |= bit);
    for wave in 0.. {
        if !is_empty(&from_fn(|y| left[y] & reached[y])) {
            for (steps, end) in steps.iter_mut().zip(ends) {
                if end.map(place).is_some_and(|(y, bit)| left[y] & reached[y] & bit != 0) {
                    *steps = wave;
                }
            }
            left = from_fn(|y| left[y] & !reached[y]);
        }
        let (across, down) = (spread_across(&reached, open), spread_down(&reached, open));
        let mut next: BitRows = from_fn(|y| across[y] | down[y]);
        if has_diagonals {
            // A diagonal needs both tiles beside it.
            let (first, second) = (spread_down(&across, open), spread_across(&down, open));
            next = from_fn(|y| next[y] | first[y] & second[y]);
        }
        if is_empty(&left) || is_empty(&from_fn(|y| next[y] & !reached[y])) {
            break;
        }
        reached = from_fn(|y| reached[y] | next[y]);
    }
    steps
}

#[inline(always)]
fn is_empty(rows: &BitRows) -> bool {
    rows.iter().fold(0, |any, row| any | row) == 0
}

#[inline(always)]
fn spread_across(rows: &BitRows, open: &impl Floor) -> BitRows {
    from_fn(|y| rows[y] << 1 & open.entered_by(Dir::EAST)[y] | rows[y] >> 1 & open.entered_by(Dir::WEST)[y])
}

#[inline(always)]
fn spread_down(rows: &BitRows, open: &impl Floor) -> BitRows {
    let mut padded = [0; CHUNK_SIDE + 2];
    padded[1..=CHUNK_SIDE].copy_from_slice(rows);
    from_fn(|y| padded[y] & open.entered_by(Dir::SOUTH)[y] | padded[y + 2] & open.entered_by(Dir::NORTH)[y])
}

#[cfg(test)]
mod tests {
    use throng_jobs::{Executor, Work};
    use throng_shaders::distance::{FloodInput, RectDomain, UNREACHED, WasteLimits};

    use super::*;
    use crate::base::grid::CHUNK_TILES;
    use crate::base::hash;

    #[test]
    fn waves_agree_with_a_flood() {
        for (seed, moves) in (0..60).flat_map(|seed| [(seed, Moves::Four), (seed, Moves::Eight)]) {
            let is_open =
                |x: usize, y: usize| (x, y) == (9, 20) || hash::words([seed, x as u64, y as u64]) % 100 >= seed / 2;
            let open: BitRows = from_fn(|y| (0..CHUNK_SIDE).fold(0, |row, x| row | u32::from(is_open(x, y)) << x));
            let ends: Vec<_> = (0..CHUNK_TILES as u16).map(Some).collect();
            let found = costs_on(&open, moves, &from_fn(|y| u32::from(y == 20) << 9), &ends);

            let weight = |x, y| is_open(x, y).then_some(STEP_COST);
            let domain = RectDomain::new(32, 32, moves == Moves::Eight, weight);
            let ends = vec![domain.node(9, 20)];
            let flood = FloodInput::new(domain, ends, WasteLimits { tie: 0, fair: 0 }).with_distances();
            for (&found, exact) in found.iter().zip(flood.on_cpu().finish(&Executor::serial()).distances[0]) {
                let tolerance = if moves == Moves::Four || seed < 2 { 0 } else { exact / 5 + 24 };
                assert_eq!(found == FAR, exact == UNREACHED);
                assert!(found == FAR || u64::from(found).abs_diff(exact) <= tolerance, "{found} for {exact}");
            }
        }
    }
}
