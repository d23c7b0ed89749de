//! A flood on the CPU, in slices: first the distances from its ends, then each page's flow cells.

use std::array;

use throng_jobs::{Executor, Work};
use throng_primitives::CHUNK_TILES;

use super::rank::{HaloedPage, RankedDistance};
use super::relax::{DistanceWord, Overflow, RowSweep};
use super::{FAR, FloodDomain, FloodInput, FloodLink, FloodNode, FloodOutput, UNREACHED, WasteLimits, flow_cell};
use crate::cpu::CpuFallback;
use crate::shape::CallShape;
use crate::{KernelKind, KernelTask};

/// Pages are ranked in groups of this many: enough to be worth all threads, and few enough for the cache.
const RANKED_AT_ONCE: usize = 128;

/// A resumable flood.
#[derive(Debug)]
pub struct Flood<B> {
    pub(super) input: FloodInput<B>,
    pub(super) stage: FloodStage,
    pub(super) flow_cells: flow_cell::PackedCells,
    pub(super) links: Vec<FloodLink>,
    pub(super) distances: Vec<[u64; CHUNK_TILES]>,
}

#[derive(Debug)]
pub(super) enum FloodStage {
    New,
    Short(RowSweep<u16>),
    /// A chunk has fences, very costly ground or a long maze.
    Narrow(RowSweep<u32>),
    /// Only a vast maze of costly ground gets so far.
    Wide(RowSweep<u64>),
    /// The GPU has given the result.
    #[cfg(feature = "gpu")]
    Answered,
}

impl<B: FloodDomain> Flood<B> {
    pub(crate) fn new(input: FloodInput<B>) -> Self {
        let flow_cells = flow_cell::PackedCells::with_capacity(input.domain.has_diagonals(), input.page_count());
        Self { input, stage: FloodStage::New, flow_cells, links: Vec::new(), distances: Vec::new() }
    }
}

impl<B: FloodDomain> FloodInput<B> {
    /// Starts the flood on the CPU, with no [`Compute`](crate::Compute) and no clock. That suits a few pages.
    pub fn on_cpu(self) -> KernelTask<Flood<B>> {
        KernelTask::untimed(Flood::new(self))
    }
}

impl<B: FloodDomain> CpuFallback for Flood<B> {
    fn shape(&self) -> CallShape {
        CallShape { kind: KernelKind::Distance, size: self.input.page_count(), is_awaited: self.input.is_awaited }
    }
}

impl<B: FloodDomain> Work for Flood<B> {
    type Output = FloodOutput<B>;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let Self { input: FloodInput { domain, ends, limits, .. }, stage, flow_cells, .. } = self;
        let (flood, slice) = ((&*domain, *limits), (executor, ticks_left));
        if let FloodStage::New = stage {
            *stage = FloodStage::Short(started(domain, ends));
        }
        if let FloodStage::Short(sweep) = stage
            && do_slice(sweep, flood, flow_cells, slice).is_err()
        {
            *stage = FloodStage::Narrow(started(domain, ends));
        }
        if let FloodStage::Narrow(sweep) = stage
            && do_slice(sweep, flood, flow_cells, slice).is_err()
        {
            *stage = FloodStage::Wide(started(domain, ends));
        }
        if let FloodStage::Wide(sweep) = stage {
            do_slice(sweep, flood, flow_cells, slice).expect("64 bits hold any world's distances");
        }
    }

    fn finish(mut self, executor: &Executor) -> FloodOutput<B> {
        self.advance(executor, 1);
        let Self { input, stage, mut flow_cells, links, distances } = self;
        let (links, distances) = match &stage {
            FloodStage::Short(sweep) => links_and_distances(sweep, &input),
            FloodStage::Narrow(sweep) => links_and_distances(sweep, &input),
            FloodStage::Wide(sweep) => links_and_distances(sweep, &input),
            _ => (links, distances),
        };
        links.iter().for_each(|link| flow_cells.set(link.start, flow_cell::LINK));
        input.ends.iter().for_each(|&end| flow_cells.set(end, flow_cell::END));
        FloodOutput { domain: input.domain, flow_cells, links, distances }
    }
}

