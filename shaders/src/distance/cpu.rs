//! A flood on the CPU, in slices: first the distances from its ends, then each page's flow cells.

use std::array;

use throng_jobs::{Executor, Work};
use throng_primitives::CHUNK_TILES;

use super::rank::HaloedPage;
use super::relax::{DistanceWord, RowSweep};
use super::{FloodDomain, FloodInput, FloodLink, FloodNode, FloodOutput, UNREACHED, WasteLimits, flow_cell};
use crate::cpu::CpuFallback;
use crate::shape::CallShape;
use crate::{KernelKind, KernelTask};

/// Beyond this, the next chunk's distances might not fit 32 bits. Only a vast maze of costly ground gets so far.
pub(crate) const NARROW_LIMIT: u32 = u32::FAR / 2;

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
    Narrow(RowSweep<u32>),
    /// A distance has passed [`NARROW_LIMIT`], so the flood has begun again in 64 bits.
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
        if let FloodStage::New = stage {
            *stage = FloodStage::Narrow(started(domain, ends));
        }
        if let FloodStage::Narrow(sweep) = stage
            && !do_slice(sweep, (domain, *limits), flow_cells, (executor, ticks_left), NARROW_LIMIT)
        {
            *stage = FloodStage::Wide(started(domain, ends));
        }
        if let FloodStage::Wide(sweep) = stage {
            do_slice(sweep, (domain, *limits), flow_cells, (executor, ticks_left), u64::FAR);
        }
    }

    fn finish(mut self, executor: &Executor) -> FloodOutput<B> {
        self.advance(executor, 1);
        let Self { input, stage, mut flow_cells, links, distances } = self;
        let (links, distances) = match &stage {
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
pub struct PageFlood(RowSweep<u32>);

impl PageFlood {
    /// The flow cells towards `ends`. Neither links nor the ends themselves are marked.
    pub fn run(&mut self, domain: &impl FloodDomain, ends: &[FloodNode], limits: WasteLimits) -> [u16; CHUNK_TILES] {
        self.0.start(domain, ends);
        while self.0.advance(domain).is_some() {}
        HaloedPage::rank(domain, &self.0, 0, limits)
    }

    /// The distance of a tile in the last run, or [`FAR`](super::FAR).
    #[inline]
    pub fn distance(&self, local: usize) -> u32 {
        self.0.distance(FloodNode::new(0, local))
    }
}

fn started<D: DistanceWord + Default>(domain: &impl FloodDomain, ends: &[FloodNode]) -> RowSweep<D> {
    let mut sweep = RowSweep::default();
    sweep.start(domain, ends);
    sweep
}

/// Does one slice. Returns false, and stops, if a distance passes `limit`.
fn do_slice<D: DistanceWord>(
    sweep: &mut RowSweep<D>,
    (domain, limits): (&impl FloodDomain, WasteLimits),
    flow_cells: &mut flow_cell::PackedCells,
    (executor, ticks_left): (&Executor, u32),
    limit: D,
) -> bool {
    // Reaching a page takes about as long as ranking it.
    let steps_left =
        |sweep: &RowSweep<D>, flow_cells: &flow_cell::PackedCells| sweep.reached_pages() + flow_cells.page_count();
    let (total, done) = (domain.page_count() * 2, steps_left(sweep, flow_cells));
    let aim = done + (total - done).div_ceil(ticks_left as usize);
    while steps_left(sweep, flow_cells) < aim {
        match sweep.advance(domain) {
            Some(distance) if distance > limit => return false,
            Some(_) => {}
            None => break,
        }
    }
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
    true
}

/// The links that a finished sweep takes, and its distances if they are wanted.
fn links_and_distances<D: DistanceWord, B: FloodDomain>(
    sweep: &RowSweep<D>,
    input: &FloodInput<B>,
) -> (Vec<FloodLink>, Vec<[u64; CHUNK_TILES]>) {
    let pages = 0..input.page_count();
    let is_taken = |link: &FloodLink| {
        let onward = sweep.distance(link.end);
        onward != D::FAR && sweep.distance(link.start) == onward + u32::from(link.cost).into()
    };
    let links = pages.clone().flat_map(|page| input.domain.links_into(page)).filter(is_taken);
    let distance = |node| Some(sweep.distance(node)).filter(|&it| it != D::FAR).map_or(UNREACHED, D::into);
    let kept = pages.filter(|_| input.keeps_distances);
    (links.collect(), kept.map(|page| array::from_fn(|local| distance(FloodNode::new(page, local)))).collect())
}
