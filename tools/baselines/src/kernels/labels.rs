//! The regions within each chunk of a map.

use std::array;
use std::time::Duration;

use throng::Map;
use throng_jobs::Executor;
use throng_primitives::CHUNK_SIDE;
use throng_shaders::Compute;
use throng_shaders::labels::{self, Joins};

use super::{Workload, hash, time};

/// A labelling of a map's first layer, in which floors that share a side are joined.
#[derive(Debug)]
pub struct LabelsWorkload {
    chunks: Vec<Joins>,
}

impl LabelsWorkload {
    /// The chunks of a map, by row and then by column.
    pub fn new(map: &Map) -> LabelsWorkload {
        let corners = |length: u32| (0..length as i32).step_by(CHUNK_SIDE);
        let is_floor = |x, y| map.terrain((x, y)).is_some_and(|terrain| !terrain.is_wall());
        let chunk = |left: i32, top: i32| Joins {
            open: array::from_fn(|y| (0..32).map(|x| u32::from(is_floor(left + x, top + y as i32)) << x).sum()),
            east: [u32::MAX; CHUNK_SIDE],
            south: [u32::MAX; CHUNK_SIDE],
        };
        let row = |top| corners(map.width()).map(move |left| chunk(left, top));
        LabelsWorkload { chunks: corners(map.height()).flat_map(row).collect() }
    }

    /// The kernel's input.
    pub fn chunks(&self) -> &[Joins] {
        &self.chunks
    }

    fn plain(&self) -> Vec<labels::Labels> {
        self.chunks.iter().map(labels::reference::label_chunk).collect()
    }
}

impl Workload for LabelsWorkload {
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
