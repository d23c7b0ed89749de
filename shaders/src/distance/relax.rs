//! Shortest distances over a domain, a row of 32 tiles at a time.
//!
//! Dijkstra's algorithm spends its time on a queue and on branches that no processor can predict. Here only chunks are
//! queued, nearest first. Within one, each row that has improved spreads along itself and offers its distances to the
//! rows beside it, in vector lanes, until nothing improves. Some rows are done more than once, and it is still several
//! times faster. The result is the unique fixed point, whatever the order.
//!
//! A flood begins in [16 bits](super::short_rows), and starts again in 32 or 64 if those do not hold its distances.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;
use std::ops::Add;

use multiversion::multiversion;
use throng_primitives::{CHUNK_SIDE, Dir, packed_step_cost};

use super::sheet::{ChunkSteps, DistanceSheet, SPAN, visit_rows};
use super::{FAR, FloodChunk, FloodDomain, FloodNode, UNREACHED, short_rows};

pub(super) trait DistanceWord: Copy + Ord + Into<u64> + Default + Sync {
    /// Both "not reached" and the cost of a step that cannot be taken.
    const FAR: Self;
    /// Whether a sheet counts from a base of its own. Only the distances within a chunk need then fit.
    const HAS_BASE: bool = false;

    /// The highest finite value, if `distance` is more.
    fn saturating(distance: u64) -> Self;

    /// Spreads from `rows`, a bit for each, until nothing in the chunk improves. Returns false if this word may be too
    /// narrow.
    fn settle<const DIRS: u8>(sheet: &mut DistanceSheet<Self>, steps: ChunkSteps<'_>, rows: u32, first: u32) -> bool;
}

impl DistanceWord for u16 {
    const FAR: u16 = u16::MAX;
    const HAS_BASE: bool = true;

    #[inline(always)]
    fn saturating(distance: u64) -> u16 {
        distance.min((u16::FAR - 1).into()) as u16
    }

    fn settle<const DIRS: u8>(sheet: &mut DistanceSheet<u16>, steps: ChunkSteps<'_>, rows: u32, first: u32) -> bool {
        short_rows::settle::<DIRS>(sheet, steps, rows, first)
    }
}

/// The wide words do not saturate, so `FAR` must leave room to be added to itself.
macro_rules! wide_word {
    ($word:ty, $far:expr) => {
        impl DistanceWord for $word {
            const FAR: $word = $far;

            #[inline(always)]
            fn saturating(distance: u64) -> $word {
                distance.min((Self::FAR - 1).into()) as $word
            }

            fn settle<const DIRS: u8>(
                sheet: &mut DistanceSheet<Self>,
                steps: ChunkSteps<'_>,
                rows: u32,
                first: u32,
            ) -> bool {
                settle::<Self, DIRS>(sheet, steps, rows, first);
                true
            }
        }
    };
}
wide_word!(u32, FAR);
wide_word!(u64, u64::MAX / 2);

/// A flood's word has proved too narrow.
#[derive(Debug)]
pub(super) struct Overflow;

#[derive(Clone, Debug, Default)]
pub(super) struct RowSweep<D> {
    /// One for each page that has been reached, in that order. Making them on demand spreads the clearing over the
    /// slices.
    sheets: Vec<DistanceSheet<D>>,
    pages: Vec<PageState>,
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    /// The key of the page that was settled last. No later offer is lower.
    reached: u64,
}

#[derive(Clone, Copy, Debug)]
struct PageState {
    /// An index into `sheets`, once the page has been reached.
    sheet: Option<u32>,
    /// What to add to the values in that sheet.
    base: u64,
    /// A bit for each row that has improved since the page was last settled.
    rows: u32,
    /// The lowest distance in those rows, which is the page's key in the queue, and the row that has it.
    lowest: u64,
    lowest_row: u32,
}

impl<D: DistanceWord> RowSweep<D> {
    /// Starts again, from these nodes.
    pub fn start(&mut self, domain: &impl FloodDomain, ends: &[FloodNode]) {
        self.sheets.clear();
        self.sheets.reserve(domain.page_count());
        self.pages.clear();
        self.pages
            .resize(domain.page_count(), PageState { sheet: None, base: 0, rows: 0, lowest: UNREACHED, lowest_row: 0 });
        self.queue.clear();
        self.reached = 0;
        ends.iter().for_each(|&end| self.offer_one(end, 0));
    }

    pub fn reached_pages(&self) -> usize {
        self.sheets.len()
    }

