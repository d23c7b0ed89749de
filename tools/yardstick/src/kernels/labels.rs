//! The regions within each chunk of a map.

use std::array;
use std::time::Duration;

use throng::Map;
use throng_jobs::Executor;
use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};
use throng_shaders::Compute;
use throng_shaders::labels::{self, Joins, NONE};

use super::{Workload, hash, time};

/// A labelling of a map's first layer, in which floors that share a side are joined.
#[derive(Debug)]
pub struct Labels {
    chunks: Vec<Joins>,
}

impl Labels {
    /// The chunks of a map, by row and then by column.
    pub fn new(map: &Map) -> Labels {
        let corners = |length: u32| (0..length as i32).step_by(CHUNK_SIDE);
        let is_floor = |x, y| map.terrain((x, y)).is_some_and(|terrain| !terrain.is_wall());
        let chunk = |left: i32, top: i32| Joins {
            open: array::from_fn(|y| (0..32).map(|x| u32::from(is_floor(left + x, top + y as i32)) << x).sum()),
            east: [u32::MAX; CHUNK_SIDE],
            south: [u32::MAX; CHUNK_SIDE],
        };
        let row = |top| corners(map.width()).map(move |left| chunk(left, top));
        Labels { chunks: corners(map.height()).flat_map(row).collect() }
    }

    /// The kernel's input.
    pub fn chunks(&self) -> &[Joins] {
        &self.chunks
    }

    fn plain(&self) -> Vec<labels::Labels> {
        self.chunks.iter().map(two_passes).collect()
    }
}

impl Workload for Labels {
    fn input(&self) -> String {
        format!("{} chunks", self.chunks.len())
    }

    fn plain_method(&self) -> &'static str {
        "union-find over tiles"
    }

    fn bytes_moved(&self) -> usize {
        self.chunks.len() * (size_of::<Joins>() + size_of::<labels::Labels>())
    }

    fn time(&mut self, compute: &Compute, executor: &Executor) -> Duration {
        time(|| compute.label(executor, &self.chunks))
    }

    fn time_plain(&mut self) -> Duration {
        time(|| self.plain())
    }

    fn hash(&self, compute: &Compute, executor: &Executor) -> u64 {
        hash(compute.label(executor, &self.chunks))
    }

    fn agrees_with_plain(&self, compute: &Compute, executor: &Executor) -> bool {
        compute.label(executor, &self.chunks) == self.plain()
    }
}

/// Rosenfeld and Pfaltz's two passes. A tile's parent is never higher than the tile, so the second needs no search.
fn two_passes(joins: &Joins) -> labels::Labels {
    let root = |parents: &labels::Labels, mut tile: u16| {
        while parents[usize::from(tile)] != tile {
            tile = parents[usize::from(tile)];
        }
        tile
    };
    let mut parents = [NONE; CHUNK_TILES];
    for y in 0..CHUNK_SIDE {
        for x in (0..CHUNK_SIDE).filter(|x| joins.open[y] >> x & 1 != 0) {
            let tile = y * CHUNK_SIDE + x;
            let west = if x > 0 && joins.east[y] >> (x - 1) & 1 != 0 { parents[tile - 1] } else { NONE };
            let north = if y > 0 && joins.south[y - 1] >> x & 1 != 0 { parents[tile - CHUNK_SIDE] } else { NONE };
            parents[tile] = west.min(north).min(tile as u16);
            if west != north && west != NONE && north != NONE {
                let (one, other) = (root(&parents, west), root(&parents, north));
                parents[usize::from(one.max(other))] = one.min(other);
                parents[tile] = one.min(other);
            }
        }
    }
    for tile in 0..CHUNK_TILES {
        if parents[tile] != NONE {
            parents[tile] = parents[usize::from(parents[tile])];
        }
    }
    parents
}
