//! An update of the averaged prices.

use std::sync::Arc;
use std::time::Duration;
use std::{array, mem};

use throng_jobs::{Executor, Work};
use throng_primitives::CHUNK_TILES;
use throng_primitives::random::Lcg;
use throng_shaders::Compute;
use throng_shaders::congestion::{
    Averages, CongestionInput, CongestionOutput, Lanes, PricePage, RunningAverages, SparseTraffic, Tariff, Traffic,
    Weights, reference,
};

use super::{Workload, hash, time};

const WEIGHTS: Weights = Weights {
    keep: 64_000,
    gain: 21,
    wide: Tariff::new([192, 144, 160, 128, 90]),
    medium: Tariff::new([230, 40, 15, 70, 160]),
    narrow: Tariff::new([250, 30, 20, 50, 30]),
    contraflow: 110,
    floor: 2,
    cap: 200,
};

/// An update in which every tile has seen traffic. Both versions write into the memory of their last result.
#[derive(Debug)]
pub struct CongestionWorkload {
    traffic: Vec<Traffic>,
    lanes: Vec<Lanes>,
    /// The same traffic, as the kernel takes it.
    sparse_traffic: Arc<SparseTraffic>,
    previous: RunningAverages,
    spare: CongestionOutput,
    plain_spare: (Vec<Averages>, Vec<PricePage>),
}

impl CongestionWorkload {
    /// Counts and averages at random.
    pub fn new(chunk_count: usize) -> CongestionWorkload {
        let mut random = Lcg::new(1);
        let traffic: Vec<Traffic> = (0..chunk_count).map(|_| array::from_fn(|_| random.next_u32() >> 2)).collect();
        let averages = |_| array::from_fn(|_| array::from_fn(|_| random.below(1 << 14) as u16));
        let previous = (0..chunk_count).map(averages).collect::<Vec<_>>().into();
        let mut rows = || array::from_fn(|_| random.next_u32());
        let lanes = (0..chunk_count)
            .map(|_| Lanes { against: array::from_fn(|_| rows()), narrow: rows(), medium: rows() })
            .collect();
        CongestionWorkload {
            sparse_traffic: Arc::new(traffic.iter().copied().collect()),
            traffic,
            lanes,
            previous,
            spare: CongestionOutput::default(),
            plain_spare: Default::default(),
        }
    }

    fn kernel_input(&self) -> CongestionInput {
        let (previous, sources) = (self.previous.clone(), (0..self.traffic.len() as u32).collect());
        CongestionInput::Averaged {
            traffic: self.sparse_traffic.clone(),
            lanes: self.lanes.clone(),
            previous,
            sources,
            weights: WEIGHTS,
        }
    }

    fn output(&self, compute: &Compute, executor: &Executor) -> CongestionOutput {
        compute.congestion(self.kernel_input(), CongestionOutput::default()).finish(executor)
    }

    fn plain(&self, (mut averages, mut prices): (Vec<Averages>, Vec<PricePage>)) -> (Vec<Averages>, Vec<PricePage>) {
        averages.resize(self.traffic.len(), [[0; CHUNK_TILES]; 5]);
        prices.resize(self.traffic.len(), [[0; 4]; CHUNK_TILES]);
        // A game's weights are not known when it is compiled.
        let (weights, previous) = (std::hint::black_box(WEIGHTS), self.previous.all());
        for (chunk, traffic) in self.traffic.iter().enumerate() {
            reference::update_chunk(
                traffic,
                &self.lanes[chunk],
                &previous[chunk],
                weights,
                &mut averages[chunk],
                &mut prices[chunk],
            );
        }
        (averages, prices)
    }
}

impl Workload for CongestionWorkload {
    fn input(&self) -> String {
        format!("{} chunks", self.traffic.len())
    }

    fn plain_method(&self) -> &'static str {
        "a loop over tiles"
    }

    fn bytes_moved(&self) -> usize {
        self.traffic.len()
            * (size_of::<Traffic>() + size_of::<Lanes>() + 2 * size_of::<Averages>() + size_of::<PricePage>())
    }

    fn time(&mut self, compute: &Compute, executor: &Executor) -> Duration {
        let input = self.kernel_input();
        time(|| self.spare = compute.congestion(input, mem::take(&mut self.spare)).finish(executor))
    }

    fn time_plain(&mut self) -> Duration {
        let spare = mem::take(&mut self.plain_spare);
        time(|| self.plain_spare = self.plain(spare))
    }

    fn hash(&self, compute: &Compute, executor: &Executor) -> u64 {
        let output = self.output(compute, executor);
        hash((output.averages.all(), &output.prices, &output.price_sums))
    }

    fn agrees_with_plain(&self, compute: &Compute, executor: &Executor) -> bool {
        let (output, (averages, prices)) = (self.output(compute, executor), self.plain(Default::default()));
        output.averages.all() == averages && *output.prices == prices
    }
}
