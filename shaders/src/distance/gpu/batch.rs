//! Floods that share their dispatches.

use std::array;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use throng_primitives::CHUNK_TILES;

use super::Floods;
use crate::distance::{FloodDomain, FloodInput, FloodLink, FloodNode, WasteLimits, flow_cell};
use crate::gpu::{Block, Recorder, Shader, Trip};

const NONE: u32 = u32::MAX;
pub(crate) const SEED_LANES: usize = 256;

/// Each has twice the rounds of the one before.
const MAX_TRIPS: usize = 4;

/// As `Page` in `common.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PageRecord {
    pub ground: u32,
    pub prices: u32,
    pub dir_count: u32,
    pub first_link: u32,
    pub link_count: u32,
    pub around: [u32; 9],
}

/// As `Link` in `common.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LinkRecord {
    pub start: u32,
    pub end: u32,
    pub cost: u32,
    pub is_taken: u32,
}

/// What the floods of a batch have in common, beside their prices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Style {
    pub has_diagonals: bool,
    pub keeps_distances: bool,
    pub limits: WasteLimits,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub pages: usize,
    pub links: usize,
    pub ends: usize,
}

impl Size {
    pub fn fits(self, recorder: &Recorder<'_>) -> bool {
        self.pages <= recorder.max_workgroups::<[u32; CHUNK_TILES]>()
            && self.links <= recorder.max_bound::<LinkRecord>()
            && self.ends.div_ceil(SEED_LANES) <= recorder.max_workgroups::<[u32; SEED_LANES]>()
    }
}

/// A batch that floods can still join.
#[derive(Debug)]
pub(super) struct Draft {
    batch: Arc<Batch>,
    pages: Vec<PageRecord>,
    links: Vec<LinkRecord>,
    ends: Vec<u32>,
    largest_page_count: usize,
}

#[derive(Debug)]
pub(super) struct Batch {
    prices: Block,
    style: Style,
    blocks: OnceLock<Blocks>,
    trips: [OnceLock<Arc<Trip>>; MAX_TRIPS],
}

/// What a batch keeps on the GPU from one trip to the next.
#[derive(Debug)]
struct Blocks {
    page_count: usize,
    first_rounds: usize,
    /// The atlas as it was, since the context may have freed its own by a later trip.
    grounds: Block,
    pages: Block,
    links: Block,
    nearness: Block,
    /// For the even rounds and the odd.
    due: [Block; 2],
}

impl Draft {
    pub fn new(prices: Block, style: Style) -> Self {
        let (blocks, trips, pages, links, ends, largest_page_count) = Default::default();
        Self { batch: Arc::new(Batch { prices, style, blocks, trips }), pages, links, ends, largest_page_count }
    }

    pub fn accepts(&self, prices: &Block, style: Style, more: Size, recorder: &Recorder<'_>) -> bool {
        let Size { pages, links, ends } = self.size();
        let sum = Size { pages: pages + more.pages, links: links + more.links, ends: ends + more.ends };
        self.batch.prices.is(prices) && self.batch.style == style && sum.fits(recorder)
    }

    /// Adds a flood, and returns the batch and its size before.
    pub fn add<B: FloodDomain>(
        &mut self,
        FloodInput { domain, ends, .. }: &FloodInput<B>,
        slots: &[u32],
        links: &[FloodLink],
        link_counts: &[u32],
    ) -> (Arc<Batch>, Size) {
        let before = self.size();
        let number = |page: usize| (before.pages + page) as u32;
        let node = |node: FloodNode| FloodNode::new(before.pages + node.page(), node.local()).0;
        let mut first_link = before.links as u32;
        for (page, (&ground, &link_count)) in slots.iter().zip(link_counts).enumerate() {
            let around = array::from_fn(|index| match (index as i32 % 3 - 1, index as i32 / 3 - 1) {
                (0, 0) => number(page),
                offset => domain.neighbour(page, offset).map_or(NONE, number),
            });
            let prices = domain.price_index(page).unwrap_or(NONE);
            let dir_count = if domain.has_diagonals() { 8 } else { 4 };
            self.pages.push(PageRecord { ground, prices, dir_count, first_link, link_count, around });
            first_link += link_count;
        }
        self.links.extend(links.iter().map(|link| LinkRecord {
            start: node(link.start),
            end: node(link.end),
            cost: link.cost.into(),
            is_taken: 0,
        }));
        self.ends.extend(ends.iter().copied().map(node));
        self.largest_page_count = self.largest_page_count.max(slots.len());
        (self.batch.clone(), before)
    }

    /// Seeds the floods, and records their first trip.
    pub fn record(self, recorder: &mut Recorder<'_>) {
        let page_count = self.pages.len();
        let blocks = Blocks {
            page_count,
            // A round carries a flood one page further. Corner to corner of a square is twice its side.
            first_rounds: 3 * self.largest_page_count.isqrt() + 6,
            grounds: recorder.store::<Floods>().atlas.block(),
            pages: recorder.upload(&self.pages),
            links: recorder.upload(&self.links),
            nearness: recorder.zeroed::<[u32; CHUNK_TILES]>(page_count),
            due: [(); 2].map(|()| recorder.zeroed::<u32>(page_count)),
        };
        let (ends, workgroup_count) = (recorder.upload(&self.ends), self.ends.len().div_ceil(SEED_LANES));
        recorder.dispatch(Shader::DistanceSeed, &[&blocks.nearness, &blocks.due[0], &ends], workgroup_count);
        self.batch.record(self.batch.blocks.get_or_init(|| blocks), 0, &self.batch.first_trip(), recorder);
    }

    fn size(&self) -> Size {
        Size { pages: self.pages.len(), links: self.links.len(), ends: self.ends.len() }
    }
}

impl Batch {
    pub fn first_trip(&self) -> Arc<Trip> {
        self.trips[0].get_or_init(Arc::default).clone()
    }

    /// A later trip, which the first flood to want it records for all. None if there have been enough.
    pub fn trip(&self, attempt: usize, recorder: &mut Recorder<'_>) -> Option<Arc<Trip>> {
        let trip = self.trips.get(attempt)?.get_or_init(|| {
            let trip = Arc::default();
            self.record(self.blocks.get().expect("the first trip is back"), attempt, &trip, recorder);
            trip
        });
        Some(trip.clone())
    }

    /// Reads back each page's doubts, the flow_cells, the links, and the distances if they are kept.
    fn record(&self, blocks: &Blocks, attempt: usize, trip: &Arc<Trip>, recorder: &mut Recorder<'_>) {
        let Blocks { grounds, pages, links, nearness, due: [even, odd], .. } = blocks;
        let (page_count, first_rounds, prices) = (blocks.page_count, blocks.first_rounds, &self.prices);
        let rounds = [(even, odd), (odd, even)].map(|(due, next)| {
            recorder.bind(Shader::DistanceRelax, &[nearness, due, pages, grounds, prices, links, next], page_count)
        });
        recorder.repeat(&rounds, first_rounds.div_ceil(2) << attempt);
        let flow_cells =
            recorder.scratch::<u8>(page_count * flow_cell::PackedCells::page_bytes(self.style.has_diagonals));
        let doubts = recorder.zeroed::<u32>(page_count);
        let limits = recorder.upload(&[self.style.limits]);
        let buffers = [nearness, even, pages, grounds, prices, links, &flow_cells, &doubts, &limits];
        recorder.dispatch(Shader::DistanceRank, &buffers, page_count);
        let answer = [&doubts, &flow_cells, links, nearness];
        recorder.seal_as(trip, page_count, &answer[..3 + usize::from(self.style.keeps_distances)]);
    }
}
