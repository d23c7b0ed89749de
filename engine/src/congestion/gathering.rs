//! Turns the traffic counters that an update has taken, and the walls around them, into the kernel's input. It is done in
//! slices, which only evens out the ticks.

use std::sync::Arc;

use throng_jobs::{Executor, Work};
use throng_shaders::congestion::{CongestionInput, Lanes, RunningAverages, SparseTraffic, Weights};

use super::lanes::WallsAround;
use crate::agents::occupancy::TrafficCounters;

#[derive(Debug)]
pub(super) struct Gathering {
    counters: std::vec::IntoIter<TrafficCounters>,
    /// Empty if there are no lanes.
    walls: std::vec::IntoIter<WallsAround>,
    traffic: SparseTraffic,
    lanes: Vec<Lanes>,
    previous: RunningAverages,
    sources: Vec<u32>,
    weights: Weights,
}

impl Gathering {
    /// `sources` has each chunk's index in `previous`.
    pub fn new(
        counters: Vec<TrafficCounters>,
        walls: Vec<WallsAround>,
        (previous, sources): (RunningAverages, Vec<u32>),
        weights: Weights,
    ) -> Gathering {
        let (traffic, lanes) = (SparseTraffic::default(), Vec::with_capacity(counters.len()));
        Gathering {
            counters: counters.into_iter(),
            walls: walls.into_iter(),
            traffic,
            lanes,
            previous,
            sources,
            weights,
        }
    }
}

impl Work for Gathering {
    type Output = CongestionInput;

    fn advance(&mut self, _: &Executor, ticks_left: u32) {
        let count = self.counters.len().div_ceil(ticks_left as usize);
        for counters in self.counters.by_ref().take(count) {
            self.traffic.push(&counters.read());
            self.lanes.push(self.walls.next().map(|walls| walls.lanes()).unwrap_or_default());
        }
    }

    fn finish(mut self, executor: &Executor) -> CongestionInput {
        self.advance(executor, 1);
        let Gathering { traffic, lanes, previous, sources, weights, .. } = self;
        CongestionInput::Averaged { traffic: Arc::new(traffic), lanes, previous, sources, weights }
    }
}