    /// A page's sheet, and what to add to its values.
    pub fn sheet(&self, page: usize) -> Option<(&DistanceSheet<D>, u64)> {
        self.pages[page].sheet.map(|sheet| (&self.sheets[sheet as usize], self.pages[page].base))
    }

    /// A tile's distance, or [`UNREACHED`].
    pub fn distance(&self, node: FloodNode) -> u64 {
        let found = self.sheet(node.page()).map(|(sheet, base)| (sheet[node.y() + 1][node.x() + 1], base));
        found.filter(|&(value, _)| value != D::FAR).map_or(UNREACHED, |(value, base)| value.into() + base)
    }

    /// Settles the nearest page that has improved, and says whether there was one.
    pub fn advance(&mut self, domain: &impl FloodDomain) -> Result<bool, Overflow> {
        let Some(Reverse((lowest, page))) =
            std::iter::from_fn(|| self.queue.pop()).find(|&Reverse((lowest, page))| self.pages[page].lowest == lowest)
        else {
            return Ok(false);
        };
        let PageState { sheet, rows, lowest_row, .. } = self.pages[page];
        (self.pages[page].rows, self.pages[page].lowest, self.reached) = (0, UNREACHED, lowest);
        let (sheet, ground) = (sheet.expect("a queued page was reached") as usize, domain.chunk(page));
        let settle = if domain.has_diagonals() { D::settle::<8> } else { D::settle::<4> };
        let (ways, has_fences) = (ground.ways_in().unwrap_or(ground.ways()), ground.ways_in().is_some());
        let steps = ChunkSteps { ways, has_fences, weights: ground.weights(), prices: domain.prices(page) };
        // Beyond half of the range, the distances of the next chunk might not fit.
        let is_too_far = !D::HAS_BASE && lowest > D::FAR.into() / 2;
        if is_too_far || !settle(&mut self.sheets[sheet], steps, rows, lowest_row) {
            return Err(Overflow);
        }
        if domain.page_count() > 1 {
            self.offer_to_neighbours(domain, page, sheet);
        }
        for link in domain.links_into(page) {
            self.offer_one(link.start, self.distance(link.end).saturating_add(link.cost.into()));
        }
        Ok(true)
    }

    /// Passes the offers in a sheet's halo to the pages around.
    fn offer_to_neighbours(&mut self, domain: &impl FloodDomain, page: usize, sheet: usize) {
        const LAST: usize = CHUNK_SIDE - 1;
        for dir in (0..if domain.has_diagonals() { 8 } else { 4 }).map(Dir::new) {
            let (dx, dy) = dir.offset();
            // Along one axis: where this side of the halo starts, and the same tile's coordinate in the neighbouring
            // page.
            let start = |delta: i32| [(0, LAST), (1, 0), (SPAN - 1, 0)][(delta + 1) as usize];
            let ((x, its_x), (y, its_y), halo) = (start(dx), start(dy), &mut self.sheets[sheet]);
            // They are taken out, so that the next visit passes on only what it has added.
            let (mut offers, take) = ([D::FAR; CHUNK_SIDE], |offer: &mut D| std::mem::replace(offer, D::FAR));
            match (dx, dy) {
                (0, _) => offers.swap_with_slice(&mut halo[y][1..=CHUNK_SIDE]),
                (_, 0) => offers.iter_mut().zip(&mut halo[1..]).for_each(|(offer, row)| *offer = take(&mut row[x])),
                _ => offers[0] = take(&mut halo[y][x]),
            }
            let is_reached = offers.iter().fold(false, |any, &offer| any | (offer != D::FAR));
            let Some(other) = is_reached.then(|| domain.neighbour(page, (dx, dy))).flatten() else { continue };
            let base = self.pages[page].base;
            match (dx, dy) {
                (0, _) => self.offer(other, (&offers, base), |along| (along, its_y)),
                (_, 0) => self.offer(other, (&offers, base), |along| (its_x, along)),
                _ => self.offer(other, (&[offers[0]], base), |_| (its_x, its_y)),
            }
        }
    }

    fn offer_one(&mut self, node: FloodNode, distance: u64) {
        if distance < self.distance(node) {
            self.offer(node.page(), (&[D::default()], distance), |_| (node.x(), node.y()));
        }
    }