/// Floods domains of one page, one after another in the same memory.
#[derive(Debug, Default)]
pub struct PageFlood {
    short: RowSweep<u16>,
    narrow: RowSweep<u32>,
    is_narrow: bool,
}

impl PageFlood {
    /// The flow cells towards `ends`. Neither links nor the ends themselves are marked.
    pub fn run(&mut self, domain: &impl FloodDomain, ends: &[FloodNode], limits: WasteLimits) -> [u16; CHUNK_TILES] {
        fn flood<D: RankedDistance>(
            sweep: &mut RowSweep<D>,
            (domain, ends, limits): (&impl FloodDomain, &[FloodNode], WasteLimits),
        ) -> Result<[u16; CHUNK_TILES], Overflow> {
            sweep.start(domain, ends);
            while sweep.advance(domain)? {}
            Ok(HaloedPage::rank(domain, sweep, 0, limits))
        }
        let cells = flood(&mut self.short, (domain, ends, limits));
        self.is_narrow = cells.is_err();
        cells.or_else(|Overflow| flood(&mut self.narrow, (domain, ends, limits))).expect("32 bits hold one page")
    }

    /// The distance of a tile in the last run, or [`FAR`].
    #[inline]
    pub fn distance(&self, local: usize) -> u32 {
        let node = FloodNode::new(0, local);
        (if self.is_narrow { self.narrow.distance(node) } else { self.short.distance(node) }).min(FAR.into()) as u32
    }
}

fn started<D: DistanceWord>(domain: &impl FloodDomain, ends: &[FloodNode]) -> RowSweep<D> {
    let mut sweep = RowSweep::default();
    sweep.start(domain, ends);
    sweep
}

fn do_slice<D: RankedDistance>(
    sweep: &mut RowSweep<D>,
    (domain, limits): (&impl FloodDomain, WasteLimits),
    flow_cells: &mut flow_cell::PackedCells,
    (executor, ticks_left): (&Executor, u32),
) -> Result<(), Overflow> {
    // Reaching a page takes about as long as ranking it.
    let steps_left =
        |sweep: &RowSweep<D>, flow_cells: &flow_cell::PackedCells| sweep.reached_pages() + flow_cells.page_count();
    let (total, done) = (domain.page_count() * 2, steps_left(sweep, flow_cells));
    let aim = done + (total - done).div_ceil(ticks_left as usize);
    while steps_left(sweep, flow_cells) < aim && sweep.advance(domain)? {}
    let last = aim.saturating_sub(sweep.reached_pages()).min(domain.page_count());
    for first in (flow_cells.page_count()..last).step_by(RANKED_AT_ONCE) {
        let (count, rank) =
            (RANKED_AT_ONCE.min(last - first), |offset| HaloedPage::rank(domain, sweep, first + offset, limits));
        if count < RANKED_AT_ONCE {
            (0..count).for_each(|offset| flow_cells.push(&rank(offset)));
        } else {
            executor.map(count, rank).iter().for_each(|page| flow_cells.push(page));
        }
    }
    Ok(())
}

/// The links that a finished sweep takes, and its distances if they are wanted.
fn links_and_distances<D: DistanceWord, B: FloodDomain>(
    sweep: &RowSweep<D>,
    input: &FloodInput<B>,
) -> (Vec<FloodLink>, Vec<[u64; CHUNK_TILES]>) {
    let pages = 0..input.page_count();
    let is_taken = |link: &FloodLink| {
        let onward = sweep.distance(link.end);
        onward != UNREACHED && sweep.distance(link.start) == onward + u64::from(link.cost)
    };
    let links = pages.clone().flat_map(|page| input.domain.links_into(page)).filter(is_taken);
    let kept = pages.filter(|_| input.keeps_distances);
    (links.collect(), kept.map(|page| array::from_fn(|local| sweep.distance(FloodNode::new(page, local)))).collect())
}
