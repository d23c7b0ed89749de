//! Floods that share their dispatches.

use std::array;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use throng_primitives::CHUNK_TILES;

use super::chunk_cache::{ChunkCache, PageSlots};
use crate::distance::{FloodDomain, FloodInput, FloodLink, FloodNode, WasteLimits, flow_cell};
use crate::gpu::{BufferRange, CommandRecorder, Shader, SubmittedPass};

const NONE: u32 = u32::MAX;
pub(crate) const SEED_LANES: usize = 256;

/// As in `common.wgsl`.
pub(crate) const LISTED: usize = 4;
pub(crate) const STAMPS: usize = 5;

/// The most passes that a batch gets. Each has twice the rounds of the one before.
const MAX_PASSES: usize = 4;

/// As `Page` in `common.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PageRecord {
    pub chunk: u32,
    pub prices: u32,
    /// The slot that has its ways in, above four bits that count the directions.
    pub inward: u32,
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
pub(super) struct BatchOptions {
    pub has_diagonals: bool,
    pub keeps_distances: bool,
    pub limits: WasteLimits,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BatchSize {
    pub pages: usize,
    pub links: usize,
    pub ends: usize,
}

impl BatchSize {
    pub fn fits(self, recorder: &CommandRecorder<'_>) -> bool {
        self.pages < recorder.max_workgroups::<[u32; CHUNK_TILES]>()
            && self.links <= recorder.max_bound::<LinkRecord>()
            && self.ends.div_ceil(SEED_LANES) <= recorder.max_workgroups::<[u32; SEED_LANES]>()
    }
}

/// A batch that floods can still join.
#[derive(Debug)]
pub(super) struct OpenBatch {
    batch: Arc<FloodBatch>,
    pages: Vec<PageRecord>,
    links: Vec<LinkRecord>,
    ends: Vec<u32>,
    largest_page_count: usize,
}

/// Floods whose pages are numbered as one list, so that each dispatch serves all of them.
#[derive(Debug)]
pub(super) struct FloodBatch {
    prices: BufferRange,
    options: BatchOptions,
    buffers: OnceLock<BatchBuffers>,
    passes: [OnceLock<Arc<SubmittedPass>>; MAX_PASSES],
}

/// What a batch keeps on the GPU from one pass to the next.
#[derive(Debug)]
struct BatchBuffers {
    page_count: usize,
    first_rounds: usize,
    /// The chunk cache's buffer at the time of the first pass. The context may have freed it before a later one.
    chunks: BufferRange,
    pages: BufferRange,
    links: BufferRange,
    nearness: BufferRange,
    /// Which pages to relax, in three rounds that follow each other. Each lists pages for the next.
    due: [BufferRange; 3],
}

/// The batches that are recorded with a context's next submission.
#[derive(Debug, Default)]
pub(crate) struct OpenBatches(Vec<OpenBatch>);

impl OpenBatches {
    /// Calls `add` with a batch that has these prices and options, and room for `size` more.
    pub(super) fn join<T>(
        recorder: &mut CommandRecorder<'_>,
        prices: BufferRange,
        options: BatchOptions,
        size: BatchSize,
        add: impl FnOnce(&mut OpenBatch) -> T,
    ) -> T {
        let Self(mut batches) = std::mem::take(recorder.store());
        if batches.is_empty() {
            recorder.postpone(Self::record_all);
        }
        let index =
            batches.iter().position(|batch| batch.accepts(&prices, options, size, recorder)).unwrap_or_else(|| {
                batches.push(OpenBatch::new(prices, options));
                batches.len() - 1
            });
        let added = add(&mut batches[index]);
        *recorder.store() = Self(batches);
        added
    }

    /// Records them, just before a submission.
    pub fn record_all(recorder: &mut CommandRecorder<'_>) {
        let Self(batches) = std::mem::take(recorder.store());
        batches.into_iter().for_each(|batch| batch.record(recorder));
    }
}

impl OpenBatch {
    fn new(prices: BufferRange, options: BatchOptions) -> Self {
        let batch = Arc::new(FloodBatch { prices, options, buffers: OnceLock::new(), passes: Default::default() });
        Self { batch, pages: Vec::new(), links: Vec::new(), ends: Vec::new(), largest_page_count: 0 }
    }

    fn accepts(
        &self,
        prices: &BufferRange,
        options: BatchOptions,
        more: BatchSize,
        recorder: &CommandRecorder<'_>,
    ) -> bool {
        let BatchSize { pages, links, ends } = self.size();
        let sum = BatchSize { pages: pages + more.pages, links: links + more.links, ends: ends + more.ends };
        self.batch.prices.shares_buffer(prices) && self.batch.options == options && sum.fits(recorder)
    }