    /// Lowers the distances of a page's tiles, whose x and y `place` gives, to `offers` above `base`.
    #[inline(always)]
    fn offer<const COUNT: usize>(
        &mut self,
        index: usize,
        (offers, base): (&[D; COUNT], u64),
        place: impl Fn(usize) -> (usize, usize),
    ) {
        let page = &mut self.pages[index];
        if page.sheet.is_none() {
            (page.sheet, page.base) = (Some(self.sheets.len() as u32), if D::HAS_BASE { self.reached } else { 0 });
            self.sheets.push([[D::FAR; SPAN]; SPAN]);
        }
        let sheet = &mut self.sheets[page.sheet.unwrap_or(0) as usize];
        let (mut lowest, mut rows) = ((D::FAR, 0), 0);
        for (along, &offer) in offers.iter().enumerate() {
            let rebased = D::saturating(offer.into().wrapping_add(base).wrapping_sub(page.base));
            let ((x, y), offer) = (place(along), select_unpredictable(offer == D::FAR, D::FAR, rebased));
            let distance = &mut sheet[y % CHUNK_SIDE + 1][x % CHUNK_SIDE + 1];
            let improves = offer < *distance;
            *distance = offer.min(*distance);
            lowest = select_unpredictable(improves & (offer < lowest.0), (offer, y), lowest);
            rows |= u32::from(improves) << y;
        }
        page.rows |= rows;
        if rows != 0 && lowest.0.into() + page.base < page.lowest {
            (page.lowest, page.lowest_row) = (lowest.0.into() + page.base, lowest.1 as u32);
            self.queue.push(Reverse((page.lowest, index)));
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn settle<D: DistanceWord + Add<Output = D> + From<u32>, const DIRS: u8>(
    sheet: &mut DistanceSheet<D>,
    steps: ChunkSteps<'_>,
    rows: u32,
    first: u32,
) {
    visit_rows(
        rows,
        first,
        #[inline(always)]
        |y| spread_row::<D, DIRS>(sheet, steps, y),
    );
}

/// Spreads distances along row `y`, and from it to the rows beside it. Returns which of those have improved.
#[inline(always)]
fn spread_row<D: DistanceWord + Add<Output = D> + From<u32>, const DIRS: u8>(
    sheet: &mut DistanceSheet<D>,
    ChunkSteps { ways, weights, prices, .. }: ChunkSteps<'_>,
    y: usize,
) -> u64 {
    let (ways, weights) = (&ways.as_chunks::<CHUNK_SIDE>().0[y], &weights.as_chunks::<CHUNK_SIDE>().0[y]);
    let prices = &prices.as_chunks::<CHUNK_SIDE>().0[y];
    // What the neighbour in a direction pays to step onto each tile of the row.
    macro_rules! costs {
        ($dir:expr) => {{
            let mut costs = [D::FAR; CHUNK_SIDE];
            for x in 0..CHUNK_SIDE {
                let cost = packed_step_cost(weights[x], u32::from_le_bytes(prices[x]), $dir.opposite());
                costs[x] = if u32::from(ways[x]) & 1 << $dir.index() != 0 { cost.into() } else { D::FAR };
            }
            costs
        }};
    }
    let (east_costs, west_costs, row) = (costs!(Dir::EAST), costs!(Dir::WEST), &mut sheet[y + 1]);
    let [mut eastwards, mut westwards] = [[D::FAR; CHUNK_SIDE]; 2];
    let (mut east, mut west) = (D::FAR, D::FAR);
    for x in 0..CHUNK_SIDE {
        let mirrored = CHUNK_SIDE - 1 - x;
        (eastwards[x], westwards[mirrored]) = (east.min(row[x + 1]), west.min(row[mirrored + 1]));
        (east, west) = (eastwards[x] + east_costs[x], westwards[mirrored] + west_costs[mirrored]);
    }
    let mut here = eastwards;
    for x in 0..CHUNK_SIDE {
        here[x] = here[x].min(westwards[x]);
    }
    row[1..=CHUNK_SIDE].copy_from_slice(&here);
    (row[0], row[SPAN - 1]) = (row[0].min(west), row[SPAN - 1].min(east));

    let mut improved = 0;
    macro_rules! offer {
        ($($index:literal)*) => {$(if $index < DIRS {
            const DIR: Dir = Dir::new($index);
            let (costs, (left, row)) = (costs!(DIR), ((1 + DIR.offset().0) as usize, (1 + DIR.offset().1) as usize));
            let (there, mut any) = (&mut sheet[y + row][left..][..CHUNK_SIDE], false);
            for x in 0..CHUNK_SIDE {
                let offer = here[x] + costs[x];
                any |= offer < there[x];
                there[x] = there[x].min(offer);
            }
            improved |= u64::from(any) << row;
        })*};
    }
    offer!(1 3 4 5 6 7);
    improved
}
