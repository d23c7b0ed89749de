//! Floods on the GPU.
//!
//! A flood joins the open batch that has its prices, and each batch becomes one series of dispatches when the tick
//! submits. How many rounds it needs is not known beforehand, so the host gives it a number that is enough where there
//! are few walls. A flood that comes back unsettled goes on for twice as many, a few times over, and is then left to
//! the CPU fallback. So is one whose distances come near 32 bits.

pub(crate) mod batch;
pub(crate) mod chunk_cache;

use std::array;
use std::ops::Range;
use std::sync::Arc;

use throng_primitives::CHUNK_TILES;

use self::batch::{BatchOptions, BatchSize, FloodBatch, LinkRecord, OpenBatches};
use self::chunk_cache::ChunkCache;
use super::cpu::FloodStage;
use super::{FAR, Flood, FloodDomain, FloodLink, UNREACHED, flow_cell};
use crate::gpu::{AnswerStatus, CommandRecorder, Kernel, SubmittedPass, words};

/// A page's flag: it has improved since it was last relaxed.
pub(crate) const UNSETTLED: u32 = 1;
/// A page's flag: one of its distances is too near the limit of 32 bits.
pub(crate) const TOO_FAR: u32 = 2;

/// The lanes of a workgroup share a page's links. More would take too long a loop.
const MAX_LINKS_INTO_PAGE: u32 = 1 << 16;

/// Which pages and links of a batch are one flood's.
#[derive(Debug)]
pub struct BatchShare {
    batch: Arc<FloodBatch>,
    /// Which of the batch's passes it waits for.
    attempt: usize,
    pages: Range<usize>,
    first_link: usize,
    links: Vec<FloodLink>,
}

impl<B: FloodDomain> Kernel for Flood<B> {
    type Held = BatchShare;

    fn record(&self, recorder: &mut CommandRecorder<'_>) -> Option<(Arc<SubmittedPass>, BatchShare)> {
        let (domain, ends) = (&self.input.domain, &self.input.ends);
        let (mut links, mut link_counts) = (Vec::new(), Vec::with_capacity(domain.page_count()));
        for page in 0..domain.page_count() {
            let before = links.len();
            links.extend(domain.links_into(page));
            link_counts.push((links.len() - before) as u32);
        }
        let size = BatchSize { pages: domain.page_count(), links: links.len(), ends: ends.len() };
        if ends.is_empty() || !size.fits(recorder) || link_counts.iter().any(|&count| count > MAX_LINKS_INTO_PAGE) {
            return None;
        }
        let prices = recorder.resident(domain.price_list()).filter(|prices| recorder.can_bind(prices))?;
        let slots = ChunkCache::load(recorder, (0..size.pages).map(|page| domain.chunk(page)))?;

        let options = BatchOptions {
            has_diagonals: domain.has_diagonals(),
            keeps_distances: self.input.keeps_distances,
            limits: self.input.limits,
        };
        let (batch, before) = OpenBatches::join(recorder, prices, options, size, |batch| {
            batch.add(&self.input, &slots, &links, &link_counts)
        });
        let pages = before.pages..before.pages + size.pages;
        Some((batch.first_pass(), BatchShare { batch, attempt: 0, pages, first_link: before.links, links }))
    }

    fn accept(&mut self, share: &BatchShare, answer: &[&[u8]]) -> AnswerStatus {
        let share_of = |part: usize, page_bytes: usize| {
            &answer[part][share.pages.start * page_bytes..share.pages.end * page_bytes]
        };
        // While a flood is unsettled, a distance that is too great may still fall.
        match words(share_of(0, size_of::<u32>())).fold(0, |all, page_flags| all | page_flags) {
            0 => {}
            page_flags if page_flags & UNSETTLED != 0 => return AnswerStatus::Unfinished,
            page_flags => {
                debug_assert_eq!(page_flags, TOO_FAR);
                return AnswerStatus::Unsupported;
            }
        }
        let has_diagonals = self.input.domain.has_diagonals();
        self.flow_cells = flow_cell::PackedCells::from_bytes(
            has_diagonals,
            share_of(1, flow_cell::PackedCells::page_bytes(has_diagonals)),
        );
        let records = answer[2].chunks_exact(size_of::<LinkRecord>()).skip(share.first_link);
        let is_taken = records.map(|record| bytemuck::pod_read_unaligned::<LinkRecord>(record).is_taken != 0);
        self.links =
            share.links.iter().zip(is_taken).filter_map(|(&link, is_taken)| is_taken.then_some(link)).collect();
        if self.input.keeps_distances {
            let distance = |nearness| if nearness == 0 { UNREACHED } else { u64::from(FAR - nearness) };
            let mut all = words(share_of(3, size_of::<[u32; CHUNK_TILES]>())).map(distance);
            let page = |_| array::from_fn(|_| all.next().expect("the page was read back"));
            self.distances = share.pages.clone().map(page).collect();
        }
        self.stage = FloodStage::Answered;
        AnswerStatus::Done
    }

    fn resume(share: &mut BatchShare, recorder: &mut CommandRecorder<'_>) -> Option<Arc<SubmittedPass>> {
        share.attempt += 1;
        share.batch.pass(share.attempt, recorder)
    }
}