    /// Adds a flood, and returns the batch and its size before.
    pub fn add<B: FloodDomain>(
        &mut self,
        FloodInput { domain, ends, .. }: &FloodInput<B>,
        slots: &[PageSlots],
        links: &[FloodLink],
        link_counts: &[u32],
    ) -> (Arc<FloodBatch>, BatchSize) {
        let before = self.size();
        let number = |page: usize| (before.pages + page) as u32;
        let node = |node: FloodNode| FloodNode::new(before.pages + node.page(), node.local()).0;
        let mut first_link = before.links as u32;
        for (page, (&[chunk, inward_chunk], &link_count)) in slots.iter().zip(link_counts).enumerate() {
            let around = array::from_fn(|index| match (index as i32 % 3 - 1, index as i32 / 3 - 1) {
                (0, 0) => number(page),
                offset => domain.neighbour(page, offset).map_or(NONE, number),
            });
            let prices = domain.price_index(page).unwrap_or(NONE);
            let inward = inward_chunk << 4 | if domain.has_diagonals() { 8 } else { 4 };
            self.pages.push(PageRecord { chunk, prices, inward, first_link, link_count, around });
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

    /// Seeds the floods, and records their first pass.
    fn record(self, recorder: &mut CommandRecorder<'_>) {
        let page_count = self.pages.len();
        let buffers = BatchBuffers {
            page_count,
            // A round carries a flood one page further. Corner to corner of a square is twice its side.
            first_rounds: 3 * self.largest_page_count.isqrt() + 6,
            chunks: recorder.store::<ChunkCache>().range(),
            pages: recorder.upload(&self.pages),
            links: recorder.upload(&self.links),
            nearness: recorder.zeroed::<[u32; CHUNK_TILES]>(page_count),
            due: [&self.ends[..], &[], &[]].map(|ends| recorder.upload_indirect(&due_list(page_count, ends))),
        };
        let (ends, workgroup_count) = (recorder.upload(&self.ends), self.ends.len().div_ceil(SEED_LANES));
        recorder.dispatch(Shader::DistanceSeed, &[&buffers.nearness, &ends], workgroup_count);
        self.batch.record(self.batch.buffers.get_or_init(|| buffers), 0, &self.batch.first_pass(), recorder);
    }

    fn size(&self) -> BatchSize {
        BatchSize { pages: self.pages.len(), links: self.links.len(), ends: self.ends.len() }
    }
}

/// The list for the first round, as `common.wgsl` lays it out, with the pages of these nodes.
fn due_list(page_count: usize, ends: &[u32]) -> Vec<u32> {
    let mut list = vec![0; LISTED + 2 * page_count];
    list[..LISTED].fill(1);
    for page in ends.iter().map(|&end| FloodNode(end).page()) {
        if std::mem::replace(&mut list[STAMPS + 2 * page], 1) == 0 {
            let index = list[0] as usize - 1;
            (list[0], list[LISTED + 2 * index]) = (list[0] + 1, page as u32);
        }
    }
    list
}

impl FloodBatch {
    pub fn first_pass(&self) -> Arc<SubmittedPass> {
        self.passes[0].get_or_init(Arc::default).clone()
    }

    /// A later pass, which the first flood to want it records for all. None if there have been enough.
    pub fn pass(&self, attempt: usize, recorder: &mut CommandRecorder<'_>) -> Option<Arc<SubmittedPass>> {
        let pass = self.passes.get(attempt)?.get_or_init(|| {
            let pass = Arc::default();
            self.record(self.buffers.get().expect("the first pass is back"), attempt, &pass, recorder);
            pass
        });
        Some(pass.clone())
    }

    /// Reads back each page's flags, the flow cells, the links, and the distances if they are kept.
    fn record(
        &self,
        buffers: &BatchBuffers,
        attempt: usize,
        pass: &Arc<SubmittedPass>,
        recorder: &mut CommandRecorder<'_>,
    ) {
        let BatchBuffers { chunks, pages, links, nearness, due, .. } = buffers;
        let (page_count, first_rounds, prices) = (buffers.page_count, buffers.first_rounds, &self.prices);
        let rounds = [0, 1, 2].map(|round| {
            let [due, next, spent] = [0, 1, 2].map(|ahead| &due[(round + ahead) % 3]);
            recorder.bind_indirect(
                Shader::DistanceRelax,
                &[nearness, due, pages, chunks, prices, links, next, spent],
                due,
            )
        });
        recorder.repeat(&rounds, first_rounds.div_ceil(rounds.len()) << attempt);
        let flow_cells =
            recorder.scratch::<u8>(page_count * flow_cell::PackedCells::page_bytes(self.options.has_diagonals));
        let page_flags = recorder.zeroed::<u32>(page_count);
        let limits = recorder.upload(&[self.options.limits]);
        let bindings = [nearness, &due[0], pages, chunks, prices, links, &flow_cells, &page_flags, &limits];
        recorder.dispatch(Shader::DistanceRank, &bindings, page_count);
        let answer = [&page_flags, &flow_cells, links, nearness];
        recorder.seal_as(pass, page_count, &answer[..3 + usize::from(self.options.keeps_distances)]);
    }
}
