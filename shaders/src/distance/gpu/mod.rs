//! Floods on the GPU.
//!
//! A flood joins the open batch that has its prices, and each batch becomes one series of dispatches when the tick
//! submits. How many rounds it needs is not known beforehand, so the host gives it a number that suits open country.
//! A flood that comes back unsettled goes on for twice as many, a few times over, and is then left to the twin. So is
//! one whose distances come near 32 bits.

pub(crate) mod atlas;
pub(crate) mod batch;

use std::array;
use std::ops::Range;
use std::sync::Arc;

use atlas::Atlas;
use batch::{Batch, Draft, LinkRecord};
use throng_primitives::CHUNK_TILES;

use super::twin::Stage;
use super::{FAR, Flood, FloodDomain, FloodLink, UNREACHED, flow_cell};
use crate::gpu::{Kernel, Recorder, Trip, Verdict, words};

/// The bit of a page's doubts that says that it is still due, and the one for too great a distance.
pub(crate) const UNSETTLED: u32 = 1;
pub(crate) const TOO_FAR: u32 = 2;

/// The lanes of a workgroup share a page's links. More would take too long a loop.
const MAX_LINKS_INTO_PAGE: u32 = 1 << 16;

/// What a context keeps for floods.
#[derive(Debug, Default)]
pub(crate) struct Floods {
    atlas: Atlas,
    drafts: Vec<Draft>,
}

impl Floods {
    /// Records the open batches, just before a submission.
    pub fn close_drafts(recorder: &mut Recorder<'_>) {
        for draft in std::mem::take(&mut recorder.store::<Floods>().drafts) {
            draft.record(recorder);
        }
    }
}

/// A flood's share of a batch.
#[derive(Debug)]
pub struct Berth {
    batch: Arc<Batch>,
    /// Which of the batch's trips it waits for.
    attempt: usize,
    pages: Range<usize>,
    first_link: usize,
    links: Vec<FloodLink>,
}

impl<B: FloodDomain> Kernel for Flood<B> {
    type Held = Berth;

    fn record(&self, recorder: &mut Recorder<'_>) -> Option<(Arc<Trip>, Berth)> {
        let (domain, ends) = (&self.input.domain, &self.input.ends);
        let (mut links, mut link_counts) = (Vec::new(), Vec::with_capacity(domain.page_count()));
        for page in 0..domain.page_count() {
            let before = links.len();
            links.extend(domain.links_into(page));
            link_counts.push((links.len() - before) as u32);
        }
        let size = batch::Size { pages: domain.page_count(), links: links.len(), ends: ends.len() };
        if ends.is_empty() || !size.fits(recorder) || link_counts.iter().any(|&count| count > MAX_LINKS_INTO_PAGE) {
            return None;
        }
        let prices = recorder.resident(domain.price_list()).filter(|prices| recorder.can_bind(prices))?;
        let slots = Atlas::admit(recorder, (0..size.pages).map(|page| domain.chunk(page)))?;

        let mut drafts = std::mem::take(&mut recorder.store::<Floods>().drafts);
        if drafts.is_empty() {
            recorder.postpone(Floods::close_drafts);
        }
        let style = batch::Style {
            has_diagonals: domain.has_diagonals(),
            keeps_distances: self.input.keeps_distances,
            limits: self.input.limits,
        };
        let open = drafts.iter().position(|draft| draft.accepts(&prices, style, size, recorder));
        let index = open.unwrap_or_else(|| {
            drafts.push(Draft::new(prices, style));
            drafts.len() - 1
        });
        let (batch, before) = drafts[index].add(&self.input, &slots, &links, &link_counts);
        recorder.store::<Floods>().drafts = drafts;
        let pages = before.pages..before.pages + size.pages;
        Some((batch.first_trip(), Berth { batch, attempt: 0, pages, first_link: before.links, links }))
    }

    fn accept(&mut self, berth: &Berth, answer: &[&[u8]]) -> Verdict {
        let own = |part: usize, page_bytes: usize| {
            &answer[part][berth.pages.start * page_bytes..berth.pages.end * page_bytes]
        };
        // A distance may be too great only for the time being.
        match words(own(0, size_of::<u32>())).fold(0, |all, doubts| all | doubts) {
            0 => {}
            doubts if doubts & UNSETTLED != 0 => return Verdict::Unfinished,
            doubts => {
                debug_assert_eq!(doubts, TOO_FAR);
                return Verdict::Beyond;
            }
        }
        let has_diagonals = self.input.domain.has_diagonals();
        self.flow_cells = flow_cell::PackedCells::from_bytes(
            has_diagonals,
            own(1, flow_cell::PackedCells::page_bytes(has_diagonals)),
        );
        let records = answer[2].chunks_exact(size_of::<LinkRecord>()).skip(berth.first_link);
        let is_taken = records.map(|record| bytemuck::pod_read_unaligned::<LinkRecord>(record).is_taken != 0);
        self.links =
            berth.links.iter().zip(is_taken).filter_map(|(&link, is_taken)| is_taken.then_some(link)).collect();
        if self.input.keeps_distances {
            let distance = |nearness| if nearness == 0 { UNREACHED } else { u64::from(FAR - nearness) };
            let mut all = words(own(3, size_of::<[u32; CHUNK_TILES]>())).map(distance);
            let page = |_| array::from_fn(|_| all.next().expect("the page was read back"));
            self.distances = berth.pages.clone().map(page).collect();
        }
        self.stage = Stage::Answered;
        Verdict::Done
    }

    fn resume(berth: &mut Berth, recorder: &mut Recorder<'_>) -> Option<Arc<Trip>> {
        berth.attempt += 1;
        berth.batch.trip(berth.attempt, recorder)
    }
}
